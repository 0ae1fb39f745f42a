//! Reductions under a full mask, and histograms.

use vfjit::Element::{self, *};
use vfjit::ir::Reduction::*;
use vfjit::ir::{Group, Half, Tally};

use super::floats::{greatest, least};
use super::*;

macro_rules! extreme {
    ($group:expr, $element:ident, $pick:ident) => {
        specialised!($group, GROUP: Group = [Register, Block] => {
            each_round(|r| extreme(r, GROUP, $element, |a, b| $pick(a, b)))
        })
    };
}

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
pub unsafe fn twin(op: Op) -> Option<Twin> {
    Some(match op {
        Op::Reduce(Sum, group, element) => {
            specialised!(group, GROUP: Group = [Register, Block, Pair] => match element {
                F32 => each_round(|r| sum(r, GROUP, r.vector(0), |a, b| add_floats(a, b))),
                F16 => each_round(|r| sum_halves(r, GROUP)),
                S32 | U32 => each_round(|r| sum_integers(r, GROUP, r.vector(0))),
                S16 => each_round(|r| sum_integers(r, GROUP, four(|s| _mm512_madd_epi16(r.slice(0, s), halves(1))))),
                S64 | U64 => each_round(|r| {
                    r.put_first(_mm512_maskz_mov_epi64(1, everywhere(r.vector(0), 8, |a, b| _mm512_add_epi64(a, b))))
                }),
                _ => return None,
            })
        }
        Op::Reduce(Min, group, F32) => extreme!(group, F32, least),
        Op::Reduce(Max, group, F32) => extreme!(group, F32, greatest),
        Op::Reduce(Min, group, F16) => extreme!(group, F16, _mm512_min_epi16),
        Op::Reduce(Max, group, F16) => extreme!(group, F16, _mm512_max_epi16),
        Op::Reduce(Min, group, S16) => extreme!(group, S16, _mm512_min_epi16),
        Op::Reduce(Max, group, S16) => extreme!(group, S16, _mm512_max_epi16),
        Op::Reduce(Min, group, U16) => extreme!(group, U16, _mm512_min_epu16),
        Op::Reduce(Max, group, U16) => extreme!(group, U16, _mm512_max_epu16),
        Op::Reduce(Min, group, S32) => extreme!(group, S32, _mm512_min_epi32),
        Op::Reduce(Max, group, S32) => extreme!(group, S32, _mm512_max_epi32),
        Op::Reduce(Min, group, U32) => extreme!(group, U32, _mm512_min_epu32),
        Op::Reduce(Max, group, U32) => extreme!(group, U32, _mm512_max_epu32),
        Op::Reduce(Min, group, S64) => extreme!(group, S64, _mm512_min_epi64),
        Op::Reduce(Max, group, S64) => extreme!(group, S64, _mm512_max_epi64),
        Op::Histogram(tally, half) => specialised!(tally, TALLY: Tally = [Equal, AtMost] => {
            specialised!(half, HALF: Half = [Low, High] => each_round(|r| histogram(r, TALLY, HALF)))
        }),
        _ => return None,
    })
}

#[inline(always)]
unsafe fn four(slice: impl Fn(usize) -> Slice) -> Vector {
    [slice(0), slice(1), slice(2), slice(3)]
}

#[inline(always)]
unsafe fn add_floats(a: Slice, b: Slice) -> Slice {
    as_bits(_mm512_add_ps(as_floats(a), as_floats(b)))
}

trait Combine: Fn(Slice, Slice) -> Slice + Copy {}
impl<F: Fn(Slice, Slice) -> Slice + Copy> Combine for F {}

/// Of the 32-bit lanes of two slices, each even one with the next.
#[inline(always)]
unsafe fn neighbours(a: Slice, b: Slice, op: impl Combine) -> Slice {
    let even = _mm512_permutex2var_epi32(a, lanes!(u32, |i| 2 * i), b);
    op(even, _mm512_permutex2var_epi32(a, lanes!(u32, |i| 2 * i + 1), b))
}

/// One 32-bit lane for each four.
#[inline(always)]
unsafe fn quarters([a, b, c, d]: Vector, op: impl Combine) -> Slice {
    neighbours(neighbours(a, b, op), neighbours(c, d, op), op)
}

/// A slice's lanes of so many bytes, combined from neighbours up, in every lane.
#[inline(always)]
unsafe fn across(mut x: Slice, bytes: usize, op: impl Combine) -> Slice {
    if bytes == 2 {
        x = op(x, _mm512_rol_epi32::<16>(x));
    }
    if bytes <= 4 {
        x = op(x, _mm512_shuffle_epi32::<0xB1>(x));
    }
    x = op(x, _mm512_shuffle_epi32::<0x4E>(x));
    x = op(x, _mm512_shuffle_i64x2::<0xB1>(x, x));
    op(x, _mm512_shuffle_i64x2::<0x4E>(x, x))
}

#[inline(always)]
unsafe fn everywhere([a, b, c, d]: Vector, bytes: usize, op: impl Combine) -> Slice {
    across(op(op(a, b), op(c, d)), bytes, op)
}

#[inline(always)]
unsafe fn sum(r: Round, group: Group, x: Vector, add: impl Combine) {
    match group {
        Group::Pair => *r.target(0) = [neighbours(x[0], x[1], add), neighbours(x[2], x[3], add), zero(), zero()],
        Group::Block => r.put_first(neighbours(quarters(x, add), zero(), add)),
        Group::Register => r.put_first(_mm512_maskz_mov_epi32(1, across(quarters(x, add), 4, add))),
    }
}

