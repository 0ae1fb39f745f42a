//! The meaning of every op that does not touch memory.

use smallvec::SmallVec;

use super::{Operands, Results};
use crate::{FaultKind, Mask, Op};

/// Computes an op's results from its operands alone. Only a division can fail.
///
/// # Panics
/// If the op touches memory, or an operand or a result lies outside its bytes.
#[inline(always)]
pub fn evaluate(op: Op, operands: Operands<'_>, mut results: Results<'_>) -> Result<(), FaultKind> {
    match op {
        Op::Int(_) | Op::Divide(_) | Op::Wrap(_) | Op::Choose | Op::Float(..) | Op::Convert(..) => {
            let scalars: SmallVec<[i64; 3]> = (0..op.operands().len()).map(|index| operands.scalar(index)).collect();
            results.push_scalar(op.apply_to_scalars(&scalars).ok_or(FaultKind::DivisionByZero)?);
        }
        Op::MaskFirst(lane) => results.push_mask(Mask::first(lane, operands.scalar(0))),
        Op::Load(_) | Op::LoadTwo(_) | Op::LoadBlocks | Op::Store(_) | Op::StoreTwo(_) | Op::StoreBlocks(_) => {
            panic!("`{op}` touches memory")
        }
    }
    Ok(())
}
