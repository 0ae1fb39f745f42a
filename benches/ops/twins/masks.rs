//! The ops on masks, and their loads and stores. A mask is four words.

use vfjit::ir::{Half, Mask, MaskLoadMode, MaskOp, MaskStoreMode};

use super::registers::active;
use super::*;

const EVEN_BITS: u64 = 0x5555_5555_5555_5555;

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
pub unsafe fn twin(op: Op) -> Option<Twin> {
    Some(match op {
        Op::MaskFirst(lane) => specialised!(lane, LANE: Width = [B8, B16, B32, B64] => each_round(|r| {
            let end = _mm256_set1_epi64x(r.scalar(0).clamp(0, 256) * LANE.bytes() as i64);
            let past = _mm256_sllv_epi64(_mm256_set1_epi64x(-1), _mm256_subs_epu16(end, _mm256_set_epi64x(192, 128, 64, 0)));
            put_whole(r, _mm256_andnot_si256(past, _mm256_set1_epi64x(Mask::lane_bits(LANE) as i64)))
        })),
        Op::MaskLogic(MaskOp::And) => logic(|a, b| _mm256_and_si256(a, b)),
        Op::MaskLogic(MaskOp::AndNot) => logic(|a, b| _mm256_andnot_si256(b, a)),
        Op::MaskLogic(MaskOp::Or) => logic(|a, b| _mm256_or_si256(a, b)),
        Op::MaskLogic(MaskOp::Xor) => logic(|a, b| _mm256_xor_si256(a, b)),
        Op::MaskPack(half) => specialised!(half, HALF: Half = [Low, High] => each_round(|r| {
            let mask = r.mask(0);
            r.put_mask(0, |w| if w / 2 == HALF as usize { packed(&mask, EVEN_BITS, w % 2) } else { 0 })
        })),
        Op::MaskUnpack(half) => {
            each_round(move |r| r.put_mask(0, |w| spread(r.row::<u32>(0, 32).add(4 * half as usize + w), EVEN_BITS)))
        }
        Op::MaskInterleave(lane) => {
            let even = even_groups(lane);
            each_round(move |r| {
                let word = |w| spread(r.row::<u32>(0, 32).add(w), even) | spread(r.row::<u32>(1, 32).add(w), !even);
                r.put_mask(0, word);
                r.put_mask(1, |w| word(4 + w));
            })
        }
        Op::MaskDeinterleave(lane) => {
            let even = even_groups(lane);
            each_round(move |r| {
                let both = [r.mask(0), r.mask(1)];
                r.put_mask(0, |w| packed(both.as_flattened(), even, w));
                r.put_mask(1, |w| packed(both.as_flattened(), !even, w));
            })
        }
        Op::MaskFromBits(lane) => specialised!(lane, LANE: Width = [B16, B32] => each_round(|r| {
            let (bits, count) = ([r.scalar(0) as u64, r.scalar(1) as u64], 64 / LANE.bytes());
            let low_bits = |w: usize| _pdep_u64(bits[w * count / 64] >> (w * count % 64), Mask::lane_bits(LANE));
            r.put_mask(0, |w| low_bits(w) * ((1 << LANE.bytes()) - 1))
        })),
        Op::MaskToBits(lane) => specialised!(lane, LANE: Width = [B16, B32] => each_round(|r| {
            let (mask, mut bits) = (r.mask(0), 0u128);
            (0..4).for_each(|w| bits |= u128::from(active(LANE, mask[w])) << (w * 64 / LANE.bytes()));
            r.put_first(_mm512_zextsi128_si512(_mm_set_epi64x((bits >> 64) as i64, bits as i64)))
        })),
        Op::CountActive(lane) => {
            let places = Mask::lane_bits(lane);
            each_round(move |r| {
                r.put_scalar(r.mask(0).iter().map(|word| i64::from((word & places).count_ones())).sum())
            })
        }
        Op::LoadMask(MaskLoadMode::Norm) => each_round(|r| put_whole(r, *r.address(0))),
        Op::LoadMask(MaskLoadMode::Us) => {
            each_round(|r| r.put_mask(0, |w| spread(r.address::<u32>(0).add(w), EVEN_BITS) * 3))
        }
        Op::LoadMask(MaskLoadMode::Ds) => {
            each_round(|r| r.put_mask(0, |w| packed(&*r.address::<[u64; 8]>(0), EVEN_BITS, w)))
        }
        // A store is given a full mask.
        Op::StoreMask(MaskStoreMode::Norm) => each_round(|r| *r.address(0) = [u64::MAX; 4]),
        Op::StoreMask(MaskStoreMode::Pack) => each_round(|r| *r.address(0) = [u64::MAX; 2]),
        _ => return None,
    })
}

#[inline(always)]
unsafe fn put_whole(r: Round, mask: __m256i) {
    *r.job.results[0].cast::<__m256i>().add(r.index) = mask;
}

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
unsafe fn logic(op: impl Fn(__m256i, __m256i) -> __m256i + 'static) -> Twin {
    each_round(move |r| put_whole(r, op(*r.row(0, 32), *r.row(1, 32))))
}

/// The bits of the even lanes.
fn even_groups(lane: Width) -> u64 {
    u64::MAX / ((1 << lane.bytes()) + 1)
}

/// Word `w` of the bits at half of the places.
#[inline(always)]
unsafe fn packed(words: &[u64], places: u64, w: usize) -> u64 {
    _pext_u64(words[2 * w], places) | _pext_u64(words[2 * w + 1], places) << 32
}

#[inline(always)]
unsafe fn spread(bits: *const u32, places: u64) -> u64 {
    _pdep_u64((*bits).into(), places)
}
