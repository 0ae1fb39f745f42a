//:: ::

//: size_t uintptr_t ptrdiff_t intptr_t
using size_t = uint64_t;
using uintptr_t = uint64_t;
using ptrdiff_t = int64_t;
using intptr_t = int64_t;

//: nullptr_t
using nullptr_t = decltype(nullptr);

//: intmax_t uintmax_t
using intmax_t = int64_t;
using uintmax_t = uint64_t;

//: int_least8_t uint_least8_t int_least16_t uint_least16_t int_least32_t uint_least32_t int_least64_t uint_least64_t
using int_least8_t = int8_t;
using uint_least8_t = uint8_t;
using int_least16_t = int16_t;
using uint_least16_t = uint16_t;
using int_least32_t = int32_t;
using uint_least32_t = uint32_t;
using int_least64_t = int64_t;
using uint_least64_t = uint64_t;

//: int_fast8_t uint_fast8_t int_fast16_t uint_fast16_t int_fast32_t uint_fast32_t int_fast64_t uint_fast64_t
using int_fast8_t = int8_t;
using uint_fast8_t = uint8_t;
using int_fast16_t = int64_t;
using uint_fast16_t = uint64_t;
using int_fast32_t = int64_t;
using uint_fast32_t = uint64_t;
using int_fast64_t = int64_t;
using uint_fast64_t = uint64_t;

//: u_int8_t u_int16_t u_int32_t u_int64_t
using u_int8_t = uint8_t;
using u_int16_t = uint16_t;
using u_int32_t = uint32_t;
using u_int64_t = uint64_t;

//: float16_t float32_t
using float16_t = half;
using float32_t = float;

//: __quiet_nan INFINITY NAN FLT_MAX FLT_MIN FLT_EPSILON
constexpr float INFINITY = 1.0f / 0.0f;
constexpr uint32_t __quiet_nan = 0x7FC00000;
constexpr float NAN = *(const float*)&__quiet_nan;
constexpr float FLT_MAX = 0x1.fffffep127f, FLT_MIN = 0x1p-126f, FLT_EPSILON = 0x1p-23f;

//: __builtin_inff
constexpr float __builtin_inff() { return INFINITY; }

//: INT8_MIN INT8_MAX UINT8_MAX INT16_MIN INT16_MAX UINT16_MAX
// The limits are macros too. These serve in a kernel's name, which is not preprocessed.
constexpr int INT8_MIN = -128, INT8_MAX = 127, UINT8_MAX = 255;
constexpr int INT16_MIN = -32768, INT16_MAX = 32767, UINT16_MAX = 65535;

//: INT32_MIN INT32_MAX UINT32_MAX INT64_MIN INT64_MAX UINT64_MAX
constexpr int32_t INT32_MAX = 0x7FFFFFFF, INT32_MIN = -INT32_MAX - 1;
constexpr int64_t INT64_MAX = 0x7FFFFFFFFFFFFFFF, INT64_MIN = -INT64_MAX - 1;
constexpr uint32_t UINT32_MAX = ~0u;
constexpr uint64_t UINT64_MAX = ~0ul;

//: asc_vf_call
template <auto function, typename... Arguments>
void asc_vf_call(Arguments&&... arguments) { __VEC_SCOPE__ { function(arguments...); } }

//: min max
using std::max;
using std::min;

//: __builtin_expect likely unlikely
constexpr long __builtin_expect(long value, long) { return value; }
constexpr bool likely(bool holds) { return holds; }
constexpr bool unlikely(bool holds) { return holds; }

//: g_coreType
constexpr int32_t g_coreType = AscendC::__is_cube() ? AscendC::AIC : AscendC::AIV;

//: KernelMetaType KERNEL_TYPE_AIV_ONLY KERNEL_TYPE_AIC_ONLY KERNEL_TYPE_MIX_AIV_1_0 KERNEL_TYPE_MIX_AIC_1_0
//: KERNEL_TYPE_MIX_AIC_1_1 KERNEL_TYPE_MIX_AIC_1_2 KERNEL_TYPE_AICORE KERNEL_TYPE_VECTORCORE KERNEL_TYPE_MIX_AICORE
//: KERNEL_TYPE_MIX_VECTOR_CORE
// The last four are for other cards, and the vendor's build passes over them for this one.
enum KernelMetaType : uint8_t {
    KERNEL_TYPE_AIV_ONLY, KERNEL_TYPE_AIC_ONLY, KERNEL_TYPE_MIX_AIV_1_0, KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1, KERNEL_TYPE_MIX_AIC_1_2, KERNEL_TYPE_AICORE, KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE, KERNEL_TYPE_MIX_VECTOR_CORE
};

//: __GivenKey __tiling_key
// `TILING_KEY_IS` adds `__tiling_key` to the key, which in an `#if` is 0.
struct __GivenKey {
    uint64_t __key;
    friend constexpr __GivenKey operator+(uint64_t key, __GivenKey) { return {key}; }
    constexpr bool operator==(uint64_t key) const { return AscendC::__is_key(__key, key); }
};
constexpr __GivenKey __tiling_key = {};
