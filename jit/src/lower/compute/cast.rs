//! Casts. One with a float on either side passes through `f32`, which holds every such source but `s32` exactly.

use vfjit_ir::Element::{self, *};
use vfjit_ir::Relation::{Eq, Lt};
use vfjit_ir::{CastPair, Overflow, Rounding, Width};

use super::formats::{self, Chunk, Placed, in_chunks, to_whole, without_away};
use super::integer::extended;
use super::slices::Slices;
use super::{Nans, long, nibbles, tapered};
use crate::lir::{Builder, LaneOp, Node, Prim};
use crate::lower::bytes::{Byte, Vector, ZERO, sign_extended};

/// `None` from `hif8`, which needs a table, and from `f32` to `s64` on a target that cannot shift each lane by its own count.
pub fn cast(
    lir: &mut Builder,
    (from, to): (Element, Element),
    rounding: Rounding,
    overflow: Overflow,
    source: &Vector,
    nans: Nans,
) -> Option<Vector> {
    let lane = CastPair::of(from, to)?.lane;
    let cast = Cast { from, to, rounding, overflow, nans };
    Some(match (from, to) {
        (S64, F32) => long::from_long(lir, rounding, source),
        (F32, S64) if lir.traits.has_lanes(LaneOp::Shl, U64) => long::to_long(lir, rounding, overflow, source, nans),
        (Hif8, _) | (F32, S64) => return None,
        (F32, Bf16)
            if (rounding, overflow) == (Rounding::Even, Overflow::Plain)
                && lir.traits.has_lanes(LaneOp::AndNot, U16) =>
        {
            formats::nearest_bf16s(lir, source)
        }
        (E8m0, _) | (_, E8m0) => cast.exponents(lir, source),
        _ if from.is_integer() && to.is_integer() => cast.integers(lir, lane, source),
        (_, E2m1 | E1m2) if lir.traits.has(Prim::Lookup(Width::B8)) => nibbles::narrow(lir, to, rounding, source),
        (F16, S8 | U8) if overflow == Overflow::Saturate && lir.traits.has_lanes(LaneOp::Narrow, to) => {
            cast.clamped_bytes(lir, source)
        }
        _ if from.is_nibble() && lir.traits.has(Prim::Lookup(Width::B16)) => nibbles::widen(lir, from, to, source),
        _ if from.is_nibble() => cast.out_of_nibbles(lir, source),
        _ if to.is_nibble() => in_chunks(lir, from, lane, source, |s, chunk| cast.into_nibbles(s, source, chunk)),
        _ => in_chunks(lir, from, lane, source, |s, chunk| {
            let value = cast.value(s, source, chunk);
            cast.result(s, value)
        }),
    })
}

#[derive(Clone, Copy)]
struct Cast<'a> {
    from: Element,
    to: Element,
    rounding: Rounding,
    overflow: Overflow,
    nans: Nans<'a>,
}

/// The low bytes of each lane, and zeros above them.
fn low_bytes(vector: &Vector, lane: Width, size: usize) -> Vector {
    Vector::from_lanes(lane, |i, byte| if byte < size { vector.byte(lane, i, byte) } else { ZERO })
}

