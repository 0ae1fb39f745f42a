// Statements run in program order, so what orders the pipes has nothing to do.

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

//: PipeBarrier InitSocState
template <pipe_t pipe> void PipeBarrier() { static_assert(pipe != PIPE_S, "the scalar pipe takes no barrier"); }
void InitSocState() {
    if constexpr (__has_loop_mode()) {
        ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
        ResetLoopModePara(DataCopyMVType::UB_TO_OUT);
    }
}

//: __State
// What a block remembers outside its objects.
enum class __State {
    PIPES, PIPE_BYTES, PIPE_BUFFERS, PIPE_OWNER, PAD_VALUE,
    IN_ROUNDS, IN_INNER, IN_OUTER, OUT_ROUNDS, OUT_INNER, OUT_OUTER
};

//: TPipe __Stateless __pipe GetTPipePtr
// One pipe has buffers at a time, so its state is the block's, and any object stands for it. `PIPES` counts those
// that are alive, and `PIPE_OWNER` is that pipe's place among them, from 1, or 0 if it is an input.
struct TPipe {
    TPipe() {
        __check<__Rule::SECOND_PIPE>(__get<__State::PIPE_OWNER>() <= __get<__State::PIPES>());
        __set<__State::PIPES>(__get<__State::PIPES>() + 1);
        Reset();
    }
    ~TPipe() { __set<__State::PIPES>(__get<__State::PIPES>() - 1); }
    static void Init() { Reset(); }
    static void Destroy() { Reset(); }
    static void DestroyWithoutPipeAll() { Reset(); }
    static void Reset() {
        __set<__State::PIPE_OWNER>(0x7FFFFFFF);
        __set<__State::PIPE_BYTES>(0);
        __set<__State::PIPE_BUFFERS>(0);
    }

    template <typename Queue> static bool InitBuffer(Queue& queue, uint8_t count, uint32_t bytes) {
        // A queue tells its buffers apart by their addresses, so none is empty.
        __carve(queue, Queue::__position, count, std::max(bytes, 1u));
        queue.__clear();
        return true;
    }
    template <TPosition position> static bool InitBuffer(TBuf<position>& buffer, uint32_t bytes) {
        __carve(buffer, position, 1, bytes);
        return true;
    }
    static void __carve(__Pool& pool, const TPosition position, uint8_t count, uint64_t bytes) {
        const uint64_t start = __get<__State::PIPE_BYTES>(), each = __whole_blocks(bytes);
        const int64_t buffers = __get<__State::PIPE_BUFFERS>() + count;
        __check<__Rule::TOO_MANY_BUFFERS>(buffers > 64);
        for (uint32_t slot = 0; slot < count; ++slot) __declare(position, start + slot * each, each);
        __set<__State::PIPE_BYTES>(start + count * each);
        __set<__State::PIPE_BUFFERS>(buffers);
        __set<__State::PIPE_OWNER>(__get<__State::PIPES>());
        pool.__bound = (__ubuf__ void*)start;
        pool.__bytes = each;
        pool.__count = count;
    }

    static TEventID FetchEventID(HardEvent) { return 0; }
    template <HardEvent event> static TEventID FetchEventID() { return 0; }
    template <HardEvent event> static TEventID AllocEventID() { return 0; }
    template <HardEvent event> static void ReleaseEventID(TEventID) {}
};
struct __Stateless {};
constexpr __Stateless __pipe = {};
TPipe* GetTPipePtr() { return (TPipe*)&__pipe; }

//: MIX AIC AIV
constexpr int32_t MIX = 0, AIC = 1, AIV = 2;

//: SetSysWorkspace GetUserWorkspace
// As in the vendor's build for the CPU, the system keeps no part of the workspace.
void SetSysWorkspace(__gm__ uint8_t*) {}
__gm__ uint8_t* GetUserWorkspace(__gm__ uint8_t* workspace) { return workspace; }
