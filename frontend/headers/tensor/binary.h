// Arithmetic on two tensors.

//:: AscendC

//* Add Sub
template <typename T>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, const int32_t& count) {
    constexpr uint32_t lanes = 256 / sizeof(T);
    __VEC_SCOPE__ {
        Reg::RegTensor<T> x, y;
        uint32_t left = count;
        for (uint16_t i = 0; i < (uint16_t)CeilDivision(count, lanes); ++i) {
            Reg::MaskReg mask = Reg::UpdateMask<T>(left);
            Reg::LoadAlign(x, a.__bound + i * lanes);
            Reg::LoadAlign(y, b.__bound + i * lanes);
            Reg::$(x, x, y, mask);
            Reg::StoreAlign(dst.__bound + i * lanes, x, mask);
        }
    }
}
template <typename T, bool sets = true, typename Mask>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, Mask given, uint8_t times,
    const BinaryRepeatParams& p) {
    __Repeats<T, sets> repeats(given, times);
    __VEC_SCOPE__ {
        Reg::RegTensor<T> x, y;
        for (uint16_t i = 0; i < repeats.times; ++i) {
            Reg::MaskReg mask = repeats.next();
            __after_stores();
            __Strided<T>{a.__bound, p.src0BlkStride, p.src0RepStride}.load(x, i, mask);
            __Strided<T>{b.__bound, p.src1BlkStride, p.src1RepStride}.load(y, i, mask);
            Reg::$(x, x, y, mask);
            __Strided<T>{dst.__bound, p.dstBlkStride, p.dstRepStride}.store(x, i, mask);
        }
    }
}
