//! Casts with a type of 4 bits, which has so few values that a table holds them. They need the optional primitives.

use vfjit_ir::Element::{self, Bf16, U16, U32};
use vfjit_ir::Relation::Le;
use vfjit_ir::{Format, Rounding, Width};

use super::formats::Layout;
use super::slices::Slices;
use crate::lir::{Builder, LaneOp, Prim};
use crate::lower::bytes::{Byte, Vector, ZERO, gather, literal};

const SIGN: i64 = 8;

/// The 16-bit values of the two codes in each 32 bits.
pub fn widen(lir: &mut Builder, from: Element, to: Element, source: &Vector) -> Vector {
    let whole = |code: u64| (code as i64) << 60 >> 60;
    let value = |code: u64| from.lane_format().map_or(whole(code) as f64, |from| from.to_f64(code));
    let bits = |code: u64| to.format().map_or(whole(code), |to| to.nearest(value(code)) as i64);
    // It repeats, so the bits above a code do not matter.
    let table = literal(lir, Width::B16, |index| bits(index as u64 % 16));
    let size = lir.traits.slice_bytes;
    let codes = Vector::from_lanes(Width::B32, |i, byte| if byte == 0 { source[4 * i] } else { Byte::Any });
    Vector::map(lir, [&codes], |lir, _, [low]| {
        let high = Slices::of(lir, U32).shl(low, 12);
        let both = Vec::from_iter((0..size).map(|at| Byte::Slice(if at % 4 < 2 { low } else { high }, at as u8)));
        let indices = gather(lir, &both);
        lir.pure(Prim::Lookup(Width::B16), &[table, table, indices])
    })
}

/// From `bf16` to a float of 4 bits, saturating. The table's key is the sign, and twice the number of steps of half a
/// place that the magnitude has taken, plus 1 if it lies between two.
pub fn narrow(lir: &mut Builder, to: Element, rounding: Rounding, source: &Vector) -> Vector {
    const KEYS: i64 = 64;
    let (step_bits, format) = (Layout::of(Bf16).fraction_bits - Layout::of(to).fraction_bits - 1, format_of(Bf16));
    // Key 0 is for zero, 1 for anything below the first tie, and 2 for that.
    let start = format.nearest(format_of(to).to_f64(1) / 2.0) as i64 - (1 << step_bits);
    let magnitude =
        |key: i64| if key == 0 { 0.0 } else { format.to_f64((start + ((key / 2) << step_bits) + key % 2) as u64) };
    let [positive, negative] = [(0, Rounding::Ceil), (SIGN, Rounding::Floor)].map(|(sign, outward)| {
        literal(lir, Width::B8, |key| sign | code(to, magnitude(key as i64), rounding, rounding == outward))
    });
    let pairs = Vector::map(lir, [source], |lir, _, [x]| {
        let mut s = Slices::of(lir, U16);
        let magnitude = s.magnitude(x);
        let past = s.binary(LaneOp::SubSaturating, magnitude, start);
        let nearly_next = s.add(past, (1 << step_bits) - 1);
        let (below, above) = (s.shr(past, step_bits), s.shr(nearly_next, step_bits));
        let mut key = s.add(below, above);
        if matches!(rounding, Rounding::Floor | Rounding::Ceil) {
            let is_not_zero = s.min(magnitude, 1);
            key = s.max(key, is_not_zero);
        }
        let (key, top) = (s.min(key, KEYS - 1), s.shr(x, 15 - KEYS.ilog2()));
        let sign = s.and(top, KEYS);
        let key = s.or(key, sign);
        let key = s.choose((magnitude, Le, Layout::of(Bf16).infinity()), key, 0);
        let codes = lir.pure(Prim::Lookup(Width::B8), &[positive, negative, key]);
        let mut s = Slices::of(lir, U32);
        let high = s.shr(codes, 12);
        s.or(codes, high)
    });
    Vector::from_lanes(Width::B32, |i, byte| if byte == 0 { pairs[4 * i] } else { ZERO })
}

/// How many codes a magnitude gets past.
fn code(to: Element, magnitude: f64, rounding: Rounding, goes_outward: bool) -> i64 {
    let passes = |&code: &u64| {
        let [own, next] = [code, code + 1].map(|code| format_of(to).to_f64(code));
        match rounding {
            Rounding::Even if code % 2 == 0 => magnitude > own.midpoint(next),
            Rounding::Even | Rounding::Away => magnitude >= own.midpoint(next),
            _ if goes_outward => magnitude > own,
            _ => magnitude >= next,
        }
    };
    (0..SIGN as u64 - 1).take_while(passes).count() as i64
}

fn format_of(element: Element) -> Format {
    element.lane_format().expect("it is a float")
}
