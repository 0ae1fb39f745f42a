//! The rounds that run under a proof, with host pointers in place of addresses and no checks.

use rustc_hash::FxHashMap;
use vfjit_ir::{Value, Width};

use super::Lowering;
use super::mask::Mask;
use super::through::Through;
use crate::lir::{Builder, Class, Likelihood, Node};
use crate::plan::{self, FastLoop, LoopId};

/// What holds in a round that runs only under the proof.
#[derive(Default)]
pub struct ProvedRound<'a> {
    /// The host pointer for each address that moves, and in a copy of a whole nest for the others too.
    pub pointers: FxHashMap<Value, Node>,
    pub full_masks: Vec<Value>,
    pub may_reorder: bool,
    /// The loop's store stream, if it holds nothing back.
    pub through: Option<Through<'a>>,
}

/// A host pointer that the fast copy moves on.
#[derive(PartialEq)]
struct Cursor {
    start: Node,
    step: Node,
}

/// What the proved copies of a loop share.
pub struct Copies<'a, 'p> {
    pub id: LoopId,
    pub counter: Option<&'a str>,
    pub plan: &'p FastLoop,
    cursors: Vec<Cursor>,
    /// The cursors' steps, each once. Those that move alike share one offset, which an address adds for free.
    steps: Vec<Node>,
    /// Each address as a cursor plus a constant.
    addresses: Vec<(Value, usize, i64)>,
    through: Option<Through<'a>>,
}

/// What the fast copy passes from round to round.
#[derive(Clone)]
struct State {
    /// What the loop carries.
    values: Vec<Node>,
    /// One for each of the cursors' steps.
    offsets: Vec<Node>,
    steps: Node,
    stream_end: Node,
}

impl State {
    fn nodes(&self) -> Vec<Node> {
        [&self.values[..], &self.offsets, &[self.steps, self.stream_end]].concat()
    }

    /// The state of this shape that some nodes start with.
    fn like(&self, nodes: &[Node]) -> State {
        let (values, rest) = nodes.split_at(self.values.len());
        let (offsets, rest) = rest.split_at(self.offsets.len());
        State { values: values.to_vec(), offsets: offsets.to_vec(), steps: rest[0], stream_end: rest[1] }
    }
}

impl Copies<'_, '_> {
    /// Whether its stream may keep the fast copy from running.
    pub fn may_be_skipped(&self, lir: &Builder) -> bool {
        self.through.is_some_and(|through| lir.constant(through.allows_rounds) != Some(1))
    }

    /// The cursors, given an offset for each step.
    fn pointers(&self, lir: &mut Builder, offsets: &[Node]) -> Vec<Node> {
        let offset = |cursor: &Cursor| offsets[self.steps.partition_point(|&step| step < cursor.step)];
        self.cursors.iter().map(|cursor| lir.add(cursor.start, offset(cursor))).collect()
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn prepare_copies<'p>(
        &mut self,
        id: LoopId,
        counter: Option<&'a str>,
        plan: &'p FastLoop,
    ) -> Copies<'a, 'p> {
        let (cursors, addresses) = self.cursors(id, plan);
        let mut steps: Vec<Node> = cursors.iter().map(|cursor| cursor.step).collect();
        steps.sort_unstable();
        steps.dedup();
        let through = plan.stream.as_ref().and_then(|stream| {
            let address = self.outline.loops[id].body.insts[stream.inst].operands[0];
            let cursor = addresses.iter().find(|known| known.0 == address);
            let cursor =
                cursor.map(|&(_, cursor, offset)| (self.lir.add(cursors[cursor].start, offset), cursors[cursor].step));
            self.through(id, stream, cursor)
        });
        Copies { id, counter, plan, cursors, steps, addresses, through }
    }

    /// The mask of the first `count` lanes, which the fast copy may know to be full.
    pub(super) fn first_lanes(&mut self, mask: Value, lane: Width, count: Node) -> Mask {
        let is_full = self.proved.as_ref().is_some_and(|round| round.full_masks.contains(&mask));
        match if is_full { Some(i64::MAX) } else { self.lir.constant(count) } {
            Some(count) => Mask::Constant(vfjit_ir::Mask::first(lane, count)),
            None => Mask::First { lane, count },
        }
    }

