//! The built-in operators on numbers and pointers.

use vfjit_ir::{Element, Width};

use super::Sema;
use crate::cxx::failure::Result;
use crate::cxx::tree::{Expr, Node};
use crate::cxx::types::{Shape, Ty};
use crate::lex::Kind::{self, *};

pub fn compares(operator: Kind) -> bool {
    matches!(operator, Equal | NotEqual | Less | Greater | LessEqual | GreaterEqual)
}

impl Sema<'_> {
    /// The type that arithmetic on this one is done in.
    pub fn promoted_type(&self, ty: Ty) -> Ty {
        match (self.types[ty], self.types.element(ty)) {
            (Shape::Enum(index), _) if self.types.enums[index].is_fixed => {
                self.promoted_type(self.types.enums[index].underlying)
            }
            (_, Some(element)) if element == Element::Bool || element.is_integer() && element.width() < Width::B32 => {
                Ty::INT
            }
            (Shape::Twin(_), Some(element)) if element.width() == Width::B64 => ty.unqualified(),
            (_, Some(element)) => Ty::number(element),
            _ => ty,
        }
    }

    /// The same for an operand, which may be a bit field.
    pub(super) fn promoted(&mut self, operand: Expr) -> Ty {
        let is_signed = self.types.element(operand.ty).is_some_and(Element::is_signed);
        match self.bit_width(operand).filter(|_| self.types.number(operand.ty).is_some()) {
            Some(width) if width < 32 || width == 32 && is_signed => Ty::INT,
            Some(32) => Ty::UNSIGNED,
            _ => self.promoted_type(operand.ty),
        }
    }

    /// The usual arithmetic conversions.
    pub(super) fn common_type(&mut self, a: Expr, b: Expr) -> Ty {
        let both = [self.promoted(a), self.promoted(b)];
        let element = |ty| self.types.element(ty).expect("it is a number");
        let ty = std::cmp::max_by_key(both[0], both[1], |&ty| {
            (element(ty).is_float(), element(ty).width(), !element(ty).is_signed())
        });
        let has_long_long = both.iter().any(|&ty| ty == Ty::LONG_LONG || ty == Ty::UNSIGNED_LONG_LONG);
        match element(ty) {
            Element::S64 if has_long_long => Ty::LONG_LONG,
            Element::U64 if has_long_long => Ty::UNSIGNED_LONG_LONG,
            _ => ty,
        }
    }

    /// An operator on two prvalues, if it applies to their types.
    pub(super) fn scalar_binary(&mut self, operator: Kind, a: Expr, b: Expr) -> Result<Option<Expr>> {
        let is_alike = compares(operator) && a.ty == b.ty;
        let are_numbers = [a, b]
            .iter()
            .all(|one| if is_alike { self.types.element(one.ty) } else { self.types.arithmetic(one.ty) }.is_some());
        if !are_numbers {
            return self.pointer_binary(operator, a, b);
        }
        let is_shift = matches!(operator, ShiftLeft | ShiftRight);
        if (is_shift || matches!(operator, Percent | And | Or | Caret))
            && !(self.types.is_integral(a.ty) && self.types.is_integral(b.ty))
        {
            return Ok(None);
        }
        if let Some(count) = self.ratio_of_sizes(a, b).filter(|_| operator == Slash) {
            return count.map(|count| Some(self.number(Ty::SIZE, count as i64)));
        }
        let ty = if is_shift { self.promoted(a) } else { self.common_type(a, b) };
        let (a, b) = (self.convert_scalar(a, ty)?, if is_shift { b } else { self.convert_scalar(b, ty)? });
        Ok(Some(self.prvalue(if compares(operator) { Ty::BOOL } else { ty }, Node::Binary(operator, a, b))))
    }

    /// The length of an array, as in `sizeof(tensors) / sizeof(tensors[0])`, where neither size is known.
    fn ratio_of_sizes(&mut self, a: Expr, b: Expr) -> Option<Result<usize>> {
        let (&whole, &part) = self.unknown_sizes.get(&a.node).zip(self.unknown_sizes.get(&b.node))?;
        let is_part = std::iter::successors(Some(whole), |&ty| self.types.item(ty)).any(|ty| ty.is_like(part));
        is_part.then(|| Ok(self.extent(whole)?.size / self.extent(part)?.size.max(1)))
    }

    fn pointer_binary(&mut self, operator: Kind, a: Expr, b: Expr) -> Result<Option<Expr>> {
        let (pointees, counts) =
            ([a, b].map(|one| self.types.pointee(one.ty)), [a, b].map(|one| self.types.is_integral(one.ty)));
        Ok(match (operator, pointees) {
            (Plus | Minus, [Some(_), None]) if counts[1] => {
                Some(self.offset(a, b, if operator == Plus { 1 } else { -1 })?)
            }
            (Plus, [None, Some(_)]) if counts[0] => Some(self.offset(b, a, 1)?),
            (Minus, [Some(x), Some(y)]) if x.without(Ty::CV) == y.without(Ty::CV) => {
                let scale = self.step_of(x)?;
                Some(self.prvalue(Ty::LONG, Node::Difference { pointers: [a, b], scale }))
            }
            (Less | Greater | LessEqual | GreaterEqual, [None, _] | [_, None]) if self.purpose.is_substitution => None,
            _ if compares(operator)
                && let Some(ty) = self.composite_pointer(a, b)? =>
            {
                let (a, b) = (self.convert_scalar(a, ty)?, self.convert_scalar(b, ty)?);
                Some(self.prvalue(Ty::BOOL, Node::Binary(operator, a, b)))
            }
            _ => None,
        })
    }

    /// How far a pointer moves in one step. As compilers allow, one to `void` moves by bytes.
    fn step_of(&mut self, pointee: Ty) -> Result<i64> {
        if pointee.is_like(Ty::VOID) && !self.purpose.is_substitution {
            return Ok(1);
        }
        if pointee.space() != 0 {
            self.require_true_layout(pointee)?;
        }
        Ok(self.extent(pointee)?.size as i64)
    }

    pub(super) fn offset(&mut self, pointer: Expr, count: Expr, direction: i64) -> Result<Expr> {
        let scale = direction * self.step_of(self.types.pointee(pointer.ty).expect("it is a pointer"))?;
        Ok(self.prvalue(pointer.ty, Node::Offset { pointer, count, scale }))
    }

    /// The type that two pointers, or null pointers, both convert to.
    pub(super) fn composite_pointer(&mut self, a: Expr, b: Expr) -> Result<Option<Ty>> {
        match [a, b].map(|one| self.types.pointee(one.ty)) {
            [None, None] => Ok((self.is_null_pointer(a) && self.is_null_pointer(b)).then_some(Ty::NULL)),
            [Some(_), None] => Ok(self.is_null_pointer(b).then_some(a.ty)),
            [None, Some(_)] => Ok(self.is_null_pointer(a).then_some(b.ty)),
            [Some(x), Some(y)] if x.space() != y.space() => Ok(None),
            [Some(x), Some(y)] => {
                let common = match () {
                    _ if x.is_like(Ty::VOID) || self.derives_from(y, x)? => Some(x),
                    _ if y.is_like(Ty::VOID) || self.derives_from(x, y)? => Some(y),
                    _ => self.combined_qualifiers(x, y).map(|ty| ty.with(Ty::CONST)),
                };
                Ok(common.map(|to| self.types.pointer(to.with(x.qualifiers | y.qualifiers))))
            }
        }
    }

    /// A pointer type with the qualifiers of two that differ in nothing else.
    fn combined_qualifiers(&mut self, a: Ty, b: Ty) -> Option<Ty> {
        let (x, y) = self.types.pointee(a).zip(self.types.pointee(b))?;
        let inner = if x.is_like(y) { x } else { self.combined_qualifiers(x, y)?.with(Ty::CONST) };
        Some(self.types.pointer(inner.with(x.qualifiers | y.qualifiers)))
    }

    /// `+`, `-` or `~` on a prvalue, if it applies to its type.
    pub(super) fn scalar_unary(&mut self, operator: Kind, operand: Expr) -> Result<Option<Expr>> {
        let Some(element) = self.types.arithmetic(operand.ty) else {
            return Ok((operator == Plus && self.types.pointee(operand.ty).is_some())
                .then(|| self.prvalue(operand.ty, Node::Relabel(operand))));
        };
        let ty = self.promoted(operand);
        let value = self.convert_scalar(operand, ty)?;
        let node = match operator {
            Plus => Node::Relabel(value),
            Minus if element.is_float() => Node::Negate(value),
            Minus => Node::Binary(Minus, self.number(ty, 0), value),
            _ if !self.types.is_integral(ty) => return Ok(None),
            _ => Node::Binary(
                Caret,
                value,
                self.number(ty, self.types.element(ty).map_or(-1, |element| element.wrap(-1))),
            ),
        };
        Ok(Some(self.prvalue(ty, node)))
    }
}
