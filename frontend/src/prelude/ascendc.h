//: VECTOR_REG_WIDTH ONE_BLK_SIZE GetVecLen
constexpr uint32_t VECTOR_REG_WIDTH = 256;
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr uint32_t GetVecLen() { return 256; }

//: SpecialPurposeReg
enum class SpecialPurposeReg { AR };

//: MaskMode
enum class MaskMode : uint8_t { NORMAL, COUNTER };

//: VF_CALL
template <auto function, typename... Arguments>
void VF_CALL(Arguments&&... arguments) { function(arguments...); }

//: IsSameType
template <typename A, typename B> using IsSameType = std::is_same<A, B>;

//: SupportType
template <typename T, typename... Listed>
constexpr bool SupportType() { return (std::is_same_v<T, Listed> || ...); }

//: CeilDivision
constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b == 0 ? 0 : (a + b - 1) / b; }

//: DivCeil Ceil AlignUp
constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }

//: LocalTensor
template <typename T>
struct LocalTensor {
    using PrimType = T;
    // A member of this name is bound by the name of the object that holds it.
    __ubuf__ T* __bound;

    uint64_t GetPhyAddr() const { return (uint64_t)__bound; }
    uint64_t GetPhyAddr(uint32_t offset) const { return (uint64_t)(__bound + offset); }
    LocalTensor operator[](uint32_t offset) const { return {__bound + offset}; }
    template <typename U> LocalTensor<U> ReinterpretCast() const { return {(__ubuf__ U*)__bound}; }
};
