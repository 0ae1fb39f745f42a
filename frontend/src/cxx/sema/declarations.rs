//! Analyses a declaration outside a function, the first time that its name is reached.

use vfjit_ir::Code;

use super::Overloads;
use super::Sema;
use super::declarator::Parentheses;
use super::functions::Candidate;
use super::lookup::Found;
use super::specifiers::Specifiers;
use super::variables::{Owner, Variable};
use crate::cxx::eval;
use crate::cxx::failure::{Failure, Result};
use crate::cxx::tree::{Expr, Node};
use crate::cxx::types::{Entity, Length, List, Shape, Ty};
use crate::cxx::value::{Pointer, Val, Value};
use crate::lex::Kind;
use crate::lex::Symbol;
use crate::unit::{Body, DeclId, DeclKind, Pos};

/// A variable outside any function. Naming it needs only its type.
pub struct Global {
    of: Candidate,
    ty: Ty,
    address: Option<Result<Pointer>>,
    /// Whether a compiler would initialize it only at run time.
    is_dynamic: bool,
}

impl Sema<'_> {
    /// The definition of a class or an enum that may be only declared here, if it stands in the same scope.
    pub(super) fn defining(&self, id: DeclId) -> DeclId {
        let decl = &self.unit[id];
        let defines = |&other: &DeclId| {
            let is_tag = matches!(self.unit[other].kind, DeclKind::Class { .. } | DeclKind::Enum { .. });
            is_tag && self.is_definition(other) && self.unit[other].is_built_in == decl.is_built_in
        };
        let namesakes = self.unit.declared(decl.scope, decl.name).iter().copied();
        std::iter::once(id).chain(namesakes).find(defines).unwrap_or(id)
    }

    /// Whether what was skimmed as a function is a variable, as in `const Shape square(side, side);`.
    pub(super) fn is_variable_after_all(&mut self, Candidate { decl, env }: Candidate) -> Result<bool> {
        let syntax = self.syntax(decl);
        let may_be = matches!(syntax.body, Body::Missing)
            && self.unit[decl].head.is_none()
            && self.unit.is_namespace(self.unit[decl].scope)
            && matches!(
                [1, 2].map(|ahead| self.tokens().kind(syntax.params + ahead)),
                [Kind::Name | Kind::Scope, _] | [_, Kind::OpenParen | Kind::OpenBrace]
            )
            && self.tokens().kind(syntax.params + 1) != Kind::CloseParen;
        let has_parameters = may_be.then(|| self.visit(syntax.params, env, Self::starts_parameters));
        Ok(matches!(has_parameters.map(crate::cxx::failure::defer).transpose()?, Some(Ok(false))))
    }

    /// What a declaration that is no function stands for.
    pub(super) fn declared_entity(&mut self, of: Candidate) -> Result<Entity> {
        let (id, env, decl) = (of.decl, of.env, self.unit[of.decl]);
        match decl.kind {
            DeclKind::Namespace(scope) if decl.is_built_in => return Ok(Entity::Namespace(scope)),
            DeclKind::Namespace(scope) => {
                return self.require_certain(decl.at..decl.at + 3).map(|()| Entity::Namespace(scope));
            }
            DeclKind::Primitive(ty) => return Ok(Entity::Type(ty)),
            DeclKind::Class { .. } if decl.head.is_some() => return Ok(Entity::Template(self.defining(id), env)),
            _ if decl.head.is_some() => return Ok(Entity::Template(id, env)),
            _ => {}
        }
        if let Some(&entity) = self.entities.get(&of) {
            return Ok(entity);
        }
        let entity = self.at_point(of, |this| match decl.kind {
            DeclKind::Class { .. } | DeclKind::Enum { .. } if this.defining(id) != id => {
                this.declared_entity(Candidate { decl: this.defining(id), env })
            }
            DeclKind::Class { .. } => Ok(Entity::Type(this.add_class(id, env, List::EMPTY))),
            DeclKind::Enum { .. } => {
                this.in_open_class(of, |this| this.visit(decl.at, env, |this| this.enumeration(id))).map(Entity::Type)
            }
            DeclKind::Enumerator(owner) => match this.declared_entity(Candidate { decl: owner, env })? {
                Entity::Type(ty) if let Shape::Enum(index) = this.types[ty] => {
                    let early = || Failure::new(Code::Invalid, decl.at, "this enumerator is used too early".into());
                    this.enumerator(index, decl.name).ok_or_else(early)
                }
                _ => Err(this.unsupported("an enum that is a template")),
            },
            DeclKind::Variable { is_field: true, .. } if let Some(class) = this.envs.class(env) => {
                Ok(Entity::Field(class, this.field_index(class, id)?))
            }
            DeclKind::Using(start) => this.visit(start, env, |this| this.used_entity(decl.name)),
            _ => this.in_open_class(of, |this| this.defined_entity(of)),
        })?;
        self.entities.insert(of, entity);
        Ok(entity)
    }

    /// Parses what follows `using`, which may bring in the functions of each base of a pack.
    fn used_entity(&mut self, name: Symbol) -> Result<Entity> {
        self.require_certain(self.cursor.pos..self.cursor.pos + 1)?;
        self.eat(Kind::Typename);
        let mut candidates = Found::new();
        for entity in self.one_or_each(Self::name)? {
            let Entity::Functions(set) = entity else { return Ok(entity) };
            candidates.extend_from_slice(&self.overloads[set].candidates);
        }
        Ok(self.add_overloads(Overloads::new(name, candidates)))
    }

    /// An alias or a variable, with any template parameters bound in its environment.
    pub(super) fn defined_entity(&mut self, of: Candidate) -> Result<Entity> {
        let decl = self.unit[of.decl];
        self.require_certain(decl.start..self.tokens().find(decl.at, &[Kind::Semicolon]))?;
        if let DeclKind::Alias(start) = decl.kind {
            return self.visit(start, of.env, |this| {
                let ty = this.type_id()?;
                this.refuse_attributes_of_alias(of.decl)?;
                this.expect(Kind::Semicolon).map(|()| Entity::Type(ty))
            });
        }
        let (specifiers, mut ty) = self.visit(decl.start, of.env, |this| {
            let (specifiers, ty) = this.variable_type(of.decl)?;
            if specifiers.is_typedef {
                this.refuse_attributes_of_alias(of.decl)?;
            }
            Ok((specifiers, ty))
        })?;
        if specifiers.is_typedef {
            return Ok(Entity::Type(ty));
        }
        if self.has_auto(ty) || matches!(self.types[ty], Shape::Array(_, Length::Unstated)) {
            ty = self.global_initializer(of)?.0;
        }
        self.globals.push(Global { of, ty, address: None, is_dynamic: false });
        let expr = self.lvalue(self.types.without_reference(ty), Node::Global(self.globals.len() - 1));
        Ok(self.add_variable(Variable { expr, declared: ty, owner: Owner::Anyone, is_dependent: false }))
    }

    /// An attribute on an alias makes a type that differs in layout alone. One inside a class that it defines does not.
    pub(super) fn refuse_attributes(&self, start: Pos, name: Pos) -> Result<()> {
        let tokens = self.tokens();
        let mut outside = [start..=name, name..=tokens.item_end(name, Kind::Comma)];
        let brace = tokens.find(start, &[Kind::OpenBrace, Kind::Semicolon]);
        if brace < name {
            let is_keyword =
                |&at: &Pos| matches!(tokens.kind(at), Kind::Struct | Kind::Class | Kind::Union | Kind::Enum);
            if let Some(keyword) = (start..brace).find(is_keyword) {
                outside = [start..=keyword, name.min(tokens.after(brace) + 1)..=*outside[1].end()];
            }
        }
        match outside.into_iter().flat_map(|range| tokens.attributes(range)).next() {
            Some(_) => Err(self.unsupported("an alias with an attribute that changes its layout")),
            None => Ok(()),
        }
    }

    /// The same for each declaration of an alias, since their attributes add up.
    fn refuse_attributes_of_alias(&self, id: DeclId) -> Result<()> {
        let namesakes = self.unit.declared(self.unit[id].scope, self.unit[id].name).iter().copied();
        let is_alias = |&other: &DeclId| {
            other != id && matches!(self.unit[other].kind, DeclKind::Alias(_) | DeclKind::Variable { .. })
        };
        namesakes
            .filter(is_alias)
            .chain([id])
            .try_for_each(|id| self.refuse_attributes(self.unit[id].start, self.unit[id].at))
    }

    /// Parses a variable that was skimmed, from its start up to its initializer or its width.
    pub(super) fn variable_type(&mut self, id: DeclId) -> Result<(Specifiers, Ty)> {
        let decl = self.unit[id];
        let specifiers = self.specifiers()?;
        if let DeclKind::Variable { declarator: Some(declarator), .. } = decl.kind {
            self.cursor.pos = declarator;
        }
        let parentheses = if specifiers.is_typedef { Parentheses::Parameters } else { Parentheses::Initializer };
        let around = [decl.at.max(1) - 1, decl.at + 1].map(|at| self.tokens().kind(at));
        let ty = if specifiers.is_typedef && around == [Kind::OpenParen, Kind::CloseParen] {
            // In `typedef int (F)(int)`, the first parentheses hold no parameter.
            let ty = self.pointers(specifiers.ty)?;
            self.cursor.pos = decl.at + 2;
            self.suffixes(ty, parentheses)?
        } else if decl.qualifier.is_some() || decl.pattern.is_some() {
            let ty = self.pointers(specifiers.ty)?;
            self.cursor.pos = decl.pattern.map_or(decl.at + 1, |open| self.tokens().step(open));
            self.suffixes(ty, parentheses)?
        } else {
            let (ty, name) = self.declarator(specifiers.ty, parentheses)?;
            let is_named = self.tokens().kind(decl.at) == Kind::Name;
            if name != is_named.then_some(decl.at) || self.types.is_function(ty) && !specifiers.is_typedef {
                return Err(Failure::new(Code::Unsupported, decl.start, "this declaration is not understood".into()));
            }
            ty
        };
        Ok((specifiers, if specifiers.is_constexpr { self.types.qualified(ty, Ty::CONST) } else { ty }))
    }

    /// The complete type of a variable, and its initializer, from whichever declaration has one.
    fn global_initializer(&mut self, of: Candidate) -> Result<(Ty, Expr)> {
        let decl = self.unit[of.decl];
        let mut others = self.out_of_line(of)?;
        others.retain(|other| matches!(self.unit[other.decl].kind, DeclKind::Variable { .. } | DeclKind::Function(_)));
        let is_plain = |id: DeclId| self.unit[id].head.is_none() || self.unit.is_explicit_specialization(id);
        others.retain(|other| is_plain(other.decl) && decl.head.is_none());
        others.sort_by_key(|other| !self.unit.is_explicit_specialization(other.decl));
        let namesakes = self.unit.declared(decl.scope, decl.name).iter().filter(|&&other| other != of.decl);
        let namesakes = namesakes.filter(|&&other| matches!(self.unit[other].kind, DeclKind::Variable { .. }));
        let namesakes = namesakes.filter(|_| self.unit.is_marked(of.decl, Kind::Extern));
        let all: Vec<_> =
            [of].into_iter().chain(others).chain(namesakes.map(|&decl| Candidate { decl, ..of })).collect();
        let mut declared = None;
        for (index, candidate) in all.into_iter().enumerate() {
            let found = self.visit(self.unit[candidate.decl].start, candidate.env, |this| {
                let (specifiers, ty) = this.variable_type(candidate.decl)?;
                // The type before a qualified name is not to be sought in the class, so the first declaration gives it.
                let ty = declared.unwrap_or(ty);
                declared = Some(ty).filter(|&ty| !matches!(this.types[ty], Shape::Array(_, Length::Unstated)));
                let is_member = index == 0 && !this.unit.is_namespace(decl.scope) && !specifiers.is_constexpr;
                if matches!(this.kind(), Kind::Semicolon | Kind::Comma) && (specifiers.is_extern || is_member) {
                    return Ok(None);
                }
                let init = this.initializer()?;
                let ty = this.complete_type(ty, specifiers.template, &init)?;
                let value = this.initialize(ty, init)?;
                Ok(Some((ty, this.extend_temporaries(value))))
            });
            if let Some(found) = found? {
                return Ok(found);
            }
        }
        Err(Failure::new(
            Code::Unsupported,
            decl.at,
            "a constant whose value is given elsewhere is not modelled".into(),
        ))
    }

    /// Where a variable outside any function is. It is initialized the first time.
    pub fn global(&mut self, index: usize) -> Result<Pointer> {
        let Global { of, ty, ref address, .. } = self.globals[index];
        if let Some(address) = address {
            return address.clone();
        }
        if !ty.is_const() && self.types.referent(ty).is_none() {
            // It is no constant in C++ either.
            let message = "a variable outside a function that is not a constant is not modelled";
            return Err(Failure::new(Code::Unsupported, Failure::AT_USE, message.into()));
        }
        let address = self.at_point(of, |this| {
            let (ty, value) = match this.envs.is_templated(of.env) {
                true => this.global_initializer(of)?,
                false => this.in_open_class(of, |this| this.global_initializer(of))?,
            };
            let value = if this.unit.is_marked(of.decl, Kind::Constexpr) { value } else { this.on_zeros(ty, value) };
            if !this.unit.is_marked(of.decl, Kind::Constexpr) {
                match crate::cxx::failure::defer(eval::constant_object(this, ty, value, eval::Demand::Tested))? {
                    Ok(made) => return Ok(made),
                    Err(_) => this.globals[index].is_dynamic = true,
                }
            }
            let made = eval::constant_object(this, ty, value, eval::Demand::Required);
            made.map_err(|failure| this.unless_constexpr(failure, this.unit.is_marked(of.decl, Kind::Constexpr)))
        });
        self.globals[index].address.insert(address).clone()
    }

    /// The same, where a substitution turns on whether the variable is a constant.
    pub fn tested_global(&mut self, index: usize) -> Result<Pointer> {
        let address = self.global(index)?;
        if self.globals[index].is_dynamic {
            Err(self.unsupported("a test of a variable that is initialized at run time"))
        } else {
            Ok(address)
        }
    }

    /// An initializer that runs on zeros, as that of a static variable does.
    pub(super) fn on_zeros(&mut self, ty: Ty, value: Expr) -> Expr {
        let may_leave_gaps = self.types.is_class(self.types.innermost(ty));
        if may_leave_gaps { self.prvalue(ty, Node::Zeroed(Some(value))) } else { value }
    }

    /// A static variable that is only `const` may be initialized at run time, which is not modelled.
    pub(super) fn unless_constexpr(&self, mut failure: Box<Failure>, is_constexpr: bool) -> Box<Failure> {
        if failure.is_soft && !is_constexpr {
            failure.code = Code::Unsupported;
            failure.message = "a static variable that is initialized at run time is not modelled".to_owned();
        }
        failure.hard()
    }

    /// The value of an expression that is just a constant, with no evaluation.
    pub(super) fn literal_value(&self, expr: Expr) -> Option<Value> {
        match *self.node(expr) {
            Node::Literal(bits) => Some(Value::Scalar(Val::Known(bits))),
            Node::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The value of a scalar prvalue, or the address of a glvalue, which must be a constant.
    pub(super) fn constant(&mut self, expr: Expr) -> Result<Value> {
        let demand = if self.purpose.is_substitution { eval::Demand::Tested } else { eval::Demand::Required };
        self.literal_value(expr).map_or_else(|| self.nested(|this| eval::constant(this, expr, demand)), Ok)
    }

    pub(super) fn integer_constant(&mut self, expr: Expr) -> Result<i64> {
        let expr = self.scalar_operand(expr)?;
        let is_integer = self.types.element(expr.ty).is_some() && self.types.is_integral(self.promoted_type(expr.ty));
        match is_integer.then(|| self.constant(expr)).transpose()? {
            Some(Value::Scalar(Val::Known(bits))) => Ok(bits),
            _ => Err(self.invalid("this must be an integer")),
        }
    }

    pub(super) fn static_assert(&mut self) -> Result<()> {
        let at = self.bump();
        self.site = at;
        self.expect(Kind::OpenParen)?;
        let condition = self.conditional()?;
        let condition = self.condition(condition)?;
        let end = self.tokens().after(at + 1) - 1;
        if self.integer_constant(condition)? == 0 {
            let reason = if self.eat(Kind::Comma) { self.cursor.pos..end } else { at + 2..end };
            let message = format!("static assertion failed: {}", self.unit.spell(reason));
            return Err(Failure::new(Code::Invalid, at, message).asserted());
        }
        if self.eat(Kind::Comma) {
            self.cursor.pos = self.cursor.pos.max(end);
        }
        self.expect(Kind::CloseParen)?;
        self.expect(Kind::Semicolon)
    }
}
