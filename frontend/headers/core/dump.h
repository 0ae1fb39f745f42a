// Dumps of tensors, memory and registers, which go where `printf` does.

//:: AscendC

//: __type_name
template <typename T> constexpr const char* __type_name() {
    if constexpr (std::is_same_v<T, bool>) return "bool";
    else if constexpr (std::is_integral_v<T>) return std::is_signed_v<T> ? "int" : "uint";
    else if constexpr (std::is_same_v<T, bfloat16_t>) return "bfloat";
    else if constexpr (std::is_same_v<T, hifloat8_t>) return "hifloat";
    else return "float";
}

//: __power_of_two
float __power_of_two(fp8_e8m0_t value) {
    union { fp8_e8m0_t value; uint8_t bits; } code{value};
    // The least is subnormal as a float, and the greatest is NaN.
    union { uint32_t bits; float value; } wide{(uint32_t)code.bits << 23 | (code.bits % 255 == 0) << 22};
    return wide.value;
}

//: __Dump
// The heading of a dump, and then its elements, which `at` gives by their index.
template <typename T>
struct __Dump {
    uint32_t count;

    __Dump(const char* position, uint64_t address, uint32_t label, uint32_t count) : count(count) {
        constexpr bool is_small = SupportType<T, hifloat8_t, fp8_e4m3fn_t, fp8_e5m2_t, fp8_e8m0_t>();
        if constexpr (!std::is_integral_v<T> && !is_small && !SupportType<T, half, bfloat16_t, float>()) {
            __unmodelled("a dump of this type");
        }
        printf("DumpTensor: desc=%u, addr=0x%lx, data_type=%s", label, address, __type_name<T>());
        if constexpr (!std::is_same_v<T, bool>) printf("%d", 8 * sizeof(T));
        if constexpr (std::is_same_v<T, fp8_e4m3fn_t>) printf("_e4m3fn");
        if constexpr (std::is_same_v<T, fp8_e5m2_t>) printf("_e5m2");
        if constexpr (std::is_same_v<T, fp8_e8m0_t>) printf("_e8m0");
        printf(", position=%s, dump_size=%u\n", position, count);
    }
    static void show(T value) {
        if constexpr (std::is_same_v<T, fp8_e8m0_t>) printf("%f", __power_of_two(value));
        else if constexpr (!std::is_integral_v<T> && sizeof(T) == 1) printf("%f", ToFloat(value));
        else if constexpr (!std::is_integral_v<T>) printf("%f", (float)value);
        else if constexpr (std::is_signed_v<T>) printf("%ld", (int64_t)value);
        else printf("%lu", (uint64_t)value);
    }
    template <typename Elements> void flat(Elements at) const {
        printf("[");
        for (uint32_t i = 0; i < count; ++i) {
            if (i > 0) printf(", ");
            show(at[i]);
        }
        printf("]\n");
    }
    template <typename Elements> void shaped(Elements at, const ShapeInfo& info) const {
        const uint64_t size = GetShapeSize(info);
        if (info.shapeDim == 0 || size == 0) return flat(at);
        if (size != count) printf("the shape has %lu elements, and the dump %u\n", size, count);
        // How many axes start at an element.
        auto starting = [&](uint64_t index) {
            uint32_t axes = 0;
            for (; axes < info.shapeDim && index % info.shape[info.shapeDim - 1 - axes] == 0; ++axes) {
                index /= info.shape[info.shapeDim - 1 - axes];
            }
            return axes;
        };
        for (uint64_t i = 0; i < size; ++i) {
            for (uint32_t axes = starting(i); axes > 0; --axes) printf("[");
            if (i < count) show(at[i]);
            else printf("-");
            const uint32_t ending = starting(i + 1);
            for (uint32_t axes = ending; axes > 0; --axes) printf("]");
            if (i + 1 < size) printf(",");
            if (ending > 0) printf("\n");
        }
    }
};

//: __Lanes
template <typename T, typename Register>
struct __Lanes {
    Register& source;
    T operator[](uint32_t lane) const {
        union { uint64_t bits; T value; } both{__word(source, lane * sizeof(T) / 8) >> lane * sizeof(T) % 8 * 8};
        return both.value;
    }
};

//: DumpTensor
template <typename T> void DumpTensor(const LocalTensor<T>& tensor, uint32_t label, uint32_t count) {
    asc_dump((__ubuf__ PrimT<T>*)tensor.GetPhyAddr(), label, count);
}
template <typename T> void DumpTensor(const GlobalTensor<T>& tensor, uint32_t label, uint32_t count) {
    asc_dump((__gm__ PrimT<T>*)tensor.GetPhyAddr(), label, count);
}
template <typename T>
void DumpTensor(const LocalTensor<T>& tensor, uint32_t label, uint32_t count, const ShapeInfo& shape) {
    const auto start = (__ubuf__ PrimT<T>*)tensor.GetPhyAddr();
    if (!__is_silent() && !__is_cube()) __Dump<PrimT<T>>("UB", (uint64_t)start, label, count).shaped(start, shape);
}
template <typename T>
void DumpTensor(const GlobalTensor<T>& tensor, uint32_t label, uint32_t count, const ShapeInfo& shape) {
    const auto start = (__gm__ PrimT<T>*)tensor.GetPhyAddr();
    if (!__is_silent()) __Dump<PrimT<T>>("GM", (uint64_t)start, label, count).shaped(start, shape);
}

//: DumpAccChkPoint
template <typename T> void DumpAccChkPoint(const LocalTensor<T>& tensor, uint32_t label, uint32_t at, uint32_t count) {
    DumpTensor(tensor[at], label, count);
}
template <typename T> void DumpAccChkPoint(const GlobalTensor<T>& tensor, uint32_t label, uint32_t at, uint32_t count) {
    DumpTensor(tensor[at], label, count);
}

//:: ::

//* asc_dump asc_dump_ubuf
template <typename T> void $(__ubuf__ T* start, uint32_t label, uint32_t count) {
    using namespace AscendC;
    if (!__is_silent() && !__is_cube()) __Dump<std::remove_cv_t<T>>("UB", (uint64_t)start, label, count).flat(start);
}

//* asc_dump asc_dump_gm
template <typename T> void $(__gm__ T* start, uint32_t label, uint32_t count) {
    if (!AscendC::__is_silent()) AscendC::__Dump<std::remove_cv_t<T>>("GM", (uint64_t)start, label, count).flat(start);
}

//* asc_dump asc_dump_reg
template <typename T, typename U, typename = std::enable_if_t<!std::is_pointer_v<U>>>
void $(U& source, uint32_t label, uint32_t count) {
    using namespace AscendC;
    __require(count <= 256 / sizeof(T), "a register has no %u elements to dump", count);
    if (!__is_silent()) __Dump<T>("REG", 0, label, count).flat(__Lanes<T, U>{source});
}
