//! A loop's store stream, while the fast copy writes it straight through. Afterwards the last few bytes are taken back
//! out of memory, and what they covered is put back.

use vfjit_ir::{BLOCK_BYTES, Inst, IntOp, Op, StreamUnit, VECTOR_BYTES, Value, Width};

use super::bytes::{Byte, Vector, ZERO};
use super::mask::Mask;
use super::mask_ops::count_active;
use super::stream::{BLOCK, Held, first_bytes, still_held, window_bytes};
use super::{Lowered, Lowering};
use crate::frame::Frame;
use crate::lir::{Likelihood, Memory, Node, Prim};
use crate::plan::{self, Conditions, Extent, LoopId, Origin, Pace, Scalars, Stream};

/// The end of a stream that is not being written through. No round has room there.
const OFF: i64 = i64::MAX;

#[derive(Clone, Copy)]
pub struct Through<'a> {
    id: LoopId,
    inst: &'a Inst,
    /// As in [`Stream`].
    carried: [usize; 2],
    /// The host pointer as the loop begins, and how many bytes the stream then holds.
    start: Node,
    length: Node,
    course: Course,
    /// Not 0 if it starts by being written through. Where it is not, the fast copy appends as any other copy does.
    is_on: Node,
    /// Not 0 if the fast copy may run at all. A steady innermost loop is too short to ask in each round.
    pub allows_rounds: Node,
}

