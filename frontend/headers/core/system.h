// Calls that tune or describe the core, and change no result.

//:: AscendC

//: SetNextTaskStart WaitPreTaskEnd
// They let the kernels of a fused launch overlap. A launch here has one kernel.
template <pipe_t vector_pipe = PIPE_MTE3, pipe_t cube_pipe = PIPE_FIX, bool is_forced = false> void SetNextTaskStart() {
    if constexpr (is_forced) __unmodelled("a forced early start of the next kernel");
}
template <bool is_forced = false> void WaitPreTaskEnd() {
    if constexpr (is_forced) __unmodelled("a forced wait for the kernel before");
}

//: DataCachePreload
template <typename T> void DataCachePreload(const GlobalTensor<uint64_t>&, const T) {
    static_assert(SupportType<T, int16_t, int64_t>(), "`DataCachePreload` takes an offset of int16_t or int64_t");
}

//: ICachePreLoad GetICachePreloadStatus
// The status is 0 when the load is over.
void ICachePreLoad(const int64_t) {}
int64_t GetICachePreloadStatus() { return 0; }

//: SetSysWorkspace SetSysWorkspaceForce
// The entry that the vendor's build wraps a kernel in has passed it the user's part already.
void SetSysWorkspace(__gm__ uint8_t*) {}
void SetSysWorkspaceForce(__gm__ uint8_t*) {}

//: GetUserWorkspace
// The card ignores the argument, so kernels get away with one that leads to no buffer.
__gm__ uint8_t* GetUserWorkspace(__gm__ uint8_t* given) {
    const bool is_void = (given == nullptr) | (given == GetSysWorkSpacePtr());
    return is_void & (__workspace() != 0) ? (__gm__ uint8_t*)__workspace() : given;
}

//: __ScalarCacheMode SetScalarCacheMode GetScalarCacheMode
template <CacheRwMode way> struct __ScalarCacheMode : __Variable<(int64_t)CacheMode::CACHE_MODE_NORMAL> {
    static_assert(way != CacheRwMode::RW, "the scalar cache has a mode for READ and one for WRITE");
};
template <CacheRwMode way, CacheMode mode> void SetScalarCacheMode() { __set<__ScalarCacheMode<way>>((int64_t)mode); }
template <CacheRwMode way> CacheMode GetScalarCacheMode() { return (CacheMode)__get<__ScalarCacheMode<way>>(); }

//: AtomicDtype AtomicOp SetStoreAtomicConfig GetStoreAtomicConfig
enum class AtomicDtype { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum class AtomicOp { ATOMIC_SUM };
template <AtomicDtype type, AtomicOp> void SetStoreAtomicConfig() {
    if constexpr (type != AtomicDtype::ATOMIC_NONE) __unmodelled("making scalar stores atomic");
}
int64_t GetStoreAtomicConfig() { return 0; }
void GetStoreAtomicConfig(uint16_t& type, uint16_t& op) { type = op = 0; }

//: GetArchVersion GetProgramCounter
void GetArchVersion(uint32_t&) { __unmodelled("the version that a card reports"); }
int64_t GetProgramCounter() {
    __unmodelled("the program counter");
    return 0;
}

//: CheckLocalMemoryIAParam CheckLocalMemoryIA
// This architecture watches no range of UB.
struct CheckLocalMemoryIAParam {
    uint8_t enableBit = 0;
    uint32_t startAddr = 0, endAddr = 0;
    bool isScalarRead = false, isScalarWrite = false, isVectorRead = false, isVectorWrite = false, isMteRead = false,
        isMteWrite = false, isEnable = false;
    uint32_t reserved = 0;
};
void CheckLocalMemoryIA(const CheckLocalMemoryIAParam&) {}

//:: ::

//: GetTPipePtr
using AscendC::GetTPipePtr;

//: GetSysWorkSpacePtr SetSysWorkSpacePtr
// It is not null, and leads to no buffer. This is `SYSTEM_WORKSPACE` of the IR.
__gm__ uint8_t* GetSysWorkSpacePtr() { return (__gm__ uint8_t*)(1ul << 62); }
void SetSysWorkSpacePtr(__gm__ uint8_t*) {}
