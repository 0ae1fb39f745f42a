//! The failures that analysis makes.

use std::fmt::Display;
use std::ops::Range;

use vfjit_ir::{Code, Error};

use super::Sema;
use crate::cxx::Result;
use crate::cxx::failure::{Cause, Failure};
use crate::cxx::tree::{Expr, Node};
use crate::cxx::types::Ty;
use crate::lex::{Kind, Origin, Symbol};
use crate::prelude::{self, Elsewhere};
use crate::unit::{Body, DeclId, DeclKind, FunctionDecl, Pos, Scope};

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
        self.lead_back(failure, to)
    }

    /// Notes the first token of the user's that a failure in one of the vendor's libraries comes back to.
    pub fn lead_back(&self, mut failure: Box<Failure>, to: Pos) -> Box<Failure> {
        let is_users = || self.tokens()[to].origin.file().is_some() && !self.unit.is_in_cann(to);
        if failure.users_site.is_none() && self.unit.is_in_cann(failure.at) && is_users() {
            failure.users_site = Some(to);
        }
        failure
    }

    pub(super) fn unreadable_library(&self, error: &Error) -> Box<Failure> {
        let mut failure = self.fail(Code::Unsupported, format!("the high-level API cannot be read: {}", error.message));
        failure.notes.extend(error.place.as_ref().map(|place| format!("at {}:{}", place.path, place.line)));
        failure
    }

    /// A note for a call that fits no built-in form, if a library that was not given has others.
    pub(super) fn more_forms(&self, name: Symbol) -> Option<String> {
        let lacks = Elsewhere::overloads(self.text(name)) && !self.unit.sources.cann.has_high_level_api();
        Some(format!("the high-level API has more forms: {}", Elsewhere::HighLevelApi.advice().filter(|_| lacks)?))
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

    /// Fails if a declaration, from its start up to a token, depends on a macro that may be missing.
    pub(super) fn require_certain(&self, tokens: Range<Pos>) -> Result<()> {
        self.refuse_doubt(self.tokens().doubt_in(tokens))
    }

    /// Fails if text that such a macro leaves out may declare one more function or specialization of this name.
    pub(super) fn require_all_of(&self, name: Symbol) -> Result<()> {
        self.refuse_doubt(self.unit.left_out.overloads(name))
    }

    /// Fails if such text may declare a name in a scope, or bring it in there.
    pub(super) fn require_all_in(&self, scope: Scope, name: Symbol) -> Result<()> {
        self.refuse_doubt(self.unit.doubt_about(scope, name))
    }

    /// Fails if such a macro may change a template head, a function's signature or a specialization's arguments. A
    /// declaration that is in doubt as a whole matters only once it is chosen.
    pub(super) fn require_signature(&self, id: DeclId) -> Result<()> {
        let (decl, tokens) = (&self.unit[id], self.tokens());
        if decl.is_built_in || !tokens.has_doubts() || tokens.doubt_in(decl.at..decl.at + 1).is_some() {
            return Ok(());
        }
        let end = match decl.kind {
            DeclKind::Function(FunctionDecl { body: Body::Braces(brace), initializers, .. }) => {
                initializers.unwrap_or(brace)
            }
            DeclKind::Function(function) => tokens.find(tokens.after(function.params), &[Kind::Semicolon]),
            _ => decl.pattern.and_then(|open| tokens.after_angles(open)).unwrap_or(decl.at),
        };
        let first_head = decl.outer_heads.into_iter().chain([decl.head]).flatten().next();
        self.require_certain(first_head.map_or(decl.start, |open| open - 1)..end)
    }

    pub(super) fn refuse_doubt(&self, doubt: Option<Pos>) -> Result<()> {
        doubt.map_or(Ok(()), |at| Err(self.missing_macro(at, self.tokens()[at].symbol)))
    }

    pub(super) fn not_understood(&self, decl: DeclId) -> Box<Failure> {
        Failure::new(Code::Unsupported, self.unit[decl].at, "this declaration is not understood".into())
    }

    fn missing_macro(&self, at: Pos, name: Symbol) -> Box<Failure> {
        let text = self.text(name);
        let why = match self.unit.sources.lost.first().filter(|_| !prelude::is_set_by_build(text)) {
            Some(lost) => format!("{lost} or another include that was not found may define it"),
            None => format!("the vendor's build sets it: give it as `-D {text}=VALUE`"),
        };
        Failure::new(Code::Undeclared, at, format!("the kernel depends on the macro `{text}`, and {why}"))
            .because(Cause::Unknown(name))
    }

    /// The failure of a name that is not known. `owner` is what it was sought in, if that was said. It `may_exist` if
    /// the vendor, the compiler or the standard library may declare it.
    pub(super) fn unknown(&self, at: Pos, owner: Option<&str>, may_exist: bool) -> Box<Failure> {
        let symbol = self.tokens()[at].symbol;
        let name = format!("{}{}", owner.map_or(String::new(), |owner| format!("{owner}::")), self.text(symbol));
        // `struct Y* p` would declare `Y`.
        let is_introduced = matches!(self.tokens().kind(at.max(1) - 1), Kind::Struct | Kind::Class | Kind::Union);
        let is_compilers = self.text(symbol).starts_with("__builtin_") || self.text(symbol) == "_Complex";
        let may_exist = may_exist || is_compilers || is_introduced || self.unit.unplaced.contains(&symbol);
        let (code, message) = match (self.tokens()[at].origin, may_exist) {
            (Origin::ARGUMENT, _) => (Code::Argument, format!("the source declares no `{name}`")),
            (_, true) => (Code::Unsupported, format!("`{name}` is not declared, or is not modelled")),
            (_, false) => (Code::Undeclared, format!("`{name}` is not declared")),
        };
        Failure::new(code, at, message).because(Cause::Unknown(symbol))
    }
}
