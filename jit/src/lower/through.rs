//! A loop's store stream, while the fast copy writes it straight through. Afterwards the last few bytes are taken back
//! out of memory, and what they covered is put back.

use vfjit_ir::{BLOCK_BYTES, Inst, IntOp, Op, StreamUnit, VECTOR_BYTES, Width};

use super::bytes::{Byte, Vector, ZERO};
use super::mask_ops::count_active;
use super::stream::{BLOCK, Held, first_bytes, still_held, window_bytes};
use super::{Lowered, Lowering};
use crate::frame::Frame;
use crate::lir::{Likelihood, Memory, Node};
use crate::plan::{self, Conditions, Extent, LoopId, Origin, Pace, Scalars, Stream};

#[derive(Clone, Copy)]
pub struct Through<'a> {
    id: LoopId,
    inst: &'a Inst,
    /// As in [`Stream`].
    carried: [usize; 2],
    /// The host pointer as the loop begins.
    start: Node,
    course: Course,
    /// Not 0 if the fast copy may run.
    pub allows_rounds: Node,
    /// Not 0 if it writes the stream through. An outer loop asks in each round, which costs it little, so that its
    /// inner loops stay fast either way.
    pub is_on: Node,
}

#[derive(Clone, Copy)]
enum Course {
    Steady {
        step: Node,
    },
    /// A round has room if its address is at most `last`.
    Uneven {
        last: Node,
    },
}

impl Through<'_> {
    /// Whether it may end the fast copy early.
    pub fn may_stop(self) -> bool {
        matches!(self.course, Course::Uneven { .. })
    }
}

