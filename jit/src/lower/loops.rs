//! Loops. An innermost loop of a proved nest is lowered twice: a fast copy takes the rounds whose masks are full, and
//! the exact copy takes those that are left, which is all of them when the proof fails.

use rustc_hash::FxHashMap;
use vfjit_ir::{DivideOp, End, FaultKind, IntOp, Label, Value, Width};

use super::Lowering;
use super::mask::Mask;
use crate::lir::{Class, Likelihood, Node};
use crate::plan::{self, FastLoop, LoopId, Nest};

/// What holds in a round of the fast copy.
pub struct FastRound {
    /// The host pointer for each address that moves.
    pub pointers: FxHashMap<Value, Node>,
    full_masks: Vec<Value>,
    pub may_reorder: bool,
}

/// A host pointer that the fast copy carries.
#[derive(PartialEq)]
struct Cursor {
    start: Node,
    step: Node,
}

impl<'a> Lowering<'a> {
    pub(super) fn loop_(&mut self, label: Label, counter: Option<&'a str>) {
        let (outline, id) = (self.outline, self.outline.loop_named(label));
        let looped = &outline.loops[id];
        let may_be_root = self.nest.is_none();
        if may_be_root {
            let (steps, ends) = (self.steps, self.ends);
            self.nest = Nest::prove(outline, self, id, steps, ends);
        }
        let mut initial = self.flatten(&looped.inst.operands);
        if let Some((margin, plan)) =
            self.nest.as_ref().and_then(|nest| Some((nest.margin, nest.fast_loop(id)?.clone())))
        {
            initial = self.fast_copy(id, counter, &plan, margin, initial);
        }

        self.merging(looped.inst, |this, after| {
            this.labels.insert(label, after);
            initial.push(this.steps);
            let (header, carried) = this.lir.begin_loop(initial);
            this.steps = this.unflatten(looped.carried, &carried)[0];
            this.counting(counter, carried[0], |this| {
                this.insts(&looped.body.insts);
                match &looped.body.end {
                    End::Exit(label, values) => this.jump(this.labels[label], values),
                    End::Yield(values) => {
                        this.steps = this.lir.sub(this.steps, 1);
                        let ran_out = this.lir.lt(this.steps, 0);
                        this.fault_if(ran_out, FaultKind::StepLimit, looped.inst);
                        this.jump((header, true), values);
                    }
                }
            });
            this.lir.end_loop();
        });
        if may_be_root {
            self.nest = None;
        }
    }

    /// The mask of the first `count` lanes, which the fast copy may know to be full.
    pub(super) fn first_lanes(&mut self, mask: Value, lane: Width, count: Node) -> Mask {
        let is_full = self.fast.as_ref().is_some_and(|fast| fast.full_masks.contains(&mask));
        match if is_full { Some(i64::MAX) } else { self.lir.constant(count) } {
            Some(count) => Mask::Constant(vfjit_ir::Mask::first(lane, count)),
            None => Mask::First { lane, count },
        }
    }

    fn counting(&mut self, counter: Option<&'a str>, value: Node, body: impl FnOnce(&mut Self)) {
        let outer = self.counters.len();
        self.counters.extend(counter.map(|name| (name, value)));
        body(self);
        self.counters.truncate(outer);
    }

