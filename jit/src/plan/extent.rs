//! The bytes that an access may touch, and the conditions under which it surely does not fault.

use vfjit_ir::{Access, BLOCK_BYTES, Element, Mask, Op, Role, UB_BYTES, VECTOR_BYTES, Width};

use super::Conditions;
use crate::lir::{Builder, Memory, Node, Twin};

/// What is known of which lanes a mask leaves active.
#[derive(Clone, Copy)]
pub enum Coverage {
    Exactly(Mask),
    /// None but the first `count`, which is any signed number.
    First {
        lane: Width,
        count: Node,
    },
}

/// Offsets from an access's address: it touches nothing below `low`, nor at or above `high`.
#[derive(Clone, Copy)]
pub struct Extent {
    pub low: Node,
    pub high: Node,
}

impl Coverage {
    pub const ANY: Coverage = Coverage::Exactly(Mask::ALL);

    /// Bounds on the numbers of the active units, when a register is cut into units of `bytes` bytes.
    pub fn units(self, lir: &mut Builder, bytes: usize) -> (i64, Node) {
        match self {
            Coverage::Exactly(mask) => {
                let mut active = (0..VECTOR_BYTES).filter(|&bit| mask.bit(bit)).map(|bit| (bit / bytes) as i64);
                let first = active.next();
                (first.unwrap_or(0), lir.scalar(active.next_back().or(first).map_or(0, |last| last + 1)))
            }
            Coverage::First { lane, count } => {
                let count = lir.clamp(count, 0, lane.lanes() as i64);
                if lane.bytes() >= bytes {
                    return (0, lir.mul(count, (lane.bytes() / bytes) as i64));
                }
                let per_unit = bytes / lane.bytes();
                let rounded_up = lir.add(count, per_unit as i64 - 1);
                (0, lir.shr(rounded_up, i64::from(per_unit.ilog2())))
            }
        }
    }
}

impl Extent {
    /// Contiguous accesses of one span may be reordered even if they coincide, as in a kernel that works in place.
    pub fn twin(op: Op) -> Option<Twin> {
        op.access().filter(|_| !op.operands().contains(&Role::Stride)).map(|access| Twin(access.span))
    }

    /// Negative if the two overlap.
    pub fn gap_to(self, lir: &mut Builder, other: Extent) -> Node {
        let (above, below) = (lir.sub(self.low, other.high), lir.sub(other.low, self.high));
        // An AND of margins is negative only if all are.
        lir.and(above, below)
    }

    /// `stride` is that of an op on blocks. The result holds if `conditions` do.
    pub fn of(lir: &mut Builder, conditions: &mut Conditions, op: Op, stride: Option<Node>, mask: Coverage) -> Extent {
        if let Some(stride) = stride {
            conditions.small(lir, stride, 24);
            let (_, blocks) = mask.units(lir, BLOCK_BYTES);
            let last = lir.int(vfjit_ir::IntOp::SubFloor, blocks, 1);
            let pitch = lir.mul(stride, BLOCK_BYTES as i64);
            let reach = lir.mul(pitch, last);
            let furthest = lir.max(reach, 0);
            return Extent { low: lir.min(reach, 0), high: lir.add(furthest, BLOCK_BYTES as i64) };
        }
        let Some((lane, size)) = op.masked_lanes() else {
            let span = op.access().expect("the op touches memory").span;
            return Extent { low: lir.scalar(0), high: lir.scalar(span as i64) };
        };
        let (first, end) = mask.units(lir, lane.bytes());
        Extent { low: lir.scalar(first * size as i64), high: lir.mul(end, size as i64) }
    }
}

impl Conditions {
    /// Accesses at addresses up to `last_address`, which touch only `bytes`, stay where they may.
    ///
    /// Each address is then so near UB that its whole span lies within the margins. Gives where the range that they
    /// may touch ends.
    pub fn in_bounds(
        &mut self,
        lir: &mut Builder,
        access: Access,
        bytes: Extent,
        last_address: Node,
        ends: Node,
    ) -> Node {
        let ub_end = lir.scalar(UB_BYTES as i64);
        self.not_negative(lir, bytes.low);
        let ((high, reach), (last, offset)) = (lir.split_offset(bytes.high), lir.split_offset(last_address));
        let ends_past_address = high == last && reach > offset;
        if access.writes && !ends_past_address || lir.facts(last_address).max > i64::MAX / 2 {
            self.at_most(lir, last_address, ub_end);
        }
        if !access.writes {
            self.at_most(lir, bytes.high, ub_end);
            return ub_end;
        }
        // The mask keeps the look-up inside the table. The other conditions fail whenever it changes the index.
        let entry_bytes = size_of::<u32>();
        let scaled = lir.shr(bytes.low, i64::from((BLOCK_BYTES / entry_bytes).ilog2()));
        let offset = lir.and(scaled, ((UB_BYTES / BLOCK_BYTES - 1) * entry_bytes) as i64);
        let entry = lir.add(ends, offset);
        let limit = lir.load_scalar(Element::U32, Memory::Frame, entry, 0);
        let mut margin = lir.sub(limit, bytes.high);
        // A stream often ends by writing nothing, just past its buffer.
        let negative_unless_empty = lir.sub(bytes.low, bytes.high);
        if !ends_past_address && lir.facts(negative_unless_empty).max == 0 {
            margin = lir.and(margin, negative_unless_empty);
        }
        self.not_negative(lir, margin);
        limit
    }
}
