//! Global memory (GM): its addresses, and its buffers as an engine sees them.

use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::offset_of;
use std::ops::Range;
use std::sync::atomic::AtomicU8;

/// Buffers lie this many bits apart, so that a pointer must stray by 8 TiB to be taken for another's.
const BUFFER_BITS: u32 = 44;

/// The address of the first byte of a GM buffer. No buffer is at 0.
pub const fn global_address(buffer: usize) -> i64 {
    (buffer as i64 + 1) << BUFFER_BITS
}

/// Where a kernel is told that the system's part of its workspace is. No buffer lies there.
const SYSTEM_WORKSPACE: i64 = 1 << 62;

/// Whether a GM address was made from that of the system's part of the workspace, which is not modelled.
pub const fn is_in_system_workspace(address: i64) -> bool {
    address.abs_diff(SYSTEM_WORKSPACE) < 1 << (BUFFER_BITS - 1)
}

/// The buffer that a GM address was made from, if any, and the offset from its start.
#[inline]
pub fn split_global(address: i64) -> (Option<usize>, i64) {
    let nearest = address.wrapping_add(1 << (BUFFER_BITS - 1)) >> BUFFER_BITS;
    (usize::try_from(nearest - 1).ok(), address.wrapping_sub(nearest << BUFFER_BITS))
}

/// A GM buffer, as one thread sees it. Compiled code reads its fields, and moves single elements by itself.
#[repr(C)]
pub struct Global<'a> {
    start: *const u8,
    length: usize,
    /// 0 if it is read-only.
    writable_length: usize,
    /// Where the writes so far begin and end. Before the first, they end at 0.
    written: [Cell<usize>; 2],
    bytes: PhantomData<&'a [Cell<u8>]>,
}

impl<'a> Global<'a> {
    /// The distance between the addresses of two buffers.
    pub const PITCH: i64 = 1 << BUFFER_BITS;
    /// The offset of the pointer to its bytes.
    pub const START: usize = offset_of!(Global, start);
    /// The offset of their number.
    pub const LENGTH: usize = offset_of!(Global, length);
    /// The offset of the number that may be written.
    pub const WRITABLE_LENGTH: usize = offset_of!(Global, writable_length);
    /// The offset of the two ends of [`written`](Global::written).
    pub const WRITTEN: usize = offset_of!(Global, written);

    /// A buffer that only this thread uses.
    pub fn new(bytes: &'a [Cell<u8>], is_read_only: bool) -> Global<'a> {
        Global::over(bytes, is_read_only)
    }

    /// A buffer that other threads may write meanwhile.
    pub fn shared(bytes: &'a [AtomicU8]) -> Global<'a> {
        Global::over(bytes, false)
    }

    /// A buffer that no thread writes.
    pub fn read_only(bytes: &'a [u8]) -> Global<'a> {
        Global::over(bytes, true)
    }

    fn over<Byte>(bytes: &'a [Byte], is_read_only: bool) -> Global<'a> {
        Global {
            start: bytes.as_ptr().cast(),
            length: bytes.len(),
            writable_length: if is_read_only { 0 } else { bytes.len() },
            written: [bytes.len(), 0].map(Cell::new),
            bytes: PhantomData,
        }
    }

    /// The bytes from the first to the last that were written, if any were.
    pub fn written(&self) -> Option<Range<usize>> {
        Some(self.written[0].get()..self.written[1].get()).filter(|written| !written.is_empty())
    }

    #[inline]
    pub(crate) fn length(&self) -> usize {
        self.length
    }

    #[inline]
    pub(crate) fn is_read_only(&self) -> bool {
        self.writable_length == 0
    }

    #[inline]
    pub(crate) fn note_write(&self, offset: usize, length: usize) {
        self.written[0].update(|start| start.min(offset));
        self.written[1].update(|end| end.max(offset + length));
    }
}
