//:: AscendC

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
    // The buffer that it lies in. The low 20 bits are one more than the address of its end, or 0 if it is an input.
    // Those above are its mutex, counted from 1, if it is from a queue.
    uint32_t __home = 0;
    // A tensor counts 4-bit elements one by one, and a pointer by pairs.
    static constexpr uint32_t __packed = SupportType<T, int4x2_t, fp4x2_e2m1_t, fp4x2_e1m2_t>() ? 2 : 1;

    LocalTensor() {}
    LocalTensor(__ubuf__ T* start, uint32_t bytes, uint32_t home) : __bound(start), __bytes(bytes), __home(home) {}
    LocalTensor(const TPosition position, uint32_t address, uint32_t count)
        : __bound((__ubuf__ T*)address), __bytes(count / __packed * sizeof(T)),
          __home((address + __bytes + 31 & ~31) + 1) {
        __declare(position, address, (uint64_t)count / __packed * sizeof(T));
    }

    uint64_t GetPhyAddr() const { return (uint64_t)__bound; }
    // Of the 4-bit types, only the integers are counted one by one here.
    uint64_t GetPhyAddr(uint32_t offset) const {
        return (uint64_t)(__bound + (std::is_same_v<T, int4x2_t> ? offset / 2 : offset));
    }
    LocalTensor operator[](uint32_t offset) const {
        // The address has 32 bits, so a negative offset steps back.
        const int32_t step = offset / __packed * sizeof(T);
        return {(__ubuf__ T*)((uint64_t)__bound + step), __bytes - step, __home};
    }
    template <typename U> LocalTensor<U> ReinterpretCast() const {
        return {(__ubuf__ U*)__bound, (uint32_t)(__bytes / sizeof(T) * sizeof(T)), __home};
    }
    uint32_t GetSize() const { return __bytes / sizeof(T) * __packed; }
    void SetSize(uint32_t count) { __bytes = count / __packed * sizeof(T); }

    template <typename U = T> std::enable_if_t<LocalTensor<U>::__packed == 1, T> GetValue(uint32_t index) const {
        return __bound[index];
    }
    template <typename U> std::enable_if_t<__packed == 1 && sizeof(U)> SetValue(uint32_t index, U value) const {
        __bound[index] = (T)value;
    }
    __ubuf__ T& operator()(uint32_t index) const { return __bound[std::is_same_v<T, int4x2_t> ? index / 2 : index]; }

    __Formula<T, '+'> operator+(const LocalTensor& other) const { return {*this, other}; }
    __Formula<T, '-'> operator-(const LocalTensor& other) const { return {*this, other}; }
    __Formula<T, '*'> operator*(const LocalTensor& other) const { return {*this, other}; }
    __Formula<T, '/'> operator/(const LocalTensor& other) const { return {*this, other}; }
    __Formula<T, '&'> operator&(const LocalTensor& other) const { return {*this, other}; }
    __Formula<T, '|'> operator|(const LocalTensor& other) const { return {*this, other}; }
    __Comparison<T> operator<(const LocalTensor& other) const { return {*this, other, CMPMODE::LT}; }
    __Comparison<T> operator>(const LocalTensor& other) const { return {*this, other, CMPMODE::GT}; }
    __Comparison<T> operator<=(const LocalTensor& other) const { return {*this, other, CMPMODE::LE}; }
    __Comparison<T> operator>=(const LocalTensor& other) const { return {*this, other, CMPMODE::GE}; }
    __Comparison<T> operator==(const LocalTensor& other) const { return {*this, other, CMPMODE::EQ}; }
    __Comparison<T> operator!=(const LocalTensor& other) const { return {*this, other, CMPMODE::NE}; }
    template <char sign> void operator=(const __Formula<T, sign>& formula) { formula.store(*this); }
    template <typename U> void operator=(const __Comparison<U>& comparison) { comparison.store(*this); }
};

//: CacheMode CacheRwMode
enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode { READ = 1, WRITE, RW };

//: GlobalTensor
template <typename T>
struct GlobalTensor {
    using PrimType = T;
    __gm__ T* __bound;
    // The top bit stands for half a byte more.
    uint64_t __bytes;
    static constexpr uint32_t __packed = LocalTensor<T>::__packed;

    void SetGlobalBuffer(__gm__ T* start) { __bound = start; }
    void SetGlobalBuffer(__gm__ T* start, uint64_t count) {
        __bound = start;
        __bytes = __packed == 2 ? count >> 1 | count << 63 : count * sizeof(T);
    }
    const __gm__ T* GetPhyAddr() const { return __bound; }
    __gm__ T* GetPhyAddr(uint64_t offset) const { return __bound + offset / __packed; }
    GlobalTensor operator[](uint64_t offset) const {
        return {__bound + offset / __packed, __bytes};
    }
    template <typename U> GlobalTensor<U> ReinterpretCast() const {
        constexpr bool drops_half = __packed > GlobalTensor<U>::__packed;
        return {(__gm__ U*)__bound, drops_half ? __bytes << 1 >> 1 : __bytes / sizeof(T) * sizeof(T)};
    }
    uint64_t GetSize() const { return __packed == 2 ? __bytes << 1 | __bytes >> 63 : __bytes / sizeof(T); }
    template <CacheRwMode = CacheRwMode::RW> void SetL2CacheHint(CacheMode) const {}

    template <typename U = T> std::enable_if_t<LocalTensor<U>::__packed == 1, T> GetValue(uint64_t index) const {
        return __bound[index];
    }
    template <typename U> std::enable_if_t<__packed == 1 && sizeof(U)> SetValue(uint64_t index, U value) const {
        __bound[index] = (T)value;
    }
    __gm__ T& operator()(uint64_t index) const { return __bound[index]; }
};

//: Hardware
enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

//: LocalMemAllocator
template <Hardware memory = Hardware::UB>
struct LocalMemAllocator {
    static constexpr TPosition __position = memory == Hardware::UB ? TPosition::VECCALC : TPosition::A1;
    uint32_t __end = 0;

    uint32_t GetCurAddr() const { return __end; }
    template <TPosition position, typename T> LocalTensor<T> Alloc(uint32_t count) {
        LocalTensor<T> tensor(position, __end, count);
        __end += tensor.__bytes;
        return tensor;
    }
    template <TPosition position, typename T, uint32_t count> LocalTensor<T> Alloc() {
        return Alloc<position, T>(count);
    }
    template <typename T> LocalTensor<T> Alloc(uint32_t count) { return Alloc<__position, T>(count); }
    template <typename T, uint32_t count> LocalTensor<T> Alloc() { return Alloc<__position, T>(count); }
};
