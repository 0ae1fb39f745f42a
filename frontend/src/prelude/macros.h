#define __NPU_ARCH__ 3510
#define __CCE_AICORE__ 310
#define ASC_DEVKIT_MAJOR 9
#define __cplusplus 201703L
#define GM_ADDR __gm__ uint8_t*
#define ASCEND_IS_AIV constexpr (true)
#define ASCEND_IS_AIC constexpr (false)
