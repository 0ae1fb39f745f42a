#include "key.h"

template <int LISTED, bool FLAG, int MIXED> __global__ __aicore__ void card(GM_ADDR y, GM_ADDR work, GM_ADDR tiling) {}
