// An operator's attributes, by their place in its definition. As on a card, nothing checks the type that is asked for.
#pragma once
#include "continuous_vector.h"
#include "tensor.h"

namespace gert {
class RuntimeAttrs {
public:
    size_t GetAttrNum() const;
    template <class T> const T* GetAttrPointer(size_t index) const { return static_cast<const T*>(Find(index)); }
    const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    const Tensor* GetTensor(size_t index) const { return GetAttrPointer<Tensor>(index); }
    const TypedContinuousVector<int64_t>* GetListInt(size_t index) const {
        return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
    }
    const TypedContinuousVector<float>* GetListFloat(size_t index) const {
        return GetAttrPointer<TypedContinuousVector<float>>(index);
    }
    const ContinuousVectorVector* GetListListInt(size_t index) const {
        return GetAttrPointer<ContinuousVectorVector>(index);
    }
    const ContinuousVectorVector* GetListListFloat(size_t index) const { return GetListListInt(index); }

    std::vector<const void*> values;

private:
    const void* Find(size_t index) const;
};
}
