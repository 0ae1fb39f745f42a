// Arithmetic on two tensors.

//:: AscendC::__lanewise

//* Add Sub
template <typename T> struct $ {
    static_assert(is_integer<T> || is_float<T> || is_complex<T>,
        "`$` takes integers, half, bfloat16_t, float or complex numbers");
    static void apply(Vec<T>& z, Vec<T> x, Vec<T> y, Mask mask) { Reg::$(z, x, y, mask); }
};

//: Mul
template <typename T> struct Mul {
    static_assert(is_integer<T> && sizeof(T) > 1 || is_float<T> || is_complex<T>,
        "`Mul` takes integers of 16 bits or more, half, bfloat16_t, float or complex numbers");
    static void apply(Vec<T>& z, Vec<T> x, Vec<T> y, Mask mask) { Reg::Mul(z, x, y, mask); }
};

//: Div
template <typename T, DivAlgo algo = DivAlgo::INTRINSIC> struct Div {
    static_assert(is_integer<T> && sizeof(T) > 1 || SupportType<T, half, float>() || is_complex<T>,
        "`Div` takes integers of 16 bits or more, half, float or complex numbers");
    static constexpr bool compensates = algo == DivAlgo::DIFF_COMPENSATION || algo == DivAlgo::PRECISION_0ULP_FTZ_TRUE;
    static constexpr Reg::DivSpecificMode mode = {Reg::MaskMergeMode::ZEROING, compensates, algo};
    static void apply(Vec<T>& z, Vec<T> x, Vec<T> y, Mask mask) { Reg::Div<T, &mode>(z, x, y, mask); }
};

//* Max Min
template <typename T> struct $ {
    static_assert(is_integer<T> || is_float<T>, "`$` takes integers, half, bfloat16_t or float");
    static void apply(Vec<T>& z, Vec<T> x, Vec<T> y, Mask mask) { Reg::$(z, x, y, mask); }
};

//* And Or
template <typename T> struct $ {
    static_assert(is_integer<T>, "`$` takes integers");
    static void apply(Vec<T>& z, Vec<T> x, Vec<T> y, Mask mask) { Reg::$(z, x, y, mask); }
};

//* Prelu AbsSub FusedAbsSub
template <typename T> struct $ {
    static_assert(SupportType<T, half, float>(), "`$` takes half or float");
    static void apply(Vec<T>& z, Vec<T> x, Vec<T> y, Mask mask) { Reg::$(z, x, y, mask); }
};

//* ExpSub FusedExpSub
template <typename T, typename U> struct $ {
    static_assert(std::is_same_v<T, float> && SupportType<U, half, float>(), "`$` gives float, from half or float");
    static void apply(Vec<T>& z, Vec<T> x, Vec<T> y, Mask mask) { Reg::ExpSub(z, x, y, mask); }
};

//: Rectified AddRelu SubRelu
template <typename Op, typename T> struct Rectified {
    static_assert(SupportType<T, int16_t, half, float>() || is_wide<T>,
        "`AddRelu` and `SubRelu` take int16_t, 64-bit integers, half or float");
    static void apply(Vec<T>& z, Vec<T> x, Vec<T> y, Mask mask) {
        Op::apply(z, x, y, mask);
        Reg::Maxs(z, z, (T)0, mask);
    }
};
template <typename T> using AddRelu = Rectified<Add<T>, T>;
template <typename T> using SubRelu = Rectified<Sub<T>, T>;

//: MulAddDst
template <typename T, typename U> struct MulAddDst {
    static_assert(std::is_same_v<T, U> ? SupportType<T, half, float>() || is_wide<T>
        : std::is_same_v<T, float> && std::is_same_v<U, half>,
        "`MulAddDst` takes 64-bit integers, half or float, or adds products of half to float");
    static void apply(Vec<T>& z, Vec<T> x, Vec<T> y, Vec<T> old, Mask mask) {
        z = old;
        Reg::MulAddDst(z, x, y, mask);
    }
};

//: FusedMulAdd
template <typename T> struct FusedMulAdd {
    static_assert(is_float<T> || is_wide<T>, "`FusedMulAdd` takes 64-bit integers, half, bfloat16_t or float");
    static void apply(Vec<T>& z, Vec<T> x, Vec<T> y, Vec<T> old, Mask mask) {
        z = y;
        Reg::MulAddDst(z, old, x, mask);
    }
};

//* MulAddRelu FusedMulAddRelu
template <typename T> struct $ {
    static_assert(SupportType<T, half, float>() || is_wide<T>, "`$` takes 64-bit integers, half or float");
    static void apply(Vec<T>& z, Vec<T> x, Vec<T> y, Vec<T> old, Mask mask) {
        FusedMulAdd<T>::apply(z, x, y, old, mask);
        Reg::Maxs(z, z, (T)0, mask);
    }
};

//:: AscendC

