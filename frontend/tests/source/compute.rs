//! The calls that compute, at the points where the obvious host instruction would be wrong.

use vfjit_frontend::{Options, compile_text};
use vfjit_ir::Code;

use crate::{OUT, check, check_error, compile, run};

/// The body finds `a`, `b` and `r`, which are registers of `T`, and leaves its result in `r`, or in its own `r`.
pub fn kernel(ty: &str, body: &str) -> String {
    let head = "using namespace AscendC; using namespace Reg; using M = MaskMergeMode; using L = RegLayout; \
        using R = RoundMode; template <class T> using Two = RegTensor<T, RegTraitNumTwo>; \
        template <L l, SatMode s, R r, M m> constexpr CastTrait TRAIT = {l, s, m, r}; \
        template <L l = L::ZERO, R r = R::CAST_RINT, SatMode s = SatMode::NO_SAT, M m = M::ZEROING, class D, class S> \
        void To(D& d, S& x, MaskReg k) { Cast<DefaultType, DefaultType, TRAIT<l, s, r, m>>(d, x, k); } \
        template <class T> MaskReg First(uint32_t count) { return UpdateMask<T>(count); } \
        template <class T> void Put(__ubuf__ uint8_t* p, RegTensor<T>& r, MaskReg m) { StoreAlign(p, (RegTensor<uint8_t>&)r, m); } \
        template <class T> void Put(__ubuf__ uint8_t* p, Two<T>& r, MaskReg m) { StoreAlign((__ubuf__ T*)p, r, m); }";
    format!(
        "{head} using T = {ty};
        void K(__ubuf__ uint8_t* dst, int n) {{ RegTensor<T> a, b, r; MaskReg all = CreateMask<uint8_t>(), m; {{ {body} Put(dst, r, all); }} }}"
    )
}

/// The lanes of the result, each of this many bytes, when `n` is 1.
#[track_caller]
fn lanes(ty: &str, body: &str, bytes: usize) -> Vec<u64> {
    let function = compile(&kernel(ty, body), "K").unwrap_or_else(|error| panic!("{body}\n{error}"));
    let output = run(&function, &[("dst", OUT as i64), ("n", 1)]);
    output.chunks(bytes).map(|lane| lane.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))).collect()
}

/// Checks the first lanes of each result, after a common start.
#[track_caller]
pub fn check_lanes(ty: &str, bytes: usize, start: &str, cases: &[(&str, &[u64])]) {
    for (body, expected) in cases {
        let found = lanes(ty, &format!("{start} {body}"), bytes);
        assert_eq!(format!("{:x?}", &found[..expected.len()]), format!("{expected:x?}"), "{body}");
    }
}

pub fn f32(value: f32) -> u64 {
    value.to_bits().into()
}

#[test]
fn inactive_lanes_are_zeroed_unless_the_call_merges() {
    let start = "Duplicate(a, 2); Duplicate(b, -3); Duplicate(r, 10); m = First<T>(1);";
    check_lanes(
        "float",
        4,
        start,
        &[
            ("MulAddDst(r, a, b, m);", &[f32(4.0), 0]),
            ("FusedMulDstAdd(r, a, b, m);", &[f32(17.0), 0]),
            ("Axpy(r, a, 0.5f, m);", &[f32(11.0), 0]),
            ("Add<T, M::MERGING>(r, a, b, m);", &[f32(-1.0), f32(10.0)]),
            ("Prelu(r, b, a, m);", &[f32(-6.0), 0]),
            ("Duplicate(a, 0); LeakyRelu(r, a, NAN, m);", &[0]),
            ("Duplicate(a, -0.0f); Relu(r, a, m);", &[0]),
            ("Maxs(r, a, NAN, m);", &[0x7FFF_FFFF, 0]),
            ("CompareScalar<T, CMPMODE::NE>(m, a, NAN, m); Select(r, a, b, m);", &[f32(2.0), f32(-3.0)]),
        ],
    );
}

#[test]
fn a_fused_call_rounds_once() {
    check_lanes(
        "half",
        2,
        "Duplicate(a, 3); Duplicate(b, 683); Duplicate(r, 0x1p-24f);",
        &[
            ("MulAddDst(r, a, b, all);", &[0x6801]),
            ("Mul(a, a, b, all); Add(r, a, r, all);", &[0x6800]),
            (
                "RegTensor<float> x; Duplicate(x, 683); MulsCast<T, float, float, L::ONE>(r, x, 3.0f, all);",
                &[0, 0x6801],
            ),
        ],
    );
}

