//! The portable target: 16-byte slices through Cranelift.

mod translate;
mod vector;

use std::str::FromStr;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, ir};
use target_lexicon::{Architecture, Triple};
use vfjit_ir::{Code, Error};

use crate::executable::Image;
use crate::lir::{Program, Traits};

pub const TRAITS: Traits = Traits { slice_bytes: 16, works_slice_by_slice: true, permutes_at_run_time: false };

/// This host with all its features, or the baseline of another.
pub fn isa(triple: Option<&str>) -> Result<OwnedTargetIsa, Error> {
    let refusal = |why: &dyn std::fmt::Display| {
        Error::new(Code::Engine, format!("Cranelift cannot compile for {}: {why}", triple.unwrap_or("this host")))
    };
    let builder = match triple {
        None => cranelift_native::builder().map_err(|why| refusal(&why))?,
        Some(triple) => {
            isa::lookup(Triple::from_str(triple).map_err(|why| refusal(&why))?).map_err(|why| refusal(&why))?
        }
    };
    if !matches!(builder.triple().architecture, Architecture::X86_64 | Architecture::Aarch64(_)) {
        return Err(refusal(&"vfjit compiles for x86-64 and AArch64"));
    }
    let mut flags = settings::builder();
    // Lowering has already numbered, hoisted and ordered every value, and the optimiser would only undo the order.
    let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
    let choices = [
        ("opt_level", "none"),
        ("enable_verifier", verifies),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        ("unwind_info", "false"),
    ];
    choices.into_iter().for_each(|(name, value)| flags.set(name, value).expect("Cranelift has the setting"));
    builder.finish(settings::Flags::new(flags)).map_err(|why| refusal(&why))
}

pub fn compile(program: &Program, isa: &dyn isa::TargetIsa) -> Result<Image, Error> {
    Ok(Image { bytes: run(program, isa, false)?.code_buffer().to_vec(), entry: 0 })
}

pub fn assembly(program: &Program, isa: &dyn isa::TargetIsa) -> Result<String, Error> {
    Ok(run(program, isa, true)?.vcode.unwrap_or_default())
}

fn run(
    program: &Program,
    isa: &dyn isa::TargetIsa,
    keeps_text: bool,
) -> Result<cranelift_codegen::CompiledCode, Error> {
    let function: ir::Function = translate::function(program, isa);
    let mut context = Context::for_function(function);
    context.set_disasm(keeps_text);
    if let Err(failure) = context.compile(isa, &mut ControlPlane::default()) {
        return Err(Error::new(Code::Engine, format!("Cranelift could not compile the kernel: {:?}", failure.inner)));
    }
    let code = context.take_compiled_code().expect("it was just compiled");
    if !code.buffer.relocs().is_empty() {
        return Err(Error::new(Code::Engine, "this CPU lacks an instruction that the kernel needs"));
    }
    Ok(code)
}
