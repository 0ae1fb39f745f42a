//! Every op compiles for the hosts that the tests cannot run on.

use vfjit::Engine;
use vfjit::ir::{Builder, Element, LoadMode, MaskLoadMode, MaskStoreMode, Op, ParamKind, StoreMode, Type, Width};

/// A function whose operands come from memory or a parameter, and whose results are stored.
fn using(op: Op) -> vfjit::ir::Function {
    let mut builder = Builder::new(op.to_string());
    builder.local(if op.uses_local() { 64 } else { 0 });
    let scalar = builder.param("n", ParamKind::Scalar { element: Element::S64, enumerators: Vec::new() }, None);
    let (address, all) = (builder.scalar(0), builder.mask(vfjit::ir::Mask::ALL));
    let operand = |role: &vfjit::ir::Role| match role.ty() {
        Type::Scalar => scalar,
        Type::Vector => builder.op(Op::Load(LoadMode::Norm), &[address]),
        Type::Mask => builder.op(Op::LoadMask(MaskLoadMode::Norm), &[address]),
    };
    let operands: Vec<_> = op.operands().iter().map(operand).collect();
    for (result, ty) in builder.inst(op, &operands).into_iter().zip(op.results()) {
        match ty {
            Type::Scalar => builder.inst(Op::StoreScalar(Width::B64), &[address, result]),
            Type::Vector => builder.inst(Op::Store(StoreMode::NormB8), &[address, result, all]),
            Type::Mask => builder.inst(Op::StoreMask(MaskStoreMode::Norm), &[address, result]),
        };
    }
    builder.finish()
}

/// Compiles each op as `vfjit asm --target` does, and shows its listing to `inspect`.
fn compile_every_op(triple: &str, mut inspect: impl FnMut(Op, &str)) {
    let failure = |op| match Engine::Cranelift.assembly(&using(op), Some(triple)) {
        Ok(listing) => {
            inspect(op, &listing);
            None
        }
        Err(error) => Some(format!("{op}: {error}")),
    };
    assert_eq!(Op::all().into_iter().filter_map(failure).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_op_compiles_for_aarch64() {
    compile_every_op("aarch64", |op, listing| {
        assert!(listing.contains("ret") && !listing.contains("%r"), "{op}:\n{listing}")
    });
}

#[test]
fn every_op_compiles_for_baseline_x86_64() {
    // How the mnemonics of AVX start, and those that Cranelift would pick from SSSE3, SSE4 and POPCNT.
    let later = ["v", "pshufb", "pabs", "pblend", "pmovzx", "pmovsx", "pmulld", "packusdw", "round", "popcnt"];
    compile_every_op("x86_64", |op, listing| {
        let is_later = |line: &&str| later.iter().any(|start| line.trim_start().starts_with(start));
        assert!(listing.contains("%rsp"), "{op}:\n{listing}");
        assert_eq!(listing.lines().find(is_later), None, "{op}");
    });
}
