// The description of a card as structs. Fields whose values are not known are left out.
#pragma once
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace fe {
struct StrInfo {
    std::string short_soc_version;
};

struct SoCInfo {
    uint32_t ai_core_cnt = 0, vector_core_cnt = 0;
    uint64_t l2_size = 0;
};

struct AiCoreSpec {
    uint64_t l0_a_size = 0, l0_b_size = 0, l0_c_size = 0, l1_size = 0, ub_size = 0, ubblock_size = 0;
};

struct PlatformInfo {
    StrInfo str_info;
    SoCInfo soc_info;
    AiCoreSpec ai_core_spec;
};

struct OptionalInfo {};
}  // namespace fe
