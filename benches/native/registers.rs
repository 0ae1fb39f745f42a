//! Moves from register to register.

use crate::case::{Case, case, random};

#[rustfmt::skip]
pub fn cases(bytes: usize) -> Vec<Case> {
    let per = |touched: usize| bytes / touched;
    vec![
        case!(Zip, zip(dst = random(per(1024) * 256), left = random(per(1024) * 128), right = random(per(1024) * 128),
            rounds = per(1024))),
        case!(SignExtend, sign_extend(dst = random(per(768) * 128), src = random(per(768) * 128), rounds = per(768))),
        case!(Truncate, truncate(dst = random(per(384) * 64), src = random(per(384) * 64), rounds = per(384))),
        case!(PadRows, pad_rows(dst = random(per(512) * 64), src = random(per(512) * 64),
            padding = 0x7fff_ffff, srcPitch = 64, columns = 53, rows = per(512))),
        case!(Decode, decode(dst = random(per(512) * 128), table = random(128), codes = random(per(512) * 128),
            rounds = per(512))),
    ]
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_op_in_unsafe_fn, reason = "`Twin::run` vouches for all of a twin")]
mod twins {
    use crate::avx512::*;

    #[target_feature(enable = "avx512bw,bmi2")]
    pub unsafe fn zip(dst: *mut u16, left: *const u16, right: *const u16, rounds: usize) {
        let (low, high) = (lanes!(u16, |i| i / 2 + i % 2 * 32), lanes!(u16, |i| i / 2 + i % 2 * 32 + 16));
        slices::<32>(rounds * 128, |at, _| {
            let (left, right) = (load(left.add(at)), load(right.add(at)));
            store(dst.add(2 * at), _mm512_permutex2var_epi16(left, low, right));
            store(dst.add(2 * at + 32), _mm512_permutex2var_epi16(left, high, right));
        });
    }

    #[target_feature(enable = "avx512bw,bmi2")]
    pub unsafe fn sign_extend(dst: *mut i32, src: *const i16, rounds: usize) {
        slices::<16>(rounds * 128, |at, _| {
            store(dst.add(at), _mm512_cvtepi16_epi32(_mm256_loadu_si256(src.add(at).cast())));
        });
    }

    #[target_feature(enable = "avx512bw,bmi2")]
    pub unsafe fn truncate(dst: *mut u16, src: *const u32, rounds: usize) {
        let even = lanes!(u16, |i| 2 * i);
        slices::<32>(rounds * 64, |at, _| {
            store(dst.add(at), _mm512_permutex2var_epi16(load(src.add(at)), even, load(src.add(at + 16))));
        });
    }

    #[target_feature(enable = "avx512bw,bmi2")]
    pub unsafe fn pad_rows(
        dst: *mut u32,
        src: *const u32,
        padding: i32,
        src_pitch: usize,
        columns: usize,
        rows: usize,
    ) {
        let (padding, live) = (_mm512_set1_epi32(padding), _bzhi_u64(u64::MAX, columns.min(64) as u32));
        for row in 0..rows {
            for at in [0, 16, 32, 48] {
                let value = load(src.add(row * src_pitch + at));
                store(dst.add(row * 64 + at), _mm512_mask_mov_epi32(padding, (live >> at) as u16, value));
            }
        }
    }

    #[target_feature(enable = "avx512bw,bmi2")]
    pub unsafe fn decode(dst: *mut u16, table: *const __m512i, codes: *const u16, rounds: usize) {
        let table = [load(table), load(table.add(1)), load(table.add(2)), load(table.add(3))];
        slices::<32>(rounds * 128, |at, _| {
            let code = load(codes.add(at));
            let low = _mm512_permutex2var_epi16(table[0], code, table[1]);
            let high = _mm512_permutex2var_epi16(table[2], code, table[3]);
            store(dst.add(at), _mm512_mask_mov_epi16(low, _mm512_test_epi16_mask(code, _mm512_set1_epi16(64)), high));
        });
    }
}
