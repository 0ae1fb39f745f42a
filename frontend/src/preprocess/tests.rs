//! Text goes in and tokens come out. Where nothing else is said, they are those of `g++ -E`.

use vfjit_ir::Code::{self, Invalid, Syntax, Unsupported};

use super::*;

fn tokens(source: &str) -> Result<String, Error> {
    let (tokens, sources) = preprocess("t.asc".as_ref(), source, &Options::default())?;
    Ok(Vec::from_iter(tokens.iter().map(|token| sources.symbols.text(token.symbol))).join(" "))
}

#[track_caller]
fn check(definitions: &[&str], cases: &[(&str, &str)]) {
    let definitions: String = definitions.iter().map(|definition| format!("#define {definition}\n")).collect();
    for (text, expected) in cases {
        assert_eq!(tokens(&format!("{definitions}#line 1\n{text}")).unwrap(), *expected, "{text}");
    }
}

#[test]
fn a_macro_is_not_expanded_inside_itself() {
    check(
        &["f(a) a * g", "g(a) f(a)", "z z[0]", "id(a) a", "open id(~", "int long"],
        &[("f(2)(9)", "2 * 9 * g"), ("id(id(z))", "z [ 0 ]"), ("open 5) id", "~ 5 id"), ("int", "long")],
    );
}

