//! A vector as lanes of unsigned bits.

use crate::{Vector, Width};

#[inline(always)]
pub(super) fn lane(vector: &Vector, width: Width, index: usize) -> u64 {
    match width {
        Width::B8 => vector[index].into(),
        Width::B16 => u16::from_le_bytes(vector.as_chunks().0[index]).into(),
        Width::B32 => u32::from_le_bytes(vector.as_chunks().0[index]).into(),
        Width::B64 => u64::from_le_bytes(vector.as_chunks().0[index]),
    }
}

/// Sets each lane `i`, in order, to the low bits of `bits(i)`.
#[inline(always)]
pub(super) fn fill(vector: &mut Vector, width: Width, bits: impl FnMut(usize) -> u64) {
    // With a loop for each width, a lane is one move, and the width is a constant in `bits` too.
    match width {
        Width::B8 => fill_lanes::<1>(vector, bits),
        Width::B16 => fill_lanes::<2>(vector, bits),
        Width::B32 => fill_lanes::<4>(vector, bits),
        Width::B64 => fill_lanes::<8>(vector, bits),
    }
}

#[inline(always)]
fn fill_lanes<const BYTES: usize>(vector: &mut Vector, mut bits: impl FnMut(usize) -> u64) {
    for (index, lane) in vector.as_chunks_mut::<BYTES>().0.iter_mut().enumerate() {
        lane.copy_from_slice(&bits(index).to_le_bytes()[..BYTES]);
    }
}
