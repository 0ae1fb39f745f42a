//! Scalar operations. A scalar is 64 bits: an integer extended as its type says, or the bits of a float.

use crate::float::Number;
use crate::{Format, Op};

attribute! {
    /// An operation on two 64-bit integers that cannot fail. Results wrap; comparisons give 0 or 1.
    IntOp {
        Add = "add",
        Sub = "sub",
        /// The wrapped difference, or 0 if that is negative. It counts down what `UpdateMask` has left.
        SubFloor = "sub_floor",
        Mul = "mul",
        And = "and",
        Or = "or",
        Xor = "xor",
        /// Like the other shifts, it takes the count modulo 64.
        Shl = "shl",
        ShrSigned = "shr_s",
        ShrUnsigned = "shr_u",
        /// Of signed values.
        Min = "min",
        /// Of signed values.
        Max = "max",
        Eq = "eq",
        Ne = "ne",
        LtSigned = "lt_s",
        LeSigned = "le_s",
        LtUnsigned = "lt_u",
        LeUnsigned = "le_u",
    }
}

impl IntOp {
    /// The result.
    #[inline(always)]
    pub fn apply(self, a: i64, b: i64) -> i64 {
        match self {
            IntOp::Add => a.wrapping_add(b),
            IntOp::Sub => a.wrapping_sub(b),
            IntOp::SubFloor => a.wrapping_sub(b).max(0),
            IntOp::Mul => a.wrapping_mul(b),
            IntOp::And => a & b,
            IntOp::Or => a | b,
            IntOp::Xor => a ^ b,
            IntOp::Shl => a.wrapping_shl(b as u32),
            IntOp::ShrSigned => a.wrapping_shr(b as u32),
            IntOp::ShrUnsigned => (a as u64).wrapping_shr(b as u32) as i64,
            IntOp::Min => a.min(b),
            IntOp::Max => a.max(b),
            IntOp::Eq => (a == b).into(),
            IntOp::Ne => (a != b).into(),
            IntOp::LtSigned => (a < b).into(),
            IntOp::LeSigned => (a <= b).into(),
            IntOp::LtUnsigned => ((a as u64) < b as u64).into(),
            IntOp::LeUnsigned => (a as u64 <= b as u64).into(),
        }
    }
}

attribute! {
    /// A division of 64-bit integers, toward zero. The least integer over -1 wraps.
    DivideOp {
        QuotientSigned = "quotient_s",
        QuotientUnsigned = "quotient_u",
        RemainderSigned = "remainder_s",
        RemainderUnsigned = "remainder_u",
    }
}

impl DivideOp {
    /// The result, or `None` if `b` is 0.
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        (b != 0).then(|| match self {
            DivideOp::QuotientSigned => a.wrapping_div(b),
            DivideOp::QuotientUnsigned => (a as u64 / b as u64) as i64,
            DivideOp::RemainderSigned => a.wrapping_rem(b),
            DivideOp::RemainderUnsigned => (a as u64 % b as u64) as i64,
        })
    }
}

attribute! {
    /// An IEEE 754 operation on two scalar floats, rounded to nearest even. Comparisons give 0 or 1.
    FloatOp {
        Add = "add",
        Sub = "sub",
        Mul = "mul",
        Div = "div",
        Eq = "eq",
        Lt = "lt",
        Le = "le",
    }
}

impl FloatOp {
    /// A double has over twice the precision of a narrower format, so rounding through it is rounding once.
    fn apply(self, format: Format, a: i64, b: i64) -> i64 {
        let (a, b) = (format.to_f64(a as u64), format.to_f64(b as u64));
        let result = match self {
            FloatOp::Add => a + b,
            FloatOp::Sub => a - b,
            FloatOp::Mul => a * b,
            FloatOp::Div => a / b,
            FloatOp::Eq => return (a == b).into(),
            FloatOp::Lt => return (a < b).into(),
            FloatOp::Le => return (a <= b).into(),
        };
        format.nearest(result) as i64
    }
}

impl Op {
    /// The result of an op from scalars to a scalar. `None` for any other op, and for a division by zero.
    pub fn apply_to_scalars(self, operands: &[i64]) -> Option<i64> {
        match (self, operands) {
            (Op::Int(op), &[a, b]) => Some(op.apply(a, b)),
            (Op::Divide(op), &[a, b]) => op.apply(a, b),
            (Op::Wrap(element), &[bits]) => Some(element.wrap(bits)),
            (Op::Choose, &[condition, a, b]) => Some(if condition != 0 { a } else { b }),
            (Op::Float(op, element), &[a, b]) => Some(op.apply(element.format()?, a, b)),
            (Op::Convert(from, to), &[scalar]) => Some(Number::of_scalar(from, scalar).to_scalar(to)),
            _ => None,
        }
    }
}
