// <type_traits>: the helpers, and what kind a type is. A `_v` form does the work, as it needs no class.

//:: std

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
template <typename A, typename B> constexpr bool is_same_v = __is_same(A, B);
template <typename A, typename B> struct is_same : bool_constant<is_same_v<A, B>> {};

//: conditional conditional_t
template <bool holds, typename Then, typename Otherwise> struct conditional { using type = Then; };
template <typename Then, typename Otherwise> struct conditional<false, Then, Otherwise> { using type = Otherwise; };
template <bool holds, typename A, typename B> using conditional_t = typename conditional<holds, A, B>::type;

//: enable_if enable_if_t
template <bool holds, typename T = void> struct enable_if {};
template <typename T> struct enable_if<true, T> { using type = T; };
template <bool holds, typename T = void> using enable_if_t = typename enable_if<holds, T>::type;

//: void_t
template <typename... T> using void_t = void;

//: always_false_v
template <typename... T> constexpr bool always_false_v = false;

//: negation negation_v
template <typename B> constexpr bool negation_v = !B::value;
template <typename B> struct negation : bool_constant<negation_v<B>> {};

//: conjunction conjunction_v
template <typename... B> struct conjunction : true_type {};
template <typename B> struct conjunction<B> : B {};
template <typename B, typename... Rest>
struct conjunction<B, Rest...> : conditional_t<bool(B::value), conjunction<Rest...>, B> {};
template <typename... B> constexpr bool conjunction_v = conjunction<B...>::value;

//: disjunction disjunction_v
template <typename... B> struct disjunction : false_type {};
template <typename B> struct disjunction<B> : B {};
template <typename B, typename... Rest>
struct disjunction<B, Rest...> : conditional_t<bool(B::value), B, disjunction<Rest...>> {};
template <typename... B> constexpr bool disjunction_v = disjunction<B...>::value;

//: __among
// Adding both qualifiers to each side is cheaper than taking them off.
template <typename T, typename... Listed>
constexpr bool __among = (__is_same(const volatile T, const volatile Listed) || ...);

//: is_void is_void_v
template <typename T> constexpr bool is_void_v = __is_same(const volatile T, const volatile void);
template <typename T> struct is_void : bool_constant<is_void_v<T>> {};

//: is_null_pointer is_null_pointer_v
template <typename T> constexpr bool is_null_pointer_v = __among<T, nullptr_t>;
template <typename T> struct is_null_pointer : bool_constant<is_null_pointer_v<T>> {};

//: is_integral is_integral_v
template <typename T>
constexpr bool is_integral_v =
    __among<T, int, unsigned, long, unsigned long, short, unsigned short, signed char, unsigned char, bool, char,
            long long, unsigned long long, wchar_t, char16_t, char32_t>;
template <typename T> struct is_integral : bool_constant<is_integral_v<T>> {};

//: is_floating_point is_floating_point_v
template <typename T> constexpr bool is_floating_point_v = __among<T, float, double>;
template <typename T> struct is_floating_point : bool_constant<is_floating_point_v<T>> {};

//: is_array is_array_v
template <typename T> constexpr bool is_array_v = false;
template <typename T> constexpr bool is_array_v<T[]> = true;
template <typename T, size_t length> constexpr bool is_array_v<T[length]> = true;
template <typename T> struct is_array : bool_constant<is_array_v<T>> {};

//: is_pointer is_pointer_v
template <typename T> constexpr bool is_pointer_v = false;
template <typename T> constexpr bool is_pointer_v<T*> = true;
template <typename T> constexpr bool is_pointer_v<T* const> = true;
template <typename T> constexpr bool is_pointer_v<T* volatile> = true;
template <typename T> constexpr bool is_pointer_v<T* const volatile> = true;
template <typename T> struct is_pointer : bool_constant<is_pointer_v<T>> {};

//: is_lvalue_reference is_lvalue_reference_v
template <typename T> constexpr bool is_lvalue_reference_v = false;
template <typename T> constexpr bool is_lvalue_reference_v<T&> = true;
template <typename T> struct is_lvalue_reference : bool_constant<is_lvalue_reference_v<T>> {};

