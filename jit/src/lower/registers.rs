//! Moves between registers. Most only rewrite the map of a vector's bytes.

use vfjit_ir::{BLOCK_BYTES, Element, Half, Relation, VECTOR_BYTES, Width};

use super::Lowering;
use super::bytes::{Byte, Vector, ZERO, for_each_part, gather, literal, splat};
use super::mask::Mask;
use super::mask_ops::count_in_word;
use crate::frame::Frame;
use crate::lir::{Builder, Condition, LaneOp, Memory, Node, Prim, Window};

pub fn splatted(lir: &mut Builder, lane: Width, scalar: Node) -> Vector {
    match lir.constant(scalar) {
        Some(constant) => Vector::from_lanes(lane, |_, byte| Byte::Constant(constant.to_le_bytes()[byte])),
        None => Vector::from_slices(&vec![splat(lir, lane, scalar); VECTOR_BYTES / lir.traits.slice_bytes]),
    }
}

pub fn select(lir: &mut Builder, lane: Width, mask: &Mask, active: &Vector, inactive: &Vector) -> Vector {
    if let Mask::Constant(mask) = mask {
        return Vector::from_lanes(lane, |i, byte| {
            [inactive, active][usize::from(mask.is_active(lane, i))].byte(lane, i, byte)
        });
    }
    Vector::map(lir, [active, inactive], |lir, index, [a, b]| mask.in_slice(lir, lane, index).select(lir, lane, a, b))
}

pub fn interleave(lane: Width, from: [&Vector; 2]) -> [Vector; 2] {
    [0, lane.lanes() / 2].map(|first| Vector::from_lanes(lane, |i, byte| from[i % 2].byte(lane, first + i / 2, byte)))
}

pub fn deinterleave(lane: Width, from: [&Vector; 2]) -> [Vector; 2] {
    let lanes = lane.lanes();
    [0, 1]
        .map(|parity| Vector::from_lanes(lane, |i, byte| from[2 * i / lanes].byte(lane, 2 * i % lanes + parity, byte)))
}

pub fn pack(wide: Width, half: Half, from: &Vector) -> Vector {
    let lanes = wide.lanes();
    Vector::from_lanes(
        wide.halved(),
        |i, byte| if i / lanes == half as usize { from.byte(wide, i % lanes, byte) } else { ZERO },
    )
}

pub fn unpack(lir: &mut Builder, narrow: Element, half: Half, from: &Vector) -> Vector {
    let (size, wide) = (narrow.bytes(), narrow.width().doubled());
    let source = |i, byte| from.byte(narrow.width(), half as usize * wide.lanes() + i, byte);
    if !narrow.is_signed() {
        return Vector::from_lanes(wide, |i, byte| if byte < size { source(i, byte) } else { ZERO });
    }
    let raised = Vector::from_lanes(wide, |i, byte| byte.checked_sub(size).map_or(Byte::Any, |byte| source(i, byte)));
    raised.lanes(lir, LaneOp::ShrBy(8 * size as u8), Element::integer(wide, true), [])
}

/// A running sum, in as many steps as the number of lanes has bits.
pub fn unsqueeze(lir: &mut Builder, lane: Width, mask: &Mask) -> Vector {
    let shifted = |vector: &Vector, lanes: usize| {
        Vector::from_lanes(lane, |i, byte| i.checked_sub(lanes).map_or(ZERO, |i| vector.byte(lane, i, byte)))
    };
    let [ones, zeros] =
        [1, 0].map(|value| Vector::from_lanes(lane, |_, byte| Byte::Constant(if byte == 0 { value } else { 0 })));
    let counted = shifted(&select(lir, lane, mask, &ones, &zeros), 1);
    (0..lane.lanes().ilog2()).fold(counted, |sums, power| {
        sums.lanes(lir, LaneOp::Add, Element::integer(lane, false), [&shifted(&sums, 1 << power)])
    })
}

