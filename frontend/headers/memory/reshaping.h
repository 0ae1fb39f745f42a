// Copies that the vendor builds from many of plain rows: slices, and changes between the ND and NZ formats.

//:: AscendC

//: SliceInfo
struct SliceInfo {
    uint32_t startIndex = 0, endIndex = 31, stride = 0, burstLen = 32, shapeValue = 0;
    constexpr SliceInfo() {}
    constexpr SliceInfo(uint32_t start, uint32_t end, uint32_t gap, uint32_t blocks, uint32_t size = 0)
        : startIndex(start), endIndex(end), stride(gap), burstLen(blocks), shapeValue(size) {}
};

//: __Slices
// One side of a copy of slices. Along the first dimension they are bursts of blocks, and along the others single lines.
struct __Slices {
    const SliceInfo* info;
    uint32_t rank;
    bool states_sizes;
    ShapeInfo shape;

    uint32_t count(uint32_t at, uint32_t length) const {
        return (info[at].endIndex - info[at].startIndex + 1 + info[at].stride) / (length + info[at].stride);
    }
    uint32_t lines() const {
        uint32_t lines = 1;
        for (uint32_t at = 1; at < rank; ++at) lines *= count(at, 1);
        return lines;
    }
    uint32_t start_of(uint32_t line) const {
        uint32_t start = info[0].startIndex, step = 1;
        for (uint32_t at = 1; at < rank; ++at) {
            step *= states_sizes ? info[at - 1].shapeValue : shape.shape[at - 1];
            start += (info[at].startIndex + line % count(at, 1) * (1 + info[at].stride)) * step;
            line /= count(at, 1);
        }
        return start;
    }
};

//: __copy_slices
template <bool goes_in, typename T>
void __copy_slices(const LocalTensor<T>& local, const GlobalTensor<T>& global, const SliceInfo* in_ub,
    const SliceInfo* in_gm, uint32_t rank) {
    static_assert(std::is_same_v<T, PrimT<T>>, "a copy of slices takes no `TensorTrait`");
    const SliceInfo& first = goes_in ? *in_gm : *in_ub;
    const __Slices ub = {in_ub, rank, first.shapeValue != 0, local.GetShapeInfo()};
    const __Slices gm = {in_gm, rank, first.shapeValue != 0, global.GetShapeInfo()};
    const __Slices &from = goes_in ? gm : ub, &to = goes_in ? ub : gm;
    const uint32_t bytes = 32 * first.burstLen, bursts = from.count(0, bytes / sizeof(T)), lines = from.lines();
    __require(lines <= to.lines(), "the source has %u lines of slices, and the destination only %u", lines, to.lines());
    __check_rows<uint8_t>(bursts, 0, 0, 0);
    for (uint32_t line = 0; line < lines; ++line) {
        __repeat<goes_in, goes_in ? __rows_in<T> : __rows_out<T>>(local.__bound + ub.start_of(line),
            global.__bound + gm.start_of(line), local.__home, bursts, bytes,
            bytes + (in_ub->stride * sizeof(T) & ~31ul), bytes + in_gm->stride * sizeof(T));
    }
}

//: Nd2NzParams
struct Nd2NzParams {
    uint16_t ndNum = 0, nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcNdMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;
    constexpr Nd2NzParams() {}
    constexpr Nd2NzParams(uint16_t matrices, uint16_t rows, uint32_t columns, uint64_t src_matrix, uint64_t src_row,
        uint16_t dst_strip, uint16_t dst_row, uint32_t dst_matrix)
        : ndNum(matrices), nValue(rows), dValue(columns), srcNdMatrixStride(src_matrix), srcDValue(src_row),
          dstNzC0Stride(dst_strip), dstNzNStride(dst_row), dstNzMatrixStride(dst_matrix) {}
};

//: __to_strips
// It does what the vendor's code does, which is not what its manual says. The matrix strides are added once, however
// many matrices there are. `dstNzNStride` counts bytes. After each 255 rows, it goes on as if the rows had no gaps.
template <typename T> void __to_strips(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& p) {
    constexpr uint32_t width = 32 / sizeof(T);
    const uint16_t columns = p.dValue;
    if (p.ndNum == 0) return;
    for (uint32_t column = 0; column < columns; column += width) {
        const uint32_t bytes = std::min(width, columns - column) * sizeof(T);
        const uint32_t strip = (uint16_t)p.dstNzMatrixStride + (uint16_t)(column * p.dstNzC0Stride);
        for (uint32_t row = 0; row < p.nValue; row += 255) {
            const DataCopyExtParams rows(std::min(255u, p.nValue - row), bytes,
                (uint32_t)(p.srcDValue * sizeof(T) - bytes), (p.dstNzNStride - 32) / 32, 0);
            DataCopyPad(dst[strip + row * width], src[(uint16_t)p.srcNdMatrixStride + column + row * columns], rows,
                DataCopyPadExtParams<PrimT<T>>());
        }
    }
}

//: Nz2NdParamsFull
struct Nz2NdParamsFull {
    uint16_t ndNum = 1, nValue = 0, dValue = 0, srcNdMatrixStride = 1, srcNStride = 0, dstDStride = 0,
        dstNdMatrixStride = 1;
    constexpr Nz2NdParamsFull() {}
    constexpr Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t src_matrix,
        uint16_t src_strip, uint16_t dst_row, uint16_t dst_matrix)
        : ndNum(matrices), nValue(rows), dValue(columns), srcNdMatrixStride(src_matrix), srcNStride(src_strip),
          dstDStride(dst_row), dstNdMatrixStride(dst_matrix) {}
};

//: __from_strips
// A strip is 16 elements wide, whatever their size.
template <typename T>
void __from_strips(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& p) {
    constexpr uint32_t size = sizeof(PrimT<T>);
    if constexpr (size != 2 && size != 4) __unmodelled("a copy from NZ to ND of other elements than 16 or 32 bits");
    for (uint32_t matrix = 0; matrix < p.ndNum; ++matrix) {
        for (uint32_t column = 0; column < p.dValue; column += 16) {
            const uint32_t from = matrix * p.srcNdMatrixStride * 256 + column * p.srcNStride;
            const uint32_t to = matrix * p.dstNdMatrixStride + column;
            __repeat<false, __rows_out<uint8_t>>(src.__bound + from, dst.__bound + to, src.__home, p.nValue,
                std::min(16u, p.dValue - column) * size, 16 * size, p.dstDStride * size);
        }
    }
}

//: DataCopy
template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const SliceInfo to[], const SliceInfo from[],
    uint32_t rank = 1) {
    __copy_slices<true>(dst, src, to, from, rank);
}
template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const SliceInfo to[], const SliceInfo from[],
    uint32_t rank = 1) {
    __copy_slices<false>(src, dst, from, to, rank);
}
template <typename T, bool has_narrow_strips = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& p) {
    if constexpr (has_narrow_strips) __to_cube();
    else __to_strips(dst, src, p);
}
template <typename T> void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& p) {
    __from_strips(dst, src, p);
}
