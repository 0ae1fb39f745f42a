//! A mask in whichever form it was made, turned into the form that a use needs only there.

use std::ops::Range;

use smallvec::SmallVec;
use vfjit_ir::{BLOCK_BYTES, Element, IntOp, MaskOp, Relation, VECTOR_BYTES, Width};

use super::bytes::{for_each_part, literal, splat};
use crate::lir::{Builder, Condition, Node, Prim};
use crate::plan::Coverage;

#[derive(Clone)]
pub enum Mask {
    Constant(vfjit_ir::Mask),
    /// One bit for each of the first `count` lanes.
    First {
        lane: Width,
        count: Node,
    },
    /// One bit for each active lane, slice by slice.
    Lanes {
        lane: Width,
        slices: SmallVec<[Active; 4]>,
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
    pub fn from_words(lir: &Builder, words: [Node; 4]) -> Mask {
        match words.map(|word| lir.constant(word)) {
            [Some(a), Some(b), Some(c), Some(d)] => {
                Mask::Constant(vfjit_ir::Mask([a, b, c, d].map(|word| word as u64)))
            }
            _ => Mask::Words(words),
        }
    }

    pub fn coverage(&self) -> Coverage {
        match *self {
            Mask::Constant(mask) => Coverage::Exactly(mask),
            Mask::First { lane, count } => Coverage::First { lane, count },
            Mask::Lanes { .. } | Mask::Words(_) => Coverage::ANY,
        }
    }

    /// How many lanes are active, if they are known to be the first ones.
    pub fn leading_lanes(&self, lir: &Builder, lane: Width) -> Option<usize> {
        let mask = self.constant(lir)?;
        let count = (0..lane.lanes()).take_while(|&index| mask.is_active(lane, index)).count();
        (count..lane.lanes()).all(|index| !mask.is_active(lane, index)).then_some(count)
    }

    fn constant(&self, lir: &Builder) -> Option<vfjit_ir::Mask> {
        match *self {
            Mask::Constant(mask) => Some(mask),
            Mask::First { lane, count } => lir.constant(count).map(|count| vfjit_ir::Mask::first(lane, count)),
            _ => None,
        }
    }

    /// Which lanes are active in slice number `index` of a register.
    pub fn in_slice(&self, lir: &mut Builder, lane: Width, index: usize) -> Active {
        let count = lir.traits.slice_bytes / lane.bytes();
        self.active(lir, lane, index * count..(index + 1) * count, lane)
    }

    /// Which of some `lanes` of width `lane` are active, for a slice that starts with them at width `packed`.
    pub fn active(&self, lir: &mut Builder, lane: Width, lanes: Range<usize>, packed: Width) -> Active {
        let first_bit = lanes.start * lane.bytes();
        match self {
            Mask::First { .. } if let Some(mask) = self.constant(lir) => {
                return Mask::Constant(mask).active(lir, lane, lanes, packed);
            }
            &Mask::First { lane: made_for, count } => return first_lanes(lir, made_for, count, lane, lanes, packed),
            Mask::Lanes { lane: made_for, slices }
                if *made_for == lane && lane == packed && first_bit.is_multiple_of(lir.traits.slice_bytes) =>
            {
                return slices[first_bit / lir.traits.slice_bytes];
            }
            _ => {}
        }
        let wanted = vfjit_ir::Mask::first(packed, lanes.len() as i64).0[0];
        let mut bits = lir.scalar(0);
        for first in lanes.clone().step_by(64 / lane.bytes()) {
            let word = self.word(lir, first * lane.bytes() / 64);
            let mut own = lir.int(IntOp::ShrUnsigned, word, (first * lane.bytes() % 64) as i64);
            if lane != packed {
                let skipped = (first - lanes.start) * packed.bytes();
                let dense = lir.extract_bits(own, vfjit_ir::Mask::lane_bits(lane));
                own = lir.deposit_bits(dense, wanted >> skipped << skipped);
            }
            bits = lir.or(bits, own);
        }
        match lir.constant(bits).map(|bits| bits as u64 & wanted) {
            Some(0) => Active::None,
            Some(bits) if bits == wanted => Active::All,
            Some(constant) => {
                let bits = lir.scalar(constant as i64);
                Active::Some(lir.pure(Prim::PredicateFromBits(packed), &[bits]))
            }
            None => Active::Some(lir.pure(Prim::PredicateFromBits(packed), &[bits])),
        }
    }

    /// A scalar that is 0 if none of a block's bits is set.
    pub fn has_block(&self, lir: &mut Builder, block: usize) -> Node {
        if let Mask::First { lane, count } = *self {
            return lir.lt((block * BLOCK_BYTES / lane.bytes()) as i64, count);
        }
        let word = self.word(lir, block / 2);
        let half = lir.int(IntOp::ShrUnsigned, word, (block % 2 * 32) as i64);
        lir.wrap(Element::U32, half)
    }

    pub fn words(&self, lir: &mut Builder) -> [Node; 4] {
        std::array::from_fn(|index| self.word(lir, index))
    }

    pub fn word(&self, lir: &mut Builder, index: usize) -> Node {
        match *self {
            Mask::Constant(mask) => lir.scalar(mask.0[index] as i64),
            Mask::Words(words) => words[index],
            Mask::First { lane, count } => {
                let (_, bits) = Coverage::First { lane, count }.units(lir, 1);
                let bits = lir.int(IntOp::SubFloor, bits, 64 * index as i64);
                let past_last = lir.int(IntOp::Shl, 1, bits);
                let (is_partial, low_bits) = (lir.lt(bits, 64), lir.sub(past_last, 1));
                let all_bits = lir.choose(is_partial, low_bits, -1);
                lir.and(all_bits, vfjit_ir::Mask::lane_bits(lane) as i64)
            }
            Mask::Lanes { lane, ref slices } => {
                let size = lir.traits.slice_bytes;
                let own = slices[index * 64 / size..][..64 / size].iter().zip((0..).step_by(size));
                own.fold(lir.scalar(0), |word, (active, first_bit)| {
                    let bits = active.bits(lir, lane);
                    let bits = lir.int(IntOp::Shl, bits, first_bit);
                    lir.or(word, bits)
                })
            }
        }
    }

    pub fn logic(lir: &mut Builder, op: MaskOp, a: &Mask, b: &Mask) -> Mask {
        let covers = |outer: &Mask, inner: &Mask| match outer {
            Mask::Constant(outer) => outer.0.iter().all(|word| inner.possible_bits() & !word == 0),
            _ => false,
        };
        match (op, a, b) {
            (MaskOp::And, ..) if covers(b, a) => return a.clone(),
            (MaskOp::And, ..) if covers(a, b) => return b.clone(),
            (MaskOp::And, &Mask::First { lane, count }, &Mask::First { lane: other, count: limit })
                if lane == other =>
            {
                return Mask::First { lane, count: lir.min(count, limit) };
            }
            _ => {}
        }
        // Predicates stay predicates if the result can have no bits between their lanes.
        let possible = match op {
            MaskOp::And => a.possible_bits() & b.possible_bits(),
            MaskOp::AndNot => a.possible_bits(),
            MaskOp::Or | MaskOp::Xor => a.possible_bits() | b.possible_bits(),
        };
        for mask in [a, b] {
            if let Mask::Lanes { lane, .. } = *mask
                && possible & !vfjit_ir::Mask::lane_bits(lane) == 0
            {
                let slices = for_each_part(lir, VECTOR_BYTES / lir.traits.slice_bytes, |lir, index| {
                    let (a, b) = (a.in_slice(lir, lane, index), b.in_slice(lir, lane, index));
                    Active::logic(lir, op, lane, a, b)
                });
                return Mask::Lanes { lane, slices: slices.into_iter().collect() };
            }
        }
        let words = std::array::from_fn(|index| match (op, a.word(lir, index), b.word(lir, index)) {
            (MaskOp::And, a, b) => lir.and(a, b),
            (MaskOp::Or, a, b) => lir.or(a, b),
            (MaskOp::Xor, a, b) => lir.int(IntOp::Xor, a, b),
            (MaskOp::AndNot, a, b) => {
                let others = lir.int(IntOp::Xor, b, -1);
                lir.and(a, others)
            }
        });
        Mask::from_words(lir, words)
    }

    /// The bits that may be set in some word.
    fn possible_bits(&self) -> u64 {
        match *self {
            Mask::Constant(mask) => mask.0.iter().fold(0, |all, word| all | word),
            Mask::First { lane, .. } | Mask::Lanes { lane, .. } => vfjit_ir::Mask::lane_bits(lane),
            Mask::Words(_) => u64::MAX,
        }
    }
}

impl Active {
    /// From one bit for each lane, side by side.
    pub fn from_lane_bits(lir: &mut Builder, lane: Width, bits: Node) -> Active {
        let spread = lir.deposit_bits(bits, vfjit_ir::Mask::lane_bits(lane));
        Active::Some(lir.pure(Prim::PredicateFromBits(lane), &[spread]))
    }

