//:: AscendC

//: GetBitCount ScalarGetCountOfValue
template <int bit> constexpr int64_t GetBitCount(uint64_t word) {
    static_assert(bit == 0 || bit == 1, "a bit is 0 or 1");
    return bit ? bcnt1(word) : bcnt0(word);
}
template <int bit> constexpr int64_t ScalarGetCountOfValue(uint64_t word) { return GetBitCount<bit>(word); }

//: GetSFFValue ScalarGetSFFValue
template <int bit> constexpr int64_t GetSFFValue(uint64_t word) {
    static_assert(bit == 0 || bit == 1, "a bit is 0 or 1");
    return bit ? sff1(word) : sff0(word);
}
template <int bit> constexpr int64_t ScalarGetSFFValue(uint64_t word) { return GetSFFValue<bit>(word); }

//: CountLeadingZero ScalarCountLeadingZero
constexpr int64_t CountLeadingZero(uint64_t word) { return clz(word); }
constexpr int64_t ScalarCountLeadingZero(uint64_t word) { return clz(word); }

//: CountBitsCntSameAsSignBit
// The sign itself is not counted, and a word of equal bits gives -1.
constexpr int64_t CountBitsCntSameAsSignBit(int64_t word) {
    return word == 0 || word == -1 ? -1 : clz(word ^ word >> 63) - 1;
}

//: GetUintDivMagicAndShift
// Granlund and Montgomery: for N bits, magic = 2^N * (2^shift - divisor) / divisor + 1.
template <typename T>
void GetUintDivMagicAndShift(T& magic, T& shift, T divisor) {
    static_assert(SupportType<T, uint32_t, uint64_t>(), "this needs uint32_t or uint64_t");
    shift = 64 - clz(divisor - 1ul);
    uint64_t rest = (shift < 64 ? 1ul << shift : 0) - divisor;
    if constexpr (sizeof(T) == 4) {
        magic = (rest << 32) / divisor + 1;
    } else {
        uint64_t quotient = rest / divisor;
        for (int round = 0; round < 64; ++round) {
            bool fits = rest >= divisor - rest;
            rest = 2 * rest - (fits ? divisor : 0);
            quotient = 2 * quotient + fits;
        }
        magic = quotient + 1;
    }
}
