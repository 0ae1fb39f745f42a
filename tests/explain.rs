//! What `mismatch` and `misaligned` say.

#[path = "../jit/tests/skipped/mod.rs"]
mod skipped;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use vfjit::{Arguments, Array, Code, Compiler, Dtype, Element, Engine, Kernel, Tolerance};

/// The notes on floats that should count from 1, where `wrong` gives some another value.
fn notes(length: usize, wrong: impl Fn(usize) -> Option<f32>) -> Vec<String> {
    let golden: Vec<f32> = (1..=length).map(|number| number as f32).collect();
    let got: Vec<f32> = (0..length).map(|index| wrong(index).unwrap_or(golden[index])).collect();
    Array::of(&got).compare("y", &Array::of(&golden), Tolerance::default()).err().map_or(Vec::new(), |it| it.notes)
}

fn pattern(length: usize, is_wrong: impl Fn(usize) -> bool) -> Option<String> {
    notes(length, |index| is_wrong(index).then_some(-1.0)).into_iter().find(|note| note.contains("usually"))
}

#[test]
fn each_pattern_is_named() {
    type Case = (usize, fn(usize) -> bool, &'static str);
    let cases: [Case; _] = [
        (999, |i| i % 2 == 1, "every second element is wrong, the odd ones"),
        (999, |i| i % 2 == 0 && i != 500, "every second element is wrong, the even ones"),
        (999, |i| i % 4 == 3, "every fourth element is wrong"),
        (999, |i| i % 4 != 0, "only every fourth element is right"),
        (64, |i| i >= 32, "everything from lane 32 on is wrong:"),
        (1000, |i| i % 64 >= 32, "everything from lane 32 on is wrong, in each register of 64"),
        (1021, |i| i >= 960, "only the tail is wrong, the 61 elements from y[960]"),
        (131, |i| i >= 128, "only the tail is wrong, the 3 elements"),
        (256, |i| (192..200).contains(&i), "only the tail is wrong, the 8 elements from y[192]"),
        (68, |i| i >= 64, "only the tail is wrong, the 4 elements"),
        (1024, |i| i >= 960, "only the tail is wrong, the 64 elements"),
        (128, |i| i >= 64, "everything from y[64] on"),
        (1024, |i| i >= 512, "everything from y[512] on"),
    ];
    for (length, is_wrong, words) in cases {
        assert!(pattern(length, is_wrong).is_some_and(|note| note.starts_with(words)), "{words}");
    }
    let spread = notes(128, |i| Some(if i % 2 == 1 { 0.0 } else { (i / 2 + 1) as f32 }));
    assert!(spread.last().unwrap().starts_with("every second element is 0, the odd ones"));
    let unset = notes(64, |i| (i < 3).then_some(f32::from_bits(0xCDCD_CDCD)));
    assert!(unset.last().unwrap().starts_with("every byte is 0xCD in 3 of"));

    let bytes: Vec<u8> = (0..1024).map(|index| u8::from(index % 256 >= 128)).collect();
    let error = Array::of(&bytes).compare("y", &Array::of(&[0u8; 1024]), Tolerance::default()).unwrap_err();
    assert!(error.notes.last().unwrap().starts_with("everything from lane 128 on is wrong, in each register of 256"));
}

#[test]
fn too_few_or_too_many_errors_have_no_pattern() {
    let cases: [fn(usize) -> bool; 6] =
        [|_| true, |i| i > 0, |i| i == 999, |i| i % 2 == 1 && i < 14, |i| i % 100 == 0, |i| (40..60).contains(&i)];
    assert_eq!(cases.map(|is_wrong| pattern(1000, is_wrong)), [const { None }; 6]);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn scattered_errors_have_no_pattern(draws in prop::collection::vec(0..100, 200..600), share in 1..100) {
        prop_assert_eq!(pattern(draws.len(), |index| draws[index] < share), None);
    }
}

#[test]
fn the_largest_errors_are_found_and_named_by_their_indices() {
    let shaped =
        |values: &[f32]| Array::new(Dtype::Of(Element::F32), vec![2, 3], Array::of(values).into_bytes()).unwrap();
    let golden = shaped(&[0.0, 0.5, 100.0, f32::NAN, 7.0, -0.0]);
    let got = Array::of(&[1.0, 1.5, 110.0, -f32::NAN, f32::NAN, 0.0]);
    let error = got.compare("y", &golden, Tolerance::default()).unwrap_err();
    assert_eq!(error.message, "`y` differs from its golden array in 4 of 6 elements");
    let expected = [
        "y[1, 1] is NaN, expected 7.0",
        "the largest absolute error is 10.0: y[0, 2] is 110.0, expected 100.0",
        "the largest relative error is 2.0: y[0, 1] is 1.5, expected 0.5",
        "one side is a NaN in 1 of the wrong elements",
    ];
    assert_eq!(error.notes[3..], expected);

    let loose = Tolerance { relative: 1.0, absolute: 0.0 };
    assert!(Array::of(&[5f32]).compare("y", &Array::of(&[f32::INFINITY]), loose).is_err());
    assert!(Array::of(&[i64::MAX]).compare("y", &Array::of(&[i64::MAX - 1]), Tolerance::default()).is_err());
    assert!(Array::of(&[i64::MAX]).compare("y", &Array::of(&[i64::MAX - 1]), loose).is_ok());
}

/// The error of a statement in which `p` is `bytes` past a boundary. It is the same on every engine.
fn run(ty: &str, bytes: u32, statement: &str) -> Option<String> {
    let source = format!(
        "using namespace AscendC::Reg; using T = {ty};
        void F(__ubuf__ uint8_t* base, uint32_t bytes, uint32_t n) {{
            __ubuf__ T* p = (__ubuf__ T*)(base + bytes);
            RegTensor<T> r; Duplicate(r, 1);
            MaskReg all = CreateMask<T>(), one = CreateMask<T, MaskPattern::VL1>(), some = UpdateMask<T>(n);
            {statement};
        }}"
    );
    let function = Compiler::new().compile_text("f.asc", &source, "F").unwrap().function().clone();
    let errors: Vec<_> = Engine::available()
        .map(|engine| {
            let arguments = Arguments::new().with("base", Array::of(&[0u8; 1024])).with("bytes", bytes).with("n", 1);
            Kernel::new(function.clone(), engine).unwrap().bind(arguments).unwrap().run().err()
        })
        .collect();
    assert!(errors.iter().all(|error| *error == errors[0]));
    errors[0].as_ref().inspect(|error| assert_eq!(error.code, Code::Misaligned)).map(ToString::to_string)
}

#[test]
fn misaligned_suggests_what_fits_and_nothing_else() {
    let first = "StoreAlign<T, StoreDist::DIST_FIRST_ELEMENT_B16>(p, r, one)";
    for (ty, bytes, statement, suggested, not, fix) in [
        (
            "float",
            4,
            "StoreAlign(p, r, one)",
            "only lane 0, which `StoreDist::DIST_FIRST_ELEMENT_B32`",
            "UnAlign",
            "Store(p, r, 1)",
        ),
        ("half", 2, "StoreAlign(p, r, some)", "DIST_FIRST_ELEMENT_B16", "only lane 0", first),
        (
            "half",
            2,
            "StoreAlign<T, StoreDist::DIST_PACK_B32>(p, r, one)",
            "DIST_FIRST_ELEMENT_B16",
            "ELEMENT_B32",
            first,
        ),
        ("float", 8, "StoreAlign(p, r, all)", "`StoreUnAlign`", "FIRST", "Store(p, r)"),
        ("int64_t", 8, "StoreAlign(p, r, one)", "`Store`", "FIRST", "Store(p, r, 1)"),
        ("float", 4, "LoadAlign(r, p)", "DIST_BRC_B32", "Store", "LoadAlign<T, LoadDist::DIST_BRC_B32>(r, p)"),
        ("int64_t", 8, "LoadAlign(r, p)", "`LoadUnAlign`", "BRC", "Load(r, p)"),
        ("float", 16, "LoadAlign(all, p)", "DIST_US", "BRC", "LoadAlign<T, MaskDist::DIST_US>(all, p)"),
        ("float", 2, "StoreAlign(p, r, one)", "no mode fits", "FIRST", ""),
        ("float", 2, "LoadAlign(r, p)", "no mode fits", "BRC", ""),
        ("float", 2, "Load(r, p)", "no mode fits", "BRC", ""),
    ] {
        let error = run(ty, bytes, statement).unwrap();
        assert!(error.contains(suggested) && !error.contains(not), "{error}");
        assert_eq!(run(ty, bytes, fix), None);
    }
}

#[test]
fn a_misaligned_copy_is_told_what_each_side_needs() {
    let source = "using namespace AscendC;
        __global__ __vector__ void F(GM_ADDR x, uint32_t inGm, uint32_t inUb) {
            GlobalTensor<float> from; from.SetGlobalBuffer((__gm__ float*)(x + inGm));
            LocalTensor<float> to(TPosition::VECIN, 0, 64);
            DataCopy(to[inUb], from, 8);
        }";
    let kernel = Compiler::new().compile_text("f.asc", source, "F").unwrap();
    for (in_gm, in_ub, words) in [(1, 0, "`DataCopyPad` on tensors of `uint8_t`"), (0, 1, "start each row on a block")]
    {
        let arguments = Arguments::new().with("x", Array::of(&[0f32; 64])).with("inGm", in_gm).with("inUb", in_ub);
        let error = kernel.bind(arguments).unwrap().run().unwrap_err();
        assert!(error.notes[0].contains(words), "{error}");
    }
}
