//! Loops. Under a proof, a fast copy takes the rounds whose masks are full and a tail copy the next. The exact copy
//! takes any that are left, which is all of them when the proof fails.

use rustc_hash::FxHashMap;
use vfjit_ir::{End, Label, Type, Value, Width};

use super::mask::Mask;
use super::through::Through;
use super::{Lowered, Lowering};
use crate::lir::{Block, Builder, Class, Likelihood, Node};
use crate::plan::{self, FastLoop, LoopId, Nest};

/// In ops that combine vectors. With its select, a call of the source makes about two.
const LONG_BODY: usize = 128;

/// What holds in a round that runs only under the proof.
pub struct ProvedRound<'a> {
    /// The host pointer for each address that moves, and in a copy of a whole nest for the others too.
    pub pointers: FxHashMap<Value, Node>,
    full_masks: Vec<Value>,
    pub may_reorder: bool,
    /// The loop's store stream, if it holds nothing back.
    pub through: Option<Through<'a>>,
}

/// What is known of the loops that are being lowered.
pub enum Proof {
    NotSought,
    /// This copy of the nest runs if its proof has failed.
    Failed,
    /// It holds if the nest's margin, which may be a constant, is not negative.
    Made(Box<Nest>),
}

/// A host pointer that the fast copy carries.
#[derive(PartialEq)]
struct Cursor {
    start: Node,
    step: Node,
}

/// What the proved copies of a loop share.
struct Copies<'a, 'p> {
    id: LoopId,
    counter: Option<&'a str>,
    plan: &'p FastLoop,
    cursors: Vec<Cursor>,
    /// Each address as a cursor plus a constant.
    addresses: Vec<(Value, usize, i64)>,
    through: Option<Through<'a>>,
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
        self.lir.traits.copies_freely &= !outline.nest(id).any(is_long);
        let nest =
            matches!(self.proof, Proof::NotSought).then(|| Nest::prove(outline, self, id, steps, ends)).flatten();
        let initial = self.flatten(&outline.loops[id].inst.operands);
        self.merging(outline.loops[id].inst, |this, after| {
            this.labels.insert(label, after);
            let Some(mut nest) = nest else { return this.copies(id, counter, initial, after) };
            if this.lir.traits.copies_freely {
                let fails = this.lir.lt(nest.margin, 0);
                this.lir.begin_if(fails, Likelihood::Rare);
                this.proof = Proof::Failed;
                this.exact_copy(id, counter, initial.clone());
                this.lir.end_if();
                (this.steps, nest.margin) = (steps, this.lir.scalar(0));
                let pointers =
                    nest.starts.iter().map(|&(address, start)| (address, this.lir.add(this.ub, start))).collect();
                this.proved = Some(ProvedRound { pointers, full_masks: Vec::new(), may_reorder: false, through: None });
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
                let (cursors, addresses) = self.cursors(id, &plan);
                let mut copies = Copies { id, counter, plan: &plan, cursors, addresses, through: None };
                copies.through = self.stream_of(&copies);
                self.proved_loop(&copies, margin, initial, after);
            }
            _ => self.exact_copy(id, counter, initial),
        }
    }

