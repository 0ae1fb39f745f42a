//! What `check` finds under a folder, and what it counts as compiled.

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use vfjit::check::{Basis, Finding, Form, Verdict, check};
use vfjit::{Code, Compiler};

/// Stands in a file for statements that fill `out`, a pointer to `T`.
const FILL: &str = "{ namespace R = AscendC::Reg; R::RegTensor<T> r; R::MaskReg m = R::CreateMask<T>(); \
    R::Duplicate(r, T(1)); R::StoreAlign(out, r, m); }";

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), text.replace("FILL", FILL)).unwrap();
    }
    folder
}

/// The findings, after each kernel that they name has compiled again by that name.
fn findings(files: &[(&str, &str)]) -> Vec<Finding> {
    let folder = folder(files);
    let findings = check(&Compiler::new(), &[folder.path().to_owned()], 2, |_, _| ()).unwrap();
    for finding in &findings {
        if let Verdict::Compiled(found) = &finding.verdict {
            let compiler = found.reading.defines.iter().fold(Compiler::new(), Compiler::define);
            let compiler = finding.headers.include_dirs.iter().fold(compiler, Compiler::include_dir);
            let compiler = finding.headers.forced_includes.iter().fold(compiler, Compiler::include);
            compiler.compile_file(&found.reading.file, &found.kernel).unwrap();
        }
    }
    findings
}

fn compiled(finding: &Finding) -> (&str, Basis) {
    let Verdict::Compiled(found) = &finding.verdict else { panic!("{finding:?}") };
    (&found.kernel, found.basis)
}

#[test]
fn each_vector_function_counts_once() {
    let header = "using T = float; // __VEC_SCOPE__
        __simd_vf__ void Marked(__ubuf__ T* out);
        __simd_vf__ void Marked(__ubuf__ T* out) FILL
        __aicore__ void Target(__ubuf__ T* out) FILL
        __simt_vf__ void Threads() {}
        void Block(__ubuf__ T* out) { __VEC_SCOPE__ FILL asc_vf_call<Marked>(out); asc_vf_call<Threads>(dim3(8)); }";
    let caller = "#include \"a.h\"\nvoid Call(__ubuf__ T* out) { AscendC::VF_CALL<Target>(out); }";
    let found = findings(&[("a.h", header), ("b.cpp", caller), ("c.cpp", caller), ("notes.md", "__VEC_SCOPE__ {}")]);
    let forms: Vec<_> = found.iter().map(|finding| (finding.form, finding.line)).collect();
    assert_eq!(forms, [(Form::Function, 3), (Form::Target, 4), (Form::Block, 6)]);
    assert_eq!([compiled(&found[0]), compiled(&found[1])], [("Marked", Basis::Plain), ("Target", Basis::Plain)]);
}

#[test]
fn seen_arguments_come_before_guesses() {
    let header = "namespace op { enum class Mode { A, B, C };
        template <typename T, Mode mode> struct Op { template <bool fast> void Run(__ubuf__ T* out); };
        template <typename T, Mode mode> template <bool fast> void Op<T, mode>::Run(__ubuf__ T* out) {
            if constexpr (mode == Mode::B) { __VEC_SCOPE__ FILL }
            if constexpr (mode == Mode::C && fast && sizeof(T) == 4) { __VEC_SCOPE__ FILL }
        } }";
    let found =
        findings(&[("a.h", header), ("a.cpp", "#include \"a.h\"\nvoid F() { Op<int16_t, Mode::B>().Run<false>(0); }")]);
    assert_eq!(compiled(&found[0]), ("op::Op<int16_t, Mode::B>::Run<false>", Basis::Seen));
    assert_eq!(compiled(&found[1]).1, Basis::Guessed);
}

#[test]
fn what_is_not_reached_is_not_compiled() {
    let header = "using T = float;
        void Dead(__ubuf__ T* out) { if (false) { __VEC_SCOPE__ FILL } FILL }
        void Never(__ubuf__ T* out) { for (int i = 0; false; ++i) { __VEC_SCOPE__ FILL } FILL }
        void Empty(__ubuf__ T* out) { __VEC_SCOPE__ { int n = 1; } FILL }
        void Broken(__ubuf__ T* out) { __VEC_SCOPE__ FILL Missing(); }
        template <int N> void Rare(__ubuf__ T* out) { if constexpr (N * N == 9409) { __VEC_SCOPE__ FILL } }
        #ifdef OTHER
        void Hidden(__ubuf__ T* out) { __VEC_SCOPE__ FILL }
        #endif";
    let found = findings(&[("a.h", header), ("b.h", "#error no\nvoid F() { __VEC_SCOPE__ {} }")]);
    let refusal = |finding: &Finding| match &finding.verdict {
        Verdict::Compiled(_) => panic!("{finding:?}"),
        Verdict::NeedsArguments(_) => None,
        Verdict::Refused(error) => Some(error.code),
    };
    let invalid = Some(Code::Invalid);
    let expected = [invalid, invalid, invalid, Some(Code::Undeclared), None, None, invalid];
    assert_eq!(found.iter().map(refusal).collect::<Vec<_>>(), expected);
}

