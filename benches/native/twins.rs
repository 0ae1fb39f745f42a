//! A twin is written once, on *slices*, which are host vectors, and is compiled for each instruction set.
//!
//! `avx2` and `avx512` give the same names to what twins do with slices. Those helpers are inlined into twins, which
//! enable the instructions. Their caller vouches for those and for addresses.

use std::fmt;

use vfjit::Engine;

/// An instruction set for which the twins are compiled.
#[derive(Clone, Copy, PartialEq)]
pub enum Isa {
    Avx2,
    Avx512,
}

impl Isa {
    /// Whether this host has every instruction that its twins may use.
    pub fn is_detected(self) -> bool {
        cfg_select! {
            target_arch = "x86_64" => match self {
                Isa::Avx2 => crate::avx2::is_detected(),
                Isa::Avx512 => crate::avx512::is_detected(),
            },
            _ => false,
        }
    }

    /// The twins that an engine is measured against: its own instructions, or for Cranelift the host's best.
    pub fn beside(engine: Engine) -> Option<Isa> {
        [Isa::Avx512, Isa::Avx2]
            .into_iter()
            .find(|&isa| isa.is_detected() && (engine, isa) != (Engine::Avx2, Isa::Avx512))
    }
}

impl fmt::Display for Isa {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Isa::Avx2 => "AVX2",
            Isa::Avx512 => "AVX-512",
        })
    }
}

/// Puts a family's twins in its modules `avx2` and `avx512`.
macro_rules! twins {
    (@for $isa:ident $features:literal $($twin:item)*) => {
        #[cfg(target_arch = "x86_64")]
        #[allow(unsafe_op_in_unsafe_fn, reason = "`Twin::run` vouches for all of a twin")]
        mod $isa {
            use crate::$isa::*;

            $(#[target_feature(enable = $features)] $twin)*
        }
    };
    ($($twin:item)*) => {
        twins!(@for avx2 "avx2,fma,f16c,bmi2,popcnt" $($twin)*);
        twins!(@for avx512 "avx512bw,avx512vl,avx512vbmi2,bmi2,popcnt" $($twin)*);
    };
}
pub(crate) use twins;
