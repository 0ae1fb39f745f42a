//! Parses loops.

use super::Sema;
use super::initialize::Init;
use super::overload::Overloads;
use crate::cxx::failure::Result;
use crate::cxx::tree::{Expr, Jumps, Loop, Node, Stmt, StmtKind};
use crate::cxx::types::{Entity, Length, Shape, Ty};
use crate::cxx::value::{Val, Value};
use crate::lex::Kind::*;
use crate::lex::Symbol;
use crate::unit::Pos;

/// The longest array whose range `for` is unrolled, so that its elements need no addresses.
const LONGEST_UNROLLED: usize = 32;

impl Sema<'_> {
    pub(super) fn while_statement(&mut self, into: &mut Vec<Stmt>) -> Result<()> {
        let (at, mut declaration) = (self.bump(), Vec::new());
        let test = self.parenthesized(|this| this.condition_operand(&mut declaration))?;
        let test = self.condition(test)?;
        let parts = Loop {
            test: Some(test),
            tests_first: true,
            body: self.substatement()?,
            step: None,
            counter: None,
            is_unrolled: false,
        };
        into.push(Stmt::new(at, self.with_declaration(declaration, parts)));
        Ok(())
    }

    /// A loop whose test may declare a variable, which is then made anew in each round.
    fn with_declaration(&mut self, mut declaration: Vec<Stmt>, mut parts: Loop) -> StmtKind {
        if let Some(test) = parts.test.take_if(|_| !declaration.is_empty()) {
            let at = parts.body.at;
            let leave = Stmt::new(at, StmtKind::Jump(Jumps::BREAK));
            declaration.push(Stmt::new(
                at,
                StmtKind::If(vec![(test, Stmt::new(at, StmtKind::Round(parts.body.into())))], Some(leave.into())),
            ));
            declaration.extend(parts.step.take().map(|step| Stmt::new(at, StmtKind::Discard(step))));
            parts.body = Stmt::new(at, StmtKind::Block(declaration));
        }
        StmtKind::Loop(parts.into())
    }

    pub(super) fn do_statement(&mut self) -> Result<StmtKind> {
        self.bump();
        let body = self.substatement()?;
        self.expect(While)?;
        let test = self.parenthesized(Self::expression)?;
        let is_unrolled = self.literal_value(test) == Some(Value::Scalar(Val::Known(0)));
        let test = Some(self.condition(test)?);
        self.expect(Semicolon)?;
        Ok(StmtKind::Loop(Loop { test, tests_first: false, body, step: None, counter: None, is_unrolled }.into()))
    }

    pub(super) fn for_statement(&mut self, into: &mut Vec<Stmt>) -> Result<()> {
        let (at, mut declaration) = (self.bump(), Vec::new());
        self.expect(OpenParen)?;
        let first = self.tokens().find(self.cursor.pos, &[Semicolon, Colon, Question]);
        if self.tokens().kind(first) == Colon {
            return self.range_for(at, first, into);
        }
        self.simple_statement(into)?;
        let test = (self.kind() != Semicolon)
            .then(|| self.condition_operand(&mut declaration).and_then(|test| self.condition(test)));
        let test = test.transpose()?;
        self.expect(Semicolon)?;
        let step_start = self.cursor.pos;
        let step = (self.kind() != CloseParen).then(|| self.expression()).transpose()?;
        let counter = self.counter(step_start);
        self.expect(CloseParen)?;
        let parts = Loop { test, tests_first: true, body: self.substatement()?, step, counter, is_unrolled: false };
        into.push(Stmt::new(at, self.with_declaration(declaration, parts)));
        Ok(())
    }

    /// The first integer variable that is named from `start` up to here.
    fn counter(&self, start: Pos) -> Option<(Symbol, Expr)> {
        (start..self.cursor.pos).find_map(|at| {
            let name = self.tokens()[at].symbol;
            let Entity::Variable(index) = self.envs.nearest(self.cursor.env, name, at)? else { return None };
            let variable = self.variables[index];
            let is_own = matches!(self.node(variable.expr), Node::Local(_)) && self.context.may_use(variable.owner);
            (is_own && self.types.element(variable.expr.ty)?.is_integer() && !variable.expr.ty.is_const())
                .then_some((name, variable.expr))
        })
    }

    fn range_for(&mut self, at: Pos, colon: Pos, into: &mut Vec<Stmt>) -> Result<()> {
        let declaration = std::mem::replace(&mut self.cursor.pos, colon + 1);
        let (uses, range) = (self.dependent_uses, self.expression()?);
        self.expect(CloseParen)?;
        self.site = colon;
        let range = self.range_variable(range, into)?;
        let (cursor, test, item, is_unrolled) = if let Shape::Array(_, Length::Of(length)) = self.types[range.ty] {
            let (zero, end) = (self.number(Ty::LONG, 0), self.number(Ty::LONG, length as i64));
            let index = self.hidden_variable(Ty::LONG, Init::Copy(zero), into)?;
            (index, self.binary(Less, index, end, false)?, self.subscript(range, index)?, length <= LONGEST_UNROLLED)
        } else {
            let are_members = self.has_member(range.ty, "begin")? && self.has_member(range.ty, "end")?;
            let mut call = |name| self.call_by_name(name, None, range, are_members);
            let (begin, end) = (call("begin")?, call("end")?);
            let (begin, end) = (
                self.hidden_variable(Ty::AUTO, Init::Copy(begin), into)?,
                self.hidden_variable(Ty::AUTO, Init::Copy(end), into)?,
            );
            (begin, self.binary(NotEqual, begin, end, true)?, self.unary(Star, begin, true)?, false)
        };
        let (test, step) = (Some(self.condition(test)?), Some(self.increment(Increment, cursor, false, true)?));
        let body = self.block(|this, into| {
            let body = std::mem::replace(&mut this.cursor.pos, declaration);
            let specifiers = this.specifiers()?;
            this.init_declarator(specifiers, uses, Some(item), into)?;
            this.expect(Colon)?;
            this.cursor.pos = body;
            this.substatement().map(|body| into.push(body))
        })?;
        let parts = Loop { test, tests_first: true, body: Stmt::new(at, body), step, counter: None, is_unrolled };
        into.push(Stmt::new(at, StmtKind::Loop(parts.into())));
        Ok(())
    }

    /// Binds a reference to a range. A braced list is an array.
    fn range_variable(&mut self, range: Expr, into: &mut Vec<Stmt>) -> Result<Expr> {
        let ty = match self.node(range).clone() {
            Node::List(items) if !items.is_empty() => {
                let element = self.deduce_auto(Ty::AUTO, items[0].value)?;
                self.types.array(element.with(Ty::CONST), Length::Of(items.len()))
            }
            _ => self.types.reference(Ty::AUTO, true),
        };
        self.hidden_variable(ty, Init::Copy(range), into)
    }

    pub(super) fn has_member(&mut self, class: Ty, name: &str) -> Result<bool> {
        let name = self.unit.sources.symbols.intern(name);
        Ok(self.member(class, self.implied(name).anywhere(), true)?.is_some())
    }

    /// Calls a method of an object, or else the function that its type leads to.
    pub(super) fn call_by_name(
        &mut self,
        name: &str,
        explicit: Option<&[Entity]>,
        object: Expr,
        is_member: bool,
    ) -> Result<Expr> {
        let (name, explicit) = (self.unit.sources.symbols.intern(name), explicit.map(Into::into));
        let query = self.implied(name).anywhere();
        let (set, arguments) = match self.member(object.ty, query, true)? {
            Some(Entity::Functions(set)) if is_member => {
                (Overloads { object: Some(object), explicit, ..self.overloads[set].clone() }, &[][..])
            }
            _ => {
                let mut set = Overloads { explicit, ..Overloads::new(name, <_>::default()) };
                self.add_associated(&mut set.candidates, query, &[object], true)?;
                (set, &[object][..])
            }
        };
        self.call_overloaded(set, arguments, true, <_>::default())
    }
}
