// What a block remembers about single buffers, apart from the objects that name them.

//:: AscendC

//: __Note __Notes
// A few values of 40 bits, each under a key from 1 to 2^20.
template <typename Subject, size_t index> struct __Note : __Variable<0> {};
template <typename Subject, typename = std::make_index_sequence<16>> struct __Notes;
template <typename Subject, size_t... indices>
struct __Notes<Subject, std::index_sequence<indices...>> {
    template <size_t index> static int64_t under(uint64_t key) {
        const uint64_t note = __get<__Note<Subject, index>>();
        return note * (note >> 40 == key);
    }
    template <size_t index> static bool fill_if_empty(uint64_t note) {
        if (__get<__Note<Subject, index>>() != 0) return false;
        __set<__Note<Subject, index>>(note);
        return true;
    }
    // It is 0 if there is none.
    static uint64_t find(uint64_t key) { return (under<indices>(key) | ...) & (1ul << 40) - 1; }
    static void erase(uint64_t key) {
        (__set<__Note<Subject, indices>>(__get<__Note<Subject, indices>>() ^ under<indices>(key)), ...);
    }
    static bool put(uint64_t key, uint64_t value) {
        erase(key);
        return (fill_if_empty<indices>(key << 40 | value) || ...);
    }
};

//: __Tags
// The complement of each buffer's tag, which starts at -1, by the end of the buffer as `__home` has it.
struct __Tags : __Notes<__Tags> {};

//: __Places
// The address and size of each buffer that was given them by hand, by its mutex.
struct __Places : __Notes<__Places> {};
