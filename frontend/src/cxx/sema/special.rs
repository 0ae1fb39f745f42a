//! The special members of a class: which ones it has, and what those that are defaulted do.
//!
//! An implicit one is a declaration that says `= default`, so it takes part in overload resolution like any other.

use std::rc::Rc;

use super::functions::Candidate;
use super::lookup::Found;
use super::overload::Overloads;
use super::sequence::Users;
use super::{Purpose, Sema};
use crate::cxx::failure::{Cause, Result, unless_ill_formed};
use crate::cxx::tree::{self, Category, Expr, FunctionId, Local, Node, Stmt, StmtKind};
use crate::cxx::types::{Entity, Length, Shape, Ty};
use crate::lex::Kind;
use crate::unit::{Body, Decl, DeclKind};

/// In the order of [`Unit::implicit_members`](crate::unit::Unit::implicit_members).
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Special {
    Default,
    Copy,
    Move,
    CopyAssignment,
    MoveAssignment,
}

#[derive(Clone)]
pub enum Defaulted {
    Deleted,
    /// It copies the bytes.
    Trivial,
    /// What a default constructor comes to.
    Initializer(Expr),
    Memberwise(Rc<tree::Body>),
}

/// What ends the life of an object of a class.
pub struct Destruction {
    pub function: Option<FunctionId>,
    /// The bases and fields that have work to do, the last first.
    pub members: Vec<usize>,
}

#[derive(Default)]
pub struct Specials {
    /// Those that the class declares itself.
    declared: Option<Rc<[(Special, FunctionId)]>>,
    constructors: Option<Found>,
    destruction: Option<Option<Rc<Destruction>>>,
}

