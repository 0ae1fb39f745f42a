//! Conversions between element types, and rounding to whole numbers.

use vfjit_ir::Element::{self, Bf16, E8m0, F16, F32, U32};
use vfjit_ir::{BinaryOp, CastPair, Half, Op, Overflow, Rounding, Width};

use super::ctrl::{CASTS_WRAP, FLOATS_OVERFLOW, IS_GLOBAL, KEEPS_NAN};
use super::types::*;
use super::vectors::Vectors;
use super::{Call, Expansion, Row, Rule};
use crate::cxx::{Result, Val};

const MULS_CAST: &[Rule] = &[
    TYPED,
    SOURCE_TYPED,
    Rule::Types("dst", &[F16]),
    Rule::Types("a", &[F32]),
    Rule::Types("K", &[F32]),
    Rule::OneOf("layout", &["ZERO", "ONE"]),
];

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::reg("Cast", "template <class T = DefaultType, class U = DefaultType, const CastTrait& trait = castTrait,
        class S, class V> void (S& dst, V& a, MaskReg& mask)", &[TYPED, SOURCE_TYPED], cast),
    Row::reg("MulsCast FusedMulsCast", "template <class T = DefaultType, class U = DefaultType, class K,
        RegLayout layout = RegLayout::ZERO, class S, class V>
        void (S& dst, V& a, K scalar, MaskReg& mask)", MULS_CAST, scale_and_cast),
    Row::reg("Truncate", "template <class T = DefaultType, RoundMode round = RoundMode::CAST_NONE,
        MaskMergeMode mode = MaskMergeMode::ZEROING, class S>
        void (S& dst, S& a, MaskReg& mask)", &[Rule::Types("dst", FLOATS), ZEROING], truncate),
];

/// A cast, with all but its masking decided.
#[derive(Clone, Copy)]
struct Conversion {
    from: Element,
    to: Element,
    pair: CastPair,
    rounding: Rounding,
    /// A scalar: whether it does not saturate, if the pair has the choice.
    overflows: Val,
}

impl Conversion {
    /// Converts the low bits of each lane.
    fn apply(self, call: &mut Call, vector: Val) -> Result<Val> {
        let with = |call: &mut Call, overflow| {
            call.machine.op(Op::Cast(self.from, self.to, self.rounding, overflow), &[vector])
        };
        if let &[only] = self.pair.overflows {
            return with(call, only);
        }
        let may_keep_nan = self.pair.overflows.contains(&Overflow::SaturateKeepingNan);
        let keeps_nan = if may_keep_nan { call.ctrl(KEEPS_NAN)? } else { Val::Known(0) };
        call.either(self.overflows, |call, overflows| match overflows {
            true => with(call, Overflow::Plain),
            false => call.either(keeps_nan, |call, keeps| {
                with(call, if keeps { Overflow::SaturateKeepingNan } else { Overflow::Saturate })
            }),
        })
    }

    /// The width of the slots that a lane has for the narrower side.
    fn slot_width(self) -> Width {
        self.from.width().min(self.to.width())
    }

    /// Converts one register, whose narrower side lies in this slot of each lane, and zeroes the inactive lanes.
    fn in_slot(self, call: &mut Call, vector: Val, slot: u32) -> Result<Val> {
        let (mask, lane, offset) = (call.value("mask")?, self.pair.lane, slot * self.slot_width().bits());
        if slot == 0 || self.from.width() > self.to.width() {
            let converted = self.apply(call, vector)?;
            let placed = call.shifted(BinaryOp::Shl, lane, converted, offset)?;
            return call.zeroing(lane, mask, placed);
        }
        // The source's own bit governs, and zero bits convert to zero bits.
        let active = call.zeroing(self.from.width(), mask, vector)?;
        let lowered = call.shifted(BinaryOp::Shr, lane, active, offset)?;
        let converted = self.apply(call, lowered)?;
        // The vendor finishes this one with a shift, under the destination's bit.
        if self.from == E8m0 { call.zeroing(lane, mask, converted) } else { Ok(converted) }
    }

    /// Converts the 64 lanes of a register to those of a pair, or back, and zeroes none.
    fn across_pair(self, call: &mut Call, source: &[Val]) -> Result<Vectors> {
        if let &[first, rest] = source {
            let halves = [self.apply(call, first)?, self.apply(call, rest)?];
            return Ok(call.results(Op::Deinterleave(Width::B32), &halves)?[..1].into());
        }
        let widen = |half| call.machine.op(Op::Unpack(U32, half), source).and_then(|wide| self.apply(call, wide));
        [Half::Low, Half::High].into_iter().map(widen).collect()
    }
}

/// The rounding that a `RoundMode` names, if it is among `allowed`.
fn rounding(mode: &str, allowed: &[Rounding]) -> Option<Rounding> {
    let rounding = match mode {
        "CAST_RINT" => Rounding::Even,
        "CAST_ROUND" => Rounding::Away,
        "CAST_FLOOR" => Rounding::Floor,
        "CAST_CEIL" => Rounding::Ceil,
        "CAST_TRUNC" => Rounding::Trunc,
        "CAST_ODD" => Rounding::Odd,
        "CAST_HYBRID" => Rounding::Hybrid,
        _ => return None,
    };
    allowed.contains(&rounding).then_some(rounding)
}

/// The mode that a cast rounds in. The vendor makes `CAST_NONE` into `CAST_RINT` for a few pairs, and any other
/// mode that names no rounding into `CAST_HYBRID`.
fn resolved(mode: &str, from: Element, to: Element) -> &str {
    use Element::*;
    match (mode, from, to) {
        ("CAST_NONE", F32 | S16, F16) | ("CAST_NONE", F16, S8 | U8 | S4) | ("CAST_NONE", S32, F32) => "CAST_RINT",
        ("CAST_NONE" | "UNKNOWN", ..) => "CAST_HYBRID",
        _ => mode,
    }
}

/// The vendor converts to and from `fp8_e8m0_t` by way of the source, which is left with a code in each active b16 lane.
fn exponent_codes(call: &mut Call, from: Element, vector: Val, slot: u32) -> Result<Val> {
    let mask = call.value("mask")?;
    let (governed, offset) = (call.zeroing(from.width(), mask, vector)?, if from == E8m0 { 8 * slot } else { 7 });
    let (lowered, byte) = (call.shifted(BinaryOp::Shr, Width::B16, governed, offset)?, call.bits(Width::B16, 0xFF)?);
    call.binary(BinaryOp::And, Element::U16, lowered, byte)
}

/// The number of the slot that a `RegLayout` names.
fn slot(layout: &str) -> Option<u32> {
    ["ZERO", "ONE", "TWO", "THREE"].into_iter().zip(0..).find(|named| named.0 == layout).map(|named| named.1)
}

fn cast(call: &mut Call) -> Expansion {
    let (dst, source) = (call.register("dst")?, call.register("a")?);
    let (from, to) = (source.element, dst.element);
    let pair = CastPair::of(from, to).ok_or_else(|| call.cannot_turn(from, to))?;
    let fields = call.machine.constant_fields(call.expr("trait"))?;
    let name = |index: usize| call.name_of(fields[index]);
    let (layout, saturation, merge, round) = (name(0)?, name(1)?, name(2)?, name(3)?);
    let refusal = |field: &str| format!("from `{}` to `{}` does not take {field}", from.c_name(), to.c_name());

    let merges = merge == "MERGING";
    if merge == "UNKNOWN" || merges && (slot(layout) > Some(0) || from.is_nibble() || to.is_nibble()) {
        return Err(call.invalid(refusal(&format!("`MaskMergeMode::{merge}` with `RegLayout::{layout}`"))));
    }
    let wrong_rounding = || refusal(&format!("`RoundMode::{round}`"));
    let rounding = match pair.roundings {
        _ if (from, to, round) == (F32, Bf16, "CAST_NONE") => return Err(call.invalid(wrong_rounding())),
        // The 8-bit floats round, though only in one way.
        &[exact] if !pair.overflows.contains(&Overflow::SaturateKeepingNan) => exact,
        allowed => rounding(resolved(round, from, to), allowed).ok_or_else(|| call.invalid_if_run(wrong_rounding()))?,
    };
    let mut conversion = Conversion { from, to, pair, rounding, overflows: Val::Known((saturation != "SAT").into()) };
    let has_pair = dst.count() != source.count();
    let slots = if has_pair { 1 } else { pair.lane.bits() / conversion.slot_width().bits() };
    let slot = if slots == 1 { Some(0) } else { slot(layout).filter(|&slot| slot < slots) };
    let slot = slot.ok_or_else(|| call.invalid(refusal(&format!("`RegLayout::{layout}`"))))?;

    if pair.overflows.len() > 1 {
        let is_global = call.ctrl(IS_GLOBAL)?;
        let global = call.ctrl(if to.is_integer() || to == Element::S4 { CASTS_WRAP } else { FLOATS_OVERFLOW })?;
        conversion.overflows = call.machine.op(Op::Choose, &[is_global, global, conversion.overflows])?;
    }
    let vectors = call.read(source)?;
    let converted = match has_pair {
        true => conversion.across_pair(call, &vectors)?,
        false => Vectors::from_elem(conversion.in_slot(call, vectors[0], slot)?, 1),
    };
    if from == E8m0 || to == E8m0 {
        let codes = exponent_codes(call, from, vectors[0], slot)?;
        call.machine.write(source.low, codes)?;
    }
    if has_pair || merges { call.write_masked(dst, &converted, merges) } else { call.write(dst, &converted) }
        .map(|()| None)
}

fn scale_and_cast(call: &mut Call) -> Expansion {
    let (dst, a, factor) = (call.register("dst")?, call.source("a")?[0], call.splat("scalar", F32)?);
    let product = call.binary(BinaryOp::Mul, F32, a, factor)?;
    let pair = CastPair::of(F32, F16).expect("the vendor has this cast");
    let conversion =
        Conversion { from: F32, to: F16, pair, rounding: Rounding::Away, overflows: call.ctrl(FLOATS_OVERFLOW)? };
    let slot = u32::from(call.enumerator("layout")? == "ONE");
    let converted = conversion.in_slot(call, product, slot)?;
    call.write(dst, &[converted]).map(|()| None)
}

fn truncate(call: &mut Call) -> Expansion {
    use Rounding::*;
    let mode = call.enumerator("round")?;
    let rounding = rounding(if mode == "CAST_NONE" { "CAST_RINT" } else { mode }, &[Even, Away, Floor, Ceil, Trunc]);
    let rounding = rounding.ok_or_else(|| call.invalid_if_run(format!("does not take `RoundMode::{mode}`")))?;
    call.lanewise(["a"], |call, element, [a]| call.machine.op(Op::Round(element, rounding), &[a]))
}
