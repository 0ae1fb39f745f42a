// An operator whose tiling checks what it is shown. `../../contexts.rs` makes the call.
#include "graph/operator_reg.h"
#include "graph/utils/type_utils.h"
#include "register/device_op_impl_registry.h"
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"

#define CHECK(holds) \
    if (!(holds)) return std::puts(#holds), ge::GRAPH_FAILED

REG_OP(Probe).INPUT(x, TensorType({DT_FLOAT})).ATTR(scale, Float, 0.1).OP_END_FACTORY_REG(Probe)

namespace optiling {
static const int printed_early = std::puts("not a part of the answer");

BEGIN_TILING_DATA_DEF(Inner)
    TILING_DATA_FIELD_DEF(uint8_t, flag);
END_TILING_DATA_DEF;
BEGIN_TILING_DATA_DEF(Outer)
    TILING_DATA_FIELD_DEF(uint8_t, first);
    TILING_DATA_FIELD_DEF_ARR(uint16_t, 2, pair);
    TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
    TILING_DATA_FIELD_DEF(uint32_t, last);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Probe, Outer)

struct Info {
    int parsed;
};

static ge::graphStatus Parse(gert::TilingParseContext* context) {
    context->GetCompiledInfo<Info>()->parsed += 7;
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Tile(gert::TilingContext* context) {
    CHECK(context->GetCompileInfo<Info>()->parsed == 7);

    // The inputs are x, one that is left out, a list of two, and sizes.
    CHECK(context->GetComputeNodeInputNum() == 4 && context->GetComputeNodeInfo()->GetIrInputsNum() == 4);
    CHECK(!context->GetOptionalInputShape(1) && !context->GetOptionalInputDesc(1) && !context->GetInputShape(4));
    CHECK(context->GetInputShape(1)->GetStorageShape() == gert::Shape({5}));
    CHECK(context->GetDynamicInputShape(2, 1) == context->GetInputShape(2) && !context->GetDynamicInputShape(2, 2));
    CHECK(context->GetRequiredInputTensor(3)->GetData<int32_t>()[2] == 2 && !context->GetInputTensor(0)->GetAddr());
    CHECK(context->GetInputTensor(0)->GetSize() == 12 && context->GetOutputShape(0)->GetOriginShape()[1] == 3);
    CHECK(ge::TypeUtils::DataTypeToSerialString(context->GetOutputDesc(0)->GetDataType()) == "DT_BFLOAT16");

    const gert::RuntimeAttrs& attributes = *context->GetAttrs();
    CHECK(*attributes.GetFloat(0) == 0.1f && *attributes.GetFloat(1) == -INFINITY);
    CHECK(attributes.GetStr(2) == std::string("a \"b\"\n"));
    CHECK(attributes.GetAttrPointer<gert::TypedContinuousVector<bool>>(3)->GetData()[1]);
    CHECK(attributes.GetListFloat(4)->GetData()[1] == 2.5f && attributes.GetListListInt(5)->GetSize() == 2);
    CHECK(static_cast<const int64_t*>(attributes.GetListListInt(5)->Get(1)->GetData())[1] == -3);
    CHECK(*attributes.GetInt(6) == 9 && !attributes.GetInt(7));

    Outer outer;
    outer.set_first(1), outer.get_pair()[1] = 2, outer.inner.set_flag(3), outer.set_last(4);
    const uint8_t expected[24] = {1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 4};
    gert::TilingData& data = *context->GetRawTilingData();
    outer.SaveToBuffer(data.GetData(), data.GetCapacity());
    data.SetDataSize(outer.GetDataSize());
    CHECK(data.GetDataSize() == sizeof expected && std::memcmp(data.GetData(), expected, sizeof expected) == 0);
    return context->SetBlockDim(3);
}

IMPL_OP_OPTILING(Probe).Tiling(Tile).TilingParse<Info>(Parse).TilingInputsDataDependency({3}).PrivateAttr("own", 9L);
DEVICE_IMPL_OP_OPTILING(Probe).Tiling(Tile);
}

namespace ops {
struct Probe : OpDef {
    explicit Probe(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT16});
        Input("absent").ParamType(OPTIONAL).Follow("x");
        Input("list").ParamType(DYNAMIC).DataType({ge::DT_INT8, ge::DT_UINT8});
        Input("sizes").DataTypeList({ge::DT_INT32, ge::DT_INT64});
        Output("y").Follow("x");
        Attr("scale").AttrType(OPTIONAL).Float(0.1f);
        Attr("floor").AttrType(OPTIONAL).Float(-INFINITY);
        Attr("text").AttrType(OPTIONAL).String("a \"b\"\n");
        Attr("flags").AttrType(OPTIONAL).ListBool({false, true});
        Attr("weights").AttrType(OPTIONAL).ListFloat({1, 2.5});
        Attr("pads").AttrType(OPTIONAL).ListListInt({{1}, {2, -3}});
        OpAICoreConfig config;
        config.Input("x").DataType({ge::DT_FLOAT, ge::DT_BF16});
        AICore().AddConfig("ascend950", config.ExtendCfgInfo("opFile.value", "kernel"));
        config.Input("x").DataType({ge::DT_FLOAT, ge::DT_DOUBLE});
        AICore().AddConfig("ascend910b", config);
    }
};
OP_ADD(Probe);
}
