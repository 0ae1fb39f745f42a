//! Source text goes in, the interpreter runs it, and values or an error come out.

mod api;
mod cann;
mod compute;
mod conversions;
mod debugging;
mod guesses;
mod headers;
mod integers;
mod language;
mod library;
mod meaning;
mod moves;
mod operators;
mod overloads;
mod refusals;
mod templates;
mod text;
mod whole;

use vfjit_frontend::{Options, compile_text};
use vfjit_ir::{Code, Error, Function, Ub, interpret, verify};

/// Where a kernel's output starts. The 256 bytes at address 0 each hold their own address.
const OUT: usize = 1024;

/// `Emit(slot, value)` writes a 64-bit scalar to the output a byte at a time, by copying from address 0.
const EMIT: &str = "void Emit(int slot, int64_t value) { namespace R = AscendC::Reg; R::RegTensor<uint8_t> r; \
    R::MaskReg m = R::CreateMask<uint8_t>(); for (int k = 0; k < 8; ++k) { \
    R::LoadAlign<uint8_t, R::LoadDist::DIST_BRC_B8>(r, (__ubuf__ uint8_t*)(value >> 8 * k & 255)); \
    R::StoreAlign<uint8_t, R::StoreDist::DIST_FIRST_ELEMENT_B8>((__ubuf__ uint8_t*)1024 + 8 * slot + k, r, m); } }";

fn compile(source: &str, kernel: &str) -> Result<Function, Error> {
    let function = compile_text("test.asc", &format!("{source}\n{EMIT}"), kernel, &Options::default())?;
    verify(&function).unwrap();
    Ok(function)
}

/// The output of a kernel. A parameter that is not given takes its default.
#[track_caller]
fn run(function: &Function, given: &[(&str, i64)]) -> Vec<u8> {
    let argument =
        |param: &vfjit_ir::Param| given.iter().find(|one| one.0 == param.name).map(|one| one.1).or(param.default);
    let arguments: Vec<i64> = function.params.iter().map(|param| argument(param).unwrap_or(-1)).collect();
    let mut ub = Ub::new();
    ub.bytes_mut()[..OUT].iter_mut().enumerate().for_each(|(address, byte)| *byte = address as u8);
    ub.bytes_mut()[OUT..2 * OUT].fill(0);
    ub.declare_buffer(OUT..2 * OUT);
    interpret(function, &mut ub, &arguments, 1 << 20).unwrap();
    ub.bytes()[OUT..2 * OUT].to_vec()
}

/// Checks the scalars that a kernel emits.
#[track_caller]
fn check_kernel(source: &str, kernel: &str, given: &[(&str, i64)], expected: &[i64]) {
    let output = run(&compile(source, kernel).unwrap_or_else(|error| panic!("{error}")), given);
    let values: Vec<i64> =
        output.as_chunks().0.iter().take(expected.len()).map(|&bytes| i64::from_le_bytes(bytes)).collect();
    assert_eq!(values, expected);
}

/// Checks the values of expressions, in which `n` is 5 at run time.
#[track_caller]
fn check(declarations: &str, cases: &[(&str, i64)]) {
    for (expression, expected) in cases {
        println!("{expression}");
        check_kernel(
            &format!("{declarations}\nvoid K(int n) {{ Emit(0, ({expression})); }}"),
            "K",
            &[("n", 5)],
            &[*expected],
        );
    }
}

/// Checks that the kernel `K` is refused at a line, with some words in the message or its notes.
#[track_caller]
fn check_error(source: &str, code: Code, line: u32, words: &str) {
    let error = compile(source, "K").expect_err("the kernel is refused");
    assert_eq!((error.code, error.place.as_ref().map(|place| place.line)), (code, Some(line)), "{error}");
    assert!(error.to_string().contains(words), "{error}");
}
