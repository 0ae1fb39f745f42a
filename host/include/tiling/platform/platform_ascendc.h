// The guard is the vendor's, so that a checkout's copy adds nothing where a relative path reaches it.
#ifndef PLATFORM_ASCENDC_H
#define PLATFORM_ASCENDC_H
#include <csignal>
#include <cstdint>

#include <platform/soc_spec.h>

#define ASCENDC_ASSERT(holds, report) do { if (!(holds)) { report; raise(SIGABRT); } } while (0)

namespace fe {
class PlatFormInfos;
}

namespace platform_ascendc {
enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
enum class SocVersion {
    ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_55, ASCEND910_95 = ASCEND950,
    // Counting goes on from the alias, as in the vendor's header.
    AS31XM1, ASCEND031, ASCEND035, ASCEND310, ASCEND610, ASCEND610Lite, ASCEND910_93, BS9SX1A, BS9SX2A,
    HI3796CV300CS, HI3796CV300ES, MC61AM21A, MC62, SD3403, KIRINX90, KIRIN9030, MC32DM11A, ASCEND350,
    RESERVED_VERSION = 99999,
};

class PlatformAscendC {
public:
    explicit PlatformAscendC(fe::PlatFormInfos* infos) : infos_(infos) {}

    SocVersion GetSocVersion() const { return SocVersion::ASCEND950; }
    NpuArch GetCurNpuArch() const { return NpuArch::DAV_3510; }
    uint32_t GetVecRegLen() const;

    uint32_t GetCoreNum() const;
    uint32_t GetCoreNumAic() const;
    uint32_t GetCoreNumAiv() const;
    // Only the 310P has cores of this kind.
    uint32_t GetCoreNumVector() const { return 0; }
    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const;
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const {
        return CalcTschNumBlocks(slices, cube_cores, vector_cores);
    }

    void GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const;
    void GetCoreMemBw(const CoreMemType& memory, uint64_t& bandwidth) const;
    void ReserveLocalMemory(ReservedSize size) { reserved_bytes_ = 8192u << static_cast<int>(size); }

    uint32_t GetLibApiWorkSpaceSize() const { return 16 << 20; }
    uint32_t GetResCubeGroupWorkSpaceSize() const;
    uint32_t GetResGroupBarrierWorkSpaceSize() const;

private:
    const fe::PlatFormInfos& Infos() const;

    fe::PlatFormInfos* infos_;
    uint32_t reserved_bytes_ = 0;
};

class PlatformAscendCManager {
public:
    static PlatformAscendC* GetInstance(const char* soc_version = nullptr);
};
}  // namespace platform_ascendc
#endif
