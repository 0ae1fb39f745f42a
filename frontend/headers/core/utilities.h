// The vendor's general traits and helpers.

//:: AscendC

//: __ComplexOf Complex
template <typename Part> struct __ComplexOf {
    static_assert(SupportType<Part, half, float>(), "`Complex` takes half or float");
    using Type = std::conditional_t<sizeof(Part) == 2, complex32, complex64>;
};
template <typename Part> using Complex = typename __ComplexOf<Part>::Type;

//: ConstCeil
constexpr uint32_t ConstCeil(uint32_t a, uint32_t b) { return DivCeil(a, b); }

//: SupportBytes
template <typename T, int... sizes> constexpr bool SupportBytes() { return ((sizeof(T) == sizes) || ...); }

//: SupportEnum
template <auto value, auto... listed> constexpr bool SupportEnum() { return ((value == listed) || ...); }

//: __Primitive PrimT
// The element of a tensor, whose argument may be a `TensorTrait`.
template <typename T, typename = void> struct __Primitive { using type = std::remove_cv_t<T>; };
template <typename T> struct __Primitive<T, std::void_t<typename T::LiteType>> { using type = typename T::LiteType; };
template <typename T> using PrimT = typename __Primitive<T>::type;

//: BoolInst TrueType FalseType
template <bool holds> struct BoolInst {
    using Type = BoolInst;
    static constexpr bool value = holds;
};
using TrueType = BoolInst<true>;
using FalseType = BoolInst<false>;

//: Tuple
template <typename...> struct Tuple {};

//: ConditionalMulti
template <bool outer, bool inner, typename A, typename B, typename C, typename D>
using ConditionalMulti = Conditional<outer, std::conditional_t<inner, A, B>, std::conditional_t<inner, C, D>>;

//: IsHalfByteDataType SizeOfBits
template <typename T> constexpr bool IsHalfByteDataType() {
    return SupportType<T, int4b_t, fp4x2_e2m1_t, fp4x2_e1m2_t>();
}
template <typename T> struct SizeOfBits {
    static constexpr uint32_t value = IsHalfByteDataType<T>() ? 4 : sizeof(T) * 8;
};

//: GetPadValueType
template <typename T> struct GetPadValueType {
    using Type = std::conditional_t<
        SupportType<T, fp8_e5m2_t, fp8_e4m3fn_t, fp8_e8m0_t, hifloat8_t, fp4x2_e1m2_t, fp4x2_e2m1_t>(), uint8_t, T>;
};

//: CalculatesShiftedBit
constexpr uint8_t CalculatesShiftedBit(uint32_t length) { return 63 - clz(length | 1); }

//: NotNumUnion HalfUnion
union NotNumUnion { float f; uint32_t i; };
union HalfUnion { half f; uint16_t i; };

//: GetScalarBitcodeToHalf
template <typename T> constexpr half GetScalarBitcodeToHalf(T bits) { return GetScalarBitcodeValue<T, half>(bits); }

//: Nop
template <int = 1> void Nop() {}

//: EngineType Async
enum class EngineType : int32_t { AIC = 1, AIV = 2 };
template <EngineType engine, auto function, typename... Arguments> void Async(Arguments... arguments) {
    if constexpr (__is_cube() == (engine == EngineType::AIC)) function(arguments...);
}

//: IntriInfo AscendCUtils
struct IntriInfo { uint32_t c0Count = 0, repeat = 0, repeatRounding = 0, repeatRemaining = 0, tail = 0; };
struct AscendCUtils {
    static int32_t GetBitSize(int32_t bytes) { return bytes * 8; }
    static int32_t GetC0Size() { return 32; }
    static int32_t GetC0Count(int32_t bytes) { return 32 / bytes; }
    static int32_t GetDefaultBlockNum() { return 8; }
    template <typename T, bool sets = true> static void SetMask(const uint64_t& high, const uint64_t& low) {
        if constexpr (sets) SetVectorMask<T>(high, low);
    }
    // A whole repeat sets every bit, unless it has 64 lanes.
    template <typename T, bool sets = true> static void SetMask(int32_t count) {
        if constexpr (sets) SetVectorMask<T>(count != 64 && count == 2048 / SizeOfBits<T>::value ? 128 : count);
    }
    template <typename> static void SetMaskCount() { AscendC::SetMaskCount(); }
    template <typename> static void SetMaskNorm() { AscendC::SetMaskNorm(); }
    template <bool sets = true> static void ResetMask() {
        if constexpr (sets) AscendC::ResetMask();
    }
    static void SetOverflow(uint64_t keeps_infinity) { SetCtrlSpr<48, 48>(keeps_infinity == 1); }
    template <bool is_int4 = false> static IntriInfo CalIntriInfo(uint32_t bytes, uint32_t count, uint32_t blocks = 8) {
        uint32_t per_block = is_int4 ? 64 : 32 / bytes, repeats = count / (blocks * per_block);
        return {per_block, repeats, repeats / 255, repeats % 255, count % (blocks * per_block)};
    }
    template <typename T> static __ubuf__ T* GetTemporaryBufferAddr(int32_t offset, int32_t count) {
        return (__ubuf__ T*)__temporary(offset, count * sizeof(T));
    }
    template <typename T> static void FreeTemporaryBuffer(__ubuf__ T*) {}
};

//:: AscendC::TypeUtils

//: IsInnerDefaultType
template <typename... Types> constexpr bool IsInnerDefaultType() {
    return (SupportType<Types, bool, uint8_t, int8_t, uint16_t, int16_t, uint32_t, int32_t, uint64_t, int64_t, half,
        bfloat16_t, float, double, fp8_e5m2_t, fp8_e4m3fn_t, fp8_e8m0_t, complex32, complex64>() && ...);
}

//: IsLocalTensor __is_of_numbers IsLocalTensorType
template <typename T> struct IsLocalTensor : FalseType {};
template <typename T> struct IsLocalTensor<LocalTensor<T>> : TrueType {};
template <typename T> constexpr bool __is_of_numbers = false;
template <typename T> constexpr bool __is_of_numbers<LocalTensor<T>> = IsInnerDefaultType<PrimT<T>>();
template <typename... Types> constexpr bool IsLocalTensorType() { return (__is_of_numbers<Types> && ...); }
