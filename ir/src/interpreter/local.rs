//! The meaning of the ops on local memory.

use super::{Operands, Results};
use crate::{FaultKind, Op};

/// Carries out an op that [uses local memory](Op::uses_local). One that faults has changed nothing.
pub(super) fn access(
    op: Op,
    operands: Operands<'_>,
    mut results: Results<'_>,
    local: &mut [u8],
) -> Result<(), FaultKind> {
    let touched = op.local_bytes(|index| Some(operands.scalar(index)), local.len()).ok_or(FaultKind::Pointer)?;
    let bytes = &mut local[touched];
    match op {
        Op::LoadLocal(element) => {
            let mut word = [0; 8];
            word[..bytes.len()].copy_from_slice(bytes);
            results.push_scalar(element.wrap(i64::from_le_bytes(word)));
        }
        Op::StoreLocal(width) => bytes.copy_from_slice(&operands.scalar(1).to_le_bytes()[..width.bytes()]),
        _ => bytes.fill(operands.scalar(2) as u8),
    }
    Ok(())
}
