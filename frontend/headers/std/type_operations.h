// <type_traits>: what can be done with a type.

//:: std

//: is_constructible is_constructible_v
template <typename T, typename... Arguments> constexpr bool is_constructible_v = __is_constructible(T, Arguments...);
template <typename T, typename... Arguments>
struct is_constructible : bool_constant<is_constructible_v<T, Arguments...>> {};

//: is_default_constructible is_default_constructible_v
template <typename T> constexpr bool is_default_constructible_v = __is_constructible(T);
template <typename T> struct is_default_constructible : bool_constant<is_default_constructible_v<T>> {};

//: is_copy_constructible is_copy_constructible_v
template <typename T> constexpr bool is_copy_constructible_v = __is_constructible(T, add_lvalue_reference_t<const T>);
template <typename T> struct is_copy_constructible : bool_constant<is_copy_constructible_v<T>> {};

//: is_move_constructible is_move_constructible_v
template <typename T> constexpr bool is_move_constructible_v = __is_constructible(T, add_rvalue_reference_t<T>);
template <typename T> struct is_move_constructible : bool_constant<is_move_constructible_v<T>> {};

//: is_assignable is_assignable_v
template <typename A, typename B> constexpr bool is_assignable_v = __is_assignable(A, B);
template <typename A, typename B> struct is_assignable : bool_constant<is_assignable_v<A, B>> {};

//: is_copy_assignable is_copy_assignable_v
template <typename T>
constexpr bool is_copy_assignable_v = __is_assignable(add_lvalue_reference_t<T>, add_lvalue_reference_t<const T>);
template <typename T> struct is_copy_assignable : bool_constant<is_copy_assignable_v<T>> {};

//: is_move_assignable is_move_assignable_v
template <typename T>
constexpr bool is_move_assignable_v = __is_assignable(add_lvalue_reference_t<T>, add_rvalue_reference_t<T>);
template <typename T> struct is_move_assignable : bool_constant<is_move_assignable_v<T>> {};

//: is_trivially_constructible is_trivially_constructible_v
template <typename T, typename... Arguments>
constexpr bool is_trivially_constructible_v = __is_trivially_constructible(T, Arguments...);
template <typename T, typename... Arguments>
struct is_trivially_constructible : bool_constant<is_trivially_constructible_v<T, Arguments...>> {};

//: is_trivially_default_constructible is_trivially_default_constructible_v
template <typename T> constexpr bool is_trivially_default_constructible_v = __is_trivially_constructible(T);
template <typename T>
struct is_trivially_default_constructible : bool_constant<is_trivially_default_constructible_v<T>> {};

//: is_trivially_copy_constructible is_trivially_copy_constructible_v
template <typename T>
constexpr bool is_trivially_copy_constructible_v = __is_trivially_constructible(T, add_lvalue_reference_t<const T>);
template <typename T> struct is_trivially_copy_constructible : bool_constant<is_trivially_copy_constructible_v<T>> {};

//: is_trivially_move_constructible is_trivially_move_constructible_v
template <typename T>
constexpr bool is_trivially_move_constructible_v = __is_trivially_constructible(T, add_rvalue_reference_t<T>);
template <typename T> struct is_trivially_move_constructible : bool_constant<is_trivially_move_constructible_v<T>> {};

//: is_trivially_assignable is_trivially_assignable_v
template <typename A, typename B> constexpr bool is_trivially_assignable_v = __is_trivially_assignable(A, B);
template <typename A, typename B> struct is_trivially_assignable : bool_constant<is_trivially_assignable_v<A, B>> {};

//: is_trivially_copy_assignable is_trivially_copy_assignable_v
template <typename T>
constexpr bool is_trivially_copy_assignable_v =
    __is_trivially_assignable(add_lvalue_reference_t<T>, add_lvalue_reference_t<const T>);
template <typename T> struct is_trivially_copy_assignable : bool_constant<is_trivially_copy_assignable_v<T>> {};

//: is_trivially_move_assignable is_trivially_move_assignable_v
template <typename T>
constexpr bool is_trivially_move_assignable_v =
    __is_trivially_assignable(add_lvalue_reference_t<T>, add_rvalue_reference_t<T>);
