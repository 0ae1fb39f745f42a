// One macro a line. Each is defined when its name is first seen, so one that is not used costs nothing.
#define __NPU_ARCH__ 3510
#define __CCE_AICORE__ 310
#define ASC_DEVKIT_MAJOR 9
#define __cplusplus 201703L
#define GM_ADDR __gm__ uint8_t*
#define ASCEND_IS_AIV constexpr (!::AscendC::__is_cube())
#define ASCEND_IS_AIC constexpr (::AscendC::__is_cube())
#define BEGIN_TILING_DATA_DEF(name) struct name {
#define TILING_DATA_FIELD_DEF(type, name) type name;
#define TILING_DATA_FIELD_DEF_ARR(type, length, name) type name[length];
#define TILING_DATA_FIELD_DEF_STRUCT(type, name) type name;
#define END_TILING_DATA_DEF };
#define ASCENDC_ASSERT(...)
#define ASSERT(...)
#define KERNEL_LOG(...)
#define KERNEL_TASK_TYPE_DEFAULT(type) ::AscendC::__state_task<type>(true, true)
#define KERNEL_TASK_TYPE(key, type) ::AscendC::__state_task<type>(TILING_KEY == (key), false)
#define __mix__(cubes, vectors) __mix_##cubes##_##vectors
#define __cube__ __mix_1_0
#define REGISTER_TILING_DEFAULT(type) using TILING_STRUCT = type;
#define REGISTER_TILING_FOR_TILINGKEY(...)
#define REGISTER_NONE_TILING
#define GET_TILING_DATA_WITH_STRUCT(type, name, address) type name = *(__gm__ type*)(address);
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(TILING_STRUCT, name, address)
#define TILING_KEY_VAR TILING_KEY
#define TILING_KEY_IS(key) (TILING_KEY + __tiling_key == (key))

// The vendor's qualifiers are keywords here, but macros in its SDK, and source tests for them.
#define __ubuf__ __ubuf__
#define __gm__ __gm__
#define __local_mem__ __local_mem__
#define __VEC_SCOPE__ __VEC_SCOPE__
#define __aicore__ __aicore__
#define __simd_vf__ __simd_vf__
#define __simd_callee__ __simd_callee__
#define __global__ __global__
#define __vector__ __vector__
#define __forceinline__ __forceinline__
#define __host__ __host__
#define __host_aicore__ __host_aicore__
#define __no_simd_vf_fusion__ __no_simd_vf_fusion__

// The compiler. The date is fixed, so that a compile can be repeated.
#define __STDC__ 1
#define __STDC_HOSTED__ 1
#define __DATE__ "Jan  1 1970"
#define __TIME__ "00:00:00"
#define __LP64__ 1
#define __CHAR_BIT__ 8
#define __SIZEOF_INT__ 4
#define __SIZEOF_LONG__ 8
#define __SIZEOF_LONG_LONG__ 8
#define __SIZEOF_POINTER__ 8
#define __SIZEOF_SIZE_T__ 8
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __cpp_alias_templates 200704L
#define __cpp_constexpr 201603L
#define __cpp_decltype 200707L
#define __cpp_fold_expressions 201603L
#define __cpp_if_constexpr 201606L
#define __cpp_inline_variables 201606L
#define __cpp_rvalue_references 200610L
#define __cpp_static_assert 201411L
#define __cpp_variable_templates 201304L
#define __cpp_variadic_templates 200704L

// <cstddef>
#define NULL __null
#define offsetof(type, member) __builtin_offsetof(type, member)

