//! The memory of a GM buffer, which blocks on several threads read and write.
#![allow(unsafe_code, reason = "safe Rust has no copy at full speed to memory that threads share")]

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::AtomicU8;

use vfjit_ir::Global;

use super::loan::Memory;

unsafe extern "C" {
    fn memmove(to: *mut c_void, from: *const c_void, count: usize) -> *mut c_void;
}

static MOVE: unsafe extern "C" fn(*mut c_void, *const c_void, usize) -> *mut c_void = memmove;

const LINE_BYTES: usize = 64;
/// A buffer this large does not stay in a cache, so to fetch a line that will be overwritten is waste.
const UNCACHED_BYTES: usize = 16 << 20;

/// Bytes that any thread may copy to and from. Where copies race, each byte is one that some copy wrote.
///
/// A race in Rust code is undefined, so no Rust code touches the bytes while they are shared. Assembly does, or the C
/// library through a pointer that the compiler cannot see through. That acts as a relaxed atomic access to each byte,
/// and any value is valid for a byte.
pub(super) struct SharedBytes<'a> {
    start: *mut u8,
    length: usize,
    is_read_only: bool,
    owner: PhantomData<&'a mut [u8]>,
}

// SAFETY: the bytes are borrowed exclusively, every reference to those that may change is to atomics, and `copy`
// tolerates races.
unsafe impl Sync for SharedBytes<'_> {}

impl<'a> SharedBytes<'a> {
    pub fn new(memory: &'a mut Memory) -> SharedBytes<'a> {
        let (length, writable) = (memory.as_ref().len(), memory.bytes_mut().map(<[u8]>::as_mut_ptr));
        let start = writable.unwrap_or_else(|| memory.as_ref().as_ptr().cast_mut());
        SharedBytes { start, length, is_read_only: writable.is_none(), owner: PhantomData }
    }

    /// The buffer as one thread's engine sees it.
    pub fn global(&self) -> Global<'_> {
        if self.is_read_only {
            // SAFETY: the bytes outlive `self`, and nothing writes them: `write` refuses, and so does compiled code.
            return Global::read_only(unsafe { std::slice::from_raw_parts(self.start, self.length) });
        }
        // SAFETY: the bytes outlive `self`, which borrows them exclusively, and `AtomicU8` has the layout of `u8`. Other
        // threads may write behind a reference to atomics, and every access acts as an atomic one to each byte.
        Global::shared(unsafe { std::slice::from_raw_parts(self.start.cast::<AtomicU8>(), self.length) })
    }

    #[inline]
    pub fn read(&self, offset: usize, into: &mut [u8], ahead: &mut ReadAhead) {
        let from = self.at(offset, into.len());
        if self.is_streamed() {
            ahead.follow(self.start.addr(), from.addr(), into.len());
        }
        // SAFETY: `at` checks the source, and the destination is a slice of that length.
        unsafe { copy(into.as_mut_ptr(), from, into.len()) }
    }

    #[inline]
    pub fn write(&self, offset: usize, from: &[u8], ahead: &mut ReadAhead) {
        assert!(!self.is_read_only, "an engine asks first");
        let to = self.at(offset, from.len());
        let head = to.align_offset(LINE_BYTES);
        if !self.is_streamed() || from.len() < head + LINE_BYTES {
            // SAFETY: `at` checks the destination, and the source is a slice of that length.
            return unsafe { copy(to, from.as_ptr(), from.len()) };
        }
        let tail = from.len() - (from.len() - head) % LINE_BYTES;
        if tail < from.len() {
            prefetch(to.addr() + tail);
        }
        // SAFETY: `at` checks the destination, the three parts divide the slice, and the second is of whole lines.
        unsafe {
            copy(to, from.as_ptr(), head);
            for line in (head..tail).step_by(LINE_BYTES) {
                ahead.advance();
                copy_line_past_cache(to.add(line), from.as_ptr().add(line));
            }
            copy(to.add(tail), from.as_ptr().add(tail), from.len() - tail);
        }
    }

    /// Whether it is too large for a cache, on a host that can write past one.
    fn is_streamed(&self) -> bool {
        cfg!(target_arch = "x86_64") && self.length >= UNCACHED_BYTES
    }

    fn at(&self, offset: usize, count: usize) -> *mut u8 {
        assert!(offset <= self.length && count <= self.length - offset, "an engine checks each range first");
        self.start.wrapping_add(offset)
    }
}

