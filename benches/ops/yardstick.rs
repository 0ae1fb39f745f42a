//! What every op is compared with: the loop of `binary.add.f32`, by hand in AVX-512 and with no checks.

use crate::timing::Contender;

#[cfg(not(target_arch = "x86_64"))]
pub fn native_add() -> Option<Contender<'static>> {
    None
}

/// The loop, if this host can run it.
#[cfg(target_arch = "x86_64")]
pub fn native_add() -> Option<Contender<'static>> {
    use std::arch::x86_64::{__m512, _mm512_add_ps, _mm512_set1_ps};
    use std::hint::black_box;

    type Buffer = [[__m512; 4]; crate::subject::ROUNDS];

    #[target_feature(enable = "avx512f")]
    fn contender() -> Contender<'static> {
        let mut buffers: Box<[Buffer; 3]> = Box::new([[[_mm512_set1_ps(1.0); _]; _]; _]);
        Contender::new(move || {
            let [left, right, sums] = black_box(&mut *buffers);
            for ((sum, left), right) in sums.iter_mut().zip(left).zip(right) {
                for slice in 0..sum.len() {
                    sum[slice] = _mm512_add_ps(left[slice], right[slice]);
                }
            }
        })
    }

    // SAFETY: the host has the instructions.
    is_x86_feature_detected!("avx512f").then(|| unsafe { contender() })
}
