// <type_traits>: types that are made from others.

//:: std

//: remove_const remove_const_t
template <typename T> struct remove_const { using type = T; };
template <typename T> struct remove_const<const T> { using type = T; };
template <typename T> using remove_const_t = typename remove_const<T>::type;

//: remove_volatile remove_volatile_t
template <typename T> struct remove_volatile { using type = T; };
template <typename T> struct remove_volatile<volatile T> { using type = T; };
template <typename T> using remove_volatile_t = typename remove_volatile<T>::type;

//: remove_cv remove_cv_t
template <typename T> struct remove_cv { using type = T; };
template <typename T> struct remove_cv<const T> { using type = T; };
template <typename T> struct remove_cv<volatile T> { using type = T; };
template <typename T> struct remove_cv<const volatile T> { using type = T; };
template <typename T> using remove_cv_t = typename remove_cv<T>::type;

//: add_const add_const_t
template <typename T> struct add_const { using type = const T; };
template <typename T> using add_const_t = typename add_const<T>::type;

//: add_volatile add_volatile_t
template <typename T> struct add_volatile { using type = volatile T; };
template <typename T> using add_volatile_t = typename add_volatile<T>::type;

//: add_cv add_cv_t
template <typename T> struct add_cv { using type = const volatile T; };
template <typename T> using add_cv_t = typename add_cv<T>::type;

//: remove_reference remove_reference_t
template <typename T> struct remove_reference { using type = T; };
template <typename T> struct remove_reference<T&> { using type = T; };
template <typename T> struct remove_reference<T&&> { using type = T; };
template <typename T> using remove_reference_t = typename remove_reference<T>::type;

//: remove_cvref remove_cvref_t
template <typename T> struct remove_cvref { using type = remove_cv_t<remove_reference_t<T>>; };
template <typename T> using remove_cvref_t = typename remove_cvref<T>::type;

//: add_lvalue_reference add_lvalue_reference_t
template <typename T> struct add_lvalue_reference { using type = T&; };
template <> struct add_lvalue_reference<void> { using type = void; };
template <> struct add_lvalue_reference<const void> { using type = const void; };
template <> struct add_lvalue_reference<volatile void> { using type = volatile void; };
template <> struct add_lvalue_reference<const volatile void> { using type = const volatile void; };
template <typename T> using add_lvalue_reference_t = typename add_lvalue_reference<T>::type;

//: add_rvalue_reference add_rvalue_reference_t
template <typename T> struct add_rvalue_reference { using type = T&&; };
template <> struct add_rvalue_reference<void> { using type = void; };
template <> struct add_rvalue_reference<const void> { using type = const void; };
template <> struct add_rvalue_reference<volatile void> { using type = volatile void; };
template <> struct add_rvalue_reference<const volatile void> { using type = const volatile void; };
template <typename T> using add_rvalue_reference_t = typename add_rvalue_reference<T>::type;

//: remove_pointer remove_pointer_t
template <typename T> struct remove_pointer { using type = T; };
template <typename T> struct remove_pointer<T*> { using type = T; };
template <typename T> struct remove_pointer<T* const> { using type = T; };
template <typename T> struct remove_pointer<T* volatile> { using type = T; };
template <typename T> struct remove_pointer<T* const volatile> { using type = T; };
template <typename T> using remove_pointer_t = typename remove_pointer<T>::type;

//: add_pointer add_pointer_t
template <typename T> struct add_pointer { using type = remove_reference_t<T>*; };
template <typename T> using add_pointer_t = typename add_pointer<T>::type;

//: remove_extent remove_extent_t
template <typename T> struct remove_extent { using type = T; };
template <typename T> struct remove_extent<T[]> { using type = T; };
template <typename T, size_t length> struct remove_extent<T[length]> { using type = T; };
template <typename T> using remove_extent_t = typename remove_extent<T>::type;

