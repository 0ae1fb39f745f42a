//! The vendor's libraries. A tiny one of our own stands for them, in the same layout.

use std::path::{Path, PathBuf};

use vfjit_frontend::{Options, Unit, compile_text};
use vfjit_ir::Code::{Argument, Invalid, Unsupported};
use vfjit_ir::{Error, Function};

use crate::{EMIT, check, check_error, run};

#[rustfmt::skip]
const DEVKIT: &[(&str, &str)] = &[
    ("include/adv_api/kernel_api.h", r#"#include "matmul/matmul.h"
        #include "math/early.h"
        #include "math/wave.h"
        #include "../../impl/adv_api/detail/late.h""#),
    ("include/adv_api/matmul/matmul.h", "#error the cube unit is left out"),
    ("include/basic_api/kernel_tensor.h", "#error the prelude stands for this"),
    ("include/adv_api/math/early.h", r#"#include "../../basic_api/kernel_tensor.h"
        #define TWICE(x) \
            (2 * (x))
        #define DECLARE(name) constexpr int name = 11;
        namespace AscendC {
        /* } " */ constexpr int SCALE = 1'000, OFFSET = '}' - 122;
        enum Step : int { SMALL = 1 << 1, LARGE };
        int Pick(long) { return 1; }
        int Early() { return Pick(0); }
        namespace Shapes::Flat { struct Row { static constexpr int rank = 2; int Size() const; }; }
        namespace { constexpr int hidden = 4; }
        }"#),
    ("include/adv_api/math/wave.h", r#"#ifndef WAVE_H
        #define WAVE_H
        #include "include/adv_api/math/early.h"
        namespace AscendC {
        #if defined(__NPU_ARCH__) && \
            __NPU_ARCH__ == 3510
        #include "impl/adv_api/detail/wave_3510.h"
        int Wave(int x) {
        #else
        #include "impl/adv_api/detail/wave_other.h"
        int Wave(long x) {
        #endif
            return TWICE(WaveImpl(x));
        }
        template <typename T, int level = (1 > 0)> int Ceil(T x, T, T) { return x + level; }
        template <typename T> void Strict(T) {
            static_assert(sizeof(T) == 1, "it takes bytes");
        }
        int Nosy() { return users_own; }
        }
        #endif"#),
    ("impl/adv_api/detail/wave_3510.h", "int WaveImpl(int x) { return x * SCALE + ONE_BLK_FLOAT_NUM; }"),
    ("impl/adv_api/detail/wave_other.h", "#error another card"),
    ("impl/adv_api/detail/late.h", r#"#include "adv_api/math/wave.h"
        namespace AscendC {
        int Pick(int) { return 2; }
        int Shapes::Flat::Row::Size() const { return 6; }
        }
        #include "unnamed.h""#),
    ("impl/adv_api/detail/unnamed.h", "namespace AscendC { DECLARE(made) int operator-(Step, Step) { return 9; } }"),
    ("include/adv_api/math/wave_tilingdata.h", "namespace optiling {\nBEGIN_TILING_DATA_DEF(WaveTiling)
        TILING_DATA_FIELD_DEF(uint32_t, rows);
        TILING_DATA_FIELD_DEF_ARR(uint32_t, 2, dims);\nEND_TILING_DATA_DEF;\n}"),
];
const OPBASE: &[(&str, &str)] = &[
    (
        "pkg_inc/op_common/atvoss/util/dag.h",
        "#include \"op_kernel/sizes.h\"\ntemplate <int n> struct Dag {\n\
        static_assert(n > 0, \"it needs a node\"); static constexpr int size = n * NODE; };",
    ),
    ("include/op_common/op_kernel/sizes.h", "constexpr int NODE = 3;"),
];

/// Writes the libraries under a new folder, each at a path there.
fn install(name: &str, devkit: &str, opbase: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cann").join(name);
    for (folder, files) in [(devkit, DEVKIT), (opbase, OPBASE)] {
        files.iter().for_each(|(path, text)| write(&root.join(folder).join(path), text));
    }
    root
}

fn write(path: &Path, text: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

fn compile(cann: &[&Path], declarations: &str, expression: &str) -> Result<Function, Error> {
    let options = Options { cann: cann.iter().map(PathBuf::from).collect(), ..Options::default() };
    let source = format!("{declarations}\nvoid K() {{ Emit(0, ({expression})); }}\n{EMIT}");
    compile_text("test.asc", &source, "K", &options)
}

fn emitted(function: Result<Function, Error>) -> i64 {
    i64::from_le_bytes(run(&function.unwrap_or_else(|error| panic!("{error}")), &[]).as_chunks().0[0])
}

#[test]
fn each_layout_is_found() {
    let checkouts = install("checkouts", "asc-devkit", "opbase");
    let toolkit = install("toolkit", "x86_64-linux/asc", "x86_64-linux");
    let generated = "namespace AscendC { struct WaveTiling { int rows = 0; char more[60]; }; }";
    write(&toolkit.join("x86_64-linux/asc/include/adv_api/kernel_tiling.h"), generated);
    let source = "#include \"atvoss/util/dag.h\"\n#include \"adv_api/math/wave.h\"\nusing namespace AscendC;";
    let value = |cann: &[&Path]| emitted(compile(cann, source, "Wave(1) + Dag<2>::size * 10000 + sizeof(WaveTiling)"));
    assert_eq!(value(&[&checkouts]), 62028);
    assert_eq!(value(&[&checkouts.join("opbase"), &checkouts.join("asc-devkit"), &toolkit]), 62028);
    assert_eq!(value(&[&toolkit]), 62080);
    for (path, words) in [("opbase/include", "holds neither"), ("missing", "is not a folder")] {
        let error = compile(&[&checkouts.join(path)], "", "0").unwrap_err();
        assert!(error.code == Argument && error.message.contains(words), "{error}");
    }
}

#[test]
fn every_kind_of_declaration_is_found_by_its_name() {
    let root = install("names", "asc-devkit", "opbase");
    #[rustfmt::skip]
    let cases = [
        ("OFFSET", 3), ("LARGE", 3), ("hidden", 4), ("made", 11), ("SMALL - LARGE", 9), ("Row::rank", 2),
        ("Row().Size()", 6), ("Ceil(7, 2) * 10 + Ceil(5, 0, 0)", 46), ("::WaveTiling().dims[1]", 0), ("SCALE", 5),
    ];
    let source = "using namespace AscendC; using namespace Shapes::Flat; constexpr int SCALE = 5;";
    for (expression, expected) in cases {
        assert_eq!(emitted(compile(&[&root], source, expression)), expected, "{expression}");
    }
}

#[test]
fn the_order_of_lookups_changes_nothing() {
    let options = Options { cann: vec![install("order", "asc-devkit", "opbase")], ..Options::default() };
    let source = "using namespace AscendC; void A() { Emit(0, Early()); } void B() { Emit(0, Pick(0)); }";
    for order in [[("A", 1), ("B", 2)], [("B", 2), ("A", 1)]] {
        let mut unit = Unit::from_text("test.asc", &format!("{source}{EMIT}"), &options).unwrap();
        order.into_iter().for_each(|(kernel, expected)| assert_eq!(emitted(unit.compile(kernel)), expected));
    }
}

#[test]
fn an_error_in_a_library_is_at_the_users_line() {
    let root = install("errors", "asc-devkit", "opbase");
    let cases =
        [("AscendC::Strict(1), 0", "wave.h:17:"), ("Dag<0>::size", "dag.h:3:"), ("AscendC::Nosy()", "wave.h:19:")];
    for (expression, place) in cases {
        let error = compile(&[&root], "#include \"atvoss/util/dag.h\"", expression).unwrap_err();
        assert_eq!(error.place.as_ref().map(|place| (&*place.path, place.line)), Some(("test.asc", 2)), "{error}");
        assert!(error.notes[0].starts_with("in the vendor's library") && error.notes[0].contains(place), "{error}");
    }
}

#[test]
fn a_refusal_names_the_part_that_is_needed() {
    let cases = [
        ("", "Sin(x, x, 8)", "checkout of asc-devkit as `--cann PATH`"),
        ("", "AscendC::SoftMaxTiling tiling", "high-level API"),
        ("", "AscendC::Exp<float, 10>(x, x, x, 8)", "--cann PATH"),
        ("#include \"atvoss/util/dag.h\"", "Ops::Base::DAGSch<int> dag", "checkout of opbase as `--cann PATH`"),
        ("", "AscendC::Mmad(x, x, x, {})", "the cube unit"),
        ("", "matmul::Matmul<int> product", "the cube unit"),
        ("", "AscendC::LocalTensor<half> a(AscendC::TPosition::A1, 0, 16)", "the cube unit"),
        ("", "AscendC::Simt::GetThreadIdx()", "SIMT"),
        ("__simt_vf__ __aicore__ LAUNCH_BOUND(64) inline void F() {}", "asc_vf_call<F>(dim3(64))", "SIMT"),
        ("template <int> __simt_vf__ LAUNCH_BOUND(64) void F() {}", "asc_vf_call<F<1>>(dim3(64))", "SIMT"),
        ("", "vadd(x, x, x, 1, 8, 8, 8)", "no modelled form of `vadd`"),
        ("", "asc_add(0, 0, 0, 8)", "the C API"),
    ];
    for (declarations, statement, words) in cases {
        let source = format!("{declarations}\nvoid K(AscendC::LocalTensor<float> x) {{ {statement}; }}");
        check_error(&source, Unsupported, 2, words);
    }
}

#[test]
fn the_cxx_that_the_libraries_need() {
    check(
        "template <class T, template <class, int...> class F> constexpr bool is_a = false;
        template <class T, template <class, int...> class F> constexpr bool is_a<F<T>, F> = true;
        template <class T, int group = 0> struct Copy {};
        int Table(int n) { static unsigned table[3] = {4, 5, 6}; int sum = table[n % 3]; return sum + table[0]; }",
        &[("is_a<Copy<int>, Copy>", 1), ("is_a<Copy<int, 1>, Copy>", 0), ("Table(n)", 10)],
    );
    check_error("void K() { static int table[1] = {4}; table[0] = 1; }", Unsupported, 1, "`static`");
    check_error("void K() { static int table[1] = {4}; int& first = table[0]; }", Unsupported, 1, "`static`");
    check_error("void K() { AscendC::Std::sqrt(1); }", Invalid, 1, "takes float or int64_t");
}
