// The tensors and attributes of one call.
//
// An `index` counts the tensors that are there: a list takes one for each item, and an optional input that is left out
// takes none. An `ir_index` counts the inputs or the outputs of the definition.
#pragma once
#include "runtime_attrs.h"

namespace gert {
// The tensors that one input or output of the definition has.
class AnchorInstanceInfo {
public:
    AnchorInstanceInfo(uint32_t start = 0, uint32_t count = 0) : start_(start), count_(count) {}
    size_t GetInstanceStart() const { return start_; }
    size_t GetInstanceNum() const { return count_; }

private:
    uint32_t start_, count_;
};
}

namespace vfjit {
// All the inputs, or all the outputs. What is not there is null.
struct Side {
    std::vector<gert::Tensor> tensors;
    std::vector<gert::AnchorInstanceInfo> ports;

    const gert::Tensor* At(size_t index) const;
    const gert::Tensor* At(size_t ir_index, size_t item) const;
    const gert::AnchorInstanceInfo* Port(size_t ir_index) const;
};
}

namespace gert {
class ComputeNodeInfo {
public:
    const char* GetNodeType() const { return type; }
    const char* GetNodeName() const { return type; }
    size_t GetIrInputsNum() const { return inputs.ports.size(); }
    size_t GetIrOutputsNum() const { return outputs.ports.size(); }
    size_t GetInputsNum() const { return inputs.tensors.size(); }
    size_t GetOutputsNum() const { return outputs.tensors.size(); }
    const AnchorInstanceInfo* GetInputInstanceInfo(size_t ir_index) const { return inputs.Port(ir_index); }
    const AnchorInstanceInfo* GetOutputInstanceInfo(size_t ir_index) const { return outputs.Port(ir_index); }
    const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return inputs.At(index); }
    const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return outputs.At(index); }
    const RuntimeAttrs* GetAttrs() const { return &attributes; }

    const char* type = "";
    vfjit::Side inputs, outputs;
    RuntimeAttrs attributes;
};
}
