// Lists of tensors. The runtime's `lists.rs` gives the words of the descriptor that a kernel is passed for one.

//:: AscendC

//: TensorDesc
template <class T>
class TensorDesc {
public:
    TensorDesc() {}
    void SetShapeAddr(uint64_t* shape) { __shape = shape; }
    uint64_t GetDim() { return __rank; }
    uint64_t GetIndex() { return __index; }
    uint64_t GetShape(uint32_t axis) { return __shape[axis]; }
    __gm__ T* GetDataPtr() { return __data; }
    GlobalTensor<T> GetDataObj() {
        // The vendor counts the size in bytes, though a tensor's is in elements.
        uint32_t size = sizeof(T);
        for (uint32_t axis = 0; axis < __rank; ++axis) size *= __shape[axis];
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(__data, size);
        return tensor;
    }

    uint32_t __rank = 0, __index = 0;
    uint64_t* __shape = nullptr;
    __gm__ T* __data = nullptr;
};

//: ListTensorDesc
class ListTensorDesc {
public:
    ListTensorDesc() {}
    ListTensorDesc(__gm__ void* data, uint32_t length = 0xffffffff, uint32_t count = 0xffffffff) { Init(data); }
    // The length and the count serve only assertions, which a build for the card leaves out.
    void Init(__gm__ void* data, uint32_t length = 0xffffffff, uint32_t count = 0xffffffff) {
        __gm__ uint64_t* words = (__gm__ uint64_t*)data;
        __addresses = words + words[0] / sizeof(uint64_t);
        __shapes = words + 1;
        uint64_t first = __shapes[0];
        __rank = first;
        __count = first >> 32;
        // Then the high halves number the tensors.
        if (__count == 0) __count = (*(__addresses - __Pitch()) >> 32) + 1;
    }
    uint32_t GetSize() { return __count; }
    template <class T> __gm__ T* GetDataPtr(uint32_t index) { return (__gm__ T*)__addresses[index]; }
    template <class T> void GetDesc(TensorDesc<T>& desc, uint32_t index) {
        desc.__rank = __rank;
        desc.__index = index;
        desc.__data = GetDataPtr<T>(index);
        __gm__ uint64_t* extents = __shapes + index * __Pitch() + 1;
        for (uint32_t axis = 0; axis < __rank; ++axis) desc.__shape[axis] = extents[axis];
    }

    // Every tensor is taken to have the rank of the first. A list with no shapes has one word in their place.
    uint32_t __Pitch() { return __rank == 0 ? 2 : 1 + __rank; }
    __gm__ uint64_t* __addresses = nullptr;
    __gm__ uint64_t* __shapes = nullptr;
    uint32_t __rank = 0, __count = 0;
};
