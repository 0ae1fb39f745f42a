//! The meaning of loads. The address is known to be aligned.

use super::{Operands, Results, block_address, element_address, lanes, masks};
use crate::{BLOCK_BYTES, LoadMode, MaskLoadMode, Op, Ub, VECTOR_BYTES, Vector, Violation, Width};

#[inline]
pub(super) fn load(op: Op, operands: Operands<'_>, mut results: Results<'_>, ub: &Ub) -> Result<(), Violation> {
    let address = operands.scalar(0);
    let read = |address, length| ub.readable(address, length).map(|range| &ub.bytes()[range]);
    match op {
        Op::Load(mode) => contiguous(mode, read(address, mode.access().span)?, results.push_vector()),
        Op::LoadTwo(lane) => {
            let memory = read(address, 2 * VECTOR_BYTES)?;
            let (even, odd) = (results.push_vector(), results.push_vector());
            match lane {
                Width::B8 => deinterleave::<1>(memory, even, odd),
                Width::B16 => deinterleave::<2>(memory, even, odd),
                Width::B32 => deinterleave::<4>(memory, even, odd),
                Width::B64 => deinterleave::<8>(memory, even, odd),
            }
        }
        Op::LoadBlocks => {
            let (stride, mask) = (operands.scalar(1), operands.mask(2));
            for (index, block) in results.push_vector().as_chunks_mut::<BLOCK_BYTES>().0.iter_mut().enumerate() {
                match mask.block(index) {
                    0 => block.fill(0),
                    _ => block.copy_from_slice(read(block_address(address, stride, index), BLOCK_BYTES)?),
                }
            }
        }
        Op::LoadScalar(element) => {
            let bits = read(address, element.bytes())?.iter().rev().fold(0, |bits, &byte| bits << 8 | i64::from(byte));
            results.push_scalar(element.wrap(bits));
        }
        Op::LoadMask(mode) => {
            let memory = read(address, mode.access().span)?;
            results.push_mask(masks::from_bits(|k| match mode {
                MaskLoadMode::Norm => masks::bit_of(memory, k),
                MaskLoadMode::Us => masks::bit_of(memory, k / 2),
                MaskLoadMode::Ds => masks::bit_of(memory, 2 * k),
            }));
        }
        Op::Gather(element) => {
            let (width, indices, mask) = (element.indexed_lane(), operands.vector(1), operands.mask(2));
            for (i, lane) in results.push_vector().chunks_exact_mut(width.bytes()).enumerate() {
                lane.fill(0);
                if mask.is_active(width, i) {
                    let memory = read(element_address(address, element, indices, i), element.bytes())?;
                    lane[..element.bytes()].copy_from_slice(memory);
                }
            }
        }
        Op::GatherBlocks => {
            let (offsets, mask) = (operands.vector(1), operands.mask(2));
            for (b, block) in results.push_vector().as_chunks_mut::<BLOCK_BYTES>().0.iter_mut().enumerate() {
                match address.wrapping_add(lanes::lane(offsets, Width::B32, b) as i64) {
                    _ if !mask.is_active(Width::B32, b) => block.fill(0),
                    start if start % BLOCK_BYTES as i64 != 0 => return Err(Violation::Misaligned(start)),
                    start => block.copy_from_slice(read(start, BLOCK_BYTES)?),
                }
            }
        }
        _ => unreachable!("`{op}` is not a load"),
    }
    Ok(())
}

fn contiguous(mode: LoadMode, memory: &[u8], register: &mut Vector) {
    match mode {
        LoadMode::Norm
        | LoadMode::UnalignedB8
        | LoadMode::UnalignedB16
        | LoadMode::UnalignedB32
        | LoadMode::UnalignedB64 => register.copy_from_slice(memory),
        LoadMode::BrcB8 => repeat::<1, 256>(memory, register),
        LoadMode::BrcB16 => repeat::<2, 128>(memory, register),
        LoadMode::BrcB32 => repeat::<4, 64>(memory, register),
        LoadMode::UsB8 => repeat::<1, 2>(memory, register),
        LoadMode::UsB16 => repeat::<2, 2>(memory, register),
        LoadMode::DsB8 => resize::<2, 1>(memory, register),
        LoadMode::DsB16 => resize::<4, 2>(memory, register),
        LoadMode::UnpackB8 => resize::<1, 2>(memory, register),
        LoadMode::UnpackB16 => resize::<2, 4>(memory, register),
        LoadMode::UnpackB32 => resize::<4, 8>(memory, register),
        LoadMode::Unpack4B8 => resize::<1, 4>(memory, register),
        LoadMode::Blk => repeat::<BLOCK_BYTES, 8>(memory, register),
        LoadMode::E2bB16 => repeat::<2, 16>(memory, register),
        LoadMode::E2bB32 => repeat::<4, 8>(memory, register),
    }
}

/// `register[i] = memory[i / TIMES]`, for elements of `BYTES` bytes.
fn repeat<const BYTES: usize, const TIMES: usize>(memory: &[u8], register: &mut Vector) {
    let groups = register.as_chunks_mut::<BYTES>().0.as_chunks_mut::<TIMES>().0;
    for (group, element) in groups.iter_mut().zip(memory.as_chunks().0) {
        *group = [*element; TIMES];
    }
}

/// `to[i] = from[i]`, cut to its low bytes or extended with zeros.
pub(super) fn resize<const FROM: usize, const TO: usize>(from: &[u8], to: &mut [u8]) {
    for (to, from) in to.as_chunks_mut::<TO>().0.iter_mut().zip(from.as_chunks::<FROM>().0) {
        let mut wide = [0; 8];
        wide[..FROM].copy_from_slice(from);
        to.copy_from_slice(&wide[..TO]);
    }
}

/// `even[i] = memory[2 * i]` and `odd[i] = memory[2 * i + 1]`.
fn deinterleave<const BYTES: usize>(memory: &[u8], even: &mut Vector, odd: &mut Vector) {
    let lanes = even.as_chunks_mut::<BYTES>().0.iter_mut().zip(odd.as_chunks_mut::<BYTES>().0);
    for ((even, odd), pair) in lanes.zip(memory.as_chunks().0.as_chunks().0) {
        [*even, *odd] = *pair;
    }
}
