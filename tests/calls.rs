//! Vector functions as callees. Whatever a kernel does with them inlined, it must do with calls.

#[path = "../jit/tests/skipped/mod.rs"]
mod skipped;

use std::num::NonZero;

use vfjit::ir::{Code, Function, parse};
use vfjit::trace::{Event, Filter, Window, trace};
use vfjit::{Arguments, Array, Call, Compiler, Engine, Kernel};
use vfjit_frontend::{Options, compile_text};

/// It takes one line, so that a test's own source starts at line 2.
const PRELUDE: &str = "using namespace AscendC; using namespace AscendC::Reg; using P = __ubuf__ int*; \
    __simd_callee__ void Put(P to, int value, uint32_t count = 8) { \
    RegTensor<int> r; MaskReg m = UpdateMask<int>(count); Duplicate(r, value); StoreAlign(to, r, m); } \
    __simd_vf__ void Fill(P to, int value, uint32_t count) { Put(to, value, count); }\n";

fn read(source: &str, inline_budget: usize) -> Function {
    let options = Options { inline_budget: Some(inline_budget), ..Options::default() };
    compile_text("k.asc", &format!("{PRELUDE}{source}"), "K", &options).unwrap_or_else(|error| panic!("{error}"))
}

fn kernel(declarations: &str, body: &str) -> String {
    format!("{declarations}\nvoid K(P x, int n) {{ {body} }}")
}

fn bind(function: &Function, engine: Engine) -> Call {
    let arguments = Arguments::new().with("x", Array::of(&[0; 1024])).with("n", 3);
    Kernel::new(function.clone(), engine).unwrap().bind(arguments).unwrap()
}

/// A line for each number, in which `@` is the number.
fn lines(count: usize, line: &str) -> String {
    (0..count).map(|index| line.replace('@', &index.to_string()) + "\n").collect()
}

/// Checks that with calls a kernel has so many callees, and that it leaves these numbers at the start of each block of
/// `x`, as it does when inlined.
#[track_caller]
fn check(declarations: &str, body: &str, callees: usize, expected: &[i32]) {
    let source = kernel(declarations, body);
    let (inlined, called) = (read(&source, usize::MAX), read(&source, 0));
    assert_eq!((inlined.callees.len(), called.callees.len()), (0, callees), "{called}");
    let reread = parse("k.vir", &called.to_string()).unwrap();
    assert_eq!(reread.to_string(), called.to_string());
    let run = |function, engine| {
        let mut call = bind(function, engine);
        call.run().unwrap_or_else(|error| panic!("{error}"));
        call.array("x").unwrap().bits().map(|bits| bits as i32).collect::<Vec<_>>()
    };
    let reference = run(&inlined, Engine::Interp);
    assert_eq!(Vec::from_iter(reference.iter().copied().step_by(8).take(expected.len())), expected);
    Engine::available().for_each(|engine| assert_eq!(run(&reread, engine), reference, "{engine}"));
}

#[test]
fn uses_that_differ_in_constants_share_a_body() {
    check("", &lines(100, "Fill(x + 8 * @, @, @ % 7 + 1);"), 3, &[0, 1, 2, 3, 4]);
    check("", &lines(100, "Fill(x + 8 * @, n + @, 8);"), 1, &[3, 4, 5]);
    let launched = "void Set(P to, int value) { Put(to, value); }";
    check(launched, &lines(100, "VF_CALL<Set>(x + 8 * @, @);"), 3, &[0, 1, 2, 3]);
    let scope = "void Set(P to, int value) { int twice = 2 * value; __VEC_SCOPE__ { Put(to, twice); } }";
    check(scope, &lines(100, "Set(x + 8 * @, @);"), 3, &[0, 2, 4, 6]);
}

#[test]
fn scalars_outlive_many_calls() {
    let (made, used) = (lines(40, "int v@ = n * (@ + 2);"), lines(40, "Fill(x + 8 * @, v@, 8);"));
    check("", &format!("{made}{}{used}", lines(200, "Fill(x, n + @, 8);")), 1, &[6, 9, 12, 15]);
}

