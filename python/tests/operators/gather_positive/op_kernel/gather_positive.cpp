// Gathers the positive first elements of the first `threads` tensors, plus a bias, and swaps a pair of nibbles.
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void gather_positive(GM_ADDR xs, GM_ADDR bias, GM_ADDR pair, GM_ADDR y,
    GM_ADDR swapped, GM_ADDR shapes, GM_ADDR workspace, GM_ADDR tiling)
{
    AscendC::ListTensorDesc list((__gm__ void*)xs);
    uint64_t count = 0;
    for (int64_t index = 0; index < *(__gm__ int64_t*)tiling; ++index) {
        int32_t first = *list.GetDataPtr<int32_t>(index);
        if (first > 0) {
#ifdef DTYPE_BIAS
            first += *(__gm__ DTYPE_BIAS*)bias;
#endif
            ((__gm__ int32_t*)y)[count++] = first;
        }
    }
    ((__gm__ uint64_t*)shapes)[0] = 1;
    ((__gm__ uint64_t*)shapes)[1] = count;
    *swapped = *pair >> 4 | *pair << 4;
}
