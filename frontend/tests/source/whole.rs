//! Whole kernels: GM, copies, pipes, queues and `printf`.

use std::cell::RefCell;

use vfjit_ir::Code::*;
use vfjit_ir::{FaultKind, Host, Interpreter, QueueRule, Ub, global_address};

use crate::{check_error, compile};

/// Block 2 of 3, with one buffer in which each byte starts as its own offset.
struct Block {
    gm: RefCell<Vec<u8>>,
    output: RefCell<Vec<u8>>,
}

impl Host for Block {
    fn block(&self) -> (i64, i64) {
        (2, 3)
    }

    fn size(&self, buffer: usize) -> Option<usize> {
        (buffer == 0).then(|| self.gm.borrow().len())
    }

    fn read(&self, _: usize, offset: usize, into: &mut [u8]) {
        into.copy_from_slice(&self.gm.borrow()[offset..offset + into.len()]);
    }

    fn write(&self, _: usize, offset: usize, from: &[u8]) {
        self.gm.borrow_mut()[offset..offset + from.len()].copy_from_slice(from);
    }

    fn print(&self, text: &[u8]) {
        self.output.borrow_mut().extend(text);
    }
}

fn source(body: &str) -> String {
    format!(
        "using namespace AscendC; __global__ void K(GM_ADDR p) {{ GlobalTensor<uint8_t> gm; gm.SetGlobalBuffer(p); \
        {body} }}"
    )
}

/// The first bytes of UB, GM, and what is printed.
#[track_caller]
fn launch(body: &str) -> Result<(Vec<u8>, Vec<u8>, String), FaultKind> {
    let function = compile(&source(body), "K").unwrap_or_else(|error| panic!("{error}"));
    let (mut ub, block) = (Ub::new(), Block { gm: RefCell::new((0..=255).collect()), output: RefCell::default() });
    ub.bytes_mut()[..128].fill(0);
    let interpreter = Interpreter::new(&function).unwrap();
    interpreter.run_on(&mut ub, &block, &[global_address(0)], 1 << 20).map_err(|fault| fault.kind)?;
    Ok((ub.bytes()[..128].to_vec(), block.gm.take(), String::from_utf8(block.output.take()).unwrap()))
}

#[track_caller]
fn printed(body: &str) -> String {
    launch(body).unwrap().2
}

#[test]
fn printf_formats_its_arguments() {
    let body = r#"printf("block %d of %ld\n", block_idx, GetBlockNum());
        AscendC::PRINTF("%s" "\t100%% %u %x %d %f\101", "a long piece of text", -1, -2, (int8_t)-3, (half)1.5f);"#;
    assert_eq!(printed(body), "block 2 of 3\na long piece of text\t100% 4294967295 fffffffe -3 1.500000A");
    check_error(&source(r#"printf("%5.2f", 1.0);"#), Unsupported, 1, "`%5.2f`");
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
        ("pipe.InitBuffer(q, 61, 32);", QueueRule::TooManyBuffers),
    ] {
        assert_eq!(launch(&format!("{QUEUE} {misuse}")), Err(FaultKind::Queue(rule)), "{misuse}");
    }
}

#[test]
fn allocating_beside_an_input_in_ub_is_refused() {
    let source = "void K(__ubuf__ int* p) { AscendC::LocalMemAllocator<> ub; ub.Alloc<int>(8); }";
    check_error(source, Unsupported, 1, "allocating UB");
}
