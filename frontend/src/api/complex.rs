//! Complex arithmetic. It is made of real ops in the vendor's order, and so takes its rounding from them.

use vfjit_ir::BinaryOp::{Add, Mul, Sub};
use vfjit_ir::{Element, Half, MaskOp, Op, Relation, UnaryOp};

use super::functions::Precision;
use super::vectors::Vectors;
use super::{Call, Expansion};
use crate::cxx::{Result, Val, complex_part};

/// The real and the imaginary parts of one vector of numbers, or of two.
fn split(call: &mut Call, part: Element, vectors: &[Val]) -> Result<(Val, Val)> {
    let parts = call.results(Op::Deinterleave(part.width()), &[vectors[0], vectors[vectors.len() - 1]])?;
    Ok((parts[0], parts[1]))
}

fn join(call: &mut Call, part: Element, real: Val, imaginary: Val) -> Result<Val> {
    Ok(call.results(Op::Interleave(part.width()), &[real, imaginary])?[0])
}

pub fn product(call: &mut Call, part: Element, x: Val, y: Val) -> Result<Val> {
    let ((a, b), (c, d)) = (split(call, part, &[x])?, split(call, part, &[y])?);
    let mut apply = |op, left, right| call.arithmetic(op, part, left, right);
    let (ac, bd, bc, ad) = (apply(Mul, a, c)?, apply(Mul, b, d)?, apply(Mul, b, c)?, apply(Mul, a, d)?);
    let (real, imaginary) = (apply(Sub, ac, bd)?, apply(Add, bc, ad)?);
    join(call, part, real, imaginary)
}

pub fn divide(call: &mut Call, part: Element) -> Expansion {
    let dst = call.register("dst")?;
    let lanes = call.source("a")?.into_iter().zip(call.source("b")?).zip(call.masks(dst)?);
    let quotients: Vectors = lanes.map(|((x, y), mask)| quotient(call, part, x, y, mask)).collect::<Result<_>>()?;
    call.write(dst, &quotients).map(|()| None)
}

/// Smith's method, which scales by the divisor's greater part. A zero divisor divides each part by +0. The vendor
/// zeroes no lane: an inactive one is scaled by the imaginary part, whichever is greater.
fn quotient(call: &mut Call, part: Element, x: Val, y: Val, mask: Val) -> Result<Val> {
    let ((a, b), (c, d)) = (split(call, part, &[x])?, split(call, part, &[y])?);
    let width = part.width();
    let divide = |call: &mut Call, left, right| Precision::default().quotient(call, part, left, right);
    let mut size = |vector| call.unary(UnaryOp::Abs, part, vector).and_then(|size| call.saturated(part, size));
    let (c_size, d_size) = (size(c)?, size(d)?);
    let (zero, one) = (call.bits(width, 0)?, call.number(part, 1.0)?);
    let is_flat = call.compare(Relation::Ge, part, c_size, d_size)?;
    let active = call.machine.op(Op::MaskPack(Half::Low), &[mask])?;
    let is_flat = call.logic(MaskOp::And, is_flat, active)?;
    let has_no_real = call.compare(Relation::Eq, part, c_size, zero)?;
    let is_zero = call.logic(MaskOp::And, is_flat, has_no_real)?;

    let (greater, lesser) = (call.select(width, is_flat, c, d)?, call.select(width, is_flat, d, c)?);
    let ratio = divide(call, lesser, greater)?;
    let mut apply = |op, left, right| call.arithmetic(op, part, left, right);
    let (a_ratio, b_ratio, lesser_ratio) = (apply(Mul, a, ratio)?, apply(Mul, b, ratio)?, apply(Mul, lesser, ratio)?);
    let denominator = apply(Add, greater, lesser_ratio)?;
    let real = (a, apply(Add, a, b_ratio)?, apply(Add, a_ratio, b)?);
    let imaginary = (b, apply(Sub, b, a_ratio)?, apply(Sub, b_ratio, a)?);
    let scale = divide(call, one, denominator)?;

    let mut finish = |(given, if_flat, if_steep)| {
        let numerator = call.select(width, is_flat, if_flat, if_steep)?;
        let (scaled, unbounded) = (call.arithmetic(Mul, part, numerator, scale)?, divide(call, given, zero)?);
        call.select(width, is_zero, unbounded, scaled)
    };
    let (real, imaginary) = (finish(real)?, finish(imaginary)?);
    join(call, part, real, imaginary)
}

/// The results lie side by side, so those of a single register fill half of `dst`.
pub fn modulus(call: &mut Call) -> Expansion {
    let (dst, source) = (call.register("dst")?, call.register("a")?);
    let part = dst.element;
    if complex_part(source.element) != Some(part) {
        return Err(call.cannot_turn(source.element, part).asserted());
    }
    let (vectors, mut mask) = (call.read(source)?, call.value("mask")?);
    if source.high.is_none() {
        mask = call.machine.op(Op::MaskPack(Half::Low), &[mask])?;
    }
    let (a, b) = split(call, part, &vectors)?;
    let (aa, bb) = (call.arithmetic(Mul, part, a, a)?, call.arithmetic(Mul, part, b, b)?);
    let sum = call.arithmetic(Add, part, aa, bb)?;
    let root = Precision::default().of_flushed(call, UnaryOp::Sqrt, part, sum)?;
    let root = call.zeroing(part.width(), mask, root)?;
    call.write(dst, &[root]).map(|()| None)
}
