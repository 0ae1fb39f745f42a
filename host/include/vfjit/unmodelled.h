// How the host program ends when an operator needs something that it lacks.
#pragma once

namespace vfjit {
// Stands for a function that nothing defines.
void Missing(const char* mangled, const char* why);
[[noreturn]] void Unmodelled(const char* what);
}
