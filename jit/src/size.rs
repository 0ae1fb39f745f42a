//! How large a function is, for the limit on what is compiled and the stack that compiling takes.

use vfjit_ir::{Code, Error, Function, Region, Type};

/// An op on vectors becomes up to some hundred host instructions, and compiling it takes up to 80 KB.
const MAX_VECTOR_OPS: usize = 50_000;
/// Lowering recurses, with large frames. Nests up to this deep fit any thread's stack.
const SHALLOW: usize = 8;
/// Enough for the deepest nest that the verifier allows.
const DEEP_STACK_BYTES: usize = 32 << 20;

/// Runs `lower` on a stack that is large enough for a verified function, unless that is past the limit.
pub fn with_room<T>(function: &Function, lower: impl FnOnce() -> T) -> Result<T, Error> {
    let mut vector_ops = 0;
    function.body.for_each_inst(&mut |inst| {
        let mut values = inst.operands.iter().chain(&inst.results);
        vector_ops += usize::from(values.any(|&value| function.ty(value) == Type::Vector));
    });
    if vector_ops > MAX_VECTOR_OPS {
        let message = format!("a function has {vector_ops} ops on vectors, and a JIT takes at most {MAX_VECTOR_OPS}");
        return Err(Error::new(Code::Limit, message).note("the engine `interp` runs it"));
    }
    Ok(if is_deeper(&function.body, SHALLOW) { stacker::grow(DEEP_STACK_BYTES, lower) } else { lower() })
}

fn is_deeper(region: &Region, levels: usize) -> bool {
    region.insts.iter().flat_map(|inst| inst.regions()).any(|inner| levels == 0 || is_deeper(inner, levels - 1))
}
