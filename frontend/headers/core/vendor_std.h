// The vendor's own small standard library. These first names mean something else than in `std`.

//:: AscendC::Std

//: min
template <typename T, typename U> constexpr auto min(const T& a, const U& b) { return a < b ? a : b; }

//: max
template <typename T, typename U> constexpr auto max(const T& a, const U& b) { return a > b ? a : b; }

//: is_floating_point is_floating_point_v
template <typename T> constexpr bool is_floating_point_v = std::__among<T, half, float, double>;
template <typename T> struct is_floating_point : std::bool_constant<is_floating_point_v<T>> {};

//: is_integral is_integral_v
template <typename T>
struct is_integral : std::bool_constant<std::is_integral_v<T> && !std::__among<T, wchar_t, char16_t, char32_t>> {};
template <typename T, T value> struct is_integral<std::integral_constant<T, value>> : std::true_type {};
template <typename T> constexpr bool is_integral_v = is_integral<T>::value;

//: ceil_division ceil_align
template <typename T, typename U> constexpr auto ceil_division(const T& a, const U& b) { return (a + b - 1) / b; }
template <typename T, typename U> constexpr auto ceil_align(const T& a, const U& b) { return (a + b - 1) / b * b; }

//: Int
template <size_t value> using Int = std::integral_constant<size_t, value>;

//: is_tuple is_tuple_v
template <typename T> struct is_tuple : std::false_type {};
template <typename... Parts> struct is_tuple<std::tuple<Parts...>> : std::true_type {};
template <typename T> constexpr bool is_tuple_v = is_tuple<std::decay_t<T>>::value;

//: IsSame IsNotSame is_same_uncvref
template <typename T, typename U> using IsSame = std::bool_constant<std::is_same_v<T, U>>;
template <typename T, typename U> using IsNotSame = std::bool_constant<!std::is_same_v<T, U>>;
template <typename T, typename U> struct is_same_uncvref : IsSame<std::remove_cvref_t<T>, std::remove_cvref_t<U>> {};

//: is_one_of is_one_of_v
template <typename T, typename... Others> constexpr bool is_one_of_v = (std::is_same_v<T, Others> || ...);
template <typename T, typename... Others> struct is_one_of : std::bool_constant<is_one_of_v<T, Others...>> {};

//: is_one_of_value is_one_of_value_v
template <typename T, T value, T... others> constexpr bool is_one_of_value_v = ((value == others) || ...);
template <typename T, T value, T... others>
struct is_one_of_value : std::bool_constant<is_one_of_value_v<T, value, others...>> {};

//: __has_value is_constant
template <auto wanted, typename T> struct __has_value : std::false_type {};
template <auto wanted, typename T, T value>
struct __has_value<wanted, std::integral_constant<T, value>> : std::bool_constant<value == wanted> {};
template <auto wanted, typename T> struct is_constant : __has_value<wanted, std::remove_cvref_t<T>> {};

//: forward_as_tuple
template <typename... Parts> constexpr std::tuple<Parts&&...> forward_as_tuple(Parts&&... parts) {
    return std::tuple<Parts&&...>(std::forward<Parts>(parts)...);
}

// The rest mean the same.
//: integral_constant bool_constant true_type false_type
using std::integral_constant; using std::bool_constant; using std::true_type; using std::false_type;
//: always_false_v
using std::always_false_v;
//: conditional conditional_t
using std::conditional; using std::conditional_t;
//: enable_if enable_if_t
using std::enable_if; using std::enable_if_t;
//: decay decay_t
using std::decay; using std::decay_t;
//: add_const add_const_t
using std::add_const; using std::add_const_t;
//: add_volatile add_volatile_t
using std::add_volatile; using std::add_volatile_t;
//: add_cv add_cv_t
using std::add_cv; using std::add_cv_t;
//: add_pointer add_pointer_t
using std::add_pointer; using std::add_pointer_t;
//: add_lvalue_reference add_lvalue_reference_t
using std::add_lvalue_reference; using std::add_lvalue_reference_t;
//: add_rvalue_reference add_rvalue_reference_t
using std::add_rvalue_reference; using std::add_rvalue_reference_t;
//: remove_const remove_const_t
using std::remove_const; using std::remove_const_t;
//: remove_volatile remove_volatile_t
using std::remove_volatile; using std::remove_volatile_t;
//: remove_cv remove_cv_t
using std::remove_cv; using std::remove_cv_t;
//: remove_cvref remove_cvref_t
using std::remove_cvref; using std::remove_cvref_t;
//: remove_extent remove_extent_t
using std::remove_extent; using std::remove_extent_t;
//: remove_pointer remove_pointer_t
using std::remove_pointer; using std::remove_pointer_t;
//: remove_reference remove_reference_t
using std::remove_reference; using std::remove_reference_t;
//: tuple_element tuple_element_t
using std::tuple_element; using std::tuple_element_t;
//: is_same is_same_v
using std::is_same; using std::is_same_v;
//: is_array is_array_v
using std::is_array; using std::is_array_v;
//: is_base_of is_base_of_v
using std::is_base_of; using std::is_base_of_v;
//: is_class is_class_v
using std::is_class; using std::is_class_v;
//: is_const is_const_v
using std::is_const; using std::is_const_v;
//: is_convertible is_convertible_v
using std::is_convertible; using std::is_convertible_v;
//: is_function is_function_v
using std::is_function; using std::is_function_v;
//: is_pointer is_pointer_v
using std::is_pointer; using std::is_pointer_v;
//: is_reference is_reference_v
using std::is_reference; using std::is_reference_v;
//: is_lvalue_reference is_lvalue_reference_v
using std::is_lvalue_reference; using std::is_lvalue_reference_v;
//: is_rvalue_reference is_rvalue_reference_v
using std::is_rvalue_reference; using std::is_rvalue_reference_v;
//: is_union is_union_v
using std::is_union; using std::is_union_v;
//: is_void is_void_v
using std::is_void; using std::is_void_v;
//: tuple_size tuple_size_v
using std::tuple_size; using std::tuple_size_v;
//: declval
using std::declval;
//: move
using std::move;
//: forward
using std::forward;
//: index_sequence
using std::index_sequence;
//: make_index_sequence
using std::make_index_sequence;
//: tuple
using std::tuple;
//: make_tuple
using std::make_tuple;
//: tie
using std::tie;
//: ignore
using std::ignore;
//: get
using std::get;
