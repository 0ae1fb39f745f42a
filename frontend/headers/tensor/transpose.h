// Transposes: of 16 blocks that lie anywhere, and of whole images.

//:: AscendC

//: TransposeType
enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE, TRANSPOSE_NZ2ND_0213, TRANSPOSE_NZ2NZ_0213, TRANSPOSE_NZ2NZ_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITH_N, TRANSPOSE_NZ2ND_012_WITHOUT_N, TRANSPOSE_NZ2NZ_012_WITHOUT_N, TRANSPOSE_ND2ND_ONLY,
    TRANSPOSE_ND_UB_GM, TRANSPOSE_GRAD_ND_UB_GM, TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC, TRANSPOSE_NHWC2NCHW,
    TRANSPOSE_ND2ND_021, TRANSPOSE_ND2ND_102, TRANSPOSE_ND2ND_210, TRANSPOSE_ND2NZ_WITH_INTLV
};

//: TransposeParamsExt
struct TransposeParamsExt {
    uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
    constexpr TransposeParamsExt() = default;
    constexpr TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
        : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}
};

//: TransDataTo5HDParams
struct TransDataTo5HDParams {
    bool dstHighHalf = false, srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0, srcRepStride = 0;
    constexpr TransDataTo5HDParams() = default;
    constexpr TransDataTo5HDParams(bool dst_high, bool src_high, uint8_t times, uint16_t dst_step, uint16_t src_step)
        : dstHighHalf(dst_high), srcHighHalf(src_high), repeatTimes(times), dstRepStride(dst_step),
          srcRepStride(src_step) {}
};

//: __shuffle_rows __transpose_rows
// Two registers hold 16 rows of one block each. An interleave turns the bits of an element's place left by one, so
// four of them bring the row's number from the top to the bottom.
template <typename T> void __shuffle_rows(Reg::RegTensor<T>& low, Reg::RegTensor<T>& high) {
    // The maximum with 0 changes nothing. It keeps the JIT from fusing the steps, and so moving each element by itself.
    Reg::MaskReg all = Reg::CreateMask<T>();
    Reg::Maxs(low, low, (T)0, all);
    Reg::Maxs(high, high, (T)0, all);
    Reg::Interleave(low, high, low, high);
}
template <typename T> void __transpose_rows(Reg::RegTensor<T>& low, Reg::RegTensor<T>& high) {
    __shuffle_rows(low, high), __shuffle_rows(low, high), __shuffle_rows(low, high), __shuffle_rows(low, high);
}

//: __Blocks
// Eight blocks, each at an address of its own, as the contents of a register.
struct __Blocks {
    using Words = Reg::RegTensor<uint32_t>;
    uint64_t at[8];

    template <size_t... k> void load(Words& all, uint32_t offset, std::index_sequence<k...>) const {
        Words one;
        Reg::LoadAlign<uint32_t, Reg::LoadDist::DIST_BLK>(all, (__ubuf__ uint32_t*)(at[0] + offset));
        ((Reg::LoadAlign<uint32_t, Reg::LoadDist::DIST_BLK>(one, (__ubuf__ uint32_t*)(at[k + 1] + offset)),
          put(all, one, k + 1)), ...);
    }
    static void put(Words& all, Words& one, uint32_t block) {
        Reg::MaskReg mask = Reg::__mask_from_bits<uint32_t>(0xFFul << 8 * block, 0);
        Reg::Select(all, one, all, mask);
    }
    // `words` has a bit for each word of a block that is written. Several blocks may share an address.
    template <size_t... k> void store(Words& all, uint32_t offset, uint64_t words, std::index_sequence<k...>) const {
        (take(all, (__ubuf__ uint32_t*)(at[k] + offset), words << 8 * k), ...);
    }
    static void take(Words& all, __ubuf__ uint32_t* start, uint64_t words) {
        Reg::MaskReg mask = Reg::__mask_from_bits<uint32_t>(words, 0);
        Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_STORE>();
        Reg::StoreAlign<uint32_t, Reg::DataCopyMode::DATA_BLOCK_COPY>(start, all, 0, mask);
    }
};

//: __spread_halves
// Makes each 16 bytes of one of the two registers both halves of a block.
void __spread_halves(Reg::RegTensor<uint32_t>& low, Reg::RegTensor<uint32_t>& high, bool takes_high) {
    Reg::MaskReg all = Reg::CreateMask<uint32_t>(), picks = Reg::__mask_from_bits<uint32_t>(-(uint64_t)takes_high, 0);
    Reg::RegTensor<uint32_t> halves, lane, part, three;
    Reg::Select(halves, high, low, picks);
    Reg::Arange((Reg::RegTensor<int32_t>&)lane, 0);
    Reg::Duplicate(three, 3);
    Reg::And(part, lane, three, all);
    Reg::ShiftRights(lane, lane, (int16_t)3, all);
    Reg::ShiftLefts(lane, lane, (int16_t)2, all);
    Reg::Or(lane, lane, part, all);
    Reg::Gather(low, halves, lane);
    Reg::Adds(lane, lane, 32u, all);
    Reg::Gather(high, halves, lane);
}

