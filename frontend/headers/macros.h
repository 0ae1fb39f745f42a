// One macro a line. Each is defined when its name is first seen, so one that is not used costs nothing.
#define __NPU_ARCH__ 3510
#define __CCE_AICORE__ 310
#define __DAV_C310__ 1
#define __DAV_VEC__ 1
#define SPLIT_CORE_VEC
#define ASC_DEVKIT_MAJOR 9
#define ASC_DEVKIT_MINOR 1
#define ASC_DEVKIT_PATCH 0
#define ASC_DEVKIT_VERSION_NUM 90100000
#define __cplusplus 201703L
#define GM_ADDR __gm__ uint8_t*
#define ASCEND_IS_AIV constexpr (!::AscendC::__is_cube())
#define ASCEND_IS_AIC constexpr (::AscendC::__is_cube())
#define UB_ADDR __ubuf__ uint8_t*
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
#define BEGIN_TILING_DATA_DEF(name) struct alignas(8) name {
#define TILING_DATA_FIELD_DEF(type, name) type name;
#define TILING_DATA_FIELD_DEF_ARR(type, length, name) type name[length];
#define TILING_DATA_FIELD_DEF_STRUCT(type, name) type name;
#define END_TILING_DATA_DEF };
#define ascendc_assert(...) assert(__VA_ARGS__)
// The name that is pasted together says whether `NDEBUG` is defined, and then whether `ASCENDC_DUMP` is 0.
#define assert(...) __assert_if(NDEBUG)(__VA_ARGS__)
#define __assert_if(value) __assert_paste(__assert_if_, value)
#define __assert_paste(start, end) start##end
#define __assert_if_(...) (void)0
#define __assert_if_1(...) (void)0
#define __assert_if_NDEBUG(...) __assert_dump(ASCENDC_DUMP)(__VA_ARGS__)
#define __assert_dump(value) __assert_paste(__assert_dump_, value)
#define __assert_dump_0(...) (void)0
#define __assert_dump_1 __assert_dump_ASCENDC_DUMP
#define __assert_dump_ASCENDC_DUMP(x, ...) ((x) ? (void)0 : ::AscendC::__assert_fail(#x, __VA_ARGS__ __VA_OPT__(,) ""))
#define TRACE_START(...)
#define TRACE_STOP(...)
#define ASCENDC_ASSERT(...)
#define ASSERT(...)
#define ASSERT_MSG(...) ascendc_assert(__VA_ARGS__)
#define KERNEL_LOG(...)
#define KERNEL_LOG_INTERNAL(...)
#define DEBUG_CODE(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define ASCENDC_DEBUG_WARNING(...)
#define ASCENDC_REPORT_NOT_SUPPORT(...)
#define ASCENDC_REPORT_CHECK_ERROR(...)
#define ASCENDC_REPORT_OVERFLOW_MEM(...)
#define ASCENDC_CHECK_VALUE_RANGE(...)
#define ASCENDC_CHECK_TENSOR_PTR_ALIGN(...)
#define ASCENDC_CHECK_TPOSITION(...)
#define ASCENDC_HOST
#define ASCENDC_AICORE
#define ASCENDC_HOST_AICORE
#define ASCEND_IS_AICORE constexpr (false)
#define IMPL_MODE_IS(mode) constexpr (::impl_mode::mode == 1)
#define ENABLE_DETERMINISTIC()
#define ENABLE_FEATURE_FOR_COMPILE(...)
#define PRELOAD(length)
#define QBUF_MAX_LEN 64
#define LAUNCH_BOUND(...)
#define __launch_bounds__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __ASC_USE_RESERVED_UBUF__(...)
#define __disable_kernel_type_autoinfer__
#define KERNEL_TASK_TYPE_DEFAULT(type) ::AscendC::__state_task<type>(true, true)
#define KERNEL_TASK_TYPE(key, type) ::AscendC::__state_task<type>(TILING_KEY_VAR == (key), false)
#define __mix__(cubes, vectors) __mix_##cubes##_##vectors
#define LAUNCH_BOUND(...)
#define __launch_bounds__(...)
#define __cube__ __mix_1_0
#define REGISTER_TILING_DEFAULT(type) using TILING_STRUCT = type;
#define REGISTER_TILING_FOR_TILINGKEY(...)
#define REGISTER_NONE_TILING
#define GET_TILING_DATA_WITH_STRUCT(type, name, address) type name = *::AscendC::__tiling<type>((__gm__ const void*)(address));
#define GET_TILING_DATA_MEMBER(type, member, name, address) auto __copy_of_##name = ::AscendC::__copy_at<decltype(type::member)>(&::AscendC::__tiling<type>((__gm__ const void*)(address))->member); auto& name = __copy_of_##name.value;
#define GET_TILING_DATA_PTR_WITH_STRUCT(type, name, address) __tiling_data_ptr__ type* name = ::AscendC::__tiling<type>((__gm__ const void*)(address));
#define __tiling_data_ptr__ __gm__ const
#define COPY_TILING_WITH_STRUCT(type, from, name) auto __copy_of_##name = ::AscendC::__copy_at<type>(from); const type* name = &__copy_of_##name.value;
#define COPY_TILING_WITH_ARRAY(type, count, from, name) auto __copy_of_##name = ::AscendC::__copy_at<type[count]>(from); const type (*name)[count] = &__copy_of_##name.value;
#define REGISTER_TILINGDATA_SIZE(...)
#define ENABLE_DETERMINISTIC()
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(TILING_STRUCT, name, address)
#define TILING_KEY_VAR TILING_KEY
#define TILING_KEY_IS(key) (TILING_KEY_VAR + __tiling_key == (key))
#define TILING_KEY_LIST(...) __ANY_KEY(__VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, 0)
#define __ANY_KEY(a, b, c, d, e, f, g, h, ...) (TILING_KEY_IS(a) || TILING_KEY_IS(b) || TILING_KEY_IS(c) || TILING_KEY_IS(d) || TILING_KEY_IS(e) || TILING_KEY_IS(f) || TILING_KEY_IS(g) || TILING_KEY_IS(h))

