#include <ascendc/host_api/tiling/template_argument.h>
#include <vfjit/log.h>

namespace {
// A value's place in a list, which may start with a count of ranges and their inclusive bounds.
bool FindPlace(std::initializer_list<uint64_t> list, uint64_t value, uint64_t& place) {
    const uint64_t *next = list.begin(), form = *next++;
    uint64_t ranges = form != ASCENDC_TPL_UI_LIST && next != list.end() ? *next++ : 0;
    for (place = 0; ranges > 0 && list.end() - next >= 2; ranges--, next += 2) {
        if (next[0] <= value && value <= next[1]) {
            place += value - next[0];
            return true;
        }
        if (next[0] <= next[1]) place += next[1] - next[0] + 1;
    }
    for (; form != ASCENDC_TPL_UI_RANGE && next != list.end(); next++, place++) {
        if (*next == value) return true;
    }
    return false;
}
}  // namespace

uint64_t vfjit::TilingKey(std::initializer_list<KeyParameter> parameters, std::initializer_list<uint64_t> arguments) {
    uint64_t key = 0;
    unsigned bits = 0;
    for (size_t i = 0; i < parameters.size() && i < arguments.size(); i++) {
        const KeyParameter& parameter = parameters.begin()[i];
        uint64_t field = arguments.begin()[i];
        if (parameter.list.size() && !FindPlace(parameter.list, field, field)) {
            const unsigned long long value = arguments.begin()[i];
            Log(DLOG_ERROR, "GET_TPL_TILING_KEY", "`%s` is not declared with the value %llu", parameter.name, value);
            return INVALID_TILING_KEY;
        }
        if (bits + parameter.bits > 64) {
            Log(DLOG_ERROR, "GET_TPL_TILING_KEY", "`%s` does not fit in the key's 64 bits", parameter.name);
            return INVALID_TILING_KEY;
        }
        if (bits < 64) key |= field << bits;
        bits += parameter.bits;
    }
    return key;
}
