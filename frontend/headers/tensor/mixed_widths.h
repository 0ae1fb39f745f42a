// The operands of calls whose types differ in width. A repeat has the lanes of the wider type, `Wide`. In a register,
// each element of the narrower one lies in the low bits of its lane, or two of 4 bits in every other lane.

//:: AscendC

//: __Wider __narrowness
template <typename A, typename B> using __Wider = std::conditional_t<(sizeof(A) > sizeof(B)), A, B>;
// How many times `T` fits into `Wide`.
template <typename T, typename Wide>
constexpr uint32_t __narrowness =
    sizeof(Wide) / sizeof(T) * (SupportType<T, int4x2_t, fp4x2_e2m1_t, fp4x2_e1m2_t>() + 1);

//: __Countdown
// The repeats of a call by count, with the interface of `__Repeats`.
template <typename T, const Reg::RegTrait& trait = Reg::RegTraitNumOne>
struct __Countdown {
    uint32_t left;
    uint16_t times = CeilDivision(left, 256 / sizeof(T) * trait.REG_NUM);

    Reg::MaskReg next() {
        __after_loads();
        return Reg::UpdateMask<T, trait>(left);
    }
};

//: __DenseLanes
// An operand of a call by count.
template <typename T, typename Wide>
struct __DenseLanes {
    static constexpr uint32_t ratio = __narrowness<T, Wide>;
    __ubuf__ T* start;

    void load(Reg::RegTensor<T>& value, uint16_t repeat, Reg::MaskReg) const {
        using Dist = Reg::LoadDist;
        constexpr auto mode = ratio == 1 ? Dist::DIST_NORM : ratio == 4 ? Dist::DIST_UNPACK4_B8
            : sizeof(T) == 1 ? Dist::DIST_UNPACK_B8 : sizeof(T) == 2 ? Dist::DIST_UNPACK_B16 : Dist::DIST_UNPACK_B32;
        Reg::LoadAlign<T, mode>(value, start + repeat * (256 / ratio / sizeof(T)));
    }
    void store(Reg::RegTensor<T>& value, uint16_t repeat, Reg::MaskReg mask) const {
        using Dist = Reg::StoreDist;
        constexpr auto mode = ratio == 1 ? Dist::DIST_NORM : ratio == 4 ? Dist::DIST_PACK4_B32
            : sizeof(T) == 1 ? Dist::DIST_PACK_B16 : sizeof(T) == 2 ? Dist::DIST_PACK_B32 : Dist::DIST_PACK_B64;
        Reg::StoreAlign<T, mode>(start + repeat * (256 / ratio / sizeof(T)), value, mask);
    }
};

//: __StridedLanes
// An operand of a call by mask and strides.
template <typename T, typename Wide>
struct __StridedLanes {
    static constexpr uint32_t ratio = __narrowness<T, Wide>;
    // Strided access has no elements of 64 bits.
    using Moved = std::conditional_t<sizeof(T) == 8, uint32_t, T>;
    using Unit = Reg::RegTensor<__Bits<T>>;
    __Strided<Moved> blocks;

    __StridedLanes(__ubuf__ T* start, uint32_t block_stride, uint32_t repeat_stride)
        : blocks{(__ubuf__ Moved*)start, block_stride, repeat_stride} {}

    // The mask of the elements as they lie in memory. That of `Wide` covers both words of a 64-bit element.
    static Reg::MaskReg packed(Reg::MaskReg mask) {
        if constexpr (ratio > 1) Reg::Pack(mask, mask);
        if constexpr (ratio > 2) Reg::Pack(mask, mask);
        return mask;
    }
    void load(Reg::RegTensor<T>& value, uint16_t repeat, Reg::MaskReg mask) const {
        blocks.load((Reg::RegTensor<Moved>&)value, repeat, packed(mask));
        if constexpr (ratio > 1) Reg::UnPack((Reg::RegTensor<__Bits<T[2]>>&)value, (Unit&)value);
        if constexpr (ratio > 2) Reg::UnPack((Reg::RegTensor<uint32_t>&)value, (Reg::RegTensor<uint16_t>&)value);
    }
    void store(Reg::RegTensor<T>& value, uint16_t repeat, Reg::MaskReg mask) const {
        if constexpr (ratio > 2) Reg::Pack((Reg::RegTensor<uint16_t>&)value, (Reg::RegTensor<uint32_t>&)value);
        if constexpr (ratio > 1) Reg::Pack((Unit&)value, (Reg::RegTensor<__Bits<T[2]>>&)value);
        blocks.store((Reg::RegTensor<Moved>&)value, repeat, packed(mask));
    }
};

//: __keep_mask_bits
// For the calls that leave their bits in the vector mask in counter mode too.
template <typename T, bool sets, typename Mask> void __keep_mask_bits(Mask given) {
    if constexpr (sets && std::is_pointer_v<Mask>) SetVectorMask<T>(given[1], given[0]);
}
