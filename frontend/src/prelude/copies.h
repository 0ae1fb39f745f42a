// Copies between GM and UB, and within UB.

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

//: DataCopyPadExtParams DataCopyPadParams
template <typename T>
struct DataCopyPadExtParams {
    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    T paddingValue = {};
    constexpr DataCopyPadExtParams() {}
    constexpr DataCopyPadExtParams(bool pads, uint8_t left, uint8_t right, T value)
        : isPad(pads), leftPadding(left), rightPadding(right), paddingValue(value) {}
};
using DataCopyPadParams = DataCopyPadExtParams<uint64_t>;

//: PaddingMode
enum class PaddingMode : uint8_t { Normal, Compact };

//: __whole_blocks
constexpr uint64_t __whole_blocks(uint64_t bytes) { return bytes + 31 & ~31ul; }

//: __Bits __bits
template <typename T>
using __Bits = std::conditional_t<sizeof(T) == 1, uint8_t,
    std::conditional_t<sizeof(T) == 2, uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;
template <typename T> __Bits<T> __bits(T value) { return *(const __Bits<T>*)&value; }

//: SetPadValue
template <typename T, TPosition = TPosition::MAX> void SetPadValue(T value) { __set<__State::PAD_VALUE>(__bits(value)); }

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

//: __rows_in __rows_out
template <typename T>
void __rows_in(__ubuf__ void* ub, __gm__ void* gm, int64_t rows, int64_t bytes, int64_t ub_pitch, int64_t gm_pitch) {
    __copy_in<T>(ub, gm, rows, bytes, ub_pitch, gm_pitch);
}
template <typename T>
void __rows_out(__ubuf__ void* ub, __gm__ void* gm, int64_t rows, int64_t bytes, int64_t ub_pitch, int64_t gm_pitch) {
    __copy_out<T>(ub, gm, rows, bytes, ub_pitch, gm_pitch);
}

//: DataCopy
template <typename T> void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t count) {
    __repeat<true, __rows_in<T>>(dst.__bound, src.__bound, 1, count / dst.__packed * sizeof(T) & ~31ul, 0, 0);
}
template <typename T> void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    __repeat<false, __rows_out<T>>(src.__bound, dst.__bound, 1, count / dst.__packed * sizeof(T) & ~31ul, 0, 0);
}
template <typename T> void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    __copy_within(dst.__bound, src.__bound, 1, count / dst.__packed * sizeof(T) & ~31ul, 0, 0);
}
template <typename T> void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& p) {
    __check_rows<uint8_t>(p.blockCount, 0, 0, 0);
    __repeat<true, __rows_in<T>>(dst.__bound, src.__bound, p.blockCount, 32 * p.blockLen, 32 * (p.blockLen + p.dstGap),
        32 * (p.blockLen + p.srcGap));
}
template <typename T> void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& p) {
    __check_rows<uint8_t>(p.blockCount, 0, 0, 0);
    __repeat<false, __rows_out<T>>(src.__bound, dst.__bound, p.blockCount, 32 * p.blockLen,
        32 * (p.blockLen + p.srcGap), 32 * (p.blockLen + p.dstGap));
}
template <typename T> void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& p) {
    __check_rows<uint8_t>(p.blockCount, 0, 0, 0);
    __copy_within(dst.__bound, src.__bound, p.blockCount, 32 * p.blockLen, 32 * (p.blockLen + p.dstGap),
        32 * (p.blockLen + p.srcGap));
}

//: __padded_rows_in DataCopyPad
template <typename T, PaddingMode mode, typename U>
void __padded_rows_in(__ubuf__ void* ub, __gm__ void* gm, const DataCopyExtParams& p,
    const DataCopyPadExtParams<U>& pad) {
    using B = __Bits<T>;
    constexpr bool packs = mode == PaddingMode::Compact;
    const int64_t left = packs ? 0 : pad.leftPadding, sides = packs ? 0 : left + pad.rightPadding;
    __check_rows<T>(p.blockCount, p.blockLen, left, sides - left);
    const int64_t padded = __whole_blocks(p.blockLen + sides * sizeof(T));
    const int64_t pitch = packs ? p.blockLen : padded + 32 * p.dstStride;
    __copy_in<uint8_t>(ub, gm, p.blockCount, p.blockLen, pitch, p.blockLen + p.srcStride);

    // Rows that are packed are padded as one, though with the first element of the last.
    const int64_t rows = packs ? 1 : p.blockCount, data = (packs ? p.blockCount * pitch : p.blockLen) / sizeof(T);
    const int64_t length = (packs ? __whole_blocks(p.blockCount * pitch) : padded) / sizeof(T);
    if ((length == data) | (data == 0)) return;
    if (pad.isPad | (sides != 0)) {
        const B fill = pad.isPad ? (B)__bits(pad.paddingValue) : (B)__get<__State::PAD_VALUE>();
        __pad<B>(ub, rows, pitch, length, data, left, fill);
    } else if constexpr (packs) {
        __pad<B>(ub, 1, 0, length, data, 0, *(__ubuf__ B*)((uint64_t)ub + (p.blockCount - 1) * pitch));
    } else {
        __pad<B, true>(ub, rows, pitch, length, data, 0, 0);
    }
}

template <typename T, PaddingMode mode = PaddingMode::Normal, typename U = T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& p,
    const DataCopyPadExtParams<U>& pad) {
    __repeat<true, __padded_rows_in<T, mode, U>>(dst.__bound, src.__bound, p, pad);
}
template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& p) {
    __check_rows<T>(p.blockCount, p.blockLen, 0, 0);
    const int64_t pitch = mode == PaddingMode::Compact ? p.blockLen : __whole_blocks(p.blockLen) + 32 * p.srcStride;
    __repeat<false, __rows_out<uint8_t>>(src.__bound, dst.__bound, p.blockCount, p.blockLen, pitch,
        p.blockLen + p.dstStride);
}
template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& p,
    const DataCopyPadParams& pad) {
    DataCopyPad<T, mode>(dst, src, DataCopyExtParams(p.blockCount, p.blockLen, p.srcGap, p.dstGap, 0), pad);
}
template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& p) {
    DataCopyPad<T, mode>(dst, src, DataCopyExtParams(p.blockCount, p.blockLen, p.srcGap, p.dstGap, 0));
}