//: __transpose_blocks
template <typename T, typename List, size_t... k>
void __transpose_blocks(List dst, List src, const TransDataTo5HDParams& p, std::index_sequence<k...> eight) {
    static_assert(SupportType<T, int8_t, uint8_t, int16_t, uint16_t, half, bfloat16_t, int32_t, uint32_t, float>(),
        "`TransDataTo5HD` takes integers of up to 32 bits, half, bfloat16_t or float");
    if constexpr (__is_cube()) return;
    const __Blocks to_low{{__address(dst[k])...}}, to_high{{__address(dst[k + 8])...}};
    const __Blocks from_low{{__address(src[k])...}}, from_high{{__address(src[k + 8])...}};
    const uint64_t words = sizeof(T) > 1 ? 0xFF : p.dstHighHalf ? 0xF0 : 0x0F;
    const uint16_t times = p.repeatTimes;
    const uint32_t dst_step = 32 * p.dstRepStride, src_step = 32 * p.srcRepStride, takes_high = p.srcHighHalf;
    // A lone repeat is one stride on.
    const uint32_t dst_start = times == 1 ? dst_step : 0, src_start = times == 1 ? src_step : 0;
    __VEC_SCOPE__ {
        Reg::RegTensor<uint32_t> low, high;
        for (uint16_t i = 0; i < times; ++i) {
            __after_stores();
            from_low.load(low, src_start + i * src_step, std::make_index_sequence<7>());
            from_high.load(high, src_start + i * src_step, std::make_index_sequence<7>());
            __transpose_rows((Reg::RegTensor<__Bits<T>>&)low, (Reg::RegTensor<__Bits<T>>&)high);
            if constexpr (sizeof(T) == 1) __spread_halves(low, high, takes_high);
            Reg::LocalMemBar<Reg::MemType::VEC_LOAD, Reg::MemType::VEC_STORE>();
            to_low.store(low, dst_start + i * dst_step, words, eight);
            to_high.store(high, dst_start + i * dst_step, words, eight);
        }
    }
}

//: __address
template <typename T> uint64_t __address(const LocalTensor<T>& tensor) { return tensor.GetPhyAddr(); }
template <typename T> uint64_t __address(__ubuf__ T* pointer) { return (uint64_t)pointer; }
uint64_t __address(uint64_t address) { return address; }

//: __PackedAddresses
// A list of addresses as the card takes it from UB: 13 bits of a block's number in each 16.
struct __PackedAddresses {
    __ubuf__ uint64_t* list;

    void pack(uint32_t word) const {
        auto field = [&](uint32_t i) { return (list[4 * word + i] >> 5 & 0x1FFF) << 16 * i; };
        list[word] = field(0) | field(1) | field(2) | field(3);
    }
    uint64_t operator[](uint32_t i) const { return 32 * ((__ubuf__ uint16_t*)list)[i]; }
};

//: TransDataTo5HDImpl
template <typename T> void TransDataTo5HDImpl(__ubuf__ T* dst[16], __ubuf__ T* src[16], const TransDataTo5HDParams& p) {
    __transpose_blocks<T>(dst, src, p, std::make_index_sequence<8>());
}
template <typename T> void TransDataTo5HDImpl(uint64_t dst[16], uint64_t src[16], const TransDataTo5HDParams& p) {
    __transpose_blocks<T>(dst, src, p, std::make_index_sequence<8>());
}

//: TransDataTo5HD
template <typename T>
void TransDataTo5HD(const LocalTensor<T> (&dst)[16], const LocalTensor<T> (&src)[16], const TransDataTo5HDParams& p) {
    __transpose_blocks<PrimT<T>>(dst, src, p, std::make_index_sequence<8>());
}
template <typename T> void TransDataTo5HD(uint64_t dst[16], uint64_t src[16], const TransDataTo5HDParams& p) {
    __transpose_blocks<T>(dst, src, p, std::make_index_sequence<8>());
}
// As on the card, it packs each list in place.
template <typename T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src, const TransDataTo5HDParams& p) {
    const __PackedAddresses to{(__ubuf__ uint64_t*)dst.GetPhyAddr()}, from{(__ubuf__ uint64_t*)src.GetPhyAddr()};
    for (uint32_t word = 0; word < 4; ++word) to.pack(word), from.pack(word);
    __transpose_blocks<T>(to, from, p, std::make_index_sequence<8>());
}

