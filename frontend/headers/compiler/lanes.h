// The compiler's raw intrinsics that move lanes, reduce them, or compute on masks.

//:: ::

//: vbr
template <typename R, typename S> void vbr(R& dst, S value) { __reg::Duplicate(dst, value); }

//: vdup
template <typename R, typename S, typename Mode = __Zeroing> void vdup(R& dst, S value, vector_bool mask, Mode = {}) {
    R r;
    __reg::Duplicate(r, value, mask);
    __write<Mode>(dst, r, mask);
}
template <typename R, __reg::HighLowPart part, typename Mode>
void vdup(R& dst, R a, vector_bool mask, __Tag<part>, Mode) {
    R r;
    __reg::Duplicate<__reg::DefaultType, part>(r, a, mask);
    __write<Mode>(dst, r, mask);
}

//: vmov
template <typename R> void vmov(R& dst, R a) { dst = a; }
template <typename R> void vmov(R& dst, R a, vector_bool mask, __Tag<__reg::MaskMergeMode::MERGING>) {
    __reg::Move(dst, a, mask);
}

//: vsel vselr
template <typename R> void vsel(R& dst, R a, R b, vector_bool mask) { __reg::Select(dst, a, b, mask); }
template <typename R, typename I> void vselr(R& dst, R a, I index) { __reg::Gather(dst, a, index); }

//: vci
template <typename R, typename S, __reg::IndexOrder order = __reg::IndexOrder::INCREASE_ORDER>
void vci(R& dst, S first, __Tag<order> = {}) { __reg::Arange<__reg::DefaultType, order>(dst, first); }

//: vintlv vdintlv
template <typename R> void vintlv(R& low, R& high, R a, R b) { __reg::Interleave(low, high, a, b); }
template <typename R> void vdintlv(R& even, R& odd, R a, R b) { __reg::DeInterleave(even, odd, a, b); }

//: vpack vunpack
template <typename R, typename S, __reg::HighLowPart part>
void vpack(R& dst, S a, __Tag<part>, __Tag<__reg::MaskMergeMode::UNKNOWN> = {}) {
    __reg::Pack<__reg::DefaultType, __reg::DefaultType, part>(dst, a);
}
template <typename R, typename S, __reg::HighLowPart part> void vunpack(R& dst, S a, __Tag<part>) {
    __reg::UnPack<__reg::DefaultType, __reg::DefaultType, part>(dst, a);
}

//: vsqz vusqz
template <typename R, __reg::GatherMaskMode store = __reg::GatherMaskMode::NO_STORE_REG>
void vsqz(R& dst, R a, vector_bool mask, __Tag<store> = {}) { __reg::Squeeze<__reg::DefaultType, store>(dst, a, mask); }
template <typename R> void vusqz(R& dst, vector_bool mask) { __reg::Unsqueeze(dst, mask); }

//: vcadd
template <typename R, typename S>
void vcadd(R& dst, S a, vector_bool mask, __Zeroing = {}) { __reg::ReduceSum(dst, a, mask); }

//: vcmax
template <typename R, typename S>
void vcmax(R& dst, S a, vector_bool mask, __Zeroing = {}) { __reg::ReduceMax(dst, a, mask); }

//: vcmin
template <typename R, typename S>
void vcmin(R& dst, S a, vector_bool mask, __Zeroing = {}) { __reg::ReduceMin(dst, a, mask); }

//: vcgadd
template <typename R, typename S>
void vcgadd(R& dst, S a, vector_bool mask, __Zeroing = {}) { __reg::ReduceSumWithDataBlock(dst, a, mask); }

//: vcgmax
template <typename R, typename S>
void vcgmax(R& dst, S a, vector_bool mask, __Zeroing = {}) { __reg::ReduceMaxWithDataBlock(dst, a, mask); }

//: vcgmin
template <typename R, typename S>
void vcgmin(R& dst, S a, vector_bool mask, __Zeroing = {}) { __reg::ReduceMinWithDataBlock(dst, a, mask); }

//: vcpadd
template <typename R, typename S>
void vcpadd(R& dst, S a, vector_bool mask, __Zeroing = {}) { __reg::PairReduceSum(dst, a, mask); }

//: pand por pxor psel pnot pmov
void pand(vector_bool& dst, vector_bool a, vector_bool b, vector_bool mask) { __reg::And(dst, a, b, mask); }
void por(vector_bool& dst, vector_bool a, vector_bool b, vector_bool mask) { __reg::Or(dst, a, b, mask); }
void pxor(vector_bool& dst, vector_bool a, vector_bool b, vector_bool mask) { __reg::Xor(dst, a, b, mask); }
void psel(vector_bool& dst, vector_bool a, vector_bool b, vector_bool mask) { __reg::Select(dst, a, b, mask); }
void pnot(vector_bool& dst, vector_bool a, vector_bool mask) { __reg::Not(dst, a, mask); }
void pmov(vector_bool& dst, vector_bool a, vector_bool mask) { __reg::Move(dst, a, mask); }
void pmov(vector_bool& dst, vector_bool a) { dst = a; }

//: ppack punpack
template <__reg::HighLowPart part>
void ppack(vector_bool& dst, vector_bool a, __Tag<part>) { __reg::Pack<part>(dst, a); }
template <__reg::HighLowPart part>
void punpack(vector_bool& dst, vector_bool a, __Tag<part>) { __reg::UnPack<part>(dst, a); }

//: pintlv_b8 pdintlv_b8
void pintlv_b8(vector_bool& first, vector_bool& second, vector_bool a, vector_bool b) {
    __reg::Interleave<uint8_t>(first, second, a, b);
}
void pdintlv_b8(vector_bool& first, vector_bool& second, vector_bool a, vector_bool b) {
    __reg::DeInterleave<uint8_t>(first, second, a, b);
}

//: pintlv_b16 pdintlv_b16
void pintlv_b16(vector_bool& first, vector_bool& second, vector_bool a, vector_bool b) {
    __reg::Interleave<uint16_t>(first, second, a, b);
}
void pdintlv_b16(vector_bool& first, vector_bool& second, vector_bool a, vector_bool b) {
    __reg::DeInterleave<uint16_t>(first, second, a, b);
}

//: pintlv_b32 pdintlv_b32
void pintlv_b32(vector_bool& first, vector_bool& second, vector_bool a, vector_bool b) {
    __reg::Interleave<uint32_t>(first, second, a, b);
}
void pdintlv_b32(vector_bool& first, vector_bool& second, vector_bool a, vector_bool b) {
    __reg::DeInterleave<uint32_t>(first, second, a, b);
}
