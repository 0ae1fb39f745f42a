//! Templates: deduction, substitution, packs and specializations. Each value is that of g++ and clang.

use vfjit_ir::Code::Unsupported;

use crate::{check, check_error};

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
fn a_constructor_that_deduces_another_class_than_a_copy_is_refused() {
    check_error(
        "template <class T> struct B { B(T) {} B(B<T*>&) {} }; void K(int n) { B a(&n); B b(a); }",
        Unsupported,
        1,
        "competes with a copy",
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
