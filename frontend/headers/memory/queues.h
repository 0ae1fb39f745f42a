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

    void __lie_at(const TPosition position, uint64_t start, uint32_t count, uint64_t each) {
        for (uint32_t slot = 0; slot < count; ++slot) __add_buffer(position, start + slot * each, each);
        __bound = (__ubuf__ void*)start;
        __bytes = each;
        __count = count;
    }
    static void __add_buffer(const TPosition position, uint64_t start, uint64_t bytes) {
        __declare(position, start, bytes);
        if constexpr (__has_tags()) __Tags::erase(start + bytes + 1);
    }
    template <typename T> LocalTensor<T> __whole(TPosition position) const {
        using Element = typename LocalTensor<T>::PrimType;
        const uint32_t home = __is_input ? 0 : (uint32_t)(uint64_t)__bound + __bytes + 1;
        return LocalTensor<Element>((__ubuf__ Element*)__bound, __bytes, home, __is_input ? TPosition::GM : position);
    }
    // How a class with `EXTERN_IMPL_BUFPOOL` places buffers, one at a time.
    void __place(const TPosition position, uint32_t slot, uint32_t start, uint64_t bytes) {
        if (slot == 0) {
            __bound = (__ubuf__ void*)(uint64_t)start;
            __bytes = __whole_blocks(bytes);
        }
        __require<__Breach::unsupported>(start == (uint64_t)__bound + slot * __bytes & __whole_blocks(bytes) == __bytes,
            "a pool whose buffers for one queue differ in size, or do not lie end to end, is not modelled");
        __add_buffer(position, start, __bytes);
    }
};

//: TQueConfig GetTQueConfig
// It chooses among ways to order the pipes, so it changes nothing here.
struct TQueConfig {
    bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
    uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false, enableLoopQueue = false;
};
constexpr TQueConfig GetTQueConfig(bool nd2nz, bool nz2nd, bool grouped, uint32_t bytes, uint32_t count,
    uint32_t consumers, const TPosition positions[], bool has_static_ids, bool loops) {
    TQueConfig config = {nd2nz, nz2nd, grouped, bytes, count, consumers, {}, has_static_ids, loops};
    for (uint32_t i = 0; i < 8; ++i) config.consumer[i] = i < consumers ? positions[i] : TPosition::MAX;
    return config;
}
constexpr TQueConfig GetTQueConfig(int32_t bits) {
    return GetTQueConfig(bits & 1, bits & 2, bits & 4, 0, 0, 0, nullptr, false, false);
}
constexpr TQueConfig GetTQueConfig(const TQueConfig* config) { return *config; }

//: TQueBind TQue
template <TPosition from, TPosition to, int32_t depth, auto mask = 0>
struct TQueBind : __Pool {
    static constexpr TPosition __position = to == TPosition::GM ? from : to;
    static constexpr bool isTQue = true;
    // The mutex of its first buffer, counted from 1, and the slot at which the search for a free one starts.
    uint32_t __first = 0, __next = 0;
    // A bit for each buffer that is not free, and for each that the kernel holds.
    uint64_t __taken = 0, __held = 0;
    // Six bits for each buffer that waits, with the oldest lowest.
    uint64_t __waiting = 0;
    uint32_t __length = 0;
    // Not null if its buffers were placed by hand, and so are in `__Places`.
    const void* __is_scattered = nullptr;

    void __start(uint32_t first) {
        __first = first;
        __taken = __held = __waiting = __length = __next = 0;
        if (__is_scattered) __is_scattered = nullptr;
    }
    // It is apart so that other queues never read the notes' header.
    uint64_t __place_of(uint64_t slot) const { return __Places::find(__first + slot); }
    template <typename T> LocalTensor<T> __buffer(uint64_t slot) const {
        using Element = typename LocalTensor<T>::PrimType;
        const uint64_t place = __is_scattered ? __place_of(slot) : 0;
        const uint64_t start = __is_scattered ? place >> 20 : (uint64_t)__bound + slot * __bytes;
        const uint32_t bytes = __is_scattered ? place & 0xFFFFF : __bytes;
        return LocalTensor<Element>((__ubuf__ Element*)start, bytes, __first + slot << 20 | start + bytes + 1,
            __position);
    }
    template <typename T> LocalTensor<T> __hold(uint64_t slot) {
        __held |= 1ul << slot;
        return __buffer<T>(slot);
    }
    template <typename T> LocalTensor<T> __hold_input() {
        __lend<from, to>(__held);
        __held = 1;
        return __whole<T>(__position);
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
        __check(__Rule::foreign, !((__taken ^ __held) >> slot & 1));
        __waiting >>= 6;
        --__length;
        return slot;
    }

