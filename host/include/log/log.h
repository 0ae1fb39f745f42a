// The logging and the checks of operator libraries.
// The guard is the vendor's, so that a checkout's copy adds nothing where a relative path reaches it.
#ifndef OP_COMMON_LOG_LOG_H
#define OP_COMMON_LOG_LOG_H
#include <unistd.h>

#include <cinttypes>
#include <sstream>

#include <base/err_msg.h>
#include <exe_graph/runtime/shape.h>
#include <graph/ge_error_codes.h>
#include <graph/types.h>
#include <log/invalid.h>

#ifndef OPBASE_API
#define OPBASE_API __attribute__((visibility("default")))
#endif
#ifndef OP_SUBMOD_NAME
#define OP_SUBMOD_NAME "OPS_BASE"
#endif

constexpr int32_t OP_MODULE_ID = 63;

extern "C" {
int32_t CheckLogLevel(int32_t module, int32_t level);
void DlogRecord(int32_t module, int32_t level, const char* format, ...);
}

namespace Ops::Base {
inline uint64_t GetTid() { return getpid(); }
inline const char* GetSafeStr(vfjit::LogText name) { return name.text; }

// Who logs: a name, or a context.
inline const char* GetOpInfo(const char* name) { return name ? name : "nil"; }
inline const std::string& GetOpInfo(const std::string& name) { return name; }
template <class Context> auto GetOpInfo(const Context& context) -> decltype(context->GetNodeType(), std::string()) {
    return context == nullptr ? "nil" : GetOpInfo(context->GetNodeType());
}

std::string ToString(ge::DataType type);
std::string ToString(ge::Format format);
std::string ToString(const gert::Shape& shape);
std::string ToString(const std::vector<const gert::Shape*>& shapes);
}  // namespace Ops::Base

#define OP_LOGE(who, ...) VFJIT_LOG(DLOG_ERROR, ::Ops::Base::GetOpInfo(who), __VA_ARGS__)
#define OP_LOGW(who, ...) VFJIT_LOG(DLOG_WARN, ::Ops::Base::GetOpInfo(who), __VA_ARGS__)
#define OP_LOGI(...) VFJIT_NO_LOG()
#define OP_LOGD(...) VFJIT_NO_LOG()
#define OP_LOGE_WITHOUT_REPORT(who, ...) VFJIT_LOG(DLOG_ERROR, ::Ops::Base::GetOpInfo(who), __VA_ARGS__)
#define OP_LOGE_LIBOPAPI_REPORT OP_LOGE_WITHOUT_REPORT
#define D_OP_LOGE(who, ...) VFJIT_LOG(DLOG_ERROR, who, __VA_ARGS__)
#define D_OP_LOGW(who, ...) VFJIT_LOG(DLOG_WARN, who, __VA_ARGS__)
#define D_OP_LOGI VFJIT_NO_LOG
#define D_OP_LOGD VFJIT_NO_LOG
#define OpLogSub(module, level, who, ...) do { if ((level) >= DLOG_WARN) VFJIT_LOG(level, who, __VA_ARGS__); } while (0)
#define OpLogErrSub OpLogSub

#define likely(condition) __builtin_expect((condition), 1)
#define unlikely(condition) __builtin_expect((condition), 0)

#define OP_CHECK_IF(fails, report, leave) do { if (fails) { report; leave; } } while (0)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    do { if ((pointer) == nullptr) { OP_LOGE(context, "`%s` is null", #pointer); return ge::GRAPH_FAILED; } } while (0)
#endif
