//! Loads and stores of vectors, under a full mask.

use vfjit::ir::Width::*;
use vfjit::ir::{Half, LoadMode, StoreMode};

use super::registers::{broadcast, even_and_odd, every_other, in_turn, unpack};
use super::*;

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
pub unsafe fn twin(op: Op) -> Option<Twin> {
    Some(match op {
        Op::Load(mode) => contiguous_load(mode),
        Op::Store(mode) => contiguous_store(mode),
        Op::LoadTwo(lane) => {
            let picks = even_and_odd(lane);
            each_round(move |r| {
                let both = *r.row::<[Slice; 8]>(0, 512);
                r.put(0, |s| every_other(&both, picks[0], s));
                r.put(1, |s| every_other(&both, picks[1], s));
            })
        }
        Op::StoreTwo(lane) => {
            let picks = in_turn(lane);
            each_round(move |r| {
                let (a, b) = (r.vector(1), r.vector(2));
                for s in 0..8 {
                    *r.row::<Slice>(0, 512).add(s) = _mm512_permutex2var_epi8(a[s / 2], picks[s % 2], b[s / 2]);
                }
            })
        }
        Op::LoadBlocks => each_round(|r| put_blocks(r, |block| r.address::<__m256i>(0).add(block * r.job.stride))),
        Op::GatherBlocks => {
            each_round(|r| put_blocks(r, |b| r.address::<__m256i>(0).byte_add(*r.address::<u32>(1).add(b) as usize)))
        }
        Op::StoreBlocks(_) => each_round(|r| {
            for block in 0..8 {
                *r.address::<__m256i>(0).add(block * r.job.stride) = *r.address::<__m256i>(2).add(block);
            }
        }),
        Op::Gather(B8) => gather::<u8, u16>(),
        Op::Gather(B16) => gather::<u16, u16>(),
        Op::Gather(B32) => gather::<u32, u32>(),
        Op::Gather(B64) => gather::<u64, u64>(),
        Op::Scatter(B8) => scatter::<u8, u16>(),
        Op::Scatter(B16) => scatter::<u16, u16>(),
        Op::Scatter(B32) => scatter::<u32, u32>(),
        Op::Scatter(B64) => scatter::<u64, u64>(),
        Op::Append(unit) => each_round(move |r| append(r, unit.bytes())),
        Op::Flush => {
            each_round(|r| _mm256_mask_storeu_epi8(r.address(0), last(r.scalar(2) as usize % 32), *r.address(1)))
        }
        _ => return None,
    })
}

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
unsafe fn contiguous_load(mode: LoadMode) -> Twin {
    use LoadMode::*;
    let repeated = |lane: Width, times: usize| {
        let picks = [0, 1, 2, 3].map(|s| picking(lane, |i| (s * 64 / lane.bytes() + i) / times));
        each_round(move |r| {
            let x = _mm512_castsi256_si512(*r.address(0));
            r.put(0, |s| _mm512_permutexvar_epi8(picks[s], x))
        })
    };
    let doubled = |lane| {
        let picks = picking(lane, |i| i / 2);
        unpack(Half::Low, move |x| _mm512_permutexvar_epi8(picks, _mm512_castsi256_si512(x)))
    };
    let halved = |lane| {
        let [even, _] = even_and_odd(lane);
        each_round(move |r| r.put(0, |s| every_other(&*r.row::<[Slice; 8]>(0, 512), even, s)))
    };
    match mode {
        Norm | UnalignedB8 | UnalignedB16 | UnalignedB32 | UnalignedB64 => unary(|x| x),
        BrcB8 => each_round(|r| *r.target(0) = [broadcast(B8, r.address(0)); 4]),
        BrcB16 => each_round(|r| *r.target(0) = [broadcast(B16, r.address(0)); 4]),
        BrcB32 => each_round(|r| *r.target(0) = [broadcast(B32, r.address(0)); 4]),
        Blk => each_round(|r| *r.target(0) = [_mm512_broadcast_i64x4(*r.address(0)); 4]),
        UsB8 => doubled(B8),
        UsB16 => doubled(B16),
        DsB8 => halved(B8),
        DsB16 => halved(B16),
        UnpackB8 => unpack(Half::Low, |x| _mm512_cvtepu8_epi16(x)),
        UnpackB16 => unpack(Half::Low, |x| _mm512_cvtepu16_epi32(x)),
        UnpackB32 => unpack(Half::Low, |x| _mm512_cvtepu32_epi64(x)),
        Unpack4B8 => each_round(|r| r.put(0, |s| _mm512_cvtepu8_epi32(*r.address::<__m128i>(0).add(s)))),
        E2bB16 => repeated(B16, 16),
        E2bB32 => repeated(B32, 8),
    }
}

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
unsafe fn contiguous_store(mode: StoreMode) -> Twin {
    use StoreMode::*;
    let packed = |kept| {
        let [even, _] = even_and_odd(kept);
        each_round(move |r| *r.address(0) = [every_other(&r.vector(1), even, 0), every_other(&r.vector(1), even, 1)])
    };
    match mode {
        FirstElementB8 => each_round(|r| *r.address::<u8>(0) = *r.address(1)),
        FirstElementB16 => each_round(|r| *r.address::<u16>(0) = *r.address(1)),
        FirstElementB32 => each_round(|r| *r.address::<u32>(0) = *r.address(1)),
        PackB16 => packed(B8),
        PackB32 => packed(B16),
        PackB64 => packed(B32),
        Pack4B32 => each_round(|r| {
            let half = |s| _mm512_castsi512_si256(every_other(&r.vector(1), lanes!(u8, |i| 4 * i % 128), s));
            *r.address(0) = [half(0), half(1)];
        }),
        _ => each_round(|r| *r.address(0) = r.vector(1)),
    }
}

