//! Exact arithmetic on lanes: the plain, scalar and fused forms, and those with a carry.

use vfjit_ir::BinaryOp::{self, Add, Max, Min, Mul, MulHigh, Sub};
use vfjit_ir::Element::{self, *};
use vfjit_ir::{MaskOp, Op, Relation, UnaryOp, Width};

use super::types::*;
use super::vectors::Vectors;
use super::{Call, Expansion, Row, Rule, complex};
use crate::cxx::{Result, Val, complex_part};

const NUMBERS: &[Element] = &[S8, U8, S16, U16, S32, U32, S64, U64, F16, Bf16, F32, C32, C64];
const EXTREME: &[Rule] = &[TYPED, Rule::Types("dst", REALS), MAY_MERGE];
const WORDS: &[Rule] = &[TYPED, Rule::Types("dst", &[S32, U32])];
const MUL: &[Rule] = &zeroing(&[S16, U16, S32, U32, S64, U64, F16, Bf16, F32, C32, C64]);
const MUL_ADD: &[Rule] = &zeroing(&[S16, U16, S32, U32, S64, U64, F16, Bf16, F32]);
const MODULUS: &[Rule] = &[TYPED, SOURCE_TYPED, Rule::Types("a", &[C32, C64]), ZEROING];

const CARRY_OUT: &str =
    "template <class T = DefaultType, class U> void (MaskReg& carry, U& dst, U& a, U& b, MaskReg& mask)";
