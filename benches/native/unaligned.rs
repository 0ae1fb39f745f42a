//! `Load` and `Store`, which need only the alignment of an element.

use crate::case::{Case, case, random};
use crate::twins::twins;

#[rustfmt::skip]
pub fn cases(bytes: usize) -> Vec<Case> {
    let per = |touched: usize| bytes / touched;
    vec![
        case!(Crop, crop(dst = random(per(1296) * 151), src = random(per(1296) * 173),
            first = 7, srcPitch = 173, columns = 151, rows = per(1296))),
        case!(Frames, frames(dst = random(per(338) * 128), src = random(per(338) * 41 + 128),
            hop = 41, frames = per(338))),
    ]
}

twins!(
    pub unsafe fn crop(dst: *mut u32, src: *const u32, first: usize, src_pitch: usize, columns: usize, rows: usize) {
        for row in 0..rows {
            copy(dst.add(row * columns), src.add(first + row * src_pitch), columns);
        }
    }

    pub unsafe fn frames(dst: *mut u16, src: *const u16, hop: usize, frames: usize) {
        for frame in 0..frames {
            copy(dst.add(frame * 128), src.add(frame * hop), 128);
        }
    }
);
