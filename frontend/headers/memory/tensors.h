//:: AscendC

//: int4b_t
using int4b_t = int4x2_t;

//: TBufHandle TTagType TBufState
// A handle points at nothing. Its bits are those of a tensor's `__home`.
using TBufHandle = __ubuf__ uint8_t*;
using TTagType = int32_t;
enum class TBufState : uint8_t { FREE, OCCUPIED, ENQUE, DEQUE };

//: TBuffAddr
struct TBuffAddr {
    uint32_t dataLen = 0, bufferAddr = 0;
    TBufHandle bufferHandle = nullptr;
    uint8_t logicPos = (uint8_t)TPosition::VECCALC;
};

//: __Address
// The fields of a `LocalTensor`, under the vendor's names.
struct __Address {
    uint64_t bufferAddr;
    uint32_t dataLen, __home;
    uint8_t logicPos;

    operator TBuffAddr() const { return {dataLen, (uint32_t)bufferAddr, (TBufHandle)(uint64_t)__home, logicPos}; }
};

//: __nibble __set_nibble
// Element `index` of 4-bit ones lies in this byte.
template <typename T> T __nibble(uint8_t byte, uint64_t index) {
    const uint8_t bits = byte >> index % 2 * 4 & 15;
    return *(const T*)&bits;
}
template <typename Byte, typename T> void __set_nibble(Byte* byte, uint64_t index, T value) {
    uint8_t bits;
    if constexpr (std::is_integral_v<T>) bits = value;
    else bits = __bits(value);
    *byte = *byte & 0xF0 >> index % 2 * 4 | (bits & 15) << index % 2 * 4;
}

//: LocalTensor
template <typename T>
struct LocalTensor {
    using PrimType = T;
    union {
        struct {
            // As inputs, these two are the buffer that has the name of the object, and its size.
            __ubuf__ T* __bound;
            uint32_t __bytes;
            // The buffer that it lies in. The low 20 bits are one more than the address of its end, or 0 if it is an
            // input. Those above are its mutex, counted from 1, if it is from a queue.
            uint32_t __home;
            // It is `GM` for an input.
            TPosition __position;
        };
        __Address address_;
    };
    __Shape shapeInfo_;
    // A tensor counts 4-bit elements one by one, and a pointer by pairs.
    static constexpr uint32_t __packed = SupportType<T, int4x2_t, fp4x2_e2m1_t, fp4x2_e1m2_t>() ? 2 : 1;

    LocalTensor() { __home = 0; }
    LocalTensor(__ubuf__ T* start, uint32_t bytes, uint32_t home, TPosition position = TPosition::VECCALC) {
        __bound = start;
        __bytes = bytes;
        __home = home;
        __position = position;
    }
    LocalTensor(const TPosition position, uint32_t address, uint32_t count) { __place(position, address, count); }
    void __place(const TPosition position, uint32_t address, uint64_t count) {
        // `atvoss` states sizes far beyond what it uses. Using more than UB has is still a fault.
        const uint64_t bytes = count / __packed * sizeof(T), end = (__has_reserved_ub() ? 248 : 256) * 1024;
        __declare(position, address, address < end ? std::min(bytes, end - address) : bytes);
        __bound = (__ubuf__ T*)address;
        __bytes = count / __packed * sizeof(T);
        __home = (address + __bytes + 31 & ~31) + 1;
        __position = position;
    }
    void InitBuffer(uint32_t address, uint32_t count) { __place(TPosition::VECCALC, address, count); }
    void SetAddr(const TBuffAddr& at) {
        __require<__Breach::unsupported>((uint8_t)(at.logicPos - (uint8_t)TPosition::VECIN) < 3 | at.logicPos == 0,
            "a buffer of the cube unit is not modelled");
        // With no handle, it may lie where nothing was allocated.
        if (at.bufferHandle == nullptr && at.logicPos != 0) __declare(TPosition::VECCALC, at.bufferAddr, at.dataLen);
        address_ = {at.bufferAddr, at.dataLen, (uint32_t)(uint64_t)at.bufferHandle, at.logicPos};
    }
    template <typename U> void SetAddrWithOffset(const LocalTensor<U>& other, uint32_t offset) {
        address_ = other.address_;
        address_.bufferAddr += (int32_t)(offset * sizeof(PrimT<U>));
    }
    TBufHandle GetBufferHandle() const { return (TBufHandle)(uint64_t)__home; }
    int32_t GetPosition() const { return (int32_t)(__position == TPosition::GM ? TPosition::VECCALC : __position); }

