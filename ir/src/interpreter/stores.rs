//! The meaning of stores. The address is known to be aligned. A store that faults writes nothing.

use super::loads::resize;
use super::{Operands, block_address, element_address, masks};
use crate::{BLOCK_BYTES, Mask, MaskStoreMode, Op, StoreMode, Ub, VECTOR_BYTES, Vector, Violation, Width};

#[inline]
pub(super) fn store(op: Op, operands: Operands<'_>, ub: &mut Ub) -> Result<(), Violation> {
    let address = operands.scalar(0);
    match op {
        Op::Store(mode) => contiguous(mode, address, operands.vector(1), operands.mask(2), ub),
        Op::StoreTwo(lane) => {
            let (memory, even, odd) =
                (writable(ub, address, 2 * VECTOR_BYTES)?, operands.vector(1), operands.vector(2));
            match lane {
                Width::B8 => interleave::<1>(even, odd, memory),
                Width::B16 => interleave::<2>(even, odd, memory),
                Width::B32 => interleave::<4>(even, odd, memory),
                Width::B64 => interleave::<8>(even, odd, memory),
            }
            Ok(())
        }
        Op::StoreBlocks(lane) => blocks(lane, address, operands.scalar(1), operands.vector(2), operands.mask(3), ub),
        Op::StoreScalar(width) => {
            write_all(ub, std::iter::once((address, &operands.scalar(1).to_le_bytes()[..width.bytes()])))
        }
        Op::StoreMask(mode) => {
            let mut bytes = [0; VECTOR_BYTES];
            masks::to_bits(
                if mode == MaskStoreMode::Pack { Width::B16 } else { Width::B8 },
                operands.mask(1),
                &mut bytes,
            );
            write_all(ub, std::iter::once((address, &bytes[..mode.access().span])))
        }
        Op::Scatter(element) => {
            let (width, indices, mask) = (element.indexed_lane(), operands.vector(1), operands.mask(3));
            let active =
                operands.vector(2).chunks_exact(width.bytes()).enumerate().filter(|&(i, _)| mask.is_active(width, i));
            write_all(
                ub,
                active.map(|(i, lane)| (element_address(address, element, indices, i), &lane[..element.bytes()])),
            )
        }
        _ => unreachable!("`{op}` is not a store"),
    }
}

fn writable(ub: &mut Ub, address: i64, length: usize) -> Result<&mut [u8], Violation> {
    ub.writable(address, length).map(|range| &mut ub.bytes_mut()[range])
}

/// Writes each piece at its address, in order, if all of them may be written.
fn write_all<'a>(ub: &mut Ub, mut pieces: impl Iterator<Item = (i64, &'a [u8])> + Clone) -> Result<(), Violation> {
    pieces.clone().try_for_each(|(address, bytes)| ub.writable(address, bytes.len()).map(drop))?;
    pieces.try_for_each(|(address, bytes)| writable(ub, address, bytes.len()).map(|to| to.copy_from_slice(bytes)))
}

fn contiguous(mode: StoreMode, address: i64, register: &Vector, mask: Mask, ub: &mut Ub) -> Result<(), Violation> {
    match mode {
        StoreMode::NormB8 | StoreMode::UnalignedB8 => masked::<1, 1>(address, register, mask, ub),
        StoreMode::NormB16 | StoreMode::UnalignedB16 => masked::<2, 2>(address, register, mask, ub),
        StoreMode::NormB32 | StoreMode::UnalignedB32 => masked::<4, 4>(address, register, mask, ub),
        StoreMode::NormB64 | StoreMode::UnalignedB64 => masked::<8, 8>(address, register, mask, ub),
        StoreMode::PackB16 => masked::<2, 1>(address, register, mask, ub),
        StoreMode::PackB32 => masked::<4, 2>(address, register, mask, ub),
        StoreMode::PackB64 => masked::<8, 4>(address, register, mask, ub),
        StoreMode::Pack4B32 => masked::<4, 1>(address, register, mask, ub),
        StoreMode::FirstElementB8 | StoreMode::FirstElementB16 | StoreMode::FirstElementB32 => {
            write_all(ub, std::iter::once((address, &register[..mode.access().span])))
        }
    }
}

/// Writes the low `KEPT` bytes of each active lane `i` at `address + i * KEPT`.
fn masked<const LANE: usize, const KEPT: usize>(
    address: i64,
    register: &Vector,
    mask: Mask,
    ub: &mut Ub,
) -> Result<(), Violation> {
    let width = const { Width::of_bytes(LANE).expect("LANE is a width") };
    if mask.is_full(width) {
        return writable(ub, address, width.lanes() * KEPT).map(|memory| resize::<LANE, KEPT>(register, memory));
    }
    let pieces = mask.active_lanes(width).map(|lane| (lane * KEPT, &register[lane * LANE..][..KEPT]));
    match writable(ub, address, width.lanes() * KEPT) {
        Ok(memory) => pieces.for_each(|(offset, bytes)| memory[offset..][..KEPT].copy_from_slice(bytes)),
        Err(_) => write_all(ub, pieces.map(|(offset, bytes)| (address.wrapping_add(offset as i64), bytes)))?,
    }
    Ok(())
}

/// `memory[2 * i] = even[i]` and `memory[2 * i + 1] = odd[i]`.
fn interleave<const BYTES: usize>(even: &Vector, odd: &Vector, memory: &mut [u8]) {
    let lanes = even.as_chunks::<BYTES>().0.iter().zip(odd.as_chunks::<BYTES>().0);
    for (pair, (even, odd)) in memory.as_chunks_mut().0.as_chunks_mut().0.iter_mut().zip(lanes) {
        *pair = [*even, *odd];
    }
}

fn blocks(width: Width, base: i64, stride: i64, register: &Vector, mask: Mask, ub: &mut Ub) -> Result<(), Violation> {
    let address = |byte: usize| block_address(base, stride, byte / BLOCK_BYTES) + (byte % BLOCK_BYTES) as i64;
    if mask.is_full(width) {
        let blocks = register.as_chunks::<BLOCK_BYTES>().0.iter().enumerate();
        return write_all(ub, blocks.map(|(block, bytes)| (address(block * BLOCK_BYTES), &bytes[..])));
    }
    let starts = mask.active_lanes(width).map(|lane| lane * width.bytes());
    write_all(ub, starts.map(|start| (address(start), &register[start..][..width.bytes()])))
}
