//! Conversions, bindings and copies, where a near miss would give another value.

use vfjit_ir::Code::Unsupported;

use crate::{check, check_error};

#[test]
fn what_a_reference_is_bound_to() {
    check(
        "struct Bits { unsigned low : 3, high : 5; };
        int Follows() { int a = 1, b = 2, *p = &a; const int* const& r = p; p = &b; return *r; }
        int Cast() { int a = 1, b = 2, *p = &a; auto& r = const_cast<const int* const&>(p); p = &b; return *r; }
        int Push(const int* const&) { return 1; } int Push(const int*&&) { return 2; }
        int Named(int* p) { return Push(p); }
        int Moved(Bits bits) { return static_cast<unsigned&&>(bits.high); }
        int Copied() { const int k = 3; return [=](const int* p) { return (&k != p) * k; }(&k); }
        int Shared() { static const int k = 3; return [=](const int* p) { return &k == p; }(&k); }
        int Null(decltype(nullptr) null) { int* p = null; return !p; }",
        &[
            ("Follows() * 10 + Cast()", 22),
            ("Named(&n) * 10 + Push(&n)", 12),
            ("Moved({1, 9})", 9),
            ("Copied() * 10 + Shared()", 31),
            ("Null(nullptr)", 1),
        ],
    );
}

#[test]
fn a_base_may_be_abstract() {
    check(
        "struct Shape { int v = 4; Shape() = default; Shape(int v) : v(v) {} virtual int Area() = 0; };
        struct Square : Shape { using Shape::Shape; int Area() { return 1; } };
        struct Hiding : Shape { int Area(int) { return 1; } };
        struct Other { int Area() { return 1; } }; struct Both : Other, Shape {};
        struct Ending { virtual ~Ending() = default; }; struct Holder { Ending ending; };
        int Copied() { Square a; Square b = a; return b.v; }",
        &[
            ("Copied()", 4),
            ("std::is_default_constructible_v<Square> + std::is_constructible_v<Square, int>", 2),
            ("std::is_default_constructible_v<Shape> + std::is_abstract_v<Square>", 0),
            ("std::is_trivially_copy_assignable_v<Square> + std::is_trivially_copyable_v<Holder>", 0),
            ("std::is_trivially_destructible_v<Holder>", 0),
            ("std::is_abstract_v<Hiding> + std::is_abstract_v<Both>", 2),
        ],
    );
}

#[test]
fn an_operator_is_called_by_its_name() {
    check(
        "struct Base { operator int() { return 1; } };
        struct S : Base { operator long() { return 2; } int operator()() { return 3; }
            int Both() { return operator int() * 10 + operator long(); }
            int Inner() { auto call = [&] { return operator()(); }; auto copy = call; return copy(); } };",
        &[("S().Both()", 12), ("S().Inner()", 3)],
    );
}

#[test]
fn a_volatile_variable_is_neither_moved_nor_made_in_place() {
    check(
        "struct S { int v = 1; S() {} S(const volatile S&) : v(2) {} S(volatile S&&) : v(3) {} };
        S Make() { volatile S made; return made; }",
        &[("Make().v", 2)],
    );
}

#[test]
fn conversions_that_discard_a_candidate() {
    check(
        "template <class T> auto Pair(int) -> decltype(T(1, 2), 1) { return 1; } template <class> int Pair(...) { return 0; }
        template <class T> auto One(int) -> decltype(T{1}, 1) { return 1; } template <class> int One(...) { return 0; }
        template <class T> auto None(int) -> decltype(T(), 1) { return 1; } template <class> int None(...) { return 0; }
        template <class T> auto Byte(T t) -> decltype((char)t, 1) { return 1; } int Byte(...) { return 0; }
        const int k = 0; template <int> int Of() { return 1; } template <const int*> int Of() { return 2; }",
        &[
            ("Pair<void>(0) + One<void>(0) + None<int[2]>(0) + Byte(&n) + __has_trivial_destructor(void)", 0),
            ("None<void>(0) + Byte(n)", 2),
            ("Of<0>() * 10 + Of<&k>()", 12),
        ],
    );
}

#[test]
fn strings_and_words_of_the_compiler() {
    check(
        "int First(char* text) { return *text; } int First(...) { return 0; } constexpr char TEXT[] = \"a\";
        struct Named { char name[4]; Named() : name(\"ab\") {} };
        enum E : short {}; typedef __underlying_type(E) Under;",
        &[("First(\"a\") + First(TEXT)", 97), ("Named().name[1]", 98), ("sizeof(Under)", 2)],
    );
    for (text, body) in [
        ("int operator\"\"_n(const char*, size_t);", "\"a\"_n;"),
        ("int operator\"\"_n(char);", "'a'_n;"),
        ("typedef __typeof__(1) T;", "T t;"),
        ("static union { int a; };", "a = 1;"),
        ("struct S { ~S() {} }; S F() { alignas(64) S s; return s; }", "F();"),
        ("", "struct A { struct B; }; struct A::B {};"),
        ("namespace a { extern \"C\" int F(); } extern \"C\" int F() { return 1; } using namespace a;", "F();"),
    ] {
        check_error(&format!("{text} void K() {{ {body} }}"), Unsupported, 1, "not");
    }
}
