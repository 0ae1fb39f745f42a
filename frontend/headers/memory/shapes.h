// Shapes and layouts, which describe a tensor to the calls that ask. They place nothing.

//:: AscendC

//: DataFormat
enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };

//: ShapeInfo GetShapeSize
struct ShapeInfo {
    uint8_t shapeDim, originalShapeDim;
    uint32_t shape[8], originalShape[8];
    DataFormat dataFormat;

    ShapeInfo() {}
    ShapeInfo(uint8_t rank, const uint32_t sizes[], uint8_t original_rank, const uint32_t originals[],
        DataFormat format)
        : shapeDim(rank), originalShapeDim(original_rank), dataFormat(format) {
        for (int i = 0; i < rank; ++i) shape[i] = sizes[i];
        for (int i = 0; i < original_rank; ++i) originalShape[i] = originals[i];
    }
    ShapeInfo(uint8_t rank, const uint32_t sizes[], DataFormat format = DataFormat::ND)
        : ShapeInfo(rank, sizes, rank, sizes, format) {}
};
uint64_t GetShapeSize(const ShapeInfo& info) {
    uint64_t size = 1;
    for (int i = 0; i < info.shapeDim; ++i) size *= info.shape[i];
    return size;
}

//: __NoShape __ShapeOf __Shape
// What a tensor keeps of its shape: nothing, unless the source has a use for it.
struct __NoShape {
    __NoShape() = default;
    template <typename Info> void operator=(const Info&) { __unmodelled("a shape that only a library sets"); }
};
template <bool is_kept> struct __ShapeOf { using type = __NoShape; };
template <> struct __ShapeOf<true> { using type = ShapeInfo; };
using __Shape = __ShapeOf<__has_shapes()>::type;

//: __shape_info
template <typename Shape> ShapeInfo __shape_info(const Shape& kept) {
    if constexpr (std::is_same_v<Shape, ShapeInfo>) return kept;
    else return ShapeInfo();
}

//* Shape Stride Coord
template <typename... Parts> using $ = std::tuple<Parts...>;

//* MakeShape MakeStride MakeCoord
template <typename... Parts> constexpr std::tuple<Parts...> $(const Parts&... parts) { return {parts...}; }

//: nesting_depth nesting_depth_v
// How many numbers a tuple has at all its levels.
template <typename T> constexpr size_t nesting_depth_v = 1;
template <typename... Parts> constexpr size_t nesting_depth_v<std::tuple<Parts...>> =
    (0 + ... + nesting_depth_v<Parts>);
template <typename T> struct nesting_depth { static constexpr size_t value = nesting_depth_v<T>; };

//: __is_static
template <typename T> constexpr bool __is_static = false;
template <size_t value> constexpr bool __is_static<Std::Int<value>> = true;
template <typename... Parts> constexpr bool __is_static<std::tuple<Parts...>> = (__is_static<Parts> && ...);

//: __product __indices Crd2Idx
template <typename Tuple> using __indices = std::make_index_sequence<std::tuple_size_v<Tuple>>;
template <typename T> constexpr auto __product(const T& number) { return number; }
template <typename Tuple, size_t... i> constexpr auto __product(const Tuple& parts, std::index_sequence<i...>) {
    return (Std::Int<1>() * ... * __product(std::get<i>(parts)));
}
template <typename... Parts> constexpr auto __product(const std::tuple<Parts...>& parts) {
    return __product(parts, __indices<std::tuple<Parts...>>());
}
// A plain number for several dimensions counts through them with the first fastest. `from` is the next one.
template <size_t from = 0, typename At, typename Sizes, typename Steps>
constexpr auto Crd2Idx(const At& at, const Sizes& sizes, const Steps& steps) {
    if constexpr (!Std::is_tuple_v<Sizes>) {
        static_assert(!Std::is_tuple_v<At>, "`Crd2Idx` has coordinates where the shape has one number");
        return at * steps;
    } else {
        constexpr size_t rank = std::tuple_size_v<Sizes>;
        static_assert(std::tuple_size_v<Steps> == rank, "`Crd2Idx` needs a stride for each size");
        const auto size = std::get<from>(sizes);
        const auto step = std::get<from>(steps);
        if constexpr (Std::is_tuple_v<At>) {
            static_assert(std::tuple_size_v<At> == rank, "`Crd2Idx` needs a coordinate for each size");
            if constexpr (from + 1 == rank) return Crd2Idx(std::get<from>(at), size, step);
            else return Crd2Idx(std::get<from>(at), size, step) + Crd2Idx<from + 1>(at, sizes, steps);
        } else if constexpr (from + 1 == rank) {
            return Crd2Idx(at, size, step);
        } else {
            return Crd2Idx(at % __product(size), size, step) + Crd2Idx<from + 1>(at / __product(size), sizes, steps);
        }
    }
}
template <typename At, typename Sizes, typename Steps>
constexpr auto Crd2Idx(const At& at, const Layout<Sizes, Steps>& layout) { return layout(at); }

//: __span Layout MakeLayout
// The elements that a layout of two dimensions covers. Each may be split in two, and then its outer part counts.
template <size_t axis, typename Sizes, typename Steps> constexpr size_t __span(const Sizes& sizes, const Steps& steps) {
    if constexpr (nesting_depth_v<Sizes> == 2) return std::get<axis>(sizes) * std::get<axis>(steps);
    else return std::get<1>(std::get<axis>(sizes)) * std::get<1>(std::get<axis>(steps));
}
template <typename Sizes, typename Steps>
struct Layout {
    Sizes __sizes;
    Steps __steps;

