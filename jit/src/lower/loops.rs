//! The copies of a loop, and which runs when. Under a proof, a fast copy takes the rounds whose masks are full and a tail copy the next. The exact copy
//! takes any that are left, which is all of them when the proof fails.

use vfjit_ir::{End, Label, Type};

use super::Lowering;
use super::proved::{Copies, ProvedRound};
use crate::lir::{Block, Likelihood, Node};
use crate::plan::{LoopId, Nest};

/// In ops that combine vectors. With its select, a call of the source makes about two.
const LONG_BODY: usize = 128;

/// What is known of the loops that are being lowered.
pub enum Proof {
    NotSought,
    /// This copy of the nest runs if its proof has failed.
    Failed,
    /// It holds if the nest's margin, which may be a constant, is not negative.
    Made(Box<Nest>),
}

impl<'a> Lowering<'a> {
    pub(super) fn loop_(&mut self, label: Label, counter: Option<&'a str>) {
        let (outline, id) = (self.outline, self.outline.loop_named(label));
        let (steps, ends) = (self.steps, self.ends);
        // Beside a long body, what more copies would save is little, and what they would cost to compile is much.
        let traits = self.lir.traits;
        let is_long = |id| {
            outline.loops[id]
                .ops
                .iter()
                .filter(|inst| inst.op().is_some_and(|op| op.results() == [Type::Vector] && op.operands().len() > 1))
                .count()
                > LONG_BODY
        };
        self.lir.traits.tuning.copies_freely &= !outline.nest(id).any(is_long);
        let nest =
            matches!(self.proof, Proof::NotSought).then(|| Nest::prove(outline, self, id, steps, ends)).flatten();
        let initial = self.flatten(&outline.loops[id].inst.operands);
        self.merging(outline.loops[id].inst, |this, after| {
            this.labels.insert(label, after);
            let Some(mut nest) = nest else { return this.copies(id, counter, initial, after) };
            if this.lir.traits.tuning.copies_freely {
                let fails = this.lir.lt(nest.margin, 0);
                this.lir.begin_if(fails, Likelihood::Rare);
                this.proof = Proof::Failed;
                this.exact_copy(id, counter, initial.clone());
                this.lir.end_if();
                (this.steps, nest.margin) = (steps, this.lir.scalar(0));
                let pointers = nest.starts.iter().map(|&(address, start)| (address, this.lir.add(this.ub, start)));
                this.proved = Some(ProvedRound { pointers: pointers.collect(), ..ProvedRound::default() });
            }
            this.proof = Proof::Made(Box::new(nest));
            this.copies(id, counter, initial, after);
            (this.proof, this.proved) = (Proof::NotSought, None);
        });
        self.lir.traits = traits;
    }

    fn copies(&mut self, id: LoopId, counter: Option<&'a str>, initial: Vec<Node>, after: (Block, bool)) {
        match &self.proof {
            Proof::Made(nest) if self.proved.is_some() || self.outline.loops[id].children.is_empty() => {
                let (margin, plan) = (nest.margin, nest.fast_loop(id).clone());
                let copies = self.prepare_copies(id, counter, &plan);
                self.proved_loop(&copies, margin, initial, after);
            }
            _ => self.exact_copy(id, counter, initial),
        }
    }

    pub(super) fn counting(&mut self, counter: Option<(&'a str, Node)>, body: impl FnOnce(&mut Self)) {
        let outer = self.counters.len();
        self.counters.extend(counter);
        body(self);
        self.counters.truncate(outer);
    }

    fn exact_copy(&mut self, id: LoopId, counter: Option<&'a str>, mut initial: Vec<Node>) {
        let looped = &self.outline.loops[id];
        initial.push(self.steps);
        let (header, carried) = self.lir.begin_loop(initial);
        self.steps = self.unflatten(looped.carried, &carried)[0];
        self.counting(counter.zip(carried.first().copied()), |this| {
            this.insts(&looped.body.insts);
            match &looped.body.end {
                End::Exit(label, values) => this.jump(this.labels[label], values),
                End::Yield(values) => {
                    this.take_step(looped.inst);
                    this.jump((header, true), values);
                }
            }
        });
        self.lir.end_loop();
    }

    fn proved_loop(&mut self, copies: &Copies<'a, '_>, margin: Node, initial: Vec<Node>, after: (Block, bool)) {
        let (id, plan, looped) = (copies.id, copies.plan, &self.outline.loops[copies.id]);
        let fails = self.lir.lt(margin, 0);
        let (full, full_masks) = self.full_rounds(copies);
        let mut taken = self.lir.choose(fails, 0, full);
        let has_tail = !plan.countdowns.is_empty();
        let leaves_one_round = plan.has_short_tail && full_masks.len() == plan.countdowns.len();
        let is_complete = self.proved.is_some() && leaves_one_round && !copies.may_be_skipped(&self.lir);
        let (mut values, pointers) = self.fast_copy(copies, taken, full_masks, initial);

        let copies_tail = has_tail && self.proved.is_some();
        if copies_tail {
            let is_left = self.lir.lt(taken, plan.rounds);
            values = self.unless_zero(is_left, values, |this, values| {
                this.round(copies, values.first().copied(), values, &pointers, None)
            });
            taken = self.lir.add(taken, is_left);
        }
        self.steps = self.lir.sub(self.steps, taken);

        let steps = self.steps;
        if !is_complete {
            let left = self.lir.sub(plan.rounds, taken);
            let is_unfinished = self.lir.or(left, fails);
            self.lir
                .begin_if(is_unfinished, if has_tail && !copies_tail { Likelihood::Common } else { Likelihood::Rare });
            let known = (std::mem::replace(&mut self.proof, Proof::Failed), self.proved.take());
            self.exact_copy(id, copies.counter, values.clone());
            (self.proof, self.proved) = known;
            self.lir.end_if();
        }

        let test = looped.test.expect("a counted loop has a test");
        self.steps = steps;
        self.unflatten(looped.carried, &values);
        self.insts(&looped.body.insts[..test.index]);
        self.jump(after, test.results);
    }
}
