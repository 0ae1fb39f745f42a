//! Lambdas. One is an object of a class of its own, with a member for each capture and a call operator.
//!
//! The body of a generic lambda cannot be analysed before it is called. So every body waits for that, and what it
//! captures by default is found among its tokens.

use std::rc::Rc;

use super::Sema;
use super::classes::ClassBody;
use super::initialize::Init;
use super::members::Member;
use super::packs::Expansion;
use super::scopes::EnvKind;
use super::variables::{Owner, Variable};
use crate::cxx::eval;
use crate::cxx::failure::{Result, unless_ill_formed};
use crate::cxx::tree::{Expr, Node};
use crate::cxx::types::{Entity, List, Ty};
use crate::cxx::value::Value;
use crate::lex::Kind::*;
use crate::lex::Symbol;
use crate::unit::{Body, Pos};

#[derive(Clone, Copy)]
pub struct Closure {
    /// The element that packs stand for in its body, if it is inside an expansion.
    pub expansion: Expansion,
}

/// A name, with a member for its variable or for each of its pack.
struct Capture {
    name: Symbol,
    /// The type of each member, its initializer, and the variable that it stands for.
    members: Vec<(Ty, Expr, Option<Variable>)>,
    is_pack: bool,
    /// The copy of a constant, which needs no member.
    constant: Option<Entity>,
}

