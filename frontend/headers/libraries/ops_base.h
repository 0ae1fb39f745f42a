//:: Ops::Base

//: __quotient_up CeilDiv CeilAlign
// Rounding up is done without a sign, in 32 bits for types narrower than that and else in 64.
template <typename T> constexpr auto __quotient_up(T a, T b) {
    if constexpr (sizeof(T) < 4) return ((uint32_t)a + (uint32_t)b - 1) / (uint32_t)b;
    else return ((uint64_t)a + (uint64_t)b - 1) / (uint64_t)b;
}
template <typename T> constexpr T CeilDiv(T a, T b) { return (T)__quotient_up(a, b); }
template <typename T> constexpr T CeilAlign(T a, T b) { return (T)(__quotient_up(a, b) * b); }

//: FloorDiv FloorAlign
template <typename T> constexpr T FloorDiv(T a, T b) { return a / b; }
template <typename T> constexpr T FloorAlign(T a, T b) { return a / b * b; }

//: GetVRegSize GetUbBlockSize
using platform::GetUbBlockSize;
using platform::GetVRegSize;
