//! Arguments, the layout of UB, and golden comparisons, through the library.

use half::f16;
use vfjit::ir::UB_BYTES;
use vfjit::{Argument, Arguments, Array, Call, Code, Compiler, Error, Tolerance};

/// It reads nothing, so that any of its parameters may be bound alone.
const KERNEL: &str = r#"vir 1
param %0 "x": pointer ub f32
param %1 "y": pointer ub void
param %2 "z": pointer ub bf16
param %3 "n": scalar s8
param %4 "flag": scalar bool
param %5 "eps": scalar f16
param %6 "mode": scalar s32 ("Fast" = 1, "Exact" = 2)
param %7 "pairs": pointer ub s4
function "f" {
}"#;

fn bind(words: &str) -> Result<Call, Error> {
    let kernel = Compiler::new().compile_text("f.vir", KERNEL, "f")?;
    let mut arguments = Arguments::new();
    for (name, text) in words.split(' ').filter_map(|word| word.split_once('=')) {
        arguments = arguments.with(name, Argument::parse(kernel.param(name)?, text)?);
    }
    kernel.bind(&arguments)
}

#[test]
fn bad_arguments_name_their_cause() {
    bind("n=-0x80 flag=true eps=1e-5 mode=Mode::Exact").unwrap();
    for (words, code, cause) in [
        ("n=128", Code::Argument, "128 is not between -128 and 127"),
        ("n=1.5", Code::Argument, "`1.5` is not an integer"),
        ("n=1 n=1", Code::Argument, "given twice"),
        ("flag=2", Code::Argument, "2 is not between 0 and 1"),
        ("eps=65520", Code::Argument, "too large"),
        ("mode=Exakt", Code::Argument, "did you mean `Exact`?"),
        ("flags=1", Code::Argument, "did you mean `flag`?"),
        ("x=zeros:4:half", Code::Argument, "holds half, where float is needed"),
        ("x=zeros:-1", Code::Argument, "`-1` is not a count"),
        ("x=@y y=@x", Code::Argument, "circle"),
        ("x=@n n=1", Code::Argument, "`n`, which is not a buffer"),
        ("y=zeros:1 x=@y+4294967296", Code::Argument, "does not fit a pointer"),
        ("x=zeros:99999999999999", Code::Limit, "UB has 262144"),
        ("x=zeros:65536 y=zeros:1", Code::Limit, "the buffers need 262208 bytes"),
    ] {
        let error = bind(words).unwrap_err();
        assert!(error.code == code && error.to_string().contains(cause), "{words}: {error}");
    }
}

#[test]
fn buffers_are_aligned_and_apart_while_there_is_room() {
    let layout = |words| bind(words).unwrap().buffers().map(|buffer| buffer.bytes.clone()).collect::<Vec<_>>();
    assert_eq!(layout("y=zeros:3 x=zeros:17"), [0..68, 4224..4227]);
    assert_eq!(layout("x=zeros:65520 y=zeros:64"), [0..UB_BYTES - 64, UB_BYTES - 64..UB_BYTES]);
}

#[test]
fn a_pointer_into_a_buffer_sees_the_rest_of_it() {
    let call = bind("z=@x+2 x=@y+4 y=arange:4:float").unwrap();
    assert_eq!(call.array("x").unwrap().to_vec::<f32>().unwrap(), [1.0, 2.0, 3.0]);
    assert_eq!(call.array("z").unwrap().bits().collect::<Vec<_>>(), [0x3F80, 0, 0x4000, 0, 0x4040]);
}

#[test]
fn goldens_compare_by_value_within_a_tolerance() {
    let halves = |values: [f32; 3]| Array::of(&values.map(f16::from_f32));
    let compare = |got: Array, golden: Array, relative, absolute| {
        got.compare("x", &golden, Tolerance { relative, absolute }).map_err(|error| error.code)
    };
    assert_eq!(compare(halves([-0.0, f32::NAN, 1.0]), halves([0.0, -f32::NAN, 1.0]), 0.0, 0.0), Ok(()));
    assert_eq!(compare(halves([0.0, 0.0, 101.0]), halves([0.0, 0.0, 100.0]), 0.01, 0.0), Ok(()));
    assert_eq!(compare(halves([0.0, 0.0, 102.0]), halves([0.0, 0.0, 100.0]), 0.01, 0.5), Err(Code::Mismatch));
    assert_eq!(compare(halves([1.0; 3]), halves([1.0, 1.0, f32::INFINITY]), 1.0, 0.0), Err(Code::Mismatch));
    assert_eq!(compare(Array::of(&[u64::MAX]), Array::of(&[u64::MAX - 1]), 0.0, 0.0), Err(Code::Mismatch));
    assert_eq!(compare(Array::of(&[-1i8]), Array::of(&[1i8]), 0.0, 2.0), Ok(()));
    assert_eq!(compare(Array::of(&[1i8]), Array::of(&[1u8]), 0.0, 0.0), Err(Code::Argument));
    assert_eq!(compare(Array::of(&[1i8]), Array::of(&[1i8, 1]), 0.0, 0.0), Err(Code::Argument));
}

#[test]
fn files_that_ml_dtypes_saves_keep_what_they_say_of_their_type() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("x.npy");
    for (written, count, dtype) in
        [("<V2", 2, "void16"), ("<V1", 4, "void8"), ("<f1", 4, "fp8_e5m2_t"), ("<c4", 1, "complex32")]
    {
        let header =
            format!("{:117}\n", format!("{{'descr': '{written}', 'fortran_order': False, 'shape': ({count},), }}"));
        std::fs::write(&path, [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), &[1, 2, 3, 4]].concat()).unwrap();
        let array = Array::read(&path).unwrap();
        assert_eq!(array.dtype().to_string(), dtype);
        assert_eq!(array.bytes(), [1, 2, 3, 4]);
        let refusal = bind(&format!("pairs={}", path.display())).unwrap_err().message;
        assert_eq!(refusal.contains("pack two values"), written == "<V1", "{refusal}");
    }
}
