// What the tests of casts share.
#pragma once
#include "check.h"

constexpr RoundMode NONE = RoundMode::CAST_NONE, RINT = RoundMode::CAST_RINT, FLOOR = RoundMode::CAST_FLOOR,
    CEIL = RoundMode::CAST_CEIL, ROUND = RoundMode::CAST_ROUND, TRUNC = RoundMode::CAST_TRUNC,
    ODD = RoundMode::CAST_ODD;

// A quotient of integers, rounded. The divisor is positive.
inline int64_t Rounded(int64_t a, int64_t b, RoundMode mode) {
    const int64_t rest = (a % b + b) % b, floor = (a - rest) / b;
    if (rest == 0 || mode == FLOOR) return floor;
    if (mode == CEIL) return floor + 1;
    if (mode == TRUNC) return floor + (a < 0);
    if (mode == ODD) return floor | 1;
    if (2 * rest != b) return floor + (2 * rest > b);
    return floor + (mode == ROUND ? a > 0 : floor & 1);
}

inline int64_t Clamped(int64_t x, int64_t least, int64_t most) { return x < least ? least : x > most ? most : x; }
