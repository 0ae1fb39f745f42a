//: __Rule
enum class __Rule { NO_FREE_BUFFER, EMPTY, FULL, FOREIGN, NOT_INITIALIZED, TOO_MANY_BUFFERS, SECOND_PIPE, TOO_LONG };

//: __Pool
// Buffers of one size that lie end to end.
struct __Pool {
    __ubuf__ void* __bound;
    uint32_t __bytes;
    uint32_t __count = 0;
    // Not null if the pool is an input, which is one buffer. A pointer's value is known even inside a loop.
    const void* __is_input = nullptr;
};

//: TQueBind TQue
template <TPosition from, TPosition to, int32_t depth, auto mask = 0>
struct TQueBind : __Pool {
    static constexpr TPosition __position = from == TPosition::GM ? to : from;
    // A bit for each buffer that is not free, and for each that the kernel holds.
    uint64_t __taken = 0, __held = 0;
    // Six bits for each buffer that waits, with the oldest lowest.
    uint64_t __waiting = 0;
    uint32_t __length = 0;

    void __clear() { __taken = __held = __waiting = __length = 0; }
    template <typename T> LocalTensor<T> __hold(uint64_t slot) {
        __held |= 1ul << slot;
        return {(__ubuf__ T*)((uint64_t)__bound + slot * __bytes), __bytes};
    }
    template <typename T> LocalTensor<T> __hold_input() {
        __lend<from, to>(__held);
        __held = 1;
        return {(__ubuf__ T*)__bound, __bytes};
    }
    uint64_t __release(uint64_t address) {
        __check<__Rule::NOT_INITIALIZED>(__count == 0);
        const uint64_t slot = (address - (uint64_t)__bound) / __bytes;
        __check<__Rule::FOREIGN>((slot >= __count) | !(__held >> (slot & 63) & 1));
        __held ^= 1ul << slot;
        return slot;
    }
    uint64_t __take_free() {
        __lend<from, to>(false);
        __check<__Rule::NOT_INITIALIZED>(__count == 0);
        const uint64_t slot = sff0(__taken);
        __check<__Rule::NO_FREE_BUFFER>(slot >= __count);
        __taken |= 1ul << slot;
        return slot;
    }
    uint64_t __take_oldest() {
        __check<__Rule::EMPTY>(__length == 0);
        const uint64_t slot = __waiting & 63;
        __waiting >>= 6;
        --__length;
        return slot;
    }

    template <typename T> LocalTensor<T> AllocTensor() {
        return __is_input ? __hold_input<T>() : __hold<T>(__take_free());
    }
    template <typename T> bool EnQue(const LocalTensor<T>& tensor) {
        if (__is_input) {
            __held = 0;
        } else if constexpr (depth == 0) {
            // With no depth, a tensor stays in the kernel's hands.
            __hold<T>(__release(tensor.GetPhyAddr()));
        } else {
            const uint64_t slot = __release(tensor.GetPhyAddr());
            __check_depth<depth>();
            __check<__Rule::FULL>(__length == depth);
            __waiting |= slot << 6 * __length++;
        }
        return true;
    }
    template <typename T> LocalTensor<T> DeQue() {
        return __is_input ? __hold_input<T>() : __hold<T>(__take_oldest());
    }
    template <typename T> void FreeTensor(const LocalTensor<T>& tensor) {
        if (__is_input) __held = 0;
        else __taken ^= 1ul << __release(tensor.GetPhyAddr());
    }

    template <typename T> void AllocTensor(LocalTensor<T>& tensor) { tensor = AllocTensor<T>(); }
    template <typename T> void DeQue(LocalTensor<T>& tensor) {
        if (__is_input || depth != 0) tensor = DeQue<T>();
        else EnQue(tensor);
    }
    template <TPosition, TPosition, typename T> LocalTensor<T> DeQue() { return DeQue<T>(); }
    template <TPosition, TPosition, typename T> bool EnQue(const LocalTensor<T>& tensor) { return EnQue(tensor); }
    void FreeAllEvent() const {}
};
template <TPosition position, int32_t depth, auto mask = 0>
struct TQue : TQueBind<position, position, depth, mask> {};

//: TBuf
template <TPosition position = TPosition::VECCALC>
struct TBuf : __Pool {
    template <typename T> LocalTensor<T> Get() const {
        __lend<position, position>(false);
        if (!__is_input) __check<__Rule::NOT_INITIALIZED>(__count == 0);
        return {(__ubuf__ T*)__bound, __bytes};
    }
    template <typename T> LocalTensor<T> Get(uint32_t count) const { return GetWithOffset<T>(count, 0); }
    template <typename T> LocalTensor<T> GetWithOffset(uint32_t count, uint32_t offset) const {
        LocalTensor<T> tensor = Get<uint8_t>()[offset].template ReinterpretCast<T>();
        const uint64_t end = offset + (uint64_t)count / LocalTensor<T>::__packed * sizeof(T);
        if (!__is_input) __check<__Rule::TOO_LONG>(end > __bytes);
        tensor.SetSize(count);
        return tensor;
    }
    template <typename T> LocalTensor<T> AllocTensor() const { return Get<T>(); }
    template <typename T> LocalTensor<T> DeQue() const { return Get<T>(); }
    template <typename T> void EnQue(const LocalTensor<T>&) const {}
    template <typename T> void FreeTensor(const LocalTensor<T>&) const {}
};
