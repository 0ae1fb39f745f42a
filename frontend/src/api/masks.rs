//! Making masks, working on them, and moving them to and from UB.

use vfjit_ir::{IntOp, Mask, MaskLoadMode, MaskOp, MaskStoreMode, Op, Width};

use super::aligned::{LOAD, STORE, UPDATES};
use super::vectors::is_split;
use super::{Call, Expansion, Row, Rule, UP_TO_B32};
use crate::cxx::{Result, Val};

const BINARY: &str = "void (MaskReg& dst, MaskReg& a, MaskReg& b, MaskReg& mask)";
const UNARY: &str = "void (MaskReg& dst, MaskReg& a, MaskReg& mask)";
const ONE_HALF: &str = "template <HighLowPart part = HighLowPart::LOWEST> void (MaskReg& dst, MaskReg& a)";
const TWO_TO_TWO: &str = "template <class T> void (MaskReg& dst, MaskReg& second, MaskReg& a, MaskReg& b)";

const NARROW: &[Rule] = &[Rule::Widths("T", UP_TO_B32)];
const FROM_REGISTER: &[Rule] = &[Rule::ElementOf("T", "reg"), Rule::Widths("reg", &[Width::B16, Width::B32])];

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::reg("CreateMask", "template <class T, MaskPattern pattern = MaskPattern::ALL,
        const RegTrait& regTrait = RegTraitNumOne> MaskReg ()", &[], create_mask),
    Row::reg("UpdateMask", "template <class T, const RegTrait& regTrait = RegTraitNumOne>
        MaskReg (uint32_t& count)", &[], update_mask),
    Row::reg("MaskGenWithRegTensor", "template <class T = DefaultType, int16_t piece, class U>
        void (MaskReg& dst, U& reg)", FROM_REGISTER, from_register),

    Row::reg("And MaskAnd", BINARY, &[], |call| gated(call, MaskOp::And)),
    Row::reg("Or MaskOr", BINARY, &[], |call| gated(call, MaskOp::Or)),
    Row::reg("Xor MaskXor", BINARY, &[], |call| gated(call, MaskOp::Xor)),
    Row::reg("Not MaskNot", UNARY, &[], |call| apply(call, Op::MaskLogic(MaskOp::AndNot), &["mask", "a"])),
    Row::reg("Move MaskMov", UNARY, &[], |call| apply(call, Op::MaskLogic(MaskOp::And), &["a", "mask"])),
    Row::reg("Move MaskMov", "void (MaskReg& dst, MaskReg& a)", &[], copy),
    Row::reg("Select MaskSel", BINARY, &[], select),
    Row::reg("Pack MaskPack", ONE_HALF, &[], |call| apply(call, Op::MaskPack(call.half("part")?), &["a"])),
    Row::reg("UnPack MaskUnPack", ONE_HALF, &[], |call| apply(call, Op::MaskUnpack(call.half("part")?), &["a"])),
    Row::reg("Interleave MaskInterleave", TWO_TO_TWO, NARROW, |call| rearrange(call, Op::MaskInterleave)),
    Row::reg("DeInterleave MaskDeInterleave", TWO_TO_TWO, NARROW, |call| rearrange(call, Op::MaskDeinterleave)),

    Row::reg(LOAD, "template <class T, MaskDist dist = MaskDist::DIST_NORM>
        void (MaskReg& dst, __ubuf__ T* pointer)", &[], load),
    Row::reg(LOAD, "template <class T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>
        void (MaskReg& dst, __ubuf__ T*& pointer, int32_t step)", &[UPDATES], load),
    Row::reg(LOAD, "template <class T, MaskDist dist = MaskDist::DIST_NORM>
        void (MaskReg& dst, __ubuf__ T* pointer, AddrReg offset)", &[], load),
    Row::reg(STORE, "template <class T, MaskDist dist = MaskDist::DIST_NORM>
        void (__ubuf__ T* pointer, MaskReg& mask)", &[], store),
    Row::reg(STORE, "template <class T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>
        void (__ubuf__ T*& pointer, MaskReg& mask, int32_t step)", &[UPDATES], store),
    Row::reg(STORE, "template <class T, MaskDist dist = MaskDist::DIST_NORM>
        void (__ubuf__ T* pointer, MaskReg& mask, AddrReg offset)", &[], store),
];

/// The width that the mask is made for. A pair of registers holds each element as two halves.
fn lane_width(call: &mut Call) -> Result<Width> {
    let element = call.element("T")?;
    Ok(if call.is_pair("regTrait")? && is_split(element) { element.width().halved() } else { element.width() })
}

fn create_mask(call: &mut Call) -> Expansion {
    let width = lane_width(call)?;
    let first = |count: usize| Mask::first(width, count as i64);
    let mask = match call.enumerator("pattern")? {
        "ALL" => first(width.lanes()),
        "ALLF" => Mask::NONE,
        "H" => first(width.lanes() / 2),
        "Q" => first(width.lanes() / 4),
        "M3" => Mask::from_lanes(width, |lane| lane % 3 == 0),
        "M4" => Mask::from_lanes(width, |lane| lane % 4 == 0),
        counted => first(counted.trim_start_matches("VL").parse().expect("the other patterns are `VL` and a count")),
    };
    Ok(Some(call.machine.mask(mask)))
}

fn update_mask(call: &mut Call) -> Expansion {
    let (width, count) = (lane_width(call)?, call.value("count")?);
    let left = call.machine.int(IntOp::SubFloor, count, Val::Known(width.lanes() as i64))?;
    call.set("count", left)?;
    call.machine.op(Op::MaskFirst(width), &[count]).map(Some)
}

fn from_register(call: &mut Call) -> Expansion {
    let (source, piece) = (call.single("reg")?, call.machine.known(call.expr("piece"))?);
    let words = source.width().lanes() as i64 / 64;
    let pieces = Width::B64.lanes() as i64 / words;
    if !(0..pieces).contains(&piece) {
        return Err(call.invalid(format!("takes an offset from 0 to {}, not {piece}", pieces - 1)));
    }
    let (vector, mut bits) = (call.read(source)?[0], [Val::Known(0); 2]);
    for (word, index) in bits.iter_mut().zip(piece * words..(piece + 1) * words) {
        *word = call.machine.op(Op::Word, &[vector, Val::Known(index)])?;
    }
    let mask = call.machine.op(Op::MaskFromBits(source.width()), &bits)?;
    call.set("dst", mask).map(|()| None)
}

/// Applies an op to the named masks, and sets `dst` and, for a second result, `second`.
fn apply(call: &mut Call, op: Op, names: &[&str]) -> Expansion {
    let operands: Vec<Val> = names.iter().map(|name| call.value(name)).collect::<Result<_>>()?;
    let results = call.results(op, &operands)?;
    ["dst", "second"].into_iter().zip(results).try_for_each(|(name, mask)| call.set(name, mask)).map(|()| None)
}

fn rearrange(call: &mut Call, op: fn(Width) -> Op) -> Expansion {
    apply(call, op(call.element("T")?.width()), &["a", "b"])
}

fn gated(call: &mut Call, op: MaskOp) -> Expansion {
    let (a, b, gate) = (call.value("a")?, call.value("b")?, call.value("mask")?);
    let whole = call.logic(op, a, b)?;
    let result = call.logic(MaskOp::And, whole, gate)?;
    call.set("dst", result).map(|()| None)
}

fn copy(call: &mut Call) -> Expansion {
    let mask = call.value("a")?;
    call.set("dst", mask).map(|()| None)
}

fn select(call: &mut Call) -> Expansion {
    let (a, b, gate) = (call.value("a")?, call.value("b")?, call.value("mask")?);
    let (from_a, from_b) = (call.logic(MaskOp::And, a, gate)?, call.logic(MaskOp::AndNot, b, gate)?);
    let result = call.logic(MaskOp::Or, from_a, from_b)?;
    call.set("dst", result).map(|()| None)
}

fn load(call: &mut Call) -> Expansion {
    let mode = match call.enumerator("dist")? {
        "DIST_NORM" => MaskLoadMode::Norm,
        "DIST_DS" => MaskLoadMode::Ds,
        _ => MaskLoadMode::Us,
    };
    let address = call.address(1)?;
    let mask = call.machine.op(Op::LoadMask(mode), &[address])?;
    call.set("dst", mask).map(|()| None)
}

fn store(call: &mut Call) -> Expansion {
    let mode = match call.enumerator("dist")? {
        "DIST_NORM" => MaskStoreMode::Norm,
        "DIST_DS" => return Err(call.invalid("does not take DIST_DS")),
        // `DIST_PACK` has the value of `DIST_US`.
        _ => MaskStoreMode::Pack,
    };
    let operands = [call.address(1)?, call.value("mask")?];
    call.results(Op::StoreMask(mode), &operands).map(|_| None)
}
