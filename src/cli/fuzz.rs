//! `vfjit fuzz`.

use std::num::NonZero;
use std::path::Path;

use crate::fuzz::{Difference, Summary, campaign};
use crate::{Code, Engine, Error};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Map, Value, json};

use super::options::EngineChoice;
use super::report::Report;
use super::save::save_all;

/// More ops than this would bury the summary. The JSON report has them all.
const MAX_MISSED_SHOWN: usize = 20;

#[derive(Args)]
#[command(mut_arg("engine", |arg| arg.help("The JIT to test; auto is every one on this host")))]
pub struct Fuzz {
    /// Picks the kernels
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many kernels there are, in all shards together
    #[arg(long, value_name = "N", default_value_t = 1000)]
    cases: u64,
    /// Run only every Nth case, from case I on; I is from 0 to N-1
    #[arg(long, value_name = "I/N", default_value = "0/1", value_parser = shard)]
    shard: (u64, usize),
    #[command(flatten)]
    engine: EngineChoice,
    /// Host threads [default: all]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
}

fn shard(text: &str) -> Result<(u64, usize), &'static str> {
    let numbers = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    numbers.filter(|&(index, count)| index < count as u64).ok_or("it must be I/N, with I from 0 to N-1")
}

impl Fuzz {
    pub fn run(self) -> Result<Report, Error> {
        let is_chosen =
            |engine: &Engine| *engine != Engine::Interp && self.engine.chosen().is_none_or(|chosen| chosen == *engine);
        let engines: Vec<Engine> = Engine::available().filter(is_chosen).collect();
        if engines.is_empty() {
            return Err(Error::new(Code::Engine, "the fuzzer needs a JIT that this host can run"));
        }
        let cases = (self.shard.0..self.cases).step_by(self.shard.1);
        let threads = self.threads.unwrap_or_else(crate::cores).get();
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} cases, {eta} left").expect("it is a template");
        let progress = ProgressBar::new(cases.size_hint().0 as u64).with_style(style);
        let summary = campaign(self.seed, cases, &engines, threads, || progress.inc(1));
        progress.finish_and_clear();
        let error = summary.difference.as_ref().map(|difference| self.save(difference));
        Ok(self.report(&summary, &engines).with_error(error))
    }

    fn report(&self, summary: &Summary, engines: &[Engine]) -> Report {
        let Summary { cases, cases_with_calls, faulted_cases, runs, .. } = *summary;
        let engines: Vec<&str> = engines.iter().map(|engine| engine.name()).collect();
        let missed: Vec<String> =
            summary.ops.iter().filter(|(_, count)| **count == 0).map(|(op, _)| op.to_string()).collect();
        let faults: String = summary.faults.iter().map(|(code, count)| format!(", {count} {code}")).collect();
        let text = format!(
            "seed {}, {} against interp\n  cases  {cases}, of which {cases_with_calls} have calls and {faulted_cases} faulted\n  \
             runs   {runs}: {} sound{faults}\n  \
             ops    {} of {} covered{}\n{}",
            self.seed,
            engines.join(" and "),
            runs - summary.faults.values().sum::<u64>(),
            summary.ops.len() - missed.len(),
            summary.ops.len(),
            if (1..=MAX_MISSED_SHOWN).contains(&missed.len()) {
                format!("; not {}", missed.join(", "))
            } else {
                String::new()
            },
            if summary.difference.is_none() { "no difference\n" } else { "" },
        );
        let object = json!({
            "seed": self.seed,
            "engines": engines,
            "cases": cases,
            "with_calls": cases_with_calls,
            "faulted": faulted_cases,
            "runs": runs,
            "faults": counts(&summary.faults),
            "ops": counts(&summary.ops),
            "differences": u64::from(summary.difference.is_some()),
        });
        Report::new(object, text)
    }

    /// Saves the kernel in the current folder, and gives the error that tells of it.
    fn save(&self, difference: &Difference) -> Error {
        let Difference { case, engine, description, function, arguments, file, max_steps } = difference;
        let path = format!("fuzz-{}-{case}.vir", self.seed);
        let (name, arguments) = (&function.name, arguments.join(" "));
        let replay =
            format!("vfjit run {path} {name} {arguments} --max-steps {max_steps} --engine {engine} --cross-check");
        let text = format!("// {replay}\n{function}");
        let error = Error::new(Code::Mismatch, format!("case {case}: {description}"));
        match save_all(&[(Path::new(&path), [text.as_bytes()]), (Path::new(&file.0), [&file.1])]) {
            Ok(()) => error.note(format!("the shrunk kernel is in {path}")).note(format!("replay it with: {replay}")),
            Err(unsaved) => error.note(unsaved.message).note(text),
        }
    }
}

fn counts<'a, K: ToString + 'a>(counts: impl IntoIterator<Item = (&'a K, &'a u64)>) -> Map<String, Value> {
    counts.into_iter().map(|(key, &count)| (key.to_string(), count.into())).collect()
}
