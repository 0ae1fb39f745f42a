//! The 512-bit target: 64-byte slices in AVX-512, with predicates in mask registers.
//!
//! It takes the whole function, scalar code included, so nothing is passed between two compilers' code.

mod codes;
mod emit;
mod lanes;
mod machine;
mod scalar;
mod select;
mod shuffle;
mod vector;

use std::fmt::Write;

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};
use vfjit_ir::{Code, Error};

use crate::executable::Image;
use crate::lir::{Program, Traits};

const SLICE_BYTES: usize = 64;

pub fn traits() -> Traits {
    #[cfg(target_arch = "x86_64")]
    let rounds_to_bf16 = is_x86_feature_detected!("avx512bf16");
    #[cfg(not(target_arch = "x86_64"))]
    let rounds_to_bf16 = false;
    Traits {
        slice_bytes: SLICE_BYTES,
        works_slice_by_slice: false,
        copies_freely: true,
        has_optional: true,
        rounds_to_bf16,
    }
}

/// The first instruction group that the target uses and this host lacks.
pub fn missing_feature() -> Option<&'static str> {
    #[cfg(all(target_arch = "x86_64", unix))]
    {
        macro_rules! first_missing {
            ($($feature:tt)*) => { None$(.or((!is_x86_feature_detected!($feature)).then_some($feature)))* };
        }
        first_missing!("avx512f" "avx512bw" "avx512dq" "avx512vl" "avx512vbmi" "avx512vbmi2" "bmi2" "popcnt")
    }
    #[cfg(not(all(target_arch = "x86_64", unix)))]
    Some("x86-64 with the System V calling convention")
}

pub fn compile(program: &Program) -> Result<Image, Error> {
    let function = select::function(program);
    let options = regalloc2::RegallocOptions { validate_ssa: cfg!(debug_assertions), ..Default::default() };
    let allocation = regalloc2::run(&function, &machine::environment(), &options)
        .map_err(|why| Error::new(Code::Engine, format!("cannot allocate registers for the kernel: {why}")))?;
    Ok(emit::function(&function, &allocation))
}

pub fn assembly(program: &Program) -> Result<String, Error> {
    let Image { bytes, entry, .. } = compile(program)?;
    let mut text = String::new();
    for (index, constant) in bytes[..entry].chunks(SLICE_BYTES).enumerate() {
        let digits: String = constant.iter().map(|byte| format!("{byte:02x}")).collect();
        writeln!(text, "{:6x}  db {digits}", index * SLICE_BYTES).expect("a string takes any text");
    }
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    options.set_space_after_operand_separator(true);
    for instruction in Decoder::with_ip(64, &bytes[entry..], entry as u64, DecoderOptions::NONE) {
        write!(text, "{:6x}  ", instruction.ip()).expect("a string takes any text");
        formatter.format(&instruction, &mut text);
        text.push('\n');
    }
    Ok(text)
}
