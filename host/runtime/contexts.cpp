// The bodies of shapes, tensors, contexts and tiling data.
#include "exe_graph/runtime/tiling_context.h"
#include "records.h"
#include "register/tilingdata_base.h"

namespace vfjit {
Axes::Axes(const std::initializer_list<int64_t>& items) {
    if (items.size() > kMaxDimNum) return;
    for (int64_t item : items) Append(item);
}

bool Axes::Equals(const Axes& other) const {
    return rank_ == other.rank_ && memcmp(items_, other.items_, rank_ * sizeof *items_) == 0;
}

void Axes::Set(size_t axis, int64_t value) {
    if (axis >= kMaxDimNum) return;
    items_[axis] = value;
    // As in the SDK, the rank grows to one less than would hold the axis.
    if (rank_ < axis) rank_ = axis;
}

void Axes::Append(int64_t value) {
    if (rank_ < kMaxDimNum) items_[rank_++] = value;
}

const gert::Tensor* Side::At(size_t index) const { return index < tensors.size() ? &tensors[index] : nullptr; }

const gert::Tensor* Side::At(size_t ir_index, size_t item) const {
    const gert::AnchorInstanceInfo* port = Port(ir_index);
    return port && item < port->GetInstanceNum() ? At(port->GetInstanceStart() + item) : nullptr;
}

const gert::AnchorInstanceInfo* Side::Port(size_t ir_index) const {
    return ir_index < ports.size() ? &ports[ir_index] : nullptr;
}
}

namespace gert {
int64_t Shape::GetShapeSize() const {
    int64_t size = 1;
    for (size_t axis = 0; axis < GetDimNum(); axis++) {
        if (ge::MulOverflow(size, GetDim(axis), size)) return kInvalidDimValue;
    }
    return size;
}

ExpandDimsType::ExpandDimsType(const char* digits) {
    if (!digits || strlen(digits) > kMaxExpandSize) return;
    for (; digits[size_]; size_++) mask_ |= uint64_t(digits[size_] == '1') << size_;
}

ge::graphStatus ExpandDimsType::Expand(const Shape& shape, Shape& expanded) const {
    const size_t rank = shape.GetDimNum();
    expanded.SetScalar();
    for (size_t axis = 0, taken = 0; axis < size_ || taken < rank; axis++) {
        const bool is_added = rank != size_ && IsExpandIndex(axis);
        if (!is_added && taken == rank) return ge::GRAPH_FAILED;
        expanded.AppendDim(is_added ? 1 : shape[taken++]);
    }
    return ge::GRAPH_SUCCESS;
}

Tensor::Tensor(const gert::StorageShape& shape, const StorageFormat& format, ge::DataType type) : StorageShape(shape) {
    MutableFormat() = format;
    SetDataType(type);
}

Tensor::Tensor(const gert::StorageShape& shape, const StorageFormat& format, TensorPlacement placement,
               ge::DataType type, TensorAddress address)
    : Tensor(shape, format, type) {
    data_.address_ = address;
    data_.size_ = ge::GetSizeInBytes(GetShapeSize(), type);
    data_.placement_ = placement;
}

size_t RuntimeAttrs::GetAttrNum() const { return values.size(); }
const void* RuntimeAttrs::Find(size_t index) const { return index < values.size() ? values[index] : nullptr; }

std::unique_ptr<uint8_t[]> TilingData::CreateCap(size_t capacity) {
    uint8_t* memory = new uint8_t[sizeof(TilingData) + capacity]();
    reinterpret_cast<TilingData*>(memory)->Init(capacity, memory + sizeof(TilingData));
    return std::unique_ptr<uint8_t[]>(memory);
}

void* TilingData::Expand(size_t bytes) {
    if (size_ > capacity_ || bytes > capacity_ - size_) return nullptr;
    size_ += bytes;
    return static_cast<char*>(data_) + size_ - bytes;
}

ge::graphStatus TilingData::Add(const void* items, size_t width, size_t count) {
    void* room = count > capacity_ / width ? nullptr : Expand(width * count);
    return room ? (memcpy(room, items, width * count), ge::GRAPH_SUCCESS) : ge::GRAPH_FAILED;
}

static const StorageShape* ShapeOf(const Tensor* tensor) { return tensor ? &tensor->GetShape() : nullptr; }

// As in the SDK, the outputs follow the inputs.
const Tensor* TilingContext::GetInputTensor(size_t index) const {
    const size_t inputs = node_->GetInputsNum();
    return index < inputs ? node_->inputs.At(index) : node_->outputs.At(index - inputs);
}

const StorageShape* TilingContext::GetInputShape(size_t index) const { return ShapeOf(node_->inputs.At(index)); }
const StorageShape* TilingContext::GetOutputShape(size_t index) const { return ShapeOf(node_->outputs.At(index)); }

const StorageShape* TilingContext::GetDynamicInputShape(size_t ir_index, size_t item) const {
    return ShapeOf(node_->inputs.At(ir_index, item));
}

size_t* TilingContext::GetWorkspaceSizes(size_t count) {
    return count > std::size(workspaces_) ? nullptr : (workspace_count_ = count, workspaces_);
}
}

namespace optiling {
size_t TilingDef::vfjit_place(size_t alignment, size_t bytes) {
    const size_t offset = (vfjit_size + alignment - 1) / alignment * alignment;
    vfjit_size = offset + bytes;
    return offset;
}

size_t TilingDef::vfjit_nest(TilingDef& inner) {
    inner.vfjit_next = vfjit_first;
    vfjit_first = &inner;
    return inner.vfjit_offset = vfjit_place(8, inner.vfjit_size);
}

void TilingDef::vfjit_finish(const char* name, bool owns_bytes, void* data) {
    vfjit_name = name;
    vfjit_place(8, 0);
    if (owns_bytes) data = new uint8_t[vfjit_size]();
    if (data) SetDataPtr(data);
    vfjit_is_borrowed = data && !owns_bytes;
}

void TilingDef::SetDataPtr(void* data) {
    vfjit_bytes = static_cast<uint8_t*>(data);
    vfjit_is_borrowed = true;
    for (TilingDef* it = vfjit_first; it; it = it->vfjit_next) it->SetDataPtr(vfjit_bytes + it->vfjit_offset);
}

void TilingDef::SaveToBuffer(void* buffer, size_t capacity) {
    if (vfjit_is_borrowed) return;
    if (!buffer || vfjit_size > capacity) vfjit::Refuse(std::string("`") + vfjit_name + "` does not fit its buffer");
    memcpy(buffer, vfjit_bytes, vfjit_size);
}
}
