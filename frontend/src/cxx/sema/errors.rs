//! The failures that analysis makes.

use std::fmt::Display;

use vfjit_ir::Code;

use super::Sema;
use crate::cxx::failure::{Cause, Failure};
use crate::cxx::tree::{Expr, Node};
use crate::cxx::types::Ty;
use crate::lex::{Kind, Origin};
use crate::unit::Pos;

impl Sema<'_> {
    /// A failure at the token that was just passed.
    pub fn fail(&self, code: Code, message: impl Into<String>) -> Box<Failure> {
        Failure::new(code, self.cursor.pos.saturating_sub(1), message.into())
    }

    /// A failure at the call or operator that is being analysed.
    pub(super) fn fail_here(&self, code: Code, message: impl Into<String>) -> Box<Failure> {
        Failure::new(code, self.site, message.into())
    }

    /// Moves a failure in the prelude to the code that led there.
    pub fn relocate(&self, mut failure: Box<Failure>, to: Pos) -> Box<Failure> {
        if failure.at == Failure::AT_USE || self.tokens()[failure.at].origin == Origin::BUILT_IN {
            failure.at = to;
        }
        failure
    }

    pub fn invalid(&self, message: impl Into<String>) -> Box<Failure> {
        self.fail(Code::Invalid, message)
    }

    pub fn unsupported(&self, what: impl Display) -> Box<Failure> {
        self.fail(Code::Unsupported, format!("{what} is not modelled"))
    }

    pub fn limit(&self, message: String) -> Box<Failure> {
        self.fail(Code::Limit, message)
    }

    pub(super) fn dependent(&self) -> Box<Failure> {
        self.invalid("a template parameter cannot be deduced here").because(Cause::Dependent)
    }

    pub(super) fn mismatch(&self, from: Expr, to: Ty) -> Box<Failure> {
        self.invalid(format!("a `{}` does not convert to `{}`", self.show(from.ty), self.show(to)))
    }

    /// An expression whose type may be asked for, but whose value is not modelled.
    pub(super) fn unmodelled(&mut self, declared: Ty, what: impl Display) -> Expr {
        let failure = self.unsupported(what);
        self.result(declared, Node::Failed(failure))
    }

    pub fn expected(&self, what: &str) -> Box<Failure> {
        let (at, text) = (self.cursor.pos, self.text(self.token().symbol));
        let (code, message) = match self.kind() {
            Kind::Foreign | Kind::Noexcept => (Code::Unsupported, format!("`{text}` is not modelled")),
            Kind::Star if matches!(self.tokens().kind(at.max(1) - 1), Kind::Dot | Kind::Arrow | Kind::Scope) => {
                (Code::Unsupported, "a pointer to a member is not modelled".to_owned())
            }
            Kind::End => (Code::Syntax, format!("expected {what}, but the text ends")),
            _ => (Code::Syntax, format!("expected {what}, found `{text:.40}`")),
        };
        Failure::new(code, at, message)
    }

    /// The failure of a name that is not known. `owner` is what it was sought in, if that was said. It `may_exist` if
    /// the vendor, the compiler or the standard library may declare it.
    pub(super) fn unknown(&self, at: Pos, owner: Option<&str>, may_exist: bool) -> Box<Failure> {
        let symbol = self.tokens()[at].symbol;
        let name = format!("{}{}", owner.map_or(String::new(), |owner| format!("{owner}::")), self.text(symbol));
        let (code, message) = match (self.tokens()[at].origin, may_exist) {
            (Origin::ARGUMENT, _) => (Code::Argument, format!("the source declares no `{name}`")),
            (_, true) => (Code::Unsupported, format!("`{name}` is not declared, or is not modelled")),
            (_, false) => (Code::Undeclared, format!("`{name}` is not declared")),
        };
        Failure::new(code, at, message).because(Cause::Unknown(symbol))
    }
}
