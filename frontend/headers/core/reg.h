//:: AscendC::Reg

//: RegTrait RegTraitNumOne RegTraitNumTwo RegTensor MaskReg AddrReg DefaultType
struct RegTrait { int REG_NUM = 1; };
constexpr RegTrait RegTraitNumOne = {1}, RegTraitNumTwo = {2};
template <typename T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
    using ActualT = T;
    using RegType = __vector;
    static constexpr RegTrait trait = regTrait;
    static constexpr int REG_NUM = regTrait.REG_NUM;
    __vector reg[regTrait.REG_NUM];
    operator __vector&() { return reg[0]; }
    // It prints only in the vendor's CPU build.
    void Print() const {}
};
using MaskReg = vector_bool;
using AddrReg = vector_address;
struct DefaultType {};

//: UnalignReg UnalignRegForLoad UnalignRegForStore
// The bytes that a store stream holds back, and how many they are. A load stream only needs to have been prepared.
struct UnalignReg { __vector __held; int64_t __length = 0; bool __is_unprepared = true; };
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

//: TypeGet
template <typename Element> struct TypeGet { using T = RegTensor<Element>; };

//: MaskMergeMode
enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };

//: HighLowPart
enum class HighLowPart { LOWEST, HIGHEST };

//: GatherMaskMode
// The vendor has two enums of this name. As one, it is not ambiguous in source that uses both namespaces.
enum class GatherMaskMode { NO_STORE_REG, STORE_REG, VERSION_V1 = 0, VERSION_V2 };

//: MemType
enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };

//: MaskDist
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK = 1 };

//: PostLiteral
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };

//: DataCopyMode
enum class DataCopyMode { DATA_BLOCK_COPY };

//: MaskPattern
enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };

//: LoadDist
enum class LoadDist {
    DIST_NORM, DIST_BRC_B8, DIST_BRC_B16, DIST_BRC_B32, DIST_US_B8 = 6, DIST_US_B16, DIST_DS_B8, DIST_DS_B16,
    DIST_BDINTLV, DIST_DINTLV_B8, DIST_DINTLV_B16, DIST_UNPACK_B8, DIST_UNPACK_B16, DIST_BLK, DIST_E2B_B16,
    DIST_E2B_B32, DIST_UNPACK_B32, DIST_DINTLV_B32, DIST_UNPACK4_B8, DIST_SPLT4CHN_B8, DIST_SPLT2CHN_B8,
    DIST_SPLT2CHN_B16
};

//: StoreDist
enum class StoreDist {
    DIST_NORM_B8, DIST_NORM_B16, DIST_NORM_B32, DIST_FIRST_ELEMENT_B8, DIST_FIRST_ELEMENT_B16, DIST_FIRST_ELEMENT_B32,
    DIST_PACK_B16, DIST_PACK_B32, DIST_INTLV_B8, DIST_INTLV_B16, DIST_PACK_B64, DIST_INTLV_B32, DIST_PACK4_B32,
    DIST_MRG4CHN_B8, DIST_MRG2CHN_B8, DIST_MRG2CHN_B16, DIST_NORM
};

//: RegLayout
enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };

//: SatMode
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };

//: CastTrait
struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
};

//: castTrait
constexpr CastTrait castTrait = {};

//: IndexOrder
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };

//: HistogramsBinType HistogramsType
enum class HistogramsBinType { BIN0, BIN1, BIN2, BIN3, BIN4, BIN5, BIN6, BIN7 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };

//: ReduceType
using ReduceType = AscendC::ReduceType;

//: PairReduce
enum class PairReduce { SUM };

//: ExpSpecificMode
struct ExpSpecificMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    ExpAlgo algo = ExpAlgo::INTRINSIC;
};

//: LnSpecificMode
struct LnSpecificMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    LnAlgo algo = LnAlgo::INTRINSIC;
};

//: LogSpecificMode
struct LogSpecificMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    LogAlgo algo = LogAlgo::INTRINSIC;
};

//: Log2SpecificMode
struct Log2SpecificMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    Log2Algo algo = Log2Algo::INTRINSIC;
};

//: Log10SpecificMode
struct Log10SpecificMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    Log10Algo algo = Log10Algo::INTRINSIC;
};

//: DivSpecificMode
struct DivSpecificMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    bool precisionMode = false;
    DivAlgo algo = DivAlgo::INTRINSIC;
};

//: SqrtSpecificMode
struct SqrtSpecificMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    bool precisionMode = false;
    SqrtAlgo algo = SqrtAlgo::INTRINSIC;
};
