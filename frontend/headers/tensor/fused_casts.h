// Arithmetic whose result is cast to a narrower type.

//:: AscendC

//: __cast_nearest
template <typename To, typename From>
void __cast_nearest(Reg::RegTensor<To>& y, Reg::RegTensor<From>& x, Reg::MaskReg& mask) {
    // No instruction turns int16_t into int8_t.
    if constexpr (SupportType<From, int16_t>()) {
        __cast_rounding<RoundMode::CAST_RINT>((Reg::RegTensor<half>&)x, x, mask);
        __cast_rounding<RoundMode::CAST_RINT>(y, (Reg::RegTensor<half>&)x, mask);
    } else {
        __cast_rounding<RoundMode::CAST_RINT>(y, x, mask);
    }
}

//: __ReluCast __AddReluCast __SubReluCast
template <bool adds>
struct __ReluCast {
    template <typename To, typename From, bool by_count> static constexpr void check() {
        static_assert(SupportType<From, float>() ? SupportType<To, half>()
            : SupportType<From, half, int16_t>() ? SupportType<To, int8_t>()
            : by_count && SupportType<From, int64_t>() && SupportType<To, int32_t, float>(),
            "`AddReluCast` and `SubReluCast` turn float into half, half or int16_t into int8_t, "
            "or by count int64_t into int32_t or float");
    }
    template <typename Y, typename X> static void apply(Y& y, X& a, X& b, Reg::MaskReg& mask) {
        if constexpr (adds) Reg::Add(a, a, b, mask);
        else Reg::Sub(a, a, b, mask);
        Reg::Maxs(a, a, 0, mask);
        __cast_nearest(y, a, mask);
    }
};
using __AddReluCast = __ReluCast<true>;
using __SubReluCast = __ReluCast<false>;

//: __MulCast
struct __MulCast {
    template <typename To, typename From, bool by_count> static constexpr void check() {
        static_assert(SupportType<From, half>() ? SupportType<To, int8_t, uint8_t>()
            : by_count && SupportType<From, int64_t>() && SupportType<To, int32_t, float>(),
            "`MulCast` turns half into int8_t or uint8_t, or by count int64_t into int32_t or float");
    }
    template <typename Y, typename X> static void apply(Y& y, X& a, X& b, Reg::MaskReg& mask) {
        Reg::Mul(a, a, b, mask);
        __cast_nearest(y, a, mask);
    }
};

//: __AddDeqRelu
struct __AddDeqRelu {
    template <typename To, typename From, bool> static constexpr void check() {
        static_assert(SupportType<From, int32_t>() && SupportType<To, half>(), "`AddDeqRelu` turns int32_t into half");
    }
    template <typename Y, typename X> static void apply(Y& y, X& a, X& b, Reg::MaskReg& mask) {
        Reg::RegTensor<float> scaled;
        Reg::Add(a, a, b, mask);
        __deq_scaled(scaled, a, mask);
        Reg::Maxs(scaled, scaled, 0, mask);
        __cast_nearest(y, scaled, mask);
    }
};

//: __narrow_by_count
template <typename Op, typename To, typename From>
void __narrow_by_count(__ubuf__ To* dst, __ubuf__ From* a, __ubuf__ From* b, uint32_t count) {
    Op::template check<To, From, true>();
    __VEC_SCOPE__ {
        __Countdown<From> repeats{count};
        Reg::RegTensor<From> x, y;
        Reg::RegTensor<To> z;
        for (uint16_t i = 0; i < repeats.times; ++i) {
            Reg::MaskReg mask = repeats.next();
            __DenseLanes<From, From>{a}.load(x, i, mask);
            __DenseLanes<From, From>{b}.load(y, i, mask);
            Op::apply(z, x, y, mask);
            __DenseLanes<To, From>{dst}.store(z, i, mask);
        }
    }
}

//: __narrow_by_mask
template <typename Op, bool sets, typename To, typename From, typename Mask>
void __narrow_by_mask(__ubuf__ To* dst, __ubuf__ From* a, __ubuf__ From* b, Mask given, uint8_t times,
    const BinaryRepeatParams& p) {
    Op::template check<To, From, false>();
    __Repeats<From, sets> repeats(given, times);
    const __Strided<From> first{a, p.src0BlkStride, p.src0RepStride}, second{b, p.src1BlkStride, p.src1RepStride};
    const __StridedLanes<To, From> to(dst, p.dstBlkStride, p.dstRepStride);
    __VEC_SCOPE__ {
        Reg::RegTensor<From> x, y;
        Reg::RegTensor<To> z;
        for (uint16_t i = 0; i < repeats.times; ++i) {
            Reg::MaskReg mask = repeats.next();
            __after_stores();
            first.load(x, i, mask);
            second.load(y, i, mask);
            Op::apply(z, x, y, mask);
            to.store(z, i, mask);
        }
    }
}

//* AddReluCast SubReluCast MulCast AddDeqRelu
template <typename T, typename U>
void $(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b, uint32_t count) {
    __narrow_by_count<__$>(dst.__bound, a.__bound, b.__bound, count);
}
template <typename T, typename U, bool sets = true>
void $(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b, uint64_t mask, uint8_t times,
    const BinaryRepeatParams& p) {
    __narrow_by_mask<__$, sets>(dst.__bound, a.__bound, b.__bound, mask, times, p);
}
template <typename T, typename U, bool sets = true>
void $(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b, const uint64_t* mask, uint8_t times,
    const BinaryRepeatParams& p) {
    __narrow_by_mask<__$, sets>(dst.__bound, a.__bound, b.__bound, mask, times, p);
}

//: AddDeqRelu
template <bool sets, typename Mask>
void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& a, const LocalTensor<int32_t>& b, Mask mask,
    uint8_t times, const BinaryRepeatParams& p) {
    AddDeqRelu<half, int32_t, sets>(dst, a, b, mask, times, p);
}

//: __scale_and_cast
template <typename To, typename From, typename Factor>
void __scale_and_cast(__ubuf__ To* dst, __ubuf__ From* src, Factor factor, uint32_t count) {
    static_assert(SupportType<To, half>() && SupportType<From, float>() && SupportType<Factor, float>(),
        "`MulsCast` turns float, times a float, into half");
    __VEC_SCOPE__ {
        __Countdown<float> repeats{count};
        Reg::RegTensor<float> x;
        Reg::RegTensor<half> y;
        for (uint16_t i = 0; i < repeats.times; ++i) {
            Reg::MaskReg mask = repeats.next();
            __DenseLanes<float, float>{src}.load(x, i, mask);
            Reg::MulsCast(y, x, factor, mask);
            __DenseLanes<half, float>{dst}.store(y, i, mask);
        }
    }
}

//* MulsCast FusedMulsCast
template <typename = BinaryDefaultType, typename = BinaryDefaultType,
    const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename Dst, typename A, typename B>
void $(const Dst& dst, const A& a, const B& b, uint32_t count) {
    if constexpr (__scalar_side<config, A, B>() == 0) {
        if constexpr (__is_local<A>) __scale_and_cast(dst.__bound, b.__bound, a.GetValue(0), count);
        else __scale_and_cast(dst.__bound, b.__bound, a, count);
    } else {
        if constexpr (__is_local<B>) __scale_and_cast(dst.__bound, a.__bound, b.GetValue(0), count);
        else __scale_and_cast(dst.__bound, a.__bound, b, count);
    }
}