impl Lowering<'_> {
    pub(super) fn permute(&mut self, lane: Width, table: &Vector, indices: &Vector) -> Vector {
        if !self.lir.traits.has_optional {
            return self.permute_through_memory(lane, table, indices);
        }
        let table = table.slices(&mut self.lir);
        Vector::map(&mut self.lir, [indices], |lir, _, [indices]| look_up(lir, lane, &table, indices))
    }

    /// Each slice is squeezed by itself, and written where those before it end.
    pub(super) fn squeeze(&mut self, lane: Width, vector: &Vector, mask: &Mask) -> Vector {
        let (size, slices) = (self.lir.traits.slice_bytes, vector.slices(&mut self.lir));
        let squeezed = for_each_part(&mut self.lir, slices.len(), |lir, index| {
            let predicate = mask.in_slice(lir, lane, index).predicate(lir, lane);
            (lir.pure(Prim::Compress(lane), &[predicate, slices[index]]), count_in_word(lir, lane, mask, index))
        });
        self.write_scratch(0, &[ZERO; VECTOR_BYTES]);
        let mut end = self.frame;
        for (slice, count) in squeezed {
            let access = self.lir.access(end, Memory::Frame);
            self.lir.store(Prim::Store(Window { access, offset: Frame::SCRATCH as i32, bytes: size as u8 }), &[slice]);
            let bytes = self.lir.mul(count, lane.bytes() as i64);
            end = self.lir.add(end, bytes);
        }
        self.lir.fence();
        self.read_scratch(0)
    }

    pub(super) fn splice(&mut self, head: &Vector, head_bytes: Node, tail: &Vector, start: Node) -> Vector {
        const BLOCK: i64 = BLOCK_BYTES as i64;
        let head_bytes = self.lir.clamp(head_bytes, 0, BLOCK);
        let start = self.lir.clamp(start, 0, BLOCK + VECTOR_BYTES as i64);
        if self.lir.traits.has_optional {
            return splice_in_registers(&mut self.lir, head, head_bytes, tail, start);
        }
        // The bytes are laid end to end in memory, with the tail at a fixed place.
        let tail_at = BLOCK_BYTES;
        let head_at = self.lir.sub(tail_at as i64, head_bytes);
        self.write_scratch(head_at, &head[..BLOCK_BYTES]);
        self.write_scratch(tail_at as i64, &tail[..]);
        self.write_scratch((tail_at + VECTOR_BYTES) as i64, &[ZERO; BLOCK_BYTES]);
        let start = self.lir.add(head_at, start);
        let start = self.lir.min(start, (tail_at + VECTOR_BYTES) as i64);
        let rest = self.read_scratch(start);
        Vector::from_fn(|at| if at < BLOCK_BYTES { rest[at] } else { ZERO })
    }
}

/// The scalar that holds a lane, zero-extended.
pub fn lane_value(lir: &mut Builder, vector: &Vector, lane: Width, index: usize) -> Node {
    let (bytes, element) = (&vector[index * lane.bytes()..][..lane.bytes()], Element::integer(lane, false));
    if let Byte::Memory(access, first) = bytes[0]
        && bytes.iter().zip(first..).all(|(&byte, offset)| byte == Byte::Memory(access, offset))
    {
        return lir.load(Prim::LoadScalar(element, Window { access, offset: first.into(), bytes: bytes.len() as u8 }));
    }
    let slice = gather(lir, bytes);
    let word = lir.pure(Prim::FirstWord, &[slice]);
    lir.wrap(element, word)
}

/// The lanes of a register's four slices that `indices` name.
fn look_up(lir: &mut Builder, lane: Width, table: &[Node], indices: Node) -> Node {
    let element = Element::integer(lane, false);
    let [low, high] = [0, 2].map(|first| lir.pure(Prim::Lookup(lane), &[table[first], table[first + 1], indices]));
    let [half, zero] = [lane.lanes() / 2, 0].map(|value| literal(lir, lane, |_| value as i64));
    let which = lir.lanes(LaneOp::And, element, &[indices, half]);
    let is_low = lir.compare(Condition::Holds(Relation::Eq), element, which, zero);
    lir.pure(Prim::Select(lane), &[is_low, low, high])
}

fn splice_in_registers(lir: &mut Builder, head: &Vector, head_bytes: Node, tail: &Vector, start: Node) -> Vector {
    let counting_from = |lir: &mut Builder, first| {
        let (numbers, first) = (literal(lir, Width::B8, |at| at as i64), splat(lir, Width::B8, first));
        lir.lanes(LaneOp::Add, Element::U8, &[numbers, first])
    };
    let first_bytes = |lir: &mut Builder, count| {
        let count = lir.clamp(count, 0, BLOCK_BYTES as i64);
        Mask::First { lane: Width::B8, count }.in_slice(lir, Width::B8, 0)
    };
    let (head, tail, in_tail) = (gather(lir, &head[..BLOCK_BYTES]), tail.slices(lir), lir.sub(start, head_bytes));
    let [head_indices, tail_indices] = [start, in_tail].map(|first| counting_from(lir, first));
    let (of_head, of_tail) =
        (lir.pure(Prim::Lookup(Width::B8), &[head, head, head_indices]), look_up(lir, Width::B8, &tail, tail_indices));
    let (head_left, tail_left, zero) =
        (lir.sub(0, in_tail), lir.sub(VECTOR_BYTES as i64, in_tail), literal(lir, Width::B8, |_| 0));
    let of_tail = first_bytes(lir, tail_left).select(lir, Width::B8, of_tail, zero);
    let joined = first_bytes(lir, head_left).select(lir, Width::B8, of_head, of_tail);
    Vector::from_fn(|at| if at < lir.traits.slice_bytes { Byte::Slice(joined, at as u8) } else { ZERO })
}
