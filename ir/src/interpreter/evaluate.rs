//! The meaning of every op that does not touch memory.

use super::{Operands, Results};
use crate::{FaultKind, Mask, Op};

/// Computes an op's results from its operands alone. Only a division can fail.
///
/// # Panics
/// If the op touches memory, or an operand or a result lies outside its bytes.
#[inline(always)]
pub fn evaluate(op: Op, operands: Operands<'_>, mut results: Results<'_>) -> Result<(), FaultKind> {
    let scalar = |index| operands.scalar(index);
    let mut give =
        |result: Option<i64>| result.map(|value| results.push_scalar(value)).ok_or(FaultKind::DivisionByZero);
    match op {
        Op::Int(op) => results.push_scalar(op.apply(scalar(0), scalar(1))),
        Op::Wrap(element) => results.push_scalar(element.wrap(scalar(0))),
        Op::Convert(..) => give(op.apply_to_scalars(&[scalar(0)]))?,
        Op::Divide(_) | Op::Float(..) => give(op.apply_to_scalars(&[scalar(0), scalar(1)]))?,
        Op::Choose => give(op.apply_to_scalars(&[scalar(0), scalar(1), scalar(2)]))?,
        Op::MaskFirst(lane) => results.push_mask(Mask::first(lane, scalar(0))),
        Op::Load(_) | Op::LoadTwo(_) | Op::LoadBlocks | Op::Store(_) | Op::StoreTwo(_) | Op::StoreBlocks(_) => {
            panic!("`{op}` touches memory")
        }
    }
    Ok(())
}
