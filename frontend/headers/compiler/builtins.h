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

//: __builtin_memcpy
template <typename T, typename U> void* __builtin_memcpy(T* dst, const U* src, size_t bytes) {
    if (bytes != sizeof(T) || bytes != sizeof(U)) AscendC::__unmodelled("`__builtin_memcpy` but between whole objects");
    *dst = *(const T*)src;
    return dst;
}
