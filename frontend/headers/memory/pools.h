// Parts of a pipe's memory that are handed out again after each `Reset`, and the memory that a pipe leaves.

//:: AscendC

//: __Region
// What a `TBufPool` keeps, and a class with `EXTERN_IMPL_BUFPOOL` too.
struct __Region {
    uint32_t start = 0, bytes = 0, next = 0;
    // The number of its first mutex, counted from 1, and how many it has given to buffers and to inner pools.
    uint32_t first = 0, buffers = 0, lent = 0;

    void reset() {
        next = start;
        buffers = lent = 0;
    }
    void lie_at(uint32_t address, uint32_t size, uint32_t mutex) {
        start = address;
        bytes = size;
        first = mutex;
        reset();
    }
    void share(const __Region& other, uint32_t size) {
        __require<__Breach::queue>(size <= other.bytes, "a pool of %u bytes cannot share one of %u", size, other.bytes);
        lie_at(other.start, other.bytes, other.first);
    }
    uint32_t take(uint64_t size) {
        __require<__Breach::queue>(first != 0, "the pool is used before `InitBufPool`");
        const uint64_t used = next - start + size;
        __require<__Breach::queue>(used <= bytes, "a pool of %u bytes is asked for %lu in all", bytes, used);
        next += size;
        return next - size;
    }
    TBufHandle handle(uint64_t index) const { return (TBufHandle)(first + index << 20); }
    uint32_t next_mutex() const { return first + buffers + lent; }
};

//: __need_pools
template <typename... Pools> void __need_pools() {
    static_assert((Pools::isTbufPool && ...), "`InitBufPool` takes pools");
}

//: defaultBufIDSize TBufPool
constexpr uint32_t defaultBufIDSize = 4;
template <TPosition position, uint32_t most = defaultBufIDSize>
struct TBufPool {
    static constexpr TPosition poolPos = position;
    static constexpr int32_t bufSize = most;
    static constexpr bool isTbufPool = true;
    __Region __region;

    void Reset() { __region.reset(); }
    template <typename Queue> bool InitBuffer(Queue& queue, uint8_t count, uint32_t bytes) {
        static_assert(Queue::isTQue, "a `TBuf` takes no number of buffers");
        queue.__start(__region.next_mutex());
        __carve(queue, count, bytes);
        return true;
    }
    template <TPosition own> bool InitBuffer(TBuf<own>& buffer, uint32_t bytes) {
        __carve(buffer, 1, bytes);
        return true;
    }
    template <typename Buffers> void __carve(Buffers& buffers, uint8_t count, uint64_t bytes) {
        const uint64_t each = __whole_blocks(bytes);
        __region.buffers += count;
        __require<__Breach::queue>(__region.buffers <= most, "a pool for %u buffers is asked for %u", most,
            __region.buffers);
        buffers.__lie_at(Buffers::__position, __region.take(count * each), count, each);
    }
    template <typename Pool> bool InitBufPool(Pool& inner, uint32_t bytes) {
        __need_pools<Pool>();
        inner.__region.lie_at(__region.take(__whole_blocks(bytes)), __whole_blocks(bytes), __region.next_mutex());
        __region.lent += Pool::bufSize;
        return true;
    }
    template <typename Pool, typename Other> bool InitBufPool(Pool& inner, uint32_t bytes, Other& shared) {
        __need_pools<Pool, Other>();
        inner.__region.share(shared.__region, bytes);
        return true;
    }
};

//: __pop
// What lies between the buffers of the current pipe and the reserved top of UB, or so much of it.
LocalTensor<uint8_t> __pop(const TPosition position, uint64_t most) {
    // Where the caller places the other buffers, it places this one too.
    if (__has_ub_inputs()) {
        const uint32_t bytes = std::min<uint64_t>(__stack_input<uint32_t>(), most);
        return {(__ubuf__ uint8_t*)__stack_input<__ubuf__ void*>(), bytes, 0, TPosition::GM};
    }
    const uint64_t start = __pool_end();
    // The libraries ask for scratch that they do not use, also in kernels with no pipe. Using this is a fault.
    if (start == ~0ul) return {(__ubuf__ uint8_t*)0x80000, (uint32_t)most, 0, position};
    return {position, (uint32_t)start, (uint32_t)(start < TMP_UB_OFFSET ? std::min(TMP_UB_OFFSET - start, most) : 0)};
}

//: PopStackBuffer
template <typename T, TPosition position> bool PopStackBuffer(LocalTensor<T>& tensor) {
    tensor.address_ = __pop(position, TMP_UB_OFFSET).address_;
    return true;
}
template <TPosition position> bool PopStackBuffer(TBuf<position>& buffer, TBufType& place) {
    const LocalTensor<uint8_t> rest = __pop(position, TMP_UB_OFFSET);
    place.address = rest.GetPhyAddr();
    place.dataLen = rest.__bytes;
    buffer.__lie_at(position, place.address, 1, place.dataLen);
    return true;
}

//: TBufType
struct TBufType { uint32_t address, dataLen; };

//: __fill_global InitOutput
// The value goes out from the memory that the pipe leaves, in pieces of at most so many bytes. No more of that becomes
// a buffer than is needed, since a stray store into a buffer is not found.
template <typename T> void __fill_global(const GlobalTensor<T>& dst, uint64_t count, T value, uint64_t most) {
    if (__is_cube() || count == 0) return;
    const LocalTensor<uint8_t> filled = __pop(TPosition::LCM, std::min(count * sizeof(T), most));
    const uint64_t piece = filled.__bytes / sizeof(T);
    __require<__Breach::queue>(piece != 0, "filling GM needs some UB that the pipe has not allocated");
    __pad<__Bits<T>>(filled.__bound, 1, 0, piece, 0, 0, __bits(value));
    for (uint64_t done = 0; done < count; done += piece) {
        __repeat<false, __rows_out<uint8_t>>(filled.__bound, dst.__bound + done, 0, 1,
            std::min(piece, count - done) * sizeof(T), 0, 0);
    }
}
template <typename T> void InitOutput(GlobalTensor<T> dst, uint32_t count, T value = 0) {
    __fill_global(dst, count, value, 255 * 32);
}

//* InitGlobalMemory Fill
template <typename T> void $(const GlobalTensor<T>& dst, uint64_t count, T value) {
    __fill_global(dst, count, value, 255 * 256);
}
