//! Line splices inside tokens. The lexer takes a splice for a blank, which is right only beside another.

use crate::lex::{Kind, Lexer, Symbols, Token};

const SPLICE: &str = "\\\n";

/// The text with each splice that has no blank beside it moved on to the next blank, so that later lines keep their
/// numbers. Gives `None` if there is nothing to change, as in nearly every file.
pub fn moved_to_blanks(text: &str) -> Option<String> {
    let (mut moved, mut copied, mut at) = (String::new(), 0, 0);
    let mut raw_strings = RawStrings { text, passed: 0, open: 0 };
    while let Some(start) = text[at..].find('\\').map(|offset| at + offset) {
        at = start + 1;
        let Some(mut rest) = after_splice(&text[start..]) else { continue };
        let before = text[..start].bytes().last().unwrap_or(b' ');
        let is_apart = before.is_ascii_whitespace() || rest.starts_with(|next: char| next.is_ascii_whitespace());
        // The second byte of a GBK character may be a backslash.
        if is_apart && text[start..].starts_with(SPLICE) || !before.is_ascii() || raw_strings.contain(start) {
            continue;
        }
        moved.push_str(&text[copied..start]);
        let mut splices = 1;
        while let Some(next) = rest.chars().next().filter(|next| !is_apart && !next.is_ascii_whitespace()) {
            if let Some(after) = after_splice(rest) {
                (rest, splices) = (after, splices + 1);
            } else {
                moved.push(next);
                rest = &rest[next.len_utf8()..];
            }
        }
        moved.push_str(&SPLICE.repeat(splices));
        at = text.len() - rest.len();
        copied = at;
    }
    (copied > 0).then(|| moved + &text[copied..])
}

/// The next token, with the splices taken out of a character or of a string that is not raw.
#[inline]
pub fn next_token(lexer: &mut Lexer, symbols: &mut Symbols) -> Option<Token> {
    let mut token = lexer.next(symbols)?;
    if matches!(token.kind, Kind::String | Kind::Character) {
        let text = symbols.text(token.symbol);
        if text.contains('\n') && !text.split('"').next().is_some_and(|prefix| prefix.ends_with('R')) {
            token.symbol = symbols.intern(&text.replace(SPLICE, ""));
        }
    }
    Some(token)
}

fn after_splice(text: &str) -> Option<&str> {
    text.strip_prefix('\\')?.trim_start_matches([' ', '\t']).strip_prefix('\n')
}

/// Finds what looks like a raw string, in one pass. A splice in one is part of its value.
struct RawStrings<'a> {
    text: &'a str,
    /// Where the last one that was found opens, and where it ends.
    open: usize,
    passed: usize,
}

impl RawStrings<'_> {
    fn contain(&mut self, at: usize) -> bool {
        while self.passed <= at {
            let found = self.text[self.passed..].find("R\"");
            self.open = found.map_or(self.text.len(), |offset| self.passed + offset);
            self.passed = self.end().unwrap_or(self.open + 1);
        }
        self.open < at
    }

    fn end(&self) -> Option<usize> {
        let (before, rest) = (&self.text[..self.open], self.text.get(self.open + 2..)?);
        let prefix = &before[before.trim_end_matches(|last: char| last.is_alphanumeric() || last == '_').len()..];
        let length = rest.bytes().take(17).take_while(u8::is_ascii_graphic).position(|byte| byte == b'(')?;
        let close = matches!(prefix, "" | "L" | "u" | "U" | "u8").then(|| format!("){}\"", &rest[..length]))?;
        Some(rest.find(&close).map_or(self.text.len(), |offset| self.open + 2 + offset + close.len()))
    }
}
