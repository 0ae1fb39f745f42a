//! The system's C++ compiler.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{fs, io};

use vfjit_ir::{Code, Error};

/// Tiling takes microseconds, so only the time to build it counts.
const FLAGS: &[&str] = &["-std=c++17", "-O0", "-w", "-pipe", "-ffunction-sections"];
const SHOWN_LINES: usize = 12;

pub struct Toolchain {
    /// `$CXX` may hold a launcher or options, as in `ccache g++`.
    words: Vec<String>,
    /// Tells it from other compilers.
    pub identity: String,
}

impl Toolchain {
    pub fn find() -> Result<Toolchain, Error> {
        let named = std::env::var("CXX").ok().filter(|name| !name.trim().is_empty()).unwrap_or("c++".to_owned());
        let words = match Path::new(&named).is_file() {
            true => vec![named.clone()],
            false => named.split_whitespace().map(str::to_owned).collect(),
        };
        let toolchain = Toolchain { words, identity: String::new() };
        let version = toolchain.run(["--version"]).map_err(|cause| {
            Error::new(Code::Build, format!("an operator's tiling needs a C++ compiler, and `{named}` does not run"))
                .note(cause.trim())
                .note("install g++ or clang++, or name one as $CXX")
        })?;
        Ok(Toolchain { identity: format!("{named} {version} {FLAGS:?}"), ..toolchain })
    }

    /// What it prints on standard output, or after a failure on standard error.
    pub fn run(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String, String> {
        let output = self.output(arguments).map_err(|cause| cause.to_string())?;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    }

    fn output(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> io::Result<Output> {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).args(FLAGS).args(arguments).env("LC_ALL", "C").stdin(Stdio::null()).output()
    }

    /// Compiles a file, and gives those that it read, but for the system's headers.
    pub fn compile(&self, source: &Path, options: &[&OsStr], object: &Path) -> Result<Vec<PathBuf>, Error> {
        let rule = object.with_extension("d");
        let files = ["-c".as_ref(), source.as_ref(), "-o".as_ref(), object.as_ref(), "-MF".as_ref(), rule.as_ref()];
        let listing = ["-MMD", "-MT", "x"].map(OsStr::new);
        let compiled = self.run(options.iter().copied().chain(files).chain(listing));
        compiled.map_err(|log| {
            let message = format!("`{}` does not compile", source.display());
            let is_wide =
                |path: &&Path| fs::read(path).is_ok_and(|it| matches!(it[..], [255, 254, ..] | [254, 255, ..]));
            let blamed = log.lines().filter_map(|line| line.split(':').next()).take(SHOWN_LINES).map(Path::new);
            match blamed.chain([source]).find(is_wide) {
                Some(path) => failure(message, &format!("`{}` is UTF-16; save it as UTF-8", path.display())),
                None => failure(message, &log),
            }
        })?;
        let rule =
            fs::read_to_string(&rule).map_err(|cause| failure("the compiler lists no includes", &cause.to_string()))?;
        Ok(prerequisites(&rule))
    }

    /// The files that a source reads, even if it does not compile. One that is not found is named as it is included.
    pub fn includes(&self, source: &Path, options: &[&OsStr]) -> Vec<PathBuf> {
        let listing = ["-MM", "-MG", "-MT", "x"].map(OsStr::new);
        // After an `#error` it fails, but still lists them.
        let output = self.output(options.iter().copied().chain(listing).chain([source.as_os_str()]));
        prerequisites(&String::from_utf8_lossy(&output.map(|it| it.stdout).unwrap_or_default()))
    }
}

/// An error with the compiler's first complaints.
pub fn failure(message: impl Into<String>, log: &str) -> Error {
    let is_complaint = |line: &&str| ["error", "undefined", "multiple"].iter().any(|word| line.contains(word));
    let has_complaints = log.lines().any(|line| is_complaint(&line));
    let lines = log.lines().filter(|line| is_complaint(line) || !has_complaints).take(SHOWN_LINES);
    lines.fold(Error::new(Code::Build, message), Error::note)
}

/// The files in a rule of `make`.
fn prerequisites(rule: &str) -> Vec<PathBuf> {
    let joined = rule.trim_start_matches("x:").replace("\\\n", " ").replace("\\ ", "\0");
    let unescaped = |word: &str| word.replace('\0', " ").replace("\\#", "#").replace("$$", "$").into();
    joined.split_ascii_whitespace().map(unescaped).collect()
}
