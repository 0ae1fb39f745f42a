//! Squeezing a vector's active lanes together: by the host's own instruction, or eight lanes at a time by a table.

use smallvec::SmallVec;
use vfjit_ir::{Element, IntOp, Relation, VECTOR_BYTES, Width};

use super::Lowering;
use super::bytes::{Byte, Vector, ZERO, for_each_part, gather, literal, splat};
use super::mask::{Active, Mask};
use super::mask_ops::{count_active, lane_bits_of_word};
use crate::frame::{Frame, Services, SqueezeOrder};
use crate::lir::{Builder, Condition, LaneOp, Memory, Node, Prim, Window};

impl Lowering<'_> {
    pub(super) fn squeeze(&mut self, lane: Width, vector: &Vector, mask: &Mask) -> Vector {
        if self.lir.traits.has(Prim::Compress(lane)) {
            return in_registers(&mut self.lir, lane, vector, mask);
        }
        let zeros = Vector::from_fn(|_| ZERO);
        self.write_scratch(0, &zeros[..]);
        let start = self.lir.add(self.frame, Frame::SCRATCH as i64);
        self.write_by_table((Memory::Frame, start), lane, vector, mask, &zeros);
        self.read_scratch(0)
    }

    /// Writes the active lanes side by side at a pointer into UB, and changes nothing after them.
    pub(super) fn write_squeezed(&mut self, mut end: Node, lane: Width, vector: &Vector, mask: &Mask) {
        if !self.lir.traits.has(Prim::Compress(lane)) {
            let lir = &mut self.lir;
            let count = count_active(lir, lane, mask);
            let length = lir.mul(count, lane.bytes() as i64);
            let after = lir.add(end, length);
            lir.fence();
            let access = lir.access(after, Memory::Ub(None));
            let after = Vector::from_fn(|at| Byte::Memory(access, at as u16));
            return self.write_by_table((Memory::Ub(None), end), lane, vector, mask, &after);
        }
        let lir = &mut self.lir;
        let squeezed = squeezed_slices(lir, lane, vector, mask);
        lir.fence();
        for (slice, count) in squeezed {
            let kept = Mask::First { lane, count }.in_slice(lir, lane, 0).predicate(lir, lane);
            let window =
                Window { access: lir.access(end, Memory::Ub(None)), offset: 0, bytes: lir.traits.slice_bytes as u8 };
            lir.store(Prim::StoreMasked(lane, window), &[slice, kept]);
            let bytes = lir.mul(count, lane.bytes() as i64);
            end = lir.add(end, bytes);
        }
        lir.fence();
    }

    /// Each piece covers the unwanted end of the one before, and the start of `after` covers that of the last.
    fn write_by_table(
        &mut self,
        (memory, mut end): (Memory, Node),
        lane: Width,
        vector: &Vector,
        mask: &Mask,
        after: &Vector,
    ) {
        let orders = self.service(Services::SQUEEZE_ORDERS);
        let lir = &mut self.lir;
        let orders = lir.pure(Prim::ReadOnly(Element::U64, 0), &[orders]);
        // A lane that is wider than the host can permute counts as several.
        let unit = lane.min(if lir.traits.has(Prim::Permute(Width::B32)) { Width::B32 } else { Width::B16 });
        let size = 8 * unit.bytes();
        let write = |lir: &mut Builder, end: Node, slice: Node| {
            let window = Window { access: lir.access(end, memory), offset: 0, bytes: size as u8 };
            lir.store(Prim::Store(window), &[slice]);
            lir.fence();
        };
        let sources =
            for_each_part(lir, VECTOR_BYTES / size, |lir, index| gather(lir, &vector[index * size..][..size]));
        let after = gather(lir, &after[..size]);
        lir.fence();
        for (index, source) in sources.into_iter().enumerate() {
            let bits = eight_bits(lir, lane, unit, mask, index);
            let offset = lir.mul(bits, size_of::<SqueezeOrder>() as i64);
            let order = lir.add(orders, offset);
            let access = lir.access(order, Memory::Frame);
            let entry = |at: usize| match unit {
                Width::B16 => Byte::Memory(access, (SqueezeOrder::PAIRS + at) as u16),
                _ if at.is_multiple_of(unit.bytes()) => Byte::Memory(access, (at / unit.bytes()) as u16),
                _ => ZERO,
            };
            let order = gather(lir, &Vec::from_iter((0..size).map(entry)));
            let moved = if unit == Width::B32 { unit } else { Width::B8 };
            let (piece, count) = (lir.pure(Prim::Permute(moved), &[source, order]), lir.count_ones(bits));
            write(lir, end, piece);
            let length = lir.mul(count, unit.bytes() as i64);
            end = lir.add(end, length);
        }
        write(lir, end, after);
    }
}

