//! `hif8`, whose fraction is shorter the further its exponent is from 0.

use vfjit_ir::Relation::{Eq, Ge, Gt, Le, Lt};
use vfjit_ir::{Element, Overflow, Rounding, Width};

use super::Nans;
use super::cast::cast;
use super::formats::{BIAS, FRACTION_BITS, Layout, Placed, of_power};
use super::slices::Slices;
use crate::lir::{Builder, LaneOp, Node};
use crate::lower::bytes::{Byte, Vector};

/// Below 2 to this power, a value rounds to zero.
const LEAST_POWER: i64 = -23;
const INFINITY: i64 = 0x6F;
const NAN: i64 = 0x80;

/// The exponents of at least a size: how long their fraction is, and what to add to the size and the fraction side by
/// side to get the code, if the exponent is positive and if it is negative.
struct Taper {
    size: i64,
    fraction_bits: u32,
    bases: [i64; 2],
}

const TAPERS: [Taper; 4] = [
    Taper { size: 0, fraction_bits: 3, bases: [0x08, 0x10] },
    Taper { size: 2, fraction_bits: 3, bases: [0x10, 0x20] },
    Taper { size: 4, fraction_bits: 2, bases: [0x30, 0x40] },
    Taper { size: 8, fraction_bits: 1, bases: [0x50, 0x60] },
];
/// From this size on, a code is a bare power of two.
const BARE: i64 = 16;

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
    let (whole_magnitude, infinity) = (s.magnitude(x), of_power(BARE - 1) + (1 << (FRACTION_BITS - 1)));
    let magnitude = s.min(whole_magnitude, infinity);
    let (_, size) = exponent(s, magnitude);
    let last_place = by_size(s, size, |s, taper| s.constant(1 << (FRACTION_BITS - taper.fraction_bits)));
    let last_place = s.choose((size, Ge, BARE), 1 << FRACTION_BITS, last_place);
    let (mut push, mut least) = (s.shr(last_place, 1), s.constant(of_power(LEAST_POWER)));
    if rounding == Rounding::Hybrid {
        let (threshold, unit) = (threshold(s, from, magnitude), s.shr(last_place, THRESHOLD_BITS));
        let needed = s.mul(threshold, unit);
        let rest = s.sub(last_place, needed);
        push = s.choose((size, Le, NEAREST), push, rest);
        // Below the least value, the whole significand is held against the threshold.
        let significand = s.shl(threshold, FRACTION_BITS + 1 - THRESHOLD_BITS);
        let reaching = s.add(significand, of_power(LEAST_POWER - 1));
        least = s.max(least, reaching);
    }
    let (pushed, kept) = (s.add(magnitude, push), s.sub(0, last_place));
    let rounded = s.and(pushed, kept);
    let rounded = if rounding == Rounding::Hybrid { s.min(rounded, infinity) } else { rounded };

    let (power, size) = exponent(s, rounded);
    let (raised, fraction) = (s.shl(size, FRACTION_BITS), s.and(rounded, (1 << FRACTION_BITS) - 1));
    let (fields, is_negative) = (s.or(raised, fraction), s.compare(Lt, power, 0));
    let code = by_size(s, size, |s, taper| {
        let (fields, base) =
            (s.shr(fields, FRACTION_BITS - taper.fraction_bits), s.select(is_negative, taper.bases[1], taper.bases[0]));
        s.add(fields, base)
    });
    let bare = s.sub(power, LEAST_POWER);
    let bare = s.max(bare, 1);
    let mut code = s.choose((size, Ge, BARE), bare, code);
    if overflow != Overflow::Plain {
        code = s.choose((code, Eq, INFINITY), INFINITY - 1, code);
    }

    let sign = s.unsigned().shr(x, 24);
    let sign = s.and(sign, 0x80);
    let signed = s.or(code, sign);
    let number = s.choose((magnitude, Lt, least), 0, signed);
    let nan = if overflow == Overflow::Plain { NAN } else { 0 };
    Placed::low(s.choose((whole_magnitude, Gt, Layout::of(Element::F32).infinity()), nan, number), 1)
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

/// The exponent of each magnitude, and its size.
fn exponent(s: &mut Slices, magnitude: Node) -> (Node, Node) {
    let field = s.shr(magnitude, FRACTION_BITS);
    let power = s.sub(field, BIAS);
    (power, s.unary(LaneOp::Abs, power))
}

fn by_size(s: &mut Slices, size: Node, of_taper: impl Fn(&mut Slices, &Taper) -> Node) -> Node {
    TAPERS[1..].iter().fold(of_taper(s, &TAPERS[0]), |smaller, taper| {
        let own = of_taper(s, taper);
        s.choose((size, Ge, taper.size), own, smaller)
    })
}