#[test]
fn subnormals_are_flushed_unless_the_mode_keeps_them() {
    let start = "Duplicate(a, 0x1p-140f); Duplicate(b, 0x1p-100f);
        static constexpr DivSpecificMode div = {M::ZEROING, false, DivAlgo::PRECISION_0ULP_FTZ_FALSE};
        static constexpr SqrtSpecificMode root = {M::ZEROING, true};";
    check_lanes(
        "float",
        4,
        start,
        &[
            ("Div(r, a, b, all);", &[0]),
            ("Div<T, &div>(r, a, b, all);", &[f32(2f32.powi(-40))]),
            ("Sqrt(r, a, all);", &[0]),
            ("Sqrt<T, &root>(r, a, all);", &[f32(2f32.powi(-70))]),
            ("Ln(r, a, all);", &[f32(f32::NEG_INFINITY)]),
            ("Add(r, a, a, all);", &[0x400]),
        ],
    );
    check_lanes(
        "half",
        2,
        "",
        &[
            ("Duplicate(a, -10); Exp(r, a, all);", &[0]),
            ("Arange(a, 1); Log2(r, a, all);", &[0, 0x3C00, 0x3E57, 0x4000]),
        ],
    );
}

#[test]
fn integers_shift_out_carry_and_count_down() {
    check_lanes(
        "int8_t",
        1,
        "Duplicate(a, -2);",
        &[
            ("ShiftRights(r, a, int16_t(256), all);", &[0xFF]),
            ("ShiftLefts(r, a, int16_t(257), all);", &[0]),
            ("Arange<T, IndexOrder::DECREASE_ORDER>(r, 3);", &[2, 1, 0, 0xFF]),
        ],
    );
    let start =
        "Arange((RegTensor<int>&)a, 0); Duplicate(b, 1); RegTensor<T> ones; Duplicate(ones, ~0u); m = First<T>(2);";
    check_lanes(
        "uint32_t",
        4,
        start,
        &[
            ("Sub(m, r, a, b, all); Duplicate(r, 1, m);", &[0, 1, 1]),
            ("SubC(m, r, a, a, m, all);", &[0, 0, 0xFFFF_FFFF]),
            ("SubCarryOuts(m, r, a, a, m, all); Duplicate(r, 1, m);", &[1, 1, 0]),
            ("Not(m, m, all); AddC(m, r, ones, a, m, all); Duplicate(r, 1, m);", &[0, 1, 1]),
            ("Mull(a, r, a, ones, all);", &[0, 0, 1, 2]),
        ],
    );
}

#[test]
fn a_cast_uses_slots_under_the_mask_of_its_source() {
    let start = "RegTensor<half> h, zero; Arange(h, 1); Duplicate(zero, 0); m = First<half>(3);";
    check_lanes(
        "float",
        4,
        start,
        &[
            ("To(r, h, m);", &[f32(1.0), f32(3.0), 0]),
            ("To<L::ONE>(r, h, m);", &[f32(2.0), 0]),
            ("ExpSub<T, half, L::ONE>(r, h, h, m);", &[f32(1.0), 0]),
            (
                "Duplicate(r, 9); To<L::ZERO, R::UNKNOWN, SatMode::UNKNOWN, M::MERGING>(r, h, m);",
                &[f32(1.0), f32(3.0), f32(9.0)],
            ),
        ],
    );
    check_lanes(
        "uint8_t",
        1,
        "RegTensor<int> x; Arange(x, 7);",
        &[("To<L::TWO>(r, x, First<int>(1));", &[0, 0, 7, 0, 0, 0, 0])],
    );
    check_lanes(
        "int4x2_t",
        1,
        "RegTensor<int16_t> x; Arange(x, 5);",
        &[("To<L::ONE>(r, x, all);", &[0, 0x65, 0, 0, 0, 0x77])],
    );
}

