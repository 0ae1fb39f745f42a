// The lists that attributes hold.
#pragma once
#include <memory>

#include "../../graph/error_codes.h"

namespace gert {
// Its items follow it in memory.
class ContinuousVector {
public:
    template <class T> static std::unique_ptr<uint8_t[]> Create(size_t capacity, size_t& bytes) {
        std::unique_ptr<uint8_t[]> memory(new uint8_t[bytes = sizeof(ContinuousVector) + capacity * sizeof(T)]());
        reinterpret_cast<ContinuousVector*>(memory.get())->Init(capacity);
        return memory;
    }
    template <class T> static std::unique_ptr<uint8_t[]> Create(size_t capacity) {
        size_t bytes;
        return Create<T>(capacity, bytes);
    }
    void Init(size_t capacity) { capacity_ = capacity, size_ = 0; }
    size_t GetSize() const { return size_; }
    size_t GetCapacity() const { return capacity_; }
    ge::graphStatus SetSize(size_t size) {
        return size > capacity_ ? ge::GRAPH_PARAM_OUT_OF_RANGE : (size_ = size, ge::GRAPH_SUCCESS);
    }
    const void* GetData() const { return items_; }
    void* MutableData() { return items_; }

private:
    size_t capacity_, size_;
    uint8_t items_[8];
};

template <class T> class TypedContinuousVector : public ContinuousVector {
public:
    const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
    T* MutableData() { return static_cast<T*>(ContinuousVector::MutableData()); }
};

// It is laid out as a list of pointers to lists.
class ContinuousVectorVector {
public:
    size_t GetSize() const { return lists_.GetSize(); }
    const ContinuousVector* Get(size_t index) const { return index < GetSize() ? lists_.GetData()[index] : nullptr; }

private:
    TypedContinuousVector<const ContinuousVector*> lists_;
};
}
