//! The rules of C++ that decide what a program computes. Each value is that of g++ and clang.

use vfjit_ir::Code::Unsupported;

use crate::{check, check_error};

#[test]
fn initialization_and_order() {
    check(
        "struct Rows { int rows = 1; Rows(int rows) : rows(rows) {} };
        struct Pair { int a, b; }; int Take(int& cursor, int n) { return (cursor += n) - n; }
        int InOrder(int cursor) { Pair p{cursor, Take(cursor, 32)}; return p.a * 100 + p.b; }
        int Certain() { do { return 1; } while (0); return 2; }
        struct Side { int* uses; int own = 0; void Use() { ++own, ++*uses; } };
        int Chosen(int n) { int uses = 0; Side a{&uses}, b{&uses}, c{&uses};
            (n > 9 ? a : n % 2 ? b : c).Use(); return uses * 100 + b.own * 10 + c.own; }
        int Declared(int n) { int sum = 0; for (; int left = n; n = left - 1) { if (left == 2) continue; sum += left; }
            return sum; }",
        &[("Rows(n).rows", 5), ("InOrder(n)", 505), ("Certain()", 1), ("Chosen(n)", 110), ("Declared(n)", 13)],
    );
}

#[test]
fn lifetimes() {
    check(
        "struct Noted { int* log; int id; Noted(int* log, int id) : log(log), id(id) {} ~Noted() { *log = *log * 10 + id; } };
        struct Heir : Noted { using Noted::Noted; int seen = *log; };
        int Scopes(int n) { int log = 0; for (int i = 0; i < n; ++i) { Noted a(&log, 1); if (i == 1) break;
            Noted b(&log, 2); } return log; }
        int Inherited() { int log = 0; Heir h(&log, Noted(&log, 7).id); return h.seen * 10 + log; }
        template <class F> int Twice(F f) { f(); return f(); }",
        &[("Scopes(n)", 211), ("Inherited()", 7), ("Twice([n]() mutable { return ++n; }) * 10 + n", 75)],
    );
    let inner = "struct A { int v; int* p = &v; }; A Make() { return {1}; }\nvoid K() { A a = Make(); }";
    check_error(inner, Unsupported, 1, "points into itself");
}

#[test]
fn objects_with_addresses() {
    check(
        "struct Tile { int rows[3]; char tag; };
        int Indexed(int n) { Tile t[20] = {}; for (int i = 0; i < 20; ++i) t[i].rows[i % 3] = i; return t[n].rows[2]; }
        int Walked(int n) { int a = 1, b = 2, *p = &a; for (int i = 0; i < n; ++i) { *p += 10; p = p == &a ? &b : &a; }
            return a * 100 + b; }",
        &[("Indexed(n)", 5), ("Walked(n)", 3122)],
    );
}

#[test]
fn what_a_name_means() {
    check(
        "int F() { return 2; } int One() { return 1; } template <int (*F)()> int Call() { return F(); }
        template <int N> int Sized(const std::array<int, N>&) { return 1; } template <class T> int Sized(const T&) { return 2; }
        struct Base { protected: int Get(); }; struct Open : Base { using Base::Get; };
        template <class T, class = decltype(T().Get())> int Has(int) { return 1; } template <class T> int Has(...) { return 0; }
        template <class T> int Late(T) { return 1; } template <> int Late(int*) { return 2; }
        template <class T> int Late(T*) { return 3; }
        namespace n { struct Q {}; int Adl(void (*)(Q)) { return 1; } } template <class T> int Adl(T) { return 2; }
        void Takes(n::Q) {} struct Friendly { friend int Hidden(Friendly) { return 4; } };
        struct Half { int a, b; Half() : b(1) {} }; const Half half_set;",
        &[
            ("Call<One>()", 1),
            ("Sized(std::array{1, 2})", 2),
            ("Has<Open>(0) * 10 + Has<Base>(0)", 10),
            ("Late(&n) * 10 + Late<int*>(&n)", 32),
            ("Adl(Takes)", 1),
            ("Hidden(Friendly{})", 4),
            ("half_set.a + std::max({1, n, 3})", 5),
        ],
    );
    let shadowed = "struct T { T() {} T(const T&) {} }; void K() { T t;\n[=] { int t = 1; }; }";
    check_error(shadowed, Unsupported, 2, "`[=]`");
}

