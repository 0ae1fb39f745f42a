//! An op's view of its operands and results, which lie in a frame of little-endian bytes.

use crate::{Mask, Type, VECTOR_BYTES, Vector};

impl Type {
    /// The size of a value of this type.
    pub const fn bytes(self) -> usize {
        match self {
            Type::Scalar => size_of::<i64>(),
            Type::Vector => VECTOR_BYTES,
            Type::Mask => size_of::<Mask>(),
        }
    }
}

#[inline(always)]
fn chunk<const BYTES: usize>(frame: &[u8], offset: usize) -> &[u8; BYTES] {
    frame[offset..offset + BYTES].try_into().expect("the lengths are equal")
}

#[inline(always)]
pub(crate) fn scalar(frame: &[u8], offset: usize) -> i64 {
    i64::from_le_bytes(*chunk(frame, offset))
}

#[inline(always)]
pub(crate) fn set_scalar(frame: &mut [u8], offset: usize, scalar: i64) {
    frame[offset..offset + size_of::<i64>()].copy_from_slice(&scalar.to_le_bytes());
}

/// The values of an op's operands, by their index in its row.
#[derive(Clone, Copy)]
pub struct Operands<'a> {
    frame: &'a [u8],
    offsets: &'a [u32],
}

impl<'a> Operands<'a> {
    /// The operands that lie at these offsets.
    #[inline(always)]
    pub fn new(frame: &'a [u8], offsets: &'a [u32]) -> Operands<'a> {
        Operands { frame, offsets }
    }

    /// An operand that is a scalar.
    #[inline(always)]
    pub fn scalar(self, index: usize) -> i64 {
        scalar(self.frame, self.offsets[index] as usize)
    }

    /// An operand that is a vector.
    #[inline(always)]
    pub fn vector(self, index: usize) -> &'a Vector {
        chunk(self.frame, self.offsets[index] as usize)
    }

    /// An operand that is a mask.
    #[inline(always)]
    pub fn mask(self, index: usize) -> Mask {
        Mask(std::array::from_fn(|word| scalar(self.frame, self.offsets[index] as usize + 8 * word) as u64))
    }
}

/// Room for an op's results, which lie side by side in the order of its row.
pub struct Results<'a>(&'a mut [u8]);

impl<'a> Results<'a> {
    /// The results that start at the first of these bytes.
    #[inline(always)]
    pub fn new(bytes: &'a mut [u8]) -> Results<'a> {
        Results(bytes)
    }

    #[inline(always)]
    fn next<const BYTES: usize>(&mut self) -> &'a mut [u8; BYTES] {
        let (first, rest) = std::mem::take(&mut self.0).split_first_chunk_mut().expect("there is room for a result");
        self.0 = rest;
        first
    }

    #[inline(always)]
    pub(crate) fn push_scalar(&mut self, scalar: i64) {
        *self.next() = scalar.to_le_bytes();
    }

    #[inline(always)]
    pub(crate) fn push_mask(&mut self, mask: Mask) {
        mask.0.iter().for_each(|word| *self.next() = word.to_le_bytes());
    }

    /// The next result, to be filled in.
    #[inline(always)]
    pub(crate) fn push_vector(&mut self) -> &'a mut Vector {
        self.next()
    }
}
