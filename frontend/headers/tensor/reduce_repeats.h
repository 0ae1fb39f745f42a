// Reductions within each repeat: of all its elements, of each block, or of each pair.

//:: AscendC

//: ReduceOrder
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

//: __reduction_in
// What a call computes whose name ends in `Sum`, `Max` or `Min`.
template <size_t size> constexpr ReduceType __reduction_in(const char (&name)[size]) {
    return name[size - 2] == 'm' ? ReduceType::SUM : name[size - 2] == 'x' ? ReduceType::MAX : ReduceType::MIN;
}

//: __lanes_or_bits
// A reduction's mask is a signed 32-bit number, or two words of bits.
uint64_t __lanes_or_bits(int32_t count) { return (uint32_t)count; }
const uint64_t* __lanes_or_bits(const uint64_t* bits) { return bits; }

//: __after_accesses
// Results are packed, so in place they land on what other repeats have read or written.
void __after_accesses() { Reg::LocalMemBar<Reg::MemType::VEC_ALL, Reg::MemType::VEC_ALL>(); }

//: __Group __reduce_groups __index_first
enum class __Group { PAIR, BLOCK, REPEAT };

// Swaps an extreme and its index. Without `keeps_value`, zeros follow the index.
template <typename T> void __index_first(Reg::RegTensor<T>& result, bool keeps_value) {
    Reg::RegTensor<T> value, index, zero;
    Reg::Duplicate(zero, (T)0);
    Reg::DeInterleave(value, index, result, zero);
    if (!keeps_value) value = zero;
    Reg::Interleave(result, zero, index, value);
}

// The destination's stride counts in the results of one repeat.
template <ReduceType kind, __Group group, bool sets, typename D, typename T, typename Mask>
void __reduce_groups(__ubuf__ D* dst, __ubuf__ T* src, Mask given, int32_t times, int32_t dst_stride,
    uint32_t block_stride, uint32_t repeat_stride, ReduceOrder order = ReduceOrder::ORDER_ONLY_VALUE) {
    static_assert(kind != ReduceType::NONE, "a reduction is `SUM`, `MAX` or `MIN`");
    __require(__has_reserved_ub(), "a reduction within repeats needs the reserved UB");
    const bool only_index = order == ReduceOrder::ORDER_ONLY_INDEX;
    // An index on its own always has 32 bits.
    const bool is_single = order == ReduceOrder::ORDER_ONLY_VALUE || only_index && sizeof(T) == 4;
    const uint32_t results = group == __Group::PAIR ? 128 / sizeof(T) : group == __Group::BLOCK ? 8 : 2 - is_single;
    // Repeats that the last would overwrite are skipped. In counter mode that moves the source but leaves their number,
    // and then all results but those of pairs follow one another.
    const bool overwrites = dst_stride == 0 && times > 0;
    const uint32_t skipped = overwrites ? times - 1 : 0;
    if (overwrites && group != __Group::PAIR) dst_stride = 1;
    const __Strided<T> source{src + skipped * repeat_stride * (32 / sizeof(T)), block_stride, repeat_stride};
    // Unlike arithmetic, these leave their bits in the vector mask in counter mode too.
    if constexpr (sets && std::is_pointer_v<Mask>) SetVectorMask<T>(given[1], given[0]);
    __Repeats<T, sets> repeats(__lanes_or_bits(given), times - skipped);
    __VEC_SCOPE__ {
        Reg::RegTensor<T> x;
        Reg::RegTensor<D> result;
        for (uint16_t i = 0; i < repeats.times; ++i) {
            Reg::MaskReg mask = repeats.next();
            __ubuf__ D* target = dst + (int64_t)i * dst_stride * results;
            __after_accesses();
            source.load(x, i, mask);
            if constexpr (group == __Group::PAIR) {
                Reg::PairReduceSum(result, x, mask);
                mask = Reg::CreateMask<T, Reg::MaskPattern::H>();
                Reg::StoreAlign(target, result, mask);
            } else if constexpr (group == __Group::BLOCK) {
                Reg::ReduceDataBlock<kind>(result, x, mask);
                Reg::Store(target, result, results);
            } else {
                Reg::Reduce<kind>(result, x, mask);
                if (only_index || order == ReduceOrder::ORDER_INDEX_VALUE) __index_first(result, !only_index);
                Reg::Store(target, result, results);
            }
        }
    }
}

