//! Integer arithmetic and comparisons.

use vfjit::ir::BinaryOp::*;
use vfjit::ir::Element::*;
use vfjit::ir::{Relation, UnaryOp};

use super::*;

/// The instruction for each width, from the narrowest.
macro_rules! by_width {
    ($element:expr, |$($x:ident),+| $shape:ident: $($instruction:ident)+) => {
        by_width!(@ $element, ($($x),+), $shape, $($instruction)+)
    };
    (@ $element:expr, $operands:tt, $shape:ident, $($instruction:ident)+) => {
        [$(by_width!(@ $operands, $shape, $instruction)),+].into_iter().nth($element.width() as usize)?
    };
    (@ ($($x:ident),+), $shape:ident, $instruction:ident) => { $shape(|$($x),+| $instruction($($x),+)) };
}

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
pub unsafe fn twin(op: Op) -> Option<Twin> {
    Some(match op {
        Op::Binary(op, element) if element.is_integer() => arithmetic(op, element)?,
        Op::Unary(UnaryOp::Abs, e) if e.is_integer() => {
            by_width!(e, |a| unary: _mm512_abs_epi8 _mm512_abs_epi16 _mm512_abs_epi32 _mm512_abs_epi64)
        }
        Op::Unary(UnaryOp::Neg, S8) => unary(|a| _mm512_sub_epi8(zero(), a)),
        Op::Unary(UnaryOp::Neg, S16) => unary(|a| _mm512_sub_epi16(zero(), a)),
        Op::Unary(UnaryOp::Neg, S32) => unary(|a| _mm512_sub_epi32(zero(), a)),
        Op::Unary(UnaryOp::Neg, S64) => unary(|a| _mm512_sub_epi64(zero(), a)),
        Op::Compare(relation, element) => specialised!(relation, RELATION: Relation = [Eq, Ne, Lt, Le, Gt, Ge] => {
            const CODE: i32 = [0, 4, 1, 2, 6, 5][RELATION as usize];
            let lane = element.width();
            match element {
                S8 => comparison(lane, |a, b| _mm512_cmp_epi8_mask::<CODE>(a, b)),
                U8 => comparison(lane, |a, b| _mm512_cmp_epu8_mask::<CODE>(a, b)),
                S16 => comparison(lane, |a, b| _mm512_cmp_epi16_mask::<CODE>(a, b).into()),
                U16 => comparison(lane, |a, b| _mm512_cmp_epu16_mask::<CODE>(a, b).into()),
                S32 => comparison(lane, |a, b| _mm512_cmp_epi32_mask::<CODE>(a, b).into()),
                U32 => comparison(lane, |a, b| _mm512_cmp_epu32_mask::<CODE>(a, b).into()),
                S64 => comparison(lane, |a, b| _mm512_cmp_epi64_mask::<CODE>(a, b).into()),
                U64 => comparison(lane, |a, b| _mm512_cmp_epu64_mask::<CODE>(a, b).into()),
                F16 | Bf16 => comparison(lane, |a, b| _mm512_cmp_epi16_mask::<CODE>(signed(a), signed(b)).into()),
                _ => return None,
            }
        }),
        _ => return None,
    })
}

/// 16-bit floats as integers that sort alike, with one zero.
#[inline(always)]
unsafe fn signed(x: Slice) -> Slice {
    _mm512_mask_sub_epi16(x, _mm512_movepi16_mask(x), halves(0x8000), x)
}

