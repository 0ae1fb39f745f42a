//! `hif8`, whose fraction is shorter the further its exponent is from 0.

use vfjit_ir::Relation::{Eq, Ge, Gt, Lt};
use vfjit_ir::{Element, Overflow};

use super::formats::{Layout, Placed};
use super::slices::Slices;
use crate::lir::{LaneOp, Node};

const FRACTION_BITS: u32 = 23;
const BIAS: i64 = 127;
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

/// The codes of some `f32`s, with ties away from zero.
pub fn narrow(s: &mut Slices, x: Node, overflow: Overflow) -> Placed {
    let s = &mut s.signed();
    let of_power = |power: i64| (power + BIAS) << FRACTION_BITS;
    let whole_magnitude = s.magnitude(x);
    let magnitude = s.min(whole_magnitude, of_power(BARE - 1) + (1 << (FRACTION_BITS - 1)));
    let (_, size) = exponent(s, magnitude);
    let last_place = by_size(s, size, |s, taper| s.constant(1 << (FRACTION_BITS - taper.fraction_bits)));
    let last_place = s.choose((size, Ge, BARE), 1 << FRACTION_BITS, last_place);
    let (half, kept) = (s.shr(last_place, 1), s.sub(0, last_place));
    let pushed = s.add(magnitude, half);
    let rounded = s.and(pushed, kept);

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
    let number = s.choose((magnitude, Lt, of_power(LEAST_POWER)), 0, signed);
    let nan = if overflow == Overflow::Plain { NAN } else { 0 };
    Placed::low(s.choose((whole_magnitude, Gt, Layout::of(Element::F32).infinity()), nan, number), 1)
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
