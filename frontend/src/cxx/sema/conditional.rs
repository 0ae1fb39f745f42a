//! The type and the category of `?:`.

use super::Sema;
use super::sequence::Users;
use crate::cxx::failure::Result;
use crate::cxx::tree::{Category, Expr, Node};
use crate::cxx::types::Ty;
use crate::lex::Kind;

impl Sema<'_> {
    pub(super) fn choice(&mut self, condition: Expr, then: Expr, otherwise: Expr) -> Result<Expr> {
        let (mut a, mut b) = (self.only_function(then)?, self.only_function(otherwise)?);
        let has_class = self.types.is_class(a.ty) || self.types.is_class(b.ty);
        if a.ty != b.ty && (has_class || a.ty.is_like(b.ty) && a.is_glvalue() && a.category == b.category) {
            match (self.target_for(a, b)?, self.target_for(b, a)?) {
                (Some(ty), None) => a = self.convert_operand(a, ty)?,
                (None, Some(ty)) => b = self.convert_operand(b, ty)?,
                (Some(_), Some(_)) if !a.ty.is_like(b.ty) => return Err(self.inapplicable(Kind::Question, &[a, b])),
                _ => {}
            }
        }
        let has_bit_field = self.bit_width(a).or(self.bit_width(b)).is_some();
        let is_same = a.ty.without(Ty::SPACES) == b.ty.without(Ty::SPACES);
        if is_same && a.is_glvalue() && a.category == b.category && !has_bit_field {
            let ty = if a.ty == b.ty { a.ty } else { a.ty.without(Ty::SPACES) };
            return Ok(self.make(ty, a.category, Node::Conditional { condition, then: a, otherwise: b }));
        }
        let ty = if is_same && (has_class || a.ty.is_like(Ty::VOID)) {
            a.ty.without(Ty::SPACES)
        } else {
            // A class that is still there goes through a built-in operator, which takes promoted numbers.
            let promotes = self.types.is_class(a.ty) || self.types.is_class(b.ty);
            (a, b) = (self.scalar_operand(a)?, self.scalar_operand(b)?);
            match [a, b].map(|operand| self.types.arithmetic(operand.ty)) {
                [Some(_), Some(_)] if promotes || a.ty != b.ty => self.common_type(a, b),
                _ if a.ty == b.ty && self.types.leaf(a.ty).is_some() => a.ty,
                _ => self
                    .composite_pointer(a, b)?
                    .ok_or_else(|| self.inapplicable(Kind::Question, &[then, otherwise]))?,
            }
        };
        let mut converted =
            |operand| if ty.is_like(Ty::VOID) { Ok(operand) } else { self.convert(operand, ty, Users::Implicit) };
        let (then, otherwise) = (converted(a)?, converted(b)?);
        Ok(self.prvalue(ty, Node::Conditional { condition, then, otherwise }))
    }

    /// The type that one operand converts to in order to match the other, if it does.
    fn target_for(&mut self, from: Expr, other: Expr) -> Result<Option<Ty>> {
        if other.is_glvalue() {
            let (referent, is_rvalue) = (other.ty.without(Ty::SPACES), other.category == Category::Xvalue);
            let reference = self.types.reference(referent, is_rvalue);
            let binds = match self.derives_from(from.ty, referent)? {
                true => from.is_lvalue() != is_rvalue && referent.covers(from.ty),
                false => self.user_sequence(from, reference, Users::Implicit)?.is_some(),
            };
            if binds {
                return Ok(Some(reference));
            }
        }
        if self.types.is_class(from.ty)
            && (self.derives_from(from.ty, other.ty)? || self.derives_from(other.ty, from.ty)?)
        {
            return Ok((self.derives_from(from.ty, other.ty)? && other.ty.covers(from.ty))
                .then_some(other.ty.without(Ty::SPACES)));
        }
        let value = self.types.decay(other.ty);
        let has_class = self.types.is_class(from.ty) || self.types.is_class(value);
        Ok((has_class && self.sequence(from, value, Users::Implicit)?.is_some()).then_some(value))
    }

    fn convert_operand(&mut self, operand: Expr, to: Ty) -> Result<Expr> {
        let converted = self.convert(operand, to, Users::Implicit)?;
        Ok(if self.types.referent(to).is_some() { self.result(to, Node::Relabel(converted)) } else { converted })
    }
}
