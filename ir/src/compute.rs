//! The attributes of the ops that compute on lanes, and the types that each allows.

use crate::{Element, Width};

attribute! {
    /// An operation on each pair of lanes. Integers wrap; floats round to nearest even and keep subnormals.
    BinaryOp {
        Add = "add",
        Sub = "sub",
        Mul = "mul",
        /// Integers divide toward zero, and a zero divisor gives all ones.
        Div = "div",
        /// NaN wins, and -0 is below +0.
        Min = "min",
        /// NaN wins, and -0 is below +0.
        Max = "max",
        And = "and",
        Or = "or",
        Xor = "xor",
        /// The count is unsigned, and the width or more gives 0. Below that, a signed type keeps its sign bit.
        Shl = "shl",
        /// The count is unsigned, and the width or more shifts everything out. Arithmetic if the type is signed.
        Shr = "shr",
        /// Clamped to the type.
        AddSaturating = "add_sat",
        /// Clamped to the type.
        SubSaturating = "sub_sat",
        /// Clamped to the type.
        MulSaturating = "mul_sat",
        /// The upper half of the product.
        MulHigh = "mul_high",
    }
}

attribute! {
    /// An operation on each lane.
    UnaryOp {
        /// On a float it only clears the sign bit.
        Abs = "abs",
        /// On a float it only flips the sign bit.
        Neg = "neg",
        /// Correctly rounded.
        Sqrt = "sqrt",
        /// Within 1 ulp, by the steps of [`exp`](crate::exp).
        Exp = "exp",
        /// As `exp` and then `flush`, by the fewer steps of [`exp_flushing`](crate::exp_flushing).
        ExpFlushing = "exp_flushing",
        /// Within 1 ulp, by the steps of [`ln`](crate::ln).
        Ln = "ln",
        /// A subnormal becomes zero of its sign. Other bits stay.
        Flush = "flush",
        /// An infinity becomes the greatest value of its sign, and NaN becomes +0.
        Saturate = "saturate",
    }
}

attribute! {
    /// A comparison. Only `ne` holds for NaN, and -0 equals +0.
    Relation {
        Eq = "eq",
        Ne = "ne",
        Lt = "lt",
        Le = "le",
        Gt = "gt",
        Ge = "ge",
    }
}

attribute! {
    /// Which neighbour an inexact value becomes: the vendor's `RoundMode`.
    Rounding {
        /// The nearest, with ties to even.
        Even = "even",
        /// The nearest, with ties away from zero.
        Away = "away",
        Floor = "floor",
        Ceil = "ceil",
        Trunc = "trunc",
        /// Toward zero, then the last bit is set if anything was lost.
        Odd = "odd",
        /// The vendor's mode for `hif8`. Away from 1, it goes up if the dropped bits reach the source's low bits.
        Hybrid = "hybrid",
    }
}

attribute! {
    /// What a cast does with a value that its result cannot hold.
    Overflow {
        /// An integer keeps its low bits, and a float follows IEEE 754.
        Plain = "plain",
        /// It is clamped, and NaN becomes 0.
        Saturate = "saturate",
        /// It is clamped, and NaN stays.
        SaturateKeepingNan = "saturate_keeping_nan",
    }
}

attribute! {
    /// How a reduction combines lanes.
    Reduction {
        /// Neighbours are added, level by level. A 16-bit integer sum has 32 bits.
        Sum = "sum",
        Min = "min",
        Max = "max",
    }
}

attribute! {
    /// The lanes that give one result of a reduction. Results lie side by side from lane 0, and zeros follow.
    Group {
        /// After a minimum or a maximum, lane 1 is the number of the first active lane that holds it, or 0.
        Register = "register",
        Block = "block",
        Pair = "pair",
    }
}

attribute! {
    /// Which values a bin of a histogram counts.
    Tally {
        Equal = "equal",
        AtMost = "at_most",
    }
}

impl Element {
    /// Whether vectors of it can be added and compared.
    pub const fn is_arithmetic(self) -> bool {
        self.is_integer() || matches!(self, Element::F16 | Element::Bf16 | Element::F32)
    }

    const fn is_f16_or_f32(self) -> bool {
        matches!(self, Element::F16 | Element::F32)
    }

    /// Whether two of it share a byte.
    pub const fn is_nibble(self) -> bool {
        matches!(self, Element::S4 | Element::E2m1 | Element::E1m2)
    }
}

