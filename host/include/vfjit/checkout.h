// Comes before each source of asc-devkit. Those reach some headers by relative paths, so the guards are taken
// here first.
#pragma once
#include <tiling/platform/platform_ascendc.h>
#include <vfjit/log.h>

// The high-level API's own logging loads a library of the toolkit.
#define IMPL_HOST_LOG_H
#define TILING_LOG_ERROR(...) VFJIT_LOG(DLOG_ERROR, __func__, __VA_ARGS__)
#define TILING_LOG_WARNING(...) VFJIT_LOG(DLOG_WARN, __func__, __VA_ARGS__)
#define TILING_LOG_INFO VFJIT_NO_LOG
#define TILING_LOG_DEBUG VFJIT_NO_LOG
#define ASCENDC_HOST_ASSERT(holds, leave, ...) do { if (!(holds)) { TILING_LOG_ERROR(__VA_ARGS__); leave; } } while (0)
