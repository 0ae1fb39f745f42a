//! The vendor's calls.

use vfjit_ir::Code;

use crate::{OUT, check_error, compile, run};

fn kernel(body: &str) -> String {
    format!(
        "using namespace AscendC::MicroAPI; using T = uint8_t; constexpr auto POST = PostLiteral::POST_MODE_UPDATE;
        void K(__ubuf__ T* dst, __ubuf__ T* src, uint32_t n) {{ RegTensor<T> r, s; MaskReg all = CreateMask<T>(); {body} }}"
    )
}

/// Checks each byte of the output. A source byte holds its own address, and `n` is 300.
#[track_caller]
fn check_bytes(body: &str, expected: impl Fn(usize) -> usize) {
    let output = run(&compile(&kernel(body), "K").unwrap(), &[("dst", OUT as i64), ("src", 0), ("n", 300)]);
    assert_eq!(output, (0..OUT).map(|at| expected(at) as u8).collect::<Vec<_>>());
}

#[test]
fn the_three_ways_to_address_agree() {
    for body in [
        "LoadAlign(r, src + 32 + i * 256); StoreAlign(dst + i * 256, r, m);",
        "src += i ? 0 : 32; DataCopy<T, POST>(r, src, 256); DataCopy<T, POST>(dst, r, 256, m);",
        "AddrReg at = CreateAddrReg<half>(i, 128); LoadAlign(r, src + 32, at); StoreAlign(dst, r, at, m);",
    ] {
        let body =
            format!("__VEC_SCOPE__ {{ for (uint16_t i = 0; i < 3; ++i) {{ auto m = UpdateMask<T>(n); {body} }} }}");
        check_bytes(&body, |at| if at < 300 { at + 32 } else { 0 });
    }
}

#[test]
fn an_address_register_goes_by_its_loops_and_not_by_its_indices() {
    let copy = "LoadAlign(r, src + 32, at); StoreAlign(dst, r, at, all);";
    for (loops, axes) in [
        ("for (uint16_t i = 0; i < 2; ++i)", "1, 256"),
        ("for (uint32_t i = 0; i < 2; i += 1)", "i + 1, 256"),
        ("for (uint16_t i = 5; i < 7; ++i)", "i, 256"),
        ("for (uint16_t i = 0; i < 4; i += 2)", "i, 256"),
        ("for (int k = 0; k < 3; ++k) for (uint16_t i = 2; i > 0; --i)", "i, 256"),
        ("for (uint16_t i = 0; i < 2; ++i) for (uint16_t k = 0; k < 3; ++k)", "0, 256, 0, 0"),
    ] {
        let body = format!("__VEC_SCOPE__ {{ {loops} {{ AddrReg at = CreateAddrReg<T>({axes}); {copy} }} }}");
        check_bytes(&body, |at| if at < 512 { at + 32 } else { 0 });
    }
    let each = |name| format!("for (uint16_t {name} = 0; {name} < n; ++{name})");
    let (i, k) = (each("i"), each("k"));
    for (body, code, words) in [
        (format!("{i} __VEC_SCOPE__ {{ CreateAddrReg<T>(i, 32); }}"), Code::Invalid, "more indices"),
        (format!("{i} {k} CreateAddrReg<T>(k, 32, i, 64);"), Code::Unsupported, "out of the order"),
        (format!("{i} {k} CreateAddrReg<T>(i, 32);"), Code::Unsupported, "out of the order"),
        (format!("{i} {{ CreateAddrReg<T>(i, 32); ++i; }}"), Code::Unsupported, "changes its counter"),
    ] {
        check_error(&kernel(&body), code, 2, words);
    }
}

#[test]
fn a_squeezed_store_moves_on_in_either_mode() {
    let round =
        "Squeeze<T, GatherMaskMode::STORE_REG>(s, r, m); StoreUnAlign<T, PostLiteral::POST_MODE_NORMAL>(dst, s, u);";
    let start = "UnalignReg u; auto m = CreateMask<T, MaskPattern::VL4>(); LoadAlign(r, src);";
    check_bytes(&format!("{start} {round} {round} StoreUnAlignPost(dst, u);"), |at| if at < 8 { at % 4 } else { 0 });
}

