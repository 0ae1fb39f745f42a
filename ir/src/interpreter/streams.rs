//! The meaning of store streams. The address is known to be aligned.

use super::{Operands, Results};
use crate::{BLOCK_BYTES, Op, Ub, VECTOR_BYTES, Vector, Violation};

pub(super) fn stream(op: Op, operands: Operands<'_>, mut results: Results<'_>, ub: &mut Ub) -> Result<(), Violation> {
    let [held, added] = contents(op, operands);
    let mut joined = [0; BLOCK_BYTES + VECTOR_BYTES];
    let joined = &mut joined[..held.len() + added.len()];
    joined[..held.len()].copy_from_slice(held);
    joined[held.len()..].copy_from_slice(added);

    let (address, length) = written(op, operands);
    let (written, kept) = joined.split_at(length);
    write(ub, address, written)?;
    if op != Op::Flush {
        let window = results.push_vector();
        window.fill(0);
        window[BLOCK_BYTES - kept.len()..BLOCK_BYTES].copy_from_slice(kept);
        results.push_scalar(kept.len() as i64);
    }
    Ok(())
}

/// What the stream held, and what the op adds to it.
#[inline]
pub(crate) fn contents(op: Op, operands: Operands<'_>) -> [&[u8]; 2] {
    let Op::Append(unit) = op else { return [held(operands.vector(1), operands.scalar(2)), &[]] };
    let added = operands.scalar(1).clamp(0, (VECTOR_BYTES / unit.bytes()) as i64) as usize * unit.bytes();
    [held(operands.vector(3), operands.scalar(4)), &operands.vector(2)[..added]]
}

/// The address and the number of the bytes that reach memory.
#[inline]
pub(super) fn written(op: Op, operands: Operands<'_>) -> (i64, usize) {
    let (address, [held, added]) = (operands.scalar(0), contents(op, operands).map(<[u8]>::len));
    let past_boundary = address.wrapping_add(added as i64).rem_euclid(BLOCK_BYTES as i64) as usize;
    let kept = if op == Op::Flush { 0 } else { past_boundary };
    (address.wrapping_sub(held as i64), (held + added).saturating_sub(kept))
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