#[test]
fn ctrl_decides_what_saturates() {
    check_lanes(
        "uint8_t",
        1,
        "RegTensor<half> x; Duplicate(x, 257);",
        &[
            ("To(r, x, all);", &[255]),
            ("SetCtrlSpr<60, 60>(0); To(r, x, all);", &[1]),
            (
                "SetSaturationFlag<SaturationMode::CAST>(false); To<L::ZERO, R::CAST_RINT, SatMode::SAT>(r, x, all);",
                &[1],
            ),
            (
                "SetCtrlSpr<59, 59>(1); SetSaturationStrategy<OverrideStrategy::USE_API>();
            To<L::ZERO, R::CAST_RINT, SatMode::SAT>(r, x, all);",
                &[255],
            ),
            ("SetCtrlSpr<59, 59>(n); To(r, x, all);", &[1]),
            ("Duplicate(a, 200); Add(r, a, a, all);", &[144]),
            ("Duplicate(a, 200); SetSaturationFlag<SaturationMode::INT>(n); Adds(r, a, 200, all);", &[255]),
        ],
    );
    check_lanes(
        "half",
        2,
        "Duplicate(a, 60000); RegTensor<float> x; Duplicate(x, 1e9f);",
        &[
            ("Add(r, a, a, all);", &[0x7C00]),
            ("To<L::ZERO, R::CAST_RINT, SatMode::SAT>(r, x, all);", &[0x7C00]),
            ("ResetCtrlSpr<48, 48>(); To(r, x, all);", &[0x7BFF]),
            ("SetCtrlSpr<48, 48>(0); ReduceSum(r, a, all);", &[0x7BFF]),
            (
                "for (int i = 0; i <= n; ++i) { b = r; Add(r, a, a, all); SetCtrlSpr<48, 48>(0); } Interleave(r, b, b, r);",
                &[0x7C00, 0x7BFF],
            ),
        ],
    );
    check_lanes(
        "fp8_e5m2_t",
        1,
        "RegTensor<float> x; Duplicate(x, NAN); SetCtrlSpr<48, 48>(0);",
        &[("To(r, x, all);", &[0]), ("SetSaturationFlag<SaturationMode::FLOAT8>(!n); To(r, x, all);", &[0x7F])],
    );
    check(
        "using namespace AscendC;",
        &[
            ("GetCtrlSpr<0, 63>()", 1 << 60 | 1 << 48 | 8),
            ("SetCtrlSpr<6, 8>(n - 5), GetCtrlSpr<3, 9>()", 1),
            ("GetSaturationFlag<SaturationMode::CAST>() + 2 * GetSaturationFlag<SaturationMode::FLOAT>()", 1),
            ("GetSaturationStrategy() == OverrideStrategy::USE_GLOBAL", 1),
        ],
    );
}

#[test]
fn a_known_setting_of_ctrl_leaves_no_test_behind() {
    let sums = "for (int i = 0; i < n; ++i) Add(r, r, r, all);";
    let body =
        format!("auto old = GetCtrlSpr<48, 48>(); SetCtrlSpr<48, 48>(0); {sums} SetCtrlSpr<48, 48>(old); {sums}");
    let counts = |ctrl: &[(u32, bool)]| {
        let options = Options { ctrl: ctrl.to_vec(), ..Options::default() };
        let text = compile_text("test.asc", &kernel("half", &body), "K", &options)?.to_string();
        Ok::<_, vfjit_ir::Error>([" if ", "unary.saturate"].map(|word| text.matches(word).count()))
    };
    assert_eq!(counts(&[]).unwrap(), [2, 1]);
    assert_eq!(counts(&[(48, false)]).unwrap(), [2, 2]);
    assert_eq!(counts(&[(64, true)]).unwrap_err().code, Code::Argument);
}

#[test]
fn a_pair_computes_on_64_lanes() {
    let start = "Two<T> a, r; Arange(a, 0xFFFFFFF0ll);";
    let check_all = |body: &str, expected: fn(u64) -> u64| {
        assert_eq!(
            lanes("int64_t", &format!("{start} {body}"), 8)[..64],
            Vec::from_iter((0..64).map(expected)),
            "{body}"
        );
    };
    check_all("m = First<int>(40); Muls(r, a, 3, m);", |lane| if lane < 40 { 3 * (0xFFFF_FFF0 + lane) } else { 0 });
    check_all("Arange<T, IndexOrder::DECREASE_ORDER>(r, 5);", |lane| 68 - lane);
    check_all("m = First<int>(50); Compares<T, CMPMODE::GT>(m, a, 0xFFFFFFFAll, m); Duplicate(r, 1, m);", |lane| {
        (11..50).contains(&lane).into()
    });
    check_all("RegTensor<int> x; Arange(x, -1); To(r, x, all);", |lane| lane.wrapping_sub(1));
    check_all("RegTensor<float> x; Arange(r, 1); To(x, r, First<int>(33)); To(r, x, all);", |lane| {
        if lane < 33 { lane + 1 } else { 0 }
    });
    check_lanes(
        "int64_t",
        8,
        "Two<T> a, r; Arange(a, -40);",
        &[
            ("Reduce(r, a, First<int>(63));", &[-567i64 as u64, 0]),
            ("ReduceMax(r, a, all);", &[23, 63, 0]),
            ("Abs(a, a, all); Reduce<ReduceType::MIN>(r, a, all);", &[0, 40, 0]),
            ("Mins(a, a, -20, all); ReduceMax(r, a, all);", &[-20i64 as u64, 20]),
            ("Duplicate(a, INT64_MIN); m = First<int>(35); Not(m, m, all); ReduceMax(r, a, m);", &[1 << 63, 35]),
        ],
    );
}

