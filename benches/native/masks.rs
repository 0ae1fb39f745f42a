//! Logic on masks, and masks that are rearranged.

use crate::case::{Case, case, random};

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

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_op_in_unsafe_fn, reason = "`Twin::run` vouches for all of a twin")]
mod twins {
    use crate::avx512::*;

    #[target_feature(enable = "avx512bw,bmi2")]
    pub unsafe fn copy_visible(dst: *mut u16, src: *const u16, valid: *const u64, hidden: *const u64, count: usize) {
        slices::<32>(count, |at, live| {
            let keep = lane_bits::<2>(*valid.add(at / 32) & !*hidden.add(at / 32));
            store_where(dst.add(at), keep & live, load(src.add(at)));
        });
    }

    #[target_feature(enable = "avx512bw,bmi2")]
    pub unsafe fn widen_mask(dst: *mut u32, src: *const u32, flags: *const u32, rounds: usize) {
        slices::<16>(rounds * 128, |at, _| {
            store_where(dst.add(at), lane_bits::<2>((*flags.add(at / 16)).into()), load(src.add(at)));
        });
    }
}
