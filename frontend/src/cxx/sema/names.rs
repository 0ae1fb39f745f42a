//! Parses names, with their qualifiers and template arguments.

use vfjit_ir::Code;

use super::lookup::Query;
use super::overload::Overloads;
use super::packs::Expansion;
use super::{Env, Sema};
use crate::cxx::failure::{Failure, Result};
use crate::cxx::types::{Entity, Shape, Ty};
use crate::lex::{Kind, Origin, Symbol};
use crate::prelude::Library;
use crate::unit::{Pos, Scope};

/// The last name that was looked ahead at. Parsing it twice would double the work at each level of template arguments.
#[derive(Clone, Copy)]
pub struct Peeked {
    key: (Pos, Env, Expansion),
    entity: Entity,
    is_dependent: bool,
    end: Pos,
}

impl Sema<'_> {
    /// What the name here stands for, without passing it.
    pub(super) fn peek_name(&mut self) -> Result<Entity> {
        let key = (self.cursor.pos, self.cursor.env, self.cursor.expansion);
        let (entity, is_dependent) = self.noting_dependence(Self::name)?;
        self.peeked = Some(Peeked { key, entity, is_dependent, end: std::mem::replace(&mut self.cursor.pos, key.0) });
        Ok(entity)
    }

    /// Parses `a::b<c>::d`.
    pub(super) fn name(&mut self) -> Result<Entity> {
        let key = (self.cursor.pos, self.cursor.env, self.cursor.expansion);
        if let Some(peeked) = self.peeked.take_if(|peeked| peeked.key == key) {
            self.cursor.pos = peeked.end;
            self.dependent_uses += usize::from(peeked.is_dependent);
            return Ok(peeked.entity);
        }
        let mut entity = self.first_name()?;
        while self.kind() == Kind::Scope && matches!(entity, Entity::Namespace(_) | Entity::Type(_)) {
            self.bump();
            entity = self.name_in(entity)?;
        }
        Ok(entity)
    }

    fn simple_name(&mut self) -> Result<(Query, Pos)> {
        if !matches!(self.kind(), Kind::Name | Kind::Operator) {
            return Err(self.expected("a name"));
        }
        let at = self.cursor.pos;
        let (name, end) = self.unit.declared_name(at);
        self.cursor.pos = end;
        Ok((self.query(name, at), at))
    }

    /// Parses a name up to its first `::`.
    pub fn first_name(&mut self) -> Result<Entity> {
        match self.kind() {
            Kind::Scope => return Ok(Entity::Namespace(Scope::GLOBAL)),
            Kind::Decltype => return self.decltype().map(Entity::Type),
            _ => {}
        }
        let (query, at) = self.simple_name()?;
        let entity = match self.lookup(query, false)? {
            Some(entity) => self.pack_element(entity)?,
            None if let Some(answer) = self.built_in_query(query.name)? => return Ok(answer),
            // A call may yet find it through its arguments.
            None if self.may_be_called(query.name, at) => {
                self.add_overloads(Overloads::new(query.name, Default::default()))
            }
            None => match self.lookup_leniently(query)? {
                Some(entity) => entity,
                // A friend is not known before its class is complete.
                None if self.kind() == Kind::OpenParen && self.unit.has_friends => {
                    self.add_overloads(Overloads::new(query.name, Default::default()))
                }
                None => return Err(self.unknown_here(at)),
            },
        };
        match entity {
            Entity::Functions(set) if query.name == Kind::Operator.symbol() => self.named_conversion(set, at),
            _ => self.with_arguments(entity, query.name, Some(at)),
        }
    }

    fn may_be_called(&mut self, name: Symbol, at: Pos) -> bool {
        if matches!(self.kind(), Kind::OpenParen | Kind::Less) {
            self.unit.seek_built_in_everywhere(name);
        }
        // A candidate may test whether a function exists.
        let is_possible =
            self.unit.has_function(name) || self.purpose.is_substitution && self.kind() == Kind::OpenParen;
        matches!(self.kind(), Kind::OpenParen | Kind::Less)
            && is_possible
            && self.tokens()[at].origin != Origin::ARGUMENT
    }

    /// The failure of an unqualified name.
    pub(super) fn unknown_here(&self, at: Pos) -> Box<Failure> {
        self.unknown(at, None, self.may_be_unmodelled(self.tokens()[at].symbol))
    }

    /// Parses the name after `owner::`, `.` or `->`.
    pub fn name_in(&mut self, owner: Entity) -> Result<Entity> {
        let is_template = self.eat(Kind::Template);
        let (query, at) = self.simple_name()?;
        let found = match owner {
            Entity::Namespace(scope) => match self.lookup_in(scope, query)? {
                None => self.lookup_in(scope, query.anywhere())?,
                found => found,
            },
            Entity::Type(ty) => match self.types[ty] {
                _ if self.types.has_hole(ty) => return Err(self.dependent()),
                Shape::Enum(index) => self.enumerator(index, query.name),
                Shape::Class(_) => {
                    let query = self.member_query(ty, query)?;
                    self.member(ty, query, true)?
                }
                _ if let Some(part) = self.types.complex_part(ty) => {
                    (self.text(query.name) == "EleType").then(|| Entity::Type(Ty::number(part)))
                }
                _ => return Err(self.invalid(format!("`{}` has no members", self.show(ty)))),
            },
            _ => return Err(self.invalid("this is not a namespace or a class")),
        };
        match found {
            Some(Entity::Functions(set)) if query.name == Kind::Operator.symbol() => self.named_conversion(set, at),
            Some(entity) => match self.with_arguments(entity, query.name, None)? {
                _ if is_template && self.cursor.pos == at + 1 && self.kind() == Kind::Less => {
                    Err(self.invalid("this is not a template"))
                }
                entity => Ok(entity),
            },
            None => Err(self.unknown_member(owner, at)?),
        }
    }

    fn unknown_member(&mut self, owner: Entity, at: Pos) -> Result<Box<Failure>> {
        let Entity::Type(ty) = owner else {
            let Entity::Namespace(scope) = owner else { unreachable!("only these have members") };
            let mut path: Vec<_> = self.unit.outwards(scope).filter_map(|scope| self.unit[scope].name).collect();
            path.reverse();
            let path: Vec<_> = path.into_iter().map(|name| self.text(name)).collect();
            return Ok(self.unknown(at, Some(&path.join("::")), self.library_of(scope).is_some()));
        };
        let library = self.library_of_class(ty);
        let mut failure = self.unknown(at, Some(&self.show(ty.unqualified())), library.is_some());
        match self.unknown_base(ty)? {
            Some(base) => {
                failure.notes.push(format!("it may be in a base class, but {}", base.message));
                failure.code = if base.code == Code::Unsupported { base.code } else { failure.code };
            }
            None => failure.is_soft = library != Some(Library::Vendor),
        }
        Ok(failure)
    }

    /// The library of a class that the prelude declares.
    pub(super) fn library_of_class(&self, ty: Ty) -> Option<Library> {
        let decl = &self.unit[self.types.classes[self.types.class(ty)?].decl];
        self.library_of(decl.scope).filter(|_| decl.is_built_in)
    }

    /// Applies the template arguments that follow a name, if it takes any. `unqualified` is where a plain name stands.
    fn with_arguments(&mut self, entity: Entity, name: Symbol, unqualified: Option<Pos>) -> Result<Entity> {
        let has_angles = self.kind() == Kind::Less;
        match entity {
            Entity::Template(decl, env) if has_angles => {
                let arguments = self.template_arguments()?;
                self.instantiate(decl, env, &arguments)
            }
            Entity::Hole(hole) if has_angles && self.tokens().kind(hole.at as Pos) == Kind::Template => {
                let written = self.template_arguments()?;
                let arguments = self.settle(&written)?;
                Ok(Entity::Type(self.types.intern(Shape::Applied(hole, arguments))))
            }
            // Inside a class template, its own name is the template again before `<`.
            Entity::Type(ty) if has_angles && let Some(template) = self.template_named(ty, name) => {
                self.with_arguments(template, name, unqualified)
            }
            Entity::Functions(set) => {
                let mut overloads = self.overloads[set].clone();
                if has_angles {
                    overloads.explicit = Some(self.template_arguments()?.into());
                }
                overloads.unqualified = unqualified.filter(|_| overloads.name == name);
                Ok(self.add_overloads(overloads))
            }
            _ => Ok(entity),
        }
    }

    /// The template that a class is an instance of, if that has this name.
    pub(super) fn template_named(&self, ty: Ty, name: Symbol) -> Option<Entity> {
        let class = &self.types.classes[self.types.class(ty)?];
        let decl = &self.unit[class.decl];
        (decl.name == name && decl.head.is_some()).then_some(Entity::Template(class.decl, class.parent))
    }
}
