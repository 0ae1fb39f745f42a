// `Cast` and `Truncate` on tensors.

//:: AscendC

//: __cast_modes
// A bit for each `RoundMode` that a pair of types takes.
template <typename To, typename From> constexpr uint32_t __cast_modes() {
    constexpr uint32_t none = 1, rint = 2, round = 16, trunc = 32, odd = 64, hybrid = 128, five = 62;
    if constexpr (SupportType<From, float>()) {
        return SupportType<To, half>() ? five | none | odd
            : SupportType<To, bfloat16_t, float, int16_t, int32_t, int64_t>() ? five
            : SupportType<To, fp8_e5m2_t, fp8_e4m3fn_t>() ? rint : SupportType<To, hifloat8_t>() * (round | hybrid);
    } else if constexpr (SupportType<From, half>()) {
        return SupportType<To, float>() ? none : SupportType<To, int8_t, uint8_t, int4x2_t>() ? five | none
            : SupportType<To, bfloat16_t, int16_t, int32_t>() ? five : SupportType<To, hifloat8_t>() * (round | hybrid);
    } else if constexpr (SupportType<From, bfloat16_t>()) {
        return SupportType<To, float>() ? none : SupportType<To, half, int32_t, fp4x2_e1m2_t, fp4x2_e2m1_t>() * five;
    } else if constexpr (SupportType<From, int32_t>()) {
        return SupportType<To, float>() ? five | none : SupportType<To, half>() ? five | none | odd | hybrid
            : SupportType<To, uint8_t, int16_t, uint16_t, int64_t>() * none;
    } else if constexpr (SupportType<From, int16_t>()) {
        return SupportType<To, half>() ? five | none : SupportType<To, float, int4x2_t, uint8_t, int32_t, uint32_t>();
    } else if constexpr (SupportType<From, int64_t>()) {
        return SupportType<To, float, double>() ? five : SupportType<To, int32_t>() * none;
    } else if constexpr (SupportType<From, double>()) {
        return SupportType<To, float, bfloat16_t>() ? five : SupportType<To, int32_t, int64_t>() * trunc;
    }
    else if constexpr (SupportType<From, int8_t>()) return SupportType<To, half, int16_t, int32_t>() * none;
    else if constexpr (SupportType<From, uint8_t>()) return SupportType<To, half, uint16_t, uint32_t>() * none;
    else if constexpr (SupportType<From, uint16_t>()) return SupportType<To, uint8_t, uint32_t>() * none;
    else if constexpr (SupportType<From, uint32_t>()) return SupportType<To, uint8_t, int16_t, uint16_t>() * none;
    else if constexpr (SupportType<From, int4x2_t>()) return SupportType<To, half, bfloat16_t, int16_t>() * none;
    else if constexpr (SupportType<From, hifloat8_t>()) return SupportType<To, half, float>() * none;
    else if constexpr (SupportType<From, fp8_e5m2_t, fp8_e4m3fn_t>()) return SupportType<To, float>() * none;
    else return (SupportType<From, fp4x2_e1m2_t, fp4x2_e2m1_t>() && SupportType<To, bfloat16_t>()) * none;
}

//: __require_cast_mode
// The vendor's build takes any pair and mode, and for a wrong one the card does nothing. Generic code has such calls in
// branches that its types never take, so they fail only when they run.
void __require_cast_mode(uint32_t modes, RoundMode mode) {
    const bool is_taken = (uint8_t)mode < 8 && modes >> (uint8_t)mode & 1;
    if (__is_known(is_taken) && is_taken) return;
    constexpr __Breach invalid = __Breach::invalid;
    __require<invalid, true>(modes != 0, "this form of `Cast` does not convert between these two types");
    __require<invalid, true>(is_taken || modes != 1, "`Cast` between these two types takes only `CAST_NONE`");
    __require<invalid, true>(is_taken || mode != RoundMode::CAST_NONE,
        "`Cast` between these two types does not take `CAST_NONE`");
    __require<invalid, true>(is_taken, "`Cast` between these two types does not take the `RoundMode` of value %d",
        (int32_t)mode);
}

