//! Between `f32` and the narrower floats. A format is data, and one routine goes each way.

use smallvec::SmallVec;
use vfjit_ir::Relation::{Eq, Ge, Gt, Le, Lt};
use vfjit_ir::{Element, MaskOp, Overflow, Rounding, VECTOR_BYTES, Width};

use super::Nans;
use super::slices::Slices;
use crate::lir::{Builder, LaneOp, MAX_SLICE_BYTES, Node, Prim};
use crate::lower::bytes::{Byte, Vector, ZERO, for_each_part, gather};

const F32: Layout = Layout::of(Element::F32);
/// Of `f32`, through which every cast passes.
pub const FRACTION_BITS: u32 = F32.fraction_bits;
pub const BIAS: i64 = F32.bias;

/// The bits of 2 to a power, as an `f32`.
pub const fn of_power(power: i64) -> i64 {
    (power + F32.bias) << F32.fraction_bits
}

/// A sign, an exponent and a fraction.
#[derive(Clone, Copy)]
pub struct Layout {
    exponent_bits: u32,
    pub fraction_bits: u32,
    bias: i64,
    /// The code of the greatest finite value. Any above it is infinite or NaN.
    greatest: i64,
    has_infinity: bool,
}

impl Layout {
    pub const fn of(element: Element) -> Layout {
        let (exponent_bits, fraction_bits, bias, greatest, has_infinity) = match element {
            Element::F32 => (8, 23, 127, 0x7F7F_FFFF, true),
            Element::F16 => (5, 10, 15, 0x7BFF, true),
            Element::Bf16 => (8, 7, 127, 0x7F7F, true),
            Element::E5m2 => (5, 2, 15, 0x7B, true),
            Element::E4m3 => (4, 3, 7, 0x7E, false),
            Element::E2m1 => (2, 1, 1, 7, false),
            Element::E1m2 => (1, 2, 1, 7, false),
            _ => panic!("the type has no plain layout"),
        };
        Layout { exponent_bits, fraction_bits, bias, greatest, has_infinity }
    }

    pub const fn infinity(self) -> i64 {
        self.greatest + 1
    }

    const fn sign_position(self) -> u32 {
        self.exponent_bits + self.fraction_bits
    }

    const fn nan(self) -> i64 {
        (1 << self.sign_position()) - 1
    }

    /// How many fewer bits its fraction has than that of `f32`.
    const fn dropped(self) -> u32 {
        F32.fraction_bits - self.fraction_bits
    }

    /// The bits in `f32` of a code that is read as a normal number.
    const fn in_f32(self, code: i64) -> i64 {
        (code << self.dropped()) + ((F32.bias - self.bias) << F32.fraction_bits)
    }
}

/// As many lanes of a vector as fill one slice in `f32`.
#[derive(Clone, Copy)]
pub struct Chunk {
    /// The offset in bytes of the first, and from each to the next.
    pub start: usize,
    step: usize,
}

/// Where a slice holds the results for a chunk.
#[derive(Clone, Copy)]
pub struct Placed {
    pub slice: Node,
    /// The offset in bytes of the first, from each to the next, and the size of one.
    start: usize,
    step: usize,
    size: usize,
}

impl Placed {
    /// In the low bytes of each 32 bits.
    pub fn low(slice: Node, size: usize) -> Placed {
        Placed { slice, start: 0, step: 4, size }
    }
}

impl Chunk {
    pub fn byte(self, vector: &Vector, lane: usize, byte: usize) -> Byte {
        vector[self.start + lane * self.step + byte]
    }

    /// A slice with the `size` bytes of each lane at `offset` in each `step`, and zeros between.
    pub fn gather(self, lir: &mut Builder, vector: &Vector, size: usize, offset: usize, step: usize) -> Node {
        let byte = |at: usize| match (at % step).checked_sub(offset) {
            Some(byte) if byte < size => self.byte(vector, at / step, byte),
            _ => ZERO,
        };
        let bytes: SmallVec<[Byte; MAX_SLICE_BYTES]> = (0..lir.traits.slice_bytes / 4 * step).map(byte).collect();
        gather(lir, &bytes)
    }

