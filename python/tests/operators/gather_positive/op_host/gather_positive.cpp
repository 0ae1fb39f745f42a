// An operator with one of everything: a list, an optional input, an output in place, and one of a computed shape.
#include "register/op_def_registry.h"

static ge::graphStatus Tile(gert::TilingContext* context)
{
    int64_t* tiling = context->GetTilingData<int64_t>();
    *tiling = *context->GetAttrs()->GetInt(0);
    context->SetTilingKey(context->GetDynamicInputDesc(0, 0)->GetStorageFormat() == ge::FORMAT_NCHW);
    // No blocks are asked for if `y` is empty, or the pair is to come out as a matrix.
    const gert::Shape& pair = context->GetOutputShape(1)->GetStorageShape();
    context->SetBlockDim(context->GetOutputShape(0)->GetStorageShape().GetShapeSize() != 0 && pair.GetDimNum() == 1);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

namespace ops {

class GatherPositive : public OpDef {
public:
    explicit GatherPositive(const char* name) : OpDef(name)
    {
        Input("xs").ParamType(DYNAMIC).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Input("bias").ParamType(OPTIONAL).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Input("pair").ParamType(REQUIRED).DataType({ge::DT_INT4}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND}).OutputShapeDependOnCompute();
        Output("pair").ParamType(REQUIRED).DataType({ge::DT_INT4}).Format({ge::FORMAT_ND});
        Attr("threads").AttrType(OPTIONAL).Int(1);
        AICore().SetTiling(Tile).AddConfig("ascend950");
    }
};

OP_ADD(GatherPositive);

} // namespace ops
