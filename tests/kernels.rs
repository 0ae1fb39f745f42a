//! Runs the kernels in `kernels/`, which check themselves as `kernels/check.h` describes.
//!
//! A kernel takes no argument, or `GM_ADDR gm` for 1 MiB of zeros. One that follows a line `// error[CODE] words` must
//! fail so, at a line of its own file.

use std::path::Path;
use std::process::Command;

/// What is wrong with a kernel's run under an option, if anything.
fn fault_of(file: &Path, comment: &str, declaration: &str, option: &str) -> Option<String> {
    let (name, params) = declaration.rsplit_once(" void ")?.1.split_once('(')?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_vfjit"));
    command.arg("run").arg(file).args([name, option]);
    command.args(params.starts_with("GM_ADDR gm").then_some("gm=zeros:1048576:uint8_t"));
    let output = command.output().unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let is_expected = match comment.strip_prefix("// error[").and_then(|rest| rest.split_once(']')) {
        Some((code, words)) => {
            let place = format!("{}:", file.file_name()?.display());
            err.starts_with(&format!("error[{code}]")) && err.contains(words.trim()) && err.contains(&place)
        }
        None => output.status.success() && out.starts_with("ok\n"),
    };
    (!is_expected).then(|| format!("{} {name} {option}:\n{out}{err}", file.display()))
}

fn all_pass(option: &str) {
    let (mut faults, mut count) = (Vec::new(), 0);
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/kernels").read_dir().unwrap() {
        let file = entry.unwrap().path();
        let text = std::fs::read_to_string(&file).unwrap();
        for (comment, line) in text.lines().zip(text.lines().skip(1)).filter(|lines| lines.1.contains("__global__")) {
            assert!(line.contains(" void ") && line.contains('('), "`{line}` does not name its kernel");
            faults.extend(fault_of(&file, comment, line, option));
            count += 1;
        }
    }
    assert!(count > 0 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn calls_give_what_scalar_code_does() {
    all_pass("--cross-check");
}

#[test]
fn the_sanitizer_finds_nothing_in_them() {
    all_pass("--sanitize");
}
