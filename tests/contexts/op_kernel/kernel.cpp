extern "C" __global__ __aicore__ void probe(GM_ADDR x, GM_ADDR absent, GM_ADDR list, GM_ADDR sizes, GM_ADDR y,
                                            GM_ADDR workspace, GM_ADDR tiling) {}
