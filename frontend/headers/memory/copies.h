// Copies between GM and UB, and within UB.

//:: AscendC

//: DataCopyParams
struct DataCopyParams {
    uint16_t blockCount = 1, blockLen = 0;
    union { uint16_t srcGap = 0, srcStride; };
    union { uint16_t dstGap = 0, dstStride; };
    constexpr DataCopyParams() {}
    constexpr DataCopyParams(uint16_t count, uint16_t length, uint16_t src, uint16_t dst)
        : blockCount(count), blockLen(length), srcGap(src), dstGap(dst) {}
};

//: DataCopyExtParams
struct DataCopyExtParams {
    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    int64_t srcStride = 0, dstStride = 0;
    uint32_t rsv = 0;
    constexpr DataCopyExtParams() {}
    constexpr DataCopyExtParams(uint16_t count, uint32_t length, int64_t src, int64_t dst, uint32_t reserved)
        : blockCount(count), blockLen(length), srcStride(src), dstStride(dst), rsv(reserved) {}
};

//: DataCopyPadParams
struct DataCopyPadParams {
    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    uint64_t paddingValue = 0;
    constexpr DataCopyPadParams() {}
    constexpr DataCopyPadParams(bool pads, uint8_t left, uint8_t right, uint64_t value)
        : isPad(pads), leftPadding(left), rightPadding(right), paddingValue(value) {}
};

//: DataCopyPadExtParams
template <typename T>
struct DataCopyPadExtParams {
    // The floats of a byte or less are held as their bits.
    static constexpr bool __is_raw = sizeof(T) == 1 &&
        SupportType<T, fp8_e5m2_t, fp8_e4m3fn_t, fp8_e8m0_t, hifloat8_t, fp4x2_e2m1_t, fp4x2_e1m2_t>();
    using TYPE = std::conditional_t<__is_raw, uint8_t, T>;
    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    TYPE paddingValue = {};
    constexpr DataCopyPadExtParams() {}
    constexpr DataCopyPadExtParams(bool pads, uint8_t left, uint8_t right, T value)
        : isPad(pads), leftPadding(left), rightPadding(right), paddingValue(*(const TYPE*)&value) {}
};

//: PaddingMode
enum class PaddingMode : uint8_t { Normal, Compact };

//: __whole_blocks
constexpr uint64_t __whole_blocks(uint64_t bytes) { return bytes + 31 & ~31ul; }

//: __Bits __bits
template <typename T>
using __Bits = std::conditional_t<sizeof(T) == 1, uint8_t,
    std::conditional_t<sizeof(T) == 2, uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;
template <typename T> __Bits<T> __bits(T value) { return *(const __Bits<T>*)&value; }

//: __PadValue SetPadValue
struct __PadValue : __Variable<__UNSET> {};
template <typename T, TPosition = TPosition::MAX> void SetPadValue(T value) { __set<__PadValue>(__bits(value)); }

//: __at_most
// The branch keeps the call out of a kernel's way until it faults.
void __at_most(uint64_t value, uint64_t most) {
    if (value > most) __check_copy(value, most);
}

//: __check_rows
template <typename T> void __check_rows(uint64_t rows, uint64_t bytes, uint64_t left, uint64_t right) {
    __check_constants<T>(rows, bytes, left, right);
    __at_most(rows, 4095);
    __at_most(bytes, bytes & (1 << 21) - sizeof(T));
    __at_most(left, 32 / sizeof(T));
    __at_most(right, 32 / sizeof(T));
}

//: __rows_in
template <typename T>
void __rows_in(__ubuf__ void* ub, __gm__ void* gm, uint32_t home, int64_t rows, int64_t bytes, int64_t ub_pitch,
    int64_t gm_pitch) {
    __stay_home(home, ub, rows, bytes, ub_pitch);
    __copy_in<T>(ub, gm, rows, bytes, ub_pitch, gm_pitch);
}

//: __rows_out
template <typename T>
void __rows_out(__ubuf__ void* ub, __gm__ void* gm, uint32_t home, int64_t rows, int64_t bytes, int64_t ub_pitch,
    int64_t gm_pitch) {
    __stay_home(home, ub, rows, bytes, ub_pitch);
    __copy_out<T>(ub, gm, rows, bytes, ub_pitch, gm_pitch);
}

//: __rows_within
template <typename T>
void __rows_within(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t rows, int64_t bytes, int64_t dst_pitch,
    int64_t src_pitch) {
    __stay_home(src.__home, src.__bound, rows, bytes, src_pitch);
    __stay_home(dst.__home, dst.__bound, rows, bytes, dst_pitch);
    __copy_within(dst.__bound, src.__bound, rows, bytes, dst_pitch, src_pitch);
}

