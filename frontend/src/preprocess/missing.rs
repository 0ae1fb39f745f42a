//! What text that is left out in doubt may declare, as far as its tokens show.

use crate::lex::Kind::*;
use crate::lex::{Symbol, Symbols, Token, binary_operator};

#[derive(Clone, Copy)]
pub enum Missing {
    /// A function, or a specialization of any template.
    Function(Symbol),
    /// A variable, a type or an alias.
    Other(Symbol),
    /// A `using namespace`, by its last name.
    Directive(Symbol),
    /// A part of the declaration that goes on after it.
    Fragment,
}

impl Missing {
    /// The token that stands for it in the output.
    pub(super) fn mark(self, at: Token) -> Token {
        let (flags, symbol) = match self {
            Missing::Function(name) => (0, name),
            Missing::Other(name) => (1, name),
            Missing::Directive(name) => (2, name),
            Missing::Fragment => (3, at.symbol),
        };
        Token { kind: LeftOut, flags, symbol, ..at }
    }

    pub fn of(mark: Token) -> Missing {
        match mark.flags {
            0 => Missing::Function(mark.symbol),
            1 => Missing::Other(mark.symbol),
            2 => Missing::Directive(mark.symbol),
            _ => Missing::Fragment,
        }
    }

    /// Reads a text as declarations.
    pub(super) fn all_in(text: &[Token], symbols: &mut Symbols) -> Vec<Missing> {
        let kind = |at: usize| text.get(at).map_or(End, |token| token.kind);
        // The keyword whose braces hold names of this scope, and whether what comes next declares nothing.
        let (mut found, mut at, mut keyword, mut is_tail) = (Vec::new(), 0, None, false);
        while let Some(&token) = text.get(at) {
            let mut next = after(text, at);
            match token.kind {
                Namespace | Enum | Extern => keyword = Some(token.kind),
                Class | Struct if keyword == Some(Enum) => keyword = None,
                OpenBrace if keyword.take().is_some_and(|_| kind(at.max(1) - 1) != CloseParen) => {
                    (next, is_tail) = (at + 1, false);
                }
                Semicolon | OpenBrace | CloseBrace => (keyword, is_tail) = (None, false),
                Comma => is_tail = false,
                Access => next = at + 2,
                Assign | Colon | Arrow => is_tail = true,
                Tilde if !is_tail => {
                    found.push(Missing::Function(Destructor.symbol()));
                    next = at + 2;
                }
                Operator if !is_tail => {
                    found.push(Missing::Function(match kind(next) {
                        sign @ (OpenParen | OpenBracket | Not | Tilde | Increment | Decrement | Arrow | Comma) => {
                            symbols.operator(sign)
                        }
                        _ => binary_operator(&text[next..]).map_or(Operator.symbol(), |sign| symbols.operator(sign.0)),
                    }));
                    next = (next..text.len()).find(|&at| kind(at) == OpenParen).unwrap_or(next);
                }
                Name if !is_tail => found.extend(match kind(next) {
                    Semicolon if keyword == Some(Namespace) => Some(Missing::Directive(token.symbol)),
                    OpenBrace if keyword == Some(Namespace) => None,
                    OpenParen => Some(Missing::Function(token.symbol)),
                    Assign | Semicolon | Comma | OpenBracket | OpenBrace | CloseBrace | Colon => {
                        Some(if next > at + 1 { Missing::Function } else { Missing::Other }(token.symbol))
                    }
                    _ => None,
                }),
                _ => {}
            }
            at = next;
        }
        let is_fragment = match kind(text.len().max(1) - 1) {
            Semicolon | OpenBrace | CloseBrace | Colon => false,
            // Any other is the call of a macro that stands for whole declarations.
            CloseParen => kind(0) == Attribute,
            _ => true,
        };
        found.extend(is_fragment.then_some(Missing::Fragment));
        found
    }
}

/// What follows a token, its bracket, or its template arguments.
fn after(text: &[Token], at: usize) -> usize {
    let has_angles = matches!(text[at].kind, Name | Template) && text.get(at + 1).is_some_and(|next| next.kind == Less);
    let (mut brackets, mut angles) = (0, 0);
    for (index, token) in text.iter().enumerate().skip(at + usize::from(has_angles)) {
        let kind = token.kind;
        brackets += i32::from(kind.opens()) - i32::from(kind.closes());
        match kind {
            _ if brackets > 0 => continue,
            Semicolon if has_angles => return index,
            Less if has_angles => angles += 1,
            Greater => angles -= 1,
            _ => {}
        }
        if angles <= 0 {
            return index + 1;
        }
    }
    text.len()
}
