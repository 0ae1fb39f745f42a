// The builders of an operator's definition. Each keeps what it is told in a record of the runtime's.
#pragma once
#include "../graph/operator.h"
#include "op_impl_registry.h"

namespace vfjit {
struct Port;
struct Attribute;
struct Config;
struct Definition;
}

namespace optiling {
using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);
using PARAM_GENERALIZE_FUNC = ge::graphStatus (*)(const ge::Operator&, const ge::AscendString&, ge::AscendString&);

// Only a graph's compiler asks such functions.
struct OpCheckFuncHelper {
    template <class... Args> OpCheckFuncHelper(const Args&...) {}
};
}

#define FUNC_CHECK_SUPPORTED "check_supported"
#define FUNC_OP_SELECT_FORMAT "op_select_format"
#define FUNC_GET_OP_SUPPORT_INFO "get_op_support_info"
#define FUNC_GET_SPECIFIC_INFO "get_op_specific_info"

namespace ops {
enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FormatCheckOption : uint32_t { DEFAULT, STRICT, MAX };
enum class DependScope : uint32_t { ALL, TILING, INVALID_SCOPE };
enum class FollowType : uint32_t { ALL, DTYPE, FORMAT, SHAPE, INVALID_TYPE };
enum class CommentSection : uint32_t { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class ScalarType : uint32_t { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };
enum class HcclServerType : uint32_t { AICPU, AICORE, CCU, MAX };

struct ScalarVar {
    template <class T> ScalarVar(ScalarType, T number) : number(number) {}
    double number;
};

class OpParamDef {
public:
    explicit OpParamDef(vfjit::Port* port) : port_(port) {}
    OpParamDef& ParamType(Option presence);
    // These have an item for each variant.
    OpParamDef& DataType(const std::vector<ge::DataType>& types);
    OpParamDef& Format(const std::vector<ge::Format>& formats);
    // Each item of these goes with every variant.
    OpParamDef& DataTypeList(const std::vector<ge::DataType>& types);
    OpParamDef& FormatList(const std::vector<ge::Format>& formats);
    OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL);
    OpParamDef& To(ge::DataType type) { return DataTypeList({type}); }
    OpParamDef& To(const char* input) { return Follow(input, FollowType::DTYPE); }
    OpParamDef& ValueDepend(Option option, DependScope scope = DependScope::ALL);
    OpParamDef& OutputShapeDependOnCompute();
    OpParamDef& InitValue(uint64_t value);
    OpParamDef& InitValue(const ScalarVar& value);
    OpParamDef& InitValue(const std::vector<ScalarVar>& values);

    VFJIT_IGNORED_WITH(UnknownShapeFormat, const std::vector<ge::Format>&)
    VFJIT_IGNORED_WITH(FormatForBinQuery, const std::vector<ge::Format>&)
    VFJIT_IGNORED_WITH(DataTypeForBinQuery, const std::vector<ge::DataType>&)
    VFJIT_IGNORED(AutoContiguous)
    VFJIT_IGNORED(IgnoreContiguous)
    VFJIT_IGNORED(Scalar)
    VFJIT_IGNORED(ScalarList)
    VFJIT_IGNORED(Version)
    VFJIT_IGNORED(Comment)

private:
    vfjit::Port* port_;
};

class OpAttrDef {
public:
    explicit OpAttrDef(vfjit::Attribute* attribute) : attribute_(attribute) {}
    OpAttrDef& AttrType(Option presence);
    OpAttrDef& Bool();
    OpAttrDef& Bool(bool value);
    OpAttrDef& Int();
    OpAttrDef& Int(int64_t value);
    OpAttrDef& Float();
    OpAttrDef& Float(float value);
    OpAttrDef& String();
    OpAttrDef& String(const char* value);
    OpAttrDef& ListBool();
    OpAttrDef& ListBool(const std::vector<bool>& value);
    OpAttrDef& ListInt();
    OpAttrDef& ListInt(const std::vector<int64_t>& value);
    OpAttrDef& ListFloat();
    OpAttrDef& ListFloat(const std::vector<float>& value);
    OpAttrDef& ListListInt();
    OpAttrDef& ListListInt(const std::vector<std::vector<int64_t>>& value);
    VFJIT_IGNORED(Version)
    VFJIT_IGNORED(Comment)

private:
    OpAttrDef& Holds(const char* kind, int depth, const std::string& json, bool is_given);

