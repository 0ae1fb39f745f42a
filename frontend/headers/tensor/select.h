// `Select` on tensors: the first source where a bit is set, and else the second.

//:: AscendC

//: SELMODE
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

//: __load_picks
// The mask of the next 256 bits for 8-bit elements, and else of the next 128 as if for 16-bit ones.
template <typename T> Reg::MaskReg __load_picks(__ubuf__ uint8_t* bits) {
    Reg::MaskReg picks;
    Reg::LoadAlign<uint8_t, sizeof(T) == 1 ? Reg::MaskDist::DIST_NORM : Reg::MaskDist::DIST_US>(picks, bits);
    return picks;
}

//: __picks_in
// The mask of one repeat, from the first bits of a register.
template <typename T> Reg::MaskReg __picks_in(Reg::RegTensor<uint8_t>& bits) {
    using Lane = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;
    Reg::MaskReg picks;
    Reg::MaskGenWithRegTensor<Lane, 0>(picks, (Reg::RegTensor<Lane>&)bits);
    return picks;
}

//: __Selection
// The operands of a selection. `Dst` is a pointer or `__Strided`.
template <typename T, typename Dst, typename A, typename B>
struct __Selection {
    using First = __Operand<T, A>;
    Dst dst;
    First a;
    __Operand<T, B> b;

    void repeat(uint16_t i, Reg::MaskReg mask, Reg::MaskReg picks) {
        typename First::Lanes picked;
        a.load(i, mask);
        b.load(i, mask);
        Reg::Select(picked, a.lanes, b.lanes, picks);
        if constexpr (std::is_pointer_v<Dst>) {
            Reg::StoreAlign((__ubuf__ typename First::Element*)dst + i * First::count, picked, mask);
        } else {
            dst.store(picked, i, mask);
        }
    }
};

//: __select_alike
// Every repeat uses the same bits: the first at `bits`, or with none those of the compare mask.
template <typename T, typename Repeats, typename Dst, typename Bits, typename Side>
void __select_alike(Repeats repeats, Dst dst, Bits bits, Side a, Side b) {
    __VEC_SCOPE__ {
        __Selection<T, Dst, Side, Side> selection{dst, a, b};
        Reg::MaskReg picks;
        if constexpr (std::is_pointer_v<Bits>) {
            picks = __load_picks<T>((__ubuf__ uint8_t*)bits);
            if constexpr (sizeof(T) >= 4) Reg::UnPack(picks, picks);
            if constexpr (sizeof(T) == 8) {
                // A pair of registers holds two repeats of 32 elements.
                Reg::MaskReg unused;
                Reg::Interleave<uint32_t>(picks, unused, picks, picks);
                Reg::DeInterleave<uint32_t>(picks, unused, picks, picks);
            }
        } else {
            picks = Reg::__mask_from_bits<T>(__get<__CompareLow>(), __get<__CompareHigh>());
        }
        for (uint16_t i = 0; i < repeats.times; ++i) selection.repeat(i, repeats.next(), picks);
    }
}

