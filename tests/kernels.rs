//! Runs each kernel in `tests/vir` on every engine. Its comments say how, and what must come of it:
//!
//! ```text
//! // run NAME=VALUE ... [steps=N]
//! //   NAME[INDEX] the elements from that index on
//! //   error[CODE] text in the error
//! ```

#[path = "../jit/tests/skipped/mod.rs"]
mod skipped;

use std::path::Path;

use vfjit::{Argument, Arguments, Compiler, Engine, Kernel};

fn check(kernel: &Kernel, words: &str, expectations: &[&str]) {
    let (words, steps) = words.split_once(" steps=").unwrap_or((words, "1000"));
    let arguments = words.split(' ').fold(Arguments::new(), |arguments, word| {
        let (name, text) = word.split_once('=').unwrap();
        arguments.with(name, Argument::parse(kernel.param(name).unwrap(), text).unwrap())
    });
    let mut call = kernel.bind(&arguments).unwrap();
    call.set_max_steps(steps.parse().unwrap());
    let mut error = call.run().err().map(|error| error.to_string());
    let context = format!("{words} on {}: {error:?}", kernel.engine());
    for expectation in expectations {
        let (subject, expected) = expectation.split_once("] ").unwrap();
        match subject.split_once('[').unwrap() {
            ("error", _) => assert!(
                error.take().is_some_and(|text| text.starts_with(subject) && text.contains(expected)),
                "{context}"
            ),
            (name, index) => {
                let array = call.array(name).unwrap();
                let elements = array.bits().skip(index.parse().unwrap()).take(expected.split(' ').count());
                assert_eq!(elements.map(|bits| array.show(bits)).collect::<Vec<_>>().join(" "), expected, "{context}");
            }
        }
    }
    assert!(!expectations.is_empty() && error.is_none(), "{context}");
}

#[test]
fn every_engine_gives_the_stated_results() {
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/vir").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(text.contains("// run "), "{path:?} is never run");
        for engine in Engine::available() {
            let kernel = Compiler::new().engine(engine).compile_file(&path, "test").unwrap();
            for run in text.split("// run ").skip(1) {
                let expectations: Vec<&str> = run.lines().filter_map(|line| line.strip_prefix("//   ")).collect();
                check(&kernel, run.lines().next().unwrap(), &expectations);
            }
        }
    }
}

#[test]
fn a_short_fuzz_campaign_finds_no_difference() {
    let jits: Vec<Engine> = Engine::available().filter(|&engine| engine != Engine::Interp).collect();
    let cases = 2 * vfjit::ir::Op::all().len() as u64;
    let summary = vfjit::fuzz::campaign(1, 0..cases, &jits, 2, || {});
    if let Some(difference) = summary.difference {
        panic!(
            "case {}: {}\n{:?}\n{}",
            difference.case, difference.description, difference.arguments, difference.function
        );
    }
    assert!(
        (cases / 100..cases / 5).contains(&summary.faulted_cases),
        "{} of {cases} cases faulted",
        summary.faulted_cases
    );
    assert!(summary.faults.len() >= 4, "{:?}", summary.faults);
    let missed: Vec<_> = summary.ops.iter().filter(|entry| *entry.1 == 0).collect();
    assert!(missed.is_empty(), "no case has these ops: {missed:?}");
}
