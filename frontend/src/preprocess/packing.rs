//! `#pragma pack`. Each token carries the limit that was in force at it, so a struct finds its own at its brace.

use crate::lex::{Literal, Token, parse_literal};

/// The most that a member of a struct is aligned to, if there is a limit, and the limits that were pushed.
#[derive(Default)]
pub struct Packing {
    limit: Option<u8>,
    pushed: Vec<Option<u8>>,
}

impl Packing {
    /// Notes the limit that is in force on tokens.
    pub fn mark(&self, tokens: &mut [Token]) {
        if let Some(limit) = self.limit {
            tokens.iter_mut().for_each(|token| token.pack(limit));
        }
    }

    /// Obeys the words after `pack`. Gives `None` for a form that is not modelled.
    pub fn obey(&mut self, words: &[&str]) -> Option<()> {
        match words {
            ["(", ")"] => self.limit = None,
            ["(", "push", ")"] => self.pushed.push(self.limit),
            ["(", "pop", ")"] => self.limit = self.pushed.pop().unwrap_or(self.limit),
            ["(", "push", ",", bytes, ")"] => self.pushed.push(self.limit.replace(limit(bytes)?)),
            ["(", bytes, ")"] => self.limit = Some(limit(bytes)?),
            _ => return None,
        }
        Some(())
    }
}

fn limit(word: &str) -> Option<u8> {
    match parse_literal(word)? {
        Literal(element, bytes @ (1 | 2 | 4 | 8 | 16)) if element.is_integer() => Some(bytes as u8),
        _ => None,
    }
}