//: ReducePairElem
template <ReduceType kind, typename T, typename U, bool sets = true, typename Mask>
void ReducePairElem(const LocalTensor<T>& dst, const LocalTensor<U>& src, Mask mask, int32_t times,
    int32_t dst_stride, int32_t block_stride, int32_t repeat_stride) {
    static_assert(kind == ReduceType::SUM, "`ReducePairElem` takes only `SUM`");
    static_assert(std::is_same_v<PrimT<T>, PrimT<U>> && SupportType<PrimT<T>, half, float>(),
        "`ReducePairElem` and `PairReduceSum` take two tensors of half, or two of float");
    __reduce_groups<kind, __Group::PAIR, sets>(
        dst.__bound, src.__bound, mask, times, dst_stride, block_stride, repeat_stride);
}

//: ReduceDataBlock
template <ReduceType kind, typename T, typename U, bool sets = true, typename Mask>
void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<U>& src, Mask mask, int32_t times,
    int32_t dst_stride, int32_t block_stride, int32_t repeat_stride) {
    static_assert(std::is_same_v<PrimT<T>, PrimT<U>> && SupportType<PrimT<T>, half, float>(),
        "`ReduceDataBlock` and `BlockReduce*` take two tensors of half, or two of float");
    __reduce_groups<kind, __Group::BLOCK, sets>(
        dst.__bound, src.__bound, mask, times, dst_stride, block_stride, repeat_stride);
}

//: ReduceRepeat
template <ReduceType kind, typename T, typename U, bool sets = true, typename Mask>
void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, Mask mask, int32_t times, int32_t dst_stride,
    int32_t block_stride, int32_t repeat_stride, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {
    using Source = PrimT<U>;
    constexpr bool is_sum = kind == ReduceType::SUM, widens = is_sum && SupportType<Source, int16_t, uint16_t>();
    using Result = std::conditional_t<widens, std::conditional_t<std::is_signed_v<Source>, int32_t, uint32_t>, Source>;
    static_assert(SupportType<Source, int16_t, uint16_t, int32_t, uint32_t, half, float>(),
        "`ReduceRepeat` and `WholeReduce*` take integers of 16 or 32 bits, half or float");
    static_assert(std::is_same_v<PrimT<T>, Result>,
        "`ReduceRepeat` and `WholeReduce*` give the source's type, but 32 bits for a sum of 16-bit integers");
    __reduce_groups<kind, __Group::REPEAT, sets>(dst.__bound, src.__bound, mask, times, dst_stride, block_stride,
        repeat_stride, is_sum ? ReduceOrder::ORDER_ONLY_VALUE : order);
}

// The older names. Some take the repeats before the mask.

//: PairReduceSum
template <typename T, bool sets = true, typename Mask>
void PairReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t times, Mask mask,
    int32_t dst_stride, int32_t block_stride, int32_t repeat_stride) {
    ReducePairElem<ReduceType::SUM, T, T, sets>(dst, src, mask, times, dst_stride, block_stride, repeat_stride);
}

//* BlockReduceSum BlockReduceMax BlockReduceMin
template <typename T, bool sets = true, typename Mask>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t times, Mask mask, int32_t dst_stride,
    int32_t block_stride, int32_t repeat_stride) {
    ReduceDataBlock<__reduction_in("$"), T, T, sets>(dst, src, mask, times, dst_stride, block_stride, repeat_stride);
}

//* WholeReduceMax WholeReduceMin
template <typename T, bool sets = true, typename Mask>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& src, Mask mask, int32_t times, int32_t dst_stride,
    int32_t block_stride, int32_t repeat_stride, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {
    ReduceRepeat<__reduction_in("$"), T, T, sets>(
        dst, src, mask, times, dst_stride, block_stride, repeat_stride, order);
}

//: WholeReduceSum
template <typename T, bool sets = true, typename U = T, typename Mask>
void WholeReduceSum(const LocalTensor<U>& dst, const LocalTensor<T>& src, Mask mask, int32_t times,
    int32_t dst_stride, int32_t block_stride, int32_t repeat_stride) {
    ReduceRepeat<ReduceType::SUM, U, T, sets>(dst, src, mask, times, dst_stride, block_stride, repeat_stride);
}

//: RepeatReduceSum
// Its fifth argument, a block stride for the destination, has no use.
template <typename T, bool sets = true, typename U = T>
void RepeatReduceSum(const LocalTensor<U>& dst, const LocalTensor<T>& src, int32_t times, int32_t mask, int32_t,
    int32_t block_stride, int32_t dst_stride, int32_t repeat_stride) {
    ReduceRepeat<ReduceType::SUM, U, T, sets>(dst, src, mask, times, dst_stride, block_stride, repeat_stride);
}