    /// Gives the values that the loop carries after the rounds that the fast copy took.
    fn fast_copy(
        &mut self,
        id: LoopId,
        counter: Option<&'a str>,
        plan: &FastLoop,
        margin: Node,
        initial: Vec<Node>,
    ) -> Vec<Node> {
        let looped = &self.outline.loops[id];
        let test = looped.test.expect("a counted loop has a test");
        let (rounds, full_masks) = self.full_rounds(id, plan);
        let fails = self.lir.lt(margin, 0);
        let rounds = self.lir.choose(fails, 0, rounds);
        self.steps = self.lir.sub(self.steps, rounds);

        let classes: Vec<Class> = initial.iter().map(|&node| self.lir.class(node)).collect();
        let after = self.lir.begin_block();
        let is_skipped = self.lir.eq(rounds, 0);
        self.lir.begin_if(is_skipped, Likelihood::Common);
        self.lir.jump(after, initial.clone());
        self.lir.end_if();

        let (cursors, addresses) = self.cursors(id, plan);
        let starts = initial.iter().copied().chain(cursors.iter().map(|cursor| cursor.start)).chain([rounds]);
        let (header, carried) = self.lir.begin_loop(starts.collect());
        let (&rounds_left, pointers) = self.unflatten(looped.carried, &carried).split_last().expect("it is carried");
        let pointer = |(address, cursor, offset)| (address, self.lir.add(pointers[cursor], offset));
        let pointers_by_address = addresses.into_iter().map(pointer).collect();
        self.fast = Some(FastRound { pointers: pointers_by_address, full_masks, may_reorder: plan.may_reorder });
        self.counting(counter, carried[0], |this| {
            this.insts(&looped.body.insts[..test.index]);
            this.insts(&looped.body.insts[test.index + 1..]);
        });
        self.fast = None;

        let mut last = self.flatten(test.next);
        self.lir.fence();
        let mut next = last.clone();
        next.extend(pointers.iter().zip(&cursors).map(|(&pointer, cursor)| self.lir.add(pointer, cursor.step)));
        let rounds_left = self.lir.sub(rounds_left, 1);
        next.push(rounds_left);
        self.lir.begin_if(rounds_left, Likelihood::Common);
        self.lir.jump(header, next);
        self.lir.end_if();

        // A value that follows from the number of rounds need not be carried, unless the rounds read it.
        let mut at = 0;
        for (&value, progress) in looped.carried.iter().zip(&plan.progress) {
            if let Some(progress) = progress {
                let total = self.lir.mul(progress.step, rounds);
                let sum = self.lir.add(initial[at], total);
                last[at] = if progress.stops_at_zero { self.lir.max(sum, 0) } else { sum };
            }
            at += self.classes(value).len();
        }
        self.lir.jump(after, last);
        self.lir.end_loop();
        self.lir.end_block(after, classes)
    }

    /// How many rounds the loop runs before one of its masks is no longer full, and which masks those are.
    fn full_rounds(&mut self, id: LoopId, plan: &FastLoop) -> (Node, Vec<Value>) {
        let (mut rounds, mut masks) = (plan.rounds, Vec::new());
        for countdown in &plan.countdowns {
            let Some(count) = plan::at_first_round(self.outline, self, id, countdown.count) else { continue };
            let fall = self.lir.sub(0, countdown.step);
            let fall = self.lir.max(fall, 1);
            let spare = self.lir.add(count, fall);
            let spare = self.lir.int(IntOp::SubFloor, spare, countdown.lane.lanes() as i64);
            let full = self.lir.divide(DivideOp::QuotientUnsigned, spare, fall);
            rounds = self.lir.min(rounds, full);
            masks.push(countdown.mask);
        }
        (rounds, masks)
    }

    /// The pointers to carry, and each address as one of them plus a constant.
    fn cursors(&mut self, id: LoopId, plan: &FastLoop) -> (Vec<Cursor>, Vec<(Value, usize, i64)>) {
        let (mut cursors, mut addresses) = (Vec::new(), Vec::new());
        for &(address, step) in &plan.addresses {
            let Some(first) = plan::at_first_round(self.outline, self, id, address) else { continue };
            let first = self.lir.add(self.ub, first);
            let (start, offset) = self.lir.split_offset(first);
            let cursor = Cursor { start, step };
            let index = cursors.iter().position(|known| *known == cursor).unwrap_or_else(|| {
                cursors.push(cursor);
                cursors.len() - 1
            });
            addresses.push((address, index, offset));
        }
        (cursors, addresses)
    }
}
