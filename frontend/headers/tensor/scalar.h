// Arithmetic on a tensor and a scalar, and shifts.

//:: AscendC::__lanewise

//: has_scalar_form
template <typename T> constexpr bool has_scalar_form = is_float<T> || is_wide<T> || SupportType<T, int16_t, int32_t>();

//: Adds
template <typename T> struct Adds {
    static_assert(has_scalar_form<T> || SupportType<T, int8_t, uint8_t>() || is_complex<T>,
        "`Adds` takes signed integers, uint8_t, uint64_t, half, bfloat16_t, float or complex numbers");
    using Op = Add<T>;
};

//: Scaling Subs Muls
template <typename T, typename Binary> struct Scaling {
    static_assert(has_scalar_form<T> || is_complex<T>,
        "`Subs` and `Muls` take int16_t, int32_t, 64-bit integers, half, bfloat16_t, float or complex numbers");
    using Op = Binary;
};
template <typename T> using Subs = Scaling<T, Sub<T>>;
template <typename T> using Muls = Scaling<T, Mul<T>>;

//: Divs
template <typename T> struct Divs {
    static_assert(SupportType<T, half, float>() || is_wide<T> || is_complex<T>,
        "`Divs` takes 64-bit integers, half, float or complex numbers");
    using Op = Div<T>;
};

//: Bounding Maxs Mins
template <typename T, typename Binary> struct Bounding {
    static_assert(has_scalar_form<T> || SupportType<T, int8_t, uint8_t>(),
        "`Maxs` and `Mins` take signed integers, uint8_t, uint64_t, half, bfloat16_t or float");
    using Op = Binary;
};
template <typename T> using Maxs = Bounding<T, Max<T>>;
template <typename T> using Mins = Bounding<T, Min<T>>;

//: Masking Ands Ors
template <typename T, typename Binary> struct Masking {
    static_assert(SupportType<T, int16_t, uint16_t>() || is_wide<T>, "`Ands` and `Ors` take integers of 16 or 64 bits");
    using Op = Binary;
};
template <typename T> using Ands = Masking<T, And<T>>;
template <typename T> using Ors = Masking<T, Or<T>>;

//: LeakyRelu
template <typename T> struct LeakyRelu {
    static_assert(SupportType<T, half, float>(), "`LeakyRelu` takes half or float");
    static T source(T slope) { return slope; }
    static void apply(Vec<T>& z, Vec<T> x, Vec<T> slope, Mask mask) { Reg::Prelu(z, x, slope, mask); }
};

//* ShiftLeft ShiftRight
template <typename T> struct $ {
    static_assert(is_integer<T>, "`$` takes integers");
    static __Shift source(T bits) { return {(int16_t)bits}; }
    static void apply(Vec<T>& z, Vec<T> x, int16_t bits, Mask mask) { Reg::$s(z, x, bits, mask); }
    template <typename U> static void apply(Vec<T>& z, Vec<T> x, Vec<U> bits, Mask mask) { Reg::$(z, x, bits, mask); }
};

//: Axpy
template <typename T, typename U> struct Axpy {
    static_assert(std::is_same_v<T, U> ? is_float<T> || is_wide<T>
        : std::is_same_v<T, float> && std::is_same_v<U, half>,
        "`Axpy` takes 64-bit integers, half, bfloat16_t or float, or adds multiples of half to float");
    static void apply(Vec<T>& z, Vec<T> x, Vec<T> factor, Vec<T> old, Mask mask) {
        if constexpr (std::is_same_v<T, U> && !std::is_same_v<T, bfloat16_t>) {
            z = old;
            Reg::MulAddDst(z, x, factor, mask);
        } else {
            Reg::Mul(z, x, factor, mask);
            Reg::Add(z, z, old, mask);
        }
    }
};

//:: AscendC

//: BinaryConfig DEFAULT_BINARY_CONFIG BinaryDefaultType
struct BinaryConfig { int8_t scalarTensorIndex = 1; };
constexpr BinaryConfig DEFAULT_BINARY_CONFIG = {};
struct BinaryDefaultType {};

//: __first_of
// A 64-bit scalar has no load of its own, and so is read once.
template <typename T> auto __first_of(__ubuf__ T* start) {
    if constexpr (sizeof(T) == 8) return T(*start);
    else return __First<T>{start};
}

//: __is_local __Sides
template <typename T> constexpr bool __is_local = false;
template <typename T> constexpr bool __is_local<LocalTensor<T>> = true;

// Which of two sources is the scalar. If both are tensors, it is the first element of the one that `index` names.
template <typename Dst, typename A, typename B, int8_t index>
struct __Sides {
    static_assert(__is_local<Dst> && (__is_local<A> || __is_local<B>),
        "the destination and one of the sources must be a `LocalTensor`");
    using T = typename Dst::PrimType;
    static constexpr bool are_tensors = __is_local<A> && __is_local<B>;
    static_assert(!are_tensors || index == 0 || index == 1, "`scalarTensorIndex` must be 0 or 1");
    static constexpr int8_t scalar_side = are_tensors ? index : __is_local<A>;

