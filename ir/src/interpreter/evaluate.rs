//! The meaning of every op that does not touch memory.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::lanes::{fill, lane};
use super::{Operands, Results, casts, floats, integers, masks, reductions, registers};
use crate::{BinaryOp, Element, FaultKind, Mask, Op, Relation, Width};

/// Computes an op's results from its operands alone. Only a division or a check can fail.
///
/// # Panics
/// If the op touches memory, or an operand or a result lies outside its bytes.
#[inline(always)]
pub fn evaluate(op: Op, operands: Operands<'_>, mut results: Results<'_>) -> Result<(), FaultKind> {
    match op {
        Op::Int(_) | Op::Divide(_) | Op::Wrap(_) | Op::Choose | Op::Float(..) | Op::Convert(..) => {
            let scalars: SmallVec<[i64; 3]> = (0..op.operands().len()).map(|index| operands.scalar(index)).collect();
            results.push_scalar(op.apply_to_scalars(&scalars).ok_or(FaultKind::DivisionByZero)?);
        }
        Op::MaskFirst(lane) => results.push_mask(Mask::first(lane, operands.scalar(0))),
        Op::CheckIndex => {
            let (index, length) = (operands.scalar(0), operands.scalar(1));
            if index as u64 >= length as u64 {
                return Err(FaultKind::Index { index, length });
            }
        }
        Op::CheckPointer if operands.scalar(0) as u64 >= operands.scalar(1) as u64 => return Err(FaultKind::Pointer),
        Op::CheckQueue(rule) if operands.scalar(0) != 0 => return Err(FaultKind::Queue(rule)),
        Op::CheckCtrl if operands.scalar(0) != 0 => return Err(FaultKind::Ctrl),
        Op::Require(breach) if operands.scalar(0) == 0 => {
            let values = std::array::from_fn(|index| operands.scalar(2 + index));
            return Err(FaultKind::Broken { breach, message: operands.scalar(1) as u32, values });
        }
        Op::CheckPointer | Op::CheckQueue(_) | Op::CheckCtrl | Op::Require(_) | Op::Barrier(..) | Op::Mark(_) => {}
        Op::Uncleared => results.push_scalar(operands.scalar(0)),
        Op::Unprepared => *results.push_vector() = *operands.vector(0),
        _ => evaluate_wide(op, operands, results),
    }
    Ok(())
}

/// The ops on vectors and masks, kept out of line so that scalar code stays quick.
fn evaluate_wide(op: Op, operands: Operands<'_>, mut results: Results<'_>) {
    let (scalar, vector, mask) = (|i| operands.scalar(i), |i| operands.vector(i), |i| operands.mask(i));
    let source = |width, i| match op {
        Op::Interleave(_) | Op::MaskInterleave(_) => registers::interleaved(width, i),
        _ => registers::deinterleaved(width, i),
    };
    match op {
        Op::MaskLogic(op) => results.push_mask(masks::logic(op, mask(0), mask(1))),
        Op::MaskPack(half) => results.push_mask(masks::pack(half, mask(0))),
        Op::MaskUnpack(half) => results.push_mask(masks::unpack(half, mask(0))),
        Op::MaskInterleave(width) | Op::MaskDeinterleave(width) => {
            masks::rearrange(width, [mask(0), mask(1)], |i| source(width, i))
                .into_iter()
                .for_each(|mask| results.push_mask(mask));
        }
        Op::MaskFromBits(width) => {
            let bytes = [scalar(0), scalar(1)].map(i64::to_le_bytes);
            results.push_mask(masks::from_bits(|k| masks::bit_of(bytes.as_flattened(), k / width.bytes())));
        }
        Op::MaskToBits(width) => masks::to_bits(width, mask(0), results.push_vector()),
        Op::CountActive(width) => {
            let mask = mask(0);
            results.push_scalar((0..width.lanes()).filter(|&i| mask.is_active(width, i)).count() as i64);
        }

        Op::Splat(width) => {
            let bits = scalar(0) as u64;
            fill(results.push_vector(), width, |_| bits);
        }
        Op::SplatFirst(width) => fill(results.push_vector(), width, |_| lane(vector(0), width, 0)),
        Op::Word => results.push_scalar(lane(vector(0), Width::B64, scalar(1) as usize % Width::B64.lanes()) as i64),
        Op::Select(width) => {
            let (mask, a, b) = (mask(0), vector(1), vector(2));
            fill(results.push_vector(), width, |i| lane(if mask.is_active(width, i) { a } else { b }, width, i));
        }
        Op::Interleave(width) | Op::Deinterleave(width) => {
            let to = [results.push_vector(), results.push_vector()];
            registers::rearrange(width, [vector(0), vector(1)], to, |i| source(width, i));
        }
        Op::Pack(wide, half) => registers::pack(wide, half, vector(0), results.push_vector()),
        Op::Unpack(narrow, half) => registers::unpack(narrow, half, vector(0), results.push_vector()),
        Op::Permute(width) => {
            let (table, indices) = (vector(0), vector(1));
            fill(results.push_vector(), width, |i| {
                lane(table, width, lane(indices, width, i) as usize % width.lanes())
            });
        }
        Op::Squeeze(width) => registers::squeeze(width, vector(0), mask(1), results.push_vector()),
        Op::Unsqueeze(width) => registers::unsqueeze(width, mask(0), results.push_vector()),

        _ => compute(op, operands, results),
    }
}

