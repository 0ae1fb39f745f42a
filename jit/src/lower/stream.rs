//! Store streams. What lies past the last block boundary stays out of memory, in the last bytes of a block's worth.

use vfjit_ir::{BLOCK_BYTES, Inst, IntOp, Op, StreamUnit, UB_BYTES, VECTOR_BYTES, Width};

use super::Lowering;
use super::bytes::{Byte, Vector, ZERO, gather, literal, splat};
use super::mask::Mask;
use super::registers::{look_up, select};
use crate::frame::{Frame, Task};
use crate::lir::{Builder, Class, LaneOp, Node, Prim};
use crate::plan::{Conditions, Extent, Scalars};

pub(super) const BLOCK: i64 = BLOCK_BYTES as i64;

/// The bytes that a stream holds back: the last `length` of the first block of `window`.
#[derive(Clone)]
pub struct Held {
    pub window: Vector,
    pub length: Node,
}

/// The mask of the bytes of a window from `from_end` before its end up to `to_end` before it.
pub(super) fn window_bytes(lir: &mut Builder, from_end: Node, to_end: Node) -> Mask {
    let (from, to) =
        (lir.int(IntOp::ShrUnsigned, -1 << BLOCK, from_end), lir.int(IntOp::ShrUnsigned, (1 << BLOCK) - 1, to_end));
    let (bits, none) = (lir.and(from, to), lir.scalar(0));
    Mask::Words([bits, none, none, none])
}

/// How many bytes a stream holds once `added` more have brought it to `end`.
pub(super) fn still_held(lir: &mut Builder, length: Node, added: Node, end: Node) -> Node {
    let (total, past_boundary) = (lir.add(length, added), lir.and(end, BLOCK - 1));
    lir.min(total, past_boundary)
}

/// Zeros in place of the bytes that cannot be among the first `added`, so that nothing computes them. The index of a
/// maximum is seldom wanted.
pub(super) fn first_bytes(lir: &Builder, piece: &Vector, added: Node) -> Vector {
    let most = lir.facts(added).max as usize;
    Vector::from_fn(|at| if at < most { piece[at] } else { ZERO })
}

impl Held {
    /// As [`flatten`](Lowering::flatten) gives the two.
    pub(super) fn nodes(self, lir: &mut Builder) -> Vec<Node> {
        self.window.slices(lir).into_iter().chain([self.length]).collect()
    }

    pub(super) fn from_nodes(nodes: &[Node]) -> Held {
        let (&length, window) = nodes.split_last().expect("there is a length");
        Held { window: Vector::from_slices(window), length }
    }

    pub(super) fn keeping(lir: &mut Builder, window: &Vector, length: Node) -> Held {
        let none = lir.scalar(0);
        let kept = window_bytes(lir, length, none);
        Held { window: select(lir, Width::B8, &kept, window, &Vector::from_fn(|_| ZERO)), length }
    }
}

