// The toolkit's lowest level of logging.
#pragma once
#include <vfjit/log.h>

#define DEBUG_LOG_MASK 0x10000
#define RUN_LOG_MASK 0x1000000

// Modules are not told apart.
enum { ASCENDCKERNEL, OP = 63 };

extern "C" {
int32_t CheckLogLevel(int32_t module, int32_t level);
void DlogRecord(int32_t module, int32_t level, const char* format, ...);
}

#define dlog_error(module, ...) VFJIT_LOG(DLOG_ERROR, "", __VA_ARGS__)
#define dlog_warn(module, ...) VFJIT_LOG(DLOG_WARN, "", __VA_ARGS__)
#define dlog_info VFJIT_NO_LOG
#define dlog_debug VFJIT_NO_LOG
