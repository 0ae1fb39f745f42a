// What all the contexts that an operator's functions take have in common.
#pragma once
#include <securec.h>

#include "compute_node_info.h"

namespace fe {
class PlatFormInfos;
}

namespace gert {
// As the parse of compile information sees it: the inputs are the JSON and the platform, and it fills the output.
class KernelContext {
public:
    KernelContext(const ComputeNodeInfo* node, fe::PlatFormInfos* platform, void* compile_info)
        : node_(node), platform_(platform), compile_info_(compile_info) {}
    const char* GetInputStrPointer(size_t index) const { return index == 0 ? "{}" : nullptr; }
    template <class T> T GetInputValue(size_t index) const {
        return (T)(index == 1 ? (const void*)platform_ : GetInputStrPointer(index));
    }
    template <class T> T* GetOutputPointer(size_t index) { return static_cast<T*>(index ? nullptr : compile_info_); }

protected:
    const ComputeNodeInfo* node_;
    fe::PlatFormInfos* platform_;
    void* compile_info_;
};

class ExtendedKernelContext : public KernelContext {
public:
    using KernelContext::KernelContext;
    const ComputeNodeInfo* GetComputeNodeInfo() const { return node_; }
    const char* GetNodeType() const { return node_->type; }
    const char* GetNodeName() const { return node_->type; }
    const char* GetKernelType() const { return node_->type; }
    const char* GetKernelName() const { return node_->type; }
    const RuntimeAttrs* GetAttrs() const { return node_->GetAttrs(); }
    size_t GetComputeNodeInputNum() const { return node_->GetInputsNum(); }
    size_t GetComputeNodeOutputNum() const { return node_->GetOutputsNum(); }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t ir_index) const { return node_->inputs.Port(ir_index); }
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t ir_index) const { return node_->outputs.Port(ir_index); }

    const CompileTimeTensorDesc* GetInputDesc(size_t index) const { return node_->inputs.At(index); }
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return node_->outputs.At(index); }
    const CompileTimeTensorDesc* GetRequiredInputDesc(size_t ir_index) const { return node_->inputs.At(ir_index, 0); }
    const CompileTimeTensorDesc* GetOptionalInputDesc(size_t ir_index) const { return node_->inputs.At(ir_index, 0); }
    const CompileTimeTensorDesc* GetDynamicInputDesc(size_t ir_index, size_t item) const {
        return node_->inputs.At(ir_index, item);
    }
};
}
