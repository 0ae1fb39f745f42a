// Errors about an operator's arguments. `EXPECT` tells what would be right, and `REJECT` gives a reason.
#pragma once
#include <vfjit/log.h>

#define VFJIT_INVALID(who, pattern, ...) do { ::vfjit::LogWords(who, pattern, {__VA_ARGS__}); } while (0)
#define VFJIT_EXPECT(what, who, name, found, right) \
    VFJIT_INVALID(who, "%: found " what " %, expected %", name, found, right)
#define VFJIT_REJECT(what, who, name, found, why) VFJIT_INVALID(who, "%: found " what " %: %", name, found, why)

#define OP_LOGE_WITH_INVALID_ATTR(...) VFJIT_EXPECT("value", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(...) VFJIT_EXPECT("length", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(...) VFJIT_EXPECT("format", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(...) VFJIT_EXPECT("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(...) VFJIT_EXPECT("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) VFJIT_EXPECT("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(...) VFJIT_EXPECT("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(...) VFJIT_EXPECT("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(...) VFJIT_EXPECT("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(...) VFJIT_EXPECT("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(...) VFJIT_EXPECT("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(...) VFJIT_EXPECT("stride", __VA_ARGS__)

#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(...) VFJIT_REJECT("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(...) VFJIT_REJECT("shapes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(...) VFJIT_REJECT("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(...) VFJIT_REJECT("ranks", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(...) VFJIT_REJECT("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(...) VFJIT_REJECT("sizes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(...) VFJIT_REJECT("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(...) VFJIT_REJECT("formats", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(...) VFJIT_REJECT("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(...) VFJIT_REJECT("types", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(...) VFJIT_REJECT("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(...) VFJIT_REJECT("values", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(...) VFJIT_REJECT("counts of tensors", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(...) VFJIT_REJECT("length", __VA_ARGS__)

#define OP_LOGE_WITH_INVALID_INPUT(who, name) VFJIT_INVALID(who, "% is missing", name)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(who, index, found, right) \
    VFJIT_INVALID(who, "input %: found shape %, expected %", std::to_string(index), found, right)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(who, index, found, right) \
    VFJIT_INVALID(who, "input %: found size %, expected %", std::to_string(index), found, right)
#define OP_LOGE_FOR_INVALID_TENSORNUM(who, name, found, right) \
    VFJIT_INVALID(who, "%: found % tensors, expected %", name, std::to_string(static_cast<int64_t>(found)), right)
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(who, name, why) VFJIT_INVALID(who, "%: %", name, why)
#define OP_LOGE_FOR_FILE_PATH(who, path, why) VFJIT_INVALID(who, "bad path %: %", path, why)
#define OP_LOGE_FOR_FILE_OPEN(who, path, why) VFJIT_INVALID(who, "cannot open %: %", path, why)
#define OP_LOGE_FOR_FILE_PARSE(who, path, why) VFJIT_INVALID(who, "cannot parse %: %", path, why)
#define OP_LOGE_FOR_INVALID_CONFIG(who, file, item, found, right) \
    VFJIT_INVALID(who, "%: % is %, expected %", file, item, found, right)
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON(who, file, item, found, why) \
    VFJIT_INVALID(who, "%: % is %: %", file, item, found, why)
#define OP_LOGE_FOR_INVALID_CONFIGS_WITH_REASON(who, file, items, found, why) \
    VFJIT_INVALID(who, "%: % are %: %", file, items, found, why)
#define OP_LOGE_FOR_INVALID_GRAPH_NODE(who, why) VFJIT_INVALID(who, "bad node: %", why)