#[rustfmt::skip]
#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
unsafe fn arithmetic(op: vfjit::ir::BinaryOp, e: vfjit::Element) -> Option<Twin> {
    Some(match (op, e) {
        (Add, _) => by_width!(e, |a, b| binary: _mm512_add_epi8 _mm512_add_epi16 _mm512_add_epi32 _mm512_add_epi64),
        (Sub, _) => by_width!(e, |a, b| binary: _mm512_sub_epi8 _mm512_sub_epi16 _mm512_sub_epi32 _mm512_sub_epi64),
        (Min, S8 | S16 | S32 | S64) =>
            by_width!(e, |a, b| binary: _mm512_min_epi8 _mm512_min_epi16 _mm512_min_epi32 _mm512_min_epi64),
        (Max, S8 | S16 | S32 | S64) =>
            by_width!(e, |a, b| binary: _mm512_max_epi8 _mm512_max_epi16 _mm512_max_epi32 _mm512_max_epi64),
        (Min, _) => by_width!(e, |a, b| binary: _mm512_min_epu8 _mm512_min_epu16 _mm512_min_epu32 _mm512_min_epu64),
        (Max, _) => by_width!(e, |a, b| binary: _mm512_max_epu8 _mm512_max_epu16 _mm512_max_epu32 _mm512_max_epu64),
        (AddSaturating, S8 | S16) => by_width!(e, |a, b| binary: _mm512_adds_epi8 _mm512_adds_epi16),
        (AddSaturating, U8 | U16) => by_width!(e, |a, b| binary: _mm512_adds_epu8 _mm512_adds_epu16),
        (SubSaturating, S8 | S16) => by_width!(e, |a, b| binary: _mm512_subs_epi8 _mm512_subs_epi16),
        (SubSaturating, U8 | U16) => by_width!(e, |a, b| binary: _mm512_subs_epu8 _mm512_subs_epu16),
        (And, _) => binary(|a, b| _mm512_and_si512(a, b)),
        (Or, _) => binary(|a, b| _mm512_or_si512(a, b)),
        (Xor, _) => binary(|a, b| _mm512_xor_si512(a, b)),
        (Mul, S16 | U16) => binary(|a, b| _mm512_mullo_epi16(a, b)),
        (Mul, S32 | U32) => binary(|a, b| _mm512_mullo_epi32(a, b)),
        (Mul, S64 | U64) => binary(|a, b| _mm512_mullo_epi64(a, b)),
        (MulHigh, S32) => high_halves(|a, b| _mm512_mul_epi32(a, b)),
        (MulHigh, U32) => high_halves(|a, b| _mm512_mul_epu32(a, b)),
        (Shl, U8) => binary(|a, n| shifted_bytes(a, n)),
        (Shl, U16) => binary(|a, n| _mm512_sllv_epi16(a, n)),
        (Shl, U32) => binary(|a, n| _mm512_sllv_epi32(a, n)),
        (Shl, U64) => binary(|a, n| _mm512_sllv_epi64(a, n)),
        (Shl, S8) => binary(|a, n| {
            let shifted = merged(_mm512_set1_epi8(i8::MIN), a, shifted_bytes(a, n));
            _mm512_maskz_mov_epi8(_mm512_cmplt_epu8_mask(n, _mm512_set1_epi8(8)), shifted)
        }),
        (Shl, S16) => binary(|a, n| {
            let shifted = merged(halves(0x8000), a, _mm512_sllv_epi16(a, n));
            _mm512_maskz_mov_epi16(_mm512_cmplt_epu16_mask(n, halves(16)), shifted)
        }),
        (Shl, S32) => binary(|a, n| {
            let shifted = merged(words(i32::MIN), a, _mm512_sllv_epi32(a, n));
            _mm512_maskz_mov_epi32(_mm512_cmplt_epu32_mask(n, words(32)), shifted)
        }),
        (Shl, S64) => binary(|a, n| {
            let shifted = merged(_mm512_set1_epi64(i64::MIN), a, _mm512_sllv_epi64(a, n));
            _mm512_maskz_mov_epi64(_mm512_cmplt_epu64_mask(n, _mm512_set1_epi64(64)), shifted)
        }),
        (Shr, U8) => binary(|a, n| {
            let even = _mm512_srlv_epi16(even_bytes(a), even_bytes(n));
            merged(halves(0xFF), even, _mm512_srlv_epi16(a, _mm512_srli_epi16::<8>(n)))
        }),
        (Shr, S8) => binary(|a, n| {
            let even = _mm512_srli_epi16::<8>(_mm512_srav_epi16(_mm512_slli_epi16::<8>(a), even_bytes(n)));
            merged(halves(0xFF), even, _mm512_srav_epi16(a, _mm512_srli_epi16::<8>(n)))
        }),
        (Shr, U16) => binary(|a, n| _mm512_srlv_epi16(a, n)),
        (Shr, U32) => binary(|a, n| _mm512_srlv_epi32(a, n)),
        (Shr, U64) => binary(|a, n| _mm512_srlv_epi64(a, n)),
        (Shr, S16) => binary(|a, n| _mm512_srav_epi16(a, n)),
        (Shr, S32) => binary(|a, n| _mm512_srav_epi32(a, n)),
        (Shr, S64) => binary(|a, n| _mm512_srav_epi64(a, n)),
        (Div, S16) => divide_halves(|x| _mm512_cvtepi16_epi32(x)),
        (Div, U16) => divide_halves(|x| _mm512_cvtepu16_epi32(x)),
        (Div, S32) => divide_words(|x| _mm512_cvtepi32_pd(x), |x| _mm512_cvttpd_epi32(x)),
        (Div, U32) => divide_words(|x| _mm512_cvtepu32_pd(x), |x| _mm512_cvttpd_epu32(x)),
        (Div, S64) => divide_longs(|a, b| (a as i64).wrapping_div(b as i64) as u64),
        (Div, U64) => divide_longs(|a, b| a / b),
        _ => return None,
    })
}

