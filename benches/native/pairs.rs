//! Register pairs.

use crate::case::{Case, case, random};
use crate::twins::twins;

#[rustfmt::skip]
pub fn cases(bytes: usize) -> Vec<Case> {
    let per = |touched: usize| bytes / touched;
    vec![
        case!(CopyPairs, copy_pairs(dst = random(per(16)), src = random(per(16)), count = per(16) - 21)),
        case!(WidenIndices, widen_indices(dst = random(per(12)), src = random(per(12)), count = per(12) - 21)),
    ]
}

twins!(
    pub unsafe fn copy_pairs(dst: *mut i64, src: *const i64, count: usize) {
        copy(dst, src, count);
    }

    pub unsafe fn widen_indices(dst: *mut i64, src: *const i32, count: usize) {
        slices::<u64>(count, |at, live| {
            store_where(dst.add(at), live, load_i32_as_64(src.add(at)));
        });
    }
);
