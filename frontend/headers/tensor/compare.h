// Comparisons of tensors, which give a bit for each element.

//:: AscendC

//: __FirstElement __Operand
// One side of a comparison or a selection, and the register that holds it. `Side` is a pointer for a whole tensor,
// `__Strided`, or `__FirstElement` or a number for a scalar. 64-bit elements are held in pairs, as integers.
template <typename T> struct __FirstElement { __ubuf__ T* start; };
template <typename T, typename Side>
struct __Operand {
    using Element = std::conditional_t<sizeof(T) == 8 && !std::is_integral_v<T>, uint64_t, T>;
    using Lanes =
        std::conditional_t<sizeof(T) == 8, Reg::RegTensor<Element, Reg::RegTraitNumTwo>, Reg::RegTensor<Element>>;
    static constexpr uint32_t count = sizeof(T) == 8 ? 64 : 256 / sizeof(T);
    Side side;
    Lanes lanes;

    __Operand(Side given) : side(given) {
        using Dist = Reg::LoadDist;
        if constexpr (std::is_same_v<Side, T>) {
            Reg::Duplicate(lanes, GetScalarBitcodeValue<T, Element>(given));
        } else if constexpr (std::is_same_v<Side, __FirstElement<T>> && sizeof(T) == 8) {
            Reg::LoadAlign<uint32_t, Dist::DIST_BRC_B32>(word(0), (__ubuf__ uint32_t*)given.start);
            Reg::LoadAlign<uint32_t, Dist::DIST_BRC_B32>(word(1), (__ubuf__ uint32_t*)given.start + 1);
        } else if constexpr (std::is_same_v<Side, __FirstElement<T>>) {
            constexpr Dist mode =
                sizeof(T) == 1 ? Dist::DIST_BRC_B8 : sizeof(T) == 2 ? Dist::DIST_BRC_B16 : Dist::DIST_BRC_B32;
            Reg::LoadAlign<T, mode>(lanes, given.start);
        }
    }
    Reg::RegTensor<uint32_t>& word(int index) { return (Reg::RegTensor<uint32_t>&)lanes.reg[index]; }
    void load(uint16_t repeat, Reg::MaskReg mask) {
        if constexpr (std::is_pointer_v<Side>) Reg::LoadAlign(lanes, (__ubuf__ Element*)side + repeat * count);
        else if constexpr (std::is_same_v<Side, __Strided<T>>) side.load(lanes, repeat, mask);
    }
};

//: __scalar_side __side_of
// Which of two sources is the scalar. Of two tensors, it is the first element of the one that `config` names.
template <const BinaryConfig& config, typename A, typename B> constexpr int __scalar_side() {
    static_assert(__is_local<A> || __is_local<B>, "one of the sources must be a `LocalTensor`");
    if constexpr (__is_local<A> && __is_local<B>) {
        static_assert(std::is_same_v<A, B>, "the sources must be of one type");
        static_assert(config.scalarTensorIndex == 0 || config.scalarTensorIndex == 1,
            "`scalarTensorIndex` must be 0 or 1");
        return config.scalarTensorIndex;
    }
    return __is_local<A>;
}
// The `Side` of such a source. A whole tensor is strided if its two strides are given.
template <typename T, bool is_scalar, typename Source, typename... Strides>
auto __side_of(const Source& source, Strides... strides) {
    if constexpr (!__is_local<Source>) return (T)source;
    else if constexpr (is_scalar) return __FirstElement<T>{source.__bound};
    else if constexpr (sizeof...(strides) == 0) return source.__bound;
    else return __Strided<T>{source.__bound, strides...};
}

//: __compare_lanes
// The mode is chosen here and not around the loop, so that there is one loop to read for all modes.
template <typename Lanes> Reg::MaskReg __compare_lanes(Lanes& a, Lanes& b, Reg::MaskReg& mask, CMPMODE mode) {
    using T = typename Lanes::ActualT;
    Reg::MaskReg holds;
    if (mode == CMPMODE::LT) Reg::Compare<T, CMPMODE::LT>(holds, a, b, mask);
    else if (mode == CMPMODE::GT) Reg::Compare<T, CMPMODE::GT>(holds, a, b, mask);
    else if (mode == CMPMODE::EQ) Reg::Compare<T, CMPMODE::EQ>(holds, a, b, mask);
    else if (mode == CMPMODE::LE) Reg::Compare<T, CMPMODE::LE>(holds, a, b, mask);
    else if (mode == CMPMODE::GE) Reg::Compare<T, CMPMODE::GE>(holds, a, b, mask);
    else Reg::Compare<T, CMPMODE::NE>(holds, a, b, mask);
    return holds;
}