impl Lowering<'_> {
    /// How many bytes an append adds.
    pub(super) fn added(&mut self, inst: &Inst) -> Node {
        let Some(Op::Append(unit)) = inst.op() else { unreachable!("it is an append") };
        let count = self.scalar(inst.operands[1]);
        let count = self.lir.clamp(count, 0, (VECTOR_BYTES / unit.bytes()) as i64);
        self.lir.mul(count, unit.bytes() as i64)
    }

    pub(super) fn append(&mut self, inst: &Inst, unit: StreamUnit, piece: &Vector, held: Held) -> Held {
        let added = self.added(inst);
        let piece = &first_bytes(&self.lir, piece, added);
        let (address, length) = (self.scalar(inst.operands[0]), self.lir.and(held.length, BLOCK - 1));
        let end = self.lir.add(address, added);
        let left = still_held(&mut self.lir, length, added, end);
        let written = self.lir.sub(added, left);
        let pointer = self.checked_stream_pointer(inst, length, written);
        let unwritten = self.lir.int(IntOp::SubFloor, left, added);
        let window = self.slid(&held.window, piece, added);
        self.write_held(inst, pointer, &Held { length, ..held }, unwritten);
        self.write_first(inst, pointer, piece, written, unit.lane());
        Held::keeping(&mut self.lir, &window, left)
    }

    pub(super) fn flush(&mut self, inst: &Inst, held: Held) {
        let (length, none) = (self.lir.and(held.length, BLOCK - 1), self.lir.scalar(0));
        let pointer = self.checked_stream_pointer(inst, length, none);
        self.write_held(inst, pointer, &Held { length, ..held }, none);
    }

    /// Writes the first `length` bytes of a piece, which are whole lanes.
    pub(super) fn write_first(&mut self, inst: &Inst, pointer: Node, piece: &Vector, length: Node, lane: Width) {
        let count = self.lir.shr(length, lane as i64);
        self.write_masked(inst, pointer, &piece[..], &Mask::First { lane, count }, lane);
    }

    /// Writes the held bytes, which end at `end`, but for the last `unwritten`.
    pub(super) fn write_held(&mut self, inst: &Inst, end: Node, held: &Held, unwritten: Node) {
        let (mask, pointer) = (window_bytes(&mut self.lir, held.length, unwritten), self.lir.sub(end, BLOCK));
        self.write_masked(inst, pointer, &held.window[..BLOCK_BYTES], &mask, Width::B8);
    }

    /// The host pointer of a stream that writes from `before` below its address up to `after` above it.
    fn checked_stream_pointer(&mut self, inst: &Inst, before: Node, after: Node) -> Node {
        let (address, op) = (self.scalar(inst.operands[0]), inst.op().expect("it is an access"));
        let (access, lir) = (op.access().expect("it is an access"), &mut self.lir);
        let done = lir.begin_block();
        let mut conditions = Conditions::default();
        conditions.multiple_of(lir, address, access.align);
        conditions.not_negative(lir, address);
        let bytes = Extent { low: lir.sub(address, before), high: lir.add(address, after) };
        conditions.in_bounds(lir, access, bytes, address, self.ends);
        let margin = conditions.margin(lir);
        self.begin_if_negative(margin);
        self.write_words(Frame::SCRATCH, &[address, before, after]);
        self.call_check(Task::CheckStream(op), inst);
        let tamed = self.lir.clamp(address, 0, UB_BYTES as i64 + BLOCK);
        self.lir.jump(done, vec![tamed]);
        self.lir.end_if();
        self.lir.jump(done, vec![address]);
        let tamed = self.lir.end_block(done, [Class::Scalar]);
        self.lir.add(self.ub, tamed[0])
    }

    /// The last block's worth of a window followed by the first `added` bytes of a piece.
    fn slid(&mut self, window: &Vector, piece: &Vector, added: Node) -> Vector {
        let first_block =
            |byte: &dyn Fn(usize) -> Byte| Vector::from_fn(|at| if at < BLOCK_BYTES { byte(at) } else { ZERO });
        let joined = |at: usize| at.checked_sub(BLOCK_BYTES).map_or_else(|| window[at], |at| piece[at]);
        if let Some(added) = self.lir.constant(added) {
            return first_block(&|at| joined(at + added as usize));
        }
        if !self.lir.traits.has(Prim::Lookup(Width::B8)) {
            self.write_scratch(0, &Vec::from_iter((0..BLOCK_BYTES + VECTOR_BYTES).map(joined)));
            let moved = self.read_scratch(added);
            return first_block(&|at| moved[at]);
        }
        let lir = &mut self.lir;
        let (numbers, distance) = (literal(lir, Width::B8, |at| at as i64 - BLOCK), splat(lir, Width::B8, added));
        let indices = lir.lanes(LaneOp::Add, vfjit_ir::Element::U8, &[numbers, distance]);
        // The indices below 0 count back from the end of a slice, so that is where the window goes.
        let (window, table) = (gather(lir, &[&window[..BLOCK_BYTES]; 2].concat()), piece.slices(lir));
        let of_window = lir.pure(Prim::Lookup(Width::B8), &[window, window, indices]);
        let (of_piece, stay) = (look_up(lir, Width::B8, &table, indices), lir.min(added, BLOCK));
        let (staying, none) = (lir.int(IntOp::ShrUnsigned, (1 << BLOCK) - 1, stay), lir.scalar(0));
        let moved = Mask::Words([staying, none, none, none]).in_slice(lir, Width::B8, 0).select(
            lir,
            Width::B8,
            of_window,
            of_piece,
        );
        Vector::from_fn(|at| if at < lir.traits.slice_bytes { Byte::Slice(moved, at as u8) } else { ZERO })
    }
}