//: __saturating __cast_rounding
template <RoundMode mode>
constexpr Reg::CastTrait __saturating = {Reg::RegLayout::ZERO, Reg::SatMode::SAT, Reg::MaskMergeMode::ZEROING, mode};
template <RoundMode mode, typename To, typename From>
void __cast_rounding(Reg::RegTensor<To>& y, Reg::RegTensor<From>& x, Reg::MaskReg& mask) {
    if constexpr (std::is_same_v<To, From>) Reg::Truncate<To, mode>(y, x, mask);
    else Reg::Cast<To, From, __saturating<mode>>(y, x, mask);
}

//: __cast_lanes
// The mode is chosen here and not around the loop, so that there is one loop to read for all modes.
template <typename To, typename From>
void __cast_lanes(Reg::RegTensor<To>& y, Reg::RegTensor<From>& x, Reg::MaskReg& mask, RoundMode mode) {
    using Mode = RoundMode;
    constexpr uint32_t modes = __cast_modes<To, From>();
    if constexpr (modes == 255) {
        __dequantize(y, x, mask);
    } else if constexpr (modes <= 2) {
        __cast_rounding<Mode::CAST_RINT>(y, x, mask);
    } else if constexpr (SupportType<To, hifloat8_t>()) {
        if (mode == Mode::CAST_ROUND) __cast_rounding<Mode::CAST_ROUND>(y, x, mask);
        else __cast_rounding<Mode::CAST_HYBRID>(y, x, mask);
    } else {
        if (mode <= Mode::CAST_RINT) __cast_rounding<Mode::CAST_RINT>(y, x, mask);
        else if (mode == Mode::CAST_ROUND) __cast_rounding<Mode::CAST_ROUND>(y, x, mask);
        else if (mode == Mode::CAST_FLOOR) __cast_rounding<Mode::CAST_FLOOR>(y, x, mask);
        else if (mode == Mode::CAST_CEIL) __cast_rounding<Mode::CAST_CEIL>(y, x, mask);
        else if (mode == Mode::CAST_TRUNC) __cast_rounding<Mode::CAST_TRUNC>(y, x, mask);
        else __cast_rounding<modes & 64 ? Mode::CAST_ODD : Mode::CAST_TRUNC>(y, x, mask);
    }
}

//: __cast_by_count
template <typename To, typename From>
void __cast_by_count(__ubuf__ To* dst, __ubuf__ From* src, RoundMode mode, uint32_t count) {
    using Wide = __Wider<To, From>;
    constexpr uint32_t modes = __cast_modes<To, From>();
    if constexpr (SupportType<From, complex32, complex64>() && SupportType<To, complex32, complex64>()) {
        using ToPart = std::conditional_t<sizeof(To) == 4, half, float>;
        using FromPart = std::conditional_t<sizeof(From) == 4, half, float>;
        __cast_by_count((__ubuf__ ToPart*)dst, (__ubuf__ FromPart*)src, mode, 2 * count);
    } else {
        __require_cast_mode(modes, mode);
        if constexpr (modes != 0) __VEC_SCOPE__ {
            __Countdown<__Bits<Wide>> repeats{count};
            Reg::RegTensor<From> x;
            Reg::RegTensor<To> y;
            for (uint16_t i = 0; i < repeats.times; ++i) {
                Reg::MaskReg mask = repeats.next();
                if constexpr (SupportType<double, To, From>()) {
                    __cast_double(dst, src, i, mask, mode);
                } else {
                    __DenseLanes<From, Wide>{src}.load(x, i, mask);
                    __cast_lanes(y, x, mask, mode);
                    __DenseLanes<To, Wide>{dst}.store(y, i, mask);
                }
            }
        }
    }
}