//: __order_key __compare_doubles
// Turns the bits of doubles into integers in the same order, and takes the NaNs out of `mask`.
template <typename Lanes> auto __order_key(Lanes& bits, Reg::MaskReg& mask) {
    Reg::RegTensor<int64_t, Reg::RegTraitNumTwo> x = (decltype(x)&)bits, size, negated;
    Reg::MaskReg is_negative;
    Reg::Duplicate(size, INT64_MAX);
    Reg::And(size, size, x, mask);
    Reg::Compares<int64_t, CMPMODE::LT>(is_negative, x, 0, mask);
    Reg::Compares<int64_t, CMPMODE::LE>(mask, size, 0x7FFl << 52, mask);
    Reg::Neg(negated, size, mask);
    Reg::Select(size, negated, size, is_negative);
    return size;
}
template <typename Lanes> Reg::MaskReg __compare_doubles(Lanes& a, Lanes& b, Reg::MaskReg& mask, CMPMODE mode) {
    Reg::MaskReg ordered = mask;
    auto x = __order_key(a, ordered), y = __order_key(b, ordered);
    Reg::MaskReg holds = __compare_lanes(x, y, ordered, mode == CMPMODE::NE ? CMPMODE::EQ : mode);
    if (mode == CMPMODE::NE) Reg::Not(holds, holds, mask);
    return holds;
}

//: __compare
// Every repeat writes all its bits, with zeros for the inactive lanes.
template <typename T, typename Bits, typename Repeats, typename A, typename B>
void __compare(__ubuf__ Bits* dst, Repeats repeats, A a, B b, CMPMODE mode) {
    __require(mode <= CMPMODE::NE, "a comparison is given a `CMPMODE` of value %d", (int32_t)mode);
    __VEC_SCOPE__ {
        __Operand<T, A> x(a);
        __Operand<T, B> y(b);
        Reg::UnalignReg stream;
        auto* end = (__ubuf__ std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>*)dst;
        for (uint16_t i = 0; i < repeats.times; ++i) {
            Reg::MaskReg mask = repeats.next(), holds;
            x.load(i, mask);
            y.load(i, mask);
            if constexpr (std::is_same_v<T, double>) holds = __compare_doubles(x.lanes, y.lanes, mask, mode);
            else holds = __compare_lanes(x.lanes, y.lanes, mask, mode);
            if constexpr (sizeof(T) == 1) Reg::StoreAlign(dst + i * 32, holds);
            else Reg::StoreUnAlign(end, holds, stream);
        }
        if constexpr (sizeof(T) > 1) Reg::StoreUnAlignPost(end, stream, 0);
    }
}

//: __is_maskable __count_down
// Whether comparisons and selections take a type by mask and strides.
template <typename T>
constexpr bool __is_maskable = SupportType<T, float, half, bfloat16_t, int32_t, uint32_t, int16_t, uint16_t>();
template <typename T> auto __count_down(uint32_t count) {
    if constexpr (sizeof(T) == 8) return __Countdown<uint64_t, Reg::RegTraitNumTwo>{count};
    else return __Countdown<T>{count};
}

//: __check_compared
template <typename T, typename Bits, bool by_count> constexpr void __check_compared() {
    static_assert(__is_maskable<T> || by_count && SupportType<T, int8_t, uint8_t, int64_t, uint64_t, double>(),
        "comparisons take integers, half, bfloat16_t, float or double, and types of 8 or 64 bits only by count");
    static_assert(SupportType<Bits, uint8_t, int8_t>(), "comparisons write to a tensor of uint8_t or int8_t");
}

//: __CompareLow __CompareHigh
// The 128 bits of the compare mask.
struct __CompareLow : __Variable<0> {};
struct __CompareHigh : __Variable<0> {};

//: GetCmpMask SetCmpMask
template <typename T> void GetCmpMask(const LocalTensor<T>& dst) {
    __ubuf__ uint64_t* words = (__ubuf__ uint64_t*)dst.__bound;
    words[0] = __get<__CompareLow>();
    words[1] = __get<__CompareHigh>();
}
template <typename T> void SetCmpMask(const LocalTensor<T>& src) {
    __ubuf__ uint64_t* words = (__ubuf__ uint64_t*)src.__bound;
    __set<__CompareLow>(words[0]);
    __set<__CompareHigh>(words[1]);
}