/// Their order does not matter.
#[inline]
#[target_feature(enable = "avx512f")]
unsafe fn sum_integers(r: Round, group: Group, x: Vector) {
    let add = |a, b| _mm512_add_epi32(a, b);
    match group {
        Group::Register => r.put_first(_mm512_maskz_mov_epi32(1, everywhere(x, 4, add))),
        _ => sum(r, group, x, add),
    }
}

/// Each sum is rounded to `f16`.
#[inline]
#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
unsafe fn sum_halves(r: Round, group: Group) {
    let widened = |part: usize| as_bits(_mm512_cvtph_ps(*r.address::<__m256i>(0).add(part)));
    let narrowed = |x| _mm512_cvtps_ph::<0>(as_floats(x));
    let add = |a, b| as_bits(_mm512_cvtph_ps(narrowed(add_floats(a, b))));
    let pairs = four(|s| neighbours(widened(2 * s), widened(2 * s + 1), |a, b| add_floats(a, b)));
    let pairs = [narrowed(pairs[0]), narrowed(pairs[1]), narrowed(pairs[2]), narrowed(pairs[3])];
    if group == Group::Pair {
        return *r.target(0) = [pairs, [_mm256_setzero_si256(); 4]];
    }
    let sums = quarters(four(|s| as_bits(_mm512_cvtph_ps(pairs[s]))), add);
    let sums = match group {
        Group::Block => neighbours(sums, zero(), |a, b| add_floats(a, b)),
        _ => _mm512_maskz_mov_epi32(1, across(sums, 4, add)),
    };
    r.put_first(_mm512_zextsi256_si512(narrowed(sums)));
}

#[inline(always)]
unsafe fn extreme(r: Round, group: Group, element: Element, pick: impl Combine) {
    let (bytes, mut keys) = (element.bytes(), r.vector(0));
    for slice in &mut keys {
        *slice = key(element, *slice);
    }
    if group == Group::Block {
        let quarters = quarters(keys, pick);
        let best = _mm512_maskz_mov_epi32(0xFF, neighbours(quarters, quarters, pick));
        let of_halves = _mm512_zextsi256_si512(_mm512_cvtepi32_epi16(pick(best, _mm512_srli_epi32::<16>(best))));
        return r.put_first(if bytes == 2 { key(element, of_halves) } else { best });
    }
    let (best, mut holders) = (everywhere(keys, bytes, pick), 0);
    for (index, slice) in keys.into_iter().enumerate() {
        let bits: u128 = match bytes {
            2 => _mm512_cmpeq_epi16_mask(slice, best).into(),
            4 => _mm512_cmpeq_epi32_mask(slice, best).into(),
            _ => _mm512_cmpeq_epi64_mask(slice, best).into(),
        };
        holders |= bits << (index * 64 / bytes);
    }
    let (value, first) = (_mm512_castsi512_si128(key(element, best)), holders.trailing_zeros() as i32);
    r.put_first(_mm512_zextsi128_si512(match bytes {
        2 => _mm_insert_epi16::<1>(_mm_maskz_mov_epi16(1, value), first),
        4 => _mm_insert_epi32::<1>(_mm_maskz_mov_epi32(1, value), first),
        _ => _mm_insert_epi64::<1>(value, first.into()),
    }));
}

/// Between the bits of an `f16` and an integer that sorts as it does.
#[inline(always)]
unsafe fn key(element: Element, x: Slice) -> Slice {
    if element == F16 { _mm512_xor_si512(x, _mm512_and_si512(_mm512_srai_epi16::<15>(x), halves(0x7FFF))) } else { x }
}

/// Only the bytes that are active and in the half are counted one by one.
#[inline(always)]
unsafe fn histogram(r: Round, tally: Tally, half: Half) {
    let (mut chosen, mut bins) = (std::mem::MaybeUninit::<[u8; 256]>::uninit(), [zero(); 4]);
    let (chosen, mut count, mut below) = (chosen.as_mut_ptr().cast::<u8>(), 0, 0);
    for (slice, active) in r.vector(0).into_iter().zip(r.mask(1)) {
        let is_high = _mm512_movepi8_mask(slice);
        let counted = active & if half == Half::High { is_high } else { !is_high };
        store(chosen.add(count), _mm512_maskz_compress_epi8(counted, slice));
        count += counted.count_ones() as usize;
        below += if half == Half::High { (active & !is_high).count_ones() } else { 0 };
    }
    for at in 0..count {
        *bins.as_mut_ptr().cast::<u16>().add(usize::from(*chosen.add(at)) % 128) += 1;
    }
    if tally == Tally::AtMost {
        let mut carried = halves(below as u16);
        for slice in &mut bins {
            for step in [1, 2, 4, 8, 16] {
                let earlier = _mm512_sub_epi16(lanes!(u16, |i| i), halves(step));
                *slice = _mm512_add_epi16(*slice, _mm512_maskz_permutexvar_epi16(u32::MAX << step, earlier, *slice));
            }
            *slice = _mm512_add_epi16(*slice, carried);
            carried = _mm512_permutexvar_epi16(halves(31), *slice);
        }
    }
    *r.target(0) = bins;
}
