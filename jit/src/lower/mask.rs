//! A mask in whichever form it was made, turned into the form that a use needs only there.

use std::ops::Range;

use smallvec::SmallVec;
use vfjit_ir::{BLOCK_BYTES, Element, IntOp, VECTOR_BYTES, Width};

use super::bytes::{Byte, Vector, ZERO, for_each_part, gather, literal, splat};
use crate::lir::{Builder, Condition, MAX_SLICE_BYTES, Node, Prim};
use crate::plan::Coverage;

#[derive(Clone)]
pub enum Mask {
    Constant(vfjit_ir::Mask),
    /// One bit for each of the first `count` lanes.
    First {
        lane: Width,
        count: Node,
    },
    /// Its four words.
    Words([Node; 4]),
}

/// Which lanes of a slice are active.
#[derive(Clone, Copy)]
pub enum Active {
    None,
    All,
    Some(Node),
}

impl Mask {
    pub fn coverage(&self) -> Coverage {
        match *self {
            Mask::Constant(mask) => Coverage::Exactly(mask),
            Mask::First { lane, count } => Coverage::First { lane, count },
            Mask::Words(_) => Coverage::ANY,
        }
    }

    /// Which of some `lanes` of width `lane` are active, for a slice that starts with them at width `packed`.
    pub fn active(&self, lir: &mut Builder, lane: Width, lanes: Range<usize>, packed: Width) -> Active {
        Active::Some(match *self {
            Mask::Constant(mask) => {
                let bit =
                    |index: usize| u64::from(mask.is_active(lane, index)) << ((index - lanes.start) * packed.bytes());
                match lanes.clone().map(bit).sum::<u64>() {
                    0 => return Active::None,
                    bits if bits.count_ones() as usize == lanes.len() => return Active::All,
                    bits => {
                        let bits = lir.scalar(bits as i64);
                        lir.pure(Prim::PredicateFromBits(packed), &[bits])
                    }
                }
            }
            Mask::First { lane: made_for, count } if made_for <= lane => {
                let (_, count) = Coverage::First { lane: made_for, count }.units(lir, lane.bytes());
                below(lir, packed, lanes.start, count)
            }
            Mask::Words(words) if lane == packed => {
                let first_bit = lanes.start * lane.bytes();
                let bits = lir.int(IntOp::ShrUnsigned, words[first_bit / 64], (first_bit % 64) as i64);
                lir.pure(Prim::PredicateFromBits(lane), &[bits])
            }
            _ => {
                let bytes = self.bytes(lir);
                let spread = lanes.flat_map(|index| std::iter::repeat_n(bytes[index * lane.bytes()], packed.bytes()));
                let spread = gather(lir, &spread.collect::<SmallVec<[Byte; MAX_SLICE_BYTES]>>());
                let zero = literal(lir, packed, |_| 0);
                lir.pure(Prim::Compare(Condition::Lt, Element::integer(packed, true)), &[spread, zero])
            }
        })
    }

    /// A scalar that is 0 if none of a block's bits is set.
    pub fn has_block(&self, lir: &mut Builder, block: usize) -> Node {
        if let Mask::First { lane, count } = *self {
            return lir.lt((block * BLOCK_BYTES / lane.bytes()) as i64, count);
        }
        let word = self.words(lir)[block / 2];
        let half = lir.int(IntOp::ShrUnsigned, word, (block % 2 * 32) as i64);
        lir.wrap(Element::U32, half)
    }

    pub fn words(&self, lir: &mut Builder) -> [Node; 4] {
        match *self {
            Mask::Constant(mask) => mask.0.map(|word| lir.scalar(word as i64)),
            Mask::Words(words) => words,
            Mask::First { lane, count } => std::array::from_fn(|word| {
                let (_, bits) = Coverage::First { lane, count }.units(lir, 1);
                let bits = lir.int(IntOp::SubFloor, bits, 64 * word as i64);
                let past_last = lir.int(IntOp::Shl, 1, bits);
                let (is_partial, low_bits) = (lir.lt(bits, 64), lir.sub(past_last, 1));
                let all_bits = lir.choose(is_partial, low_bits, -1);
                lir.and(all_bits, vfjit_ir::Mask::lane_bits(lane) as i64)
            }),
        }
    }

    /// A vector with 0xFF for each bit that is set, and 0 for the others.
    fn bytes(&self, lir: &mut Builder) -> Vector {
        let lane = match *self {
            Mask::Constant(mask) => return Vector::from_fn(|bit| Byte::Constant(if mask.bit(bit) { 0xFF } else { 0 })),
            Mask::First { lane, .. } => lane,
            Mask::Words(_) => Width::B8,
        };
        let per_slice = lir.traits.slice_bytes / lane.bytes();
        let slices = for_each_part(lir, VECTOR_BYTES / lir.traits.slice_bytes, |lir, index| {
            let [ones, zero] = [-1, 0].map(|value| literal(lir, lane, |_| value));
            self.active(lir, lane, index * per_slice..(index + 1) * per_slice, lane).select(lir, lane, ones, zero)
        });
        let filled = Vector::from_slices(&slices);
        Vector::from_fn(|at| if at % lane.bytes() == 0 { filled[at] } else { ZERO })
    }
}

impl Active {
    pub fn select(self, lir: &mut Builder, lane: Width, active: Node, inactive: Node) -> Node {
        match self {
            Active::None => inactive,
            Active::All => active,
            Active::Some(predicate) => lir.pure(Prim::Select(lane), &[predicate, active, inactive]),
        }
    }
}

/// The predicate of the lanes, numbered from `first`, that are below a count of at most 256.
fn below(lir: &mut Builder, lane: Width, first: usize, mut count: Node) -> Node {
    let mut first = first as i64;
    if lane == Width::B8 {
        // A signed byte holds the 129 counts of half a register, if they are taken 128 lower.
        let half = first / 128 * 128;
        let in_half = lir.sub(count, half);
        let in_half = lir.clamp(in_half, 0, 128);
        (count, first) = (lir.sub(in_half, 128), first - half - 128);
    }
    let (numbers, count) = (literal(lir, lane, |index| first + index as i64), splat(lir, lane, count));
    lir.pure(Prim::Compare(Condition::Lt, Element::integer(lane, true)), &[numbers, count])
}
