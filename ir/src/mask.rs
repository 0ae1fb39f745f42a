//! The contents of a mask register.

use std::num::NonZero;
use std::ops::{BitAnd, BitOr, Not};

use crate::{UNSET_BYTE, Width};

attribute! {
    /// Logic on all 256 bits of two masks.
    MaskOp {
        And = "and",
        /// The bits of the first that the second lacks.
        AndNot = "and_not",
        Or = "or",
        Xor = "xor",
    }
}

/// 256 bits with no type, one for each byte of a vector. Bit `k` is bit `k % 64` of word `k / 64`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mask(pub [u64; 4]);

impl Mask {
    /// No bit set.
    pub const NONE: Mask = Mask([0; 4]);
    /// Every bit set.
    pub const ALL: Mask = Mask([u64::MAX; 4]);
    /// What an unset mask register holds.
    pub const UNSET: Mask = Mask([u64::from_ne_bytes([UNSET_BYTE; 8]); 4]);

    /// The mask with one bit for each lane that is `active`.
    pub fn from_lanes(width: Width, mut active: impl FnMut(usize) -> bool) -> Mask {
        let mut words = [0; 4];
        for lane in 0..width.lanes() {
            let bit = lane * width.bytes();
            words[bit / 64] |= u64::from(active(lane)) << (bit % 64);
        }
        Mask(words)
    }

    /// The mask with one bit for each of the first `count` lanes.
    pub fn first(width: Width, count: i64) -> Mask {
        let bits = count.clamp(0, width.lanes() as i64) as usize * width.bytes();
        Mask(std::array::from_fn(|word| {
            let kept = bits.saturating_sub(64 * word).min(64) as u32;
            Mask::lane_bits(width) & u64::MAX.unbounded_shr(64 - kept)
        }))
    }

    /// The bits of a word that govern lanes of this width.
    pub const fn lane_bits(width: Width) -> u64 {
        [u64::MAX, u64::MAX / 0b11, u64::MAX / 0xF, u64::MAX / 0xFF][width as usize]
    }

    /// Whether no bit is set.
    #[inline]
    pub const fn is_empty(&self) -> bool {
        let [a, b, c, d] = self.0;
        a | b | c | d == 0
    }

    /// Whether bit `index` is set.
    pub const fn bit(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 != 0
    }

    /// The 32 bits that govern a block.
    pub const fn block(&self, index: usize) -> u32 {
        (self.0[index / 2] >> (index % 2 * 32)) as u32
    }

    /// Whether every lane is active for an op of this width.
    pub const fn is_full(&self, width: Width) -> bool {
        let [a, b, c, d] = self.0;
        a & b & c & d & Mask::lane_bits(width) == Mask::lane_bits(width)
    }

    /// The mask with every bit of each lane that is active for an op of this width.
    pub fn spread(self, width: Width) -> Mask {
        Mask(self.0.map(|word| (word & Mask::lane_bits(width)) * ((1 << width.bytes()) - 1)))
    }

    /// The lanes that are active for an op of this width, in order.
    pub fn active_lanes(self, width: Width) -> impl Iterator<Item = usize> + Clone {
        (0..4).flat_map(move |word| {
            let mut bits = self.0[word] & Mask::lane_bits(width);
            std::iter::from_fn(move || {
                let lowest = NonZero::new(bits)?.trailing_zeros() as usize;
                bits &= bits - 1;
                Some((64 * word + lowest) / width.bytes())
            })
        })
    }

    /// Whether a lane is active for an op of this width.
    pub const fn is_active(&self, width: Width, lane: usize) -> bool {
        self.bit(lane * width.bytes())
    }
}

impl BitAnd for Mask {
    type Output = Mask;

    #[inline]
    fn bitand(self, other: Mask) -> Mask {
        Mask(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for Mask {
    type Output = Mask;

    #[inline]
    fn bitor(self, other: Mask) -> Mask {
        Mask(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl Not for Mask {
    type Output = Mask;

    #[inline]
    fn not(self) -> Mask {
        Mask(self.0.map(u64::not))
    }
}
