// Gathers and scatters by byte offsets, and `Brcb`. They move bits, so only the size of an element matters.

//:: AscendC

//: __Lane __load_indices
// Bytes move through lanes of 16 bits.
template <typename T> using __Lane = std::conditional_t<sizeof(T) == 1, uint16_t, __Bits<T>>;

// Turns the byte offsets of a repeat into numbers of elements. Those of narrow elements keep 16 bits: a gather drops
// the rest, and a scatter converts as a saturating cast does.
template <typename T, bool saturates, typename Index>
void __load_indices(Reg::RegTensor<Index>& indices, __ubuf__ uint32_t* offsets, uint16_t repeat) {
    constexpr int16_t shift = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
    Reg::MaskReg all = Reg::CreateMask<uint32_t>();
    const auto load = [&](Reg::RegTensor<uint32_t>& part, uint32_t start) {
        Reg::LoadAlign(part, offsets + repeat * (256 / sizeof(__Lane<T>)) + start);
        if constexpr (shift > 0) Reg::ShiftRights(part, part, shift, all);
        if constexpr (saturates && sizeof(T) < 4) {
            Reg::Cast<uint16_t, uint32_t, layoutZSatSMrgZRndR>((Reg::RegTensor<uint16_t>&)part, part, all);
        }
    };
    if constexpr (sizeof(T) >= 4) {
        load(indices, 0);
    } else {
        Reg::RegTensor<uint32_t> low, high;
        Reg::RegTensor<uint16_t> dropped;
        load(low, 0);
        load(high, 64);
        Reg::DeInterleave(indices, dropped, (Reg::RegTensor<uint16_t>&)low, (Reg::RegTensor<uint16_t>&)high);
    }
}

//: __Gather
// `stride` is that of the destination's repeats, in blocks.
template <typename T, typename Repeats>
void __Gather(__ubuf__ T* dst, __ubuf__ T* src, __ubuf__ uint32_t* offsets, uint32_t base, Repeats repeats,
    uint32_t stride) {
    using Bits = __Bits<T>;
    __VEC_SCOPE__ {
        Reg::RegTensor<std::conditional_t<sizeof(T) < 4, uint16_t, uint32_t>> indices;
        Reg::RegTensor<__Lane<T>> x;
        for (uint16_t i = 0; i < repeats.times; ++i) {
            Reg::MaskReg mask = repeats.next();
            __ubuf__ Bits* target = (__ubuf__ Bits*)dst + (int64_t)i * stride * (32 / sizeof(T));
            __load_indices<T, false>(indices, offsets, i);
            Reg::Gather(x, (__ubuf__ Bits*)src + base / sizeof(T), indices, mask);
            if constexpr (sizeof(T) > 1) Reg::StoreAlign(target, x, mask);
            else Reg::StoreAlign<Bits, Reg::StoreDist::DIST_PACK_B16>(target, (Reg::RegTensor<Bits>&)x, mask);
        }
    }
}

//: __Scatter
// `stride` is that of the source's repeats, in blocks.
template <typename T, typename Repeats>
void __Scatter(__ubuf__ T* dst, __ubuf__ T* src, __ubuf__ uint32_t* offsets, uint32_t base, Repeats repeats,
    uint32_t stride) {
    using Bits = __Bits<T>;
    constexpr auto layout = sizeof(T) == 1 ? Reg::LoadDist::DIST_UNPACK_B8 : Reg::LoadDist::DIST_NORM;
    __VEC_SCOPE__ {
        Reg::RegTensor<std::conditional_t<sizeof(T) < 4, uint16_t, uint32_t>> indices;
        Reg::RegTensor<Bits> x;
        for (uint16_t i = 0; i < repeats.times; ++i) {
            Reg::MaskReg mask = repeats.next();
            __load_indices<T, true>(indices, offsets, i);
            Reg::LoadAlign<Bits, layout>(x, (__ubuf__ Bits*)src + (int64_t)i * stride * (32 / sizeof(T)));
            Reg::Scatter((__ubuf__ Bits*)dst + base / sizeof(T), x, indices, mask);
        }
    }
}

