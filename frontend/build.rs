//! Cuts the built-in headers into the table of `src/prelude/parts.rs`.

#[path = "src/prelude/cut.rs"]
mod cut;

use std::path::Path;

fn main() -> std::io::Result<()> {
    if std::env::var_os("CARGO_FEATURE_LIVE_HEADERS").is_some() {
        println!("cargo::rerun-if-changed=build.rs");
        return Ok(());
    }
    println!("cargo::rerun-if-changed=headers");
    let cut::Cut { text, namespaces, parts, names } = cut::cut("headers".as_ref());
    let table =
        format!("Parts {{ text: {text:?}, namespaces: &{namespaces:?}, parts: &{parts:?}, names: &{names:?} }}");
    std::fs::write(Path::new(&std::env::var_os("OUT_DIR").expect("Cargo sets it")).join("parts.rs"), table)
}
