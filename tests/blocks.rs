//! Blocks that wait for one another, and atomic accesses.

use std::num::NonZero;
use std::sync::Arc;

use half::{bf16, f16};
use vfjit::trace::{Filter, Span, Window, trace};
use vfjit::{Arguments, Array, Call, Checks, Code, Compiler, Engine, Error, Kernel, MAX_WAITING_BLOCKS, Native};

const VECTORS: &str = "__mix__(0, 1)";
const MIXED: &str = "__mix__(1, 2)";

/// The body starts on line 2.
fn compile(cores: &str, element: &str, body: &str, engine: Engine) -> Result<Kernel, Error> {
    let source = format!(
        "using namespace AscendC; using T = {element}; __global__ {cores} void K(__gm__ T* x) {{ \
        GlobalTensor<T> gm; gm.SetGlobalBuffer(x); \
        LocalTensor<T> ub(TPosition::VECIN, 0, 512); const int own = GetBlockIdx(), all = GetBlockNum();\n{body}\n}}"
    );
    Compiler::new().engine(engine).compile_text("k.asc", &source, "K")
}

fn bind(kernel: &Kernel, x: Array, blocks: u32, threads: usize) -> Call {
    let mut call = kernel.bind(Arguments::new().with("x", x)).unwrap();
    call.set_blocks(blocks).unwrap();
    call.set_threads(NonZero::new(threads).unwrap());
    call
}

/// What the kernel leaves in `x`, which is the same on every engine, on any threads and with all checks.
fn run<T: Native>(cores: &str, element: &str, body: &str, x: &[T], blocks: u32) -> Result<Array, Error> {
    let mut outcomes = Vec::new();
    for engine in Engine::available() {
        let kernel = compile(cores, element, body, engine)?;
        for (threads, is_checked) in [(1, false), (2, false), (5, false), (3, engine == Engine::fastest())] {
            let mut call = bind(&kernel, Array::of(x), blocks, threads);
            let outcome = call.run_with(Checks { sanitize: is_checked, cross_check: is_checked });
            outcomes.push(outcome.map(|()| call.array("x").unwrap()));
        }
    }
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]), "{body}: {outcomes:?}");
    outcomes.remove(0)
}

fn ints(body: &str, length: usize, blocks: u32) -> Result<Array, Error> {
    run(VECTORS, "int", body, &vec![0; length], blocks)
}

fn code_and_line(outcome: Result<Array, Error>) -> (Code, u32) {
    let error = outcome.unwrap_err();
    (error.code, error.place.unwrap().line)
}

/// Each block passes the number in its UB to the one below it, three times.
fn rotation(meet: &str) -> String {
    format!(
        "Duplicate(ub, own, 8);
        for (int i = 0; i < 3; ++i) {{
            DataCopy(gm[own * 8], ub, 8); {meet};
            DataCopy(ub, gm[(own + 1) % all * 8], 8); {meet};
        }}
        DataCopy(gm[(all - 1 - own) * 8], ub, 8);"
    )
}

#[test]
fn a_block_keeps_its_ub_while_it_waits() {
    let soft = "SyncAll(gm[64], ub[256])";
    for meet in ["SyncAll()", "CrossCoreSetFlag<0, PIPE_MTE3>(19); CrossCoreWaitFlag(3)", soft] {
        for blocks in [1, 7] {
            let mut expected = [0; 128];
            for block in 0..blocks {
                expected[(blocks - 1 - block) * 8..][..8].fill(((block + 3) % blocks) as i32);
                expected[64 + block * 8] = if meet == soft { 6 } else { 0 };
            }
            assert_eq!(ints(&rotation(meet), 128, blocks as u32), Ok(Array::of(&expected)), "{meet}");
        }
    }
}

#[test]
fn writes_past_the_cache_are_seen_after_a_barrier() {
    let body = "for (int i = 1; i < 200; ++i) {
        Duplicate(ub, i, 512); DataCopy(gm[own * 512], ub, 512); SyncAll();
        if (x[(1 - own) * 512 + 256] != i) x[2000] = 1;
        SyncAll();
    }";
    let mut call = bind(&compile(VECTORS, "int", body, Engine::fastest()).unwrap(), Array::of(&vec![0; 4 << 20]), 2, 2);
    call.run().unwrap();
    assert_eq!(call.bytes_mut("x").unwrap()[8000], 0);
}