    uint64_t GetPhyAddr() const { return (uint64_t)__bound; }
    // Of the 4-bit types, only the integers are counted one by one here.
    uint64_t GetPhyAddr(uint32_t offset) const {
        return (uint64_t)(__bound + (std::is_same_v<T, int4x2_t> ? offset / 2 : offset));
    }
    LocalTensor operator[](uint32_t offset) const {
        // The address has 32 bits, so a negative offset steps back.
        const int32_t step = offset / __packed * sizeof(T);
        LocalTensor rest = *this;
        rest.__bound = (__ubuf__ T*)((uint64_t)__bound + step);
        rest.__bytes -= step;
        return rest;
    }
    template <typename U> LocalTensor<U> ReinterpretCast() const {
        using Element = typename LocalTensor<U>::PrimType;
        return LocalTensor<Element>((__ubuf__ Element*)__bound, __bytes / sizeof(T) * sizeof(T), __home, __position);
    }
    uint32_t GetSize() const { return __bytes / sizeof(T) * __packed; }
    void SetSize(uint32_t count) { __bytes = count / __packed * sizeof(T); }
    uint32_t GetLength() const { return __bytes; }
    void SetBufferLen(uint32_t bytes) { __bytes = bytes; }
    void SetShapeInfo(const ShapeInfo& info) { shapeInfo_ = info; }
    auto GetShapeInfo() const { return __shape_info(shapeInfo_); }

    void SetUserTag(TTagType tag) const {
        __require<__Breach::unsupported>(__home != 0 && __Tags::put(__home & 0xFFFFF, ~(uint32_t)tag),
            "a tag on an input, or on more than 16 buffers, is not modelled");
    }
    TTagType GetUserTag() const {
        __require<__Breach::unsupported>(__home != 0, "the tag of an input is not modelled");
        return ~__Tags::find(__home & 0xFFFFF);
    }

    // Here too, 4-bit floats are read by pairs.
    T GetValue(uint32_t index) const {
        if constexpr (std::is_same_v<T, int4x2_t>) return __nibble<T>(((__ubuf__ uint8_t*)__bound)[index / 2], index);
        else return __bound[index];
    }
    template <typename U> void SetValue(uint32_t index, U value) const {
        if constexpr (__packed == 2) __set_nibble((__ubuf__ uint8_t*)__bound + index / 2, index, value);
        else __bound[index] = (T)value;
    }
    __ubuf__ T& operator()(uint32_t index) const { return __bound[std::is_same_v<T, int4x2_t> ? index / 2 : index]; }

    // An operator does its work when its result is assigned to a tensor.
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
template <typename T, TPosition position, typename Arrangement>
struct LocalTensor<TensorTrait<T, position, Arrangement>>
    : __WithTrait<LocalTensor<T>, TensorTrait<T, position, Arrangement>> {
    using __Base = __WithTrait<LocalTensor<T>, TensorTrait<T, position, Arrangement>>;

    LocalTensor() {}
    LocalTensor(const LocalTensor<T>& plain) : __Base(plain) {}
    LocalTensor(uint32_t address) : __Base({position, address, (uint32_t)Arrangement::size}) {
        static_assert(Arrangement::size * sizeof(T) % 32 == 0, "this tensor must be whole blocks of 32 bytes");
    }
    // The layout gives it a size, and is not kept.
    template <typename Sizes, typename Steps>
    LocalTensor(uint32_t address, const Layout<Sizes, Steps>& layout) : __Base({position, address, layout.GetSize()}) {}
    LocalTensor operator[](uint32_t offset) const {
        LocalTensor rest = LocalTensor<T>::operator[](offset);
        rest.__trait = this->__trait;
        return rest;
    }
};

//: CacheMode CacheRwMode
enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode { READ = 1, WRITE, RW };

//: GlobalTensor
template <typename T>
struct GlobalTensor {
    using PrimType = T;
    // The vendor's two differ by a hint for the cache.
    union { __gm__ T *__bound, *address_, *oriAddress_; };
    // The top bit stands for half a byte more.
    uint64_t __bytes;
    __Shape shapeInfo_;
    static constexpr uint32_t __packed = LocalTensor<T>::__packed;