//: __OddRepeat __select
// How the last of an odd number of 32-bit repeats differs from the others in some of the vendor's forms.
struct __OddRepeat {
    bool fills = false;
    // The repeat stride that it takes for a strided second source, unless this is negative.
    int32_t second_stride = -1;
};
// Each repeat uses the next bits.
template <typename T, typename Repeats, typename Dst, typename A, typename B>
void __select(Repeats repeats, Dst dst, __ubuf__ void* given, A a, B b, __OddRepeat odd = {}) {
    __ubuf__ uint8_t* bits = (__ubuf__ uint8_t*)given;
    __VEC_SCOPE__ {
        __Selection<T, Dst, A, B> selection{dst, a, b};
        constexpr uint32_t lanes = __Operand<T, A>::count, step = lanes / 8;
        if constexpr (std::is_pointer_v<Dst> && sizeof(T) > 1) {
            // Bits from a register are far faster than those of a mask's load, which here only checks the address.
            if constexpr (sizeof(T) < 8) __load_picks<T>(bits);
            const uint16_t whole = std::min<uint32_t>(repeats.left / lanes, repeats.times);
            uint32_t rest = repeats.left % lanes, bytes = (rest + 7) / 8;
            Reg::RegTensor<uint8_t> loaded;
            for (uint16_t i = 0; i < whole; ++i) {
                __after_loads();
                Reg::Load(loaded, bits + i * step);
                selection.repeat(i, Reg::CreateMask<uint8_t>(), __picks_in<T>(loaded));
            }
            if (whole < repeats.times) {
                // The bytes after the last bit need not have been written.
                Reg::MaskReg used = Reg::UpdateMask<uint8_t>(bytes);
                Reg::Load(loaded, bits + whole * step);
                Reg::Or(loaded, loaded, loaded, used);
                repeats.left = rest;
                selection.repeat(whole, repeats.next(), __picks_in<T>(loaded));
            }
        } else if constexpr (sizeof(T) < 4) {
            for (uint16_t i = 0; i < repeats.times; ++i) {
                selection.repeat(i, repeats.next(), __load_picks<T>(bits + i * step));
            }
        } else {
            // The bits of two repeats are the least that a mask can load.
            const uint16_t pairs = repeats.times / 2;
            Reg::MaskReg both, picks;
            for (uint16_t i = 0; i < pairs; ++i) {
                both = __load_picks<T>(bits + i * 16);
                Reg::UnPack(picks, both);
                selection.repeat(2 * i, repeats.next(), picks);
                Reg::UnPack<Reg::HighLowPart::HIGHEST>(picks, both);
                selection.repeat(2 * i + 1, repeats.next(), picks);
            }
            if (repeats.times % 2) {
                Reg::MaskReg mask = repeats.next();
                if (odd.fills && pairs > 0) mask = Reg::CreateMask<uint32_t>();
                if constexpr (std::is_same_v<B, __Strided<T>>) {
                    if (odd.second_stride >= 0) selection.b.side.repeat_stride = odd.second_stride;
                }
                both = __load_picks<T>(bits + pairs * 16);
                Reg::UnPack(picks, both);
                selection.repeat(2 * pairs, mask, picks);
            }
        }
    }
}

//: __check_selected __select_tensors __ScalarSelection
template <typename T, typename Bits, bool by_count> constexpr void __check_selected() {
    static_assert(__is_maskable<T>
        || by_count && SupportType<T, int8_t, uint8_t, int64_t, uint64_t, complex32, complex64>(),
        "`Select` takes integers, half, bfloat16_t or float, and only by count complex types or those of 8 or 64 bits");
    static_assert(SupportType<Bits, uint8_t, uint16_t, uint32_t, uint64_t>(),
        "`Select` reads its bits from a tensor of unsigned integers");
}
template <typename T, typename Repeats, typename Side, typename Bits>
void __select_tensors(Repeats repeats, Side dst, __ubuf__ Bits* bits, Side a, Side b, SELMODE mode, __OddRepeat odd) {
    // With another mode the card does nothing.
    __require<__Breach::invalid, true>(mode == SELMODE::VSEL_CMPMASK_SPR || mode == SELMODE::VSEL_TENSOR_TENSOR_MODE,
        "`Select` of two tensors takes `VSEL_CMPMASK_SPR` or `VSEL_TENSOR_TENSOR_MODE`, "
        "unless it is given a `BinaryConfig`");
    if (mode == SELMODE::VSEL_CMPMASK_SPR) __select_alike<T>(repeats, dst, bits, a, b);
    else __select<T>(repeats, dst, bits, a, b, odd);
}
template <const BinaryConfig& config, typename Dst, typename A, typename B>
struct __ScalarSelection {
    using T = typename Dst::PrimType;
    static constexpr int scalar = __scalar_side<config, A, B>();
    static_assert(SupportType<A, Dst, T>() && SupportType<B, Dst, T>(),
        "the sources of `Select`, be they tensors or scalars, must have the destination's element type");
};

//: Select
template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a, const LocalTensor<T>& b,
    SELMODE mode, uint32_t count) {
    using Element = PrimT<T>;
    __check_selected<Element, PrimT<U>, true>();
    __select_tensors<Element>(__count_down<Element>(count), dst.__bound, bits.__bound, a.__bound, b.__bound, mode, {});
}
// With a scalar, the mode is ignored.
template <typename = BinaryDefaultType, typename U = BinaryDefaultType,
    const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename Dst, typename A, typename B>
