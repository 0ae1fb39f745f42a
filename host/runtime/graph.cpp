// The sizes and the names of types and formats, and the graph's shapes.
#include "graph/tensor.h"
#include "graph/utils/type_utils.h"

namespace ge {
// An operator's static constructors may read these.
__attribute__((init_priority(102))) const std::vector<int64_t> UNKNOWN_SHAPE = {-1};
__attribute__((init_priority(102))) const std::vector<int64_t> UNKNOWN_RANK = {-2};
__attribute__((init_priority(102))) const std::vector<int64_t> DUMMY_SHAPE = {-3};

namespace {
#define ITEM(name, number, size) {DT_##name, "DT_" #name, size},
constexpr struct {
    DataType type;
    const char* name;
    int size;
} TYPES[] = {{DT_BF16, "DT_BFLOAT16", 2}, VFJIT_DATA_TYPES(ITEM){DT_FLOAT, "DT_FLOAT32", 4}};
#undef ITEM

#define ITEM(name) #name,
constexpr const char* FORMATS[] = {VFJIT_FORMATS(ITEM)};
}

int GetSizeByDataType(DataType type) {
    for (const auto& known : TYPES) {
        if (known.type == type) return known.size;
    }
    return -1;
}

int64_t GetSizeInBytes(int64_t count, DataType type) {
    uint32_t size;
    if (count < 0 || !TypeUtils::GetDataTypeLength(type, size)) return -1;
    const __int128 bits = size > kDataTypeSizeBitOffset ? size - kDataTypeSizeBitOffset : 8 * size;
    const __int128 bytes = (bits * count + 7) >> 3;
    return bytes > INT64_MAX ? -1 : int64_t(bytes);
}

const char* GetFormatName(Format format) {
    return GetPrimaryFormat(format) < FORMAT_END ? FORMATS[GetPrimaryFormat(format)] : "UNKNOWN";
}

bool TypeUtils::GetDataTypeLength(DataType type, uint32_t& length) {
    const int size = type == DT_STRING || type == DT_STRING_REF ? 16 : GetSizeByDataType(type);
    if (size > 0) length = size;
    return size > 0;
}

std::string TypeUtils::DataTypeToSerialString(DataType type) {
    for (const auto& known : TYPES) {
        if (known.type == type) return known.name;
    }
    return "UNDEFINED";
}

DataType TypeUtils::SerialStringToDataType(const std::string& name) {
    for (const auto& known : TYPES) {
        if (known.name == name) return known.type;
    }
    return DT_UNDEFINED;
}

std::string TypeUtils::FormatToSerialString(Format format) {
    return GetFormatName(format) + (HasSubFormat(format) ? ":" + std::to_string(GetSubFormat(format)) : "");
}

Format TypeUtils::SerialStringToFormat(const std::string& name) {
    const size_t colon = name.find(':');
    const int sub = colon == name.npos ? 0 : atoi(name.c_str() + colon + 1);
    for (int format = 0; format < FORMAT_END; format++) {
        if (name.compare(0, colon, FORMATS[format]) == 0) return Format(GetFormatFromSub(format, sub));
    }
    return FORMAT_RESERVED;
}

Format TypeUtils::DataFormatToFormat(const std::string& name) {
    const Format format = SerialStringToFormat(name);
    for (Format plain : {FORMAT_ND, FORMAT_NCHW, FORMAT_NHWC, FORMAT_NCDHW, FORMAT_NDHWC}) {
        if (GetPrimaryFormat(format) == plain) return format;
    }
    return FORMAT_RESERVED;
}

Shape::Shape() {}
Shape::Shape(const std::vector<int64_t>& dims) : dims_(dims) {}
size_t Shape::GetDimNum() const { return dims_ == UNKNOWN_RANK ? 0 : dims_.size(); }
int64_t Shape::GetDim(size_t index) const { return index < dims_.size() ? dims_[index] : 0; }
std::vector<int64_t> Shape::GetDims() const { return dims_; }

graphStatus Shape::SetDim(size_t index, int64_t value) {
    return index < dims_.size() ? (dims_[index] = value, GRAPH_SUCCESS) : GRAPH_FAILED;
}

// Unlike a tiling's shape, one with no axes has the size 0, as has one that overflows.
int64_t Shape::GetShapeSize() const {
    int64_t size = !dims_.empty();
    for (int64_t extent : dims_) {
        if (extent == UNKNOWN_DIM || extent == UNKNOWN_DIM_NUM) return UNKNOWN_DIM;
        if (__builtin_mul_overflow(size, extent, &size)) return 0;
    }
    return size;
}
}
