//! The members of a class: looking them up, their types, and access to them through an object.

use std::rc::Rc;

use super::Sema;
use super::functions::Candidate;
use super::lookup::{Found, Query};
use crate::cxx::failure::{Result, defer};
use crate::cxx::tree::{Category, Expr, Node};
use crate::cxx::types::{Entity, Length, Shape, Ty};
use crate::lex::{Kind, Symbol};
use crate::unit::{DeclId, DeclKind, Pos};

/// A base or a field.
#[derive(Clone)]
pub struct Member {
    pub ty: Result<Ty>,
    /// `None` for a base, or for what a lambda captures.
    pub field: Option<DeclId>,
    pub initializer: Option<Pos>,
    /// That of a bit field.
    pub width: Option<u32>,
}

impl Member {
    pub fn of_type(ty: Result<Ty>) -> Member {
        Member { ty, field: None, initializer: None, width: None }
    }
}

impl Sema<'_> {
    /// The bases and then the fields of a class. One whose size is not known has a failure for its type.
    pub fn members(&mut self, ty: Ty) -> Result<Rc<[Member]>> {
        let class = self.class_index(ty)?;
        if let Some(members) = &self.types.classes[class].members {
            return Ok(members.clone());
        }
        let body = self.class_body(ty)?;
        let mut members = Vec::new();
        for index in 0..body.bases.len() + self.unit[body.scope].fields.len() {
            let mut member = self.member_at(ty, index)?;
            if let Ok(part) = member.ty {
                let sized = self.nested(|this| this.apart(|this| this.extent(part)));
                member.ty = defer(sized)?.map(|_| part);
            }
            members.push(member);
        }
        Ok(self.types.classes[class].members.insert(members.into()).clone())
    }

    /// One base or field. Asking for it does not need the others, which may depend on it.
    pub(super) fn member_at(&mut self, ty: Ty, index: usize) -> Result<Member> {
        if let Some(members) = &self.types.classes[self.class_index(ty)?].members {
            return Ok(members[index].clone());
        }
        let body = self.class_body(ty)?;
        let Some(&field) = index.checked_sub(body.bases.len()).map(|index| &self.unit[body.scope].fields[index]) else {
            return Ok(Member::of_type(body.bases[index].ty.clone()));
        };
        let (mut initializer, mut width) = (None, None);
        let parse = |this: &mut Self| {
            this.require_certain(this.cursor.pos..this.tokens().find(this.cursor.pos, &[Kind::Semicolon]))?;
            let (_, ty) = this.variable_type(field)?;
            if matches!(this.types[ty], Shape::Array(_, Length::Unstated)) {
                return Err(this.unsupported("a member that is an array of no length"));
            }
            if this.eat(Kind::Colon) {
                let given = this.conditional()?;
                let most = this.types.element(ty).map_or(0, |element| element.width().bits());
                let bits = u32::try_from(this.integer_constant(given)?).ok().filter(|&bits| bits <= most);
                width = Some(bits.ok_or_else(|| this.unsupported("a bit field that is wider than its type"))?);
            }
            initializer = matches!(this.kind(), Kind::Assign | Kind::OpenBrace).then_some(this.cursor.pos);
            Ok(ty)
        };
        let of = Candidate { decl: field, env: body.env };
        let ty = defer(
            self.in_open_class(of, |this| this.apart(|this| this.visit(this.unit[field].start, body.env, parse))),
        )?;
        Ok(Member { ty, field: Some(field), initializer, width })
    }

    pub(super) fn field_index(&mut self, ty: Ty, field: DeclId) -> Result<usize> {
        let body = self.class_body(ty)?;
        Ok(body.bases.len() + self.unit[body.scope].fields.partition_point(|&other| other < field))
    }

    /// The name of a field. An anonymous union has none, and neither has a bit field that only pads.
    pub fn field_name(&self, member: &Member) -> Option<Symbol> {
        let decl = &self.unit[member.field?];
        (self.tokens().kind(decl.at) == Kind::Name).then_some(decl.name)
    }

    /// The declarations of a name in a class itself.
    pub(super) fn own_members(&mut self, ty: Ty, name: Symbol) -> Result<Found> {
        let body = self.class_body(ty)?;
        self.require_all_in(body.scope, name)?;
        Ok(self.unit.declared(body.scope, name).iter().map(|&decl| Candidate { decl, env: body.env }).collect())
    }

    /// Looks up a member, own or inherited. An unqualified name is not sought `in_dependent_bases`.
    pub(super) fn member(&mut self, ty: Ty, query: Query, in_dependent_bases: bool) -> Result<Option<Entity>> {
        let (class, ty) = (self.class_index(ty)?, ty.unqualified());
        let is_own_name =
            [self.unit[self.types.classes[class].decl].name, Kind::ThisClass.symbol()].contains(&query.name);
        // A field may have the name of its class.
        let is_field = matches!(self.tokens().kind(self.cursor.pos.max(2) - 2), Kind::Dot | Kind::Arrow)
            && self.kind() != Kind::Scope;
        if is_own_name && (!is_field || self.own_members(ty, query.name)?.is_empty()) {
            return Ok(Some(Entity::Type(ty)));
        }
        let mut found = self.own_members(ty, query.name)?;
        found.retain(|member| self.is_declared_before(member.decl, query.before));
        if self.text(query.name) == "operator=" {
            found.extend(self.implicit_assignments(ty)?);
        }
        if let Some(entity) = self.entity_of(&found, query)? {
            match entity {
                Entity::Functions(set) => {
                    let mut decls = found.iter().map(|member| &self.unit[member.decl]);
                    let used = decls.find(|decl| matches!(decl.kind, DeclKind::Using(_))).map(|decl| decl.access);
                    (self.overloads[set].class, self.overloads[set].used) = (Some(ty), used);
                }
                _ => self.check_access(ty, self.unit[found[0].decl].access)?,
            }
            return Ok(Some(entity));
        }
        if let Some(entity) = self.anonymous_member(ty, query)? {
            return Ok(Some(entity));
        }
        let (body, mut inherited) = (self.class_body(ty)?, None);
        for base in body.bases.iter().filter(|base| in_dependent_bases || !base.is_dependent) {
            let Ok(base_ty) = base.ty else { continue };
            let Some(entity) = self.nested(|this| this.member(base_ty, query.anywhere(), true))? else { continue };
            self.check_access(ty, base.access)?;
            let first = *inherited.get_or_insert(entity);
            if !self.is_same_member(first, entity) {
                return Err(self.invalid(format!(
                    "two bases of `{}` have a `{}`",
                    self.show(ty),
                    self.text(query.name)
                )));
            }
        }
        Ok(inherited)
    }

    fn is_same_member(&self, a: Entity, b: Entity) -> bool {
        match (a, b) {
            (Entity::Functions(a), Entity::Functions(b)) => {
                self.overloads[a].candidates == self.overloads[b].candidates
            }
            // The names of two instances of one template may still name that template.
            (Entity::Type(a), Entity::Type(b)) if self.kind() == Kind::Less => {
                let template = |ty| self.types.class(ty).map(|class| self.types.classes[class].decl);
                template(a) == template(b)
            }
            _ => a == b,
        }
    }

    /// Looks for a name in the anonymous unions and structs of a class.
    fn anonymous_member(&mut self, ty: Ty, query: Query) -> Result<Option<Entity>> {
        let body = self.class_body(ty)?;
        for keyword in [Kind::Union, Kind::Struct] {
            for field in self.own_members(ty, keyword.symbol())? {
                if matches!(self.unit[field.decl].kind, DeclKind::Variable { .. })
                    && let Some(decl) = self.unit.tag_at(self.unit[field.decl].at)
                    && let Entity::Type(inner) = self.declared_entity(Candidate { decl, env: body.env })?
                    && let found @ Some(Entity::Field(..)) = self.nested(|this| this.member(inner, query, true))?
                {
                    return Ok(found);
                }
            }
        }
        Ok(None)
    }

    /// The class that an anonymous union or struct is a member of, and its index there.
    pub(super) fn anonymous_home(&mut self, ty: Ty) -> Result<Option<(Ty, usize)>> {
        let class = &self.types.classes[self.class_index(ty)?];
        let (decl, Some(outer)) = (self.unit[class.decl], self.envs.class(class.parent)) else { return Ok(None) };
        let is_its_field = |field: &Candidate| {
            self.unit[field.decl].at == decl.at && matches!(self.unit[field.decl].kind, DeclKind::Variable { .. })
        };
        let namesakes: Found = self
            .unit
            .declared(decl.scope, decl.name)
            .iter()
            .map(|&decl| Candidate { decl, env: class.parent })
            .collect();
        let field = namesakes.into_iter().find(is_its_field);
        field.map(|field| Ok((outer, self.field_index(outer, field.decl)?))).transpose()
    }

    /// A base or a field of a glvalue of its own class.
    pub(super) fn part(&mut self, object: Expr, index: usize) -> Result<Expr> {
        let member = self.member_at(object.ty, index)?;
        let (ty, node) = (member.ty?, Node::Member { object, index });
        if let Some(referent) = self.types.referent(ty) {
            let reference = self.lvalue(ty, node);
            let address = self.prvalue(ty, Node::Load(reference));
            return Ok(self.lvalue(referent, Node::Deref(address)));
        }
        let is_mutable = member.field.is_some_and(|field| self.unit.is_marked(field, Kind::Mutable));
        Ok(self.make(
            ty.with(object.ty.without(if is_mutable { Ty::CONST } else { 0 }).qualifiers),
            object.category,
            node,
        ))
    }

    /// An object as its own class, or as a base of it.
    pub(super) fn upcast(&mut self, object: Expr, base: Ty) -> Result<Expr> {
        let object = self.materialize(object);
        if object.ty.is_like(base) {
            return Ok(object);
        }
        self.path_to_base(object.ty, base)?.into_iter().try_fold(object, |whole, (_, index)| self.part(whole, index))
    }

    /// A data member of an object, which may be inherited or lie in an anonymous union.
    pub(super) fn field(&mut self, object: Expr, class: Ty, index: usize) -> Result<Expr> {
        let whole = match self.derives_from(object.ty, class)? {
            true => self.upcast(object, class)?,
            false => match self.anonymous_home(class)? {
                Some((outer, index)) => self.nested(|this| this.field(object, outer, index))?,
                None => return Err(self.invalid(format!("this needs an object of `{}`", self.show(class)))),
            },
        };
        let part = self.part(whole, index)?;
        self.named = Some((part.node, self.member_at(class, index)?.ty?));
        Ok(part)
    }

    /// The width of the bit field that a glvalue is, if it is one.
    pub(super) fn bit_width(&mut self, expr: Expr) -> Option<u32> {
        match *self.node(expr) {
            _ if self.types.element(expr.ty).is_none() => None,
            Node::Member { object, index, .. } => self.member_at(object.ty, index).ok()?.width,
            Node::Assign { target, .. } | Node::Update { target, .. } | Node::Comma(_, target) | Node::Load(target)
                if expr.category != Category::Prvalue || matches!(self.node(expr), Node::Load(_)) =>
            {
                self.bit_width(target)
            }
            _ => None,
        }
    }
}
