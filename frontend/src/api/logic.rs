//! Bitwise logic, shifts, comparison and selection on registers.

use vfjit_ir::Element::{self, *};
use vfjit_ir::{Attribute, BinaryOp, Half, IntOp, MaskOp, Op, Relation, UnaryOp, Width};

use super::types::*;
use super::vectors::Vectors;
use super::{Call, Expansion, Row, Rule};
use crate::cxx::{Result, Val};

const BITWISE: &[Rule] = &zeroing(&[Bool, S8, U8, S16, U16, S32, U32, S64, U64]);
const SHIFT: &[Rule] = &[TYPED, Rule::ElementOf("U", "b"), Rule::Types("dst", INTEGERS), ZEROING];
const SHIFT_ALL: &[Rule] = &[TYPED, Rule::Types("dst", INTEGERS), Rule::Types("U", &[S16]), ZEROING];
const COMPARE: &[Rule] = &[Rule::ElementOf("T", "a"), Rule::Types("a", REALS)];

const COUNTED: &str = "template <class T = DefaultType, class U = DefaultType,
    MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V> void (S& dst, S& a, V& b, MaskReg& mask)";

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::reg("And", BINARY, BITWISE, |call| bitwise(call, BinaryOp::And)),
    Row::reg("Or", BINARY, BITWISE, |call| bitwise(call, BinaryOp::Or)),
    Row::reg("Xor", BINARY, BITWISE, |call| bitwise(call, BinaryOp::Xor)),
    Row::reg("Not", UNARY, &zeroing(&[S8, U8, S16, U16, S32, U32, S64, U64, F16, F32]), not),

    Row::reg("ShiftLeft", COUNTED, SHIFT, |call| shift(call, BinaryOp::Shl)),
    Row::reg("ShiftRight", COUNTED, SHIFT, |call| shift(call, BinaryOp::Shr)),
    Row::reg("ShiftLefts", SCALAR, SHIFT_ALL, |call| shift_all(call, BinaryOp::Shl)),
    Row::reg("ShiftRights", SCALAR, SHIFT_ALL, |call| shift_all(call, BinaryOp::Shr)),

    Row::reg("Compare", "template <class T = DefaultType, CMPMODE relation = CMPMODE::EQ, class U>
        void (MaskReg& dst, U& a, U& b, MaskReg& mask)", COMPARE, compare),
    Row::reg("Compares CompareScalar", "template <class T = DefaultType, CMPMODE relation = CMPMODE::EQ, class U, class S>
        void (MaskReg& dst, U& a, S scalar, MaskReg& mask)", COMPARE, compare),
    Row::reg("Select", "template <class T = DefaultType, class U>
        void (U& dst, U& a, U& b, MaskReg& mask)", &[TYPED], select),
];

fn bitwise(call: &mut Call, op: BinaryOp) -> Expansion {
    call.lanewise(["a", "b"], |call, element, [a, b]| call.binary(op, Element::integer(element.width(), false), a, b))
}

fn not(call: &mut Call) -> Expansion {
    call.lanewise(["a"], |call, element, [a]| call.inverted(element.width(), a))
}

fn shift(call: &mut Call, op: BinaryOp) -> Expansion {
    let (dst, counts) = (call.register("dst")?, call.register("b")?);
    let needed = Element::integer(dst.width(), true);
    if counts.element != needed {
        return Err(call.invalid(format!("needs counts of `{}`, not `{}`", needed.c_name(), counts.element.c_name())));
    }
    if counts.count() != dst.count() {
        return Err(call.unsupported("on a pair and a single register"));
    }
    call.lanewise(["a", "b"], |call, element, [a, mut counts]| {
        let width = element.width();
        if width == Width::B64 {
            // Only the low word of a count is read.
            let (raised, word) = (call.shifted(BinaryOp::Shl, width, counts, 32)?, call.bits(width, 32)?);
            counts = call.binary(BinaryOp::Shr, S64, raised, word)?;
        }
        let (zero, sizes) = (call.bits(width, 0)?, call.unary(UnaryOp::Abs, needed, counts)?);
        let is_negative = call.compare(Relation::Lt, needed, counts, zero)?;
        let (forward, backward) = (moved(call, op, element, a, sizes)?, moved(call, opposite(op), element, a, sizes)?);
        call.select(width, is_negative, backward, forward)
    })
}

/// A negative count shifts the other way. The vendor's 64-bit shifts are built on that.
fn opposite(op: BinaryOp) -> BinaryOp {
    if op == BinaryOp::Shl { BinaryOp::Shr } else { BinaryOp::Shl }
}

/// A plain shift. The IR's signed left shift keeps the sign, with which the vendor's 64-bit shifts would not work.
fn moved(call: &mut Call, op: BinaryOp, element: Element, a: Val, counts: Val) -> Result<Val> {
    let is_signed = op == BinaryOp::Shr && element.is_signed();
    call.binary(op, Element::integer(element.width(), is_signed), a, counts)
}

fn shift_all(call: &mut Call, op: BinaryOp) -> Expansion {
    let count = call.value("scalar")?;
    let negated = call.machine.int(IntOp::Sub, Val::Known(0), count)?;
    let mut size = |count| {
        let is_positive = call.machine.int(IntOp::LtSigned, Val::Known(0), count)?;
        let size = call.machine.op(Op::Choose, &[is_positive, count, Val::Known(0)])?;
        // A narrow lane would keep only the low bits of a large count.
        call.machine.int(IntOp::Min, size, Val::Known(Width::B64.bits().into()))
    };
    // One of these is 0, so both shifts can be made with no branch.
    let (forward, backward) = (size(count)?, size(negated)?);
    call.lanewise(["a"], |call, element, [a]| {
        let by = |call: &mut Call, op, element: Element, a, size| match size {
            Val::Known(0) => Ok(a),
            _ => call
                .machine
                .op(Op::Splat(element.width()), &[size])
                .and_then(|sizes| moved(call, op, element, a, sizes)),
        };
        let a = by(call, op, element, a, forward)?;
        let result = by(call, opposite(op), element, a, backward)?;
        if (op, element) != (BinaryOp::Shl, S64) || backward == Val::Known(0) {
            return Ok(result);
        }
        // In this one case the vendor brings no sign into the low word.
        let (logical, high_word) = (by(call, BinaryOp::Shr, U64, a, backward)?, call.bits(Width::B64, -1 << 32)?);
        let high = call.binary(BinaryOp::And, U64, result, high_word)?;
        call.binary(BinaryOp::Or, U64, high, logical)
    })
}

fn compare(call: &mut Call) -> Expansion {
    let relation = Relation::from_name(&call.enumerator("relation")?.to_lowercase()).expect("`Relation` is `CMPMODE`");
    let (element, a, b) = (call.element("a")?, call.operand("a")?, call.operand("b")?);
    let mut holds = call.compare(relation, element, a[0], b[0])?;
    if let (Some(&a), Some(&b)) = (a.get(1), b.get(1)) {
        let rest = call.compare(relation, element, a, b)?;
        let low = call.machine.op(Op::MaskPack(Half::Low), &[holds])?;
        let high = call.machine.op(Op::MaskPack(Half::High), &[rest])?;
        holds = call.logic(MaskOp::Or, low, high)?;
    }
    let mask = call.value("mask")?;
    let result = call.logic(MaskOp::And, holds, mask)?;
    call.set("dst", result).map(|()| None)
}

fn select(call: &mut Call) -> Expansion {
    let (dst, a, b) = (call.register("dst")?, call.source("a")?, call.source("b")?);
    let lanes = call.masks(dst)?.into_iter().zip(a).zip(b);
    let picked: Vectors = lanes.map(|((mask, a), b)| call.select(dst.width(), mask, a, b)).collect::<Result<_>>()?;
    call.write(dst, &picked).map(|()| None)
}