    /// Gives what the loop carries after so many rounds, and where its cursors then point.
    pub(super) fn fast_copy(
        &mut self,
        copies: &Copies<'a, '_>,
        rounds: Node,
        full_masks: Vec<Value>,
        initial: Vec<Node>,
    ) -> (Vec<Node>, Vec<Node>) {
        let offsets = vec![self.lir.scalar(0); copies.steps.len()];
        let first = State { values: initial, offsets, steps: self.steps, stream_end: self.stream_end };
        let last = self.unless_zero(rounds, first.nodes(), |this, _| {
            let Some(through) = copies.through else {
                return this.fast_loop(copies, rounds, full_masks, &first).nodes();
            };
            let stream_end = this.begin_through(through, rounds);
            let last = this.fast_loop(copies, rounds, full_masks, &State { stream_end, ..first.clone() });
            State { values: this.end_through(through, [stream_end, last.stream_end], &last.values), ..last }.nodes()
        });
        let last = first.like(&last);
        // What cannot have changed is not taken from the loop, so that the loop need not carry it.
        let takes_steps = !self.outline.loops[copies.id].children.is_empty();
        (self.steps, self.stream_end) = (if takes_steps { last.steps } else { first.steps }, first.stream_end);
        (self.progressed(copies, &first.values, &last.values, rounds), copies.pointers(&mut self.lir, &last.offsets))
    }

    /// `rounds` is not 0.
    fn fast_loop(&mut self, copies: &Copies<'a, '_>, rounds: Node, full_masks: Vec<Value>, first: &State) -> State {
        let ending = self.lir.begin_block();
        let (header, carried) = self.lir.begin_loop([first.nodes(), vec![rounds]].concat());
        let (state, rounds_left) = (first.like(&carried), carried[carried.len() - 1]);
        let pointers = copies.pointers(&mut self.lir, &state.offsets);
        (self.steps, self.stream_end) = (state.steps, state.stream_end);
        // Only a fault reads the counter, so it is worked out in rare code and need not be carried.
        let done = self.lir.sub(rounds, rounds_left);
        let counter = self.progressed(copies, &first.values, &state.values, done).first().copied();
        let values = self.round(copies, counter, &state.values, &pointers, Some(full_masks));
        self.lir.fence();
        let offsets =
            state.offsets.iter().zip(&copies.steps).map(|(&offset, &step)| self.lir.add(offset, step)).collect();
        let next = State { values, offsets, steps: self.steps, stream_end: self.stream_end }.nodes();

        let rounds_left = self.lir.sub(rounds_left, 1);
        self.lir.begin_if(rounds_left, Likelihood::Common);
        self.lir.jump(header, [&next[..], &[rounds_left]].concat());
        self.lir.end_if();
        self.lir.end_loop();
        let classes: Vec<Class> = next.iter().map(|&node| self.lir.class(node)).collect();
        self.lir.jump(ending, next);
        first.like(&self.lir.end_block(ending, classes))
    }

    /// What the loop carries after so many rounds. A value that follows from their number is not taken from `carried`.
    fn progressed(&mut self, copies: &Copies, initial: &[Node], carried: &[Node], rounds: Node) -> Vec<Node> {
        let (mut values, mut at) = (carried.to_vec(), 0);
        for (&value, progress) in self.outline.loops[copies.id].carried.iter().zip(&copies.plan.progress) {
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
        values
    }

    /// One round with no test and no step. Gives what it passes to the next. The fast copy's has `full_masks`.
    pub(super) fn round(
        &mut self,
        copies: &Copies<'a, '_>,
        counter: Option<Node>,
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
        self.counting(copies.counter.zip(counter), |this| {
            this.insts(&looped.body.insts[..test.index]);
            this.insts(&looped.body.insts[test.index + 1..]);
        });
        self.proved = outer;
        self.flatten(test.next)
    }

    /// How many rounds the fast copy may run before one of its masks is no longer full, and which masks those are.
    pub(super) fn full_rounds(&mut self, copies: &Copies) -> (Node, Vec<Value>) {
        let (id, plan) = (copies.id, copies.plan);
        let (mut rounds, mut masks) = (plan.rounds, Vec::new());
        for countdown in &plan.countdowns {
            let Some(count) = plan::at_first_round(self.outline, self, id, countdown.count) else { continue };
            let full = countdown.full_rounds(&mut self.lir, count);
            rounds = self.lir.min(rounds, full);
            masks.push(countdown.mask);
        }
        (copies.through.map_or(rounds, |through| self.lir.choose(through.allows_rounds, rounds, 0)), masks)
    }

    fn cursors(&mut self, id: LoopId, plan: &FastLoop) -> (Vec<Cursor>, Vec<(Value, usize, i64)>) {
        let (mut cursors, mut addresses) = (Vec::new(), Vec::new());
        for &(address, step) in &plan.addresses {
            let first = match self.proved.as_ref().map(|outer| outer.pointers[&address]) {
                Some(pointer) => pointer,
                None if let Some(first) = plan::at_first_round(self.outline, self, id, address) => {
                    self.lir.add(self.ub, first)
                }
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
