//! UB in lines of one register's size, so that a mask can say which bytes of a line are meant.

use std::ops::Range;

use crate::{Mask, Piece, UB_BYTES, VECTOR_BYTES, Width};

pub(super) const LINES: usize = UB_BYTES / VECTOR_BYTES;

/// Some bytes of one line.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub line: usize,
    pub bytes: Mask,
}

/// For each count, the mask with that many bits from the first.
static FIRST: [Mask; VECTOR_BYTES + 1] = {
    let (mut masks, mut bit) = ([Mask::NONE; _], 0);
    while bit < VECTOR_BYTES {
        masks[bit + 1] = masks[bit];
        masks[bit + 1].0[bit / 64] |= 1 << (bit % 64);
        bit += 1;
    }
    masks
};

impl Part {
    pub fn addresses(self) -> impl Iterator<Item = usize> {
        self.bytes.active_lanes(Width::B8).map(move |byte| self.line * VECTOR_BYTES + byte)
    }

    pub fn first_address(self) -> i64 {
        self.addresses().next().expect("a part is not empty") as i64
    }
}

impl Piece {
    /// Its indices in UB, which it is known to be inside.
    #[inline]
    pub(super) fn bytes(&self) -> Range<usize> {
        self.address as usize..self.address as usize + self.length
    }
}

/// Visits what some pieces of UB cover, line by line.
#[inline(always)]
pub(super) fn for_each_part(pieces: &[Piece], mut visit: impl FnMut(Part)) {
    let mut pieces = pieces.iter().map(Piece::bytes).peekable();
    while let Some(Range { mut start, mut end }) = pieces.next() {
        while let Some(next) = pieces.next_if(|next| next.start == end) {
            end = next.end;
        }
        while start < end {
            let (line, offset) = (start / VECTOR_BYTES, start % VECTOR_BYTES);
            visit(Part { line, bytes: FIRST[VECTOR_BYTES.min(end - line * VECTOR_BYTES)] & !FIRST[offset] });
            start += VECTOR_BYTES - offset;
        }
    }
}
