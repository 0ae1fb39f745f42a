//! The ops that compute on lanes.

mod cast;
mod float;
mod formats;
mod histogram;
mod integer;
mod long;
mod nans;
mod nibbles;
mod reduce;
mod slices;
mod tapered;

use vfjit_ir::{BinaryOp, Element, FloatOp, Op, Overflow, Reduction, Relation, Rounding, UnaryOp, VECTOR_BYTES, Width};

pub use self::float::integer_max;
pub use self::nans::{Nans, expecting_numbers};
pub use self::reduce::reduce;
use self::slices::Slices;
pub use self::tapered::{magnitudes as hif8_magnitudes, widen as widen_hif8};
use super::bytes::{Byte, Vector, for_each_part, gather, splat};
use super::mask::{Active, Mask};
use super::registers::{lane_value, splatted};
use crate::lir::{Builder, LaneOp, Node, Prim};

/// The type of the floats that an op computes, unless it has rare cases whatever its users can see.
pub fn result_element(lir: &Builder, op: Op) -> Option<Element> {
    match op {
        Op::Binary(BinaryOp::Min | BinaryOp::Max, Element::F32) if !lir.traits.tuning.watches_for_nans => {
            Some(Element::F32)
        }
        Op::Binary(BinaryOp::Min | BinaryOp::Max, _)
        | Op::Reduce(Reduction::Min | Reduction::Max, ..)
        | Op::Cast(_, Element::Bf16, ..)
        | Op::Binary(_, Element::Bf16)
        | Op::Unary(UnaryOp::Flush, _) => None,
        Op::Reduce(_, _, element) | Op::Cast(_, element, ..) => Some(element),
        _ => op.lane_wise(),
    }
}

/// An op from vectors to a vector, unless it is one of the few that have no lowering.
pub fn lane_wise(lir: &mut Builder, op: Op, operands: &[&Vector], nans: Nans) -> Option<Vector> {
    Some(match (op, operands) {
        (Op::Binary(op, element), &[a, b]) if element.is_integer() => integer::binary(lir, op, element, a, b)?,
        (Op::Binary(op, element), &[a, b]) => float::binary(lir, op, element, a, b, nans),
        (Op::Unary(UnaryOp::Abs, element), &[a]) if element.is_integer() => a.lanes(lir, LaneOp::Abs, element, []),
        (Op::Unary(_, element), &[a]) if element.is_integer() => {
            Vector::map(lir, [a], |lir, _, [a]| Slices::of(lir, element).sub(0, a))
        }
        (Op::Unary(op, element), &[a]) => float::unary(lir, op, element, a, nans),
        (Op::Fma(element), &[a, b, c]) => float::fma(lir, element, [a, b, c], nans),
        (Op::Round(element, rounding), &[a]) => float::round(lir, element, rounding, a, nans),
        (Op::Cast(from, to, rounding, overflow), &[a]) => cast::cast(lir, (from, to), rounding, overflow, a, nans)?,
        (Op::Iota(element), []) => iota(element),
        _ => return None,
    })
}

pub fn compare(lir: &mut Builder, relation: Relation, element: Element, vectors: [&Vector; 2]) -> Mask {
    let size = lir.traits.slice_bytes;
    let slices = for_each_part(lir, VECTOR_BYTES / size, |lir, index| {
        let [a, b] = vectors.map(|vector| gather(lir, &vector[index * size..][..size]));
        Active::Some(match element {
            Element::F16 | Element::Bf16 => float::compare_by_bits(lir, relation, element, a, b),
            _ => Slices::of(lir, element).compare(relation, a, b),
        })
    });
    Mask::Lanes { lane: element.width(), slices: slices.into_iter().collect() }
}

/// The common scalar float ops, as the first lane of a vector op.
pub fn on_scalars(lir: &mut Builder, op: Op, operands: &[Node]) -> Option<Node> {
    use Element::*;
    let fits_32_bits = lir.facts(operands[0]).is_within(crate::lir::Facts::of_type(S32));
    let cast = |from, to| (Op::Cast(from, to, Rounding::Even, Overflow::Plain), to);
    let (op, element) = match op {
        Op::Float(FloatOp::Eq, F32) => return Some(compare_scalars(lir, Relation::Eq, operands)),
        Op::Float(FloatOp::Lt, F32) => return Some(compare_scalars(lir, Relation::Lt, operands)),
        Op::Float(FloatOp::Le, F32) => return Some(compare_scalars(lir, Relation::Le, operands)),
        Op::Float(FloatOp::Add, F32) => (Op::Binary(BinaryOp::Add, F32), F32),
        Op::Float(FloatOp::Sub, F32) => (Op::Binary(BinaryOp::Sub, F32), F32),
        Op::Float(FloatOp::Mul, F32) => (Op::Binary(BinaryOp::Mul, F32), F32),
        Op::Float(FloatOp::Div, F32) => (Op::Binary(BinaryOp::Div, F32), F32),
        Op::Convert(from @ (F16 | Bf16), to @ F32) | Op::Convert(from @ F32, to @ (F16 | Bf16)) => cast(from, to),
        Op::Convert(S64, F32) if fits_32_bits => cast(S32, F32),
        Op::Convert(S64, F32) => cast(S64, F32),
        Op::Convert(F32, S64) => (Op::Cast(F32, S64, Rounding::Trunc, Overflow::Saturate), S64),
        _ => return None,
    };
    let lane = if let Op::Cast(S64, ..) = op { Width::B64 } else { Width::B32 };
    let vectors: Vec<Vector> = operands.iter().map(|&scalar| splatted(lir, lane, scalar)).collect();
    let result = lane_wise(lir, op, &Vec::from_iter(&vectors), Nans::Canonical)?;
    Some(lane_value(lir, &result, element.width(), 0))
}

fn compare_scalars(lir: &mut Builder, relation: Relation, operands: &[Node]) -> Node {
    let [a, b] = [0, 1].map(|index| splat(lir, Width::B32, operands[index]));
    let holds = Slices::of(lir, Element::F32).compare(relation, a, b);
    let bits = lir.pure(Prim::PredicateToBits(Width::B32), &[holds]);
    lir.and(bits, 1)
}

fn iota(element: Element) -> Vector {
    let bits = |lane: usize| element.format().map_or(lane as u64, |format| format.nearest(lane as f64));
    Vector::from_lanes(element.width(), |lane, byte| Byte::Constant(bits(lane).to_le_bytes()[byte]))
}