//: is_rvalue_reference is_rvalue_reference_v
template <typename T> constexpr bool is_rvalue_reference_v = false;
template <typename T> constexpr bool is_rvalue_reference_v<T&&> = true;
template <typename T> struct is_rvalue_reference : bool_constant<is_rvalue_reference_v<T>> {};

//: is_reference is_reference_v
template <typename T> constexpr bool is_reference_v = false;
template <typename T> constexpr bool is_reference_v<T&> = true;
template <typename T> constexpr bool is_reference_v<T&&> = true;
template <typename T> struct is_reference : bool_constant<is_reference_v<T>> {};

//: is_enum is_enum_v
template <typename T> constexpr bool is_enum_v = __is_enum(T);
template <typename T> struct is_enum : bool_constant<is_enum_v<T>> {};

//: is_union is_union_v
template <typename T> constexpr bool is_union_v = __is_union(T);
template <typename T> struct is_union : bool_constant<is_union_v<T>> {};

//: is_class is_class_v
template <typename T> constexpr bool is_class_v = __is_class(T);
template <typename T> struct is_class : bool_constant<is_class_v<T>> {};

//: is_function is_function_v
template <typename T> constexpr bool is_function_v = __is_function(T);
template <typename T> struct is_function : bool_constant<is_function_v<T>> {};

//: is_member_pointer is_member_pointer_v
template <typename T> constexpr bool is_member_pointer_v = __is_member_pointer(T);
template <typename T> struct is_member_pointer : bool_constant<is_member_pointer_v<T>> {};

//: is_member_object_pointer is_member_object_pointer_v
template <typename T>
constexpr bool is_member_object_pointer_v = __is_member_pointer(T) && !__is_member_function_pointer(T);
template <typename T> struct is_member_object_pointer : bool_constant<is_member_object_pointer_v<T>> {};

//: is_member_function_pointer is_member_function_pointer_v
template <typename T> constexpr bool is_member_function_pointer_v = __is_member_function_pointer(T);
template <typename T> struct is_member_function_pointer : bool_constant<is_member_function_pointer_v<T>> {};

//: is_arithmetic is_arithmetic_v
template <typename T> constexpr bool is_arithmetic_v = is_integral_v<T> || is_floating_point_v<T>;
template <typename T> struct is_arithmetic : bool_constant<is_arithmetic_v<T>> {};

//: is_fundamental is_fundamental_v
template <typename T> constexpr bool is_fundamental_v = is_arithmetic_v<T> || __among<T, void, nullptr_t>;
template <typename T> struct is_fundamental : bool_constant<is_fundamental_v<T>> {};

//: is_compound is_compound_v
template <typename T> constexpr bool is_compound_v = !is_fundamental_v<T>;
template <typename T> struct is_compound : bool_constant<is_compound_v<T>> {};

//: is_scalar is_scalar_v
template <typename T>
constexpr bool is_scalar_v = is_arithmetic_v<T> || __is_enum(T) || is_pointer_v<T> || is_null_pointer_v<T>;
template <typename T> struct is_scalar : bool_constant<is_scalar_v<T>> {};

//: is_object is_object_v
template <typename T> constexpr bool is_object_v = !__is_function(T) && !is_reference_v<T> && !is_void_v<T>;
template <typename T> struct is_object : bool_constant<is_object_v<T>> {};

//: is_const is_const_v
template <typename T> constexpr bool is_const_v = false;
template <typename T> constexpr bool is_const_v<const T> = true;
template <typename T> struct is_const : bool_constant<is_const_v<T>> {};

//: is_volatile is_volatile_v
template <typename T> constexpr bool is_volatile_v = false;
template <typename T> constexpr bool is_volatile_v<volatile T> = true;
template <typename T> struct is_volatile : bool_constant<is_volatile_v<T>> {};

