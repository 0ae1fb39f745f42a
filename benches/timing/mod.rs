//! How the benchmarks start, and take times.
#![allow(dead_code, reason = "each benchmark uses a part")]

use std::error::Error;
use std::process::ExitCode;
use std::time::Instant;

/// A batch is long enough that reading the clock does not count, and short enough that most are not interrupted.
const BATCH_NS: f64 = 2e5;

/// Runs a benchmark with the filter on its command line, and prints its error.
pub fn run_filtered(run: fn(&str) -> Result<(), Box<dyn Error>>) -> ExitCode {
    // Cargo adds `--bench`.
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    match run(&filter) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

/// Something to time. The loop over a batch is compiled with the call, so a call pays for no dispatch.
pub struct Contender<'a>(Box<dyn FnMut(usize) + 'a>);

impl<'a> Contender<'a> {
    pub fn new(mut call: impl FnMut() + 'a) -> Contender<'a> {
        Contender(Box::new(move |calls| (0..calls).for_each(|_| call())))
    }

    /// Runs a kernel that is known not to fault.
    pub fn kernel(mut call: vfjit::Call) -> Contender<'a> {
        Contender::new(move || call.run().expect("it ran before"))
    }

    fn ns_per_call(&mut self, calls: usize) -> f64 {
        let start = Instant::now();
        (self.0)(calls);
        start.elapsed().as_nanos() as f64 / calls as f64
    }
}

/// Each contender's time for a call in nanoseconds, from its best batch. They take turns, so that a slow spell of the
/// host falls on all alike.
pub fn race(contenders: &mut [Contender]) -> Vec<f64> {
    best_of(100, contenders)
}

/// The same from fewer batches, for a table of very many rows.
pub fn race_briefly(contenders: &mut [Contender]) -> Vec<f64> {
    best_of(15, contenders)
}

fn best_of(batches: usize, contenders: &mut [Contender]) -> Vec<f64> {
    let mut best: Vec<f64> = contenders.iter_mut().map(|contender| contender.ns_per_call(8)).collect();
    for _ in 0..batches {
        for (contender, best) in contenders.iter_mut().zip(&mut best) {
            // The last contender has pushed this one's memory out of the cache.
            contender.ns_per_call(1);
            *best = best.min(contender.ns_per_call((BATCH_NS / best.max(1.0)).ceil() as usize));
        }
    }
    best
}
