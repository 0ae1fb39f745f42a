//! The text form and the verifier.

use vfjit_ir::*;

const VERSION_1: &str = include_str!("vir/version1.vir");
const CALLS: &str = include_str!("vir/calls.vir");

fn parse_body(body: &str) -> Result<Function, Error> {
    parse("test.vir", &format!("vir 1\nparam %p \"p\": scalar s64\nfunction \"f\" {{\n{body}\n}}\n"))
}

#[test]
fn version_1_round_trips_however_it_is_saved() {
    let windows = format!("\u{feff}// 注释\n\n{VERSION_1}").replace('\n', "\r\n");
    for text in [VERSION_1, VERSION_1.trim_end(), &windows] {
        assert_eq!(parse("test.vir", text).unwrap().to_string(), VERSION_1);
    }
}

#[test]
fn calls_round_trip_and_must_fit_an_earlier_callee() {
    assert_eq!(parse("test.vir", CALLS).unwrap().to_string(), CALLS);
    for (right, wrong, line, message) in [
        ("call &0 %0", "call &1 %0", 10, "there is no earlier callee &1"),
        ("call &1 %0, 2", "call &1 %0", 16, "`call &1` needs (scalar, scalar), and has (scalar)"),
        ("call &1 %0, 2", "call &1 %0, unset(mask)", 16, "`call &1` needs (scalar, scalar), and has (scalar, mask)"),
        ("%1 = call &1", "call &1", 16, "the result of `call &1` needs (scalar), and has ()"),
        ("yield %1", "yield unset(vector)", 11, "the `yield` of a callee needs (scalar), and has (vector)"),
        ("store_scalar", "store_local", 6, "`store_local.b32` is in a callee"),
        ("@9:1 in !1", "@9:1 in !2", 16, "there is no earlier call !2"),
        ("@8:1 in !0", "@8:1 in !1", 16, "there is no earlier call !1"),
        ("\"put\" %0", "\"put\" %9", 6, "%0 is not defined here"),
    ] {
        let error = parse("test.vir", &CALLS.replace(right, wrong)).unwrap_err();
        assert_eq!((error.place.unwrap().line, &*error.message), (line, message));
    }
}

#[test]
fn every_op_is_found_by_its_name() {
    for op in Op::all() {
        assert_eq!(Op::from_name(&op.to_string()), Some(op));
    }
}

#[test]
fn errors_are_on_the_marked_lines() {
    for body in include_str!("vir/errors.txt").split("\n\n").skip(1) {
        let error = parse_body(body).expect_err(body);
        let line = error.place.unwrap().text.unwrap();
        assert!(line.ends_with(&format!("// error[{}]: {}", error.code, error.message)), "{line}\n{}", error.message);
    }
}

#[test]
fn a_newer_version_is_refused() {
    assert_eq!(parse("test.vir", "vir 2\n").unwrap_err().code, Code::Unsupported);
}

#[test]
fn cut_text_is_an_error_and_damaged_text_never_panics() {
    let cuts = |text: &'static str| text.trim_end().char_indices().map(move |cut| (text, cut));
    for (text, (offset, character)) in cuts(VERSION_1).chain(cuts(CALLS)) {
        let (before, after) = (&text[..offset], &text[offset + character.len_utf8()..]);
        assert!(parse("test.vir", before).unwrap_err().place.is_some());
        for junk in ["", "\"", "\\", "%", "9", "\n", "é", "}", "4294967295"] {
            if let Ok(function) = parse("test.vir", &[before, junk, after].concat()) {
                assert_eq!(parse("test.vir", &function.to_string()).unwrap().to_string(), function.to_string());
            }
        }
    }
}

#[test]
fn nesting_stops_at_the_limit() {
    let nest = |depth| parse_body(&("block ^a {\n".repeat(depth) + &"}\n".repeat(depth)));
    let mut function = nest(MAX_NESTING).unwrap();
    assert_eq!(nest(100_000).unwrap_err().code, Code::Limit);

    let body = function.body.clone();
    function.body.insts[0].kind = Kind::Construct(Box::new(Construct::Block { label: Label::from_u32(999), body }));
    assert_eq!(verify(&function).unwrap_err().code, Code::Limit);
}

/// The parser cannot produce these flaws, but code that fills in a `Function` can.
#[test]
fn the_verifier_finds_what_text_cannot_say() {
    let sound = parse_body("block ^a {\n%x = int.add %p, 1\n}\n%y = int.add %p, 1\n%z = wrap.u8 %y").unwrap();
    let check = |damage: fn(&mut Function), message: &str| {
        let mut function = sound.clone();
        damage(&mut function);
        assert_eq!(verify(&function).unwrap_err().message, message);
    };
    check(|f| f.body.insts[1].operands[0] = Value::from_u32(99), "there is no value %99");
    check(|f| f.params[0].value = Value::from_u32(99), "there is no value %99");
    check(|f| f.body.insts[1].operands[0] = Value::from_u32(2), "%2 is used where its definition is not in scope");
    check(|f| f.body.insts.swap(1, 2), "%3 is used where its definition is not in scope");
    check(|f| f.body.insts[1].results[0] = Value::from_u32(1), "%1 is defined twice");
    check(|f| f.body.insts[1].results[0] = Value::from_u32(2), "%2 is defined twice");
    check(|f| f.body.insts.push(f.body.insts[0].clone()), "^0 is defined twice");
    check(|f| f.body.end = End::Exit(Label::from_u32(0), Values::new()), "`exit` is not inside ^0");
    check(|f| f.body.insts[2].kind = Kind::Op(Op::Wrap(Element::F32), [None; 2]), "`wrap.f32` is not an op");
}
