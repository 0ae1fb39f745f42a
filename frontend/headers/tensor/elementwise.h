// The two loops of elementwise calls. Each applies one of the structs in `__lanewise` to a register of each source.
// A source is a tensor's address or a `__Strided`, or else one of the kinds of scalar below.

//:: AscendC

//: __First __Shift __fetch
// The scalar at the start of a tensor, which is read again for each repeat.
template <typename T> struct __First { __ubuf__ T* start; };
// A number of bits, which stays a scalar.
struct __Shift { int16_t bits; };

// A source's share of a repeat whose results are of `T`.
template <typename T> Reg::RegTensor<T> __fetch(T scalar, uint16_t, Reg::MaskReg) {
    Reg::RegTensor<T> value;
    Reg::Duplicate(value, scalar);
    return value;
}
template <typename T> int16_t __fetch(__Shift shift, uint16_t, Reg::MaskReg) { return shift.bits; }
template <typename T> Reg::RegTensor<T> __fetch(__First<T> scalar, uint16_t, Reg::MaskReg) {
    using Dist = Reg::LoadDist;
    constexpr Dist dist = sizeof(T) == 1 ? Dist::DIST_BRC_B8 : sizeof(T) == 2 ? Dist::DIST_BRC_B16 : Dist::DIST_BRC_B32;
    Reg::RegTensor<T> value;
    Reg::LoadAlign<T, dist>(value, scalar.start);
    return value;
}
template <typename T, typename U> auto __fetch(__ubuf__ U* start, uint16_t repeat, Reg::MaskReg mask) {
    constexpr uint32_t lanes = 256 / sizeof(T);
    if constexpr (sizeof(U) == sizeof(T)) {
        Reg::RegTensor<U> value;
        Reg::LoadAlign(value, start + repeat * lanes);
        return value;
    } else if constexpr (sizeof(U) > sizeof(T)) {
        Reg::RegTensor<U, Reg::RegTraitNumTwo> pair;
        Reg::LoadAlign(pair, start + repeat * lanes);
        return pair;
    } else {
        Reg::RegTensor<U> spread;
        Reg::LoadAlign<U, Reg::LoadDist::DIST_UNPACK_B16>(spread, start + repeat * lanes);
        return __even_halves_as_floats(spread, mask);
    }
}

//: __fetch_strided
template <typename T, typename Scalar> auto __fetch_strided(Scalar scalar, uint16_t repeat, Reg::MaskReg mask) {
    return __fetch<T>(scalar, repeat, mask);
}
template <typename T, typename U>
Reg::RegTensor<T> __fetch_strided(__Strided<U> source, uint16_t repeat, Reg::MaskReg mask) {
    Reg::RegTensor<U> value;
    if constexpr (sizeof(U) == sizeof(T)) {
        source.load(value, repeat, mask);
        return value;
    } else {
        Reg::MaskReg packed;
        Reg::Pack(packed, mask);
        source.load(value, repeat, packed);
        Reg::UnPack((Reg::RegTensor<uint32_t>&)value, (Reg::RegTensor<uint16_t>&)value);
        return __even_halves_as_floats(value, mask);
    }
}

//: __even_halves_as_floats
Reg::RegTensor<float> __even_halves_as_floats(Reg::RegTensor<half> halves, Reg::MaskReg mask) {
    Reg::RegTensor<float> floats;
    Reg::Cast<float, half, layoutZMrgZRndR>(floats, halves, mask);
    return floats;
}

//: __each_by_count
template <typename Op, typename T, typename... Sources>
void __each_by_count(uint32_t count, __ubuf__ T* dst, Sources... sources) {
    static_assert(sizeof(Op) > 0, "its rules on types come before those of any load");
    constexpr uint32_t lanes = 256 / sizeof(T);
    __VEC_SCOPE__ {
        const uint16_t times = CeilDivision(count, lanes);
        uint32_t left = count;
        for (uint16_t i = 0; i < times; ++i) {
            Reg::MaskReg mask = Reg::UpdateMask<T>(left);
            Reg::RegTensor<T> result;
            __after_loads();
            Op::apply(result, __fetch<T>(sources, i, mask)..., mask);
            Reg::StoreAlign(dst + i * lanes, result, mask);
        }
    }
}

//: __each_by_mask
template <typename Op, bool sets, typename Mask, typename T, typename... Sources>
void __each_by_mask(Mask given, uint8_t times, __Strided<T> dst, Sources... sources) {
    static_assert(sizeof(Op) > 0 && (sizeof(T) == 2 || sizeof(T) == 4) && !std::is_same_v<T, complex32>,
        "by mask and strides, this call takes only real numbers of 16 or 32 bits");
    __Repeats<T, sets> repeats(given, times);
    __VEC_SCOPE__ {
        for (uint16_t i = 0; i < repeats.times; ++i) {
            Reg::MaskReg mask = repeats.next();
            Reg::RegTensor<T> result;
            __after_stores();
            Op::apply(result, __fetch_strided<T>(sources, i, mask)..., mask);
            dst.store(result, i, mask);
        }
    }
}

//:: AscendC::__lanewise

//: is_integer is_float is_complex is_wide
template <typename T>
constexpr bool is_integer = SupportType<T, int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t>();
template <typename T> constexpr bool is_float = SupportType<T, half, bfloat16_t, float>();
template <typename T> constexpr bool is_complex = SupportType<T, complex32, complex64>();
template <typename T> constexpr bool is_wide = SupportType<T, int64_t, uint64_t>();

//: Vec Mask
template <typename T> using Vec = Reg::RegTensor<T>;
using Mask = Reg::MaskReg;

//: Identity
template <typename T> struct Identity { static void apply(Vec<T>& z, Vec<T> x, Mask) { z = x; } };
