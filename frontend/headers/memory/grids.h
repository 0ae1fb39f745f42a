// Copies from GM along as many as five axes, each with its own steps and padding.

//:: AscendC

//: NdDmaConfig MultiCopyConfig kDefaultNdDmaConfig kDefaultMultiCopyConfig
struct NdDmaConfig {
    static constexpr uint16_t unsetPad = 0xFFFF;
    bool isNearestValueMode = false;
    uint16_t loopLpSize = unsetPad, loopRpSize = unsetPad;
    bool ascOptimize = false;
};
using MultiCopyConfig = NdDmaConfig;
constexpr NdDmaConfig kDefaultNdDmaConfig = {}, kDefaultMultiCopyConfig = {};

//: MultiCopyLoopInfo NdDmaLoopInfo
template <uint8_t rank>
struct MultiCopyLoopInfo {
    static_assert(rank >= 1 && rank <= 5, "a copy has from 1 to 5 dimensions");
    uint64_t loopSrcStride[rank] = {};
    uint32_t loopDstStride[rank] = {}, loopSize[rank] = {};
    uint8_t loopLpSize[rank] = {}, loopRpSize[rank] = {};
};
template <uint8_t rank> using NdDmaLoopInfo = MultiCopyLoopInfo<rank>;

//: MultiCopyParams NdDmaParams
template <typename T, uint8_t rank>
struct MultiCopyParams {
    MultiCopyLoopInfo<rank> loopInfo;
    T constantValue;
};
template <typename T, uint8_t rank> using NdDmaParams = MultiCopyParams<T, rank>;

//: NdDmaDci
// GM is read as it is, so there is no cache to clear.
void NdDmaDci() {}

//: __Axis __axis
struct __Axis { uint64_t size = 1, ub_step = 0, gm_step = 0, left = 0, right = 0, last_in_ub = 0; };
template <int index, const NdDmaConfig& config, uint8_t rank> __Axis __axis(const MultiCopyLoopInfo<rank>& info) {
    __Axis axis;
    if constexpr (index < rank) {
        const uint64_t left = config.loopLpSize == config.unsetPad ? info.loopLpSize[index] : config.loopLpSize;
        const uint64_t right = config.loopRpSize == config.unsetPad ? info.loopRpSize[index] : config.loopRpSize;
        const uint64_t size = info.loopSize[index], step = info.loopDstStride[index] & 0xFFFFF;
        axis = {size, step, info.loopSrcStride[index], left << 8 * index, right << 8 * index,
            (left + size + right - 1) * step};
    }
    return axis;
}

//: __grid_in
template <const NdDmaConfig& config, typename T, uint8_t rank>
void __grid_in(__ubuf__ T* ub, __gm__ T* gm, uint32_t home, const MultiCopyParams<T, rank>& p) {
    constexpr int left = config.loopLpSize % config.unsetPad, right = config.loopRpSize % config.unsetPad;
    static_assert(left < 256 && right < 256, "a padding in `NdDmaConfig` is 255 at most");
    static_assert(sizeof(T) < 8 || !config.isNearestValueMode, "64-bit elements are not padded with the nearest one");
    // The vendor makes the halves of such an element a further axis, and would pad that too.
    if constexpr (sizeof(T) == 8 && rank < 5 && left + right > 0) {
        __unmodelled("padding 64-bit elements by `NdDmaConfig`");
    }
    const __Axis a = __axis<0, config>(p.loopInfo), b = __axis<1, config>(p.loopInfo),
        c = __axis<2, config>(p.loopInfo), d = __axis<3, config>(p.loopInfo), e = __axis<4, config>(p.loopInfo);
    const bool copies = (a.size != 0) & (b.size != 0) & (c.size != 0) & (d.size != 0) & (e.size != 0);
    const uint64_t last = a.last_in_ub + b.last_in_ub + c.last_in_ub + d.last_in_ub + e.last_in_ub;
    __stay_home(home, ub, 1, (last + 1) * sizeof(T) * copies, 0);
    __copy_grid<__Bits<T>, config.isNearestValueMode>(ub, gm, a.size, a.ub_step, a.gm_step,
        b.size, b.ub_step, b.gm_step, c.size, c.ub_step, c.gm_step, d.size, d.ub_step, d.gm_step,
        e.size, e.ub_step, e.gm_step, a.left | b.left | c.left | d.left | e.left,
        a.right | b.right | c.right | d.right | e.right, sizeof(T) == 8 ? 0ul : __bits(p.constantValue));
}

//: DataCopy
template <typename T, uint8_t rank, const NdDmaConfig& config = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const MultiCopyParams<T, rank>& p) {
    if (!__is_cube()) __grid_in<config>(dst.__bound, src.__bound, dst.__home, p);
}
