//! Lambdas. One is its tokens and the environment around them, so it sees variables as a capture by reference does.

use super::initialize::Init;
use super::{Entity, Env, Evaluator, Expr, Form, Result, Ty};
use crate::lex::Kind::*;
use crate::unit::Pos;

impl Evaluator<'_> {
    /// Passes a lambda expression.
    pub(super) fn lambda(&mut self) -> Result<Expr> {
        let (start, after_captures) = (self.cursor.pos, self.tokens().after(self.cursor.pos));
        self.bump();
        self.list(CloseBracket, |this| {
            if this.eat(And) {
                this.eat(Name);
            } else if !this.eat(This) {
                this.bump();
                return Err(this.unsupported("a lambda that captures by copy"));
            }
            Ok(())
        })?;
        self.cursor.pos = self.tokens().find(after_captures, &[OpenBrace, Semicolon]);
        if self.kind() != OpenBrace {
            return Err(self.expected("the body of a lambda"));
        }
        self.cursor.pos = self.tokens().after(self.cursor.pos);
        Ok(Expr { ty: Ty::UNTYPED, form: Form::Lambda(start, self.cursor.env) })
    }

    pub(super) fn call_lambda(&mut self, start: Pos, outer: Env, arguments: &[Expr]) -> Result<Expr> {
        let open = self.tokens().after(start);
        let params = self.params((self.tokens().kind(open) == OpenParen).then_some(open));
        if params.len() != arguments.len() || params.iter().any(|param| param.is_pack) {
            return Err(self.unsupported("calling a lambda without one argument for each parameter"));
        }
        let (site, env) = (self.site, self.envs.local(outer));
        for (param, &argument) in params.iter().zip(arguments) {
            self.visit(param.start, env, |this| {
                let base = this.specifiers()?.ty;
                let (ty, name) = this.declarator(base)?;
                let passed = Entity::Value(this.create(ty, Init::Copy(argument))?);
                name.into_iter().for_each(|name| this.bind(env, this.tokens()[name].symbol, passed));
                Ok(())
            })?;
        }
        let arrow = self.tokens().find(open, &[Arrow, OpenBrace]);
        let returns =
            if self.tokens().kind(arrow) == Arrow { self.visit(arrow + 1, env, Self::type_id)? } else { Ty::AUTO };
        let brace = self.tokens().find(arrow, &[OpenBrace]);
        let result = self.in_frame(returns, |this| this.visit(brace, env, Self::function_body))?;
        self.mark(site);
        Ok(result)
    }
}
