//! The `.vir` reader takes any bytes, and what it accepts survives printing and reading again.
#![no_main]

use vfjit_ir::{decode_text, parse, verify};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(function) = decode_text("input.vir", input).and_then(|text| parse("input.vir", &text)) {
        verify(&function).expect("what is read is valid");
        let printed = function.to_string();
        assert_eq!(parse("printed.vir", &printed).expect("what is printed can be read").to_string(), printed);
    }
});