    template <typename T> LocalTensor<T> AllocTensor() {
        static_assert(depth != 0, "a queue of depth 0 needs `AllocTensor(tensor)`");
        return __is_input ? __hold_input<T>() : __hold<T>(__take_free());
    }
    template <typename T> bool EnQue(const LocalTensor<T>& tensor) { return __queue(tensor.__home); }
    bool __queue(uint32_t home) {
        if (__is_input) {
            __held = 0;
        } else if constexpr (depth == 0) {
            // With no depth, a tensor stays in the kernel's hands.
            const uint64_t slot = __release(home);
            __held |= 1ul << slot;
        } else {
            const uint64_t slot = __release(home);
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
    template <typename T> void FreeTensor(const LocalTensor<T>& tensor) { __free(tensor.__home); }
    void __free(uint32_t home) {
        if (__is_input) __held = 0;
        else __make_free((home >> 20) - (uint64_t)__first);
    }
    // As with the vendor, a buffer that still waits may be freed, and keeps its place in the queue.
    void __make_free(uint64_t slot) {
        __check(__Rule::not_initialized, __count == 0);
        __check(__Rule::foreign, (slot >= __count) | !(__taken >> (slot & 63) & 1));
        __held &= ~(1ul << slot);
        __taken ^= 1ul << slot;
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

    void __need_state() const {
        static_assert(depth != 0, "a queue of depth 0 does not count its tensors");
        if (__is_input) __unmodelled("asking a queue that is an input what it holds");
    }
    int32_t GetTensorCountInQue() const { return __need_state(), __length; }
    bool HasTensorInQue() const { return GetTensorCountInQue() > 0; }
    bool VacantInQue() const { return GetTensorCountInQue() < depth; }
    bool HasIdleBuffer() const { return __need_state(), __taken != (1ul << __count) - 1; }
    // A build for the card does not note that a buffer is queued.
    template <typename T> TBufState GetState(const LocalTensor<T>& tensor) const {
        if (__is_input) __unmodelled("asking a queue that is an input what it holds");
        const uint64_t slot = (tensor.__home >> 20) - __first;
        __check(__Rule::foreign, (tensor.__home != 0) & (slot >= __count));
        return tensor.__home != 0 && __taken >> slot & 1 ? TBufState::OCCUPIED : TBufState::FREE;
    }

    bool EnQue(TBufHandle handle) { return __queue((uint64_t)handle); }
    TBufHandle DeQue() { return DeQue<uint8_t>().GetBufferHandle(); }
    void FreeBuffer(TBufHandle handle) { __free((uint64_t)handle); }
    TBuffAddr GetBufferAddr(TBufHandle handle) const {
        if (__is_input) return __whole<uint8_t>(__position).address_;
        const uint64_t slot = ((uint64_t)handle >> 20) - __first;
        __check(__Rule::foreign, slot >= __count);
        return __buffer<uint8_t>(slot).address_;
    }
    void InitStartBufHandle(TBufHandle handle, uint8_t count, uint32_t) {
        __start((uint64_t)handle >> 20);
        __count = count;
    }
    template <typename Pool>
    void InitBufHandle(Pool*, uint32_t index, TBufHandle handle, uint32_t start, uint32_t bytes) {
        __require<__Breach::queue>(((uint64_t)handle >> 20) - __first == index,
            "buffer %u of the queue is given the handle of another, so its own is never set", index);
        __place(__position, index, start, bytes);
    }
};
template <TPosition position, int32_t depth, auto mask = 0>
struct TQue : TQueBind<position == TPosition::VECIN ? TPosition::GM : position,
    position == TPosition::VECOUT ? TPosition::GM : position, depth, mask> {};

//: TSCM
template <TPosition from, int32_t depth = 1, auto mask = 0> using TSCM = TQueBind<from, TPosition::TSCM, depth, mask>;

//: TBuf
template <TPosition position = TPosition::VECCALC>
struct TBuf : __Pool {
    static constexpr TPosition __position = position;
    static constexpr bool isTQue = false;

    template <typename T> LocalTensor<T> Get() const {
        __lend<position, position>(false);
        if (!__is_input) __check(__Rule::not_initialized, __count == 0);
        return __whole<T>(position);
    }
    template <typename T> LocalTensor<T> Get(uint32_t count) const { return GetWithOffset<T>(count, 0); }
    template <typename T> LocalTensor<T> GetWithOffset(uint32_t count, uint32_t offset) const {
        LocalTensor<T> tensor = Get<uint8_t>()[offset].template ReinterpretCast<T>();
        const uint64_t end = offset + (uint64_t)count / LocalTensor<T>::__packed * sizeof(*tensor.__bound);
        if (!__is_input) __check(__Rule::too_long, end > __bytes);
        // Here the size counts 4-bit elements by pairs.
        tensor.__bytes = count * sizeof(*tensor.__bound);
        return tensor;
    }
    template <typename T> LocalTensor<T> AllocTensor() const { return Get<T>(); }
    template <typename T> LocalTensor<T> DeQue() const { return Get<T>(); }
    template <typename T> void EnQue(const LocalTensor<T>&) const {}
    template <typename T> void FreeTensor(const LocalTensor<T>&) const {}
    template <typename T> TBufState GetState(const LocalTensor<T>&) const { return TBufState::FREE; }

    bool EnQue(TBufHandle) const { return true; }
    TBufHandle DeQue() const { return Get<uint8_t>().GetBufferHandle(); }
    void FreeBuffer(TBufHandle) const {}
    TBuffAddr GetBufferAddr(TBufHandle) const { return Get<uint8_t>().address_; }
    void InitStartBufHandle(TBufHandle, uint8_t, uint32_t) { __count = 1; }
    template <typename Pool> void InitBufHandle(Pool*, uint32_t, TBufHandle, uint32_t start, uint32_t bytes) {
        __place(position, 0, start, bytes);
    }
};
