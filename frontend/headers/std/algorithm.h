// <algorithm>.

//:: std

//: min
template <typename T, size_t count> constexpr T min(const T (&values)[count]) {
    T found = values[0];
    for (const T& value : values) found = value < found ? value : found;
    return found;
}
template <typename T> constexpr const T& min(const T& a, const T& b) { return b < a ? b : a; }
template <typename T, typename Less>
constexpr const T& min(const T& a, const T& b, Less less) { return less(b, a) ? b : a; }

//: max
template <typename T, size_t count> constexpr T max(const T (&values)[count]) {
    T found = values[0];
    for (const T& value : values) found = found < value ? value : found;
    return found;
}
template <typename T> constexpr const T& max(const T& a, const T& b) { return a < b ? b : a; }
template <typename T, typename Less>
constexpr const T& max(const T& a, const T& b, Less less) { return less(a, b) ? b : a; }

//: clamp
template <typename T>
constexpr const T& clamp(const T& value, const T& low, const T& high) {
    return value < low ? low : high < value ? high : value;
}
template <typename T, typename Less>
constexpr const T& clamp(const T& value, const T& low, const T& high, Less less) {
    return less(value, low) ? low : less(high, value) ? high : value;
}
