//! The kernel's `printf`. Its format is cut up here, into ops that each print one piece.

use vfjit_ir::{Code, Element, Op, PrintStyle};

use super::{Evaluator, Expr, Form, Result, Ty, Val};
use crate::lex::{Kind, parse_string};
use crate::unit::Pos;

enum Argument {
    Text(Vec<u8>),
    Value(Expr),
}

impl Evaluator<'_> {
    pub(super) fn is_printf(&self, callee: Expr) -> bool {
        let Form::Functions(set) = callee.form else { return false };
        let overloads = &self.overloads[set];
        matches!(self.text(overloads.name), "printf" | "PRINTF")
            && overloads.candidates.iter().any(|candidate| self.unit[candidate.decl].is_built_in)
    }

    /// Parses the arguments of the call whose name is at `start`, and prints them.
    pub(super) fn printf(&mut self, start: Pos) -> Result<Expr> {
        self.expect(Kind::OpenParen)?;
        let mut arguments = self.list(Kind::CloseParen, Self::print_argument)?.into_iter();
        self.mark(start);
        let Some(Argument::Text(format)) = arguments.next() else {
            return Err(self.fail_here(Code::Unsupported, "a format that is not a string literal is not modelled"));
        };
        let mut rest = &format[..];
        while let Some(at) = rest.iter().position(|&byte| byte == b'%') {
            self.print_text(&rest[..at])?;
            let modifiers = rest[at + 1..].iter().take_while(|byte| b"-+ #.*0123456789hlz".contains(byte)).count();
            let (conversion, after) = rest[at..].split_at((modifiers + 2).min(rest.len() - at));
            match conversion {
                b"%%" => self.print_text(b"%")?,
                _ => self.print_conversion(&String::from_utf8_lossy(conversion), arguments.next())?,
            }
            rest = after;
        }
        self.print_text(rest).map(|()| Expr::VOID)
    }

    fn print_argument(&mut self) -> Result<Argument> {
        if self.kind() != Kind::String {
            let value = self.assignment()?;
            return self.snapshot(value).map(Argument::Value);
        }
        let mut text = Vec::new();
        while self.kind() == Kind::String {
            let piece = parse_string(self.text(self.token().symbol));
            text.extend(piece.ok_or_else(|| self.unsupported("this kind of string"))?);
            self.bump();
        }
        text.truncate(text.iter().position(|&byte| byte == 0).unwrap_or(text.len()));
        Ok(Argument::Text(text))
    }

    fn print_conversion(&mut self, conversion: &str, argument: Option<Argument>) -> Result<()> {
        let misfit = |this: &Self, needs| this.fail_here(Code::Invalid, format!("`{conversion}` needs {needs}"));
        let style = match (conversion[1..].trim_start_matches(['l', 'z']), &argument) {
            ("s", Some(Argument::Text(text))) => return self.print_text(text),
            ("s", _) => return Err(misfit(self, "a string literal")),
            ("d" | "i", _) => PrintStyle::Signed,
            ("u", _) => PrintStyle::Unsigned,
            ("x", _) => PrintStyle::Hex,
            ("f", _) => PrintStyle::Float,
            _ => return Err(self.fail_here(Code::Unsupported, format!("printing with `{conversion}` is not modelled"))),
        };
        let Some(Argument::Value(number)) = argument else { return Err(misfit(self, "a number")) };
        let number = self.promote(number)?;
        let shown = match (self.types.element(number.ty), style == PrintStyle::Float) {
            (Some(element), true) if element.is_float() => Element::F64,
            (Some(element), false) if element.is_integer() => {
                Element::integer(element.width(), style == PrintStyle::Signed)
            }
            (_, true) => return Err(misfit(self, "a float")),
            (_, false) => return Err(misfit(self, "an integer")),
        };
        let converted = self.convert(number, Ty::number(shown))?;
        let value = self.read(converted)?;
        self.access(Op::Print(style), &[value], [None; 2]).map(drop)
    }

    fn print_text(&mut self, text: &[u8]) -> Result<()> {
        text.chunks(8).try_for_each(|chunk| {
            let packed = chunk.iter().rev().fold(0, |packed, &byte| packed << 8 | i64::from(byte));
            self.spend(1)?;
            self.access(Op::Print(PrintStyle::Text), &[Val::Known(packed)], [None; 2]).map(drop)
        })
    }
}
