//! What the twins have in common. A *slice* is a host vector of 64 bytes, and a register has four.
//!
//! The helpers are inlined into twins, which enable the instructions. Their caller vouches for those and for addresses.
#![allow(unsafe_op_in_unsafe_fn, reason = "every line is an intrinsic")]

pub use std::arch::x86_64::*;

pub fn is_detected() -> bool {
    is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512vbmi")
        && is_x86_feature_detected!("avx512vbmi2")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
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

/// `lanes!(u16, |i| ...)` is the slice with that number in lane `i`. It is worked out at compile time.
macro_rules! lanes {
    ($lane:ty, |$i:ident| $number:expr) => {
        load(
            &const {
                let (mut lanes, mut $i) = ([0; 64 / size_of::<$lane>()], 0);
                while $i < lanes.len() {
                    lanes[$i] = $number as $lane;
                    $i += 1;
                }
                lanes
            },
        )
    };
}
pub(crate) use lanes;

/// Calls `body(first, bits)` for each slice of `LANES` among `count` elements, four in a round. `bits` has the live
/// lanes, and is a constant in all but the last round.
#[inline(always)]
pub unsafe fn slices<const LANES: usize>(count: usize, mut body: impl FnMut(usize, u64)) {
    let (rounds, rest) = (count / (4 * LANES), count % (4 * LANES));
    for round in 0..rounds {
        for slice in 0..4 {
            body((4 * round + slice) * LANES, u64::MAX);
        }
    }
    for slice in 0..4 {
        if rest > slice * LANES {
            body((4 * rounds + slice) * LANES, _bzhi_u64(u64::MAX, (rest - slice * LANES) as u32));
        }
    }
}

/// Copies `count` elements. It reads whole slices.
#[inline(always)]
pub unsafe fn copy<T, const LANES: usize>(dst: *mut T, src: *const T, count: usize) {
    const { assert!(LANES * size_of::<T>() == 64) };
    slices::<LANES>(
        count,
        #[inline(always)]
        |at, live| store_where(dst.add(at), live, load(src.add(at))),
    );
}

/// Of a mask's bits, which stand for bytes, those that govern lanes of `BYTES` bytes.
#[inline(always)]
pub unsafe fn lane_bits<const BYTES: usize>(mask: u64) -> u64 {
    _pext_u64(mask, u64::MAX / ((1 << BYTES) - 1))
}
