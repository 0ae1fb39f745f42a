// Statements run in program order, so what orders the pipes has nothing to do.

//:: AscendC

//: HardEvent TEventID
enum class HardEvent : uint8_t {
    MTE2_MTE1, MTE1_MTE2, MTE1_M, M_MTE1, MTE2_V, V_MTE2, MTE3_V, V_MTE3, M_V, V_M, V_V, MTE3_MTE1, MTE1_MTE3, MTE1_V,
    MTE2_M, M_MTE2, V_MTE1, M_FIX, FIX_M, MTE3_MTE2, MTE2_MTE3, S_V, V_S, S_MTE2, MTE2_S, S_MTE3, MTE3_S, MTE2_FIX,
    FIX_MTE2, FIX_S, M_S, FIX_MTE3, MTE1_FIX, FIX_MTE1, FIX_FIX, MAX
};
using TEventID = int8_t;

//: SetFlag WaitFlag
template <HardEvent event> void SetFlag(int32_t) {}
template <HardEvent event> void WaitFlag(int32_t) {}

//: PipeBarrier
template <pipe_t pipe> void PipeBarrier() { static_assert(pipe != PIPE_S, "the scalar pipe takes no barrier"); }

//: TQueSync
template <pipe_t from, pipe_t to>
struct TQueSync {
    void SetFlag(TEventID) const { static_assert(from != to, "`TQueSync` is between two different pipes"); }
    void WaitFlag(TEventID id) const { SetFlag(id); }
};

//: __Spill
struct __Spill : __Variable<0> {
    template <typename T> static GlobalTensor<T> at(int32_t offset) {
        return {(__gm__ T*)__get<__Spill>() + offset, 0};
    }
};

//: InitSocState
void InitSocState() {
    __reset_ctrl();
    ResetMask();
    __set<__DeqScale>(__DeqScale::__initial);
    if constexpr (__has_loop_mode()) {
        ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
        ResetLoopModePara(DataCopyMVType::UB_TO_OUT);
    }
}

//: TPipe __Handle __current_pipe GetTPipePtr
// What a pipe has allocated is kept by the block, in `api/pipes.rs`.
struct TPipe {
    // Counts from 1. It is 0 for an input, and -1 behind `GetTPipePtr`, which stands for the pipe last initialized.
    int64_t __number;

    TPipe() : __number(__make_pipe()) {
        InitSocState();
        __set<__Released>(0);
    }
    // A copy is another pipe, which `GetTPipePtr` does not lead to.
    TPipe(const TPipe& other) : __number(__number_pipe()) { other.__need_no_buffers(); }
    TPipe& operator=(const TPipe& other) {
        other.__need_no_buffers();
        __need_no_buffers();
        return *this;
    }
    void __need_no_buffers() const {
        __require<__Breach::unsupported>(!__has_buffers(__number),
            "a copy of a `TPipe` that has buffers is not modelled: pass a pointer or a reference");
    }
    ~TPipe() {
        __end_pipe(__number);
        __set<__Released>(0);
    }
    void Init() {
        __init_pipe(__number);
        __set<__Released>(0);
    }
    void Reset() {
        InitSocState();
        __reset_pipe(__number);
        __set<__Released>(0);
    }
    void Destroy() {
        __destroy_pipe(__number);
        __set<__Released>(0);
    }
    void DestroyWithoutPipeAll() { Destroy(); }

