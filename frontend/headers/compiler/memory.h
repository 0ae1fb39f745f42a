// The compiler's raw intrinsics that load and store registers. An offset counts elements, or bytes for a mask.

//:: ::

//: __UPDATE
constexpr __reg::PostLiteral __UPDATE = __reg::PostLiteral::POST_MODE_UPDATE;

//: vector_align
using vector_align = __reg::UnalignReg;

//: vlds
template <typename R, typename T, __reg::LoadDist dist>
void vlds(R& dst, __ubuf__ T* src, int32_t offset, __Tag<dist>) { __reg::LoadAlign<T, dist>(dst, src + offset); }
template <typename R, typename T, __reg::LoadDist dist>
void vlds(R& dst, __ubuf__ T*& src, int32_t step, __Tag<dist>, __post_update) {
    __reg::LoadAlign<T, __UPDATE, dist>(dst, src, step);
}
template <typename R, typename T, __reg::LoadDist dist>
void vlds(R& even, R& odd, __ubuf__ T* src, int32_t offset, __Tag<dist>) {
    __reg::LoadAlign<T, dist>(even, odd, src + offset);
}
template <typename R, typename T, __reg::LoadDist dist>
void vlds(R& even, R& odd, __ubuf__ T*& src, int32_t step, __Tag<dist>, __post_update) {
    __reg::LoadAlign<T, __UPDATE, dist>(even, odd, src, step);
}

//: vld
template <typename R, typename T, __reg::LoadDist dist>
void vld(R& dst, __ubuf__ T* src, vector_address offset, __Tag<dist>) { __reg::LoadAlign<T, dist>(dst, src, offset); }
template <typename R, typename T, __reg::LoadDist dist>
void vld(R& even, R& odd, __ubuf__ T* src, vector_address offset, __Tag<dist>) {
    __reg::LoadAlign<T, dist>(even, odd, src, offset);
}

//: vsts
template <typename R, typename T, __reg::StoreDist dist>
void vsts(R src, __ubuf__ T* dst, int32_t offset, __Tag<dist>, vector_bool mask) {
    __reg::StoreAlign<T, dist>(dst + offset, src, mask);
}
template <typename R, typename T, __reg::StoreDist dist>
void vsts(R src, __ubuf__ T*& dst, int32_t step, __Tag<dist>, vector_bool mask, __post_update) {
    __reg::StoreAlign<T, __UPDATE, dist>(dst, src, step, mask);
}
template <typename R, typename T, __reg::StoreDist dist>
void vsts(R even, R odd, __ubuf__ T* dst, int32_t offset, __Tag<dist>, vector_bool mask) {
    __reg::StoreAlign<T, dist>(dst + offset, even, odd, mask);
}

//: vst
template <typename R, typename T, __reg::StoreDist dist>
void vst(R src, __ubuf__ T* dst, vector_address offset, __Tag<dist>, vector_bool mask) {
    __reg::StoreAlign<T, dist>(dst, src, offset, mask);
}
template <typename R, typename T, __reg::StoreDist dist>
void vst(R even, R odd, __ubuf__ T* dst, vector_address offset, __Tag<dist>, vector_bool mask) {
    __reg::StoreAlign<T, dist>(dst, even, odd, offset, mask);
}

//: vsldb vsstb
// The high half of `strides` is from block to block. The low half is the step of `POST_UPDATE`.
template <typename R, typename T> void vsldb(R& dst, __ubuf__ T* src, uint32_t strides, vector_bool mask) {
    if ((uint16_t)strides) AscendC::__unmodelled("`vsldb` with a repeat stride and no POST_UPDATE");
    __reg::LoadAlign<T, __reg::DataCopyMode::DATA_BLOCK_COPY>(dst, src, strides >> 16, mask);
}
template <typename R, typename T>
void vsldb(R& dst, __ubuf__ T*& src, uint32_t strides, vector_bool mask, __post_update) {
    __reg::LoadAlign<T, __reg::DataCopyMode::DATA_BLOCK_COPY, __UPDATE>(dst, src, strides >> 16, strides & 65535, mask);
}
template <typename R, typename T> void vsstb(R src, __ubuf__ T* dst, uint32_t strides, vector_bool mask) {
    if ((uint16_t)strides) AscendC::__unmodelled("`vsstb` with a repeat stride and no POST_UPDATE");
    __reg::StoreAlign<T, __reg::DataCopyMode::DATA_BLOCK_COPY>(dst, src, strides >> 16, mask);
}
template <typename R, typename T>
void vsstb(R src, __ubuf__ T*& dst, uint32_t strides, vector_bool mask, __post_update) {
    constexpr auto blocks = __reg::DataCopyMode::DATA_BLOCK_COPY;
    __reg::StoreAlign<T, blocks, __UPDATE>(dst, src, strides >> 16, strides & 65535, mask);
}

