//! Scalar ops, and copies.

use vfjit::Element::{self, F32, S64};
use vfjit::ir::{DivideOp, Filler, FloatOp, IntOp};

use super::*;

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
pub unsafe fn twin(op: Op) -> Option<Twin> {
    Some(match op {
        Op::Int(op) => specialised!(op, OP: IntOp = [
            Add, Sub, SubFloor, Mul, And, Or, Xor, Shl, ShrSigned, ShrUnsigned, Min, Max, Eq, Ne, LtSigned, LeSigned,
            LtUnsigned, LeUnsigned
        ] => integers(|a, b| OP.apply(a, b))),
        Op::Divide(DivideOp::QuotientSigned) => integers(i64::wrapping_div),
        Op::Divide(DivideOp::RemainderSigned) => integers(i64::wrapping_rem),
        Op::Divide(DivideOp::QuotientUnsigned) => integers(|a, b| (a as u64 / b as u64) as i64),
        Op::Divide(DivideOp::RemainderUnsigned) => integers(|a, b| (a as u64 % b as u64) as i64),
        Op::Wrap(to) => specialised!(to, TO: Element = [S8, U8, S16, U16, S32, U32] => {
            each_round(|r| r.put_scalar(extended(TO, r.row(0, 8))))
        }),
        Op::Choose => {
            each_round(|r| r.put_scalar(std::hint::select_unpredictable(r.scalar(0) != 0, r.scalar(1), r.scalar(2))))
        }
        Op::Float(FloatOp::Add, F32) => floats(|a, b| (a + b).to_bits()),
        Op::Float(FloatOp::Sub, F32) => floats(|a, b| (a - b).to_bits()),
        Op::Float(FloatOp::Mul, F32) => floats(|a, b| (a * b).to_bits()),
        Op::Float(FloatOp::Div, F32) => floats(|a, b| (a / b).to_bits()),
        Op::Float(FloatOp::Eq, F32) => floats(|a, b| (a == b).into()),
        Op::Float(FloatOp::Lt, F32) => floats(|a, b| (a < b).into()),
        Op::Float(FloatOp::Le, F32) => floats(|a, b| (a <= b).into()),
        Op::Convert(S64, F32) => each_round(|r| r.put_scalar((r.scalar(0) as f32).to_bits().into())),
        Op::Convert(F32, S64) => each_round(|r| r.put_scalar(*r.row::<f32>(0, 8) as i64)),
        Op::LoadScalar(element) | Op::LoadGlobal(element) => {
            specialised!(element, ELEMENT: Element = [S8, U8, S16, U16, S32, U32, S64, U64] => {
                each_round(|r| r.put_scalar(extended(ELEMENT, r.address(0))))
            })
        }
        Op::StoreScalar(width) | Op::StoreGlobal(width) => specialised!(width, WIDTH: Width = [B8, B16, B32, B64] => {
            each_round(|r| r.address::<u8>(0).copy_from_nonoverlapping(r.scalar(1).to_le_bytes().as_ptr(), WIDTH.bytes()))
        }),
        Op::CopyIn(_) | Op::CopyWithin => each_round(|r| copy_rows(r, 0, 1)),
        Op::CopyOut(_) => each_round(|r| copy_rows(r, 1, 0)),
        Op::Pad(element, filler) => specialised!(element, ELEMENT: Width = [B8, B16, B32, B64] => {
            each_round(move |r| pad(r, ELEMENT, filler))
        }),
        _ => return None,
    })
}

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
unsafe fn integers(op: impl Fn(i64, i64) -> i64 + 'static) -> Twin {
    each_round(move |r| r.put_scalar(op(r.scalar(0), r.scalar(1))))
}

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
unsafe fn floats(op: impl Fn(f32, f32) -> u32 + 'static) -> Twin {
    each_round(move |r| r.put_scalar(op(*r.row(0, 8), *r.row(1, 8)).into()))
}

#[inline(always)]
unsafe fn extended(element: Element, from: *const u8) -> i64 {
    match element {
        Element::S8 => (*from.cast::<i8>()).into(),
        Element::U8 => (*from).into(),
        Element::S16 => (*from.cast::<i16>()).into(),
        Element::U16 => (*from.cast::<u16>()).into(),
        Element::S32 => (*from.cast::<i32>()).into(),
        Element::U32 => (*from.cast::<u32>()).into(),
        _ => *from.cast(),
    }
}

/// Between two operands. The distances between their rows follow the count and the length.
#[inline(always)]
unsafe fn copy_rows(r: Round, to: usize, from: usize) {
    for row in 0..r.scalar(2) as usize {
        let (to, from) = (row_of(r, to, row), row_of(r, from, row));
        to.copy_from(from, r.scalar(3) as usize);
    }
}

#[inline(always)]
unsafe fn row_of(r: Round, side: usize, row: usize) -> *mut u8 {
    r.address::<u8>(side).add(row * r.scalar(4 + side) as usize)
}

#[inline(always)]
unsafe fn pad(r: Round, element: Width, filler: Filler) {
    let size = element.bytes();
    let (length, data, margin) =
        (r.scalar(3) as usize * size, r.scalar(4) as usize * size, r.scalar(5) as usize * size);
    for row in 0..r.scalar(1) as usize {
        let row = r.address::<u8>(0).add(row * r.scalar(2) as usize);
        let value = registers::broadcast(element, if filler == Filler::First { row } else { r.row(6, 8) });
        row.add(margin).copy_from(row, data);
        for (start, end) in [(0, margin), (margin + data, length)] {
            for at in (start..end).step_by(64) {
                store_where(row.add(at), _bzhi_u64(u64::MAX, (end - at).min(64) as u32), value);
            }
        }
    }
}
