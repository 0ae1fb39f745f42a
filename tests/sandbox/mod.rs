//! Runs the command in a folder of its own, under caps on memory, CPU time and stack.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

/// 4 GiB, two minutes and 1 MiB. They are there to end a runaway, not to time an unoptimised build.
const CAPS: &str = r#"ulimit -v 4194304 && ulimit -t 120 && ulimit -s 1024 && exec "$0" "$@""#;

pub struct Sandbox(pub TempDir);

/// What a command came to. One that a cap ended has no status.
#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn with(name: &str, bytes: impl AsRef<[u8]>) -> Sandbox {
        Sandbox(TempDir::new().unwrap()).and(name, bytes)
    }

    pub fn and(self, name: &str, bytes: impl AsRef<[u8]>) -> Sandbox {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    pub fn vfjit(&self, line: &str) -> Outcome {
        let mut shell = Command::new("sh");
        shell.args(["-c", CAPS, env!("CARGO_BIN_EXE_vfjit")]).args(line.split(' ')).current_dir(self.0.path());
        let output = shell.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { status: output.status.code(), out, err }
    }

    /// Checks that a command is refused with a short error that holds these words.
    #[track_caller]
    pub fn refuses(&self, line: &str, code: &str, words: &str) {
        let Outcome { status, err, .. } = self.vfjit(line);
        let is_expected = status == Some(2) && err.starts_with(&format!("error[{code}]")) && err.contains(words);
        assert!(is_expected && err.len() < 3000, "wanted `{words}`, got {status:?}: {err:.3000}");
    }
}