//: Compare
template <typename T, typename U>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode,
    uint32_t count) {
    __check_compared<PrimT<T>, PrimT<U>, true>();
    __compare<PrimT<T>>(dst.__bound, __count_down<PrimT<T>>(count), a.__bound, b.__bound, mode);
}
// Only bits in normal mode heed `sets`.
template <typename T, typename U, bool sets = true, typename Mask>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode, Mask mask,
    uint8_t times, const BinaryRepeatParams& p) {
    using Element = PrimT<T>;
    __check_compared<Element, PrimT<U>, false>();
    __Repeats<Element, sets || !std::is_pointer_v<Mask>> repeats(mask, times);
    if constexpr (!sets && std::is_pointer_v<Mask>) if (repeats.counts) {
        repeats.left = mask[0];
        repeats.times = CeilDivision(mask[0], 256 / sizeof(Element));
    }
    __compare<Element>(dst.__bound, repeats, __Strided<Element>{a.__bound, p.src0BlkStride, p.src0RepStride},
        __Strided<Element>{b.__bound, p.src1BlkStride, p.src1RepStride}, mode);
}
// One repeat, into the compare mask.
template <typename T, bool sets = true, typename Mask>
void Compare(const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode, Mask given, const BinaryRepeatParams& p) {
    using Element = PrimT<T>;
    static_assert(SupportType<Element, half, float>(), "`Compare` into the compare mask takes half or float");
    __require(mode <= CMPMODE::NE, "a comparison is given a `CMPMODE` of value %d", (int32_t)mode);
    __Repeats<Element, sets> repeats(given, 1);
    const __Strided<Element> first{a.__bound, p.src0BlkStride, 0}, second{b.__bound, p.src1BlkStride, 0};
    __VEC_SCOPE__ {
        Reg::RegTensor<Element> x, y;
        Reg::MaskReg mask = repeats.next();
        first.load(x, 0, mask);
        second.load(y, 0, mask);
        __set_compare_mask<Element>(__compare_lanes(x, y, mask, mode));
    }
}

//: __set_compare_mask
// Each active lane has the weight of its bit, so the sum of a block is 16 bits of the mask.
template <typename T> void __set_compare_mask(Reg::MaskReg bits) {
    Reg::MaskReg all = Reg::CreateMask<uint8_t>();
    Reg::RegTensor<int16_t> places, last;
    Reg::RegTensor<uint16_t> weights;
    Reg::RegTensor<uint32_t> sums;
    if constexpr (sizeof(T) == 4) Reg::Pack(bits, bits);
    Reg::Arange(places, 0);
    Reg::Duplicate(last, 15);
    Reg::And(places, places, last, all);
    Reg::Duplicate(weights, 1);
    Reg::ShiftLeft(weights, weights, places, bits);
    Reg::ReduceDataBlock<ReduceType::SUM>(sums, weights, all);
    Reg::Pack(weights, sums);
    __set<__CompareLow>(__word(weights, 0));
    __set<__CompareHigh>(__word(weights, 1));
}

//: __ScalarComparison
template <const BinaryConfig& config, typename Dst, typename A, typename B, bool by_count>
struct __ScalarComparison {
    static constexpr int scalar = __scalar_side<config, A, B>();
    using T = typename std::conditional_t<__is_local<A>, A, B>::PrimType;
    static constexpr void check() {
        static_assert(std::is_same_v<Dst, LocalTensor<uint8_t>>, "`Compares` writes its bits to a tensor of uint8_t");
        __check_compared<T, uint8_t, by_count>();
    }
};

//* Compares CompareScalar
template <typename = BinaryDefaultType, typename = BinaryDefaultType, bool = true,
    const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename Dst, typename A, typename B>
void $(const Dst& dst, const A& a, const B& b, CMPMODE mode, uint32_t count) {
    using Call = __ScalarComparison<config, Dst, A, B, true>;
    using T = typename Call::T;
    Call::check();
    // With a double, the card tests for equality whatever the mode.
    __require<__Breach::invalid, true>(!std::is_same_v<T, double> || mode == CMPMODE::EQ,
        "`$` of double takes only `CMPMODE::EQ`");
    __compare<T>(dst.__bound, __count_down<T>(count), __side_of<T, Call::scalar == 0>(a),
        __side_of<T, Call::scalar == 1>(b), mode);
}
template <typename = BinaryDefaultType, typename = BinaryDefaultType, bool sets = true,
    const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename Dst, typename A, typename B, typename Mask>
void $(const Dst& dst, const A& a, const B& b, CMPMODE mode, Mask mask, uint8_t times, const UnaryRepeatParams& p) {
    using Call = __ScalarComparison<config, Dst, A, B, false>;
    using T = typename Call::T;
    Call::check();
    __keep_mask_bits<T, sets && std::is_same_v<A, B>>(mask);
    __compare<T>(dst.__bound, __Repeats<T, sets>(mask, times),
        __side_of<T, Call::scalar == 0>(a, p.srcBlkStride, p.srcRepStride),
        __side_of<T, Call::scalar == 1>(b, p.srcBlkStride, p.srcRepStride), mode);
}
