//! How many rounds the open loops have finished, for the calls that go by the loops around them.

use vfjit_ir::{Code, Variable};

use super::{Machine, Mode};
use crate::cxx::failure::Result;
use crate::cxx::tree::{Expr, Loop, Node};
use crate::cxx::value::{Val, Value};
use crate::lex::Kind;

/// A loop of the IR that is being walked.
pub struct OpenLoop {
    /// The depth of the region that it lies in.
    depth: usize,
    /// How many targets of jumps lie outside it.
    targets: usize,
    /// Its own counter, if that goes up by one from 0.
    counter: Option<Variable>,
    /// Else a count of its rounds, once one is asked for.
    tally: Option<Variable>,
    /// How many places assign to the counter. The step is one.
    writes: usize,
    /// Whether its rounds were asked for.
    is_asked: bool,
}

impl Machine<'_, '_> {
    /// Notes a loop that is about to begin, with the variable of its counter if the source has one.
    pub(super) fn open_loop(&mut self, parts: &Loop, counter: Option<Variable>) {
        let steps_by_one = parts.step.is_some_and(|step| match *self.sema.node(step) {
            Node::Update { operand, operator: Kind::Plus, .. } => self.is_one(operand),
            _ => false,
        });
        let counter = counter.filter(|&counter| steps_by_one && self.get(counter) == Val::Known(0));
        let (depth, targets) = (self.builder.depth(), self.targets.len());
        self.door.loops.push(OpenLoop { depth, targets, counter, tally: None, writes: 0, is_asked: false });
    }

    fn is_one(&self, expr: Expr) -> bool {
        match *self.sema.node(expr) {
            Node::Convert(inner) => self.is_one(inner),
            Node::Literal(1) | Node::Constant(Value::Scalar(Val::Known(1))) => true,
            _ => false,
        }
    }

    /// Notes that the source assigns to a variable.
    pub(super) fn note_write(&mut self, variable: Variable) {
        self.door.loops.iter_mut().filter(|open| open.counter == Some(variable)).for_each(|open| open.writes += 1);
    }

    /// Counts a round of the innermost loop.
    pub(super) fn count_round(&mut self) -> Result<()> {
        if self.door.loops.last().is_some_and(|open| open.is_asked && open.writes > 1) {
            let message = "an `AddrReg` in a loop whose body changes its counter is not modelled";
            return Err(self.fail_here(Code::Unsupported, message));
        }
        if let Some(tally) = self.door.loops.last().and_then(|open| open.tally) {
            let before = self.get(tally);
            let after = self.plus(before, 1)?;
            self.set(tally, after);
        }
        Ok(())
    }

    /// The place of an open loop, counting outward from the innermost as far as the vector function's edge.
    fn loop_at(&self, outward: usize) -> Option<usize> {
        let (loops, edge) = (&self.door.loops, self.door.vector_function.unwrap_or(0));
        loops.len().checked_sub(outward + 1).filter(|&at| self.mode == Mode::Emit && loops[at].targets >= edge)
    }

    /// The rounds that a loop has finished, if there is one this far out from the innermost.
    pub fn rounds(&mut self, outward: usize) -> Option<Val> {
        let at = self.loop_at(outward)?;
        self.door.loops[at].is_asked = true;
        let OpenLoop { depth, counter, tally, .. } = self.door.loops[at];
        let variable = counter.or(tally).unwrap_or_else(|| {
            let tally = self.flag_at(depth);
            *self.door.loops[at].tally.insert(tally)
        });
        Some(self.get(variable))
    }

    /// How far out the loop is whose counter a value is known to be.
    pub fn loop_counted_by(&mut self, value: Val) -> Option<usize> {
        let counters: Vec<_> = (0..).map_while(|out| self.loop_at(out)).map(|at| self.door.loops[at].counter).collect();
        counters.into_iter().position(|counter| counter.is_some_and(|counter| self.get(counter) == value))
    }

    /// Whether the code being walked lies in a vector function.
    pub fn is_in_vector_function(&self) -> bool {
        self.door.vector_function.is_some()
    }
}
