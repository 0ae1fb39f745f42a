//! The standard library in the prelude. The values are those of g++ with libstdc++.

use crate::check;

const TYPES: &str = "using namespace std; enum E : short { e }; enum class Scoped : uint64_t {}; union U { int a; };
    struct Empty {}; struct Base { int a; }; struct Last final : Base {}; struct Virtual { virtual void F() = 0; };
    struct Picky { explicit Picky(int) {} Picky(const Picky&) = delete; }; struct Number { operator int() const; };
    struct Twice { long operator()(int a) const { return 2 * a; } }; struct Kept { ~Kept() = delete; };
    template <class T, class = void> constexpr bool has_type = false;
    template <class T> constexpr bool has_type<T, void_t<typename T::type>> = true;";

/// Checks that each condition holds.
#[track_caller]
fn holds(conditions: &[&str]) {
    check(TYPES, &Vec::from_iter(conditions.iter().map(|&condition| (condition, 1))));
}

/// Checks that the two types of each case are the same.
#[track_caller]
fn same(cases: &[&str]) {
    cases.iter().for_each(|types| holds(&[&format!("is_same_v<{types}>")]));
}

/// Checks what each function body returns, in which `n` is 5 at run time.
#[track_caller]
fn returns(cases: &[(&str, i64)]) {
    for (body, expected) in cases {
        check(&format!("{TYPES}\nlong F(int n) {{ {body} }}"), &[("F(n)", *expected)]);
    }
}

#[test]
fn kinds_of_type() {
    holds(&[
        "is_same<int64_t, long>::value && !is_same_v<long, long long> && !is_same_v<char, int8_t>",
        "is_void_v<const void> && is_null_pointer_v<nullptr_t> && is_fundamental_v<void> && is_compound_v<E>",
        "is_integral_v<const volatile char16_t> && is_integral<bool>() && !is_integral_v<int&> && !is_integral_v<E>",
        "is_floating_point_v<const double> && is_arithmetic_v<float> && !is_floating_point_v<half>",
        "is_signed_v<wchar_t> && is_signed_v<float> && is_unsigned_v<bool> && !is_unsigned_v<Scoped>",
        "is_array_v<int[]> && is_array_v<int[2]> && is_pointer_v<int* const> && !is_pointer_v<int*&>",
        "is_pointer_v<__ubuf__ int*> && is_pointer_v<__gm__ void*>",
        "is_lvalue_reference_v<int&> && is_rvalue_reference_v<int&&> && !is_reference_v<int>",
        "is_enum_v<E> && is_union_v<U> && !is_class_v<U> && is_function_v<int(int)> && !is_member_pointer_v<int*>",
        "is_scalar_v<Scoped> && !is_scalar_v<Base> && is_object_v<int[2]> && !is_object_v<int&>",
        "is_const_v<const int[2]> && !is_const_v<const int*> && is_volatile_v<volatile int>",
        "is_empty_v<Empty> && is_final_v<Last> && is_abstract_v<Virtual> && !has_virtual_destructor_v<Virtual>",
        "is_pod_v<Base> && is_aggregate_v<Last> && is_base_of_v<Base, Last> && !is_trivially_copyable_v<Virtual>",
        "rank_v<int[][2]> == 2 && extent_v<int[3][2], 1> == 2 && extent_v<int[]> == 0 && alignment_of_v<E> == 2",
        "!conjunction_v<false_type, void> && disjunction_v<true_type, void> && negation_v<disjunction<>>",
        "conjunction<true_type, integral_constant<int, 4>>::value == 4",
    ]);
}

#[test]
fn types_made_from_others() {
    same(&[
        "remove_cv_t<const volatile int>, int",
        "remove_const_t<const volatile int[2]>, volatile int[2]",
        "remove_cvref_t<const int&>, int",
        "add_const_t<int&>, int&",
        "add_lvalue_reference_t<void>, void",
        "add_rvalue_reference_t<int&>, int&",
        "add_pointer_t<int&>, int*",
        "remove_pointer_t<const int* const>, const int",
        "remove_all_extents_t<int[][2]>, int",
        "decay_t<const int (&)[2]>, const int*",
        "decay_t<int(int)>, int (*)(int)",
        "make_signed_t<const char>, const signed char",
        "make_unsigned_t<long long>, unsigned long long",
        "make_unsigned_t<E>, uint16_t",
        "underlying_type_t<Scoped>, unsigned long",
        "common_type_t<char, const short&, unsigned>, unsigned",
        "common_type_t<Last*, Base*>, Base*",
        "invoke_result_t<Twice, char>, long",
        "result_of_t<Twice(int)>, long",
        "decltype(declval<int>()), int&&",
        "make_index_sequence<5>, index_sequence<0, 1, 2, 3, 4>",
        "make_integer_sequence<int, 0>, integer_sequence<int>",
        "tuple_element_t<1, const tuple<int, char>>, const char",
        "decltype(get<0>(declval<tuple<int&>>())), int&",
        "decltype(min(1, 2)), const int&",
    ]);
    holds(&[
        "!has_type<common_type<int, Base, int>> && !has_type<underlying_type<int>> && !has_type<invoke_result<int>>",
        "make_index_sequence<3000>::size() == 3000 && index_sequence_for<int, E>::size() == 2",
    ]);
}

