// The vendor's compiler declares these.

//:: ::

//: event_t EVENT_ID0 EVENT_ID1 EVENT_ID2 EVENT_ID3 EVENT_ID4 EVENT_ID5 EVENT_ID6 EVENT_ID7
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

//: pipe_t PIPE_S PIPE_V PIPE_M PIPE_MTE1 PIPE_MTE2 PIPE_MTE3 PIPE_ALL PIPE_FIX
enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };

//: set_flag wait_flag pipe_barrier
void set_flag(pipe_t, pipe_t, event_t) {}
void wait_flag(pipe_t, pipe_t, event_t) {}
void pipe_barrier(pipe_t) {}

//: __barrier mem_bar VST_VLD VLD_VST VST_VST VV_ALL
template <AscendC::Reg::MemType earlier, AscendC::Reg::MemType later> struct __barrier {};
template <AscendC::Reg::MemType earlier, AscendC::Reg::MemType later>
void mem_bar(__barrier<earlier, later>) { AscendC::Reg::LocalMemBar<earlier, later>(); }
constexpr __barrier<AscendC::Reg::MemType::VEC_STORE, AscendC::Reg::MemType::VEC_LOAD> VST_VLD = {};
constexpr __barrier<AscendC::Reg::MemType::VEC_LOAD, AscendC::Reg::MemType::VEC_STORE> VLD_VST = {};
constexpr __barrier<AscendC::Reg::MemType::VEC_STORE, AscendC::Reg::MemType::VEC_STORE> VST_VST = {};
constexpr __barrier<AscendC::Reg::MemType::VEC_ALL, AscendC::Reg::MemType::VEC_ALL> VV_ALL = {};

//: VST_LD VST_ST VLD_ST ST_VLD ST_VST LD_VST VS_ALL SV_ALL
constexpr __barrier<AscendC::Reg::MemType::VEC_STORE, AscendC::Reg::MemType::SCALAR_LOAD> VST_LD = {};
constexpr __barrier<AscendC::Reg::MemType::VEC_STORE, AscendC::Reg::MemType::SCALAR_STORE> VST_ST = {};
constexpr __barrier<AscendC::Reg::MemType::VEC_LOAD, AscendC::Reg::MemType::SCALAR_STORE> VLD_ST = {};
constexpr __barrier<AscendC::Reg::MemType::SCALAR_STORE, AscendC::Reg::MemType::VEC_LOAD> ST_VLD = {};
constexpr __barrier<AscendC::Reg::MemType::SCALAR_STORE, AscendC::Reg::MemType::VEC_STORE> ST_VST = {};
constexpr __barrier<AscendC::Reg::MemType::SCALAR_LOAD, AscendC::Reg::MemType::VEC_STORE> LD_VST = {};
constexpr __barrier<AscendC::Reg::MemType::VEC_ALL, AscendC::Reg::MemType::SCALAR_ALL> VS_ALL = {};
constexpr __barrier<AscendC::Reg::MemType::SCALAR_ALL, AscendC::Reg::MemType::VEC_ALL> SV_ALL = {};

//: __post_update POST_UPDATE plt_b8 plt_b16 plt_b32
struct __post_update {};
constexpr __post_update POST_UPDATE = {};
vector_bool plt_b8(uint32_t& count, __post_update) { return AscendC::Reg::UpdateMask<uint8_t>(count); }
vector_bool plt_b16(uint32_t& count, __post_update) { return AscendC::Reg::UpdateMask<uint16_t>(count); }
vector_bool plt_b32(uint32_t& count, __post_update) { return AscendC::Reg::UpdateMask<uint32_t>(count); }

//: __pattern pset_b8 pset_b16 pset_b32
template <AscendC::Reg::MaskPattern pattern> struct __pattern {};
template <AscendC::Reg::MaskPattern pattern>
vector_bool pset_b8(__pattern<pattern>) { return AscendC::Reg::CreateMask<uint8_t, pattern>(); }
template <AscendC::Reg::MaskPattern pattern>
vector_bool pset_b16(__pattern<pattern>) { return AscendC::Reg::CreateMask<uint16_t, pattern>(); }
template <AscendC::Reg::MaskPattern pattern>
vector_bool pset_b32(__pattern<pattern>) { return AscendC::Reg::CreateMask<uint32_t, pattern>(); }