    /// The slice that has the chunk's 16-bit lanes in the low half of each 32 bits, if one does.
    fn low_halves_of(self, vector: &Vector, lir: &Builder) -> Option<Node> {
        let Byte::Slice(slice, 0) = vector[self.start] else { return None };
        let is_there = |i: usize, byte: usize| self.byte(vector, i, byte) == Byte::Slice(slice, (4 * i + byte) as u8);
        (0..lir.traits.slice_bytes / 4).all(|i| is_there(i, 0) && is_there(i, 1)).then_some(slice)
    }
}

/// Makes a vector with lanes of 16 or 32 bits, a chunk at a time. `source` and its type decide what a chunk is.
pub fn in_chunks(
    lir: &mut Builder,
    from: Element,
    lane: Width,
    source: &Vector,
    mut make: impl FnMut(&mut Slices, Chunk) -> Placed,
) -> Vector {
    let (size, count) = (lir.traits.slice_bytes, lir.traits.slice_bytes / 4);
    // Even and odd lanes part with a shift and a mask. Only the host's own `f16` wants neighbours, if they are so.
    let are_neighbours = match (source[0], source[2]) {
        (Byte::Slice(a, first), Byte::Slice(b, second)) => a == b && second == first + 2,
        (Byte::Memory(a, first), Byte::Memory(b, second)) => a == b && second == first + 2,
        _ => false,
    };
    let is_dense = lane == Width::B32
        || from == Element::F16 && lir.traits.has_lanes(LaneOp::FromHalf, Element::F32) && are_neighbours;
    let mut bytes = [ZERO; VECTOR_BYTES];
    for_each_part(lir, lane.lanes() / count, |lir, index| {
        let chunk = match is_dense {
            true => Chunk { start: index * count * lane.bytes(), step: lane.bytes() },
            false => Chunk { start: index / 2 * size + index % 2 * 2, step: 4 },
        };
        let Placed { slice, start, step, size } = make(&mut Slices::of(lir, Element::F32), chunk);
        for (i, byte) in (0..count).flat_map(|i| (0..size).map(move |byte| (i, byte))) {
            bytes[chunk.start + i * chunk.step + byte] = Byte::Slice(slice, (start + i * step + byte) as u8);
        }
    });
    Vector::from_fn(|at| bytes[at])
}

/// The exact values of a chunk of floats of 8 bits or more. A NaN stays some NaN, which is the one encoding
/// if the type has no infinity.
pub fn widen(s: &mut Slices, from: Element, vector: &Vector, chunk: Chunk) -> Node {
    let size = from.bytes();
    if matches!(from, Element::F16 | Element::E5m2) && s.lir.traits.has_lanes(LaneOp::FromHalf, Element::F32) {
        // An `e5m2` is the upper byte of an `f16`.
        let halves = chunk.gather(s.lir, vector, size, 2 - size, 2);
        return s.unary(LaneOp::FromHalf, halves);
    }
    if from == Element::F16
        && let Some(unrounded) = chunk.low_halves_of(vector, s.lir).and_then(|codes| s.lir.before_narrowing(codes))
    {
        return nearest_half(s, unrounded);
    }
    let raised = chunk.gather(s.lir, vector, size, 4 - size, 4);
    widen_raised(s, from, raised)
}

/// Some `f32`s rounded to `f16`, and still in `f32`: half the work of going there and back.
fn nearest_half(s: &mut Slices, x: Node) -> Node {
    let layout = Layout::of(Element::F16);
    let (magnitude, sign, power) = (s.magnitude(x), s.and(x, s.sign_bit()), s.and(x, F32.infinity()));
    let power = s.signed().max(power, layout.in_f32(1 << layout.fraction_bits));
    let power = s.signed().min(power, layout.in_f32(layout.infinity()));
    let shifter = s.signed().add(power, i64::from(layout.dropped()) << F32.fraction_bits);
    let sum = s.add(magnitude, shifter);
    let rounded = s.sub(sum, shifter);
    // What is too great for `f16` overflows on the way up.
    let headroom = 2f64.powi((F32.bias - layout.bias) as i32);
    let raised = s.mul(rounded, headroom);
    let value = s.mul(raised, headroom.recip());
    s.or(value, sign)
}

