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

//:: ::

//: GetTPipePtr
using AscendC::GetTPipePtr;