template <typename T> struct is_trivially_move_assignable : bool_constant<is_trivially_move_assignable_v<T>> {};

//: __destroys __has_destructor is_destructible is_destructible_v
template <typename T, typename = void> constexpr bool __destroys = is_object_v<T> || is_reference_v<T>;
template <typename T, typename = void> constexpr bool __has_destructor = false;
template <typename T> constexpr bool __has_destructor<T, decltype(std::declval<T&>().~T())> = true;
template <typename T>
constexpr bool __destroys<T, enable_if_t<__is_class(T) || __is_union(T)>> = __has_destructor<T>;
template <typename T> constexpr bool is_destructible_v = __destroys<remove_all_extents_t<T>>;
template <typename T> constexpr bool is_destructible_v<T[]> = false;
template <typename T> struct is_destructible : bool_constant<is_destructible_v<T>> {};

//: is_trivially_destructible is_trivially_destructible_v
template <typename T> constexpr bool is_trivially_destructible_v = is_destructible_v<T> && __has_trivial_destructor(T);
template <typename T> struct is_trivially_destructible : bool_constant<is_trivially_destructible_v<T>> {};

//: __take __passes is_convertible is_convertible_v
template <typename T> void __take(T);
template <typename A, typename B, typename = void> constexpr bool __passes = is_void_v<A> && is_void_v<B>;
template <typename A, typename B> constexpr bool __passes<A, B, decltype(std::__take<B>(std::declval<A>()))> = true;
template <typename A, typename B>
constexpr bool is_convertible_v = __passes<A, B> && !is_array_v<B> && !__is_function(B);
template <typename A, typename B> struct is_convertible : bool_constant<is_convertible_v<A, B>> {};

//: __call
template <typename Void, typename F, typename... Arguments>
struct __call {
    static constexpr bool __compiles = false;
    template <typename Result> static constexpr bool __gives = false;
};
template <typename F, typename... Arguments>
struct __call<void_t<decltype(std::declval<F>()(std::declval<Arguments>()...))>, F, Arguments...> {
    using type = decltype(std::declval<F>()(std::declval<Arguments>()...));
    static constexpr bool __compiles = true;
    template <typename Result> static constexpr bool __gives = is_void_v<Result> || is_convertible_v<type, Result>;
};

//: invoke_result invoke_result_t
template <typename F, typename... Arguments> struct invoke_result : __call<void, F, Arguments...> {};
template <typename F, typename... Arguments> using invoke_result_t = typename __call<void, F, Arguments...>::type;

//: result_of result_of_t
template <typename Call> struct result_of;
template <typename F, typename... Arguments> struct result_of<F(Arguments...)> : __call<void, F, Arguments...> {};
template <typename Call> using result_of_t = typename result_of<Call>::type;

//: is_invocable is_invocable_v
template <typename F, typename... Arguments> constexpr bool is_invocable_v = __call<void, F, Arguments...>::__compiles;
template <typename F, typename... Arguments> struct is_invocable : bool_constant<is_invocable_v<F, Arguments...>> {};

//: is_invocable_r is_invocable_r_v
template <typename Result, typename F, typename... Arguments>
constexpr bool is_invocable_r_v = __call<void, F, Arguments...>::template __gives<Result>;
template <typename Result, typename F, typename... Arguments>
struct is_invocable_r : bool_constant<is_invocable_r_v<Result, F, Arguments...>> {};

//: __swaps is_swappable_with is_swappable_with_v
template <typename A, typename B, typename = void> constexpr bool __swaps = false;
template <typename A, typename B>
constexpr bool __swaps<A, B, void_t<decltype(swap(std::declval<A>(), std::declval<B>()))>> = true;
template <typename A, typename B> constexpr bool is_swappable_with_v = __swaps<A, B> && __swaps<B, A>;
template <typename A, typename B> struct is_swappable_with : bool_constant<is_swappable_with_v<A, B>> {};

//: is_swappable is_swappable_v
template <typename T>
constexpr bool is_swappable_v = is_swappable_with_v<add_lvalue_reference_t<T>, add_lvalue_reference_t<T>>;
template <typename T> struct is_swappable : bool_constant<is_swappable_v<T>> {};
