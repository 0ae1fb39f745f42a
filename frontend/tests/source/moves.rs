//! The values of masks, streams, indexed access and register moves, and what the vendor forbids of them.

use vfjit_ir::Code;

use crate::{OUT, check_error, compile, run};

/// `a` and `b` hold the bytes from addresses 0 and 32, `x` and `y` the masks there, and `p` a pair from address 0.
fn kernel(body: &str) -> String {
    format!(
        "using namespace AscendC; using namespace Reg; using T = uint8_t; template <class E> using R = RegTensor<E>; \
        template <class E> using Two = RegTensor<E, RegTraitNumTwo>; template <class E> using P = __ubuf__ E*;
        void K(P<T> dst, P<T> src, uint32_t n) {{ R<T> a, b, r; R<uint16_t> h; R<uint32_t> w; R<int64_t> l; \
        Two<int64_t> p, q; UnalignReg u; MaskReg x, y, m, all = CreateMask<T>(), \
        two = CreateMask<T, MaskPattern::VL2>(); P<int64_t> wide = (P<int64_t>)dst; LoadAlign(a, src); \
        LoadAlign(b, src + 32); LoadAlign(x, src); LoadAlign(y, src + 32); LoadAlign(p, (P<int64_t>)src); {body} }}"
    )
}