impl Sema<'_> {
    pub(super) fn is_implicit(&self, decl: &Decl) -> bool {
        self.unit[decl.scope].name == Some(Kind::ThisClass.symbol())
    }

    /// Which special member a function is, if it is one that copies or moves.
    pub(super) fn special_kind(&mut self, function: FunctionId) -> Result<Option<Special>> {
        let data = &self.functions[function];
        let (decl, is_constructor) = (&self.unit[data.of.decl], self.is_named(function, Kind::Constructor));
        let (Some(class), Some((first, rest))) = (data.class, data.params.split_first()) else { return Ok(None) };
        let takes_own = first.ty.as_ref().is_ok_and(|&ty| self.types.without_reference(ty).is_like(class));
        if !takes_own || decl.head.is_some() || rest.iter().any(|param| param.syntax.default.is_none()) {
            return Ok(None);
        }
        let moves = matches!(self.types[first.ty.clone()?], Shape::Reference { is_rvalue: true, .. });
        Ok(match (is_constructor, moves) {
            (true, _) => Some(if moves { Special::Move } else { Special::Copy }),
            _ if self.text(decl.name) != "operator=" => None,
            _ => Some(if moves { Special::MoveAssignment } else { Special::CopyAssignment }),
        })
    }

    fn own_functions(&mut self, ty: Ty, name: crate::lex::Symbol) -> Result<Found> {
        let mut found = self.own_members(ty, name)?;
        if let Some(unreadable) = found.iter().find(|of| matches!(self.unit[of.decl].kind, DeclKind::Unreadable)) {
            self.entity_of(&[*unreadable], self.query(name, 0))?;
        }
        found.retain(|of| matches!(self.unit[of.decl].kind, DeclKind::Function(_)));
        Ok(found)
    }

    /// The members that copy or move, and that a class declares itself.
    fn declared_specials(&mut self, ty: Ty) -> Result<Rc<[(Special, FunctionId)]>> {
        let class = self.class_index(ty)?;
        if let Some(declared) = &self.types.classes[class].specials.declared {
            return Ok(declared.clone());
        }
        let (assignment, mut declared) = (self.unit.sources.symbols.operator(Kind::Assign), Vec::new());
        for name in [Kind::Constructor.symbol(), assignment] {
            for of in self.own_functions(ty, name)? {
                let params = self.params(self.syntax(of.decl).params);
                let takes_one =
                    params.split_first().is_some_and(|(_, rest)| rest.iter().all(|param| param.default.is_some()));
                if takes_one && self.template_params(of.decl).is_empty() {
                    let function = self.apart(|this| this.instance(of, &[]))?;
                    declared.extend(self.special_kind(function)?.map(|kind| (kind, function)));
                }
            }
        }
        Ok(self.types.classes[class].specials.declared.insert(declared.into()).clone())
    }

    /// Those of two special members that a class has implicitly. Declaring a move deletes the copies.
    fn implicit(&mut self, ty: Ty, copy: Special, moving: Special) -> Result<Found> {
        let (declared, env) = (self.declared_specials(ty)?, self.class_body(ty)?.env);
        let declares = |kind| declared.iter().any(|declared| declared.0 == kind);
        let has_copy = !declares(copy) && !declares(Special::Move) && !declares(Special::MoveAssignment);
        let has_move = declared.is_empty() && self.own_members(ty, Kind::Destructor.symbol())?.is_empty();
        let all = self.unit.implicit_members();
        let kinds = [(copy, has_copy), (moving, has_move)].into_iter().filter(|kind| kind.1);
        Ok(kinds.map(|(kind, _)| Candidate { decl: all[kind as usize], env }).collect())
    }

    pub(super) fn implicit_assignments(&mut self, ty: Ty) -> Result<Found> {
        if self.is_closure(ty) {
            Ok(Found::new())
        } else {
            self.implicit(ty, Special::CopyAssignment, Special::MoveAssignment)
        }
    }

    /// The constructors of a class: its own, the implicit ones, and those that it inherits.
    pub fn constructors(&mut self, ty: Ty) -> Result<Overloads> {
        let (class, ty) = (self.class_index(ty)?, ty.unqualified());
        let name = self.unit[self.types.classes[class].decl].name;
        if let Some(found) = &self.types.classes[class].specials.constructors {
            return Ok(Overloads { class: Some(ty), ..Overloads::new(name, found.clone()) });
        }
        let mut found = self.own_functions(ty, Kind::Constructor.symbol())?;
        if found.is_empty() && !self.is_closure(ty) {
            found.push(Candidate {
                decl: self.unit.implicit_members()[Special::Default as usize],
                env: self.class_body(ty)?.env,
            });
        }
        found.extend(self.implicit(ty, Special::Copy, Special::Move)?);
        for using in self.own_members(ty, Kind::Constructor.symbol())? {
            let DeclKind::Using(start) = self.unit[using.decl].kind else { continue };
            let end = self.unit[using.decl].at;
            let named =
                self.apart(|this| this.visit(start, using.env, |this| this.one_or_each(|this| this.qualifier(end))))?;
            for base in named {
                let Entity::Type(base) = base else { continue };
                let specials = self.declared_specials(base)?;
                let mut inherited = self.nested(|this| this.constructors(base))?.candidates;
                let default = self.unit.implicit_members()[Special::Default as usize];
                inherited.retain(|of| {
                    (of.decl == default || !self.is_implicit(&self.unit[of.decl]))
                        && specials.iter().all(|own| self.functions[own.1].of != *of)
                });
                found.extend(inherited);
            }
        }
        self.types.classes[class].specials.constructors = Some(found.clone());
        Ok(Overloads { class: Some(ty), ..Overloads::new(name, found) })
    }

    fn is_provided(&self, of: Candidate) -> bool {
        !matches!(self.unit[of.decl].kind, DeclKind::Function(function) if matches!(function.body, Body::Defaulted | Body::Deleted))
    }

    /// Whether a class has a constructor that keeps it from being an aggregate.
    pub(super) fn has_own_constructors(&mut self, ty: Ty) -> Result<bool> {
        let own = self.own_members(ty, Kind::Constructor.symbol())?;
        Ok(own.iter().any(|&of| self.is_provided(of) || self.unit.is_marked(of.decl, Kind::Explicit)))
    }

    /// Whether a class has a member that keeps it from being a POD, for the purpose of layout.
    pub(super) fn has_own_special_members(&mut self, ty: Ty) -> Result<bool> {
        let assignment = self.unit.sources.symbols.operator(Kind::Assign);
        let destructors = self.own_members(ty, Kind::Destructor.symbol())?;
        if self.has_own_constructors(ty)? || destructors.iter().any(|&of| self.is_provided(of)) {
            return Ok(true);
        }
        let assigns = |this: &Self, own: &(Special, FunctionId)| {
            own.0 == Special::CopyAssignment && this.is_provided(this.functions[own.1].of)
        };
        Ok(!self.own_members(ty, assignment)?.is_empty()
            && self.declared_specials(ty)?.iter().any(|own| assigns(self, own)))
    }

    /// Whether overload resolution passes over a function: a defaulted move that is deleted.
    pub(super) fn is_ignored(&mut self, function: FunctionId) -> Result<bool> {
        Ok(matches!(self.syntax(self.functions[function].of.decl).body, Body::Defaulted)
            && matches!(self.special_kind(function)?, Some(Special::Move | Special::MoveAssignment))
            && matches!(self.defaulted(function)?, Some(Defaulted::Deleted)))
    }

    /// What a function does, if it is defaulted where it is declared.
    pub(super) fn defaulted(&mut self, function: FunctionId) -> Result<Option<Defaulted>> {
        let data = &self.functions[function];
        let (Body::Defaulted, Some(class)) = (self.syntax(data.of.decl).body, data.class) else { return Ok(None) };
        if let Some(known) = &data.defaulted {
            return Ok(Some(known.clone()));
        }
        let (at, env) = (self.unit[data.of.decl].at, data.of.env);
        let purpose = Purpose { is_substitution: true, is_unevaluated: false, makes_parts: true };
        let made = self.visit(at, env, |this| {
            this.with_purpose(purpose, |this| match this.special_kind(function)? {
                Some(kind) => this.memberwise(function, class, kind),
                None if this.is_named(function, Kind::Constructor) => {
                    this.constructor_initializer(class, None, env).map(Defaulted::Initializer)
                }
                None => Ok(Defaulted::Trivial),
            })
        });
        let made = unless_ill_formed(made)?.unwrap_or(Defaulted::Deleted);
        Ok(Some(self.functions[function].defaulted.insert(made).clone()))
    }

    fn memberwise(&mut self, function: FunctionId, class: Ty, kind: Special) -> Result<Defaulted> {
        let (at, param) = (self.site, self.functions[function].params[0].ty.clone()?);
        let source = self.result(param, Node::Local(0));
        let target = self.this_object(class);
        let assigns = matches!(kind, Special::CopyAssignment | Special::MoveAssignment);
        let (mut parts, mut is_trivial) = (Vec::new(), true);
        for (index, member) in self.members(class)?.iter().enumerate() {
            // A member of a type that is not known is never read.
            let Ok(ty) = member.ty else { continue };
            let is_plain = self.types.leaf(self.types.innermost(ty)).is_some();
            let is_moved_only =
                matches!(self.types[ty], Shape::Reference { is_rvalue: true, .. }) && kind == Special::Copy;
            if self.copies_only_variables(ty, kind)? {
                return Err(self
                    .unsupported("an implicit copy of a member that is copied from a reference that is not `const`"));
            }
            if is_moved_only || assigns && (ty.is_const() && is_plain || self.types.referent(ty).is_some()) {
                return Ok(Defaulted::Deleted);
            }
            let from = self.part(source, index)?;
            let part = match assigns {
                true => {
                    let to = self.part(target, index)?;
                    self.assign_part(to, from)?
                }
                false if self.types.referent(ty).is_some() => from,
                false => self.copy_part(ty, from)?,
            };
            is_trivial &= self.types.referent(ty).is_some()
                || matches!(self.node(part), Node::Load(_) | Node::Copy(_) | Node::Assign { .. });
            parts.push((index, part));
        }
        if is_trivial || self.class_body(class)?.is_union {
            return Ok(if is_trivial { Defaulted::Trivial } else { Defaulted::Deleted });
        }
        let (mut statements, mut initializer) = (Vec::new(), None);
        if assigns {
            statements.extend(parts.into_iter().map(|part| Stmt::new(at, StmtKind::Discard(part.1))));
            statements.push(Stmt::new(at, StmtKind::Return(Some(target))));
        } else {
            initializer = Some(self.prvalue(class, Node::Members(parts.into())));
        }
        let (statement, returns) =
            (Stmt::new(at, StmtKind::Block(statements)), self.functions[function].returns.clone()?);
        let locals = vec![Local { ty: param, at }];
        Ok(Defaulted::Memberwise(Rc::new(tree::Body {
            locals,
            params: 1,
            initializer,
            statement,
            named_result: None,
            returns,
        })))
    }

    /// Whether a class declares a kind of copy, and none of that kind that takes a constant.
    fn copies_only_variables(&mut self, ty: Ty, kind: Special) -> Result<bool> {
        let ty = self.types.innermost(ty);
        if !matches!(kind, Special::Copy | Special::CopyAssignment) || !self.types.is_class(ty) {
            return Ok(false);
        }
        let declared = self.declared_specials(ty)?;
        let mut taken =
            declared.iter().filter(|own| own.0 == kind).flat_map(|own| &self.functions[own.1].params[0].ty).peekable();
        Ok(taken.peek().is_some() && taken.all(|&ty| self.types.referent(ty).is_some_and(|to| !to.is_const())))
    }

    fn each_element(&mut self, array: Expr) -> Vec<Expr> {
        let Shape::Array(element, Length::Of(length)) = self.types[array.ty] else { return Vec::new() };
        let element = |this: &mut Self, index| {
            let index = this.number(Ty::LONG, index as i64);
            this.make(element.with(array.ty.qualifiers), array.category, Node::Index { array, index })
        };
        let count = if self.types.is_class(self.types.innermost(array.ty)) { length } else { length.min(1) };
        (0..count).map(|index| element(self, index)).collect()
    }

    /// Direct initialization from a glvalue of the same type, which may be an array.
    pub(super) fn copy_part(&mut self, ty: Ty, from: Expr) -> Result<Expr> {
        let Some(element) = self.types.item(ty) else {
            return if self.types.is_class(ty) {
                self.construct(ty, &[from], true, Users::Implicit)
            } else {
                self.rvalue(from)
            };
        };
        let mut copies = Vec::new();
        for from in self.each_element(from) {
            copies.push(self.nested(|this| this.copy_part(element, from))?);
            if matches!(self.node(copies[0]), Node::Load(_) | Node::Copy(_)) {
                copies.clear();
                break;
            }
        }
        Ok(self.prvalue(ty, if copies.is_empty() { Node::Copy(from) } else { Node::Elements(copies.into(), None) }))
    }

    fn assign_part(&mut self, target: Expr, source: Expr) -> Result<Expr> {
        if self.types.item(target.ty).is_none() {
            return self.assign(Kind::Assign, target, source, true);
        }
        let mut all = None;
        for (to, from) in self.each_element(target).into_iter().zip(self.each_element(source)) {
            let one = self.nested(|this| this.assign_part(to, from))?;
            if matches!(self.node(one), Node::Assign { .. }) {
                break;
            }
            all = Some(all.map_or(one, |earlier| self.make(one.ty, one.category, Node::Comma(earlier, one))));
        }
        Ok(all.unwrap_or_else(|| self.make(target.ty, Category::Lvalue, Node::Assign { source, target })))
    }

    /// The destructor that a class declares.
    pub(super) fn destructor(&mut self, ty: Ty) -> Result<Option<FunctionId>> {
        let declared = self.own_functions(ty, Kind::Destructor.symbol())?;
        declared.first().map(|&of| self.apart(|this| this.instance(of, &[]))).transpose()
    }

    /// What ends the life of an object, or of each element of an array, unless that is nothing.
    pub fn destruction(&mut self, ty: Ty) -> Result<Option<Rc<Destruction>>> {
        let ty = self.types.innermost(ty);
        let Some(class) = self.types.class(ty) else { return Ok(None) };
        if let Some(known) = &self.types.classes[class].specials.destruction {
            return Ok(known.clone());
        }
        let function = self.destructor(ty)?.filter(|&function| self.is_provided(self.functions[function].of));
        let (is_union, mut members) = (self.class_body(ty)?.is_union, Vec::new());
        for (index, member) in self.members(ty)?.iter().enumerate().rev().filter(|_| !is_union) {
            match &member.ty {
                &Ok(part) => members.extend(self.nested(|this| this.destruction(part))?.map(|_| index)),
                Err(failure) if failure.cause == Cause::Assertion => return Err(failure.clone()),
                Err(_) => {}
            }
        }
        let made = (function.is_some() || !members.is_empty()).then(|| Rc::new(Destruction { function, members }));
        Ok(self.types.classes[class].specials.destruction.insert(made).clone())
    }

    /// Whether each member that copies or moves a class is trivial or deleted, and one is not deleted.
    pub(super) fn copies_trivially(&mut self, ty: Ty) -> Result<bool> {
        let mut functions: Vec<_> = self.declared_specials(ty)?.iter().map(|own| own.1).collect();
        for of in [self.implicit(ty, Special::Copy, Special::Move)?, self.implicit_assignments(ty)?].concat() {
            functions.push(self.apart(|this| this.instance(of, &[]))?);
        }
        for function in functions {
            if self.is_provided(self.functions[function].of)
                || matches!(self.defaulted(function)?, Some(Defaulted::Memberwise(_)))
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
