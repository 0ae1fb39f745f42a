// A node of a graph, as the checks that a definition names take it. They compile, and are never called.
#pragma once
#include <functional>
#include <memory>

#include "../vfjit/unmodelled.h"
#include "tensor.h"

namespace ge {
// Operators reach these through `using namespace ge`.
using std::function, std::make_shared, std::shared_ptr, std::string, std::vector;

class Operator {
public:
    std::string GetName() const;
    std::string GetOpType() const;
    graphStatus GetName(AscendString& name) const;
    graphStatus GetOpType(AscendString& type) const;
    size_t GetInputsSize() const;
    size_t GetOutputsSize() const;
    TensorDesc GetInputDesc(uint32_t index) const;
    TensorDesc GetInputDesc(const std::string& name) const;
    TensorDesc GetInputDescByName(const char* name) const;
    TensorDesc GetOutputDesc(uint32_t index) const;
    TensorDesc GetOutputDesc(const std::string& name) const;
    TensorDesc GetOutputDescByName(const char* name) const;
    TensorDesc GetDynamicInputDesc(const std::string& name, uint32_t index) const;
    TensorDesc GetDynamicOutputDesc(const std::string& name, uint32_t index) const;
    int32_t GetDynamicInputNum(const std::string& name) const;
    int32_t GetDynamicOutputNum(const std::string& name) const;
    graphStatus TryGetInputDesc(const std::string& name, TensorDesc& desc) const;
    graphStatus GetInputConstData(const std::string& name, Tensor& data) const;
    graphStatus UpdateInputDesc(const std::string& name, const TensorDesc& desc);
    graphStatus UpdateOutputDesc(const std::string& name, const TensorDesc& desc);
    template <class T> graphStatus GetAttr(const std::string&, T&) const { vfjit::Unmodelled("a graph's operator"); }
    template <class T> Operator& SetAttr(const std::string&, const T&) { vfjit::Unmodelled("a graph's operator"); }
};
}
