//! Errors and limits.

use vfjit_ir::Code::*;

use crate::{check_error, compile};

#[test]
fn errors_name_their_cause() {
    check_error("void K() {\n int a = (1; }", Syntax, 2, "expected `)`");
    check_error("#include \"gone.h\"\nvoid K(int count) { cuont++; }", Undeclared, 2, "did you mean `count`?");
    check_error("#include \"gone.h\"\nvoid K() { F(); }", Undeclared, 2, "\"gone.h\"");
    check_error("using namespace AscendC;\nvoid K() { Mmad(); }", Unsupported, 2, "`Mmad`");
    check_error(
        "template <int N> void F() {\n static_assert(N > 0, \"no\"); }\nvoid K() { F<0>(); }",
        Invalid,
        2,
        "in `F<0>`",
    );
    check_error("#define BAD x\n#define WORSE BAD\nvoid K() {\n WORSE; }", Undeclared, 4, "`x`");
    check_error("void K(int n) { constexpr int c = n; }", Invalid, 1, "constant");
    for kernel in ["Nothing", "K<", "K", "K<int, int>", ""] {
        assert_eq!(compile("template <class T> void K() {}", kernel).unwrap_err().code, Argument, "{kernel}");
    }
}

#[test]
fn deep_or_endless_input_meets_a_limit() {
    let nest = |open: &str, inner: &str, close: &str| format!("{}{inner}{}", open.repeat(12000), close.repeat(12000));
    let doubling: String = (0..40).map(|level| format!("#define M{} M{level} M{level}\n", level + 1)).collect();
    for source in [
        format!("void K() {{ int a = {}; }}", nest("(", "1", ")")),
        format!("void K() {}", nest("{", "", "}")),
        format!("void K(int n) {{ {} }}", nest("if (n) ", ";", "")),
        format!("template <class> struct A {{}}; void K() {{ {} a; }}", nest("A<", "int", ">")),
        format!("#if {}\n#endif", nest("(", "1", ")")),
        format!("#define F(x) x\n{}", nest("F(", "1", ")")),
        format!("{doubling}M40"),
        nest("namespace a {", "", "}"),
        "void K() { K(); }".to_owned(),
        "template <int N> struct A : A<N + 1> {}; void K() { A<0> a; }".to_owned(),
        "struct A { A a; }; void K() { A a; }".to_owned(),
        "constexpr int F() { for (;;) {} } void K() { constexpr int a = F(); }".to_owned(),
        "void K() { int a[1 << 30]; }".to_owned(),
    ] {
        assert_eq!(compile(&source, "K").unwrap_err().code, Limit, "{source:.70}");
    }
}

#[test]
fn source_with_any_one_word_missing_never_panics() {
    let source = "template < class T , int N = 2 > struct A : B < T > { T v [ N ] = { 1 } ; A ( ) : v { 2 } { } T F ( int i ) ; } ;
        template < class T , int N > T A < T , N > :: F ( int i ) { for ( int k = 0 ; k < i ; ++ k ) switch ( k ) { case 1 : continue ; }
        return i ? v [ 0 ] : ( T ) 1 ; } enum E { X } ; void K ( int n ) { A < int > a ; do Emit ( X , a . F ( n ) ) ; while ( n -- ) ; }";
    compile(source, "K").unwrap();
    let words: Vec<&str> = source.split_whitespace().collect();
    let without = |gone: usize| [&words[..gone], &words[gone + 1..]].concat().join(" ");
    let cut = (0..words.len()).flat_map(|at| [without(at), words[..at].join(" ")]);
    assert!(cut.filter(|source| compile(source, "K").is_err()).count() > words.len());
}
