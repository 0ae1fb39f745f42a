//! What would otherwise be a silent guess: lost includes, tiling keys, the kind of a kernel, and where a call runs.

use vfjit_frontend::{Options, compile_text};
use vfjit_ir::Code::*;

use crate::{check, check_error, compile};

const LOST: &str = "#include \"lost.h\"\n";

#[test]
fn what_a_lost_include_may_change_is_refused_where_it_is_reached() {
    for (text, body) in [
        ("#if FAST\nint F() { return 1; }\n#else\nint F() { return 2; }\n#endif", "F();"),
        ("#ifdef FAST\nint F(int) { return 1; }\n#endif\nint F(long) { return 2; }", "F(0);"),
        ("#ifndef FAST\n#define FAST 128\n#endif", "int tile = FAST;"),
        ("#if !defined(FAST)\nconstexpr int N = 1;\n#endif", "int n = N;"),
        ("struct S { int a;\n#ifdef FAST\nint b;\n#endif\n};", "int n = sizeof(S);"),
        ("#define N 1\n#if FAST\n#undef N\n#define N 2\n#endif\n#if N == 1\nusing T = int;\n#endif", "T t;"),
        ("void F() {\n#ifdef FAST\n;\n#endif\n}", "F();"),
        ("#ifndef FAST_H\n#define FAST_H 16\n#endif", "int tile = FAST_H;"),
        ("#ifndef FAST\n#define FAST\n#define D 1\n#else\n#define D 2\n#endif", "int d = D;"),
        ("const int N = 1; namespace n {\n#if FAST\nconst int N = 2;\n#endif\nint F() { return N; } }", "n::F();"),
        ("struct S {\n#if FAST\n~S() {}\n#endif\n};", "S s;"),
        ("struct S {\n#if FAST\nint a;\n#endif\nint b; };", "S s{1};"),
        ("struct S { operator int() { return 1; } };\n#if FAST\nint operator+(S, int);\n#endif", "S{} + 1;"),
        ("#if FAST\nunsigned\n#endif\nint F() { return -1; }", "F();"),
        ("void F() {}\n#if FAST\n#define F G\n#endif", "F();"),
        ("#ifndef FAST\n#define FAST 1\n#endif\ntemplate <int N = FAST> struct S {};", "S<> s;"),
        ("#ifndef FAST\n#define FAST char\n#endif\nvoid F(int) {} void F(FAST) {}", "F(1);"),
        ("namespace a { const int N = 1; }\n#ifndef FAST\nusing namespace a;\n#endif", "int n = N;"),
    ] {
        let line = 2 + text.lines().position(|line| line.contains("FAST")).unwrap() as u32;
        check_error(&format!("{LOST}{text}\nvoid K() {{ {body} }}"), Undeclared, line, "\"lost.h\"");
        compile(&format!("{LOST}{text}\nvoid K() {{}}"), "K").unwrap();
        compile(&format!("#include <cmath>\n#include \"lib/matmul_intf.h\"\n{text}\nvoid K() {{ {body} }}"), "K")
            .unwrap();
    }
}

#[test]
fn a_condition_that_is_certain_needs_no_include() {
    let text = "#ifndef GUARD_H\n#define GUARD_H\n#if __NPU_ARCH__ == 3510 || FAST\n#ifndef __CCE_KT_TEST__
        constexpr int N = 7;\n#endif\n#endif\n#endif";
    check(&format!("{LOST}{text}"), &[("N", 7)]);
}

#[test]
fn a_macro_of_the_vendors_build_is_not_taken_for_0() {
    check_error("void K() {\n#if ORIG_DTYPE_X == 0\n#endif\n}", Undeclared, 2, "`-D ORIG_DTYPE_X=VALUE`");
    check_error("void K() {\n#if TILING_KEY_VAR == 1\n#endif\n}", Undeclared, 2, "TILING_KEY");
}

#[test]
fn a_tiling_key_is_one_that_the_kernel_tests() {
    let source = "__global__ void K() {\n#if TILING_KEY_IS(10)\n#endif\nif (TILING_KEY_IS(10)) {} else if constexpr (TILING_KEY_IS(20)) {} }";
    let with = |key: u32| {
        let options = Options { defines: vec![format!("TILING_KEY={key}")], ..Options::default() };
        compile_text("test.asc", source, "K", &options).map(drop).map_err(|error| (error.code, error.message))
    };
    assert_eq!([with(10), with(20)], [Ok(()), Ok(())]);
    let (code, message) = with(11).unwrap_err();
    assert!(code == Argument && message.contains("11") && message.ends_with("only 10, 20"), "{message}");
}

