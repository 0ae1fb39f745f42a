//! Reductions, as trees of lane-wise ops on rearranged vectors.

use vfjit_ir::Relation::{Eq, Gt};
use vfjit_ir::{BLOCK_BYTES, BinaryOp, Element, Group, MaskOp, Op, Reduction, Relation, VECTOR_BYTES, Width};

use super::formats::Layout;
use super::integer::extended;
use super::slices::Slices;
use super::{Nans, compare, iota, lane_wise};
use crate::lir::{Builder, Node};
use crate::lower::bytes::{Byte, Vector, ZERO};
use crate::lower::mask::Mask;
use crate::lower::registers::{select, splatted};

pub fn reduce(
    lir: &mut Builder,
    (reduction, group, element): (Reduction, Group, Element),
    source: &Vector,
    mask: &Mask,
    nans: Nans,
) -> Vector {
    let lane = element.width();
    let bytes = match group {
        Group::Register => VECTOR_BYTES,
        Group::Block => BLOCK_BYTES,
        Group::Pair => 2 * lane.bytes(),
    };
    if reduction == Reduction::Sum {
        let terms = or_else(lir, lane, mask, source, 0);
        if lane != Width::B16 || element.is_float() {
            return tree(lir, BinaryOp::Add, element, bytes, terms, nans);
        }
        let wide = Element::integer(Width::B32, element.is_signed());
        let [even, odd] = [0, 2].map(|offset| extended(lir, element, &terms, Width::B32, offset));
        let pairs = combined(lir, BinaryOp::Add, wide, &even, &odd, nans);
        return tree(lir, BinaryOp::Add, wide, bytes, pairs, nans);
    }

    let is_max = reduction == Reduction::Max;
    // Where a float may be NaN, it is compared as an integer key, among which NaN is the extreme that is sought.
    let is_keyed = element.is_float() && !(element == Element::F32 && nans.can_watch());
    let key_type = Element::integer(lane, element.is_signed() || element.is_float());
    let (least, greatest) = key_type.integer_range().into_inner();
    let (mut keys, mut neutral) = (source.clone(), if is_max { least } else { greatest } as i64);
    if element.is_float() && !is_keyed {
        neutral = Layout::of(element).infinity() | if is_max { least as i64 } else { 0 };
    } else if is_keyed {
        let infinity = Layout::of(element).infinity();
        neutral = if is_max { !infinity } else { infinity };
        keys = Vector::map(lir, [source], |lir, _, [x]| {
            let mut s = Slices::of(lir, key_type);
            let (magnitude, key) = (s.magnitude(x), flipped_if_negative(&mut s, x));
            s.choose((magnitude, Gt, infinity), if is_max { greatest } else { least } as i64, key)
        });
    }
    let keys = or_else(lir, lane, mask, &keys, neutral);
    let (op, compared) =
        (if is_max { BinaryOp::Max } else { BinaryOp::Min }, if is_keyed { key_type } else { element });
    if compared.is_float() {
        nans.are_watched(&keys.slices(lir));
    }
    let best = tree(lir, op, compared, bytes, keys.clone(), Nans::Watched(&Default::default()));
    let everywhere = Vector::from_lanes(lane, |_, byte| best[byte]);
    let mut values = if group == Group::Register { everywhere.clone() } else { best };
    if is_keyed {
        values = Vector::map(lir, [&values], |lir, _, [key]| {
            let mut s = Slices::of(lir, key_type);
            let value = flipped_if_negative(&mut s, key);
            if is_max { value } else { s.choose((value, Eq, -1), greatest as i64, value) }
        });
    }
    let index = (group == Group::Register).then(|| first_holder(lir, key_type, [&keys, &everywhere], mask));
    Vector::from_lanes(lane, |i, byte| match &index {
        _ if i < VECTOR_BYTES / bytes => values.byte(lane, i, byte),
        Some(index) if i == 1 => index[byte],
        _ => ZERO,
    })
}

/// Between the bits of a float and an integer that sorts as it does.
fn flipped_if_negative(s: &mut Slices, x: Node) -> Node {
    let flipped = s.xor(x, !s.sign_bit());
    s.choose((x, Relation::Lt, 0), flipped, x)
}

