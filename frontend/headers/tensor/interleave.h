// Calls that merge two tensors element by element, and that part them again.

//:: AscendC

//: __Weave
template <typename T>
struct __Weave {
    static_assert(__lanewise::is_integer<T> || __lanewise::is_float<T>,
        "`Interleave` and `DeInterleave` take integers, half, bfloat16_t or float");
    // Only pairs of registers interleave 64-bit elements.
    static constexpr uint32_t lanes = sizeof(T) == 8 ? 64 : 256 / sizeof(T);
    using Vec = std::conditional_t<sizeof(T) == 8, Reg::RegTensor<T, Reg::RegTraitNumTwo>, Reg::RegTensor<T>>;

    static Reg::MaskReg next(uint32_t& left) {
        if constexpr (sizeof(T) == 8) return Reg::UpdateMask<T, Reg::RegTraitNumTwo>(left);
        else return Reg::UpdateMask<T>(left);
    }
    template <bool is_aligned> static void load(Vec& value, __ubuf__ T* from) {
        if constexpr (is_aligned) {
            Reg::LoadAlign(value, from);
        } else {
            Reg::UnalignReg stream;
            Reg::LoadUnAlignPre(stream, from);
            Reg::LoadUnAlign(value, stream, from, lanes);
        }
    }

    // Fills `count` elements from half as many of each source.
    template <bool is_aligned> static void merge(__ubuf__ T* dst, __ubuf__ T* a, __ubuf__ T* b, uint32_t count) {
        const uint16_t times = CeilDivision(count / 2, lanes);
        for (uint16_t i = 0; i < times; ++i) {
            Vec x, y, low, high;
            load<is_aligned>(x, a + i * lanes);
            load<is_aligned>(y, b + i * lanes);
            Reg::Interleave(low, high, x, y);
            Reg::MaskReg low_mask = next(count), high_mask = next(count);
            Reg::StoreAlign(dst + i * 2 * lanes, low, low_mask);
            Reg::StoreAlign(dst + i * 2 * lanes + lanes, high, high_mask);
        }
    }
    // Fills `count` elements of each destination.
    template <bool is_aligned> static void part(__ubuf__ T* evens, __ubuf__ T* odds, __ubuf__ T* src, uint32_t count) {
        const uint16_t times = CeilDivision(count, lanes);
        for (uint16_t i = 0; i < times; ++i) {
            Vec low, high, x, y;
            Reg::LoadAlign(low, src + i * 2 * lanes);
            Reg::LoadAlign(high, src + i * 2 * lanes + lanes);
            Reg::DeInterleave(x, y, low, high);
            if constexpr (is_aligned) {
                Reg::MaskReg mask = next(count);
                Reg::StoreAlign(evens + i * lanes, x, mask);
                Reg::StoreAlign(odds + i * lanes, y, mask);
            } else {
                const uint32_t length = std::min(count - i * lanes, lanes);
                Reg::Store(evens + i * lanes, x, length);
                Reg::Store(odds + i * lanes, y, length);
            }
        }
    }
};

//: Interleave
template <typename T>
void Interleave(const LocalTensor<T>& low, const LocalTensor<T>& high, const LocalTensor<T>& a, const LocalTensor<T>& b,
    int32_t count) {
    using Weave = __Weave<PrimT<T>>;
    const uint32_t middle = (uint32_t)count / 2;
    __VEC_SCOPE__ {
        Weave::template merge<true>(low.__bound, a.__bound, b.__bound, count);
        Weave::template merge<false>(high.__bound, a.__bound + middle, b.__bound + middle, count);
    }
}

//: DeInterleave
template <typename T>
void DeInterleave(const LocalTensor<T>& evens, const LocalTensor<T>& odds, const LocalTensor<T>& src, int32_t count) {
    __VEC_SCOPE__ { __Weave<PrimT<T>>::template part<true>(evens.__bound, odds.__bound, src.__bound, count / 2u); }
}
template <typename T>
void DeInterleave(const LocalTensor<T>& evens, const LocalTensor<T>& odds, const LocalTensor<T>& low,
    const LocalTensor<T>& high, int32_t count) {
    using Weave = __Weave<PrimT<T>>;
    const uint32_t middle = (uint32_t)count / 2;
    __ubuf__ PrimT<T>*x = evens.__bound + middle, *y = odds.__bound + middle;
    DeInterleave(evens, odds, low, count);
    __VEC_SCOPE__ {
        if (middle * sizeof(*x) % 32 == 0) Weave::template part<true>(x, y, high.__bound, middle);
        else Weave::template part<false>(x, y, high.__bound, middle);
    }
}
