//! The ops that move lanes between registers.

use vfjit::Element::*;
use vfjit::ir::Half;
use vfjit::ir::Width::*;

use super::*;

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
pub unsafe fn twin(op: Op) -> Option<Twin> {
    Some(match op {
        Op::Splat(lane) => specialised!(lane, LANE: Width = [B8, B16, B32, B64] => {
            each_round(|r| *r.target(0) = [broadcast(LANE, r.row(0, 8)); 4])
        }),
        Op::SplatFirst(lane) => specialised!(lane, LANE: Width = [B8, B16, B32, B64] => {
            each_round(|r| *r.target(0) = [broadcast(LANE, r.address(0)); 4])
        }),
        Op::Iota(element) => {
            let bits = |lane: usize| element.format().map_or(lane as u64, |format| format.nearest(lane as f64));
            let byte = |at: usize| bits(at / element.bytes()).to_le_bytes()[at % element.bytes()].into();
            let numbers = [0, 64, 128, 192].map(|first| bytes(|at| byte(first + at)));
            each_round(move |r| *r.target(0) = numbers)
        }
        Op::Select(lane) => specialised!(lane, LANE: Width = [B8, B16, B32, B64] => each_round(|r| {
            r.put(0, |s| {
                let (active, a, b) = (active(LANE, r.mask(0)[s]), r.slice(1, s), r.slice(2, s));
                match LANE {
                    B8 => _mm512_mask_blend_epi8(active, b, a),
                    B16 => _mm512_mask_blend_epi16(active as u32, b, a),
                    B32 => _mm512_mask_blend_epi32(active as u16, b, a),
                    B64 => _mm512_mask_blend_epi64(active as u8, b, a),
                }
            })
        })),
        Op::Interleave(lane) => {
            let picks = in_turn(lane);
            each_round(move |r| {
                let (a, b) = (r.vector(0), r.vector(1));
                r.put(0, |s| _mm512_permutex2var_epi8(a[s / 2], picks[s % 2], b[s / 2]));
                r.put(1, |s| _mm512_permutex2var_epi8(a[2 + s / 2], picks[s % 2], b[2 + s / 2]));
            })
        }
        Op::Deinterleave(lane) => {
            let picks = even_and_odd(lane);
            each_round(move |r| {
                let both = [r.vector(0), r.vector(1)];
                r.put(0, |s| every_other(both.as_flattened(), picks[0], s));
                r.put(1, |s| every_other(both.as_flattened(), picks[1], s));
            })
        }
        Op::Pack(from, half) => specialised!(half, HALF: Half = [Low, High] => {
            let [even, _] = even_and_odd(from.halved());
            each_round(move |r| {
                let x = r.vector(0);
                r.put(0, |s| if s / 2 == HALF as usize { every_other(&x, even, s % 2) } else { zero() })
            })
        }),
        Op::Unpack(U8, half) => unpack(half, |x| _mm512_cvtepu8_epi16(x)),
        Op::Unpack(S8, half) => unpack(half, |x| _mm512_cvtepi8_epi16(x)),
        Op::Unpack(U16, half) => unpack(half, |x| _mm512_cvtepu16_epi32(x)),
        Op::Unpack(S16, half) => unpack(half, |x| _mm512_cvtepi16_epi32(x)),
        Op::Unpack(U32, half) => unpack(half, |x| _mm512_cvtepu32_epi64(x)),
        Op::Unpack(S32, half) => unpack(half, |x| _mm512_cvtepi32_epi64(x)),
        Op::Permute(B8) => permute(|[a, b, c, d], at| {
            let (low, high) = (_mm512_permutex2var_epi8(a, at, b), _mm512_permutex2var_epi8(c, at, d));
            _mm512_mask_blend_epi8(_mm512_movepi8_mask(at), low, high)
        }),
        Op::Permute(B16) => permute(|[a, b, c, d], at| {
            let (low, high) = (_mm512_permutex2var_epi16(a, at, b), _mm512_permutex2var_epi16(c, at, d));
            _mm512_mask_blend_epi16(_mm512_test_epi16_mask(at, halves(64)), low, high)
        }),
        Op::Permute(B32) => permute(|[a, b, c, d], at| {
            let (low, high) = (_mm512_permutex2var_epi32(a, at, b), _mm512_permutex2var_epi32(c, at, d));
            _mm512_mask_blend_epi32(_mm512_test_epi32_mask(at, words(32)), low, high)
        }),
        Op::Squeeze(lane) => specialised!(lane, LANE: Width = [B8, B16, B32] => each_round(|r| {
            let (x, mask, mut end) = (r.vector(0), r.mask(1), r.target::<u8>(0));
            r.put(0, |_| zero());
            for (x, word) in x.into_iter().zip(mask) {
                let active = active(LANE, word);
                store(end, match LANE {
                    B8 => _mm512_maskz_compress_epi8(active, x),
                    B16 => _mm512_maskz_compress_epi16(active as u32, x),
                    _ => _mm512_maskz_compress_epi32(active as u16, x),
                });
                end = end.add(active.count_ones() as usize * LANE.bytes());
            }
        })),
        _ => return None,
    })
}

#[inline(always)]
pub unsafe fn broadcast(lane: Width, from: *const u8) -> Slice {
    match lane {
        B8 => _mm512_set1_epi8(*from.cast()),
        B16 => _mm512_set1_epi16(*from.cast()),
        B32 => _mm512_set1_epi32(*from.cast()),
        B64 => _mm512_set1_epi64(*from.cast()),
    }
}

/// One bit for each lane, from a word of a mask.
#[inline(always)]
pub unsafe fn active(lane: Width, word: u64) -> u64 {
    match lane {
        B8 => word,
        B16 => lane_bits(word, 2),
        B32 => lane_bits(word, 4),
        B64 => lane_bits(word, 8),
    }
}

/// The indices that interleave the first halves of two slices, and the second.
pub unsafe fn in_turn(lane: Width) -> [Slice; 2] {
    let count = 64 / lane.bytes();
    [0, count / 2].map(|first| picking(lane, |i| i % 2 * count + first + i / 2))
}

pub unsafe fn even_and_odd(lane: Width) -> [Slice; 2] {
    [0, 1].map(|first| picking(lane, |i| 2 * i + first))
}

/// Slice `s` of the even lanes, or of the odd ones.
#[inline(always)]
pub unsafe fn every_other(slices: &[Slice], picks: Slice, s: usize) -> Slice {
    _mm512_permutex2var_epi8(slices[2 * s], picks, slices[2 * s + 1])
}

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
pub unsafe fn unpack(half: Half, widen: impl Fn(__m256i) -> Slice + 'static) -> Twin {
    each_round(move |r| r.put(0, |s| widen(*r.address::<__m256i>(0).add(4 * half as usize + s))))
}

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
unsafe fn permute(look_up: impl Fn(Vector, Slice) -> Slice + 'static) -> Twin {
    each_round(move |r| {
        let table = r.vector(0);
        r.put(0, |s| look_up(table, r.slice(1, s)))
    })
}
