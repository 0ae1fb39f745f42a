//! Rearranging the bits of masks, which is mostly scalar work on their words.

use vfjit_ir::{Element, Half, IntOp, Relation, VECTOR_BYTES, Width};

use super::bytes::{Byte, Vector, ZERO, gather, literal, splat};
use super::mask::Mask;
use crate::lir::{Builder, Condition, LaneOp, Node, Prim, Window};
use crate::plan::Coverage;

/// The bits of the even groups, in a word cut into groups of a lane's bits.
fn even_groups(lane: Width) -> u64 {
    u64::MAX / ((1 << lane.bytes()) + 1)
}

/// The bits at `places` of each word, side by side.
pub fn extracted(lir: &mut Builder, words: &[Node], places: u64) -> Vec<Node> {
    let count = places.count_ones() as usize;
    let joined = words.chunks(64 / count).map(|words| {
        if let Some(bits) = tested_in_memory(lir, words, places) {
            return bits;
        }
        words.iter().zip((0..).step_by(count)).fold(lir.scalar(0), |joined, (&word, first_bit)| {
            let bits = lir.extract_bits(word, places);
            let bits = lir.int(IntOp::Shl, bits, first_bit);
            lir.or(joined, bits)
        })
    });
    joined.collect()
}

/// The bytes of some words without the words, if they are loads side by side, or the same logic on such loads.
pub fn as_bytes(lir: &mut Builder, words: &[Node]) -> Option<Vec<Byte>> {
    /// Logic may share its operands, so to follow more of it could take very long.
    const MAX_DEPTH: u32 = 3;
    (8 * words.len() <= lir.traits.slice_bytes).then(|| bytes_within(lir, words, MAX_DEPTH))?
}

fn bytes_within(lir: &mut Builder, words: &[Node], depth: u32) -> Option<Vec<Byte>> {
    let prim = lir.program().prim(words[0]);
    let op = match prim {
        Prim::LoadScalar(Element::U64, first) => {
            let mut loads = (first.offset..).step_by(8).map(|offset| Window { offset, ..first });
            let is_next = |&word: &Node| {
                loads.next().map(|next| Prim::LoadScalar(Element::U64, next)) == Some(lir.program().prim(word))
            };
            let byte = |at| Byte::Memory(first.access, first.offset as u16 + at as u16);
            return words.iter().all(is_next).then(|| (0..8 * words.len()).map(byte).collect());
        }
        Prim::Const(_) => {
            let constants: Option<Vec<i64>> = words.iter().map(|&word| lir.constant(word)).collect();
            return Some(constants?.into_iter().flat_map(i64::to_le_bytes).map(Byte::Constant).collect());
        }
        Prim::Int(IntOp::And) => LaneOp::And,
        Prim::Int(IntOp::Or) => LaneOp::Or,
        Prim::Int(IntOp::Xor) => LaneOp::Xor,
        _ => return None,
    };
    let depth = depth.checked_sub(1).filter(|_| words.iter().all(|&word| lir.program().prim(word) == prim))?;
    let [a, b] = [0, 1].map(|side| {
        let operands: Vec<Node> = words.iter().map(|&word| lir.program().operands(word)[side]).collect();
        bytes_within(lir, &operands, depth).map(|bytes| gather(lir, &bytes))
    });
    let slice = lir.lanes(op, Element::U32, &[a?, b?]);
    Some((0..8 * words.len()).map(|at| Byte::Slice(slice, at as u8)).collect())
}

/// The bytes of the mask of the first `count` lanes, with all four words made in one shift.
pub fn first_as_bytes(lir: &mut Builder, lane: Width, count: Node) -> Vec<Byte> {
    let (_, bits) = Coverage::First { lane, count }.units(lir, 1);
    let [ends, bits] = [literal(lir, Width::B64, |word| 64 * (word as i64 + 1)), splat(lir, Width::B64, bits)];
    let [zero, full] = [0, vfjit_ir::Mask::lane_bits(lane) as i64].map(|word| literal(lir, Width::B64, |_| word));
    let spare = lir.lanes(LaneOp::Sub, Element::S64, &[ends, bits]);
    let spare = lir.lanes(LaneOp::Max, Element::S64, &[spare, zero]);
    let words = lir.lanes(LaneOp::Shr, Element::U64, &[full, spare]);
    (0..size_of::<vfjit_ir::Mask>()).map(|at| Byte::Slice(words, at as u8)).collect()
}

