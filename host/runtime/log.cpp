// The lines that an operator logs, and the names of things in them.
#include <cstdarg>

#include <graph/utils/type_utils.h>
#include <log/log.h>

namespace {
void Write(int level, const std::string& who, std::string message) {
    static std::string last;
    message.erase(message.find_last_not_of(" \n") + 1);
    // Libraries log an error and then report it, with the operator's name in front.
    const bool is_echo = who.empty() && !last.empty() && message.size() >= last.size() &&
                         message.compare(message.size() - last.size(), last.size(), last) == 0;
    if (level < DLOG_WARN || is_echo) return;
    last = message;
    const char* kind = level == DLOG_WARN ? "warning" : "error";
    std::fprintf(stderr, "%s: %s%s%s\n", kind, who.c_str(), who.empty() ? "" : ": ", message.c_str());
}

std::string Formatted(const char* format, va_list values) {
    char line[1024] = "";
    std::vsnprintf(line, sizeof line, format, values);
    return line;
}
}  // namespace

void vfjit::Log(int level, LogText who, const char* format, ...) {
    va_list values;
    va_start(values, format);
    Write(level, who.text, Formatted(format, values));
    va_end(values);
}

void vfjit::LogWords(LogText who, const char* pattern, std::initializer_list<LogText> words) {
    std::string message;
    for (const LogText* word = words.begin(); *pattern; pattern++) {
        *pattern == '%' && word != words.end() ? message += word++->text : message += *pattern;
    }
    Write(DLOG_ERROR, who.text, message);
}

void vfjit::Report(const char* code, const std::vector<const char*>& keys, const std::vector<const char*>& values) {
    std::string message = code;
    for (size_t i = 0; i < keys.size() && i < values.size(); i++) {
        message.append(", ").append(keys[i]).append(": ").append(LogText(values[i]).text);
    }
    Write(DLOG_ERROR, "", message);
}

int32_t CheckLogLevel(int32_t, int32_t level) { return level >= DLOG_WARN; }

void DlogRecord(int32_t, int32_t level, const char* format, ...) {
    va_list values;
    va_start(values, format);
    Write(level, "", Formatted(format, values));
    va_end(values);
}

namespace Ops::Base {
std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }

std::string ToString(const gert::Shape& shape) {
    std::string text = "[";
    for (size_t i = 0; i < shape.GetDimNum(); i++) text.append(i ? ", " : "").append(std::to_string(shape.GetDim(i)));
    return text + "]";
}

std::string ToString(const std::vector<const gert::Shape*>& shapes) {
    std::string text = "[";
    for (size_t i = 0; i < shapes.size(); i++) text.append(i ? ", " : "").append(ToString(*shapes[i]));
    return text + "]";
}
}  // namespace Ops::Base