#[test]
fn layout() {
    check(
        "struct alignas(32) Wide { char c; }; struct __attribute__((packed)) Tight { char c; int i; };
        struct Bits { unsigned low : 3; int high : 5; union { short s; char c[2]; }; };
        enum Kind { A, B, C, D }; struct Tagged { Kind kind : 2; };
        #pragma pack(2)
        struct __attribute__((packed)) Both { char c; int bits : 3; };
        #pragma pack()
        ",
        &[
            ("sizeof(Wide) * 100 + sizeof(Tight) * 10 + offsetof(Tight, i)", 3251),
            (
                "[&] { Bits b{}; b.low = n + 4, b.high = n + 12, b.s = 0x201; return b.low + b.high * 10 + b.c[1]; }()",
                -147,
            ),
            ("alignof(Both)", 2),
            ("Tagged{D}.kind", 3),
        ],
    );
}

#[test]
fn an_operand_that_is_not_evaluated_leaves_no_bits() {
    check(
        "union U { int i; bool b; }; U Make(int n) { U u; u.i = n + 1; return u; }",
        &[
            ("[&] { bool b; if (n == 0) b = true; return n == 5 || b; }()", 1),
            ("[&] { U u = Make(n); return n == 5 ? true : u.b; }()", 1),
            ("[&] { U u = Make(n); return n == 5 || !u.b || (u.b && u.b); }()", 1),
            ("[&] { U u = Make(n); return n != 5 && u.b; }()", 0),
        ],
    );
}

#[test]
fn declarations_of_unusual_shapes() {
    check(
        "struct Late { struct { int x; } typedef Z; char c;
            std::conditional_t<std::is_same_v<int, long>, std::pair<int, int>, long> static constexpr k = 3; };
        struct __attribute__((packed)) Tight; struct Tight { char c; int i; };
        int (twice)(int a) { return 2 * a; } constexpr int (four) = 4; typedef int (Unary)(int);
        struct S { int a[2]; int (&get())[2]; }; int (&S::get())[2] { return a; }",
        &[
            ("sizeof(Late) * 10 + sizeof(Tight)", 15),
            ("((Unary*)twice)(n) + four", 14),
            ("S{{1, 2}}.get()[1]", 2),
            ("[] { struct A { int v = 3; }; int A = 1; struct A a; return a.v * 10 + A; }()", 31),
        ],
    );
    for (text, body) in [
        ("template <int N, bool> struct S {}; template <int N> struct S<N, N<4> {};", "S<1, true> s;"),
        ("template <int N, bool> constexpr int v = 0; template <int N> constexpr int v<N, N<4> = 1;", "v<1, true>;"),
        ("struct O { enum class E : int; }; enum class O::E : int { A };", "O::E::A;"),
        ("struct S { struct Y* p; };", "int n = sizeof(S);"),
        ("void F(int a, int b = 2); void F(int a = 1, int b) {}", "F();"),
        ("", "int a<:2:>;"),
    ] {
        assert_eq!(
            crate::compile(&format!("{text} void K() {{ {body} }}"), "K").unwrap_err().code,
            Unsupported,
            "{text}"
        );
    }
    check_error("void K() {}\n/* no end", vfjit_ir::Code::Syntax, 2, "comment");
}

