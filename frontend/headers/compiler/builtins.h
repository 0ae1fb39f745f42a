// The builtins of Clang that kernels use.

//:: ::

//: __builtin_clz __builtin_clzll __builtin_ctz __builtin_ctzll __builtin_popcount __builtin_popcountll
constexpr int __builtin_clz(uint32_t word) { return clz(word) - 32; }
constexpr int __builtin_clzll(uint64_t word) { return clz(word); }
constexpr int __builtin_ctz(uint32_t word) { return sff1(word); }
constexpr int __builtin_ctzll(uint64_t word) { return sff1(word); }
constexpr int __builtin_popcount(uint32_t word) { return bcnt1(word); }
constexpr int __builtin_popcountll(uint64_t word) { return bcnt1(word); }

//: __builtin_huge_valf __builtin_nanf __builtin_fabsf __builtin_isnan __builtin_isinf
constexpr float __builtin_huge_valf() { return INFINITY; }
constexpr float __builtin_nanf(const char (&)[1]) { return NAN; }
constexpr float __builtin_fabsf(float x) { return abs(x); }
constexpr int __builtin_isnan(double x) { return x != x; }
constexpr int __builtin_isinf(double x) { return x == INFINITY || x == -INFINITY; }

//* __builtin_memcpy memcpy
template <typename T, typename U> void* $(T* dst, const U* src, size_t bytes) {
    // A scalar that is copied whole need not go through memory.
    if constexpr (!std::is_void_v<T> && !std::is_void_v<U>) {
        if constexpr (sizeof(T) == sizeof(U) && sizeof(T) == sizeof(AscendC::__Bits<T>)) {
            if (bytes == sizeof(T)) return &(*(AscendC::__Bits<T>*)dst = *(const AscendC::__Bits<T>*)src);
        }
    }
    for (size_t i = 0; i < bytes; ++i) ((uint8_t*)dst)[i] = ((const uint8_t*)src)[i];
    return dst;
}
