// Registers an operator's tiling, and what goes with it.
#pragma once
#include "../exe_graph/runtime/infer_shape_context.h"
#include "../exe_graph/runtime/tiling_context.h"
#include "../exe_graph/runtime/tiling_parse_context.h"
#include "../graph/ascend_string.h"
#include "../vfjit/ignored.h"

namespace vfjit {
struct Implementation;
}

namespace gert {
enum TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

class OpImplRegisterV2 {
    using Self = OpImplRegisterV2;
    using Indices = std::initializer_list<int32_t>;

public:
    using TilingKernelFunc = UINT32 (*)(TilingContext*);
    using TilingParseFunc = UINT32 (*)(TilingParseContext*);
    using KernelFunc = UINT32 (*)(KernelContext*);
    using InferShapeKernelFunc = UINT32 (*)(InferShapeContext*);
    using InferShapeRangeKernelFunc = UINT32 (*)(InferShapeRangeContext*);
    using InferDataTypeKernelFunc = UINT32 (*)(InferDataTypeContext*);
    using GenSimplifiedKeyKernelFunc = UINT32 (*)(TilingContext*, char*);

    explicit OpImplRegisterV2(const char* type, const char* file = "");
    Self& Tiling(TilingKernelFunc tiling, size_t most_bytes = 0);
    template <class Info> Self& TilingParse(TilingParseFunc parse) {
        return Parse(parse, []() -> void* { return new Info(); });
    }
    template <class Info> Self& TilingParse(KernelFunc parse) {
        return TilingParse<Info>(reinterpret_cast<TilingParseFunc>(parse));
    }
    Self& InputsDataDependency(Indices inputs);
    Self& TilingInputsDataDependency(Indices inputs, std::initializer_list<TilingPlacement> = {}) {
        return InputsDataDependency(inputs);
    }
    Self& OutputShapeDependOnCompute(Indices outputs);
    Self& NullableOutputs(Indices outputs);

    // These follow the attributes of the definition. Only a graph sets one, so one with no default is not there.
    Self& PrivateAttr(const char*) { return *this; }
    Self& PrivateAttr(const char* name, bool value);
    Self& PrivateAttr(const char* name, int64_t value);
    Self& PrivateAttr(const char* name, float value);
    Self& PrivateAttr(const char* name, const char* value);
    Self& PrivateAttr(const char* name, const std::vector<int64_t>& value);
    Self& PrivateAttr(const char* name, const std::vector<float>& value);

    VFJIT_IGNORED_WITH(InferShape, InferShapeKernelFunc)
    VFJIT_IGNORED_WITH(InferShapeRange, InferShapeRangeKernelFunc)
    VFJIT_IGNORED_WITH(InferDataType, InferDataTypeKernelFunc)
    VFJIT_IGNORED_WITH(GenSimplifiedKey, GenSimplifiedKeyKernelFunc)
    VFJIT_IGNORED_WITH(HostInputs, Indices)
    VFJIT_IGNORED(InferOutDataTypeSameWithFirstInput)
    VFJIT_IGNORED(InferFormat)
    VFJIT_IGNORED(OpExecuteFunc)
    VFJIT_IGNORED(Op2StageExecuteFuncs)
    VFJIT_IGNORED(CalcOpParam)
    VFJIT_IGNORED(GenerateTask)
    VFJIT_IGNORED(CheckSupport)
    VFJIT_IGNORED(OpSelectFormat)
    VFJIT_IGNORED(ExceptionDumpParseFunc)

private:
    Self& Parse(TilingParseFunc parse, void* (*make_info)());

    vfjit::Implementation* record_;
    bool is_for_this_card_;
};
}

#define IMPL_OP(type) static gert::OpImplRegisterV2 VFJIT_FRESH_NAME = gert::OpImplRegisterV2(#type, __FILE__)
#define IMPL_OP_OPTILING(type) IMPL_OP(type)
#define IMPL_OP_INFERSHAPE(type) IMPL_OP(type)
#define IMPL_OP_DEFAULT() IMPL_OP(DefaultImpl)