//: vldas vldus
template <typename T> void vldas(vector_align& stream, __ubuf__ T* src) { __reg::LoadUnAlignPre(stream, src); }
template <typename R, typename T> void vldus(R& dst, vector_align& stream, __ubuf__ T* src) {
    __reg::LoadUnAlign(dst, stream, src);
}
template <typename R, typename T>
void vldus(R& dst, vector_align& stream, __ubuf__ T*& src, uint32_t step, __post_update) {
    __reg::LoadUnAlign(dst, stream, src, step);
}

//: vstus vstas
template <typename R, typename T>
void vstus(vector_align& stream, uint32_t count, R src, __ubuf__ T*& dst, __post_update) {
    __reg::StoreUnAlign(dst, src, stream, count);
}
template <typename R, typename T> void vstus(vector_align& stream, uint32_t count, R src, __ubuf__ T* dst) {
    __reg::StoreUnAlign<T, __reg::PostLiteral::POST_MODE_NORMAL>(dst, src, stream, count);
}
template <typename T> void vstas(vector_align& stream, __ubuf__ T*& dst, int32_t step, __post_update) {
    __reg::StoreUnAlignPost(dst, stream, step);
}
template <typename T> void vstas(vector_align& stream, __ubuf__ T* dst, int32_t offset) {
    __reg::StoreUnAlignPost<T, __reg::PostLiteral::POST_MODE_NORMAL>(dst, stream, offset);
}

//: vstur vstar
template <typename R, typename T> void vstur(vector_align& stream, R src, __ubuf__ T* dst, __post_update) {
    __reg::StoreUnAlign(dst, src, stream);
}
template <typename T> void vstar(vector_align& stream, __ubuf__ T* dst) { __reg::StoreUnAlignPost(dst, stream); }

//: vgather2 vgatherb vscatter
template <typename R, typename T, typename I> void vgather2(R& dst, __ubuf__ T* base, I index, vector_bool mask) {
    __reg::Gather(dst, base, index, mask);
}
template <typename R, typename T> void vgatherb(R& dst, __ubuf__ T* base, vector_u32 offset, vector_bool mask) {
    __reg::GatherB(dst, base, offset, mask);
}
template <typename R, typename T, typename I> void vscatter(R src, __ubuf__ T* base, I index, vector_bool mask) {
    __reg::Scatter(base, src, index, mask);
}

//: plds psts
// `NORM` is the first value of every kind of distribution.
template <auto dist> void plds(vector_bool& dst, __ubuf__ uint32_t* src, int32_t offset, __Tag<dist>) {
    __reg::LoadAlign<uint8_t, (__reg::MaskDist)dist>(dst, (__ubuf__ uint8_t*)src + offset);
}
template <auto dist> void plds(vector_bool& dst, __ubuf__ uint32_t*& src, int32_t step, __Tag<dist>, __post_update) {
    __reg::LoadAlign<uint32_t, __UPDATE, (__reg::MaskDist)dist>(dst, src, step);
}
template <auto dist> void psts(vector_bool src, __ubuf__ uint32_t* dst, int32_t offset, __Tag<dist>) {
    __reg::StoreAlign<uint8_t, (__reg::MaskDist)dist>((__ubuf__ uint8_t*)dst + offset, src);
}
template <auto dist> void psts(vector_bool src, __ubuf__ uint32_t*& dst, int32_t step, __Tag<dist>, __post_update) {
    __reg::StoreAlign<uint32_t, __UPDATE, (__reg::MaskDist)dist>(dst, src, step);
}
