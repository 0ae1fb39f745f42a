//! The rules of C++ that decide what a program computes. Each value is that of g++ and clang.

use vfjit_ir::Code::{Invalid, Unsupported};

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
fn templates() {
    check(
        "template <class...> struct List {};
        template <class T> struct Count { static constexpr int value = -1; };
        template <template <class...> class L, class... T> struct Count<L<T...>> {
            static constexpr int value = (sizeof(L<T...>) + ... + sizeof(T)); };
        template <class T> struct One { int Get(T) { return sizeof(T); } };
        template <class... T> struct All : One<T>... { using One<T>::Get...; };
        template <class T> struct Box { T held; Box(T held) : held(held) {} }; Box(bool) -> Box<long>;
        template <int N> int Down(int x) { if constexpr (N == 0) return 0; else if (x == N) return 2 * N;
            else return Down<N - 1>(x); }",
        &[
            ("Count<List<int, short>>::value", 7),
            ("All<char, long>().Get(1l)", 8),
            ("sizeof(Box('a')) * 10 + sizeof(Box(true))", 18),
            ("Down<130>(n)", 10),
            ("std::is_void<int>{}() + std::is_void<void>{}()", 1),
        ],
    );
}

#[test]
fn only_a_substitution_failure_discards_a_candidate() {
    let source = "template <class T, class = decltype(noexcept(T()))> int F(int) { return 1; }
        template <class T> int F(...) { return 2; } void K() { F<int>(0); }";
    check_error(source, Unsupported, 1, "noexcept");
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
fn a_member_is_defined_for_the_specialization_that_was_chosen() {
    check(
        "template <int N, class = void> struct Q { int f(); };
        template <int N> struct Q<N, std::enable_if_t<(N < 4)>> { int f(); };
        template <int N> struct Q<N, std::enable_if_t<(N > 8)>> { int f(); };
        template <int N> int Q<N, std::enable_if_t<(N < 4)>>::f() { return 1; }
        template <int N, class V> int Q<N, V>::f() { return 2; }
        template <int N> int Q<N, std::enable_if_t<(N > 8)>>::f() { return 3; }",
        &[("Q<1>().f() * 100 + Q<5>().f() * 10 + Q<9>().f()", 123)],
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
fn a_value_makes_a_call_dependent_only_through_a_type() {
    check(
        "enum E { A }; template <int> struct Tag {}; int Pick(...) { return 1; }
        template <E e> int Fixed() { return Pick(e); } template <auto e> int Open() { return Pick(e); }
        template <int N> int Typed() { constexpr int k = N; enum { Z = N }; return Pick(Tag<k>{}) * Pick(Tag<Z>{}); }
        int Pick(E) { return 2; } template <int N> int Pick(Tag<N>) { return 3; }
        int Own() { return 1; } struct Base { int Own() { return 2; } };
        template <class> int Aliased() { using B = Base; struct D : B { int F() { return Own(); } }; return D{}.F(); }",
        &[("Fixed<A>()", 1), ("Open<A>()", 2), ("Typed<1>()", 9), ("Aliased<int>()", 2)],
    );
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
fn more_that_discards_a_candidate() {
    check(
        "#define TEST(name, ...) template <class T> char name(std::void_t<__VA_ARGS__>*); \
            template <class T> short name(...);
        TEST(Type, typename T::X) TEST(Value, decltype(T::X)) TEST(Applied, typename T::template X<int>)
        TEST(Made, decltype(T{})) TEST(Ordered, decltype(T() < 0)) TEST(Field, decltype(T().X))
        struct Template { template <class> struct X; }; struct Method { int X(); }; struct Plain { struct X {}; };
        struct Strict { explicit Strict(); }; struct Holder { Strict s; }; struct Lasting { ~Lasting() = delete; };
        template <template <class> class> int Head() { return 1; }
        template <template <class, int> class> int Head() { return 2; } template <class, int> struct Two;
        template <class> struct IsInt : std::false_type {};
        template <template <class, int> class C, class T, int N> struct IsInt<C<T, N>> : std::true_type {};",
        &[
            ("sizeof(Type<Template>(0)) + sizeof(Value<Method>(0)) + sizeof(Applied<Plain>(0))", 6),
            ("sizeof(Made<Holder>(0)) + sizeof(Made<Lasting>(0))", 4),
            ("sizeof(Ordered<int*>(0)) + sizeof(Field<Plain>(0))", 4),
            ("Head<Two>()", 2),
            ("(IsInt<Two<int, 2>>::value * 10 + IsInt<std::array<int, 2>>::value)", 10),
        ],
    );
}

#[test]
fn corners_of_packs_deduction_and_inheritance() {
    check(
        "template <int... I> int Compared(int n) { bool all[] = {I<n..., n>I...}; return sizeof all; }
        template <class... T> int Each() { return ([](T x) -> T { return x; }(257) + ...); }
        struct Static { static int Get() { return 3; } int F() { return [] { return Get(); }(); } };
        template <class R, class A> int From(R (*)(A)) { return sizeof(A); } void Set(long) {} void Set(int, int) {}
        template <auto> struct Any {}; template <class T, T value> int Of(Any<value>) { return sizeof(T); }
        struct Bare { int v = 3; }; struct Heir : Bare { using Bare::Bare; Heir(int, int) {} };
        struct Old { int v; Old(int, int b = 2) : v(b) {} };
        struct New : Old { using Old::Old; New(int) : Old(0, 9) {} };",
        &[
            ("(Compared<1, 7>(n))", 4),
            ("(Each<uint8_t, int>())", 258),
            ("Static{}.F()", 3),
            ("From(Set) * 10 + Of(Any<'a'>{})", 81),
            ("Heir().v * 10 + New(1).v", 39),
        ],
    );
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
fn explicit_specializations_however_they_are_written() {
    check(
        "struct Any { int v; template <class T> Any(T) : v(1) {} }; template <> Any::Any(char) : v(2) {}
        namespace outer { inline namespace inner { template <class T> int F() { return 1; } int G(); } }
        namespace outer { template <> int F<int>() { return 2; } } int outer::G() { return 3; }
        template <class T> struct S { int v; S() : v(1) {} int F() { return 1; }
            template <class U> int G(U) { return 1; } };
        using Alias = S<int>; template <> Alias::S() : v(2) {} template <> int Alias::F() { return 3; }
        template <> template <class U> int Alias::G(U) { return 4; }
        template <> struct S<char> { template <class U> int G(U) { return 1; } };
        template <> int S<char>::G(long) { return 2; }
        template <class T> auto Made() -> T { return 1; } template <> auto Made() -> long { return 2; }
        template <class T> int Passed(T&&) { return 1; } template <> int Passed(int&) { return 2; }
        const int x = 1; template <class T> struct Base { static const int x = 7; };
        template <class T> struct Heir : Base<T> { int F() { return x; } };
        template <> int Heir<char>::F() { return x; }",
        &[
            ("Any('a').v * 10 + Any(1).v", 21),
            ("outer::F<int>() * 10 + outer::G()", 23),
            ("Alias().v * 100 + Alias().F() * 10 + Alias().G(n)", 234),
            ("S<char>().G(1l) * 10 + S<char>().G(1)", 21),
            ("Made<long>() * 10 + Passed(n)", 22),
            ("Heir<char>().F() * 10 + Heir<int>().F()", 71),
        ],
    );
    for special in ["int S<sizeof(long double)>::F(int)", "int S<16>::F(std::conditional_t<true, int, long double>)"] {
        let source = format!(
            "template <int N> struct S {{ static int F(int) {{ return 1; }} }};
            template <> {special} {{ return 2; }}\nvoid K() {{ S<16>::F(0); }}"
        );
        check_error(&source, Unsupported, 2, "long double");
    }
}

#[test]
fn what_is_declared_later_is_not_seen() {
    const HAS: &str = "template <class T, class = void> struct Has { static const int v = 1; }; \
        template <class T> struct Has<T, typename T::tag> { static const int v = 2; };";
    check(
        &format!(
            "{HAS} template <class D> struct Lazy {{ static const int v = Has<D>::v; }};
            struct Tagged : Lazy<Tagged> {{ using tag = void; }};
            struct Early {{ static char F(long); using T = decltype(Early::F(0)); static long F(int); }};
            namespace a {{ struct X {{}}; }} int G(...) {{ return 1; }}
            template <class T> int Cast(T t) {{ return G(t) * 10 + G(static_cast<a::X>(t)); }}
            namespace a {{ int G(X) {{ return 2; }} }}"
        ),
        &[("Tagged::v", 2), ("sizeof(Early::T)", 1), ("Cast(a::X{})", 21)],
    );
    for classes in [
        "template <class D> struct B { enum { v = Has<D>::v }; }; struct X : B<X> { using tag = void; };",
        "struct X { static const int v = Has<X>::v; using tag = void; };",
        "struct Y; struct X { static const int v = Has<Y>::v; }; struct Y { using tag = void; };",
    ] {
        check_error(&format!("{HAS} {classes} void K() {{ int v = X::v; }}"), Unsupported, 1, "a test of a class");
    }
}

#[test]
fn written_arguments_are_substituted_before_deduction() {
    check(
        "template <size_t I, class T> struct Leaf { T v; };
        struct All : Leaf<0, int>, Leaf<1, char>, Leaf<2, const int> {};
        template <size_t I, class T> T Get(Leaf<I, T> leaf) { return leaf.v; }
        template <size_t I, class T> int Next(Leaf<I + 1, T>) { return sizeof(T); }
        template <class T, size_t I> int Find(const Leaf<I, T>&) { return I; } template <class> int Find(...) { return 9; }
        template <int I, class... T> struct Chain {};
        template <int I, class H, class... T> struct Chain<I, H, T...> : Chain<I + 1, T...> {};
        template <int I, class H, class... T> H Link(Chain<I, H, T...>);
        template <class T, int N> struct Any { Any() = default; template <class U> Any(Any<U, N>) {} };
        template <class T, int N> int Exact(Any<T, N>) { return 1; } template <class> int Exact(...) { return 2; }
        template <int N, class T> int Length(const T (&)[N]) { return N; }",
        &[
            ("Get<1>(All{{3}, {4}, {5}})", 4),
            ("Next<0>(All{})", 1),
            ("Find<const int>(All{}) * 100 + Find<char>(All{}) * 10 + Find<long>(All{})", 219),
            ("sizeof(Link<1>(Chain<0, int, short, char>{}))", 2),
            ("Exact<int>(Any<long, 1>{}) * 10 + Exact<long>(Any<long, 1>{})", 21),
            ("Length<3>({1, 2})", 3),
        ],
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
fn packs_of_different_lengths_discard_a_candidate() {
    check(
        "template <class...> struct L {};
        template <class... A, class... B>
        auto Same(L<A...>, L<B...>) -> std::enable_if_t<(std::is_same_v<A, B> && ...), int> { return 1; }
        int Same(...) { return 2; }
        template <class... A, class... B>
        auto Each(L<A...>, B... b) -> decltype(L<L<A, B..., decltype((b + ...)), char[sizeof...(B)]>...>(), 1) { return 1; }
        int Each(...) { return 2; }
        template <class... A, class... B> auto Both(L<A...>, L<B...>) -> decltype(L<L<A, L<A...>, B>...>(), 1) { return 1; }
        int Both(...) { return 2; }",
        &[
            ("Same(L<int>(), L<int>())", 1),
            ("Same(L<int>(), L<int, int>())", 2),
            ("Same(L<int, int>(), L<int>())", 2),
            ("Same(L<>(), L<int>())", 2),
            ("Each(L<>(), 1, 2)", 1),
            ("Both(L<>(), L<int>())", 2),
        ],
    );
}

#[test]
fn an_inner_expansion_deduces_its_own_packs() {
    check(
        "template <class...> struct L {};
        template <class... A, class... B> int Rows(L<L<A, B...>...>) { return sizeof...(A) * 10 + sizeof...(B); }
        int Rows(...) { return 0; }
        template <template <class...> class... C, class... A> int Alike(C<A...>...) { return sizeof...(A); }",
        &[
            ("Rows(L<L<int, char>, L<long, char>>())", 21),
            ("Rows(L<L<int, char>, L<long, short>>())", 0),
            ("Alike(L<int, char>(), L<int, char>(), L<int, char>())", 2),
        ],
    );
}

#[test]
fn what_is_deduced_agrees_with_what_is_written() {
    check(
        "template <class...> struct L {}; template <int...> struct Q {}; template <long> struct Wide {};
        template <class... T> int Types(L<T...>) { return sizeof...(T); } template <class...> int Types(...) { return 9; }
        template <int... N> int Values(Q<N...>) { return (0 + ... + N); } template <int...> int Values(...) { return 9; }
        template <int N> int Twice(Q<N>, Wide<N>) { return 1; } int Twice(...) { return 2; }
        template <int... N> int Narrow(std::index_sequence<N...>) { return 1; } int Narrow(...) { return 2; }
        template <int... N> int Lengths(Q<N...>, const int (&... rows)[N]) { return 1; } int Lengths(...) { return 2; }
        int Rows() { int a[1], b[2]; return Lengths(Q<1, 2>(), a, b); }
        template <class... T> int Count(T...) { return sizeof...(T); }
        int Extended() { int (*count)(int, char) = Count<int>; return count(1, 2); }",
        &[
            ("Types<int>(L<int, char>())", 2),
            ("Types<int>(L<char, char>())", 9),
            ("Types<int, int>(L<int>())", 9),
            ("Values<2L>(Q<2, 3>())", 5),
            ("Values<1>(Q<2, 3>())", 9),
            ("Rows()", 1),
            ("Extended()", 2),
            ("Twice(Q<1>(), Wide<1>())", 2),
            ("Narrow(std::make_index_sequence<2>())", 2),
        ],
    );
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
fn a_constructor_that_deduces_another_class_than_a_copy_is_refused() {
    check_error(
        "template <class T> struct B { B(T) {} B(B<T*>&) {} }; void K(int n) { B a(&n); B b(a); }",
        Unsupported,
        1,
        "competes with a copy",
    );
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
fn a_trait_that_the_source_specializes_is_not_bypassed() {
    let special = "struct Q {}; namespace std { template <> struct is_floating_point<Q> : true_type {}; }";
    check(special, &[("std::is_floating_point<Q>::value", 1), ("std::is_arithmetic_v<float>", 1)]);
    for question in ["std::is_floating_point_v<Q>", "std::is_arithmetic<Q>::value"] {
        check_error(&format!("{special} void K() {{ Emit(0, {question}); }}"), Unsupported, 1, "is_floating_point");
    }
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
