// What the `GET_TILING_DATA` macros are made of.

//:: AscendC

//: __tiling
template <typename T> __gm__ T* __tiling(__gm__ const void* address) { return (__gm__ T*)address; }

//: __Boxed __copy_at
// An array cannot be copied but as a member.
template <typename T> struct __Boxed { T value; };
template <typename T> __Boxed<T> __copy_at(__gm__ const void* address) { return *(__gm__ __Boxed<T>*)address; }
