//! Whole kernels: GM buffers, blocks and threads.

#[path = "../jit/tests/skipped/mod.rs"]
mod skipped;

use std::num::NonZero;
use std::process::Command;

use half::bf16;
use vfjit::{Argument, Arguments, Array, Call, Code, Compiler, Engine, Kernel, Native};

/// Each block prints its index, and copies 32 bytes from `x` to `y` together with the byte that follows them in UB.
/// It then overwrites that byte, for a later block to see if UB were not fresh.
const KERNEL: &str = r#"vir 1
param %0 "x": pointer gm void
param %1 "y": pointer gm void
function "tiles" {
  %2 = block_index
  print.signed %2
  print.text 32
  %3 = int.mul %2, 32
  %4 = int.add %0, %3
  %5 = int.mul %2, 33
  %6 = int.add %1, %5
  declare 0, 64
  copy_in.b8 0, %4, 1, 32, 0, 0
  copy_out.b8 0, %6, 1, 33, 0, 0
  copy_in.b8 32, %4, 1, 32, 0, 0
}"#;

fn kernel(engine: Engine) -> Kernel {
    Kernel::new(Compiler::new().compile_text("tiles.vir", KERNEL, "tiles").unwrap().function().clone(), engine).unwrap()
}

fn tiles(engine: Engine, x: Vec<u8>, y_bytes: usize, threads: usize) -> Call {
    let arguments = Arguments::new().with("x", Array::raw(x)).with("y", Array::raw(vec![0; y_bytes]));
    let mut call = kernel(engine).bind(arguments).unwrap();
    call.set_blocks(100).unwrap();
    call.set_threads(NonZero::new(threads).unwrap());
    call
}

fn printed(blocks: u32) -> Vec<u8> {
    (0..blocks).flat_map(|block| format!("{block} ").into_bytes()).collect()
}

#[test]
fn each_block_has_a_fresh_ub_and_prints_in_order() {
    let x: Vec<u8> = (0..3200).map(|index| (index % 199) as u8).collect();
    let expected: Vec<u8> = x.chunks(32).flat_map(|tile| [tile, &[0xCD]].concat()).collect();
    for (engine, threads) in Engine::available().flat_map(|engine| [(engine, 1), (engine, 7)]) {
        let mut call = tiles(engine, x.clone(), 3300, threads);
        call.cross_check().unwrap();
        call.run().unwrap();
        assert_eq!(call.view("y").unwrap().bytes(), expected);
        assert_eq!(call.output(), printed(100));
    }
}

#[test]
fn the_lowest_faulting_block_is_reported_on_any_number_of_threads() {
    for threads in [1, 2, 16] {
        let mut call = tiles(Engine::fastest(), vec![1; 3200], 41 * 33 - 1, threads);
        let error = call.run().unwrap_err();
        assert_eq!(error.code, Code::OutOfBounds);
        assert!(error.message.contains("byte 1352 of `y` (1352 bytes)"), "{error}");
        assert_eq!(error.notes, ["in block 40 of 100"]);
        assert_eq!(call.output(), printed(41));
        assert_eq!(call.cross_check().unwrap_err().notes, error.notes);
    }
}

#[test]
fn an_array_that_is_moved_in_is_not_copied() {
    let x = vec![0; 3200];
    let address = x.as_ptr();
    assert_eq!(tiles(Engine::Interp, x, 0, 1).view("x").unwrap().bytes().as_ptr(), address);
}

#[test]
fn a_pointer_into_a_gm_buffer_stays_in_it() {
    let bind = |offset| {
        let alias = Argument::Alias { name: "x".to_owned(), offset };
        kernel(Engine::fastest()).bind(Arguments::new().with("x", Array::of(&[7u8; 97])).with("y", alias))
    };
    let mut call = bind(64).unwrap();
    call.run().unwrap();
    assert_eq!(call.view("y").unwrap().bytes(), [&[7; 32][..], &[0xCD]].concat());
    assert_eq!(bind(65).unwrap().run().unwrap_err().code, Code::OutOfBounds);
    assert_eq!(bind(1 << 44).unwrap_err().code, Code::Argument);
}

