//! Whole kernels: GM, copies, pipes, queues and `printf`.

use vfjit_frontend::{Options, compile_text};
use vfjit_ir::Code::*;
use vfjit_ir::{FaultKind, Interpreter, LoneBlock, Op, QueueRule, Space, Ub, Violation, global_address};

use crate::check_error;

pub fn source(body: &str) -> String {
    format!(
        "using namespace AscendC; __global__ void K(GM_ADDR p) {{ GlobalTensor<uint8_t> gm; gm.SetGlobalBuffer(p); \
        {body} }}"
    )
}

/// The first bytes of UB, GM, and what is printed.
type Outcome = Result<(Vec<u8>, Vec<u8>, String), FaultKind>;

/// Each byte of GM starts as its own offset.
#[track_caller]
fn launch(body: &str) -> Outcome {
    launch_with(body, &Options::default())
}

#[track_caller]
fn launch_with(body: &str, options: &Options) -> Outcome {
    let function = compile_text("test.asc", &source(body), "K", options).unwrap_or_else(|error| panic!("{error}"));
    let (mut ub, mut gm) = (Ub::new(), Vec::from_iter(0..=255));
    let block = LoneBlock::new((2, 3), &mut gm);
    ub.bytes_mut()[..128].fill(0);
    let interpreter = Interpreter::new(&function).unwrap();
    interpreter.run_on(&mut ub, &block, &[global_address(0)], 1 << 20).map_err(|fault| fault.kind)?;
    let output = String::from_utf8(block.into_output()).unwrap();
    Ok((ub.bytes()[..128].to_vec(), gm, output))
}

#[track_caller]
pub fn printed(body: &str) -> String {
    launch(body).unwrap().2
}

