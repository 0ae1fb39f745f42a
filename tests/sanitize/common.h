using namespace AscendC;
using namespace AscendC::Reg;

using Floats = __ubuf__ float*;
using Float = RegTensor<float>;

#define FULL CreateMask<float>()
#define BARRIER(earlier, later) LocalMemBar<MemType::earlier, MemType::later>()

constexpr CastTrait ODD_HALVES{RegLayout::ONE, SatMode::UNKNOWN, MaskMergeMode::ZEROING, RoundMode::UNKNOWN};
constexpr CastTrait EVEN_HALVES{RegLayout::ZERO, SatMode::UNKNOWN, MaskMergeMode::ZEROING, RoundMode::UNKNOWN};
