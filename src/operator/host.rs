//! Runs an operator's host program. It is a child process, so that its crash or its hang is only an error here.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use serde_json::Value;
use vfjit_ir::{Code, Error};

/// How long the constructors of the definitions may take.
const DESCRIBE_LIMIT: Duration = Duration::from_secs(20);
/// How much of the end of the log is shown.
const LOG_BYTES: u64 = 4000;
const LOG_LINES: usize = 8;
/// The program's exit status when the tiling says no, and when it needs what the shipped headers lack.
const REFUSED: i32 = 10;
const UNSUPPORTED: i32 = 11;

pub struct Host {
    program: PathBuf,
}

/// What became of a run. One that was ended has no status.
struct Outcome {
    status: Option<ExitStatus>,
    reply: Vec<u8>,
    log: String,
}

impl Host {
    pub fn new(program: PathBuf) -> Host {
        Host { program }
    }

    pub fn describe(&self) -> Result<Value, Error> {
        self.ask("describe", "", DESCRIBE_LIMIT, "the operator's definition")
    }

    pub fn tile(&self, request: &str, limit: Duration) -> Result<Value, Error> {
        self.ask("tile", request, limit, "the operator's tiling")
    }

    fn ask(&self, verb: &str, request: &str, limit: Duration, who: &str) -> Result<Value, Error> {
        let cannot_run = |cause| Error::new(Code::Build, format!("cannot run {}: {cause}", self.program.display()));
        let Outcome { status, reply, log } = self.run(verb, request, limit).map_err(cannot_run)?;
        let (code, what) = match (status, status.and_then(|status| status.code())) {
            (_, Some(0)) if let Ok(reply) = serde_json::from_slice(&reply) => return Ok(reply),
            (_, Some(REFUSED)) => (Code::Tiling, "refuses these arguments".to_owned()),
            (_, Some(UNSUPPORTED)) => (Code::Unsupported, "needs something that is not modelled".to_owned()),
            (Some(status), Some(_)) => (Code::Tiling, format!("ends its process with no answer ({status})")),
            (Some(status), None) => (Code::Tiling, format!("crashes ({status})")),
            (None, _) => (Code::Tiling, format!("does not end within {} s", limit.as_secs_f64())),
        };
        let lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = lines[lines.len().saturating_sub(LOG_LINES)..].iter();
        Err(last.fold(Error::new(code, format!("{who} {what}")), |error, line| error.note(*line)))
    }

    /// Files stand for the pipes, so that neither side can wait for the other to read.
    fn run(&self, verb: &str, request: &str, limit: Duration) -> io::Result<Outcome> {
        let [mut input, mut reply, mut log] = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
        input.write_all(request.as_bytes())?;
        input.rewind()?;
        let mut command = Command::new(&self.program);
        let mut child = command.arg(verb).stdin(input).stdout(reply.try_clone()?).stderr(log.try_clone()?).spawn()?;
        let status = wait(&mut child, limit)?;
        let log = String::from_utf8_lossy(&tail(&mut log, LOG_BYTES)?).into_owned();
        Ok(Outcome { status, reply: tail(&mut reply, u64::MAX)?, log })
    }
}

fn wait(child: &mut Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    while start.elapsed() < limit {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep((start.elapsed() / 16).clamp(Duration::from_micros(50), Duration::from_millis(50)));
    }
    child.kill()?;
    child.wait().map(|_| None)
}

fn tail(file: &mut File, most: u64) -> io::Result<Vec<u8>> {
    let (length, mut bytes) = (file.seek(SeekFrom::End(0))?, Vec::new());
    file.seek(SeekFrom::Start(length.saturating_sub(most)))?;
    file.read_to_end(&mut bytes).map(|_| bytes)
}