/// The same for codes at the top of 32-bit lanes, with zeros below.
pub fn widen_raised(s: &mut Slices, from: Element, raised: Node) -> Node {
    let layout = Layout::of(from);
    if layout.exponent_bits == F32.exponent_bits {
        return raised;
    }
    // With its fields in the places of `f32`'s, the code is the value times a power of two, also if it is subnormal.
    let spread = s.signed().shr(raised, F32.exponent_bits - layout.exponent_bits);
    let fields = s.and(spread, s.sign_bit() | layout.nan() << layout.dropped());
    let value = s.mul(fields, 2f64.powi((F32.bias - layout.bias) as i32));
    if layout.greatest == layout.nan() {
        return value;
    }
    let magnitude = s.magnitude(fields);
    let greatest = layout.greatest << layout.dropped();
    if !layout.has_infinity {
        return s.signed().choose((magnitude, Le, greatest), value, F32.nan());
    }
    let special = s.signed().choose((magnitude, Gt, greatest), F32.infinity(), 0);
    s.or(value, special)
}

/// The codes of a narrower float for some `f32`s.
pub fn narrow(
    s: &mut Slices,
    to: Element,
    mut x: Node,
    mut rounding: Rounding,
    overflow: Overflow,
    nans: Nans,
) -> Placed {
    let layout = Layout::of(to);
    if overflow != Overflow::Plain {
        let greatest = layout.in_f32(layout.greatest);
        x = s.clamp(x, s.sign_bit() | greatest, greatest);
    }
    if overflow == Overflow::Saturate {
        x = s.unless_nan(x, 0);
    }
    if rounding == Rounding::Away && to != Element::Bf16 {
        // With its last bit set, a tie is just past one, and nothing else has crossed one. An infinity becomes NaN.
        let past = s.or(x, 1);
        (x, rounding) = (if overflow == Overflow::Plain { s.unless_nan(past, x) } else { past }, Rounding::Even);
    }
    let may_be_nan = overflow != Overflow::Saturate;
    if to == Element::F16 && s.lir.traits.has_lanes(LaneOp::ToHalf(Rounding::Even), Element::F32) {
        // A comparison would compete with the conversions for their ports.
        let x = if may_be_nan && !matches!(nans, Nans::Any) { canonical(s, x, Nans::Canonical) } else { x };
        let slice = if rounding == Rounding::Odd {
            let neighbours = DOWN_AND_UP.map(|way| s.unary(LaneOp::ToHalf(way), x));
            odd_one(&mut Slices::of(s.lir, Element::U16), neighbours)
        } else {
            s.unary(LaneOp::ToHalf(rounding), x)
        };
        return Placed { slice, start: 0, step: 2, size: 2 };
    }
    if (to, rounding) == (Element::Bf16, Rounding::Even)
        && s.lir.traits.has_lanes(LaneOp::ToBf16, Element::F32)
        && nans.can_watch()
    {
        nans.except(s.lir.pure(Prim::IsSubnormal { or_nan: true }, &[x]));
        return Placed { slice: s.unary(LaneOp::ToBf16, x), start: 0, step: 2, size: 2 };
    }
    if to == Element::Bf16 {
        let x = if may_be_nan { with_bf16_nans(s, x, nans) } else { x };
        return Placed { slice: round_upper_half(s, x, rounding), start: 2, step: 4, size: 2 };
    }
    let mut placed = Placed::low(encode(s, layout, x, rounding, overflow), to.bytes());
    let only_nan_gives_nan = layout.has_infinity || overflow != Overflow::Plain;
    if may_be_nan && !(only_nan_gives_nan && nans.are_watched(&[x])) {
        let is_number = match only_nan_gives_nan {
            true => s.are_numbers(x, x),
            false => {
                let code = s.and(placed.slice, layout.nan());
                s.signed().compare(Le, code, layout.greatest)
            }
        };
        placed.slice = s.select(is_number, placed.slice, layout.nan());
    }
    if (to, rounding) == (Element::F16, Rounding::Even) {
        s.lir.note_narrowing(placed.slice, x);
    }
    placed
}

pub const DOWN_AND_UP: [Rounding; 2] = [Rounding::Floor, Rounding::Ceil];

/// A value rounded to odd, from the bits of it rounded [down and up](DOWN_AND_UP).
pub fn odd_one(s: &mut Slices, [below, above]: [Node; 2]) -> Node {
    let last_bit = s.and(below, 1);
    s.choose((last_bit, Eq, 0), above, below)
}

