// A tiling may also be registered to run on the card's own CPU. vfjit runs the host's.
#pragma once
#include "op_impl_registry.h"

namespace optiling {
struct DeviceOpImplRegister {
    VFJIT_IGNORED(Tiling)
};
}

#define DEVICE_IMPL_OP_OPTILING(type) static optiling::DeviceOpImplRegister VFJIT_FRESH_NAME = \
    optiling::DeviceOpImplRegister()
