//! The evaluator takes any source, and what it makes is valid IR. The first line is `//KERNEL`.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let first_line = input.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let kernel = first_line.strip_prefix(b"//").map_or("K".into(), String::from_utf8_lossy);
    if let Ok(function) = vfjit_fuzz::read(input).and_then(|mut unit| unit.compile(&kernel)) {
        vfjit_ir::verify(&function).expect("the front end makes valid IR");
    }
});
