// <tuple>, and the access by index that it shares with pairs and arrays.

//:: std

//: tuple __each_converts
template <typename... T> struct tuple;
template <typename From, typename To> constexpr bool __each_converts = __is_same(From, To);
template <typename A, typename... From, typename B, typename... To>
constexpr bool __each_converts<tuple<A, From...>, tuple<B, To...>> =
    is_convertible_v<A, B> && __each_converts<tuple<From...>, tuple<To...>>;

template <>
struct tuple<> {
    constexpr void swap(tuple&) {}
    constexpr bool operator==(const tuple&) const { return true; }
    constexpr bool operator!=(const tuple&) const { return false; }
    constexpr bool operator<(const tuple&) const { return false; }
    constexpr bool operator>(const tuple&) const { return false; }
    constexpr bool operator<=(const tuple&) const { return true; }
    constexpr bool operator>=(const tuple&) const { return true; }
};

template <typename Head, typename... Tail>
struct tuple<Head, Tail...> {
    Head __head;
    tuple<Tail...> __tail;

    template <typename U = Head, enable_if_t<__is_constructible(U) && __is_constructible(tuple<Tail...>), int> = 0>
    constexpr tuple() : __head(), __tail() {}
    constexpr tuple(const Head& head, const Tail&... tail) : __head(head), __tail(tail...) {}
    template <typename U, typename... V,
              enable_if_t<!__is_same(decay_t<U>, tuple) || sizeof...(V) != 0, int> = 0,
              enable_if_t<__each_converts<tuple<U, V...>, tuple>, int> = 0>
    constexpr tuple(U&& head, V&&... tail) : __head(static_cast<U&&>(head)), __tail(static_cast<V&&>(tail)...) {}
    template <typename U, typename... V, enable_if_t<__each_converts<tuple<const U&, const V&...>, tuple>, int> = 0>
    constexpr tuple(const tuple<U, V...>& other) : __head(other.__head), __tail(other.__tail) {}
    template <typename U, typename... V, enable_if_t<__each_converts<tuple<U, V...>, tuple>, int> = 0>
    constexpr tuple(tuple<U, V...>&& other)
        : __head(static_cast<U&&>(other.__head)), __tail(static_cast<tuple<V...>&&>(other.__tail)) {}
    template <typename U, typename V, enable_if_t<__each_converts<tuple<const U&, const V&>, tuple>, int> = 0>
    constexpr tuple(const pair<U, V>& other) : __head(other.first), __tail(other.second) {}
    template <typename U, typename V, enable_if_t<__each_converts<tuple<U, V>, tuple>, int> = 0>
    constexpr tuple(pair<U, V>&& other)
        : __head(static_cast<U&&>(other.first)), __tail(static_cast<V&&>(other.second)) {}

    template <typename U, typename... V,
              enable_if_t<!__is_same(decay_t<U>, tuple) || sizeof...(V) != 0, bool> = 0,
              enable_if_t<__only_explicitly<tuple, U, V...>, bool> = 0>
    constexpr explicit tuple(U&& head, V&&... tail)
        : __head(static_cast<U&&>(head)), __tail(static_cast<V&&>(tail)...) {}
    template <typename U, typename... V, enable_if_t<__only_explicitly<tuple, const U&, const V&...>, bool> = 0>
    constexpr explicit tuple(const tuple<U, V...>& other) : __head(other.__head), __tail(other.__tail) {}
    template <typename U, typename... V, enable_if_t<__only_explicitly<tuple, U, V...>, bool> = 0>
    constexpr explicit tuple(tuple<U, V...>&& other)
        : __head(static_cast<U&&>(other.__head)), __tail(static_cast<tuple<V...>&&>(other.__tail)) {}
    template <typename U, typename V, enable_if_t<__only_explicitly<tuple, const U&, const V&>, bool> = 0>
    constexpr explicit tuple(const pair<U, V>& other) : __head(other.first), __tail(other.second) {}
    template <typename U, typename V, enable_if_t<__only_explicitly<tuple, U, V>, bool> = 0>
    constexpr explicit tuple(pair<U, V>&& other)
        : __head(static_cast<U&&>(other.first)), __tail(static_cast<V&&>(other.second)) {}
    tuple(const tuple&) = default;
    tuple(tuple&&) = default;

