// What the function that `TilingParse` names takes.
#pragma once
#include "extended_kernel_context.h"

namespace gert {
class TilingParseContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;
    const char* GetCompiledJson() const { return GetInputStrPointer(0); }
    template <class T> T* GetCompiledInfo() { return static_cast<T*>(compile_info_); }
    fe::PlatFormInfos* GetPlatformInfo() const { return platform_; }
};
}
