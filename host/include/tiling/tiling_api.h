// The platform, and the high-level API's tiling if `--cann` names a checkout that has it.
#pragma once
#include <kernel_tiling/kernel_tiling.h>
#include <register/tilingdata_base.h>
#include <tiling/platform/platform_ascendc.h>

#if __has_include(<adv_api/tiling_api.h>)
#include <adv_api/tiling_api.h>
#else
#include <graph/tensor.h>
#endif
