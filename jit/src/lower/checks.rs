//! The checks that run in place, and the calls that report a fault.

use vfjit_ir::{Element, FaultKind, Inst, IntOp, Op, UB_BYTES, VECTOR_BYTES};

use super::loops::Proof;
use super::mask::Mask;
use super::{Lowered, Lowering};
use crate::frame::{Frame, MaskForm, Packing, Task};
use crate::lir::{Class, Likelihood, Memory, Node};
use crate::plan::{Conditions, Coverage, Extent, Scalars};

impl Lowering<'_> {
    /// The host pointer of an access that will not fault. Unless it is on blocks, its span is within the slab.
    ///
    /// `mask` is given if it picks what the access touches.
    pub(super) fn checked_pointer(&mut self, inst: &Inst, stride: Option<Node>, mask: Option<&Mask>) -> Node {
        if self.is_proved(inst) {
            return self.proved_pointer(inst);
        }
        let address = self.scalar(inst.operands[0]);
        let proof = match &self.proof {
            Proof::Made(nest) if nest.covers(inst) => Some(nest.margin),
            _ => None,
        };

        // A store with no active lane is right at any address, but its slices are still moved.
        let may_stray = stride.is_none() && mask.is_some_and(|mask| !matches!(mask, Mask::Constant(_)));
        let after = self.lir.begin_block();
        if let Some(margin) = proof {
            self.begin_if_negative(margin);
        }
        let margin = self.quick_margin(inst, address, stride, mask);
        self.begin_if_negative(margin);
        self.check_exactly(inst, stride, mask);
        let tamed = self.lir.clamp(address, -(VECTOR_BYTES as i64), UB_BYTES as i64);
        self.lir.jump(after, Vec::from_iter(may_stray.then_some(tamed)));
        self.lir.end_if();
        if proof.is_some() {
            self.lir.jump(after, Vec::from_iter(may_stray.then_some(address)));
            self.lir.end_if();
        }
        self.lir.jump(after, Vec::from_iter(may_stray.then_some(address)));
        let tamed = self.lir.end_block(after, may_stray.then_some(Class::Scalar));
        self.lir.add(self.ub, tamed.first().copied().unwrap_or(address))
    }

    /// Whether this copy of an access runs only under a proof that covers it.
    pub(super) fn is_proved(&self, inst: &Inst) -> bool {
        self.proved.is_some() && matches!(&self.proof, Proof::Made(nest) if nest.covers(inst))
    }

    /// The host pointer of an access in a proved round.
    pub(super) fn proved_pointer(&mut self, inst: &Inst) -> Node {
        let cursor = self.proved.as_ref().and_then(|round| round.pointers.get(&inst.operands[0]).copied());
        cursor.unwrap_or_else(|| {
            let address = self.scalar(inst.operands[0]);
            self.lir.add(self.ub, address)
        })
    }

    pub(super) fn check_index(&mut self, inst: &Inst, index: Node, length: Node) {
        let is_outside = self.lir.int(IntOp::LeUnsigned, length, index);
        self.lir.begin_if(is_outside, Likelihood::Rare);
        self.write_words(Frame::SCRATCH, &[index, length]);
        self.call(Task::RaiseIndex, inst);
        self.lir.return_();
        self.lir.end_if();
    }

    pub(super) fn check_pointer(&mut self, inst: &Inst, pointer: Node, bound: Node) {
        let is_outside = self.lir.int(IntOp::LeUnsigned, bound, pointer);
        self.fault_if(is_outside, FaultKind::Pointer, inst);
    }

    /// Where the condition is 0, the interpreter makes the fault.
    pub(super) fn require(&mut self, op: Op, inst: &Inst, holds: Node, operands: &[Lowered]) {
        let is_broken = self.lir.not(holds);
        if self.lir.constant(is_broken) != Some(0) {
            self.lir.begin_if(is_broken, Likelihood::Rare);
            let scalar = |operand: &Lowered| if let &Lowered::Scalar(node) = operand { Some(node) } else { None };
            let mut words: Vec<Node> = operands.iter().filter_map(scalar).collect();
            words[0] = self.lir.scalar(0);
            self.write_words(Frame::SCRATCH, &words);
            self.call(Task::Evaluate(op, Packing::of(op)), inst);
            self.lir.return_();
            self.lir.end_if();
        }
    }

    /// Takes a step for a round of a loop.
    pub(super) fn take_step(&mut self, inst: &Inst) {
        let left = self.lir.sub(self.steps, 1);
        let had_one = self.lir.int(IntOp::LeSigned, 0, left);
        let ask_for_more = |this: &mut Self| {
            this.call_check(Task::MoreSteps, inst);
            vec![this.lir.load_scalar(Element::U64, Memory::Frame, this.frame, Frame::SCRATCH)]
        };
        self.steps = self.either(had_one, |_| vec![left], ask_for_more)[0];
    }

    pub(super) fn fault_if(&mut self, condition: Node, kind: FaultKind, inst: &Inst) {
        if self.lir.constant(condition) != Some(0) {
            self.lir.begin_if(condition, Likelihood::Rare);
            self.call(Task::Raise(kind), inst);
            self.lir.return_();
            self.lir.end_if();
        }
    }

    pub(super) fn begin_if_negative(&mut self, margin: Node) {
        let is_negative = self.lir.lt(margin, 0);
        self.lir.begin_if(is_negative, Likelihood::Rare);
    }

    /// Negative unless the access is surely right.
    fn quick_margin(&mut self, inst: &Inst, address: Node, stride: Option<Node>, mask: Option<&Mask>) -> Node {
        let (op, lir) = (inst.op().expect("it is an access"), &mut self.lir);
        let access = op.access().expect("it is an access");
        let mut conditions = Conditions::default();
        conditions.multiple_of(lir, address, access.align);
        if stride.is_some() {
            conditions.small(lir, address, 58);
        }
        let extent = Extent::of(lir, &mut conditions, op, stride, mask.map_or(Coverage::ANY, Mask::coverage));
        let bytes = Extent { low: lir.add(address, extent.low), high: lir.add(address, extent.high) };
        conditions.in_bounds(lir, access, bytes, address, self.ends);
        conditions.margin(lir)
    }

    pub(super) fn check_exactly(&mut self, inst: &Inst, stride: Option<Node>, mask: Option<&Mask>) {
        let mut words = vec![self.scalar(inst.operands[0]), stride.unwrap_or_else(|| self.lir.scalar(0))];
        let form = match mask {
            None => MaskForm::Constant(vfjit_ir::Mask::ALL),
            Some(&Mask::Constant(mask)) => MaskForm::Constant(mask),
            Some(&Mask::First { lane, count }) => {
                words.push(count);
                MaskForm::First(lane)
            }
            Some(mask) => {
                words.extend(mask.words(&mut self.lir));
                MaskForm::Words
            }
        };
        self.write_words(Frame::SCRATCH, &words);
        self.call_check(Task::Check(inst.op().expect("it is an access"), form), inst);
    }

    /// Has the routine check an access, and returns from the function if it faults.
    pub(super) fn call_check(&mut self, task: Task, inst: &Inst) {
        self.call(task, inst);
        let has_faulted = self.lir.load_scalar(Element::U64, Memory::Frame, self.frame, Frame::HAS_FAULTED);
        self.lir.begin_if(has_faulted, Likelihood::Rare);
        self.lir.return_();
        self.lir.end_if();
    }
}
