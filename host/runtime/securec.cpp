#include <securec.h>

namespace {
errno_t CheckRoom(const void* to, size_t room) {
    return room == 0 || room > SECUREC_MEM_MAX_LEN ? ERANGE : to ? EOK : EINVAL;
}
}  // namespace

errno_t memset_s(void* to, size_t room, int byte, size_t count) {
    if (const errno_t fault = CheckRoom(to, room)) return fault;
    std::memset(to, byte, count < room ? count : room);
    return count > room ? ERANGE_AND_RESET : EOK;
}

errno_t memmove_s(void* to, size_t room, const void* from, size_t count) {
    if (const errno_t fault = CheckRoom(to, room)) return fault;
    if (!from || count > room) {
        std::memset(to, 0, room);
        return from ? ERANGE_AND_RESET : EINVAL_AND_RESET;
    }
    std::memmove(to, from, count);
    return EOK;
}

errno_t memcpy_s(void* to, size_t room, const void* from, size_t count) {
    const auto target = reinterpret_cast<uintptr_t>(to), source = reinterpret_cast<uintptr_t>(from);
    const uintptr_t distance = target > source ? target - source : source - target;
    if (CheckRoom(to, room) || count > room || distance == 0 || distance >= count) {
        return memmove_s(to, room, from, count);
    }
    std::memset(to, 0, room);
    return EOVERLAP_AND_RESET;
}

errno_t strncat_s(char* to, size_t room, const char* from, size_t count) {
    if (const errno_t fault = CheckRoom(to, room)) return fault;
    const size_t kept = strnlen(to, room), added = from ? strnlen(from, count) : 0;
    if (!from || kept + added >= room) {
        *to = 0;
        return from && kept < room ? ERANGE_AND_RESET : EINVAL_AND_RESET;
    }
    std::memmove(to + kept, from, added);
    to[kept + added] = 0;
    return EOK;
}

errno_t strncpy_s(char* to, size_t room, const char* from, size_t count) {
    if (const errno_t fault = CheckRoom(to, room)) return fault;
    if (to == from) return EOK;
    *to = 0;
    return strncat_s(to, room, from, count);
}

errno_t strcpy_s(char* to, size_t room, const char* from) { return strncpy_s(to, room, from, room); }
errno_t strcat_s(char* to, size_t room, const char* from) { return strncat_s(to, room, from, room); }

int vsnprintf_s(char* to, size_t room, size_t count, const char* format, va_list values) {
    if (CheckRoom(to, room) || !format) return -1;
    const size_t limit = count < room ? count + 1 : room;
    const int length = std::vsnprintf(to, limit, format, values);
    return length >= 0 && static_cast<size_t>(length) < limit ? length : -1;
}

int vsprintf_s(char* to, size_t room, const char* format, va_list values) {
    const int length = vsnprintf_s(to, room, room, format, values);
    if (length < 0 && !CheckRoom(to, room)) *to = 0;
    return length;
}

int snprintf_s(char* to, size_t room, size_t count, const char* format, ...) {
    va_list values;
    va_start(values, format);
    const int length = vsnprintf_s(to, room, count, format, values);
    va_end(values);
    return length;
}

int sprintf_s(char* to, size_t room, const char* format, ...) {
    va_list values;
    va_start(values, format);
    const int length = vsprintf_s(to, room, format, values);
    va_end(values);
    return length;
}