#[derive(Clone, Copy)]
enum Course {
    Steady {
        step: Node,
    },
    /// It is written through while each round starts where the one before ended, and at most at the host pointer `last`.
    Uneven {
        last: Node,
    },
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
                let address = plan::at_first_round(self.outline, self, id, inst.operands[0])?;
                let (last, fits) = self.room(inst, address, touched);
                (self.lir.add(self.ub, address), Course::Uneven { last }, fits)
            }
        };
        // UB starts on a block, so the held bytes are then in the first block, which is known to be writable.
        let length = self.scalar(looped.inst.operands[stream.carried[1]]);
        let (length, past_boundary) = (self.lir.and(length, BLOCK - 1), self.lir.and(start, BLOCK - 1));
        let is_in_block = self.lir.int(IntOp::LeSigned, length, past_boundary);
        let (is_possible, always) = (self.lir.and(fits, is_in_block), self.lir.scalar(1));
        let asks_once = looped.children.is_empty() && matches!(course, Course::Steady { .. });
        let (allows_rounds, is_on) = if asks_once { (is_possible, always) } else { (always, is_possible) };
        Some(Through { id, inst, carried: stream.carried, start, length, course, allows_rounds, is_on })
    }

    /// The last host pointer from which a whole register ends within the buffers and below what else the loop touches,
    /// and whether the stream may start.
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
        let (margin, end) = (conditions.margin(lir), lir.add(self.ub, end));
        let (last, fits) = (lir.sub(end, VECTOR_BYTES as i64), lir.lt(-1, margin));
        (lir.choose(fits, last, 0), fits)
    }

    /// Saves the block that the stream may stop in, and writes what it holds. Gives where a steady one will end after
    /// so many rounds, or where an uneven one ends now.
    pub(super) fn begin_through(&mut self, through: Through, rounds: Node) -> Node {
        let window = self.outline.loops[through.id].inst.operands[through.carried[0]];
        let Lowered::Vector(window) = self.value(window) else { unreachable!("it is verified") };
        let end = match through.course {
            Course::Steady { step } => {
                let total = self.lir.mul(step, rounds);
                self.lir.add(through.start, total)
            }
            Course::Uneven { .. } => self.lir.choose(through.is_on, through.start, OFF),
        };
        self.lir.begin_if(through.is_on, Likelihood::Common);
        let (block, none) = (self.lir.and(end, -BLOCK), self.lir.scalar(0));
        self.save_covered(block);
        self.write_held(through.inst, through.start, &Held { length: through.length, window }, none);
        self.lir.end_if();
        end
    }

    /// An append in the fast copy. It moves on the [end](Lowering::stream_end) of an uneven stream.
    pub(super) fn append_in_round(&mut self, through: Through, unit: StreamUnit, piece: &Vector) {
        let (inst, end) = (through.inst, self.stream_end);
        let (pointer, added) = (self.proved_pointer(inst), self.added(inst));
        let (goes_through, next_end) = match through.course {
            Course::Steady { .. } => (through.is_on, end),
            Course::Uneven { last } => {
                let lir = &mut self.lir;
                let (gap, room) = (lir.int(IntOp::Xor, pointer, end), lir.sub(last, pointer));
                let lack = lir.shr(room, 63);
                let doubt = lir.or(gap, lack);
                (lir.eq(doubt, 0), lir.add(pointer, added))
            }
        };
        let written = |this: &mut Self| {
            if let Course::Uneven { .. } = through.course {
                this.save_if_new(pointer, next_end);
            }
            this.write_piece(inst, unit, pointer, piece, added);
            [this.flatten(&inst.operands[3..]), vec![next_end]].concat()
        };
        let appended = |this: &mut Self| {
            let mut held = this.flatten(&inst.operands[3..]);
            if let Course::Uneven { .. } = through.course {
                held = this.taken_back_if_on(through, end, held);
            }
            let piece = &this.squeezed_late(inst, piece);
            let held = this.append(inst, unit, piece, Held::from_nodes(&held));
            [held.nodes(&mut this.lir), vec![this.lir.scalar(OFF)]].concat()
        };
        let state = self.either(goes_through, written, appended);
        self.stream_end = self.unflatten(&inst.results, &state)[0];
    }

    /// Whether a squeeze is left to the append that alone uses it, which mostly has no need of the whole vector.
    pub(super) fn is_squeezed_late(&self, result: Value) -> bool {
        // What is done in registers moves into the rare branch by itself.
        if self.lir.traits.has(Prim::Compress(Width::B8)) {
            return false;
        }
        let through = self.proved.as_ref().and_then(|round| round.through);
        through.is_some_and(|through| through.inst.operands[2] == result) && self.demand.has_one_use(result)
    }

    fn squeezed_late(&mut self, append: &Inst, piece: &Vector) -> Vector {
        match self.squeeze_before(append).filter(|_| self.is_squeezed_late(append.operands[2])) {
            Some((lane, vector, mask)) => self.squeeze(lane, &vector, &mask),
            None => piece.clone(),
        }
    }

    /// The operands of the squeeze that an append's piece comes from.
    fn squeeze_before(&mut self, append: &Inst) -> Option<(Width, Vector, Mask)> {
        let Origin::Op(Op::Squeeze(lane), &[vector, mask]) = self.outline.definitions[append.operands[2]].origin else {
            return None;
        };
        let (Lowered::Vector(vector), Lowered::Mask(mask)) = (self.value(vector), self.value(mask)) else {
            return None;
        };
        Some((lane, vector, mask))
    }

    fn write_piece(&mut self, inst: &Inst, unit: StreamUnit, pointer: Node, piece: &Vector, added: Node) {
        // Squeezed slices can go where they belong one by one, if all their lanes are added. Equal numbers share a
        // node; where the builder cannot see that they are equal, the slices are joined first.
        if let Some((lane, vector, mask)) = self.squeeze_before(inst) {
            let active = count_active(&mut self.lir, lane, &mask);
            if self.lir.mul(active, lane.bytes() as i64) == added {
                return self.write_squeezed(pointer, lane, &vector, &mask);
            }
        }
        let piece = self.squeezed_late(inst, piece);
        let piece = first_bytes(&self.lir, &piece, added);
        self.write_first(inst, pointer, &piece, added, unit.lane());
    }

    /// Gives what the loop carries, with what the stream should be holding. `ends` are the stream's end before the
    /// rounds, as [`begin_through`](Self::begin_through) gave it, and after them.
    pub(super) fn end_through(&mut self, through: Through, ends: [Node; 2], values: &[Node]) -> Vec<Node> {
        let carried = self.outline.loops[through.id].carried;
        let state = through.carried.map(|index| carried[index]);
        self.unflatten(carried, values);
        let held = self.flatten(&state);
        let held = match through.course {
            Course::Steady { .. } => self.unless_zero(through.is_on, held, |this, _| this.taken_back(through, ends[0])),
            Course::Uneven { .. } => self.taken_back_if_on(through, ends[1], held),
        };
        self.unflatten(&state, &held);
        self.flatten(carried)
    }

    fn taken_back_if_on(&mut self, through: Through, end: Node, held: Vec<Node>) -> Vec<Node> {
        let is_on = self.lir.int(IntOp::Ne, end, OFF);
        self.unless_zero(is_on, held, |this, _| this.taken_back(through, end))
    }

    /// Takes back from memory what a stream that has come to `end` should be holding, and gives that.
    fn taken_back(&mut self, through: Through, end: Node) -> Vec<Node> {
        let (saved, lir) = (self.covered(), &mut self.lir);
        let (total, block, last_window) = (lir.sub(end, through.start), lir.and(end, -BLOCK), lir.sub(end, BLOCK));
        let (length, block_end) = (still_held(lir, through.length, total, end), lir.add(block, BLOCK));
        let after = lir.sub(block_end, end);
        let from_end = lir.add(after, length);
        let places = window_bytes(lir, from_end, after);
        let (window, covered) = (self.read_block(last_window, Memory::Ub(None)), self.read_block(saved, Memory::Frame));
        self.write_masked(through.inst, block, &covered[..BLOCK_BYTES], &places, Width::B8);
        Held::keeping(&mut self.lir, &window, length).nodes(&mut self.lir)
    }

    /// Saves the block that a round ends in. One that the stream has been in already is saved again from its saved
    /// copy, which takes no branch.
    fn save_if_new(&mut self, start: Node, end: Node) {
        let (block, saved) = (self.lir.and(end, -BLOCK), self.covered());
        let is_new = self.lir.int(IntOp::LtUnsigned, start, block);
        let untouched = self.lir.choose(is_new, block, saved);
        self.save_covered(untouched);
    }

    /// It is read at once, between fences, so it does not matter which memory the block is in.
    fn save_covered(&mut self, block: Node) {
        let block = self.read_block(block, Memory::Ub(None));
        self.write_scratch(Frame::COVERED as i64, &block[..BLOCK_BYTES]);
    }

    fn covered(&mut self) -> Node {
        self.lir.add(self.frame, (Frame::SCRATCH + Frame::COVERED) as i64)
    }

    fn read_block(&mut self, pointer: Node, memory: Memory) -> Vector {
        let access = self.lir.access(pointer, memory);
        Vector::from_fn(|at| if at < BLOCK_BYTES { Byte::Memory(access, at as u16) } else { ZERO })
    }
}
