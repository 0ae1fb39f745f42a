//! Calls and returns. Both go through the routine, with the steps and then the values in scratch memory.

use vfjit_ir::{Callee, Element, Inst, Value};

use super::{Lowered, Lowering};
use crate::frame::{Frame, Task};
use crate::lir::{Memory, Node};
use crate::plan::Scalars;

impl Lowering<'_> {
    pub(super) fn call_callee(&mut self, callee: Callee, inst: &Inst) {
        self.pass(&inst.operands);
        self.lir.forget(Memory::Ub(None));
        self.call_check(Task::Call(callee), inst);
        let word = |index| self.lir.load_scalar(Element::U64, Memory::Frame, self.frame, Frame::SCRATCH + 8 * index);
        let words: Vec<Node> = (0..=inst.results.len()).map(word).collect();
        self.steps = words[0];
        self.define(&inst.results, words[1..].iter().copied().map(Lowered::Scalar));
    }

    /// Leaves the steps and these scalars for the other side of a call.
    pub(super) fn pass(&mut self, values: &[Value]) {
        let mut words = vec![self.steps];
        words.extend(values.iter().map(|&value| self.scalar(value)));
        self.write_words(Frame::SCRATCH, &words);
    }
}