// The tables of template arguments stay among the tokens, where `operator/keys.rs` reads them.
#define ASCENDC_TPL_KERNEL
#define ASCENDC_TPL_ARGS_DECL(name, ...) using __KeyParameters = void(__VA_ARGS__);
#define ASCENDC_TPL_SEL(...) using __KeySelections = void(__VA_ARGS__);
#define ASCENDC_TPL_ARGS_SEL(...) (__VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) (__indexed, #name, bits, __VA_ARGS__)
#define ASCENDC_TPL_UINT_SEL(name, ...) (__indexed, #name, 0, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) (__number, #name, 1, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_SEL(name, ...) (__number, #name, 0, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_DECL(name, ...) (__number, #name, 8, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_SEL(name, ...) (__number, #name, 0, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) (__number, #name, 8, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_SEL(name, ...) (__number, #name, 0, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) (__type, #name, 8, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_SEL(name, ...) (__type, #name, 0, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) (__task, #name, 8, __VA_ARGS__)
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL(name, ...) (__task, #name, 0, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) (__task, "", 0, __VA_ARGS__)
#define ASCENDC_TPL_DETERMINISTIC_SEL(...)
#define ASCENDC_TPL_TILING_STRUCT_SEL(...)
#define ASCENDC_TPL_INPUT(index) (100000000 + (index))
#define ASCENDC_TPL_OUTPUT(index) (900000000 + (index))
#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2
#define ASCENDC_TPL_DTYPE 0
#define ASCENDC_TPL_FORMAT 1
#define ASCENDC_TPL_UINT 2
#define ASCENDC_TPL_BOOL 3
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
#define ASCENDC_TPL_MAX 12
#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

// Makes a class a pool, whose own `InitBuffer` places the buffers.
#define EXTERN_IMPL_BUFPOOL(Name, at, most) public: __pool_traits(at, most) __pool_members private: using __Self = Name
#define __pool_traits(at, most) static constexpr AscendC::TPosition poolPos = at; static constexpr int bufSize = most;
#define __pool_members static constexpr bool isTbufPool = true; __pool_life __pool_handles __pool_address __pool_count
#define __pool_life AscendC::__Region __region; void Init() { __region = {}; } void Reset() { __region.reset(); }
#define __pool_handles AscendC::TBufHandle GetBufHandle(uint8_t __i) { return __region.handle(__i); }
#define __pool_address uint32_t GetCurAddr() { return __region.next; } __pool_set_address
#define __pool_set_address void SetCurAddr(uint32_t __a) { __region.next = __a; }
#define __pool_count uint8_t GetCurBufSize() { return __region.buffers; } __pool_set_count
#define __pool_set_count void SetCurBufSize(uint8_t __n) { __region.buffers = __n; }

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

// The numbers of types and formats, which an operator's build compares its `-D` options with.
#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_INT64 9
#define DT_UINT32 8
#define DT_UINT64 10
#define DT_DOUBLE 11
#define DT_BOOL 12
#define DT_STRING 13
#define DT_DUAL_SUB_INT8 14
#define DT_DUAL_SUB_UINT8 15
#define DT_COMPLEX64 16
#define DT_COMPLEX128 17
#define DT_QINT8 18
#define DT_QINT16 19
#define DT_QINT32 20
#define DT_QUINT8 21
#define DT_QUINT16 22
#define DT_RESOURCE 23
#define DT_STRING_REF 24
#define DT_DUAL 25
#define DT_VARIANT 26
#define DT_BF16 27
#define DT_UNDEFINED 28
#define DT_INT4 29
#define DT_UINT1 30
#define DT_INT2 31
#define DT_UINT2 32
#define DT_COMPLEX32 33
#define DT_HIFLOAT8 34
#define DT_FLOAT8_E5M2 35
#define DT_FLOAT8_E4M3FN 36
#define DT_FLOAT8_E8M0 37
#define DT_FLOAT6_E3M2 38
#define DT_FLOAT6_E2M3 39
#define DT_FLOAT4_E2M1 40
#define DT_FLOAT4_E1M2 41
#define DT_MAX 42
#define FORMAT_NCHW 0
#define FORMAT_NHWC 1
#define FORMAT_ND 2
#define FORMAT_NC1HWC0 3
#define FORMAT_FRACTAL_Z 4
#define FORMAT_NC1C0HWPAD 5
#define FORMAT_NHWC1C0 6
#define FORMAT_FSR_NCHW 7
#define FORMAT_FRACTAL_DECONV 8
#define FORMAT_C1HWNC0 9
#define FORMAT_FRACTAL_DECONV_TRANSPOSE 10
#define FORMAT_FRACTAL_DECONV_SP_STRIDE_TRANS 11
#define FORMAT_NC1HWC0_C04 12
#define FORMAT_FRACTAL_Z_C04 13
#define FORMAT_CHWN 14
#define FORMAT_FRACTAL_DECONV_SP_STRIDE8_TRANS 15
#define FORMAT_HWCN 16
#define FORMAT_NC1KHKWHWC0 17
#define FORMAT_BN_WEIGHT 18
#define FORMAT_FILTER_HWCK 19
#define FORMAT_HASHTABLE_LOOKUP_LOOKUPS 20
#define FORMAT_HASHTABLE_LOOKUP_KEYS 21
#define FORMAT_HASHTABLE_LOOKUP_VALUE 22
#define FORMAT_HASHTABLE_LOOKUP_OUTPUT 23
#define FORMAT_HASHTABLE_LOOKUP_HITS 24
#define FORMAT_C1HWNCoC0 25
#define FORMAT_MD 26
#define FORMAT_NDHWC 27
#define FORMAT_FRACTAL_ZZ 28
#define FORMAT_FRACTAL_NZ 29
#define FORMAT_NCDHW 30
#define FORMAT_DHWCN 31
#define FORMAT_NDC1HWC0 32
#define FORMAT_FRACTAL_Z_3D 33
#define FORMAT_CN 34
#define FORMAT_NC 35
#define FORMAT_DHWNC 36
#define FORMAT_FRACTAL_Z_3D_TRANSPOSE 37
#define FORMAT_FRACTAL_ZN_LSTM 38
#define FORMAT_FRACTAL_Z_G 39
#define FORMAT_RESERVED 40
#define FORMAT_ALL 41
#define FORMAT_NULL 42
#define FORMAT_ND_RNN_BIAS 43
#define FORMAT_FRACTAL_ZN_RNN 44
#define FORMAT_NYUV 45
#define FORMAT_NYUV_A 46
#define FORMAT_NCL 47
#define FORMAT_FRACTAL_Z_WINO 48
#define FORMAT_C1HWC0 49
#define FORMAT_FRACTAL_NZ_C0_16 50
#define FORMAT_FRACTAL_NZ_C0_32 51
#define FORMAT_FRACTAL_NZ_C0_2 52
#define FORMAT_FRACTAL_NZ_C0_4 53
#define FORMAT_FRACTAL_NZ_C0_8 54
#define FORMAT_MAX 255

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
#define __cpp_lib_as_const 201510L
#define __cpp_lib_bool_constant 201505L
#define __cpp_lib_clamp 201603L
#define __cpp_lib_integer_sequence 201304L
#define __cpp_lib_is_invocable 201703L
#define __cpp_lib_logical_traits 201510L
#define __cpp_lib_type_trait_variable_templates 201510L
#define __cpp_lib_void_t 201411L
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
