//! The C++ that is read.

use crate::{check, check_kernel, compile};

#[test]
fn expressions() {
    check(
        "constexpr uint32_t BITS = 0x40400000; union Both { float f; uint32_t u; };",
        &[
            ("(int)-1 + (n) * 2 + int(n)", 14),
            ("n < 6 && n > (4)", 1),
            ("n == 5 || 1 / (n - 5)", 1),
            ("n != 5 ? 7 / (n - 5) : n++ > 0 ? n : 0", 6),
            ("0x10 + 010 + 0b11 + 1'000 + 'a' + '\\n'", 1134),
            ("sizeof(n++) + sizeof(1l) + n", 17),
            ("n * 0.5f + 0x1p1 - half(0.5)", 4),
            ("*reinterpret_cast<const float*>(&BITS)", 3),
            ("Both{1.0f}.u", 0x3F80_0000),
            ("n >>= 1, n <<= 3, n", 16),
            ("std::min(n, 3) + max(-1.0f, -2.0f)", 2),
            ("AscendC::CeilDivision(n, 2) + AscendC::CeilDivision(n, n - 5) + Ops::Base::CeilAlign(n, 4)", 11),
        ],
    );
}

#[test]
fn control_flow() {
    let source = "
        constexpr int Sum(int n) { int s = 0; for (int i = 0; ; ++i) { if (i == 2) continue; if (i > n) break; s += i; } return s; }
        constexpr int Find(int n) { int i = 0; while (true) { do { if (++i * i > n) return i; } while (i % 2); } }
        constexpr int Pick(int n) { int r = 0; switch (n) { case 1: return 9; default: r = 100; case 4: case 5: r += 1;
            case 6: { r += 10; break; } case 7: r = 7; } return r; }
        int Table(int n) { int t[] = {1, 2, 3, 4, 5, 6}, s = 0; t[n] = 60; for (int& x : t) s += x; return s + t[n - 1]; }
        template <int N> constexpr int K0 = N;";
    check(
        source,
        &[
            ("Sum(n)", 13),
            ("K0<Sum(5)>", 13),
            ("Find(n)", 3),
            ("K0<Find(17)>", 5),
            ("Pick(n)", 11),
            ("Pick(n - 4)", 9),
            ("Pick(n + 9)", 111),
            ("K0<Pick(5)>", 11),
            ("K0<Pick(0)>", 111),
            ("Table(n)", 80),
        ],
    );
}

#[test]
fn templates_and_overloads() {
    let source = "
        template <class T, int N = 2> struct S { static constexpr int v = N; };
        template <class T> struct S<T*, 2> { static constexpr int v = 20; };
        template <> struct S<int*> { static constexpr int v = 30; };
        template <class T, int N> int Of(S<T, N>) { return sizeof(T) * N; }
        template <int N> int Fact() { return N * Fact<N - 1>(); }
        template <> int Fact<0>() { return 1; }
        template <class T> int F(T) { return 1; }
        template <class T> int F(T*) { return 2; }
        int F(long, int extra = 0) { return 3 + extra; }
        template <class T, typename std::enable_if<sizeof(T) == 2, int>::type = 0> int G(T) { return 2; }
        template <class T> std::enable_if_t<sizeof(T) != 2, int> G(T) { return 4; }
        template <class... A> auto All(A... a) { return (a - ... - 0) * sizeof...(A); }
        template <class T, int N> int Count(T (&)[N]) { return N; }
        constexpr int LIST[3] = {};
        namespace a { enum class E : uint8_t { X, Y = 4, Z }; int Adl(E e) { return (int)e; } enum { P = 3, Q }; }";
    check(
        source,
        &[
            ("S<int>::v + S<S<int, (3 > 2)>>::v", 4),
            ("S<half*>::v", 20),
            ("S<int*, 2>::v", 30),
            ("Of(S<short, 7>{})", 14),
            ("Fact<5>()", 120),
            ("F(n) * 100 + F(&n) * 10 + F(1l)", 123),
            ("G(half(1)) * 10 + G(n)", 24),
            ("All(n, 3, 1)", 9),
            ("Count(LIST)", 3),
            ("Adl(a::E::Z) + a::Q", 9),
            (
                "AscendC::SupportType<half, int, half>() + std::is_same_v<std::conditional_t<false, int, long>, int64_t>",
                2,
            ),
            ("std::is_integral<uint8_t>() + AscendC::IsSameType<int, const int>::value", 1),
        ],
    );
}

#[test]
fn classes() {
    let source = "
        struct P { int x = 1, y; int z[2]; P operator+(const P& o) const { return {x + o.x, y + o.y}; } };
        typedef struct { char c; P p; long l; } Outer;
        template <class T> struct Base { T b; Base(T v) : b(v) {} T Get() const; T& Ref() { return b; } };
        template <class U> U Base<U>::Get() const { return b; }
        struct D : Base<int> { int& r; int d = 7; D(int& v) : Base<int>(v * 2), r(v) { r++; } operator int() { return Get() + d; } };
        P Either(int n) { if (n > 3) return {n, 2}; return P{}; }
        int Use(int n) { D d(n); d.Ref() += 100; Base<int>* b = &d; return d + b->b + n; }";
    check(
        source,
        &[
            ("(P{n, 2} + P{}).x", 6),
            ("Outer{1, 2, 3, 4, n}.p.z[1]", 5),
            ("P{.y = n}.x", 1),
            ("sizeof(Outer)", 32),
            ("Either(n).x * 10 + Either(n - 4).x", 51),
            ("(n > 4 ? P{1, 2} : P{3, 4}).y", 2),
            ("Use(n)", 233),
        ],
    );
}

