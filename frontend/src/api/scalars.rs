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

/// The card's build drops the indices: each stride belongs to a loop around the call, and the last to the innermost.
fn create_addr_reg(call: &mut Call) -> Expansion {
    let axes = [("i3", "s3"), ("i2", "s2"), ("i1", "s1"), ("i0", "s0")];
    let given = &axes[axes.iter().take_while(|axis| !call.has(axis.0)).count()..];
    let mut elements = Val::Known(0);
    for (outward, (index, stride)) in given.iter().enumerate().rev() {
        let (index, stride) = (call.value(index)?, call.value(stride)?);
        if stride == Val::Known(0) {
            continue;
        }
        if call.machine.loop_counted_by(index).is_some_and(|counted| counted != outward) {
            return Err(call.unsupported("with counters out of the order of its innermost loops"));
        }
        let rounds = match call.machine.rounds(outward) {
            Some(rounds) => rounds,
            // A helper that runs alone is given the counters of its caller's loops.
            None if index == Val::Known(0) || !call.machine.is_in_vector_function() => index,
            None => return Err(call.invalid_if_run("has more indices than its vector function has loops around it")),
        };
        let term = call.machine.int(IntOp::Mul, rounds, stride)?;
        elements = call.machine.int(IntOp::Add, elements, term)?;
    }
    let bytes = call.machine.int(IntOp::Mul, elements, Val::Known(call.element("T")?.bytes() as i64))?;
    call.machine.wrap(bytes, Element::S32).map(Some)
}
