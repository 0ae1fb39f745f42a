//: size_t int8_t uint8_t int16_t uint16_t int32_t uint32_t int64_t uint64_t
using ::size_t;
using ::int8_t;
using ::uint8_t;
using ::int16_t;
using ::uint16_t;
using ::int32_t;
using ::uint32_t;
using ::int64_t;
using ::uint64_t;

//: integral_constant bool_constant true_type false_type
template <typename T, T constant>
struct integral_constant {
    using value_type = T;
    using type = integral_constant;
    static constexpr T value = constant;
    constexpr operator T() const { return constant; }
    constexpr T operator()() const { return constant; }
};
template <bool holds> using bool_constant = integral_constant<bool, holds>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

//: is_same is_same_v
template <typename A, typename B> constexpr bool is_same_v = false;
template <typename A> constexpr bool is_same_v<A, A> = true;
template <typename A, typename B> struct is_same : bool_constant<is_same_v<A, B>> {};

//: conditional conditional_t
template <bool holds, typename Then, typename Otherwise> struct conditional { using type = Then; };
template <typename Then, typename Otherwise> struct conditional<false, Then, Otherwise> { using type = Otherwise; };
template <bool holds, typename A, typename B> using conditional_t = typename conditional<holds, A, B>::type;

//: enable_if enable_if_t
template <bool holds, typename T = void> struct enable_if {};
template <typename T> struct enable_if<true, T> { using type = T; };
template <bool holds, typename T = void> using enable_if_t = typename enable_if<holds, T>::type;

//: negation negation_v
template <typename B> constexpr bool negation_v = !B::value;
template <typename B> struct negation : bool_constant<negation_v<B>> {};

//: remove_const remove_const_t remove_cv remove_cv_t
template <typename T> struct remove_const { using type = T; };
template <typename T> struct remove_const<const T> { using type = T; };
template <typename T> using remove_const_t = typename remove_const<T>::type;
template <typename T> using remove_cv = remove_const<T>;
template <typename T> using remove_cv_t = remove_const_t<T>;

//: remove_reference remove_reference_t
template <typename T> struct remove_reference { using type = T; };
template <typename T> struct remove_reference<T&> { using type = T; };
template <typename T> struct remove_reference<T&&> { using type = T; };
template <typename T> using remove_reference_t = typename remove_reference<T>::type;

//: is_integral is_integral_v
template <typename T>
constexpr bool is_integral_v = AscendC::SupportType<remove_const_t<T>, bool, int8_t, uint8_t, int16_t, uint16_t,
                                                    int32_t, uint32_t, int64_t, uint64_t>();
template <typename T> struct is_integral : bool_constant<is_integral_v<T>> {};

//: is_floating_point is_floating_point_v
template <typename T> constexpr bool is_floating_point_v = AscendC::SupportType<remove_const_t<T>, float, double>();
template <typename T> struct is_floating_point : bool_constant<is_floating_point_v<T>> {};

//: is_signed is_signed_v is_unsigned is_unsigned_v
template <typename T>
constexpr bool is_signed_v = AscendC::SupportType<remove_const_t<T>, int8_t, int16_t, int32_t, int64_t, float, double>();
template <typename T> constexpr bool is_unsigned_v = is_integral_v<T> && !is_signed_v<T>;
template <typename T> struct is_signed : bool_constant<is_signed_v<T>> {};
template <typename T> struct is_unsigned : bool_constant<is_unsigned_v<T>> {};

//: remove_cvref remove_cvref_t
template <typename T> using remove_cvref = remove_const<remove_reference_t<T>>;
template <typename T> using remove_cvref_t = typename remove_cvref<T>::type;

//: always_false_v
template <typename... T> constexpr bool always_false_v = false;

//: conjunction conjunction_v disjunction disjunction_v
template <typename... B> constexpr bool conjunction_v = (B::value && ...);
template <typename... B> constexpr bool disjunction_v = (B::value || ...);
template <typename... B> struct conjunction : bool_constant<conjunction_v<B...>> {};
template <typename... B> struct disjunction : bool_constant<disjunction_v<B...>> {};

//: __float_limits numeric_limits
// A binary float, from the integer that is as wide, and the bits of its fraction.
template <typename T, typename Bits, int fraction>
struct __float_limits {
    static constexpr Bits __unit = (Bits)1 << fraction, __sign = (Bits)1 << (8 * sizeof(T) - 1);
    static constexpr Bits __infinity = __sign - __unit, __one = (__sign >> 1) - __unit;
    static constexpr T __of(Bits bits) { return *(const T*)&bits; }
    static constexpr bool is_signed = true, is_integer = false, has_infinity = true, has_quiet_NaN = true;
    static constexpr int digits = fraction + 1;
    static constexpr T min() { return __of(__unit); }
    static constexpr T max() { return __of(__infinity - 1); }
    static constexpr T lowest() { return __of(__sign | __infinity - 1); }
    static constexpr T epsilon() { return __of(__one - fraction * __unit); }
    static constexpr T infinity() { return __of(__infinity); }
    static constexpr T quiet_NaN() { return __of(__infinity | __unit >> 1); }
    static constexpr T denorm_min() { return __of(1); }
};
template <typename T>
struct numeric_limits {
    static_assert(is_integral_v<T>, "this type has no limits");
    static constexpr bool is_signed = is_signed_v<T>, is_integer = true, has_infinity = false, has_quiet_NaN = false;
    static constexpr int digits = is_same_v<T, bool> ? 1 : 8 * sizeof(T) - is_signed;
    static constexpr T max() { return (T)(~0ul >> (64 - digits)); }
    static constexpr T min() { return is_signed ? -max() - 1 : 0; }
    static constexpr T lowest() { return min(); }
    static constexpr T epsilon() { return 0; }
    static constexpr T infinity() { return 0; }
    static constexpr T quiet_NaN() { return 0; }
    static constexpr T denorm_min() { return 0; }
};
template <typename T> struct numeric_limits<const T> : numeric_limits<T> {};
template <> struct numeric_limits<half> : __float_limits<half, uint16_t, 10> {};
template <> struct numeric_limits<bfloat16_t> : __float_limits<bfloat16_t, uint16_t, 7> {};
template <> struct numeric_limits<float> : __float_limits<float, uint32_t, 23> {};
template <> struct numeric_limits<double> : __float_limits<double, uint64_t, 52> {};