impl Cast<'_> {
    fn integers(self, lir: &mut Builder, lane: Width, source: &Vector) -> Vector {
        let mut values = extended(lir, self.from, source, lane, 0);
        if self.overflow == Overflow::Saturate {
            let (from, to) = (self.from.integer_range(), self.to.integer_range());
            values = Vector::map(lir, [&values], |lir, _, [mut value]| {
                let mut s = Slices::of(lir, Element::integer(lane, self.from.is_signed()));
                if from.start() < to.start() {
                    value = s.max(value, *to.start() as i64);
                }
                if from.end() > to.end() { s.min(value, *to.end() as i64) } else { value }
            });
        }
        low_bytes(&values, lane, self.to.bytes())
    }

    /// `e8m0` is the exponent field of `bf16`.
    fn exponents(self, lir: &mut Builder, source: &Vector) -> Vector {
        let source = low_bytes(source, Width::B16, self.from.bytes());
        let results = Vector::map(lir, [&source], |lir, _, [x]| {
            let mut s = Slices::of(lir, U16);
            if self.to == E8m0 {
                return s.shr(x, 7);
            }
            let value = s.shl(x, 7);
            s.choose((x, Eq, 0xFF), 0x7FFF, value)
        });
        low_bytes(&results, Width::B16, self.to.bytes())
    }

    /// Every finite `f16` fits an `s32`, so the clamping is left to the steps that pack four slices into one.
    fn clamped_bytes(self, lir: &mut Builder, source: &Vector) -> Vector {
        let mut slices = Vec::new();
        let wholes = in_chunks(lir, F16, Width::B16, source, |s, chunk| {
            let value = self.value(s, source, chunk);
            let whole = self.whole_for_clamping(s, value);
            slices.push((chunk.start % 4, whole));
            Placed::low(whole, 1)
        });
        // Even lanes stay apart from odd ones, of which a kernel often has no use.
        slices.sort_by_key(|&(parity, _)| parity);
        let packed = slices.chunks(4).map(|four| {
            let halves = [0, 2].map(|first| lir.lanes(LaneOp::Narrow, S16, &[four[first].1, four[first + 1].1]));
            lir.lanes(LaneOp::Narrow, self.to, &halves)
        });
        let packed: Vec<Node> = packed.collect();
        Vector::from_fn(|place| match wholes[place] {
            Byte::Slice(whole, at) => {
                let index = slices.iter().position(|known| known.1 == whole).expect("it is listed");
                Byte::Slice(packed[index / 4], at / 16 * 16 + index as u8 % 4 * 4 + at % 16 / 4)
            }
            byte => byte,
        })
    }

    /// Some widened `f16`s as `s32`s, which are right once they are clamped to a byte. A quantiser reaches bytes by way
    /// of `f16`, so this looks for what they were before.
    fn whole_for_clamping(self, s: &mut Slices, value: Node) -> Node {
        let program = s.lir.program();
        let source = |node, op| (program.prim(node) == Prim::Lanes(op, F32)).then(|| program.operands(node)[0]);
        let unrounded = source(value, LaneOp::FromHalf).and_then(|half| source(half, LaneOp::ToHalf(Rounding::Even)));
        if let Some(whole) = unrounded.and_then(|float| source(float, LaneOp::FromInt)) {
            let least_short = i32::from(i16::MIN).to_le_bytes().repeat(s.lir.traits.slice_bytes / 4);
            return match (program.prim(whole), program.operands(whole)) {
                (Prim::Lanes(LaneOp::Max, S32), &[unclamped, least])
                    if s.lir.literal_bytes(least) == Some(&least_short) =>
                {
                    unclamped
                }
                _ => whole,
            };
        }
        if s.lir.traits.has_lanes(LaneOp::ReplaceInfinity, F32) {
            let bounded = s.binary(LaneOp::ReplaceInfinity, f64::from(u8::MAX), value);
            return self.converted(s, bounded);
        }
        let unrounded = unrounded.filter(|_| self.rounding == Rounding::Even);
        let mut bounded = s.min(f64::from(u8::MAX), unrounded.unwrap_or(value));
        bounded = s.unless_nan(bounded, 0);
        if unrounded.is_some() {
            // Veltkamp's split keeps 11 bits. Where `f16` has fewer, or the split errs, the whole number is the same.
            let spread = s.mul(bounded, 8193.0);
            bounded = s.fma(bounded, -8192.0, spread);
        }
        self.converted(s, bounded)
    }

    fn out_of_nibbles(self, lir: &mut Builder, source: &Vector) -> Vector {
        let halves = [4, 0].map(|above| {
            in_chunks(lir, self.from, Width::B32, source, |s, chunk| {
                let byte = chunk.gather(s.lir, source, 1, 3, 4);
                let raised = s.shl(byte, above);
                let raised = s.and(raised, 0xF000_0000);
                let value = if self.from == S4 {
                    let whole = s.signed().shr(raised, 28);
                    if self.to == S16 {
                        return Placed::low(whole, 2);
                    }
                    s.unary(LaneOp::FromInt, whole)
                } else {
                    formats::widen_raised(s, self.from, raised)
                };
                self.result(s, value)
            })
        });
        Vector::from_lanes(Width::B16, |i, byte| halves[i % 2].byte(Width::B32, i / 2, byte))
    }

    fn into_nibbles(self, s: &mut Slices, source: &Vector, mut chunk: Chunk) -> Placed {
        let [low, high] = [0, 2].map(|offset| {
            chunk.start += offset;
            let value = self.value(s, source, chunk);
            self.result(s, value).slice
        });
        let (low, high) = (s.and(low, 0xF), s.shl(high, 4));
        Placed::low(s.or(low, high), 1)
    }

    /// The source as `f32`s.
    fn value(self, s: &mut Slices, source: &Vector, chunk: Chunk) -> Node {
        let size = self.from.bytes();
        if !self.from.is_integer() {
            return formats::widen(s, self.from, source, chunk);
        }
        let whole = match self.from.is_signed() {
            true => sign_extended(s.lir, self.from.width(), Width::B32, |i, byte| chunk.byte(source, i, byte)),
            false => chunk.gather(s.lir, source, size, 0, 4),
        };
        if size == 4
            && s.lir.traits.has_lanes(LaneOp::FromIntRounded(self.rounding), F32)
            && self.rounding != Rounding::Away
        {
            return s.unary(LaneOp::FromIntRounded(self.rounding), whole);
        }
        if size < 4 || self.rounding == Rounding::Even {
            let value = s.unary(LaneOp::FromInt, whole);
            // Bytes can reach `f32` only by way of `f16`.
            if size == 1 {
                s.lir.note_exact_half(value);
            }
            return value;
        }
        // Each part is exact.
        let [high, low] = [!0xFF, 0xFF].map(|bits| {
            let part = s.and(whole, bits);
            s.unary(LaneOp::FromInt, part)
        });
        formats::rounded_sum(s, high, low, self.rounding)
    }

    fn result(self, s: &mut Slices, value: Node) -> Placed {
        match self.to {
            F32 if self.from.is_integer() || self.from == E4m3 => Placed::low(value, 4),
            F32 => Placed::low(formats::canonical(s, value, self.nans), 4),
            S4 | S8 | U8 | S16 | S32 => Placed::low(self.integer(s, value), self.to.bytes()),
            Hif8 => tapered::narrow(s, self.from, value, self.rounding, self.overflow),
            _ => {
                let nans = if self.from.is_integer() && self.to == F16 { Nans::Any } else { self.nans };
                formats::narrow(s, self.to, value, self.rounding, self.overflow, nans)
            }
        }
    }

    /// As `s32`s, for values that fit.
    fn converted(self, s: &mut Slices, value: Node) -> Node {
        match without_away(s, value, self.rounding) {
            (value, Rounding::Trunc) => s.unary(LaneOp::ToInt, value),
            (value, rounding) if s.lir.traits.has_lanes(LaneOp::ToIntRounded(rounding), F32) => {
                s.unary(LaneOp::ToIntRounded(rounding), value)
            }
            (value, rounding) => {
                let whole = s.unary(LaneOp::Round(rounding), value);
                s.unary(LaneOp::ToInt, whole)
            }
        }
    }

    fn integer(self, s: &mut Slices, value: Node) -> Node {
        const TWO_TO_31: f64 = (1u64 << 31) as f64;
        let (least, greatest) = if self.to == S4 { (-8, 7) } else { self.to.integer_range().into_inner() };
        let convert = |s: &mut Slices, value| self.converted(s, value);
        if self.to == S32 || self.overflow != Overflow::Saturate {
            let converted = convert(s, value);
            if self.nans.is_conversion_watched(converted) {
                return converted;
            }
        }
        let saturated = if self.to == S32 {
            let (is_number, converted) = (s.are_numbers(value, value), convert(s, value));
            let otherwise = s.select(is_number, greatest as i64, 0);
            s.choose((value, Lt, TWO_TO_31), converted, otherwise)
        } else {
            let clamped = s.clamp(value, least as f64, greatest as f64);
            convert(s, clamped)
        };
        if self.overflow == Overflow::Saturate {
            if self.to == S16 && s.lir.traits.has_lanes(LaneOp::ReplaceNan, F32) {
                // This is dead code unless a cast from `s16` follows.
                let bounded = s.min(greatest as f64, value);
                let number = s.unless_nan(bounded, 0);
                let converted = convert(s, number);
                let words = s.signed().max(converted, least as i64);
                s.lir.note_extension(saturated, words);
            }
            return saturated;
        }
        let wrapped = if self.from == F16 {
            convert(s, value)
        } else {
            // The remainder by 2^32, which is exact, as a signed number.
            let whole = to_whole(s, value, self.rounding);
            let turns = s.mul(whole, 0.5 / TWO_TO_31);
            let turns = s.unary(LaneOp::Round(Rounding::Even), turns);
            let removed = s.mul(turns, 2.0 * TWO_TO_31);
            let rest = s.sub(whole, removed);
            let rest = s.choose((rest, Lt, TWO_TO_31), rest, -TWO_TO_31);
            s.unary(LaneOp::ToInt, rest)
        };
        let magnitude = s.magnitude(value);
        s.choose((magnitude, Lt, f64::INFINITY), wrapped, saturated)
    }
}
