//! What twins do with slices, in AVX-512.
#![allow(unsafe_op_in_unsafe_fn, reason = "every line is an intrinsic")]

pub use std::arch::x86_64::*;
pub use std::arch::x86_64::{
    _mm512_abs_ps as abs, _mm512_add_ps as add, _mm512_castps_si512 as bits_of, _mm512_castsi512_ps as as_floats,
    _mm512_cvtepi32_ps as to_floats, _mm512_fmadd_ps as mul_add, _mm512_loadu_ps as load_floats, _mm512_max_ps as max,
    _mm512_mul_ps as mul, _mm512_mullo_epi32 as mul_32, _mm512_reduce_max_ps as greatest,
    _mm512_set1_epi32 as splat_32, _mm512_set1_ps as splat, _mm512_srli_epi32 as shift_right_32,
    _mm512_xor_si512 as xor,
};

pub const BYTES: usize = 64;

pub fn is_detected() -> bool {
    is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512vbmi")
        && is_x86_feature_detected!("avx512vbmi2")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}

/// Calls `body(first, live)` for each slice of `T` among `count` elements, four in a round. `live` has a bit for each
/// live lane, and is a constant in all but the last round.
#[inline(always)]
pub unsafe fn slices<T>(count: usize, mut body: impl FnMut(usize, u64)) {
    let lanes = BYTES / size_of::<T>();
    let (rounds, rest) = (count / (4 * lanes), count % (4 * lanes));
    for round in 0..rounds {
        for slice in 0..4 {
            body((4 * round + slice) * lanes, u64::MAX);
        }
    }
    for slice in 0..4 {
        if rest > slice * lanes {
            body((4 * rounds + slice) * lanes, _bzhi_u64(u64::MAX, (rest - slice * lanes) as u32));
        }
    }
}

#[inline(always)]
pub unsafe fn load<T>(from: *const T) -> __m512i {
    _mm512_loadu_si512(from.cast())
}

#[inline(always)]
pub unsafe fn store<T>(to: *mut T, slice: __m512i) {
    _mm512_storeu_si512(to.cast(), slice)
}

/// Stores the elements whose bit is set, with one bit for each `T`.
#[inline(always)]
pub unsafe fn store_where<T>(to: *mut T, bits: u64, slice: __m512i) {
    match size_of::<T>() {
        1 => _mm512_mask_storeu_epi8(to.cast(), bits, slice),
        2 => _mm512_mask_storeu_epi16(to.cast(), bits as u32, slice),
        4 => _mm512_mask_storeu_epi32(to.cast(), bits as u16, slice),
        _ => _mm512_mask_storeu_epi64(to.cast(), bits as u8, slice),
    }
}

/// The same with two bits for each `T`, of which the first counts, and only in the `live` lanes.
#[inline(always)]
pub unsafe fn store_where_even<T>(to: *mut T, bits: u64, live: u64, slice: __m512i) {
    store_where(to, lane_bits(bits, 2) & live, slice)
}

/// `store_where` for the 16 elements of a block.
#[inline(always)]
pub unsafe fn store_block_where(to: *mut u16, bits: u64, block: __m256i) {
    _mm256_mask_storeu_epi16(to.cast(), bits as u16, block)
}

/// Copies `count` elements. It reads whole slices.
#[inline(always)]
pub unsafe fn copy<T>(dst: *mut T, src: *const T, count: usize) {
    slices::<T>(
        count,
        #[inline(always)]
        |at, live| store_where(dst.add(at), live, load(src.add(at))),
    );
}

/// Copies the elements of `rounds` registers that their masks keep, with no gaps.
#[inline(always)]
pub unsafe fn compact<T>(mut dst: *mut T, src: *const T, masks: *const u8, rounds: usize) {
    slices::<T>(
        rounds * 256 / size_of::<T>(),
        #[inline(always)]
        |at, _| {
            let keep = lane_bits(*masks.cast::<u64>().add(at / (BYTES / size_of::<T>())), size_of::<T>());
            let kept = match size_of::<T>() {
                2 => _mm512_maskz_compress_epi16(keep as u32, load(src.add(at))),
                _ => _mm512_maskz_compress_epi32(keep as u16, load(src.add(at))),
            };
            store_where(dst, _bzhi_u64(u64::MAX, keep.count_ones()), kept);
            dst = dst.add(keep.count_ones() as usize);
        },
    );
}

/// Of a mask's bits, which stand for bytes, those that govern lanes of so many bytes.
#[inline(always)]
pub unsafe fn lane_bits(mask: u64, bytes: usize) -> u64 {
    _pext_u64(mask, u64::MAX / ((1 << bytes) - 1))
}

/// The part of a bitmap for the slice with this number: a bit for every two bytes.
#[inline(always)]
pub unsafe fn load_bits(bitmap: *const u8, slice: usize) -> u64 {
    (*bitmap.cast::<u32>().add(slice)).into()
}

/// The same of a mask, with a bit for each byte.
#[inline(always)]
pub unsafe fn load_mask(mask: *const u8, slice: usize) -> u64 {
    *mask.cast::<u64>().add(slice)
}

