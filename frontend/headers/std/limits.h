// <limits>.

//:: std

//: float_round_style round_indeterminate round_toward_zero round_to_nearest round_toward_infinity round_toward_neg_infinity
enum float_round_style {
    round_indeterminate = -1, round_toward_zero, round_to_nearest, round_toward_infinity, round_toward_neg_infinity
};

//: float_denorm_style denorm_indeterminate denorm_absent denorm_present
enum float_denorm_style { denorm_indeterminate = -1, denorm_absent, denorm_present };

//: __float_limits
// A binary float, from the integer that is as wide, and the bits of its fraction. 643 / 2136 is log10(2).
template <typename T, typename Bits, int fraction>
struct __float_limits {
    static constexpr Bits __unit = (Bits)1 << fraction, __sign = (Bits)1 << (8 * sizeof(T) - 1);
    static constexpr Bits __infinity = __sign - __unit, __one = (__sign >> 1) - __unit;
    static constexpr T __of(Bits bits) { return *(const T*)&bits; }
    static constexpr bool is_specialized = true, is_signed = true, is_integer = false, is_exact = false;
    static constexpr bool is_bounded = true, is_modulo = false, is_iec559 = !__is_same(T, bfloat16_t);
    static constexpr bool has_infinity = true, has_quiet_NaN = true, has_signaling_NaN = true;
    static constexpr bool has_denorm_loss = false, traps = false, tinyness_before = false;
    static constexpr float_denorm_style has_denorm = denorm_present;
    static constexpr float_round_style round_style = round_to_nearest;
    static constexpr int radix = 2, digits = fraction + 1;
    static constexpr int digits10 = fraction * 643 / 2136, max_digits10 = digits * 643 / 2136 + 2;
    static constexpr int max_exponent = __sign >> (fraction + 1), max_exponent10 = max_exponent * 643 / 2136;
    static constexpr int min_exponent = 3 - max_exponent, min_exponent10 = (min_exponent - 1) * 643 / 2136;
    static constexpr T min() { return __of(__unit); }
    static constexpr T max() { return __of(__infinity - 1); }
    static constexpr T lowest() { return __of(__sign | (__infinity - 1)); }
    static constexpr T epsilon() { return __of(__one - fraction * __unit); }
    static constexpr T round_error() { return __of(__one - __unit); }
    static constexpr T infinity() { return __of(__infinity); }
    static constexpr T quiet_NaN() { return __of(__infinity | __unit >> 1); }
    static constexpr T signaling_NaN() { return __of(__infinity | __unit >> 2); }
    static constexpr T denorm_min() { return __of(1); }
};

//: numeric_limits
template <typename T>
struct numeric_limits {
    static constexpr bool is_specialized = is_integral_v<T>, is_signed = is_signed_v<T>;
    static constexpr bool is_integer = is_specialized, is_exact = is_specialized, is_bounded = is_specialized;
    static constexpr bool is_modulo = is_unsigned_v<T> && !__is_same(T, bool), is_iec559 = false;
    static constexpr bool has_infinity = false, has_quiet_NaN = false, has_signaling_NaN = false;
    static constexpr bool has_denorm_loss = false, traps = is_specialized, tinyness_before = false;
    static constexpr float_denorm_style has_denorm = denorm_absent;
    static constexpr float_round_style round_style = round_toward_zero;
    static constexpr int radix = is_specialized ? 2 : 0;
    static constexpr int digits = !is_specialized ? 0 : __is_same(T, bool) ? 1 : 8 * sizeof(T) - is_signed;
    static constexpr int digits10 = digits * 643 / 2136, max_digits10 = 0;
    static constexpr int max_exponent = 0, max_exponent10 = 0, min_exponent = 0, min_exponent10 = 0;
    // The standard gives `T()` for any other type, which for a small float would be a wrong result in silence.
    static constexpr T __of(unsigned long bits) {
        static_assert(is_scalar_v<T>, "this type has no limits");
        return (T)bits;
    }
    static constexpr T max() { return __of(digits ? ~0ul >> (64 - digits) : 0); }
    static constexpr T min() { return __of(is_signed ? ~0ul << digits % 64 : 0); }
    static constexpr T lowest() { return min(); }
    static constexpr T epsilon() { return __of(0); }
    static constexpr T round_error() { return __of(0); }
    static constexpr T infinity() { return __of(0); }
    static constexpr T quiet_NaN() { return __of(0); }
    static constexpr T signaling_NaN() { return __of(0); }
    static constexpr T denorm_min() { return __of(0); }
};
template <typename T> struct numeric_limits<const T> : numeric_limits<T> {};
template <typename T> struct numeric_limits<volatile T> : numeric_limits<T> {};
template <typename T> struct numeric_limits<const volatile T> : numeric_limits<T> {};
template <> struct numeric_limits<half> : __float_limits<half, uint16_t, 10> {};
template <> struct numeric_limits<bfloat16_t> : __float_limits<bfloat16_t, uint16_t, 7> {};
template <> struct numeric_limits<float> : __float_limits<float, uint32_t, 23> {};
template <> struct numeric_limits<double> : __float_limits<double, uint64_t, 52> {};
