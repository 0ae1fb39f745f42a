// Statements run in program order, so a lock has nothing to wait for. Only the ids are kept.

//:: AscendC

//: MutexID TBufId MAX_MUTEXID
using MutexID = uint8_t;
using TBufId = uint8_t;
constexpr MutexID MAX_MUTEXID = 27;

//: __Released
// A bit for each id that was given back. Those in use are the lowest of the others.
struct __Released : __Variable<0> {};

//: __reuse_mutexes
void __reuse_mutexes(uint32_t count) {
    uint64_t released = __get<__Released>();
    if (released == 0) return;
    for (uint32_t i = 0; i < count; ++i) released &= released - 1;
    __set<__Released>(released);
}

//: AllocMutexID ReleaseMutexID
MutexID AllocMutexID() {
    const uint32_t in_use = __count_mutexes(1);
    const uint64_t released = __get<__Released>();
    __set<__Released>(released & released - 1);
    __require<__Breach::queue>(in_use <= MAX_MUTEXID, "all 28 mutex ids are in use");
    return released != 0 ? sff1(released) : in_use;
}
void ReleaseMutexID(MutexID id) {
    const uint64_t released = __get<__Released>();
    // One that is not in use stays so.
    if (id >= __count_mutexes(0) + bcnt1(released) || released >> id & 1) return;
    __count_mutexes(-1);
    __set<__Released>(released | 1ul << id);
}

//: Mutex
struct Mutex {
    template <pipe_t> static void Lock(MutexID id) {
        __require(id < 32, "there is no mutex with the id %u", id);
    }
    template <pipe_t pipe> static void Unlock(MutexID id) { Lock<pipe>(id); }
};
