//! Masks to and from bitmaps in UB.

use crate::case::{Case, case, random};
use crate::twins::twins;

#[rustfmt::skip]
pub fn cases(bytes: usize) -> Vec<Case> {
    let per = |touched: usize| bytes / touched;
    vec![
        case!(CopyByBitmap, copy_by_bitmap(dst = random(per(528) * 128), src = random(per(528) * 128),
            bitmap = random(per(528) * 16), rounds = per(528))),
        case!(WriteBitmap, write_bitmap(bitmap = random(per(40) * 2), masks = random(per(40) * 32), rounds = per(40))),
    ]
}

twins!(
    pub unsafe fn copy_by_bitmap(dst: *mut u16, src: *const u16, bitmap: *const u8, rounds: usize) {
        slices::<u16>(rounds * 128, |at, _| {
            store_where(dst.add(at), load_bits(bitmap, at / (BYTES / 2)), load(src.add(at)))
        });
    }

    /// A mask at a time, as the kernel goes.
    pub unsafe fn write_bitmap(bitmap: *mut u64, masks: *const __m256i, rounds: usize) {
        for round in 0..rounds {
            *bitmap.add(round) = every_fourth_bit(_mm256_loadu_si256(masks.add(round)));
        }
    }
);
