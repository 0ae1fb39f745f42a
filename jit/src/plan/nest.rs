//! What a loop nest may do when its proof holds.

use rustc_hash::{FxHashMap, FxHashSet};
use vfjit_ir::{DivideOp, Inst, IntOp, Value, Width};

use super::{Extent, LoopId};
use crate::lir::{Builder, Node};

pub struct Nest {
    /// Negative unless the proof holds: no covered access faults, the steps suffice, and each [`FastLoop`] is right.
    pub margin: Node,
    /// Each address of a covered access, as the nest begins.
    pub starts: Vec<(Value, Node)>,
    pub(super) covered: FxHashSet<*const Inst>,
    pub(super) fast_loops: FxHashMap<LoopId, FastLoop>,
}

/// How a loop of the nest changes its scalars.
#[derive(Clone)]
pub struct FastLoop {
    pub rounds: Node,
    /// Each address of a covered access at any depth in it, and what a round adds to it.
    pub addresses: Vec<(Value, Node)>,
    /// The masks that are full until a count runs low.
    pub countdowns: Vec<Countdown>,
    /// Whether every round but the last has full masks.
    pub has_short_tail: bool,
    /// Its one store stream, if nothing else in it can fault, or look at what the stream holds.
    pub stream: Option<Stream>,
    /// For each carried value, how it follows from the number of rounds, if it does.
    pub progress: Vec<Option<Progress>>,
    /// Whether, within a round, any store and any other access are apart, or else [twins](crate::lir::Twin).
    pub may_reorder: bool,
}

#[derive(Clone, Copy)]
pub struct Countdown {
    pub mask: Value,
    pub lane: Width,
    pub count: Value,
    pub step: Node,
}

/// An [`Op::Append`](vfjit_ir::Op::Append) that every round makes, on what the round before left.
#[derive(Clone)]
pub struct Stream {
    /// Its index in the loop's body.
    pub inst: usize,
    /// The indices of the carried values for what it holds, and their length.
    pub carried: [usize; 2],
    pub pace: Pace,
}

#[derive(Clone)]
pub enum Pace {
    /// Each round adds so many bytes. Unless the margin is negative, all of them are writable, and nothing else in the
    /// loop touches them.
    Steady { added: Node, margin: Node },
    /// The data decide, in an innermost loop. These are the addresses that the loop's other accesses touch, which it must stop short of.
    Uneven(Vec<Extent>),
}

impl Countdown {
    /// A number of rounds for which the mask is surely full, if the count starts so.
    pub fn full_rounds(self, lir: &mut Builder, count: Node) -> Node {
        let fall = lir.sub(0, self.step);
        let fall = lir.max(fall, 1);
        let spare = lir.add(count, fall);
        let spare = lir.int(IntOp::SubFloor, spare, self.lane.lanes() as i64);
        lir.divide(DivideOp::QuotientUnsigned, spare, fall)
    }
}

#[derive(Clone, Copy)]
pub struct Progress {
    pub step: Node,
    pub stops_at_zero: bool,
}

impl Nest {
    pub fn covers(&self, access: &Inst) -> bool {
        self.covered.contains(&std::ptr::from_ref(access))
    }

    pub fn fast_loop(&self, id: LoopId) -> &FastLoop {
        &self.fast_loops[&id]
    }
}