/// Some `f32`s in which a NaN has the upper half of `bf16`'s, and no rounding changes that.
fn with_bf16_nans(s: &mut Slices, x: Node, nans: Nans) -> Node {
    if nans.are_watched(&[x]) { x } else { s.unless_nan(x, Layout::of(Element::Bf16).nan() << 16) }
}

/// A vector of `f32`s as the nearest `bf16`s. Two slices are packed, and then rounded together in 16-bit lanes.
pub fn nearest_bf16s(lir: &mut Builder, source: &Vector) -> Vector {
    let size = lir.traits.slice_bytes;
    let sorted = Vector::map(lir, [source], |lir, _, [x]| {
        let x = with_bf16_nans(&mut Slices::of(lir, Element::F32), x, Nans::Canonical);
        // In each 16 bytes, the four low halves and then the four high ones.
        let byte = |at: u8| Byte::Slice(x, at / 16 * 16 + at % 8 / 2 * 4 + at % 16 / 8 * 2 + at % 2);
        gather(lir, &Vec::from_iter((0..size as u8).map(byte)))
    });
    let rounded = for_each_part(lir, VECTOR_BYTES / size / 2, |lir, pair| {
        let [lost, kept] = [0, 8].map(|half| {
            let byte = |at: usize| sorted[(2 * pair + at % 16 / 8) * size + at / 16 * 16 + half + at % 8];
            gather(lir, &Vec::from_iter((0..size).map(byte)))
        });
        let mut s = Slices::of(lir, Element::U16);
        let is_even = s.binary(LaneOp::AndNot, 1, kept);
        let past_tie = s.binary(LaneOp::SubSaturating, lost, is_even);
        let carry = s.shr(past_tie, 15);
        s.add(kept, carry)
    });
    Vector::from_lanes(Width::B32, |lane, byte| {
        let (slice, at) = (4 * lane / size, 4 * lane % size);
        let place = at / 16 * 16 + slice % 2 * 8 + at % 16 / 2 + byte;
        if byte < 2 { Byte::Slice(rounded[slice / 2], place as u8) } else { ZERO }
    })
}

/// Adds to the bits of an `f32` what carries into its upper half if that should round away from zero.
fn round_upper_half(s: &mut Slices, x: Node, rounding: Rounding) -> Node {
    let s = &mut s.signed();
    match rounding {
        Rounding::Even if !s.lir.traits.tuning.selects_freely => {
            let (upper, short) = (s.shr(x, 16), s.add(x, 0x7FFF));
            let last_kept = s.and(upper, 1);
            s.add(short, last_kept)
        }
        Rounding::Even => {
            let (last_kept, up, short) = (s.and(x, 0x1_0000), s.add(x, 0x8000), s.add(x, 0x7FFF));
            s.choose((last_kept, Eq, 0), short, up)
        }
        Rounding::Away => s.add(x, 0x8000),
        Rounding::Floor | Rounding::Ceil => {
            let away = s.add(x, 0xFFFF);
            s.choose((x, if rounding == Rounding::Floor { Lt } else { Ge }, 0), away, x)
        }
        _ => x,
    }
}

/// Scales a value so that the format's last place is 1, rounds it to a whole number, and adds the exponent's field.
/// Unless the value has been clamped, a NaN gives the code of an overflow. Only the low half of a lane means anything.
fn encode(s: &mut Slices, layout: Layout, x: Node, rounding: Rounding, overflow: Overflow) -> Node {
    let (whole_magnitude, sign) = (s.magnitude(x), s.and(x, s.sign_bit()));
    let magnitude = match overflow {
        Overflow::Plain => s.signed().min(whole_magnitude, layout.in_f32(layout.infinity()) - 1),
        _ => whole_magnitude,
    };
    let least_normal = layout.in_f32(1 << layout.fraction_bits);
    let power = s.and(magnitude, F32.infinity());
    let power = s.signed().max(power, least_normal);
    let code = if rounding == Rounding::Even {
        // The sum's last place is the format's, so the addition itself rounds. The shifter's low bits are the field.
        let bias = (i64::from(layout.dropped()) << F32.fraction_bits) - (least_normal >> layout.dropped());
        let (field, raised) = (s.signed().shr(power, layout.dropped()), s.signed().add(power, bias));
        let shifter = s.signed().add(raised, field);
        s.add(magnitude, shifter)
    } else {
        let factor = s.signed().sub((2 * F32.bias + i64::from(layout.fraction_bits)) << F32.fraction_bits, power);
        let signed = s.or(magnitude, sign);
        // Scaling down could lose a subnormal, but no format here has its least normal number above 2.
        let scaled = s.mul(signed, factor);
        let whole = s.unary(LaneOp::Round(if rounding == Rounding::Odd { Rounding::Trunc } else { rounding }), scaled);
        let whole_places = s.magnitude(whole);
        let mut places = s.unary(LaneOp::ToInt, whole_places);
        if rounding == Rounding::Odd {
            let lost = s.choose((whole, Eq, scaled), 0, 1);
            places = s.or(places, lost);
        }
        let s = &mut s.signed();
        let exponent = s.sub(power, least_normal);
        let field = s.shr(exponent, layout.dropped());
        let code = s.add(field, places);
        match overflow == Overflow::Plain {
            true => s.choose((whole_magnitude, Eq, F32.infinity()), layout.infinity(), code),
            false => code,
        }
    };
    let sign = s.unsigned().shr(sign, F32.sign_position() - layout.sign_position());
    s.or(code, sign)
}

