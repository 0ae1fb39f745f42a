//: CeilDiv FloorDiv CeilAlign FloorAlign Aligned
template <typename T> constexpr T CeilDiv(T a, T b) { return b == 0 ? a : (a + b - 1) / b; }
template <typename T> constexpr T FloorDiv(T a, T b) { return b == 0 ? a : a / b; }
template <typename T> constexpr T CeilAlign(T a, T b) { return CeilDiv(a, b) * b; }
template <typename T> constexpr T FloorAlign(T a, T b) { return FloorDiv(a, b) * b; }
template <typename T> constexpr T Aligned(T a, T b) { return b == 0 ? a : CeilAlign(a, b); }
