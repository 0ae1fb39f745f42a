//! `Gather`, `GatherB` and `Scatter`.

use crate::case::{Case, case, indices, random};
use crate::twins::twins;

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

twins!(
    pub unsafe fn gather_floats(dst: *mut u32, table: *const i32, index: *const u32, count: usize) {
        slices::<u32>(count, |at, live| store_where(dst.add(at), live, gather_32(table, live, load(index.add(at)))));
    }

    /// An element at a time, which on Zen 5 is faster than gathering 32-bit lanes and narrowing them.
    pub unsafe fn gather_columns(dst: *mut u16, src: *const u16, index: *const u16, src_pitch: usize, rows: usize) {
        for row in 0..rows {
            for at in 0..128 {
                *dst.add(row * 128 + at) = *src.add(row * src_pitch + *index.add(at) as usize);
            }
        }
    }

    pub unsafe fn gather_blocks(dst: *mut __m256i, table: *const u8, offsets: *const u32, rounds: usize) {
        for at in 0..rounds * 256 / BYTES {
            let block = at * (BYTES / 32);
            store(dst.add(block), load_blocks(table, offsets.add(block)));
        }
    }

    /// An element at a time, which on Zen 5 is about as fast as the scatter instruction, or faster.
    pub unsafe fn scatter_floats(dst: *mut u32, src: *const u32, index: *const u32, count: usize) {
        for at in 0..count {
            *dst.add(*index.add(at) as usize) = *src.add(at);
        }
    }
);
