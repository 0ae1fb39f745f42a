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
template <pipe_t pipe> void PipeBarrier() {}
void InitSocState() {}

//: TPipe __pipe GetTPipePtr
struct TPipe {
    TEventID FetchEventID(HardEvent) const { return 0; }
    template <HardEvent event> TEventID FetchEventID() const { return 0; }
    template <HardEvent event> TEventID AllocEventID() const { return 0; }
    template <HardEvent event> void ReleaseEventID(TEventID) const {}
};
constexpr TPipe __pipe = {};
TPipe* GetTPipePtr() { return (TPipe*)&__pipe; }
