//:: AscendC

//: VECTOR_REG_WIDTH ONE_BLK_SIZE GetVecLen GetDataBlockSizeInBytes
constexpr uint32_t VECTOR_REG_WIDTH = 256;
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr uint32_t GetVecLen() { return 256; }
constexpr int16_t GetDataBlockSizeInBytes() { return 32; }

//: ONE_BLOCK_SIZE ONE_REPEAT_BYTE_SIZE BLOCK_CUBE
constexpr uint32_t ONE_BLOCK_SIZE = 32;
constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256, BLOCK_CUBE = 16;

//: SpecialPurposeReg
enum class SpecialPurposeReg { AR };

//: VF_CALL
template <auto function, typename... Arguments>
void VF_CALL(Arguments&&... arguments) { __VEC_SCOPE__ { function(arguments...); } }

//: IsSameType
template <typename A, typename B> using IsSameType = std::is_same<A, B>;

//: Conditional
template <bool holds, typename A, typename B> using Conditional = std::conditional<holds, A, B>;

//: SupportType
template <typename T, typename... Listed>
constexpr bool SupportType() { return (std::is_same_v<T, Listed> || ...); }

//: CeilDivision
constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b == 0 ? 0 : (a + b - 1) / b; }

//: DivCeil Ceil AlignUp
constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }

//: RoundMode
enum class RoundMode : uint8_t {
    CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD, CAST_HYBRID, CAST_EVEN, CAST_ZERO,
    UNKNOWN = 0xFF
};

//: CMPMODE
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };

//: ReduceType
enum class ReduceType { NONE = -1, SUM, MAX, MIN };

//: ExpAlgo
enum class ExpAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };

//: LnAlgo
enum class LnAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };

//: LogAlgo
enum class LogAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };

//: Log2Algo
enum class Log2Algo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };

//: Log10Algo
enum class Log10Algo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };

//: DivAlgo
enum class DivAlgo {
    INTRINSIC, DIFF_COMPENSATION, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE,
    PRECISION_1ULP_FTZ_FALSE
};

//: SqrtAlgo
enum class SqrtAlgo {
    INTRINSIC, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE
};

//: SaturationMode __saturation_bit SetSaturationFlag GetSaturationFlag
enum class SaturationMode : uint8_t { FLOAT, FLOAT8, INT, CAST };
template <SaturationMode mode>
constexpr int8_t __saturation_bit =
    mode == SaturationMode::FLOAT ? 48 : mode == SaturationMode::FLOAT8 ? 50 : mode == SaturationMode::INT ? 53 : 59;
// Only the integers' bit is set to saturate. The others are cleared.
template <SaturationMode mode>
void SetSaturationFlag(bool on) {
    SetCtrlSpr<__saturation_bit<mode>, __saturation_bit<mode>>(on == (mode == SaturationMode::INT));
}
template <SaturationMode mode>
bool GetSaturationFlag() {
    return GetCtrlSpr<__saturation_bit<mode>, __saturation_bit<mode>>() == (mode == SaturationMode::INT);
}

//: OverrideStrategy SetSaturationStrategy GetSaturationStrategy
enum class OverrideStrategy : uint8_t { USE_API, USE_GLOBAL };
template <OverrideStrategy strategy>
void SetSaturationStrategy() { SetCtrlSpr<60, 60>(strategy == OverrideStrategy::USE_GLOBAL); }
OverrideStrategy GetSaturationStrategy() { return (OverrideStrategy)GetCtrlSpr<60, 60>(); }

//: GetScalarBitcodeValue
template <typename T, typename U> constexpr U GetScalarBitcodeValue(T bits) { return *(const U*)&bits; }
template <typename T> constexpr uint64_t GetScalarBitcodeValue(T bits) {
    if constexpr (sizeof(T) == 1) return *(const uint8_t*)&bits;
    else if constexpr (sizeof(T) == 2) return *(const uint16_t*)&bits;
    else if constexpr (sizeof(T) == 4) return *(const uint32_t*)&bits;
    else return *(const uint64_t*)&bits;
}

//: NumericLimits
template <typename T>
struct NumericLimits {
    using __limits = std::numeric_limits<T>;
    static constexpr T __of_any(T value) {
        static_assert(SupportType<T, uint8_t, int8_t, uint16_t, int16_t, uint32_t, int32_t, half, bfloat16_t, float>(),
            "this needs an integer of up to 32 bits, half, bfloat16_t or float");
        return value;
    }
    static constexpr T __of_float(T value) {
        static_assert(SupportType<T, half, bfloat16_t, float>(), "this needs a float type");
        return value;
    }
    static constexpr T Max() { return __of_any(__limits::max()); }
    static constexpr T Min() { return __of_any(__limits::min()); }
    static constexpr T Lowest() { return __of_any(__limits::lowest()); }
    static constexpr T Infinity() { return __of_float(__limits::infinity()); }
    static constexpr T NegativeInfinity() { return -Infinity(); }
    static constexpr T QuietNaN() { return __of_float(__limits::quiet_NaN()); }
    static constexpr T __of_bits(__Bits<T> bits) { return __of_float(GetScalarBitcodeValue<__Bits<T>, T>(bits)); }
    static constexpr T SignalingNaN() {
        return __of_bits(sizeof(T) == 4 ? 0x7FA00000 : std::is_same_v<T, half> ? 0x7D00 : 0x7FA0);
    }
    static constexpr T DeNormMin() { return __of_bits(1); }

    static void Max(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, Max(), count); }
    static void Min(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, Min(), count); }
    static void Lowest(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, Lowest(), count); }
    static void Infinity(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, Infinity(), count); }
    static void NegativeInfinity(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, -Infinity(), count); }
    static void QuietNaN(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, QuietNaN(), count); }
    static void SignalingNaN(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, SignalingNaN(), count); }
    static void DeNormMin(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, DeNormMin(), count); }
};
