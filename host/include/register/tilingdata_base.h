// Tiling data that is declared by macros. A field is aligned to its own size. A struct is aligned to 8 bytes, and its
// size is a multiple of 8.
#pragma once
#include <securec.h>

#include <cstring>

#include "../graph/ascend_string.h"

namespace optiling {
// A copy shares the bytes of its original, as with the SDK, so they are never freed.
class TilingDef {
public:
    size_t GetDataSize() const { return vfjit_size; }
    const char* GetTilingClassName() const { return vfjit_name; }
    // From now on, the fields are written to `data`.
    void SetDataPtr(void* data);
    void SaveToBuffer(void* buffer, size_t capacity);

protected:
    // The initializers of the fields call these in order, and get their offsets.
    size_t vfjit_place(size_t alignment, size_t bytes);
    size_t vfjit_nest(TilingDef& inner);
    void vfjit_finish(const char* name, bool owns_bytes, void* data);

    uint8_t* vfjit_bytes = nullptr;

private:
    const char* vfjit_name = "";
    size_t vfjit_size = 0;
    bool vfjit_is_borrowed = false;
    // The structs that it holds form a chain. Each knows where its bytes lie in those of its holder.
    TilingDef *vfjit_first = nullptr, *vfjit_next = nullptr;
    size_t vfjit_offset = 0;
};
}

#define BEGIN_TILING_DATA_DEF(Name) \
    class Name : public ::optiling::TilingDef { \
    public: \
        Name() { vfjit_finish(#Name, true, nullptr); } \
        explicit Name(void* data) { vfjit_finish(#Name, false, data); }

#define TILING_DATA_FIELD_DEF(Type, name) \
    void set_##name(Type value) { name##_ = value, __builtin_memcpy(vfjit_bytes + name##_at_, &value, sizeof value); } \
    Type get_##name() const { return name##_; } \
    Type name##_ = 0; \
    size_t name##_at_ = vfjit_place(sizeof(Type), sizeof(Type));

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name) \
    void set_##name(const Type* items) { \
        if (items) __builtin_memmove(vfjit_bytes + name##_at_, items, sizeof(Type) * (count)); \
    } \
    Type* get_##name() const { return (Type*)(vfjit_bytes + name##_at_); } \
    size_t name##_at_ = vfjit_place(sizeof(Type), sizeof(Type) * (count));

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) \
    Type name{nullptr}; \
    size_t name##_at_ = vfjit_nest(name);

#define END_TILING_DATA_DEF };

// The kernel's struct is made from the source of the declaration.
#define REGISTER_TILING_DATA_CLASS(type, Name)
