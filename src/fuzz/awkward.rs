//! Numbers on which arithmetic tends to go wrong.

use vfjit_ir::{Attribute, Element, Format, Mask, Width};

use crate::random::Random;

/// A scalar near the end of some type, as an integer or as a float.
pub(super) fn scalar(random: &mut Random) -> i64 {
    match random.below(6) {
        0 => random.bits() as i64,
        1 => random.between(-2, 66),
        2 | 3 => {
            let power = 1i64 << random.pick(&[7, 8, 15, 16, 18, 24, 31, 32, 53, 62, 63]);
            power.wrapping_mul(random.pick(&[1, 1, -1])).wrapping_add(random.pick(&[-32, -1, -1, 0, 0, 1, 32]))
        }
        _ => {
            let floats: Vec<_> = Element::ALL.iter().filter_map(|element| element.format()).collect();
            let value = random.pick(&[
                0.0,
                1.0,
                2.5,
                65504.0,
                65520.0,
                6e-8,
                1e-40,
                2f64.powi(63),
                2f64.powi(64),
                f64::INFINITY,
                f64::NAN,
            ]);
            (random.pick(&floats).nearest(value * random.pick(&[1.0, -1.0])) as i64).wrapping_add(random.between(-1, 1))
        }
    }
}

/// The bits of one lane. Only the low ones count.
pub(super) fn lane(random: &mut Random, element: Element) -> u64 {
    let bits = match element.format() {
        _ if random.percent(8) => random.bits(),
        Some(format) => float(random, format),
        None if element.is_integer() => integer(random, element.width().bits()),
        None => random.bits(),
    };
    bits.wrapping_add_signed(random.pick(&[-1, 0, 0, 0, 1]))
}

/// Lanes of one of several kinds. `earlier` are lanes that these may meet in an op.
pub(super) fn lanes(random: &mut Random, element: Element, count: usize, earlier: &[u64]) -> Vec<u64> {
    let palette: Vec<u64> = (0..random.between(2, 6)).map(|_| lane(random, element)).collect();
    let (kind, sign) = (random.below(10), 1u64 << (element.width().bits() - 1));
    let next = |i: usize| match (kind, element.format(), earlier.get(i)) {
        // Few values, so that lanes tie, even as zeros of both signs.
        (0, ..) => random.pick(&palette),
        (1, ..) => random.pick(&[0, sign, palette[0]]),
        // Alike in size and never NaN, so that a sum shows its order.
        (2 | 3, Some(format), _) => {
            format.nearest(digits(random) * 2f64.powi(random.between(-4, 4) as i32)) ^ random.pick(&[0, sign])
        }
        // Equal, opposite or next to each other.
        (4, _, Some(&other)) => (other ^ random.pick(&[0, sign])).wrapping_add_signed(random.between(-1, 1)),
        _ => lane(random, element),
    };
    (0..count).map(next).collect()
}

/// A mask with all bits, none, the first so many, or some at random.
pub(super) fn mask(random: &mut Random) -> Mask {
    match random.below(10) {
        0 => Mask::NONE,
        1..4 => Mask::ALL,
        4 | 5 => Mask::first(Width::B8, random.between(1, 255)),
        6 => Mask(std::array::from_fn(|_| random.bits() & random.bits() & random.bits())),
        _ => Mask(std::array::from_fn(|_| random.bits())),
    }
}

/// A count for a shift of this many bits.
pub(super) fn shift_count(random: &mut Random, bits: u32) -> u64 {
    let width = i64::from(bits);
    match random.below(10) {
        0 => integer(random, bits),
        1 | 2 => random.pick(&[0, 1, width - 1, width, width + 1, 256, 257, (1 << 32) + 1, -1]) as u64,
        _ => random.between(0, width) as u64,
    }
}

fn integer(random: &mut Random, bits: u32) -> u64 {
    let magnitude = match random.below(5) {
        0 => random.below(10) as u64,
        1 => 1 << random.pick(&[3, 7, 8, 15, 16, 31, 32, bits - 1, bits - 1]).min(bits - 1),
        2 => random.bits() >> (63 - random.below(bits as usize)),
        _ => (digits(random) * 2f64.powi(random.below(bits as usize) as i32)) as u64,
    };
    if random.percent(35) { magnitude.wrapping_neg() } else { magnitude }
}

fn float(random: &mut Random, format: Format) -> u64 {
    let infinity = format.nearest(f64::INFINITY);
    let magnitude = match random.below(20) {
        0..3 => random.pick(&[0, 0, infinity, infinity - 1, format.nearest(1.0), format.nan() - infinity]),
        3 => infinity | random.bits() & format.nan(),
        4 => (random.bits() & (format.nan() - infinity)) >> random.below(8),
        // The ends of the narrower floats and of the integers, and where floats stop having fractions.
        5..10 => {
            let power = random.pick(&[
                -149, -134, -133, -127, -126, -25, -24, -23, -22, -17, -16, -15, -14, -10, -9, -7, -6, -2, -1, 2, 3, 6,
                7, 8, 10, 14, 15, 16, 22, 23, 24, 30, 31, 32, 62, 63, 64, 127,
            ]);
            format.nearest(digits(random) * 2f64.powi(power))
        }
        kind => {
            let reach = [4, 8, 16, 26, 66][kind % 5];
            format.nearest(digits(random) * 2f64.powi(random.between(-reach, reach) as i32))
        }
    };
    magnitude | random.pick(&[0, format.sign()])
}

/// A number from 1 to 2. It is often a tie for a format that keeps some number of its digits, or about to carry.
fn digits(random: &mut Random) -> f64 {
    let kept = if random.percent(60) { random.pick(&[0, 1, 2, 3, 7, 10, 23]) } else { random.between(0, 30) };
    let (any, all) = (random.bits(), (1 << kept) - 1);
    let fraction = (random.pick(&[any, any, any, 0, all]) & all) as f64 + random.pick(&[0.0, 0.5, 0.5]);
    1.0 + fraction / (1u64 << kept) as f64
}
