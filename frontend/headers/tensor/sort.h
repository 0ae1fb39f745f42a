// Sorting and merging. A record has 8 bytes: a score, with a half in the low 16 bits of its word, and then an index.
// The greatest score comes first, and equal ones keep their order.

//:: AscendC

//: MrgSort4Info
struct MrgSort4Info {
    uint16_t elementLengths[4] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint8_t repeatTimes = 1;
    MrgSort4Info() {}
    MrgSort4Info(const uint16_t lengths[4], bool suspends, uint16_t valid, uint16_t times)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]}, ifExhaustedSuspension(suspends),
          validBit(valid), repeatTimes(times) {}
};

//: MrgSortSrcList
template <typename T>
struct MrgSortSrcList {
    LocalTensor<T> src1, src2, src3, src4;
    MrgSortSrcList() {}
    MrgSortSrcList(const LocalTensor<T>& a, const LocalTensor<T>& b, const LocalTensor<T>& c, const LocalTensor<T>& d)
        : src1(a), src2(b), src3(c), src4(d) {}
};

//: singleSortElementCountArch3510 regionProposalDataSize
constexpr uint32_t singleSortElementCountArch3510 = 32, regionProposalDataSize = 8;

//* GetSortOffset GetSortLen
template <typename T> uint32_t $(uint32_t count) { return count * (std::is_same_v<PrimT<T>, half> ? 4 : 2); }

//: __Score
// A score's key is an integer in the same order. Both zeros have one key, and every NaN has the greatest.
template <typename T>
struct __Score {
    static_assert(SupportType<T, half, float>(), "sorting and merging take half or float");
    static constexpr int32_t size_bits = sizeof(T) == 2 ? 0x7FFF : 0x7FFFFFFF;
    static constexpr int32_t nan = (sizeof(T) == 2 ? 0x7C00 : 0x7F800000) + 1;

    static int64_t key(uint64_t record) {
        const int64_t size = record & size_bits, sign = -(int64_t)(record >> (8 * sizeof(T) - 1) & 1);
        return size >= nan ? nan : (size ^ sign) - sign;
    }
    static void keys(Reg::RegTensor<int32_t>& key, Reg::RegTensor<int32_t>& scores, Reg::MaskReg& all) {
        Reg::RegTensor<int32_t> size, other;
        Reg::MaskReg holds;
        Reg::Duplicate(other, size_bits);
        Reg::And(size, scores, other, all);
        Reg::Neg(other, size, all);
        Reg::Compare<int32_t, CMPMODE::EQ>(holds, size, scores, all);
        Reg::Select(key, size, other, holds);
        Reg::Compares<int32_t, CMPMODE::GE>(holds, size, nan, all);
        Reg::Duplicate(other, nan);
        Reg::Select(key, other, key, holds);
    }
};

