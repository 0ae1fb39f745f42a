// Reductions of a whole tensor to one element.

//:: AscendC

//: __fold
// Reduces the repeats lane by lane, and then the lanes. An extreme starts from the opposite finite one.
// The index is that of the element which last changed a lane, and goes up by `index_step` with each repeat.
// With `masks_result`, all repeats have one mask, and the lanes outside it take no part at all.
template <ReduceType kind, typename T, typename Repeats>
void __fold(__ubuf__ T* dst, __ubuf__ T* src, Repeats repeats, uint32_t stride, bool with_index, uint32_t index_step,
    bool masks_result = false) {
    using Value = std::conditional_t<sizeof(T) == 8, Reg::RegTensor<T, Reg::RegTraitNumTwo>, Reg::RegTensor<T>>;
    using Index = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;
    constexpr T start = kind == ReduceType::SUM ? (T)0
        : kind == ReduceType::MAX ? std::numeric_limits<T>::lowest() : std::numeric_limits<T>::max();
    __VEC_SCOPE__ {
        Value kept, x;
        // Indices count from 1 until they are stored.
        Reg::RegTensor<Index> indices, next;
        Reg::MaskReg all = Reg::CreateMask<Index>(), picked;
        Reg::Duplicate(kept, start);
        Reg::Arange((Reg::RegTensor<std::make_signed_t<Index>>&)next, 1);
        indices = next;
        Reg::MaskReg counted = all;
        if (masks_result) counted = Repeats(repeats).next();
        for (uint16_t i = 0; i < repeats.times; ++i) {
            Reg::MaskReg mask = repeats.next();
            Reg::LoadAlign(x, src + (int64_t)i * stride * (32 / sizeof(T)));
            if constexpr (kind == ReduceType::SUM) Reg::Add(x, kept, x, mask);
            else if constexpr (kind == ReduceType::MAX) Reg::Max(x, kept, x, mask);
            else Reg::Min(x, kept, x, mask);
            Reg::Select(x, x, kept, mask);
            if (with_index) {
                Reg::Compare<T, CMPMODE::NE>(picked, kept, x, all);
                Reg::Select(indices, next, indices, picked);
                Reg::Adds(next, next, (Index)index_step, all);
            }
            kept = x;
        }
        Reg::Reduce<kind>(x, kept, counted);
        Reg::MaskReg first = Reg::CreateMask<Index, Reg::MaskPattern::VL1>();
        __after_accesses();
        if constexpr (kind == ReduceType::SUM) Reg::StoreAlign(dst, x, first);
        else Reg::Store(dst, x, 1);
        if (with_index) {
            Reg::Duplicate(x, x, all);
            Reg::Compare<T, CMPMODE::EQ>(picked, kept, x, counted);
            Reg::Compares<Index, CMPMODE::NE>(picked, indices, 0, picked);
            Reg::ReduceMin(indices, indices, picked);
            Reg::Duplicate(next, 1);
            Reg::Sub(indices, indices, next, first);
            Reg::Store((__ubuf__ Index*)(dst + 1), indices, sizeof(T) / sizeof(Index));
        }
    }
}

//* ReduceMax ReduceMin
template <typename T>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>&, int32_t count,
    bool with_index = false) {
    using E = PrimT<T>;
    static_assert(SupportType<E, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t, half, float>(),
        "`$` takes integers of 16 bits or more, half or float");
    using Repeats = std::conditional_t<sizeof(E) == 8, __Countdown<E, Reg::RegTraitNumTwo>, __Countdown<E>>;
    constexpr uint32_t blocks = sizeof(E) == 8 ? 16 : 8;
    __fold<__reduction_in("$")>(
        dst.__bound, src.__bound, Repeats{(uint32_t)count}, blocks, with_index, blocks * 32 / sizeof(E));
}
template <typename T, typename Mask>
void $(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>&, Mask mask, int32_t times,
    int32_t stride, bool with_index = false) {
    using E = PrimT<T>;
    static_assert(SupportType<E, int16_t, uint16_t, int32_t, uint32_t, half, float>(),
        "`$` with a mask takes integers of 16 or 32 bits, half or float");
    // In counter mode an index counts the elements that were read, and else also those between the repeats.
    const bool counts = __is_counter_mode();
    const __Repeats<E, true> repeats(__lanes_or_bits(mask), times < 0 ? 0 : times);
    __fold<__reduction_in("$")>(
        dst.__bound, src.__bound, repeats, stride, with_index, (counts ? 8 : stride) * (32 / sizeof(E)), !counts);
}

//: __neighbour_sums
// Adds neighbouring lanes of `2^levels` registers, so many times over. Those are the first steps of the sum of each.
template <int levels> Reg::RegTensor<float> __neighbour_sums(__ubuf__ float* src) {
    Reg::RegTensor<float> even, odd;
    if constexpr (levels == 0) {
        Reg::LoadAlign(even, src);
    } else {
        even = __neighbour_sums<levels - 1>(src), odd = __neighbour_sums<levels - 1>(src + (32 << levels));
        Reg::DeInterleave(even, odd, even, odd);
        Reg::MaskReg all = Reg::CreateMask<float>();
        Reg::Add(even, even, odd, all);
    }
    return even;
}

//: __sum_each __sum_partials __sum_counted
// Stores the sum of each of `times` repeats, side by side.
template <typename T, typename Repeats>
void __sum_each(__ubuf__ T* dst, __ubuf__ T* src, Repeats repeats, uint16_t times, uint32_t stride) {
    Reg::RegTensor<T> x;
    for (uint16_t i = 0; i < times; ++i) {
        Reg::MaskReg mask = repeats.next();
        __after_accesses();
        Reg::LoadAlign(x, src + (int64_t)i * stride * (32 / sizeof(T)));
        Reg::ReduceSum(x, x, mask);
        Reg::Store(dst + i, x, 1);
    }
}