#[test]
fn each_instance_of_a_template_and_each_value_of_a_flag_has_its_body() {
    let declarations = "template <int k> __simd_vf__ void Set(P to, bool doubles) { Put(to, doubles ? 2 * k : k); }";
    let body = "Set<1>(x, true); Set<1>(x + 8, false); Set<1>(x + 16, true); Set<5>(x + 24, true);";
    check(declarations, body, 3, &[2, 1, 2, 10]);
}

#[test]
fn structs_are_passed_field_by_field() {
    let declarations = "struct In { int a; }; struct S { P to; In in; const In* other; int unread; };
        __simd_vf__ void ByValue(S s) { s.in.a += s.other->a; Put(s.to, s.in.a); }
        __simd_vf__ void Constant(P to, const In& in) { Put(to, in.a); }
        struct Op { P to; int next; __simd_vf__ void Step() { Put(to, next++); to += 8; } };";
    let body = "In in{10}; S s{x, {n}, &in}; ByValue(s); s.to += 8; ByValue(s);";
    check(declarations, body, 1, &[13, 13]);
    check(declarations, &lines(50, "{ static constexpr In in{@}; Constant(x + 8 * @, in); }"), 5, &[0, 1, 2, 3, 4]);
    check(declarations, "Op op{x, n}; op.Step(); op.Step(); Fill(op.to, 9 * op.next, 8);", 2, &[3, 4, 45]);
}

#[test]
fn references_that_alias_get_another_body() {
    let declarations = "__simd_vf__ void Bump(P to, int& a, int& b) { ++a; Put(to, b); }";
    let body = "int p = n, q = 2 * n; Bump(x, p, q); Bump(x + 8, p, p); Bump(x + 16, q, p); Bump(x + 24, q, q);";
    check(declarations, body, 2, &[6, 5, 5, 8]);
}

#[test]
fn writes_reach_the_caller_from_branches_and_loops() {
    let body = "int sum = 100, kept = 7; uint32_t left = 200; P to = x;
        for (int k = 0; k < n; ++k) __VEC_SCOPE__ {
            for (uint16_t i = 0; i <= k; ++i) { UpdateMask<int>(left); ++sum; }
            if (k == 9) kept = 0;
            Put(to, left); to += 8;
        }
        Fill(to, sum, 8); Fill(to + 8, kept, 8);";
    check("", body, 2, &[136, 72, 8, 106, 7]);
    let addressed = "int table[20] = {}; table[n] = 4; __VEC_SCOPE__ { Put(x, table[3]++); } Fill(x + 8, table[n], 8);";
    check("", addressed, 2, &[4, 5]);
}

#[test]
fn state_goes_in_and_comes_out() {
    let add = "__simd_vf__ void Twice(P to) { RegTensor<int> r; MaskReg m = CreateMask<int, MaskPattern::VL8>();
        Duplicate(r, 0x7000'0000); Add(r, r, r, m); StoreAlign(to, r, m); }";
    let (wrapped, clamped) = (0xE000_0000u32 as i32, i32::MAX);
    let body = "Twice(x); SetCtrlSpr<53, 53>(1); Twice(x + 8); SetCtrlSpr<53, 53>(0); Twice(x + 16);";
    check(add, body, 2, &[wrapped, clamped, wrapped]);
    check(add, "for (int k = 0; k < n; ++k) { SetCtrlSpr<53, 53>(k & 1); Twice(x + 8 * k); }", 1, &[wrapped, clamped]);
    let in_loop = read(&kernel(add, "for (int k = 0; k < n; ++k) Twice(x + 8 * k);"), 0);
    assert!(!in_loop.callees.values().any(|callee| callee.to_string().contains("if ")), "{in_loop}");

    let squeeze = "__simd_vf__ void Keep(P to, uint32_t count) { RegTensor<int> r; UnalignRegForStore u;
        MaskReg m = UpdateMask<int>(count); Duplicate(r, 1); Squeeze<int, GatherMaskMode::STORE_REG>(r, r, m);
        StoreUnAlign<int, PostLiteral::POST_MODE_UPDATE>(to, r, u); StoreUnAlignPost(to, u); }";
    let body = "ClearSpr<SpecialPurposeReg::AR>(); Keep(x + 8, n); Keep(x + 8, n + 5);
        Fill(x, GetSpr<SpecialPurposeReg::AR>(), 8);";
    check(squeeze, body, 3, &[44, 1, 1]);
}