/// The ops that read lanes as numbers.
fn compute(op: Op, operands: Operands<'_>, mut results: Results<'_>) {
    let at = |operand, width, i| lane(operands.vector(operand), width, i);
    match op {
        // The commonest type gets a copy of the loop in which it is a constant.
        Op::Binary(op, Element::F32) => binary(op, Element::F32, operands, results),
        Op::Binary(op, element) => binary(op, element, operands, results),
        Op::Unary(op, element) => {
            let (width, apply) = (element.width(), if element.is_float() { floats::unary } else { integers::unary });
            fill(results.push_vector(), width, |i| apply(op, element, at(0, width, i)));
        }
        Op::Fma(element) => {
            let width = element.width();
            fill(results.push_vector(), width, |i| floats::fma(element, [0, 1, 2].map(|k| at(k, width, i))));
        }
        Op::Round(element, rounding) => {
            let width = element.width();
            fill(results.push_vector(), width, |i| floats::whole(element, rounding, at(0, width, i)));
        }
        Op::Compare(relation, element) => {
            let (width, order) = (element.width(), if element.is_float() { floats::order } else { integers::order });
            results.push_mask(Mask::from_lanes(width, |i| {
                holds(relation, order(element, at(0, width, i), at(1, width, i)))
            }));
        }
        Op::Cast(from, to, rounding, overflow) => {
            casts::cast(from, to, rounding, overflow, operands.vector(0), results.push_vector());
        }
        Op::Iota(element) => fill(results.push_vector(), element.width(), |i| {
            element.format().map_or(i as u64, |format| format.nearest(i as f64))
        }),
        Op::Reduce(reduction, group, element) => {
            reductions::reduce(reduction, group, element, operands.vector(0), operands.mask(1), results.push_vector());
        }
        Op::Histogram(tally, half) => {
            reductions::histogram(tally, half, operands.vector(0), operands.mask(1), results.push_vector());
        }
        _ => panic!("`{op}` touches memory, or lacks an arm here"),
    }
}

#[inline(always)]
fn binary(op: BinaryOp, element: Element, operands: Operands<'_>, mut results: Results<'_>) {
    let (a, b, width) = (operands.vector(0), operands.vector(1), element.width());
    let apply = if element.is_float() { floats::binary } else { integers::binary };
    fill(results.push_vector(), width, |i| apply(op, element, lane(a, width, i), lane(b, width, i)));
}

/// A NaN has no order.
fn holds(relation: Relation, order: Option<Ordering>) -> bool {
    order.map_or(relation == Relation::Ne, |order| match relation {
        Relation::Eq => order.is_eq(),
        Relation::Ne => order.is_ne(),
        Relation::Lt => order.is_lt(),
        Relation::Le => order.is_le(),
        Relation::Gt => order.is_gt(),
        Relation::Ge => order.is_ge(),
    })
}
