// Data types and formats.
#pragma once
#include <vector>

#include "c_types.h"
#include "error_codes.h"

namespace ge {
using char_t = char;
using float32_t = float;
using float64_t = double;
using vector_bit_t = std::vector<bool>;

constexpr int64_t SHAPE_RANGE_LOWER_LIMIT = 0, UNKNOWN_DIM = -1, UNKNOWN_DIM_NUM = -2;
extern const std::vector<int64_t> UNKNOWN_SHAPE, UNKNOWN_RANK, DUMMY_SHAPE;
constexpr int32_t kDataTypeSizeBitOffset = 1000;
constexpr uint32_t kBitNumOfOneByte = 8, kBitThreeBytes = 24;

#define VFJIT_ITEM(name, number, size) DT_##name = number,
enum DataType { VFJIT_DATA_TYPES(VFJIT_ITEM) DT_MAX };
#undef VFJIT_ITEM
#define VFJIT_ITEM(name) FORMAT_##name,
enum Format { VFJIT_FORMATS(VFJIT_ITEM) FORMAT_MAX = 0xff };
#undef VFJIT_ITEM

enum Placement { kPlacementHost, kPlacementDevice, kPlacementEnd };
enum DeviceType { NPU, CPU };

int GetSizeByDataType(DataType type);
int64_t GetSizeInBytes(int64_t count, DataType type);
const char* GetFormatName(Format format);

// A format's low byte is the primary one. Then come 16 bits of sub-format, and 4 that hold 1 + log2(C0).
inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
inline int32_t GetSubFormat(int32_t format) { return format >> 8 & 0xffff; }
inline int32_t GetC0Format(int32_t format) { return format >> 24 & 0xf; }
inline bool HasSubFormat(int32_t format) { return GetSubFormat(format) != 0; }
inline bool HasC0Format(int32_t format) { return GetC0Format(format) != 0; }
inline int64_t GetC0Value(int32_t format) { return HasC0Format(format) ? 1 << (GetC0Format(format) - 1) : -1; }
inline int32_t GetFormatFromSub(int32_t primary, int32_t sub) { return (primary & 0xff) | (sub & 0xffff) << 8; }
inline int32_t GetFormatFromC0(int32_t format, int32_t c0) { return (format & 0xffffff) | (c0 & 0xf) << 24; }
inline int32_t GetFormatFromSubAndC0(int32_t primary, int32_t sub, int32_t c0) {
    return GetFormatFromC0(GetFormatFromSub(primary, sub), c0);
}
}
