//! The meaning of casts.

use super::lanes::{fill, lane};
use crate::float::{Number, Rules};
use crate::{CastPair, Element, Overflow, Rounding, Vector};

pub(super) fn cast(
    from: Element,
    to: Element,
    rounding: Rounding,
    overflow: Overflow,
    x: &Vector,
    result: &mut Vector,
) {
    let width = CastPair::of(from, to).expect("the op is allowed").lane;
    // The vendor's cast to `e8m0` takes the exponent field.
    let rules = Rules::new(if to == Element::E8m0 { Rounding::Trunc } else { rounding }, overflow);
    let count = if from.is_nibble() || to.is_nibble() { 2 } else { 1 };
    let (from_bits, to_bits) = (bits(from), bits(to));
    fill(result, width, |i| {
        (0..count).fold(0, |joined, k| {
            let code = low(lane(x, width, i) >> (k * from_bits), from_bits);
            joined | low(convert(from, to, rules, code), to_bits) << (k * to_bits)
        })
    });
}

fn bits(element: Element) -> u32 {
    if element.is_nibble() { 4 } else { element.width().bits() }
}

fn low(code: u64, bits: u32) -> u64 {
    code & u64::MAX >> (64 - bits)
}

#[inline]
fn convert(from: Element, to: Element, mut rules: Rules, code: u64) -> u64 {
    let number = match from {
        Element::S4 => Number::of_scalar(Element::S8, (code as i64) << 60 >> 60),
        _ => Number::of_scalar(from, from.wrap(code as i64)),
    };
    if rules.rounding == Rounding::Hybrid {
        rules.threshold = hybrid_threshold(from, code);
    }
    match to.lane_format() {
        Some(format) => format.round(number, rules),
        None if to == Element::S4 => number.to_integer(-8..=7, rules) as u64,
        None => number.to_integer(to.integer_range(), rules) as u64,
    }
}

/// The low 14 bits of an `f32`, or the last bit of an `f16` followed by a 1. A subnormal is normalised first.
fn hybrid_threshold(from: Element, code: u64) -> u64 {
    match from.format() {
        _ if from == Element::F32 => code << (64 - 14),
        Some(format) if format.is_subnormal(code) => 1 << 62,
        _ => code << 63 | 1 << 62,
    }
}
