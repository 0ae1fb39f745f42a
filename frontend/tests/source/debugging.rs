//! What the debugging calls print.

use vfjit_frontend::{Options, compile_text};
use vfjit_ir::Code::*;
use vfjit_ir::{Breach, FaultKind, Ub, filled, interpret, parse};

use crate::check_error;
use crate::whole::{printed, source};

const TENSOR: &str = "LocalTensor<int16_t> x(TPosition::VECIN, 32, 128); for (int i = 0; i < 128; ++i) x(i) = i - 2;";

#[test]
fn printf_takes_flags_widths_and_precisions() {
    let integers = r#"printf("%5d|%-5d|%05d|%+d|% d|%.3d|%.0d|%#x|%#X|%#o|%lld|%c|%p", block_idx, -2, -2, 2, 2, 7, 0,
        255, 255, 8, 1ll << 40, 'a' + (int)block_idx, (__ubuf__ half*)64);"#;
    assert_eq!(printed(integers), "    2|-2   |-0002|+2| 2|007||0xff|0XFF|010|1099511627776|c|0x40");
    let floats = r#"printf("%7.2f|%-7.1f|%07.1f|%e|%.2E|%g|%g|%g|%#.3g|%06F", block_idx * 1.5f, 2.25, -2.75, 1234.5,
        0.00012, 100000.0, 1e6, 0.00001, 1.0, __builtin_inff());"#;
    assert_eq!(printed(floats), "   3.00|2.2    |-0002.8|1.234500e+03|1.20E-04|100000|1e+06|1e-05|1.00|   INF");
    assert_eq!(printed(r#"const __gm__ char* format = "%4s|%-4.2s|"; printf(format, "abc", "abc");"#), " abc|ab  |");
    let forwarded = r#"auto log = [](const __gm__ char* format, const __gm__ char* text) { printf(format, text); };
        log("<%s>", "a");"#;
    assert_eq!(printed(forwarded), "<a>");
    for conversion in ["%*d", "%hd", "%n", "%2000d", "%"] {
        check_error(&source(&format!(r#"printf("{conversion}", 1, 2);"#)), Unsupported, 1, conversion);
    }
    check_error(&source(r#"int n; printf("%p", &n);"#), Unsupported, 1, "address of a variable");
}

#[test]
fn tensors_are_dumped() {
    let dumped = |call: &str| printed(&format!("{TENSOR} uint32_t sizes[] = {{2, 2}}; {call};"));
    let heading =
        |at, count| format!("DumpTensor: desc=7, addr={at}, data_type=int16, position=UB, dump_size={count}\n");
    assert_eq!(dumped("DumpTensor(x, 7, 3)"), heading("0x20", 3) + "[-2, -1, 0]\n");
    assert_eq!(dumped("DumpAccChkPoint(x, 7, 16, 2)"), heading("0x40", 2) + "[14, 15]\n");
    assert_eq!(dumped("DumpTensor(x, 7, 4, ShapeInfo(2, sizes))"), heading("0x20", 4) + "[[-2,-1],\n[0,1]]\n");
    for (call, end) in [
        ("DumpTensor(x, 7, 3, ShapeInfo(2, sizes))", "4 elements, and the dump 3\n[[-2,-1],\n[0,-]]\n"),
        ("DumpTensor(gm[5], 7, 2)", "uint8, position=GM, dump_size=2\n[5, 6]\n"),
        ("DumpTensor(gm, 7, 9, ShapeInfo(1, sizes))", "[0,1]\n"),
        (
            "asc_dump_gm((__gm__ fp8_e8m0_t*)p + 127, 7, 2)",
            "float8_e8m0, position=GM, dump_size=2\n[1.000000, 2.000000]\n",
        ),
        ("asc_dump((__gm__ fp8_e5m2_t*)p + 60, 7, 2)", "[1.000000, 1.250000]\n"),
        ("asc_dump((__gm__ half*)p + 30, 7, 1)", "float16, position=GM, dump_size=1\n[1.308594]\n"),
        (
            "__VEC_SCOPE__ { Reg::RegTensor<int16_t> r; Reg::Arange(r, -1); asc_dump<int16_t>(r, 7, 6); }",
            "position=REG, dump_size=6\n[-1, 0, 1, 2, 3, 4]\n",
        ),
    ] {
        assert!(dumped(call).ends_with(end), "{}", dumped(call));
    }
}

#[test]
fn the_clock_counts_its_readings_and_marks_do_nothing() {
    let marks = "MetricsProfStart(); PrintTimeStamp(1); MarkStamp<PIPE_V, 1>(); MarkStamp<PIPE_V>(1); TRACE_START(1);
        TRACE_STOP(1); asc_time_stamp(1); asc_mark_stamp(1); asc_prof_start(); asc_prof_stop(); MetricsProfStop();";
    assert_eq!(printed(&format!(r#"{marks} while (clock() < 5); printf("%ld", GetSystemCycle());"#)), "6");
}

#[test]
fn nothing_is_printed_without_dumps() {
    assert_eq!(printed(&format!("\n#define ASCENDC_DUMP 0\n{TENSOR} printf(\"a\"); DumpTensor(x, 1, 1 << 30);")), "");
}

#[test]
fn the_message_of_an_assertion_survives_the_text_form() {
    let text = r#"void K(int n) { assert(n % 2, "\"%d\" of %d", n, 9); }"#;
    let function = compile_text("test.asc", text, "K", &Options::default()).unwrap();
    let function = parse("test.vir", &function.to_string()).unwrap();
    assert!(!function.uses_host() && interpret(&function, &mut Ub::new(), &[3], 1).is_ok());
    let fault = interpret(&function, &mut Ub::new(), &[-4], 1).unwrap_err();
    let FaultKind::Broken { breach: Breach::Assert, message, values } = fault.kind else { panic!("{fault:?}") };
    assert_eq!(filled(&function.messages[message as usize], &values), r#"`n % 2` does not hold: "-4" of 9"#);
}
