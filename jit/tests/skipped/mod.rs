//! A part of each test program that loops over the host's engines, so that a pass says what it left out.

use std::io::Write;

use vfjit_jit::Target;

#[test]
fn engines_are_named() {
    let lacking = Target::ALL.into_iter().filter(|target| !target.is_available());
    let names: Vec<String> = lacking.map(|target| format!("{target:?}").to_lowercase()).collect();
    if !names.is_empty() {
        let program = env!("CARGO_CRATE_NAME");
        let notice = format!("\n{program}: skipped the engines that this host lacks: {}\n", names.join(", "));
        // Straight to the stream, which the test harness does not capture.
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
    }
}