    GlobalTensor() {}
    GlobalTensor(__gm__ T* start, uint64_t bytes) : __bound(start), __bytes(bytes) {}
    void SetGlobalBuffer(__gm__ T* start) { __bound = start; }
    void SetGlobalBuffer(__gm__ T* start, uint64_t count) {
        __bound = start;
        __bytes = __packed == 2 ? count >> 1 | count << 63 : count * sizeof(T);
    }
    void SetAddr(uint64_t offset) { __bound += std::is_same_v<T, int4x2_t> ? offset / 2 : offset; }
    const __gm__ T* GetPhyAddr() const { return __bound; }
    __gm__ T* GetPhyAddr(uint64_t offset) const { return __bound + offset / __packed; }
    GlobalTensor operator[](uint64_t offset) const {
        GlobalTensor rest = *this;
        rest.__bound += offset / __packed;
        return rest;
    }
    template <typename U> GlobalTensor<U> ReinterpretCast() const {
        constexpr bool drops_half = __packed > GlobalTensor<U>::__packed;
        GlobalTensor<U> cast((__gm__ U*)__bound, drops_half ? __bytes << 1 >> 1 : __bytes / sizeof(T) * sizeof(T));
        cast.shapeInfo_ = shapeInfo_;
        return cast;
    }
    uint64_t GetSize() const { return __packed == 2 ? __bytes << 1 | __bytes >> 63 : __bytes / sizeof(T); }
    template <CacheRwMode = CacheRwMode::RW> void SetL2CacheHint(CacheMode) const {}
    void SetShapeInfo(const ShapeInfo& info) { shapeInfo_ = info; }
    auto GetShapeInfo() const { return __shape_info(shapeInfo_); }

    T GetValue(uint64_t index) const {
        if constexpr (__packed == 2) return __nibble<T>(((__gm__ uint8_t*)__bound)[index / 2], index);
        else return __bound[index];
    }
    template <typename U = T> void SetValue(uint64_t index, U value) const {
        if constexpr (__packed == 2) __set_nibble((__gm__ uint8_t*)__bound + index / 2, index, value);
        else __bound[index] = (T)value;
    }
    __gm__ T& operator()(uint64_t index) const { return __bound[index]; }
};
template <typename T, TPosition position, typename Arrangement>
struct GlobalTensor<TensorTrait<T, position, Arrangement>>
    : __WithTrait<GlobalTensor<T>, TensorTrait<T, position, Arrangement>> {
    GlobalTensor operator[](uint64_t offset) const {
        GlobalTensor rest = *this;
        rest.__bound += offset / this->__packed;
        return rest;
    }
};

//: LocalMemAllocator
template <Hardware memory = Hardware::UB>
struct LocalMemAllocator {
    static constexpr TPosition __position = memory == Hardware::UB ? TPosition::VECCALC : TPosition::A1;
    uint32_t __end = 0;

    uint32_t GetCurAddr() const { return __end; }
    template <typename T> LocalTensor<T> __pass(const LocalTensor<T>& tensor) {
        // What is allocated must fit whole.
        __declare(__position, __end, tensor.__bytes);
        __end += tensor.__bytes;
        return tensor;
    }
    template <TPosition position, typename T> LocalTensor<T> Alloc(uint32_t count) {
        return __pass(LocalTensor<T>(position, __end, count));
    }
    template <TPosition position, typename T, uint32_t count> LocalTensor<T> Alloc() {
        return Alloc<position, T>(count);
    }
    template <typename T> LocalTensor<T> Alloc(uint32_t count) { return Alloc<__position, T>(count); }
    template <typename T, uint32_t count> LocalTensor<T> Alloc() { return Alloc<__position, T>(count); }
    template <typename Trait> LocalTensor<Trait> Alloc() { return __pass(LocalTensor<Trait>(__end)); }
    template <typename Trait, typename Sizes, typename Steps>
    LocalTensor<Trait> Alloc(const Layout<Sizes, Steps>& layout) { return __pass(LocalTensor<Trait>(__end, layout)); }
};
