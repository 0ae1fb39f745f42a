// A tensor as a tiling sees it. Only one whose values the operator depends on has an address.
#pragma once
#include "storage_format.h"

namespace gert {
using TensorAddress = void*;
enum TensorPlacement : int32_t { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };
enum TensorVersion : uint8_t { kTensorV1, kTensorV2 };

struct TensorPlacementUtils {
    static bool IsOnDevice(TensorPlacement place) { return place == kOnDeviceHbm || place == kOnDeviceP2p; }
    static bool IsOnHost(TensorPlacement place) { return place == kOnHost || place == kFollowing; }
};

class TensorData {
public:
    TensorAddress GetAddr() const { return address_; }
    size_t GetSize() const { return size_; }
    TensorPlacement GetPlacement() const { return placement_; }

private:
    friend class Tensor;
    TensorAddress address_ = nullptr;
    size_t size_ = 0;
    TensorPlacement placement_ = kTensorPlacementEnd;
};

class CompileTimeTensorDesc {
public:
    ge::DataType GetDataType() const { return type_; }
    const StorageFormat& GetFormat() const { return format_; }
    ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
    ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }
    ExpandDimsType GetExpandDimsType() const { return format_.GetExpandDimsType(); }
    bool IsExist() const { return exists_; }
    StorageFormat& MutableFormat() { return format_; }
    void SetDataType(ge::DataType type) { type_ = type; }
    void SetOriginFormat(ge::Format format) { format_.SetOriginFormat(format); }
    void SetStorageFormat(ge::Format format) { format_.SetStorageFormat(format); }
    void SetExpandDimsType(const ExpandDimsType& expansion) { format_.SetExpandDimsType(expansion); }
    void SetExist(bool exists) { exists_ = exists; }

private:
    ge::DataType type_ = ge::DT_UNDEFINED;
    StorageFormat format_;
    bool exists_ = true;
};

// The shape comes first, since operators cast between pointers to the two.
class Tensor : private StorageShape, public CompileTimeTensorDesc {
public:
    Tensor() {}
    Tensor(const gert::StorageShape& shape, const StorageFormat& format, ge::DataType type);
    Tensor(const gert::StorageShape& shape, const StorageFormat& format, TensorPlacement placement, ge::DataType type,
           TensorAddress address);

    using StorageShape::GetOriginShape, StorageShape::GetStorageShape;
    using StorageShape::MutableOriginShape, StorageShape::MutableStorageShape;
    const gert::StorageShape& GetShape() const { return *this; }
    gert::StorageShape& GetShape() { return *this; }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }

    template <class T> const T* GetData() const { return static_cast<const T*>(GetAddr()); }
    template <class T> T* GetData() { return static_cast<T*>(GetAddr()); }
    const void* GetAddr() const { return data_.address_; }
    void* GetAddr() { return data_.address_; }
    size_t GetSize() const { return data_.size_; }
    void SetSize(size_t size) { data_.size_ = size; }
    TensorPlacement GetPlacement() const { return data_.placement_; }
    void SetPlacement(TensorPlacement placement) { data_.placement_ = placement; }
    const TensorData& GetTensorData() const { return data_; }
    TensorVersion GetVersion() const { return kTensorV1; }

private:
    TensorData data_;
};
}