#[test]
fn fields_and_members_are_bound_by_name() {
    let source = "
        struct Tiling { int rows; uint16_t dims[2]; };
        template <class T> struct Base : Missing<T> { T own; Unknown unknown; };
        template <class T> class Op : Base<T> { const Tiling* tiling; int step = 3; void Run(Tiling& t, int k = 4); };
        template <class T> void Op<T>::Run(Tiling& t, int k) { Emit(0, this->own + tiling->dims[1] + step + t.rows + k); }";
    let params = compile(source, "Op<int>::Run").unwrap().params;
    let names: Vec<_> = params.iter().map(|param| param.name.as_str()).collect();
    assert_eq!(names.join(" "), "t.rows t.dims[0] t.dims[1] k own tiling.rows tiling.dims[0] tiling.dims[1] step");
    check_kernel(source, "Op<int>::Run", &[("own", 10), ("tiling.dims[1]", 100), ("t.rows", 1000)], &[1117]);
}

#[test]
fn a_line_picks_an_overload() {
    let source = "void K(int) { Emit(0, 1); }\nvoid K(float) { Emit(0, 2); }";
    check_kernel(source, "K@2", &[], &[2]);
    assert!(compile(source, "K").unwrap_err().message.contains("`@1`, `@2`"));
}

#[test]
fn lambdas() {
    let source = "
        template <int N> struct Pick { static constexpr int value = []() { if constexpr (N == 1) return 7; else return 9; }(); };
        int Count(int n) { int sum = 0; auto add = [&](int by, auto& out) { if (by < 0) return; out += by + sum; };
            add(n, sum); add(-n, sum); add(1, sum); return sum; }
        int Shadow(int n) { { auto get = [&n]() -> uint8_t { return n + 256; }; int n = 1; return get() + n; } }";
    check(source, &[("Pick<1>::value + Pick<2>::value", 16), ("Count(n)", 11), ("Shadow(n)", 6)]);
}

#[test]
fn a_pointer_into_an_array_takes_a_run_time_index() {
    let source = "
        void Fill(int* to, int n) { for (int i = 0; i < n; ++i) to[i] = 10 * i; }
        int Read(int n) { int t[8] = {1, 1, 1, 1, 1, 1, 1, 1}; Fill(t + 2, n); const int* p = &t[7];
            return t[1] + t[6] + t[7] + p[-n + 1]; }";
    check(source, &[("Read(n)", 52)]);
}

#[test]
fn names_in_lists_and_before_a_scope() {
    let source = "
        namespace a { constexpr int one = 1, two = 2, six = 6; } namespace b { using a::one, a::two; }
        int Sum(int a) { using a::six, b::two; return a + a::one + two + six; }";
    check(source, &[("Sum(n) + b::one", 15)]);
}

#[test]
fn registers_and_masks_are_chosen_at_run_time() {
    let source = "
        using namespace AscendC::Reg;
        void K(int n) {
            MaskReg all = CreateMask<int64_t>(), one = CreateMask<int64_t, MaskPattern::VL1>();
            RegTensor<int64_t> a, b; Duplicate(a, 3); Duplicate(b, 4);
            RegTensor<int64_t> value = n > 2 ? a : b;
            MaskReg mask = n > 4 ? all : one;
            StoreAlign((__ubuf__ int64_t*)1024, value, mask);
        }";
    for (n, expected) in [(5, [3, 3]), (3, [3, 0]), (1, [4, 0])] {
        check_kernel(source, "K", &[("n", n)], &expected);
    }
}

#[test]
fn half_of_a_pair_is_a_register() {
    let source = "
        using namespace AscendC::Reg;
        void K() {
            RegTensor<int64_t, RegTraitNumTwo> pair; Duplicate(pair, 0x500000007);
            RegTensor<int32_t> low; low = (RegTensor<int32_t>&)pair.reg[0];
            (RegTensor<int32_t>&)pair.reg[1] = low;
            MaskReg all = CreateMask<int64_t, MaskPattern::ALL, RegTraitNumTwo>();
            StoreAlign((__ubuf__ int64_t*)1024, pair, all);
        }";
    check_kernel(source, "K", &[], &[0x7_0000_0007]);
}

#[test]
fn a_reference_is_bound_to_a_variable_chosen_at_run_time() {
    let source = "
        struct Tile { int start; int sizes[2]; void Grow() { sizes[1] += 10; } };
        void K(int n) {
            Tile ping = {1, {2, 3}}, pong = {4, {5, 6}};
            int low = 0, high = 0;
            for (int i = 0; i < n; ++i) {
                Tile& now = (i & 1) == 0 ? ping : pong;
                now.Grow();
                ping.start += 100;
                (i < 1 ? low : high) += now.start;
            }
            Emit(0, ping.sizes[1]); Emit(1, pong.sizes[1]); Emit(2, low); Emit(3, high);
        }";
    check_kernel(source, "K", &[("n", 3)], &[23, 16, 101, 305]);
}
