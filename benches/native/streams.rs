//! Unaligned streams.

use crate::case::{Case, case, random};
use crate::twins::twins;

#[rustfmt::skip]
pub fn cases(bytes: usize) -> Vec<Case> {
    let per = |touched: usize| bytes / touched;
    vec![
        case!(DropPadding, drop_padding(dst = random(per(458) * 101), src = random(per(458) * 128),
            srcPitch = 128, columns = 101, rows = per(458))),
        case!(Append, append(dst = random(per(8)), src = random(per(8)),
            dstFirst = 5, srcFirst = 11, count = per(8) - 21)),
    ]
}

twins!(
    pub unsafe fn drop_padding(dst: *mut u16, src: *const u16, src_pitch: usize, columns: usize, rows: usize) {
        for row in 0..rows {
            copy(dst.add(row * columns), src.add(row * src_pitch), columns);
        }
    }

    /// A short head brings the stores onto whole slices.
    pub unsafe fn append(dst: *mut u32, src: *const u32, dst_first: usize, src_first: usize, count: usize) {
        let (to, from) = (dst.add(dst_first), src.add(src_first));
        let head = to.align_offset(BYTES).min(count);
        copy(to, from, head);
        copy(to.add(head), from.add(head), count - head);
    }
);
