//! Lists of parameters, as far as their tokens show.

use super::{Pos, Tokens};
use crate::lex::{Kind, Symbol};

/// A parameter of a template or of a function.
#[derive(Clone, Copy)]
pub struct Param {
    pub start: Pos,
    pub end: Pos,
    /// Certain only for a parameter of a template.
    pub name: Option<Symbol>,
    pub takes: Takes,
    pub default: Option<Pos>,
    pub is_pack: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Type,
    Value,
    Template,
    /// It is C's `...`.
    Anything,
}

/// The parameters after the `<` or the `(` at `open`. A lambda may have neither, and so none.
pub fn scan_params(tokens: &Tokens, open: Pos) -> Vec<Param> {
    let close = match tokens.kind(open) {
        Kind::Less => Kind::Greater,
        Kind::OpenParen => Kind::CloseParen,
        _ => return Vec::new(),
    };
    let (mut params, mut start) = (Vec::new(), open + 1);
    start += usize::from(tokens.kind(start) == Kind::Void && tokens.kind(start + 1) == close);
    while tokens.kind(start) != close {
        let last = tokens.item_end(start, close);
        let (mut end, mut is_pack) = (start, false);
        while end < last && tokens.kind(end) != Kind::Assign {
            // As in `T (&... arrays)[N]`.
            let is_inside =
                tokens.kind(end) == Kind::OpenParen && matches!(tokens.kind(end + 1), Kind::And | Kind::Star);
            is_pack |= end > start && tokens.kind(if is_inside { end + 2 } else { end }) == Kind::Ellipsis;
            end = tokens.step(end);
        }
        let takes = match tokens.kind(start) {
            Kind::Typename | Kind::Class if end <= start + 2 + usize::from(is_pack) => Takes::Type,
            Kind::Template => Takes::Template,
            Kind::Ellipsis => Takes::Anything,
            _ => Takes::Value,
        };
        let (name, default) =
            (name_in(tokens, start, end).map(|at| tokens[at].symbol), (end < last).then_some(end + 1));
        params.push(Param { start, end, name, takes, default, is_pack });
        if tokens.kind(last) != Kind::Comma {
            break;
        }
        start = last + 1;
    }
    params
}

/// The name that the tokens `start..end` declare, as in `int N`, `int F()` or `const int (&A)[2]`.
fn name_in(tokens: &Tokens, start: Pos, end: Pos) -> Option<Pos> {
    let mut at = start;
    while at < end
        && (!matches!(tokens.kind(at), Kind::OpenParen | Kind::OpenBracket) || tokens.kind(at - 1) == Kind::Decltype)
    {
        at = tokens.step(at);
    }
    if at < end && matches!(tokens.kind(at + 1), Kind::Star | Kind::And) {
        return (at..tokens.after(at)).find(|&at| tokens.kind(at) == Kind::Name);
    }
    // As in `void (Class::*name)()`.
    if at + 4 < end && [2, 3, 4].map(|ahead| tokens.kind(at + ahead)) == [Kind::Scope, Kind::Star, Kind::Name] {
        return Some(at + 4);
    }
    let last = at.min(end) - 1;
    (last > start && tokens.kind(last) == Kind::Name && tokens.kind(last - 1) != Kind::Scope).then_some(last)
}
