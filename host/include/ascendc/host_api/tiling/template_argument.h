// The host's side of a table of template arguments: it packs them into a tiling key.
#ifndef TEMPLATE_ARGUMENT_H
#define TEMPLATE_ARGUMENT_H
#include <cstdint>
#include <initializer_list>

#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7
#define ASCENDC_TPL_AICORE 8
#define ASCENDC_TPL_VECTORCORE 9
#define ASCENDC_TPL_MIX_AICORE 10
#define ASCENDC_TPL_MIX_VECTOR_CORE 11

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

#define ASCENDC_TPL_INPUT(index) (100000000 + (index))
#define ASCENDC_TPL_OUTPUT(index) (900000000 + (index))

constexpr uint64_t INVALID_TILING_KEY = UINT64_MAX;

// Sources say `using namespace AscendC` with no other header to declare it.
namespace AscendC {}

namespace vfjit {
struct KeyParameter {
    const char* name;
    unsigned bits;
    // For a `UINT`, the form of its list and then the list. The key holds any other parameter's value itself.
    std::initializer_list<uint64_t> list;
};

uint64_t TilingKey(std::initializer_list<KeyParameter> parameters, std::initializer_list<uint64_t> arguments);
}  // namespace vfjit

#define ASCENDC_TPL_UINT_DECL(name, bits, ...) ::vfjit::KeyParameter{#name, bits, {__VA_ARGS__}}
#define ASCENDC_TPL_BOOL_DECL(name, ...) ::vfjit::KeyParameter{#name, 1, {}}
#define ASCENDC_TPL_DTYPE_DECL(name, ...) ::vfjit::KeyParameter{#name, 8, {}}
#define ASCENDC_TPL_DATATYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_ARGS_DECL(name, ...) \
    static const std::initializer_list<::vfjit::KeyParameter> g_tilingDeclareParams{__VA_ARGS__}

// The kernel's compilation finds out whether a key is selected.
#define ASCENDC_TPL_SEL(...)

#define GET_TPL_TILING_KEY(...) ::vfjit::TilingKey(g_tilingDeclareParams, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) do { (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__)); } while (0)
#endif