#[test]
fn what_cannot_be_a_callee_is_inlined() {
    let register = "RegTensor<int> r; __VEC_SCOPE__ { Duplicate(r, n); }
        __VEC_SCOPE__ { MaskReg m = CreateMask<int>(); StoreAlign(x, r, m); }";
    check("", register, 0, &[3]);
    check("", "__VEC_SCOPE__ { Put(x, 1); if (n == 3) return; } Fill(x + 8, 2, 8);", 1, &[1, 0]);
    check("", "__VEC_SCOPE__ { int table[20] = {}; table[n] = 4; Put(x, table[3]); }", 0, &[4]);
    check("", "int a = 1, b = 2, *p = &a; __VEC_SCOPE__ { Put(x, *p); p = &b; } Fill(x + 8, *p, 8);", 1, &[1, 2]);
    // With its count as a parameter, this recursion would not end.
    let recursive = "__simd_callee__ int Sum(int k) { return k == 0 ? 0 : k + Sum(k - 1); }
        __simd_vf__ void Set(P to, int k) { Put(to, Sum(k)); }";
    check(recursive, &lines(5, "Set(x + 8 * @, @);"), 2, &[0, 1, 3, 6, 10]);
}

#[test]
fn a_kernel_that_fails_only_with_calls_is_inlined() {
    let declarations = "__simd_vf__ void Set(P to, int& k, int value) { Put(to, value); k = value; }
        int Sum(int k) { return k ? k + Sum(k - 1) : 0; }";
    check(declarations, "int k; Set(x, k, 1); Set(x, k, 2); Set(x, k, 3); x[8] = Sum(k);", 0, &[3, 6]);
}

#[test]
fn a_constant_is_held_to_its_range_though_it_is_a_parameter() {
    let calls =
        [("Store(to, r, 2 * k)", 32), ("StoreAlign<int, DataCopyMode::DATA_BLOCK_COPY>(to, r, k + 1, m)", 65534)];
    for (call, most) in calls {
        let declaration = format!(
            "__simd_vf__ void F(P to, uint32_t k) {{ RegTensor<int> r; MaskReg m = CreateMask<int>(); {call}; }}"
        );
        let source = |last: i32| kernel(&declaration, &format!("F(x, 1); F(x, 2); F(x, 3); F(x, {last});"));
        assert_eq!(read(&source(most), 0).callees.len(), 3);
        let options = Options { inline_budget: Some(0), ..Options::default() };
        let error = compile_text("k.asc", &format!("{PRELUDE}{}", source(most + 1)), "K", &options).unwrap_err();
        assert_eq!(error.code, Code::Invalid, "{error}");
    }
}

#[test]
fn a_short_function_in_a_loop_stays_inlined() {
    let source = kernel("", &(lines(100, "Fill(x, n + @, 8);") + "for (int k = 0; k < n; ++k) Fill(x + 8, k, 8);"));
    let text = read(&source, 100).to_string();
    let (before, in_loop) = text.rsplit_once("loop ^").unwrap();
    assert_eq!((before.matches("call &").count(), in_loop.matches("call &").count()), (100, 0));
}