#[test]
fn a_header_is_read_through_its_includer_with_guessed_macros() {
    let header = "void F(__ubuf__ T* out) { __VEC_SCOPE__ FILL }";
    let found = findings(&[("a.h", header), ("a.cpp", "using T = DTYPE_X;\n#include \"a.h\"")]);
    let Verdict::Compiled(found) = &found[0].verdict else { panic!("{found:?}") };
    assert!(found.reading.file.ends_with("a.cpp"));
    assert_eq!((found.basis, &found.reading.defines[..]), (Basis::Guessed, &["DTYPE_X=float".to_owned()][..]));
}

#[test]
fn what_a_build_would_supply_is_found() {
    let found = findings(&[
        ("a/device.h", "#ifdef __NPU_DEVICE__\ntemplate <class T> __simd_vf__ void F(__ubuf__ T* out) FILL\n#endif"),
        ("a/lost.h", "#include \"inner/types.h\"\n__simd_vf__ void G(__ubuf__ T* out) FILL"),
        ("a/needy.h", "using T = kinds::Number;\n__simd_vf__ void H(__ubuf__ T* out) FILL"),
        ("a/sibling.h", "namespace kinds { using Number = float; }"),
        ("b/inner/types.h", "using T = half;"),
        ("c/d/moved.h", "#include \"../b/inner/types.h\"\n__simd_vf__ void J(__ubuf__ T* out) FILL"),
    ]);
    let Verdict::Compiled(device) = &found[0].verdict else { panic!("{found:?}") };
    assert_eq!(device.reading.defines, ["__NPU_DEVICE__"]);
    assert!(found[1].headers.include_dirs[0].ends_with("b"), "{found:?}");
    assert!(found[2].headers.forced_includes[0].ends_with("sibling.h"), "{found:?}");
    assert!(found[3].headers.include_dirs[0].ends_with("c"), "{found:?}");
}

#[test]
fn objects_layouts_and_types_that_agree_are_guessed() {
    let text = "struct Config { int size; }; struct RowMajor { using T = half; };
        void Use() { static constexpr Config local = {7}; }
        template <const Config& c, class T> void F(__ubuf__ T* out) {
            if constexpr (c.size == 7) { __VEC_SCOPE__ FILL } }
        template <class Layout> __simd_vf__ void G(__ubuf__ half* out) { using T = typename Layout::T; FILL }
        template <class T, class U> __simd_vf__ void H(__ubuf__ T* out) {
            static_assert(sizeof(T) + sizeof(U) == 4); FILL }";
    let found = findings(&[("a.h", text)]);
    let kernels: Vec<_> = found.iter().map(|one| compiled(one).0).collect();
    assert_eq!(kernels, ["F<Config{7}, float>", "G<RowMajor>", "H<half, half>"]);
}

#[test]
fn the_free_part_of_ub_is_an_input_beside_other_inputs() {
    let text = "using namespace AscendC; using T = float;
        void F(LocalTensor<T> given) { LocalTensor<T> rest; PopStackBuffer<T, TPosition::LCM>(rest);
            __ubuf__ T* out = (__ubuf__ T*)rest.GetPhyAddr(); __VEC_SCOPE__ FILL
            given.SetValue(0, rest.GetSize() + *out); }";
    let folder = folder(&[("a.h", text)]);
    let words = ["run", "a.h", "F", "given=zeros:8:float", "PopStackBuffer=zeros:64:float"];
    let output = Command::new(env!("CARGO_BIN_EXE_vfjit")).args(words).current_dir(folder.path()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("65.0"), "{output:?}");
}

#[test]
fn a_barrier_counts_only_where_nothing_else_is_written() {
    let text = "using namespace AscendC::Reg; using T = float;
        void F() { __VEC_SCOPE__ { LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>(); } }
        void G(__ubuf__ T* out) {
            __VEC_SCOPE__ { LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>(); if (0) FILL } }";
    assert_eq!(findings(&[("a.h", text)]).iter().map(Finding::is_compiled).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn the_command_reports_counts_and_reasons() {
    let folder = folder(&[(
        "a.h",
        "template <class T> __simd_vf__ void F(__ubuf__ T* out) FILL\n__simd_vf__ void G() { H(); }",
    )]);
    let vfjit = |words: &[&str]| {
        let output = Command::new(env!("CARGO_BIN_EXE_vfjit")).args(words).current_dir(folder.path()).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };
    let (status, text) = vfjit(&["check", "a.h"]);
    assert!(status == 0 && text.starts_with("a.h:1: compiled: F<float> (guessed)\na.h:2: refused: G: "), "{text}");
    assert!(text.contains("1 (50.0%)") && text.ends_with("1  [undeclared] `H` is not declared\n"), "{text}");
    let report: Value = serde_json::from_str(&vfjit(&["check", ".", "./a.h", "--json"]).1).unwrap();
    assert_eq!(
        [&report["total"], &report["compiled"], &report["refused"], &report["reasons"][0]["count"]],
        [2, 1, 1, 1]
    );
    assert_eq!(vfjit(&["check", "absent"]).0, 2);
}

#[test]
fn a_file_in_utf16_is_refused_and_not_passed_over() {
    let text: String = "void F() { __VEC_SCOPE__ {} }".chars().flat_map(|letter| [letter, '\0']).collect();
    let found = findings(&[("a.h", &text)]);
    assert!(matches!(&found[0].verdict, Verdict::Refused(error) if error.to_string().contains("UTF-16")), "{found:?}");
}
