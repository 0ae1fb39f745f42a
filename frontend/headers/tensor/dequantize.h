// Casts that scale, by what `SetDeqScale` was given.

//:: AscendC

//: __DeqScale
// The bits of the `half` that scales `int32_t` on its way to `half`.
struct __DeqScale : __Variable<0x3C00> {};

//: __DeqWord
// The word that turns `int16_t` into bytes, or the address of 16 such words.
struct __DeqWord : __Variable<0> {};

//: VdeqInfo
struct VdeqInfo {
    float vdeqScale[16] = {};
    int16_t vdeqOffset[16] = {};
    bool vdeqSignMode[16] = {};
    VdeqInfo() {}
    VdeqInfo(const float* scales, const int16_t* offsets, const bool* signs) {
        for (int i = 0; i < 16; ++i) vdeqScale[i] = scales[i], vdeqOffset[i] = offsets[i], vdeqSignMode[i] = signs[i];
    }
};

//: __deq_word SetDeqScale
uint64_t __deq_word(float scale, int16_t offset, bool is_signed) {
    return (uint64_t)is_signed << 46 | (offset & 0x1FFul) << 37 | __bits(scale);
}
void SetDeqScale(half scale) { __set<__DeqScale>(__bits(scale)); }
void SetDeqScale(float scale, int16_t offset, bool is_signed) {
    __set<__DeqWord>(__deq_word(scale, offset, is_signed));
}
template <typename T> void SetDeqScale(const LocalTensor<T>& words, const VdeqInfo& info) {
    for (int i = 0; i < 16; ++i) {
        words.SetValue(i, __deq_word(info.vdeqScale[i], info.vdeqOffset[i], info.vdeqSignMode[i]));
    }
    __set<__DeqWord>(words.GetPhyAddr());
}

//: __deq_scaled __overflowing __dequantize
// The vendor scales down by 2^17 and up again. With these ranges, neither changes a bit.
void __deq_scaled(Reg::RegTensor<float>& y, Reg::RegTensor<int32_t>& x, Reg::MaskReg& mask) {
    __cast_rounding<RoundMode::CAST_RINT>(y, x, mask);
    Reg::Muls(y, y, (float)GetScalarBitcodeValue<uint16_t, half>(__get<__DeqScale>()), mask);
}
constexpr Reg::CastTrait __overflowing = {
    Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING, RoundMode::CAST_RINT
};
void __dequantize(Reg::RegTensor<half>& y, Reg::RegTensor<int32_t>& x, Reg::MaskReg& mask) {
    Reg::RegTensor<float> scaled;
    __deq_scaled(scaled, x, mask);
    Reg::Cast<half, float, __overflowing>(y, scaled, mask);
}

//: __Requantizer
// Turns 16-bit integers into bytes, which fill the lower or the upper half of each block.
template <bool is_table, bool is_upper>
struct __Requantizer {
    using Shorts = Reg::RegTensor<int16_t>;
    using Words = Reg::RegTensor<uint32_t>;
    Reg::MaskReg all = Reg::CreateMask<uint8_t>(), is_signed, is_unsigned;
    Words scales;
    Shorts offsets;

    // Lane `i` of either width gets the fields of word `i % 16`.
    __Requantizer(uint64_t word) {
        Words high, field, bits;
        if constexpr (is_table) {
            Words index;
            Reg::Arange((Reg::RegTensor<int32_t>&)index, 0);
            Reg::ShiftLefts(index, index, (int16_t)28, all);
            Reg::ShiftRights(index, index, (int16_t)27, all);
            Reg::Gather(scales, (__ubuf__ uint32_t*)word, index, all);
            Reg::Gather(high, (__ubuf__ uint32_t*)word + 1, index, all);
        } else {
            Reg::Duplicate(scales, (uint32_t)word);
            Reg::Duplicate(high, (uint32_t)(word >> 32));
        }
        Reg::Duplicate(bits, 0xFFFFE000);
        Reg::And(scales, scales, bits, all);
        Shorts signs, unused;
        Reg::ShiftLefts(field, high, (int16_t)18, all);
        Reg::ShiftRights(field, field, (int16_t)23, all);
        Reg::DeInterleave(offsets, unused, (Shorts&)field, (Shorts&)field);
        Reg::ShiftRights(field, high, (int16_t)14, all);
        Reg::DeInterleave(signs, unused, (Shorts&)field, (Shorts&)field);
        Reg::Compares(is_signed, signs, 1, all);
        Reg::Compares(is_unsigned, signs, 0, all);
    }

    template <Reg::HighLowPart part> Shorts scaled(Shorts x) {
        Reg::RegTensor<float> product;
        Reg::UnPack<uint32_t, uint16_t, part>((Words&)x, (Reg::RegTensor<uint16_t>&)x);
        __cast_rounding<RoundMode::CAST_RINT>(product, x, all);
        Reg::Mul(product, product, (Reg::RegTensor<float>&)scales, all);
        __cast_rounding<RoundMode::CAST_RINT>(x, product, all);
        return x;
    }