/// One word of [`extracted`] by a test of 64 bytes, if it comes from several words that were loaded.
fn tested_in_memory(lir: &mut Builder, words: &[Node], places: u64) -> Option<Node> {
    let is_whole_slice = words.len() * places.count_ones() as usize == lir.traits.slice_bytes;
    (is_whole_slice && words.len() > 1 && lir.constant(words[0]).is_none()).then_some(())?;
    let source = as_bytes(lir, words)?;
    let bits: Vec<usize> = (0..64 * words.len()).filter(|bit| places >> (bit % 64) & 1 != 0).collect();
    let bytes = gather(lir, &Vec::from_iter(bits.iter().map(|bit| source[bit / 8])));
    let (wanted, zero) = (literal(lir, Width::B8, |at| 1 << (bits[at] % 8)), literal(lir, Width::B8, |_| 0));
    let kept = lir.lanes(LaneOp::And, Element::U8, &[bytes, wanted]);
    let is_set = lir.compare(Condition::Holds(Relation::Ne), Element::U8, kept, zero);
    Some(lir.pure(Prim::PredicateToBits(Width::B8), &[is_set]))
}

/// The inverse of [`extracted`]: four words that take the bits of `words`, in order, at `places`.
fn deposited(lir: &mut Builder, words: &[Node], places: u64) -> [Node; 4] {
    std::array::from_fn(|index| {
        let first_bit = index * places.count_ones() as usize;
        let bits = lir.int(IntOp::ShrUnsigned, words[first_bit / 64], (first_bit % 64) as i64);
        lir.deposit_bits(bits, places)
    })
}

pub fn pack(lir: &mut Builder, half: Half, mask: &Mask) -> Mask {
    let (words, mut packed) = (mask.words(lir), [lir.scalar(0); 4]);
    packed[2 * half as usize..][..2].copy_from_slice(&extracted(lir, &words, even_groups(Width::B8)));
    Mask::from_words(lir, packed)
}

pub fn unpack(lir: &mut Builder, half: Half, mask: &Mask) -> Mask {
    let words = mask.words(lir);
    let words = deposited(lir, &words[2 * half as usize..], even_groups(Width::B8));
    Mask::from_words(lir, words)
}

pub fn interleave(lir: &mut Builder, lane: Width, masks: [&Mask; 2]) -> [Mask; 2] {
    let [a, b] = masks.map(|mask| mask.words(lir));
    [0, 2].map(|first| {
        let (even, odd) =
            (deposited(lir, &a[first..], even_groups(lane)), deposited(lir, &b[first..], !even_groups(lane)));
        let words = std::array::from_fn(|index| lir.or(even[index], odd[index]));
        Mask::from_words(lir, words)
    })
}

pub fn deinterleave(lir: &mut Builder, lane: Width, masks: [&Mask; 2]) -> [Mask; 2] {
    let words = masks.map(|mask| mask.words(lir));
    [even_groups(lane), !even_groups(lane)].map(|places| {
        let kept = extracted(lir, words.as_flattened(), places);
        Mask::from_words(lir, std::array::from_fn(|index| kept[index]))
    })
}

/// Each bit of `words`, once for each byte of a lane.
pub fn from_bits(lir: &mut Builder, lane: Width, words: &[Node]) -> Mask {
    let words =
        deposited(lir, words, vfjit_ir::Mask::lane_bits(lane)).map(|word| lir.mul(word, (1 << lane.bytes()) - 1));
    Mask::from_words(lir, words)
}

pub fn to_bits(lir: &mut Builder, lane: Width, mask: &Mask) -> Vector {
    let words = mask.words(lir);
    let words = extracted(lir, &words, vfjit_ir::Mask::lane_bits(lane));
    let slices: Vec<Node> = words.into_iter().map(|word| splat(lir, Width::B64, word)).collect();
    Vector::from_fn(|at| slices.get(at / 8).map_or(ZERO, |&slice| Byte::Slice(slice, at as u8)))
}

pub fn count_active(lir: &mut Builder, lane: Width, mask: &Mask) -> Node {
    (0..VECTOR_BYTES / 64).fold(lir.scalar(0), |total, index| {
        let bits = lane_bits_of_word(lir, lane, mask, index);
        let count = lir.count_ones(bits);
        lir.add(total, count)
    })
}

/// One bit for each lane that a word covers, side by side.
pub fn lane_bits_of_word(lir: &mut Builder, lane: Width, mask: &Mask, index: usize) -> Node {
    let word = mask.word(lir, index);
    lir.extract_bits(word, vfjit_ir::Mask::lane_bits(lane))
}
