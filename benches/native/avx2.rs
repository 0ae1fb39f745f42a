//! What twins do with slices, in AVX2. `avx512` says what each name means.
#![allow(unsafe_op_in_unsafe_fn, reason = "every line is an intrinsic")]

pub use std::arch::x86_64::*;
pub use std::arch::x86_64::{
    _mm256_add_ps as add, _mm256_castps_si256 as bits_of, _mm256_castsi256_ps as as_floats,
    _mm256_cvtepi32_ps as to_floats, _mm256_fmadd_ps as mul_add, _mm256_loadu_ps as load_floats, _mm256_max_ps as max,
    _mm256_mul_ps as mul, _mm256_mullo_epi32 as mul_32, _mm256_set1_epi32 as splat_32, _mm256_set1_ps as splat,
    _mm256_srli_epi32 as shift_right_32, _mm256_xor_si256 as xor,
};

pub use self::store_where as store_block_where;

pub const BYTES: usize = 32;
/// Puts the quarters of a slice in order, for instructions that work on each half apart.
const SWAP_MIDDLE: i32 = 0b11_01_10_00;

pub fn is_detected() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("f16c")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}

/// Masks are dear here, so `live` is a constant in every whole slice.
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
        if rest >= (slice + 1) * lanes {
            body((4 * rounds + slice) * lanes, u64::MAX);
        } else if rest > slice * lanes {
            body((4 * rounds + slice) * lanes, (1 << (rest % lanes)) - 1);
        }
    }
}

#[inline(always)]
pub unsafe fn load<T>(from: *const T) -> __m256i {
    _mm256_loadu_si256(from.cast())
}

#[inline(always)]
pub unsafe fn store<T>(to: *mut T, slice: __m256i) {
    _mm256_storeu_si256(to.cast(), slice)
}

/// All ones in each lane of `T` whose bit is set.
#[inline(always)]
unsafe fn spread<T>(bits: u64) -> __m256i {
    match size_of::<T>() {
        _ if bits == u64::MAX => splat_32(-1),
        2 => has_16(_mm256_set1_epi16(bits as i16), lanes!(u16, |i| 1u32 << i)),
        4 => has_32(splat_32(bits as i32), lanes!(u32, |i| 1u32 << i)),
        _ => has_32(splat_32(bits as i32), lanes!(u32, |i| 1u32 << (i / 2))),
    }
}

#[inline(always)]
unsafe fn has_16(slice: __m256i, bit: __m256i) -> __m256i {
    _mm256_cmpeq_epi16(_mm256_and_si256(slice, bit), bit)
}

#[inline(always)]
unsafe fn has_32(slice: __m256i, bit: __m256i) -> __m256i {
    _mm256_cmpeq_epi32(_mm256_and_si256(slice, bit), bit)
}

/// It writes the other lanes of the block back: `vpmaskmov` has no lanes of 16 bits, and is slow on Zen 3.
#[inline(always)]
pub unsafe fn store_where<T>(to: *mut T, bits: u64, slice: __m256i) {
    store(to, if bits == u64::MAX { slice } else { _mm256_blendv_epi8(load(to), slice, spread::<T>(bits)) })
}

#[inline(always)]
pub unsafe fn store_where_even<T>(to: *mut T, bits: u64, live: u64, slice: __m256i) {
    let bits = splat_32(bits as i32);
    let keep = match size_of::<T>() {
        2 => has_16(_mm256_shuffle_epi8(bits, lanes!(u8, |i| i / 8)), lanes!(u16, |i| 1u32 << (i % 4 * 2))),
        _ => has_32(bits, lanes!(u32, |i| 1u32 << (2 * i))),
    };
    store(to, _mm256_blendv_epi8(load(to), slice, _mm256_and_si256(keep, spread::<T>(live))))
}

/// The last slice overlaps the one before it, and so needs no mask.
#[inline(always)]
pub unsafe fn copy<T>(dst: *mut T, src: *const T, count: usize) {
    let Some(last) = count.checked_sub(BYTES / size_of::<T>()) else {
        return dst.copy_from_nonoverlapping(src, count);
    };
    slices::<T>(
        last.next_multiple_of(BYTES / size_of::<T>()),
        #[inline(always)]
        |at, _| store(dst.add(at), load(src.add(at))),
    );
    store(dst.add(last), load(src.add(last)));
}

