//! Evaluates the condition of an `#if`.

use vfjit_ir::{Code, Error};

use super::{Context, Preprocessor, Sources};
use crate::lex::{Kind, Literal, Token, binary_operator, parse_literal};
use crate::{limits, prelude};

impl Preprocessor<'_> {
    pub(super) fn condition(&mut self, at: Token, operands: &[Token]) -> Result<bool, Error> {
        let mut tokens = Vec::new();
        self.expand(operands, Context::Condition, &mut tokens, 0)?;
        operands.iter().chain(&tokens).for_each(|&token| self.note_side(token));
        let mut parser = Parser { sources: self.sources, tokens: &tokens, at, depth: 0, doubt: None };
        let value = parser.list(true)?;
        self.doubts.raised = self.doubts.raised.or(parser.doubt);
        if parser.tokens.is_empty() { Ok(value.bits != 0) } else { Err(parser.malformed()) }
    }
}

/// The value of an expression that holds only numbers.
pub fn integer(sources: &Sources, tokens: &[Token]) -> Option<u64> {
    let mut parser = Parser { sources, tokens, at: *tokens.first()?, depth: 0, doubt: None };
    let value = parser.list(true).ok().filter(|_| tokens.iter().all(|token| token.kind != Kind::Name))?;
    parser.tokens.is_empty().then_some(value.bits as u64)
}

/// An `intmax_t` or a `uintmax_t`.
#[derive(Clone, Copy)]
struct Number {
    bits: i64,
    is_signed: bool,
}

fn truth(holds: bool) -> Number {
    Number { bits: holds.into(), is_signed: true }
}

/// The answer to a test for an attribute or a built-in function that is understood.
fn feature(test: &str, operand: &str) -> Option<Number> {
    let bits = match (test, operand) {
        ("__has_cpp_attribute", "fallthrough" | "maybe_unused" | "nodiscard") => 201603,
        ("__has_cpp_attribute", "deprecated") => 201309,
        ("__has_cpp_attribute", "noreturn") => 200809,
        ("__has_attribute", "aligned" | "__aligned__" | "packed" | "__packed__") => 1,
        ("__has_builtin", "__builtin_expect" | "__builtin_inff" | "__builtin_offsetof") => 1,
        _ => return None,
    };
    Some(Number { bits, is_signed: true })
}

impl Number {
    fn wide(self) -> i128 {
        if self.is_signed { self.bits.into() } else { (self.bits as u64).into() }
    }

    /// Gives `None` for a division by zero. Overflow wraps.
    fn apply(self, operator: Kind, right: Number) -> Option<Number> {
        let is_signed = self.is_signed && right.is_signed;
        let [a, b] = [self, right].map(|operand| Number { is_signed, ..operand }.wide());
        let wide = match operator {
            Kind::ShiftLeft => return Some(self.shifted_left(right.wide())),
            Kind::ShiftRight => return Some(self.shifted_left(-right.wide())),
            Kind::Plus => a + b,
            Kind::Minus => a - b,
            Kind::Star => a.wrapping_mul(b),
            Kind::Slash => a.checked_div(b)?,
            Kind::Percent => a.checked_rem(b)?,
            Kind::And => a & b,
            Kind::Or => a | b,
            Kind::Caret => a ^ b,
            _ => {
                return Some(truth(match operator {
                    Kind::Less => a < b,
                    Kind::LessEqual => a <= b,
                    Kind::Greater => a > b,
                    Kind::GreaterEqual => a >= b,
                    Kind::Equal => a == b,
                    Kind::NotEqual => a != b,
                    Kind::AndAnd => a != 0 && b != 0,
                    _ => a != 0 || b != 0,
                }));
            }
        };
        Some(Number { bits: wide as i64, is_signed })
    }

    /// As in GCC, a negative count shifts the other way, and a large one shifts every bit out.
    fn shifted_left(self, count: i128) -> Number {
        let distance = count.abs().min(64);
        Number { bits: if count < 0 { self.wide() >> distance } else { self.wide() << distance } as i64, ..self }
    }
}

struct Parser<'a> {
    sources: &'a Sources,
    tokens: &'a [Token],
    at: Token,
    depth: usize,
    /// The first name that counts, and that may be a macro after all.
    doubt: Option<Token>,
}

