//! How an op that touches no memory passes unset bytes on.
//!
//! Every value has 256 tags here: one for each byte of a vector or bit of a mask, or 256 copies of a scalar's.

use std::array::from_fn;

use super::origins::{SET, Tag, worst};
use crate::{
    BLOCK_BYTES, BinaryOp, CastPair, Element, Group, Mask, MaskOp, Op, Operands, Reduction, Results, VECTOR_BYTES,
    Vector, Width, evaluate,
};

pub(super) type Tags = [Tag; VECTOR_BYTES];

pub(super) const ALL_SET: Tags = [SET; VECTOR_BYTES];

/// The tags of an op's results, from its operands and their tags. `is_twice` says that the first two are one value.
pub(super) fn results(op: Op, operands: Operands<'_>, tags: &[Tags], is_twice: bool) -> [Tags; 2] {
    let (vector, mask) = (|index| operands.vector(index), |index| operands.mask(index));
    let first = match op {
        Op::Interleave(_) | Op::Deinterleave(_) | Op::SplatFirst(_) | Op::Pack(..) => return moved(op, tags),
        Op::MaskInterleave(lane) => return moved(Op::Interleave(lane), tags),
        Op::MaskDeinterleave(lane) => return moved(Op::Deinterleave(lane), tags),
        Op::MaskPack(half) => moved(Op::Pack(Width::B16, half), tags)[0],
        Op::MaskUnpack(half) => moved(Op::Unpack(Element::U8, half), tags)[0],
        Op::Unpack(from, half) => {
            let wide = moved(Op::Unpack(Element::integer(from.width(), false), half), tags)[0];
            if from.is_signed() { by_lane(from.width().doubled(), &[wide]) } else { wide }
        }
        Op::Permute(lane) => either(&moved(op, &[tags[0], *vector(1)])[0], &by_lane(lane, &tags[1..])),
        Op::Squeeze(lane) => either(&moved(op, &[tags[0], bits(mask(1))])[0], &[worst(&governing(lane, &tags[1])); _]),
        Op::Word => [worst(&tags[0][operands.scalar(1) as usize % Width::B64.lanes() * 8..][..8]).max(tags[1][0]); _],
        Op::Choose => [tags[0][0].max(tags[if operands.scalar(0) != 0 { 1 } else { 2 }][0]); _],
        Op::Select(lane) => {
            let (active, governing) = (mask(0).spread(lane), governing(lane, &tags[0]));
            from_fn(|byte| tags[if active.bit(byte) { 1 } else { 2 }][byte].max(governing[byte]))
        }
        Op::Unprepared => tags[0],

        Op::MaskLogic(MaskOp::Xor | MaskOp::AndNot) | Op::Binary(BinaryOp::Xor, _) if is_twice => ALL_SET,
        Op::Binary(BinaryOp::Sub, element) if is_twice && element.is_integer() => ALL_SET,
        Op::MaskLogic(logic) => {
            let decisive = match logic {
                MaskOp::And => [Some(false); 2],
                MaskOp::AndNot => [Some(false), Some(true)],
                MaskOp::Or => [Some(true); 2],
                MaskOp::Xor => [None; 2],
            };
            let masks = [mask(0), mask(1)];
            unless_decided(tags, |side, bit| Some(masks[side].bit(bit)) == decisive[side])
        }
        Op::Binary(BinaryOp::And, _) => unless_decided(tags, |side, byte| vector(side)[byte] == 0),
        Op::Binary(BinaryOp::Or, _) => unless_decided(tags, |side, byte| vector(side)[byte] == u8::MAX),
        Op::Binary(BinaryOp::Xor, _) => either(&tags[0], &tags[1]),
        Op::Binary(BinaryOp::Shl | BinaryOp::Shr, element) => {
            let (shifted, lanes) =
                (moved(op, &[tags[0].map(full_byte), *vector(1)])[0], by_lane(element.width(), &tags[..1]));
            either(&from_fn(|byte| lanes[byte] & full_byte(shifted[byte])), &by_lane(element.width(), &tags[1..]))
        }
        _ if let Some(element) = op.lane_wise() => by_lane(element.width(), tags),
        Op::Compare(_, element) => low_bytes(&by_lane(element.width(), tags), element.width(), 1),
        Op::Cast(from, to, ..) => {
            let lane = CastPair::of(from, to).expect("the op is allowed").lane;
            let size =
                |side: Element| side.bytes() << u8::from(!side.is_nibble() && (from.is_nibble() || to.is_nibble()));
            low_bytes(&by_lane(lane, &[low_bytes(&tags[0], lane, size(from))]), lane, size(to))
        }
        Op::Reduce(reduction, group, element) => {
            reduced(reduction, group, element, &active(element.width(), mask(1), tags))
        }
        Op::Histogram(..) => [worst(&active(Width::B8, mask(1), tags)); _],
        Op::CountActive(lane) => [worst(&governing(lane, &tags[0])); _],
        Op::Unsqueeze(lane) => {
            let governing = governing(lane, &tags[0]);
            let first = governing.iter().position(|&tag| tag != SET).unwrap_or(VECTOR_BYTES);
            from_fn(|byte| if byte >= first + lane.bytes() { governing[first] } else { SET })
        }
        Op::MaskToBits(lane) => {
            let governing = governing(lane, &tags[0]);
            from_fn(|byte| governing.chunks(8 * lane.bytes()).nth(byte).map_or(SET, worst))
        }
        _ => [worst(tags.as_flattened()); _],
    };
    [first, ALL_SET]
}

