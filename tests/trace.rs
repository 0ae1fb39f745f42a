//! Steps, filters and origins, through the library and the command.

use std::io::Read;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use vfjit::trace::{Action, Filter, Span, Window, trace};
use vfjit::{Arguments, Array, Compiler};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const COPY: &str = "examples/copy.asc Copy<half> dst=zeros:8192 src=arange:8192";
const AXPB: &str = "examples/axpb.asc axpb x=arange:9000:float y=zeros:9000:float total=9000 a=2 b=1 --blocks 2";
const LAYOUTS: &str = "tests/source/traced.asc Layouts dst=zeros:256 src=arange:256";
const PAIRS: &str = "tests/source/traced.asc Pairs dst=zeros:128 src=arange:64 count=40";
const OTHERS: &str = "tests/source/traced.asc Others dst=zeros:64 src=arange:64";

fn command(line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_vfjit"));
    command.arg("trace").args(line.split(' ')).current_dir(ROOT);
    command
}

fn traced(line: &str) -> Value {
    serde_json::from_slice(&command(line).arg("--json").output().unwrap().stdout).unwrap()
}

/// One field of each item.
fn column(items: &Value, pointer: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item.pointer(pointer).cloned().unwrap_or_default()).collect()
}

/// Each hop of an element's origin, and then its end.
fn origin(line: &str, element: &str) -> Value {
    let origin = &traced(&format!("{line} --at {element}"))["origins"][0];
    let hops = origin["hops"].as_array().unwrap().iter();
    hops.map(|hop| json!([hop["place"]["line"], hop["action"], hop["from"]])).chain([origin["end"].clone()]).collect()
}

#[test]
fn a_step_is_a_call_with_values_in_its_type() {
    let steps = &traced(OTHERS)["steps"];
    assert_eq!(column(steps, "/place/line"), json!([56, 57, 57, 58, 59, 60, 61, 62]));
    assert_eq!([1, 2].map(|step| steps[step]["effects"][0]["values"][3].as_f64()), [Some(4.0), Some(8.0)]);
    assert_eq!(steps[3]["effects"], json!([{"kind": "mask", "bits": 32, "lanes": {"runs": [[0, 3]], "total": 64}}]));
    assert_eq!(steps[4]["active"], json!({"runs": [[0, 3]], "total": 64}));

    let sum = &traced(PAIRS)["steps"][2];
    assert_eq!(sum["active"], json!({"runs": [[0, 40]], "total": 64}));
    let expected: Vec<i64> = (0..64).map(|lane| if lane < 40 { lane + 100 } else { 0 }).collect();
    assert_eq!(sum["effects"], json!([{"kind": "register", "type": "int64_t", "values": expected}]));
}

#[test]
fn pictures_show_modes_and_casts() {
    let steps = &traced(LAYOUTS)["steps"];
    let start = |step: usize, row: usize| Value::from(&steps[step]["layout"]["rows"][row].as_array().unwrap()[..4]);
    assert_eq!(start(0, 0), json!([0, null, 1, null]));
    assert_eq!([start(1, 0), start(1, 1)], [json!([0, 2, 4, 6]), json!([1, 3, 5, 7])]);
    assert_eq!([start(2, 0), start(3, 0)], [json!([1, 3, 5, 7]), json!([null, 0, null, 1])]);
    assert_eq!([start(4, 0), start(5, 0)], [json!([0, 2, 4, 6]), json!([0, 128, 1, 129])]);
    assert_eq!(column(&traced(&format!("{COPY} count=1"))["steps"], "/layout"), json!([null, null, null]));
}

#[test]
fn filters_pick_steps() {
    for (filter, lines) in [
        ("--round t=2 --round i=3", json!([11, 12, 13, 14, 15])),
        ("--round i=63 --line 13..=14 --block 1", json!([13, 14])),
        ("--round t=0 --round t=2 --line axpb.asc:37", json!([37, 37])),
        ("--at x[4095..4097] --at y[8999]", json!([37, 37, 47])),
        ("--at 0x4100..0x4104 --block 0", json!([15, 47])),
        ("--line 2", json!([])),
    ] {
        assert_eq!(column(&traced(&format!("{AXPB} {filter}"))["steps"], "/place/line"), lines, "{filter}");
    }
}

#[test]
fn a_bad_filter_is_refused_with_its_cause() {
    for (filter, cause) in [
        ("--at z[1]", "no parameter `z`"),
        ("--at total", "not bound to a buffer"),
        ("--at y[9000]", "outside `y`"),
        ("--at y[1,2]", "outside `y`"),
        ("--at y[5..5]", "empty range"),
        ("--at y[-1]", "not an address"),
        ("--at y[1", "not an address"),
        ("--at 0x40000", "outside the 262144 bytes of UB"),
        ("--round k=1", "no loop counter `k`"),
        ("--block 2", "no block 2"),
        ("--line other.h:3", "no code in a file `other.h`"),
        ("--line x", "needs a line"),
        ("--engine cranelift", "only the interpreter"),
    ] {
        let error = &traced(&format!("{AXPB} {filter}"))["error"];
        assert!(error["code"] == "argument" && error["message"].as_str().unwrap().contains(cause), "{error}");
    }
}

