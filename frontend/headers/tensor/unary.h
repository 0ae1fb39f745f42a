// Functions of one tensor.

//:: AscendC::__lanewise

//* Abs Neg
template <typename T> struct $ {
    static_assert(SupportType<T, int8_t, int16_t, int32_t, int64_t, half, float>(),
        "`$` takes signed integers, half or float");
    static void apply(Vec<T>& z, Vec<T> x, Mask mask) { Reg::$(z, x, mask); }
};

//: Modulus
template <typename T, typename U> struct Modulus {
    static_assert(SupportType<T, half, float>() && is_complex<U> && sizeof(U) == 2 * sizeof(T),
        "`Abs` between two types gives half from complex32, or float from complex64");
    static void apply(Vec<T>& z, Reg::RegTensor<U, Reg::RegTraitNumTwo> x, Mask mask) { Reg::Abs(z, x, mask); }
};

//: Relu
template <typename T> struct Relu {
    static_assert(SupportType<T, int32_t, int64_t, half, float>(), "`Relu` takes int32_t, int64_t, half or float");
    static void apply(Vec<T>& z, Vec<T> x, Mask mask) { Reg::Relu(z, x, mask); }
};

//: Not
template <typename T> struct Not {
    static_assert(is_integer<T> || SupportType<T, half, float>(), "`Not` takes integers, half or float");
    static void apply(Vec<T>& z, Vec<T> x, Mask mask) { Reg::Not(z, x, mask); }
};

//* Exp Ln
template <typename T, $Algo algo, bool by_count> struct $ {
    static_assert(SupportType<T, half, float>(), "`$` takes half or float");
    static constexpr Reg::$SpecificMode mode = {Reg::MaskMergeMode::ZEROING, algo};
    static void apply(Vec<T>& z, Vec<T> x, Mask mask) { Reg::$<T, &mode>(z, x, mask); }
};

//: Sqrt
template <typename T, SqrtAlgo algo, bool by_count> struct Sqrt {
    static_assert(SupportType<T, half, float>(), "`Sqrt` takes half or float");
    static constexpr Reg::SqrtSpecificMode mode = {Reg::MaskMergeMode::ZEROING, algo == SqrtAlgo::FAST_INVERSE, algo};
    static void apply(Vec<T>& z, Vec<T> x, Mask mask) { Reg::Sqrt<T, &mode>(z, x, mask); }
};

//: filled
template <typename T> Vec<T> filled(T scalar) { return __fetch<T>(scalar, 0, {}); }

//: Reciprocal
template <typename T, ReciprocalAlgo algo, bool by_count> struct Reciprocal {
    static_assert(SupportType<T, half, float>() || is_wide<T>, "`Reciprocal` takes 64-bit integers, half or float");
    static constexpr bool keeps_subnormals = algo == ReciprocalAlgo::PRECISION_1ULP_FTZ_FALSE && !is_wide<T>;
    static void apply(Vec<T>& z, Vec<T> x, Mask mask) {
        constexpr DivAlgo division = keeps_subnormals ? DivAlgo::PRECISION_1ULP_FTZ_FALSE : DivAlgo::INTRINSIC;
        Div<T, division>::apply(z, filled((T)1), x, mask);
    }
};

//: Rsqrt
template <typename T, RsqrtAlgo algo, bool by_count> struct Rsqrt {
    static_assert(SupportType<T, half, float>(), "`Rsqrt` takes half or float");
    static void apply(Vec<T>& z, Vec<T> x, Mask mask) {
        if constexpr (algo == RsqrtAlgo::INTRINSIC || algo == RsqrtAlgo::PRECISION_1ULP_FTZ_TRUE) {
            Vec<T> root = divide<SqrtAlgo::INTRINSIC, DivAlgo::INTRINSIC>(z, x, mask);
            Mask is_negative;
            Reg::Compares<T, CMPMODE::LT>(is_negative, x, (T)0, mask);
            Reg::Select(z, root, z, is_negative);
        } else if constexpr (sizeof(T) == 2) {
            divide<SqrtAlgo::PRECISION_1ULP_FTZ_FALSE, DivAlgo::PRECISION_1ULP_FTZ_FALSE>(z, x, mask);
        } else if constexpr (by_count) {
            z = refined_inverse_root(x, mask);
        } else {
            divide<SqrtAlgo::PRECISION_0ULP_FTZ_FALSE, DivAlgo::PRECISION_0ULP_FTZ_FALSE>(z, x, mask);
        }
    }
    // Divides 1 by the root, which it returns.
    template <SqrtAlgo rooting, DivAlgo division> static Vec<T> divide(Vec<T>& z, Vec<T> x, Mask mask) {
        Vec<T> root;
        Sqrt<T, rooting, by_count>::apply(root, x, mask);
        Div<T, division>::apply(z, filled((T)1), root, mask);
        return root;
    }
};

