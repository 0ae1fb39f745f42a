//! `vfjit bench`.

use std::time::{Duration, Instant};

use crate::{Call, Error};
use clap::Args;
use serde_json::json;

use super::options::Invocation;
use super::report::Report;

/// Untimed calls fill the caches for this long, and tell roughly what a call takes.
const WARM_UP: Duration = Duration::from_millis(1);
/// How long the timed calls take, unless their number is given.
const DEFAULT_NS: f64 = 2e8;
/// A batch is at least this long, so that reading the clock does not count.
const MIN_BATCH_NS: f64 = 5e4;
const MAX_BATCHES: u64 = 31;

#[derive(Args)]
pub struct Bench {
    #[command(flatten)]
    invocation: Invocation,
    /// Make exactly this many timed calls [default: as many as fit in 0.2 s]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    iterations: Option<u64>,
}

impl Bench {
    pub fn run(self) -> Result<Report, Error> {
        let start = Instant::now();
        let target = self.invocation.compile()?;
        let compile_ms = start.elapsed().as_secs_f64() * 1e3;
        let (kernel, mut call) = (target.kernel.clone(), self.invocation.bind(target)?);

        let estimate = warm_up(&mut call)?;
        let iterations = self.iterations.unwrap_or((DEFAULT_NS / estimate).ceil() as u64);
        let batches = ((iterations as f64 * estimate / MIN_BATCH_NS) as u64).clamp(1, MAX_BATCHES.min(iterations));
        let calls = |batch| iterations / batches + u64::from(batch < iterations % batches);
        let mut times =
            (0..batches).map(|batch| ns_per_call(&mut call, calls(batch))).collect::<Result<Vec<_>, _>>()?;
        times.sort_by(f64::total_cmp);

        let (name, engine, median) = (&kernel.function().name, kernel.engine().name(), times[times.len() / 2]);
        let object = json!({
            "kernel": name,
            "engine": engine,
            "compile_ms": compile_ms,
            "ns_per_call": median,
            "iterations": iterations,
            "batches": batches,
        });
        let text = format!(
            "{name} on {engine}\n  compile  {compile_ms:.2} ms\n  call     {median:.1} ns (median of {batches} batches, \
             {iterations} calls in all)\n"
        );
        Ok(Report::new(object, text))
    }
}

/// Gives an estimate of a call's time, in nanoseconds.
fn warm_up(call: &mut Call) -> Result<f64, Error> {
    // The first call may have to fault in the pages of large buffers.
    call.run()?;
    let (start, mut calls) = (Instant::now(), 1);
    loop {
        let estimate = ns_per_call(call, calls)?;
        if start.elapsed() >= WARM_UP {
            return Ok(estimate.max(1.0));
        }
        calls *= 2;
    }
}

fn ns_per_call(call: &mut Call, calls: u64) -> Result<f64, Error> {
    let start = Instant::now();
    for _ in 0..calls {
        call.run()?;
    }
    Ok(start.elapsed().as_secs_f64() * 1e9 / calls as f64)
}
