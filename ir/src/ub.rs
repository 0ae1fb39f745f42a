//! The Unified Buffer, and which parts of it a kernel may write.

use std::ops::Range;

use crate::{BLOCK_BYTES, UB_BYTES, UNSET_BYTE, Violation};

const BLOCKS: usize = UB_BYTES / BLOCK_BYTES;
const PAGE_BYTES: usize = 4096;
const SLAB_BYTES: usize = UB_BYTES + 2 * Ub::MARGIN + PAGE_BYTES;

/// The memory that vector functions work on.
#[derive(Debug)]
pub struct Ub {
    /// UB on a page boundary, with at least a margin on each side.
    slab: Box<[u8; SLAB_BYTES]>,
    writable_ends: Box<[u32; BLOCKS]>,
    /// No block from this one on has been declared or placed.
    used_blocks: usize,
}

impl Ub {
    /// Spare bytes on each side of UB, so that compiled code may move a whole host vector that is only partly inside.
    pub const MARGIN: usize = 1024;

    /// A UB that is unwritten and has no buffers.
    pub fn new() -> Ub {
        let slab = vec![UNSET_BYTE; SLAB_BYTES].try_into().expect("the length is SLAB_BYTES");
        Ub { slab, writable_ends: vec![0; BLOCKS].try_into().expect("the length is BLOCKS"), used_blocks: 0 }
    }

    /// Where UB starts in the slab. The compiler can bound it, and so drops the checks of what is cut from there.
    #[inline]
    fn start(&self) -> usize {
        Ub::MARGIN + (self.slab.as_ptr().addr() + Ub::MARGIN).wrapping_neg() % PAGE_BYTES
    }

    /// Its contents.
    #[inline]
    pub fn bytes(&self) -> &[u8; UB_BYTES] {
        self.slab[self.start()..].first_chunk().expect("the slab holds UB")
    }

    /// Its contents, to change.
    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8; UB_BYTES] {
        let start = self.start();
        self.slab[start..].first_chunk_mut().expect("the slab holds UB")
    }

    /// Its contents between two [margins](Ub::MARGIN).
    #[inline]
    pub fn with_margins_mut(&mut self) -> &mut [u8] {
        let start = self.start();
        &mut self.slab[start - Ub::MARGIN..start + UB_BYTES + Ub::MARGIN]
    }

    /// For each block, the address where the run of writable blocks that holds it ends, or 0 if it is not writable.
    /// One look-up so decides whether a whole range may be written.
    #[inline]
    pub fn writable_ends(&self) -> &[u32; BLOCKS] {
        &self.writable_ends
    }

    /// Lets kernels write every block that `bytes` touches.
    ///
    /// # Panics
    /// If the range leaves UB.
    pub fn declare_buffer(&mut self, bytes: Range<usize>) {
        if bytes.is_empty() {
            return;
        }
        let ends = &mut self.writable_ends;
        let (first, after) = (bytes.start / BLOCK_BYTES, bytes.end.div_ceil(BLOCK_BYTES));
        // Scratch memory is declared each time that it is asked for.
        if ends[first] as usize >= after * BLOCK_BYTES {
            return;
        }
        let end = ends.get(after).map_or(0, |&end| end).max((after * BLOCK_BYTES) as u32);
        let joined = ends[..first].iter().rev().take_while(|&&end| end != 0).count();
        ends[first - joined..after].fill(end);
        self.used_blocks = self.used_blocks.max(after);
    }

    /// Puts bytes at an address, without making them a buffer.
    ///
    /// # Panics
    /// If they leave UB.
    pub fn place(&mut self, address: usize, bytes: &[u8]) {
        self.bytes_mut()[address..][..bytes.len()].copy_from_slice(bytes);
        self.used_blocks = self.used_blocks.max((address + bytes.len()).div_ceil(BLOCK_BYTES));
    }

    /// Drops its buffers, and makes them and all that was [placed](Ub::place) unwritten. That is all that a kernel can
    /// have changed.
    pub fn wipe(&mut self) {
        let used = std::mem::take(&mut self.used_blocks);
        self.bytes_mut()[..used * BLOCK_BYTES].fill(UNSET_BYTE);
        self.writable_ends[..used].fill(0);
    }

    /// The indices of `length` bytes at `address`, if they may be read. `length` is not 0.
    #[inline]
    pub fn readable(&self, address: i64, length: usize) -> Result<Range<usize>, Violation> {
        match usize::try_from(address) {
            Ok(start) if start < UB_BYTES && length <= UB_BYTES - start => Ok(start..start + length),
            Ok(start) if start < UB_BYTES => Err(Violation::OutOfBounds(UB_BYTES as i64)),
            _ => Err(Violation::OutOfBounds(address)),
        }
    }

    /// The indices of `length` bytes at `address`, if they may be written. `length` is not 0.
    #[inline]
    pub fn writable(&self, address: i64, length: usize) -> Result<Range<usize>, Violation> {
        let start = self.readable(address, 1)?.start;
        let end = start.max(self.writable_ends[start / BLOCK_BYTES] as usize);
        match end {
            _ if length <= end - start => Ok(start..start + length),
            UB_BYTES => Err(Violation::OutOfBounds(end as i64)),
            _ => Err(Violation::Overrun(end as i64)),
        }
    }
}

impl Default for Ub {
    fn default() -> Ub {
        Ub::new()
    }
}

impl Clone for Ub {
    fn clone(&self) -> Ub {
        let mut copy = Ub::new();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Ub) {
        self.bytes_mut().copy_from_slice(source.bytes());
        self.writable_ends.copy_from_slice(source.writable_ends());
        self.used_blocks = source.used_blocks;
    }
}
