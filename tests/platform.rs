//! The platform, the logging and the keys that `host/` gives. The tiling of the operator in `platform/` holds checks.

use std::process::Command;

fn tiling(ask: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_vfjit"));
    command.args(["tiling", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/platform"), "y=zeros:1:float"]);
    let output = command.args(["--cores", "12", "--ub-size", "65536", &format!("ask={ask}")]).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn a_tiling_sees_the_card_or_is_told_what_is_unknown() {
    if std::env::var_os("CXX").is_none() && Command::new("c++").arg("--version").output().is_err() {
        return eprintln!("platform: skipped, as this host has no C++ compiler");
    }
    for (ask, words) in [
        ("nothing", ["card<5, ", ", 50>"]),
        ("refuse", ["error[tiling]", "Card: y: found shape [2, 3], expected [6]"]),
        ("bandwidth", ["error[unsupported]", "the platform's bandwidth"]),
        ("older", ["error[unsupported]", "of_another_card.h"]),
    ] {
        let text = tiling(ask);
        assert!(words.iter().all(|word| text.contains(word)) && !text.contains("chatter"), "{text}");
    }
}