/// For each set of eight lanes, the indices that bring them to the front: `first + step * lane` for each.
const fn orders(first: u16, step: u16) -> [[u16; 8]; 256] {
    let (mut orders, mut at) = ([[0; 8]; 256], 0);
    while at < 256 * 8 {
        let (set, lane) = (at / 8, at % 8);
        if set >> lane & 1 == 1 {
            orders[set][(set % (1 << lane)).count_ones() as usize] = first + step * lane as u16;
        }
        at += 1;
    }
    orders
}

/// Eight lanes at a time are shuffled and stored whole. The last few go one by one, so that nothing passes the end.
#[inline(always)]
pub unsafe fn compact<T: Copy>(mut dst: *mut T, src: *const T, masks: *const u8, rounds: usize) {
    static LANES: [[u16; 8]; 256] = orders(0, 1);
    static BYTE_PAIRS: [[u16; 8]; 256] = orders(0x0100, 0x0202);
    let (words, lanes) = (masks.cast::<u64>(), 64 / size_of::<T>());
    let governing = u64::MAX / ((1 << size_of::<T>()) - 1);
    let (mut bulk, mut after) = (4 * rounds, 0);
    while bulk > 0 && after < 8 {
        bulk -= 1;
        after += (*words.add(bulk) & governing).count_ones();
    }
    for word in 0..bulk {
        let keep = _pext_u64(*words.add(word), governing);
        for eighth in 0..lanes / 8 {
            let (set, from) = (usize::from((keep >> (8 * eighth)) as u8), src.add(word * lanes + 8 * eighth));
            if size_of::<T>() == 2 {
                let order = _mm_loadu_si128(BYTE_PAIRS[set].as_ptr().cast());
                _mm_storeu_si128(dst.cast(), _mm_shuffle_epi8(_mm_loadu_si128(from.cast()), order));
            } else {
                store(dst, _mm256_permutevar8x32_epi32(load(from), load_i16_as_32(LANES[set].as_ptr().cast())));
            }
            dst = dst.add(set.count_ones() as usize);
        }
    }
    for word in bulk..4 * rounds {
        let mut keep = *words.add(word) & governing;
        while keep != 0 {
            *dst = *src.byte_add(64 * word + keep.trailing_zeros() as usize);
            (dst, keep) = (dst.add(1), keep & (keep - 1));
        }
    }
}

#[inline(always)]
pub unsafe fn load_bits(bitmap: *const u8, slice: usize) -> u64 {
    (*bitmap.cast::<u16>().add(slice)).into()
}

#[inline(always)]
pub unsafe fn load_mask(mask: *const u8, slice: usize) -> u64 {
    (*mask.cast::<u32>().add(slice)).into()
}

#[inline(always)]
pub unsafe fn every_fourth_bit(mask: __m256i) -> u64 {
    let mask = _mm256_permute4x64_epi64::<SWAP_MIDDLE>(mask);
    let (even, odd) = (_mm256_slli_epi16::<7>(mask), _mm256_slli_epi16::<3>(mask));
    let low = _mm256_movemask_epi8(_mm256_unpacklo_epi8(even, odd)) as u32;
    let high = _mm256_movemask_epi8(_mm256_unpackhi_epi8(even, odd)) as u32;
    u64::from(high) << 32 | u64::from(low)
}

#[inline(always)]
pub unsafe fn load_u8_as_16(from: *const u8) -> __m256i {
    _mm256_cvtepu8_epi16(_mm_loadu_si128(from.cast()))
}

#[inline(always)]
pub unsafe fn load_i8_as_32(from: *const i8) -> __m256i {
    _mm256_cvtepi8_epi32(_mm_loadl_epi64(from.cast()))
}

#[inline(always)]
pub unsafe fn load_i16_as_32(from: *const i16) -> __m256i {
    _mm256_cvtepi16_epi32(_mm_loadu_si128(from.cast()))
}

#[inline(always)]
pub unsafe fn load_i32_as_64(from: *const i32) -> __m256i {
    _mm256_cvtepi32_epi64(_mm_loadu_si128(from.cast()))
}

#[inline(always)]
pub unsafe fn load_halves(from: *const u16) -> __m256 {
    _mm256_cvtph_ps(_mm_loadu_si128(from.cast()))
}

#[inline(always)]
pub unsafe fn store_halves(to: *mut u16, floats: __m256) {
    _mm_storeu_si128(to.cast(), _mm256_cvtps_ph::<0>(floats))
}

#[inline(always)]
pub unsafe fn load_blocks(table: *const u8, offsets: *const u32) -> __m256i {
    load(table.add(*offsets as usize))
}