    constexpr tuple& operator=(__moved<tuple, Head, Tail...> other) {
        __head = static_cast<Head&&>(other.__head);
        __tail = static_cast<tuple<Tail...>&&>(other.__tail);
        return *this;
    }
    constexpr tuple& operator=(__copied<tuple, Head, Tail...> other) {
        __head = other.__head;
        __tail = other.__tail;
        return *this;
    }
    template <typename U, typename... V,
              enable_if_t<__is_assignable(Head&, const U&) && __is_assignable(tuple<Tail...>&, const tuple<V...>&),
                          int> = 0>
    constexpr tuple& operator=(const tuple<U, V...>& other) {
        __head = other.__head;
        __tail = other.__tail;
        return *this;
    }
    template <typename U, typename... V,
              enable_if_t<__is_assignable(Head&, U&&) && __is_assignable(tuple<Tail...>&, tuple<V...>&&), int> = 0>
    constexpr tuple& operator=(tuple<U, V...>&& other) {
        __head = static_cast<U&&>(other.__head);
        __tail = static_cast<tuple<V...>&&>(other.__tail);
        return *this;
    }
    template <typename U, typename V, enable_if_t<__is_assignable(Head&, const U&) && sizeof...(Tail) == 1, int> = 0>
    constexpr tuple& operator=(const pair<U, V>& other) {
        __head = other.first;
        __tail.__head = other.second;
        return *this;
    }
    template <typename U, typename V, enable_if_t<__is_assignable(Head&, U&&) && sizeof...(Tail) == 1, int> = 0>
    constexpr tuple& operator=(pair<U, V>&& other) {
        __head = static_cast<U&&>(other.first);
        __tail.__head = static_cast<V&&>(other.second);
        return *this;
    }
    constexpr void swap(tuple& other) {
        std::__swap(__head, other.__head);
        __tail.swap(other.__tail);
    }

    template <typename... U>
    constexpr bool operator==(const tuple<U...>& other) const {
        return __head == other.__head && __tail == other.__tail;
    }
    template <typename... U>
    constexpr bool operator<(const tuple<U...>& other) const {
        return __head < other.__head || (!(other.__head < __head) && __tail < other.__tail);
    }
    template <typename... U> constexpr bool operator!=(const tuple<U...>& other) const { return !(*this == other); }
    template <typename... U> constexpr bool operator>(const tuple<U...>& other) const { return other < *this; }
    template <typename... U> constexpr bool operator<=(const tuple<U...>& other) const { return !(other < *this); }
    template <typename... U> constexpr bool operator>=(const tuple<U...>& other) const { return !(*this < other); }
};
template <typename... T> tuple(T...) -> tuple<T...>;
template <typename A, typename B> tuple(pair<A, B>) -> tuple<A, B>;

//: make_tuple
template <typename... T>
constexpr tuple<decay_t<T>...> make_tuple(T&&... values) { return tuple<decay_t<T>...>(static_cast<T&&>(values)...); }

//: tie
template <typename... T> constexpr tuple<T&...> tie(T&... objects) { return tuple<T&...>(objects...); }

//: __sink ignore
struct __sink {
    template <typename T> constexpr const __sink& operator=(const T&) const { return *this; }
};
constexpr __sink ignore{};

//: tuple_size tuple_size_v __size_if_any
template <typename T> struct tuple_size;
template <typename T, typename = void> struct __size_if_any {};
template <typename T>
struct __size_if_any<T, void_t<decltype(tuple_size<T>::value)>> : integral_constant<size_t, tuple_size<T>::value> {};
template <typename T> struct tuple_size<const T> : __size_if_any<T> {};
template <typename... T> struct tuple_size<tuple<T...>> : integral_constant<size_t, sizeof...(T)> {};
template <typename A, typename B> struct tuple_size<pair<A, B>> : integral_constant<size_t, 2> {};
template <typename T, size_t length> struct tuple_size<array<T, length>> : integral_constant<size_t, length> {};
template <typename T> constexpr size_t tuple_size_v = tuple_size<T>::value;