#[test]
fn a_mixed_kernel_runs_only_if_its_cube_is_idle() {
    let is_mixed = |head: &str, body: &str| {
        let source = format!("{head} void K(__gm__ int* y) {{ {body} }}");
        compile(&source, "K").map(|function| function.is_mixed).map_err(|error| error.code)
    };
    assert_eq!(is_mixed("__global__ __mix__(1, 2)", "if ASCEND_IS_AIV y[0] = 1;"), Ok(true));
    assert_eq!(is_mixed("__global__ __mix__(1, 1)", "if (g_coreType == AscendC::AIV) y[0] = 1;"), Ok(false));
    assert_eq!(is_mixed("__global__", "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);"), Ok(true));
    assert_eq!(is_mixed("__global__", "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0); y[0] = 1;"), Ok(false));
    assert_eq!(is_mixed("__global__ __mix__(1, 2)", "y[0] = 1;"), Err(Unsupported));
    assert_eq!(is_mixed("__global__ __mix__(1, 2)", "if ASCEND_IS_AIC AscendC::Mmad();"), Err(Unsupported));
    assert_eq!(is_mixed("__global__ __mix__(1, 2)", "\n#ifdef __DAV_CUBE__\ny[0] = 1;\n#endif\n"), Err(Unsupported));
    assert_eq!(is_mixed("__global__ __cube__", ""), Err(Unsupported));
}

#[test]
fn calls_keep_to_their_side_of_a_vector_function() {
    check_error("__aicore__ void F() {}\n__simd_vf__ void K() { F(); }", Invalid, 2, "`F` is `__aicore__`");
    check_error("__simd_vf__ void K() {\nAscendC::SetCtrlSpr<48, 48>(1); }", Invalid, 2, "inside a vector function");
    let mask = "AscendC::Reg::CreateMask<float>();";
    check_error(&format!("__global__ void K() {{\n{mask} }}"), Invalid, 2, "outside any vector function");
    let old_style = format!("__aicore__ void F() {{ {mask} }} __global__ void K() {{ __VEC_SCOPE__ {{ F(); }} }}");
    compile(&old_style, "K").unwrap();
}

#[test]
fn what_the_vendor_has_is_not_taken_to_be_missing() {
    let has = "#if __has_include(\"kernel_operator.h\") && __has_include(<cstdint>) && __has_cpp_attribute(nodiscard)
        const int N = 1;\n#endif";
    check(has, &[("N", 1)]);
    let guarded = "void K() {\n#if defined(ORIG_DTYPE_X) && ORIG_DTYPE_X == DT_FLOAT\n;\n#endif\n}";
    check_error(guarded, Undeclared, 2, "ORIG_DTYPE_X");
}

#[test]
fn a_kernel_has_the_type_that_it_states_where_that_is_not_reached() {
    let source = "__global__ void K() { return; KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2); }";
    assert!(compile(source, "K").unwrap().is_mixed);
}

#[test]
fn a_base_that_is_not_known_may_hide_a_name_or_answer_a_question() {
    for (text, body) in [
        ("const int N = 1; struct S : Lost { static int F() { return N; } };", "S::F();"),
        ("struct B : Lost {}; struct S : B { static int F() { return min(1, 2); } };", "S::F();"),
        ("struct S : Lost { static int F() { return N; } }; const int N = 1;", "S::F();"),
        ("struct A {}; struct S : Lost {}; void F(A*) {} void F(void*) {}", "F((S*)nullptr);"),
        ("struct S : Lost {};", "bool is = std::is_polymorphic_v<S>;"),
    ] {
        check_error(&format!("{LOST}{text} void K() {{ {body} }}"), Undeclared, 2, "`Lost`");
    }
    let dependent = "const int N = 1; template <class T> struct S : Lost<T> { static uint8_t F() { return N; } };";
    check(&format!("{LOST}{dependent}"), &[("S<int>::F()", 1)]);
}

#[test]
fn a_pipe_with_buffers_is_not_copied() {
    for copy in ["TPipe other = pipe;", "*GetTPipePtr() = pipe;", "[](TPipe) {}(pipe);", "[=] { return &pipe; };"] {
        let source =
            format!("using namespace AscendC; void K() {{ TPipe pipe; TBuf<> b; pipe.InitBuffer(b, 32);\n{copy} }}");
        check_error(&source, Unsupported, 2, "a copy of a `TPipe`");
    }
}