    // What a loop takes for one side. A whole tensor is strided if `p` is given.
    template <int8_t side, typename Source, typename... Params>
    static auto source(const Source& given, const Params&... p) {
        if constexpr (!__is_local<Source>) {
            if constexpr (std::is_enum_v<Source> || SupportType<Source, long long, unsigned long long, char>()) {
                __unmodelled("a scalar that is an enum, a `long long` or a `char`, for which the SDK does nothing,");
            }
            return (T)given;
        } else {
            static_assert(std::is_same_v<typename Source::PrimType, T>, "the tensors must be of one type");
            if constexpr (side == scalar_side) return __first_of(given.__bound);
            else if constexpr (sizeof...(p) == 0) return given.__bound;
            else return __Strided<T>{given.__bound, p.srcBlkStride..., p.srcRepStride...};
        }
    }
};

//* Adds Subs Muls Divs Maxs Mins Ands Ors
template <typename = BinaryDefaultType, bool sets = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG,
    typename Dst, typename A, typename B = typename Dst::PrimType>
void $(const Dst& dst, const A& a, const B& b, const int32_t& count) {
    using Sides = __Sides<Dst, A, B, config.scalarTensorIndex>;
    using Op = typename __lanewise::$<typename Sides::T>::Op;
    __each_by_count<Op>(count, dst.__bound, Sides::template source<0>(a), Sides::template source<1>(b));
}
template <typename = BinaryDefaultType, bool sets = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG,
    typename Dst, typename A, typename B, typename Mask = uint64_t>
void $(const Dst& dst, const A& a, const B& b, Mask mask, uint8_t times, const UnaryRepeatParams& p) {
    using Sides = __Sides<Dst, A, B, config.scalarTensorIndex>;
    using Op = typename __lanewise::$<typename Sides::T>::Op;
    const __Strided<typename Sides::T> z = {dst.__bound, p.dstBlkStride, p.dstRepStride};
    __each_by_mask<Op, sets>(mask, times, z, Sides::template source<0>(a, p), Sides::template source<1>(b, p));
}

// These are chosen only where a call states the scalar's type as well, as in `Adds<T, U>`.
//* Adds Muls Maxs Mins
template <typename T, typename U, bool sets = true, std::enable_if_t<std::is_same_v<PrimT<T>, U>, bool> = true>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& scalar, const int32_t& count) {
    $(dst, src, scalar, count);
}
template <typename T, typename U, bool sets = true, std::enable_if_t<std::is_same_v<PrimT<T>, U>, bool> = true,
    typename Mask = uint64_t>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& scalar, Mask mask, uint8_t times,
    const UnaryRepeatParams& p) {
    $<T, sets>(dst, src, scalar, mask, times, p);
}

//* LeakyRelu ShiftLeft ShiftRight
template <typename T, bool sets = true>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& src, const T& scalar, const int32_t& count) {
    $<T, T>(dst, src, scalar, count);
}
template <typename T, typename U, bool sets = true, std::enable_if_t<std::is_same_v<PrimT<T>, U>, bool> = true>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& src, const U& scalar, const int32_t& count) {
    __each_by_count<__lanewise::$<U>>(count, dst.__bound, src.__bound, __lanewise::$<U>::source(scalar));
}
template <typename T, bool sets = true, typename Mask = uint64_t>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& src, const T& scalar, Mask mask, uint8_t times,
    const UnaryRepeatParams& p) {
    $<T, T, sets>(dst, src, scalar, mask, times, p);
}
template <typename T, typename U, bool sets = true, std::enable_if_t<std::is_same_v<PrimT<T>, U>, bool> = true,
    typename Mask = uint64_t>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& src, const U& scalar, Mask mask, uint8_t times,
    const UnaryRepeatParams& p) {
    __unary_by_mask<__lanewise::$<U>, sets>(dst.__bound, src.__bound, mask, times, p, __lanewise::$<U>::source(scalar));
}

// The last argument asks for rounding, which this architecture does not do.
//: ShiftRight
template <typename T, bool sets = true, typename Mask = uint64_t>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, const T& bits, Mask mask, uint8_t times,
    const UnaryRepeatParams& p, bool) {
    ShiftRight<T, T, sets>(dst, src, bits, mask, times, p);
}
template <typename T, typename U, bool sets = true, std::enable_if_t<std::is_same_v<PrimT<T>, U>, bool> = true,
    typename Mask = uint64_t>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, const U& bits, Mask mask, uint8_t times,
    const UnaryRepeatParams& p, bool) {
    ShiftRight<T, U, sets>(dst, src, bits, mask, times, p);
}

//* ShiftLeft ShiftRight
template <typename T, typename U>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& bits, const int32_t& count) {
    static_assert(SupportType<PrimT<U>, int8_t, int16_t, int32_t, int64_t>() && sizeof(PrimT<U>) == sizeof(PrimT<T>),
        "`$` takes counts that are signed integers as wide as the elements");
    __each_by_count<__lanewise::$<PrimT<T>>>(count, dst.__bound, src.__bound, bits.__bound);
}

//: Axpy
template <typename T, typename U>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const U& factor, const int32_t& count) {
    __each_by_count<__lanewise::Axpy<T, U>>(count, dst.__bound, src.__bound, (T)factor, dst.__bound);
}
template <typename T, typename U, bool sets = true, typename Mask = uint64_t>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const U& factor, Mask mask, uint8_t times,
    const UnaryRepeatParams& p) {
    const __Strided<T> z = {dst.__bound, p.dstBlkStride, p.dstRepStride};
    const __Strided<U> x = {src.__bound, p.srcBlkStride, p.srcRepStride};
    __each_by_mask<__lanewise::Axpy<T, U>, sets>(mask, times, z, x, (T)factor, z);
}
