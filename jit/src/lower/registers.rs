//! Moves between registers. Most only rewrite the map of a vector's bytes.

use vfjit_ir::{Element, Half, Relation, VECTOR_BYTES, Width};

use super::Lowering;
use super::bytes::{Byte, Vector, ZERO, gather, literal, splat};
use super::mask::Mask;
use crate::lir::{Builder, Condition, LaneOp, Node, Prim, Window};

pub fn splatted(lir: &mut Builder, lane: Width, scalar: Node) -> Vector {
    match lir.constant(scalar) {
        Some(constant) => Vector::from_lanes(lane, |_, byte| Byte::Constant(constant.to_le_bytes()[byte])),
        None => Vector::from_slices(&vec![splat(lir, lane, scalar); VECTOR_BYTES / lir.traits.slice_bytes]),
    }
}

pub fn splat_first(lane: Width, vector: &Vector) -> Vector {
    Vector::from_lanes(lane, |_, byte| vector[byte])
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
    let wide = narrow.width().doubled();
    Vector::extending(lir, narrow, wide, |i, byte| from.byte(narrow.width(), half as usize * wide.lanes() + i, byte))
}

pub fn unsqueeze(lir: &mut Builder, lane: Width, mask: &Mask) -> Vector {
    let [ones, zeros] =
        [1, 0].map(|value| Vector::from_lanes(lane, |_, byte| Byte::Constant(if byte == 0 { value } else { 0 })));
    let counted = moved_up(&select(lir, lane, mask, &ones, &zeros), lane, 1);
    running_sums(lir, lane, counted)
}

/// Each lane plus all below it, in as many steps as the number of lanes has bits.
pub fn running_sums(lir: &mut Builder, lane: Width, terms: Vector) -> Vector {
    (0..lane.lanes().ilog2()).fold(terms, |sums, power| {
        sums.lanes(lir, LaneOp::Add, Element::integer(lane, false), [&moved_up(&sums, lane, 1 << power)])
    })
}

fn moved_up(vector: &Vector, lane: Width, lanes: usize) -> Vector {
    Vector::from_lanes(lane, |i, byte| i.checked_sub(lanes).map_or(ZERO, |i| vector.byte(lane, i, byte)))
}

impl Lowering<'_> {
    pub(super) fn permute(&mut self, lane: Width, table: &Vector, indices: &Vector) -> Vector {
        if !self.lir.traits.has(Prim::Lookup(lane)) {
            return self.permute_through_memory(lane, table, indices);
        }
        let table = table.slices(&mut self.lir);
        Vector::map(&mut self.lir, [indices], |lir, _, [indices]| look_up(lir, lane, &table, indices))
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
pub fn look_up(lir: &mut Builder, lane: Width, table: &[Node], indices: Node) -> Node {
    let element = Element::integer(lane, false);
    let [low, high] = [0, 2].map(|first| lir.pure(Prim::Lookup(lane), &[table[first], table[first + 1], indices]));
    let [half, zero] = [lane.lanes() / 2, 0].map(|value| literal(lir, lane, |_| value as i64));
    let which = lir.lanes(LaneOp::And, element, &[indices, half]);
    let is_low = lir.compare(Condition::Holds(Relation::Eq), element, which, zero);
    lir.pure(Prim::Select(lane), &[is_low, low, high])
}
