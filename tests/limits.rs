//! Each limit in `docs/limits.md`, and large input below the limits.
#![cfg(target_os = "linux")]

mod sandbox;
#[path = "../jit/tests/skipped/mod.rs"]
mod skipped;

use sandbox::Sandbox;
use vfjit::{Compiler, Engine};

const IR: &str = "ir k.asc K";
const DEEP: usize = 20_000;

fn nest(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

/// A line for each number, in which `@` is the number and `$` the next.
fn lines(count: usize, line: &str) -> String {
    (0..count)
        .map(|index| line.replace('@', &index.to_string()).replace('$', &(index + 1).to_string()) + "\n")
        .collect()
}

fn kernel(body: &str) -> String {
    format!("void K(__ubuf__ int* x, int n) {{ {body} }}")
}

fn vector_kernel(body: &str) -> String {
    let start = "using namespace AscendC::Reg; RegTensor<int> a; MaskReg m = CreateMask<int>(); LoadAlign(a, x);";
    kernel(&format!("{start} {body} StoreAlign(x, a, m);"))
}

#[track_caller]
fn meets_limit(source: &str, words: &str) {
    Sandbox::with("k.asc", source).refuses(IR, "limit", words);
}

#[track_caller]
fn engines_agree(source: &str) {
    let sandbox = Sandbox::with("k.asc", source);
    for engine in Engine::available().skip(1) {
        let outcome = sandbox.vfjit(&format!("run k.asc K x=random:1024 n=1 --cross-check --engine {engine}"));
        assert_eq!(outcome.status, Some(0), "{engine}: {}", outcome.err);
    }
}

#[test]
fn nesting() {
    for (before, open, inner, close) in [
        ("", "(", "n", ")"),
        ("", "- ", "n", ""),
        ("", "n = ", "1", ""),
        ("", "(int)", "n", ""),
        ("", "{", "", "}"),
        ("int a = ", "{", "1", "}"),
        ("int a", "[1]", "", ""),
        ("int ", "(*", "a", ")"),
        ("", "struct A {", "int x;", "} a;"),
        ("", "std::remove_cv_t<", "int", ">"),
    ] {
        meets_limit(&kernel(&format!("{before}{};", nest(open, inner, close, DEEP))), "more than 10000 deep");
    }
    meets_limit(&kernel(&nest("if (n--) ", ";", "", 1000)), "more than 512 deep");
    meets_limit(&kernel(&format!("int{} p;", "*".repeat(DEEP))), "more than 200 deep");
    meets_limit(&nest("namespace a {", "", "}", DEEP), "more than 200 deep");
    meets_limit(&format!("#if {}\n#endif", nest("(", "1", ")", DEEP)), "more than 200 deep");
    meets_limit(&format!("#define F(x) x\n{}", nest("F(", "1", ")", 300)), "more than 200 deep");
    meets_limit("void K() { K(); }", "more than 1024 deep");

    let ir = format!("vir 1\nfunction \"K\" {{\n{}}}", nest("block ^a {\n", "", "}\n", DEEP));
    Sandbox::with("k.vir", ir).refuses("ir k.vir K", "limit", "more than 512 deep");
    let sandbox = Sandbox::with("k.asc", kernel("")).and("a.json", nest("[", "", "]", DEEP));
    sandbox.refuses("run k.asc K --args a.json", "argument", "recursion limit");
}

#[test]
fn files_and_includes() {
    meets_limit("#include \"k.asc\"", "100 deep");
    Sandbox::with("k.asc", "#include \"k.h\"\n".repeat(20_001)).and("k.h", "").refuses(IR, "limit", "20000");
    let sandbox = Sandbox::with("k.asc", kernel("")).and("huge.vir", vec![b' '; (32 << 20) + 1]);
    for line in ["ir /dev/zero K", "ir huge.vir K", "ir k.asc K --include huge.vir", "run k.asc K --args /dev/zero"] {
        sandbox.refuses(line, "limit", "32 MiB");
    }
}

#[test]
fn an_include_that_is_no_plain_file_is_not_opened() {
    let sandbox = Sandbox::with("k.asc", "#include \"/dev/zero\"\n#include \"pipe\"\nvoid K() { missing; }");
    assert!(std::process::Command::new("mkfifo").arg(sandbox.0.path().join("pipe")).status().unwrap().success());
    sandbox.refuses(IR, "undeclared", "skipped: \"/dev/zero\", \"pipe\"");
}

#[test]
fn an_include_stays_inside_its_root() {
    let sandbox = Sandbox::with("k.h", "void K() {}");
    let (outer, inner) = (sandbox.0.path(), sandbox.0.path().join("inner"));
    std::fs::create_dir(&inner).unwrap();
    let compiles = |root: &std::path::Path| {
        let options = vfjit_frontend::Options { include_root: Some(root.into()), ..Default::default() };
        vfjit_frontend::compile_text(inner.join("k.asc").to_str().unwrap(), "#include \"../k.h\"", "K", &options)
            .is_ok()
    };
    assert!(compiles(outer) && !compiles(&inner));
}

#[test]
fn macro_expansion() {
    meets_limit(&(lines(40, "#define M$ M@ M@") + "M40"), "8000000 tokens");
    meets_limit(&format!("#define S(x) #x\n#define T(x) S(x)\n{}", nest("T(", "\"\"", ")", 60)), "8000000 tokens");
    meets_limit(&format!("#define F({}p)", lines(1024, "p@,").replace('\n', "")), "1024 parameters");
}

#[test]
fn instantiation_and_constant_evaluation() {
    meets_limit("template <int N> struct A : A<N + 1> {}; void K() { A<0> a; }", "more than 10000 deep");
    meets_limit("constexpr int F() { for (;;) {} } void K() { constexpr int a = F(); }", "4000000 steps");
}

#[test]
fn kernel_size() {
    meets_limit(&kernel("int a[1000][1000][1000];"), "16 MiB");
    meets_limit("struct T { int a[1000][1000]; }; void K(T t) {}", "500000 values");
    meets_limit(&format!("struct T {{ int {}[100000]; }}; void K(T t) {{}}", "a".repeat(100_000)), "4000000 steps");
    let sandbox = Sandbox::with("k.asc", vector_kernel(&"Add(a, a, a, m);".repeat(50_000)));
    sandbox.refuses("asm k.asc K", "limit", "at most 50000");
}

#[test]
fn buffer_size() {
    let sandbox = Sandbox::with("k.asc", kernel("") + "__global__ void G(GM_ADDR x) {}");
    sandbox.refuses("run k.asc K x=zeros:65537", "limit", "262148 bytes");
    sandbox.refuses("run k.asc K x=/dev/zero", "limit", "larger than a buffer can be");
    sandbox.refuses("run k.asc G x=zeros:99999999999999", "limit", "64 GiB");
    sandbox.refuses("run k.asc G x=arange:50000000000", "limit", "this host cannot give");
}

#[test]
fn errors_stay_short() {
    let name = "a".repeat(100_000);
    for source in [
        kernel(&format!("{name};")),
        format!("#include \"{name}\"\n{}", kernel("missing;")),
        format!("void {name}() {{ missing; }} void K() {{ {name}(); }}"),
    ] {
        Sandbox::with("k.asc", source).refuses(IR, "undeclared", "k.asc:");
    }
}

/// Each of these would meet a cap if its cost grew faster than its size.
#[test]
fn long_source_is_read_in_linear_time() {
    for source in [
        format!("struct T0 {{ int x; }}; {} {}", lines(100, "struct T$ : T@ {};"), kernel("x[0] = sizeof(T100);")),
        kernel(&format!("typedef int T0; {}", lines(100_000, "typedef T@* T$;"))),
        lines(DEEP, "template <class T> T F@(T a) { return a; }") + &kernel(&lines(DEEP, "F@(n);")),
    ] {
        let outcome = Sandbox::with("k.asc", source).vfjit(IR);
        assert_eq!(outcome.status, Some(0), "{}", outcome.err);
    }
    Sandbox::with("k.asc", format!("#if {}", "__has_include(".repeat(500_000))).refuses(IR, "syntax", "`)`");
}

#[test]
fn the_deepest_nest_runs() {
    engines_agree(&kernel(&nest("for (int i = 0; i < n; ++i)", "x[0] += n;", "", 500)));
}

#[test]
fn many_values_live_across_many_loops() {
    let loops = lines(40, "for (int i = 0; i < n; ++i) x[i + 99] ^= x[@];");
    engines_agree(&kernel(&format!("{}{loops}{}", lines(300, "int v@ = x[@];"), lines(300, "x[$] += v@;"))));
    let (made, used) = (lines(200, "RegTensor<int> v@; Muls(v@, a, $, m);"), lines(200, "Xor(a, a, v@, m);"));
    engines_agree(&vector_kernel(&format!("{made}{loops}{used}")));
}

#[test]
fn a_frame_may_be_larger_than_the_callers_stack() {
    let (made, used) = (lines(1200, "RegTensor<int> v@; Muls(v@, a, $, m);"), lines(1200, "Add(a, a, v@, m);"));
    let source = vector_kernel(&format!("{made} for (int i = 0; i < n; ++i) x[i + 64] = 0; {used}"));
    for engine in Engine::available() {
        let kernel = Compiler::new().engine(engine).compile_text("k.asc", &source, "K").unwrap();
        let arguments =
            [("x", "arange:128"), ("n", "1")].into_iter().fold(vfjit::Arguments::new(), |all, (name, text)| {
                all.with(name, vfjit::Argument::parse(kernel.param(name).unwrap(), text).unwrap())
            });
        let mut call = kernel.bind(arguments).unwrap();
        let small = std::thread::Builder::new().stack_size(192 << 10);
        std::thread::scope(|scope| small.spawn_scoped(scope, || call.run().unwrap()).unwrap().join().unwrap());
        assert_eq!(call.array("x").unwrap().bytes()[4..8], (1 + 1200 * 1201 / 2i32).to_le_bytes());
    }
}
