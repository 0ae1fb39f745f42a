// A tiling that checks its platform, and then does as `ask` says.
#include <nlohmann/json.hpp>

#include "../op_kernel/key.h"
#include "log/log.h"
#include "platform/platform_info.h"
#include "register/op_def_registry.h"
#include "securec.h"
#include "tiling/tiling_api.h"

#define CHECK(holds) OP_CHECK_IF(!(holds), OP_LOGE(context, "not so: %s", #holds), return ge::GRAPH_FAILED)

using namespace platform_ascendc;

int TileOlder();

static ge::graphStatus Tile(gert::TilingContext* context) {
    PlatformAscendC card(context->GetPlatformInfo());
    uint64_t bytes = 0;
    CHECK(card.GetCoreNumAiv() == 12 && card.GetCoreNumAic() == 6 && card.CalcTschNumBlocks(5, 6, 12) == 3);
    CHECK(PlatformAscendCManager::GetInstance()->GetCoreNum() == 12);
    card.ReserveLocalMemory(ReservedSize::RESERVED_SIZE_16K);
    card.GetCoreMemSize(CoreMemType::UB, bytes);
    CHECK(bytes == 65536 - 16384);

    fe::PlatformInfo info;
    fe::OptionalInfo optional;
    fe::PlatformInfoManager::Instance().GetPlatformInfoWithOutSocVersion(info, optional);
    CHECK(info.str_info.short_soc_version == "Ascend950" && info.ai_core_spec.ub_size == 65536);
    CHECK(nlohmann::json::parse("{}")["vars"].empty());
    std::string types;
    context->GetPlatformInfo()->GetPlatformRes("AICoreintrinsicDtypeMap", "Intrinsic_data_move_l12bt", types);
    CHECK(types.find("bf16") != std::string::npos);

    char text[6] = "ab";
    CHECK(strcat_s(text, sizeof text, "cde") == EOK && string(text) == "abcde");
    CHECK(strcat_s(text, sizeof text, "f") != EOK && text[0] == 0);
    CHECK(memcpy_s(text, 2, "xyz", 3) != EOK && memcpy_s(text, 4, text + 1, 2) != EOK);
    CHECK(sprintf_s(text, sizeof text, "%d", 12345) == 5 && sprintf_s(text, sizeof text, "%d", 123456) == -1);
    CHECK(GET_TPL_TILING_KEY(7, false, 11) == 4 << 3 && GET_TPL_TILING_KEY(7, false, 4) == INVALID_TILING_KEY);

    const string ask = context->GetAttrs()->GetStr(0);
    if (ask == "older") return TileOlder();
    if (ask == "bandwidth") card.GetCoreMemBw(CoreMemType::HBM, bytes);
    if (ask == "refuse") {
        OP_LOGD(context, "chatter");
        OP_LOGE_FOR_INVALID_SHAPE("Card", "y", Ops::Base::ToString(gert::Shape{2, 3}), "[6]");
        return ge::GRAPH_FAILED;
    }
    ASCENDC_TPL_SEL_PARAM(context, 5, true, 50);
    return context->SetBlockDim(1);
}

namespace ops {
struct Card : OpDef {
    explicit Card(const char* name) : OpDef(name) {
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Attr("ask").AttrType(OPTIONAL).String("");
        AICore().SetTiling(Tile).AddConfig("ascend950");
    }
};
OP_ADD(Card);
}
