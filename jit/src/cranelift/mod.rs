//! The portable target: 16-byte slices through Cranelift.

mod lanes;
mod translate;
mod vector;

use std::str::FromStr;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, FinalizedMachReloc, FinalizedRelocTarget, ir};
use cranelift_module::{ModuleReloc, ModuleRelocTarget};
use target_lexicon::{Architecture, Triple};
use vfjit_ir::{Code, Error, Width};

use crate::executable::Image;
use crate::lir::{LaneOp, Prim, Program, Traits, Tuning};

pub const TRAITS: Traits = Traits {
    slice_bytes: 16,
    has: |prim| !prim.is_optional() || matches!(prim, Prim::Lanes(LaneOp::AndNot, _) | Prim::Permute(Width::B8)),
    has_shuffle: None,
    tuning: Tuning {
        reorders_accesses: true,
        stages_stores: true,
        shares_loads: true,
        copies_freely: false,
        watches_for_nans: false,
        selects_freely: false,
        chains_in_flight: 1,
    },
};

/// What the target needs and this host lacks. Without SSE4.1, most primitives would be library calls.
pub fn missing_feature() -> Option<&'static str> {
    #[cfg(target_arch = "x86_64")]
    return (!is_x86_feature_detected!("sse4.1")).then_some("sse4.1");
    #[cfg(not(target_arch = "x86_64"))]
    (!cfg!(target_arch = "aarch64")).then_some("x86-64 or AArch64")
}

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
    let code = run(program, isa, false)?;
    let call = |site: &FinalizedMachReloc| match site.target {
        FinalizedRelocTarget::ExternalName(ir::ExternalName::LibCall(call)) => ModuleReloc {
            offset: site.offset,
            kind: site.kind,
            name: ModuleRelocTarget::LibCall(call),
            addend: site.addend,
        },
        _ => unreachable!("the code names nothing but Cranelift's own library"),
    };
    Ok(Image {
        bytes: code.code_buffer().to_vec(),
        entry: 0,
        stack_bytes: code.buffer.frame_layout().expect("a function has a frame").frame_to_fp_offset as usize,
        library_calls: code.buffer.relocs().iter().map(call).collect(),
    })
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
    Ok(context.take_compiled_code().expect("it was just compiled"))
}