// <cstdint>
#define INT8_MIN (-127 - 1)
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MIN (-32767 - 1)
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MIN (-2147483647 - 1)
#define INT32_MAX 2147483647
#define UINT32_MAX 4294967295U
#define INT64_MIN (-9223372036854775807L - 1)
#define INT64_MAX 9223372036854775807L
#define UINT64_MAX 18446744073709551615UL
#define INT_LEAST8_MIN (-127 - 1)
#define INT_LEAST8_MAX 127
#define UINT_LEAST8_MAX 255
#define INT_LEAST16_MIN (-32767 - 1)
#define INT_LEAST16_MAX 32767
#define UINT_LEAST16_MAX 65535
#define INT_LEAST32_MIN (-2147483647 - 1)
#define INT_LEAST32_MAX 2147483647
#define UINT_LEAST32_MAX 4294967295U
#define INT_LEAST64_MIN (-9223372036854775807L - 1)
#define INT_LEAST64_MAX 9223372036854775807L
#define UINT_LEAST64_MAX 18446744073709551615UL
#define INT_FAST8_MIN (-127 - 1)
#define INT_FAST8_MAX 127
#define UINT_FAST8_MAX 255
#define INT_FAST16_MIN (-9223372036854775807L - 1)
#define INT_FAST16_MAX 9223372036854775807L
#define UINT_FAST16_MAX 18446744073709551615UL
#define INT_FAST32_MIN (-9223372036854775807L - 1)
#define INT_FAST32_MAX 9223372036854775807L
#define UINT_FAST32_MAX 18446744073709551615UL
#define INT_FAST64_MIN (-9223372036854775807L - 1)
#define INT_FAST64_MAX 9223372036854775807L
#define UINT_FAST64_MAX 18446744073709551615UL
#define INTMAX_MIN (-9223372036854775807L - 1)
#define INTMAX_MAX 9223372036854775807L
#define UINTMAX_MAX 18446744073709551615UL
#define INTPTR_MIN (-9223372036854775807L - 1)
#define INTPTR_MAX 9223372036854775807L
#define UINTPTR_MAX 18446744073709551615UL
#define PTRDIFF_MIN (-9223372036854775807L - 1)
#define PTRDIFF_MAX 9223372036854775807L
#define SIZE_MAX 18446744073709551615UL
#define WCHAR_MIN (-2147483647 - 1)
#define WCHAR_MAX 2147483647
#define INT8_C(value) value
#define UINT8_C(value) value
#define INT16_C(value) value
#define UINT16_C(value) value
#define INT32_C(value) value
#define UINT32_C(value) value##U
#define INT64_C(value) value##L
#define UINT64_C(value) value##UL
#define INTMAX_C(value) value##L
#define UINTMAX_C(value) value##UL

// <climits>
#define CHAR_BIT 8
#define CHAR_MIN (-127 - 1)
#define CHAR_MAX 127
#define SCHAR_MIN (-127 - 1)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-32767 - 1)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-2147483647 - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
#define LONG_MIN (-9223372036854775807L - 1)
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MIN (-9223372036854775807LL - 1)
#define LLONG_MAX 9223372036854775807LL
#define ULLONG_MAX 18446744073709551615ULL

// <cfloat>
#define FLT_RADIX 2
#define FLT_ROUNDS 1
#define FLT_EVAL_METHOD 0
#define FLT_MANT_DIG 24
#define FLT_DIG 6
#define FLT_DECIMAL_DIG 9
#define FLT_MIN_EXP (-125)
#define FLT_MIN_10_EXP (-37)
#define FLT_MAX_EXP 128
#define FLT_MAX_10_EXP 38
#define FLT_HAS_SUBNORM 1
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_TRUE_MIN 0x1p-149f
#define FLT_EPSILON 0x1p-23f
#define DBL_MANT_DIG 53
#define DBL_DIG 15
#define DBL_DECIMAL_DIG 17
#define DBL_MIN_EXP (-1021)
#define DBL_MIN_10_EXP (-307)
#define DBL_MAX_EXP 1024
#define DBL_MAX_10_EXP 308
#define DBL_HAS_SUBNORM 1
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_TRUE_MIN 0x1p-1074
#define DBL_EPSILON 0x1p-52
