//:: ops

//: CeilDiv FloorDiv CeilAlign Aligned
template <typename T> constexpr T CeilDiv(T a, T b) { return b == 0 ? a : (a + b - 1) / b; }
template <typename T> constexpr T FloorDiv(T a, T b) { return b == 0 ? a : a / b; }
template <typename T> constexpr T CeilAlign(T a, T b) { return (a + b - 1) / b * b; }
template <typename T> constexpr T Aligned(T a, T b) { return b == 0 ? a : (a + b - 1) / b * b; }
