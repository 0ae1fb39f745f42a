//! Casts.

use super::Sema;
use super::initialize::Init;
use super::sequence::Users;
use crate::cxx::failure::Result;
use crate::cxx::tree::{Category, Expr, Node};
use crate::cxx::types::{Shape, Ty};
use crate::lex::Kind;

impl Sema<'_> {
    /// A cast, by its keyword. `(` stands for C's, which is the first of the others that applies.
    pub(super) fn cast(&mut self, keyword: Kind, from: Expr, to: Ty) -> Result<Expr> {
        if self.types.has_hole(to) {
            return Err(self.dependent());
        }
        if self.purpose.is_substitution && self.is_misused(keyword, from, to) {
            return Err(self.mismatch(from, to));
        }
        let is_static = keyword == Kind::StaticCast && self.purpose.is_substitution;
        let is_scalar = |this: &Self, ty| this.types.element(ty).is_some();
        let tries_static = keyword != Kind::ReinterpretCast || is_scalar(self, to) && is_scalar(self, from.ty);
        let cast = match tries_static.then(|| self.static_cast(from, to, !is_static)).transpose()?.flatten() {
            Some(cast) => cast,
            None if is_static => return Err(self.mismatch(from, to)),
            None => self.reinterpret(from, to)?,
        };
        // A node of its own, so that it is no longer a name or a literal.
        Ok(self.result(to, Node::Relabel(cast)))
    }

    /// Whether `reinterpret_cast` or `const_cast` is asked for what only another cast does.
    fn is_misused(&mut self, keyword: Kind, from: Expr, to: Ty) -> bool {
        let source = self.types.decay(from.ty);
        let ends =
            self.types.pointee(source).zip(self.types.pointee(to)).or(self.types.referent(to).map(|to| (from.ty, to)));
        match (keyword, ends) {
            (Kind::ReinterpretCast, Some((from, to))) => !to.covers(from),
            (Kind::ReinterpretCast, None) => self.types.element(to).is_some_and(|element| {
                !source.is_like(to) && (self.types.pointee(source).is_none() || element.bytes() < 8)
            }),
            (Kind::ConstCast, _)
                if let Shape::Reference { is_rvalue, .. } = self.types[to]
                    && !(from.is_lvalue() || is_rvalue && (from.is_glvalue() || self.types.is_class(from.ty))) =>
            {
                true
            }
            (Kind::ConstCast, Some((mut from, mut to))) => {
                while let Some(inner) = self.types.pointee(from).zip(self.types.pointee(to)) {
                    (from, to) = inner;
                }
                !from.is_like(to)
            }
            (keyword, _) => keyword == Kind::ConstCast,
        }
    }

    fn static_cast(&mut self, from: Expr, to: Ty, drops_const: bool) -> Result<Option<Expr>> {
        let keeps_const = |from: Ty, to: Ty| drops_const || to.covers(from);
        if to.is_like(Ty::VOID) {
            let discarded = self.only_function(from)?;
            return Ok(Some(self.prvalue(to, Node::Convert(discarded))));
        }
        // An rvalue reference is bound to a copy of a bit field.
        let is_copied =
            matches!(self.types[to], Shape::Reference { is_rvalue: true, .. }) && self.bit_width(from).is_some();
        let from = if is_copied { self.rvalue(from)? } else { from };
        if let Shape::Reference { to: referent, is_rvalue } = self.types[to]
            && (from.is_lvalue() || is_rvalue && from.is_glvalue())
            && keeps_const(from.ty, referent)
            && self.bit_width(from).is_none()
        {
            if self.derives_from(from.ty, referent)? {
                return self.upcast(from, referent).map(Some);
            }
            if self.derives_from(referent, from.ty)? {
                return self.through_pointers(from, referent, Self::downcast).map(Some);
            }
        }
        if self.types.is_class(to)
            || matches!(self.node(from), Node::List(_))
            || self.sequence(from, to, Users::Explicit)?.is_some()
        {
            return self.initialize(to, Init::Direct(vec![from])).map(Some);
        }
        if self.types.is_class(from.ty) || self.types.leaf(to).is_none() {
            return Ok(None);
        }
        let value = self.rvalue(from)?;
        Ok(match (self.types.pointee(value.ty), self.types.pointee(to)) {
            (Some(source), Some(target)) if keeps_const(source, target) && source.space() == target.space() => {
                match () {
                    _ if self.types.is_function(target) => None,
                    _ if source.is_like(Ty::VOID) => Some(self.prvalue(to, Node::Convert(value))),
                    _ if self.derives_from(source, target)? => Some(self.convert_scalar(value, to)?),
                    _ if self.derives_from(target, source)? => Some(self.downcast(value, to)?),
                    _ => None,
                }
            }
            _ if self.types.element(value.ty).is_some() && self.types.element(to).is_some()
                || value.ty.is_like(Ty::NULL) && to.is_like(Ty::BOOL) =>
            {
                Some(self.prvalue(to, Node::Convert(value)))
            }
            _ => None,
        })
    }

    fn downcast(&mut self, pointer: Expr, to: Ty) -> Result<Expr> {
        let [base, derived] = [pointer.ty, to].map(|ty| self.types.pointee(ty).expect("it is a pointer"));
        let bytes = self.base_offset(derived, base)?;
        self.adjusted(pointer, to, derived, -bytes)
    }

    /// Casts a glvalue by casting its address.
    fn through_pointers(
        &mut self,
        object: Expr,
        to: Ty,
        cast: fn(&mut Self, Expr, Ty) -> Result<Expr>,
    ) -> Result<Expr> {
        let to = if to.space() == 0 { to.with(object.ty.space()) } else { to };
        let (source, target) = (self.types.pointer(object.ty), self.types.pointer(to));
        let address = self.prvalue(source, Node::Address(object));
        let address = cast(self, address, target)?;
        Ok(self.lvalue(to, Node::Deref(address)))
    }

    fn reinterpret(&mut self, from: Expr, to: Ty) -> Result<Expr> {
        if let Some(referent) = self.types.referent(to) {
            let object = self.only_function(from)?;
            let object = if self.types.is_class(object.ty) { self.materialize(object) } else { object };
            // A C cast of a temporary to its base is a `static_cast` first, whatever `const` it drops.
            if from.category == Category::Prvalue && self.derives_from(object.ty, referent)? {
                return self.upcast(object, referent);
            }
            if object.category == Category::Prvalue || self.bit_width(object).is_some() {
                return Err(self.mismatch(from, to));
            }
            return self.through_pointers(object, referent, Self::reinterpret);
        }
        let value = self.rvalue(from)?;
        let [source, target] = [value.ty, to].map(|ty| self.types.pointee(ty));
        let is_integer = |ty| self.types.element(ty).is_some_and(|element| element.is_integer());
        let is_valid = match (source, target) {
            (Some(_), Some(_)) => true,
            (None, Some(_)) => is_integer(value.ty) || value.ty.is_like(Ty::BOOL),
            (_, None) => {
                (source.is_some() || value.ty.is_like(Ty::NULL))
                    && is_integer(to)
                    && !matches!(self.types[to], Shape::Enum(..))
            }
        };
        let loses_bits = self.types.element(to).is_some_and(|element| element.bytes() < 8);
        if !is_valid || loses_bits && self.purpose.is_substitution {
            return Err(self.mismatch(from, to));
        }
        Ok(self.prvalue(to, Node::Convert(value)))
    }
}
