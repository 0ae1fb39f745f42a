// `GatherMask`, which packs together the elements that a pattern picks.

//:: AscendC

//: GatherMaskMode defaultGatherMaskMode defaultGahterMaskMode
// The versions differ only on older chips. The misspelt name is the vendor's too.
using GatherMaskMode = Reg::GatherMaskMode;
constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V1;
constexpr GatherMaskMode defaultGahterMaskMode = defaultGatherMaskMode;

//: GatherMaskParams
struct GatherMaskParams {
    uint8_t src0BlockStride = 1;
    uint16_t repeatTimes = 0, src0RepeatStride = 8;
    uint8_t src1RepeatStride = 8;
    GatherMaskParams() {}
    GatherMaskParams(uint8_t block, uint16_t times, uint16_t repeat, uint8_t pattern_repeat)
        : src0BlockStride(block), repeatTimes(times), src0RepeatStride(repeat), src1RepeatStride(pattern_repeat) {}
};

//: __pack_picked
// Each repeat has `count` elements, which may fill several registers. `pattern(i, j)` picks from register `j` of
// repeat `i`. Gives the number that were kept, whose bytes AR holds afterwards.
template <typename T, typename Pattern>
uint64_t __pack_picked(__ubuf__ T* dst, __ubuf__ T* src, uint32_t count, const GatherMaskParams& p, Pattern pattern) {
    static_assert(SupportType<T, int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, half, bfloat16_t, float>(),
        "`GatherMask` takes integers of up to 32 bits, half, bfloat16_t or float");
    using Bits = __Bits<T>;
    const __Strided<Bits> repeats{(__ubuf__ Bits*)src, p.src0BlockStride, p.src0RepeatStride};
    const uint16_t times = p.repeatTimes;
    __VEC_SCOPE__ {
        Reg::RegTensor<Bits> x;
        Reg::UnalignReg stream;
        const auto pack = [&](uint16_t i, uint16_t j, Reg::MaskReg mask) {
            Reg::MaskReg picked = pattern(i, j);
            __after_accesses();
            __Strided<Bits>{repeats.at(i), repeats.block_stride, repeats.block_stride * 8}.load(x, j, mask);
            Reg::And(picked, picked, mask, mask);
            Reg::Squeeze<Bits, Reg::GatherMaskMode::STORE_REG>(x, x, picked);
            Reg::StoreUnAlign((__ubuf__ Bits*)dst, x, stream);
        };
        Reg::ClearSpr<SpecialPurposeReg::AR>();
        for (uint16_t i = 0; i < times; ++i) {
            __Countdown<Bits> registers{count};
            // Without the inner loop, the mask is a constant.
            if (__is_known(count) && registers.times == 1) pack(i, 0, registers.next());
            else for (uint16_t j = 0; j < registers.times; ++j) pack(i, j, registers.next());
        }
        Reg::StoreUnAlignPost((__ubuf__ Bits*)dst, stream);
    }
    return GetSpr<SpecialPurposeReg::AR>() / sizeof(T);
}

//: __pack_periodic
// The same for a built-in pattern on whole registers, whose results have fixed places. Pattern 7 leaves AR alone.
template <typename T>
uint64_t __pack_periodic(__ubuf__ T* dst, __ubuf__ T* src, const GatherMaskParams& p, uint8_t pattern) {
    const __Strided<T> repeats{src, p.src0BlockStride, p.src0RepeatStride};
    const uint16_t times = p.repeatTimes;
    const uint32_t each = 256 / sizeof(T) >> (pattern == 7 ? 0 : pattern <= 2 ? 1 : 2);
    __VEC_SCOPE__ {
        Reg::RegTensor<T> x, odd;
        const auto halve = [&](bool keeps_odd) {
            Reg::DeInterleave(x, odd, x, x);
            if (keeps_odd) x = odd;
        };
        for (uint16_t i = 0; i < times; ++i) {
            __after_accesses();
            repeats.load(x, i, Reg::CreateMask<T>());
            if (pattern <= 6) halve(pattern % 2 == 0);
            if (pattern >= 3 && pattern <= 6) halve(pattern >= 5);
            Reg::Store(dst + i * each, x, each);
        }
        if (pattern != 7) {
            Reg::ClearSpr<SpecialPurposeReg::AR>();
            Reg::__add_to_ar(times * each * sizeof(T));
        }
    }
    return times * each;
}

//: GatherMask
// With `counts`, a repeat has `count` elements, and else one register's.
template <typename T, typename U, GatherMaskMode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& pattern, bool counts,
    uint32_t count, const GatherMaskParams& p, uint64_t& kept) {
    using Bits = __Bits<PrimT<T>>;
    static_assert(std::is_same_v<PrimT<U>, Bits>, "`GatherMask` takes an unsigned pattern of the elements' size");
    constexpr uint32_t lanes = 256 / sizeof(Bits);
    __ubuf__ uint8_t* start = (__ubuf__ uint8_t*)pattern.__bound;
    const uint32_t stride = p.src1RepeatStride * 32;
    kept = __pack_picked(dst.__bound, src.__bound, counts ? count : lanes, p, [=](uint16_t i, uint16_t j) {
        __ubuf__ Bits* bits = (__ubuf__ Bits*)(start + i * stride + j * (lanes / 8));
        Reg::MaskReg picked;
        if constexpr (sizeof(Bits) == 4) {
            Reg::RegTensor<Bits> words;
            Reg::Load(words, bits);
            Reg::MaskGenWithRegTensor<Bits, 0>(picked, words);
        } else {
            Reg::LoadAlign<Bits, sizeof(Bits) == 1 ? Reg::MaskDist::DIST_NORM : Reg::MaskDist::DIST_US>(picked, bits);
        }
        return picked;
    });
}
// Patterns 1 and 2 pick one of each two elements, 3 to 6 one of each four, and 7 all.
template <typename T, GatherMaskMode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t pattern, bool counts, uint32_t count,
    const GatherMaskParams& p, uint64_t& kept) {
    using Bits = __Bits<PrimT<T>>;
    __require(__has_reserved_ub(), "`GatherMask` with a built-in pattern needs the reserved UB");
    __require(pattern >= 1 && pattern <= 7, "`GatherMask` has the patterns 1 to 7, not %u", pattern);
    const uint64_t bits = pattern == 7 ? ~0ul : pattern <= 2 ? 0x5555555555555555ul << (pattern - 1 & 1)
        : 0x1111111111111111ul << (pattern - 3 & 3);
    if (sizeof(Bits) > 1 && pattern != 7) SetVectorMask<uint16_t>(sizeof(Bits) == 2 ? bits : 0, bits);
    if (!counts) {
        kept = __pack_periodic((__ubuf__ Bits*)dst.__bound, (__ubuf__ Bits*)src.__bound, p, pattern);
        return;
    }
    kept = __pack_picked(dst.__bound, src.__bound, count, p, [=](uint16_t, uint16_t) {
        Reg::MaskReg picked = Reg::__mask_from_bits<std::conditional_t<sizeof(Bits) == 1, uint16_t, Bits>>(bits, bits);
        // The even bits of two copies are the pattern for 256 lanes.
        Reg::MaskReg odd;
        if constexpr (sizeof(Bits) == 1) Reg::DeInterleave<uint8_t>(picked, odd, picked, picked);
        return picked;
    });
}

//: GetGatherMaskRemainCount
int64_t GetGatherMaskRemainCount() {
    __unmodelled("`GetGatherMaskRemainCount`, which the vendor does not support on this architecture,");
    return 0;
}
