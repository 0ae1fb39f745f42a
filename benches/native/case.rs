//! A kernel, its arguments, and its twin: the same work written by hand, with no checks.
//!
//! A twin takes the kernel's parameters, and must be right for other counts and strides than its row's. It may touch
//! only the blocks of 32 bytes that the kernel does, which vfjit has checked before the twin runs.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::hint::black_box;

use vfjit::ir::Ub;
use vfjit::{Argument, Arguments, Array, Call, Native, Pattern};

use crate::twins::Isa;

pub struct Case {
    pub kernel: &'static str,
    /// In the order of the twin's parameters.
    pub inputs: Vec<(&'static str, Argument)>,
    /// Its code takes the host address or the number of each input.
    pub twin: fn(Isa) -> unsafe fn(&[usize]),
}

/// A row: `case!(Kernel, twin(parameter = argument, ...))`. The twin is in the family's `twins!`.
macro_rules! case {
    (@for $isa:ident $twin:ident $($name:ident)*) => {{
        #[allow(non_snake_case, reason = "the names are the kernel's")]
        #[cfg(target_arch = "x86_64")]
        unsafe fn twin(values: &[usize]) {
            let &[$($name),*] = values else { unreachable!("each input has a value") };
            // SAFETY: the caller vouches for the host and for the values.
            unsafe { $isa::$twin($($name as _),*) }
        }
        #[cfg(not(target_arch = "x86_64"))]
        unsafe fn twin(_: &[usize]) {
            unreachable!("twins run only on x86-64")
        }
        twin
    }};
    ($kernel:ident, $twin:ident($($name:ident = $argument:expr),* $(,)?)) => {
        Case {
            kernel: stringify!($kernel),
            inputs: vec![$((stringify!($name), $argument.into())),*],
            twin: |isa| match isa {
                $crate::twins::Isa::Avx2 => case!(@for avx2 $twin $($name)*),
                $crate::twins::Isa::Avx512 => case!(@for avx512 $twin $($name)*),
            },
        }
    };
}
pub(crate) use case;

/// A buffer of random elements, of the type that the kernel's parameter points to.
pub fn random(count: usize) -> Argument {
    Argument::Generated { pattern: Pattern::Random, count, element: None }
}

/// A buffer of `count` indices in no order, each `step` times a number below `limit`.
pub fn indices<T: Native + TryFrom<usize>>(count: usize, limit: usize, step: usize) -> Argument {
    let hashes = BuildHasherDefault::<DefaultHasher>::new();
    let index = |at| T::try_from(hashes.hash_one(at) as usize % limit * step).ok().expect("the limit fits the type");
    Array::of(&(0..count).map(index).collect::<Vec<T>>()).into()
}

impl Case {
    pub fn arguments(&self) -> Arguments {
        self.inputs.iter().fold(Arguments::new(), |all, (name, argument)| all.with(*name, argument.clone()))
    }
}

/// A twin with a UB of its own, laid out as the kernel's is: each buffer starts on a cache line.
pub struct Twin {
    code: unsafe fn(&[usize]),
    values: Vec<usize>,
    ub: Ub,
}

impl Twin {
    /// Copies the memory of `call`, whose arguments are the case's and are known not to fault.
    pub fn bind(case: &Case, isa: Isa, call: &Call) -> Twin {
        assert!(isa.is_detected());
        let mut ub = call.ub().clone();
        let base = ub.bytes_mut().as_mut_ptr().expose_provenance();
        let value = |(name, argument): &(&str, Argument)| match *argument {
            Argument::Integer(number) => number as usize,
            _ => base + call.buffers().find(|buffer| buffer.name == *name).expect("it is a buffer").bytes.start,
        };
        Twin { code: (case.twin)(isa), values: case.inputs.iter().map(value).collect(), ub }
    }

    #[inline]
    pub fn run(&mut self) {
        // SAFETY: `bind` saw that the host has the instructions. A twin touches only the blocks that its kernel does,
        // which are inside `self.ub`.
        unsafe { (self.code)(black_box(&self.values)) }
    }

    pub fn ub(&self) -> &Ub {
        &self.ub
    }
}
