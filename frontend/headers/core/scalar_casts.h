// Conversions of one number.

//:: AscendC

//: __round_to_int32
// It saturates, and NaN becomes 0.
template <RoundMode mode> int32_t __round_to_int32(float x) {
    if (!(x > -0x1p31f && x < 0x1p31f)) return x > 0 ? INT32_MAX : x < 0 ? INT32_MIN : 0;
    const int32_t whole = x, away = x < 0 ? whole - 1 : whole + 1;
    const float rest = x < 0 ? whole - x : x - whole;
    if constexpr (mode == RoundMode::CAST_RINT) return rest > 0.5f || rest == 0.5f && whole & 1 ? away : whole;
    else if constexpr (mode == RoundMode::CAST_ROUND) return rest >= 0.5f ? away : whole;
    else return rest > 0 && (x < 0) == (mode == RoundMode::CAST_FLOOR) ? away : whole;
}

//: __round_to_odd
half __round_to_odd(float x) {
    const half nearest = x;
    const float back = nearest;
    if (back == x || x != x) return nearest;
    const bool is_beyond = x < 0 ? back < x : back > x;
    return GetScalarBitcodeValue<uint16_t, half>(__bits(nearest) - is_beyond | 1);
}

//* Cast ScalarCast
template <typename T, typename U, RoundMode mode> U $(T value) {
    static_assert(sizeof(U) == 2 || sizeof(U) == 4, "`$` of a scalar gives half or int32_t");
    // For the rest, the vendor's call gives 0.
    __require(SupportType<U, half>() ? mode == RoundMode::CAST_ODD
        : SupportType<U, int32_t>() && mode >= RoundMode::CAST_RINT && mode <= RoundMode::CAST_ROUND,
        "`$` of a scalar gives half by CAST_ODD, or int32_t by CAST_RINT, CAST_FLOOR, CAST_CEIL or CAST_ROUND");
    if constexpr (SupportType<U, half>()) return __round_to_odd(value);
    else return __round_to_int32<mode>(value);
}

//* Cast ToBfloat16
bfloat16_t $(const float& value) {
    const uint32_t bits = __bits(value), nearest = bits + 0x7FFF + (bits >> 16 & 1) >> 16;
    return GetScalarBitcodeValue<uint16_t, bfloat16_t>(value == value ? nearest : 0x7FFF);
}

//: __widen_hifloat8 __widen_small_float
// After the sign, a prefix says how many bits the exponent has. It is a sign and a magnitude with a hidden one.
constexpr uint32_t __widen_hifloat8(uint32_t code) {
    const uint32_t sign = code >> 7 << 31, size = code & 0x7F;
    if (size == 0) return sign ? 0x7FFFFFFF : 0;
    if (size == 0x6F) return sign | 0x7F800000;
    if (size < 8) return sign | size - 23 + 127 << 23;
    const uint32_t width = size >= 0x20 ? (size >> 5) + 1 : size >> 4, fraction = width < 3 ? 3 : 5 - width;
    const uint32_t lead = 1 << width >> 1, field = size >> fraction & (1 << width) - 1, magnitude = field | lead;
    const uint32_t exponent = field & lead ? 127 - magnitude : 127 + magnitude;
    return sign | exponent << 23 | (size & (1 << fraction) - 1) << 23 - fraction;
}
// A finite number with a sign, then `exponent` and `fraction` bits.
constexpr float __widen_small_float(uint32_t code, uint32_t exponent, uint32_t fraction, uint32_t bias) {
    const uint32_t scale = code >> fraction & (1 << exponent) - 1, digits = code & (1 << fraction) - 1;
    const uint32_t unit = (code >> exponent + fraction & 1) << 31 | (scale ? scale : 1) + 127 - bias - fraction << 23;
    return (float)(scale ? digits | 1 << fraction : digits) * GetScalarBitcodeValue<uint32_t, float>(unit);
}

//: ToFloat
template <typename T> constexpr float ToFloat(T value) {
    static_assert(SupportType<T, bfloat16_t, hifloat8_t, fp8_e5m2_t, fp8_e4m3fn_t, fp4x2_e1m2_t, fp4x2_e2m1_t>(),
        "`ToFloat`, and `Cast` of a scalar to float, take bfloat16_t, hifloat8_t, or a float of 8 or 4 bits");
    const uint32_t code = GetScalarBitcodeValue<T, __Bits<T>>(value), size = code & 0x7F;
    uint32_t bits = 0x7FFFFFFF;
    if constexpr (SupportType<T, bfloat16_t>()) bits = code << 16;
    else if constexpr (SupportType<T, hifloat8_t>()) bits = __widen_hifloat8(code);
    else if constexpr (SupportType<T, fp4x2_e2m1_t>()) return __widen_small_float(code, 2, 1, 1);
    else if constexpr (SupportType<T, fp4x2_e1m2_t>()) return __widen_small_float(code, 1, 2, 1);
    else if constexpr (SupportType<T, fp8_e4m3fn_t>()) { if (size < 0x7F) return __widen_small_float(code, 4, 3, 7); }
    else if (size < 0x7C) return __widen_small_float(code, 5, 2, 15);
    else if (size == 0x7C) bits = code >> 7 << 31 | 0x7F800000;
    return GetScalarBitcodeValue<uint32_t, float>(bits);
}

//: Cast
template <typename T, typename U = float, typename = std::enable_if_t<
    SupportType<T, bfloat16_t, hifloat8_t, fp8_e5m2_t, fp8_e4m3fn_t, fp4x2_e1m2_t, fp4x2_e2m1_t>()>>
constexpr U Cast(T value) {
    static_assert(SupportType<U, float>(), "`Cast` widens a scalar only to float");
    return ToFloat(value);
}
