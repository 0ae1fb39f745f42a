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
pub(super) fn fill(vector: &mut Vector, width: Width, mut bits: impl FnMut(usize) -> u64) {
    for (index, lane) in vector.chunks_exact_mut(width.bytes()).enumerate() {
        let bits = bits(index);
        match width {
            Width::B8 => lane[0] = bits as u8,
            Width::B16 => lane.copy_from_slice(&(bits as u16).to_le_bytes()),
            Width::B32 => lane.copy_from_slice(&(bits as u32).to_le_bytes()),
            Width::B64 => lane.copy_from_slice(&bits.to_le_bytes()),
        }
    }
}
