//! Reads the tokens of the text form, a line at a time.

use crate::{Attribute, Code, Error, Place};

pub(super) struct Cursor<'a> {
    path: &'a str,
    text: &'a str,
    /// The text from the next token on.
    rest: &'a str,
}

/// The start of a token, as a byte offset.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize);

impl<'a> Cursor<'a> {
    pub fn new(path: &'a str, text: &'a str) -> Cursor<'a> {
        let mut cursor = Cursor { path, text, rest: text };
        cursor.skip_empty_lines();
        cursor
    }

    pub fn mark(&self) -> Mark {
        Mark(self.text.len() - self.rest.len())
    }

    pub fn place(&self, Mark(offset): Mark) -> Place {
        let before = &self.text[..offset];
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let (line, column) = (before.matches('\n').count() as u32 + 1, before[start..].chars().count() as u32 + 1);
        Place::on_line(self.path, line, column, self.text[start..].lines().next())
    }

    pub fn error<T>(&self, mark: Mark, code: Code, message: String) -> Result<T, Error> {
        Err(Error::new(code, message).at(self.place(mark)))
    }

    pub fn expected<T>(&self, what: &str) -> Result<T, Error> {
        let found = match self.peek() {
            "" => "the end of the file".to_owned(),
            "\n" => "the end of the line".to_owned(),
            token => format!("`{:.40}`", token.escape_debug().to_string()),
        };
        self.error(self.mark(), Code::Syntax, format!("expected {what}, found {found}"))
    }

    /// The next token: a word with its sigil, one other character, or nothing at the end.
    pub fn peek(&self) -> &'a str {
        let in_word = |character: char| character.is_ascii_alphanumeric() || "_.".contains(character);
        let Some(first) = self.rest.chars().next() else { return "" };
        if !in_word(first) && !"%^#$&!-".contains(first) {
            return &self.rest[..first.len_utf8()];
        }
        &self.rest[..self.rest[1..].find(|character| !in_word(character)).map_or(self.rest.len(), |end| end + 1)]
    }

    /// Takes the next token if it is this one.
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        if found {
            self.advance(token.len());
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Result<(), Error> {
        if self.eat(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    /// Takes the next token, which `read` must accept.
    pub fn token<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Result<T, Error> {
        let token = self.peek();
        let Some(value) = read(token) else { return self.expected(what) };
        self.advance(token.len());
        Ok(value)
    }

    pub fn attribute<T: Attribute>(&mut self, what: &str) -> Result<T, Error> {
        self.token(what, T::from_name)
    }

    /// A name with its sigil.
    pub fn name(&mut self, sigil: char, what: &str) -> Result<&'a str, Error> {
        self.token(what, |token| (token.starts_with(sigil) && token.len() > 1).then_some(token))
    }

    /// A number after `sigil`, which may be empty.
    pub fn index(&mut self, sigil: &str, what: &str) -> Result<u32, Error> {
        self.token(what, |token| token.strip_prefix(sigil)?.parse().ok())
    }

    /// 64 bits, in signed decimal or in hexadecimal.
    pub fn integer(&mut self, what: &str) -> Result<i64, Error> {
        self.token(what, |token| match token.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok().map(u64::cast_signed),
            None => token.parse().ok(),
        })
    }

    /// A word of two hexadecimal digits for each byte.
    pub fn bytes(&mut self) -> Result<Vec<u8>, Error> {
        self.token("pairs of hexadecimal digits", |token| {
            let (pairs @ [_, ..], []) = token.as_bytes().as_chunks() else { return None };
            let digit = |digit: u8| char::from(digit).to_digit(16);
            pairs.iter().map(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8)).collect()
        })
    }

    pub fn string(&mut self) -> Result<String, Error> {
        let Some(mut rest) = self.rest.strip_prefix('"') else { return self.expected("a quoted name") };
        let mut string = String::new();
        while let Some(end) = rest.find(['"', '\\', '\n']) {
            string.push_str(&rest[..end]);
            if rest[end..].starts_with('"') {
                self.advance(self.rest.len() - rest.len() + end + 1);
                return Ok(string);
            }
            let Some((character, after)) = unescape(&rest[end..]) else { break };
            string.push(character);
            rest = after;
        }
        self.error(self.mark(), Code::Syntax, "this name has no closing quote, or an unknown escape".to_owned())
    }

    pub fn at_line_end(&self) -> bool {
        matches!(self.peek(), "" | "\n")
    }

    pub fn end_line(&mut self) -> Result<(), Error> {
        if !self.at_line_end() {
            return self.expected("the end of the line");
        }
        self.skip_empty_lines();
        Ok(())
    }

    fn skip_empty_lines(&mut self) {
        self.advance(0);
        while self.eat("\n") {}
    }

    /// Skips bytes, and then blanks and a comment.
    fn advance(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start_matches([' ', '\t', '\r']);
        if self.rest.starts_with("//") {
            self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
        }
    }
}

/// The character that an escape stands for, and the text after it.
fn unescape(text: &str) -> Option<(char, &str)> {
    let escape = text.strip_prefix('\\')?;
    if let Some(rest) = escape.strip_prefix(['"', '\\']) {
        return Some((escape.chars().next()?, rest));
    }
    let (digits, rest) = escape.strip_prefix("u{")?.split_once('}')?;
    Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest))
}
