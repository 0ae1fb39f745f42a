//! The SDK's contexts and builders, as `host/` has them. The tiling of the operator in `contexts/` holds the checks.

use std::process::Command;

use serde_json::Value;

fn tiling(list_type: &str) -> Value {
    let tensors = format!(
        "x=zeros:2x3:bfloat16_t list[0]=zeros:5:{list_type} list[1]=zeros:6:{list_type} sizes=arange:3:int32_t \
         y=zeros:2x3:bfloat16_t"
    );
    let mut command = Command::new(env!("CARGO_BIN_EXE_vfjit"));
    command.args(["tiling", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/contexts"), "--json"]);
    serde_json::from_slice(&command.args(tensors.split(' ')).output().unwrap().stdout).unwrap()
}

#[test]
fn a_tiling_sees_its_call_as_with_the_sdk() {
    if std::env::var_os("CXX").is_none() && Command::new("c++").arg("--version").output().is_err() {
        return eprintln!("contexts: skipped, as this host has no C++ compiler");
    }
    let answer = tiling("uint8_t");
    assert_eq!(answer["blocks"], 3, "{answer}");
    // The card's types replace the general ones, the output follows them, and each row goes with both types of sizes.
    let refusal = tiling("int8_t")["error"].to_string();
    let rows = "(bfloat16_t, uint8_t, int32_t, bfloat16_t), (bfloat16_t, uint8_t, int64_t, bfloat16_t), \
                (float, int8_t, int32_t, float), (float, int8_t, int64_t, float)";
    assert!(refusal.contains(rows), "{refusal}");
}
