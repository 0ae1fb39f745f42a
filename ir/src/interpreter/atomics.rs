//! The arithmetic of atomic accesses to GM, which is that of the ops on vectors.

use super::{Operands, Results, evaluate};
use crate::{AtomicOp, BinaryOp, Element, Host, Op, UnaryOp, VECTOR_BYTES, Vector};

/// How elements are combined.
#[derive(Clone, Copy)]
pub(super) struct Mode {
    op: AtomicOp,
    pub element: Element,
    saturates: bool,
}

impl Mode {
    /// Reads the last operand of [`Op::CopyAtomic`].
    pub fn of_copy(bits: i64) -> Option<Mode> {
        use Element::*;
        let element = *[F32, F16, S16, S32, S8, Bf16].get((bits as usize & 7).checked_sub(1)?)?;
        let op = *[AtomicOp::Add, AtomicOp::Max, AtomicOp::Min].get(bits as usize >> 3 & 3)?;
        Some(Mode { op, element, saturates: element == F16 && bits >> 5 & 1 == 0 })
    }

    /// Combines whole elements with those in GM.
    pub fn merge(self, host: &dyn Host, buffer: usize, offset: usize, row: &[u8]) {
        for (offset, own) in (offset..).step_by(VECTOR_BYTES).zip(row.chunks(VECTOR_BYTES)) {
            let mut both = [[0; VECTOR_BYTES]; 2];
            host.read(buffer, offset, &mut both[0][..own.len()]);
            both[1][..own.len()].copy_from_slice(own);
            host.write(buffer, offset, &self.combine(both)[..own.len()]);
        }
    }

    fn combine(self, both @ [_, own]: [Vector; 2]) -> Vector {
        let op = match self.op {
            AtomicOp::Add => BinaryOp::Add,
            AtomicOp::Max => BinaryOp::Max,
            AtomicOp::Min => BinaryOp::Min,
            AtomicOp::Exchange => return own,
        };
        let result = compute(Op::Binary(op, self.element), both.as_flattened());
        if self.saturates { compute(Op::Unary(UnaryOp::Saturate, self.element), &result) } else { result }
    }
}

fn compute(op: Op, vectors: &[u8]) -> Vector {
    let mut result = [0; VECTOR_BYTES];
    evaluate(op, Operands::new(vectors, &[0, VECTOR_BYTES as u32]), Results::new(&mut result))
        .expect("arithmetic on lanes does not fault");
    result
}

/// Carries out an atomic op on one element of GM, and gives what that was.
#[inline(never)]
pub(super) fn update(
    op: Op,
    element: Element,
    operands: Operands<'_>,
    host: &dyn Host,
    buffer: usize,
    offset: usize,
) -> i64 {
    let (mut old, size) = ([0; 8], element.bytes());
    let operand = |index| operands.scalar(index).to_le_bytes();
    host.read(buffer, offset, &mut old[..size]);
    match op {
        Op::Atomic(op, _) => Mode { op, element, saturates: false }.merge(host, buffer, offset, &operand(1)[..size]),
        _ if old[..size] == operand(1)[..size] => host.write(buffer, offset, &operand(2)[..size]),
        _ => {}
    }
    let old = i64::from_le_bytes(old);
    if element.is_integer() { element.wrap(old) } else { old }
}
