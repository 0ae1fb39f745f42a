//! `Load` and `Store`, which need only the alignment of an element.

use crate::case::{Case, case, random};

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

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_op_in_unsafe_fn, reason = "`Twin::run` vouches for all of a twin")]
mod twins {
    use crate::avx512::*;

    #[target_feature(enable = "avx512bw,bmi2")]
    pub unsafe fn crop(dst: *mut u32, src: *const u32, first: usize, src_pitch: usize, columns: usize, rows: usize) {
        for row in 0..rows {
            copy::<_, 16>(dst.add(row * columns), src.add(first + row * src_pitch), columns);
        }
    }

    #[target_feature(enable = "avx512bw,bmi2")]
    pub unsafe fn frames(dst: *mut u16, src: *const u16, hop: usize, frames: usize) {
        for frame in 0..frames {
            copy::<_, 32>(dst.add(frame * 128), src.add(frame * hop), 128);
        }
    }
}