#[test]
fn reductions_take_their_inputs_from_the_mask() {
    check_lanes(
        "float",
        4,
        "Arange(a, 1); m = First<T>(1); Not(m, m, all);",
        &[
            ("ReduceMin(r, a, m);", &[f32(2.0), 1, 0]),
            ("ReduceDataBlock(r, a, m);", &[f32(35.0), f32(100.0)]),
            ("ReduceMaxWithDataBlock(r, a, m);", &[f32(8.0), f32(16.0)]),
            ("PairReduceSum(r, a, m);", &[f32(2.0), f32(7.0)]),
        ],
    );
    check_lanes(
        "int",
        4,
        "RegTensor<int16_t> x; Duplicate(x, 30000);",
        &[
            ("ReduceDataBlock(r, x, all);", &[480_000]),
            ("ReduceSumWithDataBlock((RegTensor<int16_t>&)r, x, all);", &[480_000; 8]),
        ],
    );
}

#[test]
fn complex_numbers_are_made_of_real_ops() {
    let start = "RegTensor<float> x, y; Arange(x, 3); Arange(y, 1); a = (RegTensor<T>&)x; b = (RegTensor<T>&)y;";
    check_lanes(
        "complex64",
        4,
        start,
        &[
            ("m = First<T>(1); Mul(r, a, b, m);", &[f32(-5.0), f32(10.0), 0, 0]),
            ("Muls(r, a, T(n, 2), all);", &[f32(-5.0), f32(10.0)]),
            ("T s = {-1, 2}, t = s.imag; Duplicate(r, T{t.real, s.real});", &[f32(2.0), f32(-1.0)]),
            ("Adds(r, a, 1.0f, all);", &[f32(4.0), f32(4.0), f32(6.0), f32(6.0)]),
            ("Mul(r, a, b, all); Div(r, r, b, all);", &[f32(3.0), f32(4.0), f32(5.0), f32(6.0)]),
            ("Duplicate(b, 2.0f); Div(r, a, b, all);", &[f32(1.5), f32(2.0)]),
            ("Duplicate(b, -0.0f); Div(r, a, b, all);", &[f32(f32::INFINITY); 2]),
            ("RegTensor<float> r; m = First<T>(2); Abs(r, a, m);", &[f32(5.0), f32(61f32.sqrt()), 0]),
        ],
    );
    let start = "Two<T> a, r; Duplicate((RegTensor<half>&)a.reg[0], 3); Duplicate((RegTensor<half>&)a.reg[1], 4);";
    assert_eq!(lanes("complex32", &format!("{start} Mul(r, a, a, all);"), 4)[..128], [0x4E00_C700; 128]);
    assert_eq!(
        lanes("complex32", &format!("{start} {{ RegTensor<half> r; Abs(r, a, all); Put(dst, r, all); return; }}"), 2)
            [..128],
        [0x4500; 128]
    );
}

#[test]
fn what_the_vendor_forbids_is_invalid() {
    for (ty, body, words) in [
        ("int8_t", "Mul(r, a, b, all);", "`int8_t`"),
        ("float", "Adds(r, a, 1.0, all);", "`double`"),
        ("float", "And(r, a, b, all);", "`float`"),
        ("float", "Mul<T, M::MERGING>(r, a, b, all);", "MERGING"),
        ("float", "Exp<T, M::MERGING>(r, a, all);", "MERGING"),
        ("float", "Exp<T, 1>(r, a, all);", "`ExpSpecificMode`"),
        ("half", "static constexpr DivSpecificMode d = {M::ZEROING, true}; Div<T, &d>(r, a, b, all);", "`half`"),
        ("int", "ShiftLefts(r, a, 1, all);", "`int32_t`"),
        ("uint32_t", "ShiftLeft(r, a, b, all);", "counts of `int32_t`"),
        ("int16_t", "Reduce(r, a, all);", "does not turn"),
        ("int8_t", "RegTensor<float> x; To(r, x, all);", "does not turn `float` into `int8_t`"),
        ("half", "RegTensor<float> x; Cast(r, x, all);", "MaskMergeMode::UNKNOWN"),
        ("half", "RegTensor<float> x; To<L::TWO>(r, x, all);", "RegLayout::TWO"),
        ("bfloat16_t", "RegTensor<float> x; To<L::ZERO, R::CAST_NONE>(r, x, all);", "CAST_NONE"),
        ("fp8_e4m3fn_t", "RegTensor<float> x; To<L::ZERO, R::CAST_CEIL>(r, x, all);", "CAST_CEIL"),
        ("float", "SetCtrlSpr<59, 60>(0);", "one of"),
        ("float", "GetCtrlSpr<9, 8>();", "rising"),
        ("float", "And(m, m, m);", "no form"),
    ] {
        check_error(&kernel(ty, body), Code::Invalid, if body.contains("To") { 1 } else { 2 }, words);
    }
}
