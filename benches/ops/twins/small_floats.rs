//! Casts to and from the formats of 8 bits and of 4.

use vfjit::Element;
use vfjit::ir::Rounding;

use super::floats::all;
use super::*;

/// The value of a code whose sign and fraction are where `f32` has them.
#[inline(always)]
pub unsafe fn rebiased(spread: Slice, exponent_bits: u32) -> __m512 {
    let fields = _mm512_and_si512(spread, words(i32::MIN | ((1 << (23 + exponent_bits)) - 1)));
    _mm512_mul_ps(as_floats(fields), as_floats(words((255 - (1 << (exponent_bits - 1))) << 23)))
}

/// The nearest code of 8 bits, up to that of `limit`. Adding a power of two that is great enough does the rounding.
#[inline(always)]
pub unsafe fn nearest(x: __m512, fraction_bits: i32, limit: f32) -> Slice {
    let (least_normal, dropped) = ((129 - (64 >> fraction_bits)) << 23, 23 - fraction_bits);
    let magnitude = _mm512_min_ps(_mm512_abs_ps(x), all(limit));
    let power = _mm512_max_epi32(_mm512_and_si512(as_bits(magnitude), words(0x7F80_0000)), words(least_normal));
    let places = _mm512_add_ps(magnitude, as_floats(_mm512_add_epi32(power, words(dropped << 23))));
    let field = _mm512_srlv_epi32(_mm512_sub_epi32(power, words(least_normal)), words(dropped));
    merged(words(0x7F), _mm512_add_epi32(as_bits(places), field), _mm512_srli_epi32::<24>(as_bits(x)))
}

pub struct Hif8Tables {
    /// The low and the high byte of each magnitude as a `bf16`.
    values: [[Slice; 2]; 2],
    /// By the exponent field of an `f32`, modulo 64: how many bits are dropped, and the code of its power of two.
    dropped: Slice,
    powers: Slice,
}

impl Hif8Tables {
    pub unsafe fn new() -> Hif8Tables {
        let format = Element::Hif8.lane_format().expect("it is a float");
        let byte = |code: usize, byte| (format.to_f64(code as u64) as f32).to_le_bytes()[byte] as usize;
        let power = |field: usize| (field as i32 + 32) % 64 - 31;
        let dropped = |power: i32| match power.abs() {
            0..=3 => 20,
            4..=7 => 21,
            size if size < 16 || power > 0 => 22,
            size => size.max(22) as usize + 1,
        };
        Hif8Tables {
            values: [2, 3].map(|place| [0, 64].map(|first| bytes(|code| byte(first + code, place)))),
            dropped: bytes(|field| dropped(power(field))),
            powers: bytes(|field| format.nearest(2f64.powi(power(field))) as usize),
        }
    }

    #[inline(always)]
    pub unsafe fn value(&self, x: Slice) -> __m512 {
        let ([low, high], codes) = (self.values, _mm512_shuffle_epi8(x, lanes!(u8, |i| i & 12)));
        let low = _mm512_maskz_permutex2var_epi8(0x4444_4444_4444_4444, low[0], codes, low[1]);
        let high = _mm512_permutex2var_epi8(high[0], codes, high[1]);
        as_floats(merged(words(i32::MIN), codes, merged(words(0xFF_FFFF), low, high)))
    }

