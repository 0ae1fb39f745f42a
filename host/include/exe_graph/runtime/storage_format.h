// The format that the network gave a tensor, and the one that it has in memory.
#pragma once
#include "../../graph/types.h"
#include "shape.h"

namespace gert {
// Where axes of extent 1 go, to bring a shape to its format's rank. No tensor that vfjit makes has any.
class ExpandDimsType {
public:
    using AxisIndex = uint64_t;
    static constexpr size_t kMaxExpandSize = 56;

    ExpandDimsType() {}
    explicit ExpandDimsType(const char* digits);
    bool operator==(const ExpandDimsType& other) const { return size_ == other.size_ && mask_ == other.mask_; }
    AxisIndex GetFullSize() const { return size_; }
    void SetExpandIndex(AxisIndex axis) { mask_ |= uint64_t(1) << axis; }
    bool IsExpandIndex(AxisIndex axis) const { return mask_ >> axis & 1; }
    ge::graphStatus Expand(const Shape& shape, Shape& expanded) const;
    ge::graphStatus Expand(Shape& shape) const { return Expand(Shape(shape), shape); }

private:
    uint64_t size_ = 0, mask_ = 0;
};

struct StorageFormat {
    StorageFormat() {}
    StorageFormat(ge::Format origin, ge::Format storage, const ExpandDimsType& expansion)
        : origin_(origin), storage_(storage), expansion_(expansion) {}
    ge::Format GetOriginFormat() const { return origin_; }
    ge::Format GetStorageFormat() const { return storage_; }
    ExpandDimsType GetExpandDimsType() const { return expansion_; }
    ExpandDimsType& MutableExpandDimsType() { return expansion_; }
    void SetOriginFormat(ge::Format format) { origin_ = format; }
    void SetStorageFormat(ge::Format format) { storage_ = format; }
    void SetExpandDimsType(const ExpandDimsType& expansion) { expansion_ = expansion; }
    bool operator==(const StorageFormat& other) const {
        return origin_ == other.origin_ && storage_ == other.storage_ && expansion_ == other.expansion_;
    }
    bool operator!=(const StorageFormat& other) const { return !(*this == other); }

private:
    ge::Format origin_ = ge::FORMAT_ND, storage_ = ge::FORMAT_ND;
    ExpandDimsType expansion_;
};
}
