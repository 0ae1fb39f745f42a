//! The meaning of store streams. The address is known to be aligned.

use super::{Operands, Results};
use crate::{BLOCK_BYTES, Op, Ub, VECTOR_BYTES, Vector, Violation};

pub(super) fn stream(op: Op, operands: Operands<'_>, mut results: Results<'_>, ub: &mut Ub) -> Result<(), Violation> {
    let address = operands.scalar(0);
    let Op::Append(unit) = op else {
        let held = held(operands.vector(1), operands.scalar(2));
        return write(ub, address.wrapping_sub(held.len() as i64), held);
    };
    let held = held(operands.vector(3), operands.scalar(4));
    let added = operands.scalar(1).clamp(0, (VECTOR_BYTES / unit.bytes()) as i64) as usize * unit.bytes();
    let mut joined = [0; BLOCK_BYTES + VECTOR_BYTES];
    let joined = &mut joined[..held.len() + added];
    joined[..held.len()].copy_from_slice(held);
    joined[held.len()..].copy_from_slice(&operands.vector(2)[..added]);

    let past_boundary = address.wrapping_add(added as i64).rem_euclid(BLOCK_BYTES as i64) as usize;
    let (written, kept) = joined.split_at(joined.len().saturating_sub(past_boundary));
    write(ub, address.wrapping_sub(held.len() as i64), written)?;
    let window = results.push_vector();
    window.fill(0);
    window[BLOCK_BYTES - kept.len()..BLOCK_BYTES].copy_from_slice(kept);
    results.push_scalar(kept.len() as i64);
    Ok(())
}

fn held(window: &Vector, length: i64) -> &[u8] {
    &window[BLOCK_BYTES - length as usize % BLOCK_BYTES..BLOCK_BYTES]
}

fn write(ub: &mut Ub, address: i64, bytes: &[u8]) -> Result<(), Violation> {
    if !bytes.is_empty() {
        let range = ub.writable(address, bytes.len())?;
        ub.bytes_mut()[range].copy_from_slice(bytes);
    }
    Ok(())
}
