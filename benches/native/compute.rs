//! Arithmetic, casts and reductions. The twins take no care over NaNs, of which the inputs have none.

use crate::case::{Case, case, random};

#[rustfmt::skip]
pub fn cases(bytes: usize) -> Vec<Case> {
    let per = |touched: usize| bytes / touched;
    vec![
        case!(Residual, residual(dst = random(per(768) * 128), x = random(per(768) * 128), y = random(per(768) * 128),
            rounds = per(768))),
        case!(Gate, gate(dst = random(per(12)), gradient = random(per(12)), x = random(per(12)), count = per(12) - 21)),
        case!(RowPeaks, row_peaks(peaks = random(per(1028)), src = random(per(1028) * 512),
            pitch = 512, columns = 500, rows = per(1028))),
        case!(Dequantise, dequantise(dst = random(per(9)), src = random(per(9)), scales = random(per(9)),
            count = per(9) - 21)),
        case!(Mix, mix(dst = random(per(8)), src = random(per(8)), factor = 0x2C1B_3C6D, count = per(8) - 21)),
    ]
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_op_in_unsafe_fn, reason = "`Twin::run` vouches for all of a twin")]
mod twins {
    use crate::avx512::*;

    #[inline(always)]
    unsafe fn load_halves(from: *const u16) -> __m512 {
        _mm512_cvtph_ps(_mm256_loadu_si256(from.cast()))
    }

    #[target_feature(enable = "avx512bw,bmi2")]
    pub unsafe fn residual(dst: *mut u16, x: *const u16, y: *const u16, rounds: usize) {
        slices::<16>(rounds * 128, |at, _| {
            let sum = _mm512_fmadd_ps(load_halves(y.add(at)), _mm512_set1_ps(0.5), load_halves(x.add(at)));
            _mm256_storeu_si256(dst.add(at).cast(), _mm512_cvtps_ph::<0>(sum));
        });
    }

    #[target_feature(enable = "avx512bw,bmi2")]
    pub unsafe fn gate(dst: *mut f32, gradient: *const f32, x: *const f32, count: usize) {
        slices::<16>(count, |at, live| {
            let is_positive = _mm512_cmp_ps_mask::<_CMP_GT_OQ>(_mm512_loadu_ps(x.add(at)), _mm512_setzero_ps());
            store_where(dst.add(at), live, _mm512_maskz_mov_epi32(is_positive, load(gradient.add(at))));
        });
    }

    #[target_feature(enable = "avx512bw,bmi2")]
    pub unsafe fn row_peaks(peaks: *mut f32, src: *const u16, pitch: usize, columns: usize, rows: usize) {
        for row in 0..rows {
            let mut best = [_mm512_setzero_ps(); 4];
            slices::<16>(columns, |at, live| {
                let (own, value) = (&mut best[at / 16 % 4], _mm512_abs_ps(load_halves(src.add(row * pitch + at))));
                *own = _mm512_mask_max_ps(*own, live as u16, *own, value);
            });
            let best = _mm512_max_ps(_mm512_max_ps(best[0], best[1]), _mm512_max_ps(best[2], best[3]));
            *peaks.add(row) = _mm512_reduce_max_ps(best);
        }
    }

    #[target_feature(enable = "avx512bw,bmi2")]
    pub unsafe fn dequantise(dst: *mut f32, src: *const i8, scales: *const f32, count: usize) {
        slices::<16>(count, |at, live| {
            let value = _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(_mm_loadu_si128(src.add(at).cast())));
            store_where(dst.add(at), live, _mm512_castps_si512(_mm512_mul_ps(value, _mm512_loadu_ps(scales.add(at)))));
        });
    }

    #[target_feature(enable = "avx512bw,bmi2")]
    pub unsafe fn mix(dst: *mut u32, src: *const u32, factor: usize, count: usize) {
        slices::<16>(count, |at, live| {
            let value = _mm512_mullo_epi32(load(src.add(at)), _mm512_set1_epi32(factor as i32));
            store_where(dst.add(at), live, _mm512_xor_si512(value, _mm512_srli_epi32::<15>(value)));
        });
    }
}
