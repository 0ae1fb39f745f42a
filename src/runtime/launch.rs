//! Runs the blocks of a whole kernel on host threads.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread;

use vfjit_ir::{Fault, Host, Ub};

use super::shared::{ReadAhead, SharedBytes, publish_writes};
use super::{Binding, Outcome};

/// The most blocks in a launch.
pub const MAX_BLOCKS: u32 = 65535;
/// More threads than any host has cores would only cost a UB each.
const MAX_WORKERS: usize = 1024;
/// What a launch prints past this many bytes is dropped.
const MAX_OUTPUT_BYTES: usize = 16 << 20;
/// A block has as much stack on a worker as it would on the main thread.
const STACK_BYTES: usize = 8 << 20;

/// Runs one block on its UB, with the arguments' values.
pub(super) trait Runner: FnMut(&mut Ub, &dyn Host, &[i64]) -> Outcome {}

impl<F: FnMut(&mut Ub, &dyn Host, &[i64]) -> Outcome> Runner for F {}

/// How blocks are run.
#[derive(Clone, Debug)]
pub(super) struct Launch {
    pub blocks: u32,
    pub threads: usize,
    /// Counts the blocks that finish.
    pub progress: Option<Arc<AtomicU64>>,
    /// One for each thread, kept between runs.
    ubs: Vec<Ub>,
}

/// What a launch leaves besides memory.
#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    /// The lowest block that faulted.
    pub fault: Option<(u32, Box<Fault>)>,
    /// What the blocks up to that one printed, in order.
    pub output: Vec<u8>,
    /// For each GM buffer, the span of all writes to it.
    pub written: Vec<Option<Range<usize>>>,
}

impl Launch {
    pub fn new() -> Launch {
        let threads = thread::available_parallelism().map_or(1, NonZero::get);
        Launch { blocks: 1, threads, progress: None, ubs: Vec::new() }
    }

    pub fn workers(&self) -> usize {
        self.threads.min(self.blocks as usize).min(MAX_WORKERS)
    }

    /// Each thread makes itself a runner, and gives it the blocks that it takes.
    pub fn run<R: Runner>(&mut self, binding: &mut Binding, runner: impl Fn() -> R + Sync) -> Record {
        let (workers, has_ub_buffers) = (self.workers(), binding.has_ub_buffers());
        let gm: Vec<_> = binding.gm.iter_mut().map(|bytes| SharedBytes::new(bytes)).collect();
        let job = Job {
            values: &binding.values,
            gm: &gm,
            blocks: self.blocks,
            progress: self.progress.as_deref(),
            next: AtomicU32::new(0),
            end: AtomicU32::new(self.blocks),
            harvest: Mutex::new(Harvest { written: vec![None; gm.len()], ..Harvest::default() }),
        };
        if has_ub_buffers {
            // There is one block, and its results in UB must stay.
            job.work(runner(), &mut binding.ub, None);
        } else {
            self.ubs.resize_with(workers, Ub::new);
            let (own, others) = self.ubs.split_first_mut().expect("there is a block and a thread");
            let work = |ub: &mut Ub| job.work(runner(), ub, Some(&binding.ub));
            thread::scope(|scope| {
                for ub in others {
                    // If the system refuses a thread, the others take its blocks.
                    let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || work(ub));
                }
                work(own);
            });
        }
        job.harvest.into_inner().expect(NO_PANIC).into_record()
    }
}

pub(super) const NO_PANIC: &str = "no thread panics while it holds the lock";

/// What the threads of one launch share.
struct Job<'a> {
    values: &'a [i64],
    gm: &'a [SharedBytes<'a>],
    blocks: u32,
    progress: Option<&'a AtomicU64>,
    /// Blocks start in order, so every block below a faulting one runs.
    next: AtomicU32,
    /// No block from this one on need start.
    end: AtomicU32,
    harvest: Mutex<Harvest>,
}

