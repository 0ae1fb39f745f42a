// Calls that fill a tensor, or copy one.

//:: AscendC::__lanewise

//: Duplicate
template <typename T> struct Duplicate : Identity<T> {
    static_assert(is_integer<T> || is_float<T> || is_complex<T> || SupportType<T, bool, hifloat8_t, fp8_e5m2_t,
        fp8_e4m3fn_t, fp8_e8m0_t, fp4x2_e2m1_t, fp4x2_e1m2_t>(), "`Duplicate` takes neither int4b_t nor double");
};

//:: AscendC

//: Duplicate
template <typename T> void Duplicate(const LocalTensor<T>& dst, const PrimT<T>& value, const int32_t& count) {
    static_assert(sizeof(__lanewise::Duplicate<PrimT<T>>) > 0, "it has the rule on types");
    __pad<__Bits<PrimT<T>>>(dst.__bound, 1, 0, count, 0, 0, __bits<PrimT<T>>(value));
}
template <typename T> void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count) {
    __require((uint64_t)src.__bound % 32 == 0, "the source of `Duplicate` must be aligned to 32 bytes");
    static_assert(sizeof(__lanewise::Duplicate<PrimT<T>>) > 0, "it has the rule on types");
    using Bits = __Bits<PrimT<T>>;
    __pad<Bits>(dst.__bound, 1, 0, count, 0, 0, *(__ubuf__ Bits*)src.__bound);
}
template <typename T, bool sets = true, typename Mask = uint64_t>
void Duplicate(const LocalTensor<T>& dst, const PrimT<T>& value, Mask mask, uint8_t times, uint16_t block_stride,
    uint8_t repeat_stride) {
    const __Strided<PrimT<T>> z = {dst.__bound, block_stride, repeat_stride};
    __each_by_mask<__lanewise::Duplicate<PrimT<T>>, sets>(mask, times, z, value);
}

// Each repeat is the one before plus the number of lanes, so floats are rounded again each time.
//: CreateVecIndex
template <typename T> void CreateVecIndex(const LocalTensor<T>& dst, const T& first, uint32_t count) {
    static_assert(SupportType<T, int8_t, int16_t, int32_t, int64_t, half, float>(),
        "`CreateVecIndex` takes signed integers, half or float");
    constexpr uint32_t lanes = 256 / sizeof(T);
    __VEC_SCOPE__ {
        const uint16_t times = CeilDivision(count, lanes);
        Reg::RegTensor<T> indices;
        Reg::Arange(indices, first);
        for (uint16_t i = 0; i < times; ++i) {
            Reg::MaskReg mask = Reg::UpdateMask<T>(count), all = Reg::CreateMask<T>();
            Reg::StoreAlign(dst.__bound + i * lanes, indices, mask);
            Reg::Adds(indices, indices, lanes, all);
        }
    }
}
template <typename T, typename Mask = uint64_t>
void CreateVecIndex(const LocalTensor<T>& dst, const T& first, Mask given, uint8_t times, uint16_t block_stride,
    uint8_t repeat_stride) {
    static_assert(SupportType<T, int16_t, int32_t, half, float>(),
        "by mask and strides, `CreateVecIndex` takes int16_t, int32_t, half or float");
    const __Strided<T> z = {dst.__bound, block_stride, repeat_stride};
    __Repeats<T, true> repeats(given, times);
    __VEC_SCOPE__ {
        Reg::RegTensor<T> indices;
        Reg::Arange(indices, first);
        for (uint16_t i = 0; i < repeats.times; ++i) {
            Reg::MaskReg all = Reg::CreateMask<T>();
            z.store(indices, i, repeats.next());
            Reg::Adds(indices, indices, repeats.lanes, all);
        }
    }
}

//: CopyRepeatParams
struct CopyRepeatParams {
    uint16_t dstStride = 0, srcStride = 0, dstRepeatSize = 8, srcRepeatSize = 8;
    CopyRepeatParams() {}
    CopyRepeatParams(uint16_t dst_block, uint16_t src_block, uint16_t dst_repeat, uint16_t src_repeat)
        : dstStride(dst_block), srcStride(src_block), dstRepeatSize(dst_repeat), srcRepeatSize(src_repeat) {}
};

//: __Copied Copy
// What elements are copied as: themselves where that shows in a trace, and else integers of their size.
template <typename T>
using __Copied = std::conditional_t<__lanewise::is_integer<T> || __lanewise::is_float<T>, T, __Bits<T>>;

template <typename T, bool sets = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    using U = __Copied<PrimT<T>>;
    static_assert(sizeof(U) == sizeof(PrimT<T>), "`Copy` takes elements of 8, 16, 32 or 64 bits");
    __each_by_count<__lanewise::Identity<U>>(count, (__ubuf__ U*)dst.__bound, (__ubuf__ U*)src.__bound);
}
template <typename T, bool sets = true, typename Mask = uint64_t>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, Mask mask, uint8_t times, const CopyRepeatParams& p) {
    using U = __Copied<PrimT<T>>;
    const __Strided<U> z = {(__ubuf__ U*)dst.__bound, p.dstStride, p.dstRepeatSize};
    const __Strided<U> x = {(__ubuf__ U*)src.__bound, p.srcStride, p.srcRepeatSize};
    if (!__is_counter_mode()) return __each_by_mask<__lanewise::Identity<U>, sets>(mask, times, z, x);
    // Unlike other calls, this one then takes the count for each repeat, as a row of evenly spaced blocks.
    for (uint16_t row = 0; row < times; ++row) {
        __each_by_mask<__lanewise::Identity<U>, sets>(mask, 0, __Strided<U>{z.at(row), p.dstStride, 8u * p.dstStride},
            __Strided<U>{x.at(row), p.srcStride, 8u * p.srcStride});
    }
}
