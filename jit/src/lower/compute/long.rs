//! Casts between `s64` and `f32`. The floats of one slice of lanes fill the first half of another.

use smallvec::SmallVec;
use vfjit_ir::Element::{F32, S64};
use vfjit_ir::Relation::{Eq, Ge, Gt, Lt};
use vfjit_ir::{Overflow, Rounding, Width};

use super::Nans;
use super::formats::{BIAS, FRACTION_BITS, Layout, of_power, rerounded, without_away};
use super::slices::Slices;
use crate::lir::{Builder, LaneOp, MAX_SLICE_BYTES, Node};
use crate::lower::bytes::{Byte, Vector, ZERO, gather};

pub fn from_long(lir: &mut Builder, rounding: Rounding, source: &Vector) -> Vector {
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

/// A great number with its low bits folded into one, so that what rounding loses is an exact `f32` and no false tie.
fn with_sticky_bit(s: &mut Slices, x: Node) -> Node {
    const STICKY: i64 = 1 << 15;
    let (low, high) = (s.and(x, STICKY - 1), s.and(x, -STICKY));
    let marked = s.or(high, STICKY);
    let (folded, magnitude) = (s.choose((low, Eq, 0), x, marked), s.unary(LaneOp::Abs, x));
    s.choose((magnitude, Lt, 1 << 42), x, folded)
}

pub fn to_long(lir: &mut Builder, rounding: Rounding, overflow: Overflow, source: &Vector, nans: Nans) -> Vector {
    Vector::map(lir, [source], |lir, _, [x]| {
        let low_halves = (0..lir.traits.slice_bytes / 2).map(|at| Byte::Slice(x, (at / 4 * 8 + at % 4) as u8));
        let floats = gather(lir, &low_halves.collect::<SmallVec<[Byte; MAX_SLICE_BYTES]>>());
        let (floats, rounding) = without_away(&mut Slices::of(lir, F32), floats, rounding);
        let mut s = Slices::of(lir, S64);
        let (converted, magnitude) = (s.unary(LaneOp::ToLong(rounding), floats), s.and(x, 0x7FFF_FFFF));
        if nans.can_watch() {
            nans.except(Slices::of(lir, F32).signed().compare(Ge, magnitude, of_power(63)));
            return converted;
        }
        let (raised, infinity) = (s.shl(x, 32), Layout::of(F32).infinity());
        let signs = s.shr(raised, 63);
        let limit = s.xor(signs, i64::MAX);
        let mut great = s.choose((magnitude, Gt, infinity), 0, limit);
        if overflow != Overflow::Saturate {
            let wrapped = wrapped(&mut s, magnitude, signs);
            great = s.choose((magnitude, Lt, infinity), wrapped, great);
        }
        s.choose((magnitude, Lt, of_power(63)), converted, great)
    })
}

/// The low 64 bits of an `f32` that has no fraction.
fn wrapped(s: &mut Slices, magnitude: Node, signs: Node) -> Node {
    let (fraction, field) = (s.and(magnitude, (1 << FRACTION_BITS) - 1), s.shr(magnitude, FRACTION_BITS));
    let significand = s.or(fraction, 1 << FRACTION_BITS);
    let count = s.sub(field, BIAS + i64::from(FRACTION_BITS));
    let whole = s.binary(LaneOp::Shl, significand, count);
    let flipped = s.xor(whole, signs);
    s.sub(flipped, signs)
}