void Select(const Dst& dst, const LocalTensor<U>& bits, A a, B b, SELMODE, uint32_t count) {
    using Call = __ScalarSelection<config, Dst, A, B>;
    using T = typename Call::T;
    __check_selected<T, PrimT<U>, true>();
    __select<T>(__count_down<T>(count), dst.__bound, bits.__bound, __side_of<T, Call::scalar == 0>(a),
        __side_of<T, Call::scalar == 1>(b));
}

// These use the mask that they are given, whatever their third template argument says.
template <typename T, typename U, bool = true, typename Mask>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a, const LocalTensor<T>& b,
    SELMODE mode, Mask mask, uint8_t times, const BinaryRepeatParams& p) {
    using Side = __Strided<PrimT<T>>;
    __check_selected<PrimT<T>, PrimT<U>, false>();
    __keep_mask_bits<PrimT<T>, true>(mask);
    const __Repeats<PrimT<T>, true> repeats(mask, times);
    __select_tensors<PrimT<T>>(repeats, Side{dst.__bound, p.dstBlkStride, p.dstRepStride}, bits.__bound,
        Side{a.__bound, p.src0BlkStride, p.src0RepStride}, Side{b.__bound, p.src1BlkStride, p.src1RepStride}, mode,
        {repeats.counts});
}
template <typename = BinaryDefaultType, typename U = BinaryDefaultType, bool = true,
    const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename Dst, typename A, typename B, typename Mask>
void Select(const Dst& dst, const LocalTensor<U>& bits, A a, B b, SELMODE, Mask mask, uint8_t times,
    const BinaryRepeatParams& p) {
    using Call = __ScalarSelection<config, Dst, A, B>;
    using T = typename Call::T;
    __check_selected<T, PrimT<U>, false>();
    __keep_mask_bits<T, true>(mask);
    const __Repeats<T, true> repeats(mask, times);
    __select<T>(repeats, __Strided<T>{dst.__bound, p.dstBlkStride, p.dstRepStride}, bits.__bound,
        __side_of<T, Call::scalar == 0>(a, p.src0BlkStride, p.src0RepStride),
        __side_of<T, Call::scalar == 1>(b, p.src1BlkStride, p.src1RepStride),
        {repeats.counts, __is_local<A> ? p.src0RepStride : -1});
}

// These use the vector mask. The compare mask holds the bits, their address, or in the second form the scalar.
template <typename T, SELMODE mode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, uint8_t times,
    const BinaryRepeatParams& p) {
    using Element = PrimT<T>;
    __check_selected<Element, uint8_t, false>();
    __require<__Breach::invalid, true>(mode != SELMODE::VSEL_TENSOR_SCALAR_MODE,
        "this form of `Select` does not take `VSEL_TENSOR_SCALAR_MODE`");
    const __Repeats<Element, false> repeats(MASK_PLACEHOLDER, times);
    const __Strided<Element> to{dst.__bound, p.dstBlkStride, p.dstRepStride},
        first{a.__bound, p.src0BlkStride, p.src0RepStride}, second{b.__bound, p.src1BlkStride, p.src1RepStride};
    if constexpr (mode == SELMODE::VSEL_CMPMASK_SPR) __select_alike<Element>(repeats, to, false, first, second);
    else __select<Element>(repeats, to, (__ubuf__ void*)(uint32_t)__get<__CompareLow>(), first, second);
}
template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a, uint8_t times,
    const BinaryRepeatParams& p) {
    using Element = PrimT<T>;
    __check_selected<Element, PrimT<U>, false>();
    __select<Element>(__Repeats<Element, false>(MASK_PLACEHOLDER, times),
        __Strided<Element>{dst.__bound, p.dstBlkStride, p.dstRepStride}, bits.__bound,
        __Strided<Element>{a.__bound, p.src0BlkStride, p.src0RepStride},
        GetScalarBitcodeValue<__Bits<Element>, Element>(__get<__CompareLow>()));
}
