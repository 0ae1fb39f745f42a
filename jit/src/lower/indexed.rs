//! Gathers and scatters. The addresses are computed and checked as vectors, then followed by a short scalar loop,
//! which current CPUs run about as fast as their own gathers and much faster than their scatters.

use smallvec::SmallVec;
use vfjit_ir::{BLOCK_BYTES, Element, Inst, MaskOp, Op, Relation, UB_BYTES, VECTOR_BYTES, Width};

use super::Lowering;
use super::bytes::{Byte, Vector, ZERO, gather, literal, splat};
use super::mask::Mask;
use super::memory::BLOCKS;
use super::registers::lane_value;
use crate::frame::{Frame, Services};
use crate::lir::{Builder, Condition, LaneOp, Likelihood, MAX_SLICE_BYTES, Memory, Node, Prim};
use crate::plan::{Conditions, Extent, Scalars};

/// Offsets in scratch memory. The addresses, of 32 bits for each lane, come first.
const LANES: usize = 4 * VECTOR_BYTES;
const TABLE: usize = LANES + VECTOR_BYTES;
const UNROLLED: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    IntoLanes,
    OutOfLanes,
}

impl Lowering<'_> {
    pub(super) fn gather(&mut self, inst: &Inst, element: Width, indices: &Vector, mask: &Mask) -> Vector {
        let lane = element.indexed_lane();
        self.write_addresses(inst, element, indices, mask);
        self.follow(self.ub, element, lane, Direction::IntoLanes);
        let gathered = self.read_scratch(LANES as i64);
        super::registers::select(&mut self.lir, lane, mask, &gathered, &Vector::from_fn(|_| ZERO))
    }

    pub(super) fn scatter(&mut self, inst: &Inst, element: Width, indices: &Vector, vector: &Vector, mask: &Mask) {
        self.write_addresses(inst, element, indices, mask);
        self.write_scratch(LANES as i64, &vector[..]);
        self.follow(self.ub, element, element.indexed_lane(), Direction::OutOfLanes);
    }

    pub(super) fn permute_through_memory(&mut self, lane: Width, table: &Vector, indices: &Vector) -> Vector {
        let lir = &mut self.lir;
        let last = literal(lir, Width::B32, |_| lane.lanes() as i64 - 1);
        let offset = |lir: &mut Builder, indices| {
            let indices = lir.lanes(LaneOp::And, Element::U32, &[indices, last]);
            lir.lanes(LaneOp::ShlBy(lane as u8), Element::U32, &[indices])
        };
        let offsets: Vec<Node> = widened(lir, lane, indices).into_iter().map(|indices| offset(lir, indices)).collect();
        self.write_slices(0, &offsets, self.lir.traits.slice_bytes);
        self.write_scratch(TABLE as i64, &table[..]);
        let table = self.lir.add(self.frame, (Frame::SCRATCH + TABLE) as i64);
        self.follow(table, lane, lane, Direction::IntoLanes);
        self.read_scratch(LANES as i64)
    }

    pub(super) fn gather_blocks(&mut self, inst: &Inst, offsets: &Vector, mask: &Mask) -> Vector {
        let (limit, lir) = (self.index_limit(inst, BLOCK_BYTES, 1), &mut self.lir);
        let [zero, low_bits] = [0, BLOCK_BYTES as i64 - 1].map(|value| literal(lir, Width::B32, |_| value));
        let (size, mut doubts) = (lir.traits.slice_bytes, Vec::new());
        for first in (0..BLOCK_BYTES).step_by(size) {
            let slice = gather(lir, &Vec::from_iter((first..first + size).map(|at| offsets[at % BLOCK_BYTES])));
            let active = mask.active(lir, Width::B32, first / 4..BLOCKS.min((first + size) / 4), Width::B32);
            let used = active.select(lir, Width::B32, slice, zero);
            let skew = lir.lanes(LaneOp::And, Element::U32, &[used, low_bits]);
            doubts.push(lir.compare(Condition::Holds(Relation::Ge), Element::U32, used, limit));
            doubts.push(lir.compare(Condition::Holds(Relation::Ne), Element::U32, skew, zero));
        }
        let doubt = doubts.into_iter().reduce(|a, b| lir.pure(Prim::Logic(MaskOp::Or), &[a, b]));
        self.check_indexed(inst, doubt.expect("there is a slice"), offsets, mask);

        let (base, zeros, lir) = (self.scalar(inst.operands[0]), self.service(Services::ZEROS), &mut self.lir);
        let (start, word) = (lir.add(self.ub, base), mask.word(lir, 0));
        let blocks: [_; BLOCKS] = std::array::from_fn(|block| {
            let (is_active, offset) = (lir.and(word, 1 << (4 * block)), lane_value(lir, offsets, Width::B32, block));
            let pointer = lir.add(start, offset);
            let pointer = lir.choose(is_active, pointer, zeros);
            lir.access(pointer, Memory::Ub(None))
        });
        Vector::from_fn(|at| Byte::Memory(blocks[at / BLOCK_BYTES], (at % BLOCK_BYTES) as u16))
    }

    /// Checks the active lanes, and leaves each lane's address in scratch. An inactive lane's lies in UB's margin.
    fn write_addresses(&mut self, inst: &Inst, element: Width, indices: &Vector, mask: &Mask) {
        let (base, limit) = (self.scalar(inst.operands[0]), self.index_limit(inst, element.bytes(), element.bytes()));
        let (lane, lir) = (element.indexed_lane(), &mut self.lir);
        let per_slice = lir.traits.slice_bytes / Width::B32.bytes();
        let [zero, idle] = [0, UB_BYTES as i64].map(|value| literal(lir, Width::B32, |_| value));
        let (mut greatest, bases) = (zero, splat(lir, Width::B32, base));
        let mut addresses = Vec::new();
        for (slice, first) in widened(lir, lane, indices).into_iter().zip((0..).step_by(per_slice)) {
            let active = mask.active(lir, lane, first..first + per_slice, Width::B32);
            let used = active.select(lir, Width::B32, slice, zero);
            greatest = if first == 0 { used } else { lir.lanes(LaneOp::Max, Element::U32, &[greatest, used]) };
            let offsets = lir.lanes(LaneOp::ShlBy(element as u8), Element::U32, &[slice]);
            let sums = lir.lanes(LaneOp::Add, Element::U32, &[offsets, bases]);
            addresses.push(active.select(lir, Width::B32, sums, idle));
        }
        let is_past = lir.compare(Condition::Holds(Relation::Ge), Element::U32, greatest, limit);
        self.check_indexed(inst, is_past, indices, mask);
        self.write_slices(0, &addresses, self.lir.traits.slice_bytes);
    }

    /// In every lane, the least index from which `size` bytes may leave the range that the base is in. It is 0 if the
    /// base is in none. An index counts in `unit` bytes.
    fn index_limit(&mut self, inst: &Inst, size: usize, unit: usize) -> Node {
        let (base, access) = (self.scalar(inst.operands[0]), inst.op().and_then(Op::access).expect("it is indexed"));
        let (mut conditions, lir) = (Conditions::default(), &mut self.lir);
        conditions.multiple_of(lir, base, access.align);
        let bytes = Extent { low: base, high: lir.add(base, size as i64) };
        let end = conditions.in_bounds(lir, access, bytes, base, self.ends);
        let (margin, room) = (conditions.margin(lir), lir.sub(end, bytes.high));
        let (fails, last) = (lir.lt(margin, 0), lir.shr(room, i64::from(unit.ilog2())));
        let limit = lir.add(last, 1);
        let limit = lir.choose(fails, 0, limit);
        splat(lir, Width::B32, limit)
    }

    /// Checks lane by lane if the predicate `doubt` has a true lane.
    fn check_indexed(&mut self, inst: &Inst, doubt: Node, indices: &Vector, mask: &Mask) {
        let any = self.lir.pure(Prim::PredicateToBits(Width::B32), &[doubt]);
        self.lir.begin_if(any, Likelihood::Rare);
        self.write_scratch(Frame::INDICES as i64, &indices[..]);
        self.check_exactly(inst, None, Some(mask));
        self.lir.end_if();
    }

    /// Moves one element for each lane, in order, between the lanes in scratch and its address from `base`.
    fn follow(&mut self, base: Node, element: Width, lane: Width, direction: Direction) {
        let (lir, scratch) = (&mut self.lir, Frame::SCRATCH);
        let end = lir.add(self.frame, VECTOR_BYTES as i64);
        let steps = [4, lane.bytes()].map(|bytes| (bytes * UNROLLED) as i64);
        lir.sweep([self.frame; 2], steps, end, |lir, cursors| {
            for index in 0..UNROLLED {
                let address = lir.load_scalar(Element::U32, Memory::Frame, cursors[0], scratch + 4 * index);
                let (memory, own) = (
                    (Memory::Ub(None), lir.add(base, address), 0),
                    (Memory::Frame, cursors[1], scratch + LANES + lane.bytes() * index),
                );
                let (from, to, size) =
                    if direction == Direction::IntoLanes { (memory, own, lane) } else { (own, memory, element) };
                let value = lir.load_scalar(Element::integer(element, false), from.0, from.1, from.2);
                lir.store_scalar(size, to.0, to.1, to.2, value);
                lir.fence();
            }
        });
    }
}

/// The slices that hold the low 32 bits of each lane, zero-extended.
fn widened(lir: &mut Builder, lane: Width, vector: &Vector) -> Vec<Node> {
    let size = lir.traits.slice_bytes;
    let byte = |at: usize| if at % 4 < lane.bytes() { vector.byte(lane, at / 4, at % 4) } else { ZERO };
    let slices = (0..4 * lane.lanes())
        .step_by(size)
        .map(|first| gather(lir, &(first..first + size).map(byte).collect::<SmallVec<[Byte; MAX_SLICE_BYTES]>>()));
    slices.collect()
}