//: is_signed is_signed_v
template <typename T>
constexpr bool is_signed_v =
    is_floating_point_v<T> || __among<T, int, long, short, signed char, char, long long, wchar_t>;
template <typename T> struct is_signed : bool_constant<is_signed_v<T>> {};

//: is_unsigned is_unsigned_v
template <typename T>
constexpr bool is_unsigned_v =
    __among<T, unsigned, unsigned long, unsigned short, unsigned char, bool, unsigned long long, char16_t, char32_t>;
template <typename T> struct is_unsigned : bool_constant<is_unsigned_v<T>> {};

//: is_trivial is_trivial_v
template <typename T> constexpr bool is_trivial_v = __is_trivial(T);
template <typename T> struct is_trivial : bool_constant<is_trivial_v<T>> {};

//: is_trivially_copyable is_trivially_copyable_v
template <typename T> constexpr bool is_trivially_copyable_v = __is_trivially_copyable(T);
template <typename T> struct is_trivially_copyable : bool_constant<is_trivially_copyable_v<T>> {};

//: is_standard_layout is_standard_layout_v
template <typename T> constexpr bool is_standard_layout_v = __is_standard_layout(T);
template <typename T> struct is_standard_layout : bool_constant<is_standard_layout_v<T>> {};

//: is_empty is_empty_v
template <typename T> constexpr bool is_empty_v = __is_empty(T);
template <typename T> struct is_empty : bool_constant<is_empty_v<T>> {};

//: is_polymorphic is_polymorphic_v
template <typename T> constexpr bool is_polymorphic_v = __is_polymorphic(T);
template <typename T> struct is_polymorphic : bool_constant<is_polymorphic_v<T>> {};

//: is_abstract is_abstract_v
template <typename T> constexpr bool is_abstract_v = __is_abstract(T);
template <typename T> struct is_abstract : bool_constant<is_abstract_v<T>> {};

//: is_final is_final_v
template <typename T> constexpr bool is_final_v = __is_final(T);
template <typename T> struct is_final : bool_constant<is_final_v<T>> {};

//: is_aggregate is_aggregate_v
template <typename T> constexpr bool is_aggregate_v = __is_aggregate(T);
template <typename T> struct is_aggregate : bool_constant<is_aggregate_v<T>> {};

//: has_virtual_destructor has_virtual_destructor_v
template <typename T> constexpr bool has_virtual_destructor_v = __has_virtual_destructor(T);
template <typename T> struct has_virtual_destructor : bool_constant<has_virtual_destructor_v<T>> {};

//: is_pod is_pod_v
template <typename T> constexpr bool is_pod_v = __is_trivial(T) && __is_standard_layout(T);
template <typename T> struct is_pod : bool_constant<is_pod_v<T>> {};

//: is_base_of is_base_of_v
template <typename A, typename B> constexpr bool is_base_of_v = __is_base_of(A, B);
template <typename A, typename B> struct is_base_of : bool_constant<is_base_of_v<A, B>> {};

//: alignment_of alignment_of_v
template <typename T> constexpr size_t alignment_of_v = alignof(T);
template <typename T> struct alignment_of : integral_constant<size_t, alignof(T)> {};

//: rank rank_v
template <typename T> constexpr size_t rank_v = 0;
template <typename T> constexpr size_t rank_v<T[]> = rank_v<T> + 1;
template <typename T, size_t length> constexpr size_t rank_v<T[length]> = rank_v<T> + 1;
template <typename T> struct rank : integral_constant<size_t, rank_v<T>> {};

//: extent extent_v
template <typename T, unsigned axis = 0> constexpr size_t extent_v = 0;
template <typename T, unsigned axis> constexpr size_t extent_v<T[], axis> = axis ? extent_v<T, axis - 1> : 0;
template <typename T, size_t length, unsigned axis>
constexpr size_t extent_v<T[length], axis> = axis ? extent_v<T, axis - 1> : length;
template <typename T, unsigned axis = 0> struct extent : integral_constant<size_t, extent_v<T, axis>> {};
