// How the vector cores of a launch wait for one another, and share elements of GM.

//:: AscendC

//: SyncAllConfig DEFAULT_SYNC_ALL_CONFIG
struct SyncAllConfig { pipe_t triggerPipe, waitPipe; };
constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

//: __meet
// Flags 0 to 15 are the card's. Those above stand for barriers that it builds in other ways.
void __meet(int64_t flag, int64_t cores) {
    __signal(flag, cores);
    __wait(flag);
}

//: __may_meet_on
constexpr bool __may_meet_on(pipe_t pipe) { return pipe == PIPE_ALL || pipe == PIPE_MTE2 || pipe == PIPE_MTE3; }

//: SyncAll
template <bool only_vectors = true, const SyncAllConfig& config = DEFAULT_SYNC_ALL_CONFIG> void SyncAll() {
    static_assert(!only_vectors || (__may_meet_on(config.triggerPipe) && __may_meet_on(config.waitPipe)),
        "the pipes of `SyncAll` are PIPE_MTE2, PIPE_MTE3 or PIPE_ALL");
    if constexpr (!only_vectors) __need_mixed_kernel();
    __meet(only_vectors ? 14 : 16, __block_count());
}
// Each core counts its calls in 32 bytes of the workspace, and reads those of all.
template <bool only_vectors = true>
void SyncAll(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch, const int32_t used = 0) {
    if (__is_cube()) return;
    if (only_vectors && __sub_blocks() > 1) __refuse_shared_slot();
    const int64_t own = __block_index(), cores = used != 0 ? used : __block_count();
    __check_workspace(own >= cores || cores > __block_count());
    DataCopy(scratch, workspace[own * 8], 8);
    const int32_t calls = scratch.GetValue(0) + 1;
    scratch.SetValue(0, calls);
    DataCopy(workspace[own * 8], scratch, 8);
    __meet(17, cores);
    DataCopy(scratch, workspace, cores * 8);
    bool differs = false;
    for (int64_t core = 0; core < cores; ++core) differs |= scratch.GetValue(core * 8) != calls;
    __check_workspace(differs);
    // No core may count its next call while another still reads.
    __meet(17, cores);
}

//: __has_flags
// Whether a vector core acts on a call with these arguments.
template <uint8_t mode, pipe_t pipe> bool __has_flags() {
    if constexpr (mode > 1) __refuse_cube_flag();
    if constexpr (mode == 1) __need_mixed_kernel();
    return pipe == PIPE_S || pipe == PIPE_V || pipe == PIPE_MTE2 || pipe == PIPE_MTE3;
}

//: CrossCoreSetFlag CrossCoreWaitFlag
template <uint8_t mode, pipe_t pipe> void CrossCoreSetFlag(uint16_t flag) {
    if (__has_flags<mode, pipe>()) __signal(flag & 15, mode == 0 ? __block_count() : __sub_blocks());
}
template <uint8_t mode = 0, pipe_t pipe = PIPE_S> void CrossCoreWaitFlag(uint16_t flag) {
    if (__has_flags<mode, pipe>()) __wait(flag & 15);
}

//: SetAtomicType
template <typename T> void SetAtomicType() {
    constexpr int64_t code = std::is_same_v<T, float> ? 1 : std::is_same_v<T, half> ? 2 : std::is_same_v<T, int16_t> ? 3
        : std::is_same_v<T, int32_t> ? 4 : std::is_same_v<T, int8_t> ? 5 : std::is_same_v<T, bfloat16_t> ? 6 : 0;
    static_assert(code != 0, "an atomic copy is of float, half, bfloat16_t, int8_t, int16_t or int32_t");
    SetCtrlSpr<6, 8>(code);
}

//: SetAtomicAdd SetAtomicMax SetAtomicMin
template <typename T> void SetAtomicAdd() { SetAtomicType<T>(); SetCtrlSpr<9, 10>(0); }
template <typename T> void SetAtomicMax() { SetAtomicType<T>(); SetCtrlSpr<9, 10>(1); }
template <typename T> void SetAtomicMin() { SetAtomicType<T>(); SetCtrlSpr<9, 10>(2); }

//: DisableDmaAtomic SetAtomicNone
void DisableDmaAtomic() { SetCtrlSpr<6, 8>(0); }
void SetAtomicNone() { DisableDmaAtomic(); }

//: __need_number __need_word
template <typename T> void __need_number() {
    static_assert(SupportType<T, int32_t, uint32_t, int64_t, uint64_t, float>(),
        "this atomic call takes float, or an integer of 32 or 64 bits");
}
template <typename T> void __need_word() {
    static_assert(SupportType<T, uint32_t, uint64_t>(), "this atomic call takes uint32_t or uint64_t");
}

//: AtomicAdd AtomicMax AtomicMin AtomicExch AtomicCas
template <typename T> T AtomicAdd(__gm__ T* at, T value) { __need_number<T>(); return __atomic_add<T>(at, value); }
template <typename T> T AtomicMax(__gm__ T* at, T value) { __need_number<T>(); return __atomic_max<T>(at, value); }
template <typename T> T AtomicMin(__gm__ T* at, T value) { __need_number<T>(); return __atomic_min<T>(at, value); }
template <typename T> T AtomicExch(__gm__ T* at, T value) { __need_word<T>(); return __atomic_exchange<T>(at, value); }
template <typename T> T AtomicCas(__gm__ T* at, T expected, T value) {
    __need_word<T>();
    return __compare_swap<T>(at, expected, value);
}

//: CacheLine DcciDst
enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

//: DataCacheCleanAndInvalid
// Scalar accesses go straight to memory, so there is no cache to clean.
template <typename T, CacheLine lines, DcciDst where> void DataCacheCleanAndInvalid(const GlobalTensor<T>&) {}
template <typename T, CacheLine lines, DcciDst where> void DataCacheCleanAndInvalid(const LocalTensor<T>&) {}
template <typename T, CacheLine lines> void DataCacheCleanAndInvalid(const GlobalTensor<T>&) {}

//: MemDsbT DataSyncBarrier
enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };
template <MemDsbT memory> void DataSyncBarrier() {}
