// <utility>. The library itself casts where it could call `move` or `forward`, which saves an instantiation.

//:: std

//: move
template <typename T>
constexpr remove_reference_t<T>&& move(T&& value) { return static_cast<remove_reference_t<T>&&>(value); }

//: forward
template <typename T> constexpr T&& forward(remove_reference_t<T>& value) { return static_cast<T&&>(value); }
template <typename T>
constexpr T&& forward(remove_reference_t<T>&& value) {
    static_assert(!is_lvalue_reference_v<T>, "an rvalue cannot be forwarded as an lvalue");
    return static_cast<T&&>(value);
}

//: as_const
template <typename T> constexpr const T& as_const(T& value) { return value; }
template <typename T> void as_const(const T&&) = delete;

//: exchange
template <typename T, typename U = T>
constexpr T exchange(T& object, U&& value) {
    T old = static_cast<T&&>(object);
    object = static_cast<U&&>(value);
    return old;
}

//: swap
template <typename T>
constexpr enable_if_t<__is_constructible(T, T&&) && __is_assignable(T&, T&&)> swap(T& a, T& b) {
    T old = static_cast<T&&>(a);
    a = static_cast<T&&>(b);
    b = static_cast<T&&>(old);
}
template <typename T, size_t length>
constexpr enable_if_t<is_swappable_v<T>> swap(T (&a)[length], T (&b)[length]) {
    for (size_t i = 0; i < length; ++i) std::__swap(a[i], b[i]);
}
// These go member by member: a copy of a pair of references would not keep the old values.
template <typename A, typename B>
constexpr enable_if_t<is_swappable_v<A> && is_swappable_v<B>> swap(pair<A, B>& a, pair<A, B>& b) { a.swap(b); }
template <typename... T>
constexpr enable_if_t<(is_swappable_v<T> && ...)> swap(tuple<T...>& a, tuple<T...>& b) { a.swap(b); }
template <typename T, size_t length>
constexpr enable_if_t<is_swappable_v<T>> swap(array<T, length>& a, array<T, length>& b) { a.swap(b); }

//: __swap
// Finds the source's own `swap` too, which a method of that name would hide.
template <typename T> constexpr void __swap(T& a, T& b) { swap(a, b); }

//: integer_sequence index_sequence
template <typename T, T... values>
struct integer_sequence {
    using value_type = T;
    static constexpr size_t size() { return sizeof...(values); }
};
template <size_t... values> using index_sequence = integer_sequence<size_t, values...>;

//: __doubled __count_to make_integer_sequence make_index_sequence index_sequence_for
// Doubling keeps the depth logarithmic.
template <typename Half, bool is_odd> struct __doubled;
template <typename T, T... values>
struct __doubled<integer_sequence<T, values...>, false> {
    using type = integer_sequence<T, values..., T(sizeof...(values) + values)...>;
};
template <typename T, T... values>
struct __doubled<integer_sequence<T, values...>, true> {
    using type = integer_sequence<T, values..., T(sizeof...(values) + values)..., T(2 * sizeof...(values))>;
};
template <typename T, size_t length>
struct __count_to : __doubled<typename __count_to<T, length / 2>::type, length % 2 == 1> {};
template <typename T> struct __count_to<T, 0> { using type = integer_sequence<T>; };
template <typename T, T length> using make_integer_sequence = typename __count_to<T, length>::type;
template <size_t length> using make_index_sequence = typename __count_to<size_t, length>::type;
template <typename... T> using index_sequence_for = make_index_sequence<sizeof...(T)>;

//: __never __copied __moved
struct __never { explicit __never(__never*, __never*); };
// The parameter of a copy assignment. If the members allow none, the function is not one, and the class's is deleted.
template <typename Class, typename... Members>
using __copied = conditional_t<(is_copy_assignable_v<Members> && ...), const Class&, const __never&>;
template <typename Class, typename... Members>
using __moved = conditional_t<(is_move_assignable_v<Members> && ...), Class&&, __never&&>;

