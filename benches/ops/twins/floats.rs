//! Float arithmetic. A 16-bit float is computed in `f32`.

use std::f32::consts::{LN_2, LOG2_E};

use vfjit::Element::{self, Bf16, F16, F32};
use vfjit::ir::BinaryOp::*;
use vfjit::ir::UnaryOp::*;
use vfjit::ir::{Relation, Rounding};

use super::*;

/// The immediate for a rounding that x86 has.
pub const fn control(rounding: Rounding) -> i32 {
    _MM_FROUND_NO_EXC
        | match rounding {
            Rounding::Floor => _MM_FROUND_TO_NEG_INF,
            Rounding::Ceil => _MM_FROUND_TO_POS_INF,
            Rounding::Trunc => _MM_FROUND_TO_ZERO,
            _ => _MM_FROUND_TO_NEAREST_INT,
        }
}

pub const TRUNC: i32 = control(Rounding::Trunc);

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
pub unsafe fn twin(op: Op) -> Option<Twin> {
    Some(match op {
        Op::Binary(Add, element) => in_f32(element, |[a, b]| _mm512_add_ps(a, b))?,
        Op::Binary(Sub, element) => in_f32(element, |[a, b]| _mm512_sub_ps(a, b))?,
        Op::Binary(Mul, element) => in_f32(element, |[a, b]| _mm512_mul_ps(a, b))?,
        Op::Binary(Div, element) => in_f32(element, |[a, b]| _mm512_div_ps(a, b))?,
        Op::Binary(Min, F32) => binary(|a, b| least(a, b)),
        Op::Binary(Max, F32) => binary(|a, b| greatest(a, b)),
        // As signed integers, floats sort rightly unless both are negative.
        Op::Binary(Min, F16 | Bf16) => {
            binary(|a, b| _mm512_mask_max_epi16(_mm512_min_epi16(a, b), both_negative(a, b), a, b))
        }
        Op::Binary(Max, F16 | Bf16) => {
            binary(|a, b| _mm512_mask_min_epi16(_mm512_max_epi16(a, b), both_negative(a, b), a, b))
        }
        Op::Unary(Abs, F32) => unary(|a| _mm512_and_si512(a, words(i32::MAX))),
        Op::Unary(Abs, F16) => unary(|a| _mm512_and_si512(a, halves(0x7FFF))),
        Op::Unary(Neg, F32) => unary(|a| _mm512_xor_si512(a, words(i32::MIN))),
        Op::Unary(Neg, F16) => unary(|a| _mm512_xor_si512(a, halves(0x8000))),
        Op::Unary(Flush, F32) => {
            unary(|a| _mm512_mask_and_epi32(a, _mm512_testn_epi32_mask(a, words(0x7F80_0000)), a, words(i32::MIN)))
        }
        Op::Unary(Flush, F16) => unary(|a| {
            _mm512_mask_mov_epi16(a, _mm512_testn_epi16_mask(a, halves(0x7C00)), _mm512_and_si512(a, halves(0x8000)))
        }),
        Op::Unary(Sqrt, element) => in_f32(element, |[a]| _mm512_sqrt_ps(a))?,
        Op::Unary(Exp, F32) => in_f32(F32, |[x]| exp(_mm512_max_ps(all(-104.0), x)))?,
        Op::Unary(ExpFlushing, F32) => {
            in_f32(F32, |[x]| _mm512_maskz_mov_ps(_mm512_cmpnlt_ps_mask(x, all(-87.336_54)), exp(x)))?
        }
        Op::Unary(Exp, F16) => in_f32(F16, |[x]| {
            let power = _mm512_mul_ps(x, all(LOG2_E));
            let fraction = _mm512_reduce_ps::<{ control(Rounding::Floor) }>(power);
            _mm512_scalef_ps(polynomial(fraction, [0.077_067, 0.227_645, 0.695_117, 1.0]), power)
        })?,
        Op::Unary(Ln, F32) => in_f32(F32, |[x]| ln(x, LN_SERIES))?,
        Op::Unary(Ln, F16) => in_f32(F16, |[x]| ln(x, [0.2238, -0.2751, 0.3323, -0.4993]))?,
        Op::Fma(F32) => in_f32(F32, |[a, b, c]| _mm512_fmadd_ps(a, b, c))?,
        // Of the two neighbours of an inexact sum, the odd one can be rounded again.
        Op::Fma(element) => in_f32(element, |[a, b, c]| {
            let below = _mm512_fmadd_round_ps::<{ control(Rounding::Floor) }>(a, b, c);
            let above = _mm512_fmadd_round_ps::<{ control(Rounding::Ceil) }>(a, b, c);
            _mm512_mask_mov_ps(above, _mm512_test_epi32_mask(as_bits(below), words(1)), below)
        })?,
        Op::Round(element, Rounding::Away) => in_f32(element, |[x]| _mm512_roundscale_ps::<TRUNC>(pushed_away(x)))?,
        Op::Round(element, rounding) => specialised!(rounding, ROUNDING: Rounding = [Even, Floor, Ceil, Trunc] => {
            in_f32(element, |[x]| _mm512_roundscale_ps::<{ control(ROUNDING) }>(x))?
        }),
        Op::Compare(relation, F32) => specialised!(relation, RELATION: Relation = [Eq, Ne, Lt, Le, Gt, Ge] => {
            const CODE: i32 = [_CMP_EQ_OQ, _CMP_NEQ_UQ, _CMP_LT_OQ, _CMP_LE_OQ, _CMP_GT_OQ, _CMP_GE_OQ][RELATION as usize];
            comparison(Width::B32, |a, b| _mm512_cmp_ps_mask::<CODE>(as_floats(a), as_floats(b)).into())
        }),
        _ => return None,
    })
}

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
unsafe fn in_f32<const N: usize>(element: Element, op: impl Fn([__m512; N]) -> __m512 + 'static) -> Option<Twin> {
    Some(match element {
        F32 => each_round(move |r| r.put(0, |s| as_bits(op(each(|k| as_floats(r.slice(k, s))))))),
        F16 => each_round(move |r| {
            for part in 0..8 {
                let result = op(each(|k| _mm512_cvtph_ps(*r.address::<__m256i>(k).add(part))));
                *r.target::<__m256i>(0).add(part) = _mm512_cvtps_ph::<0>(result);
            }
        }),
        Bf16 => each_round(move |r| {
            r.put(0, |s| {
                let even = op(each(|k| as_floats(_mm512_slli_epi32::<16>(r.slice(k, s)))));
                let odd = op(each(|k| as_floats(_mm512_and_si512(r.slice(k, s), words(!0xFFFF)))));
                merged(words(0xFFFF), _mm512_srli_epi32::<16>(nearest_upper_half(even)), nearest_upper_half(odd))
            })
        }),
        _ => return None,
    })
}