// Adds up what that left in the work tensor. If it fills several repeats, their sums go to its start.
template <typename T> void __sum_partials(__ubuf__ T* dst, __ubuf__ T* work, uint32_t count) {
    const __Countdown<T> partials{count};
    if (partials.times > 1) __sum_each(work, work, partials, partials.times, 8);
    __sum_each(dst, work, __Countdown<T>{partials.times > 1 ? partials.times : count}, 1, 8);
}

// Up to four repeats are added lane by lane, as (a + b) + (c + d), and need no work tensor.
template <typename T>
void __sum_counted(__ubuf__ T* dst, __ubuf__ T* src, __ubuf__ T* work, uint32_t count, uint32_t stride) {
    constexpr uint32_t lanes = 256 / sizeof(T);
    __VEC_SCOPE__ {
        __Countdown<T> repeats{count};
        if (count > 4 * lanes) {
            // Eight whole repeats at once take fewer shuffles, unless a sum would land on what is still to be read.
            uint16_t eights = 0;
            if constexpr (std::is_same_v<T, float>) {
                eights = (stride == 8) & ((work <= src) | (work >= src + count)) ? count / 512 : 0;
                for (uint16_t i = 0; i < eights; ++i) {
                    __after_accesses();
                    Reg::RegTensor<T> sums = __neighbour_sums<3>(src + i * 512);
                    Reg::MaskReg all = Reg::CreateMask<T>();
                    Reg::ReduceDataBlock<ReduceType::SUM>(sums, sums, all);
                    Reg::Store(work + i * 8, sums, 8);
                }
            }
            const __Countdown<T> rest{count - eights * 512};
            __sum_each(work + eights * 8, src + eights * 512, rest, rest.times, stride);
            __sum_partials(dst, work, repeats.times);
        } else {
            constexpr auto merging = Reg::MaskMergeMode::MERGING;
            const int64_t step = (int64_t)stride * (32 / sizeof(T));
            Reg::MaskReg of_a = repeats.next(), of_b = repeats.next(), of_c = repeats.next(), of_d = repeats.next();
            Reg::RegTensor<T> a, b, c, d;
            Reg::LoadAlign(a, src);
            if (count > lanes) {
                Reg::LoadAlign(b, src + step);
                Reg::Add<T, merging>(a, a, b, of_b);
            }
            if (count > 2 * lanes) {
                Reg::LoadAlign(c, src + 2 * step);
                if (count > 3 * lanes) {
                    Reg::LoadAlign(d, src + 3 * step);
                    Reg::Add<T, merging>(c, c, d, of_d);
                }
                Reg::Add<T, merging>(a, a, c, of_c);
            }
            Reg::ReduceSum(a, a, of_a);
            Reg::MaskReg first = Reg::CreateMask<T, Reg::MaskPattern::VL1>();
            // The vendor's store for two to four repeats is an aligned one.
            if (count > lanes) Reg::StoreAlign(dst, a, first);
            else Reg::Store(dst, a, 1);
        }
    }
}

//: __LastSum
// The bits of the last `ReduceSum` by count, for floats of each size.
template <size_t size> struct __LastSum : __Variable<0> {};

//: ReduceSum
template <typename T, bool = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work, int32_t count) {
    using E = PrimT<T>;
    static_assert(SupportType<E, int32_t, uint32_t, int64_t, uint64_t, half, float>(),
        "`ReduceSum` takes integers of 32 or 64 bits, half or float");
    if constexpr (sizeof(E) < 8) {
        __sum_counted(dst.__bound, src.__bound, work.__bound, count, 8);
    } else {
        const __Countdown<E, Reg::RegTraitNumTwo> pairs{(uint32_t)count};
        __fold<ReduceType::SUM>(dst.__bound, src.__bound, pairs, 16, false, 0);
    }
    if constexpr (SupportType<E, half, float>()) __set<__LastSum<sizeof(E)>>(*(__ubuf__ __Bits<E>*)dst.__bound);
}
template <typename T, typename Mask>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work, Mask mask,
    int32_t times, int32_t stride) {
    using E = PrimT<T>;
    static_assert(SupportType<E, int32_t, uint32_t, half, float>(),
        "`ReduceSum` with a mask takes integers of 32 bits, half or float");
    if (__is_counter_mode()) {
        if constexpr (std::is_pointer_v<Mask>) __sum_counted(dst.__bound, src.__bound, work.__bound, mask[0], stride);
        else __sum_counted(dst.__bound, src.__bound, work.__bound, (int32_t)mask, stride);
        return;
    }
    const __Repeats<E, true> repeats(__lanes_or_bits(mask), times);
    __VEC_SCOPE__ {
        // No repeats count as one.
        __sum_each(times > 1 ? work.__bound : dst.__bound, src.__bound, repeats, times > 1 ? times : 1, stride);
        if (times > 1) __sum_partials(dst.__bound, work.__bound, times);
    }
}

//* GetReduceRepeatSumSpr GetAccVal
template <typename T> T $() {
    using Sum = std::conditional_t<sizeof(T) == 2, half, float>;
    return GetScalarBitcodeValue<__Bits<Sum>, Sum>(__get<__LastSum<sizeof(Sum)>>());
}
int64_t $() {
    __unmodelled("`$` without a type, which reads the accumulator of older chips,");
    return 0;
}

//* GetReduceRepeatMaxMinSpr GetReduceMaxMinCount
template <typename T = void, typename... Results> void $(Results&...) {
    __unmodelled("`$`, which the vendor does not support on this architecture,");
}
