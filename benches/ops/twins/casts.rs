//! Casts. One with a float on either side passes through `f32`.

use vfjit::Element::{self, *};
use vfjit::ir::Rounding::{self, *};
use vfjit::ir::{Overflow, Width};

use super::floats::{TRUNC, all, control, nearest_upper_half, pushed_away};
use super::small_floats::{self, Hif8Tables};
use super::*;

/// A call of an intrinsic that takes a rounding as its immediate.
macro_rules! rounded {
    ($rounding:expr, $instruction:ident($x:expr)) => {
        match $rounding {
            Floor => $instruction::<{ control(Floor) }>($x),
            Ceil => $instruction::<{ control(Ceil) }>($x),
            Trunc => $instruction::<TRUNC>($x),
            _ => $instruction::<{ control(Even) }>($x),
        }
    };
}

/// Each row is the pairs that have the same roundings and overflows.
macro_rules! through_f32 {
    ($op:expr; $($($from:ident $to:ident),+: $roundings:tt $overflows:tt;)+) => {{
        let Op::Cast(from, to, rounding, overflow) = $op else { return None };
        match (from, to) {
            $($(($from, $to) => specialised!(rounding, ROUNDING: Rounding = $roundings => {
                specialised!(overflow, OVERFLOW: Overflow = $overflows => {
                    let tables = Hif8Tables::new();
                    each_round(move |r| {
                        let saturates = OVERFLOW != Overflow::Plain;
                        Cast { from: $from, to: $to, rounding: ROUNDING, saturates, tables: &tables }.apply(r)
                    })
                })
            }),)+)+
            _ => return None,
        }
    }};
}

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
pub unsafe fn twin(op: Op) -> Option<Twin> {
    let Op::Cast(from, to, rounding, overflow) = op else { return None };
    let saturates = overflow != Overflow::Plain;
    Some(match (from, to) {
        (U8, U16) => unary(|x| _mm512_and_si512(x, halves(0xFF))),
        (S16 | U16, U8) if !saturates => unary(|x| _mm512_and_si512(x, halves(0xFF))),
        (U8, U32) => unary(|x| _mm512_and_si512(x, words(0xFF))),
        (S32 | U32, U8) if !saturates => unary(|x| _mm512_and_si512(x, words(0xFF))),
        (U16, U32) => unary(|x| _mm512_and_si512(x, words(0xFFFF))),
        (S32 | U32, S16 | U16) if !saturates => unary(|x| _mm512_and_si512(x, words(0xFFFF))),
        (S8, S16) => unary(|x| _mm512_srai_epi16::<8>(_mm512_slli_epi16::<8>(x))),
        (S8, S32) => unary(|x| _mm512_srai_epi32::<24>(_mm512_slli_epi32::<24>(x))),
        (S16, S32) => unary(|x| _mm512_srai_epi32::<16>(_mm512_slli_epi32::<16>(x))),
        (S32, S64) => unary(|x| _mm512_srai_epi64::<32>(_mm512_slli_epi64::<32>(x))),
        (U32, U16) => unary(|x| _mm512_min_epu32(x, words(0xFFFF))),
        (S32, U8) => unary(|x| _mm512_min_epi32(_mm512_max_epi32(x, zero()), words(0xFF))),
        (S64, S32) if !saturates => unary(|x| _mm512_maskz_mov_epi32(0x5555, x)),
        (S64, S32) => unary(|x| _mm512_cvtepu32_epi64(_mm512_cvtsepi64_epi32(x))),
        (E8m0, Bf16) => unary(|x| _mm512_slli_epi16::<7>(_mm512_and_si512(x, halves(0xFF)))),
        (Bf16, E8m0) => unary(|x| _mm512_and_si512(_mm512_srli_epi16::<7>(x), halves(0xFF))),
        (S4 | E2m1 | E1m2, F16 | Bf16) => small_floats::out_of_nibbles(from, to)?,
        (Bf16, E2m1 | E1m2) => small_floats::into_nibbles(to, rounding)?,
        (S64, F32) => specialised!(rounding, ROUNDING: Rounding = [Even, Floor, Ceil, Trunc] => {
            unary(|x| _mm512_cvtepu32_epi64(_mm256_castps_si256(rounded!(ROUNDING, _mm512_cvt_roundepi64_ps(x)))))
        }),
        (F32, S64) if !saturates => specialised!(rounding, ROUNDING: Rounding = [Even, Floor, Ceil, Trunc] => {
            unary(|x| rounded!(ROUNDING, _mm512_cvt_roundps_epi64(_mm256_castsi256_ps(_mm512_cvtepi64_epi32(x)))))
        }),
        _ => through_f32! { op;
            F16 F32, Bf16 F32, E4m3 F32, E5m2 F32, Hif8 F32, S16 F32, S8 F16, U8 F16: [Even] [Plain];
            S16 F16, S32 F32, F16 Bf16: [Even, Away, Floor, Ceil, Trunc] [Plain];
            F16 S32: [Even, Away, Floor, Ceil, Trunc] [Saturate];
            F16 S4, F16 S8, F16 U8, F16 S16, Bf16 F16, Bf16 S32, F32 S16, F32 S32, F32 Bf16:
                [Even, Away, Floor, Ceil, Trunc] [Plain, Saturate];
            F32 F16: [Even, Away, Floor, Ceil, Trunc, Odd] [Plain, Saturate];
            F32 E4m3, F32 E5m2: [Even] [Plain, Saturate, SaturateKeepingNan];
            F32 Hif8, F16 Hif8: [Away, Hybrid] [Plain, Saturate];
        },
    })
}