impl Sema<'_> {
    pub(super) fn lambda(&mut self) -> Result<Expr> {
        let start = self.cursor.pos;
        let Some((class, scope, syntax, end)) = self.unit.closure_at(start) else {
            self.cursor.pos = self.tokens().after(start);
            return Err(self.expected("the body of a lambda"));
        };
        self.site = self.bump();
        let mut default = None;
        if matches!(self.kind(), Assign | And) && matches!(self.ahead(1), Comma | CloseBracket) {
            default = Some(self.kind() == And);
            self.bump();
            self.eat(Comma);
        }
        let (mut captures, uses) = (Vec::new(), self.dependent_uses);
        while !self.eat(CloseBracket) {
            captures.extend(self.written_capture()?);
            if self.kind() != CloseBracket {
                self.expect(Comma)?;
            }
        }
        if let (Some(by_reference), Body::Braces(brace)) = (default, syntax.body) {
            self.add_default_captures(by_reference, syntax.params, brace..end, &mut captures)?;
        }
        self.probe_lambda(start..end)?;
        self.cursor.pos = end;
        let names = self.envs.add(EnvKind::Block(self.cursor.env));
        let ty = self.add_class(class, names, List::EMPTY);
        let (index, env) = (self.class_index(ty)?, self.envs.add(EnvKind::Class(ty, names)));
        let members = || captures.iter().flat_map(|capture| &capture.members);
        let data = &mut self.types.classes[index];
        data.closure = Some(Closure { expansion: self.cursor.expansion });
        data.body = Some(Ok(Rc::new(ClassBody {
            decl: class,
            scope,
            env,
            friends_env: env,
            bases: Vec::new(),
            is_union: false,
        })));
        data.members = Some(members().map(|member| Member::of_type(Ok(member.0))).collect());
        let initializers = members().map(|member| member.1).enumerate().collect();
        let (object, mut next) = (self.this_object(ty.with(syntax.qualifiers)), 0);
        for capture in captures {
            let mut variables = Vec::new();
            for (declared, _, original) in capture.members {
                let mut expr = self.part(object, next)?;
                next += 1;
                if capture.name == This.symbol() {
                    expr =
                        if self.types.is_class(declared) { self.unary(And, expr, false)? } else { self.rvalue(expr)? };
                }
                let (declared, is_dependent) = original.map_or((declared, self.dependent_uses != uses), |original| {
                    (original.declared, original.is_dependent)
                });
                variables.push(self.add_variable(Variable { expr, declared, owner: Owner::Closure(ty), is_dependent }));
            }
            let entity =
                if capture.is_pack { self.pack(&variables) } else { capture.constant.unwrap_or_else(|| variables[0]) };
            self.bind(names, capture.name, entity);
        }
        Ok(self.prvalue(ty, Node::Members(initializers)))
    }

    /// Lets packs stand for the elements that they did where a lambda was made, if a class is that of one.
    pub(super) fn resume_expansion(&mut self, class: Option<Ty>) {
        if let Some(closure) = class.and_then(|ty| self.types.classes[self.types.class(ty)?].closure) {
            self.cursor.expansion = closure.expansion;
        }
    }

    fn written_capture(&mut self) -> Result<Option<Capture>> {
        let (copies_object, by_reference, name, at) =
            (self.eat(Star), self.eat(And), self.token().symbol, self.cursor.pos);
        if !self.eat(This) {
            self.expect(Name)?;
        }
        let (ty, value) = match self.kind() {
            _ if copies_object => {
                let this = self.this()?.ok_or_else(|| self.invalid("there is no `this` here"))?;
                let object = self.unary(Star, this, false)?;
                (object.ty.unqualified(), self.copy_part(object.ty.unqualified(), object)?)
            }
            Assign | OpenBrace | OpenParen => {
                let (init, auto): (Init, _) =
                    (self.initializer()?, if by_reference { self.types.reference(Ty::AUTO, false) } else { Ty::AUTO });
                let ty = self.complete_type(auto, None, &init)?;
                (ty, self.initialize(ty, init)?)
            }
            _ => {
                self.eat(Ellipsis);
                return self.capture(name, at, by_reference);
            }
        };
        Ok(Some(Capture { name, members: vec![(ty, value, None)], is_pack: false, constant: None }))
    }

    /// Captures what a name means here, unless that needs no capture.
    fn capture(&mut self, name: Symbol, at: Pos, by_reference: bool) -> Result<Option<Capture>> {
        let (entities, is_pack) = match self.envs.nearest(self.cursor.env, name, at) {
            Some(Entity::Pack(pack)) => (self.types[pack].to_vec(), true),
            entity => (Vec::from_iter(entity), false),
        };
        let mut members = Vec::new();
        for entity in entities {
            let Entity::Variable(index) = entity else { return Ok(None) };
            let variable = self.variables[index];
            if variable.owner == Owner::AnyoneOrCopy {
                let constant = if by_reference { None } else { self.copied_constant(variable)? };
                return Ok(constant.map(|_| Capture { name, members, is_pack, constant }));
            }
            let is_free = variable.owner == Owner::Anyone && name != This.symbol();
            if is_free || !self.context.may_use(variable.owner) || variable.declared == Ty::UNTYPED {
                return Ok(None);
            }
            let (expr, ty) = (variable.expr, variable.expr.ty);
            members.push(match () {
                _ if name == This.symbol() => (ty, expr, Some(variable)),
                _ if by_reference || self.types.is_function(ty) => {
                    (self.types.reference(ty, false), expr, Some(variable))
                }
                _ => {
                    let ty = self.type_of_copy(variable)?;
                    (ty, self.copy_part(ty, expr)?, Some(variable))
                }
            });
        }
        Ok((is_pack || !members.is_empty()).then_some(Capture { name, members, is_pack, constant: None }))
    }

    /// The type of a variable's copy. That an enclosing lambda is not `mutable` does not make it `const`.
    fn type_of_copy(&mut self, variable: Variable) -> Result<Ty> {
        let ty = match (variable.owner, self.node(variable.expr)) {
            (Owner::Closure(_), &Node::Member { object, index }) => self.member_at(object.ty, index)?.ty?,
            _ => variable.expr.ty,
        };
        Ok(ty.without(Ty::SPACES))
    }

    /// A constant with the value of another and an address of its own, unless it cannot be copied.
    fn copied_constant(&mut self, variable: Variable) -> Result<Option<Entity>> {
        let Variable { expr, declared, .. } = variable;
        let Some(copy) = unless_ill_formed(self.copy_part(declared, expr))? else { return Ok(None) };
        if !matches!(self.node(copy), Node::Load(_) | Node::Copy(_)) {
            return Err(self.unsupported("capturing a constant whose copy is not trivial"));
        }
        let address = eval::constant_object(self, declared, copy, eval::Demand::Required)?;
        let expr = self.lvalue(expr.ty, Node::Constant(Value::Pointer(address)));
        Ok(Some(self.add_variable(Variable { expr, ..variable })))
    }

    /// Whether capturing a variable by copy runs code of the user's, or cannot be done.
    fn copy_shows(&mut self, name: Symbol, at: Pos) -> Result<bool> {
        let Some(Entity::Variable(index)) = self.envs.nearest(self.cursor.env, name, at) else { return Ok(false) };
        let Variable { expr, owner, .. } = self.variables[index];
        if matches!(owner, Owner::Anyone | Owner::AnyoneOrCopy) || !self.types.is_class(self.types.innermost(expr.ty)) {
            return Ok(false);
        }
        let copy = unless_ill_formed(self.unevaluated(|this| this.copy_part(expr.ty, expr)))?;
        Ok(copy.is_none_or(|copy| !matches!(self.node(copy), Node::Copy(_))) || self.destruction(expr.ty)?.is_some())
    }

    /// Whether some tokens may declare a name again, or name it only where it is not evaluated.
    fn may_be_unused(&self, name: Symbol, body: std::ops::Range<Pos>) -> bool {
        let (tokens, mut unevaluated_until, mut is_used) = (self.tokens(), 0, false);
        for at in body {
            let before = tokens[at - 1];
            match tokens.kind(at) {
                Sizeof | Alignof | Decltype => unevaluated_until = unevaluated_until.max(tokens.after(at + 1)),
                _ if tokens[at].symbol != name || at < unevaluated_until => {}
                _ if before.is_word() && !matches!(before.kind, Return | Else) => return true,
                _ if matches!(before.kind, Greater | Star | And | AndAnd | Comma)
                    && matches!(tokens.kind(at + 1), Assign | OpenBrace | Colon) =>
                {
                    return true;
                }
                _ => is_used = true,
            }
        }
        !is_used
    }

    fn add_default_captures(
        &mut self,
        by_reference: bool,
        params: Pos,
        body: std::ops::Range<Pos>,
        captures: &mut Vec<Capture>,
    ) -> Result<()> {
        let mut seen: rustc_hash::FxHashSet<_> = captures.iter().map(|capture| capture.name).collect();
        seen.extend(self.params(params).iter().filter_map(|param| param.name));
        self.spend(body.len() / 16)?;
        for at in body.clone() {
            let token = self.tokens()[at];
            // Any name may be a member.
            let names = [
                Some(This.symbol()),
                (!matches!(self.tokens().kind(at - 1), Dot | Arrow | Scope)).then_some(token.symbol),
            ];
            for name in names.into_iter().flatten().filter(|_| matches!(token.kind, Name | This | Operator)) {
                if seen.insert(name) {
                    if !by_reference && self.copy_shows(name, at)? && self.may_be_unused(name, body.clone()) {
                        let name = self.text(name);
                        return Err(self.unsupported(format!(
                            "`[=]` around a body that may name `{name}` and not use it, where its copy is not trivial,"
                        )));
                    }
                    captures.extend(self.capture(name, at, by_reference)?);
                }
            }
        }
        Ok(())
    }
}