//: __sort_by_32
// A record's place is the number of those that go before it. Each record has two lanes, which count the even and the
// odd ones, and then carry its two words there. Meanwhile the keys lie where the records will.
template <typename T> void __sort_by_32(uint64_t dst, uint64_t scores, uint64_t indices, uint16_t times) {
    constexpr auto by_blocks = Reg::DataCopyMode::DATA_BLOCK_COPY;
    __VEC_SCOPE__ {
        Reg::MaskReg all = Reg::CreateMask<int32_t>(), holds;
        Reg::MaskReg half_of_all = Reg::CreateMask<int32_t, Reg::MaskPattern::H>();
        Reg::MaskReg score_lanes = Reg::CreateMask<T, Reg::MaskPattern::VL32>();
        Reg::RegTensor<int32_t> one, parity, edge, score, index, key, below, place, even, odd, unused;
        Reg::Duplicate(one, 1);
        Reg::Arange(edge, 0);
        Reg::And(parity, edge, one, all);
        Reg::ShiftRights(edge, edge, (int16_t)1, all);
        Reg::Sub(edge, edge, parity, all);
        for (uint16_t i = 0; i < times; ++i) {
            __ubuf__ int32_t* to = (__ubuf__ int32_t*)dst + 64 * i;
            __after_stores();
            Reg::LoadAlign<T, by_blocks>((Reg::RegTensor<T>&)score, (__ubuf__ T*)scores + 32 * i, 1, score_lanes);
            Reg::LoadAlign<int32_t, by_blocks>(index, (__ubuf__ int32_t*)indices + 32 * i, 1, half_of_all);
            if constexpr (sizeof(T) == 2) {
                Reg::UnPack((Reg::RegTensor<uint32_t>&)score, (Reg::RegTensor<uint16_t>&)score);
            }
            __Score<T>::keys(key, score, all);
            Reg::LocalMemBar<Reg::MemType::VEC_LOAD, Reg::MemType::VEC_STORE>();
            Reg::StoreAlign(to, key, half_of_all);
            __after_stores();
            Reg::Interleave(key, unused, key, key);
            Reg::Sub(below, key, one, all);
            Reg::Duplicate(place, 0);
            for (uint16_t pair = 0; pair < 16; ++pair) {
                Reg::LoadAlign<int32_t, Reg::LoadDist::DIST_BRC_B32>(even, to + 2 * pair);
                Reg::LoadAlign<int32_t, Reg::LoadDist::DIST_BRC_B32>(odd, to + 2 * pair + 1);
                Reg::Interleave(even, unused, even, odd);
                // An earlier record also goes first if it is equal.
                Reg::Compares<int32_t, CMPMODE::GT>(holds, edge, 2 * pair, all);
                Reg::Select(odd, below, key, holds);
                Reg::Compare<int32_t, CMPMODE::GT>(holds, even, odd, all);
                Reg::Add(odd, place, one, all);
                Reg::Select(place, odd, place, holds);
            }
            Reg::DeInterleave(even, odd, place, place);
            Reg::Add(place, even, odd, all);
            Reg::Add(place, place, place, all);
            Reg::Interleave(place, unused, place, place);
            Reg::Add(place, place, parity, all);
            Reg::Interleave(score, unused, score, index);
            Reg::LocalMemBar<Reg::MemType::VEC_LOAD, Reg::MemType::VEC_STORE>();
            Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_STORE>();
            Reg::Scatter(to, score, (Reg::RegTensor<uint32_t>&)place, all);
        }
    }
}

//: __MergeList
// What is left of a sorted list. Its bid is the key of its first record, with its number as the tie-break.
template <typename T, int64_t number>
struct __MergeList {
    static constexpr int64_t none = INT64_MIN;
    int64_t at, end, bid = none;

    __MergeList(uint64_t start, uint32_t length) : at(start), end(start + 8ul * length) {
        if (length > 0) bid = 4 * __Score<T>::key(*(__ubuf__ uint64_t*)at) + 3 - number;
    }
    void follow(int64_t winner, int64_t next, int64_t next_bid) {
        at = winner == 3 - number ? next : at;
        bid = winner == 3 - number ? next_bid : bid;
    }
};

//: __Merged __merge
// How many records the last merge took from each list, in 16 bits each.
struct __Merged : __Variable<0> {};
// It takes `count` records, or with `suspends` only until a list ends. No branch depends on the scores.
template <typename T>
void __merge(uint64_t dst, const uint64_t (&starts)[4], const uint32_t (&lengths)[4], uint32_t count, bool suspends) {
    __MergeList<T, 0> a(starts[0], lengths[0]);
    __MergeList<T, 1> b(starts[1], lengths[1]);
    __MergeList<T, 2> c(starts[2], lengths[2]);
    __MergeList<T, 3> d(starts[3], lengths[3]);
    auto greater = [](int64_t x, int64_t y) { return x > y ? x : y; };
    for (uint32_t i = 0; i < count; ++i) {
        const int64_t winner = greater(greater(a.bid, b.bid), greater(c.bid, d.bid)) & 3;
        auto pick = [=](int64_t of_a, int64_t of_b, int64_t of_c, int64_t of_d) {
            const int64_t early = winner & 1 ? of_a : of_b, late = winner & 1 ? of_c : of_d;
            return winner & 2 ? early : late;
        };
        const int64_t at = pick(a.at, b.at, c.at, d.at), next = at + 8;
        const bool ends = next == pick(a.end, b.end, c.end, d.end);
        ((__ubuf__ uint64_t*)dst)[i] = *(__ubuf__ uint64_t*)at;
        const int64_t key = __Score<T>::key(*(__ubuf__ uint64_t*)(ends ? at : next));
        const int64_t bid = ends ? a.none : 4 * key + winner;
        a.follow(winner, next, bid), b.follow(winner, next, bid), c.follow(winner, next, bid);
        d.follow(winner, next, bid);
        if (suspends & ends) break;
    }
    __set<__Merged>((a.at - starts[0]) / 8 | (b.at - starts[1]) / 8 << 16 | (c.at - starts[2]) / 8 << 32 |
        (d.at - starts[3]) / 8 << 48);
}