type Case = (&'static str, fn(usize) -> usize);

/// Checks the first bytes of the output of each body followed by `end`. `n` is 35.
#[track_caller]
fn check(end: &str, length: usize, cases: &[Case]) {
    for (body, expected) in cases {
        let function =
            compile(&kernel(&format!("{body}; {end}")), "K").unwrap_or_else(|error| panic!("{body}: {error}"));
        let output = run(&function, &[("dst", OUT as i64), ("src", 0), ("n", 35)]);
        assert_eq!(output[..length], (0..length).map(|at| expected(at) as u8).collect::<Vec<_>>(), "{body}");
    }
}

fn when(condition: bool, value: usize) -> usize {
    if condition { value } else { 0 }
}

#[test]
fn masks() {
    check(
        "StoreAlign(dst, m);",
        32,
        &[
            ("And(m, x, y, all)", |i| i),
            ("MaskOr(m, x, all, two)", |i| when(i == 0, 3)),
            ("Or(m, x, y, all)", |i| i + 32),
            ("Xor(m, x, y, all)", |_| 32),
            ("Not(m, x, y)", |_| 32),
            ("Move(m, y, x)", |i| i),
            ("Select(m, x, all, y)", |_| !32),
            ("Pack<HighLowPart::HIGHEST>(m, all)", |i| when(i >= 16, 255)),
            ("UnPack(m, two)", |i| when(i == 0, 5)),
            ("Interleave<T>(m, x, all, two)", |i| if i == 0 { 0x5F } else { 0x55 }),
            ("DeInterleave<half>(m, x, two, all)", |i| if i == 0 { 3 } else { when(i >= 16, 255) }),
            ("LoadAlign<T, MaskDist::DIST_US>(m, src)", |i| {
                when(i % 2 == 0, (0..4).map(|k| (i >> (k + 1) & 1) * (3 << (2 * k))).sum())
            }),
            ("MaskGenWithRegTensor<uint32_t, 1>(m, (R<uint32_t>&)a)", |i| {
                [0, 15, 240, 255][(8 + i / 4) >> (i % 4 * 2) & 3]
            }),
            ("m = MoveMask<half>()", |_| 255),
            ("SetMaskNorm(); SetVectorMask<half>(1, 2); m = MoveMask<half>()", |i| when(i == 0, 12) + when(i == 16, 3)),
            ("SetVectorMask<float>(n); m = MoveMask<float>()", |i| when(i < 17, 255) + when(i == 17, 15)),
        ],
    );
}

#[test]
fn registers_and_gathers() {
    check(
        "StoreAlign(dst, r, all);",
        256,
        &[
            ("Copy(r, a); Move(r, b, two)", |i| i + when(i < 2, 32)),
            ("Duplicate(r, n + 256)", |_| 35),
            ("Duplicate((R<half>&)r, 1)", |i| i % 2 * 0x3C),
            ("Duplicate(r, b, two)", |i| when(i < 2, 32)),
            ("r = a; Duplicate<T, MaskMergeMode::MERGING>(r, 9, two)", |i| if i < 2 { 9 } else { i }),
            ("Interleave(r, a, a, b)", |i| i / 2 + i % 2 * 32),
            ("DeInterleave(a, r, a, b)", |i| 2 * i + 1 + when(i >= 128, 32)),
            ("Pack(r, (R<int16_t>&)a)", |i| when(i < 128, 2 * i)),
            ("UnPack<int16_t, int8_t, HighLowPart::HIGHEST>((R<int16_t>&)r, (R<int8_t>&)a)", |i| {
                [128 + i / 2, 255][i % 2]
            }),
            ("Gather(r, b, b)", |i| i + 64),
            ("m = CreateMask<half>(); Squeeze(r, a, m)", |i| when(i < 128, 2 * i)),
            ("Unsqueeze(r, two)", |i| i.min(2)),
            ("Load(r, src + n)", |i| i + 35),
            ("src += 1; LoadUnAlignPre(u, src); LoadUnAlign(r, u, src, n); LoadUnAlign(r, u, src)", |i| i + 36),
            ("UnPack(h, b); Gather((R<uint16_t>&)r, src, h, all)", |i| when(i % 2 == 0, 32 + i / 2)),
            ("Duplicate(w, n - 3); GatherB(r, src, w, two)", |i| when(i < 32, 32 + i)),
            ("Move(r, (R<T>&)p.reg[1])", |i| i / 4 * 8 + 4 + i % 4),
            ("Pack((R<uint32_t>&)r, p)", |i| i / 4 * 8 + i % 4),
        ],
    );
}

#[test]
fn pairs() {
    check(
        "m = UpdateMask<int64_t, RegTraitNumTwo>(n); StoreAlign(wide, q, m);",
        35 * 8,
        &[
            ("Move(q, p)", |i| i),
            ("q.reg[0] = p.reg[1]; q.reg[1] = p.reg[0]", |i| i ^ 4),
            ("Duplicate(q, -2, two)", |i| when(i < 8, 255 - when(i == 0, 1))),
            ("Duplicate(q, p, all)", |i| i % 8),
            ("Interleave(q, p, p, p)", |i| i / 16 * 8 + i % 8),
            ("DeInterleave(p, q, p, p)", |i| i / 8 * 16 + 8 + i % 8),
            ("UnPack(q, (R<int32_t>&)a)", |i| if i % 8 < 4 { i / 8 * 4 + i % 4 } else { when(i >= 256, 255) }),
            ("Unsqueeze(w, all); Gather(q, (P<int64_t>)src + 1, w, all)", |i| i + 8),
            ("auto from = (P<int64_t>)src + 1; LoadUnAlign(q, u, from, 64)", |i| i + 8),
        ],
    );
}

#[test]
fn stores_and_streams() {
    check(
        "",
        OUT,
        &[
            ("Store(dst + 1, b, n)", |i| when((1..36).contains(&i), i + 31)),
            ("Store(wide, p)", |i| when(i < 256, i)),
            ("Store(wide + 1, p, n)", |i| when((8..288).contains(&i), i + 248)),
            ("StoreUnAlign(dst, b, u, n)", |i| when(i < 32, i + 32)),
            ("for (int i = 0; i < 3; ++i) StoreUnAlign(dst, b, u, n); StoreUnAlignPost(dst, u, 0)", |i| {
                when(i < 105, i % 35 + 32)
            }),
            ("StoreUnAlign(wide, p, u, n); StoreUnAlignPost(wide, u, 0)", |i| when(i < 280, i)),
            (
                "auto to = (P<float>)dst; StoreUnAlign(to, two, u); StoreUnAlign(to, all, u); StoreUnAlignPost(to, u, 0)",
                |i| when(i == 0, 1) + when((8..16).contains(&i), 255),
            ),
            (
                "ClearSpr<SpecialPurposeReg::AR>(); for (int i = 0; i < 3; ++i) { \
            Squeeze<T, GatherMaskMode::STORE_REG>(r, b, two); StoreUnAlign(dst, r, u); } StoreUnAlignPost(dst, u); \
            Store(dst + 8, b, GetSpr<SpecialPurposeReg::AR>())",
                |i| when(i < 6, 32 + i % 2) + when((8..14).contains(&i), i + 24),
            ),
            ("UnPack(h, a); Scatter(dst, b, h, all)", |i| when(i < 128, 2 * i + 32)),
            ("Unsqueeze(w, all); Scatter(wide + 1, p, w, all)", |i| when((8..520).contains(&i), i + 248)),
            (
                "Two<complex32> c; LoadAlign(c, (P<complex32>)src); LocalMemBar<MemType::VEC_LOAD, MemType::VEC_STORE>(); \
            n += 32; m = UpdateMask<complex32, RegTraitNumTwo>(n); StoreAlign((P<complex32>)dst, c, m)",
                |i| when(i < 268, i),
            ),
        ],
    );
}

#[test]
fn what_the_vendor_forbids_is_invalid() {
    for (body, words) in [
        ("Move<half>(r, a)", "a register of `uint8_t`"),
        ("LoadAlign<int64_t, LoadDist::DIST_UNPACK_B32>(p, wide)", "no register pair"),
        ("LoadAlign(p, wide, CreateAddrReg<T>(0, 0))", "no register pair"),
        ("Load(p, wide)", "no register pair"),
        ("StoreUnAlign(wide, p, u)", "no register pair"),
        ("GatherB(p, wide, w, all)", "no register pair"),
        ("LoadAlign<int64_t, DataCopyMode::DATA_BLOCK_COPY>(l, wide, 1, all)", "`int64_t`"),
        ("Interleave<int64_t>(m, x, x, y)", "`int64_t`"),
        ("Gather(l, l, l)", "`int64_t`"),
        ("StoreAlign<T, MaskDist::DIST_DS>(dst, m)", "DIST_DS"),
        ("LoadUnAlign<T, PostLiteral::POST_MODE_NORMAL>(r, u, src, 1)", "POST_MODE_UPDATE"),
        ("StoreUnAlign(dst, m, u)", "`uint8_t`"),
        ("MoveMask<T>()", "16 or 32 bits"),
        ("MaskGenWithRegTensor<T, 0>(m, a)", "`uint8_t`"),
        ("MaskGenWithRegTensor<uint16_t, 16>(m, h)", "0 to 15"),
        ("Gather(r, src, h, all)", "into a register of `uint8_t`"),
        ("Scatter(dst, a, w, all)", "indices of `uint16_t`"),
        ("R<uint64_t> i; Gather(p, wide, i, all)", "a pair of `uint64_t`"),
        ("GatherB(r, src, h, all)", "`uint16_t`"),
        ("Gather(r, a, h)", "indices of `uint8_t`"),
        ("Move<T, MaskMergeMode::ZEROING>(r, a, all)", "MERGING"),
        ("R<hifloat8_t> f; Move(f, f)", "`hifloat8_t`"),
        ("DeInterleave(l, l, l, l)", "only in a register pair"),
        ("Pack((R<int8_t>&)r, h)", "does not turn"),
        ("UnPack(l, w)", "does not turn"),
        ("R<bfloat16_t> f; Squeeze(f, f, all)", "`bfloat16_t`"),
        ("R<float> f; Unsqueeze(f, all)", "`float`"),
        ("LocalMemBar<MemType::VEC_LOAD, MemType::VEC_LOAD>()", "cannot order"),
    ] {
        check_error(&kernel(&format!("{body};")), Code::Invalid, 2, words);
        check_error(&kernel(&format!("if (n == 0) {{ {body}; }}")), Code::Invalid, 2, words);
    }
}

#[test]
fn forms_with_no_known_meaning_are_unsupported() {
    for (body, words) in [
        ("AddrReg at = CreateAddrReg<T>(0, 0); StoreUnAlign(dst, a, u, at);", "`AddrReg`"),
        ("LoadUnAlign(p, u, wide);", "register pair"),
        ("Duplicate<T, HighLowPart::HIGHEST>(r, a, all);", "`HIGHEST`"),
    ] {
        check_error(&kernel(body), Code::Unsupported, 2, words);
    }
}
