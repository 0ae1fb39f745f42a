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
