//! Compaction through `Squeeze` and AR. Half of the elements are kept.

use crate::case::{Case, case, random};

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

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_op_in_unsafe_fn, reason = "`Twin::run` vouches for all of a twin")]
mod twins {
    use crate::avx512::*;

    #[target_feature(enable = "avx512bw,bmi2,popcnt")]
    pub unsafe fn compact_floats(mut dst: *mut u32, src: *const u32, flags: *const u64, rounds: usize) {
        slices::<16>(rounds * 64, |at, _| {
            let keep = lane_bits::<4>(*flags.add(at / 16));
            append(&mut dst, keep.count_ones(), _mm512_maskz_compress_epi32(keep as u16, load(src.add(at))));
        });
    }

    #[target_feature(enable = "avx512bw,avx512vbmi2,bmi2,popcnt")]
    pub unsafe fn compact_halves(mut dst: *mut u16, src: *const u16, flags: *const u64, rounds: usize) {
        slices::<32>(rounds * 128, |at, _| {
            let keep = lane_bits::<2>(*flags.add(at / 32));
            append(&mut dst, keep.count_ones(), _mm512_maskz_compress_epi16(keep as u32, load(src.add(at))));
        });
    }

    #[inline(always)]
    unsafe fn append<T>(end: &mut *mut T, count: u32, slice: __m512i) {
        store_where(*end, _bzhi_u64(u64::MAX, count), slice);
        *end = end.add(count as usize);
    }
}