/// Its choices are constants wherever it is used, so the branches on them fold.
#[derive(Clone, Copy)]
struct Cast<'a> {
    from: Element,
    to: Element,
    rounding: Rounding,
    saturates: bool,
    tables: &'a Hif8Tables,
}

impl Cast<'_> {
    #[inline(always)]
    unsafe fn apply(self, r: Round) {
        for s in 0..4 {
            let (source, target) = (r.address::<__m256i>(0).add(2 * s), r.target::<__m256i>(0).add(2 * s));
            if self.from.width().max(self.to.width()) == Width::B32 {
                store(target, self.code(self.value(load(source))));
                continue;
            }
            let (low, high) = (self.dense_value(*source), self.dense_value(*source.add(1)));
            if self.to == F16 {
                (*target, *target.add(1)) = (self.half(low), self.half(high));
                continue;
            }
            if self.saturates && matches!(self.to, S8 | U8) {
                let wholes = _mm512_packs_epi32(self.whole(low), self.whole(high));
                let codes = if self.to == S8 {
                    _mm512_packs_epi16(wholes, zero())
                } else {
                    _mm512_packus_epi16(wholes, zero())
                };
                let places = lanes!(u8, |i| if i % 2 == 1 { 8 } else { i / 8 % 4 * 16 + i / 32 * 4 + i / 2 % 4 });
                store(target, _mm512_permutexvar_epi8(places, codes));
                continue;
            }
            let codes = _mm512_permutex2var_epi16(self.code(low), lanes!(u16, |i| 2 * i), self.code(high));
            store(target, if self.to == S4 { _mm512_madd_epi16(codes, words(0x10_0001)) } else { codes });
        }
    }

    /// Of lanes of 16 bits.
    #[inline(always)]
    unsafe fn dense_value(self, x: __m256i) -> __m512 {
        match self.from {
            F16 => _mm512_cvtph_ps(x),
            S16 => _mm512_cvtepi32_ps(_mm512_cvtepi16_epi32(x)),
            _ => self.value(_mm512_cvtepu16_epi32(x)),
        }
    }

    /// Of the low bits of lanes of 32.
    #[inline(always)]
    unsafe fn value(self, x: Slice) -> __m512 {
        let top_byte = _mm512_slli_epi32::<24>(x);
        match self.from {
            F16 => _mm512_cvtph_ps(_mm512_cvtepi32_epi16(x)),
            Bf16 => as_floats(_mm512_slli_epi32::<16>(x)),
            E4m3 => small_floats::rebiased(_mm512_srai_epi32::<4>(top_byte), 4),
            E5m2 => small_floats::rebiased(_mm512_srai_epi32::<3>(top_byte), 5),
            Hif8 => self.tables.value(x),
            U8 => _mm512_cvtepi32_ps(_mm512_and_si512(x, words(0xFF))),
            S8 => _mm512_cvtepi32_ps(_mm512_srai_epi32::<24>(top_byte)),
            S16 => _mm512_cvtepi32_ps(_mm512_srai_epi32::<16>(_mm512_slli_epi32::<16>(x))),
            S32 if self.rounding == Away => {
                let magnitude = _mm512_abs_epi32(x);
                let half_place = _mm512_srlv_epi32(words(0x80), _mm512_lzcnt_epi32(magnitude));
                let rounded = _mm512_cvt_roundepu32_ps::<TRUNC>(_mm512_add_epi32(magnitude, half_place));
                as_floats(merged(words(i32::MIN), x, as_bits(rounded)))
            }
            S32 => rounded!(self.rounding, _mm512_cvt_roundepi32_ps(x)),
            _ => as_floats(x),
        }
    }

    /// In the low bits of lanes of 32, with zeros above.
    #[inline(always)]
    unsafe fn code(self, x: __m512) -> Slice {
        match self.to {
            F32 => as_bits(x),
            F16 => _mm512_cvtepu16_epi32(self.half(x)),
            Bf16 => _mm512_srli_epi32::<16>(self.upper_half(x)),
            E4m3 => small_floats::nearest(x, 3, if self.saturates { 448.0 } else { 480.0 }),
            E5m2 => small_floats::nearest(x, 2, if self.saturates { 57344.0 } else { 65536.0 }),
            Hif8 => self.tables.code(x, self.from, self.rounding, self.saturates),
            S4 => _mm512_and_si512(self.whole(self.clamped(x, -8.0, 7.0)), words(0xF)),
            S8 | U8 => _mm512_and_si512(self.whole(x), words(0xFF)),
            S16 => _mm512_and_si512(self.whole(self.clamped(x, -32768.0, 32767.0)), words(0xFFFF)),
            _ if self.saturates && self.from != F16 => {
                _mm512_mask_mov_epi32(words(i32::MAX), _mm512_cmplt_ps_mask(x, all(2_147_483_648.0)), self.whole(x))
            }
            _ => self.whole(x),
        }
    }

    #[inline(always)]
    unsafe fn clamped(self, x: __m512, least: f32, greatest: f32) -> __m512 {
        if self.saturates { _mm512_min_ps(_mm512_max_ps(x, all(least)), all(greatest)) } else { x }
    }

    #[inline(always)]
    unsafe fn whole(self, x: __m512) -> Slice {
        match self.rounding {
            Away => _mm512_cvttps_epi32(pushed_away(x)),
            rounding => rounded!(rounding, _mm512_cvt_roundps_epi32(x)),
        }
    }

    #[inline(always)]
    unsafe fn half(self, x: __m512) -> __m256i {
        let x = self.clamped(x, -65504.0, 65504.0);
        match self.rounding {
            // With its last bit set, a tie is just past one.
            Away => _mm512_cvtps_ph::<0>(as_floats(_mm512_or_si512(as_bits(x), words(1)))),
            Floor => _mm512_cvtps_ph::<_MM_FROUND_TO_NEG_INF>(x),
            Ceil => _mm512_cvtps_ph::<_MM_FROUND_TO_POS_INF>(x),
            Trunc => _mm512_cvtps_ph::<_MM_FROUND_TO_ZERO>(x),
            Odd => {
                let (below, above) =
                    (_mm512_cvtps_ph::<_MM_FROUND_TO_NEG_INF>(x), _mm512_cvtps_ph::<_MM_FROUND_TO_POS_INF>(x));
                _mm256_mask_mov_epi16(above, _mm256_test_epi16_mask(below, _mm256_set1_epi16(1)), below)
            }
            _ => _mm512_cvtps_ph::<0>(x),
        }
    }

    #[inline(always)]
    unsafe fn upper_half(self, x: __m512) -> Slice {
        let x = self.clamped(x, f32::from_bits(0xFF7F_0000), f32::from_bits(0x7F7F_0000));
        let (bits, is_negative) = (as_bits(x), _mm512_movepi32_mask(as_bits(x)));
        match self.rounding {
            Even => nearest_upper_half(x),
            Away => _mm512_add_epi32(bits, words(0x8000)),
            Floor => _mm512_mask_add_epi32(bits, is_negative, bits, words(0xFFFF)),
            Ceil => _mm512_mask_add_epi32(bits, !is_negative, bits, words(0xFFFF)),
            _ => bits,
        }
    }
}
