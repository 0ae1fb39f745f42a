// The compiler's raw intrinsics that compute on registers. Each is the Reg call that the vendor builds from it.

//:: ::

//: __Zeroing __write
using __Zeroing = __Tag<__reg::MaskMergeMode::ZEROING>;
// Every intrinsic can merge, though few of the Reg calls can.
template <typename Mode, typename R> void __write(R& dst, R& result, vector_bool mask) {
    if constexpr (Mode::value == __reg::MaskMergeMode::MERGING) __reg::Move(dst, result, mask);
    else dst = result;
}

//: vadd
template <typename R, typename Mode = __Zeroing>
void vadd(R& dst, R a, R b, vector_bool mask, Mode = {}) {
    R r;
    __reg::Add(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vsub
template <typename R, typename Mode = __Zeroing>
void vsub(R& dst, R a, R b, vector_bool mask, Mode = {}) {
    R r;
    __reg::Sub(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vmul
template <typename R, typename Mode = __Zeroing>
void vmul(R& dst, R a, R b, vector_bool mask, Mode = {}) {
    R r;
    __reg::Mul(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vdiv
template <typename R, typename Mode = __Zeroing>
void vdiv(R& dst, R a, R b, vector_bool mask, Mode = {}) {
    R r;
    __reg::Div(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vmax
template <typename R, typename Mode = __Zeroing>
void vmax(R& dst, R a, R b, vector_bool mask, Mode = {}) {
    R r;
    __reg::Max(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vmin
template <typename R, typename Mode = __Zeroing>
void vmin(R& dst, R a, R b, vector_bool mask, Mode = {}) {
    R r;
    __reg::Min(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vand
template <typename R, typename Mode = __Zeroing>
void vand(R& dst, R a, R b, vector_bool mask, Mode = {}) {
    R r;
    __reg::And(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vor
template <typename R, typename Mode = __Zeroing>
void vor(R& dst, R a, R b, vector_bool mask, Mode = {}) { R r; __reg::Or(r, a, b, mask); __write<Mode>(dst, r, mask); }

//: vxor
template <typename R, typename Mode = __Zeroing>
void vxor(R& dst, R a, R b, vector_bool mask, Mode = {}) {
    R r;
    __reg::Xor(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vabsdif
template <typename R, typename Mode = __Zeroing>
void vabsdif(R& dst, R a, R b, vector_bool mask, Mode = {}) {
    R r;
    __reg::AbsSub(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vprelu
template <typename R, typename Mode = __Zeroing>
void vprelu(R& dst, R a, R b, vector_bool mask, Mode = {}) {
    R r;
    __reg::Prelu(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vshl
template <typename R, typename S, typename Mode = __Zeroing>
void vshl(R& dst, R a, S b, vector_bool mask, Mode = {}) {
    R r;
    __reg::ShiftLeft(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vshr
template <typename R, typename S, typename Mode = __Zeroing>
void vshr(R& dst, R a, S b, vector_bool mask, Mode = {}) {
    R r;
    __reg::ShiftRight(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vadds
template <typename R, typename S, typename Mode = __Zeroing>
void vadds(R& dst, R a, S b, vector_bool mask, Mode = {}) {
    R r;
    __reg::Adds(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vmuls
template <typename R, typename S, typename Mode = __Zeroing>
void vmuls(R& dst, R a, S b, vector_bool mask, Mode = {}) {
    R r;
    __reg::Muls(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vmaxs
template <typename R, typename S, typename Mode = __Zeroing>
void vmaxs(R& dst, R a, S b, vector_bool mask, Mode = {}) {
    R r;
    __reg::Maxs(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vmins
template <typename R, typename S, typename Mode = __Zeroing>
void vmins(R& dst, R a, S b, vector_bool mask, Mode = {}) {
    R r;
    __reg::Mins(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vlrelu
template <typename R, typename S, typename Mode = __Zeroing>
void vlrelu(R& dst, R a, S b, vector_bool mask, Mode = {}) {
    R r;
    __reg::LeakyRelu(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vshls
template <typename R, typename Mode = __Zeroing>
void vshls(R& dst, R a, int16_t b, vector_bool mask, Mode = {}) {
    R r;
    __reg::ShiftLefts(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vshrs
template <typename R, typename Mode = __Zeroing>
void vshrs(R& dst, R a, int16_t b, vector_bool mask, Mode = {}) {
    R r;
    __reg::ShiftRights(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vabs
template <typename R, typename Mode = __Zeroing>
void vabs(R& dst, R a, vector_bool mask, Mode = {}) { R r; __reg::Abs(r, a, mask); __write<Mode>(dst, r, mask); }

//: vneg
template <typename R, typename Mode = __Zeroing>
void vneg(R& dst, R a, vector_bool mask, Mode = {}) { R r; __reg::Neg(r, a, mask); __write<Mode>(dst, r, mask); }

//: vnot
template <typename R, typename Mode = __Zeroing>
void vnot(R& dst, R a, vector_bool mask, Mode = {}) { R r; __reg::Not(r, a, mask); __write<Mode>(dst, r, mask); }

//: vrelu
template <typename R, typename Mode = __Zeroing>
void vrelu(R& dst, R a, vector_bool mask, Mode = {}) { R r; __reg::Relu(r, a, mask); __write<Mode>(dst, r, mask); }

//: vexp
template <typename R, typename Mode = __Zeroing>
void vexp(R& dst, R a, vector_bool mask, Mode = {}) { R r; __reg::Exp(r, a, mask); __write<Mode>(dst, r, mask); }

//: vln
template <typename R, typename Mode = __Zeroing>
void vln(R& dst, R a, vector_bool mask, Mode = {}) { R r; __reg::Ln(r, a, mask); __write<Mode>(dst, r, mask); }

//: vsqrt
template <typename R, typename Mode = __Zeroing>
void vsqrt(R& dst, R a, vector_bool mask, Mode = {}) { R r; __reg::Sqrt(r, a, mask); __write<Mode>(dst, r, mask); }

//: vmula
template <typename R, typename Mode = __Zeroing>
void vmula(R& dst, R a, R b, vector_bool mask, Mode = {}) {
    R r = dst;
    __reg::MulAddDst(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vmadd
template <typename R, typename Mode = __Zeroing>
void vmadd(R& dst, R a, R b, vector_bool mask, Mode = {}) {
    R r = dst;
    __reg::MulDstAdd(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vaxpy
template <typename R, typename S, typename Mode = __Zeroing>
void vaxpy(R& dst, R a, S b, vector_bool mask, Mode = {}) {
    R r = dst;
    __reg::Axpy(r, a, b, mask);
    __write<Mode>(dst, r, mask);
}

//: vmull
template <typename R> void vmull(R& low, R& high, R a, R b, vector_bool mask) { __reg::Mull(low, high, a, b, mask); }

//: vaddc vsubc vaddcs vsubcs
template <typename R> void vaddc(vector_bool& carry, R& dst, R a, R b, vector_bool mask) {
    __reg::Add(carry, dst, a, b, mask);
}
template <typename R> void vsubc(vector_bool& carry, R& dst, R a, R b, vector_bool mask) {
    __reg::Sub(carry, dst, a, b, mask);
}
template <typename R> void vaddcs(vector_bool& carry, R& dst, R a, R b, vector_bool in, vector_bool mask) {
    __reg::AddC(carry, dst, a, b, in, mask);
}
template <typename R> void vsubcs(vector_bool& carry, R& dst, R a, R b, vector_bool in, vector_bool mask) {
    __reg::SubC(carry, dst, a, b, in, mask);
}

//: __choose __trait_of vcvt
template <auto value> constexpr void __choose(__reg::CastTrait& trait) {
    using Field = decltype(value);
    if constexpr (std::is_same_v<Field, __reg::RegLayout>) trait.layoutMode = value;
    else if constexpr (std::is_same_v<Field, __reg::SatMode>) trait.satMode = value;
    else if constexpr (std::is_same_v<Field, AscendC::RoundMode>) trait.roundMode = value;
    else if (value == __reg::MaskMergeMode::MERGING) trait.mrgMode = value;
}
template <auto... values> constexpr __reg::CastTrait __trait_of() {
    __reg::CastTrait trait = AscendC::__zeroing_trait(-1, -1);
    (__choose<values>(trait), ...);
    return trait;
}
template <typename T, typename U, auto... values>
void vcvt(__reg::RegTensor<T>& dst, __reg::RegTensor<U> a, vector_bool mask, __Tag<values>...) {
    static constexpr __reg::CastTrait trait = __trait_of<values...>();
    __reg::Cast<T, U, trait>(dst, a, mask);
}

//: vtrc
template <typename R, AscendC::RoundMode rounding, typename Mode = __Zeroing>
void vtrc(R& dst, R a, __Tag<rounding>, vector_bool mask, Mode = {}) {
    R r;
    __reg::Truncate<__reg::DefaultType, rounding>(r, a, mask);
    __write<Mode>(dst, r, mask);
}

//: vexpdif vmulscvt
template <typename T, __reg::RegLayout part>
void vexpdif(vector_f32& dst, __reg::RegTensor<T> a, __reg::RegTensor<T> b, vector_bool mask, __Tag<part>) {
    __reg::ExpSub<float, T, part>(dst, a, b, mask);
}
template <__reg::RegLayout part> void vmulscvt(vector_f16& dst, vector_f32 a, float b, vector_bool mask, __Tag<part>) {
    __reg::MulsCast<half, float, float, part>(dst, a, b, mask);
}

//: vcmp_eq vcmps_eq
template <typename R> void vcmp_eq(vector_bool& dst, R a, R b, vector_bool mask) {
    __reg::Compare<__reg::DefaultType, AscendC::CMPMODE::EQ>(dst, a, b, mask);
}
template <typename R, typename S> void vcmps_eq(vector_bool& dst, R a, S b, vector_bool mask) {
    __reg::Compares<__reg::DefaultType, AscendC::CMPMODE::EQ>(dst, a, b, mask);
}

//: vcmp_ne vcmps_ne
template <typename R> void vcmp_ne(vector_bool& dst, R a, R b, vector_bool mask) {
    __reg::Compare<__reg::DefaultType, AscendC::CMPMODE::NE>(dst, a, b, mask);
}
template <typename R, typename S> void vcmps_ne(vector_bool& dst, R a, S b, vector_bool mask) {
    __reg::Compares<__reg::DefaultType, AscendC::CMPMODE::NE>(dst, a, b, mask);
}

//: vcmp_lt vcmps_lt
template <typename R> void vcmp_lt(vector_bool& dst, R a, R b, vector_bool mask) {
    __reg::Compare<__reg::DefaultType, AscendC::CMPMODE::LT>(dst, a, b, mask);
}
template <typename R, typename S> void vcmps_lt(vector_bool& dst, R a, S b, vector_bool mask) {
    __reg::Compares<__reg::DefaultType, AscendC::CMPMODE::LT>(dst, a, b, mask);
}

//: vcmp_le vcmps_le
template <typename R> void vcmp_le(vector_bool& dst, R a, R b, vector_bool mask) {
    __reg::Compare<__reg::DefaultType, AscendC::CMPMODE::LE>(dst, a, b, mask);
}
template <typename R, typename S> void vcmps_le(vector_bool& dst, R a, S b, vector_bool mask) {
    __reg::Compares<__reg::DefaultType, AscendC::CMPMODE::LE>(dst, a, b, mask);
}

//: vcmp_gt vcmps_gt
template <typename R> void vcmp_gt(vector_bool& dst, R a, R b, vector_bool mask) {
    __reg::Compare<__reg::DefaultType, AscendC::CMPMODE::GT>(dst, a, b, mask);
}
template <typename R, typename S> void vcmps_gt(vector_bool& dst, R a, S b, vector_bool mask) {
    __reg::Compares<__reg::DefaultType, AscendC::CMPMODE::GT>(dst, a, b, mask);
}

//: vcmp_ge vcmps_ge
template <typename R> void vcmp_ge(vector_bool& dst, R a, R b, vector_bool mask) {
    __reg::Compare<__reg::DefaultType, AscendC::CMPMODE::GE>(dst, a, b, mask);
}
template <typename R, typename S> void vcmps_ge(vector_bool& dst, R a, S b, vector_bool mask) {
    __reg::Compares<__reg::DefaultType, AscendC::CMPMODE::GE>(dst, a, b, mask);
}
