//! `Gather`, `GatherB` and `Scatter`.

use crate::case::{Case, case, indices, random};

#[rustfmt::skip]
pub fn cases(bytes: usize) -> Vec<Case> {
    let per = |touched: usize| bytes / touched;
    let count = per(768) * 64;
    vec![
        case!(GatherFloats, gather_floats(dst = random(count), table = random(count),
            index = indices::<u32>(count, count, 1), count = count - 21)),
        case!(GatherColumns, gather_columns(dst = random(per(896) * 128), src = random(per(896) * 320),
            index = indices::<u16>(128, 320, 1), srcPitch = 320, rows = per(896))),
        case!(GatherBlocks, gather_blocks(dst = random(per(544) * 64), table = random(per(544) * 64),
            offsets = indices::<u32>(per(544) * 8, per(544) * 8, 32), rounds = per(544))),
        case!(ScatterFloats, scatter_floats(dst = random(count), src = random(count),
            index = indices::<u32>(count, count, 1), count = count - 21)),
    ]
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_op_in_unsafe_fn, reason = "`Twin::run` vouches for all of a twin")]
mod twins {
    use crate::avx512::*;

    #[target_feature(enable = "avx512bw,bmi2")]
    pub unsafe fn gather_floats(dst: *mut u32, table: *const i32, index: *const u32, count: usize) {
        slices::<16>(count, |at, live| {
            let found =
                _mm512_mask_i32gather_epi32::<4>(_mm512_setzero_si512(), live as u16, load(index.add(at)), table);
            store_where(dst.add(at), live, found);
        });
    }

    /// An element at a time, which on Zen 5 is faster than gathering 32-bit lanes and narrowing them.
    pub unsafe fn gather_columns(dst: *mut u16, src: *const u16, index: *const u16, src_pitch: usize, rows: usize) {
        for row in 0..rows {
            for at in 0..128 {
                *dst.add(row * 128 + at) = *src.add(row * src_pitch + *index.add(at) as usize);
            }
        }
    }

    #[target_feature(enable = "avx512bw")]
    pub unsafe fn gather_blocks(dst: *mut __m512i, table: *const u8, offsets: *const u32, rounds: usize) {
        let block = |at: usize| _mm256_loadu_si256(table.add(*offsets.add(at) as usize).cast());
        for at in 0..rounds * 4 {
            store(dst.add(at), _mm512_inserti64x4::<1>(_mm512_castsi256_si512(block(2 * at)), block(2 * at + 1)));
        }
    }

    /// An element at a time, which on Zen 5 is about as fast as the scatter instruction, or faster.
    pub unsafe fn scatter_floats(dst: *mut u32, src: *const u32, index: *const u32, count: usize) {
        for at in 0..count {
            *dst.add(*index.add(at) as usize) = *src.add(at);
        }
    }
}
