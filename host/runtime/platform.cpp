// An Ascend 950, as its tilings see it.
#include <platform/platform_info.h>
#include <tiling/platform/platform_ascendc.h>
#include <vfjit/log.h>
#include <vfjit/unmodelled.h>

namespace {
fe::PlatFormInfos& Card() {
    static fe::PlatFormInfos card;
    return card;
}

void Unknown(const std::string& what) { vfjit::Unmodelled(("the platform's " + what).c_str()); }

uint64_t Number(const fe::PlatFormInfos& infos, const char* label, const char* key) {
    std::string text;
    infos.GetPlatformRes(label, key, text);
    return std::stoull(text);
}

// In the order of `CoreMemType`, which starts as `LocalMemType` does.
const char* const MEMORIES[][2] = {
    {"AICoreSpec", "l0_a_size"}, {"AICoreSpec", "l0_b_size"}, {"AICoreSpec", "l0_c_size"},
    {"AICoreSpec", "l1_size"},   {"SoCInfo", "l2_size"},      {"AICoreSpec", "ub_size"},
    {"SoCInfo", "memory_size"},  {"AICoreSpec", "fb0_size"},  {"AICoreSpec", "bt_size"},
};

uint64_t BytesOf(const fe::PlatFormInfos& infos, size_t memory) {
    if (memory >= std::size(MEMORIES)) Unknown("memory number " + std::to_string(memory));
    return Number(infos, MEMORIES[memory][0], MEMORIES[memory][1]);
}
}  // namespace

fe::PlatFormInfos* vfjit::MakePlatform(uint32_t cores, uint64_t ub_bytes) {
    const auto kib = [](uint64_t count) { return std::to_string(count << 10); };
    const std::string cubes = std::to_string(cores / 2 + cores % 2);
    Card().SetPlatformRes("version", {{"Short_SoC_version", "Ascend950"}, {"NpuArch", "3510"}});
    Card().SetPlatformRes("SoCInfo", {
        {"core_type_list", "CubeCore,VectorCore"}, {"ai_core_cnt", cubes}, {"cube_core_cnt", cubes},
        {"vector_core_cnt", std::to_string(cores)}, {"l2_size", kib(128 << 10)},
    });
    Card().SetPlatformRes("AICoreSpec", {
        {"ub_size", std::to_string(ub_bytes)}, {"ubblock_size", "32"}, {"vector_reg_width", "256"},
        {"l0_a_size", kib(64)}, {"l0_b_size", kib(64)}, {"l0_c_size", kib(256)}, {"l1_size", kib(512)},
        {"fb0_size", kib(4)}, {"bt_size", kib(4)},
    });
    // Tilings tell this card from older ones by the `bf16` here.
    Card().SetPlatformRes("AICoreintrinsicDtypeMap", {{"Intrinsic_data_move_l12bt", "f16,f32,s32,bf16"}});
    Card().SetCoreNum(cores);
    return &Card();
}

