// What a tiling reads its call from, and writes its answer to. `compute_node_info.h` tells the indices apart.
#pragma once
#include "extended_kernel_context.h"
#include "tiling_data.h"

namespace gert {
struct Dim3 {
    Dim3(uint32_t x, uint32_t y = 1, uint32_t z = 1) : x(x), y(y), z(z) {}
    uint32_t x, y, z;
};

class TilingContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    const void* GetCompileInfo() const { return compile_info_; }
    template <class T> const T* GetCompileInfo() const { return static_cast<const T*>(compile_info_); }
    fe::PlatFormInfos* GetPlatformInfo() const { return platform_; }
    int32_t GetDeterministic() const { return 0; }
    int32_t GetDeterministicLevel() const { return 0; }

    const Tensor* GetInputTensor(size_t index) const;
    const Tensor* GetRequiredInputTensor(size_t ir_index) const { return node_->inputs.At(ir_index, 0); }
    const Tensor* GetOptionalInputTensor(size_t ir_index) const { return node_->inputs.At(ir_index, 0); }
    const Tensor* GetDynamicInputTensor(size_t ir_index, size_t item) const { return node_->inputs.At(ir_index, item); }
    const StorageShape* GetInputShape(size_t index) const;
    const StorageShape* GetOutputShape(size_t index) const;
    const StorageShape* GetRequiredInputShape(size_t ir_index) const { return GetDynamicInputShape(ir_index, 0); }
    const StorageShape* GetOptionalInputShape(size_t ir_index) const { return GetDynamicInputShape(ir_index, 0); }
    const StorageShape* GetDynamicInputShape(size_t ir_index, size_t item) const;

    // Every tensor is contiguous.
#define VFJIT_NO_VIEW(Port, ...) \
    bool Port##IsView(__VA_ARGS__) const { return false; } \
    const Stride* Get##Port##Stride(__VA_ARGS__) const { return nullptr; } \
    int64_t Get##Port##Offset(__VA_ARGS__) const { return -1; }
    VFJIT_NO_VIEW(Input, size_t)
    VFJIT_NO_VIEW(Output, size_t)
    VFJIT_NO_VIEW(RequiredInput, size_t)
    VFJIT_NO_VIEW(OptionalInput, size_t)
    VFJIT_NO_VIEW(DynamicInput, size_t, size_t)
#undef VFJIT_NO_VIEW

#define VFJIT_SETTING(Name, field) \
    ge::graphStatus Set##Name(decltype(field) value) { return field = value, ge::GRAPH_SUCCESS; } \
    decltype(field) Get##Name() const { return field; }
private:
    uint64_t key_ = 0;
    uint32_t blocks_ = 0, cpu_blocks_ = 0, schedule_mode_ = 0, dynamic_ub_bytes_ = 0;
    int32_t condition_ = 0;

public:
    VFJIT_SETTING(TilingKey, key_)
    VFJIT_SETTING(BlockDim, blocks_)
    VFJIT_SETTING(SimdNumBlocks, blocks_)
    VFJIT_SETTING(AicpuBlockDim, cpu_blocks_)
    VFJIT_SETTING(AicpuNumBlocks, cpu_blocks_)
    VFJIT_SETTING(ScheduleMode, schedule_mode_)
    VFJIT_SETTING(LocalMemorySize, dynamic_ub_bytes_)
    VFJIT_SETTING(DynUBufSize, dynamic_ub_bytes_)
    VFJIT_SETTING(TilingCond, condition_)
#undef VFJIT_SETTING
    ge::graphStatus SetNeedAtomic(bool is_needed) { return needs_atomic_ = is_needed, ge::GRAPH_SUCCESS; }
    bool NeedAtomic() const { return needs_atomic_; }
    ge::graphStatus SetSimtGridDim(const Dim3& grid) { return simt_grid_ = grid, ge::GRAPH_SUCCESS; }
    ge::graphStatus SetSimtBlockDim(const Dim3& block) { return simt_block_ = block, ge::GRAPH_SUCCESS; }
    const Dim3* GetSimtGridDim() const { return &simt_grid_; }
    const Dim3* GetSimtBlockDim() const { return &simt_block_; }

    TilingData* GetRawTilingData() { return &data_; }
    template <class T> T* GetTilingData() {
        if (sizeof(T) > data_.GetCapacity()) return nullptr;
        data_.SetDataSize(sizeof(T));
        return static_cast<T*>(data_.GetData());
    }
    size_t* GetWorkspaceSizes(size_t count);
    size_t GetWorkspaceNum() const { return workspace_count_; }

private:
    bool needs_atomic_ = false;
    Dim3 simt_grid_{0, 0, 0}, simt_block_{0, 0, 0};
    TilingData data_;
    size_t workspaces_[16] = {}, workspace_count_ = 0;
};
}
