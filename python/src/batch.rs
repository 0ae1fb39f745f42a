//! Runs a vector function over a leading axis, on all cores.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;
use vfjit::{Call, Loan, Stop};

use crate::arguments::{Given, Value};
use crate::errors::argument_error;
use crate::interrupt::detached;
use crate::kernel::{Ended, Kernel};
use crate::options::RunOptions;

/// How often the calling thread looks for Ctrl-C while it waits.
const WAIT_PER_POLL: Duration = Duration::from_millis(10);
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
    if kernel.is_whole() {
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
        let mut shares = on_threads(threads, stop, || kernel.with_call(Some(stop), |call| job.work(call, stop)));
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
    let mut leading: Option<(&str, usize)> = None;
    for (name, value) in &mut given.values {
        let length = match value {
            Value::Plain(_) => continue,
            Value::Each(scalars) => scalars.len(),
            Value::Array(view) => {
                let is_apart = |&(count, stride): &(usize, isize)| {
                    count <= 1 || view.row(0).contiguous_bytes().is_none_or(|size| size <= stride.unsigned_abs())
                };
                let axis = view.axes.first().copied().filter(|_| view.axes.len() > 1);
                if !axis.as_ref().is_some_and(is_apart) {
                    view.refusal = Some("is shared by the items of the batch");
                }
                let Some((count, _)) = axis else { continue };
                count
            }
        };
        let (first, count) = *leading.get_or_insert((name, length));
        if count != length {
            return Err(format!("`{first}` has {count} items for the batch, and `{name}` has {length}"));
        }
    }
    Ok(leading.ok_or("a batch needs an array of two or more dimensions, or a sequence of scalars")?.1)
}

/// What `work` gives on each of some threads, of which the calling one is the first.
fn on_threads(threads: usize, stop: &Stop, work: impl Fn() -> Share + Sync) -> Vec<Share> {
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for _ in 1..threads {
            let (sender, work) = (sender.clone(), &work);
            // If the system refuses a thread, the others take its items.
            let _ = thread::Builder::new().spawn_scoped(scope, move || sender.send(work()));
        }
        drop(sender);
        let mut shares = vec![work()];
        loop {
            match receiver.recv_timeout(WAIT_PER_POLL) {
                Ok(share) => shares.push(share),
                Err(RecvTimeoutError::Timeout) => _ = stop(),
                Err(RecvTimeoutError::Disconnected) => return shares,
            }
        }
    })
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
            if ended.error.is_some() || !ended.findings.is_empty() {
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
