// Where all logging ends. Errors and warnings go to standard error, and lower levels nowhere.
#pragma once
#include <cstdint>
#include <initializer_list>
#include <string>

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3

// As at the vendor's default level, the arguments of such a line are not evaluated.
#define VFJIT_NO_LOG(...) do {} while (0)
#define VFJIT_LOG(level, who, ...) do { ::vfjit::Log(level, who, __VA_ARGS__); } while (0)

namespace vfjit {
// A view of text of any kind, for the length of a call. It compiles to far less than a `std::string` does.
struct LogText {
    LogText(const char* text) : text(text ? text : "nil") {}
    LogText(const std::string& text) : text(text.c_str()) {}
    const char* text;
};

void Log(int level, LogText who, const char* format, ...);
// An error, with a word in place of each `%` of the pattern.
void LogWords(LogText who, const char* pattern, std::initializer_list<LogText> words);
}  // namespace vfjit