const CARRY_IN: &str =
    "template <class T = DefaultType, class U> void (MaskReg& carry, U& dst, U& a, U& b, MaskReg& in, MaskReg& mask)";

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::reg("Add", BINARY, &[TYPED, Rule::Types("dst", NUMBERS), MAY_MERGE], |call| binary(call, Add)),
    Row::reg("Sub", BINARY, &zeroing(NUMBERS), |call| binary(call, Sub)),
    Row::reg("Mul", BINARY, MUL, |call| binary(call, Mul)),
    Row::reg("Max", BINARY, EXTREME, |call| binary(call, Max)),
    Row::reg("Min", BINARY, EXTREME, |call| binary(call, Min)),
    Row::reg("Adds", SCALAR, &with_scalar(NUMBERS), |call| binary(call, Add)),
    Row::reg("Muls", SCALAR, &with_scalar(SCALABLE), scale),
    Row::reg("Maxs", SCALAR, &with_scalar(REALS), |call| binary(call, Max)),
    Row::reg("Mins", SCALAR, &with_scalar(REALS), |call| binary(call, Min)),

    Row::reg("Abs", UNARY, &zeroing(SIGNED), absolute),
    Row::reg("Abs", "template <class T = DefaultType, class U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING,
        class S, class V> void (S& dst, V& a, MaskReg& mask)", MODULUS, complex::modulus),
    Row::reg("Neg", UNARY, &zeroing(SIGNED), |call| unary(call, UnaryOp::Neg)),
    Row::reg("Relu", UNARY, &zeroing(&[S32, S64, F16, F32]), relu),
    Row::reg("LeakyRelu", SCALAR, &with_scalar(F16_OR_F32), leaky_relu),
    Row::reg("Prelu", BINARY, &zeroing(F16_OR_F32), leaky_relu),

    Row::reg("MulAddDst Mula", BINARY, MUL_ADD, |call| multiply_add(call, ["a", "b", "dst"])),
    Row::reg("MulDstAdd FusedMulDstAdd", BINARY, &zeroing(FLOATS), |call| multiply_add(call, ["dst", "a", "b"])),
    Row::reg("Axpy", SCALAR, &with_scalar(&[F16, F32, S64, U64]), |call| multiply_add(call, ["a", "b", "dst"])),
    Row::reg("AbsSub FusedAbsSub", BINARY, &zeroing(&[F16, F32, S64]), distance),

    Row::reg("Mull", "template <class T = DefaultType, class U>
        void (U& dst, U& high, U& a, U& b, MaskReg& mask)", WORDS, long_product),
    Row::reg("Add AddCarryOut", CARRY_OUT, WORDS, |call| carrying(call, Add)),
    Row::reg("Sub SubCarryOut", CARRY_OUT, WORDS, |call| carrying(call, Sub)),
    Row::reg("AddC AddCarryOuts", CARRY_IN, WORDS, |call| carrying(call, Add)),
    Row::reg("SubC SubCarryOuts", CARRY_IN, WORDS, |call| carrying(call, Sub)),
];

fn binary(call: &mut Call, op: BinaryOp) -> Expansion {
    call.lanewise(["a", "b"], |call, element, [a, b]| match complex_part(element) {
        Some(part) if op == Mul => complex::product(call, part, a, b),
        part => call.arithmetic(op, part.unwrap_or(element), a, b),
    })
}

fn unary(call: &mut Call, op: UnaryOp) -> Expansion {
    call.lanewise(["a"], |call, element, [a]| {
        let result = call.unary(op, element, a)?;
        call.saturated(element, result)
    })
}

/// The vendor negates the active negative lanes of `int64_t`, and copies all others.
fn absolute(call: &mut Call) -> Expansion {
    let dst = call.register("dst")?;
    if dst.element != S64 {
        return unary(call, UnaryOp::Abs);
    }
    let lanes = call.source("a")?.into_iter().zip(call.masks(dst)?);
    let sizes = lanes.map(|(a, mask)| {
        let size = call.unary(UnaryOp::Abs, S64, a)?;
        call.select(Width::B64, mask, size, a)
    });
    let sizes: Vectors = sizes.collect::<Result<_>>()?;
    call.write(dst, &sizes).map(|()| None)
}

fn scale(call: &mut Call) -> Expansion {
    let (element, scalar) = (call.element("dst")?, call.element("U")?);
    if complex_part(element).is_some() && complex_part(scalar).is_none() {
        return Err(call.invalid(format!("needs a complex scalar for `{}`", element.c_name())));
    }
    binary(call, Mul)
}

fn relu(call: &mut Call) -> Expansion {
    call.lanewise(["a"], |call, element, [a]| {
        let zero = call.bits(element.width(), 0)?;
        call.arithmetic(Max, element, a, zero)
    })
}

fn leaky_relu(call: &mut Call) -> Expansion {
    call.lanewise(["a", "b"], |call, element, [a, slope]| {
        let width = element.width();
        let zero = call.bits(width, 0)?;
        let has_sign = call.compare(Relation::Lt, Element::integer(width, true), a, zero)?;
        let scaled = call.binary(Mul, element, a, slope)?;
        let result = call.select(width, has_sign, scaled, a)?;
        call.saturated(element, result)
    })
}

/// The first operand times the second, plus the third.
fn multiply_add(call: &mut Call, names: [&str; 3]) -> Expansion {
    call.lanewise(names, |call, element, operands @ [a, b, addend]| {
        if element.is_integer() {
            let product = call.binary(Mul, element, a, b)?;
            return call.binary(Add, element, product, addend);
        }
        let result = call.machine.op(Op::Fma(element), &operands)?;
        call.saturated(element, result)
    })
}

fn distance(call: &mut Call) -> Expansion {
    call.lanewise(["a", "b"], |call, element, [a, b]| {
        let difference = call.binary(Sub, element, a, b)?;
        let result = call.unary(UnaryOp::Abs, element, difference)?;
        call.saturated(element, result)
    })
}

fn long_product(call: &mut Call) -> Expansion {
    let (a, b) = (call.source("a")?[0], call.source("b")?[0]);
    for (name, op) in [("dst", Mul), ("high", MulHigh)] {
        let register = call.register(name)?;
        let word = call.binary(op, register.element, a, b)?;
        call.write_active(register, &[word])?;
    }
    Ok(None)
}

/// A subtraction adds the inverse and a carry, so its own carry is set when nothing is borrowed.
fn carrying(call: &mut Call, op: BinaryOp) -> Expansion {
    let (dst, mask) = (call.register("dst")?, call.value("mask")?);
    let (a, b) = (call.source("a")?[0], call.source("b")?[0]);
    let (result, carry) = if call.has("in") {
        let b = if op == Sub { call.inverted(Width::B32, b)? } else { b };
        let (carry_in, one) = (call.value("in")?, call.bits(Width::B32, 1)?);
        let carry_in = call.zeroing(Width::B32, carry_in, one)?;
        let (partial, first) = add_words(call, a, b)?;
        let (sum, second) = add_words(call, partial, carry_in)?;
        (sum, call.logic(MaskOp::Or, first, second)?)
    } else if op == Sub {
        (call.binary(Sub, U32, a, b)?, call.compare(Relation::Ge, U32, a, b)?)
    } else {
        add_words(call, a, b)?
    };
    let carry = call.logic(MaskOp::And, carry, mask)?;
    call.write_active(dst, &[result])?;
    call.set("carry", carry).map(|()| None)
}

/// The sum, and the mask of its carries.
fn add_words(call: &mut Call, a: Val, b: Val) -> Result<(Val, Val)> {
    let sum = call.binary(Add, U32, a, b)?;
    Ok((sum, call.compare(Relation::Lt, U32, sum, a)?))
}