#[inline(always)]
unsafe fn put_blocks(r: Round, block: impl Fn(usize) -> *mut __m256i) {
    for s in 0..4 {
        let both = _mm512_inserti64x4::<1>(_mm512_castsi256_si512(*block(2 * s)), *block(2 * s + 1));
        *r.target::<Slice>(0).add(s) = both;
    }
}

/// With the indices in memory, scalar code beats the host's gathers and scatters.
#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
unsafe fn gather<Element: Copy, Lane: Copy + From<Element> + Into<u64>>() -> Twin {
    each_round(|r| {
        for lane in 0..VECTOR_BYTES / size_of::<Lane>() {
            let index = r.address::<Lane>(1).add(lane).read_volatile().into();
            *r.target::<Lane>(0).add(lane) = Lane::from(*r.address::<Element>(0).add(index as usize));
        }
    })
}

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
unsafe fn scatter<Element: Copy, Lane: Copy + Into<u64>>() -> Twin {
    each_round(|r| {
        for lane in 0..VECTOR_BYTES / size_of::<Lane>() {
            let index = r.address::<Lane>(1).add(lane).read_volatile().into();
            *r.address::<Element>(0).add(index as usize) = *r.address::<Lane>(2).add(lane).cast();
        }
    })
}

/// The bits of a block's last bytes.
#[inline(always)]
fn last(count: usize) -> u32 {
    (0xFFFF_FFFF_0000_0000u64 >> count) as u32
}

/// The stream ends a block into its row.
#[inline(always)]
unsafe fn append(r: Round, unit: usize) {
    let (end, source, window) = (r.address::<i8>(0).add(32), r.address::<i8>(2), r.address::<i8>(3));
    let (added, held) = ((r.scalar(1).clamp(0, 256) as usize * unit).min(256), r.scalar(4) as usize % 32);
    let kept = ((end.addr() + added) % 32).min(held + added);
    let (new, old) = (kept.min(added), kept.saturating_sub(added));
    _mm256_mask_storeu_epi8(end.sub(32), last(held) & !last(old), *window.cast());
    for first in (0..added - new).step_by(64) {
        store_where(end.add(first), _bzhi_u64(u64::MAX, (added - new - first).min(64) as u32), load(source.add(first)));
    }
    let older = _mm256_maskz_loadu_epi8(last(kept) & !last(new), window.add(added));
    r.put_first(_mm512_zextsi256_si512(_mm256_mask_loadu_epi8(older, last(new), source.add(added).wrapping_sub(32))));
    *r.job.results[1].cast::<usize>().add(r.index) = kept;
}