/// Some `f32`s as whole numbers.
pub fn to_whole(s: &mut Slices, x: Node, rounding: Rounding) -> Node {
    let (x, rounding) = without_away(s, x, rounding);
    s.unary(LaneOp::Round(rounding), x)
}

/// Some `f32`s and a rounding that hosts have, which give the same whole numbers.
pub fn without_away(s: &mut Slices, x: Node, rounding: Rounding) -> (Node, Rounding) {
    if rounding != Rounding::Away {
        return (x, rounding);
    }
    let sign = s.and(x, s.sign_bit());
    let nearly_half = s.or(sign, f64::from(0.5f32.next_down()));
    (s.add(x, nearly_half), Rounding::Trunc)
}

/// The sum of two whole `f32`s, of which the first is zero or has the greater exponent.
pub fn rounded_sum(s: &mut Slices, high: Node, low: Node, rounding: Rounding) -> Node {
    let nearest = s.add(high, low);
    let low_kept = s.sub(nearest, high);
    let lost = s.sub(low, low_kept);
    rerounded(s, nearest, lost, rounding)
}

/// `nearest + lost` in another rounding, where `nearest` is that sum rounded to even. An infinity or a NaN stays.
pub fn rerounded(s: &mut Slices, nearest: Node, lost: Node, rounding: Rounding) -> Node {
    let sign = s.and(nearest, s.sign_bit());
    let outward = s.xor(lost, sign);
    let (away, back) = (s.signed().add(nearest, 1), s.signed().sub(nearest, 1));
    let toward_zero = s.choose((outward, Lt, 0), back, nearest);
    match rounding {
        Rounding::Away => {
            let (gap, twice_lost) = (s.sub(away, nearest), s.add(lost, lost));
            s.choose((gap, Eq, twice_lost), away, nearest)
        }
        Rounding::Floor | Rounding::Ceil => {
            let from_zero = s.choose((outward, Gt, 0), away, nearest);
            s.signed().choose((nearest, if rounding == Rounding::Floor { Lt } else { Ge }, 0), from_zero, toward_zero)
        }
        Rounding::Trunc => toward_zero,
        Rounding::Odd => {
            let (below, above) = (s.compare(Lt, lost, 0), s.compare(Gt, lost, 0));
            let (is_inexact, odd) = (s.logic(MaskOp::Or, below, above), s.or(toward_zero, 1));
            s.select(is_inexact, odd, nearest)
        }
        _ => nearest,
    }
}

/// Some `f32`s with their NaNs as the result's users need them.
pub fn canonical(s: &mut Slices, x: Node, nans: Nans) -> Node {
    match nans {
        Nans::Any => x,
        _ if nans.are_watched(&[x]) => x,
        _ => s.unless_nan(x, F32.nan()),
    }
}

/// The bits of floats, with each infinity one step nearer to zero and each NaN zero.
pub fn saturated(s: &mut Slices, x: Node, infinity: i64) -> Node {
    let (magnitude, greatest) = (s.magnitude(x), s.sub(x, 1));
    let special = s.choose((magnitude, Eq, infinity), greatest, 0);
    s.choose((magnitude, Lt, infinity), x, special)
}
