//! Classes. One is instantiated only as far as it is used, so a base or a member that is not understood does no harm.

use std::rc::Rc;

use vfjit_ir::{Code, Element};

use super::failure::tolerate;
use super::lookup::{EnvKind, Found};
use super::overload::Candidate;
use super::type_syntax::Placement;
use super::{Entity, Env, Evaluator, Expr, Failure, Form, Result, Shape, Ty};
use crate::lex::{Kind, Symbol};
use crate::unit::{DeclId, DeclKind, Pos, Scope};

pub struct Enum {
    pub decl: DeclId,
    /// Holds its enumerators.
    pub env: Env,
    pub element: Element,
    pub is_scoped: bool,
    pub enumerators: Vec<(Symbol, i64)>,
}

/// A class, or an instance of a class template.
pub struct Class {
    pub decl: DeclId,
    /// Where it is declared.
    pub parent: Env,
    pub arguments: Rc<[Entity]>,
    body: Option<Rc<ClassBody>>,
    layout: Option<Rc<Layout>>,
    pub(super) placement: Option<Rc<Placement>>,
}

/// A class once its specialization is chosen and its body skimmed.
pub struct ClassBody {
    pub scope: Scope,
    pub env: Env,
    pub bases: Vec<Base>,
    is_union: bool,
    /// The most that a member is aligned to, under `#pragma pack`.
    pub packing: Option<usize>,
}

pub struct Base {
    pub ty: Result<Ty>,
    /// Whether it is written with a template parameter.
    is_dependent: bool,
}

/// The parts of an object of a class: its bases, then its fields.
pub struct Layout {
    pub members: Vec<Member>,
    pub is_union: bool,
}

pub struct Member {
    pub ty: Result<Ty>,
    /// `None` for a base.
    pub field: Option<DeclId>,
    pub initializer: Option<Pos>,
}