#[inline(always)]
pub unsafe fn gather_32(table: *const i32, live: u64, indices: __m256i) -> __m256i {
    _mm256_mask_i32gather_epi32::<4>(_mm256_setzero_si256(), table, indices, spread::<u32>(live))
}

#[inline(always)]
pub unsafe fn select_32(bits: u64, set: __m256i, clear: __m256i) -> __m256i {
    _mm256_blendv_epi8(clear, set, spread::<u32>(bits))
}

#[inline(always)]
pub unsafe fn where_positive(test: __m256, slice: __m256i) -> __m256i {
    _mm256_and_si256(bits_of(_mm256_cmp_ps::<_CMP_GT_OQ>(test, _mm256_setzero_ps())), slice)
}

#[inline(always)]
pub unsafe fn abs(floats: __m256) -> __m256 {
    _mm256_andnot_ps(splat(-0.0), floats)
}

#[inline(always)]
pub unsafe fn max_where(live: u64, best: __m256, floats: __m256) -> __m256 {
    _mm256_blendv_ps(best, max(best, floats), _mm256_castsi256_ps(spread::<f32>(live)))
}

#[inline(always)]
pub unsafe fn greatest(floats: __m256) -> f32 {
    let four = _mm_max_ps(_mm256_castps256_ps128(floats), _mm256_extractf128_ps::<1>(floats));
    let two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    _mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two)))
}

#[inline(always)]
pub unsafe fn zip_16(left: __m256i, right: __m256i) -> [__m256i; 2] {
    let (low, high) = (_mm256_unpacklo_epi16(left, right), _mm256_unpackhi_epi16(left, right));
    [_mm256_permute2x128_si256::<0x20>(low, high), _mm256_permute2x128_si256::<0x31>(low, high)]
}

#[inline(always)]
pub unsafe fn even_16(first: __m256i, second: __m256i) -> __m256i {
    let low = splat_32(0xffff);
    _mm256_permute4x64_epi64::<SWAP_MIDDLE>(_mm256_packus_epi32(
        _mm256_and_si256(first, low),
        _mm256_and_si256(second, low),
    ))
}

#[inline(always)]
pub unsafe fn unzip_32(first: __m256i, second: __m256i) -> [__m256i; 2] {
    let (first, second) = (_mm256_castsi256_ps(first), _mm256_castsi256_ps(second));
    [
        _mm256_permute4x64_epi64::<SWAP_MIDDLE>(bits_of(_mm256_shuffle_ps::<0b10_00_10_00>(first, second))),
        _mm256_permute4x64_epi64::<SWAP_MIDDLE>(bits_of(_mm256_shuffle_ps::<0b11_01_11_01>(first, second))),
    ]
}

/// The low and the high bytes of each 16 entries, xored with those before. `vpshufb` gives zero for a negative index, so
/// the xor of all eight look-ups is the entry.
pub struct Table([[__m256i; 2]; 8]);

impl Table {
    #[inline(always)]
    pub unsafe fn load(from: *const u16) -> Table {
        let (mut parts, mut before) = ([[_mm256_setzero_si256(); 2]; 8], _mm256_setzero_si256());
        for (at, part) in parts.iter_mut().enumerate() {
            let entries = load(from.add(16 * at));
            let bytes = _mm256_shuffle_epi8(xor(entries, before), lanes!(u8, |i| i % 8 * 2 + i / 8 % 2));
            *part =
                [_mm256_permute4x64_epi64::<0b10_00_10_00>(bytes), _mm256_permute4x64_epi64::<0b11_01_11_01>(bytes)];
            before = entries;
        }
        Table(parts)
    }

    #[inline(always)]
    pub unsafe fn look_up(&self, [first, second]: [__m256i; 2]) -> [__m256i; 2] {
        let seven = _mm256_set1_epi16(127);
        let mut index = _mm256_packus_epi16(_mm256_and_si256(first, seven), _mm256_and_si256(second, seven));
        let [mut low, mut high] = [_mm256_setzero_si256(); 2];
        for part in &self.0 {
            low = xor(low, _mm256_shuffle_epi8(part[0], index));
            high = xor(high, _mm256_shuffle_epi8(part[1], index));
            index = _mm256_sub_epi8(index, _mm256_set1_epi8(16));
        }
        [_mm256_unpacklo_epi8(low, high), _mm256_unpackhi_epi8(low, high)]
    }
}