//: tuple_element tuple_element_t
template <size_t index, typename T> struct tuple_element;
template <size_t index, typename T> using tuple_element_t = typename tuple_element<index, T>::type;
template <size_t index, typename T>
struct tuple_element<index, const T> { using type = const tuple_element_t<index, T>; };
template <typename Head, typename... Tail> struct tuple_element<0, tuple<Head, Tail...>> { using type = Head; };
template <size_t index, typename Head, typename... Tail>
struct tuple_element<index, tuple<Head, Tail...>> : tuple_element<index - 1, tuple<Tail...>> {};
template <typename A, typename B> struct tuple_element<0, pair<A, B>> { using type = A; };
template <typename A, typename B> struct tuple_element<1, pair<A, B>> { using type = B; };
template <size_t index, typename T, size_t length>
struct tuple_element<index, array<T, length>> {
    static_assert(index < length, "this index is outside the array");
    using type = T;
};

//: __of_tuple __of_pair get
template <size_t index, typename Tuple>
constexpr auto& __of_tuple(Tuple& whole) {
    if constexpr (index == 0) return whole.__head;
    else return std::__of_tuple<index - 1>(whole.__tail);
}
template <size_t index, typename Pair>
constexpr auto& __of_pair(Pair& whole) {
    if constexpr (index == 0) return whole.first;
    else return whole.second;
}
template <size_t index, typename... T>
constexpr tuple_element_t<index, tuple<T...>>& get(tuple<T...>& whole) { return std::__of_tuple<index>(whole); }
template <size_t index, typename... T>
constexpr tuple_element_t<index, const tuple<T...>>& get(const tuple<T...>& whole) {
    return std::__of_tuple<index>(whole);
}
template <size_t index, typename... T>
constexpr tuple_element_t<index, tuple<T...>>&& get(tuple<T...>&& whole) {
    return static_cast<tuple_element_t<index, tuple<T...>>&&>(std::__of_tuple<index>(whole));
}
template <size_t index, typename A, typename B>
constexpr tuple_element_t<index, pair<A, B>>& get(pair<A, B>& whole) { return std::__of_pair<index>(whole); }
template <size_t index, typename A, typename B>
constexpr tuple_element_t<index, const pair<A, B>>& get(const pair<A, B>& whole) {
    return std::__of_pair<index>(whole);
}
template <size_t index, typename A, typename B>
constexpr tuple_element_t<index, pair<A, B>>&& get(pair<A, B>&& whole) {
    return static_cast<tuple_element_t<index, pair<A, B>>&&>(std::__of_pair<index>(whole));
}
template <size_t index, typename T, size_t length>
constexpr tuple_element_t<index, array<T, length>>& get(array<T, length>& whole) { return whole.__items[index]; }
template <size_t index, typename T, size_t length>
constexpr tuple_element_t<index, const array<T, length>>& get(const array<T, length>& whole) {
    return whole.__items[index];
}
template <size_t index, typename T, size_t length>
constexpr tuple_element_t<index, array<T, length>>&& get(array<T, length>&& whole) {
    return static_cast<tuple_element_t<index, array<T, length>>&&>(whole.__items[index]);
}
template <size_t index, typename... T>
constexpr tuple_element_t<index, const tuple<T...>>&& get(const tuple<T...>&& whole) {
    return static_cast<tuple_element_t<index, const tuple<T...>>&&>(std::__of_tuple<index>(whole));
}
template <size_t index, typename A, typename B>
constexpr tuple_element_t<index, const pair<A, B>>&& get(const pair<A, B>&& whole) {
    return static_cast<tuple_element_t<index, const pair<A, B>>&&>(std::__of_pair<index>(whole));
}
template <size_t index, typename T, size_t length>
constexpr tuple_element_t<index, const array<T, length>>&& get(const array<T, length>&& whole) {
    return static_cast<const T&&>(whole.__items[index]);
}
