//! Builds a kernel with no source, which widens bytes to 32 bits: `cargo run --example builder`.

use vfjit::ir::{Builder, IntOp, LoadMode, Mask, Op, ParamKind, Space, StoreMode};
use vfjit::{Arguments, Array, Element, Engine, Error, Kernel};

fn main() -> Result<(), Error> {
    let pointer = |element| ParamKind::Pointer { space: Space::Ub, element: Some(element) };
    let mut b = Builder::new("Widen");
    let dst = b.param("dst", pointer(Element::U32), None);
    let src = b.param("src", pointer(Element::U8), None);
    let rounds = b.param("rounds", ParamKind::Scalar { element: Element::U16, enumerators: Vec::new() }, None);
    b.repeat("i", rounds, |b, i| {
        let [from, to] = [(src, 64), (dst, 256)].map(|(base, stride)| {
            let stride = b.scalar(stride);
            let offset = b.int(IntOp::Mul, i, stride);
            b.int(IntOp::Add, base, offset)
        });
        let (value, all) = (b.op(Op::Load(LoadMode::Unpack4B8), &[from]), b.mask(Mask::ALL));
        b.inst(Op::Store(StoreMode::NormB32), &[to, value, all]);
        Ok(())
    })?;
    let kernel = Kernel::new(b.finish(), Engine::fastest())?;
    print!("{}", kernel.function());

    let bytes: Vec<u8> = (0..=255).collect();
    let arguments = Arguments::new().with("dst", Array::of(&[0u32; 256])).with("src", Array::of(&bytes));
    let mut call = kernel.bind(arguments.with("rounds", 4))?;
    call.cross_check()?;
    assert_eq!(call.array("dst")?.to_vec::<u32>()?, (0..256).collect::<Vec<u32>>());
    Ok(())
}
