//! Loops, branches and early exits.

use vfjit_ir::{Element, IntOp, Label, Type, Value, Variable};

use super::Generator;

const SHALLOW: &str = "the fuel keeps nesting far below its limit";

/// `for (counter = start; counter test bound; counter += step)`.
struct Header {
    element: Element,
    counter: Variable,
    bound: Value,
    step: i64,
    test: IntOp,
}

impl Generator<'_> {
    /// A loop with `depth - 1` more inside it.
    pub(super) fn counted_loop(&mut self, depth: usize) {
        self.fuel = self.fuel.saturating_sub(1);
        let rounds = match self.random.below(20) {
            0 => 0,
            1..4 if depth == 1 && self.scope.counters.len() < 2 => self.random.between(9, 70),
            _ if depth == 1 => self.random.between(1, 9),
            _ => self.random.between(1, 4),
        };
        self.declare_streams(rounds);
        let header = self.header(rounds);
        let countdown = self.scope.countdowns.last().copied().filter(|_| depth == 1 && self.random.percent(5));
        let tests_last = self.random.percent(6);
        let name = format!("i{}", self.scope.counters.len());
        self.next_line();
        let label = self.b.begin_loop(self.random.percent(92).then_some((&name, header.counter))).expect(SHALLOW);
        self.scoped(|this| {
            let round = this.b.get(header.counter);
            if let Some(countdown) = countdown {
                let (zero, left) = (this.b.scalar(0), this.b.get(countdown));
                let goes_on = this.b.int(IntOp::LtSigned, zero, left);
                this.b.exit_unless(goes_on, label).expect(SHALLOW);
                let mask = this.update_mask(countdown, this.style.width);
                this.scope.values.push(mask);
            } else if !tests_last {
                this.test(&header, label);
            }
            this.scope.counters.push(round);
            this.scope.labels.push(label);
            this.scope.rounds = rounds;
            this.returnable(|this| this.body(depth - 1));
            let (round, step) = (this.b.get(header.counter), header.step);
            let (op, step) = if step < 0 && this.random.percent(50) { (IntOp::Sub, -step) } else { (IntOp::Add, step) };
            let step = if this.random.percent(92) { this.b.scalar(step) } else { this.setting(step) };
            let next = this.b.int(op, round, step);
            let next = this.wrap(header.element, next);
            this.b.set(header.counter, next);
            if tests_last {
                this.test(&header, label);
            }
        });
        self.b.end();
        let leftovers = [Some(&header.counter), self.scope.countdowns.last(), self.scope.cursors[1].last()];
        for variable in leftovers.map(|variable| variable.copied()).into_iter().flatten() {
            if self.random.percent(8) {
                let value = self.b.get(variable);
                self.scope.values.push(value);
                self.reveal(value);
            }
        }
    }

    fn header(&mut self, rounds: i64) -> Header {
        use {Element::*, IntOp::*};
        let element = self.random.pick(&[U16, U16, U16, U16, U16, U16, U32, S32, S32, S64, U8, S8, S16]);
        let (mut low, step, test) = match self.random.percent(72) {
            true => (0, 1, self.random.pick(&[LtSigned, LtSigned, LtUnsigned])),
            false => (
                self.random.between(0, 3),
                self.random.pick(&[1, 1, 1, 2, 3, -1, -1, -2]),
                self.random.pick(&[LtSigned, LeSigned, LtUnsigned, LeUnsigned, Ne]),
            ),
        };
        // The counter may wrap before it meets its bound.
        if self.is_wild() {
            let range = element.integer_range();
            low = (self.random.pick(&[*range.start(), *range.end()]) as i64)
                .wrapping_sub(self.random.between(0, rounds + 1));
        }
        let slack = if test == Ne { 0 } else { self.random.between(0, i64::abs(step) - 1) };
        let high = low.wrapping_add(rounds * step.abs() + slack);
        let (start, bound) = if step > 0 { (low, high) } else { (high, low.max(1)) };
        let (mut start, mut bound) =
            (if start == 0 { self.b.scalar(0) } else { self.setting(start) }, self.setting(bound));
        if !self.scope.counters.is_empty() && self.random.percent(15) {
            let (outer, extra) = (self.random.pick(&self.scope.counters), self.b.scalar(self.random.between(0, 1)));
            *(if self.random.percent(70) { &mut bound } else { &mut start }) = self.b.int(Add, outer, extra);
        }
        let start = self.wrap(element, start);
        Header { element, counter: self.b.variable(start), bound, step, test }
    }

    fn test(&mut self, header: &Header, label: Label) {
        let round = self.b.get(header.counter);
        let (low, high) = if header.step > 0 { (round, header.bound) } else { (header.bound, round) };
        if header.test == IntOp::LtSigned && self.random.percent(8) {
            let is_done = self.b.int(IntOp::LeSigned, high, low);
            return self.exit_if(is_done, label);
        }
        let goes_on = self.b.int(header.test, low, high);
        self.b.exit_unless(goes_on, label).expect(SHALLOW);
    }

    /// Pointers and counts for the next loop to move on. Inside another loop, they start anew in each of its rounds.
    fn declare_streams(&mut self, rounds: i64) {
        for writes in [false, true] {
            let start = self.affine_address(writes, 256, 32);
            self.scope.cursors[usize::from(writes)].push(self.b.variable(start));
        }
        let lanes = self.style.width.lanes() as i64;
        let count = match self.random.below(10) {
            0..4 => (rounds * lanes - self.random.between(0, lanes - 1)).max(0),
            4 | 5 => self.random.between(0, rounds + 1) * lanes + self.random.pick(&[-1, -1, 0, 0, 1]),
            _ => self.random.between(0, 3 * (rounds + 1) * lanes),
        };
        let count = if self.is_wild() { self.any(Type::Scalar) } else { self.setting(count) };
        self.scope.countdowns.push(self.b.variable(count));
    }

    /// An `if`, a block, or a `break`, `continue` or `return`.
    pub(super) fn branch(&mut self) {
        let condition = self.condition();
        match self.random.below(10) {
            0..4 if !self.scope.labels.is_empty() => {
                let label = self.random.pick(&self.scope.labels);
                self.exit_if(condition, label);
            }
            4 => self.returnable(|this| this.body(0)),
            _ => {
                self.b.begin_if(condition).expect(SHALLOW);
                self.arm();
                if self.random.percent(50) {
                    self.b.begin_else();
                    self.arm();
                }
                self.b.end();
            }
        }
    }

    fn arm(&mut self) {
        self.scoped(|this| {
            let depth = usize::from(this.scope.counters.len() < 3 && this.random.percent(20));
            this.body(depth);
            if !this.scope.labels.is_empty() && this.random.percent(12) {
                this.b.exit(this.random.pick(&this.scope.labels));
            }
        });
    }

    fn condition(&mut self) -> Value {
        use IntOp::*;
        if self.scope.counters.is_empty() || self.random.percent(25) {
            return if self.random.percent(50) { self.any(Type::Scalar) } else { self.small_setting(0, 1) };
        }
        let (counter, other) = (self.random.pick(&self.scope.counters), self.small_setting(1, 4));
        self.b.int(self.random.pick(&[Eq, Eq, Ne, And, LtSigned, LeUnsigned]), other, counter)
    }

    fn exit_if(&mut self, condition: Value, label: Label) {
        self.b.begin_if(condition).expect(SHALLOW);
        self.b.exit(label);
        self.b.end();
    }

    /// Builds inside a block, which dissolves unless an exit leaves it.
    pub(super) fn returnable(&mut self, build: impl FnOnce(&mut Self)) {
        let label = self.b.begin_block().expect(SHALLOW);
        self.scoped(|this| {
            this.scope.labels.push(label);
            build(this);
        });
        self.b.end();
    }

    fn scoped(&mut self, build: impl FnOnce(&mut Self)) {
        let outer = self.scope.clone();
        build(self);
        self.scope = outer;
    }
}