#[test]
fn the_command_runs_blocks_over_buffers_larger_than_ub() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("tiles.vir"), KERNEL).unwrap();
    let vfjit = |words: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vfjit"));
        let output = command.args(["run", "tiles.vir", "tiles"]).args(words.split(' ')).current_dir(&folder).output();
        let output = output.unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    for (words, expected) in [
        ("x=arange:64 y=zeros:300000:half --blocks 2 --save y=y.npy", "0 1 \n"),
        ("x=arange:64 y=y.npy --blocks 2 --threads 1 --expect y=y.npy", "0 1 \ny matches y.npy\n"),
        ("x=zeros:32 y=y.npy", "y: half[300000], 16 changed"),
        ("x=arange:64 y=zeros:20000000 --blocks 2", "y: uint8_t[20000000], written\n  [0..=65] 0, 1, 2"),
        ("x=zeros:32 y=zeros:66 --blocks 2", "0 1 \nerror[out-of-bounds]"),
        ("x=zeros:32 y=zeros:99999999999", "a GM buffer has at most 64 GiB"),
        ("x=nullptr y=zeros:33", "a copy to UB touches byte 0 of a null pointer"),
        ("x=zeros:32 y=zeros:33 --blocks 0", "from 1 to 65535 blocks"),
    ] {
        let text = vfjit(words);
        assert!(text.contains(expected), "{words}: {text}");
    }
}

/// What a kernel in `examples/` leaves in `y`, in three blocks, once the interpreter agrees.
fn example<T: Native + Default>(file: &str, kernel: &str, x: &[T], others: Arguments) -> Vec<T> {
    let text = std::fs::read_to_string(format!("{}/examples/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let arguments = others.with("x", Array::of(x)).with("y", Array::of(&vec![T::default(); x.len()]));
    let mut call = Compiler::new().compile_text(file, &text, kernel).unwrap().bind(arguments).unwrap();
    call.set_blocks(3).unwrap();
    call.cross_check().unwrap();
    call.array("y").unwrap().to_vec().unwrap()
}

#[test]
fn the_examples_cover_ragged_tensors() {
    let x = Vec::from_iter((0..17_017).map(|index| (index % 23) as f32 / 4.0));
    let y = example("axpb.asc", "axpb", &x, Arguments::new().with("total", 17_017).with("a", 2).with("b", 1));
    assert_eq!(y, Vec::from_iter(x.iter().map(|x| 2.0 * x + 1.0)));

    let y = example("rows.asc", "softmax", &x, Arguments::new().with("rows", 17).with("columns", 1001));
    for (x, y) in x.chunks(1001).zip(y.chunks(1001)) {
        let sum: f64 = x.iter().map(|&x| f64::from(x).exp()).sum();
        assert!(x.iter().zip(y).all(|(&x, &y)| (f64::from(y) * sum / f64::from(x).exp() - 1.0).abs() < 1e-5));
    }

    let x = Vec::from_iter(x.into_iter().map(bf16::from_f32));
    let gamma = &x[5..1006];
    let others = Arguments::new().with("rows", 17).with("columns", 1001).with("epsilon", 0.5);
    let y = example("rows.asc", "rms_norm", &x, others.with("gamma", Array::of(gamma)));
    for (x, y) in x.chunks(1001).zip(y.chunks(1001)) {
        let norm = (x.iter().map(|x| x.to_f64().powi(2)).sum::<f64>() / 1001.0 + 0.5).sqrt();
        let expected = x.iter().zip(gamma).map(|(x, gamma)| x.to_f64() / norm * gamma.to_f64());
        assert!(expected.zip(y).all(|(expected, y)| (y.to_f64() - expected).abs() <= expected / 250.0));
    }
}

#[test]
fn an_optional_input_may_be_null_and_an_unset_tensor_is_named() {
    let source = "using namespace AscendC; __global__ void bias(GM_ADDR b, GM_ADDR y, bool is_set) {
        GlobalTensor<int32_t> out; if (is_set) out.SetGlobalBuffer((__gm__ int32_t*)y);
        out.SetValue(1, b == nullptr ? -1 : *(__gm__ int32_t*)b); }";
    let kernel = Compiler::new().compile_text("bias.asc", source, "bias").unwrap();
    let run = |b: Argument, is_set: bool| {
        let mut call =
            kernel.bind(Arguments::new().with("b", b).with("y", Array::of(&[0; 2])).with("is_set", is_set))?;
        call.run().and_then(|()| call.array("y")?.to_vec::<i32>())
    };
    assert_eq!(run(Array::of(&[7]).into(), true).unwrap(), [0, 7]);
    assert_eq!(run(Argument::Null, true).unwrap(), [0, -1]);
    assert!(run(Argument::Null, false).unwrap_err().message.contains("never set"));
}
