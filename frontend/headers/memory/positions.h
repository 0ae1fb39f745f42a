// Where a buffer lies. Only UB and GM are modelled.

//:: AscendC

//: TPosition QuePosition
enum class TPosition : uint8_t {
    GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM, C2PIPE2GM,
    C2PIPE2LOCAL, MAX
};
using QuePosition = TPosition;

//: Hardware
enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

//: GetPhyType
constexpr Hardware GetPhyType(TPosition position) {
    switch (position) {
    case TPosition::GM: case TPosition::CO2: return Hardware::GM;
    case TPosition::A1: case TPosition::B1: case TPosition::C1: case TPosition::SPM: case TPosition::TSCM:
        return Hardware::L1;
    case TPosition::A2: return Hardware::L0A;
    case TPosition::B2: return Hardware::L0B;
    case TPosition::C2: return Hardware::BIAS;
    case TPosition::CO1: return Hardware::L0C;
    case TPosition::C2PIPE2GM: return Hardware::FIXBUF;
    default: return Hardware::UB;
    }
}

//: GetDefaultPosition
constexpr TPosition GetDefaultPosition(Hardware memory) {
    using P = TPosition;
    constexpr P first[] = {P::MAX, P::VECCALC, P::A1, P::A2, P::B2, P::CO1, P::C2, P::C2PIPE2GM, P::MAX};
    return first[(uint8_t)memory];
}

//: GetPosition GetBufferPos
// Where the buffers of a queue lie.
constexpr TPosition GetPosition(TPosition from, TPosition to) {
    return to == TPosition::GM || to == TPosition::CO2 ? from : to;
}
constexpr Hardware GetBufferPos(TPosition from, TPosition to) { return GetPhyType(GetPosition(from, to)); }

//: GetUBSizeInBytes GetRuntimeUBSize
constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }
// A build that keeps no stack for vector functions still leaves 2 KiB out.
uint32_t GetRuntimeUBSize() { return __has_reserved_ub() ? TOTAL_UB_SIZE : 254 * 1024; }

//: __temporary
// The card takes no notice of the size, so an address in the reserved top of UB gets all of that.
__ubuf__ void* __temporary(uint32_t address, uint64_t bytes) {
    if (address >= TMP_UB_OFFSET) __declare_reserved(TMP_UB_OFFSET, TMP_UB_SIZE);
    else __declare_reserved(address, bytes);
    return (__ubuf__ void*)(uint64_t)address;
}
