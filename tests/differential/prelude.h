#include <cstddef>
#include <cstdint>
#include <type_traits>

#define MIX(a, b) ((a) * 3 + (b))
#define BARE(a, b) a - b
#define PASTE(a, b) a##b
#define FIRST(a, ...) (a)

// These keep a conversion from a float in range, and a division defined.
template <typename T, typename F>
constexpr T Whole(F x, double low, double high) { return x > low && x < high ? T(x) : T(1); }
template <typename T> constexpr T Divisor(T x) { return x == 0 || x == T(-1) ? T(1) : x; }

// `Bits` hides the sign of a zero and the payload of a NaN.
template <typename T> inline uint64_t Bits(T x) { return (uint64_t)x; }
inline uint64_t Bits(double x) {
    union { double real; uint64_t bits; } both = {x};
    return x != x ? 1 : x == 0 ? 0 : both.bits;
}
inline uint64_t Bits(float x) { return Bits((double)x) + 2; }
template <typename T>
inline void Put(__gm__ uint64_t* out, int at, T x) { out[at] = out[at] * 31 + Bits(x) + sizeof(T); }

template <typename T> constexpr void Swap(T& a, T& b) { T held = a; a = b; b = held; }
template <typename... T> constexpr auto Sum(T... x) { return (x + ...); }
constexpr int Which(int32_t) { return 1; }
constexpr int Which(uint32_t) { return 2; }
constexpr int Which(double) { return 3; }
template <typename T> constexpr int Which(T) { return 10 + sizeof(T) * 2 + (T(-1) < T(0)); }
template <typename T> T&& Any();

// `Id<T>::value` tells types apart. Each hexadecimal digit after the first two is a qualifier or a declarator.
template <uint64_t N> struct Code { static constexpr uint64_t value = N; };
template <typename T> struct Id : Code<0x40 + sizeof(T)> {};
template <> struct Id<void> : Code<0x10> {};
template <> struct Id<bool> : Code<0x11> {};
template <> struct Id<char> : Code<0x12> {};
template <> struct Id<signed char> : Code<0x13> {};
template <> struct Id<unsigned char> : Code<0x14> {};
template <> struct Id<char16_t> : Code<0x15> {};
template <> struct Id<char32_t> : Code<0x16> {};
template <> struct Id<short> : Code<0x17> {};
template <> struct Id<unsigned short> : Code<0x18> {};
template <> struct Id<int> : Code<0x19> {};
template <> struct Id<unsigned> : Code<0x1a> {};
template <> struct Id<long> : Code<0x1b> {};
template <> struct Id<unsigned long> : Code<0x1c> {};
template <> struct Id<long long> : Code<0x1d> {};
template <> struct Id<unsigned long long> : Code<0x1e> {};
template <> struct Id<float> : Code<0x1f> {};
template <> struct Id<double> : Code<0x20> {};
template <typename T> struct Id<const T> : Code<Id<T>::value * 16 + 1> {};
template <typename T> struct Id<volatile T> : Code<Id<T>::value * 16 + 2> {};
template <typename T> struct Id<const volatile T> : Code<Id<T>::value * 16 + 3> {};
template <typename T> struct Id<T*> : Code<Id<T>::value * 16 + 4> {};
template <typename T> struct Id<T&> : Code<Id<T>::value * 16 + 5> {};
template <typename T> struct Id<T&&> : Code<Id<T>::value * 16 + 6> {};
template <typename T, size_t N> struct Id<T[N]> : Code<(Id<T>::value * 16 + N) * 16 + 7> {};
template <typename T, size_t N> struct Id<const T[N]> : Code<(Id<const T>::value * 16 + N) * 16 + 7> {};
template <template <typename...> class C, typename... T>
struct Id<C<T...>> : Code<(sizeof(C<T...>) + ... + Id<T>::value) * 16 + 8> {};

