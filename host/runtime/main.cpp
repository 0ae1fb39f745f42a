// The process: where its output goes, what it may use, and how it ends. `../README.md` has the exchange.
#include <cxxabi.h>
#include <sys/resource.h>
#include <unistd.h>

#include "records.h"

namespace {
constexpr int REFUSED = 10, UNSUPPORTED = 11;
constexpr rlim_t MOST_MEMORY = rlim_t(4) << 30, MOST_LOG = 64 << 20;

int answer_file = STDOUT_FILENO;

// The operator's destructors are not run: the answer does not depend on them.
[[noreturn]] void End(int status) {
    fflush(nullptr);
    _exit(status);
}

void Limit(decltype(RLIMIT_DATA) resource, rlim_t most) {
    rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur <= most) return;
    limit.rlim_cur = most;
    setrlimit(resource, &limit);
}

// It runs before the operator's static constructors, which may print.
__attribute__((constructor(101))) void Prepare() {
    answer_file = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    setvbuf(stdout, nullptr, _IONBF, 0);
    Limit(RLIMIT_DATA, MOST_MEMORY);
    Limit(RLIMIT_FSIZE, MOST_LOG);
    Limit(RLIMIT_CORE, 0);
}

std::string Demangled(const char* mangled) {
    const char* name = abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr);
    return name ? name : mangled;
}
}

void vfjit::Refuse(const std::string& why) {
    if (!why.empty()) fprintf(stderr, "%s\n", why.c_str());
    End(REFUSED);
}

void vfjit::Missing(const char* mangled, const char* why) {
    fprintf(stderr, "%s\nit calls `%s`, which nothing defines\n", why, Demangled(mangled).c_str());
    End(UNSUPPORTED);
}

void vfjit::Unmodelled(const char* what) {
    fprintf(stderr, "it needs %s\n", what);
    End(UNSUPPORTED);
}

int main(int count, char** words) {
    const std::string verb = count == 2 ? words[1] : "";
    if (verb != "describe" && verb != "tile") {
        fputs("give `describe` or `tile`\n", stderr);
        End(2);
    }
    try {
        const std::string answer = verb == "tile" ? vfjit::Tile() : vfjit::Describe();
        FILE* file = fdopen(answer_file, "w");
        End(file && fputs(answer.c_str(), file) >= 0 && fflush(file) == 0 ? 0 : 1);
    } catch (const std::exception& error) {
        vfjit::Refuse("it throws `" + Demangled(typeid(error).name()) + "`: " + error.what());
    } catch (...) {
        vfjit::Refuse("it throws something that is not a `std::exception`");
    }
}
