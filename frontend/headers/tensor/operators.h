// What `x + y` and `x < y` give for tensors. Nothing is computed until that is assigned to a tensor.

//:: AscendC

//: __Formula
template <typename T, char sign>
struct __Formula {
    const LocalTensor<T>& a;
    const LocalTensor<T>& b;

    void store(const LocalTensor<T>& dst) const {
        // The vendor doubles this count for cores whose bitwise ops have only 16 bits, and does so on this one too.
        constexpr bool doubles = (sign == '&' || sign == '|') && SupportType<T, int32_t, uint32_t>();
        const int32_t count = dst.GetSize() * (doubles ? 2 : 1);
        if constexpr (sign == '+') Add(dst, a, b, count);
        else if constexpr (sign == '-') Sub(dst, a, b, count);
        else if constexpr (sign == '*') Mul(dst, a, b, count);
        else if constexpr (sign == '/') Div(dst, a, b, count);
        else if constexpr (sign == '&') And(dst, a, b, count);
        else Or(dst, a, b, count);
    }
};

//: __Comparison
template <typename T>
struct __Comparison {
    LocalTensor<T> a, b;
    CMPMODE relation;

    template <typename U> void store(const LocalTensor<U>& dst) const { Compare(dst, a, b, relation, a.GetSize()); }
};
