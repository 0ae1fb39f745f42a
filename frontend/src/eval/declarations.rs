//! Evaluates a declaration outside a function, the first time that its name is reached.

use vfjit_ir::{Code, Element};

use super::classes::Enum;
use super::initialize::Init;
use super::lookup::EnvKind;
use super::overload::Candidate;
use super::type_syntax::Specifiers;
use super::{Entity, Env, Evaluator, Expr, Mode, Result, Shape, Ty, Val};
use crate::api::Row;
use crate::lex::Kind;
use crate::unit::{Body, DeclId, DeclKind, FunctionDecl, Pos};

impl Evaluator<'_> {
    pub(super) fn is_definition(&self, decl: DeclId) -> bool {
        match self.unit[decl].kind {
            DeclKind::Class { body, .. } | DeclKind::Enum { body, .. } => body.is_some(),
            DeclKind::Function(function) => !matches!(function.body, Body::Missing),
            DeclKind::Using(_) => false,
            _ => true,
        }
    }

    pub(super) fn row_of(&self, decl: DeclId) -> Option<&'static Row> {
        match self.unit[decl].kind {
            DeclKind::Function(FunctionDecl { body: Body::Row(row), .. }) => Some(row),
            _ => None,
        }
    }

    /// The declarations in the same scope that have the same name.
    pub(super) fn namesakes(&self, decl: DeclId) -> crate::unit::Decls {
        let (unit, decl) = (&*self.unit, &self.unit[decl]);
        let is_alike = |other: &DeclId| unit[*other].is_built_in == decl.is_built_in;
        unit.declared(decl.scope, decl.name).iter().copied().filter(is_alike).collect()
    }

    /// The definition of a class or an enum that may be only declared here.
    pub(super) fn defining(&self, decl: DeclId) -> DeclId {
        let defines = |&other: &DeclId| {
            let is_tag = matches!(self.unit[other].kind, DeclKind::Class { .. } | DeclKind::Enum { .. });
            is_tag && self.is_definition(other) && self.unit[other].pattern.is_none()
        };
        if self.is_definition(decl) { decl } else { self.namesakes(decl).into_iter().find(defines).unwrap_or(decl) }
    }

    /// What a declaration that is no function stands for.
    pub(super) fn declared_entity(&mut self, Candidate { decl: id, env }: Candidate) -> Result<Entity> {
        let decl = self.unit[id];
        match decl.kind {
            DeclKind::Namespace(scope) => return Ok(Entity::Namespace(scope)),
            DeclKind::Primitive(ty) => return Ok(Entity::Type(ty)),
            _ if decl.heads[0].is_some() => return Ok(Entity::Template(id, env)),
            _ => {}
        }
        if let Some(&entity) = self.evaluated.get(&(id, env)) {
            return Ok(entity);
        }
        let entity = match decl.kind {
            DeclKind::Class { .. } | DeclKind::Enum { .. } if self.defining(id) != id => {
                self.declared_entity(Candidate { decl: self.defining(id), env })?
            }
            DeclKind::Class { .. } => Entity::Type(self.add_class(id, env, [].into())),
            DeclKind::Enum { underlying, body, is_scoped } => {
                Entity::Type(self.visit(decl.at, env, |this| this.enumeration(id, underlying, body, is_scoped))?)
            }
            DeclKind::Enumerator(owner) => match self.declared_entity(Candidate { decl: owner, env })? {
                Entity::Type(ty) if let Shape::Enum(index) = self.types[ty] => {
                    let found = self.envs.bound(self.types.enums[index].env, decl.name);
                    found.ok_or_else(|| self.fail_at(decl.at, Code::Invalid, "this enumerator is used too early"))?
                }
                _ => return Err(self.unsupported("an enum that is a template")),
            },
            DeclKind::Variable { is_field: true, .. } if let EnvKind::Class(class, _) = self.envs.kind(env) => {
                Entity::Field(class, self.field_index(class, id)?)
            }
            DeclKind::Using(start) => self.visit(start, env, Self::name)?,
            _ => self.defined_entity(id, env)?,
        };
        self.evaluated.insert((id, env), entity);
        Ok(entity)
    }

    /// An alias or a variable, with any template parameters bound in `env`.
    pub(super) fn defined_entity(&mut self, id: DeclId, env: Env) -> Result<Entity> {
        if let DeclKind::Alias(start) = self.unit[id].kind {
            return self.visit(start, env, |this| {
                let ty = this.type_id()?;
                this.expect(Kind::Semicolon).map(|()| Entity::Type(ty))
            });
        }
        self.visit(self.unit[id].start, env, |this| {
            let (specifiers, ty) = this.variable_type(id)?;
            if specifiers.is_typedef {
                return Ok(Entity::Type(ty));
            }
            if !specifiers.is_constexpr && !this.types.referent(ty).unwrap_or(ty).is_const() {
                return Err(this.unsupported("a variable outside a function that is not a constant"));
            }
            this.in_mode(Mode::Constant, |this| {
                let init = this.initializer()?;
                if matches!(init, Init::Default) && this.types.class(ty).is_none() {
                    return Err(this.unsupported("a constant whose value is given elsewhere"));
                }
                this.create(ty.with(Ty::CONST), init).map(Entity::Value)
            })
        })
    }

    /// Parses a variable that was skimmed, from its start up to its initializer.
    pub(super) fn variable_type(&mut self, id: DeclId) -> Result<(Specifiers, Ty)> {
        let decl = self.unit[id];
        let specifiers = self.specifiers()?;
        if let DeclKind::Variable { declarator: Some(declarator), .. } = decl.kind {
            self.cursor.pos = declarator;
        }
        let (ty, name) = self.declarator(specifiers.ty)?;
        if name != Some(decl.at) {
            return Err(self.fail_at(decl.start, Code::Unsupported, "this declaration is not understood"));
        }
        if let Some(open) = decl.pattern {
            self.cursor.pos = self.tokens().step(open);
        }
        if self.kind() == Kind::Colon {
            return Err(self.unsupported("a bit field"));
        }
        Ok((specifiers, ty))
    }

    fn enumeration(&mut self, decl: DeclId, underlying: Option<Pos>, body: Option<Pos>, is_scoped: bool) -> Result<Ty> {
        let outer = self.cursor.env;
        let stated = underlying.map(|start| self.visit(start, outer, Self::type_id)).transpose()?;
        let element = self.types.element(stated.unwrap_or(Ty::INT)).filter(|element| !element.is_float());
        let element = element.ok_or_else(|| self.invalid("an enum must be stored as an integer"))?;
        let (index, env) = (self.types.enums.len(), self.envs.local(outer));
        // Until its closing brace, an enumerator is as good as a number.
        self.types.enums.push(Enum { decl, env, element, is_scoped: false, enumerators: Vec::new() });
        let ty = self.types.intern(Shape::Enum(index));
        self.bind(env, self.unit[decl].name, Entity::Type(ty));
        if let Some(brace) = body {
            (self.cursor.pos, self.cursor.env) = (brace + 1, env);
            self.enumerators(ty, index, stated.is_none() && !is_scoped)?;
        }
        self.types.enums[index].is_scoped = is_scoped;
        Ok(ty)
    }

    fn enumerators(&mut self, ty: Ty, index: usize, may_widen: bool) -> Result<()> {
        let mut next = 0;
        while self.kind() == Kind::Name {
            let name = self.token().symbol;
            self.bump();
            let value = if self.eat(Kind::Assign) { self.constant()? } else { next };
            let data = &mut self.types.enums[index];
            if data.element.wrap(value) != value {
                if !may_widen {
                    return Err(self.invalid("this enumerator does not fit its type"));
                }
                let is_unsigned = u32::try_from(value).is_ok() && data.enumerators.iter().all(|named| named.1 >= 0);
                data.element = if is_unsigned { Element::U32 } else { Element::S64 };
            }
            data.enumerators.push((name, value));
            self.bind(self.cursor.env, name, Entity::Value(Expr::value(ty, Val::Known(value))));
            next = value.wrapping_add(1);
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect(Kind::CloseBrace)
    }

    pub(super) fn static_assert(&mut self) -> Result<()> {
        let at = self.bump();
        self.expect(Kind::OpenParen)?;
        let holds = self.constant_condition(Self::conditional)?;
        let end = self.tokens().after(at + 1) - 1;
        if !holds {
            let reason = if self.eat(Kind::Comma) { self.cursor.pos..end } else { at + 2..end };
            return Err(self
                .fail_at(at, Code::Invalid, format!("static assertion failed: {}", self.unit.spell(reason)))
                .asserted());
        }
        if self.eat(Kind::Comma) {
            self.cursor.pos = self.cursor.pos.max(end);
        }
        self.expect(Kind::CloseParen)?;
        self.expect(Kind::Semicolon)
    }
}