/// In each method, `is_live` is false in an operand that is passed over, where dividing by zero is no error.
impl Parser<'_> {
    fn malformed(&self) -> Error {
        self.sources.error(Code::Syntax, *self.tokens.first().unwrap_or(&self.at), "this condition is malformed")
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let is_next = self.tokens.first().is_some_and(|token| token.kind == kind);
        self.tokens = &self.tokens[is_next.into()..];
        is_next
    }

    fn expect(&mut self, kind: Kind) -> Result<(), Error> {
        if self.eat(kind) { Ok(()) } else { Err(self.malformed()) }
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Result<Number, Error>) -> Result<Number, Error> {
        if self.depth == limits::TEXT_NESTING {
            let message = format!("this condition nests more than {} deep", limits::TEXT_NESTING);
            return Err(self.sources.error(Code::Limit, self.at, message));
        }
        self.depth += 1;
        let number = vfjit_ir::with_stack(self.depth, || parse(self));
        self.depth -= 1;
        number
    }

    fn list(&mut self, is_live: bool) -> Result<Number, Error> {
        loop {
            let last = self.conditional(is_live)?;
            if !self.eat(Kind::Comma) {
                return Ok(last);
            }
        }
    }

    fn conditional(&mut self, is_live: bool) -> Result<Number, Error> {
        let condition = self.binary(1, is_live)?;
        if !self.eat(Kind::Question) {
            return Ok(condition);
        }
        let holds = condition.bits != 0;
        let then = self.nested(|parser| parser.list(is_live && holds))?;
        self.expect(Kind::Colon)?;
        let otherwise = self.nested(|parser| parser.conditional(is_live && !holds))?;
        Ok(Number {
            bits: if holds { then.bits } else { otherwise.bits },
            is_signed: then.is_signed && otherwise.is_signed,
        })
    }

    fn binary(&mut self, least: u8, is_live: bool) -> Result<Number, Error> {
        let mut left = self.unary(is_live)?;
        while let Some((operator, length, precedence)) = binary_operator(self.tokens).filter(|found| found.2 >= least) {
            self.tokens = &self.tokens[length..];
            let is_decided = operator == if left.bits != 0 { Kind::OrOr } else { Kind::AndAnd };
            let right = self.binary(precedence + 1, is_live && !is_decided)?;
            left = match left.apply(operator, right) {
                Some(result) => result,
                None if is_live => {
                    return Err(self.sources.error(Code::Invalid, self.at, "this condition divides by zero"));
                }
                None => Number { bits: 0, is_signed: left.is_signed && right.is_signed },
            };
        }
        Ok(left)
    }

    fn unary(&mut self, is_live: bool) -> Result<Number, Error> {
        let (&token, rest) = self.tokens.split_first().ok_or_else(|| self.malformed())?;
        self.tokens = rest;
        let text = self.sources.symbols.text(token.symbol);
        match token.kind {
            Kind::OpenParen => {
                let inner = self.nested(|parser| parser.list(is_live))?;
                self.expect(Kind::CloseParen).map(|()| inner)
            }
            Kind::Not | Kind::Minus | Kind::Plus | Kind::Tilde => {
                let operand = self.nested(|parser| parser.unary(is_live))?;
                Ok(match token.kind {
                    Kind::Not => truth(operand.bits == 0),
                    Kind::Minus => Number { bits: operand.bits.wrapping_neg(), ..operand },
                    Kind::Tilde => Number { bits: !operand.bits, ..operand },
                    _ => operand,
                })
            }
            Kind::Number | Kind::Character => match parse_literal(text) {
                Some(Literal(element, bits)) if element.is_integer() => {
                    let is_unsigned = match token.kind {
                        Kind::Number => bits < 0 || text.contains(['u', 'U']),
                        _ => text.starts_with("u'") || text.starts_with('U'),
                    };
                    Ok(Number { bits, is_signed: !is_unsigned })
                }
                None if token.kind == Kind::Character => {
                    Err(self.sources.error(Code::Unsupported, token, format!("the literal {text} is not supported")))
                }
                _ => Err(self.malformed()),
            },
            Kind::OpenDoubt => {
                self.doubt = self.doubt.or((is_live && self.sources.may_be_missing(token, false)).then_some(token));
                Ok(truth(false))
            }
            _ if self.sources.is_identifier(token) => {
                // In `defined(DTYPE_X) && DTYPE_X == 1`, the build's macro is asked for its value all the same.
                let is_asked = is_live || prelude::is_set_by_build(text);
                let is_doubted = is_asked && token.kind == Kind::Name && self.sources.may_be_missing(token, true);
                self.doubt = self.doubt.or(is_doubted.then_some(token));
                let feature =
                    self.tokens.get(1).and_then(|operand| feature(text, self.sources.symbols.text(operand.symbol)));
                // An unknown name is 0. So is any other test, and a call whose macro may be in a skipped header.
                let may_be_called = text.starts_with("__has_") || !self.sources.skipped.is_empty();
                let mut depth = usize::from(may_be_called && self.eat(Kind::OpenParen));
                while depth > 0 {
                    let kind = self.tokens.first().ok_or_else(|| self.malformed())?.kind;
                    self.eat(kind);
                    depth = depth + usize::from(kind == Kind::OpenParen) - usize::from(kind == Kind::CloseParen);
                }
                Ok(feature.unwrap_or(truth(token.kind == Kind::True)))
            }
            _ => Err(self.malformed()),
        }
    }
}