//: __merge_repeats
template <typename T> void __merge_repeats(uint64_t dst, const uint64_t (&at)[4], const MrgSort4Info& p) {
    const uint32_t valid = p.validBit & 15;
    auto length = [&](uint32_t list) -> uint32_t { return p.elementLengths[list] * (valid >> list & 1); };
    const uint32_t a = length(0), b = length(1), c = length(2), d = length(3), all = a + b + c + d;
    const uint32_t filled = (a > 0) | (b > 0) << 1 | (c > 0) << 2 | (d > 0) << 3;
    const bool suspends = p.ifExhaustedSuspension, is_even = valid == 15 & a == b & a == c & a == d;
    const bool is_packed = at[1] - at[0] == 8 * a & at[2] - at[1] == 8 * a & at[3] - at[2] == 8 * a;
    __require<__Breach::unsupported>(p.repeatTimes <= 1 | is_even & is_packed & !suspends,
        "repeating `MrgSort` is not modelled but for four lists of one length, side by side, with no suspension");
    __require(dst % 32 == 0, "the destination of `MrgSort` starts at byte %lu, which is no multiple of 32", dst);
    for (uint32_t i = 0; i < p.repeatTimes; ++i) {
        const uint64_t skip = 8ul * all * i;
        __merge<T>(dst + skip, {at[0] + skip, at[1] + skip, at[2] + skip, at[3] + skip}, {a, b, c, d},
            suspends & filled != valid ? 0 : all, suspends);
    }
}

//: Sort32
template <typename T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
    int32_t times) {
    if constexpr (__is_cube()) return;
    __require((uint32_t)times <= 255, "a sort takes 0 to 255 repeats, not %d", times);
    __sort_by_32<PrimT<T>>(dst.GetPhyAddr(), scores.GetPhyAddr(), indices.GetPhyAddr(), times);
}

//: GetMrgSortResult
void GetMrgSortResult(uint16_t& a, uint16_t& b, uint16_t& c, uint16_t& d) {
    const uint64_t taken = __get<__Merged>();
    a = taken, b = taken >> 16, c = taken >> 32, d = taken >> 48;
}

//: MrgSort
template <typename T> void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists, const MrgSort4Info& p) {
    if constexpr (__is_cube()) return;
    __merge_repeats<PrimT<T>>(dst.GetPhyAddr(),
        {lists.src1.GetPhyAddr(), lists.src2.GetPhyAddr(), lists.src3.GetPhyAddr(), lists.src4.GetPhyAddr()}, p);
}
template <typename T, bool suspends = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists, const uint16_t lengths[4], uint32_t taken[4],
    uint16_t valid, int32_t times) {
    MrgSort(dst, lists, MrgSort4Info(lengths, suspends, valid, times));
    if constexpr (suspends) {
        uint16_t a, b, c, d;
        GetMrgSortResult(a, b, c, d);
        taken[0] = a, taken[1] = b, taken[2] = c, taken[3] = d;
    }
}

