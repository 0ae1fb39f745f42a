// The operands that select a form of a raw vector intrinsic. Each is a type that holds the Reg calls' own value.

//:: ::

//: __reg
namespace __reg = AscendC::Reg;

//: __Tag
template <auto tagged> struct __Tag { static constexpr auto value = tagged; };

//: MODE_UNKNOWN MODE_ZEROING MODE_MERGING
constexpr __Tag<__reg::MaskMergeMode::UNKNOWN> MODE_UNKNOWN = {};
constexpr __Tag<__reg::MaskMergeMode::ZEROING> MODE_ZEROING = {};
constexpr __Tag<__reg::MaskMergeMode::MERGING> MODE_MERGING = {};

//: NORM BLK BRC_B8 BRC_B16 BRC_B32 E2B_B16 E2B_B32
constexpr __Tag<__reg::LoadDist::DIST_NORM> NORM = {};
constexpr __Tag<__reg::LoadDist::DIST_BLK> BLK = {};
constexpr __Tag<__reg::LoadDist::DIST_BRC_B8> BRC_B8 = {};
constexpr __Tag<__reg::LoadDist::DIST_BRC_B16> BRC_B16 = {};
constexpr __Tag<__reg::LoadDist::DIST_BRC_B32> BRC_B32 = {};
constexpr __Tag<__reg::LoadDist::DIST_E2B_B16> E2B_B16 = {};
constexpr __Tag<__reg::LoadDist::DIST_E2B_B32> E2B_B32 = {};

//: US_B8 US_B16 DS_B8 DS_B16 DINTLV_B8 DINTLV_B16 DINTLV_B32
constexpr __Tag<__reg::LoadDist::DIST_US_B8> US_B8 = {};
constexpr __Tag<__reg::LoadDist::DIST_US_B16> US_B16 = {};
constexpr __Tag<__reg::LoadDist::DIST_DS_B8> DS_B8 = {};
constexpr __Tag<__reg::LoadDist::DIST_DS_B16> DS_B16 = {};
constexpr __Tag<__reg::LoadDist::DIST_DINTLV_B8> DINTLV_B8 = {};
constexpr __Tag<__reg::LoadDist::DIST_DINTLV_B16> DINTLV_B16 = {};
constexpr __Tag<__reg::LoadDist::DIST_DINTLV_B32> DINTLV_B32 = {};

//: UNPK_B8 UNPK_B16 UNPK_B32 UNPK4_B8
constexpr __Tag<__reg::LoadDist::DIST_UNPACK_B8> UNPK_B8 = {};
constexpr __Tag<__reg::LoadDist::DIST_UNPACK_B16> UNPK_B16 = {};
constexpr __Tag<__reg::LoadDist::DIST_UNPACK_B32> UNPK_B32 = {};
constexpr __Tag<__reg::LoadDist::DIST_UNPACK4_B8> UNPK4_B8 = {};

//: NORM_B8 NORM_B16 NORM_B32 INTLV_B8 INTLV_B16 INTLV_B32
constexpr __Tag<__reg::StoreDist::DIST_NORM_B8> NORM_B8 = {};
constexpr __Tag<__reg::StoreDist::DIST_NORM_B16> NORM_B16 = {};
constexpr __Tag<__reg::StoreDist::DIST_NORM_B32> NORM_B32 = {};
constexpr __Tag<__reg::StoreDist::DIST_INTLV_B8> INTLV_B8 = {};
constexpr __Tag<__reg::StoreDist::DIST_INTLV_B16> INTLV_B16 = {};
constexpr __Tag<__reg::StoreDist::DIST_INTLV_B32> INTLV_B32 = {};

//: ONEPT_B8 ONEPT_B16 ONEPT_B32
constexpr __Tag<__reg::StoreDist::DIST_FIRST_ELEMENT_B8> ONEPT_B8 = {};
constexpr __Tag<__reg::StoreDist::DIST_FIRST_ELEMENT_B16> ONEPT_B16 = {};
constexpr __Tag<__reg::StoreDist::DIST_FIRST_ELEMENT_B32> ONEPT_B32 = {};

//: PK_B16 PK_B32 PK_B64 PK4_B32
constexpr __Tag<__reg::StoreDist::DIST_PACK_B16> PK_B16 = {};
constexpr __Tag<__reg::StoreDist::DIST_PACK_B32> PK_B32 = {};
constexpr __Tag<__reg::StoreDist::DIST_PACK_B64> PK_B64 = {};
constexpr __Tag<__reg::StoreDist::DIST_PACK4_B32> PK4_B32 = {};

//: US DS PK
constexpr __Tag<__reg::MaskDist::DIST_US> US = {};
constexpr __Tag<__reg::MaskDist::DIST_DS> DS = {};
constexpr __Tag<__reg::MaskDist::DIST_PACK> PK = {};

//: ROUND_R ROUND_A ROUND_F ROUND_C ROUND_Z ROUND_O ROUND_H
constexpr __Tag<AscendC::RoundMode::CAST_RINT> ROUND_R = {};
constexpr __Tag<AscendC::RoundMode::CAST_ROUND> ROUND_A = {};
constexpr __Tag<AscendC::RoundMode::CAST_FLOOR> ROUND_F = {};
constexpr __Tag<AscendC::RoundMode::CAST_CEIL> ROUND_C = {};
constexpr __Tag<AscendC::RoundMode::CAST_TRUNC> ROUND_Z = {};
constexpr __Tag<AscendC::RoundMode::CAST_ODD> ROUND_O = {};
constexpr __Tag<AscendC::RoundMode::CAST_HYBRID> ROUND_H = {};

//: RS_ENABLE RS_DISABLE
constexpr __Tag<__reg::SatMode::SAT> RS_ENABLE = {};
constexpr __Tag<__reg::SatMode::NO_SAT> RS_DISABLE = {};

//: PART_EVEN PART_ODD PART_P0 PART_P1 PART_P2 PART_P3
constexpr __Tag<__reg::RegLayout::ZERO> PART_EVEN = {};
constexpr __Tag<__reg::RegLayout::ONE> PART_ODD = {};
constexpr __Tag<__reg::RegLayout::ZERO> PART_P0 = {};
constexpr __Tag<__reg::RegLayout::ONE> PART_P1 = {};
constexpr __Tag<__reg::RegLayout::TWO> PART_P2 = {};
constexpr __Tag<__reg::RegLayout::THREE> PART_P3 = {};

//: LOWER HIGHER POS_LOWEST POS_HIGHEST
constexpr __Tag<__reg::HighLowPart::LOWEST> LOWER = {};
constexpr __Tag<__reg::HighLowPart::HIGHEST> HIGHER = {};
constexpr __Tag<__reg::HighLowPart::LOWEST> POS_LOWEST = {};
constexpr __Tag<__reg::HighLowPart::HIGHEST> POS_HIGHEST = {};

//: INC_ORDER DEC_ORDER
constexpr __Tag<__reg::IndexOrder::INCREASE_ORDER> INC_ORDER = {};
constexpr __Tag<__reg::IndexOrder::DECREASE_ORDER> DEC_ORDER = {};

//: MODE_NO_STORED MODE_STORED
constexpr __Tag<__reg::GatherMaskMode::NO_STORE_REG> MODE_NO_STORED = {};
constexpr __Tag<__reg::GatherMaskMode::STORE_REG> MODE_STORED = {};
