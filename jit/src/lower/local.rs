//! Local memory. Each access is tested in place against its size, which is a constant.

use vfjit_ir::{Element, FaultKind, Inst, IntOp, Width};

use super::Lowering;
use crate::frame::{Frame, Task};
use crate::lir::{Memory, Node, Operand, Prim};

/// A fill of a constant count up to this is a few stores, which take less than a call.
const MAX_INLINE_FILL: i64 = 128;

impl Lowering<'_> {
    pub(super) fn load_local(&mut self, inst: &Inst, element: Element, offset: Node) -> Node {
        let pointer = self.local_pointer(inst, offset, element.bytes() as i64);
        self.lir.load_scalar(element, Memory::Frame, pointer, 0)
    }

    pub(super) fn store_local(&mut self, inst: &Inst, width: Width, offset: Node, value: Node) {
        let pointer = self.local_pointer(inst, offset, width.bytes() as i64);
        self.lir.store_scalar(width, Memory::Frame, pointer, 0, value);
        self.lir.fence();
    }

    pub(super) fn fill_local(&mut self, inst: &Inst, offset: Node, count: Node, value: Node) {
        let pointer = self.local_pointer(inst, offset, count);
        match self.lir.constant(count) {
            // Only a fill of nothing gets past the test then, and the frame has no pointer for it.
            _ if self.outline.function.local.bytes == 0 => {}
            Some(0) => {}
            Some(count @ 1..=MAX_INLINE_FILL) => {
                let (count, byte) = (count as usize, self.lir.and(value, 0xFF));
                let word = self.lir.mul(byte, i64::from_ne_bytes([1; 8]));
                let width = Width::of_bytes(1 << count.min(8).ilog2()).expect("it is a power of two up to 8");
                // The last store overlaps the one before, so that it ends with the range.
                for at in (0..count).step_by(width.bytes()) {
                    self.lir.store_scalar(width, Memory::Frame, pointer, at.min(count - width.bytes()), word);
                }
                self.lir.fence();
            }
            _ => {
                self.write_words(Frame::SCRATCH, &[pointer, count, value]);
                self.call(Task::Fill, inst);
            }
        }
    }

    /// The host pointer to so many bytes at an offset, after a fault unless they are all inside. Both are unsigned.
    fn local_pointer(&mut self, inst: &Inst, offset: Node, count: impl Operand) -> Node {
        let (size, lir) = (self.outline.function.local.bytes as i64, &mut self.lir);
        let count = count.node(lir);
        // Neither test can wrap unless the other fails. Constants fold, which leaves one test or none.
        let (is_too_long, last) = (lir.int(IntOp::LtUnsigned, size, count), lir.sub(size, count));
        let is_outside = if lir.constant(is_too_long) == Some(1) {
            is_too_long
        } else {
            let is_past = lir.int(IntOp::LtUnsigned, last, offset);
            lir.or(is_past, is_too_long)
        };
        self.fault_if(is_outside, FaultKind::Pointer, inst);
        let start = self.lir.pure(Prim::ReadOnly(Element::U64, Frame::LOCAL as i32), &[self.frame]);
        self.lir.add(start, offset)
    }
}
