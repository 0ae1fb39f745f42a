//! `hif8`, whose fraction is shorter the further its exponent is from 0.

use vfjit_ir::Relation::{Eq, Ge, Gt, Le, Lt};
use vfjit_ir::{Element, Overflow, Rounding, Width};

use super::Nans;
use super::cast::cast;
use super::formats::{BIAS, FRACTION_BITS, Layout, Placed, of_power};
use super::slices::Slices;
use crate::lir::{Builder, LaneOp, Node, Prim};
use crate::lower::bytes::{Byte, Vector, literal};

/// Below 2 to this power, a value rounds to zero.
const LEAST_POWER: i64 = -23;
/// Up to this power, a code is a bare power of two.
const BARE_POWER: i64 = -16;
const GREATEST_POWER: i64 = 15;
const NAN: i64 = 0x80;

/// The exponents of at least a size: how long their fraction is, and what to add to the size and the fraction side by
/// side to get the code, if the exponent is positive and if it is negative.
struct Taper {
    size: i64,
    fraction_bits: u32,
    bases: [i64; 2],
}

const TAPERS: [Taper; 5] = [
    Taper { size: 0, fraction_bits: 3, bases: [0x08, 0x10] },
    Taper { size: 2, fraction_bits: 3, bases: [0x10, 0x20] },
    Taper { size: 4, fraction_bits: 2, bases: [0x30, 0x40] },
    Taper { size: 8, fraction_bits: 1, bases: [0x50, 0x60] },
    Taper { size: -BARE_POWER, fraction_bits: 0, bases: [0; 2] },
];

/// Up to this size of exponent, the hybrid mode rounds to nearest.
const NEAREST: i64 = 3;
/// The length of a hybrid threshold.
const THRESHOLD_BITS: u32 = 14;

/// For each code without its sign, its value in the 16-bit float that leads to `to`. Both hold every one exactly.
pub fn magnitudes(to: Element) -> Vector {
    let [from, to] = [Element::Hif8, by_way_of(to)].map(|it| it.lane_format().expect("it is a float"));
    Vector::from_lanes(Width::B16, |code, byte| {
        Byte::Constant(to.nearest(from.to_f64(code as u64)).to_le_bytes()[byte])
    })
}

fn by_way_of(to: Element) -> Element {
    if to == Element::F32 { Element::Bf16 } else { to }
}

/// The values of some codes, given what they pick from the [`magnitudes`].
pub fn widen(lir: &mut Builder, to: Element, codes: &Vector, magnitudes: &Vector, nans: Nans) -> Vector {
    let halves = Vector::map(lir, [codes, magnitudes], |lir, _, [code, magnitude]| {
        let mut s = Slices::of(lir, Element::U16);
        let raised = s.shl(code, 8);
        let sign = s.and(raised, NAN << 8);
        let number = s.or(magnitude, sign);
        s.choose((raised, Eq, NAN << 8), 0x7FFF, number)
    });
    // The cast has no lowering between equal types, and needs none.
    cast(lir, (by_way_of(to), to), Rounding::Even, Overflow::Plain, &halves, nans).unwrap_or(halves)
}

