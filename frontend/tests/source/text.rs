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