#[test]
fn what_a_type_allows() {
    holds(&[
        "is_constructible_v<Picky, int> && !is_convertible_v<int, Picky> && !is_default_constructible_v<Picky>",
        "!is_copy_constructible_v<Picky> && is_trivially_move_constructible_v<Base> && !is_move_constructible_v<void>",
        "is_assignable_v<int&, Number> && !is_assignable_v<int, int> && !is_copy_assignable_v<const int>",
        "is_convertible_v<Last*, Base*> && !is_convertible_v<Base*, Last*> && is_convertible_v<void, void>",
        "!is_convertible_v<Scoped, int> && !is_convertible_v<int*, int[2]>",
        "is_trivially_destructible_v<Base[2]> && !is_destructible_v<Kept> && !is_destructible_v<void>",
        "is_invocable_v<Twice, int> && !is_invocable_v<Twice> && !is_invocable_r_v<Base, Twice, int>",
        "is_swappable_v<int[2]> && !is_swappable_v<const int> && !is_swappable_with_v<int&, long&>",
        "!is_copy_assignable_v<pair<const int, int>> && is_copy_assignable_v<tuple<int&>>",
    ]);
}

#[test]
fn limits() {
    holds(&[
        "numeric_limits<char>::min() == -128 && numeric_limits<char16_t>::max() == 65535",
        "numeric_limits<long long>::lowest() == LLONG_MIN && numeric_limits<const size_t>::max() == SIZE_MAX",
        "numeric_limits<bool>::max() && numeric_limits<bool>::digits == 1 && numeric_limits<int>::digits10 == 9",
        "numeric_limits<unsigned>::is_modulo && !numeric_limits<Base>::is_specialized",
        "numeric_limits<float>::max() == FLT_MAX && numeric_limits<double>::denorm_min() == DBL_TRUE_MIN",
        "numeric_limits<float>::min_exponent10 == -37 && numeric_limits<double>::max_digits10 == 17",
    ]);
}

#[test]
fn utilities() {
    returns(&[
        ("int a = 1; swap(a, n); return 10 * a + n;", 51),
        ("int a[2] = {1, 2}, b[2] = {3, n}; swap(a, b); return 10 * a[1] + b[0];", 51),
        ("int old = exchange(n, 7); return 10 * old + as_const(n);", 57),
        ("int&& r = std::move(n); std::forward<int&>(r) = 2; return n;", 2),
        ("return 100 * min(n, 3) + 10 * max(n, 3) + clamp(n, 6, 8);", 356),
        ("return max(n, 3, [](int a, int b) { return a > b; });", 3),
        ("int a = 5; return &min(a, n) == &a && &max(a, n) == &a;", 1),
    ]);
}

#[test]
fn pairs_and_tuples() {
    returns(&[
        ("pair<long, int> p = make_pair(n, 'a'), q; return p.first + get<1>(p) + q.second;", 102),
        ("pair<int, int> p; p = {n, 2}; return p < make_pair(5, 3) && p != make_pair(5, 3);", 1),
        ("auto t = make_tuple(1, n, 2.5f); get<0>(t) += 2; return get<0>(t) * get<1>(t) * get<2>(t);", 37),
        ("int a, b; tie(a, ignore, b) = make_tuple(n, 0, 2); return 10 * a + b;", 52),
        ("int a, b; tie(a, b) = make_pair(n, 2); return 10 * a + b;", 52),
        ("int a = 1; auto x = tie(a), y = tie(n); std::swap(x, y); return 10 * a + n;", 51),
        ("int a = 1; auto x = tie(a), y = tie(n); x = y; return a;", 5),
        ("tuple<long, long> t = make_tuple(n, 1); return t > make_tuple(5, 0) && t == make_tuple(5, 1);", 1),
        ("tuple<int, E> t; return get<0>(t) + tuple_size_v<const decltype(t)> + tuple_size<tuple<>>::value;", 2),
    ]);
}

#[test]
fn arrays() {
    returns(&[
        ("array<int, 3> a = {1, 2, n}; int sum = 0; for (int x : a) sum += x; return sum;", 8),
        ("array<int, 6> a{}; a[n] = 4; return a.back() + a.front() + size(a) + sizeof(a);", 34),
        ("array<int, 2> a, b = {{5, 6}}; a.fill(n); swap(a, b); return get<1>(a) + (b < a) + (a == b);", 7),
        ("int a[3] = {n}; return end(a) - begin(a) + size(a) + *begin(a);", 11),
        ("constexpr array<int, 2> a = {3, 4}; static_assert(a[1] == 4); return array<int, 0>{}.empty();", 1),
    ]);
}