/// For each byte, the tag of the mask bit that governs its lane.
pub(super) fn governing(lane: Width, mask: &Tags) -> Tags {
    from_fn(|byte| mask[byte & !(lane.bytes() - 1)])
}

pub(super) fn either(a: &Tags, b: &Tags) -> Tags {
    from_fn(|byte| a[byte].max(b[byte]))
}

/// A lane is unset as a whole if any byte of it is, in any operand.
pub(super) fn by_lane(lane: Width, operands: &[Tags]) -> Tags {
    let mut tags = operands.iter().fold(ALL_SET, |tags, operand| either(&tags, operand));
    for lane in tags.chunks_exact_mut(lane.bytes()) {
        lane.fill(worst(lane));
    }
    tags
}

/// Has the interpreter move tags, as it would the bytes that they stand for. A mask operand is given by its [`bits`].
fn moved(op: Op, operands: &[Vector]) -> [Tags; 2] {
    let mut results = [ALL_SET; 2];
    let operands = Operands::new(operands.as_flattened(), &[0, VECTOR_BYTES as u32]);
    evaluate(op, operands, Results::new(results.as_flattened_mut())).expect("a move cannot fault");
    results
}

fn bits(mask: Mask) -> Vector {
    from_fn(|byte| mask.0.get(byte / 8).map_or(0, |word| word.to_le_bytes()[byte % 8]))
}

fn full_byte(tag: Tag) -> u8 {
    if tag == SET { 0 } else { u8::MAX }
}

/// For logic in which one operand that is set may decide the result alone.
fn unless_decided(tags: &[Tags], decides: impl Fn(usize, usize) -> bool) -> Tags {
    from_fn(|at| match (tags[0][at], tags[1][at]) {
        (SET, SET) => SET,
        (SET, _) if decides(0, at) => SET,
        (_, SET) if decides(1, at) => SET,
        (a, b) => a.max(b),
    })
}

/// The first `count` tags of each lane. The others are set.
fn low_bytes(tags: &Tags, lane: Width, count: usize) -> Tags {
    from_fn(|byte| if byte & (lane.bytes() - 1) < count { tags[byte] } else { SET })
}

/// Of a vector and then its mask, what the active lanes let through.
fn active(lane: Width, mask: Mask, tags: &[Tags]) -> Tags {
    let active = mask.spread(lane);
    either(&from_fn(|byte| if active.bit(byte) { tags[0][byte] } else { SET }), &governing(lane, &tags[1]))
}

fn reduced(reduction: Reduction, group: Group, element: Element, tags: &Tags) -> Tags {
    let size =
        if reduction == Reduction::Sum && element.is_integer() { element.bytes().max(4) } else { element.bytes() };
    let (group_bytes, result_bytes) = match group {
        Group::Register => (VECTOR_BYTES, if reduction == Reduction::Sum { size } else { 2 * size }),
        Group::Block => (BLOCK_BYTES, size),
        Group::Pair => (2 * element.bytes(), size),
    };
    let mut result = ALL_SET;
    tags.chunks(group_bytes).zip(result.chunks_mut(result_bytes)).for_each(|(group, lane)| lane.fill(worst(group)));
    result
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Type;

    /// The bytes of a value, one for each of its tags.
    fn spelt_out(ty: Type, bytes: &[u8]) -> Vec<u8> {
        match ty {
            Type::Mask => (0..VECTOR_BYTES).map(|bit| bytes[bit / 8] >> (bit % 8) & 1).collect(),
            _ => bytes[..ty.bytes()].to_vec(),
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, ..crate::seeded() })]

        #[test]
        fn a_result_that_an_unset_byte_changes_is_unset(
            noise in prop::collection::vec(prop_oneof![Just(0), Just(255), 0..20u8, any::<u8>()], 3 * VECTOR_BYTES),
            unset in prop::collection::vec((0..3usize, 0..VECTOR_BYTES, 1..=u8::MAX), 1..8),
        ) {
            let offsets = [0, 1, 2].map(|index| (index * VECTOR_BYTES) as u32);
            for op in Op::all().into_iter().filter(|op| op.is_pure()) {
                let (mut changed, mut tags) = (noise.clone(), vec![ALL_SET; op.operands().len()]);
                for &(operand, at, flip) in unset.iter().filter(|unset| unset.0 < op.operands().len()) {
                    let (byte, flip, tagged) = match op.operands()[operand].ty() {
                        Type::Scalar => (at % 8, flip, 0..VECTOR_BYTES),
                        Type::Vector => (at, flip, at..at + 1),
                        Type::Mask => (at / 8, 1 << (at % 8), at..at + 1),
                    };
                    changed[operand * VECTOR_BYTES + byte] ^= flip;
                    tags[operand][tagged].fill(9);
                }
                let [before, after] = [&noise, &changed].map(|frame| {
                    let mut bytes = [0; 2 * VECTOR_BYTES];
                    evaluate(op, Operands::new(frame, &offsets), Results::new(&mut bytes)).unwrap();
                    bytes
                });
                let tags = results(op, Operands::new(&noise, &offsets), &tags, false);
                for (index, &ty) in op.results().iter().enumerate() {
                    let [before, after] = [before, after].map(|bytes| spelt_out(ty, &bytes[index * ty.bytes()..]));
                    let missed = (0..before.len()).find(|&at| before[at] != after[at] && tags[index][at] == SET);
                    prop_assert_eq!(missed, None, "{}", op);
                }
            }
        }
    }
}
