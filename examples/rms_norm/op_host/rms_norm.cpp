// The definition and the tiling of y = x * rstd * gamma, where rstd = 1 / sqrt(mean(x^2) + epsilon) along the last axis.
#include <algorithm>

#include "../op_kernel/rms_norm_tiling.h"
#include "log/log.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

static ge::graphStatus Tile(gert::TilingContext* context)
{
    const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
    const int64_t columns = context->GetInputShape(1)->GetStorageShape().GetShapeSize();
    if (columns == 0 || x.GetDimNum() == 0 || x.GetDim(x.GetDimNum() - 1) != columns) {
        OP_LOGE(context->GetNodeName(), "gamma has %ld elements, which is not the length of a row of x", columns);
        return ge::GRAPH_FAILED;
    }

    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    // A column takes two queues and two float buffers, and the sums take 512 bytes.
    const uint64_t perColumn = 2 * ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType()) + 2 * sizeof(float);
    const uint64_t most = (ubBytes - 512) / perColumn / 64 * 64;

    auto* tiling = context->GetTilingData<RmsNormTiling>();
    tiling->rows = x.GetShapeSize() / columns;
    tiling->columns = columns;
    tiling->tile = std::min<uint64_t>((columns + 63) / 64 * 64, most);
    tiling->epsilon = *context->GetAttrs()->GetFloat(0);
    context->SetTilingKey(tiling->columns <= tiling->tile ? ROW_FITS : ROW_IS_SPLIT);
    context->SetBlockDim(std::clamp<uint64_t>(tiling->rows, 1, platform.GetCoreNumAiv()));
    context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize();
    return ge::GRAPH_SUCCESS;
}

} // namespace optiling

namespace ops {

class RmsNorm : public OpDef {
public:
    explicit RmsNorm(const char* name) : OpDef(name)
    {
        const std::vector<ge::DataType> types = {ge::DT_FLOAT, ge::DT_FLOAT16};
        const std::vector<ge::Format> formats = {ge::FORMAT_ND, ge::FORMAT_ND};
        this->Input("x").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Input("gamma").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("y").ParamType(REQUIRED).DataType(types).Format(formats);
        this->Output("rstd").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT}).Format(formats);
        this->Attr("epsilon").AttrType(OPTIONAL).Float(1e-6f);
        this->AICore().SetTiling(optiling::Tile).AddConfig("ascend950");
    }
};

OP_ADD(RmsNorm);

} // namespace ops
