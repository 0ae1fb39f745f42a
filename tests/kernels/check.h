// What the kernels in this folder check themselves with. Each computes what a call should give in plain scalar code.
#pragma once
#include "kernel_operator.h"

using namespace AscendC;

struct Test {
    LocalMemAllocator<> memory;
    uint32_t seed = 1, checked = 0, wrong = 0;

    // The test passes if this is all that it prints.
    ~Test() { if (checked > 0 && wrong == 0) printf("ok\n"); }

    // A whole number from `least` to `most`.
    int32_t Random(int32_t least, int32_t most) {
        seed = seed * 1664525 + 1013904223;
        return least + (int32_t)((seed >> 8) % (uint32_t)(most - least + 1));
    }

    // A new tensor of such numbers. With room to spare after it, a call that writes too much can be caught.
    template <typename T> LocalTensor<T> Tensor(uint32_t count, int32_t least = -50, int32_t most = 50) {
        LocalTensor<T> tensor = memory.Alloc<T>((count * sizeof(T) + 31) / 32 * 32 / sizeof(T));
        for (uint32_t i = 0; i < count; ++i) tensor.SetValue(i, (T)(float)Random(least, most));
        return tensor;
    }

    void Holds(bool holds, uint32_t index, int32_t line) {
        ++checked;
        if (!holds && wrong++ < 4) printf("line %d fails at %u\n", line, index);
    }
};

// Holds a condition for each `i` below a count. The kernel's `Test` is named `test`.
#define FOR_EACH(count, ...) for (uint32_t i = 0; i < (count); ++i) test.Holds(__VA_ARGS__, i, __LINE__)