impl Evaluator<'_> {
    pub(super) fn add_class(&mut self, decl: DeclId, parent: Env, arguments: Rc<[Entity]>) -> Ty {
        self.types.classes.push(Class { decl, parent, arguments, body: None, layout: None, placement: None });
        self.types.intern(Shape::Class(self.types.classes.len() - 1))
    }

    pub(super) fn class_body(&mut self, class: usize) -> Result<Rc<ClassBody>> {
        let data = &self.types.classes[class];
        if let Some(body) = &data.body {
            return Ok(body.clone());
        }
        let (decl, parent, arguments) = (data.decl, data.parent, data.arguments.clone());
        let ty = self.types.intern(Shape::Class(class));
        if self.types.has_hole(ty) {
            return Err(self.dependent());
        }
        let (chosen, bound) = self.nested(|this| this.specialization(decl, parent, &arguments))?;
        let chosen = self.unit[chosen];
        let DeclKind::Class { bases, body: Some(brace) } = chosen.kind else {
            return Err(self.fail(Code::Undeclared, format!("`{}` is declared, but not defined", self.show(ty))));
        };
        let body = Rc::new(ClassBody {
            bases: bases.map_or(Ok(Vec::new()), |start| self.bases(start, brace, bound))?,
            scope: self.unit.class_body(chosen.name, brace),
            env: self.envs.add(EnvKind::Class(ty, bound)),
            is_union: self.tokens().kind(chosen.start) == Kind::Union,
            packing: self.tokens()[brace].packing(),
        });
        self.types.classes[class].body = Some(body.clone());
        for at in self.unit[body.scope].assertions.clone() {
            // An assertion about something that is not modelled says nothing about the kernel.
            if let Err(failure) = self.visit(at, body.env, Self::static_assert)
                && matches!(failure.code, Code::Invalid | Code::Limit)
            {
                self.types.classes[class].body = None;
                return Err(failure.within(|| format!("in `{}`", self.show(ty))));
            }
        }
        Ok(body)
    }

    fn bases(&mut self, mut start: Pos, brace: Pos, env: Env) -> Result<Vec<Base>> {
        let mut bases = Vec::new();
        while start < brace {
            let end = self.tokens().item_end(start, Kind::OpenBrace);
            start += usize::from(self.tokens().kind(start) == Kind::Access);
            let is_dependent =
                self.tokens().slice(start..end).iter().any(|token| self.envs.nearest(env, token.symbol).is_some());
            let ty = tolerate(self.visit(start, env, |this| {
                let ty = this.type_id()?;
                let class = this.types.class(ty).ok_or_else(|| this.invalid("a base must be a class"))?;
                this.class_body(class).map(|_| ty)
            }))?;
            bases.push(Base { ty, is_dependent });
            start = end + 1;
        }
        Ok(bases)
    }

    pub(super) fn layout(&mut self, class: usize) -> Result<Rc<Layout>> {
        if let Some(layout) = &self.types.classes[class].layout {
            return Ok(layout.clone());
        }
        let body = self.class_body(class)?;
        let base = |base: &Base| Member { ty: base.ty.clone(), field: None, initializer: None };
        let mut members: Vec<Member> = body.bases.iter().map(base).collect();
        for field in self.unit[body.scope].fields.clone() {
            let mut initializer = None;
            let ty = tolerate(self.visit(self.unit[field].start, body.env, |this| {
                let (_, ty) = this.variable_type(field)?;
                initializer = matches!(this.kind(), Kind::Assign | Kind::OpenBrace).then_some(this.cursor.pos);
                Ok(ty)
            }))?;
            members.push(Member { ty, field: Some(field), initializer });
        }
        let width = |member: &Member| Some(self.types.element(*member.ty.as_ref().ok()?)?.width());
        if body.is_union && !members.iter().all(|member| width(member).is_some() && width(member) == width(&members[0]))
        {
            return Err(self.unsupported("a union of anything but numbers of one size"));
        }
        let layout = Rc::new(Layout { members, is_union: body.is_union });
        self.types.classes[class].layout = Some(layout.clone());
        Ok(layout)
    }

    /// Whether an object that has been made is a `TPipe`, or has one among its parts.
    pub(super) fn holds_pipe(&self, ty: Ty) -> bool {
        match self.types[ty] {
            Shape::Array(element, _) => self.holds_pipe(element),
            Shape::Class(class) => {
                let mut members = self.types.classes[class].layout.iter().flat_map(|layout| &layout.members);
                self.instance_of(ty, "TPipe").is_some()
                    || members.any(|member| member.ty.as_ref().is_ok_and(|&part| self.holds_pipe(part)))
            }
            _ => false,
        }
    }

    fn class_index(&self, ty: Ty) -> Result<usize> {
        self.types.class(ty).ok_or_else(|| self.invalid(format!("`{}` is not a class", self.show(ty))))
    }

    pub(super) fn field_index(&mut self, ty: Ty, field: DeclId) -> Result<usize> {
        let body = self.class_body(self.class_index(ty)?)?;
        Ok(body.bases.len() + self.unit[body.scope].fields.partition_point(|&other| other < field))
    }

    /// The declarations of a name in a class itself.
    pub(super) fn own_members(&mut self, ty: Ty, name: Symbol) -> Result<Found> {
        let body = self.class_body(self.class_index(ty)?)?;
        Ok(self.unit.declared(body.scope, name).iter().map(|&decl| Candidate { decl, env: body.env }).collect())
    }

    /// Looks up a member, own or inherited.
    pub(super) fn member(&mut self, ty: Ty, name: Symbol, in_dependent_bases: bool) -> Result<Option<Entity>> {
        let class = self.class_index(ty)?;
        let decl = self.unit[self.types.classes[class].decl];
        if decl.name == name {
            return Ok(Some(Entity::Type(ty.unqualified())));
        }
        let name = self.unit.without_alias(&decl, name);
        let found = self.own_members(ty, name)?;
        if let Some(entity) = self.entity_of(&found, name)? {
            return Ok(Some(entity));
        }
        let body = self.class_body(class)?;
        let bases = body.bases.iter().filter(|base| in_dependent_bases || !base.is_dependent);
        let mut bases = bases.filter_map(|base| base.ty.as_ref().ok());
        bases.find_map(|&base| self.nested(|this| this.member(base, name, true)).transpose()).transpose()
    }

    /// Why a base of this class is not known, if one is not.
    pub(super) fn unknown_base(&self, ty: Ty) -> Option<Box<Failure>> {
        self.types.classes[self.types.class(ty)?].body.as_ref()?.bases.iter().find_map(|base| base.ty.clone().err())
    }

    /// A class and each of its bases, nearest first, with the indices of the parts that lead there.
    pub(super) fn ancestry(&mut self, ty: Ty) -> Result<Vec<(Ty, Vec<usize>)>> {
        let (mut found, mut next) = (vec![(ty.unqualified(), Vec::new())], 0);
        while let Some((ty, path)) = found.get(next).cloned() {
            next += 1;
            self.spend(1 + path.len())?;
            let Some(class) = self.types.class(ty) else { continue };
            let Ok(body) = tolerate(self.class_body(class))? else { continue };
            for (index, base) in body.bases.iter().enumerate() {
                found.extend(base.ty.as_ref().ok().map(|&base| (base, [&path[..], &[index]].concat())));
            }
        }
        Ok(found)
    }

    /// The parts that lead from a class to a base of it, or to itself.
    pub(super) fn path_to_base(&mut self, derived: Ty, base: Ty) -> Result<Option<Vec<usize>>> {
        if derived.is_like(base) || self.types.class(derived).is_none() || self.types.class(base).is_none() {
            return Ok(derived.is_like(base).then(Vec::new));
        }
        Ok(self.ancestry(derived)?.into_iter().find(|found| found.0.is_like(base)).map(|found| found.1))
    }

    /// The object as its own class, or as a base of it.
    pub(super) fn upcast(&mut self, expr: Expr, base: Ty) -> Result<Option<Expr>> {
        let Some(path) = self.path_to_base(expr.ty, base)? else { return Ok(None) };
        path.into_iter().try_fold(expr, |whole, index| self.part(whole, index, base.unqualified())).map(Some)
    }

    /// The object of class `derived` that this one is a base of.
    pub(super) fn downcast(&mut self, expr: Expr, derived: Ty) -> Result<Option<Expr>> {
        let Some(path) = self.path_to_base(derived, expr.ty)? else { return Ok(None) };
        let whole = path.iter().fold(expr.object(), |part, _| Some(self.objects.owner(part?)?.0));
        let whole = whole.filter(|&whole| self.objects.ty(whole).is_like(derived));
        let whole =
            whole.ok_or_else(|| self.invalid(format!("this object is no part of a `{}`", self.show(derived))))?;
        Ok(Some(Expr { ty: derived, form: Form::Object(whole) }))
    }

    /// A data member of an object.
    pub(super) fn field(&mut self, object: Expr, class: Ty, index: usize) -> Result<Expr> {
        let whole = self.upcast(object, class)?;
        let whole = whole.ok_or_else(|| self.invalid(format!("this needs an object of `{}`", self.show(class))))?;
        let ty = self.layout(self.class_index(class)?)?.members[index].ty.clone()?;
        self.part(whole, index, ty)
    }

    /// The object of the method that is being walked.
    pub(super) fn this(&self) -> Option<Expr> {
        match self.envs.nearest(self.cursor.env, Kind::This.symbol()) {
            Some(Entity::Value(this)) => Some(this),
            _ => None,
        }
    }
}
