// Shapes and strides.
#pragma once
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "../../utils/extern_math_util.h"

namespace vfjit {
// A number for each axis.
class Axes {
public:
    static constexpr size_t kMaxDimNum = 25;

    size_t GetDimNum() const { return rank_; }
    void SetDimNum(size_t rank) { rank_ = rank; }
    const int64_t& operator[](size_t axis) const { return items_[axis]; }
    int64_t& operator[](size_t axis) { return items_[axis]; }

protected:
    Axes() = default;
    Axes(const std::initializer_list<int64_t>& items);
    bool Equals(const Axes& other) const;
    int64_t Get(size_t axis) const { return axis < kMaxDimNum ? items_[axis] : INT64_MIN; }
    void Set(size_t axis, int64_t value);
    void Append(int64_t value);

private:
    size_t rank_ = 0;
    int64_t items_[kMaxDimNum] = {};
};
}

namespace gert {
struct Shape : vfjit::Axes {
    static constexpr int64_t kInvalidDimValue = INT64_MIN;

    Shape() {}
    Shape(const std::initializer_list<int64_t>& dims) : Axes(dims) {}
    bool operator==(const Shape& other) const { return Equals(other); }
    bool operator!=(const Shape& other) const { return !Equals(other); }
    int64_t GetShapeSize() const;
    bool IsScalar() const { return GetDimNum() == 0; }
    void SetScalar() { SetDimNum(0); }
    int64_t GetDim(size_t axis) const { return Get(axis); }
    void SetDim(size_t axis, int64_t value) { Set(axis, value); }
    Shape& AppendDim(int64_t value) { return Append(value), *this; }
};

struct Stride : vfjit::Axes {
    static constexpr int64_t kInvalidStrideValue = INT64_MIN;

    Stride() {}
    Stride(const std::initializer_list<int64_t>& strides) : Axes(strides) {}
    bool operator==(const Stride& other) const { return Equals(other); }
    bool operator!=(const Stride& other) const { return !Equals(other); }
    int64_t GetStride(size_t axis) const { return Get(axis); }
    void SetStride(size_t axis, int64_t value) { Set(axis, value); }
    Stride& AppendStride(int64_t value) { return Append(value), *this; }
};

// The shape that the network gave a tensor, and the one that it has in memory.
struct StorageShape {
    StorageShape() {}
    StorageShape(const std::initializer_list<int64_t>& origin, const std::initializer_list<int64_t>& storage)
        : origin_(origin), storage_(storage) {}
    const Shape& GetShape() const { return origin_; }
    const Shape& GetOriginShape() const { return origin_; }
    const Shape& GetStorageShape() const { return storage_; }
    Shape& MutableShape() { return origin_; }
    Shape& MutableOriginShape() { return origin_; }
    Shape& MutableStorageShape() { return storage_; }
    bool operator==(const StorageShape& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
    bool operator!=(const StorageShape& other) const { return !(*this == other); }

private:
    Shape origin_, storage_;
};
}