    template <typename Queue> bool InitBuffer(Queue& queue, uint8_t count, uint32_t bytes) {
        __start(queue, count);
        __carve(queue, Queue::__position, count, bytes);
        return true;
    }
    template <TPosition position> bool InitBuffer(TBuf<position>& buffer, uint32_t bytes) {
        __carve(buffer, position, 1, bytes);
        return true;
    }
    // Each pair is the address and the size of a buffer. The pipe takes no notice of where they lie.
    template <typename Queue, typename Pair, typename... Others, typename = std::enable_if_t<__is_class(Pair)>>
    bool InitBuffer(Queue& queue, const Pair& first, const Others&... others) {
        __start(queue, 1 + sizeof...(others));
        __allocate(__number, 1 + sizeof...(others), 0);
        queue.__is_scattered = &__current_pipe;
        queue.__count = 0;
        __scatter(queue, std::get<0>(first), std::get<1>(first));
        (__scatter(queue, std::get<0>(others), std::get<1>(others)), ...);
        return true;
    }
    template <typename Queue> static void __start(Queue& queue, uint8_t count) {
        static_assert(Queue::isTQue, "a `TBuf` takes only a size");
        queue.__start(__take_mutexes(count));
        __reuse_mutexes(count);
    }
    void __carve(__Pool& pool, const TPosition position, uint8_t count, uint64_t bytes) {
        const uint64_t each = __whole_blocks(bytes);
        pool.__lie_at(position, __allocate(__number, count, each), count, each);
    }
    template <typename Queue> static void __scatter(Queue& queue, uint32_t start, uint32_t bytes) {
        queue.__add_buffer(Queue::__position, start, bytes);
        __require<__Breach::unsupported>(__Places::put(queue.__first + queue.__count++, (uint64_t)start << 20 | bytes),
            "giving addresses to more than 16 buffers is not modelled");
    }

    // A pool takes a mutex id for each buffer that it may have.
    template <typename Pool> bool InitBufPool(Pool& pool, uint32_t bytes) {
        __need_pools<Pool>();
        __lend<Pool::poolPos, Pool::poolPos>(false);
        const uint64_t whole = __whole_blocks(bytes);
        pool.__region.lie_at(__take_bytes(__number, whole), whole, __count_mutexes(Pool::bufSize) + 1);
        __reuse_mutexes(Pool::bufSize);
        return true;
    }
    template <typename Pool, typename Other> bool InitBufPool(Pool& pool, uint32_t bytes, Other& shared) {
        __need_pools<Pool, Other>();
        static_assert(Pool::bufSize <= Other::bufSize, "a pool may not have more buffers than the one that it shares");
        pool.__region.share(shared.__region, bytes);
        return true;
    }

    template <TPosition position> static TBuffAddr GetAbsAddr(int32_t address, int32_t bytes) {
        return {(uint32_t)bytes, (uint32_t)address, nullptr, (uint8_t)position};
    }
    template <TPosition position, typename T> static LocalTensor<T> GetAbsAddr(int32_t address, int32_t count) {
        return {position, (uint32_t)address, count * LocalTensor<T>::__packed};
    }
    static auto AllocMutexID() { return AscendC::AllocMutexID(); }
    static void ReleaseMutexID(uint8_t id) { AscendC::ReleaseMutexID(id); }

    // Tensors spill to a part of GM. An offset counts elements, and a count of 0 stands for the tensor's shape.
    template <typename T> static void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t) {
        __set<__Spill>((int64_t)workspace.__bound);
    }
    static void InitSpmBuffer(int32_t) { __unmodelled("spilling to L1, which is the cube unit's,"); }
    template <typename T>
    static void WriteSpmBuffer(const LocalTensor<T>& src, const DataCopyParams& p, int32_t at = 0) {
        DataCopy(__Spill::at<T>(at), src, p);
    }
    template <typename T>
    static void ReadSpmBuffer(const LocalTensor<T>& dst, const DataCopyParams& p, int32_t at = 0) {
        DataCopy(dst, __Spill::at<T>(at), p);
    }
    template <typename T> static void WriteSpmBuffer(const LocalTensor<T>& src, int32_t count, int32_t at = 0) {
        DataCopy(__Spill::at<T>(at), src, count != 0 ? count : GetShapeSize(src.GetShapeInfo()));
    }
    template <typename T> static void ReadSpmBuffer(const LocalTensor<T>& dst, int32_t count, int32_t at = 0) {
        DataCopy(dst, __Spill::at<T>(at), count != 0 ? count : GetShapeSize(dst.GetShapeInfo()));
    }

    static TEventID FetchEventID(HardEvent) { return 0; }
    template <HardEvent event> static TEventID FetchEventID() { return 0; }
    template <HardEvent event> static TEventID AllocEventID() { return 0; }
    template <HardEvent event> static void ReleaseEventID(TEventID) {}
};
struct __Handle { int64_t __number; };
constexpr __Handle __current_pipe = {-1};
TPipe* GetTPipePtr() { return (TPipe*)&__current_pipe; }

//: MIX AIC AIV
constexpr int32_t MIX = 0, AIC = 1, AIV = 2;