//: __binary_by_mask
// With `reads_dst`, the destination is also the last source.
template <typename Op, bool sets, bool reads_dst = false, typename T, typename U, typename Mask>
void __binary_by_mask(__ubuf__ T* dst, __ubuf__ U* a, __ubuf__ U* b, Mask mask, uint8_t times,
    const BinaryRepeatParams& p) {
    const __Strided<T> z = {dst, p.dstBlkStride, p.dstRepStride};
    const __Strided<U> x = {a, p.src0BlkStride, p.src0RepStride}, y = {b, p.src1BlkStride, p.src1RepStride};
    if constexpr (reads_dst) __each_by_mask<Op, sets>(mask, times, z, x, y, z);
    else __each_by_mask<Op, sets>(mask, times, z, x, y);
}

//* Add Sub Mul Max Min And Or AddRelu SubRelu
template <typename T>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, const int32_t& count) {
    __each_by_count<__lanewise::$<PrimT<T>>>(count, dst.__bound, a.__bound, b.__bound);
}
template <typename T, bool sets = true, typename Mask = uint64_t>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, Mask mask, uint8_t times,
    const BinaryRepeatParams& p) {
    __binary_by_mask<__lanewise::$<PrimT<T>>, sets>(dst.__bound, a.__bound, b.__bound, mask, times, p);
}

//: DivConfig DEFAULT_DIV_CONFIG
struct DivConfig { DivAlgo algo = DivAlgo::INTRINSIC; };
constexpr DivConfig DEFAULT_DIV_CONFIG = {};

//: Div
template <typename T, const DivConfig& config = DEFAULT_DIV_CONFIG>
void Div(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, const int32_t& count) {
    __each_by_count<__lanewise::Div<PrimT<T>, config.algo>>(count, dst.__bound, a.__bound, b.__bound);
}
template <typename T, bool sets = true, const DivConfig& config = DEFAULT_DIV_CONFIG, typename Mask = uint64_t>
void Div(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, Mask mask, uint8_t times,
    const BinaryRepeatParams& p) {
    __binary_by_mask<__lanewise::Div<PrimT<T>, config.algo>, sets>(dst.__bound, a.__bound, b.__bound, mask, times, p);
}

//* FusedMulAdd MulAddRelu FusedMulAddRelu
template <typename T>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, const int32_t& count) {
    __each_by_count<__lanewise::$<PrimT<T>>>(count, dst.__bound, a.__bound, b.__bound, dst.__bound);
}
template <typename T, bool sets = true, typename Mask = uint64_t>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, Mask mask, uint8_t times,
    const BinaryRepeatParams& p) {
    __binary_by_mask<__lanewise::$<PrimT<T>>, sets, true>(dst.__bound, a.__bound, b.__bound, mask, times, p);
}

//: MulAddDst
template <typename T, typename U>
void MulAddDst(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b, const int32_t& count) {
    __each_by_count<__lanewise::MulAddDst<PrimT<T>, PrimT<U>>>(count, dst.__bound, a.__bound, b.__bound, dst.__bound);
}
template <typename T, typename U, bool sets = true, typename Mask = uint64_t>
void MulAddDst(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b, Mask mask, uint8_t times,
    const BinaryRepeatParams& p) {
    using Op = __lanewise::MulAddDst<PrimT<T>, PrimT<U>>;
    __binary_by_mask<Op, sets, true>(dst.__bound, a.__bound, b.__bound, mask, times, p);
}

//* Prelu AbsSub FusedAbsSub
template <typename T>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, uint32_t count) {
    __each_by_count<__lanewise::$<PrimT<T>>>(count, dst.__bound, a.__bound, b.__bound);
}

//* ExpSub FusedExpSub
template <typename T, typename U>
void $(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b, uint32_t count) {
    __each_by_count<__lanewise::$<PrimT<T>, PrimT<U>>>(count, dst.__bound, a.__bound, b.__bound);
}

//: Mull
template <typename T>
void Mull(const LocalTensor<T>& low, const LocalTensor<T>& high, const LocalTensor<T>& a, const LocalTensor<T>& b,
    uint32_t count) {
    using Word = PrimT<T>;
    static_assert(SupportType<Word, int32_t, uint32_t>(), "`Mull` takes int32_t or uint32_t");
    __VEC_SCOPE__ {
        const uint16_t times = CeilDivision(count, 64);
        for (uint16_t i = 0; i < times; ++i) {
            Reg::MaskReg mask = Reg::UpdateMask<Word>(count);
            Reg::RegTensor<Word> x = __fetch<Word>(a.__bound, i, mask), y = __fetch<Word>(b.__bound, i, mask), lo, hi;
            Reg::Mull(lo, hi, x, y, mask);
            Reg::StoreAlign(low.__bound + i * 64, lo, mask);
            Reg::StoreAlign(high.__bound + i * 64, hi, mask);
        }
    }
}
