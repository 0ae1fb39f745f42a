//! Calls that come to scalar arithmetic.

use vfjit_ir::{Element, IntOp};

use super::{Call, Expansion, Row};
use crate::eval::{Expr, Shape, Val};
use crate::lex::Kind;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::reg("CreateAddrReg", "template <class T> AddrReg (uint16_t i0, uint32_t s0)", &[], create_addr_reg),
    Row::reg("CreateAddrReg", "template <class T> AddrReg (uint16_t i0, uint32_t s0, uint16_t i1, uint32_t s1)",
        &[], create_addr_reg),
    Row::reg("CreateAddrReg", "template <class T> AddrReg (uint16_t i0, uint32_t s0, uint16_t i1, uint32_t s1,
        uint16_t i2, uint32_t s2)", &[], create_addr_reg),
    Row::reg("CreateAddrReg", "template <class T> AddrReg (uint16_t i0, uint32_t s0, uint16_t i1, uint32_t s1,
        uint16_t i2, uint32_t s2, uint16_t i3, uint32_t s3)", &[], create_addr_reg),
    Row::reg("min", "template <class T> T (T a, T b)", &[], |call| extreme(call, IntOp::Min)).within("std"),
    Row::reg("max", "template <class T> T (T a, T b)", &[], |call| extreme(call, IntOp::Max)).within("std"),
];

fn create_addr_reg(call: &mut Call) -> Expansion {
    let mut elements = Val::Known(0);
    for (index, stride) in [("i0", "s0"), ("i1", "s1"), ("i2", "s2"), ("i3", "s3")] {
        if !call.has(index) {
            break;
        }
        let (index, stride) = (call.value(index)?, call.value(stride)?);
        let term = call.evaluator.int(IntOp::Mul, index, stride)?;
        elements = call.evaluator.int(IntOp::Add, elements, term)?;
    }
    let bytes = call.evaluator.int(IntOp::Mul, elements, Val::Known(call.element("T")?.bytes() as i64))?;
    call.evaluator.wrap(bytes, Element::S32).map(Some)
}

fn extreme(call: &mut Call, op: IntOp) -> Expansion {
    let (ty, a, b) = (call.ty("T"), call.value("a")?, call.value("b")?);
    if matches!(call.evaluator.shape(ty), Shape::Number(element) if element.is_integer() && element != Element::U64) {
        return call.evaluator.int(op, a, b).map(Some);
    }
    let (a, b) = (Expr::value(ty, a), Expr::value(ty, b));
    let takes_second = call.evaluator.binary(if op == IntOp::Min { Kind::Greater } else { Kind::Less }, a, b)?;
    let takes_second = call.evaluator.read(takes_second)?;
    let chosen = call.evaluator.choose(takes_second, b, a)?;
    call.evaluator.read(chosen).map(Some)
}
