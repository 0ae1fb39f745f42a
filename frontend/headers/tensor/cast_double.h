// Casts from and to `double`, which the vector unit lacks. They work on its bits, and give what the vendor's do.

//:: AscendC

//: __Longs
// Arithmetic on the 64-bit lanes of one repeat.
struct __Longs {
    using Lanes = Reg::RegTensor<uint64_t>;
    static constexpr uint64_t sign = 1ul << 63, infinity = 0x7FFul << 52;
    Reg::MaskReg mask;

    Lanes all(uint64_t value) { Lanes y; Reg::Duplicate(y, value); return y; }
    Lanes add(Lanes a, Lanes b) { Reg::Add(a, a, b, mask); return a; }
    Lanes sub(Lanes a, Lanes b) { Reg::Sub(a, a, b, mask); return a; }
    Lanes only(Lanes a, uint64_t bits) { Lanes b = all(bits); Reg::And(a, a, b, mask); return a; }
    Lanes up(Lanes a, int16_t by) { Reg::ShiftLefts(a, a, by, mask); return a; }
    Lanes down(Lanes a, int16_t by) { Reg::ShiftRights(a, a, by, mask); return a; }
    Lanes down(Lanes a, Lanes by) { Reg::ShiftRight(a, a, (Reg::RegTensor<int64_t>&)by, mask); return a; }
    // `yes` where `a` is below `b`, and else `no`.
    Lanes below(Lanes a, Lanes b, Lanes yes, Lanes no) {
        Reg::MaskReg holds;
        Reg::Compare<uint64_t, CMPMODE::LT>(holds, a, b, mask);
        Reg::Select(yes, yes, no, holds);
        return yes;
    }
    Lanes below(Lanes a, uint64_t b, Lanes yes, Lanes no) { return below(a, all(b), yes, no); }

    // Rounds the magnitude `kept` of the signed `x`. The bits that were cut off it are at the top of `rest`.
    Lanes rounded(Lanes kept, Lanes rest, Lanes x, RoundMode mode) {
        const uint64_t most = mode == RoundMode::CAST_RINT ? sign : mode == RoundMode::CAST_ROUND ? sign - 1 : ~0ul;
        const Lanes by_sign =
            below(x, sign, all(mode == RoundMode::CAST_CEIL ? 0 : most), all(mode == RoundMode::CAST_FLOOR ? 0 : most));
        return below(sub(by_sign, only(kept, mode == RoundMode::CAST_RINT)), rest, add(kept, all(1)), kept);
    }

    Lanes to_double(Lanes x, RoundMode mode) {
        Lanes digits = below(x, sign, x, sub(all(0), x)), exponent = all(1023 + 62);
        for (int16_t step = 32; step > 0; step /= 2) {
            exponent = below(digits, 1ul << 64 - step, sub(exponent, all(step)), exponent);
            digits = below(digits, 1ul << 64 - step, up(digits, step), digits);
        }
        // The leading one adds the last unit to the exponent.
        const Lanes size = rounded(add(up(exponent, 52), down(digits, 11)), up(digits, 53), x, mode);
        return below(x, 1, x, add(size, only(x, sign)));
    }

    // It truncates and saturates, and NaN becomes 0.
    Lanes to_integer(Lanes x, uint32_t bits) {
        const Lanes size = only(x, ~sign), exponent = down(size, 52);
        const Lanes whole = down(add(only(up(x, 11), ~sign), all(sign)), sub(all(1023 + 63), exponent));
        const Lanes limit = add(all((1ul << bits - 1) - 1), down(x, 63));
        const Lanes beyond = below(size, infinity + 1, limit, all(0));
        return below(exponent, 1023 + bits - 1, below(x, sign, whole, sub(all(0), whole)), beyond);
    }

    // To float, or with 16 bits to bfloat16_t. Only a result in the normal range is as IEEE 754 has it.
    Lanes to_float(Lanes x, uint32_t bits, RoundMode mode) {
        const int16_t fraction = bits - 9;
        const uint64_t top = 1ul << bits - 1, huge = 0xFFul << fraction, least = 0x380ul << 52;
        const bool saturates = GetCtrlSpr<48, 63>() == 1, is_single = bits == 32;
        const Lanes size = only(x, ~sign), negative = down(only(x, sign), 64 - bits);
        const Lanes cut = add(only(down(sub(size, all(least)), 52 - fraction), top - 1), negative);
        const Lanes near = rounded(cut, up(x, 12 + fraction), x, mode);
        const Lanes small = below(size, least, saturates && !is_single ? near : all(0), near);
        const Lanes edge = add(all(huge), only(negative, saturates && is_single ? 0 : top));
        const Lanes special = below(size, infinity + (is_single ? 1ul << 29 : 1), edge, all(huge + 1));
        return below(size, 0x47Ful << 52, small, below(size, infinity, sub(edge, all(saturates)), special));
    }
};

//: __cast_double
template <typename To, typename From>
void __cast_double(__ubuf__ To* dst, __ubuf__ From* src, uint16_t repeat, Reg::MaskReg mask, RoundMode mode) {
    __Longs longs{mask};
    __Longs::Lanes x;
    Reg::LoadAlign(x, (__ubuf__ uint64_t*)src + repeat * 32);
    if constexpr (SupportType<To, double>()) x = longs.to_double(x, mode);
    else if constexpr (std::is_integral_v<To>) x = longs.to_integer(x, 8 * sizeof(To));
    else x = longs.to_float(x, 8 * sizeof(To), mode);
    if constexpr (sizeof(To) == 2) {
        Reg::Pack((Reg::RegTensor<uint32_t>&)x, x);
        Reg::Pack(mask, mask);
        Reg::StoreAlign<To, Reg::StoreDist::DIST_PACK_B32>(dst + repeat * 32, (Reg::RegTensor<To>&)x, mask);
    } else {
        using Stored = std::conditional_t<sizeof(To) == 8, uint64_t, To>;
        __DenseLanes<Stored, uint64_t>{(__ubuf__ Stored*)dst}.store((Reg::RegTensor<Stored>&)x, repeat, mask);
    }
}