#[test]
fn faults_findings_and_traces_show_the_chain_of_calls() {
    let outer = "void Outer(P to, int value) {\nfor (int k = 0; k < 2; ++k) Fill(to + 4 * k, value, 8); }";
    let source = kernel(outer, "int unset;\nFill(x, 1, 8);\nOuter(x, unset);");
    let chain = "in `Fill`, called at k.asc:3:29\n  = note: in `Outer`, called at k.asc:6:1";
    let outcomes = [usize::MAX, 0].map(|budget| {
        let function = read(&source, budget);
        let fault = bind(&function, Engine::Interp).run().unwrap_err();
        Engine::available().for_each(|engine| assert_eq!(bind(&function, engine).run().unwrap_err(), fault));
        assert!(fault.code == Code::Misaligned && fault.to_string().contains("k = 1"), "{fault}");
        assert!(fault.to_string().contains(chain), "{fault}");

        let finding = bind(&function, Engine::Interp).sanitize().unwrap_err();
        assert!(finding.code == Code::Uninitialized && finding.to_string().contains(chain), "{finding}");

        let mut steps = Vec::new();
        let show =
            |event: Event<'_>| steps.extend(if let Event::Step(step) = event { Some(step.clone()) } else { None });
        trace(&mut bind(&function, Engine::Interp), &Filter::default(), Window::ALL, show).unwrap();
        let last = steps.last().unwrap().to_string();
        assert!(last.contains("Put from k.asc:1, Fill from k.asc:3, Outer from k.asc:6"), "{last}");
        (fault, finding, Vec::from_iter(steps.into_iter().map(|step| step.site)))
    });
    assert_eq!(outcomes[0], outcomes[1]);
}

#[test]
fn a_fault_in_a_call_on_tensors_is_at_the_use_that_ran() {
    for call in ["Add(t[n == @], t, t, 8);", "Cast(t[n == @], t, RoundMode::CAST_RINT, n);"] {
        let head = "void K(__gm__ int* x, int n) {\nLocalTensor<float> t(TPosition::VECCALC, 0, 256);";
        let function = read(&format!("{head}\n{}}}", lines(6, call)), 0);
        assert!(!function.callees.is_empty());
        for engine in Engine::available() {
            let fault = bind(&function, engine).run().unwrap_err();
            assert!(fault.code == Code::Misaligned && fault.to_string().contains("k.asc:7:1"), "{engine}: {fault}");
        }
    }
}

#[test]
fn only_the_callees_that_run_are_compiled() {
    let declarations = "template <int k> __simd_vf__ void Set(P to) { Put(to, k); }";
    let function = read(&kernel(declarations, &lines(20, "if (n == @) Set<@>(x);")), 0);
    for engine in Engine::available().skip(1) {
        let mut call = bind(&function, engine);
        assert_eq!(call.kernel().compiled_callees().count(), 0);
        call.run().unwrap();
        let compiled = call.kernel().compiled_callees().map(|(id, outcome)| (&*function.callees[id].name, outcome));
        assert_eq!(Vec::from_iter(compiled), [("Set<3>", Ok(()))]);
    }
}

#[test]
fn blocks_that_wait_compile_one_callee_between_them() {
    let source = "__global__ __mix__(0, 1) void K(GM_ADDR y) { TPipe pipe; TBuf<TPosition::VECCALC> buffer;
        pipe.InitBuffer(buffer, 256); P x = (P)buffer.Get<int>().GetPhyAddr();
        SyncAll(); Fill(x, GetBlockIdx() + 1, 8); SyncAll(); ((__gm__ int*)y)[GetBlockIdx()] = x[7]; }";
    for engine in Engine::available() {
        let kernel = Kernel::new(read(source, 0), engine).unwrap();
        let mut call = kernel.bind(Arguments::new().with("y", Array::of(&[0; 16]))).unwrap();
        call.set_blocks(16).unwrap();
        call.set_threads(NonZero::new(4).unwrap());
        call.run().unwrap();
        assert!(call.array("y").unwrap().bits().eq(1..=16), "{engine}");
        assert_eq!(kernel.compiled_callees().count(), usize::from(engine != Engine::Interp));
    }
}

