//! The x86-64 code generator: one core for scalar code, registers and encoding, and a thin target for each vector unit.
//!
//! It takes the whole function, scalar code included, so nothing is passed between two compilers' code.

/// The first of some instruction groups that this host lacks.
macro_rules! first_missing {
    ($($feature:tt)*) => {{
        #[cfg(all(target_arch = "x86_64", unix))]
        let missing = None$(.or((!is_x86_feature_detected!($feature)).then_some($feature)))*;
        #[cfg(not(all(target_arch = "x86_64", unix)))]
        let missing = Some("x86-64 with the System V calling convention");
        missing
    }};
}

mod avx2;
mod avx512;
mod emit;
mod machine;
mod operands;
mod scalar;
mod select;

use std::fmt::Write;

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};
use regalloc2::VReg;
use vfjit_ir::{Code, Error, Width};

pub use self::avx2::Avx2;
pub use self::avx512::Avx512;
use self::machine::{Flags, Machine};
use self::select::Selector;
use crate::executable::Image;
use crate::lir::{Node, Prim, Program, Traits};

/// A vector unit: its registers, and the instructions for each primitive on slices and predicates.
pub trait Isa: Sized {
    const MACHINE: Machine;

    /// The first instruction group that it uses and this host lacks.
    fn missing_feature() -> Option<&'static str>;

    fn traits() -> Traits;

    /// Selects a node that gives a slice or a predicate.
    fn vector(selector: &mut Selector<Self>, node: Node, result: VReg);

    fn store_slice(selector: &mut Selector<Self>, prim: Prim, operands: &[Node]);

    /// One bit for each lane of a predicate, side by side.
    fn lane_bits(selector: &mut Selector<Self>, predicate: Node, lane: Width, result: VReg);

    /// The same bits, each at the offset of its lane.
    fn mask_bits(selector: &mut Selector<Self>, predicate: Node, lane: Width, result: VReg);

    /// Gives the flags' condition that then says that a predicate of 32-bit lanes has a true one.
    fn test_lanes(selector: &mut Selector<Self>, predicate: Node) -> Flags;
}

pub fn compile<T: Isa>(program: &Program) -> Result<Image, Error> {
    let function = select::function::<T>(program);
    let options = regalloc2::RegallocOptions { validate_ssa: cfg!(debug_assertions), ..Default::default() };
    let allocation = regalloc2::run(&function, &T::MACHINE.environment(), &options)
        .map_err(|why| Error::new(Code::Engine, format!("cannot allocate registers for the kernel: {why}")))?;
    Ok(emit::function(&function, &allocation))
}

pub fn assembly<T: Isa>(program: &Program) -> Result<String, Error> {
    let Image { bytes, entry, .. } = compile::<T>(program)?;
    let mut text = String::new();
    for (index, constant) in bytes[..entry].chunks(T::MACHINE.slice_bytes).enumerate() {
        let digits: String = constant.iter().map(|byte| format!("{byte:02x}")).collect();
        writeln!(text, "{:6x}  db {digits}", index * T::MACHINE.slice_bytes).expect("a string takes any text");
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
