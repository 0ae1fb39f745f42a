// The vector mask, which outlives a call. It is a bit for each lane of a repeat, or in counter mode a count.

//:: AscendC

//: MaskMode
enum class MaskMode : uint8_t { NORMAL, COUNTER };

//: MASK_PLACEHOLDER MASK_PLACEHOLDER_LIST
constexpr uint64_t MASK_PLACEHOLDER = 0, MASK_PLACEHOLDER_LIST[2] = {0, 0};

//: __MaskLow __MaskHigh
struct __MaskLow : __Variable<-1> {};
struct __MaskHigh : __Variable<-1> {};

//: SetMaskCount SetMaskNorm __is_counter_mode
void SetMaskCount() { __set_mask_mode(true); }
void SetMaskNorm() { __set_mask_mode(false); }
bool __is_counter_mode() { return GetCtrlSpr<56, 56>(); }

//: ResetMask
void ResetMask() {
    __set<__MaskLow>(-1);
    __set<__MaskHigh>(-1);
}

//: __low_bits SetVectorMask
constexpr uint64_t __low_bits(int64_t count) { return count >= 64 ? ~0ul : count <= 0 ? 0 : (1ul << count) - 1; }
template <typename T, MaskMode = MaskMode::NORMAL> void SetVectorMask(uint64_t high, uint64_t low) {
    __set<__MaskLow>(low);
    __set<__MaskHigh>(high);
}
template <typename T, MaskMode mode = MaskMode::NORMAL> void SetVectorMask(int32_t count) {
    if constexpr (mode == MaskMode::COUNTER) SetVectorMask<T>(0, count);
    // A whole repeat of 64-bit elements sets every bit.
    else if (sizeof(PrimT<T>) == 8 && count == 32) ResetMask();
    else SetVectorMask<T>(__low_bits(count - 64l), __low_bits(count));
}

//:: AscendC::Reg

//: MoveMask
template <typename T> MaskReg MoveMask() {
    static_assert(sizeof(T) == 2 || sizeof(T) == 4, "`MoveMask` takes elements of 16 or 32 bits");
    return __mask_from_bits<T>(__get<__MaskLow>(), __get<__MaskHigh>());
}
