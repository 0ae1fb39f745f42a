//! The questions that compilers answer by built-in names, on which `<type_traits>` and `offsetof` stand.

use super::initialize::Init;
use super::{Candidate, Purpose, Sema};
use crate::cxx::failure::{Result, unless_ill_formed};
use crate::cxx::tree::{Expr, Node};
use crate::cxx::types::{Entity, Shape, Ty};
use crate::cxx::value::{Val, Value};
use crate::lex::{Kind, Symbol};
use crate::unit::{Access, Decl, DeclKind};

type Trait = fn(&mut Sema, &[Ty]) -> Result<bool>;

/// Each with the least number of types that it takes.
#[rustfmt::skip]
const TRAITS: &[(&str, usize, Trait)] = &[
    ("__is_same", 2, |_, types| Ok(types[0] == types[1])),
    ("__is_enum", 1, |sema, types| Ok(matches!(sema.types[types[0]], Shape::Enum(_)))),
    ("__is_function", 1, |sema, types| Ok(sema.types.is_function(types[0]))),
    ("__is_member_pointer", 1, |sema, types| Ok(matches!(sema.types[types[0]], Shape::MemberPointer(..)))),
    ("__is_member_function_pointer", 1, |sema, types| Ok(matches!(sema.types[types[0]], Shape::MemberPointer(_, to) if sema.types.is_function(to)))),
    ("__is_class", 1, |sema, types| Ok(sema.types.is_class(types[0]) && !sema.is_union(types[0]))),
    ("__is_union", 1, |sema, types| Ok(sema.is_union(types[0]))),
    ("__is_empty", 1, |sema, types| sema.is_empty(types[0])),
    ("__is_final", 1, |sema, types| sema.is_final(types[0])),
    ("__is_aggregate", 1, |sema, types| sema.is_aggregate(types[0])),
    ("__is_polymorphic", 1, |sema, types| sema.is_polymorphic(types[0])),
    ("__is_abstract", 1, |sema, types| sema.is_abstract(types[0])),
    ("__has_virtual_destructor", 1, |sema, types| sema.has_virtual_destructor(types[0])),
    ("__has_trivial_destructor", 1, |sema, types| sema.has_trivial_destructor(types[0])),
    ("__is_standard_layout", 1, |sema, types| sema.is_standard_layout(types[0])),
    ("__is_trivially_copyable", 1, |sema, types| sema.is_trivially_copyable(types[0])),
    ("__is_trivial", 1, |sema, types| Ok(sema.is_trivially_copyable(types[0])? && sema.is_trivially_constructible(&types[..1])?)),
    ("__is_base_of", 2, |sema, types| Ok(sema.types.is_class(types[0]) && !sema.is_union(types[0]) && sema.derives_from(types[1], types[0])?)),
    ("__is_constructible", 1, |sema, types| Ok(sema.construction_of(types)?.is_some())),
    ("__is_trivially_constructible", 1, |sema, types| sema.is_trivially_constructible(types)),
    ("__is_assignable", 2, |sema, types| Ok(sema.assignment_of(types)?.is_some())),
    ("__is_trivially_assignable", 2, |sema, types| sema.is_trivially_assignable(types)),
];

/// The questions whose answer any base may change.
const OF_ALL_BASES: [&str; 10] = [
    "__is_aggregate",
    "__is_polymorphic",
    "__is_abstract",
    "__has_virtual_destructor",
    "__has_trivial_destructor",
    "__is_standard_layout",
    "__is_trivially_copyable",
    "__is_trivial",
    "__is_trivially_constructible",
    "__is_trivially_assignable",
];

fn constant(ty: Ty, bits: i64) -> Entity {
    Entity::Constant(ty, Value::Scalar(Val::Known(bits)))
}

