//! Histograms. The bytes that count are squeezed together, and a scalar loop adds each to its bin.

use vfjit_ir::{Element, Half, MaskOp, Relation, Tally, VECTOR_BYTES, Width};

use super::compare;
use crate::frame::Frame;
use crate::lir::{LaneOp, Memory};
use crate::lower::Lowering;
use crate::lower::bytes::{Byte, Vector, ZERO};
use crate::lower::mask::Mask;
use crate::lower::mask_ops::count_active;
use crate::lower::registers::{running_sums, splatted};

/// Offsets in scratch memory: the bytes, and then a bin of 16 bits for each value that one may have.
const BYTES: usize = 2 * VECTOR_BYTES;
const BINS: usize = BYTES + VECTOR_BYTES;
const UPPER_BINS: usize = BINS + VECTOR_BYTES;
const UNROLLED: usize = 8;

impl Lowering<'_> {
    pub(in crate::lower) fn histogram(&mut self, tally: Tally, half: Half, source: &Vector, mask: &Mask) -> Vector {
        let (lir, zeros) = (&mut self.lir, Vector::from_fn(|_| ZERO));
        // The wanted half is made the upper one, so the zeros that follow the squeezed bytes go to a bin of no account.
        let bytes = match half {
            Half::Low => source.lanes(lir, LaneOp::Xor, Element::U8, [&Vector::from_fn(|_| Byte::Constant(0x80))]),
            Half::High => source.clone(),
        };
        let is_upper = compare(lir, Relation::Lt, Element::S8, [&bytes, &zeros]);
        let counted = Mask::logic(lir, MaskOp::And, &is_upper, mask);
        let count = count_active(lir, Width::B8, &counted);
        let squeezed = self.squeeze(Width::B8, &bytes, &counted);
        self.write_scratch(BYTES as i64, &squeezed[..]);
        self.write_scratch(UPPER_BINS as i64, &zeros[..]);

        let (lir, frame) = (&mut self.lir, self.frame);
        let end = lir.add(frame, count);
        lir.sweep([frame; 2], [UNROLLED as i64; 2], end, |lir, cursors| {
            for index in 0..UNROLLED {
                let byte = lir.load_scalar(Element::U8, Memory::Frame, cursors[1], Frame::SCRATCH + BYTES + index);
                let offset = lir.add(byte, byte);
                let bin = lir.add(frame, offset);
                let before = lir.load_scalar(Element::U16, Memory::Frame, bin, Frame::SCRATCH + BINS);
                let after = lir.add(before, 1);
                lir.store_scalar(Width::B16, Memory::Frame, bin, Frame::SCRATCH + BINS, after);
                lir.fence();
            }
        });

        let (bins, lir) = (self.read_scratch(UPPER_BINS as i64), &mut self.lir);
        if tally == Tally::Equal {
            return bins;
        }
        let sums = running_sums(lir, Width::B16, bins);
        if half == Half::Low {
            return sums;
        }
        let active = count_active(lir, Width::B8, mask);
        let lower = lir.sub(active, count);
        let lower = splatted(lir, Width::B16, lower);
        sums.lanes(lir, LaneOp::Add, Element::U16, [&lower])
    }
}