#[inline(always)]
unsafe fn each<const N: usize>(operand: impl Fn(usize) -> __m512) -> [__m512; N] {
    let mut operands = [all(0.0); N];
    for (place, slot) in operands.iter_mut().enumerate() {
        *slot = operand(place);
    }
    operands
}

#[inline(always)]
pub unsafe fn all(number: f32) -> __m512 {
    _mm512_set1_ps(number)
}

/// With `bf16`s in the upper halves. The host's own conversion would flush subnormals.
#[inline(always)]
pub unsafe fn nearest_upper_half(x: __m512) -> Slice {
    let (bits, is_odd) = (as_bits(x), _mm512_test_epi32_mask(as_bits(x), words(0x1_0000)));
    _mm512_mask_add_epi32(_mm512_add_epi32(bits, words(0x7FFF)), is_odd, bits, words(0x8000))
}

/// So far from zero that truncating it rounds `x` with ties away.
#[inline(always)]
pub unsafe fn pushed_away(x: __m512) -> __m512 {
    _mm512_add_ps(x, as_floats(merged(words(i32::MIN), as_bits(x), as_bits(all(0.5f32.next_down())))))
}

/// Of `f32`s, with -0 below +0.
#[inline(always)]
pub unsafe fn least(a: Slice, b: Slice) -> Slice {
    as_bits(_mm512_range_ps::<0b0100>(as_floats(a), as_floats(b)))
}

#[inline(always)]
pub unsafe fn greatest(a: Slice, b: Slice) -> Slice {
    as_bits(_mm512_range_ps::<0b0101>(as_floats(a), as_floats(b)))
}

#[inline(always)]
unsafe fn both_negative(a: Slice, b: Slice) -> u32 {
    _mm512_movepi16_mask(_mm512_and_si512(a, b))
}

#[inline(always)]
unsafe fn polynomial<const N: usize>(x: __m512, coefficients: [f32; N]) -> __m512 {
    let mut sum = all(coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = _mm512_fmadd_ps(sum, x, all(coefficient));
    }
    sum
}

#[inline(always)]
unsafe fn exp(x: __m512) -> __m512 {
    const SERIES: [f32; 7] = [1.378_870_6e-3, 8.368_683e-3, 4.166_89e-2, 0.166_665_21, 0.499_999_9, 1.0, 1.0];
    let x = _mm512_min_ps(all(89.0), x);
    let n = _mm512_roundscale_ps::<0>(_mm512_mul_ps(x, all(LOG2_E)));
    let rest = _mm512_fmadd_ps(n, all(-1.428_606_8e-6), _mm512_fmadd_ps(n, all(-0.693_145_75), x));
    _mm512_scalef_ps(polynomial(rest, SERIES), n)
}

#[rustfmt::skip]
const LN_SERIES: [f32; 9] = [
    -0.128_826_05, 0.139_867_07, -0.121_864_68, 0.140_053_4, -0.166_803_17, 0.200_104_45, -0.249_998_02, 0.333_332_15, -0.5,
];

#[inline(always)]
unsafe fn ln<const N: usize>(x: __m512, series: [f32; N]) -> __m512 {
    let (mantissa, n) = (_mm512_getmant_ps::<_MM_MANT_NORM_1_2, _MM_MANT_SIGN_NAN>(x), _mm512_getexp_ps(x));
    let is_high = _mm512_cmpnlt_ps_mask(mantissa, all(4.0 / 3.0));
    let m = _mm512_sub_ps(_mm512_mask_mul_ps(mantissa, is_high, mantissa, all(0.5)), all(1.0));
    let of_mantissa = _mm512_fmadd_ps(polynomial(m, series), _mm512_mul_ps(m, m), m);
    _mm512_fmadd_ps(_mm512_mask_add_ps(n, is_high, n, all(1.0)), all(LN_2), of_mantissa)
}
