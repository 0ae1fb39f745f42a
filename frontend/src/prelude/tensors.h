//: TPosition QuePosition
enum class TPosition : uint8_t {
    GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM, C2PIPE2GM,
    C2PIPE2LOCAL, MAX
};
using QuePosition = TPosition;

//: int4b_t
using int4b_t = int4x2_t;

//: LocalTensor
template <typename T>
struct LocalTensor {
    using PrimType = T;
    // As inputs, these two are the buffer that has the name of the object, and its size.
    __ubuf__ T* __bound;
    uint32_t __bytes;
    // A tensor counts 4-bit elements one by one, and a pointer by pairs.
    static constexpr uint32_t __packed = SupportType<T, int4x2_t, fp4x2_e2m1_t, fp4x2_e1m2_t>() ? 2 : 1;

    uint64_t GetPhyAddr() const { return (uint64_t)__bound; }
    uint64_t GetPhyAddr(uint32_t offset) const { return (uint64_t)(__bound + offset / __packed); }
    LocalTensor operator[](uint32_t offset) const {
        return {__bound + offset / __packed, (uint32_t)(__bytes - offset / __packed * sizeof(T))};
    }
    template <typename U> LocalTensor<U> ReinterpretCast() const { return {(__ubuf__ U*)__bound, __bytes}; }
    uint32_t GetSize() const { return __bytes / sizeof(T) * __packed; }
    void SetSize(uint32_t count) { __bytes = count / __packed * sizeof(T); }

    template <typename U = T> std::enable_if_t<LocalTensor<U>::__packed == 1, T> GetValue(uint32_t index) const {
        return __bound[index];
    }
    template <typename U> std::enable_if_t<__packed == 1 && sizeof(U)> SetValue(uint32_t index, U value) const {
        __bound[index] = (T)value;
    }
    __ubuf__ T& operator()(uint32_t index) const { return __bound[index]; }
};

//: Duplicate
template <typename T>
void Duplicate(const LocalTensor<T>& dst, const typename LocalTensor<T>::PrimType& value, int32_t count) {
    static_assert(LocalTensor<T>::__packed == 1, "this takes no 4-bit type");
    Reg::RegTensor<T> filled;
    Reg::Duplicate(filled, value);
    uint32_t left = std::max(count, 0);
    for (int32_t at = 0; at < count; at += VECTOR_REG_WIDTH / sizeof(T)) {
        Reg::MaskReg live = Reg::UpdateMask<T>(left);
        Reg::StoreAlign(dst.__bound + at, filled, live);
    }
}

//: TQueBind TQue
// A queue has the one buffer that is bound to it.
template <TPosition from, TPosition to, int32_t depth, auto mask = 0>
struct TQueBind {
    __ubuf__ void* __bound;
    uint32_t __bytes;
    bool __is_lent = false;

    template <typename T> LocalTensor<T> AllocTensor() {
        __lend<from, to>(__is_lent);
        __is_lent = true;
        return {(__ubuf__ T*)__bound, __bytes};
    }
    template <typename T> void AllocTensor(LocalTensor<T>& tensor) { tensor = AllocTensor<T>(); }
    template <typename T> LocalTensor<T> DeQue() { return AllocTensor<T>(); }
    template <typename T> void DeQue(LocalTensor<T>& tensor) { tensor = AllocTensor<T>(); }
    template <TPosition, TPosition, typename T> LocalTensor<T> DeQue() { return AllocTensor<T>(); }
    template <typename T> bool EnQue(const LocalTensor<T>&) {
        __is_lent = false;
        return true;
    }
    template <TPosition, TPosition, typename T> bool EnQue(const LocalTensor<T>& tensor) { return EnQue(tensor); }
    template <typename T> void FreeTensor(const LocalTensor<T>&) { __is_lent = false; }
};
template <TPosition position, int32_t depth, auto mask = 0>
struct TQue : TQueBind<position, position, depth, mask> {};

//: TBuf
template <TPosition position = TPosition::VECCALC>
struct TBuf {
    __ubuf__ void* __bound;
    uint32_t __bytes;

    template <typename T> LocalTensor<T> Get() const {
        __lend<position, position>(false);
        return {(__ubuf__ T*)__bound, __bytes};
    }
    template <typename T> LocalTensor<T> Get(uint32_t count) const { return GetWithOffset<T>(count, 0); }
    template <typename T> LocalTensor<T> GetWithOffset(uint32_t count, uint32_t offset) const {
        LocalTensor<T> tensor = Get<uint8_t>()[offset].template ReinterpretCast<T>();
        tensor.SetSize(count);
        return tensor;
    }
    template <typename T> LocalTensor<T> AllocTensor() const { return Get<T>(); }
    template <typename T> LocalTensor<T> DeQue() const { return Get<T>(); }
    template <typename T> void EnQue(const LocalTensor<T>&) const {}
    template <typename T> void FreeTensor(const LocalTensor<T>&) const {}
};
