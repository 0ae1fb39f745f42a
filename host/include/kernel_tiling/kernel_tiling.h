// The plain structs of the high-level API's tilings. vfjit writes them from the checkout that `--cann` names.
#pragma once
#include <cstdint>

#if __has_include(<vfjit_kernel_tiling.h>)
#include <vfjit_kernel_tiling.h>
#endif
