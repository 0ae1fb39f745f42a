//! What production operators take from the SDK and from the layout of their library.

use std::path::Path;

use vfjit_frontend::{Options, compile_file};
use vfjit_ir::Code::*;

use crate::{check, check_error, check_kernel};

#[test]
fn tensors_and_queues_give_their_buffers() {
    let source = "using namespace AscendC;
        struct Op {
            TPipe* pipe; TQue<QuePosition::VECIN, 2> in; TBuf<> spare;
            void K(LocalTensor<fp4x2_e2m1_t> packed) {
                LocalTensor<float> x = in.DeQue<float>();
                Emit(0, x[3].GetPhyAddr());
                Emit(1, x[3].ReinterpretCast<half>().GetSize());
                in.FreeTensor(x);
                Emit(2, in.AllocTensor<half>().GetPhyAddr(4));
                auto part = spare.GetWithOffset<int16_t>(5, 32);
                Emit(3, part.GetPhyAddr() + part.GetSize());
                Emit(4, packed[64].GetPhyAddr());
                auto id = static_cast<event_t>(GetTPipePtr()->FetchEventID(HardEvent::V_S));
                SetFlag<HardEvent::V_S>(id); WaitFlag<HardEvent::V_S>(pipe->AllocEventID<HardEvent::V_S>());
                PipeBarrier<PIPE_V>();
            }
        };";
    let given = [("in", 64), ("sizeof(in)", 128), ("spare", 512), ("packed", 256)];
    check_kernel(source, "Op::K", &given, &[76, 58, 72, 549, 288]);
}

#[test]
fn a_bound_queue_is_one_buffer_in_ub() {
    let twice = "void K(AscendC::TQue<AscendC::TPosition::VECIN, 2>& q) { q.DeQue<half>();\n q.DeQue<half>(); }";
    check_error(twice, Unsupported, 2, "two tensors");
    check_error("void K(AscendC::TBuf<AscendC::TPosition::A1>& b) { b.Get<half>(); }", Unsupported, 1, "at A1");
}

#[test]
fn raw_intrinsics_are_their_calls() {
    let ir = |body: &str| {
        let source = format!(
            "using namespace AscendC::Reg; void K(__ubuf__ int* p, uint32_t n) {{ MaskReg a, b; {body}
            StoreAlign(p, a); StoreAlign(p + n, b); }}"
        );
        let text = crate::compile(&source, "K").unwrap().to_string();
        text.lines()
            .map(|line| line.split(" at ").next().unwrap().split(" @").next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        ir("a = plt_b32(n, POST_UPDATE); b = pset_b16(PAT_VL4); mem_bar(VST_VLD);"),
        ir("a = UpdateMask<int>(n); b = CreateMask<half, MaskPattern::VL4>(); \
            LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();")
    );
}

#[test]
fn numeric_limits() {
    let source = "template <class T> using L = std::numeric_limits<T>; int Bits(float x) { return *(int*)&x; }";
    check(
        source,
        &[
            ("L<int8_t>::min()", -128),
            ("L<const uint32_t>::max()", u32::MAX.into()),
            ("L<int64_t>::lowest()", i64::MIN),
            ("L<half>::lowest()", -65504),
            ("Bits(AscendC::NumericLimits<half>::NegativeInfinity()) >> 23", -1),
            ("Bits(L<float>::epsilon())", f32::EPSILON.to_bits().into()),
            ("Bits(L<float>::min())", f32::MIN_POSITIVE.to_bits().into()),
            ("Bits(L<bfloat16_t>::max())", 0x7F7F_0000),
            ("Bits(L<float>::infinity())", 0x7F80_0000),
        ],
    );
}

#[test]
fn a_checkout_reads_as_if_it_were_installed() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/library");
    let function = compile_file(&root.join("norm/scale/op_kernel/arch35/scale.h"), "Scale", &Options::default());
    let names: Vec<_> = function.unwrap().params.into_iter().map(|param| param.name).collect();
    assert_eq!(
        names,
        ["tiling.rows", "tiling.tile.dims[0]", "tiling.tile.dims[1]", "spare[0]", "spare[1]", "spare[2]"]
    );
}

#[test]
fn bit_counts_and_division_magic() {
    let source = "using namespace AscendC; void K(uint64_t x) {
        Emit(0, ScalarCountLeadingZero(x)); Emit(1, ScalarGetCountOfValue<1>(x)); Emit(2, GetSFFValue<0>(x));
        uint64_t magic, shift; GetUintDivMagicAndShift(magic, shift, x); Emit(3, magic); Emit(4, shift);
        uint32_t low, by; GetUintDivMagicAndShift<uint32_t>(low, by, x >> 33 | 1); Emit(5, low); Emit(6, by); }";
    let magic = |divisor: u64, bits: u32| {
        let (divisor, power) = (u128::from(divisor), u128::from(divisor).next_power_of_two());
        [(((power - divisor) << bits) / divisor + 1) as i64, power.ilog2().into()]
    };
    for x in [1, 7, 64, 1000 << 33, 0x7FFF_FFFF_FFFF_FFFF, 0x8000_0000_0000_0005u64] {
        let counts = [x.leading_zeros(), x.count_ones(), x.trailing_ones()].map(i64::from);
        check_kernel(source, "K", &[("x", x as i64)], &[&counts[..], &magic(x, 64), &magic(x >> 33 | 1, 32)].concat());
    }
}

#[test]
fn duplicate_fills_its_count_of_a_tensor() {
    let source = "void K(AscendC::LocalTensor<int64_t> out, int n) { Duplicate(out, -7, n); }";
    check_kernel(source, "K", &[("out", 1024), ("n", 33)], &[&[-7; 33][..], &[0]].concat());
}

#[test]
fn small_names_of_the_sdk() {
    let source = "using namespace AscendC;\n#define INFINITY (__builtin_inff())
        int Checked(int n) { ASCENDC_ASSERT(n > 0, { KERNEL_LOG(KERNEL_ERROR, \"%d\", n); }); return n; }";
    check(
        source,
        &[
            ("INFINITY > FLT_MAX", 1),
            ("Checked(n)", 5),
            ("layoutZMrgZRndR.satMode == Reg::SatMode::UNKNOWN", 1),
            ("sizeof(Conditional<BLOCK_CUBE == 16, half, int>::type)", 2),
            ("IsSameType<Reg::TypeGet<half>::T, vector_f16>::value", 1),
            ("IsSameType<Reg::TypeGet<bfloat16_t>::T, vector_f16>::value", 0),
            ("layoutZSatSMrgZRndR.roundMode == RoundMode::CAST_RINT", 1),
        ],
    );
}
