//! Takes attributes out of the text, so that no parser has to expect them, and keeps those that change a layout.

use super::Pos;
use crate::lex::{Kind, Token};
use crate::preprocess::Sources;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Attribute {
    Packed,
    /// `alignas` or `aligned`, with the `(` of its operand.
    Aligned(Pos),
    /// One that changes a type or a layout, and is not modelled.
    Unknown,
}

impl Attribute {
    /// The same, once the operands have been put at `start`.
    pub(super) fn moved(self, start: Pos) -> Attribute {
        if let Attribute::Aligned(open) = self { Attribute::Aligned(start + open) } else { self }
    }
}

/// Gives each attribute that matters with the index of the token after it, and the tokens of their operands.
pub fn extract(text: &mut Vec<Token>, sources: &mut Sources) -> (Vec<(Pos, Attribute)>, Vec<Token>) {
    let (mut found, mut operands) = (Vec::new(), Vec::new());
    let may_start = |pair: &[Token]| {
        matches!(
            (pair[0].kind, pair[1].kind),
            (Kind::Attribute | Kind::Ignored, _) | (Kind::OpenBracket, Kind::OpenBracket)
        )
    };
    let first = text.windows(2).position(may_start).unwrap_or(text.len());
    let (mut at, mut kept) = (first, first);
    while let Some(&token) = text.get(at) {
        let end = match (token.kind, text.get(at + 1).map(|next| next.kind)) {
            (Kind::Attribute, Some(Kind::OpenParen)) => group_end(text, at + 1),
            (Kind::OpenBracket, Some(Kind::OpenBracket)) => group_end(text, at),
            (kind, _) => {
                text[kept] = token;
                (at, kept) = (at + 1, kept + usize::from(kind != Kind::Ignored));
                continue;
            }
        };
        while at < end {
            let word = sources.symbols.text(text[at].symbol).trim_matches('_');
            sources.has_unknown_layout |= word.starts_with("\"pack");
            at += 1;
            match word {
                "packed" => found.push((kept, Attribute::Packed)),
                "aligned" | "alignas" if at < end && text[at].kind == Kind::OpenParen => {
                    found.push((kept, Attribute::Aligned(operands.len())));
                    let close = group_end(text, at);
                    operands.extend_from_slice(&text[std::mem::replace(&mut at, close)..close]);
                }
                "aligned" | "no_unique_address" | "vector_size" | "ext_vector_type" | "mode" | "cleanup" => {
                    found.push((kept, Attribute::Unknown));
                }
                _ => {}
            }
        }
    }
    text.truncate(kept);
    (found, operands)
}

/// What follows the bracket that opens at `open`. One that is not closed ends at a `;`.
fn group_end(text: &[Token], open: usize) -> usize {
    let mut depth = 0;
    for (at, token) in text.iter().enumerate().skip(open) {
        depth += i32::from(token.kind.opens()) - i32::from(token.kind.closes());
        match token.kind {
            Kind::Semicolon => return at,
            _ if depth == 0 => return at + 1,
            _ => {}
        }
    }
    text.len()
}