/// The codes of some `f32`s that were once of type `from`, with ties away from zero or in the hybrid mode.
pub fn narrow(s: &mut Slices, from: Element, x: Node, rounding: Rounding, overflow: Overflow) -> Placed {
    let s = &mut s.signed();
    let (whole_magnitude, infinity) = (s.magnitude(x), of_power(GREATEST_POWER) + (1 << (FRACTION_BITS - 1)));
    let magnitude = s.min(whole_magnitude, infinity);
    let power = exponent(s, magnitude);
    let last_place = by_power(s, power, |power| 1 << (FRACTION_BITS - taper(power).fraction_bits));
    let (mut push, mut least) = (s.shr(last_place, 1), s.constant(of_power(LEAST_POWER)));
    if rounding == Rounding::Hybrid {
        let (threshold, unit) = (threshold(s, from, magnitude), s.shr(last_place, THRESHOLD_BITS));
        let needed = s.mul(threshold, unit);
        let rest = s.sub(last_place, needed);
        let size = s.unary(LaneOp::Abs, power);
        push = s.choose((size, Le, NEAREST), push, rest);
        // Below the least value, the whole significand is held against the threshold.
        let significand = s.shl(threshold, FRACTION_BITS + 1 - THRESHOLD_BITS);
        let reaching = s.add(significand, of_power(LEAST_POWER - 1));
        least = s.max(least, reaching);
    }
    let (pushed, kept) = (s.add(magnitude, push), s.sub(0, last_place));
    let rounded = s.and(pushed, kept);
    let limit = if overflow == Overflow::Plain { infinity } else { of_power(GREATEST_POWER) };
    let rounded = if rounding == Rounding::Hybrid || limit < infinity { s.min(rounded, limit) } else { rounded };

    let power = exponent(s, rounded);
    let (fraction, size) = (s.and(rounded, (1 << FRACTION_BITS) - 1), s.unary(LaneOp::Abs, power));
    let raised = s.shl(size, FRACTION_BITS);
    let (fields, scale) = (s.or(fraction, raised), by_power(s, power, |power| 1 << taper(power).fraction_bits));
    let scaled = s.mul(fields, scale);
    let (fields, base) =
        (s.shr(scaled, FRACTION_BITS), by_power(s, power, |power| taper(power).bases[usize::from(power < 0)]));
    let (tapered, bare) = (s.add(fields, base), s.sub(power, LEAST_POWER));
    let bare = s.max(bare, 1);
    let code = s.choose((power, Gt, BARE_POWER), tapered, bare);

    let sign = s.unsigned().shr(x, 24);
    let sign = s.and(sign, 0x80);
    let signed = s.or(code, sign);
    let number = s.choose((magnitude, Ge, least), signed, 0);
    let nan = if overflow == Overflow::Plain { NAN } else { 0 };
    Placed::low(s.choose((whole_magnitude, Le, Layout::of(Element::F32).infinity()), number, nan), 1)
}

/// The least part of a step that rounds up: the low bits of an `f32`, or the last bit of a normal `f16` and then a 1.
fn threshold(s: &mut Slices, from: Element, magnitude: Node) -> Node {
    if from == Element::F32 {
        return s.and(magnitude, (1 << THRESHOLD_BITS) - 1);
    }
    let (last_bit, quarter) = (s.and(magnitude, 1 << (THRESHOLD_BITS - 1)), 1 << (THRESHOLD_BITS - 2));
    let of_normal = s.or(last_bit, quarter);
    s.choose((magnitude, Lt, of_power(-14)), quarter, of_normal)
}

fn exponent(s: &mut Slices, magnitude: Node) -> Node {
    let field = s.shr(magnitude, FRACTION_BITS);
    s.sub(field, BIAS)
}

fn taper(power: i64) -> &'static Taper {
    TAPERS.iter().rfind(|taper| taper.size <= power.abs()).expect("the first is for any size")
}

/// A number for each exponent up to the greatest, the same for all bare ones.
fn by_power(s: &mut Slices, power: Node, number: impl Fn(i64) -> i64) -> Node {
    if s.lir.traits.has(Prim::Lookup(Width::B32)) {
        // An index counts modulo the 32 lanes of the two slices.
        let [positive, negative] =
            [0, BARE_POWER].map(|first| literal(s.lir, Width::B32, |lane| number(first + lane as i64)));
        let index = s.max(power, BARE_POWER);
        return s.lir.pure(Prim::Lookup(Width::B32), &[positive, negative, index]);
    }
    let changes = (BARE_POWER + 1..=GREATEST_POWER).filter(|&at| number(at) != number(at - 1));
    changes.fold(s.constant(number(BARE_POWER)), |below, at| s.choose((power, Gt, at - 1), number(at), below))
}