//: remove_all_extents remove_all_extents_t
template <typename T> struct remove_all_extents { using type = T; };
template <typename T> struct remove_all_extents<T[]> : remove_all_extents<T> {};
template <typename T, size_t length> struct remove_all_extents<T[length]> : remove_all_extents<T> {};
template <typename T> using remove_all_extents_t = typename remove_all_extents<T>::type;

//: decay decay_t
template <typename T> struct decay { using type = conditional_t<__is_function(T), T*, remove_cv_t<T>>; };
template <typename T> struct decay<T&> : decay<T> {};
template <typename T> struct decay<T&&> : decay<T> {};
template <typename T> struct decay<T[]> { using type = T*; };
template <typename T, size_t length> struct decay<T[length]> { using type = T*; };
template <typename T> using decay_t = typename decay<T>::type;

//: __like
// Of five integer types in order of rank, the one that goes with `T`, with the qualifiers of `T`.
template <typename T, typename Char, typename Short, typename Int, typename Long, typename LongLong>
struct __like {
    static_assert((is_integral_v<T> || __is_enum(T)) && !__among<T, bool>, "this needs an integer or an enum");
    using __wide = conditional_t<__among<T, long long, unsigned long long>, LongLong, Long>;
    using __plain = conditional_t<sizeof(T) <= 2, conditional_t<sizeof(T) == 1, Char, Short>,
                                  conditional_t<sizeof(T) == 4, Int, __wide>>;
    using __const_too = conditional_t<is_const_v<T>, const __plain, __plain>;
    using type = conditional_t<is_volatile_v<T>, volatile __const_too, __const_too>;
};

//: make_signed make_signed_t
template <typename T> struct make_signed : __like<T, signed char, short, int, long, long long> {};
template <typename T> using make_signed_t = typename make_signed<T>::type;

//: make_unsigned make_unsigned_t
template <typename T>
struct make_unsigned : __like<T, unsigned char, unsigned short, unsigned, unsigned long, unsigned long long> {};
template <typename T> using make_unsigned_t = typename make_unsigned<T>::type;

//: __underlying underlying_type underlying_type_t
template <typename T, bool has_one> struct __underlying {};
template <typename T> struct __underlying<T, true> { using type = __underlying_type(T); };
template <typename T> struct underlying_type : __underlying<T, __is_enum(T)> {};
template <typename T> using underlying_type_t = typename underlying_type<T>::type;

//: aligned_storage aligned_storage_t
template <size_t length, size_t alignment = 16>
struct aligned_storage {
    struct type { alignas(alignment) unsigned char __bytes[length]; };
};
template <size_t length, size_t alignment = 16>
using aligned_storage_t = typename aligned_storage<length, alignment>::type;

//: declval
template <typename T> add_rvalue_reference_t<T> declval();

//: common_type common_type_t __either __common_pair __common_rest
template <typename... T> struct common_type {};
template <typename... T> using common_type_t = typename common_type<T...>::type;
template <typename A, typename B, typename = void> struct __either {};
template <typename A, typename B>
struct __either<A, B, void_t<decltype(false ? std::declval<A>() : std::declval<B>())>>
    : decay<decltype(false ? std::declval<A>() : std::declval<B>())> {};
// The source may specialize `common_type` for the decayed types.
template <typename A, typename B, typename PlainA, typename PlainB>
struct __common_pair : common_type<PlainA, PlainB> {};
template <typename A, typename B> struct __common_pair<A, B, A, B> : __either<A, B> {};
template <typename Void, typename First, typename... Rest> struct __common_rest {};
template <typename First, typename... Rest>
struct __common_rest<void_t<typename First::type>, First, Rest...> : common_type<typename First::type, Rest...> {};
template <typename T> struct common_type<T> : common_type<T, T> {};
template <typename A, typename B> struct common_type<A, B> : __common_pair<A, B, decay_t<A>, decay_t<B>> {};
template <typename A, typename B, typename C, typename... Rest>
struct common_type<A, B, C, Rest...> : __common_rest<void, common_type<A, B>, C, Rest...> {};