#[test]
fn printf_formats_its_arguments() {
    let body = r#"printf("block %d of %ld\n", block_idx, GetBlockNum());
        AscendC::PRINTF("%s" "\t100%% %u %x %d %f\101", "a long piece of text", -1, -2, (int8_t)-3, (half)1.5f);"#;
    assert_eq!(printed(body), "block 2 of 3\na long piece of text\t100% 4294967295 fffffffe -3 1.500000A");
    check_error(&source(r#"printf("%d", 1.0);"#), Invalid, 1, "an integer");
    check_error(&source(r#"printf("%d");"#), Invalid, 1, "a number");
}

#[test]
fn structs_in_gm_have_the_layout_of_c() {
    let body = r#"struct A { uint8_t a; }; struct B : A { uint16_t b[2]; }; struct C : B { uint32_t c; };
        REGISTER_TILING_DEFAULT(C); GET_TILING_DATA(t, p + 16);
        __gm__ C* c = (__gm__ C*)p; c[1].b[1] = 0xABCD;
        C u; u = c[1];
        printf("%x %x %x %x %x %x", t.a, t.b[1], t.c, c[2].a, u.b[1], gm.GetValue(17));"#;
    assert_eq!(printed(body), "10 1514 1b1a1918 18 abcd ab");
    let tight = "struct A { int64_t a; int c = 0; }; struct B : A { int b; }; printf(\"%d\", sizeof(B));";
    assert_eq!(printed(tight), "16");
}

#[test]
fn pragma_pack_limits_the_alignment_of_members() {
    let body = r#"struct Plain { uint8_t a; uint32_t b; };
        #pragma pack(push, 2)
        struct Two { uint8_t a; uint64_t b; uint8_t c; };
        #pragma pack(push)
        #pragma pack(1)
        struct One { uint8_t a; int16_t b[2]; Plain c; };
        #pragma pack(pop)
        struct TwoAgain { uint8_t a; uint32_t b; };
        #pragma pack()
        struct Outer { uint8_t a; One b; uint32_t c; };
        #pragma pack(pop)
        printf("%d %d %d %d %d ", sizeof(Plain), sizeof(Two), sizeof(One), sizeof(TwoAgain), sizeof(Outer));
        GET_TILING_DATA_WITH_STRUCT(Outer, t, p + 16);
        __gm__ One* one = (__gm__ One*)p; one->b[GetBlockIdx() - 1] = -2;
        printf("%x %x %x %d %x", t.b.b[0], t.b.c.b, t.c, one->b[1], ((__gm__ Two*)p)->b);"#;
    assert_eq!(printed(body), "8 12 13 6 20 1312 1d1c1b1a 23222120 -2 908070605fffe02");
    for unknown in ["\n#pragma pack(push, name, 1)\n", "\n#pragma pack(3)\n"] {
        check_error(&source(&format!("{unknown} struct S {{ int a; }}; int n = sizeof(S);")), Unsupported, 3, "packs");
    }
}

#[test]
fn a_padded_copy_fills_whole_blocks() {
    let ub = |copy: &str| launch(&format!("LocalTensor<uint8_t> ub(TPosition::VECIN, 0, 128); {copy};")).unwrap().0;
    let row = |start: &[u8], fill: u8| [start, &vec![fill; 32 - start.len()]].concat();
    let blank = || row(&[], 0);
    let firsts = [row(&[5, 6, 7], 5), blank(), row(&[9, 10, 11], 9), blank()];
    assert_eq!(ub("DataCopyPad(ub, gm[5], {2, 3, 1, 1, 0}, {false, 0, 0, 99})"), firsts.concat());
    let repeated = [row(&[99, 99, 5, 6, 7], 99), row(&[99, 99, 5, 6, 7], 99), blank(), blank()];
    assert_eq!(ub("DataCopyPad(ub, gm[5], {2, 3, -3, 0, 0}, {true, 2, 0, 99})"), repeated.concat());
    assert_eq!(
        ub("DataCopyPad(ub, gm[5], DataCopyExtParams(GetBlockIdx(), 1 + GetBlockIdx(), 1, 1, 0), {})"),
        firsts.concat()
    );
    let set = [row(&[5, 6, 7], 42), blank(), blank(), blank()];
    assert_eq!(ub("SetPadValue<uint8_t>(42); DataCopyPad(ub, gm[5], {1, 3, 0, 0}, {false, 0, 1, 99})"), set.concat());
    let packed = [row(&[5, 6, 7, 9, 10, 11], 9), blank(), blank(), blank()];
    assert_eq!(
        ub("DataCopyPad<uint8_t, PaddingMode::Compact>(ub, gm[5], {2, 3, 1, 7, 0}, {false, 4, 4, 0})"),
        packed.concat()
    );
    assert_eq!(ub("DataCopyPad(ub, gm, {1, 0, 0, 0, 0}, {true, 2, 2, 99})"), [0; 128]);
    let wide = "LocalTensor<uint8_t> ub; DataCopyPad(ub, gm, {1, 3, 0, 0, 0}, {true, 33, 0, 0});";
    check_error(&source(wide), Invalid, 1, "`leftPadding` is 33");
}

#[test]
fn left_padding_moves_rows_of_any_length() {
    // The row ends where UB does, so that reading or writing past it would fault.
    let body = r#"auto src = gm.ReinterpretCast<uint16_t>(); int wrong = 0, rows = 0;
        for (int count = 1; count <= 128; count += count < 96 ? 19 : 1) for (uint8_t left = 1; left <= 16; ++left) {
            int end = (left + count + 15) / 16 * 16;
            LocalTensor<uint16_t> ub(TPosition::VECIN, 256 * 1024 - 2 * end, end);
            DataCopyPad(ub, src, DataCopyExtParams(1, 2 * count, 0, 0, 0), {true, left, 0, 7});
            for (int at = 0; at < end; ++at) wrong += ub(at) != (at < left || at >= left + count ? 7 : src(at - left));
            ++rows;
        }
        printf("%d of %d", wrong, rows);"#;
    let released = Options { no_reserved_ub: true, ..Options::default() };
    assert_eq!(launch_with(body, &released).unwrap().2, "0 of 608");
}

#[test]
fn a_padded_copy_out_writes_only_its_rows() {
    let body = "auto ub = LocalMemAllocator<>().Alloc<uint8_t, 128>(); DataCopy(ub, gm[128], 128);
        DataCopyParams rows; rows.blockCount = 2; rows.blockLen = 2; rows.srcStride = 1; rows.dstGap = 1;
        DataCopyPad(gm[1], ub, rows);
        DataCopyPad<uint8_t, PaddingMode::Compact>(gm[7], ub, rows);";
    assert_eq!(launch(body).unwrap().1[..13], [0, 128, 129, 3, 192, 193, 6, 128, 129, 9, 130, 131, 12]);
}

const QUEUE: &str = "TPipe pipe; TBuf<> spare; TQue<TPosition::VECIN, 2> q; pipe.InitBuffer(spare, 1);
    GetTPipePtr()->InitBuffer(q, 3, 33); auto a = q.AllocTensor<half>(), b = q.AllocTensor<half>();";

#[test]
fn a_queue_gives_its_tensors_in_order() {
    let body = r#"q.EnQue(b); q.EnQue(a);
        for (int i = 0; i < 4; ++i) {
            auto x = q.DeQue<float>(); auto y = q.AllocTensor<float>();
            printf("%d ", x.GetPhyAddr()); q.FreeTensor(x); q.EnQue(y);
        }
        pipe.Reset(); pipe.InitBuffer(q, 1, 8); printf("%d %d", a.GetSize(), q.AllocTensor<half>().GetPhyAddr());"#;
    assert_eq!(printed(&format!("{QUEUE} {body}")), "96 32 160 96 32 0");
}

#[test]
fn misusing_a_queue_is_a_fault() {
    for (misuse, rule) in [
        ("q.AllocTensor<half>(); q.AllocTensor<half>();", QueueRule::NoFreeBuffer),
        ("q.DeQue<half>();", QueueRule::Empty),
        ("q.EnQue(a); q.EnQue(b); q.EnQue(q.AllocTensor<half>());", QueueRule::Full),
        ("q.FreeTensor(a); q.FreeTensor(a);", QueueRule::Foreign),
        ("q.EnQue(spare.Get<half>());", QueueRule::Foreign),
        ("TQue<TPosition::VECOUT, 1> r; r.AllocTensor<half>();", QueueRule::NotInitialized),
        ("TBuf<> r; r.Get<half>();", QueueRule::NotInitialized),
        ("for (int i = 0; i < 61; ++i) pipe.InitBuffer(spare, 32);", QueueRule::TooManyBuffers),
        ("pipe.InitBuffer(q, 24 + GetBlockIdx(), 32);", QueueRule::TooManyMutexes),
        ("pipe.Destroy(); { TPipe brief; } GetTPipePtr()->InitBuffer(spare, 32);", QueueRule::NoPipe),
        ("spare.Get<half>(17);", QueueRule::TooLong),
        ("spare.Get<int64_t>(1 << 29);", QueueRule::TooLong),
        ("spare.GetWithOffset<half>(1, 32);", QueueRule::TooLong),
    ] {
        assert_eq!(launch(&format!("{QUEUE} {misuse}")), Err(FaultKind::Queue(rule)), "{misuse}");
    }
}

#[test]
fn a_tensor_may_reach_the_end_of_its_buffer() {
    let body = r#"TPipe pipe; TBuf<> b; pipe.InitBuffer(b, 33); printf("%d %d %d", b.Get<half>(32).GetSize(),
        b.Get<int4b_t>(128).GetSize(), b.GetWithOffset<float>(8, 32).GetSize());"#;
    assert_eq!(printed(body), "32 256 8");
}

#[test]
fn one_pipe_has_buffers_at_a_time() {
    let op = "struct Op { TPipe pipe; TBuf<> b; Op() {} int Run() { return pipe.InitBuffer(b, 32); } };";
    let outcome = |body: &str| launch(&format!("{op} {body}")).map(drop);
    for body in [
        "Op a; a.Run(); TPipe b;",
        "Op a, b; a.Run(); b.Run();",
        "Op a, b; a.Run(); GetTPipePtr()->InitBuffer(b.b, 32);",
        "Op a, b; a.Run(); b.pipe.Reset(); b.Run();",
        "Op a; a.Run(); a.pipe.Destroy(); Op().Run(); a.Run();",
        "Op a; a.Run(); { Op b; }",
        "Op a; a.Run(); Op().Run();",
        "Op a[2]; a[1].Run(); TPipe b;",
        "struct Derived : Op {}; Derived a; a.Run(); TPipe b;",
        "auto a = Op(); a.Run(); TPipe b;",
        "Op&& a = Op(); a.Run(); TPipe b;",
        "TPipe idle; Op a; a.Run(); TPipe b;",
        "Op a; a.pipe.Destroy(); a.pipe.Init(); a.Run(); TPipe b;",
        "Op a; a.Run(); if (GetBlockIdx() == 0) a.pipe.Destroy(); TPipe b;",
        "Op a; for (int i = 0; i < 2; ++i) { { TPipe b; } a.Run(); }",
    ] {
        assert_eq!(outcome(body), Err(FaultKind::Queue(QueueRule::SecondPipe)), "{body}");
    }
    for body in [
        "Op a, b; a.Run(); a.pipe.Reset(); b.Run(); b.Run();",
        "Op a, b; a.pipe.Init(); a.Run(); GetTPipePtr()->InitBuffer(b.b, 32);",
        "TPipe idle; { Op a; a.Run(); } Op b; b.Run();",
        "Op a; a.Run(); GetTPipePtr()->Destroy(); Op b; b.Run();",
        "Op a; a.Run(); a.pipe.DestroyWithoutPipeAll(); Op b; b.Run();",
        "struct Status { int code; }; Status status = {Op().Run()}; int codes[1] = {Op().Run()}; TPipe b;",
        "Op().Run(); int n = Op().Run(); if (Op().Run()) { TPipe b; }",
        "for (int i = 0; i < 3; ++i) { Op a; a.Run(); if (i == 1) continue; } TPipe b;",
        "auto work = [&]() { Op a; a.Run(); return; }; work(); work();",
        "Op a; a.Run(); if (GetBlockIdx() == 2) a.pipe.Destroy(); TPipe b;",
        "Op a; a.Run(); if (GetBlockIdx() == 0) { TPipe b; }",
    ] {
        assert_eq!(outcome(body), Ok(()), "{body}");
    }
}

#[test]
fn a_pipe_that_is_an_input_counts_too() {
    let outcome = |between: &str| {
        let source = format!(
            "using namespace AscendC; void K(TPipe* a) {{ TBuf<> x; a->InitBuffer(x, 32); {between} TPipe b; }}"
        );
        let function = compile_text("test.asc", &source, "K", &Options::default()).unwrap();
        vfjit_ir::interpret(&function, &mut Ub::new(), &[], 1).map_err(|fault| fault.kind)
    };
    assert_eq!([outcome(""), outcome("a->Destroy();")], [Err(FaultKind::Queue(QueueRule::SecondPipe)), Ok(())]);
}

#[test]
fn allocating_beside_an_input_in_ub_is_refused() {
    let source = "void K(__ubuf__ int* p) { AscendC::LocalMemAllocator<> ub; ub.Alloc<int>(8); }";
    check_error(source, Unsupported, 1, "allocating UB");
}

fn out_of_bounds(op: Op, at: i64) -> Outcome {
    Err(FaultKind::Transfer { op, space: Space::Ub, violation: Violation::OutOfBounds(at) })
}

#[test]
fn the_end_of_ub_is_reserved_unless_it_is_released() {
    let released = Options { no_reserved_ub: true, ..Options::default() };
    for allocate in [
        "auto ub = LocalMemAllocator<>().Alloc<uint8_t>(n)",
        "TPipe pipe; TBuf<> b; pipe.InitBuffer(b, n); \
        auto ub = b.Get<uint8_t>()",
    ] {
        let body = |bytes: i64| {
            format!("int n = {bytes}; {allocate}; DataCopy(ub[n - 32], gm[7], 32); DataCopy(ub, ub[n - 32], 32);")
        };
        assert_eq!(launch(&body(248 << 10)).unwrap().0[0], 7);
        assert_eq!(launch(&body((248 << 10) + 32)), out_of_bounds(Op::Declare, 248 << 10));
        assert_eq!(launch_with(&body(256 << 10), &released).unwrap().0[0], 7);
        assert_eq!(launch_with(&body((256 << 10) + 32), &released), out_of_bounds(Op::DeclareAnywhere, 256 << 10));
    }
}

const TENSOR: &str = "LocalTensor<uint8_t> ub(TPosition::VECIN, 0, 2048);";

#[test]
fn a_copy_within_ub_moves_whole_blocks() {
    let ub = |copy: &str| launch(&format!("{TENSOR} DataCopy(ub[1024], gm, 256); {copy};")).map(|left| left.0);
    let blocks = |starts: [Option<u8>; 4]| {
        Ok(starts.iter().flat_map(|start| (0..32).map(move |at| start.map_or(0, |start| start + at))).collect())
    };
    assert_eq!(ub("DataCopy(ub[32], ub[1056], 95)"), blocks([None, Some(32), Some(64), None]));
    assert_eq!(ub("DataCopy(ub, ub[1024], {2, 1, 3, 1})"), blocks([Some(0), None, Some(128), None]));
    let long = "DataCopy(ub[256], ub[800], 320); DataCopy(ub, ub[480], 96)";
    assert_eq!(ub(long), blocks([Some(0), Some(32), Some(64), None]));
    assert!(ub("DataCopy(ub, ub[1025], 32)").is_err() && ub("DataCopy(ub[2016], ub, 64)").is_err());
}

#[test]
fn loop_mode_repeats_the_copies_of_one_direction() {
    let body = "SetLoopModePara({2, 2, 10, 64, 100, 32}, DataCopyMVType::OUT_TO_UB);
        DataCopyPad(ub, gm[1], {1, 2, 0, 0, 0}, {true, 0, 0, 99});
        DataCopyPad(gm[20], ub, {1, 1, 0, 0, 0});
        ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
        DataCopy(ub[96], gm[200], 32);
        LoopModeParams loops; loops.loop1Size = 2; loops.loop1SrcStride = 32; loops.loop1DstStride = 3;
        loops.loop2Size = GetBlockIdx(); loops.loop2SrcStride = 64; loops.loop2DstStride = 7;
        SetLoopModePara(loops, DataCopyMVType::UB_TO_OUT);
        DataCopyPad(gm, ub[0], {1, 3, 0, 0, 0});
        InitSocState();
        DataCopyPad(gm[14], ub[32], {1, 1, 0, 0, 0});";
    let expected = [1, 2, 99, 101, 102, 99, 6, 11, 12, 99, 200, 201, 202, 13, 101, 15, 16, 17, 18, 19, 1, 21, 22, 23];
    assert_eq!(launch(&format!("{TENSOR} {body}")).unwrap().1[..24], expected);
    let no_rounds = "SetLoopModePara({}, DataCopyMVType::OUT_TO_UB); DataCopy(ub, gm, 32);";
    assert_eq!(launch(&format!("{TENSOR} {no_rounds}")).unwrap().0, [0; 128]);
}

#[test]
fn the_ranges_of_a_copy_are_checked_at_run_time() {
    let start = "int two = GetBlockIdx(); LocalTensor<half> ub(TPosition::VECIN, 0, 128);
        auto halves = gm.ReinterpretCast<half>();";
    for (copy, value) in [
        ("DataCopyPad(halves, ub, DataCopyExtParams(2048 * two, 0, 0, 0, 0))", 4096),
        ("DataCopyPad(halves, ub, DataCopyExtParams(1, two << 20, 0, 0, 0))", 1 << 21),
        ("DataCopyPad(halves, ub, DataCopyExtParams(1, two + 1, 0, 0, 0))", 3),
        ("DataCopyPad(ub, halves, {1, 2, 0, 0, 0}, {true, (uint8_t)(15 + two), 0, 0})", 17),
        ("DataCopyPad(ub, halves, {1, 2, 0, 0, 0}, {true, 16, (uint8_t)(16 + two), 0})", 18),
        ("DataCopyPad(ub, halves, {2, 2, -two - 1, 0, 0}, {})", -3),
        ("DataCopyPad(halves, ub, {2, 2, two << 15, 0, 0})", 1 << 16),
        ("SetLoopModePara(LoopModeParams(1, 1, 1 << 30, two << 20, 0, 0), DataCopyMVType::OUT_TO_UB)", 1 << 21),
    ] {
        assert_eq!(launch(&format!("{start} {copy};")), out_of_bounds(Op::CheckCopy, value), "{copy}");
    }
}

#[test]
fn the_build_chooses_the_tiling_struct_and_key() {
    let body = r#"struct A { uint8_t n; }; struct B { uint16_t n; }; GET_TILING_DATA(t, p + 2);
        if (TILING_KEY_IS(10)) printf("ten %x", t.n); else if (TILING_KEY_IS(20)) printf("twenty %x", t.n);"#;
    for (name, key, expected) in [("A", 10, "ten 2"), ("B", 20, "twenty 302")] {
        let defines = vec![format!("TILING_STRUCT={name}"), format!("TILING_KEY={key}")];
        assert_eq!(launch_with(body, &Options { defines, ..Options::default() }).unwrap().2, expected);
    }
    check_error(&source("if (TILING_KEY_IS(1)) {}"), Unsupported, 1, "`-D TILING_KEY=N`");
}

#[test]
fn a_queue_with_no_depth_leaves_its_tensors_in_place() {
    let start = "TPipe pipe; TQue<TPosition::VECIN, 0> q; pipe.InitBuffer(q, 2, 32); LocalTensor<half> a, b;
        q.AllocTensor(a); q.AllocTensor(b); q.EnQue(a); q.EnQue(b); q.DeQue(b); q.DeQue(a); q.FreeTensor(b);";
    let rest = r#"auto c = a; q.AllocTensor(c); printf("%d %d %d", a.GetPhyAddr(), b.GetPhyAddr(), c.GetPhyAddr());"#;
    assert_eq!(printed(&format!("{start} {rest}")), "0 32 32");
    assert_eq!(launch(&format!("{start} q.DeQue(b);")), Err(FaultKind::Queue(QueueRule::Foreign)));
}

#[test]
fn filling_and_padding_take_no_steps() {
    let body = format!("{TENSOR} Duplicate(ub, 9, 2047); DataCopyPad(ub, gm, {{2, 1, 0, 0, 0}}, {{true, 1, 0, 7}});");
    let function = compile_text("test.asc", &source(&body), "K", &Options::default()).unwrap();
    let (mut ub, mut gm) = (Ub::new(), [4, 5]);
    let block = LoneBlock::new((2, 3), &mut gm);
    Interpreter::new(&function).unwrap().run_on(&mut ub, &block, &[global_address(0)], 0).unwrap();
    assert_eq!([0, 1, 2, 32, 33, 63, 64, 2046, 2047].map(|at| ub.bytes()[at]), [7, 4, 7, 7, 5, 7, 9, 9, 0xCD]);
}

#[test]
fn an_entry_may_start_as_production_ones_do() {
    let body = r#"if (g_coreType == AIC) return; ASSERT(p != nullptr); REGISTER_TILING_FOR_TILINGKEY("1", S);
        SetSysWorkspace(p); printf("%d", *GetUserWorkspace(p + 3));"#;
    assert_eq!(printed(body), "3");
}

#[test]
fn a_queue_hands_out_its_buffers_in_turn() {
    let body = r#"TPipe pipe; TQue<TPosition::VECIN, 1> q; pipe.InitBuffer(q, 3, 32); auto kept = q.AllocTensor<half>();
        for (int i = 0; i < 5; ++i) {
            auto x = q.AllocTensor<half>(); printf("%d ", x.GetPhyAddr()); q.FreeTensor(x);
            if (i == 2) q.FreeTensor(kept);
        }"#;
    assert_eq!(printed(body), "32 64 32 64 0 ");
}

#[test]
fn a_pipe_places_buffers_as_the_vendor_does() {
    let body = r#"TPipe pipe; TQue<TPosition::VECIN, 2> none; TBuf<> b; pipe.InitBuffer(none, 2, 0);
        auto x = none.AllocTensor<half>(), y = none.AllocTensor<half>(); none.FreeTensor(y); none.FreeTensor(x);
        pipe.InitBuffer(b, 32); printf("%d ", b.Get<half>().GetPhyAddr());
        pipe.Destroy(); pipe.InitBuffer(none, 28, 32); printf("%d ", none.AllocTensor<half>().GetPhyAddr());
        pipe.Init(); pipe.InitBuffer(b, 32); printf("%d", b.Get<half>().GetPhyAddr());"#;
    assert_eq!(printed(body), "0 32 0");
}

#[test]
fn a_pipe_resets_the_state_of_the_core() {
    let spoil = "SetCtrlSpr<48, 48>(0); SetCtrlSpr<50, 50>(1); SetCtrlSpr<53, 53>(1); SetCtrlSpr<59, 59>(1);
        SetCtrlSpr<60, 60>(0); SetVectorMask<half>(1); SetLoopModePara({}, DataCopyMVType::OUT_TO_UB);";
    let show = r#"LocalTensor<uint8_t> ub(TPosition::VECIN, 0, 64); DataCopy(ub, gm[7], 32);
        __VEC_SCOPE__ { auto mask = Reg::MoveMask<half>(); Reg::StoreAlign((__ubuf__ uint32_t*)32, mask); }
        printf("%lx %d %d", GetCtrlSpr<0, 63>(), ub(0), ub(63) != 0);"#;
    for (reset, expected) in [
        ("InitSocState();", "1000000000000008 7 1"),
        ("TPipe other;", "1000000000000008 7 1"),
        ("pipe.Reset();", "1000000000000008 7 1"),
        ("pipe.Init(); pipe.Destroy();", "824000000000008 0 0"),
    ] {
        assert_eq!(printed(&format!("TPipe pipe; {spoil} {reset} {show}")), expected, "{reset}");
    }
    assert_eq!(printed(r#"TPipe pipe; printf("%d", GetCtrlSpr<48, 48>());"#), "1");
}

#[test]
fn bits_of_ctrl_that_are_not_modelled_are_refused() {
    check_error(&source("SetCtrlSpr<6, 8>(8);"), Unsupported, 1, "spills");
    check_error(&source("SetCtrlSpr<59, 59>(2);"), Unsupported, 1, "spills");
    for write in ["SetCtrlSpr<9, 10>(GetBlockIdx() + 2);", "SetCtrlSpr<59, 59>(GetBlockIdx());"] {
        assert_eq!(launch(write), Err(FaultKind::Ctrl));
    }
    assert!(launch("ResetCtrlSpr<6, 10>(); SetCtrlSpr<6, 8>(GetBlockIdx() - 2);").is_ok());
}

#[test]
fn a_copy_stays_in_the_buffer_of_its_tensor() {
    let start = "TPipe pipe; TQue<TPosition::VECIN, 1> q; TBuf<> b, rest; pipe.InitBuffer(q, 2, 64);
        pipe.InitBuffer(b, 64); pipe.InitBuffer(rest, 1024); LocalTensor<uint8_t> fixed(TPosition::VECIN, 256, 33);
        auto x = q.AllocTensor<half>().ReinterpretCast<uint8_t>(), y = b.Get<uint8_t>(1), z = rest.Get<uint8_t>();";
    for (copy, end) in [
        ("DataCopy(x, gm, 64 + more)", 64),
        ("DataCopy(gm, y[32], 32 + more)", 192),
        ("DataCopy(fixed, gm, 64 + more)", 320),
        ("DataCopy(z, x, 64 + more)", 64),
        ("DataCopy(y, z, DataCopyParams(2, 1, 0, more / 32))", 192),
        ("DataCopyPad(x, gm, {1, 64, 0, 0, 0}, {true, 0, more, 0})", 64),
        ("DataCopyPad(gm, x, DataCopyExtParams(2, 1, more / 32, 0, 0))", 64),
        ("SetLoopModePara({2, 1, 0, 32u + more, 0, 0}, DataCopyMVType::OUT_TO_UB); DataCopy(x, gm, 32)", 64),
    ] {
        let outcome = |more| launch(&format!("{start} uint8_t more = {more} * GetBlockIdx(); {copy};")).map(drop);
        let overrun = FaultKind::Transfer { op: Op::CheckReach, space: Space::Ub, violation: Violation::Overrun(end) };
        assert_eq!([outcome(0), outcome(16)], [Ok(()), Err(overrun)], "{copy}");
    }
}

#[test]
fn a_padded_copy_leaves_its_value_for_the_next() {
    let body = "SetPadValue<uint8_t>(7); DataCopyPad(ub[32], gm, {1, 32, 0, 0, 0}, {true, 0, 0, 3});
        DataCopyPad(ub, gm[9], {1, 1, 0, 0, 0}, {false, 1, 0, 0});";
    assert_eq!(launch(&format!("{TENSOR} {body}")).unwrap().0[..3], [3, 9, 3]);
}

#[test]
fn wide_elements_are_padded_by_halves() {
    let ub = |copy: &str| {
        let start = "auto to = ub.ReinterpretCast<int64_t>(); auto from = gm.ReinterpretCast<int64_t>();";
        launch(&format!("{TENSOR} {start} {copy};")).map(|left| left.0[..16].to_vec())
    };
    let first = ub("DataCopyPad(to, from, {1, 8, 0, 0, 0}, {})");
    assert_eq!(first.unwrap(), [0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 0, 1, 2, 3]);
    let set = ub("SetPadValue<int64_t>(9); DataCopyPad(to, from, {1, 8, 0, 0, 0}, {false, 1, 0, 0})");
    assert_eq!(set.unwrap(), [9, 0, 0, 0, 9, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7]);
    assert!(ub("DataCopyPad(to, from, {1, 8, 0, 0, 0}, {true, 1, 0, GetBlockIdx()})").is_err());
}

#[test]
fn what_the_vendors_headers_refuse_is_invalid() {
    let start = "TPipe pipe; TQue<TPosition::VECIN, 0> flat; TQue<TPosition::VECIN, 1> q; LocalTensor<uint8_t> ub;";
    for (body, words) in [
        ("pipe.InitBuffer(q, 20, 32); pipe.InitBuffer(flat, 9, 32)", "29 buffers"),
        ("flat.AllocTensor<half>()", "depth 0"),
        ("flat.DeQue<half>()", "depth 0"),
        ("flat.FreeAllEvent()", "depth 0"),
        ("q.AllocTensor(ub)", "depth 0"),
        ("q.DeQue(ub)", "depth 0"),
        ("q.EnQue<TPosition::GM, TPosition::GM>(ub)", "in UB"),
        ("DataCopyPad(LocalTensor<int64_t>(), GlobalTensor<int64_t>(), {1, 8, 0, 0, 0}, {true, 0, 0, 1})", "64-bit"),
        ("DataCopyPad(ub, gm, {2, 8, -9, 0, 0}, {})", "`srcStride` is -9"),
        ("DataCopyPad(ub, gm, {2, 8, 0, 65536, 0}, {})", "`dstStride` is 65536"),
        ("DataCopyPad(gm, ub, {2, 8, -1, 0, 0})", "`srcStride` is -1"),
        ("DataCopyPad(gm, ub, {2, 8, 0, -1, 0})", "`dstStride` is -1"),
        ("SetLoopModePara({1, 1, 0, 1 << 21, 0, 0}, DataCopyMVType::OUT_TO_UB)", "2097152"),
        ("NumericLimits<int64_t>::Max()", "32 bits"),
    ] {
        check_error(&source(&format!("{start} {body};")), Invalid, 1, words);
    }
}

#[test]
fn tensors_count_as_the_vendors_do() {
    let body = r#"LocalTensor<fp4x2_e2m1_t> f(TPosition::VECIN, 0, 128); auto i = f.ReinterpretCast<int4b_t>();
        printf("%d %d %d ", f.GetPhyAddr(8), f[8].GetPhyAddr(), i.GetPhyAddr(8));
        auto bytes = f.ReinterpretCast<uint8_t>(); auto g = gm.ReinterpretCast<int4b_t>();
        DataCopy(i, g, 64); bytes.SetSize(7);
        printf("%d %d ", bytes(63), bytes.ReinterpretCast<float>().ReinterpretCast<uint8_t>().GetSize());
        g.SetGlobalBuffer((__gm__ int4b_t*)p, 5); g.SetGlobalBuffer((__gm__ int4b_t*)p);
        printf("%d %d %d", g.GetSize(), g.ReinterpretCast<uint8_t>().GetSize(), bytes[40][-8].GetPhyAddr());"#;
    assert_eq!(printed(body), "8 4 4 63 4 5 2 32");
}

#[test]
fn a_tiling_struct_is_aligned_and_padded_to_eight_bytes() {
    let body = r#"BEGIN_TILING_DATA_DEF(In) TILING_DATA_FIELD_DEF(uint8_t, a); END_TILING_DATA_DEF;
        BEGIN_TILING_DATA_DEF(Out) TILING_DATA_FIELD_DEF(uint8_t, a); TILING_DATA_FIELD_DEF_STRUCT(In, in);
        TILING_DATA_FIELD_DEF(uint8_t, b); END_TILING_DATA_DEF;
        GET_TILING_DATA_WITH_STRUCT(Out, t, p); printf("%d %d %d", t.in.a, t.b, sizeof(t));"#;
    assert_eq!(printed(body), "8 16 24");
}

#[test]
fn the_vendors_helpers_and_macros_keep_their_meaning() {
    crate::check(
        "namespace Std = AscendC::Std; using namespace Ops;
        #if defined(__DAV_VEC__) && defined(__DAV_C310__) && ASC_DEVKIT_VERSION_NUM >= 90000000
        constexpr int numbers = 10000 * DT_BF16 + 100 * DT_INT64 + FORMAT_FRACTAL_NZ;
        #endif",
        &[
            ("numbers", 270929),
            ("Base::CeilDiv(UINT32_MAX - n, 1024u)", 1 << 22),
            ("Base::CeilAlign(INT32_MAX - 64, n - 1)", i64::from(i32::MAX) - 63),
            ("Base::CeilDiv(-n, 2)", -2),
            ("Std::max(NAN, 1.0f * n) + Std::min(NAN, 1.0f)", 6),
            ("Std::min(1l << 40, n)", 5),
            ("Std::is_floating_point_v<half> + 2 * std::is_floating_point_v<half>", 1),
            ("Std::get<1>(Std::make_tuple(1, n)) + Std::is_integral_v<Std::true_type>", 6),
        ],
    );
    for call in ["Ops::Base::CeilDiv", "Ops::Base::FloorDiv", "Ops::Base::FloorAlign", "ops::CeilAlign"] {
        assert_eq!(launch(&format!("*p = {call}(7l, GetBlockIdx() - 2);")), Err(FaultKind::DivisionByZero), "{call}");
    }
}
