//! The meaning of the ops on one integer lane. Only the low bits of a result count.

use std::cmp::Ordering;

use crate::{BinaryOp, Element, UnaryOp};

fn value(element: Element, bits: u64) -> i128 {
    if element.is_signed() { element.wrap(bits as i64).into() } else { bits.into() }
}

pub(super) fn binary(op: BinaryOp, element: Element, a: u64, b: u64) -> u64 {
    let (x, y, width) = (value(element, a), value(element, b), element.width().bits());
    let clamped = |exact: i128| exact.clamp(*element.integer_range().start(), *element.integer_range().end());
    (match op {
        BinaryOp::Add => x + y,
        BinaryOp::Sub => x - y,
        BinaryOp::Mul => x.wrapping_mul(y),
        BinaryOp::Div => x.checked_div(y).unwrap_or(-1),
        BinaryOp::Min => x.min(y),
        BinaryOp::Max => x.max(y),
        BinaryOp::And => x & y,
        BinaryOp::Or => x | y,
        BinaryOp::Xor => x ^ y,
        BinaryOp::Shl if b >= width.into() => 0,
        BinaryOp::Shl => {
            let sign = i128::from(element.is_signed()) << (width - 1);
            x << b & !sign | x & sign
        }
        BinaryOp::Shr => x >> b.min(width.into()),
        BinaryOp::AddSaturating => clamped(x + y),
        BinaryOp::SubSaturating => clamped(x - y),
        BinaryOp::MulSaturating => clamped(x * y),
        BinaryOp::MulHigh => (x * y) >> width,
    }) as u64
}

pub(super) fn unary(op: UnaryOp, element: Element, bits: u64) -> u64 {
    match op {
        UnaryOp::Abs => value(element, bits).unsigned_abs() as u64,
        UnaryOp::Neg => bits.wrapping_neg(),
        _ => unreachable!("`{op}` takes no integer"),
    }
}

pub(super) fn order(element: Element, a: u64, b: u64) -> Option<Ordering> {
    Some(value(element, a).cmp(&value(element, b)))
}
