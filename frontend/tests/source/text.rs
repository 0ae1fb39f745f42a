//! Lexing, the preprocessor, and laziness.

use vfjit_ir::Code;

use crate::{check, check_error};

#[test]
fn macros() {
    let source =
        "#define CAT(a, b) a##b\n#define TWO 1 + 1\n#define CALL(f, ...) f(1, ##__VA_ARGS__)\n#define n (n + 1)
        int F(int a, int b = 0) { return a + b; }
        #if defined(TWO) && __NPU_ARCH__ == 3510 && (0 && 1 / 0 || -1 > 0u) && !__has_include(<none>)
        #define PICKED 1
        #elif 1
        it's not C++ {
        #endif
        #undef n";
    check(source, &[("CAT(1, 2) + CAT(, n)", 17), ("TWO * 3", 4), ("CALL(F) + CALL(F, CAT(1, 0))", 12), ("PICKED", 1)]);
}

#[test]
fn a_windows_file_reads_like_any_other() {
    let source = "\u{feff}#define A \\\r\n 3 // 注释 \\\r\n more\r\n/* （ */ void K() { int a = A; b; }\r\n";
    check_error(source, Code::Undeclared, 4, "test.asc:4:31");
}

#[test]
fn a_survey_finds_the_same_lines_whatever_ends_them() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("line_ends.asc");
    for end in ["\n", "\r\n", "\r"] {
        let lines = ["// A comment ends with its line.", "#define A 1", "__simd_vf__ void K() {}"];
        std::fs::write(&path, lines.join(end)).unwrap();
        let findings = vfjit_frontend::survey::survey(&path, &[], &Default::default(), &|_| Ok(())).unwrap();
        assert_eq!(Vec::from_iter(findings.iter().map(|finding| finding.line)), [3], "{end:?}");
    }
}

#[test]
fn what_is_not_reached_cannot_fail() {
    let source = r#"REGISTER(x, "}") using M = lib::Mat<(3 > 2)>; void Broken() { f(1 + ; }
        int main() { auto s = R"j(})j"; k<<<1, 2>>>('}'); }
        template <class T> int F() { if constexpr (sizeof(T) > 8) { T::none(); } else return 2; }"#;
    check(source, &[("F<int>()", 2)]);
}

#[test]
fn limits_are_macros_until_the_source_declares_their_names() {
    let source = "#ifndef INT32_MAX\n#error\n#endif\nconstexpr int FLT_MAX = 3;";
    check(source, &[("FLT_MAX", 3), ("UINT32_MAX + 1", 0), ("INT64_C(1) << 40", 1 << 40), ("sizeof(INT_MIN)", 4)]);
}

#[test]
fn the_pragma_operator_packs() {
    let source = "#define DO(x) _Pragma(#x)\n#define PACKED(text) DO(pack(push, 1)) text DO(pack(pop))
        struct A { char a; int b; }; PACKED(struct B { char a; int b; };) struct C { char a; int b; };";
    check(source, &[("sizeof(A)", 8), ("sizeof(B)", 5), ("sizeof(C)", 8)]);
}

#[test]
fn include_next_goes_on_along_the_path() {
    let root = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("include_next");
    let include_dirs = Vec::from(["A", "B"].map(|name| root.join(name)));
    for (dir, name) in include_dirs.iter().zip(["A", "B"]) {
        let next = "#if __has_include_next(<n.h>)\n#include_next <n.h>\n#endif";
        std::fs::create_dir_all(dir).unwrap();
        std::fs::write(dir.join("n.h"), format!("constexpr int {name} = __INCLUDE_LEVEL__;\n{next}")).unwrap();
    }
    let options = vfjit_frontend::Options { include_dirs, ..Default::default() };
    let source = "#include <n.h>\nvoid K() { static_assert(A == 1 && B == 2); }";
    vfjit_frontend::compile_text("test.asc", source, "K", &options).unwrap();
}