#[test]
fn double_modes_blocks_and_patterns() {
    let swap =
        "LoadAlign<T, LoadDist::DIST_DINTLV_B8>(r, s, src); StoreAlign<T, StoreDist::DIST_INTLV_B8>(dst, s, r, all);";
    check_bytes(swap, |at| if at < 512 { at ^ 1 } else { 0 });
    let blocks = "LoadAlign<T, DataCopyMode::DATA_BLOCK_COPY, PostLiteral::POST_MODE_NORMAL>(r, src, 0xFFFF, 7, all);
        all = CreateMask<T, MaskPattern::M3>(); StoreAlign(dst, r, all);";
    check_bytes(blocks, |at| if at < 256 && at % 3 == 0 { at ^ 224 } else { 0 });
}

#[test]
fn what_the_vendor_forbids_is_invalid() {
    for (body, words) in [
        ("LoadAlign<T, LoadDist::DIST_BDINTLV>(r, s, src);", "does not take DIST_BDINTLV"),
        ("LoadAlign<T, LoadDist::DIST_DINTLV_B8>(r, src);", "two registers"),
        ("LoadAlign(r, (__ubuf__ half*)src);", "a register of `uint8_t`"),
        ("LoadAlign<T, PostLiteral::POST_MODE_NORMAL>(r, src, 1);", "POST_MODE_UPDATE"),
        ("RegTensor<int64_t> w; LoadAlign<int64_t, LoadDist::DIST_BLK>(w, (__ubuf__ int64_t*)src);", "`int64_t`"),
        ("Store(dst, r, 257);", "256 lanes"),
        ("LoadAlign<T, DataCopyMode::DATA_BLOCK_COPY>(r, src, 65536, all);", "16 bits"),
        ("StoreAlign<T, DataCopyMode::DATA_BLOCK_COPY, POST>(dst, r, 1, -32769, all);", "16 bits"),
        ("StoreAlign(dst, r);", "no form"),
        ("CreateAddrReg<T>(0, 1, 2);", "no form"),
        ("uint16_t narrow = 1; UpdateMask<T>(narrow);", "no form"),
    ] {
        check_error(&kernel(body), Code::Invalid, 2, words);
    }
}

#[test]
fn assertions_count_in_code_that_never_runs() {
    let helper = "template <LoadDist dist> void Get(RegTensor<T>& r, __ubuf__ T* p) { LoadAlign<T, dist>(r, p); }";
    for place in [
        "if (sizeof(T) == 2) { @ }",
        "if (true) {} else if (n) {} else @",
        "if (false) for (uint16_t i = 0; i < n; ++i) { if (i == 0) continue; @ }",
        "switch (sizeof(T)) { case 2: @ case 1: break; }",
        "switch (sizeof(T)) { case 1: break; default: @ }",
        "return; @",
    ] {
        for call in ["LoadAlign<T, LoadDist::DIST_DINTLV_B8>(r, src);", "Get<LoadDist::DIST_DINTLV_B8>(r, src);"] {
            check_error(&(kernel(&place.replace('@', call)) + helper), Code::Invalid, 2, "two registers");
        }
    }
    check_error(&kernel("if (false) { static_assert(sizeof(T) == 2); }"), Code::Invalid, 2, "static assertion");
}

#[test]
fn code_that_never_runs_has_no_other_effect() {
    for dead in [
        "if constexpr (false) LoadAlign<T, LoadDist::DIST_DINTLV_B8>(r, src);",
        "if (false) { n = 1; all = UpdateMask<T>(n); LoadAlign<T, POST>(r, src, 32); StoreAlign(dst + 512, r, all); }",
        "if (false) continue; if (false) break; if (false) return;",
        "if (unlikely(false)) { K(dst, src, n); Mmad(); }",
        "if (false) { const auto lanes = AscendC::GetVecLen(); static_assert(lanes == 256); }",
        "if (false) { RegTensor<int64_t> w; LoadAlign<int64_t, LoadDist::DIST_BLK>(w, (__ubuf__ int64_t*)src); }",
    ] {
        let body = format!("for (int i = 0; i < 1; ++i) {{ {dead} LoadAlign(r, src); StoreAlign(dst, r, all); }}");
        check_bytes(&body, |at| if at < 256 { at } else { 0 });
    }
}
