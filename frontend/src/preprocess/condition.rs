//! Evaluates the condition of an `#if`.

use std::path::Path;

use vfjit_ir::{Code, Element, Error};

use super::{Preprocessor, Sources};
use crate::eval::{IntegerOp, integer_op};
use crate::lex::{Kind, Literal, Token, binary_operator, parse_literal};
use crate::limits;

impl Preprocessor<'_> {
    pub(super) fn condition(&mut self, at: Token, mut operands: &[Token], path: &Path) -> Result<bool, Error> {
        let mut tested = Vec::new();
        while let Some((&token, rest)) = operands.split_first() {
            let is_call = rest.first().is_some_and(|open| open.kind == Kind::OpenParen);
            let (holds, length) = match (self.sources.symbols.text(token.symbol), rest) {
                ("defined", [name, ..]) if name.is_word() => (self.is_defined(*name), 1),
                ("defined", [_, name, close, ..]) if is_call && close.kind == Kind::CloseParen => {
                    (self.is_defined(*name), 3)
                }
                ("__has_include", _) if is_call => {
                    let close = rest.iter().position(|token| token.kind == Kind::CloseParen);
                    let close = close.ok_or_else(|| self.sources.error(Code::Syntax, token, "expected `)`"))?;
                    (self.find_header(token, &rest[1..close], path)?.1.is_some(), close + 1)
                }
                _ => {
                    tested.push(token);
                    operands = rest;
                    continue;
                }
            };
            let kind = if holds { Kind::True } else { Kind::False };
            tested.push(Token { kind, symbol: kind.symbol(), ..token });
            operands = &rest[length..];
        }
        let mut tokens = Vec::new();
        self.expand(&tested, &mut tokens, 0)?;
        let mut parser = Parser { preprocessor: self, tokens: &tokens, at, depth: 0 };
        let value = parser.conditional(true)?;
        if parser.tokens.is_empty() { Ok(value.bits != 0) } else { Err(parser.malformed()) }
    }
}

#[derive(Clone, Copy)]
struct Number {
    bits: i64,
    is_signed: bool,
}

fn truth(holds: bool) -> Number {
    Number { bits: holds.into(), is_signed: true }
}

struct Parser<'a> {
    preprocessor: &'a Preprocessor<'a>,
    tokens: &'a [Token],
    at: Token,
    depth: usize,
}

/// In each method, `is_live` is false in an operand that is passed over, where dividing by zero is no error.
impl Parser<'_> {
    fn sources(&self) -> &Sources {
        self.preprocessor.sources
    }

    fn malformed(&self) -> Error {
        self.sources().error(Code::Syntax, *self.tokens.first().unwrap_or(&self.at), "this condition is malformed")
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
            return Err(self.sources().error(Code::Limit, self.at, message));
        }
        self.depth += 1;
        let number = vfjit_ir::with_stack(self.depth, || parse(self));
        self.depth -= 1;
        number
    }

    fn conditional(&mut self, is_live: bool) -> Result<Number, Error> {
        let condition = self.binary(1, is_live)?;
        if !self.eat(Kind::Question) {
            return Ok(condition);
        }
        let holds = condition.bits != 0;
        let then = self.nested(|parser| parser.conditional(is_live && holds))?;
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
            let is_signed =
                left.is_signed && (right.is_signed || matches!(operator, Kind::ShiftLeft | Kind::ShiftRight));
            left = match integer_op(operator, is_signed) {
                None => truth(if is_decided { left.bits } else { right.bits } != 0),
                Some(IntegerOp { op, swaps, compares }) => {
                    let operands = if swaps { [right.bits, left.bits] } else { [left.bits, right.bits] };
                    let bits = op.apply_to_scalars(&operands).or((!is_live).then_some(0));
                    let divides = || self.sources().error(Code::Invalid, self.at, "this condition divides by zero");
                    Number { bits: bits.ok_or_else(divides)?, is_signed: is_signed || compares }
                }
            };
        }
        Ok(left)
    }

    fn unary(&mut self, is_live: bool) -> Result<Number, Error> {
        let (&token, rest) = self.tokens.split_first().ok_or_else(|| self.malformed())?;
        self.tokens = rest;
        let text = self.preprocessor.sources.symbols.text(token.symbol);
        match token.kind {
            Kind::OpenParen => {
                let inner = self.nested(|parser| parser.conditional(is_live))?;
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
                    Ok(Number { bits, is_signed: element != Element::U64 && !text.contains(['u', 'U']) })
                }
                _ => Err(self.malformed()),
            },
            // A macro may expand to a test.
            Kind::Name if text == "defined" => {
                let is_call = self.eat(Kind::OpenParen);
                let (&name, rest) = self.tokens.split_first().ok_or_else(|| self.malformed())?;
                self.tokens = rest;
                if is_call {
                    self.expect(Kind::CloseParen)?;
                }
                Ok(truth(self.preprocessor.is_defined(name)))
            }
            _ if token.is_word() => {
                // An unknown name is 0. So is a call of one, whose macro is in a header that was skipped.
                let mut depth = usize::from(self.eat(Kind::OpenParen));
                while depth > 0 {
                    let kind = self.tokens.first().ok_or_else(|| self.malformed())?.kind;
                    self.eat(kind);
                    depth = depth + usize::from(kind == Kind::OpenParen) - usize::from(kind == Kind::CloseParen);
                }
                Ok(truth(token.kind == Kind::True))
            }
            _ => Err(self.malformed()),
        }
    }
}
