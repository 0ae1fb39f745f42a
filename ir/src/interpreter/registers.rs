//! The meaning of the ops that move lanes between registers.

use super::lanes::{fill, lane};
use crate::{Element, Half, Mask, Vector, Width};

/// The lane of two registers, laid end to end, that interleaving puts in lane `i` of two others.
pub(super) fn interleaved(width: Width, i: usize) -> usize {
    i % 2 * width.lanes() + i / 2
}

pub(super) fn deinterleaved(width: Width, i: usize) -> usize {
    2 * (i % width.lanes()) + i / width.lanes()
}

pub(super) fn rearrange(width: Width, from: [&Vector; 2], to: [&mut Vector; 2], source: impl Fn(usize) -> usize) {
    for (to, start) in to.into_iter().zip([0, width.lanes()]) {
        fill(to, width, |i| {
            let at = source(start + i);
            lane(from[at / width.lanes()], width, at % width.lanes())
        });
    }
}

pub(super) fn pack(wide: Width, half: Half, from: &Vector, to: &mut Vector) {
    let count = wide.lanes();
    fill(to, wide.halved(), |i| if i / count == half as usize { lane(from, wide, i % count) } else { 0 });
}

pub(super) fn unpack(narrow: Element, half: Half, from: &Vector, to: &mut Vector) {
    let wide = narrow.width().doubled();
    fill(to, wide, |i| narrow.wrap(lane(from, narrow.width(), half as usize * wide.lanes() + i) as i64) as u64);
}

pub(super) fn squeeze(width: Width, from: &Vector, mask: Mask, to: &mut Vector) {
    let mut kept = (0..width.lanes()).filter(|&i| mask.is_active(width, i)).map(|i| lane(from, width, i));
    fill(to, width, |_| kept.next().unwrap_or(0));
}

pub(super) fn unsqueeze(width: Width, mask: Mask, to: &mut Vector) {
    let mut below = 0;
    fill(to, width, |i| {
        let count = below;
        below += u64::from(mask.is_active(width, i));
        count
    });
}
