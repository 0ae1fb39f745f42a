//! Initialization member by member: of an aggregate from a list, and by a constructor before its body.

use std::iter::Peekable;

use super::initialize::Init;
use super::members::Member;
use super::scopes::EnvKind;
use super::sequence::Users;
use super::variables::Owner;
use super::{Env, Sema};
use crate::cxx::failure::{Cause, Result, defer};
use crate::cxx::tree::{Expr, Item, Node};
use crate::cxx::types::{Entity, Length, Shape, Ty};
use crate::cxx::value::Value;
use crate::lex::Kind;
use crate::unit::{Access, Pos};

type Items<'a> = Peekable<std::slice::Iter<'a, Item>>;

/// What the list after a constructor's `:` names, each with its initializer.
type Written = Vec<(Entity, Init)>;

impl Sema<'_> {
    pub(super) fn is_aggregate(&mut self, ty: Ty) -> Result<bool> {
        let Some(body) = self.complete_class(ty)? else { return Ok(matches!(self.types[ty], Shape::Array(..))) };
        Ok(!self.is_closure(ty)
            && !self.has_own_constructors(ty)?
            && !self.is_polymorphic(ty)?
            && body.bases.iter().all(|base| base.access == Access::Public)
            && self.unit[body.scope].fields.iter().all(|&field| self.unit[field].access == Access::Public))
    }

    /// The string literal that initializes an array of characters, alone or in braces.
    pub(super) fn string_for(&self, array: Ty, from: Expr) -> Option<Expr> {
        let text = match self.node(from) {
            Node::List(items) if let [only] = items[..] => only.value,
            _ => from,
        };
        let takes_bytes = self.types.number(self.types.item(array)?)?.bytes() == 1;
        let is_literal =
            self.types.item(text.ty)?.is_like(Ty::CHAR) && matches!(self.node(text), Node::Constant(Value::Pointer(_)));
        (takes_bytes && is_literal).then_some(text)
    }

    pub(super) fn characters(&mut self, array: Ty, text: Expr) -> Result<Expr> {
        let Shape::Array(_, Length::Of(length)) = self.types[text.ty] else { unreachable!("a literal has a length") };
        let item = |this: &mut Self, index| {
            let index = this.number(Ty::LONG, index as i64);
            Item { designator: None, value: this.lvalue(Ty::CHAR, Node::Index { array: text, index }) }
        };
        let items: Vec<_> = (0..length).map(|index| item(self, index)).collect();
        self.aggregate(array, &items)
    }

    /// How many elements a list gives an array, where inner braces may be left out.
    pub(super) fn length_of_list(&mut self, array: Ty, items: &[Item]) -> Result<usize> {
        let (element, mut items, mut length) =
            (self.types.item(array).expect("it is an array"), items.iter().peekable(), 0);
        while items.peek().is_some() {
            self.next_part(element, &mut items)?;
            length += 1;
        }
        Ok(length)
    }

    pub(super) fn aggregate(&mut self, ty: Ty, items: &[Item]) -> Result<Expr> {
        let mut items = items.iter().peekable();
        let filled = self.fill(ty, &mut items)?;
        match items.next() {
            None => Ok(filled),
            Some(item) if item.designator.is_some() => Err(self.unsupported("a designator that names no later member")),
            Some(_) => Err(self.invalid(format!("this list does not fit the members of `{}`", self.show(ty)))),
        }
    }

    /// Takes items for the parts of an aggregate.
    fn fill(&mut self, ty: Ty, items: &mut Items) -> Result<Expr> {
        if let Shape::Array(_, Length::Of(length)) = self.types[ty] {
            let (element, mut given) = (self.types.item(ty).expect("it is an array"), Vec::new());
            while given.len() < length && items.peek().is_some() {
                given.push(self.next_part(element, items)?);
            }
            let rest = (given.len() < length).then(|| self.empty_list(element)).transpose()?;
            return Ok(self.elements(ty, given, rest));
        }
        let scope = self.class_body(ty)?.scope;
        self.refuse_doubt(self.unit.left_out.fields(scope))?;
        let (members, is_union, mut parts) = (self.members(ty)?, self.class_body(ty)?.is_union, Vec::new());
        for (index, member) in members.iter().enumerate() {
            let is_given = match items.peek().map(|item| item.designator) {
                _ if self.is_padding(member) => continue,
                Some(Some(at)) => self.is_designated(member, at)?,
                given => given.is_some(),
            };
            let part = match () {
                _ if is_given => Some(self.next_part(member.ty.clone()?, items)?),
                _ if is_union && (member.initializer.is_none() || items.peek().is_some()) => continue,
                _ => self.unwritten(ty, member, Self::empty_list)?,
            };
            parts.extend(part.map(|part| (index, part)));
            if is_union {
                break;
            }
        }
        let is_unset_union = is_union && parts.is_empty();
        if let (true, Some(index)) = (is_unset_union, members.iter().position(|member| !self.is_padding(member))) {
            let first = self.unwritten(ty, &members[index], Self::empty_list)?.map(|first| (index, first));
            let first = self.prvalue(ty, Node::Members(first.into_iter().collect()));
            return Ok(self.prvalue(ty, Node::Zeroed(Some(first))));
        }
        Ok(self.prvalue(ty, Node::Members(parts.into())))
    }

    fn is_padding(&self, member: &Member) -> bool {
        member.width.is_some() && self.field_name(member).is_none()
    }

    /// Whether a designator names a member, or something inside one that is anonymous.
    fn is_designated(&mut self, member: &Member, at: Pos) -> Result<bool> {
        let name = self.tokens()[at].symbol;
        match (self.field_name(member), &member.ty) {
            (None, &Ok(ty)) if member.field.is_some() => {
                Ok(self.member(ty, self.query(name, at).anywhere(), true)?.is_some())
            }
            (own, _) => Ok(own == Some(name)),
        }
    }

    /// A part that is itself an aggregate may leave out its braces.
    fn next_part(&mut self, ty: Ty, items: &mut Items) -> Result<Expr> {
        let Item { value, designator } = **items.peek().expect("an item is left");
        let is_anonymous = designator.is_some() && self.types.is_class(ty) && self.anonymous_home(ty)?.is_some();
        let is_whole = matches!(self.node(value), Node::List(_)) || self.string_for(ty, value).is_some();
        if is_anonymous || !is_whole && self.is_aggregate(ty)? && self.sequence(value, ty, Users::Implicit)?.is_none() {
            let left = items.len();
            let filled = self.nested(|this| this.fill(ty, items))?;
            return if items.len() < left { Ok(filled) } else { Err(self.mismatch(value, ty)) };
        }
        items.next();
        self.refuse_narrowing(value, ty)?;
        self.initialize(ty, Init::Copy(value))
    }

    fn empty_list(&mut self, ty: Ty) -> Result<Expr> {
        if self.types.referent(ty).is_some() {
            return self.default_initialize(ty);
        }
        let list = self.prvalue(Ty::UNTYPED, Node::List([].into()));
        self.initialize(ty, Init::Copy(list))
    }

    /// What a member gets if nothing is written for it: its own initializer, or else `fallback`. One whose type has an
    /// unknown name gets nothing, and fails when it is used.
    fn unwritten(
        &mut self,
        class: Ty,
        member: &Member,
        fallback: fn(&mut Self, Ty) -> Result<Expr>,
    ) -> Result<Option<Expr>> {
        let ty = match &member.ty {
            Err(failure)
                if matches!(failure.cause, Cause::Unknown(_)) || failure.code == vfjit_ir::Code::Undeclared =>
            {
                return Ok(None);
            }
            ty => ty.clone()?,
        };
        let Some(start) = member.initializer else { return fallback(self, ty).map(Some) };
        let env = self.class_body(class)?.env;
        let env = self.envs.add(EnvKind::Function(env));
        self.bind_this(env, class.unqualified(), Owner::Anyone);
        let value = self.apart(|this| {
            this.visit(start, env, |this| {
                let init = this.initializer()?;
                this.initialize(ty, init)
            })
        })?;
        Ok(Some(Expr { node: self.make(value.ty, value.category, Node::Default(value)).node, ..value }))
    }

    /// What a constructor does before its body, given the start of the list after its `:`. The names in that list are
    /// sought in `class_env`, and their arguments where the cursor is.
    pub(super) fn constructor_initializer(&mut self, class: Ty, list: Option<Pos>, class_env: Env) -> Result<Expr> {
        let mut written = Written::new();
        let mut next = list;
        while let Some(start) = next {
            let mut open = start + usize::from(self.tokens().kind(start) == Kind::Decltype) * 2;
            open = if open == start { open } else { self.tokens().after(open - 1) };
            while !self.tokens().kind(open).opens() && !self.tokens().kind(open).closes() {
                open = self.tokens().step(open);
            }
            let end = self.tokens().after(open);
            let is_pack = self.tokens().kind(end) == Kind::Ellipsis;
            let entry = |this: &mut Self| {
                let env = std::mem::replace(&mut this.cursor.env, class_env);
                let named = this.name();
                (this.cursor.env, this.site) = (env, start);
                Ok((named?, this.initializer()?))
            };
            self.cursor.pos = start;
            match defer(if is_pack {
                self.expand(end, entry).map(|all| all.0)
            } else {
                entry(self).map(|one| vec![one])
            })? {
                // It names a base that is not known. Passing it nothing can be skipped, but no more.
                Err(failure) if end == open + 2 && matches!(failure.cause, Cause::Unknown(_)) => {}
                entries => written.extend(entries?),
            }
            let end = end + usize::from(is_pack);
            next = (self.tokens().kind(end) == Kind::Comma).then_some(end + 1);
        }
        if let Some(index) = written.iter().position(|entry| matches!(entry.0, Entity::Type(ty) if ty.is_like(class))) {
            return self.initialize(class, written.swap_remove(index).1);
        }
        let made = self.members_initializer(class, &mut written, None)?;
        if written.is_empty() {
            Ok(made)
        } else {
            Err(self.invalid("this constructor initializes what is not its own"))
        }
    }

    /// An object whose base at `index` is made by an inherited constructor.
    pub(super) fn inherited_construction(&mut self, class: Ty, index: usize, base: Expr) -> Result<Expr> {
        self.members_initializer(class, &mut Written::new(), Some((index, base)))
    }

    /// Whether a member that is given nothing deletes a defaulted constructor.
    fn needs_initializer(&mut self, ty: Ty, is_union: bool, members: &[Member]) -> Result<bool> {
        if !is_union {
            return Ok(ty.is_const() && self.types.leaf(self.types.innermost(ty)).is_some());
        }
        let made = self.default_initialize(ty)?;
        Ok(!matches!(self.node(made), Node::Uninitialized) && members.iter().all(|member| member.initializer.is_none()))
    }

    fn members_initializer(&mut self, class: Ty, written: &mut Written, given: Option<(usize, Expr)>) -> Result<Expr> {
        let (members, is_union, mut parts) = (self.members(class)?, self.class_body(class)?.is_union, Vec::new());
        let mut chosen = None;
        for (index, member) in members.iter().enumerate() {
            let names_it = |entry: &(Entity, Init)| match (entry.0, &member.ty) {
                (Entity::Type(named), Ok(base)) => member.field.is_none() && named.is_like(*base),
                (named, _) => named == Entity::Field(class.unqualified(), index),
            };
            let (left, is_anonymous) = (written.len(), member.field.is_some() && self.field_name(member).is_none());
            let part = match (written.iter().position(names_it), &member.ty) {
                // Its temporaries are the caller's.
                _ if let Some(base) = given.filter(|given| given.0 == index) => {
                    parts.push(base);
                    continue;
                }
                (Some(entry), ty) => Some(self.initialize(ty.clone()?, written.swap_remove(entry).1)?),
                _ if self.is_padding(member) => None,
                (None, &Ok(ty)) if is_anonymous => {
                    Some(self.nested(|this| this.members_initializer(ty, written, None))?)
                }
                (_, &Ok(ty))
                    if member.initializer.is_none()
                        && self.purpose.is_substitution
                        && self.needs_initializer(ty, is_union, &members)? =>
                {
                    return Err(self.invalid("this member needs an initializer"));
                }
                _ if is_union && member.initializer.is_none() => None,
                _ => self.unwritten(class, member, Self::default_initialize)?,
            };
            chosen = chosen.or((written.len() < left).then_some(index));
            if let Some(part) = part.filter(|&part| !matches!(self.node(part), Node::Uninitialized)) {
                parts.push((index, Expr { node: self.make(part.ty, part.category, Node::Full(part)).node, ..part }));
            }
        }
        parts.retain(|part| !is_union || chosen.is_none_or(|chosen| chosen == part.0));
        Ok(self.prvalue(class, if parts.is_empty() { Node::Uninitialized } else { Node::Members(parts.into()) }))
    }
}
