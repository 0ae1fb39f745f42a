// The contexts of inference. The caller gives the outputs, so these only let a file that also infers compile and link.
#pragma once
#include "../../vfjit/unmodelled.h"
#include "extended_kernel_context.h"

#define VFJIT_NEVER(...) \
    __VA_ARGS__ { vfjit::Unmodelled("the inference of shapes and types"); }
#define VFJIT_INPUTS(Result, What) \
    VFJIT_NEVER(Result GetInput##What(size_t) const) \
    VFJIT_NEVER(Result GetRequiredInput##What(size_t) const) \
    VFJIT_NEVER(Result GetOptionalInput##What(size_t) const) \
    VFJIT_NEVER(Result GetDynamicInput##What(size_t, size_t) const)

namespace gert {
template <class T> class Range {
public:
    Range() {}
    Range(T* min, T* max) : min_(min), max_(max) {}
    explicit Range(T* both) : min_(both), max_(both) {}
    bool operator==(const Range& other) const { return *min_ == *other.min_ && *max_ == *other.max_; }
    void SetMin(T* min) { min_ = min; }
    void SetMax(T* max) { max_ = max; }
    const T* GetMin() const { return min_; }
    const T* GetMax() const { return max_; }
    T* GetMin() { return min_; }
    T* GetMax() { return max_; }

private:
    T *min_ = nullptr, *max_ = nullptr;
};
using TensorRange = Range<Tensor>;

class InferShapeContext : public ExtendedKernelContext {
public:
    VFJIT_INPUTS(const Shape*, Shape)
    VFJIT_INPUTS(const Tensor*, Tensor)
    VFJIT_NEVER(Shape* GetOutputShape(size_t))
};

class InferShapeRangeContext : public ExtendedKernelContext {
public:
    VFJIT_INPUTS(const Range<Shape>*, ShapeRange)
    VFJIT_INPUTS(const TensorRange*, TensorRange)
    VFJIT_NEVER(Range<Shape>* GetOutputShapeRange(size_t))
};

class InferDataTypeContext : public ExtendedKernelContext {
public:
    VFJIT_INPUTS(ge::DataType, DataType)
    VFJIT_NEVER(ge::DataType GetOutputDataType(size_t) const)
    VFJIT_NEVER(ge::graphStatus SetOutputDataType(size_t, ge::DataType))
};

class InferFormatContext : public InferShapeContext {
public:
    VFJIT_INPUTS(StorageFormat*, Format)
    VFJIT_NEVER(StorageFormat* GetOutputFormat(size_t))
    VFJIT_NEVER(StorageFormat* GetRequiredOutputFormat(size_t))
    VFJIT_NEVER(StorageFormat* GetDynamicOutputFormat(size_t, size_t))
};

class OpCheckContext : public ExtendedKernelContext {
public:
    VFJIT_INPUTS(const StorageShape*, Shape)
    VFJIT_NEVER(const StorageShape* GetOutputShape(size_t) const)
};

class ExeResGenerationContext;
class OpExecuteContext;
class OpExecutePrepareContext;
class OpExecuteLaunchContext;
}

#undef VFJIT_INPUTS
#undef VFJIT_NEVER