    #[inline(always)]
    pub unsafe fn code(&self, x: __m512, from: Element, rounding: Rounding, saturates: bool) -> Slice {
        const LOW_BYTES: u64 = 0x1111_1111_1111_1111;
        let (bits, limit) = (as_bits(x), if saturates { 32768.0 } else { 49152.0 });
        let magnitude = as_bits(_mm512_min_ps(_mm512_max_ps(_mm512_abs_ps(x), all(2f32.powi(-25))), all(65536.0)));
        let dropped = _mm512_maskz_permutexvar_epi8(LOW_BYTES, _mm512_srli_epi32::<23>(magnitude), self.dropped);
        // What is added before truncating, in units of 2^-14 of the last place.
        let mut push = words(0x2000);
        if rounding == Rounding::Hybrid {
            let threshold = match from {
                Element::F32 => _mm512_and_si512(bits, words(0x3FFF)),
                _ => merged(words(0x2000), bits, words(0x1000)),
            };
            let is_hybrid = _mm512_cmplt_epu32_mask(_mm512_sub_epi32(dropped, words(21)), words(4));
            push = _mm512_mask_sub_epi32(push, is_hybrid, words(0x4000), threshold);
        }
        let significand = merged(words(0x7F_FFFF), magnitude, words(0x80_0000));
        let pushed = _mm512_add_epi32(significand, _mm512_sllv_epi32(push, _mm512_sub_epi32(dropped, words(14))));
        let kept = _mm512_and_si512(pushed, _mm512_sllv_epi32(words(-1), dropped));
        let rounded = _mm512_add_epi32(_mm512_sub_epi32(magnitude, significand), kept);
        let rounded = _mm512_min_epi32(rounded, as_bits(all(limit)));
        let power = _mm512_maskz_permutexvar_epi8(LOW_BYTES, _mm512_srli_epi32::<23>(rounded), self.powers);
        let code = _mm512_add_epi32(power, _mm512_srlv_epi32(_mm512_and_si512(rounded, words(0x7F_FFFF)), dropped));
        let signed = merged(words(0x7F), code, _mm512_srli_epi32::<24>(bits));
        _mm512_maskz_mov_epi32(_mm512_test_epi32_mask(code, code), signed)
    }
}

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
pub unsafe fn out_of_nibbles(from: Element, to: Element) -> Option<Twin> {
    let value = |code: u64| from.lane_format().map_or(((code as i64) << 60 >> 60) as f64, |from| from.to_f64(code));
    let to = to.format()?;
    let table = bytes(|at| to.nearest(value(at as u64 / 2 % 16)).to_le_bytes()[at % 2].into());
    Some(unary(move |x| _mm512_permutexvar_epi16(merged(words(0xFFFF), x, _mm512_slli_epi32::<12>(x)), table)))
}

/// From `bf16`, by a table of magnitudes. Its key is the exponent, three bits of fraction, and whether any others are set.
#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
pub unsafe fn into_nibbles(to: Element, rounding: Rounding) -> Option<Twin> {
    const LEAST: u16 = 0x3D80;
    let (from, to) = (Element::Bf16.format()?, to.lane_format()?);
    let code = |key: usize, rounding| {
        let x = from.to_f64(u64::from(LEAST) + key as u64 / 2 * 16 + key as u64 % 2).min(to.to_f64(7));
        match rounding {
            Rounding::Even => to.nearest(x) as usize,
            Rounding::Away => to.nearest(x.next_up()) as usize,
            Rounding::Ceil => (0..8).filter(|&code| to.to_f64(code) < x).count(),
            _ => (1..8).filter(|&code| to.to_f64(code) <= x).count(),
        }
    };
    let table = |rounding| [0, 64].map(|first| bytes(|key| code(first + key, rounding)));
    let upward = table(Rounding::Ceil);
    let usual = table(if rounding == Rounding::Ceil { Rounding::Trunc } else { rounding });
    let cast = move |x: Slice, goes_up: u32| {
        let above = _mm512_subs_epu16(_mm512_and_si512(x, halves(0x7FFF)), halves(LEAST));
        let (floor, ceil) =
            (_mm512_srli_epi16::<4>(above), _mm512_srli_epi16::<4>(_mm512_add_epi16(above, halves(15))));
        let key = _mm512_min_epu16(_mm512_add_epi16(floor, ceil), halves(127));
        let (usual, upward) =
            (_mm512_permutex2var_epi8(usual[0], key, usual[1]), _mm512_permutex2var_epi8(upward[0], key, upward[1]));
        let codes = merged(halves(7), _mm512_mask_mov_epi16(usual, goes_up, upward), _mm512_srli_epi16::<12>(x));
        _mm512_madd_epi16(codes, words(0x10_0001))
    };
    Some(match rounding {
        Rounding::Floor => unary(move |x| cast(x, _mm512_cmpgt_epu16_mask(x, halves(0x8000)))),
        Rounding::Ceil => unary(move |x| cast(x, _mm512_cmpgt_epi16_mask(x, zero()))),
        _ => unary(move |x| cast(x, 0)),
    })
}
