#define __NPU_ARCH__ 3510
#define __CCE_AICORE__ 310
#define ASC_DEVKIT_MAJOR 9
#define __cplusplus 201703L
#define GM_ADDR __gm__ uint8_t*
#define ASCEND_IS_AIV constexpr (true)
#define ASCEND_IS_AIC constexpr (false)
#define BEGIN_TILING_DATA_DEF(name) struct name {
#define TILING_DATA_FIELD_DEF(type, name) type name;
#define TILING_DATA_FIELD_DEF_ARR(type, length, name) type name[length];
#define TILING_DATA_FIELD_DEF_STRUCT(type, name) type name;
#define END_TILING_DATA_DEF };
#define ASCENDC_ASSERT(...)
#define ASSERT(...)
#define KERNEL_LOG(...)
#define KERNEL_TASK_TYPE_DEFAULT(type)
#define REGISTER_TILING_DEFAULT(type) using TILING_STRUCT = type;
#define REGISTER_TILING_FOR_TILINGKEY(...)
#define REGISTER_NONE_TILING
#define GET_TILING_DATA_WITH_STRUCT(type, name, address) type name = *(__gm__ type*)(address);
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(TILING_STRUCT, name, address)
#define TILING_KEY_IS(key) (TILING_KEY == (key))