#[test]
fn flags_count_and_pairs_meet_by_themselves() {
    let counted = "for (int i = 0; i < 3; ++i) CrossCoreSetFlag<0, PIPE_V>(1);
        for (int i = 0; i < own; ++i) CrossCoreWaitFlag(1);";
    assert!(ints(counted, 1, 4).is_ok());
    assert_eq!(code_and_line(ints(counted, 1, 5)), (Code::Deadlock, 3));
    let pairs = "if ASCEND_IS_AIC return; x[own] = own; if (own < 2) return;
        CrossCoreSetFlag<1, PIPE_MTE3>(0); CrossCoreWaitFlag(0); x[own + 2] = x[own ^ 1];";
    assert_eq!(run(MIXED, "int", pairs, &[0; 6], 2), Ok(Array::of(&[0, 1, 2, 3, 3, 2])));
    let everyone = "if ASCEND_IS_AIV x[own] = own; SyncAll<false>(); if ASCEND_IS_AIV x[own + 4] = x[3 - own];";
    assert_eq!(run(MIXED, "int", everyone, &[0; 8], 2), Ok(Array::of(&[0, 1, 2, 3, 3, 2, 1, 0])));
}

#[test]
fn blocks_that_disagree_deadlock() {
    let error = ints("if (own == 2) return;\nSyncAll();", 1, 4).unwrap_err();
    assert!(error.notes[0].starts_with("block 2 ") && error.notes[0].ends_with("has ended"), "{error:?}");
    assert_eq!(code_and_line(Err(error)), (Code::Deadlock, 3));
    let flags = "CrossCoreSetFlag<0, PIPE_V>(own); CrossCoreWaitFlag(own);";
    for body in ["for (int i = 0; i <= own; ++i) SyncAll();", "CrossCoreWaitFlag(0);", flags] {
        assert_eq!(code_and_line(ints(body, 1, 4)), (Code::Deadlock, 2), "{body}");
    }
}

#[test]
fn a_fault_or_a_stop_ends_the_blocks_that_wait() {
    let error = ints("SyncAll();\nif (own >= 3) x[own] = 1;\nSyncAll();", 1, 6).unwrap_err();
    assert_eq!(error.notes.last().unwrap(), "in block 3 of 6");
    assert_eq!(code_and_line(Err(error)), (Code::OutOfBounds, 3));
    let kernel = compile(VECTORS, "int", "for (;;) SyncAll();", Engine::fastest()).unwrap();
    let mut call = bind(&kernel, Array::of(&[0]), 4, 2);
    call.set_stop(Some(Arc::new(|| true)));
    assert_eq!(call.run().unwrap_err().code, Code::Stopped);
    assert_eq!(call.set_blocks(MAX_WAITING_BLOCKS + 1).unwrap_err().code, Code::Limit);
}

#[test]
fn code_with_a_large_frame_can_wait() {
    let loads = String::from_iter((0..2500).map(|i| format!("%v{i} = load.norm {}\n", i * 32)));
    let stores = String::from_iter((0..2500).map(|i| format!("store.norm_b8 0, %v{i}, mask(0x{:x})\n", i + 1)));
    let text = format!("vir 1\nfunction \"K\" {{\ndeclare 0, 256\n{loads}signal 0, 3\nwait 0\n{stores}}}");
    let mut call = Compiler::new().compile_text("k.vir", &text, "K").unwrap().bind(Arguments::new()).unwrap();
    call.set_blocks(3).unwrap();
    call.run().unwrap();
}