//: __indexed_repeats
// Also in counter mode, the number of repeats has 8 bits.
template <typename T, typename Mask> __Repeats<__Lane<T>, true> __indexed_repeats(Mask mask, uint8_t times) {
    static_assert(sizeof(T) == 2 || sizeof(T) == 4 || sizeof(T) == 8,
        "`Gather` and `Scatter` with a mask take elements of 16, 32 or 64 bits");
    __Repeats<__Lane<T>, true> repeats(mask, times);
    repeats.times = (uint8_t)repeats.times;
    return repeats;
}

//* Gather Scatter
template <typename T>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base,
    uint32_t count) {
    using E = PrimT<T>;
    static_assert(sizeof(E) == sizeof(__Bits<E>), "`$` takes elements of 8, 16, 32 or 64 bits");
    __$(dst.__bound, src.__bound, offsets.__bound, base, __Countdown<__Lane<E>>{count}, sizeof(E) == 1 ? 4 : 8);
}

//: Gather
template <typename T, typename Mask>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base,
    Mask mask, uint8_t times, uint16_t stride) {
    using E = PrimT<T>;
    // This call also leaves a number of lanes in the vector mask.
    if constexpr (!std::is_pointer_v<Mask>) {
        if (!__is_counter_mode()) SetVectorMask<std::conditional_t<sizeof(E) == 2, uint16_t, uint32_t>>(mask);
    }
    __Gather(dst.__bound, src.__bound, offsets.__bound, base, __indexed_repeats<E>(mask, times), stride);
}

//: Scatter
template <typename T, typename Mask>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base,
    Mask mask, uint8_t times, uint8_t stride) {
    __Scatter(dst.__bound, src.__bound, offsets.__bound, base, __indexed_repeats<PrimT<T>>(mask, times), stride);
}

//: GatherRepeatParams
struct GatherRepeatParams {
    uint32_t blockNumber = 8;
    uint16_t dstRepStride = 8;
    uint8_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1, src0RepStride = 8, src1RepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false;
    GatherRepeatParams() {}
    GatherRepeatParams(uint8_t block, uint8_t repeat) : dstRepStride(repeat), dstBlkStride(block) {}
};

//: Gatherb
template <typename T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint8_t times,
    const GatherRepeatParams& p) {
    static_assert(sizeof(PrimT<T>) == sizeof(__Bits<PrimT<T>>), "`Gatherb` takes elements of 8, 16, 32 or 64 bits");
    using Bits = std::conditional_t<sizeof(PrimT<T>) == 8, uint32_t, __Bits<PrimT<T>>>;
    const __Strided<Bits> target{(__ubuf__ Bits*)dst.__bound, p.dstBlkStride, p.dstRepStride};
    __VEC_SCOPE__ {
        Reg::RegTensor<uint32_t> starts;
        Reg::RegTensor<Bits> x;
        Reg::MaskReg all = Reg::CreateMask<uint8_t>();
        for (uint16_t i = 0; i < times; ++i) {
            Reg::LoadAlign(starts, offsets.__bound + i * 8);
            Reg::GatherB(x, (__ubuf__ Bits*)src.__bound, starts, all);
            target.store(x, i, all);
        }
    }
}

//: BrcbRepeatParams
struct BrcbRepeatParams {
    uint32_t blockNumber = 8;
    uint16_t dstRepStride = 8, dstBlkStride = 1;
    uint8_t src0BlkStride = 1, src1BlkStride = 1, src0RepStride = 8, src1RepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false;
    BrcbRepeatParams() {}
    BrcbRepeatParams(uint16_t block, uint16_t repeat) : dstRepStride(repeat), dstBlkStride(block) {}
};