/// What one thread will probably read next from large buffers. It is fetched while the thread writes, so that memory
/// works in both directions at once, as the card's two copy pipes do.
#[derive(Default)]
pub(super) struct ReadAhead(Vec<Stream>);

/// The reads from one buffer, by their host addresses.
struct Stream {
    buffer: usize,
    last_read: usize,
    unfetched: Range<usize>,
}

impl ReadAhead {
    /// A core has too few requests in flight to gain from more.
    const MAX_STREAMS: usize = 4;

    /// Expects the next read from a buffer to be as long as this one, and as far on from it as it is from the last.
    fn follow(&mut self, buffer: usize, address: usize, count: usize) {
        let next = |last_read: usize| address.wrapping_add(address.wrapping_sub(last_read));
        let stream = |next: usize| Stream { buffer, last_read: address, unfetched: next..next.wrapping_add(count) };
        match self.0.iter().position(|stream| stream.buffer == buffer) {
            Some(index) => self.0[index] = stream(next(self.0[index].last_read)),
            None if self.0.len() < Self::MAX_STREAMS => self.0.push(stream(address + count)),
            None => {}
        }
    }

    /// Fetches a line of each stream.
    #[inline(always)]
    fn advance(&mut self) {
        for Stream { unfetched, .. } in self.0.iter_mut().filter(|stream| !stream.unfetched.is_empty()) {
            prefetch(unfetched.start);
            unfetched.start = unfetched.start.saturating_add(LINE_BYTES);
        }
    }
}

#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
fn prefetch(address: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint. It neither faults nor shows a byte, whatever the address, and every x86-64 has it.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(address));
    }
}

/// Asks Linux to back a large allocation that is not yet touched with huge pages, which fill and stream faster.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub(super) fn prefer_huge_pages(bytes: &mut Vec<u8>) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE_BYTES: usize = 2 << 20;
        let skipped = bytes.as_ptr().align_offset(HUGE_PAGE_BYTES);
        let length = bytes.capacity().saturating_sub(skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
        if length > 0 {
            // SAFETY: the range is inside the vector's allocation. The advice changes no byte, and may be refused.
            unsafe { libc::madvise(bytes.as_mut_ptr().add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
        }
    }
}

/// Makes this thread's writes visible to any thread that later synchronises with it.
pub(super) fn publish_writes() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a fence touches no memory, and every x86-64 has it.
    unsafe {
        std::arch::x86_64::_mm_sfence();
    }
}

/// # Safety
/// As for [`copy`] of one line, with `to` at the start of one. Only this thread sees the bytes until it
/// [publishes](publish_writes) them.
#[inline(always)]
unsafe fn copy_line_past_cache(to: *mut u8, from: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the caller vouches for both lines, and that `to` is aligned. As machine code, it tolerates races.
    unsafe {
        std::arch::asm!(
            ".irp at, 0, 16, 32, 48",
            "movdqu {part}, [{from} + \\at]",
            "movntdq [{to} + \\at], {part}",
            ".endr",
            to = in(reg) to,
            from = in(reg) from,
            part = out(xmm_reg) _,
            options(nostack, preserves_flags),
        );
    }
    #[cfg(not(target_arch = "x86_64"))]
    // SAFETY: the caller vouches for both lines.
    unsafe {
        copy(to, from, LINE_BYTES);
    }
}

/// # Safety
/// `count` bytes must be writable at `to`, and readable at `from`.
unsafe fn copy(to: *mut u8, from: *const u8, count: usize) {
    // SAFETY: `MOVE` is a static, and the caller vouches for both ranges. The volatile read hides which function it is.
    unsafe { (&raw const MOVE).read_volatile()(to.cast(), from.cast(), count) };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_past_the_cache_changes_exactly_its_bytes() {
        let (mut memory, from) = (Memory::Owned(vec![0; UNCACHED_BYTES]), Vec::from_iter(1..=200));
        for (offset, count) in (0..=LINE_BYTES).flat_map(|offset| (0..=from.len()).map(move |count| (offset, count))) {
            SharedBytes::new(&mut memory).write(offset, &from[..count], &mut ReadAhead::default());
            publish_writes();
            let (bytes, mut expected) = (memory.bytes_mut().unwrap(), [0; 400]);
            expected[offset..][..count].copy_from_slice(&from[..count]);
            assert_eq!(bytes[..400], expected, "{count} bytes at {offset}");
            bytes[..400].fill(0);
        }
    }
}