    vfjit::Attribute* attribute_;
};

// What differs on one kind of card.
class OpAICoreConfig {
public:
    OpAICoreConfig(const char* soc = nullptr);
    OpAICoreConfig(const OpAICoreConfig& other);
    OpAICoreConfig& operator=(const OpAICoreConfig& other);
    OpParamDef& Input(const char* name);
    OpParamDef& Output(const char* name);
    OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value);
    VFJIT_IGNORED(DynamicCompileStaticFlag)
    VFJIT_IGNORED(DynamicFormatFlag)
    VFJIT_IGNORED(DynamicRankSupportFlag)
    VFJIT_IGNORED(DynamicShapeSupportFlag)
    VFJIT_IGNORED(NeedCheckSupportFlag)
    VFJIT_IGNORED(PrecisionReduceFlag)

private:
    friend class OpAICoreDef;
    vfjit::Config* config_;
};

class OpAICoreDef {
public:
    OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc tiling);
    OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config = {});
    VFJIT_IGNORED_WITH(SetCheckSupport, optiling::OP_CHECK_FUNC)
    VFJIT_IGNORED_WITH(SetOpSelectFormat, optiling::OP_CHECK_FUNC)
    VFJIT_IGNORED_WITH(SetOpSupportInfo, optiling::OP_CHECK_FUNC)
    VFJIT_IGNORED_WITH(SetOpSpecInfo, optiling::OP_CHECK_FUNC)
    VFJIT_IGNORED(SetParamGeneralize)
    VFJIT_IGNORED(LaunchWithZeroEleOutputTensors)
    optiling::OP_CHECK_FUNC GetCheckSupport() const { return nullptr; }
    optiling::OP_CHECK_FUNC GetOpSelectFormat() const { return nullptr; }
    optiling::OP_CHECK_FUNC GetOpSupportInfo() const { return nullptr; }
    optiling::OP_CHECK_FUNC GetOpSpecInfo() const { return nullptr; }
    optiling::PARAM_GENERALIZE_FUNC GetParamGeneralize() const { return nullptr; }

    vfjit::Definition* definition;
};

struct OpAICPUDef {
    VFJIT_IGNORED(Engine)
    VFJIT_IGNORED(FlagPartial)
    VFJIT_IGNORED(ComputeCost)
    VFJIT_IGNORED(FlagAsync)
    VFJIT_IGNORED(OpKernelLib)
    VFJIT_IGNORED(KernelSo)
    VFJIT_IGNORED(FunctionName)
    VFJIT_IGNORED(UserDefined)
    VFJIT_IGNORED(ExtendCfgInfo)
};
using OpHostCPUDef = OpAICPUDef;

struct OpMC2Def {
    VFJIT_IGNORED_WITH(HcclGroup, const char*)
    VFJIT_IGNORED_WITH(HcclGroup, std::initializer_list<const char*>)
    VFJIT_IGNORED_WITH(HcclGroup, const std::vector<const char*>&)
    VFJIT_IGNORED(HcclServerType)
};

class OpDef {
public:
    explicit OpDef(const char* type);
    OpParamDef& Input(const char* name);
    OpParamDef& Output(const char* name);
    OpAttrDef& Attr(const char* name);
    OpAICoreDef& AICore() { return core_; }
    OpAICPUDef& AICPU() { return cpu_; }
    OpHostCPUDef& HostCPU() { return cpu_; }
    OpMC2Def& MC2() { return mc2_; }
    VFJIT_IGNORED_WITH(SetInferShape, gert::OpImplRegisterV2::InferShapeKernelFunc)
    VFJIT_IGNORED_WITH(SetInferShapeRange, gert::OpImplRegisterV2::InferShapeRangeKernelFunc)
    VFJIT_IGNORED_WITH(SetInferDataType, gert::OpImplRegisterV2::InferDataTypeKernelFunc)
    VFJIT_IGNORED(Comment)
    VFJIT_IGNORED(FormatMatchMode)
    VFJIT_IGNORED(EnableFallBack)

private:
    OpAICoreDef core_;
    OpAICPUDef cpu_;
    OpMC2Def mc2_;
};
}

namespace vfjit {
// Both are called once `main` runs, when the constants of every file have their values.
int AddOperator(const char* type, ops::OpDef (*define)(const char* type));
int AddConfig(const char* type, const char* soc, ops::OpAICoreConfig (*configure)());
}

#define OP_ADD(type, ...) \
    static int VFJIT_FRESH_NAME = ::vfjit::AddOperator(#type, [](const char* it) -> ::ops::OpDef { return type(it); })
#define REGISTER_OP_AICORE_CONFIG(type, soc, ...) \
    static int VFJIT_FRESH_NAME = ::vfjit::AddConfig(#type, #soc, (__VA_ARGS__))
