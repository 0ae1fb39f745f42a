//! Takes attributes and marks of doubt out of the text, so that no parser has to expect them, and keeps those that matter.

use std::ops::Range;

use super::Pos;
use crate::lex::{Kind, Token};
use crate::preprocess::{Missing, Sources};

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

/// What was taken out of a text.
pub struct Extracted {
    /// Each attribute that matters, with the index of the token after it.
    pub attributes: Vec<(Pos, Attribute)>,
    /// Each run of text that is in doubt, with the index of its cause among the operands.
    pub doubts: Vec<(Range<Pos>, Pos)>,
    /// What is left out in doubt, with the index of the token after it and that of its cause.
    pub missing: Vec<(Pos, Missing, Pos)>,
    pub operands: Vec<Token>,
}

pub fn extract(text: &mut Vec<Token>, sources: &mut Sources) -> Extracted {
    let (mut found, mut doubts, mut operands, mut open_doubts) = (Vec::new(), Vec::new(), Vec::new(), 0usize);
    let (mut missing, mut reach) = (Vec::new(), 0);
    let may_start = |pair: &[Token]| {
        matches!(
            (pair[0].kind, pair[1].kind),
            (Kind::Attribute | Kind::Ignored | Kind::OpenDoubt, _) | (Kind::OpenBracket, Kind::OpenBracket)
        )
    };
    let first = text.windows(2).position(may_start).unwrap_or(text.len());
    let (mut at, mut kept) = (first, first);
    while let Some(&token) = text.get(at) {
        let end = match (token.kind, text.get(at + 1).map(|next| next.kind)) {
            (Kind::Attribute, Some(Kind::OpenParen)) => group_end(text, at + 1),
            (Kind::OpenBracket, Some(Kind::OpenBracket)) => group_end(text, at),
            (Kind::LeftOut, _) => {
                let what = Missing::of(token);
                reach = if matches!(what, Missing::Fragment) { kept + 1 } else { reach };
                missing.extend(doubts.last().map(|&(_, cause)| (kept, what, cause)));
                at += 1;
                continue;
            }
            (kind @ (Kind::OpenDoubt | Kind::CloseDoubt), _) => {
                if kind == Kind::OpenDoubt && open_doubts == 0 {
                    doubts.push((kept..kept, operands.len()));
                    operands.push(Token { kind: Kind::Name, ..token });
                }
                open_doubts = if kind == Kind::OpenDoubt { open_doubts + 1 } else { open_doubts.saturating_sub(1) };
                doubts.last_mut().into_iter().for_each(|(range, _): &mut (Range<Pos>, _)| range.end = kept.max(reach));
                at += 1;
                continue;
            }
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
    Extracted { attributes: found, doubts, missing, operands }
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