/// Whether each of eight units is in an active lane. The result is below 256, so it may index a table.
fn eight_bits(lir: &mut Builder, lane: Width, unit: Width, mask: &Mask, index: usize) -> Node {
    let (size, first) = (8 * unit.bytes(), 8 * unit.bytes() * index);
    let bits = match mask {
        Mask::Lanes { lane: made_for, slices } if (*made_for, unit, size) == (lane, lane, lir.traits.slice_bytes) => {
            let bits = slices[index].bits(lir, lane);
            lir.extract_bits(bits, vfjit_ir::Mask::lane_bits(lane))
        }
        _ => {
            let word = mask.word(lir, first / 64);
            let firsts = lir.and(word, vfjit_ir::Mask::lane_bits(lane) as i64);
            let filled = lir.mul(firsts, (1 << lane.bytes()) - 1);
            let units = lir.extract_bits(if lane == unit { word } else { filled }, vfjit_ir::Mask::lane_bits(unit));
            lir.int(IntOp::ShrUnsigned, units, (first % 64 / unit.bytes()) as i64)
        }
    };
    lir.and(bits, 0xFF)
}

/// Each slice is squeezed by itself, and neighbours are then joined in pairs.
fn in_registers(lir: &mut Builder, lane: Width, vector: &Vector, mask: &Mask) -> Vector {
    let slices = squeezed_slices(lir, lane, vector, mask);
    let [low, high] =
        [0, 2].map(|first| joined(lir, lane, &[slices[first].0], slices[first].1, &[slices[first + 1].0]));
    let count = lir.add(slices[0].1, slices[1].1);
    Vector::from_slices(&joined(lir, lane, &low, count, &high))
}

/// The first `count` lanes of one slice or two, then all of as many others, then zeros.
fn joined(lir: &mut Builder, lane: Width, low: &[Node], count: Node, high: &[Node]) -> Vec<Node> {
    let (element, per_slice) = (Element::integer(lane, false), lir.traits.slice_bytes / lane.bytes());
    let (count, zero) = (splat(lir, lane, count), literal(lir, lane, |_| 0));
    // `high` is rotated by the count. The lanes that come round belong in the second half.
    let halves = low.iter().enumerate().map(|(index, &own)| {
        let numbers = literal(lir, lane, |at| (index * per_slice + at) as i64);
        let sources = lir.lanes(LaneOp::Sub, element, &[numbers, count]);
        let rotated = lir.pure(Prim::Lookup(lane), &[high[0], high[high.len() - 1], sources]);
        let came_round = Active::Some(lir.compare(Condition::Holds(Relation::Gt), element, count, numbers));
        (came_round.select(lir, lane, own, rotated), came_round.select(lir, lane, rotated, zero))
    });
    let (first, second): (Vec<Node>, Vec<Node>) = halves.unzip();
    [first, second].concat()
}

/// The active lanes of each slice side by side, and how many they are.
fn squeezed_slices(lir: &mut Builder, lane: Width, vector: &Vector, mask: &Mask) -> SmallVec<[(Node, Node); 16]> {
    let slices = vector.slices(lir);
    for_each_part(lir, slices.len(), |lir, index| {
        let bits = lane_bits_of_word(lir, lane, mask, index);
        let predicate = match mask {
            // The target undoes the spreading, and so shares the bits with the count.
            Mask::Words(_) => Active::from_lane_bits(lir, lane, bits),
            _ => mask.in_slice(lir, lane, index),
        };
        let predicate = predicate.predicate(lir, lane);
        (lir.pure(Prim::Compress(lane), &[predicate, slices[index]]), lir.count_ones(bits))
    })
}