#[test]
fn declarations_that_stand_apart() {
    check(
        "template <class T> int Pal(T) { return 1; }
        struct Host { friend int Pal(Host); friend int operator+(Host, Host); operator int() { return 3; }
            int Call() { return Pal(*this) * 10 + (*this + *this); } };
        int Pal(Host) { return 2; } int operator+(Host, Host) { return 7; }
        struct Inside; int Twice(Inside); struct Inside { friend int Twice(Inside) { return 4; } };
        using Wide = long; struct Hides { using Wide = char; long Get(); static const long k; };
        Wide Hides::Get() { return 1000; } const Wide Hides::k = 2000;
        int Near(int) { return 1; } namespace { int Near(long) { return 2; } int Inner() { return Near(1); } }
        namespace b { const int k = 3; } namespace a { int Early() { return b::k; } namespace b { const int k = 2; } }",
        &[
            ("Host{}.Call()", 27),
            ("Twice(Inside{}) * 10 + ::Twice({})", 44),
            ("Hides{}.Get() + Hides::k", 3000),
            ("Inner() * 10 + ::Near(1l)", 21),
            ("a::Early()", 3),
        ],
    );
    let defaults = "struct S { int F(int, int); int F(long); }; int S::F(int, int = 3) { return 0; }";
    check_error(&format!("{defaults}\nvoid K(S s) {{ s.F(1); }}"), Unsupported, 2, "default argument");
}

#[test]
fn attributes_among_specifiers_and_zeroed_padding() {
    check(
        "struct Both { char c; int __attribute__((aligned(16))) a, b; };
        struct Amid { char c; unsigned __attribute__((packed)) int a; };
        struct Bits { unsigned a : 3, b : 4; }; 
        uint32_t Packed(int n) { Bits bits = Bits(); bits.a = n; return *(uint32_t*)&bits; }",
        &[("sizeof(Both)", 48), ("sizeof(Amid)", 5), ("Packed(n)", 5)],
    );
}

#[test]
fn a_copy_of_a_capture_is_not_const() {
    check(
        "int Cv(int&) { return 1; } int Cv(const int&) { return 2; }",
        &[
            ("[=] { return [=]() mutable { return Cv(n); }(); }()", 1),
            ("[n] { return [n]() mutable { return ++n; }(); }()", 6),
        ],
    );
}

#[test]
fn an_enumerator_has_the_type_of_its_value() {
    check(
        "enum Flag : uint8_t { A = 1, B = 2, Last = 255 }; constexpr Flag operator|(Flag, Flag) { return Flag(7); }
        enum { X = A, Joined = X | B, Size = sizeof(X), Top = Last, Past };",
        &[("Joined", 7), ("Size", 1), ("Past", 256)],
    );
}

#[test]
fn an_attribute_of_an_alias_is_refused_wherever_it_stands() {
    for alias in [
        "typedef int A; typedef int A ALIGNED; void K() {",
        "using A = int; typedef int A ALIGNED; void K() {",
        "ALIGNED typedef int A; void K() {",
        "typedef int ALIGNED B, A; void K() {",
        "typedef ALIGNED struct { char c; } A; void K() {",
        "void K() { typedef ALIGNED int A;",
    ] {
        check_error(
            &format!("#define ALIGNED __attribute__((aligned(16)))\n{alias} A a; }}"),
            Unsupported,
            2,
            "an alias",
        );
    }
    check("typedef struct alignas(16) { alignas(4) char c; } A, *P;", &[("sizeof(A) + sizeof(P)", 24)]);
}

#[test]
fn declarators_after_parentheses() {
    check(
        "typedef int F(int), *P; typedef char (&G(int))[2], H; struct S { int Get(), v = 2; };
        constexpr int one = 1; constexpr int a(one), b = 2; constexpr int c(int(3.5)), d{4};",
        &[("sizeof(P) + sizeof(H)", 9), ("S().v", 2), ("a * 1000 + b * 100 + c * 10 + d", 1234)],
    );
    check_error("extern char *p, F();\nvoid K() { int size = sizeof(F()); }", Unsupported, 1, "not understood");
    check_error("void K() {\nint a\\u00e9 = 1; }", Unsupported, 2, "in a name");
}

#[test]
fn a_cast_pointer_may_leave_its_member_array() {
    check(
        "struct Node { int key, items[4], last; };
        int Key(int i) { Node node{7}; char* item = (char*)&node.items[i];
            return ((Node*)(item - 4 * i - offsetof(Node, items)))->key; }
        int Last(int i) { Node node{7, {}, 9}; return ((char*)&node.items[i])[12]; }",
        &[("Key(n % 4)", 7), ("Last(n % 4)", 9)],
    );
}