impl Sema<'_> {
    /// Parses the operands of a built-in question and answers it, if a name is that of one.
    pub(super) fn built_in_query(&mut self, name: Symbol) -> Result<Option<Entity>> {
        let (least, answer) = match self.text(name) {
            _ if self.kind() != Kind::OpenParen => return Ok(None),
            "__builtin_offsetof" => {
                return self.parenthesized(Self::offset_of).map(|bytes| Some(constant(Ty::SIZE, bytes)));
            }
            "__underlying_type" => (1, None),
            text if let Some(&(_, least, answer)) = TRAITS.iter().find(|row| row.0 == text) => (least, Some(answer)),
            _ => return Ok(None),
        };
        self.bump();
        let types = self.list(Kind::CloseParen, Self::type_id)?;
        if OF_ALL_BASES.contains(&self.text(name)) {
            types.iter().try_for_each(|&ty| self.require_known_bases(self.types.innermost(ty)))?;
        }
        match (answer, types.first().map(|&ty| self.types[ty])) {
            _ if types.iter().any(|&ty| self.types.has_hole(ty)) => Err(self.dependent()),
            _ if types.len() < least => Err(self.invalid(format!("this takes {least} types"))),
            (Some(answer), _) => Ok(Some(constant(Ty::BOOL, answer(self, &types)?.into()))),
            (None, Some(Shape::Enum(index))) => Ok(Some(Entity::Type(self.types.enums[index].underlying))),
            (None, _) => Err(self.invalid("this is not an enum")),
        }
    }

    fn offset_of(&mut self) -> Result<i64> {
        let ty = self.type_id()?;
        self.expect(Kind::Comma)?;
        self.require_true_layout(ty)?;
        let mut part = self.lvalue(ty, Node::Uninitialized);
        part = self.member_access(part)?;
        part = self.postfix(self.site, part, self.dependent_uses)?;
        let mut bytes = 0;
        loop {
            part = match *self.node(part) {
                Node::Uninitialized => return Ok(bytes),
                Node::Member { object, index, .. } => {
                    bytes += self.layout(object.ty)?.slots[index].bit as i64 / 8;
                    object
                }
                Node::Index { array, index } => {
                    bytes += self.integer_constant(index)?.wrapping_mul(self.extent(part.ty)?.size as i64);
                    array
                }
                _ => return Err(self.invalid("this is not a member of the type")),
            };
        }
    }

    fn is_union(&self, ty: Ty) -> bool {
        self.types
            .class(ty)
            .is_some_and(|class| self.tokens().kind(self.unit[self.types.classes[class].decl].start) == Kind::Union)
    }

    /// Fails for a class whose members are not all known.
    fn require_known(&mut self, ty: Ty) -> Result<()> {
        self.members(ty)?.iter().try_for_each(|member| member.ty.clone().map(drop))
    }

    fn is_empty(&mut self, ty: Ty) -> Result<bool> {
        if !self.types.is_class(ty) || self.is_union(ty) {
            return Ok(false);
        }
        self.require_known(ty)?;
        if self.is_closure(ty) {
            self.require_true_layout(ty)?;
        }
        Ok(self.layout(ty)?.is_empty)
    }

    fn is_final(&mut self, ty: Ty) -> Result<bool> {
        let Some(decl) = self.complete_class(ty)?.map(|body| self.unit[body.decl]) else { return Ok(false) };
        let after = decl.pattern.map_or(decl.at + 1, |open| self.tokens().step(open));
        Ok(self.text(self.tokens()[after].symbol) == "final")
    }

    pub(super) fn is_polymorphic(&mut self, ty: Ty) -> Result<bool> {
        for &(class, _) in self.ancestry(ty)?.iter() {
            if self.complete_class(class)?.is_some_and(|body| self.unit[body.scope].is_polymorphic) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a class has a pure method, or inherits one that nothing on the way overrides.
    pub(super) fn is_abstract(&mut self, ty: Ty) -> Result<bool> {
        Ok(self.is_polymorphic(ty)? && !self.pure_methods(ty)?.is_empty())
    }

    fn pure_methods(&mut self, ty: Ty) -> Result<Vec<Candidate>> {
        let (body, mut pure) = (self.class_body(ty)?, Vec::new());
        let methods: Vec<_> = self.unit.decls().filter(|decl| decl.scope == body.scope).map(|decl| decl.name).collect();
        for name in methods {
            let is_pure =
                |of: &Candidate| matches!(self.unit[of.decl].kind, DeclKind::Function(function) if function.is_pure);
            pure.extend(
                self.unit
                    .declared(body.scope, name)
                    .iter()
                    .map(|&decl| Candidate { decl, env: body.env })
                    .filter(is_pure),
            );
        }
        for &base in body.bases.iter().flat_map(|base| &base.ty) {
            for inherited in self.nested(|this| this.pure_methods(base))? {
                pure.extend((!self.overrides(ty, inherited)?).then_some(inherited));
            }
        }
        Ok(pure)
    }

    /// Whether a class itself overrides a virtual method of a base. Its destructor always does.
    fn overrides(&mut self, ty: Ty, method: Candidate) -> Result<bool> {
        let name = self.unit[method.decl].name;
        if name == Kind::Destructor.symbol() {
            return Ok(true);
        }
        for own in self.own_members(ty, name)? {
            if matches!(self.unit[own.decl], Decl { kind: DeclKind::Function(_), head: None, .. }) {
                let (a, b) = self.apart(|this| Ok((this.instance(own, &[])?, this.instance(method, &[])?)))?;
                if self.is_same_function(a, b)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn has_virtual_destructor(&mut self, ty: Ty) -> Result<bool> {
        for &(class, _) in self.ancestry(ty)?.iter() {
            if self
                .destructor(class)?
                .is_some_and(|function| self.unit.is_marked(self.functions[function].of.decl, Kind::Virtual))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn has_trivial_destructor(&mut self, ty: Ty) -> Result<bool> {
        let is_object = !ty.is_like(Ty::VOID) && !self.types.is_function(ty);
        Ok(is_object && self.destruction(ty)?.is_none() && !self.any_part(ty, Self::has_virtual_destructor)?)
    }

    /// Whether something holds for a class, or for a class among its members at any depth.
    fn any_part(&mut self, ty: Ty, holds: fn(&mut Self, Ty) -> Result<bool>) -> Result<bool> {
        let ty = self.types.innermost(ty);
        if !self.types.is_class(ty) {
            return Ok(false);
        }
        self.spend(1)?;
        for &part in self.members(ty)?.iter().flat_map(|member| &member.ty) {
            if self.nested(|this| this.any_part(part, holds))? {
                return Ok(true);
            }
        }
        holds(self, ty)
    }

    /// Fails if the destructor of a class, or that of one of its parts, is deleted or not accessible.
    pub(super) fn require_destructible(&mut self, ty: Ty) -> Result<()> {
        let ty = self.types.innermost(ty);
        if !self.types.is_class(ty) {
            return Ok(());
        }
        if let Some(function) = self.destructor(ty)? {
            self.check_access(ty, self.unit[self.functions[function].of.decl].access)?;
            return self.require_callable(function);
        }
        let env = self.class_body(ty)?.env;
        let members = self.members(ty)?;
        self.visit(self.cursor.pos, env, |this| {
            members.iter().try_for_each(|member| this.require_destructible(member.ty.clone()?))
        })
    }

    fn is_standard_layout(&mut self, ty: Ty) -> Result<bool> {
        let ty = self.types.innermost(ty);
        if !self.types.is_class(ty) {
            return Ok(self.types.leaf(ty).is_some());
        }
        let (ancestry, mut accesses, mut first) = (self.ancestry(ty)?, Vec::<(Ty, Access)>::new(), None);
        for &(class, _) in ancestry.iter() {
            for member in self.members(class)?.iter() {
                let Some(field) = member.field else { continue };
                let part = member.ty.clone()?;
                first = first.or(Some(self.types.innermost(part)));
                accesses.push((class, self.unit[field].access));
                if !self.nested(|this| this.is_standard_layout(part))? {
                    return Ok(false);
                }
            }
        }
        let count = |ty: Ty| ancestry.iter().filter(|found| found.0.is_like(ty)).count();
        let is_clear = ancestry.iter().all(|found| count(found.0) == 1) && first.is_none_or(|first| count(first) == 0);
        Ok(is_clear && accesses.iter().all(|&one| one == accesses[0]) && !self.is_polymorphic(ty)?)
    }

    pub fn is_trivially_copyable(&mut self, ty: Ty) -> Result<bool> {
        let ty = self.types.innermost(ty);
        if !self.types.is_class(ty) {
            return Ok(self.types.leaf(ty).is_some());
        }
        Ok(self.copies_trivially(ty)? && self.destruction(ty)?.is_none() && !self.any_part(ty, Self::is_polymorphic)?)
    }

    /// What some analysis gives in no particular context, if it is well-formed.
    fn trial(&mut self, run: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Option<Expr>> {
        let purpose = Purpose { is_substitution: true, is_unevaluated: true, makes_parts: false };
        unless_ill_formed(self.visit(self.cursor.pos - 1, super::Env::GLOBAL, |this| this.with_purpose(purpose, run)))
    }

    fn construction_of(&mut self, types: &[Ty]) -> Result<Option<Expr>> {
        let arguments = types[1..].iter().map(|&ty| self.declval(ty)).collect();
        self.trial(|this| {
            this.require_destructible(types[0]).and_then(|()| this.initialize(types[0], Init::Direct(arguments)))
        })
    }

    fn is_trivially_constructible(&mut self, types: &[Ty]) -> Result<bool> {
        let is_trivial = self.construction_of(types)?.is_some_and(|made| self.is_trivial(made));
        Ok(is_trivial && self.destruction(types[0])?.is_none() && !self.any_part(types[0], Self::is_polymorphic)?)
    }

    fn assignment_of(&mut self, types: &[Ty]) -> Result<Option<Expr>> {
        let (target, source) = (self.declval(types[0]), self.declval(types[1]));
        self.trial(|this| this.assign(Kind::Assign, target, source, true))
    }

    fn is_trivially_assignable(&mut self, types: &[Ty]) -> Result<bool> {
        let is_trivial = self.assignment_of(types)?.is_some_and(|made| self.is_trivial(made));
        Ok(is_trivial && !self.any_part(self.types.without_reference(types[0]), Self::is_polymorphic)?)
    }

    /// Whether an initialization or an assignment runs no code of the user's.
    fn is_trivial(&self, made: Expr) -> bool {
        match *self.node(made) {
            Node::Call(_) | Node::Members(_) | Node::Elements(..) | Node::Zeroed(Some(_)) => false,
            Node::Copy(inner)
            | Node::Convert(inner)
            | Node::Materialize { value: inner, .. }
            | Node::Assign { source: inner, .. } => self.is_trivial(inner),
            _ => true,
        }
    }
}
