//! What is true of a scalar in every run. It lets most wraps and range checks fold away.

use vfjit_ir::{DivideOp, Element, IntOp};

use super::Prim;

#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub min: i64,
    pub max: i64,
    /// At least this many low bits are clear.
    pub low_zeros: u32,
}

impl Default for Facts {
    fn default() -> Facts {
        Facts { min: i64::MIN, max: i64::MAX, low_zeros: 0 }
    }
}

impl Facts {
    pub fn of_type(element: Element) -> Facts {
        let bits = element.width().bits();
        let min = if element.is_signed() { -1 << (bits - 1) } else { 0 };
        Facts::between(min, min + (1 << bits) - 1)
    }

    /// The facts of a primitive's result, from those of its operands.
    pub fn of(prim: Prim, operands: &[Facts]) -> Facts {
        match (prim, operands) {
            (Prim::Const(value), _) => Facts { min: value, max: value, low_zeros: value.trailing_zeros() },
            (Prim::Wrap(element) | Prim::ReadOnly(element, _) | Prim::LoadScalar(element, _), _) => {
                let low_zeros = if matches!(prim, Prim::Wrap(_)) { operands[0].low_zeros } else { 0 };
                Facts { low_zeros, ..Facts::of_type(element) }
            }
            (Prim::CountOnes, &[bits]) if bits.min >= 0 => Facts::between(0, (64 - bits.max.leading_zeros()).into()),
            (Prim::CountOnes, _) => Facts::between(0, 64),
            (Prim::ExtractBits(places), _) => Facts::between(0, (1 << places.count_ones()) - 1),
            (Prim::Choose, &[_, a, b]) => {
                Facts { min: a.min.min(b.min), max: a.max.max(b.max), low_zeros: a.low_zeros.min(b.low_zeros) }
            }
            (Prim::Int(op), &[a, b]) => {
                let low_zeros = match op {
                    IntOp::Add | IntOp::Sub | IntOp::Or | IntOp::Min | IntOp::Max => a.low_zeros.min(b.low_zeros),
                    IntOp::And => a.low_zeros.max(b.low_zeros),
                    IntOp::Mul => (a.low_zeros + b.low_zeros).min(64),
                    _ => 0,
                };
                Facts { low_zeros, ..Facts::range(op, a, b) }
            }
            (Prim::Divide(DivideOp::QuotientUnsigned | DivideOp::RemainderUnsigned), &[a, _]) if a.min >= 0 => {
                Facts::between(0, a.max.into())
            }
            _ => Facts::default(),
        }
    }

    pub fn is_within(self, other: Facts) -> bool {
        other.min <= self.min && self.max <= other.max
    }

    /// Nothing is known of a result that may have wrapped.
    fn between(min: i128, max: i128) -> Facts {
        match (min.try_into(), max.try_into()) {
            (Ok(min), Ok(max)) => Facts { min, max, low_zeros: 0 },
            _ => Facts::default(),
        }
    }

    fn range(op: IntOp, a: Facts, b: Facts) -> Facts {
        let [a0, a1, b0, b1] = [a.min, a.max, b.min, b.max].map(i128::from);
        let naturals = a0 >= 0 && b0 >= 0;
        let truth = |always: bool, never: bool| Facts::between(always.into(), (!never).into());
        match op {
            IntOp::Add => Facts::between(a0 + b0, a1 + b1),
            IntOp::Sub => Facts::between(a0 - b1, a1 - b0),
            IntOp::Mul => {
                let corners = [a0 * b0, a0 * b1, a1 * b0, a1 * b1];
                Facts::between(
                    corners.into_iter().fold(i128::MAX, i128::min),
                    corners.into_iter().fold(i128::MIN, i128::max),
                )
            }
            IntOp::And if b0 >= 0 => Facts::between(0, b1),
            IntOp::Or | IntOp::Xor if naturals => Facts::between(0, a1 + b1),
            IntOp::ShrSigned if b0 == b1 => Facts::between(a0 >> (b0 & 63), a1 >> (b0 & 63)),
            IntOp::ShrUnsigned if b0 == b1 && a0 >= 0 => Facts::between(a0 >> (b0 & 63), a1 >> (b0 & 63)),
            IntOp::Min => Facts::between(a0.min(b0), a1.min(b1)),
            IntOp::Max => Facts::between(a0.max(b0), a1.max(b1)),
            IntOp::Eq => truth(false, a1 < b0 || b1 < a0),
            IntOp::Ne => truth(a1 < b0 || b1 < a0, false),
            IntOp::LtSigned => truth(a1 < b0, a0 >= b1),
            IntOp::LeSigned => truth(a1 <= b0, a0 > b1),
            IntOp::LtUnsigned | IntOp::LeUnsigned => truth(false, false),
            _ => Facts::default(),
        }
    }
}
