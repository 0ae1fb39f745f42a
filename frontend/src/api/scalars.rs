//! Calls that come to scalar arithmetic.

use vfjit_ir::{Element, IntOp};

use super::{Call, Expansion, Row};
use crate::cxx::Val;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::reg("CreateAddrReg", "template <class T> AddrReg (uint16_t i0, uint32_t s0)", &[], create_addr_reg),
    Row::reg("CreateAddrReg", "template <class T> AddrReg (uint16_t i0, uint32_t s0, uint16_t i1, uint32_t s1)",
        &[], create_addr_reg),
    Row::reg("CreateAddrReg", "template <class T> AddrReg (uint16_t i0, uint32_t s0, uint16_t i1, uint32_t s1,
        uint16_t i2, uint32_t s2)", &[], create_addr_reg),
    Row::reg("CreateAddrReg", "template <class T> AddrReg (uint16_t i0, uint32_t s0, uint16_t i1, uint32_t s1,
        uint16_t i2, uint32_t s2, uint16_t i3, uint32_t s3)", &[], create_addr_reg),
];

fn create_addr_reg(call: &mut Call) -> Expansion {
    let mut elements = Val::Known(0);
    for (index, stride) in [("i0", "s0"), ("i1", "s1"), ("i2", "s2"), ("i3", "s3")] {
        if !call.has(index) {
            break;
        }
        let (index, stride) = (call.value(index)?, call.value(stride)?);
        let term = call.machine.int(IntOp::Mul, index, stride)?;
        elements = call.machine.int(IntOp::Add, elements, term)?;
    }
    let bytes = call.machine.int(IntOp::Mul, elements, Val::Known(call.element("T")?.bytes() as i64))?;
    call.machine.wrap(bytes, Element::S32).map(Some)
}
