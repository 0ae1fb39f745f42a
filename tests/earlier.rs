//! The `.vir` files in `earlier/` are what commit `aec82dc` printed for its examples. Never print them again.
//! The pickles beside them wrap that text as its Python package did, and `python/tests` opens those.

use vfjit::{Arguments, Array, Compiler, Engine};

/// Gives the buffer `result` after a run on each engine.
fn results(text: &str, name: &str, arguments: &Arguments, blocks: u32, result: &str) -> Vec<Array> {
    let run = |engine| {
        let kernel = Compiler::new().engine(engine).compile_text("earlier.vir", text, name).unwrap();
        let mut call = kernel.bind(arguments.clone()).unwrap();
        call.set_blocks(blocks).unwrap();
        call.run().unwrap();
        call.array(result).unwrap()
    };
    Engine::available().map(run).collect()
}

#[test]
fn a_vector_function_runs() {
    let src = Array::of(&Vec::from_iter((0..=200).map(half::f16::from_bits)));
    let dst = Array::of(&[half::f16::ZERO; 201]);
    let arguments = Arguments::new().with("dst", dst).with("src", src.clone()).with("count", 201);
    for dst in results(include_str!("earlier/copy.vir"), "Copy<half>", &arguments, 1, "dst") {
        assert_eq!(dst, src);
    }
}

#[test]
fn whole_kernels_run() {
    let floats = |value: f32| Array::of(&[value; 8192]);
    let buffers = Arguments::new().with("x", floats(3.0)).with("y", floats(0.0));
    let arguments = buffers.clone().with("total", 8192).with("a", 2.0).with("b", 1.0);
    for y in results(include_str!("earlier/axpb.vir"), "axpb", &arguments, 3, "y") {
        assert_eq!(y, floats(7.0));
    }
    let arguments = buffers.with("rows", 32).with("columns", 256);
    for y in results(include_str!("earlier/softmax.vir"), "softmax", &arguments, 3, "y") {
        assert_eq!(y, floats(1.0 / 256.0));
    }
}
