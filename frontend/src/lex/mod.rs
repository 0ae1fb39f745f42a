//! Turns text into tokens. It never fails: what is not C++ becomes [`Kind::Stray`], an error only if it is reached.

mod literal;
mod token;

pub use literal::{Literal, parse_literal, parse_string};
pub use token::{Kind, Origin, Symbol, Symbols, Token, binary_operator};

/// Appends the tokens of `text`.
pub fn lex(text: &str, origin: Origin, symbols: &mut Symbols, tokens: &mut Vec<Token>) {
    let mut lexer = Lexer::new(text, origin);
    tokens.extend(std::iter::from_fn(|| lexer.next(symbols)));
}

/// Gives the tokens of a text, one at a time.
pub struct Lexer<'a> {
    text: &'a str,
    bytes: &'a [u8],
    origin: Origin,
    at: usize,
    /// The line and column of the byte `counted`.
    line: u32,
    column: u32,
    counted: usize,
    /// Each byte from `counted` up to here is one column.
    plain_end: usize,
    /// Whether every byte of the file was decoded, once that has been asked.
    is_unicode: Option<bool>,
}

fn is_word_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, origin: Origin) -> Lexer<'a> {
        Lexer {
            text,
            bytes: text.as_bytes(),
            origin,
            at: 0,
            line: 1,
            column: 1,
            counted: 0,
            plain_end: 0,
            is_unicode: None,
        }
    }

    /// The next token, unless the text has ended.
    pub fn next(&mut self, symbols: &mut Symbols) -> Option<Token> {
        let mut flags = if self.at == 0 { Token::STARTS_LINE } else { 0 };
        flags |= self.skip_space();
        if self.at == self.bytes.len() {
            return None;
        }
        self.count_to(self.at);
        let (kind, symbol) = self.token(symbols);
        if kind == Kind::Greater && self.byte(0) == b'>' {
            flags |= Token::GLUED;
        }
        Some(Token { kind, flags, origin: self.origin, symbol, line: self.line, column: self.column })
    }

    fn byte(&self, ahead: usize) -> u8 {
        self.bytes.get(self.at + ahead).copied().unwrap_or(0)
    }

    fn count_to(&mut self, end: usize) {
        while self.plain_end < end {
            match self.bytes[self.plain_end] {
                b'\n' => (self.line, self.column) = (self.line + 1, 1),
                byte => self.column += (self.plain_end - self.counted) as u32 + u32::from(byte & 0xC0 != 0x80),
            }
            self.counted = self.plain_end + 1;
            let plain = self.bytes[self.counted..].iter().take_while(|&&byte| byte != b'\n' && byte.is_ascii());
            self.plain_end = self.counted + plain.count();
        }
        self.column += (end - self.counted) as u32;
        self.counted = end;
    }

    /// Moves past `end`, or to the end of the text. Says whether it was found.
    fn skip_past(&mut self, from: usize, end: &str) -> bool {
        let found = self.text[from..].find(end);
        self.at = found.map_or(self.text.len(), |offset| from + offset + end.len());
        found.is_some()
    }

    /// Whether the line of a `//` comment that was just passed ends in a splice. The second byte of a GBK character may
    /// be a backslash, and is none.
    fn comment_goes_on(&mut self) -> bool {
        let Some(before) = self.text[..self.at - 1].strip_suffix('\\') else { return false };
        before.ends_with(|last: char| last.is_ascii())
            || *self.is_unicode.get_or_insert_with(|| !self.text.contains(char::REPLACEMENT_CHARACTER))
    }

    /// Skips blanks, comments and line splices, and gives the flags that they put on the next token.
    fn skip_space(&mut self) -> u8 {
        let mut flags = 0;
        loop {
            match (self.byte(0), self.byte(1)) {
                (b'\n', _) => {
                    flags |= Token::STARTS_LINE;
                    self.at += 1;
                }
                (b' ' | b'\t' | b'\r' | 0x0B | 0x0C, _) => self.at += 1,
                (b'\\', _) => {
                    let rest = self.text[self.at + 1..].trim_start_matches([' ', '\t']);
                    if !rest.starts_with('\n') {
                        return flags;
                    }
                    self.at = self.text.len() - rest.len() + 1;
                }
                (b'/', b'/') => {
                    while self.skip_past(self.at, "\n") && self.comment_goes_on() {}
                    flags |= Token::STARTS_LINE;
                }
                (b'/', b'*') => match self.text[self.at + 2..].find("*/") {
                    Some(length) => self.at += length + 4,
                    None => return flags,
                },
                _ => return flags,
            }
            flags |= Token::SPACED;
        }
    }

    fn token(&mut self, symbols: &mut Symbols) -> (Kind, Symbol) {
        let start = self.at;
        let kind = match self.byte(0) {
            b'0'..=b'9' => self.number(),
            b'.' if self.byte(1).is_ascii_digit() => self.number(),
            b'"' | b'\'' => self.quoted(),
            // A comment that has no end.
            b'/' if self.byte(1) == b'*' => {
                self.at = self.bytes.len();
                return (Kind::Stray, symbols.intern("/*"));
            }
            byte if is_word_byte(byte) => {
                while is_word_byte(self.byte(0)) {
                    self.at += 1;
                }
                match (self.byte(0), &self.text[start..self.at]) {
                    (b'"', "R" | "LR" | "uR" | "UR" | "u8R") => self.raw_string(),
                    (b'"' | b'\'', "L" | "u" | "U" | "u8") => self.quoted(),
                    (_, word) => {
                        let symbol = symbols.intern(word);
                        return (symbol.kind(), symbol);
                    }
                }
            }
            _ => match Kind::punctuator(&self.bytes[start..]) {
                Some((kind, length)) => {
                    self.at += length;
                    return (kind, kind.symbol());
                }
                None => {
                    self.at += 1;
                    Kind::Stray
                }
            },
        };
        (kind, symbols.intern(&self.text[start..self.at]))
    }

    fn number(&mut self) -> Kind {
        loop {
            match (self.byte(0), self.byte(1)) {
                (b'e' | b'E' | b'p' | b'P', b'+' | b'-') => self.at += 2,
                (b'\'', next) if next.is_ascii_alphanumeric() => self.at += 2,
                (byte, _) if byte == b'.' || is_word_byte(byte) => self.at += 1,
                _ => return Kind::Number,
            }
        }
    }

    /// A quote that its line does not close takes the rest of the line, as in prose under `#if 0`.
    fn quoted(&mut self) -> Kind {
        let quote = self.byte(0);
        self.at += 1;
        while self.at < self.bytes.len() && self.byte(0) != b'\n' {
            let byte = self.byte(0);
            self.at = self.bytes.len().min(self.at + if byte == b'\\' { 2 } else { 1 });
            if byte == quote {
                return if quote == b'"' { Kind::String } else { Kind::Character };
            }
        }
        Kind::Stray
    }

    fn raw_string(&mut self) -> Kind {
        let open = self.at + 1;
        let Some(length) = self.bytes[open..].iter().take(17).position(|&byte| byte == b'(') else {
            return self.quoted();
        };
        let end = format!("){}\"", &self.text[open..open + length]);
        if self.skip_past(open + length, &end) { Kind::String } else { Kind::Stray }
    }
}