impl BinaryOp {
    pub(crate) fn allows(self, element: Element) -> bool {
        use BinaryOp::*;
        let (is_integer, width) = (element.is_integer(), element.width());
        match self {
            Add | Sub | Min | Max => element.is_arithmetic(),
            Mul => element.is_arithmetic() && width != Width::B8,
            Div => is_integer && width != Width::B8 || element.is_f16_or_f32(),
            And | Or | Xor => is_integer && !element.is_signed(),
            Shl | Shr => is_integer,
            AddSaturating | SubSaturating => is_integer && width != Width::B64,
            MulSaturating => is_integer && matches!(width, Width::B16 | Width::B32),
            MulHigh => is_integer && width == Width::B32,
        }
    }
}

impl UnaryOp {
    pub(crate) fn allows(self, element: Element) -> bool {
        match self {
            UnaryOp::Abs | UnaryOp::Neg => element.is_signed() || element.is_f16_or_f32(),
            UnaryOp::Sqrt | UnaryOp::Exp | UnaryOp::Ln | UnaryOp::Flush => element.is_f16_or_f32(),
            UnaryOp::ExpFlushing => element == Element::F32,
            UnaryOp::Saturate => element == Element::F16,
        }
    }
}

impl Reduction {
    pub(crate) fn allows(self, group: Group, element: Element) -> bool {
        match group {
            _ if element.is_f16_or_f32() => group != Group::Pair || self == Reduction::Sum,
            Group::Register => element.is_integer() && element.width() != Width::B8,
            Group::Block => element.is_integer() && matches!(element.width(), Width::B16 | Width::B32),
            Group::Pair => false,
        }
    }
}

/// The choices that a cast between two types has. The first of each is the one for a pair that has no use for it.
#[derive(Clone, Copy, Debug)]
pub struct CastPair {
    /// The width of a lane of the op. The narrower side lies in its low bits: one element, or two of 4 bits.
    pub lane: Width,
    /// How it may round.
    pub roundings: &'static [Rounding],
    /// What it may do on overflow.
    pub overflows: &'static [Overflow],
}

impl CastPair {
    /// The choices, if the vendor has this cast.
    pub fn of(from: Element, to: Element) -> Option<CastPair> {
        use Element::*;
        use Overflow::*;
        use Rounding::*;
        const EXACT: &[Rounding] = &[Even];
        const FIVE: &[Rounding] = &[Even, Away, Floor, Ceil, Trunc];
        const CHOSEN: &[Overflow] = &[Plain, Saturate];
        let (roundings, overflows): (&[Rounding], &[Overflow]) = match (from, to) {
            (S4, S16 | F16 | Bf16) | (S8, S16 | S32 | F16) | (U8, U16 | U32 | F16) | (S16, S32 | F32) => {
                (EXACT, &[Plain])
            }
            (U16, U32) | (S32, S64) | (F16 | Bf16 | E4m3 | E5m2 | Hif8, F32) | (Hif8, F16) => (EXACT, &[Plain]),
            (E2m1 | E1m2 | E8m0, Bf16) | (Bf16, E8m0) => (EXACT, &[Plain]),
            (S16, U32) => (EXACT, &[Saturate]),
            (S16, S4 | U8) | (U16, U8) | (S32 | U32, U8 | S16 | U16) | (S64, S32) => (EXACT, CHOSEN),
            (S16, F16) | (S32 | S64, F32) | (F16, Bf16) => (FIVE, &[Plain]),
            (F16, S32) | (Bf16, E2m1 | E1m2) => (FIVE, &[Saturate]),
            (F16, S4 | S8 | U8 | S16) | (Bf16, S32 | F16) | (F32, S16 | S32 | S64 | Bf16) => (FIVE, CHOSEN),
            (F32, F16) => (&[Even, Away, Floor, Ceil, Trunc, Odd], CHOSEN),
            (F32, E4m3 | E5m2) => (EXACT, &[Plain, Saturate, SaturateKeepingNan]),
            (F32 | F16, Hif8) => (&[Away, Hybrid], CHOSEN),
            _ => return None,
        };
        let lane = if from.is_nibble() || to.is_nibble() { Width::B32 } else { from.width().max(to.width()) };
        Some(CastPair { lane, roundings, overflows })
    }
}
