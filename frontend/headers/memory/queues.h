//:: AscendC

//: __Rule
enum class __Rule { no_free_buffer, empty, full, foreign, not_initialized, too_long };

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
    // The mutex of its first buffer, counted from 1, and the slot at which the search for a free one starts.
    uint32_t __first = 0, __next = 0;
    // A bit for each buffer that is not free, and for each that the kernel holds.
    uint64_t __taken = 0, __held = 0;
    // Six bits for each buffer that waits, with the oldest lowest.
    uint64_t __waiting = 0;
    uint32_t __length = 0;

    void __start(uint32_t first) {
        __first = first;
        __taken = __held = __waiting = __length = __next = 0;
    }
    template <typename T> LocalTensor<T> __hold(uint64_t slot) {
        __held |= 1ul << slot;
        const uint64_t start = (uint64_t)__bound + slot * __bytes;
        return {(__ubuf__ T*)start, __bytes, (uint32_t)(__first + slot << 20 | start + __bytes + 1)};
    }
    template <typename T> LocalTensor<T> __hold_input() {
        __lend<from, to>(__held);
        __held = 1;
        return {(__ubuf__ T*)__bound, __bytes, 0};
    }
    uint64_t __release(uint32_t home) {
        __check(__Rule::not_initialized, __count == 0);
        const uint64_t slot = (home >> 20) - __first;
        __check(__Rule::foreign, (slot >= __count) | !(__held >> (slot & 63) & 1));
        __held ^= 1ul << slot;
        return slot;
    }
    uint64_t __take_free() {
        __lend<from, to>(false);
        __check(__Rule::not_initialized, __count == 0);
        if (__count == 1) {
            __check(__Rule::no_free_buffer, __taken != 0);
            __taken = 1;
            return 0;
        }
        // The buffers go round in turn, and those in use are passed over.
        const uint64_t ahead = (__taken | __taken << __count) >> __next;
        const uint64_t passed = __count == 2 ? (ahead & 1) + ((ahead & 3) == 3) : sff0(ahead), turn = __next + passed;
        __check(__Rule::no_free_buffer, passed >= __count);
        const uint64_t slot = turn < __count ? turn : turn - __count;
        __next = slot + 1;
        __taken |= 1ul << slot;
        return slot;
    }
    uint64_t __take_oldest() {
        __check(__Rule::empty, __length == 0);
        const uint64_t slot = __waiting & 63;
        __waiting >>= 6;
        --__length;
        return slot;
    }

    template <typename T> LocalTensor<T> AllocTensor() {
        static_assert(depth != 0, "a queue of depth 0 needs `AllocTensor(tensor)`");
        return __is_input ? __hold_input<T>() : __hold<T>(__take_free());
    }
    template <typename T> bool EnQue(const LocalTensor<T>& tensor) {
        if (__is_input) {
            __held = 0;
        } else if constexpr (depth == 0) {
            // With no depth, a tensor stays in the kernel's hands.
            __hold<T>(__release(tensor.__home));
        } else {
            const uint64_t slot = __release(tensor.__home);
            __check_depth<depth>();
            __check(__Rule::full, __length == depth);
            __waiting |= slot << 6 * __length++;
        }
        return true;
    }
    template <typename T> LocalTensor<T> DeQue() {
        static_assert(depth != 0, "a queue of depth 0 needs `DeQue(tensor)`");
        return __is_input ? __hold_input<T>() : __hold<T>(__take_oldest());
    }
    template <typename T> void FreeTensor(const LocalTensor<T>& tensor) {
        if (__is_input) __held = 0;
        else __taken ^= 1ul << __release(tensor.__home);
    }

    template <typename T> void AllocTensor(LocalTensor<T>& tensor) {
        static_assert(depth == 0, "`AllocTensor(tensor)` needs a queue of depth 0");
        tensor = __is_input ? __hold_input<T>() : __hold<T>(__take_free());
    }
    template <typename T> void DeQue(LocalTensor<T>& tensor) {
        static_assert(depth == 0, "`DeQue(tensor)` needs a queue of depth 0");
        if (__is_input) tensor = __hold_input<T>();
        else EnQue(tensor);
    }
    template <TPosition source, TPosition target> static void __check_route() {
        constexpr auto gm = TPosition::GM, low = TPosition::VECIN, high = TPosition::VECCALC;
        static_assert(depth != 0, "a queue of depth 0 takes no positions here");
        static_assert((source == gm ? target != gm : low <= source && source <= high) &&
            (target == gm || low <= target && target <= high), "one position must be in UB, and the other in UB or GM");
    }
    template <TPosition source, TPosition target, typename T> LocalTensor<T> DeQue() {
        __check_route<source, target>();
        return DeQue<T>();
    }
    template <TPosition source, TPosition target, typename T> bool EnQue(const LocalTensor<T>& tensor) {
        __check_route<source, target>();
        return EnQue(tensor);
    }
    void FreeAllEvent() const { static_assert(depth != 0, "a queue of depth 0 has no events to free"); }
};
template <TPosition position, int32_t depth, auto mask = 0>
struct TQue : TQueBind<position, position, depth, mask> {};

//: TBuf
template <TPosition position = TPosition::VECCALC>
struct TBuf : __Pool {
    template <typename T> LocalTensor<T> Get() const {
        __lend<position, position>(false);
        if (!__is_input) __check(__Rule::not_initialized, __count == 0);
        return {(__ubuf__ T*)__bound, __bytes, __is_input ? 0 : (uint32_t)(uint64_t)__bound + __bytes + 1};
    }
    template <typename T> LocalTensor<T> Get(uint32_t count) const { return GetWithOffset<T>(count, 0); }
    template <typename T> LocalTensor<T> GetWithOffset(uint32_t count, uint32_t offset) const {
        LocalTensor<T> tensor = Get<uint8_t>()[offset].template ReinterpretCast<T>();
        const uint64_t end = offset + (uint64_t)count / LocalTensor<T>::__packed * sizeof(T);
        if (!__is_input) __check(__Rule::too_long, end > __bytes);
        // Here the size counts 4-bit elements by pairs.
        tensor.__bytes = count * sizeof(T);
        return tensor;
    }
    template <typename T> LocalTensor<T> AllocTensor() const { return Get<T>(); }
    template <typename T> LocalTensor<T> DeQue() const { return Get<T>(); }
    template <typename T> void EnQue(const LocalTensor<T>&) const {}
    template <typename T> void FreeTensor(const LocalTensor<T>&) const {}
};
