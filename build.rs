//! The program carries the folder `host`, in which Cargo would not notice a new file.

fn main() {
    let is_live = std::env::var_os("CARGO_FEATURE_LIVE_HEADERS").is_some();
    println!("cargo::rerun-if-changed={}", if is_live { "build.rs" } else { "host" });
}
