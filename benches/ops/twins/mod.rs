//! The loop of each op that production kernels use, by hand in AVX-512 and with no checks.
//!
//! A twin is right for all finite numbers, but for floats that wrap past 32 bits as they become integers. It takes no
//! care over NaNs. Closures have the instructions of the function that makes them, so a twin compiles to one loop.
#![allow(unsafe_op_in_unsafe_fn, reason = "`Native::run` vouches for all of a twin")]

/// `specialised!(value, NAME: Type = [A, B] => twin)` compiles the twin once for each, with `NAME` a constant.
macro_rules! specialised {
    ($value:expr, $name:ident: $ty:ty = [$($choice:ident),+] => $twin:expr) => {
        match $value {
            $(<$ty>::$choice => {
                const $name: $ty = <$ty>::$choice;
                $twin
            })+
            #[allow(unreachable_patterns, reason = "some lists are complete")]
            _ => return None,
        }
    };
}

#[macro_use]
#[path = "../../native/lanes.rs"]
mod lanes;
#[allow(dead_code, unused, reason = "the kernels' twins use the rest")]
#[path = "../../native/avx512.rs"]
mod avx512;
mod casts;
mod floats;
mod integers;
mod masks;
mod memory;
mod reductions;
mod registers;
mod scalars;
mod small_floats;

use std::hint::black_box;

use vfjit::ir::{Op, VECTOR_BYTES, Width};

use self::avx512::*;
use crate::native::{Job, Twin};

type Slice = __m512i;
type Vector = [Slice; 4];

/// `None` if the op has no twin, or this host cannot run one.
pub fn of(op: Op) -> Option<Twin> {
    let families = [
        integers::twin,
        floats::twin,
        casts::twin,
        reductions::twin,
        registers::twin,
        masks::twin,
        memory::twin,
        scalars::twin,
    ];
    let can_run = is_detected() && is_x86_feature_detected!("avx512dq") && is_x86_feature_detected!("avx512cd");
    // SAFETY: the host has the instructions.
    can_run.then(|| families.into_iter().find_map(|twin: unsafe fn(Op) -> Option<Twin>| unsafe { twin(op) }))?
}

/// One round's row of each buffer. Operands and results go by their places in the op.
#[derive(Clone, Copy)]
struct Round {
    job: Job,
    index: usize,
}

impl Round {
    #[inline(always)]
    unsafe fn row<T>(self, operand: usize, pitch: usize) -> *mut T {
        self.job.operands[operand].add(self.index * pitch).cast()
    }

    /// Of a vector, or of memory that an op spans no more of.
    #[inline(always)]
    unsafe fn address<T>(self, operand: usize) -> *mut T {
        self.row(operand, VECTOR_BYTES)
    }

    #[inline(always)]
    unsafe fn target<T>(self, result: usize) -> *mut T {
        self.job.results[result].add(self.index * VECTOR_BYTES).cast()
    }

    #[inline(always)]
    unsafe fn slice(self, operand: usize, slice: usize) -> Slice {
        load(self.address::<Slice>(operand).add(slice))
    }

    #[inline(always)]
    unsafe fn vector(self, operand: usize) -> Vector {
        *self.address(operand)
    }

    #[inline(always)]
    unsafe fn mask(self, operand: usize) -> [u64; 4] {
        *self.row(operand, 32)
    }

    /// Kernels do scalar work one op at a time. A volatile access keeps the compiler from merging rounds.
    #[inline(always)]
    unsafe fn scalar(self, operand: usize) -> i64 {
        self.row::<i64>(operand, 8).read_volatile()
    }

    #[inline(always)]
    unsafe fn put(self, result: usize, mut slice: impl FnMut(usize) -> Slice) {
        for index in 0..4 {
            store(self.target::<Slice>(result).add(index), slice(index));
        }
    }

    /// A result that is zero after its first slice.
    #[inline(always)]
    unsafe fn put_first(self, slice: Slice) {
        *self.target(0) = [slice, zero(), zero(), zero()];
    }

    #[inline(always)]
    unsafe fn put_mask(self, result: usize, mut word: impl FnMut(usize) -> u64) {
        for index in 0..4 {
            *self.job.results[result].cast::<u64>().add(4 * self.index + index) = word(index);
        }
    }

    #[inline(always)]
    unsafe fn put_scalar(self, scalar: i64) {
        self.job.results[0].cast::<i64>().add(self.index).write_volatile(scalar);
    }
}

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
unsafe fn each_round(body: impl Fn(Round) + 'static) -> Twin {
    Box::new(move |job| {
        for _ in 0..job.passes {
            let job = *black_box(job);
            for index in 0..job.rounds {
                body(Round { job, index });
            }
        }
    })
}

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
unsafe fn unary(op: impl Fn(Slice) -> Slice + 'static) -> Twin {
    each_round(move |r| r.put(0, |s| op(r.slice(0, s))))
}

#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
unsafe fn binary(op: impl Fn(Slice, Slice) -> Slice + 'static) -> Twin {
    each_round(move |r| r.put(0, |s| op(r.slice(0, s), r.slice(1, s))))
}

/// `holds` gives one bit for each lane.
#[target_feature(enable = "avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
unsafe fn comparison(lane: Width, holds: impl Fn(Slice, Slice) -> u64 + 'static) -> Twin {
    let places = vfjit::ir::Mask::lane_bits(lane);
    match lane {
        Width::B8 => each_round(move |r| r.put_mask(0, |s| holds(r.slice(0, s), r.slice(1, s)))),
        _ => each_round(move |r| r.put_mask(0, |s| _pdep_u64(holds(r.slice(0, s), r.slice(1, s)), places))),
    }
}

#[inline(always)]
unsafe fn zero() -> Slice {
    _mm512_setzero_si512()
}

#[inline(always)]
unsafe fn words(bits: i32) -> Slice {
    _mm512_set1_epi32(bits)
}

#[inline(always)]
unsafe fn halves(bits: u16) -> Slice {
    _mm512_set1_epi16(bits as i16)
}

#[inline(always)]
unsafe fn as_floats(bits: Slice) -> __m512 {
    _mm512_castsi512_ps(bits)
}

#[inline(always)]
unsafe fn as_bits(floats: __m512) -> Slice {
    _mm512_castps_si512(floats)
}

/// The bits of `a` where `places` has ones, and of `b` elsewhere.
#[inline(always)]
unsafe fn merged(places: Slice, a: Slice, b: Slice) -> Slice {
    _mm512_ternarylogic_epi32::<0xCA>(places, a, b)
}

/// A table that is made before the loop.
unsafe fn bytes(byte: impl Fn(usize) -> usize) -> Slice {
    load(&std::array::from_fn::<u8, 64, _>(|at| byte(at) as u8))
}

/// The indices for a byte permute that puts lane `source(i)` in lane `i`.
unsafe fn picking(lane: Width, source: impl Fn(usize) -> usize) -> Slice {
    bytes(|at| source(at / lane.bytes()) * lane.bytes() + at % lane.bytes())
}