/// In lane 0, the number of the first active lane in which two vectors agree, or 0.
fn first_holder(lir: &mut Builder, element: Element, vectors: [&Vector; 2], mask: &Mask) -> Vector {
    let (lane, number) = (element.width(), Element::integer(element.width(), false));
    let agree = compare(lir, Eq, element, vectors);
    let holders = Mask::logic(lir, MaskOp::And, &agree, mask);
    let numbers = or_else(lir, lane, &holders, &iota(number), lane.lanes() as i64);
    let first = tree(lir, BinaryOp::Min, number, VECTOR_BYTES, numbers, Nans::Any);
    Vector::map(lir, [&first], |lir, _, [first]| Slices::of(lir, number).and(first, lane.lanes() as i64 - 1))
}

fn or_else(lir: &mut Builder, lane: Width, mask: &Mask, vector: &Vector, inactive: i64) -> Vector {
    let inactive = lir.scalar(inactive);
    let inactive = splatted(lir, lane, inactive);
    select(lir, lane, mask, vector, &inactive)
}

fn combined(lir: &mut Builder, op: BinaryOp, element: Element, a: &Vector, b: &Vector, nans: Nans) -> Vector {
    lane_wise(lir, Op::Binary(op, element), &[a, b], nans).expect("the op has a lowering")
}

/// Combines neighbours, level by level, until each `group_bytes` have become one lane. Zeros follow the results.
fn tree(
    lir: &mut Builder,
    op: BinaryOp,
    element: Element,
    mut group_bytes: usize,
    mut partials: Vector,
    nans: Nans,
) -> Vector {
    let (lane, size) = (element.width(), lir.traits.slice_bytes);
    // The partial results are every `stride` lanes, in the first `length` bytes.
    let (mut length, mut stride) = (VECTOR_BYTES, 1_usize);
    // Shuffles within 16 bytes are the quickest. Once they have joined four slices, the partial results of each stand
    // 16 bytes apart.
    let is_transposed = (op, element, group_bytes) == (BinaryOp::Add, Element::F32, VECTOR_BYTES) && size > 16;
    while group_bytes > lane.bytes() {
        let moved = |source: &dyn Fn(usize) -> usize, length: usize| {
            Vector::from_lanes(lane, |i, byte| {
                if i * lane.bytes() < length { partials.byte(lane, source(i), byte) } else { Byte::Any }
            })
        };
        let half = length / 2 / lane.bytes();
        let (a, b) = if length <= size {
            // Within a slice, swapping lanes in place takes the quickest shuffles.
            stride *= 2;
            let partner =
                if is_transposed && size == 64 { [4, 8, 1, 2][stride.ilog2() as usize - 1] } else { stride / 2 };
            (moved(&|i| i, length), moved(&|i| i ^ partner, length))
        } else if is_transposed {
            length /= 2;
            let lanes = size / 4;
            let (even, odd): (&dyn Fn(usize) -> usize, _) = match length >= VECTOR_BYTES / 4 {
                true => (&|i| i / lanes * 2 * lanes + i % 4 / 2 * lanes + i % lanes / 4 * 4 + i % 2 * 2, 1),
                false => (&|i| i / 4 * 8 + i % 4, 4),
            };
            (moved(even, length), moved(&|i| even(i) + odd, length))
        } else if (op != BinaryOp::Add || element.is_integer()) && group_bytes == length {
            // Only to a sum of floats does the order matter, so here whole slices meet.
            length /= 2;
            (moved(&|i| i, length), moved(&|i| i + half, length))
        } else {
            length /= 2;
            (moved(&|i| 2 * i, length), moved(&|i| 2 * i + 1, length))
        };
        group_bytes /= 2;
        partials = combined(
            lir,
            op,
            element,
            &a,
            &b,
            if group_bytes == lane.bytes() || op != BinaryOp::Add { nans } else { Nans::Any },
        );
    }
    if let Byte::Slice(slice, _) = partials[0]
        && stride * lane.bytes() == size
        && partials[..size].iter().zip(0..).all(|(&byte, at)| byte == Byte::Slice(slice, at))
    {
        lir.note_uniform(slice, lane);
    }
    Vector::from_lanes(lane, |i, byte| {
        if i * stride * lane.bytes() < length { partials.byte(lane, i * stride, byte) } else { ZERO }
    })
}