    // Moves the low byte of each lane to its half of the block, and zeroes the other half.
    template <typename T> void place(Reg::RegTensor<T>& lanes) {
        Words bytes, zeros, index, upper;
        Reg::Pack((Reg::RegTensor<uint8_t>&)bytes, (Reg::RegTensor<uint16_t>&)lanes);
        // Word `i` comes from word `i / 8 * 4 + i % 4`, or from the zeros that follow the 32 packed words.
        Reg::Arange((Reg::RegTensor<int32_t>&)index, 0);
        Reg::MaskReg is_filled;
        Reg::Duplicate(upper, 4);
        Reg::And(upper, upper, index, all);
        Reg::Compares(is_filled, upper, is_upper ? 4 : 0, all);
        Reg::ShiftRights(upper, index, (int16_t)3, all);
        Reg::ShiftLefts(upper, upper, (int16_t)2, all);
        Reg::Duplicate(zeros, 3);
        Reg::And(index, index, zeros, all);
        Reg::Add(index, index, upper, all);
        Reg::Duplicate(zeros, 32);
        Reg::Select(index, index, zeros, is_filled);
        Reg::Gather((Words&)lanes, bytes, index);
    }

    void convert(Shorts& x, Reg::MaskReg mask) {
        Shorts low = scaled<Reg::HighLowPart::LOWEST>(x), high = scaled<Reg::HighLowPart::HIGHEST>(x);
        Reg::DeInterleave(x, high, low, high);
        Reg::Maxs(x, x, -256, mask);
        Reg::Mins(x, x, 255, mask);
        Reg::Add(x, x, offsets, mask);
        Reg::RegTensor<half> exact;
        __cast_rounding<RoundMode::CAST_RINT>(exact, x, is_signed);
        __cast_rounding<RoundMode::CAST_RINT>((Reg::RegTensor<int8_t>&)low, exact, is_signed);
        __cast_rounding<RoundMode::CAST_RINT>((Reg::RegTensor<uint8_t>&)high, x, is_unsigned);
        Reg::Select(x, low, high, is_signed);
        place(x);
    }
};

//: __check_dequant_types __dequant_by_count __dequant_by_mask
template <typename To, typename From> constexpr void __check_dequant_types() {
    static_assert(SupportType<From, int16_t>() ? SupportType<To, int8_t, uint8_t>()
        : SupportType<From, int32_t>() && SupportType<To, half>(),
        "`CastDequant` turns int16_t into int8_t or uint8_t, or int32_t into half");
}
// It writes whole repeats of bytes, with zeros around the results.
template <bool is_table, bool is_upper, typename To, typename From>
void __dequant_by_count(__ubuf__ To* dst, __ubuf__ From* src, uint32_t count) {
    __check_dequant_types<To, From>();
    const uint64_t word = __get<__DeqWord>();
    if constexpr (sizeof(From) == 4) __cast_by_count(dst, src, RoundMode::CAST_NONE, count);
    else __VEC_SCOPE__ {
        __Requantizer<is_table, is_upper> requantizer(word);
        __Countdown<From> repeats{count};
        Reg::RegTensor<From> x;
        for (uint16_t i = 0; i < repeats.times; ++i) {
            Reg::LoadAlign(x, src + i * 128);
            requantizer.convert(x, repeats.next());
            Reg::StoreAlign(dst + i * 256, (Reg::RegTensor<To>&)x, requantizer.all);
        }
    }
}
template <bool sets, bool is_table, bool is_upper, typename To, typename From, typename Mask>
void __dequant_by_mask(__ubuf__ To* dst, __ubuf__ From* src, Mask given, uint8_t times, const UnaryRepeatParams& p) {
    __check_dequant_types<To, From>();
    __keep_mask_bits<From, sets>(given);
    if constexpr (sizeof(From) == 4) {
        __cast_by_mask<sets>(dst, src, RoundMode::CAST_NONE, given, times, p);
    } else {
        const uint64_t word = __get<__DeqWord>();
        __Repeats<From, sets> repeats(given, times);
        const __Strided<From> from{src, p.srcBlkStride, p.srcRepStride};
        const __Strided<To> to{dst, p.dstBlkStride, p.dstRepStride};
        __VEC_SCOPE__ {
            __Requantizer<is_table, is_upper> requantizer(word);
            Reg::RegTensor<From> x, ones;
            for (uint16_t i = 0; i < repeats.times; ++i) {
                Reg::MaskReg mask = repeats.next();
                from.load(x, i, mask);
                requantizer.convert(x, mask);
                Reg::Duplicate(ones, 1, mask);
                requantizer.place(ones);
                Reg::Compares(mask, (Reg::RegTensor<uint8_t>&)ones, 1, requantizer.all);
                to.store((Reg::RegTensor<To>&)x, i, mask);
            }
        }
    }
}

//* CastDequant CastDeq
template <typename T, typename U, bool is_table = true, bool is_upper = true>
void $(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count) {
    __dequant_by_count<is_table, is_upper>(dst.__bound, src.__bound, count);
}
template <typename T, typename U, bool sets = true, bool is_table = true, bool is_upper = true>
void $(const LocalTensor<T>& dst, const LocalTensor<U>& src, int32_t mask, uint8_t times, const UnaryRepeatParams& p) {
    __dequant_by_mask<sets, is_table, is_upper>(dst.__bound, src.__bound, (uint64_t)mask, times, p);
}
template <typename T, typename U, bool sets = true, bool is_table = true, bool is_upper = true>
void $(const LocalTensor<T>& dst, const LocalTensor<U>& src, const uint64_t* mask, uint8_t times,
    const UnaryRepeatParams& p) {
    __dequant_by_mask<sets, is_table, is_upper>(dst.__bound, src.__bound, mask, times, p);
}