/// Code that is past what a JIT takes. It stores 50,001 times the scalar `%n` at `%x`.
fn huge_body() -> String {
    let adds: String = (1..=50_000).map(|to| format!("%v{to} = binary.add.s32 %v{}, %v0\n", to - 1)).collect();
    format!("%v0 = splat.b32 %n\n{adds}store.norm_b32 %x, %v50000, mask(0x1111111111111111)\n")
}

const HEADER: &str = "vir 1\nparam %x \"x\": pointer ub s32\nparam %n \"n\": scalar s32\n";

#[test]
fn auto_interprets_a_kernel_that_the_jit_refuses() {
    let text = format!("{HEADER}function \"K\" {{\n{}}}", huge_body());
    let kernel = Compiler::new().compile_text("k.vir", &text, "K").unwrap();
    assert_eq!(kernel.engine(), Engine::Interp);
    for engine in Engine::available().skip(1) {
        assert_eq!(Kernel::new(kernel.function().clone(), engine).unwrap_err().code, Code::Limit);
    }
}

#[test]
fn a_callee_that_the_jit_refuses_is_interpreted_within_the_same_steps() {
    let count = "loop ^l %i = 0 counter \"i\" {\n%on = int.lt_s %i, %n\nif %on {\n} else {\nexit ^l\n}
        %next = int.add %i, 1\nyield %next\n}\n";
    let callee = format!("callee &0 \"huge\" %x, %n {{\n{}{count}yield %n\n}}\n", huge_body());
    let text = format!("{HEADER}{callee}function \"K\" {{\n%m = call &0 %x, %n\nstore_scalar.b32 %x, %m\n{count}}}");
    let function = parse("k.vir", &text).unwrap();
    for engine in Engine::available().skip(1) {
        let mut call = bind(&function, engine);
        for (steps, notes) in [(2, Some(("i = 2", true))), (5, Some(("i = 2", false))), (6, None)] {
            call.set_max_steps(steps);
            let error = call.run().err().map(|error| error.to_string());
            assert_eq!(error.is_some(), notes.is_some());
            for (error, (round, is_inside)) in error.into_iter().zip(notes) {
                assert!(error.contains(round) && error.contains("in `huge`") == is_inside, "{error}");
            }
        }
        assert!(call.array("x").unwrap().bits().take(2).eq([3, 150_003]));
        assert!(call.kernel().compiled_callees().map(|it| it.1.unwrap_err().code).eq([Code::Limit]));
    }
}

#[test]
fn large_frames_at_every_depth_fit_a_small_stack() {
    let made = lines(120, "%a@ = int.add %n, @\n%v@ = splat.b32 %a@\n%w@ = binary.mul.s32 %v@, %v@");
    let used = lines(120, "store.norm_b32 %x, %w@, mask(0x1111111111111111)");
    let callee = |id: usize| {
        let inner = id.checked_sub(1).map_or("store_scalar.b32 %x, 0".to_owned(), |it| format!("call &{it} %x, %n"));
        format!("callee &{id} \"f\" %x, %n {{\n{made}{inner}\n{used}}}\n")
    };
    let text = |depth| {
        let callees: String = (0..depth).map(callee).collect();
        format!("{HEADER}{callees}function \"K\" {{\ncall &{} %x, %n\n}}", depth - 1)
    };
    assert_eq!(parse("k.vir", &text(vfjit::ir::MAX_CALL_DEPTH + 1)).unwrap_err().code, Code::Limit);
    let function = parse("k.vir", &text(vfjit::ir::MAX_CALL_DEPTH)).unwrap();
    for engine in Engine::available() {
        let (mut call, small) = (bind(&function, engine), std::thread::Builder::new().stack_size(192 << 10));
        std::thread::scope(|scope| small.spawn_scoped(scope, || call.run().unwrap()).unwrap().join().unwrap());
        assert_eq!(call.array("x").unwrap().bits().next(), Some(122 * 122));
    }
}
