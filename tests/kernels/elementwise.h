// Holds an elementwise call, in each of its forms, against an expression of scalars.
#pragma once
#include "check.h"

// The numbers are whole and small, so that sums and products are exact in every type.
template <typename T, typename U = T>
struct Operands {
    static constexpr uint32_t lanes = 256 / sizeof(T), per_block = lanes / 8, size = 4 * lanes;
    Test& test;
    LocalTensor<T> z, before;
    LocalTensor<U> x, y;

    Operands(Test& test, int32_t least, int32_t most = 11)
        : test(test), z(test.Tensor<T>(size)), before(test.Tensor<T>(size, least, most)),
          x(test.Tensor<U>(size + lanes, least, most)), y(test.Tensor<U>(size + lanes, 1, 3)) {}

    // `place` gives the index in the sources of an element of `z`, or -1 if it must be left alone.
    template <typename Call, typename Oracle, typename Place>
    void Hold(Call call, Oracle oracle, Place place, int line) {
        DataCopy(z, before, size);
        call();
        for (uint32_t i = 0; i < size; ++i) {
            const int32_t at = place(i), from = at < 0 ? 0 : at;
            const float old = (float)before(i), wanted = (float)(T)oracle((float)x(from), (float)y(from), old);
            test.Holds((float)z(i) == (at < 0 ? old : wanted), i, line);
        }
    }

    template <typename Call, typename Oracle> void ByCount(Call call, Oracle oracle, int line) {
        constexpr int32_t count = 2 * lanes + 3;
        Hold([&] { call(count); }, oracle, [](int32_t i) { return i < count ? i : -1; }, line);
    }

    // Two repeats write every other block, from sources that start a block apart.
    template <typename Call, typename Oracle, typename Params>
    void ByMask(Call call, Oracle oracle, Params params, int line) {
        const auto spread = [](auto is_active) {
            return [=](uint32_t i) {
                const uint32_t repeat = i / (2 * lanes), block = i / per_block % 16;
                const uint32_t lane = block / 2 * per_block + i % per_block;
                return block % 2 == 0 && is_active(repeat, lane) ? int32_t(repeat * 32 / sizeof(U) + lane) : -1;
            };
        };
        uint64_t bits[2] = {0x8000'0000'00F0'0005, 3};
        const auto in_bits = [&](uint32_t, uint32_t lane) { return bits[lane / 64] >> lane % 64 & 1; };
        const auto in_count = [](uint32_t repeat, uint32_t lane) { return repeat * lanes + lane < lanes + 9; };
        Hold([&] { call(37, 2, params); }, oracle, spread([](uint32_t, uint32_t lane) { return lane < 37; }), line);
        Hold([&] { call(bits, 2, params); }, oracle, spread(in_bits), line);
        SetMaskCount();
        Hold([&] { call(lanes + 9, 0, params); }, oracle, spread(in_count), line);
        SetMaskNorm();
    }
};

// The kernel's `Operands` are named `with`. In the last argument, `x`, `y` and `z` are elements before the call.
#define CALL(call, ...) ([&, z = with.z, x = with.x, y = with.y](auto... rest) { call(__VA_ARGS__, rest...); })
#define ORACLE(...) [&](float x, float y, float z) { return __VA_ARGS__; }
#define BY_COUNT(call, ...) with.ByCount(call, ORACLE(__VA_ARGS__), __LINE__)
#define BY_MASK(call, params, ...) with.ByMask(call, ORACLE(__VA_ARGS__), params, __LINE__)
#define BINARY(call, ...) BY_COUNT(call, __VA_ARGS__), BY_MASK(call, BinaryRepeatParams(2, 1, 1, 16, 1, 1), __VA_ARGS__)
#define UNARY(call, ...) BY_COUNT(call, __VA_ARGS__), BY_MASK(call, UnaryRepeatParams(2, 1, 16, 1), __VA_ARGS__)
