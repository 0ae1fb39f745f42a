// The bytes that a tiling hands to its kernel.
#pragma once
#include "runtime_attrs.h"

namespace gert {
class TilingData {
public:
    static std::unique_ptr<uint8_t[]> CreateCap(size_t capacity);
    void Init(size_t capacity, void* data) { capacity_ = capacity, size_ = 0, data_ = data; }
    size_t GetCapacity() const { return capacity_; }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size) { size_ = size; }
    void* GetData() { return data_; }
    const void* GetData() const { return data_; }

    // The start of the bytes that it adds, or null if they do not fit.
    void* Expand(size_t bytes);
    template <class T> ge::graphStatus Append(const T& item) { return Add(&item, sizeof(T), 1); }
    template <class T> ge::graphStatus Append(const T* items, size_t count) { return Add(items, sizeof(T), count); }

private:
    ge::graphStatus Add(const void* items, size_t width, size_t count);

    size_t capacity_ = 0, size_ = 0;
    void* data_ = nullptr;
};

template <class T> TilingData& operator<<(TilingData& data, const T& item) { return data.Append(item), data; }
}