//: __transpose_matrices
// Each matrix is a whole number of blocks. With `last` as the place of its last element, the element that goes to
// place `i` comes from `i * columns` modulo `last`. Words are gathered, since narrower indices do not span UB.
template <uint32_t bytes>
void __transpose_matrices(uint64_t dst, uint64_t src, uint16_t count, uint32_t rows, uint32_t columns) {
    using Words = Reg::RegTensor<uint32_t>;
    constexpr auto form = bytes == 4 ? Reg::StoreDist::DIST_NORM_B32
        : bytes == 2 ? Reg::StoreDist::DIST_PACK_B32 : Reg::StoreDist::DIST_PACK4_B32;
    const uint32_t size = rows * columns, last = size - 1;
    if (size == 0) return;
    __require<__Breach::out_of_bounds>(size * bytes <= 256 * 1024, "`Transpose` is given more elements than UB holds");
    __require(src % 32 == 0, "the source of `Transpose` starts at byte %lu, which is no multiple of 32", src);
    const uint32_t step = 64 * columns % last;
    __VEC_SCOPE__ {
        Reg::MaskReg all = Reg::CreateMask<uint32_t>(), wraps;
        Words first, place, value, other, shift;
        // Lane `i` starts in row `i % rows` and column `i / rows`.
        Reg::Arange((Reg::RegTensor<int32_t>&)first, 0);
        Reg::Duplicate(other, rows);
        Reg::Div(other, first, other, all);
        Reg::Muls(other, other, last, all);
        Reg::Muls(first, first, columns, all);
        Reg::Sub(first, first, other, all);
        for (uint16_t n = 0; n < count; ++n) {
            __ubuf__ uint32_t *to = (__ubuf__ uint32_t*)dst + n * (size * bytes / 4);
            __ubuf__ uint32_t *from = (__ubuf__ uint32_t*)src + n * (size * bytes / 4);
            uint32_t left = size;
            place = first;
            for (uint16_t i = 0; i < (uint16_t)CeilDivision(size, 64); ++i) {
                Reg::MaskReg mask = Reg::UpdateMask<uint32_t>(left);
                if constexpr (bytes == 4) {
                    Reg::Gather(value, from, place, mask);
                } else {
                    Reg::ShiftRights(other, place, (int16_t)(bytes == 2 ? 1 : 2), all);
                    Reg::Gather(value, from, other, mask);
                    Reg::ShiftLefts(shift, place, (int16_t)(bytes == 2 ? 31 : 30), all);
                    Reg::ShiftRights(shift, shift, (int16_t)27, all);
                    Reg::ShiftRight(value, value, (Reg::RegTensor<int32_t>&)shift, all);
                }
                Reg::StoreAlign<uint32_t, form>(to + i * 16 * bytes, value, mask);
                Reg::Adds(place, place, step, all);
                Reg::Adds(other, place, -last, all);
                Reg::Compares<uint32_t, CMPMODE::GT>(wraps, place, last, all);
                Reg::Select(place, other, place, wraps);
            }
        }
    }
}

//: Transpose
// Whatever the type, it moves elements of 16 bits.
template <typename T> void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
    if constexpr (!__is_cube()) vtranspose((__ubuf__ uint16_t*)dst.GetPhyAddr(), (__ubuf__ uint16_t*)src.GetPhyAddr());
}
template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>&,
    const TransposeParamsExt& p) {
    constexpr uint32_t bytes = sizeof(PrimT<T>);
    static_assert(bytes <= 4, "`Transpose` takes elements of up to 32 bits");
    if constexpr (__is_cube()) return;
    const bool to_last = p.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC;
    if (p.transposeType == TransposeType::TRANSPOSE_ND2ND_B16 && p.hSize == 16 && p.wSize == 16) {
        Transpose(dst, src);
    } else if (to_last || p.transposeType == TransposeType::TRANSPOSE_NHWC2NCHW) {
        // Images of one channel are copied together, in whole blocks.
        const bool is_copy = p.cSize == 1;
        const uint32_t image = (uint32_t)p.hSize * p.wSize, pixels = is_copy ? p.nSize * image & -(32 / bytes) : image;
        __require(is_copy | p.nSize == 0 | p.cSize == 0 | image * bytes % 32 == 0,
            "`Transpose` needs `hSize * wSize` elements to fill whole blocks, and they have %u bytes", image * bytes);
        __transpose_matrices<bytes>(dst.GetPhyAddr(), src.GetPhyAddr(), is_copy ? 1 : p.nSize,
            to_last ? p.cSize : pixels, to_last ? pixels : p.cSize);
    }
}

//:: ::

//: vtranspose
template <typename T> void vtranspose(__ubuf__ T* dst, __ubuf__ T* src) {
    using namespace AscendC;
    static_assert(SupportType<T, int16_t, uint16_t>(), "`vtranspose` takes int16_t or uint16_t");
    __VEC_SCOPE__ {
        Reg::RegTensor<uint16_t> low, high;
        Reg::MaskReg all = Reg::CreateMask<T>();
        Reg::LoadAlign(low, (__ubuf__ uint16_t*)src);
        Reg::LoadAlign(high, (__ubuf__ uint16_t*)src + 128);
        __transpose_rows(low, high);
        Reg::StoreAlign((__ubuf__ uint16_t*)dst, low, all);
        Reg::StoreAlign((__ubuf__ uint16_t*)dst + 128, high, all);
    }
}
