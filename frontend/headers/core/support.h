// What the other headers are built with.

//:: AscendC

//: __Variable __UNSET
// A class derived from this names a scalar that a block keeps outside its objects, for `__get` and `__set`.
template <int64_t initial> struct __Variable { static constexpr int64_t __initial = initial; };
constexpr int64_t __UNSET = INT64_MIN;

//: __require
// A rule on arguments. Breaking it is `invalid` for constants, and else a fault. The message is a format of `printf`.
template <typename... Values> void __require(bool holds, const char* format, Values... values) { __at_most(!holds, 0); }