//: __needs_cast __only_explicitly
// Whether each part of a pair or a tuple can be made from its argument, but not all of them implicitly.
template <typename Whole, typename Same, typename... From> constexpr bool __needs_cast = false;
template <template <typename...> class Whole, typename... To, typename... From>
constexpr bool __needs_cast<Whole<To...>, bool_constant<sizeof...(To) == sizeof...(From)>, From...> =
    (__is_constructible(To, From&&) && ...) && !(is_convertible_v<From, To> && ...);
template <typename Whole, typename... From> constexpr bool __only_explicitly = __needs_cast<Whole, true_type, From...>;

//: pair
template <typename A, typename B>
struct pair {
    using first_type = A;
    using second_type = B;
    A first;
    B second;

    template <typename U = A, enable_if_t<__is_constructible(U) && __is_constructible(B), int> = 0>
    constexpr pair() : first(), second() {}
    constexpr pair(const A& a, const B& b) : first(a), second(b) {}
    template <typename U, typename V, enable_if_t<is_convertible_v<U, A> && is_convertible_v<V, B>, int> = 0>
    constexpr pair(U&& a, V&& b) : first(static_cast<U&&>(a)), second(static_cast<V&&>(b)) {}
    template <typename U, typename V, enable_if_t<__only_explicitly<pair, U, V>, bool> = 0>
    constexpr explicit pair(U&& a, V&& b) : first(static_cast<U&&>(a)), second(static_cast<V&&>(b)) {}
    template <typename U, typename V, enable_if_t<__only_explicitly<pair, const U&, const V&>, bool> = 0>
    constexpr explicit pair(const pair<U, V>& other) : first(other.first), second(other.second) {}
    template <typename U, typename V, enable_if_t<__only_explicitly<pair, U, V>, bool> = 0>
    constexpr explicit pair(pair<U, V>&& other)
        : first(static_cast<U&&>(other.first)), second(static_cast<V&&>(other.second)) {}
    template <typename U, typename V,
              enable_if_t<is_convertible_v<const U&, A> && is_convertible_v<const V&, B>, int> = 0>
    constexpr pair(const pair<U, V>& other) : first(other.first), second(other.second) {}
    template <typename U, typename V, enable_if_t<is_convertible_v<U, A> && is_convertible_v<V, B>, int> = 0>
    constexpr pair(pair<U, V>&& other) : first(static_cast<U&&>(other.first)), second(static_cast<V&&>(other.second)) {}
    pair(const pair&) = default;
    pair(pair&&) = default;

    constexpr pair& operator=(__moved<pair, A, B> other) {
        first = static_cast<A&&>(other.first);
        second = static_cast<B&&>(other.second);
        return *this;
    }
    constexpr pair& operator=(__copied<pair, A, B> other) {
        first = other.first;
        second = other.second;
        return *this;
    }
    template <typename U, typename V,
              enable_if_t<__is_assignable(A&, const U&) && __is_assignable(B&, const V&), int> = 0>
    constexpr pair& operator=(const pair<U, V>& other) {
        first = other.first;
        second = other.second;
        return *this;
    }
    template <typename U, typename V, enable_if_t<__is_assignable(A&, U&&) && __is_assignable(B&, V&&), int> = 0>
    constexpr pair& operator=(pair<U, V>&& other) {
        first = static_cast<U&&>(other.first);
        second = static_cast<V&&>(other.second);
        return *this;
    }
    constexpr void swap(pair& other) {
        std::__swap(first, other.first);
        std::__swap(second, other.second);
    }

    friend constexpr bool operator==(const pair& a, const pair& b) {
        return a.first == b.first && a.second == b.second;
    }
    friend constexpr bool operator<(const pair& a, const pair& b) {
        return a.first < b.first || (!(b.first < a.first) && a.second < b.second);
    }
    friend constexpr bool operator!=(const pair& a, const pair& b) { return !(a == b); }
    friend constexpr bool operator>(const pair& a, const pair& b) { return b < a; }
    friend constexpr bool operator<=(const pair& a, const pair& b) { return !(b < a); }
    friend constexpr bool operator>=(const pair& a, const pair& b) { return !(a < b); }
};
template <typename A, typename B> pair(A, B) -> pair<A, B>;

//: make_pair
template <typename A, typename B>
constexpr pair<decay_t<A>, decay_t<B>> make_pair(A&& a, B&& b) { return {static_cast<A&&>(a), static_cast<B&&>(b)}; }
