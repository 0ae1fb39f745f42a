//! Which function or operator a call chooses. Each value is that of g++ and clang.

use vfjit_ir::Code::{Invalid, Unsupported};

use crate::{check, check_error};

#[test]
fn overloads() {
    check(
        "int Cv(int&) { return 1; } int Cv(const int&) { return 2; } int Cv(int&&) { return 3; }
        int Early(long) { return 1; } int Caller() { return Early(0); } int Early(int) { return 2; }
        struct Strict { int v; explicit Strict(int) : v(1) {} Strict(long) : v(2) {} };
        int Kind(long) { return 1; } int Kind(long long) { return 2; }
        int Kind(char) { return 3; } int Kind(int8_t) { return 4; }
        int Decay(const int*) { return 1; } template <class T> int Decay(T (&)[2]) { return 2; }
        struct To { operator char() && { return 1; } operator short() const& { return 2; } };
        int Bound(const short& s) { return s; }
        template <class T> char (&Probe(typename T::type*))[2]; template <class T> char Probe(...);
        struct Has { using type = int; };",
        &[
            ("Cv(n) * 100 + Cv((const int&)n) * 10 + Cv(n + 1)", 123),
            ("Caller()", 1),
            ("[] { Strict s = 1; return s.v; }()", 2),
            ("Kind(1l) * 1000 + Kind(1ll) * 100 + Kind('a') * 10 + Kind(int8_t(1))", 1234),
            ("[] { int a[2]; return Decay(a); }()", 2),
            ("Bound(To{})", 1),
            ("sizeof(Probe<Has>(0)) * 10 + sizeof(Probe<int>(0))", 21),
        ],
    );
    let tie =
        "template <class T> void F(T, int) {} template <class T> void F(T*, long) {}\nvoid K(int n) { F(&n, 1.f); }";
    check_error(tie, Invalid, 2, "fits both");
}

#[test]
fn a_list_that_may_be_an_initializer_list_is_refused() {
    let source = "struct S { S(std::initializer_list<int>); S(int, int) {} }; void Take(S) {}
        void Other(int) {} template <class T> void Other(std::initializer_list<T>);";
    for body in ["S s{1, 2};", "Take({1, 2});", "Other({1});"] {
        check_error(&format!("{source}\nvoid K() {{ {body} }}"), Unsupported, 3, "initializer_list");
    }
    check(source, &[("(S(1, 2), Other(1), 1)", 1)]);
}

#[test]
fn a_friend_that_an_unrelated_class_defines_is_refused() {
    check_error(
        "struct Key { friend int Get(Key); };
        template <int N> struct Set { friend int Get(Key) { return N; } }; template struct Set<1>;
        void K(int n) { Get(Key()); }",
        Unsupported,
        3,
        "a friend",
    );
}

#[test]
fn an_inherited_constructor_does_not_copy() {
    check(
        "struct A { int v = 0; A() {} A(const A&) : v(1) {} template <class... T> A(T&&...) : v(2) {} };
        struct B : A { using A::A; }; struct C : B {};
        template <class From> int Made() { From from; return B(from).v; }",
        &[("Made<B>()", 1), ("Made<C>()", 2), ("B(n).v", 2), ("std::is_constructible_v<B, A&>", 0)],
    );
}

#[test]
fn the_class_around_a_base_is_not_associated() {
    check(
        "struct Outer { struct Inner {}; template <class T> friend int Find(T) { return 1; } };
        struct Heir : Outer::Inner {}; int Find(...) { return 2; }",
        &[("Find(Outer::Inner())", 1), ("Find(Heir())", 2)],
    );
}

#[test]
fn built_in_operators_compete_with_overloads() {
    check(
        "struct Any { template <class T> Any(const T&) {} };
        int operator+=(Any, Any) { return 7; } int operator==(Any, Any) { return 7; } int operator+(Any, Any) { return 7; }
        struct Number { int v; operator int&() { return v; } };
        struct Pointer { int* p; operator int*() const { return p; } };
        struct Erased { operator void*() const { return nullptr; } int operator+(int) const { return 3; } };
        enum Flag { two = 2 }; int operator|=(int& v, Flag) { return v = 9; }",
        &[
            ("[] { Number a{1}; a += 2; return a.v; }()", 3),
            ("n += Number{1}", 6),
            ("n |= two", 9),
            ("Pointer{&n} == nullptr", 0),
            ("*(0 + Pointer{&n})", 5),
            ("Erased() + 2L", 3),
        ],
    );
    check_error("void K(int n) { bool b = false; b += &n; }", Unsupported, 1, "a pointer to a `bool`");
}

#[test]
fn a_built_in_operator_that_does_not_take_the_pointers_stands_aside() {
    check(
        "struct Any { template <class T> Any(T) {} }; struct Long { operator long*() const { return nullptr; } };
        int operator==(Any, Any) { return 1; } int operator+=(Any, Any) { return 2; }
        int operator-(Any, Any) { return 3; } int operator-(Any) { return 4; }",
        &[("Long() == &n", 1), ("n += Long()", 2), ("Long() - &n", 3), ("-Long()", 4), ("Long() == (void*)&n", 0)],
    );
}

#[test]
fn an_overload_must_beat_every_conversion_of_a_class() {
    let classes = "struct Any { template <class T> Any(T) {} }; int operator*(Any, Any) { return 9; } \
        struct Two { operator int() const { return 1; } operator int*() const { return nullptr; } \
            int operator-(long) const { return 3; } }; \
        int operator/(int, Two) { return 4; }";
    check(classes, &[("Two() - 2L", 3), ("n / Two()", 4), ("Two() * Any(n)", 9)]);
    check_error(&format!("{classes} void K(int n) {{ Emit(0, Two() * n); }}"), Unsupported, 1, "several scalar types");
}
