//! The bytes that a load or a store touches. The interpreter's own loads and stores do not use this, so the fuzzer,
//! through the JIT's checks, holds the two against each other.

use std::ops::Range;

use crate::{BLOCK_BYTES, Mask, Op, Space, VECTOR_BYTES, Width};

/// Consecutive bytes that an op touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    /// The memory that they are in.
    pub space: Space,
    /// Whether they are written.
    pub writes: bool,
    /// Where they start.
    pub address: i64,
    /// How many they are, which is not 0.
    pub length: usize,
    /// The first lane that they belong to, or the block of an op that loads blocks, or the row of a copy.
    pub lane: usize,
}

/// The operands that decide which bytes an access touches. Those that an op lacks are ignored.
#[derive(Clone, Copy, Debug)]
pub struct Reach<'a> {
    /// Its first operand.
    pub address: i64,
    /// The distance between its blocks.
    pub stride: i64,
    /// The bytes of its indices.
    pub indices: &'a [u8],
    /// Its mask.
    pub mask: Mask,
}

impl Op {
    /// For a contiguous store whose mask picks what it touches: the width of a register lane, and its size in memory.
    pub fn masked_lanes(self) -> Option<(Width, usize)> {
        let Op::Store(mode) = self else { return None };
        mode.masked_lane().map(|lane| (lane, mode.access().span / lane.lanes()))
    }

    /// Visits what a load or a store touches, in lane order.
    ///
    /// # Panics
    /// If it is no [access](Op::access). A stream's state decides what it touches, so it must not be one either.
    #[inline]
    pub fn try_for_each_piece<E>(
        self,
        Reach { address, stride, indices, mask }: Reach<'_>,
        mut visit: impl FnMut(Piece) -> Result<(), E>,
    ) -> Result<(), E> {
        let access = self.access().filter(|_| !self.is_stream()).expect("the op is a load or a store");
        let mut touch = |offset: i64, length, lane| {
            visit(Piece {
                space: Space::Ub,
                writes: access.writes,
                address: address.wrapping_add(offset),
                length,
                lane,
            })
        };
        let index = |width: Width, lane: usize| {
            let bytes = &indices[lane * width.bytes()..][..width.bytes().min(4)];
            bytes.iter().rfold(0, |index, &byte| index << 8 | i64::from(byte))
        };
        let (blocks, block_start) =
            (0..VECTOR_BYTES / BLOCK_BYTES, |at| stride.wrapping_mul((at * BLOCK_BYTES) as i64));
        match (self, self.masked_lanes()) {
            (Op::LoadBlocks, _) => blocks
                .filter(|&block| mask.block(block) != 0)
                .try_for_each(|block| touch(block_start(block), BLOCK_BYTES, block)),
            (Op::GatherBlocks, _) => blocks
                .filter(|&block| mask.is_active(Width::B32, block))
                .try_for_each(|block| touch(index(Width::B32, block), BLOCK_BYTES, block)),
            (Op::StoreBlocks(width), _) => active_bytes(mask, width, BLOCK_BYTES).try_for_each(|run| {
                let offset = block_start(run.start / BLOCK_BYTES).wrapping_add((run.start % BLOCK_BYTES) as i64);
                touch(offset, run.len(), run.start / width.bytes())
            }),
            (Op::Gather(element) | Op::Scatter(element), _) => {
                let width = element.indexed_lane();
                mask.active_lanes(width)
                    .try_for_each(|lane| touch(index(width, lane) * access.span as i64, access.span, lane))
            }
            (_, Some((width, size))) if !mask.is_full(width) => {
                active_bytes(mask, width, VECTOR_BYTES).try_for_each(|run| {
                    let (lane, count) = (run.start >> width as usize, run.len() >> width as usize);
                    touch((lane * size) as i64, count * size, lane)
                })
            }
            _ => touch(0, access.span, 0),
        }
    }

    /// Whether it writes through a store stream.
    pub const fn is_stream(self) -> bool {
        matches!(self, Op::Append(_) | Op::Flush)
    }
}

/// The runs of a register's bytes that are in active lanes. None crosses a multiple of `longest`.
fn active_bytes(mask: Mask, width: Width, longest: usize) -> impl Iterator<Item = Range<usize>> {
    let words = mask.spread(width).0;
    let seek = move |from: usize, flip: u64| {
        let rest = |word: usize| (words[word] ^ flip) & u64::MAX << from.saturating_sub(64 * word);
        let word = (from / 64..4).find(|&word| rest(word) != 0)?;
        Some(64 * word + rest(word).trailing_zeros() as usize)
    };
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = seek(end, 0)?;
        end = seek(start, u64::MAX).unwrap_or(VECTOR_BYTES).min((start + 1).next_multiple_of(longest));
        Some(start..end)
    })
}