#[test]
fn corners_of_the_standard_library() {
    check(
        "#include <cmath>\n#ifndef M_PI\n#define M_PI 3\n#endif
        struct S { int v; void F() const; void G(); };
        struct Moved { int v = 0; Moved() = default; Moved(const Moved&) = default;
            void operator=(const Moved&) { v = 1; } void operator=(Moved&&) { v = 2; } };
        int Assigned() { std::pair<Moved, int> pair; pair = {Moved(), 0}; return pair.first.v; }",
        &[
            ("M_PI * 100", 314),
            ("Assigned()", 2),
            ("std::tuple_size_v<decltype(std::tuple(std::make_pair(1, 2)))>", 2),
            (
                "std::is_member_function_pointer_v<decltype(&S::G)> + std::is_member_object_pointer_v<decltype(&S::v)>",
                2,
            ),
            ("std::is_same_v<decltype(&S::F), decltype(&S::G)>", 0),
        ],
    );
    for own in
        ["template <class T> T abs(T x) { return x; }", "namespace n { using std::abs; int abs(short); } using n::abs;"]
    {
        check_error(&format!("#include <cmath>\n{own} void K(int n) {{ abs(n); }}"), Unsupported, 2, "abs`");
    }
}

#[test]
fn a_choice_between_two_classes_is_promoted() {
    check(
        "template <int> struct Byte { operator char() const { return 1; } };",
        &[("sizeof(n ? Byte<0>() : Byte<1>())", 4), ("sizeof(n ? Byte<0>() : 'a')", 1)],
    );
}

#[test]
fn a_binding_copies_an_array_from_parentheses() {
    check("int Bound() { int a[2] = {1, 2}; auto [x, y](a); x = 9; return a[0] + x + y; }", &[("Bound()", 12)]);
}

#[test]
fn pairs_and_tuples_move_and_convert_explicitly() {
    check(
        "struct M { int v = 0; M() {} M(const M&) : v(1) {} M(M&&) : v(2) {}
            void operator=(const M&) { v = 1; } void operator=(M&&) { v = 2; } };
        struct Strict { int v; explicit Strict(int v) : v(v) {} };
        struct Any { int v; template <class T> Any(const T&) : v(std::is_class_v<T>) {} };
        using Pair = std::pair<M, int>; enum class E {};",
        &[
            ("std::get<0>(std::tuple<M, int>(Pair())).v", 2),
            ("[] { M m; int i; std::tie(m, i) = Pair(); return m.v; }()", 2),
            ("std::pair<Strict, int>(n, 1).first.v", 5),
            ("std::get<1>(std::tuple<int, Strict>(std::make_tuple(1, n))).v", 5),
            ("std::is_constructible_v<std::tuple<Strict>, int>", 1),
            ("std::is_convertible_v<int, std::tuple<Strict>>", 0),
            ("[] { std::tuple<Any> a(1), b(a); return std::get<0>(b).v; }()", 0),
            ("std::is_same_v<decltype(std::get<1>(std::declval<const Pair>())), const int&&>", 1),
            ("sizeof(std::pair(\"ab\", 1).first)", 8),
            ("(int)std::numeric_limits<E>::max()", 0),
        ],
    );
}

#[test]
fn each_cast_does_only_its_own_work() {
    check(
        "struct A { int a; }; struct B { int b; }; struct D : A, B {}; const D Make() { return {{1}, {2}}; }
        enum E : long {};
        #define PROBE(N, X) template <class T, class = void> constexpr int N = 0; \\
            template <class T> constexpr int N<T, decltype(void(X))> = 1;
        PROBE(from, reinterpret_cast<int*>(std::declval<T>())) PROBE(to, (T)std::declval<int*>())
        PROBE(bound, const_cast<T>(std::declval<int>())) PROBE(typed, static_cast<T>(std::declval<void*>()))
        ",
        &[
            ("((B&&)Make()).b", 2),
            ("from<bool>", 1),
            ("2 * to<E> + to<long>", 1),
            ("2 * bound<int&> + bound<int&&>", 1),
            ("2 * typed<void (*)()> + typed<int*>", 1),
        ],
    );
}
