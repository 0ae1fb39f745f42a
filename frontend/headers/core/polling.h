// Blocks that wait for one another by polling GM. Each look and each write comes at the block's turn in a phase of
// its own, so what a block sees does not depend on the threads.

//:: AscendC

//: __poll
// Returns, in a new phase, once the condition has held.
template <typename F> void __poll(F holds) {
    __pause(false, true);
    while (!holds()) __pause(true, true);
    __pause(false, true);
}

//: __flip_event
// An event of a core is the first word of 32 bytes in the workspace.
template <bool only_vectors>
void __flip_event(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch, int32_t core,
                  int32_t event, int32_t from) {
    if (__is_cube()) return;
    const auto slot = workspace[((only_vectors ? 1 : 2) * GetBlockNum() * event + core) * 8];
    __poll([&] {
        DataCopy(scratch, slot, 8);
        return scratch.GetValue(0) == from;
    });
    scratch.SetValue(0, 1 - from);
    DataCopy(slot, scratch, 8);
}

//: IBSet IBWait
template <bool only_vectors = true>
void IBSet(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch, int32_t core, int32_t event) {
    __flip_event<only_vectors>(workspace, scratch, core, event, 0);
}
template <bool only_vectors = true>
void IBWait(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch, int32_t core, int32_t event) {
    __flip_event<only_vectors>(workspace, scratch, core, event, 1);
}

//: __in_line
// Whether this core is one of those that go in order of their blocks.
bool __in_line() {
    if (!__is_cube() && __sub_blocks() > 1) __unmodelled("the order of blocks that have two vector cores each");
    return !__is_cube();
}

//: InitDetermineComputeWorkspace WaitPreBlock NotifyNextBlock
// Each block that has had its go writes the number of the round into its 32 bytes, and the last clears all.
// The scratch tensor has a copy of the workspace, and then that number.
void InitDetermineComputeWorkspace(GlobalTensor<int32_t>& workspace, LocalTensor<int32_t>& scratch) {
    if (!__in_line()) return;
    const int32_t words = GetBlockNum() * 8;
    if (GetBlockIdx() == 0) {
        Duplicate(scratch, 0, words);
        DataCopy(workspace, scratch, words);
    }
    scratch.SetValue(words, 1);
}
void WaitPreBlock(GlobalTensor<int32_t>& workspace, LocalTensor<int32_t>& scratch) {
    if (!__in_line()) return;
    const int32_t words = GetBlockNum() * 8, own = GetBlockIdx() * 8, round = scratch.GetValue(words);
    // Blocks write their slots in order, so two slots tell the state of all.
    __poll([&] { return workspace.GetValue(own) == 0 && (own == 0 || workspace.GetValue(own - 8) == round); });
    DataCopy(scratch, workspace, words);
}
void NotifyNextBlock(GlobalTensor<int32_t>& workspace, LocalTensor<int32_t>& scratch) {
    if (!__in_line()) return;
    const int32_t words = GetBlockNum() * 8, own = GetBlockIdx() * 8, round = scratch.GetValue(words);
    const bool is_last = own + 8 == words;
    const int32_t start = is_last ? 0 : own, count = is_last ? words : 8;
    __pause(false, true);
    Duplicate(scratch[start], is_last ? 0 : round, count);
    DataCopy(workspace[start], scratch[start], count);
    scratch.SetValue(words, round + 1);
}

//: __UncachedReads __need_uncached_type
struct __UncachedReads : __Variable<0> {};
template <typename T> void __need_uncached_type() {
    static_assert(SupportType<T, int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t>(),
        "`ReadGmByPassDCache` and `WriteGmByPassDCache` take integers of 8 to 64 bits");
}

//: ReadGmByPassDCache WriteGmByPassDCache
// The source may poll with these. So a reader lets the others on now and then, and a write follows all before it.
template <typename T> T ReadGmByPassDCache(__gm__ T* address) {
    __need_uncached_type<T>();
    const int64_t reads = __get<__UncachedReads>() + 1;
    __set<__UncachedReads>(reads);
    if ((reads & 1023) == 0) __pause(false, false);
    return *address;
}
template <typename T> void WriteGmByPassDCache(__gm__ T* address, T value) {
    __need_uncached_type<T>();
    __pause(false, true);
    *address = value;
}
