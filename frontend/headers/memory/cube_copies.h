// The forms of copy that are for the cube unit. Those that may also stay with UB and GM are then plain ones.

//:: ::

//: pad_t PAD_NONE PAD_MODE1 PAD_MODE2 PAD_MODE3 PAD_MODE4 PAD_MODE5 PAD_MODE6 PAD_MODE7 PAD_MODE8
enum pad_t { PAD_NONE, PAD_MODE1, PAD_MODE2, PAD_MODE3, PAD_MODE4, PAD_MODE5, PAD_MODE6, PAD_MODE7, PAD_MODE8 };

//: CubeFormat
enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };

//: MatmulConfig
// It is here so that a class which takes one as a template argument can be named, and its vector functions run.
struct MatmulConfig {
    constexpr MatmulConfig() {}
    template <typename... Fields> constexpr MatmulConfig(bool, const Fields&...) {
        __unmodelled("a `MatmulConfig`, which is for the cube unit,");
    }
};

//:: AscendC

//: BlockMode
enum class BlockMode : uint8_t {
    BLOCK_MODE_NORMAL, BLOCK_MODE_MATRIX, BLOCK_MODE_VECTOR, BLOCK_MODE_SMALL_CHANNEL, BLOCK_MODE_DEPTHWISE
};

//: DeqScale
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

//: DataCopyEnhancedParams
struct DataCopyEnhancedParams {
    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DeqScale::DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
    pad_t padMode = PAD_NONE;
    uint64_t padValue = 0, deqTensorAddr = 0;
    constexpr DataCopyEnhancedParams() {}
    constexpr DataCopyEnhancedParams(BlockMode blocks, DeqScale scaling, uint64_t scale, uint8_t half, bool relu,
        pad_t padding, uint64_t value)
        : blockMode(blocks), deqScale(scaling), deqValue(scale), sidStoreMode(half), isRelu(relu), padMode(padding),
          padValue(value) {}
};

//: Dn2NzParams
struct Dn2NzParams {
    uint16_t dnNum = 0, nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcDnMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;
    constexpr Dn2NzParams() {}
    constexpr Dn2NzParams(uint16_t matrices, uint16_t rows, uint32_t columns, uint64_t src_matrix, uint64_t src_row,
        uint16_t dst_strip, uint16_t dst_row, uint32_t dst_matrix)
        : dnNum(matrices), nValue(rows), dValue(columns), srcDnMatrixStride(src_matrix), srcDValue(src_row),
          dstNzC0Stride(dst_strip), dstNzNStride(dst_row), dstNzMatrixStride(dst_matrix) {}
};

//: __to_cube
void __to_cube() { __unmodelled("this copy to or from a buffer of the cube unit"); }

//: DataCopy
template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& p,
    const DataCopyEnhancedParams&) {
    DataCopy(dst, src, p);
}
template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& p,
    const DataCopyEnhancedParams&) {
    DataCopy(dst, src, p);
}
template <typename T, typename U = T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& p,
    const DataCopyEnhancedParams&) {
    if constexpr (std::is_same_v<T, U>) DataCopy(dst, src, p);
    else __to_cube();
}
template <typename T> void DataCopy(const LocalTensor<T>&, const LocalTensor<T>&, const Nd2NzParams&) { __to_cube(); }
template <typename T, bool = false> void DataCopy(const LocalTensor<T>&, const GlobalTensor<T>&, const Dn2NzParams&) {
    __to_cube();
}

//: DataCopyPad
template <typename T, typename Rows = DataCopyExtParams>
void DataCopyPad(const LocalTensor<T>&, const LocalTensor<T>&, const Rows&, const Nd2NzParams&) { __to_cube(); }

//: DataCopyL1ToUB
template <typename T, uint8_t = 0, typename Amount = DataCopyParams>
void DataCopyL1ToUB(const LocalTensor<T>&, const LocalTensor<T>&, const Amount&) { __to_cube(); }
