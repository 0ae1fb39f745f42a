// What the host tells the kernel.
#pragma once

#include <cstdint>

struct RmsNormTiling {
    uint64_t rows;
    uint32_t columns;
    // How many columns UB holds at once. It is a multiple of 64.
    uint32_t tile;
    float epsilon;
};

// The tiling keys: a row is read once if it fits in UB, and else twice.
#define ROW_FITS 1
#define ROW_IS_SPLIT 2
