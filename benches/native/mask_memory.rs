//! Masks to and from bitmaps in UB.

use crate::case::{Case, case, random};

#[rustfmt::skip]
pub fn cases(bytes: usize) -> Vec<Case> {
    let per = |touched: usize| bytes / touched;
    vec![
        case!(CopyByBitmap, copy_by_bitmap(dst = random(per(528) * 128), src = random(per(528) * 128),
            bitmap = random(per(528) * 16), rounds = per(528))),
        case!(WriteBitmap, write_bitmap(bitmap = random(per(40) * 2), masks = random(per(40) * 32), rounds = per(40))),
    ]
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_op_in_unsafe_fn, reason = "`Twin::run` vouches for all of a twin")]
mod twins {
    use crate::avx512::*;

    #[target_feature(enable = "avx512bw,bmi2")]
    pub unsafe fn copy_by_bitmap(dst: *mut u16, src: *const u16, bitmap: *const u32, rounds: usize) {
        slices::<32>(rounds * 128, |at, _| store_where(dst.add(at), (*bitmap.add(at / 32)).into(), load(src.add(at))));
    }

    /// A mask at a time, as the kernel goes: each of its bytes holds two lanes, which become two bytes to test.
    #[target_feature(enable = "avx512bw")]
    pub unsafe fn write_bitmap(bitmap: *mut u64, masks: *const __m256i, rounds: usize) {
        for round in 0..rounds {
            let bytes = _mm512_cvtepu8_epi16(_mm256_loadu_si256(masks.add(round)));
            let twice = _mm512_or_si512(bytes, _mm512_slli_epi16::<8>(bytes));
            *bitmap.add(round) = _mm512_test_epi8_mask(twice, _mm512_set1_epi16(0x1001));
        }
    }
}