impl<'a> Lowering<'a> {
    /// `cursor` is the host pointer of a steady stream, and what a round adds to it.
    pub(super) fn through(&mut self, id: LoopId, stream: &Stream, cursor: Option<(Node, Node)>) -> Option<Through<'a>> {
        let looped = &self.outline.loops[id];
        let inst = &looped.body.insts[stream.inst];
        let (start, course, fits) = match stream.pace {
            Pace::Steady { added, margin } => {
                let (start, step) = cursor?;
                let (moves, is_steady) = (self.lir.lt(0, step), self.lir.eq(step, added));
                let (is_regular, has_room) = (self.lir.and(moves, is_steady), self.lir.lt(-1, margin));
                (start, Course::Steady { step }, self.lir.and(is_regular, has_room))
            }
            Pace::Uneven(ref touched) => {
                let address = plan::in_round(self.outline, self, id, &looped.inst.operands, inst.operands[0])?;
                let (last, fits) = self.room(inst, address, touched);
                (self.lir.add(self.ub, address), Course::Uneven { last }, fits)
            }
        };
        // UB starts on a block, so the held bytes are then in the first block, which is known to be writable.
        let length = self.scalar(looped.inst.operands[stream.carried[1]]);
        let (length, past_boundary) = (self.lir.and(length, BLOCK - 1), self.lir.and(start, BLOCK - 1));
        let is_in_block = self.lir.int(IntOp::LeSigned, length, past_boundary);
        let (is_possible, always) = (self.lir.and(fits, is_in_block), self.lir.scalar(1));
        let (allows_rounds, is_on) =
            if looped.children.is_empty() { (is_possible, always) } else { (always, is_possible) };
        Some(Through { id, inst, carried: stream.carried, start, course, allows_rounds, is_on })
    }

    /// The last address from which a whole register ends within the buffers and below what else the loop touches, and
    /// whether the stream may start.
    fn room(&mut self, inst: &Inst, address: Node, touched: &[Extent]) -> (Node, Node) {
        let (access, lir) = (inst.op().and_then(Op::access).expect("it is an access"), &mut self.lir);
        let mut conditions = Conditions::default();
        conditions.multiple_of(lir, address, access.align);
        let first = Extent { low: lir.and(address, -BLOCK), high: lir.add(address, VECTOR_BYTES as i64) };
        let mut end = conditions.in_bounds(lir, access, first, address, self.ends);
        for other in touched {
            let (is_ahead, nearer) = (lir.lt(first.low, other.high), lir.min(end, other.low));
            end = lir.choose(is_ahead, nearer, end);
        }
        conditions.at_most(lir, first.high, end);
        let margin = conditions.margin(lir);
        (lir.sub(end, VECTOR_BYTES as i64), lir.int(IntOp::LeSigned, 0, margin))
    }

    /// Saves the block that the stream may stop in, and writes what it holds. Gives how much that was.
    pub(super) fn begin_through(&mut self, through: Through, rounds: Node) -> Node {
        let operands = &self.outline.loops[through.id].inst.operands;
        let [Lowered::Vector(window), Lowered::Scalar(length)] =
            through.carried.map(|index| self.value(operands[index]))
        else {
            unreachable!("it is verified")
        };
        let total = match through.course {
            Course::Steady { step } => self.lir.mul(step, rounds),
            Course::Uneven { .. } => self.lir.scalar(0),
        };
        let (end, length) = (self.lir.add(through.start, total), self.lir.and(length, BLOCK - 1));
        self.lir.begin_if(through.is_on, Likelihood::Common);
        let (block, none) = (self.lir.and(end, -BLOCK), self.lir.scalar(0));
        self.save_covered(block);
        self.write_held(through.inst, through.start, &Held { length, window }, none);
        self.lir.end_if();
        length
    }

    /// An append in a round that may write it through.
    pub(super) fn append_in_round(&mut self, through: Through, unit: StreamUnit, piece: &Vector, held: Held) {
        let inst = through.inst;
        let written = |this: &mut Self| {
            this.append_through(through, unit, piece);
            this.flatten(&inst.operands[3..])
        };
        let held = self.either(through.is_on, written, |this| {
            let held = this.append(inst, unit, piece, held);
            this.define(&inst.results, held.lowered());
            this.flatten(&inst.results)
        });
        self.unflatten(&inst.results, &held);
    }

    fn append_through(&mut self, through: Through, unit: StreamUnit, piece: &Vector) {
        let inst = through.inst;
        let added = self.added(inst);
        let pointer = self.proved_pointer(inst);
        if let Course::Uneven { .. } = through.course {
            // A block that the stream has been in already is saved again from its saved copy, which takes no branch.
            let end = self.lir.add(pointer, added);
            let (block, saved) = (self.lir.and(end, -BLOCK), self.lir.add(self.frame, Frame::COVERED as i64));
            let is_new = self.lir.int(IntOp::LtUnsigned, pointer, block);
            let untouched = self.lir.choose(is_new, block, saved);
            self.save_covered(untouched);
        }

        // Squeezed slices can go where they belong one by one, and need not be joined first.
        if let Origin::Op(Op::Squeeze(lane), &[vector, mask]) = self.outline.definitions[inst.operands[2]].origin
            && let (Lowered::Vector(vector), Lowered::Mask(mask)) = (self.value(vector), self.value(mask))
            && self.lir.traits.has_optional
        {
            let active = count_active(&mut self.lir, lane, &mask);
            if self.lir.mul(active, lane.bytes() as i64) == added {
                return self.write_squeezed(pointer, lane, &vector, &mask);
            }
        }
        let piece = first_bytes(&self.lir, piece, added);
        self.write_first(inst, pointer, &piece, added, unit.lane());
    }

    /// The address where a round has left an uneven stream, and the conditions under which the next may follow it.
    pub(super) fn after_round(&mut self, through: Through) -> Option<(Node, [Node; 2])> {
        let Course::Uneven { last } = through.course else { return None };
        let (address, next) =
            (through.inst.operands[0], self.outline.loops[through.id].test.expect("it is counted").next);
        let (start, added) = (self.scalar(address), self.added(through.inst));
        let end = self.lir.add(start, added);
        let next = plan::in_round(self.outline, self, through.id, next, address).expect("the first round's was known");
        Some((end, [self.lir.eq(next, end), self.lir.int(IntOp::LeSigned, end, last)]))
    }

    /// Takes back from memory what the stream should be holding. It held `length` before so many rounds, and an uneven
    /// one has come to the address `end`. Gives `state`, which starts with what the loop carries, with that put right.
    pub(super) fn end_through(
        &mut self,
        through: Through,
        length: Node,
        rounds: Node,
        end: Option<Node>,
        state: &[Node],
    ) -> Vec<Node> {
        let lir = &mut self.lir;
        let end = match through.course {
            Course::Steady { step } => {
                let total = lir.mul(step, rounds);
                lir.add(through.start, total)
            }
            Course::Uneven { .. } => lir.add(self.ub, end.expect("it is uneven")),
        };
        let total = lir.sub(end, through.start);
        let (length, last_window) = (still_held(lir, length, total, end), lir.sub(end, BLOCK));
        let (block, saved) = (lir.and(end, -BLOCK), lir.add(self.frame, Frame::COVERED as i64));
        let (window, covered) = (self.read_block(last_window, Memory::Ub(None)), self.read_block(saved, Memory::Frame));

        let block_end = self.lir.add(block, BLOCK);
        let after = self.lir.sub(block_end, end);
        let from_end = self.lir.add(after, length);
        let taken_back = window_bytes(&mut self.lir, from_end, after);
        self.write_masked(through.inst, block, &covered[..BLOCK_BYTES], &taken_back, Width::B8);

        let (held, carried) = (Held::keeping(&mut self.lir, &window, length), self.outline.loops[through.id].carried);
        let rest = self.unflatten(carried, state);
        self.define(&through.carried.map(|index| carried[index]), held.lowered());
        [&self.flatten(carried), rest].concat()
    }

    fn save_covered(&mut self, block: Node) {
        let block = self.read_block(block, Memory::Ub(None));
        self.write_scratch((Frame::COVERED - Frame::SCRATCH) as i64, &block[..BLOCK_BYTES]);
    }

    fn read_block(&mut self, pointer: Node, memory: Memory) -> Vector {
        let access = self.lir.access(pointer, memory);
        Vector::from_fn(|at| if at < BLOCK_BYTES { Byte::Memory(access, at as u16) } else { ZERO })
    }
}