    constexpr Layout(const Sizes& sizes = {}, const Steps& steps = {}) : __sizes(sizes), __steps(steps) {
        static_assert(Std::is_tuple_v<Sizes> && Std::is_tuple_v<Steps>, "a layout is made of two tuples");
    }
    static constexpr bool __is_matrix = nesting_depth_v<Sizes> == 2 || nesting_depth_v<Sizes> == 4;
    static constexpr uint32_t __size_of(const Sizes& sizes, const Steps& steps) {
        if constexpr (__is_matrix) return std::max(__span<0>(sizes, steps), __span<1>(sizes, steps));
        else return -1;
    }
    static constexpr size_t size = __is_matrix && __is_static<Sizes> && __is_static<Steps> ? __size_of({}, {}) : 0;
    constexpr uint32_t GetSize() const { return __size_of(__sizes, __steps); }
    constexpr const Layout& layout() const { return *this; }

    template <size_t... picked, typename Tuple> static constexpr decltype(auto) __pick(const Tuple& whole) {
        if constexpr (sizeof...(picked) == 0) return whole;
        else return std::make_tuple(std::get<picked>(whole)...);
    }
    template <size_t... picked> constexpr decltype(auto) GetShape() const { return __pick<picked...>(__sizes); }
    template <size_t... picked> constexpr decltype(auto) GetStride() const { return __pick<picked...>(__steps); }
    template <typename At> constexpr auto operator()(const At& at) const { return Crd2Idx(at, __sizes, __steps); }
};
template <typename Sizes, typename Steps> constexpr auto MakeLayout(const Sizes& sizes, const Steps& steps) {
    return Layout<Sizes, Steps>(sizes, steps);
}

//: is_layout is_layout_v
template <typename T> struct is_layout : std::false_type {};
template <typename Sizes, typename Steps> struct is_layout<Layout<Sizes, Steps>> : std::true_type {};
template <typename T> constexpr bool is_layout_v = is_layout<T>::value;

//: TensorTrait MakeTensorTrait
template <typename T, TPosition position = TPosition::GM, typename Arrangement = Layout<Shape<>, Stride<>>>
struct TensorTrait {
    using LiteType = T;
    using LiteLayoutType = Arrangement;
    static constexpr TPosition tPos = position;
    Arrangement layout_;

    TensorTrait(const Arrangement& layout = {}) : layout_(layout) {
        static_assert(is_layout_v<Arrangement>, "the third argument of `TensorTrait` is a `Layout`");
    }
    Arrangement& GetLayout() { return layout_; }
    const Arrangement& GetLayout() const { return layout_; }
    void SetLayout(const Arrangement& layout) { layout_ = layout; }
    decltype(auto) GetShape() const { return layout_.GetShape(); }
    decltype(auto) GetStride() const { return layout_.GetStride(); }
};
template <typename T, TPosition position, typename Arrangement> auto MakeTensorTrait(const Arrangement& layout) {
    return TensorTrait<T, position, Arrangement>(layout);
}

//: is_tensorTrait is_tensorTrait_v
template <typename T> struct is_tensorTrait : std::false_type {};
template <typename T, TPosition position, typename Arrangement>
struct is_tensorTrait<TensorTrait<T, position, Arrangement>> : std::true_type {};
template <typename T> constexpr bool is_tensorTrait_v = is_tensorTrait<T>::value;

//: __WithTrait
// A tensor of a `TensorTrait` is one of its elements, with the trait beside it.
template <typename Plain, typename Trait>
struct __WithTrait : Plain {
    Trait __trait;

    __WithTrait() {}
    __WithTrait(const Plain& plain, const Trait& trait = {}) : Plain(plain), __trait(trait) {}
    Trait& GetTensorTrait() { return __trait; }
    const Trait& GetTensorTrait() const { return __trait; }
    void SetTensorTrait(const Trait& trait) { __trait = trait; }
    decltype(auto) GetLayout() const { return __trait.GetLayout(); }
    decltype(auto) GetShape() const { return __trait.GetShape(); }
    decltype(auto) GetStride() const { return __trait.GetStride(); }
};

//: GetLayoutType GetShapeType GetStrideType __TraitOf
template <typename Trait> struct __TraitOf { using type = Trait; };
template <template <typename> class Tensor, typename Trait> struct __TraitOf<Tensor<Trait>> { using type = Trait; };
template <typename T> using GetLayoutType = typename __TraitOf<T>::type::LiteLayoutType;
template <typename T> using GetShapeType = decltype(GetLayoutType<T>::__sizes);
template <typename T> using GetStrideType = decltype(GetLayoutType<T>::__steps);

//: GetShapeRows GetShapeColumns GetStrideRows GetStrideColumns
template <typename T> using GetShapeRows = std::tuple_element_t<0, GetShapeType<T>>;
template <typename T> using GetShapeColumns = std::tuple_element_t<1, GetShapeType<T>>;
template <typename T> using GetStrideRows = std::tuple_element_t<0, GetStrideType<T>>;
template <typename T> using GetStrideColumns = std::tuple_element_t<1, GetStrideType<T>>;

//:: ::

//: K_MAX_SHAPE_DIM
// In the SDK it is a macro that the source may define first, to make tensors smaller. Here that changes nothing.
constexpr int K_MAX_SHAPE_DIM = 8;
