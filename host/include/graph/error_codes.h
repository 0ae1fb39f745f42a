// Status codes, and the attributes that declarations are marked with.
#pragma once
#include <cstddef>
#include <cstdint>

#define GE_FUNC_VISIBILITY
#define GE_FUNC_HOST_VISIBILITY
#define GE_FUNC_DEV_VISIBILITY
#define ATTRIBUTED_DEPRECATED(replacement)
#define ATTRIBUTED_NOT_SUPPORT()
#define VAR_UNUSED __attribute__((unused))
#define WEAK_SYMBOL __attribute__((weak))
#define FORMAT_PRINTF(format_index, first)

using UINT32 = unsigned int;
using KernelStatus = UINT32;

namespace ge {
using graphStatus = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0, GRAPH_FAILED = 0xffffffff, GRAPH_NOT_CHANGED = 1343242304;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649, GRAPH_NODE_WITHOUT_CONST_INPUT = 50331648;
constexpr graphStatus GRAPH_NODE_NEED_REPASS = 50331647, GRAPH_INVALID_IR_DEF = 50331646;
constexpr graphStatus OP_WITHOUT_IR_DATATYPE_INFER_RULE = 50331645, GRAPH_PARAM_OUT_OF_RANGE = 50331644;
constexpr graphStatus GRAPH_MEM_OPERATE_FAILED = 50331539, GRAPH_NULL_PTR = 50331538, GRAPH_MEMCPY_FAILED = 50331537;
constexpr graphStatus GRAPH_MEMSET_FAILED = 50331536, GRAPH_MATH_CAL_FAILED = 50331429, GRAPH_ADD_OVERFLOW = 50331428;
constexpr graphStatus GRAPH_MUL_OVERFLOW = 50331427, GRAPH_RoundUp_Overflow = 50331426;

using Status = uint32_t;
constexpr Status SUCCESS = 0, FAILED = 0xffffffff;
}
