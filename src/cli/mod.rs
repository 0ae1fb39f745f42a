//! The command line: the only code that prints, or knows JSON. It is in the library so that the Python package
//! can offer the same command, and the same words.

mod args_file;
mod bench;
mod check;
mod fuzz;
mod operator;
mod options;
mod progress;
mod report;
mod run;
mod save;
mod trace;

use std::ffi::OsString;

use crate::{Code, Engine, Error};
use clap::{Args, Parser, Subcommand};
use serde_json::json;

use self::options::{EngineChoice, Source};
use self::report::Report;
pub use self::report::{error_object, render};
pub use self::trace::{origin_object, step_object};

/// Runs Ascend C vector functions on this computer, with no SDK and no card.
#[derive(Parser)]
#[command(name = "vfjit", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object on standard output
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
// To build the options of every command takes longer than to read a small kernel.
#[command(defer = true)]
enum Command {
    /// Run a kernel, or an operator from its folder
    Run(run::Run),
    /// Run an operator's own tests, with the Python package
    #[command(disable_help_flag = true)]
    Test {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        words: Vec<OsString>,
    },
    /// Show what an operator's tiling decides for a call
    Tiling(Source),
    /// Show each step of a run: its addresses, active lanes and values
    Trace(trace::Trace),
    /// Time a kernel
    Bench(bench::Bench),
    /// Find every vector function and entry under some paths, and say whether it compiles
    Check(check::Check),
    /// Print a kernel's IR
    Ir(Source),
    /// Print a kernel's host code
    Asm(Asm),
    /// Compare the JIT with the interpreter on random kernels
    Fuzz(fuzz::Fuzz),
}

#[derive(Args)]
struct Asm {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    engine: EngineChoice,
    /// Compile for another host, such as aarch64-unknown-linux-gnu
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
}

/// Runs a command line, which starts with the program's name, and gives its exit status.
pub fn main(words: &[OsString]) -> u8 {
    match Cli::try_parse_from(words) {
        Ok(Cli { command, json }) => command.run(json).unwrap_or_else(Report::failure).print(json),
        Err(usage) => {
            let text = usage.to_string();
            let Some(message) = text.strip_prefix("error: ") else { usage.exit() };
            let json = words.iter().any(|word| word == "--json");
            let mut paragraphs =
                message.split("\n\n").map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
            let error = Error::new(Code::Argument, paragraphs.next().unwrap_or_default());
            Report::failure(paragraphs.fold(error, Error::note)).print(json)
        }
    }
}

impl Command {
    fn run(self, as_json: bool) -> Result<Report, Error> {
        match self {
            Command::Run(run) => run.run(),
            Command::Test { .. } => Err(Error::new(Code::Argument, "`vfjit test` comes with the Python package")
                .note("an operator's goldens are Python. Run `pip install .` in vfjit's source, and use its `vfjit`")),
            Command::Tiling(source) => source.launch().map(|launch| operator::report(&launch)),
            Command::Trace(trace) => trace.run(as_json),
            Command::Bench(bench) => bench.run(),
            Command::Check(check) => check.run(),
            Command::Fuzz(fuzz) => fuzz.run(),
            Command::Ir(source) => {
                let text = source.read()?.to_string();
                Ok(Report::new(json!({ "ir": text }), text))
            }
            Command::Asm(Asm { source, engine, target }) => {
                let default = if target.is_some() { Engine::Cranelift } else { Engine::fastest() };
                let engine = engine.chosen().unwrap_or(default);
                let text = engine.assembly(&source.read()?, target.as_deref())?;
                Ok(Report::new(json!({ "engine": engine.name(), "asm": text }), text))
            }
        }
    }
}
