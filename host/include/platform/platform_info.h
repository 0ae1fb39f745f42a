// The card, for code that has no context to ask.
#pragma once
#include <platform/platform_info_def.h>
#include <platform/platform_infos_def.h>

namespace fe {
// Each call gives 0 for success.
class PlatformInfoManager {
public:
    static PlatformInfoManager& Instance();
    static PlatformInfoManager& GeInstance() { return Instance(); }
    uint32_t InitializePlatformInfo() { return 0; }
    uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo&);
    uint32_t GetPlatformInfoWithOutSocVersion(PlatFormInfos& infos, OptionalInfos&);
};
}  // namespace fe