    pub fn select(self, lir: &mut Builder, lane: Width, active: Node, inactive: Node) -> Node {
        match self {
            Active::None => inactive,
            Active::Some(predicate) if active != inactive => {
                lir.pure(Prim::Select(lane), &[predicate, active, inactive])
            }
            _ => active,
        }
    }

    pub fn predicate(self, lir: &mut Builder, lane: Width) -> Node {
        let Active::Some(predicate) = self else {
            let bits = self.bits(lir, lane);
            return lir.pure(Prim::PredicateFromBits(lane), &[bits]);
        };
        predicate
    }

    /// The mask bits of the slice.
    pub fn bits(self, lir: &mut Builder, lane: Width) -> Node {
        let all = vfjit_ir::Mask::first(lane, (lir.traits.slice_bytes / lane.bytes()) as i64).0[0];
        match self {
            Active::None => lir.scalar(0),
            Active::All => lir.scalar(all as i64),
            Active::Some(predicate) => lir.pure(Prim::PredicateToBits(lane), &[predicate]),
        }
    }

    fn logic(lir: &mut Builder, op: MaskOp, lane: Width, a: Active, b: Active) -> Active {
        use MaskOp::*;
        match (op, a, b) {
            (And, _, Active::All) | (AndNot | Or | Xor, _, Active::None) | (And | AndNot, Active::None, _) => a,
            (And, Active::All, _) | (Or | Xor, Active::None, _) | (And, _, Active::None) => b,
            _ => {
                let operands = [a, b].map(|active| active.predicate(lir, lane));
                Active::Some(lir.pure(Prim::Logic(op), &operands))
            }
        }
    }
}

/// As [`Mask::active`], for the mask of the first `count` lanes of width `made_for`.
fn first_lanes(
    lir: &mut Builder,
    made_for: Width,
    count: Node,
    lane: Width,
    lanes: Range<usize>,
    packed: Width,
) -> Active {
    let unit = made_for.max(lane).bytes();
    let (_, mut count) = Coverage::First { lane: made_for, count }.units(lir, unit);
    let per_unit = unit / lane.bytes();
    if lir.facts(count).max <= (lanes.start / per_unit) as i64 {
        return Active::None;
    }
    let mut bias = 0;
    if packed == Width::B8 && lir.facts(count).max > i8::MAX.into() {
        // A signed byte holds the 129 counts of half a register, if they are taken 128 lower.
        let half = (lanes.start / per_unit / 128 * 128) as i64;
        let in_half = lir.sub(count, half);
        let in_half = lir.clamp(in_half, 0, 128);
        (count, bias) = (lir.sub(in_half, 128), half + 128);
    }
    let never = (1 << (packed.bits().min(32) - 1)) - 1;
    let numbers = literal(lir, packed, |index| match lanes.start + index {
        at if at % per_unit == 0 => (at / per_unit) as i64 - bias,
        _ => never,
    });
    let count = splat(lir, packed, count);
    Active::Some(lir.compare(Condition::Holds(Relation::Gt), Element::integer(packed, true), count, numbers))
}