//: __copied_bytes DataCopy
// To and from GM, 4-bit floats are counted one by one. In every other copy, a count is of pairs.
template <typename T> uint64_t __copied_bytes(uint32_t count) {
    return (SupportType<T, fp4x2_e2m1_t, fp4x2_e1m2_t>() ? count / 2 : count * sizeof(T)) & ~31ul;
}
template <typename T> void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t count) {
    __repeat<true, __rows_in<PrimT<T>>>(dst.__bound, src.__bound, dst.__home, 1, __copied_bytes<PrimT<T>>(count), 0, 0);
}
template <typename T> void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    __repeat<false, __rows_out<PrimT<T>>>(src.__bound, dst.__bound, src.__home, 1, __copied_bytes<PrimT<T>>(count),
        0, 0);
}
template <typename T> void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    __rows_within(dst, src, 1, count * sizeof(PrimT<T>) & ~31ul, 0, 0);
}
template <typename T> void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& p) {
    __check_rows<uint8_t>(p.blockCount, 0, 0, 0);
    __repeat<true, __rows_in<PrimT<T>>>(dst.__bound, src.__bound, dst.__home, p.blockCount, 32 * p.blockLen,
        32 * (p.blockLen + p.dstGap), 32 * (p.blockLen + p.srcGap));
}
template <typename T> void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& p) {
    __check_rows<uint8_t>(p.blockCount, 0, 0, 0);
    __repeat<false, __rows_out<PrimT<T>>>(src.__bound, dst.__bound, src.__home, p.blockCount, 32 * p.blockLen,
        32 * (p.blockLen + p.srcGap), 32 * (p.blockLen + p.dstGap));
}
template <typename T> void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& p) {
    __check_rows<uint8_t>(p.blockCount, 0, 0, 0);
    __rows_within(dst, src, p.blockCount, 32 * p.blockLen, 32 * (p.blockLen + p.dstGap), 32 * (p.blockLen + p.srcGap));
}

//: __padded_rows_in __padded_copy_in DataCopyPad
template <typename T, PaddingMode mode, typename Padding>
void __padded_rows_in(__ubuf__ void* ub, __gm__ void* gm, uint32_t home, const DataCopyExtParams& p,
    const Padding& pad) {
    // A 64-bit element is padded as two of 32 bits.
    using B = std::conditional_t<sizeof(T) == 8, uint32_t, __Bits<T>>;
    constexpr bool packs = mode == PaddingMode::Compact;
    const int64_t left = packs ? 0 : pad.leftPadding, sides = packs ? 0 : left + pad.rightPadding;
    __check_rows<T>(p.blockCount, p.blockLen, left, sides - left);
    const int64_t padded = __whole_blocks(p.blockLen + sides * sizeof(T));
    const int64_t pitch = packs ? p.blockLen : padded + 32 * p.dstStride;
    __stay_home(home, ub, p.blockCount, packs ? p.blockLen : padded * (p.blockLen != 0), pitch);
    __copy_in<uint8_t>(ub, gm, p.blockCount, p.blockLen, pitch, p.blockLen + p.srcStride);

    // Rows that are packed are padded as one, though with the first element of the last.
    const int64_t rows = packs ? 1 : p.blockCount, data = (packs ? p.blockCount * pitch : p.blockLen) / sizeof(B);
    const int64_t length = (packs ? __whole_blocks(p.blockCount * pitch) : padded) / sizeof(B);
    if ((length == data) | (data == 0)) return;
    if (pad.isPad | (sides != 0)) {
        __pad<B>(ub, rows, pitch, length, data, left * (sizeof(T) / sizeof(B)), (B)__get<__PadValue>());
    } else if constexpr (packs) {
        __pad<B>(ub, 1, 0, length, data, 0, *(__ubuf__ B*)((uint64_t)ub + (p.blockCount - 1) * pitch));
    } else {
        __pad<B, true>(ub, rows, pitch, length, data, 0, 0);
    }
}
template <PaddingMode mode, typename T, typename Padding>
void __padded_copy_in(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& p,
    const Padding& pad) {
    if (pad.isPad) {
        if constexpr (sizeof(PrimT<T>) == 8) __check_wide_padding(__bits(pad.paddingValue));
        SetPadValue(pad.paddingValue);
    }
    __repeat<true, __padded_rows_in<PrimT<T>, mode, Padding>>(dst.__bound, src.__bound, dst.__home, p, pad);
}

template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& p,
    const DataCopyPadExtParams<PrimT<T>>& pad) {
    __check_strides(true, p.blockCount, p.blockLen, p.srcStride, p.dstStride);
    __padded_copy_in<mode>(dst, src, p, pad);
}
template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& p) {
    __check_rows<PrimT<T>>(p.blockCount, p.blockLen, 0, 0);
    __check_strides(false, p.blockCount, p.blockLen, p.srcStride, p.dstStride);
    const int64_t pitch = mode == PaddingMode::Compact ? p.blockLen : __whole_blocks(p.blockLen) + 32 * p.srcStride;
    __repeat<false, __rows_out<uint8_t>>(src.__bound, dst.__bound, src.__home, p.blockCount, p.blockLen, pitch,
        p.blockLen + p.dstStride);
}
template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& p,
    const DataCopyPadParams& pad) {
    __padded_copy_in<mode>(dst, src, DataCopyExtParams(p.blockCount, p.blockLen, p.srcGap, p.dstGap, 0), pad);
}
template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& p) {
    DataCopyPad<T, mode>(dst, src, DataCopyExtParams(p.blockCount, p.blockLen, p.srcGap, p.dstGap, 0));
}