//: DoFullSort
// Merges the runs of 32 in `dst` by fours until one is left, which `spare` then holds too.
template <typename T>
void DoFullSort(const LocalTensor<T>& dst, const LocalTensor<T>&, const LocalTensor<uint32_t>&, LocalTensor<T>& spare,
    int32_t times) {
    if constexpr (__is_cube()) return;
    const int32_t all = 32 * times;
    for (int32_t run = 32;; run *= 4) {
        DataCopy(spare, dst, GetSortLen<T>(all));
        if (run >= all) break;
        for (int32_t start = 0; start < all; start += 4 * run) {
            auto at = [&](int32_t list) -> uint64_t { return spare.GetPhyAddr() + 8 * (start + list * run); };
            auto length = [&](int32_t list) -> uint32_t { return std::clamp(all - start - list * run, 0, run); };
            __merge<PrimT<T>>(dst.GetPhyAddr() + 8 * start, {at(0), at(1), at(2), at(3)},
                {length(0), length(1), length(2), length(3)}, std::min(all - start, 4 * run), false);
        }
    }
}

//: Sort
template <typename T, bool is_full>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
    LocalTensor<T>& spare, int32_t times) {
    Sort32(dst, scores, indices, times);
    if constexpr (is_full) DoFullSort(dst, scores, indices, spare, times);
}

//: Concat
// On this architecture scores are sorted as they are.
template <typename T> void Concat(LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>&, int32_t) {
    dst = src;
}

//: Extract
template <typename T>
void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices, const LocalTensor<T>& records,
    int32_t times) {
    constexpr auto form = sizeof(PrimT<T>) == 2 ? Reg::StoreDist::DIST_PACK_B32 : Reg::StoreDist::DIST_NORM_B32;
    __require(SupportType<PrimT<T>, half, float>(), "`Extract` takes half or float");
    const uint64_t to_scores = scores.GetPhyAddr(), to_indices = indices.GetPhyAddr(), from = records.GetPhyAddr();
    __VEC_SCOPE__ {
        Reg::MaskReg mask = Reg::CreateMask<uint32_t, Reg::MaskPattern::H>();
        Reg::RegTensor<uint32_t> score, index;
        for (uint16_t i = 0; i < (uint16_t)times; ++i) {
            Reg::LoadAlign(score, (__ubuf__ uint32_t*)from + 64 * i);
            Reg::DeInterleave(score, index, score, score);
            Reg::StoreAlign<uint32_t, form>((__ubuf__ uint32_t*)to_scores + 8 * sizeof(PrimT<T>) * i, score, mask);
            Reg::StoreAlign((__ubuf__ uint32_t*)to_indices + 32 * i, index, mask);
        }
    }
}

//* MrgSort4 RpSort16 ProposalConcat ProposalExtract
template <typename T, typename... Rest> void $(const LocalTensor<T>&, const Rest&...) {
    __require(false, "`$` is for the proposals of older architectures, and this one does not have it");
}

//:: ::

//: vbs
template <typename T> void vbs(__ubuf__ T* dst, __ubuf__ T* scores, __ubuf__ uint32_t* indices, uint64_t config) {
    AscendC::__sort_by_32<T>((uint64_t)dst, (uint64_t)scores, (uint64_t)indices, config >> 56);
}

//: vmrgsort4
template <typename T> void vmrgsort4(__ubuf__ T* dst, __ubuf__ T* lists[4], uint64_t lengths, uint64_t config) {
    const uint16_t each[4] = {(uint16_t)lengths, (uint16_t)(lengths >> 16), (uint16_t)(lengths >> 32),
        (uint16_t)(lengths >> 48)};
    AscendC::__merge_repeats<T>((uint64_t)dst,
        {(uint64_t)lists[0], (uint64_t)lists[1], (uint64_t)lists[2], (uint64_t)lists[3]},
        {each, (config >> 12 & 1) != 0, (uint16_t)(config >> 8 & 15), (uint8_t)config});
}

//: get_vms4_sr
int64_t get_vms4_sr() { return AscendC::__get<AscendC::__Merged>(); }