#[test]
fn only_writes_that_nothing_orders_conflict() {
    for (body, conflicts) in [
        ("if (own == 0) x[0] = 1; SyncAll(); if (own == 1) x[0] = 2;", false),
        ("SyncAll(); x[0] = 1;", true),
        ("AtomicAdd(x, 1);", false),
        ("if (own == 0) x[0] = 0; AtomicAdd(x, 1);", true),
        ("if (own == 0) x[0] = 0; SyncAll(); AtomicAdd(x, 1);", false),
    ] {
        let mut call = bind(&compile(VECTORS, "int", body, Engine::Interp).unwrap(), Array::of(&[0]), 3, 2);
        assert_eq!(call.sanitize().err().map(|error| error.code), conflicts.then_some(Code::WriteConflict), "{body}");
    }
}

#[test]
fn a_trace_follows_an_element_across_barriers() {
    let kernel = compile(VECTORS, "int", &rotation("SyncAll()"), Engine::Interp).unwrap();
    let mut call = bind(&kernel, Array::of(&[0; 40]), 5, 2);
    let filter = Filter { spans: vec![Span::parse("x[32]", &call).unwrap()], ..Filter::default() };
    let summary = trace(&mut call, &filter, Window::of(None, None), |_| {}).unwrap();
    let mut blocks = Vec::from_iter(summary.origins[0].hops.iter().map(|hop| hop.site.block));
    blocks.dedup();
    assert_eq!(blocks, [0, 1, 2, 3].map(Some));
}

#[test]
fn atomic_copies_combine_in_each_type() {
    fn check<T: Native>(element: &str, of: impl Fn(f32) -> T) {
        for (call, expected) in [("Add", 1.0), ("Max", 2.0), ("Min", -2.0)] {
            let body = format!(
                "for (int i = 0; i < 320; ++i) ub.SetValue(i, T(float(own - 2)));
                SetAtomic{call}<T>(); DataCopy(gm, ub, 320); SetAtomicNone(); if (own == 0) DataCopy(gm[320], ub, 32);"
            );
            let expected = Vec::from_iter((0..352).map(|at| of(if at < 320 { expected } else { -2.0 })));
            assert_eq!(run(VECTORS, element, &body, &[of(1.0); 352], 5), Ok(Array::of(&expected)), "{element} {call}");
        }
    }
    check("float", |value| value);
    check("half", f16::from_f32);
    check("bfloat16_t", bf16::from_f32);
    check("int8_t", |value| value as i8);
    check("int16_t", |value| value as i16);
    check("int32_t", |value| value as i32);
}

#[test]
fn floats_are_added_in_the_order_of_the_blocks() {
    let sum = (0..40).fold(0.0, |sum, block| sum + 1000.0 / (block * block + 1) as f32);
    for meet in ["", "SyncAll();"] {
        let body = format!(
            "{meet} for (int i = 0; i < (all - own) * 20; ++i) ub.SetValue(0, 0);
            Duplicate(ub, 1000.0f / (own * own + 1), 8); SetAtomicAdd<T>(); DataCopy(gm, ub, 8);"
        );
        assert_eq!(run(VECTORS, "float", &body, &[0f32; 8], 40), Ok(Array::of(&[sum; 8])));
    }
}

#[test]
fn atomic_copies_obey_ctrl() {
    let add = "Duplicate(ub, T(60000), 16); SetAtomicAdd<T>(); DataCopy(gm, ub, 16);";
    for (setting, expected) in [("", f16::INFINITY), ("SetCtrlSpr<48, 48>(0);", f16::MAX)] {
        let body = format!("{setting} {add}");
        assert_eq!(run(VECTORS, "half", &body, &[f16::ZERO; 16], 2), Ok(Array::of(&[expected; 16])));
    }
    let by_turns = "Duplicate(ub, 5, 8); for (int i = 0; i < 3; ++i) { DataCopy(gm, ub, 8); SetCtrlSpr<6, 10>(4); }
        SetAtomicMin<T>(); x[8] = GetCtrlSpr<6, 10>(); InitSocState(); x[9] = GetCtrlSpr<6, 10>();";
    assert_eq!(run(VECTORS, "int", by_turns, &[1; 10], 1), Ok(Array::of(&[15, 15, 15, 15, 15, 15, 15, 15, 20, 0])));
}