#[test]
fn output_is_bounded_and_ends_with_the_steps_before_a_fault() {
    let run = traced(&format!("{COPY} count=9000"));
    assert_eq!(
        (&run["error"]["code"], &run["matched"], &run["left_out"]),
        (&json!("overrun"), &json!(194), &json!(154))
    );
    assert_eq!(run["steps"][39]["round"], json!([{"name": "i", "value": 64}]));
    assert_eq!(traced(&format!("{COPY} count=8192 --all"))["steps"].as_array().unwrap().len(), 192);
    let output = command(&format!("{COPY} count=9000 --first 1")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stdout).unwrap().contains("... 193 left out; see them with --all"));
}

#[test]
fn a_reader_that_stops_ends_the_run() {
    let endless = "tests/source/traced.asc Endless dst=zeros:64 --all --max-steps 1000000000000";
    let mut child = command(endless).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn origins_pass_through_copies_casts_and_pairs() {
    let given = |element: &str| format!("{element} holds the value that it was given");
    assert_eq!(
        origin(AXPB, "y[5000]"),
        json!([[47, "copy", "UB 0x4e20"], [15, "store", 8], [14, "compute", null], null])
    );
    assert_eq!(origin(&format!("{AXPB} --block 0"), "0x10"), json!([[37, "copy", "x[4]"], given("x[4]")]));
    assert_eq!(origin(AXPB, "x[3]"), json!([given("x[3]")]));
    assert_eq!(origin(PAIRS, "dst[99]"), json!([[47, "store", 35], [44, "load", "src[35]"], given("src[35]")]));
    assert_eq!(origin(OTHERS, "dst[9]"), json!([[60, "store", 9], [59, "skip", 9], "that register was never set"]));
    assert_eq!(origin(LAYOUTS, "dst[4]"), json!([[16, "store", 2], [14, "zero", null], null]));
    let cast =
        json!([[16, "store", 3], [14, "convert", 1], [13, "convert", 3], [12, "load", "src[6]"], given("src[6]")]);
    assert_eq!(origin(LAYOUTS, "dst[6]"), cast);
}

#[test]
fn an_origin_may_lie_far_back_and_in_another_block() {
    let far = "tests/source/traced.asc Far y=zeros:16:float x=arange:8:float rounds=20000 --blocks 2";
    let hops = &traced(&format!("{far} --at y[11]"))["origins"][0]["hops"];
    assert_eq!(column(hops, "/from"), json!(["UB 0xc", "y[3]", "UB 0xc", "x[3]"]));
    assert_eq!(column(hops, "/block"), json!([1, 1, 0, 0]));
}

/// Each element of `src` is its own index, so the value that arrives tells where it came from.
#[test]
fn every_origin_agrees_with_the_value_that_arrived() {
    let kernel = Compiler::new().compile_text("traced.asc", include_str!("source/traced.asc"), "Moves").unwrap();
    let arguments = Arguments::new().with("dst", Array::of(&[0i32; 96])).with("between", Array::of(&[0i32; 64]));
    let arguments = arguments.with("src", Array::of(&(0..256).collect::<Vec<i32>>())).with("rounds", 2);
    let mut call = kernel.bind(arguments).unwrap();
    let spans = (0..82).map(|index| Span::parse(&format!("dst[{index}]"), &call).unwrap()).collect();
    let summary = trace(&mut call, &Filter { spans, ..Filter::default() }, Window::ALL, |_| {}).unwrap();
    assert_eq!(summary.origins.len(), 82);
    for (origin, value) in summary.origins.iter().zip(call.array("dst").unwrap().to_vec::<i32>().unwrap()) {
        let first = &origin.hops.last().unwrap().action;
        assert!(matches!(first, Action::Loads { from, .. } if *from == format!("src[{value}]")), "{origin}");
    }
}

#[test]
fn saved_ir_keeps_its_types_and_traces_without_them() {
    let kernel = Compiler::new().compile_file(format!("{ROOT}/examples/copy.asc"), "Copy<half>").unwrap();
    let (text, folder) = (kernel.function().to_string(), tempfile::TempDir::new().unwrap());
    for (text, types) in [(text.clone(), ["half", "half"]), (text.replace(" as f16", ""), ["byte", "half"])] {
        let path = folder.path().join("copy.vir");
        std::fs::write(&path, text).unwrap();
        let run = traced(&format!("{} Copy dst=zeros:16 src=arange:16 count=9 --last 2", path.display()));
        assert_eq!(column(&run["steps"], "/effects/1/type"), json!(types));
    }
}
