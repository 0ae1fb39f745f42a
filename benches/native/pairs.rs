//! Register pairs.

use crate::case::{Case, case, random};

#[rustfmt::skip]
pub fn cases(bytes: usize) -> Vec<Case> {
    let per = |touched: usize| bytes / touched;
    vec![
        case!(CopyPairs, copy_pairs(dst = random(per(16)), src = random(per(16)), count = per(16) - 21)),
        case!(WidenIndices, widen_indices(dst = random(per(12)), src = random(per(12)), count = per(12) - 21)),
    ]
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_op_in_unsafe_fn, reason = "`Twin::run` vouches for all of a twin")]
mod twins {
    use crate::avx512::*;

    #[target_feature(enable = "avx512bw,bmi2")]
    pub unsafe fn copy_pairs(dst: *mut i64, src: *const i64, count: usize) {
        copy::<_, 8>(dst, src, count);
    }

    #[target_feature(enable = "avx512bw,bmi2")]
    pub unsafe fn widen_indices(dst: *mut i64, src: *const i32, count: usize) {
        slices::<8>(count, |at, live| {
            store_where(dst.add(at), live, _mm512_cvtepi32_epi64(_mm256_loadu_si256(src.add(at).cast())));
        });
    }
}
