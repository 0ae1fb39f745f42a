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

//: InitSocState
void InitSocState() {
    __reset_ctrl();
    ResetMask();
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

    TPipe() : __number(__make_pipe()) { InitSocState(); }
    // On the card a copy has a pool of its own.
    TPipe(const TPipe&) { __copy_pipe(); }
    TPipe& operator=(const TPipe&) {
        __copy_pipe();
        return *this;
    }
    ~TPipe() { __end_pipe(__number); }
    void Init() { __init_pipe(__number); }
    void Reset() {
        InitSocState();
        __reset_pipe(__number);
    }
    void Destroy() { __destroy_pipe(__number); }
    void DestroyWithoutPipeAll() { Destroy(); }

    template <typename Queue> bool InitBuffer(Queue& queue, uint8_t count, uint32_t bytes) {
        queue.__start(__take_mutexes(count));
        __carve(queue, Queue::__position, count, bytes);
        return true;
    }
    template <TPosition position> bool InitBuffer(TBuf<position>& buffer, uint32_t bytes) {
        __carve(buffer, position, 1, bytes);
        return true;
    }
    void __carve(__Pool& pool, const TPosition position, uint8_t count, uint64_t bytes) {
        const uint64_t each = __whole_blocks(bytes), start = __allocate(__number, count, each);
        for (uint32_t slot = 0; slot < count; ++slot) __declare(position, start + slot * each, each);
        pool.__bound = (__ubuf__ void*)start;
        pool.__bytes = each;
        pool.__count = count;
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

//: SetSysWorkspace GetUserWorkspace
// The entry that the vendor's build wraps a kernel in has passed it the user's part already.
void SetSysWorkspace(__gm__ uint8_t*) {}
__gm__ uint8_t* GetUserWorkspace(__gm__ uint8_t* workspace) { return workspace; }