//: __cast_by_mask
template <bool sets, typename To, typename From, typename Mask>
void __cast_by_mask(__ubuf__ To* dst, __ubuf__ From* src, RoundMode mode, Mask given, uint8_t times,
    const UnaryRepeatParams& p) {
    using Wide = __Wider<To, From>;
    constexpr uint32_t modes = SupportType<double, To, From>() ? 0 : __cast_modes<To, From>();
    __require_cast_mode(modes, mode);
    if constexpr (modes != 0) {
        // The vendor masks 64-bit elements as 64 lanes of 32 bits, even in counter mode, though a repeat takes 32.
        constexpr bool is_long = sizeof(Wide) == 8;
        __Repeats<std::conditional_t<is_long, uint32_t, Wide>, sets> repeats(given, times);
        if (is_long && repeats.counts) repeats.times = CeilDivision(repeats.left, 32);
        const __StridedLanes<From, Wide> from(src, p.srcBlkStride, p.srcRepStride);
        const __StridedLanes<To, Wide> to(dst, p.dstBlkStride, p.dstRepStride);
        __VEC_SCOPE__ {
            Reg::RegTensor<From> x;
            Reg::RegTensor<To> y;
            for (uint16_t i = 0; i < repeats.times; ++i) {
                Reg::MaskReg picked = repeats.next(), mask = picked, unused;
                if constexpr (is_long) Reg::Interleave<uint32_t>(mask, unused, picked, picked);
                from.load(x, i, mask);
                __cast_lanes(y, x, mask, mode);
                if constexpr (sizeof(From) == 1 && __narrowness<From, Wide> == 4 && sizeof(To) == 2) {
                    // The bit of the first 4-bit element of a byte governs both.
                    Reg::DeInterleave<uint16_t>(mask, unused, mask, mask);
                    Reg::Interleave<uint16_t>(mask, unused, mask, mask);
                }
                if constexpr (sizeof(From) == 8) {
                    Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_STORE>();
                    Reg::Pack((Reg::RegTensor<uint32_t>&)y, (Reg::RegTensor<uint64_t>&)y);
                    to.blocks.store(y, i, picked);
                } else {
                    if constexpr (is_long) Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_STORE>();
                    to.store(y, i, mask);
                }
            }
        }
    }
}

//: Cast
template <typename T, typename U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& mode, uint32_t count) {
    __cast_by_count(dst.__bound, src.__bound, mode, count);
}
template <typename T, typename U, bool sets = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& mode, uint64_t mask, uint8_t times,
    const UnaryRepeatParams& p) {
    __cast_by_mask<sets>(dst.__bound, src.__bound, mode, mask, times, p);
}
template <typename T, typename U, bool sets = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& mode, const uint64_t* mask,
    uint8_t times, const UnaryRepeatParams& p) {
    __cast_by_mask<sets>(dst.__bound, src.__bound, mode, mask, times, p);
}

//: Truncate
template <typename T, RoundMode mode>
void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    using Element = PrimT<T>;
    static_assert(SupportType<Element, half, bfloat16_t, float>(), "`Truncate` takes half, bfloat16_t or float");
    static_assert(mode >= RoundMode::CAST_RINT && mode <= RoundMode::CAST_TRUNC,
        "`Truncate` takes CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND or CAST_TRUNC");
    const __DenseLanes<Element, Element> from{src.__bound}, to{dst.__bound};
    __VEC_SCOPE__ {
        __Countdown<Element> repeats{count};
        Reg::RegTensor<Element> x;
        for (uint16_t i = 0; i < repeats.times; ++i) {
            Reg::MaskReg mask = repeats.next();
            from.load(x, i, mask);
            Reg::Truncate<Element, mode>(x, x, mask);
            to.store(x, i, mask);
        }
    }
}

//: SetCastOverflowMode
template <bool wraps> void SetCastOverflowMode() { SetCtrlSpr<59, 59>(wraps); }
