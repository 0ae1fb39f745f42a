// The compiler's raw intrinsics on scalars, and on the state of a core.

//:: ::

//: sbitset0 sbitset1 sflbits
constexpr uint64_t sbitset0(uint64_t word, int64_t bit) { return word & ~(1ul << bit); }
constexpr uint64_t sbitset1(uint64_t word, int64_t bit) { return word | 1ul << bit; }
int64_t sflbits(int64_t word) { return AscendC::CountBitsCntSameAsSignBit(word); }

//: get_ctrl __set_ctrl_bits set_ctrl
int64_t get_ctrl() { return AscendC::GetCtrlSpr<0, 63>(); }
template <int8_t... bits> void __set_ctrl_bits(uint64_t word) {
    (AscendC::SetCtrlSpr<bits, bits>(word >> bits & 1), ...);
}
void set_ctrl(uint64_t word) {
    __set_ctrl_bits<45, 48, 50, 53, 59, 60>(word);
    AscendC::SetCtrlSpr<6, 10>(word >> 6 & 31);
    AscendC::__set_mask_mode(word >> 56 & 1);
    AscendC::__require(word == get_ctrl(), "`set_ctrl` changes a bit that is not modelled: it is given %lx", word);
}

//: set_vector_mask set_mask_count set_mask_norm
void set_vector_mask(uint64_t high, uint64_t low) { AscendC::SetVectorMask<uint8_t>(high, low); }
void set_mask_count() { AscendC::SetMaskCount(); }
void set_mask_norm() { AscendC::SetMaskNorm(); }

//: get_block_idx get_block_num get_subblockid get_subblockdim
int64_t get_block_idx() { return block_idx; }
int64_t get_block_num() { return block_num; }
int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
int64_t get_subblockdim() { return AscendC::GetTaskRation(); }

//: set_atomic_none set_atomic_add set_atomic_max set_atomic_min
void set_atomic_none() { AscendC::SetAtomicNone(); }
void set_atomic_add() { AscendC::SetCtrlSpr<9, 10>(0); }
void set_atomic_max() { AscendC::SetCtrlSpr<9, 10>(1); }
void set_atomic_min() { AscendC::SetCtrlSpr<9, 10>(2); }

//: set_atomic_f32 set_atomic_f16 set_atomic_bf16 set_atomic_s8 set_atomic_s16 set_atomic_s32
void set_atomic_f32() { AscendC::SetAtomicType<float>(); }
void set_atomic_f16() { AscendC::SetAtomicType<half>(); }
void set_atomic_bf16() { AscendC::SetAtomicType<bfloat16_t>(); }
void set_atomic_s8() { AscendC::SetAtomicType<int8_t>(); }
void set_atomic_s16() { AscendC::SetAtomicType<int16_t>(); }
void set_atomic_s32() { AscendC::SetAtomicType<int32_t>(); }

//: cache_line_t SINGLE_CACHE_LINE ENTIRE_DATA_CACHE
enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };

//: dcci_dst_t CACHELINE_ALL CACHELINE_UB CACHELINE_OUT CACHELINE_ATOMIC
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

//* dcci __builtin_cce_dcci
// There is no cache to clean.
template <typename Pointer> void $(Pointer, uint64_t, uint64_t = 0) {}

//* asc_dcci_entire_all asc_dcci_entire_atomic asc_dcci_entire_out asc_dcci_entire_ub
inline void $() {}

//* asc_dcci_single asc_ub_dcci_single
template <typename T> void $(T*) {}

//: mem_dsb_t DSB_ALL DSB_DDR DSB_UB DSB_SEQ dsb
enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
void dsb(mem_dsb_t) {}

//: get_imm
constexpr uint64_t get_imm(uint64_t value) { return value; }

//: conv_f322s32r conv_f322s32a conv_f322s32f conv_f322s32c conv_f322f16o
int32_t conv_f322s32r(float x) { return AscendC::Cast<float, int32_t, AscendC::RoundMode::CAST_RINT>(x); }
int32_t conv_f322s32a(float x) { return AscendC::Cast<float, int32_t, AscendC::RoundMode::CAST_ROUND>(x); }
int32_t conv_f322s32f(float x) { return AscendC::Cast<float, int32_t, AscendC::RoundMode::CAST_FLOOR>(x); }
int32_t conv_f322s32c(float x) { return AscendC::Cast<float, int32_t, AscendC::RoundMode::CAST_CEIL>(x); }
half conv_f322f16o(float x) { return AscendC::Cast<float, half, AscendC::RoundMode::CAST_ODD>(x); }

//: abs
template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>> constexpr auto abs(T x) {
    if constexpr (std::is_integral_v<T>) return x < 0 ? -x : +x;
    else if constexpr (sizeof(T) == 8) return AscendC::GetScalarBitcodeValue<uint64_t, T>(*(uint64_t*)&x << 1 >> 1);
    else return AscendC::GetScalarBitcodeValue<uint32_t, float>(*(uint32_t*)&x << 1 >> 1);
}

//: __root sqrt
// Within a few units in the last place of a double, which is enough to round to the nearest float.
constexpr double __root(double x) {
    double root = AscendC::GetScalarBitcodeValue<uint64_t, double>((*(uint64_t*)&x >> 1) + (1023ul << 51));
    root = (root + x / root) / 2, root = (root + x / root) / 2, root = (root + x / root) / 2;
    return (root + x / root) / 2;
}
template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>> constexpr T sqrt(T x) {
    if constexpr (std::is_same_v<T, float>) return x > 0 && x < INFINITY ? (float)__root(x) : x < 0 ? NAN : x;
    else if constexpr (std::is_same_v<T, int64_t>) {
        // It is rounded down. The vendor gives that of a negative number no meaning.
        const uint64_t size = x < 0 ? -(uint64_t)x : x, near = size ? (uint64_t)(__root(size) + 0.5) : 0;
        return near - (near * near > size);
    } else return AscendC::__unmodelled("`sqrt` of anything but a float or an int64_t"), x;
}

//:: AscendC::Std

//: abs sqrt
template <typename T> T abs(T x) {
    static_assert(SupportType<T, int8_t, int16_t, int32_t, int64_t, float>(), "`abs` takes a signed integer or float");
    return ::abs(x);
}
template <typename T> T sqrt(T x) {
    static_assert(SupportType<T, float, int64_t>(), "`sqrt` takes float or int64_t");
    return ::sqrt(x);
}