namespace fe {
PlatFormInfos::PlatFormInfos() = default;
PlatFormInfos::PlatFormInfos(const PlatFormInfos&) = default;
PlatFormInfos& PlatFormInfos::operator=(const PlatFormInfos&) = default;
PlatFormInfos::~PlatFormInfos() = default;

bool PlatFormInfos::GetPlatformRes(const std::string& label, const std::string& key, std::string& value) const {
    const auto section = sections_.find(label);
    if (section == sections_.end() || !section->second.count(key)) Unknown("`" + key + "` of `" + label + "`");
    value = section->second.at(key);
    return true;
}

// A part of a section would pass for all of it.
bool PlatFormInfos::GetPlatformRes(const std::string& label, Section&) const {
    Unknown("whole section `" + label + "`");
    return false;
}

void PlatFormInfos::SetPlatformRes(const std::string& label, const Section& section) { sections_[label] = section; }

uint32_t PlatFormInfos::GetCoreNumByType(const std::string& type) const {
    if (type == "VectorCore") return Number(*this, "SoCInfo", "vector_core_cnt");
    if (type != "AiCore" && type != "AICore") Unknown("count of cores of the type `" + type + "`");
    return Number(*this, "SoCInfo", "ai_core_cnt");
}

void PlatFormInfos::GetLocalMemSize(const LocalMemType& memory, uint64_t& bytes) const {
    bytes = BytesOf(*this, memory < LocalMemType::RESERVED ? static_cast<size_t>(memory) : std::size(MEMORIES));
}

void PlatFormInfos::GetLocalMemBw(const LocalMemType&, uint64_t&) const { Unknown("bandwidth"); }

std::map<std::string, std::vector<std::string>> PlatFormInfos::GetAICoreIntrinsicDtype() const {
    Unknown("list of instructions");
    return {};
}

std::map<std::string, std::vector<std::string>> PlatFormInfos::GetVectorCoreIntrinsicDtype() const {
    return GetAICoreIntrinsicDtype();
}

PlatformInfoManager& PlatformInfoManager::Instance() {
    static PlatformInfoManager manager;
    return manager;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo&) {
    const auto spec = [](const char* key) { return Number(Card(), "AICoreSpec", key); };
    Card().GetPlatformRes("version", "Short_SoC_version", info.str_info.short_soc_version);
    info.soc_info = {Card().GetCoreNumByType("AiCore"), Card().GetCoreNumByType("VectorCore"),
                     Number(Card(), "SoCInfo", "l2_size")};
    info.ai_core_spec = {spec("l0_a_size"), spec("l0_b_size"), spec("l0_c_size"),
                         spec("l1_size"),   spec("ub_size"),   spec("ubblock_size")};
    return 0;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatFormInfos& infos, OptionalInfos&) {
    infos = Card();
    return 0;
}
}  // namespace fe

namespace platform_ascendc {
const fe::PlatFormInfos& PlatformAscendC::Infos() const {
    if (!infos_) throw std::invalid_argument("a `PlatformAscendC` is made from a null pointer");
    return *infos_;
}

uint32_t PlatformAscendC::GetVecRegLen() const { return Number(Infos(), "AICoreSpec", "vector_reg_width"); }
uint32_t PlatformAscendC::GetCoreNum() const { return Infos().GetCoreNum(); }
uint32_t PlatformAscendC::GetCoreNumAic() const { return Number(Infos(), "SoCInfo", "cube_core_cnt"); }
uint32_t PlatformAscendC::GetCoreNumAiv() const { return Number(Infos(), "SoCInfo", "vector_core_cnt"); }

uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const {
    const uint32_t per_cube = cube_cores ? vector_cores / cube_cores : 0;
    if (per_cube == 0) return slices;
    const uint32_t blocks = (slices + per_cube - 1) / per_cube;
    if (per_cube != 2 || blocks <= cube_cores) return blocks;
    vfjit::Log(DLOG_ERROR, "", "%u slices need %u blocks, but there are %u cube cores", slices, blocks, cube_cores);
    return 0;
}

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const {
    bytes = BytesOf(Infos(), static_cast<size_t>(memory)) - (memory == CoreMemType::UB ? reserved_bytes_ : 0);
}

void PlatformAscendC::GetCoreMemBw(const CoreMemType&, uint64_t&) const { Unknown("bandwidth"); }

uint32_t PlatformAscendC::GetResCubeGroupWorkSpaceSize() const {
    vfjit::Log(DLOG_ERROR, "", "an Ascend 950 has no workspace for groups of cores");
    return UINT32_MAX;
}

uint32_t PlatformAscendC::GetResGroupBarrierWorkSpaceSize() const { return GetResCubeGroupWorkSpaceSize(); }

PlatformAscendC* PlatformAscendCManager::GetInstance(const char* soc_version) {
    static PlatformAscendC platform(&Card());
    if (soc_version && std::string(soc_version).rfind("Ascend950", 0) != 0) {
        vfjit::Unmodelled(("the card `" + std::string(soc_version) + "`").c_str());
    }
    return &platform;
}
}  // namespace platform_ascendc
