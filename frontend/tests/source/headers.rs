//! Results that follow from the vendor's headers, where its manual says nothing or something else.

use vfjit_ir::Code;

use crate::check_error;
use crate::compute::{check_lanes, f32, kernel};

#[test]
fn a_left_shift_is_plain_and_a_negative_count_turns_a_shift_round() {
    check_lanes(
        "int16_t",
        2,
        "Duplicate(a, 0xAAAA);",
        &[
            ("ShiftLefts(r, a, int16_t(1), all);", &[0x5554]),
            ("ShiftLefts(r, a, int16_t(-n), all);", &[0xD555]),
            ("ShiftRights(r, a, int16_t(-1), all);", &[0x5554]),
            ("ShiftRights(r, a, int16_t(n), all);", &[0xD555]),
            ("Arange(b, -1); ShiftLeft(r, a, b, all);", &[0xD555, 0xAAAA, 0x5554]),
            ("Duplicate(b, -32768); ShiftRight(r, a, b, all);", &[0]),
        ],
    );
    check_lanes(
        "int64_t",
        8,
        "Duplicate(a, int64_t(1) << 63); Duplicate(r, 1);",
        &[
            ("ShiftLefts(r, r, int16_t(63), all);", &[1 << 63]),
            ("Duplicate(b, 0x100000002); ShiftLeft(r, r, b, all);", &[4]),
            ("ShiftLefts(r, a, int16_t(-40), all);", &[0xFFFF_FFFF_0080_0000]),
            ("Duplicate(b, -40); ShiftLeft(r, a, b, all);", &[0xFFFF_FFFF_FF80_0000]),
        ],
    );
}

#[test]
fn emulated_calls_treat_inactive_lanes_in_their_own_way() {
    check_lanes(
        "int64_t",
        8,
        "Duplicate(a, -2); m = First<T>(1);",
        &[
            ("Abs(r, a, m);", &[2, -2_i64 as u64]),
            ("ReduceSum(r, a, m);", &[-2_i64 as u64, 0]),
            ("Not(m, m, all); ReduceSum(r, a, m);", &[0, 0]),
            ("Two<T> x, r; Duplicate(x, 1); Not(m, m, all); ReduceSum(r, x, m); Put(dst, r, all); return;", &[0, 0]),
        ],
    );
    let start =
        "Duplicate(a, T(4.0f, 8.0f)); Duplicate(b, T(0.0f, 2.0f)); Duplicate(r, T(1.0f, 1.0f)); m = First<T>(1);";
    check_lanes(
        "complex64",
        4,
        start,
        &[
            ("Div(r, a, b, m);", &[f32(4.0), f32(-2.0), f32(4.0), f32(-2.0)]),
            ("Duplicate(b, T(2.0f, 0.0f)); Div(r, a, b, m);", &[f32(2.0), f32(4.0), 0x7FFF_FFFF]),
            ("Duplicate<T, HighLowPart::HIGHEST, M::MERGING>(r, a, m);", &[f32(4.0), f32(8.0), 0, 0]),
        ],
    );
    check_lanes("bool", 1, "", &[("Duplicate(r, 2);", &[2])]);
}

#[test]
fn subnormals_are_kept_as_far_as_the_vendors_sequences_keep_them() {
    check_lanes("half", 2, "Duplicate(a, 0x1p-20f);", &[("Log2(r, a, all);", &[0xCD00])]);
    let start = "Duplicate(a, 0x1p-140f); Duplicate((RegTensor<int>&)b, 0x7FFFFF);
        static constexpr Log2SpecificMode log = {M::ZEROING, Log2Algo::PRECISION_1ULP_FTZ_FALSE};
        static constexpr SqrtSpecificMode root = {M::ZEROING, false, SqrtAlgo::PRECISION_1ULP_FTZ_FALSE};
        static constexpr ExpSpecificMode exp = {M::ZEROING, ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
        static constexpr DivSpecificMode div = {M::ZEROING, false, DivAlgo::PRECISION_1ULP_FTZ_FALSE};
        static constexpr DivSpecificMode precise = {M::ZEROING, true, DivAlgo::PRECISION_1ULP_FTZ_FALSE};";
    check_lanes(
        "float",
        4,
        start,
        &[
            ("Log2<T, &log>(r, a, all);", &[f32(-140.0)]),
            ("Log2<T, &log>(r, b, all);", &[f32(f32::NEG_INFINITY)]),
            ("Sqrt<T, &root>(r, a, all);", &[f32(2f32.powi(-70))]),
            ("Sqrt<T, &root>(r, b, all);", &[0]),
            ("Duplicate(a, -100); Exp<T, &exp>(r, a, all);", &[27]),
            ("Duplicate(r, -100); Exp<T, &exp>(r, r, all);", &[f32(1.0)]),
            ("Duplicate(b, 1); Div<T, &precise>(r, a, b, all);", &[0]),
            ("Duplicate(b, NAN); Div<T, &div>(r, a, b, all);", &[0x7FC0_0000]),
        ],
    );
}

#[test]
fn a_cast_of_exponents_overwrites_its_source() {
    check_lanes(
        "bfloat16_t",
        2,
        "RegTensor<fp8_e8m0_t> e; Duplicate(r, -3); m = First<T>(1);",
        &[
            ("To(e, r, m);", &[0x80, 0]),
            ("Duplicate((RegTensor<uint16_t>&)r, 0x8182); To<L::ONE>(a, (decltype(e)&)r, all);", &[0x81]),
        ],
    );
}

#[test]
fn cast_none_is_hybrid_where_the_vendor_does_not_make_it_rint() {
    let body = "RegTensor<float> x; Duplicate(x, 1); To<L::ZERO, R::CAST_NONE>(r, x, all);";
    check_lanes("half", 2, "", &[(body, &[0x3C00])]);
    check_lanes("hifloat8_t", 1, "", &[(body, &[0x08])]);
    check_error(&kernel("int", body), Code::Invalid, 1, "CAST_NONE");
}

#[test]
fn what_the_headers_do_not_compile_is_invalid() {
    for (ty, body, words) in [
        ("int64_t", "Adds(r, a, 1.0f, all);", "no `float` scalar"),
        ("complex64", "Muls(r, a, 2.0f, all);", "complex scalar"),
        ("half", "static constexpr Log2SpecificMode k = {}; Log2<T, &k>(r, a, all);", "only for"),
        (
            "float",
            "static constexpr SqrtSpecificMode k = {M::ZEROING, true}; Sqrt<DefaultType, &k>(r, a, all);",
            "`DefaultType`",
        ),
    ] {
        check_error(&kernel(ty, body), Code::Invalid, 2, words);
    }
}