/// Every fourth bit of a register's mask. Each of its bytes holds two, which become two bytes to test.
#[inline(always)]
pub unsafe fn every_fourth_bit(mask: __m256i) -> u64 {
    let bytes = _mm512_cvtepu8_epi16(mask);
    _mm512_test_epi8_mask(_mm512_or_si512(bytes, _mm512_slli_epi16::<8>(bytes)), _mm512_set1_epi16(0x1001))
}

#[inline(always)]
pub unsafe fn load_u8_as_16(from: *const u8) -> __m512i {
    _mm512_cvtepu8_epi16(_mm256_loadu_si256(from.cast()))
}

#[inline(always)]
pub unsafe fn load_i8_as_32(from: *const i8) -> __m512i {
    _mm512_cvtepi8_epi32(_mm_loadu_si128(from.cast()))
}

#[inline(always)]
pub unsafe fn load_i16_as_32(from: *const i16) -> __m512i {
    _mm512_cvtepi16_epi32(_mm256_loadu_si256(from.cast()))
}

#[inline(always)]
pub unsafe fn load_i32_as_64(from: *const i32) -> __m512i {
    _mm512_cvtepi32_epi64(_mm256_loadu_si256(from.cast()))
}

#[inline(always)]
pub unsafe fn load_halves(from: *const u16) -> __m512 {
    _mm512_cvtph_ps(_mm256_loadu_si256(from.cast()))
}

#[inline(always)]
pub unsafe fn store_halves(to: *mut u16, floats: __m512) {
    _mm256_storeu_si256(to.cast(), _mm512_cvtps_ph::<0>(floats))
}

/// A slice of the blocks of 32 bytes at these offsets.
#[inline(always)]
pub unsafe fn load_blocks(table: *const u8, offsets: *const u32) -> __m512i {
    let first = _mm256_loadu_si256(table.add(*offsets as usize).cast());
    let second = _mm256_loadu_si256(table.add(*offsets.add(1) as usize).cast());
    _mm512_inserti64x4::<1>(_mm512_castsi256_si512(first), second)
}

#[inline(always)]
pub unsafe fn gather_32(table: *const i32, live: u64, indices: __m512i) -> __m512i {
    _mm512_mask_i32gather_epi32::<4>(_mm512_setzero_si512(), live as u16, indices, table)
}

#[inline(always)]
pub unsafe fn select_32(bits: u64, set: __m512i, clear: __m512i) -> __m512i {
    _mm512_mask_mov_epi32(clear, bits as u16, set)
}

/// `slice` where `test` is above zero, and zero elsewhere.
#[inline(always)]
pub unsafe fn where_positive(test: __m512, slice: __m512i) -> __m512i {
    _mm512_maskz_mov_epi32(_mm512_cmp_ps_mask::<_CMP_GT_OQ>(test, _mm512_setzero_ps()), slice)
}

/// `best`, raised to `floats` in the live lanes.
#[inline(always)]
pub unsafe fn max_where(live: u64, best: __m512, floats: __m512) -> __m512 {
    _mm512_mask_max_ps(best, live as u16, best, floats)
}

#[inline(always)]
pub unsafe fn zip_16(left: __m512i, right: __m512i) -> [__m512i; 2] {
    [
        _mm512_permutex2var_epi16(left, lanes!(u16, |i| i / 2 + i % 2 * 32), right),
        _mm512_permutex2var_epi16(left, lanes!(u16, |i| i / 2 + i % 2 * 32 + 16), right),
    ]
}

#[inline(always)]
pub unsafe fn even_16(first: __m512i, second: __m512i) -> __m512i {
    _mm512_permutex2var_epi16(first, lanes!(u16, |i| 2 * i), second)
}

/// The even lanes of two slices, and the odd ones.
#[inline(always)]
pub unsafe fn unzip_32(first: __m512i, second: __m512i) -> [__m512i; 2] {
    [
        _mm512_permutex2var_epi32(first, lanes!(u32, |i| 2 * i), second),
        _mm512_permutex2var_epi32(first, lanes!(u32, |i| 2 * i + 1), second),
    ]
}

/// 128 entries of 16 bits.
pub struct Table([__m512i; 4]);

impl Table {
    #[inline(always)]
    pub unsafe fn load(from: *const u16) -> Table {
        Table([load(from), load(from.add(32)), load(from.add(64)), load(from.add(96))])
    }

    /// The entries for the low seven bits of each code.
    #[inline(always)]
    pub unsafe fn look_up(&self, mut codes: [__m512i; 2]) -> [__m512i; 2] {
        for code in &mut codes {
            let low = _mm512_permutex2var_epi16(self.0[0], *code, self.0[1]);
            let high = _mm512_permutex2var_epi16(self.0[2], *code, self.0[3]);
            *code = _mm512_mask_mov_epi16(low, _mm512_test_epi16_mask(*code, _mm512_set1_epi16(64)), high);
        }
        codes
    }
}
