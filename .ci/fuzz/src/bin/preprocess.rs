//! Decoding, the lexer, the preprocessor and the skimmer take any bytes.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| drop(vfjit_fuzz::read(input)));
