//! The sanitizer. Each kernel in the files here is a template with one mistake, which `sound` removes. A comment on
//! the guilty line gives the finding, and `// related` marks the other line that it must name.

use std::num::NonZero;
use std::process::Command;

use vfjit::ir::ParamKind;
use vfjit::{Arguments, Array, Call, Code, Compiler, Error};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sanitize");

/// Every buffer has 200 floats that count up, and `n` is 3.
fn bind(file: &str, kernel: &str) -> Call {
    let compiler = Compiler::new().include(format!("{FOLDER}/common.h"));
    let kernel = compiler.compile_file(format!("{FOLDER}/{file}"), kernel).unwrap_or_else(|error| panic!("{error}"));
    let floats = Array::of(&Vec::from_iter((0..200).map(|index| index as f32)));
    let arguments = kernel.function().params.iter().fold(Arguments::new(), |arguments, param| match param.kind {
        ParamKind::Pointer { .. } => arguments.with(&param.name, floats.clone()),
        ParamKind::Scalar { .. } => arguments.with(&param.name, 3),
    });
    let mut call = kernel.bind(arguments).unwrap();
    if call.buffers().all(|buffer| buffer.gm.is_some()) {
        call.set_blocks(5).unwrap();
    }
    call
}

/// What the sanitizer finds. It must leave the memory that a plain run does.
fn findings(file: &str, kernel: &str) -> Vec<Error> {
    let (mut call, mut plain) = (bind(file, kernel), bind(file, kernel));
    let outcome = call.sanitize();
    assert_eq!(outcome.is_ok(), call.findings().iter().all(|finding| finding.code.is_warning()));
    let _ = plain.run();
    assert_eq!(call.ub().bytes(), plain.ub().bytes());
    call.findings().to_vec()
}

fn check(file: &str) {
    let text = std::fs::read_to_string(format!("{FOLDER}/{file}")).unwrap();
    let lines: Vec<(u32, &str)> = (1..).zip(text.lines()).collect();
    let kernels: Vec<_> = lines.split(|(_, line)| line.starts_with("template <bool sound>")).skip(1).collect();
    assert!(!kernels.is_empty());
    for kernel in kernels {
        let name = kernel[0].1.split_once("void ").unwrap().1.split_once('(').unwrap().0;
        assert_eq!(findings(file, &format!("{name}<true>")), [], "{name} is sound");

        let marked = |mark| kernel.iter().filter_map(move |&(at, line)| Some((at, line.split_once(mark)?.1)));
        let found = findings(file, &format!("{name}<false>"));
        let expected: Vec<_> = marked("// finds ").collect();
        assert_eq!(found.len(), expected.len(), "{name}: {found:#?}");
        for (finding, (line, words)) in found.iter().zip(expected) {
            let (code, words) = words.split_once(": ").unwrap();
            let place = finding.place.as_ref().unwrap();
            assert_eq!((finding.code.to_string(), place.line), (code.to_owned(), line), "{name}: {finding}");
            assert!(words.split(" .. ").all(|words| finding.to_string().contains(words)), "{name}: {finding}");
        }
        let related = found[0].related.as_ref().map(|related| related.0.line);
        assert_eq!(related, marked("// related").next().map(|(line, _)| line), "{name}");
    }
}

#[test]
fn unset_values() {
    check("unset.asc");
}

#[test]
fn barriers() {
    check("barriers.asc");
}

#[test]
fn streams_conflicts_and_warnings() {
    check("others.asc");
}

#[test]
fn findings_do_not_depend_on_the_threads() {
    let on = |threads| {
        let mut call = bind("others.asc", "Blocks<false>");
        call.set_threads(NonZero::new(threads).unwrap());
        call.sanitize().unwrap_err()
    };
    assert!((2..6).all(|threads| on(threads) == on(1)));
}

#[test]
fn an_unset_address_is_named_before_the_fault_that_it_causes() {
    let source = "void K(__ubuf__ float* dst) { int at; dst[at] = 1; }";
    let kernel = Compiler::new().compile_text("k.asc", source, "K").unwrap();
    let mut call = kernel.bind(Arguments::new().with("dst", Array::of(&[0f32]))).unwrap();
    assert!(call.sanitize().unwrap_err().message.ends_with("decides an address"));
    assert_eq!(Vec::from_iter(call.findings().iter().map(|it| it.code)), [Code::Uninitialized, Code::OutOfBounds]);
}

#[test]
fn a_finding_fails_the_command_and_a_warning_does_not() {
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("dst.bin");
    let vfjit = |file: &str, kernel: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vfjit"));
        command.args(["run", file, kernel, "dst=zeros:200", "src=arange:200", "--include", "common.h", "--json"]);
        command.args(["--sanitize", "--cross-check", "--save", &format!("dst={}", saved.display())]);
        let output = command.current_dir(FOLDER).output().unwrap();
        let json: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        (output.status.code().unwrap(), json, String::from_utf8(output.stderr).unwrap())
    };
    let (status, json, text) = vfjit("barriers.asc", "TakeAndClear<false>");
    assert_eq!((status, saved.exists(), text.matches("error[missing-barrier]").count()), (1, false, 1));
    assert_eq!(json["findings"][0], json["error"]);
    assert_eq!(json["error"]["related"]["message"], "the earlier access");

    let (status, json, text) = vfjit("others.asc", "MaskedInterleave<false>");
    assert_eq!((status, saved.exists(), &json["findings"][0]["code"]), (0, true, &"ignored-mask".into()));
    assert!(text.starts_with("warning[ignored-mask]"), "{text}");
}