#[inline(always)]
unsafe fn even_bytes(x: Slice) -> Slice {
    _mm512_and_si512(x, halves(0xFF))
}

#[inline(always)]
unsafe fn shifted_bytes(a: Slice, counts: Slice) -> Slice {
    let odd = _mm512_sllv_epi16(_mm512_and_si512(a, halves(0xFF00)), _mm512_srli_epi16::<8>(counts));
    merged(halves(0xFF), _mm512_sllv_epi16(a, even_bytes(counts)), odd)
}

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
unsafe fn high_halves(product: impl Fn(Slice, Slice) -> Slice + 'static) -> Twin {
    binary(move |a, b| {
        let odd = product(_mm512_srli_epi64::<32>(a), _mm512_srli_epi64::<32>(b));
        _mm512_mask_shuffle_epi32::<0xF5>(odd, 0x5555, product(a, b))
    })
}

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
unsafe fn divide_halves(widen: impl Fn(__m256i) -> Slice + 'static) -> Twin {
    each_round(move |r| {
        for part in 0..8 {
            let (a, b) = (widen(*r.address::<__m256i>(0).add(part)), widen(*r.address::<__m256i>(1).add(part)));
            let quotient = _mm512_div_ps(_mm512_cvtepi32_ps(a), _mm512_cvtepi32_ps(b));
            let whole = _mm512_mask_cvttps_epi32(words(-1), _mm512_test_epi32_mask(b, b), quotient);
            *r.target::<__m256i>(0).add(part) = _mm512_cvtepi32_epi16(whole);
        }
    })
}

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
unsafe fn divide_words(
    widen: impl Fn(__m256i) -> __m512d + 'static,
    truncate: impl Fn(__m512d) -> __m256i + 'static,
) -> Twin {
    each_round(move |r| {
        for part in 0..8 {
            let (a, b) = (*r.address::<__m256i>(0).add(part), *r.address::<__m256i>(1).add(part));
            let by_zero = _mm256_cmpeq_epi32(b, _mm256_setzero_si256());
            *r.target::<__m256i>(0).add(part) = _mm256_or_si256(truncate(_mm512_div_pd(widen(a), widen(b))), by_zero);
        }
    })
}

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
unsafe fn divide_longs(divide: impl Fn(u64, u64) -> u64 + 'static) -> Twin {
    each_round(move |r| {
        for lane in 0..32 {
            let (a, b) = (*r.address::<u64>(0).add(lane), *r.address::<u64>(1).add(lane));
            *r.target::<u64>(0).add(lane) = if b == 0 { u64::MAX } else { divide(a, b) };
        }
    })
}