#[test]
fn pasting_and_stringizing() {
    check(
        &["S(x) #x", "X(x) S(x)", "T(x, y, z) x ## y ## z", "HASHES # ## #", "PAIR(a, b) X(a b+a)"],
        &[
            ("T(1, 2, 3) T(, 4, 5) T(6, , 7) T(, , 8) T(, , ) T(<, <, =)", "123 45 67 8 <<="),
            (r#"S( a  "b\n" '"' \n é)"#, r#""a \"b\\n\" '\"' \n é""#),
            ("X(x HASHES y) PAIR(1, 2) S()", r#""x ## y" "1 2+1" """#),
        ],
    );
}

#[test]
fn variable_arguments() {
    check(
        &["E", "C(x, ...) x, ## __VA_ARGS__", "N(x, rest...) x, ## rest", "O(...) 0 __VA_OPT__(, (1)) __VA_ARGS__"],
        &[("C(1) C(2,) C(3, 4)", "1 2 , 3 , 4"), ("N(1) N(2, 3)", "1 2 , 3"), ("O() O(E) O(a)", "0 0 0 , ( 1 ) a")],
    );
    check(
        &["S(x, ...) #__VA_OPT__(x##x x##x)", "P(x, ...) __VA_OPT__(a x ## x) ## b"],
        &[("S(, 0) S(1, 0) S(1)", r#""" "11 11" """#), ("P(, 1) P(c, 1) P(c)", "a b a ccb b")],
    );
}

#[test]
fn lines_files_and_counters() {
    check(
        &["L __LINE__", "TWICE(x) x x", "PLACE 20 \"b.h\""],
        &[
            ("L\nTWICE(\n__LINE__) __FILE__", "1 3 3 \"t.asc\""),
            ("#line PLACE\nL __FILE__\n# 7 \"c.h\" 2\n\nL __FILE__", "20 \"b.h\" 8 \"c.h\""),
            ("TWICE(__COUNTER__)\n#if __COUNTER__ == 1\n__COUNTER__\n#endif", "0 0 2"),
        ],
    );
}

#[test]
fn macros_are_pushed_and_popped() {
    check(
        &["X 1", "DO(x) _Pragma(#x)"],
        &[
            ("#pragma push_macro(\"X\")\n#undef X\nX\n#pragma pop_macro(\"X\")\nX", "X 1"),
            ("DO(push_macro(\"Y\"))\n#define Y 2\nY DO(pop_macro(\"Y\"))\n#ifndef Y\nY\n#endif", "2 Y"),
            (
                "DO(push_macro(\"CHAR_BIT\"))\n#undef CHAR_BIT\nCHAR_BIT DO(pop_macro(\"CHAR_BIT\")) CHAR_BIT",
                "CHAR_BIT 8",
            ),
            ("DO(pop_macro(\"X\")) DO(unroll) X", "1"),
        ],
    );
}

#[test]
fn directives_among_arguments() {
    let call = "F(1,\n#ifdef F\n#define Z 3\n#pragma unroll\nZ\n#else\n4\n#endif\n)";
    check(&["F(a, b) a | b"], &[(call, "1 | 3"), ("F\n#if 1\n(1, 2)\n#endif", "F ( 1 , 2 )")]);
}

#[test]
fn splices_join_tokens() {
    check(
        &["F\\\nO\\\nO\\\n(x) x +\\\n+"],
        &[
            ("FO\\\nO(1\\\n2)\n__LINE__", "12 ++ 4"),
            ("\"a \\\n b\\\nc\" /\\\n/ d\n/* *\\\n/ e // \\ \n f", "\"a  bc\" e"),
            ("R\"(a\\\nb)\" c\\\nd", "R\"(a\\\nb)\" cd"),
        ],
    );
}

#[test]
fn conditions() {
    for condition in [
        "-1 > 0u && -1 / 2u > 0 && (1 ? -1 : 0u) > 0 && 0xFFFFFFFF > -1 && 0x8000000000000000 > 0",
        "-8 >> 1u == -4 && ~0u >> 63 == 1 && 1 << 64 == 0 && 4 << -1 == 2 && -7 % 2 == -1",
        r"'u' - 200 < 0 && U'u' - 200 > 0 && '\377' < 0 && (0, 1) and not false",
        "UINT32_MAX > 0xFFFF && INT64_MIN < 0 && SIZE_MAX == UINT64_C(18446744073709551615) && CHAR_BIT == 8",
        "HAS_X && defined __has_include && !HAS(<none>) && !__has_builtin(x) && defined(NULL)",
        "defined __gm__ && defined __aicore__ && !defined __attribute__ && !defined int && !defined defined",
    ] {
        let definitions = ["X 0", "HAS_X defined(X)", "HAS(x) __has_include(x)"];
        check(&definitions, &[(&format!("#if {condition}\nyes\n#endif"), "yes")]);
    }
    check(&[], &[("#if 0\n#elifndef INT32_MAX\na\n#elifdef INT_MAX\nb\n#endif", "b")]);
    check(&[], &[("#undef __gm__\n#ifndef __gm__\n#define __gm__\n#endif\n__gm__ __ubuf__", "__ubuf__")]);
}

#[test]
fn what_is_malformed_or_not_modelled_is_refused() {
    let cases: &[(&str, Code)] = &[
        ("#if 0\n#else\n#elif 1\n#endif", Syntax),
        ("#ifdef 3\n#endif", Syntax),
        ("#if F(1)\n#endif", Syntax),
        ("#if defined(\n#endif", Syntax),
        ("#undef", Syntax),
        ("#define defined", Syntax),
        ("#define and &&", Syntax),
        ("#define F(a, a)", Syntax),
        ("#define F(a,)", Syntax),
        ("#define F(..., a)", Syntax),
        ("#define F(a) #b", Syntax),
        ("#define F a ##", Syntax),
        ("#define F(...) __VA_OPT__", Syntax),
        ("#define F(...) __VA_OPT__(__VA_OPT__())", Syntax),
        ("#define F() 1\nF(1)", Syntax),
        ("#line x", Syntax),
        ("#pragma push_macro(X)", Syntax),
        ("#if 1 / 0\n#endif", Invalid),
        ("_Pragma(\"GCC error \\\"no\\\"\")", Invalid),
        ("#import <a>", Unsupported),
        ("%:define A", Unsupported),
        ("#if 'ab'\n#endif", Unsupported),
        ("#define F(x)\nF(\n#include <a>\n)", Unsupported),
    ];
    for &(source, code) in cases {
        assert_eq!(tokens(source).map_err(|error| error.code), Err(code), "{source}");
    }
}