impl Job<'_> {
    /// Runs blocks until none is left, each on a copy of `fresh` if that is given.
    fn work(&self, mut runner: impl Runner, ub: &mut Ub, fresh: Option<&Ub>) {
        let (written, ahead) = (RefCell::new(vec![None; self.gm.len()]), RefCell::default());
        let indices = std::iter::repeat_with(|| self.next.fetch_add(1, Relaxed));
        for index in indices.take_while(|&index| index < self.end.load(Relaxed)) {
            if let Some(fresh) = fresh {
                ub.clone_from(fresh);
            }
            let block = Block { job: self, index, output: RefCell::default(), written: &written, ahead: &ahead };
            let fault = runner(ub, &block, self.values).err();
            if fault.is_some() {
                self.end.fetch_min(index, Relaxed);
            }
            let output = block.output.into_inner();
            if fault.is_some() || !output.is_empty() {
                self.harvest.lock().expect(NO_PANIC).add(index, fault, output);
            }
            if let Some(progress) = self.progress {
                progress.fetch_add(1, Relaxed);
            }
        }
        publish_writes();
        for (all, own) in self.harvest.lock().expect(NO_PANIC).written.iter_mut().zip(written.into_inner()) {
            own.into_iter().for_each(|own| widen(all, own));
        }
    }
}

/// A [`Record`] in the making, which blocks add to in any order.
#[derive(Default)]
struct Harvest {
    faults: BTreeMap<u32, Box<Fault>>,
    outputs: BTreeMap<u32, Vec<u8>>,
    output_bytes: usize,
    written: Vec<Option<Range<usize>>>,
}

impl Harvest {
    fn add(&mut self, block: u32, fault: Option<Box<Fault>>, output: Vec<u8>) {
        self.faults.extend(fault.map(|fault| (block, fault)));
        self.output_bytes += output.len();
        self.outputs.insert(block, output);
        while let Some(last) = self.outputs.last_entry()
            && self.output_bytes - last.get().len() > MAX_OUTPUT_BYTES
        {
            self.output_bytes -= last.remove().len();
        }
    }

    fn into_record(mut self) -> Record {
        let fault = self.faults.pop_first();
        let last = fault.as_ref().map_or(u32::MAX, |(block, _)| *block);
        let mut output: Vec<u8> = self.outputs.range(..=last).flat_map(|(_, text)| text).copied().collect();
        if output.len() > MAX_OUTPUT_BYTES {
            output.truncate(MAX_OUTPUT_BYTES);
            output.extend(format!("\n[output past {} MiB is dropped]\n", MAX_OUTPUT_BYTES >> 20).bytes());
        }
        Record { fault, output, written: self.written }
    }
}

fn widen(span: &mut Option<Range<usize>>, more: Range<usize>) {
    let known = span.take().unwrap_or(more.clone());
    *span = Some(known.start.min(more.start)..known.end.max(more.end));
}

struct Block<'a> {
    job: &'a Job<'a>,
    index: u32,
    output: RefCell<Vec<u8>>,
    written: &'a RefCell<Vec<Option<Range<usize>>>>,
    ahead: &'a RefCell<ReadAhead>,
}

impl Host for Block<'_> {
    fn block(&self) -> (i64, i64) {
        (self.index.into(), self.job.blocks.into())
    }

    fn size(&self, buffer: usize) -> Option<usize> {
        self.job.gm.get(buffer).map(SharedBytes::len)
    }

    fn read(&self, buffer: usize, offset: usize, into: &mut [u8]) {
        self.job.gm[buffer].read(offset, into, &mut self.ahead.borrow_mut());
    }

    fn write(&self, buffer: usize, offset: usize, from: &[u8]) {
        self.job.gm[buffer].write(offset, from, &mut self.ahead.borrow_mut());
        if !from.is_empty() {
            widen(&mut self.written.borrow_mut()[buffer], offset..offset + from.len());
        }
    }

    fn print(&self, text: &[u8]) {
        let mut output = self.output.borrow_mut();
        if output.len() <= MAX_OUTPUT_BYTES {
            output.extend(text);
        }
    }
}
