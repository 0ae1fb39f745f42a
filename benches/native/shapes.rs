//! Aligned moves in loops of other shapes than the long simple one.

use crate::case::{Case, case, random};
use crate::twins::twins;

#[rustfmt::skip]
pub fn cases(bytes: usize) -> Vec<Case> {
    let per = |touched: usize| bytes / touched;
    vec![
        case!(CopyRows, copy_rows(dst = random(per(1408) * 160), src = random(per(1408) * 192),
            dstPitch = 160, srcPitch = 192, columns = 150, rows = per(1408))),
        case!(WeaveWithPrevious, weave_with_previous(dst = random(per(768) * 256), src = random((per(768) + 1) * 128),
            srcPitch = 128, rows = per(768))),
        case!(WidenRows, widen_rows(dst = random(per(1088) * 352), src = random(per(1088) * 384),
            dstPitch = 352, srcPitch = 384, columns = 345, rows = per(1088))),
        case!(SwapAxes, swap_axes(dst = random(bytes / 4), src = random(bytes / 4),
            batches = 2, tokens = per(8192), heads = 4, registers = 2)),
        case!(SplitInPlace, split_in_place(data = random(per(512) * 128), pitch = 128, rows = per(512))),
        case!(TransposeBlocks, transpose_blocks(dst = random((per(480) | 1) * 112), src = random(per(480) * 128),
            blockStride = per(480) | 1, srcPitch = 128, columns = 100, rows = per(480))),
    ]
}

twins!(
    pub unsafe fn copy_rows(
        dst: *mut u32,
        src: *const u32,
        dst_pitch: usize,
        src_pitch: usize,
        columns: usize,
        rows: usize,
    ) {
        for row in 0..rows {
            copy(dst.add(row * dst_pitch), src.add(row * src_pitch), columns);
        }
    }

    pub unsafe fn weave_with_previous(dst: *mut u16, src: *const u16, src_pitch: usize, rows: usize) {
        let mut previous: [_; 256 / BYTES] = std::array::from_fn(|slice| load(src.byte_add(BYTES * slice)));
        for row in 0..rows {
            for (slice, previous) in previous.iter_mut().enumerate() {
                let current = load(src.add((row + 1) * src_pitch).byte_add(BYTES * slice));
                let (to, [low, high]) = (dst.add(row * 256 + BYTES * slice), zip_16(*previous, current));
                store(to, low);
                store(to.byte_add(BYTES), high);
                *previous = current;
            }
        }
    }

    pub unsafe fn widen_rows(
        dst: *mut u16,
        src: *const u8,
        dst_pitch: usize,
        src_pitch: usize,
        columns: usize,
        rows: usize,
    ) {
        for row in 0..rows {
            let (dst, src) = (dst.add(row * dst_pitch), src.add(row * src_pitch));
            slices::<u16>(columns, |at, live| {
                store_where(dst.add(at), live, load_u8_as_16(src.add(at)));
            });
        }
    }

    pub unsafe fn swap_axes(
        dst: *mut u16,
        mut src: *const u16,
        batches: usize,
        tokens: usize,
        heads: usize,
        registers: usize,
    ) {
        let depth = registers * 128;
        for batch in 0..batches {
            for token in 0..tokens {
                for head in 0..heads {
                    copy(dst.add(((batch * heads + head) * tokens + token) * depth), src, depth);
                    src = src.add(depth);
                }
            }
        }
    }

    pub unsafe fn split_in_place(data: *mut u32, pitch: usize, rows: usize) {
        for row in 0..rows {
            let row = data.add(row * pitch);
            let mut pairs = [[splat_32(0); 2]; 256 / BYTES];
            for (slice, pair) in pairs.iter_mut().enumerate() {
                let from = row.byte_add(2 * BYTES * slice);
                *pair = unzip_32(load(from), load(from.byte_add(BYTES)));
            }
            for part in 0..2 {
                for (slice, pair) in pairs.iter().enumerate() {
                    store(row.byte_add(256 * part + BYTES * slice), pair[part]);
                }
            }
        }
    }

    pub unsafe fn transpose_blocks(
        dst: *mut u16,
        src: *const u16,
        block_stride: usize,
        src_pitch: usize,
        columns: usize,
        rows: usize,
    ) {
        let (whole, tail) = (columns / 16, (1 << (columns % 16)) - 1);
        for row in 0..rows {
            let to = |block: usize| dst.add(16 * (row + block * block_stride));
            let from = |block: usize| _mm256_loadu_si256(src.add(row * src_pitch + 16 * block).cast());
            for block in 0..whole.min(8) {
                _mm256_storeu_si256(to(block).cast(), from(block));
            }
            if whole < 8 && tail != 0 {
                store_block_where(to(whole), tail, from(whole));
            }
        }
    }
);
