// In loop mode, each copy to or from GM is made once for each round of two nested loops.

//:: AscendC

//: LoopModeParams
struct LoopModeParams {
    uint32_t loop1Size = 0, loop2Size = 0;
    uint64_t loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;
    constexpr LoopModeParams() {}
    constexpr LoopModeParams(uint32_t inner, uint32_t outer, uint64_t src1, uint64_t dst1, uint64_t src2, uint64_t dst2)
        : loop1Size(inner), loop2Size(outer), loop1SrcStride(src1), loop1DstStride(dst1), loop2SrcStride(src2),
          loop2DstStride(dst2) {}
};

//: DataCopyMVType
enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

//: __Rounds __InnerPitches __OuterPitches
// Each holds two numbers, as `__pair` packs them.
template <bool goes_in> struct __Rounds : __Variable<1 << 21 | 1> {};
template <bool goes_in> struct __InnerPitches : __Variable<0> {};
template <bool goes_in> struct __OuterPitches : __Variable<0> {};

//: __pair SetLoopModePara
// A count or a pitch in UB has 21 bits, and a pitch in GM 40, so one scalar holds two.
uint64_t __pair(uint64_t high, int bits, uint64_t low) {
    __at_most(high, (1ul << bits) - 1);
    __at_most(low, 0x1FFFFF);
    return high << 21 | low;
}
void SetLoopModePara(const LoopModeParams& p, const DataCopyMVType way) {
    const uint64_t rounds = __pair(p.loop2Size, 21, p.loop1Size);
    if (way == DataCopyMVType::OUT_TO_UB) {
        __set<__Rounds<true>>(rounds);
        __set<__InnerPitches<true>>(__pair(p.loop1SrcStride, 40, p.loop1DstStride));
        __set<__OuterPitches<true>>(__pair(p.loop2SrcStride, 40, p.loop2DstStride));
    } else {
        __set<__Rounds<false>>(rounds);
        __set<__InnerPitches<false>>(__pair(p.loop1DstStride, 40, p.loop1SrcStride));
        __set<__OuterPitches<false>>(__pair(p.loop2DstStride, 40, p.loop2SrcStride));
    }
}

//: ResetLoopModePara
void ResetLoopModePara(const DataCopyMVType way) { SetLoopModePara({1, 1, 0, 0, 0, 0}, way); }

//: __repeat
template <bool goes_in, auto copy, typename... Rest>
void __repeat(__ubuf__ void* ub, __gm__ void* gm, const Rest&... rest) {
    if constexpr (__has_loop_mode()) {
        const int64_t rounds = __get<__Rounds<goes_in>>();
        const int64_t inner = __get<__InnerPitches<goes_in>>();
        const int64_t outer = __get<__OuterPitches<goes_in>>();
        for (int64_t i = 0; i < rounds >> 21; ++i) {
            for (int64_t j = 0; j < (rounds & 0x1FFFFF); ++j) {
                copy((__ubuf__ uint8_t*)ub + i * (outer & 0x1FFFFF) + j * (inner & 0x1FFFFF),
                    (__gm__ uint8_t*)gm + i * (outer >> 21) + j * (inner >> 21), rest...);
            }
        }
    } else {
        copy(ub, gm, rest...);
    }
}
