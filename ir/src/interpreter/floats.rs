//! The meaning of the ops on one float lane.
//!
//! A 16-bit float is computed in `f32`, which has over twice its precision. For `+`, `-`, `*`, `/` and the square root,
//! rounding through it is rounding once.

use std::cmp::{Ordering, max_by, min_by};

use crate::float::Rules;
use crate::{BinaryOp, Element, Format, Overflow, Rounding, Steps, UnaryOp, exp, exp_flushing, ln};

fn format(element: Element) -> Format {
    element.format().expect("the op is on floats")
}

#[inline]
fn value(element: Element, bits: u64) -> f32 {
    f32::from_bits(match element {
        Element::F32 => bits,
        _ => Format::F32.round(format(element).decode(bits), Rules::NEAREST),
    } as u32)
}

#[inline]
fn rounded(element: Element, value: f32) -> u64 {
    match element {
        Element::F32 if !value.is_nan() => value.to_bits().into(),
        _ => format(element).round(Format::F32.decode(value.to_bits().into()), Rules::NEAREST),
    }
}

#[inline(always)]
pub(super) fn binary(op: BinaryOp, element: Element, a: u64, b: u64) -> u64 {
    let (x, y) = (value(element, a), value(element, b));
    let result = match op {
        BinaryOp::Add => x + y,
        BinaryOp::Sub => x - y,
        BinaryOp::Mul => x * y,
        BinaryOp::Div => x / y,
        BinaryOp::Min | BinaryOp::Max if x.is_nan() || y.is_nan() => f32::NAN,
        BinaryOp::Min => min_by(x, y, f32::total_cmp),
        BinaryOp::Max => max_by(x, y, f32::total_cmp),
        _ => unreachable!("`{op}` takes no float"),
    };
    rounded(element, result)
}

pub(super) fn unary(op: UnaryOp, element: Element, bits: u64) -> u64 {
    let (format, x) = (format(element), value(element, bits));
    match op {
        UnaryOp::Abs => bits & !format.sign(),
        UnaryOp::Neg => bits ^ format.sign(),
        UnaryOp::Sqrt => rounded(element, x.sqrt()),
        UnaryOp::Exp => rounded(element, exp(&mut OneLane, x)),
        UnaryOp::ExpFlushing => rounded(element, exp_flushing(&mut OneLane, x)),
        UnaryOp::Ln => rounded(element, ln(&mut OneLane, x)),
        UnaryOp::Flush if format.is_subnormal(bits) => bits & format.sign(),
        UnaryOp::Flush => bits,
        UnaryOp::Saturate => format.round(format.decode(bits), Rules::new(Rounding::Even, Overflow::Saturate)),
    }
}

pub(super) fn fma(element: Element, operands: [u64; 3]) -> u64 {
    let [a, b, c] = operands.map(|bits| value(element, bits));
    if element == Element::F32 {
        return rounded(element, a.mul_add(b, c));
    }
    // The product is exact. The sum is rounded to odd, with the help of its exact error, so that it is no false tie.
    let (product, addend) = (f64::from(a) * f64::from(b), f64::from(c));
    let sum = product + addend;
    let of_addend = sum - product;
    let error = (product - (sum - of_addend)) + (addend - of_addend);
    format(element).nearest(match error.partial_cmp(&0.0) {
        _ if sum.to_bits() % 2 == 1 => sum,
        Some(Ordering::Greater) => sum.next_up(),
        Some(Ordering::Less) => sum.next_down(),
        _ => sum,
    })
}

pub(super) fn whole(element: Element, rounding: Rounding, bits: u64) -> u64 {
    let format = format(element);
    format.round(format.decode(bits).whole(rounding), Rules::NEAREST)
}

pub(super) fn order(element: Element, a: u64, b: u64) -> Option<Ordering> {
    value(element, a).partial_cmp(&value(element, b))
}

/// The steps of an approximation on a plain `f32`.
struct OneLane;

impl Steps for OneLane {
    type Value = f32;

    fn bits(&mut self, bits: u32) -> f32 {
        f32::from_bits(bits)
    }

    fn add(&mut self, a: f32, b: f32) -> f32 {
        a + b
    }

    fn mul(&mut self, a: f32, b: f32) -> f32 {
        a * b
    }

    fn fma(&mut self, a: f32, b: f32, c: f32) -> f32 {
        a.mul_add(b, c)
    }

    fn at_most(&mut self, x: f32, limit: f32) -> f32 {
        if limit < x { limit } else { x }
    }

    fn at_least(&mut self, x: f32, limit: f32) -> f32 {
        if limit > x { limit } else { x }
    }

    fn scale(&mut self, x: f32, n: f32) -> f32 {
        let power = f64::from_bits(((1023 + (n as i64).clamp(-200, 200)) as u64) << 52);
        (f64::from(x) * power) as f32
    }

    fn if_less(&mut self, a: f32, b: f32, then: f32, otherwise: f32) -> f32 {
        if a < b { then } else { otherwise }
    }

    fn sub_bits(&mut self, a: f32, b: f32) -> f32 {
        f32::from_bits(a.to_bits().wrapping_sub(b.to_bits()))
    }

    fn and_bits(&mut self, a: f32, b: f32) -> f32 {
        f32::from_bits(a.to_bits() & b.to_bits())
    }

    fn float_of_bits(&mut self, a: f32) -> f32 {
        a.to_bits().cast_signed() as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flushing_exp_is_exp_then_a_flush() {
        let near_underflow = (-87.4f32).to_bits() - 20_000..(-87.4f32).to_bits();
        for x in near_underflow.map(f32::from_bits).chain([f32::NEG_INFINITY, -1e30, -104.5, 0.0, 88.0, f32::INFINITY])
        {
            let kept = exp(&mut OneLane, x);
            assert_eq!(
                exp_flushing(&mut OneLane, x).to_bits(),
                if kept.is_subnormal() { 0 } else { kept.to_bits() },
                "{x}"
            );
        }
    }
}
