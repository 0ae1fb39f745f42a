//! Parses names, with their qualifiers and template arguments.

use vfjit_ir::Code;

use super::overload::Overloads;
use super::{Entity, Env, Evaluator, Expr, Failure, Form, Result, Shape, Ty};
use crate::lex::{Kind, Origin, Symbol};
use crate::unit::{Pos, Scope};

/// The last name that was looked ahead at. Parsing it twice would double the work at each level of template arguments.
#[derive(Clone, Copy)]
pub struct Peeked {
    key: (Pos, Env, Option<usize>),
    entity: Entity,
    end: Pos,
}

impl Evaluator<'_> {
    /// What the name here stands for, without passing it.
    pub(super) fn peek_name(&mut self) -> Result<Entity> {
        let key = (self.cursor.pos, self.cursor.env, self.cursor.pack_index);
        let entity = self.name()?;
        self.peeked = Some(Peeked { key, entity, end: std::mem::replace(&mut self.cursor.pos, key.0) });
        Ok(entity)
    }

    /// Parses `a::b<c>::d`.
    pub(super) fn name(&mut self) -> Result<Entity> {
        let key = (self.cursor.pos, self.cursor.env, self.cursor.pack_index);
        if let Some(peeked) = self.peeked.take_if(|peeked| peeked.key == key) {
            self.cursor.pos = peeked.end;
            return Ok(peeked.entity);
        }
        let mut entity = if self.kind() == Kind::Scope { Entity::Namespace(Scope::GLOBAL) } else { self.first_name()? };
        while self.kind() == Kind::Scope && matches!(entity, Entity::Namespace(_) | Entity::Type(_)) {
            self.bump();
            entity = self.name_in(entity)?;
        }
        Ok(entity)
    }

    fn simple_name(&mut self) -> Result<(Symbol, Pos)> {
        if !matches!(self.kind(), Kind::Name | Kind::Operator) {
            return Err(self.expected("a name"));
        }
        let at = self.cursor.pos;
        let (name, end) = self.unit.declared_name(at);
        self.cursor.pos = end;
        Ok((name, at))
    }

    pub(super) fn first_name(&mut self) -> Result<Entity> {
        let (name, at) = self.simple_name()?;
        let entity = match self.lookup(name, at)? {
            Some(Entity::Pack(pack)) => {
                let element = self.cursor.pack_index.and_then(|index| self.templates.pack(pack).get(index).copied());
                element.ok_or_else(|| self.invalid("this parameter pack is not expanded, or is too short"))?
            }
            Some(entity) => entity,
            // A call may yet find it in the namespace of an argument.
            None if matches!(self.kind(), Kind::OpenParen | Kind::Less)
                && self.unit.has_function(name)
                && self.tokens()[at].origin != Origin::ARGUMENT =>
            {
                Entity::Value(self.add_overloads(Overloads::new(name, Default::default())))
            }
            None => return Err(self.unknown_here(at)),
        };
        self.with_arguments(entity, name, Some(at))
    }

    /// The failure of an unqualified name.
    pub(super) fn unknown_here(&self, at: Pos) -> Box<Failure> {
        self.unknown(at, None, self.sees_vendor())
    }

    /// Parses the name after `owner::`, `.` or `->`.
    pub(super) fn name_in(&mut self, owner: Entity) -> Result<Entity> {
        self.eat(Kind::Template);
        let (name, at) = self.simple_name()?;
        let found = match owner {
            Entity::Namespace(scope) => self.lookup_in(scope, name, at)?,
            Entity::Type(ty) => match self.types[ty] {
                _ if self.types.has_hole(ty) => return Err(self.dependent()),
                Shape::Enum(index) => {
                    self.envs.bound(self.types.enums[index].env, name).filter(|&found| found != owner)
                }
                Shape::Class(_) => self.member(ty, name, true)?,
                _ => return Err(self.invalid(format!("`{}` has no members", self.show(ty)))),
            },
            _ => return Err(self.invalid("this is not a namespace or a class")),
        };
        match found {
            Some(entity) => self.with_arguments(entity, name, None),
            None => Err(self.unknown_member(owner, at)),
        }
    }

    fn unknown_member(&mut self, owner: Entity, at: Pos) -> Box<Failure> {
        match owner {
            Entity::Namespace(scope) => {
                let mut path: Vec<_> = self.unit.outwards(scope).filter_map(|scope| self.unit[scope].name).collect();
                path.reverse();
                let path: Vec<_> = path.into_iter().map(|name| self.text(name)).collect();
                self.unknown(at, Some(&path.join("::")), self.is_vendors(scope))
            }
            Entity::Type(ty) => {
                let decl = self.types.class(ty).map(|class| self.types.classes[class].decl);
                let is_built_in =
                    decl.is_some_and(|decl| self.unit[decl].is_built_in && self.is_vendors(self.unit[decl].scope));
                let failure = self.unknown(at, Some(&self.show(ty.unqualified())), is_built_in);
                match self.unknown_base(ty) {
                    Some(base) => failure.within(|| format!("it may be in a base class, but {}", base.message)),
                    None => failure,
                }
            }
            _ => self.fail_at(at, Code::Invalid, "this has no members"),
        }
    }

    /// Applies the template arguments that follow a name, if it takes any. `unqualified` is where a plain name stands.
    fn with_arguments(&mut self, entity: Entity, name: Symbol, unqualified: Option<Pos>) -> Result<Entity> {
        let has_angles = self.kind() == Kind::Less;
        match entity {
            Entity::Template(decl, env) if has_angles => {
                let arguments = self.template_arguments()?;
                self.instantiate(decl, env, &arguments)
            }
            // Inside a class template, its own name is the template again before `<`.
            Entity::Type(ty) if has_angles && let Some(template) = self.template_named(ty, name) => {
                self.with_arguments(template, name, unqualified)
            }
            Entity::Value(Expr { form: Form::Functions(set), .. }) => {
                let mut overloads = self.overloads[set].clone();
                if has_angles {
                    overloads.explicit = Some(self.template_arguments()?.into());
                }
                overloads.unqualified = unqualified;
                Ok(Entity::Value(self.add_overloads(overloads)))
            }
            _ => Ok(entity),
        }
    }

    fn template_named(&self, ty: Ty, name: Symbol) -> Option<Entity> {
        let class = &self.types.classes[self.types.class(ty)?];
        let decl = &self.unit[class.decl];
        (decl.name == name && decl.heads[0].is_some()).then_some(Entity::Template(class.decl, class.parent))
    }

    /// Parses a list up to and with `close`. An item that ends in `...` is parsed once for each element of its packs.
    pub(super) fn list<T>(&mut self, close: Kind, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.in_angles(close == Kind::Greater, |this| {
            while this.kind() != close {
                let start = this.cursor.pos;
                let end = if this.templates.has_packs { this.tokens().item_end(start, close) } else { start };
                if end > start && this.tokens().kind(end - 1) == Kind::Ellipsis {
                    this.for_each_in_packs(start, end, |this| item(this).map(|parsed| items.push(parsed)))?;
                } else {
                    items.push(item(this)?);
                }
                if !this.eat(Kind::Comma) {
                    break;
                }
                if this.kind() == close && close != Kind::CloseBrace {
                    return Err(this.expected("an argument"));
                }
            }
            this.expect(close)
        })?;
        Ok(items)
    }

    /// The length of the first parameter pack that is named among some tokens.
    pub(super) fn pack_length(&self, start: Pos, end: Pos) -> Option<usize> {
        self.tokens().slice(start..end).iter().find_map(|token| {
            match self.envs.nearest(self.cursor.env, token.symbol) {
                Some(Entity::Pack(pack)) => Some(self.templates.pack(pack).len()),
                _ => None,
            }
        })
    }

    /// Walks from `start` once for each element of the packs that are named before `end`, and then goes to `end`.
    pub(super) fn for_each_in_packs(
        &mut self,
        start: Pos,
        end: Pos,
        mut walk: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let length = self.pack_length(start, end).ok_or_else(|| self.invalid("`...` expands no parameter pack"))?;
        let outer = self.cursor.pack_index;
        let walked = (0..length).try_for_each(|index| {
            (self.cursor.pos, self.cursor.pack_index) = (start, Some(index));
            walk(self)
        });
        (self.cursor.pos, self.cursor.pack_index) = (end, outer);
        walked
    }
}
