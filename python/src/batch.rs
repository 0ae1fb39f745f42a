//! Runs a vector function over a leading axis, on all cores.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pyo3::prelude::*;
use vfjit::{Call, Loan, Stop, on_threads, overlap};

use crate::arguments::{Given, Value};
use crate::errors::argument_error;
use crate::interrupt::detached;
use crate::kernel::{Ended, Kernel};
use crate::options::RunOptions;
use crate::view::View;

/// A thread takes about this many runs of items, so that all end at much the same time.
const RUNS_PER_THREAD: usize = 16;

/// What one thread's items came to. Nothing is written back until every item has run.
#[derive(Default)]
struct Share {
    /// The items that have something to tell.
    ended: Vec<(usize, Ended)>,
    /// The new contents of each loan follow one another in `bytes`.
    loans: Vec<Loan>,
    bytes: Vec<u8>,
}

struct Job<'a, 'k> {
    given: &'a Given<'k>,
    options: &'a RunOptions,
    run_length: usize,
    next: AtomicUsize,
    /// No item from this one on need run.
    end: AtomicUsize,
}

pub fn run(py: Python<'_>, kernel: &Kernel, mut given: Given, options: &RunOptions) -> PyResult<()> {
    if kernel.uses_gm() {
        return Err(argument_error(
            py,
            format!("`{}` is a whole kernel, so it runs in blocks and not in a batch", kernel.name()),
        ));
    }
    let count = prepare(&mut given).map_err(|message| argument_error(py, message))?;
    let threads = options.threads().get().min(vfjit::cores().get()).min(count);
    let run_length = count.div_ceil(RUNS_PER_THREAD * threads.max(1));
    let job = Job { given: &given, options, run_length, next: AtomicUsize::new(0), end: AtomicUsize::new(count) };
    let mut ended = detached(py, |stop| {
        let mut shares = Vec::from_iter(std::iter::repeat_with(Share::default).take(threads));
        let work = |share: &mut Share| *share = kernel.with_call(Some(stop), |call| job.work(call, stop));
        on_threads(&mut shares, || _ = stop(), work);
        if job.end.load(Relaxed) == count && !stop() {
            shares.iter().for_each(Share::write_back);
        }
        shares.iter_mut().flat_map(|share| share.ended.drain(..)).collect::<Vec<_>>()
    })?;
    ended.sort_by_key(|(index, _)| *index);
    for (index, mut ended) in ended {
        ended.error = ended.error.map(|error| error.note(format!("in item {index} of the batch")));
        ended.tell(py).map_err(|error| error.value(py).setattr("index", index).err().unwrap_or(error))?;
    }
    Ok(())
}

/// Gives the number of items, and keeps them from writing what they share.
fn prepare(given: &mut Given) -> Result<usize, String> {
    let count = count(given)?;
    let mut views = Vec::from_iter(given.values.iter_mut().filter_map(|(_, value)| match value {
        Value::Array(view) => Some(view),
        _ => None,
    }));
    for view in &mut views {
        if view.axes.len() > 1 && view.axes[0].0 != count {
            view.axes[0] = (count, 0);
        }
        if view.axes.len() < 2 || view.row(0).contiguous_bytes().is_some() && rows_meet(view, view) {
            view.refusal = Some("is shared by the items of the batch");
        }
    }
    // Each item writes back whole rows, so one would undo another's stores.
    views.retain(|view| view.refusal.is_none() && view.row(0).contiguous_bytes().is_some());
    let meets = Vec::from_iter(views.iter().map(|view| views.iter().any(|other| rows_meet(view, other))));
    for (view, _) in views.iter_mut().zip(meets).filter(|&(_, meets)| meets) {
        view.refusal = Some("overlaps another argument's rows for other items of the batch");
    }
    Ok(count)
}

/// The length of the leading axis. An array with only one row gives that to every item.
fn count(given: &Given) -> Result<usize, String> {
    let mut lengths = Vec::from_iter(given.values.iter().filter_map(|(name, value)| match value {
        Value::Each(scalars) => Some((name, scalars.len(), false)),
        Value::Array(view) if view.axes.len() > 1 => Some((name, view.axes[0].0, view.axes[0].0 == 1)),
        _ => None,
    }));
    lengths.sort_by_key(|&(.., is_shared)| is_shared);
    let &(first, count, _) =
        lengths.first().ok_or("a batch needs an array of two or more dimensions, or a sequence of scalars")?;
    match lengths.iter().find(|&&(_, length, is_shared)| length != count && !is_shared) {
        Some((name, length, _)) => Err(format!("`{first}` has {count} items for the batch, and `{name}` has {length}")),
        None => Ok(count),
    }
}

/// Whether one item's row of `a` may overlap another item's row of `b`.
fn rows_meet(a: &View, b: &View) -> bool {
    let ((count, stride), (whole, other)) = (a.axes[0], (a.addresses(), b.addresses()));
    let (row, other_row) = (a.row(0).addresses(), b.row(0).addresses());
    let together = row.end.max(other_row.end) - row.start.min(other_row.start);
    let keep_in_step = stride == b.axes[0].1 && together <= stride.unsigned_abs();
    count > 1 && overlap(&whole, &other) && !keep_in_step
}

impl Job<'_, '_> {
    fn work(&self, call: &mut Call, stop: &Stop) -> Share {
        let mut share = Share::default();
        let starts = std::iter::repeat_with(|| self.next.fetch_add(self.run_length, Relaxed));
        let indices = starts.flat_map(|start| start..start + self.run_length.max(1));
        for index in indices.take_while(|&index| index < self.end.load(Relaxed) && !stop()) {
            let ended = self.given.with_bound(call, index, |call| {
                let outcome = self.options.run(call);
                for (loan, bytes) in call.changes() {
                    share.loans.push(loan.clone());
                    share.bytes.extend_from_slice(bytes);
                }
                Ended::after(outcome, call)
            });
            let ended = ended.unwrap_or_else(Ended::from);
            if ended.error.is_some() {
                self.end.fetch_min(index, Relaxed);
            }
            if ended.error.is_some() || !ended.findings.is_empty() || !ended.output.is_empty() {
                share.ended.push((index, ended));
            }
        }
        share
    }
}

impl Share {
    fn write_back(&self) {
        let mut bytes = &self.bytes[..];
        for loan in &self.loans {
            loan.overwrite(bytes.split_off(..loan.as_ref().len()).expect("each loan's bytes are there"));
        }
    }
}
