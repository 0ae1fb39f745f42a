//! Local memory in the builder, the text form, the verifier and the sanitizer.

use vfjit_ir::sanitize::{FindingKind, Sanitizer, Source, Use, findings};
use vfjit_ir::*;

fn parse_with(local: &str, body: &str) -> Result<Function, Error> {
    parse("test.vir", &format!("vir 1\nfile #0 \"k.asc\"\n{local}\nfunction \"f\" {{\n{body}\n}}\n"))
}

#[test]
fn reservations_are_aligned_and_stop_at_the_limit() {
    let mut b = Builder::new("f");
    assert_eq!([3, 0, 9, usize::MAX].map(|bytes| b.local(bytes)), [Some(0), Some(8), Some(8), None]);
    assert_eq!([LOCAL_BYTES - 23, LOCAL_BYTES - 24, 1].map(|bytes| b.local(bytes)), [None, Some(24), None]);
    assert_eq!(b.finish().local.bytes, LOCAL_BYTES);
}

#[test]
fn data_survive_the_text_form() {
    let mut b = Builder::new("f");
    b.local(50);
    b.local_data(1, &Vec::from_iter(0..35));
    b.local_data(49, &[0xAB]);
    b.local_data(2, &[0xFF]);
    let built = b.finish();
    let text = "vir 1\nlocal 50\ndata 1: 0001020304050607 08090a0b0c0d0e0f 1011121314151617 18191a1b1c1d1e1f\n\
        data 33: 202122\ndata 49: ab\ndata 2: ff\nfunction \"f\" {\n}\n";
    assert_eq!(built.to_string(), text);
    assert_eq!(parse("test.vir", text).unwrap().local, built.local);
    assert_eq!(built.local.image()[..4], [UNSET_BYTE, 0, 0xFF, 2]);
}

#[test]
fn wrong_sizes_and_data_are_refused_on_their_lines() {
    for (local, code) in [
        ("local 1048577", Code::Limit),
        ("local -1", Code::Syntax),
        ("local 4\nlocal 4", Code::Syntax),
        ("data 0: 00", Code::Syntax),
        ("local 4\ndata 0:", Code::Syntax),
        ("local 4\ndata 0: 123", Code::Syntax),
        ("local 4\ndata 0: 0x12", Code::Syntax),
        ("local 4\ndata 0: é", Code::Syntax),
        ("local 4\ndata 3: 00 00", Code::Invalid),
        ("local 4\ndata 4294967295: 00", Code::Invalid),
    ] {
        let error = parse_with(local, "").expect_err(local);
        assert_eq!((error.code, error.place.unwrap().line as usize), (code, 2 + local.lines().count()), "{local}");
    }
    let refusal = |local| verify(&Function { local, ..Builder::new("f").finish() }).unwrap_err().code;
    assert_eq!(refusal(Local { bytes: LOCAL_BYTES + 1, data: Vec::new() }), Code::Limit);
    assert_eq!(refusal(Local { bytes: 8, data: vec![(usize::MAX, vec![0; 2])] }), Code::Invalid);
}

/// What is found in a body that has 16 bytes, of which the last four have data. A second block must find the same.
fn found(body: &str) -> Vec<FindingKind> {
    let function = parse_with("local 16\ndata 12: 00000000", body).unwrap();
    let (interpreter, mut shadow) = (Interpreter::new(&function).unwrap(), Ub::new());
    let mut sanitizer = Sanitizer::new(&interpreter, &[], &mut shadow);
    let [first, second] = [(); 2].map(|()| findings(&function, vec![sanitizer.run(&mut Ub::new(), &NoHost, &[], 9).1]));
    assert_eq!(first, second);
    first.into_iter().map(|finding| finding.kind).collect()
}

#[test]
fn each_byte_is_set_or_unset() {
    for (before, load, is_set) in [
        ("", "u32 12", true),
        ("", "u32 11", false),
        ("store_local.b16 3, 1", "u16 3", true),
        ("store_local.b16 3, 1", "u16 4", false),
        ("store_local.b8 3, 1\nstore_local.b8 4, 1", "u16 3", true),
        ("store_local.b8 13, unset(scalar)", "u16 14", true),
        ("store_local.b8 13, unset(scalar)", "u16 12", false),
        ("fill_local 1, 8, 0", "u64 1", true),
        ("fill_local 1, 8, 0", "u64 2", false),
        ("fill_local 12, 1, unset(scalar)", "u8 12", false),
        ("%y = load_local.u8 0\nstore_local.b8 12, %y", "u8 12", false),
    ] {
        let body = format!("{before}\n%x = load_local.{load}\nif %x {{\n}} else {{\n}}\nfill_local 0, 16, 0");
        let expected = (!is_set).then_some(FindingKind::Uninitialized(Use::Condition, Source::Variable));
        assert_eq!(found(&body), Vec::from_iter(expected), "{body}");
    }
}

#[test]
fn an_unset_offset_is_found_whether_or_not_it_faults() {
    for access in ["%x = load_local.u8 %at", "store_local.b8 %at, 0", "fill_local 0, %at, 0", "check_pointer %at, 9"] {
        for bits in [1, -1] {
            let body = format!("%unset = load_local.u8 0\n%at = int.and %unset, {bits}\n{access}");
            assert_eq!(found(&body), [FindingKind::Uninitialized(Use::Address, Source::Variable)], "{body}");
        }
    }
}
