//! Logic on masks, and masks that are rearranged.

use crate::case::{Case, case, random};
use crate::twins::twins;

#[rustfmt::skip]
pub fn cases(bytes: usize) -> Vec<Case> {
    let per = |touched: usize| bytes / touched;
    vec![
        case!(CopyVisible, copy_visible(dst = random(per(576) * 128), src = random(per(576) * 128),
            valid = random(per(576) * 32), hidden = random(per(576) * 32), count = per(576) * 128 - 21)),
        case!(WidenMask, widen_mask(dst = random(per(1056) * 128), src = random(per(1056) * 128),
            flags = random(per(1056) * 32), rounds = per(1056))),
    ]
}

twins!(
    pub unsafe fn copy_visible(dst: *mut u16, src: *const u16, valid: *const u8, hidden: *const u8, count: usize) {
        slices::<u16>(count, |at, live| {
            let keep = load_mask(valid, at / (BYTES / 2)) & !load_mask(hidden, at / (BYTES / 2));
            store_where_even(dst.add(at), keep, live, load(src.add(at)));
        });
    }

    pub unsafe fn widen_mask(dst: *mut u32, src: *const u32, flags: *const u8, rounds: usize) {
        slices::<u32>(rounds * 128, |at, _| {
            store_where_even(dst.add(at), load_bits(flags, at / (BYTES / 4)), u64::MAX, load(src.add(at)));
        });
    }
);
