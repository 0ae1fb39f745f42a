//! Every op compiles for the hosts that the tests cannot run on.

use vfjit::Engine;
use vfjit::ir::{Builder, Element, LoadMode, MaskLoadMode, MaskStoreMode, Op, ParamKind, StoreMode, Type, Width};

/// A function whose operands come from memory or a parameter, and whose results are stored.
fn using(op: Op) -> vfjit::ir::Function {
    let mut builder = Builder::new(op.to_string());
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

#[test]
fn every_op_compiles_for_aarch64() {
    let failure = |op| {
        Engine::Cranelift
            .assembly(&using(op), Some("aarch64-unknown-linux-gnu"))
            .err()
            .map(|error| format!("{op}: {error}"))
    };
    assert_eq!(Op::all().into_iter().filter_map(failure).collect::<Vec<_>>(), [""; 0]);
}
