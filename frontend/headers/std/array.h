// <array>, and the access to ranges of <iterator>.

//:: std

//: array
template <typename T, size_t length>
struct array {
    using value_type = T;
    using size_type = size_t;
    using difference_type = ptrdiff_t;
    using reference = T&;
    using const_reference = const T&;
    using pointer = T*;
    using const_pointer = const T*;
    using iterator = T*;
    using const_iterator = const T*;
    T __items[length ? length : 1];

    constexpr size_t size() const { return length; }
    constexpr size_t max_size() const { return length; }
    constexpr bool empty() const { return length == 0; }
    constexpr T& operator[](size_t index) { return __items[index]; }
    constexpr const T& operator[](size_t index) const { return __items[index]; }
    constexpr T& at(size_t index) { return __items[index]; }
    constexpr const T& at(size_t index) const { return __items[index]; }
    constexpr T& front() { return __items[0]; }
    constexpr const T& front() const { return __items[0]; }
    constexpr T& back() { return __items[length - 1]; }
    constexpr const T& back() const { return __items[length - 1]; }
    constexpr T* data() { return __items; }
    constexpr const T* data() const { return __items; }
    constexpr T* begin() { return __items; }
    constexpr const T* begin() const { return __items; }
    constexpr const T* cbegin() const { return __items; }
    constexpr T* end() { return __items + length; }
    constexpr const T* end() const { return __items + length; }
    constexpr const T* cend() const { return __items + length; }
    constexpr void fill(const T& value) {
        for (size_t i = 0; i < length; ++i) __items[i] = value;
    }
    constexpr void swap(array& other) {
        for (size_t i = 0; i < length; ++i) std::__swap(__items[i], other.__items[i]);
    }

    friend constexpr bool operator==(const array& a, const array& b) {
        for (size_t i = 0; i < length; ++i) {
            if (!(a.__items[i] == b.__items[i])) return false;
        }
        return true;
    }
    friend constexpr bool operator<(const array& a, const array& b) {
        for (size_t i = 0; i < length; ++i) {
            if (a.__items[i] < b.__items[i]) return true;
            if (b.__items[i] < a.__items[i]) return false;
        }
        return false;
    }
    friend constexpr bool operator!=(const array& a, const array& b) { return !(a == b); }
    friend constexpr bool operator>(const array& a, const array& b) { return b < a; }
    friend constexpr bool operator<=(const array& a, const array& b) { return !(b < a); }
    friend constexpr bool operator>=(const array& a, const array& b) { return !(a < b); }
};
template <typename T, typename... Rest> array(T, Rest...) -> array<T, 1 + sizeof...(Rest)>;

//: size
template <typename T, size_t length> constexpr size_t size(const T (&)[length]) { return length; }
template <typename Range> constexpr auto size(const Range& range) -> decltype(range.size()) { return range.size(); }

//: begin
template <typename T, size_t length> constexpr T* begin(T (&items)[length]) { return items; }
template <typename Range> constexpr auto begin(Range& range) -> decltype(range.begin()) { return range.begin(); }
template <typename Range> constexpr auto begin(const Range& range) -> decltype(range.begin()) { return range.begin(); }

//: end
template <typename T, size_t length> constexpr T* end(T (&items)[length]) { return items + length; }
template <typename Range> constexpr auto end(Range& range) -> decltype(range.end()) { return range.end(); }
template <typename Range> constexpr auto end(const Range& range) -> decltype(range.end()) { return range.end(); }
