// Arithmetic that tells of overflow.
#pragma once

namespace ge {
template <class A, class B, class R> bool MulOverflow(A a, B b, R& out) { return __builtin_mul_overflow(a, b, &out); }
template <class A, class B, class R> bool AddOverflow(A a, B b, R& out) { return __builtin_add_overflow(a, b, &out); }

template <class T> struct IntegerChecker {
    template <class Other> static bool Compat(Other value) {
        T narrowed;
        return !AddOverflow(value, 0, narrowed);
    }
};
}
