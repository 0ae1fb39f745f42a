//! Casts between `s64` and `f32`. The floats of one slice of lanes fill the first half of another.

use smallvec::SmallVec;
use vfjit_ir::Element::{F32, S64};
use vfjit_ir::Relation::{Eq, Ge, Gt, Lt};
use vfjit_ir::{Overflow, Rounding, Width};

use super::Nans;
use super::formats::{BIAS, FRACTION_BITS, Layout, of_power, rerounded, rounded_sum, to_whole, without_away};
use super::slices::Slices;
use crate::lir::{Builder, LaneOp, MAX_SLICE_BYTES, Node};
use crate::lower::bytes::{Byte, Vector, ZERO, gather};

pub fn from_long(lir: &mut Builder, rounding: Rounding, source: &Vector) -> Vector {
    if !lir.traits.has_lanes(LaneOp::FromLong(Rounding::Even), S64) {
        let floats = Vector::map(lir, [source], |lir, _, [x]| from_parts(&mut Slices::of(lir, S64), x, rounding));
        return Vector::from_lanes(Width::B64, |lane, byte| if byte < 4 { floats[8 * lane + byte] } else { ZERO });
    }
    let floats = Vector::map(lir, [source], |lir, _, [x]| {
        let mut s = Slices::of(lir, S64);
        if rounding != Rounding::Away {
            return s.unary(LaneOp::FromLong(rounding), x);
        }
        let x = with_sticky_bit(&mut s, x);
        let nearest = s.unary(LaneOp::FromLong(Rounding::Even), x);
        // 2^63 comes back as the least `s64`, which the subtraction wraps alike.
        let kept = s.unary(LaneOp::ToLong(Rounding::Even), nearest);
        let lost = s.sub(x, kept);
        let lost = s.unary(LaneOp::FromLong(Rounding::Even), lost);
        rerounded(&mut Slices::of(lir, F32), nearest, lost, rounding)
    });
    let size = lir.traits.slice_bytes;
    let place = |lane: usize| lane * 8 / size * size + lane * 8 % size / 2;
    Vector::from_lanes(Width::B64, |lane, byte| if byte < 4 { floats[place(lane) + byte] } else { ZERO })
}

const STICKY_BIT: u32 = 15;

/// Whether a number is so small that it keeps all its bits.
fn is_small(s: &mut Slices, x: Node) -> Node {
    let raised = s.add(x, 1 << 42);
    let high = s.and(raised, -1 << 43);
    s.compare(Eq, high, 0)
}

/// A great number with its low bits folded into one, so that what rounding loses is an exact `f32` and no false tie.
fn with_sticky_bit(s: &mut Slices, x: Node) -> Node {
    const STICKY: i64 = 1 << STICKY_BIT;
    let (low, is_small) = (s.and(x, STICKY - 1), is_small(s, x));
    let carried = s.add(low, STICKY - 1);
    let marked = s.or(x, carried);
    let folded = s.and(marked, -STICKY);
    s.select(is_small, x, folded)
}

/// In the low half of each lane, the rounded sum of two parts that are each an exact `f32`.
fn from_parts(s: &mut Slices, x: Node, rounding: Rounding) -> Node {
    const LOW_BITS: u32 = FRACTION_BITS + 1;
    let (is_small, x) = (is_small(s, x), with_sticky_bit(s, x));
    let [small, great] = [0, STICKY_BIT].map(|dropped| {
        // The upper half of the lane holds the sign, for the 32-bit shift that follows.
        let (low, raised) = (s.unsigned().shr(x, dropped), s.shl(x, STICKY_BIT - dropped));
        let upper = s.unsigned().shr(raised, 32);
        [s.and(low, (1 << LOW_BITS) - 1), upper]
    });
    let [low, upper] = [0, 1].map(|part| s.select(is_small, small[part], great[part]));
    let scale = s.select(is_small, of_power(0), of_power(STICKY_BIT.into()));
    let s = &mut Slices::of(s.lir, F32);
    let high = s.signed().shr(upper, STICKY_BIT + LOW_BITS - 32);
    let [high, low] = [high, low].map(|part| s.unary(LaneOp::FromInt, part));
    let high = s.mul(high, f64::from(1 << LOW_BITS));
    let rounded = rounded_sum(s, high, low, rounding);
    s.mul(rounded, scale)
}

pub fn to_long(lir: &mut Builder, rounding: Rounding, overflow: Overflow, source: &Vector, nans: Nans) -> Vector {
    Vector::map(lir, [source], |lir, _, [x]| {
        let mut s = Slices::of(lir, S64);
        let (raised, magnitude, infinity) = (s.shl(x, 32), s.and(x, 0x7FFF_FFFF), Layout::of(F32).infinity());
        let signs = s.shr(raised, 63);
        let converted = if lir.traits.has_lanes(LaneOp::ToLong(Rounding::Even), S64) {
            let low_halves = (0..lir.traits.slice_bytes / 2).map(|at| Byte::Slice(x, (at / 4 * 8 + at % 4) as u8));
            let floats = gather(lir, &low_halves.collect::<SmallVec<[Byte; MAX_SLICE_BYTES]>>());
            let (floats, rounding) = without_away(&mut Slices::of(lir, F32), floats, rounding);
            lir.lanes(LaneOp::ToLong(rounding), S64, &[floats])
        } else {
            let whole = to_whole(&mut Slices::of(lir, F32), x, rounding);
            let mut s = Slices::of(lir, S64);
            let magnitude = s.and(whole, 0x7FFF_FFFF);
            wrapped(&mut s, magnitude, signs, true)
        };
        let mut s = Slices::of(lir, S64);
        if nans.can_watch() {
            nans.except(Slices::of(lir, F32).signed().compare(Ge, magnitude, of_power(63)));
            return converted;
        }
        let limit = s.xor(signs, i64::MAX);
        let mut great = s.choose((magnitude, Gt, infinity), 0, limit);
        if overflow != Overflow::Saturate {
            let wrapped = wrapped(&mut s, magnitude, signs, false);
            great = s.choose((magnitude, Lt, infinity), wrapped, great);
        }
        s.choose((magnitude, Lt, of_power(63)), converted, great)
    })
}

/// The low 64 bits of an `f32` that has no fraction.
fn wrapped(s: &mut Slices, magnitude: Node, signs: Node, may_be_small: bool) -> Node {
    let (fraction, field) = (s.and(magnitude, (1 << FRACTION_BITS) - 1), s.shr(magnitude, FRACTION_BITS));
    let significand = s.or(fraction, 1 << FRACTION_BITS);
    let count = s.sub(field, BIAS + i64::from(FRACTION_BITS));
    let mut whole = s.unsigned().binary(LaneOp::Shl, significand, count);
    if may_be_small {
        // A negative count shifts everything out.
        let count = s.sub(0, count);
        let lowered = s.unsigned().binary(LaneOp::Shr, significand, count);
        whole = s.or(whole, lowered);
    }
    let flipped = s.xor(whole, signs);
    s.sub(flipped, signs)
}
