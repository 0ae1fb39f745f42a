// The loops that calls on whole tensors are made of. A repeat is one register's worth of the widest operand.

//:: AscendC

//: __Repeats
// The repeats of a call by mask and strides, on elements of `T`. The mask is given as a number of lanes or as bits.
// With `sets` false it is ignored for the vector mask. In counter mode it is the number of all elements.
template <typename T, bool sets>
struct __Repeats {
    static constexpr uint32_t lanes = 256 / sizeof(T);
    // Only what is `const` stays known inside a loop.
    const bool counts = __is_counter_mode(), is_bits = true;
    uint64_t low = __get<__MaskLow>(), high = __get<__MaskHigh>();
    // How many there are, and in counter mode how many elements are still to come.
    uint16_t times;
    uint32_t left;

    __Repeats(uint64_t count, uint16_t given) : is_bits(!sets) {
        if constexpr (sets) low = count;
        start(given);
    }
    // In normal mode, bits also stay in the vector mask.
    __Repeats(const uint64_t* bits, uint16_t given) {
        if constexpr (sets) {
            SetVectorMask<T>(counts ? high : bits[1], counts ? low : bits[0]);
            low = bits[0], high = bits[1];
        }
        start(given);
    }
    void start(uint16_t given) {
        left = low;
        times = counts ? CeilDivision(left, lanes) : given;
    }

    // The lanes of the next repeat. It must be called once for each.
    Reg::MaskReg next() {
        __after_loads();
        uint32_t count = counts ? left : is_bits ? lanes : (uint32_t)low;
        Reg::MaskReg first = Reg::UpdateMask<T>(count);
        left = count;
        if (!is_bits || __is_known(counts) && counts) return first;
        using Lane = std::conditional_t<sizeof(T) == 8, uint32_t, T>;
        Reg::MaskReg picked = Reg::__mask_from_bits<Lane>(counts ? ~0ul : low, counts ? ~0ul : high);
        if constexpr (sizeof(T) == 8) Reg::UnPack(picked, picked);
        if (!__is_known(counts)) Reg::And(picked, picked, first, first);
        return picked;
    }
};

//: __Strided
// An operand of such a call. Its strides are in blocks of 32 bytes: within a repeat, and from one to the next.
template <typename T>
struct __Strided {
    __ubuf__ T* start;
    uint32_t block_stride, repeat_stride;

    __ubuf__ T* at(uint16_t repeat) const { return start + repeat * repeat_stride * (32 / sizeof(T)); }
    void load(Reg::RegTensor<T>& value, uint16_t repeat, Reg::MaskReg mask) const {
        Reg::LoadAlign<T, Reg::DataCopyMode::DATA_BLOCK_COPY>(value, at(repeat), block_stride, mask);
    }
    void store(Reg::RegTensor<T>& value, uint16_t repeat, Reg::MaskReg mask) const {
        Reg::StoreAlign<T, Reg::DataCopyMode::DATA_BLOCK_COPY>(at(repeat), value, block_stride, mask);
    }
};

//: __after_stores
// A repeat may read what an earlier one wrote.
void __after_stores() { Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_LOAD>(); }

//: __after_loads
// A repeat may overwrite what an earlier one read, as a narrowing cast in place does.
void __after_loads() { Reg::LocalMemBar<Reg::MemType::VEC_LOAD, Reg::MemType::VEC_STORE>(); }

//: UnaryRepeatParams
struct UnaryRepeatParams {
    uint32_t blockNumber = 8;
    uint16_t dstBlkStride = 1, srcBlkStride = 1;
    uint8_t dstRepStride = 8, srcRepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false, halfBlock = false;
    UnaryRepeatParams() {}
    UnaryRepeatParams(uint16_t dst_block, uint16_t src_block, uint8_t dst_repeat, uint8_t src_repeat, bool half = false)
        : dstBlkStride(dst_block), srcBlkStride(src_block), dstRepStride(dst_repeat), srcRepStride(src_repeat),
          halfBlock(half) {}
};

//: BinaryRepeatParams
struct BinaryRepeatParams {
    uint32_t blockNumber = 8;
    uint8_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1;
    uint8_t dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false;
    BinaryRepeatParams() {}
    BinaryRepeatParams(uint8_t dst_block, uint8_t block0, uint8_t block1, uint8_t dst_repeat, uint8_t repeat0,
        uint8_t repeat1)
        : dstBlkStride(dst_block), src0BlkStride(block0), src1BlkStride(block1), dstRepStride(dst_repeat),
          src0RepStride(repeat0), src1RepStride(repeat1) {}
};
