// For the calls of a builder that have no bearing on a kernel or its tiling.
#pragma once

// Declares a member that takes anything and does nothing.
#define VFJIT_IGNORED(Name) \
    template <class... Arguments> auto& Name(const Arguments&...) { return *this; }
// The same with given parameters, which a braced list or an overloaded function needs.
#define VFJIT_IGNORED_WITH(Name, ...) \
    auto& Name(__VA_ARGS__) { return *this; }

#define VFJIT_JOIN_EXPANDED(left, right) left##right
#define VFJIT_JOIN(left, right) VFJIT_JOIN_EXPANDED(left, right)
#define VFJIT_FRESH_NAME VFJIT_JOIN(vfjit_registered_, __COUNTER__)