//: Brcb
template <typename T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t times, const BrcbRepeatParams& p) {
    constexpr uint32_t size = sizeof(PrimT<T>);
    static_assert(size == sizeof(__Bits<PrimT<T>>), "`Brcb` takes elements of 8, 16, 32 or 64 bits");
    using Bits = std::conditional_t<size == 8, uint32_t, __Bits<PrimT<T>>>;
    const __Strided<Bits> target{(__ubuf__ Bits*)dst.__bound, p.dstBlkStride ? p.dstBlkStride : 1u, p.dstRepStride};
    __ubuf__ Bits* source = (__ubuf__ Bits*)src.__bound;
    __VEC_SCOPE__ {
        Reg::RegTensor<Bits> x, high;
        for (uint16_t i = 0; i < times; ++i) {
            if constexpr (size == 2 || size == 4) {
                constexpr auto spread = size == 2 ? Reg::LoadDist::DIST_E2B_B16 : Reg::LoadDist::DIST_E2B_B32;
                Reg::LoadAlign<Bits, spread>(x, source + i * 8);
                target.store(x, i, Reg::CreateMask<Bits>());
            } else {
                // No load spreads these, so they go block by block.
                constexpr auto spread = size == 1 ? Reg::LoadDist::DIST_BRC_B8 : Reg::LoadDist::DIST_BRC_B32;
                Reg::MaskReg block = Reg::CreateMask<uint8_t, Reg::MaskPattern::VL32>();
                for (uint16_t j = 0; j < 8; ++j) {
                    Reg::LoadAlign<Bits, spread>(x, source + (i * 8 + j) * (size / sizeof(Bits)));
                    if constexpr (size == 8) {
                        Reg::LoadAlign<Bits, spread>(high, source + (i * 8 + j) * 2 + 1);
                        Reg::Interleave(x, high, x, high);
                    }
                    Reg::StoreAlign(target.at(i) + j * target.block_stride * (32 / sizeof(Bits)), x, block);
                }
            }
        }
    }
}

//: BilinearInterpolation
// For each row, the sum of `terms` gathers of blocks, each times one weight or a weight for each block.
// The mask means lanes in counter mode too.
template <typename T, typename Mask>
void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
    const LocalTensor<T>& weights, Mask given, uint8_t terms, bool by_block, uint16_t block_stride,
    uint16_t row_stride, uint8_t rows, const LocalTensor<uint8_t>&) {
    static_assert(std::is_same_v<PrimT<T>, half>, "`BilinearInterpolation` takes half");
    uint32_t count = 0;
    if constexpr (std::is_pointer_v<Mask>) SetVectorMask<half>(given[1], given[0]);
    else count = given;
    __VEC_SCOPE__ {
        Reg::RegTensor<uint32_t> starts;
        Reg::RegTensor<half> sum, x, weight;
        Reg::MaskReg all = Reg::CreateMask<half>();
        Reg::MaskReg mask = std::is_pointer_v<Mask> ? Reg::MoveMask<half>() : Reg::UpdateMask<half>(count);
        for (uint16_t i = 0; i < rows; ++i) {
            Reg::Duplicate(sum, 0);
            for (uint16_t j = 0; j < terms; ++j) {
                const uint32_t term = i * terms + j;
                Reg::LoadAlign(starts, offsets.__bound + term * 8);
                Reg::GatherB(x, src.__bound, starts, all);
                if (by_block) Reg::LoadAlign<half, Reg::LoadDist::DIST_E2B_B16>(weight, weights.__bound + term * 8);
                else Reg::LoadAlign<half, Reg::LoadDist::DIST_BRC_B16>(weight, weights.__bound + term);
                Reg::Mul(x, x, weight, mask);
                Reg::Add(sum, x, sum, mask);
            }
            __Strided<half>{dst.__bound + i * row_stride, block_stride, 0}.store(sum, 0, mask);
        }
    }
}

//: VectorPadding
template <typename T>
void VectorPadding(const LocalTensor<T>&, const LocalTensor<T>&, uint8_t, bool, uint32_t) {
    __unmodelled("`VectorPadding`, which the vendor does not support on this architecture,");
}
template <typename T, bool = true, typename Mask>
void VectorPadding(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t mode, bool side, Mask, uint8_t,
    const UnaryRepeatParams&) {
    VectorPadding(dst, src, mode, side, 0);
}
