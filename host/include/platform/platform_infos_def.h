// The description of a card, as text under labels and keys. Asking for what it lacks is unmodelled.
#pragma once
#include <cstdint>
#include <map>
#include <string>
#include <vector>

// Operators count on the SDK to make these global.
using std::map;
using std::string;
using std::vector;

namespace fe {
enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class PlatFormInfos {
public:
    using Section = std::map<std::string, std::string>;

    PlatFormInfos();
    PlatFormInfos(const PlatFormInfos&);
    PlatFormInfos& operator=(const PlatFormInfos&);
    ~PlatFormInfos();

    bool Init() { return true; }
    bool GetPlatformRes(const std::string& label, const std::string& key, std::string& value) const;
    bool GetPlatformRes(const std::string& label, Section& section) const;
    void SetPlatformRes(const std::string& label, const Section& section);
    template <class... Args> bool GetPlatformResWithLock(Args&&... args) const { return GetPlatformRes(args...); }
    void SetPlatformResWithLock(const std::string& label, const Section& section) { SetPlatformRes(label, section); }

    uint32_t GetCoreNum() const { return cores_; }
    uint32_t GetCoreNumWithLock() const { return cores_; }
    uint32_t GetCoreNumByType(const std::string& type) const;
    void SetCoreNum(const uint32_t& cores) { cores_ = cores; }
    void SetCoreNumByCoreType(const std::string& type) { cores_ = GetCoreNumByType(type); }

    void GetLocalMemSize(const LocalMemType& memory, uint64_t& bytes) const;
    void GetLocalMemBw(const LocalMemType& memory, uint64_t& bandwidth) const;
    std::map<std::string, std::vector<std::string>> GetAICoreIntrinsicDtype() const;
    std::map<std::string, std::vector<std::string>> GetVectorCoreIntrinsicDtype() const;

private:
    std::map<std::string, Section> sections_;
    uint32_t cores_ = 0;
};

class OptionalInfos {
public:
    bool Init() { return true; }
};
}  // namespace fe

namespace vfjit {
// Describes the process's one card: an Ascend 950 with this many vector cores.
fe::PlatFormInfos* MakePlatform(uint32_t cores, uint64_t ub_bytes);
}  // namespace vfjit