//: PAT_ALL PAT_VL1 PAT_VL2 PAT_VL3 PAT_VL4 PAT_VL8 PAT_VL16 PAT_VL32
constexpr __pattern<AscendC::Reg::MaskPattern::ALL> PAT_ALL = {};
constexpr __pattern<AscendC::Reg::MaskPattern::VL1> PAT_VL1 = {};
constexpr __pattern<AscendC::Reg::MaskPattern::VL2> PAT_VL2 = {};
constexpr __pattern<AscendC::Reg::MaskPattern::VL3> PAT_VL3 = {};
constexpr __pattern<AscendC::Reg::MaskPattern::VL4> PAT_VL4 = {};
constexpr __pattern<AscendC::Reg::MaskPattern::VL8> PAT_VL8 = {};
constexpr __pattern<AscendC::Reg::MaskPattern::VL16> PAT_VL16 = {};
constexpr __pattern<AscendC::Reg::MaskPattern::VL32> PAT_VL32 = {};

//: PAT_VL64 PAT_VL128 PAT_M3 PAT_M4 PAT_H PAT_Q PAT_ALLF
constexpr __pattern<AscendC::Reg::MaskPattern::VL64> PAT_VL64 = {};
constexpr __pattern<AscendC::Reg::MaskPattern::VL128> PAT_VL128 = {};
constexpr __pattern<AscendC::Reg::MaskPattern::M3> PAT_M3 = {};
constexpr __pattern<AscendC::Reg::MaskPattern::M4> PAT_M4 = {};
constexpr __pattern<AscendC::Reg::MaskPattern::H> PAT_H = {};
constexpr __pattern<AscendC::Reg::MaskPattern::Q> PAT_Q = {};
constexpr __pattern<AscendC::Reg::MaskPattern::ALLF> PAT_ALLF = {};

//: bcnt0 bcnt1 clz sff0 sff1
constexpr int64_t bcnt1(uint64_t word) {
    word -= word >> 1 & 0x5555555555555555;
    word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333);
    return (word + (word >> 4) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56;
}
constexpr int64_t bcnt0(uint64_t word) { return bcnt1(~word); }
constexpr int64_t clz(uint64_t word) {
    word |= word >> 1, word |= word >> 2, word |= word >> 4, word |= word >> 8, word |= word >> 16;
    return bcnt0(word | word >> 32);
}
constexpr int64_t sff1(uint64_t word) { return word == 0 ? -1 : bcnt1(~word & word - 1); }
constexpr int64_t sff0(uint64_t word) { return sff1(~word); }

//: vector_u8 vector_s8 vector_u16 vector_s16 vector_u32 vector_s32 vector_f16 vector_bf16 vector_f32
using vector_u8 = AscendC::Reg::RegTensor<uint8_t>;
using vector_s8 = AscendC::Reg::RegTensor<int8_t>;
using vector_u16 = AscendC::Reg::RegTensor<uint16_t>;
using vector_s16 = AscendC::Reg::RegTensor<int16_t>;
using vector_u32 = AscendC::Reg::RegTensor<uint32_t>;
using vector_s32 = AscendC::Reg::RegTensor<int32_t>;
using vector_f16 = AscendC::Reg::RegTensor<half>;
using vector_bf16 = AscendC::Reg::RegTensor<bfloat16_t>;
using vector_f32 = AscendC::Reg::RegTensor<float>;

//: __BlockIndex __BlockCount block_idx block_num
// Objects and not macros, so that a kernel may have variables of these names.
struct __BlockIndex { operator int64_t() const { return AscendC::GetBlockIdx() / AscendC::GetTaskRation(); } };
struct __BlockCount { operator int64_t() const { return AscendC::GetBlockNum(); } };
constexpr __BlockIndex block_idx = {};
constexpr __BlockCount block_num = {};

//: printf
using AscendC::printf;

//: vector_u64 vector_s64 vector_hif8 vector_f8e4m3 vector_f8e5m2
using vector_u64 = AscendC::Reg::RegTensor<uint64_t>;
using vector_s64 = AscendC::Reg::RegTensor<int64_t>;
using vector_hif8 = AscendC::Reg::RegTensor<hifloat8_t>;
using vector_f8e4m3 = AscendC::Reg::RegTensor<fp8_e4m3fn_t>;
using vector_f8e5m2 = AscendC::Reg::RegTensor<fp8_e5m2_t>;

//: float8_e4m3_t float8_e5m2_t float8_e8m0_t float4_e2m1x2_t float4_e1m2x2_t
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;
using float8_e8m0_t = fp8_e8m0_t;
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;
