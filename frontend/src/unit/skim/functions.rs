//! Functions, from their parameters on.

use super::{Candidate, Lead};
use crate::cxx::Ty;
use crate::lex::Kind::*;
use crate::unit::{Body, DeclKind, FunctionDecl, Pos, Unit};

impl Unit {
    pub(super) fn function(&mut self, lead: Lead, found: Candidate, params: Pos, tail: Pos) -> Pos {
        let (mut function, end) = self.function_tail(params, tail);
        if tail != self.tokens.after(params) {
            function.is_nested = true;
            function.qualifiers = if self.tokens.kind(self.tokens.after(params)) == Const { Ty::CONST } else { 0 };
        }
        let decl = self.found(lead, found, DeclKind::Function(function));
        if !lead.is_friend {
            self.declare(decl);
        } else if !matches!(function.body, Body::Missing) || decl.qualifier.is_none() && decl.pattern.is_none() {
            let id = self.declare_hidden(decl);
            self.scopes[lead.scope.0 as usize].friends.push(id);
        }
        end
    }

    /// Skims what follows the parameters of a function or a lambda, from `at` on, and gives what follows that.
    pub(crate) fn function_tail(&self, params: Pos, mut at: Pos) -> (FunctionDecl, Pos) {
        let mut function = FunctionDecl::new(params, Body::Missing);
        loop {
            let is_qualifier = function.trailing_type.is_none() && function.initializers.is_none();
            match (self.tokens.kind(at), self.tokens.kind(at + 1)) {
                (Const, _) if is_qualifier => function.qualifiers |= Ty::CONST,
                (Volatile, _) if is_qualifier => function.qualifiers |= Ty::VOLATILE,
                (kind @ (And | AndAnd), _) if is_qualifier => function.reference = Some(kind),
                (Arrow, _) if is_qualifier => function.trailing_type = Some(at + 1),
                (Colon, _) => function.initializers = Some(at + 1),
                (Assign, Default) => function.body = Body::Defaulted,
                (Assign, Foreign) => function.body = Body::Deleted,
                (Assign, Number) => function.is_pure = true,
                (OpenBrace, _)
                    if function.initializers.is_none() || !matches!(self.tokens.kind(at - 1), Name | Greater) =>
                {
                    function.body = Body::Braces(at);
                    return (function, self.tokens.after(at));
                }
                (Comma, _) if is_qualifier => return (function, at),
                (Semicolon | CloseBrace | End, _) => return (function, at),
                _ => {}
            }
            at = self.tokens.step(at);
        }
    }
}
