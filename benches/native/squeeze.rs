//! Compaction through `Squeeze` and AR. Half of the elements are kept.

use crate::case::{Case, case, random};
use crate::twins::twins;

#[rustfmt::skip]
pub fn cases(bytes: usize) -> Vec<Case> {
    let per = |touched: usize| bytes / touched;
    let rounds = per(416);
    vec![
        case!(CompactFloats, compact_floats(dst = random(rounds * 40), src = random(rounds * 64),
            flags = random(rounds * 32), rounds = rounds)),
        case!(CompactHalves, compact_halves(dst = random(rounds * 80), src = random(rounds * 128),
            flags = random(rounds * 32), rounds = rounds)),
    ]
}

twins!(
    pub unsafe fn compact_floats(dst: *mut u32, src: *const u32, flags: *const u8, rounds: usize) {
        compact(dst, src, flags, rounds);
    }

    pub unsafe fn compact_halves(dst: *mut u16, src: *const u16, flags: *const u8, rounds: usize) {
        compact(dst, src, flags, rounds);
    }
);