    /// The mask of the first `count` lanes, which the fast copy may know to be full.
    pub(super) fn first_lanes(&mut self, mask: Value, lane: Width, count: Node) -> Mask {
        let is_full = self.proved.as_ref().is_some_and(|round| round.full_masks.contains(&mask));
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

    fn exact_copy(&mut self, id: LoopId, counter: Option<&'a str>, mut initial: Vec<Node>) {
        let looped = &self.outline.loops[id];
        initial.push(self.steps);
        let (header, carried) = self.lir.begin_loop(initial);
        self.steps = self.unflatten(looped.carried, &carried)[0];
        self.counting(counter, carried[0], |this| {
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
        let (mut full, full_masks) = self.full_rounds(id, plan);
        if let Some(through) = copies.through {
            full = self.lir.choose(through.allows_rounds, full, 0);
        }
        let allowed = self.lir.choose(fails, 0, full);
        let has_tail = !plan.countdowns.is_empty();
        let is_complete = self.proved.is_some() && plan.has_short_tail && full_masks.len() == plan.countdowns.len();
        let (mut taken, mut values, pointers) = self.fast_copy(copies, allowed, full_masks, initial);

        let copies_tail = has_tail && self.proved.is_some();
        if copies_tail {
            let is_left = self.lir.lt(taken, plan.rounds);
            values = self.unless_zero(is_left, values, |this, values| this.round(copies, values, &pointers, None));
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

    /// Runs so many rounds, or fewer if a stream stops it. Gives how many it ran, what the loop then carries, and where
    /// its cursors point.
    fn fast_copy(
        &mut self,
        copies: &Copies<'a, '_>,
        mut rounds: Node,
        full_masks: Vec<Value>,
        mut initial: Vec<Node>,
    ) -> (Node, Vec<Node>, Vec<Node>) {
        let looped = &self.outline.loops[copies.id];
        let takes_steps = !looped.children.is_empty();
        initial.extend(takes_steps.then_some(self.steps));
        // Cursors that move alike share one offset, which an address adds for free.
        let mut steps: Vec<Node> = copies.cursors.iter().map(|cursor| cursor.step).collect();
        steps.sort_unstable();
        steps.dedup();
        let pointers_at = |lir: &mut Builder, offsets: &[Node]| {
            let pointer =
                |cursor: &Cursor| lir.add(cursor.start, offsets[steps.partition_point(|&step| step < cursor.step)]);
            copies.cursors.iter().map(pointer).collect::<Vec<Node>>()
        };
        let (starts, mut may_stop) =
            ([initial.clone(), vec![self.lir.scalar(0); steps.len()], vec![rounds]].concat(), false);
        let mut values = self.unless_zero(rounds, starts, |this, starts| {
            let through = copies.through.map(|through| (through, this.begin_through(through, rounds)));
            let ending = this.lir.begin_block();
            let (header, carried) = this.lir.begin_loop(starts.to_vec());
            let (values, offsets) = carried[..starts.len() - 1].split_at(initial.len());
            let pointers = &pointers_at(&mut this.lir, offsets);
            if takes_steps {
                this.steps = values[values.len() - 1];
            }
            let mut next = this.round(copies, values, pointers, Some(full_masks));
            next.extend(takes_steps.then_some(this.steps));
            this.lir.fence();
            next.extend(offsets.iter().zip(&steps).map(|(&offset, &step)| this.lir.add(offset, step)));
            let (end, mut conditions) = through.map(|(through, _)| this.after_round(through)).unwrap_or_default();
            let rounds_left = this.lir.sub(carried[starts.len() - 1], 1);
            next.push(rounds_left);
            conditions.insert(0, rounds_left);
            conditions.iter().for_each(|&condition| this.lir.begin_if(condition, Likelihood::Common));
            this.lir.jump(header, next.clone());
            conditions.iter().for_each(|_| this.lir.end_if());
            this.lir.end_loop();

            may_stop = end.is_some();
            next.extend(end);
            let classes: Vec<Class> = next.iter().map(|&node| this.lir.class(node)).collect();
            this.lir.jump(ending, next);
            let mut last = this.lir.end_block(ending, classes);
            if let Some((through, length)) = through {
                let end = end.and_then(|_| last.pop());
                last = this.unless_zero(through.is_on, last, |this, last| {
                    let held = this.end_through(through, length, rounds, end);
                    let rest = this.unflatten(looped.carried, last).to_vec();
                    let state = through.carried.map(|index| looped.carried[index]);
                    this.define(&state, [Lowered::Vector(held.window), Lowered::Scalar(held.length)]);
                    [this.flatten(looped.carried), rest].concat()
                });
            }
            last
        });
        if let Some(rounds_left) = values.pop().filter(|_| may_stop) {
            rounds = self.lir.sub(rounds, rounds_left);
        }
        let pointers = pointers_at(&mut self.lir, &values.split_off(initial.len()));
        if takes_steps {
            self.steps = values.pop().expect("the steps are carried");
        }

        // A value that follows from the number of rounds need not be carried, unless the rounds read it.
        let mut at = 0;
        for (&value, progress) in looped.carried.iter().zip(&copies.plan.progress) {
            if let Some(progress) = progress {
                let total = self.lir.mul(progress.step, rounds);
                values[at] = self.lir.add(initial[at], total);
                if progress.stops_at_zero {
                    let floor = self.lir.min(initial[at], 0);
                    let floor = self.lir.choose(rounds, 0, floor);
                    values[at] = self.lir.max(values[at], floor);
                }
            }
            at += self.classes(value).len();
        }
        (rounds, values, pointers)
    }

    /// One round with no test and no step. Gives what it passes to the next. The fast copy's has `full_masks`.
    fn round(
        &mut self,
        copies: &Copies<'a, '_>,
        values: &[Node],
        cursors: &[Node],
        full_masks: Option<Vec<Value>>,
    ) -> Vec<Node> {
        let through = copies.through.filter(|_| full_masks.is_some());
        let looped = &self.outline.loops[copies.id];
        let test = looped.test.expect("a counted loop has a test");
        self.unflatten(looped.carried, values);
        let pointer =
            |&(address, cursor, offset): &(Value, usize, i64)| (address, self.lir.add(cursors[cursor], offset));
        let mut pointers = self.proved.as_ref().map(|outer| outer.pointers.clone()).unwrap_or_default();
        pointers.extend(copies.addresses.iter().map(pointer));
        let outer = self.proved.replace(ProvedRound {
            pointers,
            full_masks: full_masks.unwrap_or_default(),
            may_reorder: copies.plan.may_reorder,
            through,
        });
        self.counting(copies.counter, values[0], |this| {
            this.insts(&looped.body.insts[..test.index]);
            this.insts(&looped.body.insts[test.index + 1..]);
        });
        self.proved = outer;
        self.flatten(test.next)
    }

    fn stream_of(&mut self, copies: &Copies<'a, '_>) -> Option<Through<'a>> {
        let stream = copies.plan.stream.as_ref()?;
        let address = self.outline.loops[copies.id].body.insts[stream.inst].operands[0];
        let cursor = copies.addresses.iter().find(|known| known.0 == address).map(|&(_, cursor, offset)| {
            (self.lir.add(copies.cursors[cursor].start, offset), copies.cursors[cursor].step)
        });
        self.through(copies.id, stream, cursor)
    }

    fn at_first_round(&mut self, id: LoopId, value: Value) -> Option<Node> {
        plan::in_round(self.outline, self, id, &self.outline.loops[id].inst.operands, value)
    }

    /// How many rounds the loop runs before one of its masks is no longer full, and which masks those are.
    fn full_rounds(&mut self, id: LoopId, plan: &FastLoop) -> (Node, Vec<Value>) {
        let (mut rounds, mut masks) = (plan.rounds, Vec::new());
        for countdown in &plan.countdowns {
            let Some(count) = self.at_first_round(id, countdown.count) else { continue };
            let full = countdown.full_rounds(&mut self.lir, count);
            rounds = self.lir.min(rounds, full);
            masks.push(countdown.mask);
        }
        (rounds, masks)
    }

    fn cursors(&mut self, id: LoopId, plan: &FastLoop) -> (Vec<Cursor>, Vec<(Value, usize, i64)>) {
        let (mut cursors, mut addresses) = (Vec::new(), Vec::new());
        for &(address, step) in &plan.addresses {
            let first = match self.proved.as_ref().map(|outer| outer.pointers[&address]) {
                Some(pointer) => pointer,
                None if let Some(first) = self.at_first_round(id, address) => self.lir.add(self.ub, first),
                None => continue,
            };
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
