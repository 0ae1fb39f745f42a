// What the other headers are built with.

//:: AscendC

//: __Variable __UNSET
// A class derived from this names a scalar that a block keeps outside its objects, for `__get` and `__set`.
template <int64_t initial> struct __Variable { static constexpr int64_t __initial = initial; };
constexpr int64_t __UNSET = INT64_MIN;

//: __Breach
// `__require<breach>(holds, format, values...)` is a rule on arguments, with a message as for `printf`. Breaking it
// with constants is `invalid`, or `unsupported`. At run time it is a fault with the code that `breach` names, which
// is `invalid` unless it is given. One of `assert` is always left to run time, and so is any with
// `__require<breach, true>`, for arguments that generic code gets wrong in branches that it never takes.
enum class __Breach { invalid, out_of_bounds, queue, unsupported, assert };