//: refined_inverse_root
// The root of the reciprocal, after a step of Newton's method and a correction by its residual. The order of the ops
// decides the last bit, so it is the vendor's.
Vec<float> refined_inverse_root(Vec<float> x, Mask mask) {
    using V = Vec<float>;
    const auto times = [&](V a, V b) { return Reg::Mul(a, a, b, mask), a; };
    const auto fused = [&](V a, V b, V sum) { return Reg::MulAddDst(sum, a, b, mask), sum; };
    const auto scaled = [&](V a, float factor) { return times(a, filled(factor)); };
    const auto choose = [](Mask where, V a, V b) { return Reg::Select(a, a, b, where), a; };

    Mask is_small;
    Reg::Compares<float, CMPMODE::LT>(is_small, x, 0x1p-126f, mask);
    x = choose(is_small, scaled(x, 0x1p24f), x);
    V one = filled(1.0f), inverse, y;
    Reg::Div(inverse, one, x, mask);
    Reg::Sqrt(y, inverse, mask);
    y = times(fused(times(scaled(x, -0.5f), y), y, filled(1.5f)), y);
    const V residual = fused(x, fused(scaled(y, -1), y, inverse), fused(scaled(x, -1), inverse, one));
    y = fused(scaled(y, 0.5f), residual, y);
    y = choose(is_small, scaled(y, 0x1p12f), y);

    // The steps make NaN of infinity and of the zeros, whose reciprocals are the answers.
    Mask is_zero, is_infinite;
    Reg::Compares<float, CMPMODE::EQ>(is_zero, x, 0.0f, mask);
    Reg::Compares<float, CMPMODE::EQ>(is_infinite, x, __builtin_inff(), mask);
    return choose(is_zero, inverse, choose(is_infinite, inverse, y));
}

//:: AscendC

//: ReciprocalAlgo
enum class ReciprocalAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };

//: RsqrtAlgo
enum class RsqrtAlgo {
    INTRINSIC, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE
};

//: ExpConfig DEFAULT_EXP_CONFIG
struct ExpConfig { ExpAlgo algo = ExpAlgo::INTRINSIC; };
constexpr ExpConfig DEFAULT_EXP_CONFIG = {};

//: LnConfig DEFAULT_LN_CONFIG
struct LnConfig { LnAlgo algo = LnAlgo::INTRINSIC; };
constexpr LnConfig DEFAULT_LN_CONFIG = {};

//: SqrtConfig DEFAULT_SQRT_CONFIG
struct SqrtConfig { SqrtAlgo algo = SqrtAlgo::INTRINSIC; };
constexpr SqrtConfig DEFAULT_SQRT_CONFIG = {};

//: RsqrtConfig DEFAULT_RSQRT_CONFIG
struct RsqrtConfig { RsqrtAlgo algo = RsqrtAlgo::INTRINSIC; };
constexpr RsqrtConfig DEFAULT_RSQRT_CONFIG = {};

//: ReciprocalConfig DEFAULT_RECIPROCAL_CONFIG
struct ReciprocalConfig { ReciprocalAlgo algo = ReciprocalAlgo::INTRINSIC; };
constexpr ReciprocalConfig DEFAULT_RECIPROCAL_CONFIG = {};

//: __default_config
template <typename Config> constexpr Config __default_config = {};

//: __unary_by_mask
template <typename Op, bool sets, typename T, typename Mask, typename... Scalar>
void __unary_by_mask(__ubuf__ T* dst, __ubuf__ T* src, Mask mask, uint8_t times, const UnaryRepeatParams& p,
    Scalar... scalar) {
    const __Strided<T> z = {dst, p.dstBlkStride, p.dstRepStride}, x = {src, p.srcBlkStride, p.srcRepStride};
    __each_by_mask<Op, sets>(mask, times, z, x, scalar...);
}

//* Exp Ln Sqrt Rsqrt Reciprocal
template <typename T, const $Config& config = __default_config<$Config>>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count) {
    __each_by_count<__lanewise::$<PrimT<T>, config.algo, true>>(count, dst.__bound, src.__bound);
}
template <typename T, bool sets = true, const $Config& config = __default_config<$Config>, typename Mask = uint64_t>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& src, Mask mask, uint8_t times, const UnaryRepeatParams& p) {
    __unary_by_mask<__lanewise::$<PrimT<T>, config.algo, false>, sets>(dst.__bound, src.__bound, mask, times, p);
}

//* Abs Relu Not
template <typename T> void $(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count) {
    __each_by_count<__lanewise::$<PrimT<T>>>(count, dst.__bound, src.__bound);
}
template <typename T, bool sets = true, typename Mask = uint64_t>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& src, Mask mask, uint8_t times, const UnaryRepeatParams& p) {
    __unary_by_mask<__lanewise::$<PrimT<T>>, sets>(dst.__bound, src.__bound, mask, times, p);
}

//: Abs
template <typename T, typename U> void Abs(const LocalTensor<T>& dst, const LocalTensor<U>& src, const int32_t& count) {
    using Op = std::conditional_t<std::is_same_v<PrimT<T>, PrimT<U>>, __lanewise::Abs<PrimT<T>>,
        __lanewise::Modulus<PrimT<T>, PrimT<U>>>;
    __each_by_count<Op>(count, dst.__bound, src.__bound);
}

//: Neg
template <typename T> void Neg(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    __each_by_count<__lanewise::Neg<PrimT<T>>>(count, dst.__bound, src.__bound);
}