#[test]
fn scalar_atomics_give_what_was_there() {
    let tickets = "x[4 + AtomicAdd(x, 1u)] = own; AtomicMax(x + 1, T(own - 1)); AtomicExch(x + 2, T(own));
        AtomicCas(x + 3, T(own * 2), T(own + 7));
        DataCacheCleanAndInvalid<T, CacheLine::SINGLE_CACHE_LINE, DcciDst::CACHELINE_OUT>(gm);
        DataSyncBarrier<MemDsbT::DDR>();";
    assert_eq!(run(VECTORS, "uint32_t", tickets, &[0u32; 7], 3), Ok(Array::of(&[3, u32::MAX, 2, 7, 0, 1, 2])));
    let least = "x[1 + own] = AtomicMin(x, T(-own - 1));";
    assert_eq!(run(VECTORS, "int64_t", least, &[0i64; 3], 2), Ok(Array::of(&[-2i64, 0, -1])));
    assert_eq!(run(VECTORS, "float", least, &[0f32; 3], 2), Ok(Array::of(&[-2f32, 0.0, -1.0])));
    assert_eq!(code_and_line(ints("AtomicAdd(x + own, 1);", 2, 3)), (Code::OutOfBounds, 2));
}

#[test]
fn what_is_not_modelled_is_refused() {
    for body in [
        "CrossCoreSetFlag<2, PIPE_MTE3>(0);",
        "CrossCoreWaitFlag<4, PIPE_V>(0);",
        "CrossCoreSetFlag<1, PIPE_MTE3>(0);",
        "SyncAll<false>();",
        "SyncAll(gm, ub, 1);",
        "if (own == 0) x[0] = 1; SyncAll(gm, ub);",
        "SetCtrlSpr<6, 8>(7); DataCopy(gm, ub, 8);",
    ] {
        assert_eq!(code_and_line(ints(body, 16, 2)), (Code::Unsupported, 2), "{body}");
    }
    let without_cube = compile(MIXED, "int", "if ASCEND_IS_AIV SyncAll<false>();", Engine::Interp);
    assert_eq!(without_cube.unwrap_err().code, Code::Unsupported);
}

#[test]
fn events_in_a_workspace_pass_values_both_ways() {
    // A count goes down the blocks and from the first back to the last, twice.
    let ring = "for (int i = 0; i < 2; ++i) {
            if (own + 1 < all || i > 0) IBWait(gm[8], ub, (own + 1) % all, 1);
            x[0] = x[0] * 10 + own + 1;
            IBSet(gm[8], ub, own, 1);
        }";
    let mut after = [0; 56];
    (after[0], after[32]) = (321321, 1);
    assert_eq!(ints(ring, 56, 3).unwrap(), Array::of(&after));
    for body in ["IBWait(gm, ub, own, 0);", "IBSet(gm, ub, own, 0); IBSet(gm, ub, own, 0);"] {
        assert_eq!(code_and_line(ints(body, 24, 3)), (Code::Deadlock, 2), "{body}");
    }
    assert_eq!(code_and_line(ints("if (own == 1) IBWait(gm, ub, 0, 0);\nSyncAll();", 24, 3)), (Code::Deadlock, 2));
}

#[test]
fn blocks_take_turns_in_order() {
    let body = "auto work = gm[8]; InitDetermineComputeWorkspace(work, ub);
        for (int i = 0; i < 2; ++i) { WaitPreBlock(work, ub); x[0] = x[0] * 10 + own + 1; NotifyNextBlock(work, ub); }";
    let before: [i32; 40] = std::array::from_fn(|at| if at < 8 { 0 } else { 7 });
    let mut after = [0; 40];
    after[0] = 12341234;
    assert_eq!(run(VECTORS, "int", body, &before, 4).unwrap(), Array::of(&after));
}

#[test]
fn a_block_may_poll_for_a_higher_one() {
    let body = "if (own + 1 < all) while (ReadGmByPassDCache(x + own + 1) == 0) {}
        WriteGmByPassDCache(x + own, own + 1 < all ? 2 * ReadGmByPassDCache(x + own + 1) : 3);";
    assert_eq!(ints(body, 4, 4).unwrap(), Array::of(&[24, 12, 6, 3]));
}
