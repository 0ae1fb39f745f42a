// What the high-level API takes from the headers of the basic one.

//:: AscendC

//: CheckTensorPos
// It checks only in the vendor's CPU build.
template <typename T, typename... Texts> void CheckTensorPos(const LocalTensor<T>&, Hardware, const Texts&...) {}

//: CLAMPMODE
enum class CLAMPMODE { CLAMP_MAX, CLAMP_MIN };

//: DeQuantMode
enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

//* DropOutShapeInfo SelectWithBytesMaskShapeInfo
struct $ { uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0; };

//: PadParams UnPadParams
struct PadParams {
    PadParams() {}
    PadParams(uint16_t left, uint16_t right, int32_t value) : leftPad(left), rightPad(right), padValue(value) {}
    uint16_t leftPad = 0, rightPad = 0;
    int32_t padValue = 0;
};
struct UnPadParams {
    UnPadParams() {}
    UnPadParams(uint16_t left, uint16_t right) : leftPad(left), rightPad(right) {}
    uint16_t leftPad = 0, rightPad = 0;
};

//: AntiquantParams AscendDequantParams
template <typename T> struct AntiquantParams { LocalTensor<T> tempTensorOffset, tempTensorScale, tempTensorInput; };
template <typename T> struct AscendDequantParams { uint64_t tmpSize; LocalTensor<T> tmpAddrA, tmpAddrB; };

//* ConfusionTranspose021Tiling ConfusionTranspose102Tiling ConfusionTranspose210Tiling
// This and those that follow are views of a `ConfusionTransposeTiling`.
struct $ { uint32_t dim0 = 0, dim1 = 0, dim2 = 0; };

//: ConfusionTransposeOnlyTiling
struct ConfusionTransposeOnlyTiling {
    uint32_t blockSize = 0, height = 0, width = 0, highBlock = 0, stride = 0, repeat = 0;
};

//: ConfusionTranspose2NZ012NTiling
struct ConfusionTranspose2NZ012NTiling {
    uint32_t blockSize = 0, shapeB = 0, shapeN = 0, hnDiv = 0, blockNum = 0, shapeH = 0, hBlockNum = 0, sBlockNum = 0,
        alignH = 0, alignS = 0, hnDivBlockNum = 0, alignHnDiv = 0, gap = 0, alignsBlockCube = 0, prehBlockNum = 0,
        dstBatchOffset = 0, srcBatchOffset = 0;
};

//: ConfusionTranspose2ND012NTiling
struct ConfusionTranspose2ND012NTiling {
    uint32_t blockSize = 0, shapeB = 0, shapeN = 0, hnDiv = 0, shapeH = 0, hBlockNum = 0, sBlockNum = 0,
        hnDivBlockNum = 0, alignHnDiv = 0, gap = 0, alignsCube = 0, prehBlockNum = 0, alignsMulAlignHnDiv = 0,
        alignHnDivCube = 0, alignHnDivBlockSize = 0, dstBatchOffset = 0, srcBatchOffset = 0, blockNum = 0;
};

//: ConfusionTranspose012Tiling
struct ConfusionTranspose012Tiling {
    uint32_t blockSize = 0, shapeB = 0, shapeN = 0, hnDiv = 0, shapeH = 0, hBlockNum = 0, sBlockNum = 0,
        hnDivBlockNum = 0, alignH = 0, alignsCube = 0, alignhBlockCube = 0, blockSizeMulAlignH = 0, srcBatchOffset = 0,
        dstBatchOffset = 0, blockNum = 0;
};

//: ConfusionTranspose0213Tiling
struct ConfusionTranspose0213Tiling {
    uint32_t blockSize = 0, shapeB = 0, shapeA1 = 0, alignA3 = 0, alignA2 = 0, widthTiling = 0, newPopSize = 0,
        newPopH = 0, needSize = 0, mainBlocks = 0, tailSize = 0, alignA2MulAlignA3 = 0, batchOffset = 0,
        alignA3MulA1 = 0, shapeA1BlockCube = 0, mainOffset = 0;
};
