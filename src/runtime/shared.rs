//! The memory of a GM buffer, which blocks on several threads read and write.
#![allow(unsafe_code, reason = "safe Rust has no copy at full speed to memory that threads share")]

use std::ffi::c_void;
use std::marker::PhantomData;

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
    owner: PhantomData<&'a mut [u8]>,
}

// SAFETY: the bytes are borrowed exclusively, no reference to them is handed out, and `copy` tolerates races.
unsafe impl Sync for SharedBytes<'_> {}

impl<'a> SharedBytes<'a> {
    pub fn new(bytes: &'a mut [u8]) -> SharedBytes<'a> {
        SharedBytes { start: bytes.as_mut_ptr(), length: bytes.len(), owner: PhantomData }
    }

    pub fn len(&self) -> usize {
        self.length
    }

    pub fn read(&self, offset: usize, into: &mut [u8]) {
        // SAFETY: `at` checks the source, and the destination is a slice of that length.
        unsafe { copy(into.as_mut_ptr(), self.at(offset, into.len()), into.len()) }
    }

    pub fn write(&self, offset: usize, from: &[u8]) {
        let to = self.at(offset, from.len());
        let head = if self.length >= UNCACHED_BYTES { to.align_offset(LINE_BYTES).min(from.len()) } else { from.len() };
        let tail = from.len() - (from.len() - head) % LINE_BYTES;
        // SAFETY: `at` checks the destination, the three parts divide the slice, and the second is of whole lines.
        unsafe {
            copy(to, from.as_ptr(), head);
            if head < from.len() {
                copy_past_cache(to.add(head), from.as_ptr().add(head), tail - head);
                copy(to.add(tail), from.as_ptr().add(tail), from.len() - tail);
            }
        }
    }

    fn at(&self, offset: usize, count: usize) -> *mut u8 {
        assert!(offset <= self.length && count <= self.length - offset, "an engine checks each range first");
        self.start.wrapping_add(offset)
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
/// As for [`copy`], with `to` and `count` multiples of a line. Only this thread sees the bytes until it
/// [publishes](publish_writes) them.
unsafe fn copy_past_cache(to: *mut u8, from: *const u8, count: usize) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..count).step_by(LINE_BYTES) {
        // SAFETY: the line is inside both ranges, and aligned at `to`. As machine code, it tolerates races.
        unsafe {
            std::arch::asm!(
                ".irp at, 0, 16, 32, 48",
                "movdqu {part}, [{from} + \\at]",
                "movntdq [{to} + \\at], {part}",
                ".endr",
                to = in(reg) to.add(offset),
                from = in(reg) from.add(offset),
                part = out(xmm_reg) _,
                options(nostack, preserves_flags),
            );
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    // SAFETY: the caller vouches for both ranges.
    unsafe {
        copy(to, from, count);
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
        let (mut bytes, from) = (vec![0; UNCACHED_BYTES], Vec::from_iter(1..=200));
        for (offset, count) in (0..=LINE_BYTES).flat_map(|offset| (0..=from.len()).map(move |count| (offset, count))) {
            SharedBytes::new(&mut bytes).write(offset, &from[..count]);
            publish_writes();
            let mut expected = [0; 400];
            expected[offset..][..count].copy_from_slice(&from[..count]);
            assert_eq!(bytes[..400], expected, "{count} bytes at {offset}");
            bytes[..400].fill(0);
        }
    }
}
