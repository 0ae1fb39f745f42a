//! Runs the blocks of a whole kernel on host threads.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use vfjit_ir::{Fault, FaultKind, Global, Host, Ub};

use super::meeting::{Meeting, Member};
use super::shared::{ReadAhead, SharedBytes, publish_writes};
use super::threads::wait_until;
use super::turns::{Seen, Turns};
use super::{Binding, DEFAULT_MAX_STEPS, Engine, Outcome, Signature, cores, on_threads};

/// The most blocks in a launch.
pub const MAX_BLOCKS: u32 = 65535;
/// More threads than any host has cores would only cost a UB each.
const MAX_WORKERS: usize = 1024;
/// What a launch prints past this many bytes is dropped.
const MAX_OUTPUT_BYTES: usize = 16 << 20;
/// A [`Stop`] is asked once in so many bulk moves and waits.
const MOVES_PER_POLL: u32 = 32;
/// A block may copy and fill this many bytes for each step, so that a runaway loop of large copies also ends in seconds.
const MOVED_BYTES_PER_STEP: u64 = 1024;
/// A shorter row takes as long as one of this size.
pub(super) const LEAST_ROW_BYTES: u64 = 256;

/// Says whether a run is to end early. Each of its threads asks now and then, the calling one until the end.
pub type Stop = Arc<dyn Fn() -> bool + Send + Sync>;

/// Runs one block on its UB, with the arguments' values and so many steps.
pub(super) trait Runner: FnMut(&mut Ub, &dyn Host, &[i64], u64) -> Outcome {}

impl<F: FnMut(&mut Ub, &dyn Host, &[i64], u64) -> Outcome> Runner for F {}

/// How blocks are run.
#[derive(Clone)]
pub(super) struct Launch {
    pub blocks: u32,
    pub threads: usize,
    pub max_steps: u64,
    /// How many bytes a block may copy and fill.
    pub max_moved: u64,
    pub stop: Option<Stop>,
    /// Counts the blocks that finish.
    pub progress: Option<Arc<AtomicU64>>,
    waits: bool,
    has_atomics: bool,
    /// One for each [runner](Launch::runners), kept between runs.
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
    pub fn new(&Signature { waits, has_atomics, .. }: &Signature) -> Launch {
        let (max_steps, max_moved) = (DEFAULT_MAX_STEPS, DEFAULT_MAX_STEPS * MOVED_BYTES_PER_STEP);
        Launch {
            blocks: 1,
            threads: cores().get(),
            max_steps,
            max_moved,
            stop: None,
            progress: None,
            waits,
            has_atomics,
            ubs: Vec::new(),
        }
    }

    /// A low limit on rounds is no reason to refuse a few large copies.
    pub fn set_max_steps(&mut self, max_steps: u64) {
        self.max_steps = max_steps;
        self.max_moved = max_steps.max(DEFAULT_MAX_STEPS).saturating_mul(MOVED_BYTES_PER_STEP);
    }

    pub fn workers(&self) -> usize {
        self.threads.min(self.blocks as usize).min(MAX_WORKERS)
    }

    /// How many blocks may be under way at once.
    pub fn runners(&self) -> usize {
        if self.waits { self.blocks as usize } else { self.workers() }
    }

    /// Each thread makes itself a runner on `engine`, and gives it the blocks that it takes. Blocks that may wait have one
    /// each.
    pub fn run<R: Runner>(&mut self, binding: &mut Binding, engine: Engine, runner: impl Fn() -> R + Sync) -> Record {
        if self.blocks == 0 {
            return Harvest { written: vec![None; binding.gm.len()], ..Harvest::default() }.into_record();
        }
        let (workers, runners, has_ub_buffers) = (self.workers(), self.runners(), binding.has_ub_buffers());
        let gm: Vec<_> = binding.gm.iter_mut().map(SharedBytes::new).collect();
        // A JIT checks a nest at every access if it has too few steps for all of it, so its portions are large.
        let portion = if engine == Engine::Interp { 1 << 10 } else { 1 << 24 };
        let job = Job {
            values: &binding.values,
            gm: &gm,
            blocks: self.blocks,
            max_steps: self.max_steps,
            max_moved: self.max_moved,
            portion: if self.stop.is_some() { portion } else { u64::MAX },
            stop: self.stop.as_ref(),
            progress: self.progress.as_deref(),
            next: AtomicU32::new(0),
            end: AtomicU32::new(self.blocks),
            turns: Turns::new(if self.has_atomics { self.blocks } else { 0 }),
            has_panicked: AtomicBool::new(false),
            harvest: Mutex::new(Harvest { written: vec![None; gm.len()], ..Harvest::default() }),
        };
        let (ubs, prepare): (_, fn(&mut Ub)) = if has_ub_buffers {
            // There is one block, and its results in UB must stay.
            (std::slice::from_mut(&mut binding.ub), |_| {})
        } else {
            self.ubs.resize_with(runners, Ub::new);
            (&mut self.ubs[..], Ub::wipe)
        };
        if self.waits {
            job.meet(workers, runner, ubs, prepare);
        } else {
            on_threads(ubs, || job.poll(), |ub| job.work(runner(), ub, prepare));
        }
        job.harvest.into_inner().expect(NO_PANIC).into_record()
    }
}

impl fmt::Debug for Launch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Launch").field("blocks", &self.blocks).field("threads", &self.threads).finish_non_exhaustive()
    }
}

pub(super) const NO_PANIC: &str = "no thread panics while it holds the lock";

/// What the threads of one launch share.
pub(super) struct Job<'a> {
    values: &'a [i64],
    gm: &'a [SharedBytes<'a>],
    blocks: u32,
    max_steps: u64,
    max_moved: u64,
    /// How many steps a block is given at a time.
    portion: u64,
    stop: Option<&'a Stop>,
    progress: Option<&'a AtomicU64>,
    /// Blocks start in order, so every block below a faulting one runs.
    next: AtomicU32,
    /// No block from this one on need start or go on.
    end: AtomicU32,
    pub turns: Turns,
    has_panicked: AtomicBool,
    harvest: Mutex<Harvest>,
}

pub(super) struct PanicAlarm<'a>(&'a AtomicBool);

impl Drop for PanicAlarm<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.store(true, Relaxed);
        }
    }
}

impl Job<'_> {
    /// Runs blocks that never wait, until none is left.
    fn work(&self, mut runner: impl Runner, ub: &mut Ub, prepare: impl Fn(&mut Ub)) {
        let (mut block, _alarm) = (Block::new(self, None), self.panic_alarm());
        let indices = std::iter::repeat_with(|| self.next.fetch_add(1, Relaxed));
        for index in indices.take_while(|&index| index < self.end.load(Relaxed)) {
            prepare(ub);
            block.run(index, &mut runner, ub);
            self.turns.pass(index, 0);
            if index + 1 < self.blocks {
                self.poll();
            }
        }
        block.finish();
    }

    /// Runs blocks that wait for one another, each on one of the UBs.
    fn meet<R: Runner>(&self, workers: usize, runner: impl Fn() -> R + Sync, ubs: &mut [Ub], prepare: fn(&mut Ub)) {
        let unused = Mutex::new(ubs.iter_mut());
        Meeting::hold(self, self.blocks, workers, |index, member| {
            if index < self.end.load(Relaxed) {
                let ub = unused.lock().expect(NO_PANIC).next().expect("each block has one");
                prepare(ub);
                let mut block = Block::new(self, Some(member));
                block.run(index, &mut runner(), ub);
                block.finish();
            }
        });
    }

    /// Whether the caller has stopped the run, or a block has faulted.
    pub fn is_cut_short(&self) -> bool {
        self.end.load(Relaxed) < self.blocks
    }

    /// Waits for another thread of the launch.
    pub fn wait_until(&self, is_over: impl FnMut() -> bool) {
        let poll = || {
            assert!(!self.has_panicked.load(Relaxed), "another thread of the launch has panicked");
            self.poll();
        };
        wait_until(poll, is_over);
    }

    /// While this lives, a panic of this thread ends the others' waits.
    pub fn panic_alarm(&self) -> PanicAlarm<'_> {
        PanicAlarm(&self.has_panicked)
    }

    /// Ends all blocks if the caller wants that.
    pub fn poll(&self) {
        if self.stop.is_some_and(|stop| stop()) && self.end.swap(0, Relaxed) == self.blocks {
            // Between two blocks, none would report it.
            let fault = Fault { kind: FaultKind::Stopped, position: None, counters: Vec::new(), calls: Vec::new() };
            self.harvest.lock().expect(NO_PANIC).faults.insert(self.blocks - 1, Box::new(fault));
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

/// The block that a thread is running, and what the thread keeps from one to the next.
struct Block<'a> {
    job: &'a Job<'a>,
    index: u32,
    /// Those that it has not been given yet.
    steps: Cell<u64>,
    moves: Cell<u32>,
    /// The bytes that it has copied and filled.
    moved: Cell<u64>,
    output: RefCell<Vec<u8>>,
    buffers: Vec<Global<'a>>,
    ahead: RefCell<ReadAhead>,
    /// If blocks may wait.
    member: Option<Member<'a>>,
    turns_seen: RefCell<Seen>,
}

impl<'a> Block<'a> {
    fn new(job: &'a Job<'a>, member: Option<Member<'a>>) -> Block<'a> {
        Block {
            job,
            index: 0,
            steps: Cell::new(0),
            moves: Cell::new(0),
            moved: Cell::new(0),
            output: RefCell::default(),
            buffers: job.gm.iter().map(SharedBytes::global).collect(),
            ahead: RefCell::default(),
            member,
            turns_seen: RefCell::default(),
        }
    }

    /// Runs the block with this index to its end, and hands in its fault and its output.
    fn run(&mut self, index: u32, runner: &mut impl Runner, ub: &mut Ub) {
        let (job, first) = (self.job, self.job.max_steps.min(self.job.portion));
        (self.index, self.steps, self.moved) = (index, Cell::new(job.max_steps - first), Cell::new(0));
        // A block that waits is also stopped by a higher block's fault, which is the one to report.
        let is_own = |kind| self.member.is_none() || kind != FaultKind::Stopped;
        let fault = runner(ub, self, job.values, first).err().filter(|fault| is_own(fault.kind));
        if fault.is_some() {
            job.end.fetch_min(index, Relaxed);
        }
        let output = self.output.take();
        if fault.is_some() || !output.is_empty() {
            job.harvest.lock().expect(NO_PANIC).add(index, fault, output);
        }
        if let Some(progress) = job.progress {
            progress.fetch_add(1, Relaxed);
        }
    }

    /// Hands in what it has written.
    fn finish(self) {
        publish_writes();
        for (all, own) in self.job.harvest.lock().expect(NO_PANIC).written.iter_mut().zip(&self.buffers) {
            own.written().into_iter().for_each(|own| widen(all, own));
        }
    }

    /// Counts a move or a wait, and says whether to go on.
    fn tick(&self) -> Result<(), FaultKind> {
        self.moves.update(|moves| (moves + 1) % MOVES_PER_POLL);
        if self.moves.get() == 0 {
            self.job.poll();
        }
        if self.is_needless() { Err(FaultKind::Stopped) } else { Ok(()) }
    }

    /// Whether the caller has stopped the run, or a lower block has faulted.
    fn is_needless(&self) -> bool {
        self.index >= self.job.end.load(Relaxed)
    }
}

impl Host for Block<'_> {
    fn block(&self) -> (i64, i64) {
        (self.index.into(), self.job.blocks.into())
    }

    fn buffers(&self) -> &[Global<'_>] {
        &self.buffers
    }

    fn read(&self, buffer: usize, offset: usize, into: &mut [u8]) {
        self.job.gm[buffer].read(offset, into, &mut self.ahead.borrow_mut());
    }

    fn write(&self, buffer: usize, offset: usize, from: &[u8]) {
        self.job.gm[buffer].write(offset, from, &mut self.ahead.borrow_mut());
    }

    fn more_steps(&self) -> Result<NonZero<u64>, FaultKind> {
        let portion = NonZero::new(self.steps.get().min(self.job.portion)).ok_or(FaultKind::StepLimit)?;
        self.steps.update(|steps| steps - portion.get());
        self.job.poll();
        if self.is_needless() { Err(FaultKind::Stopped) } else { Ok(portion) }
    }

    fn admit_move(&self, rows: u64, bytes: u64) -> Result<(), FaultKind> {
        // It is charged afterwards, so that a move of a wild size is reported as that.
        if self.moved.get() >= self.job.max_moved {
            return Err(FaultKind::MoveLimit);
        }
        self.moved.update(|moved| moved.saturating_add(rows.saturating_mul(bytes.max(LEAST_ROW_BYTES))));
        self.tick()
    }

    fn signal(&self, flag: usize, group_size: u32) {
        self.member.inspect(|member| member.signal(flag, group_size));
    }

    fn wait(&self, flag: usize) -> Result<(), FaultKind> {
        self.member.expect("the blocks of a kernel that waits meet").wait(flag)?;
        self.tick()
    }

    fn pause(&self, is_stuck: bool) -> Result<(), FaultKind> {
        self.member.expect("the blocks of a kernel that pauses meet").pause(is_stuck)?;
        self.tick()
    }

    fn phase(&self) -> u64 {
        self.member.map_or(0, Member::phase)
    }

    fn take_turn(&self) -> Result<(), FaultKind> {
        let (phase, seen) = (self.phase(), &mut *self.turns_seen.borrow_mut());
        self.job.wait_until(|| self.job.turns.has_come(self.index, phase, seen) || self.is_needless());
        if self.is_needless() { Err(FaultKind::Stopped) } else { Ok(()) }
    }

    fn print(&self, text: &[u8]) {
        let mut output = self.output.borrow_mut();
        if output.len() <= MAX_OUTPUT_BYTES {
            output.extend(text);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Arguments, Array, Code, Compiler, Engine};

    #[test]
    fn each_block_may_move_only_so_much() {
        let copy_rows = "DataCopy(ub, gm, {4, 1, 0, 0})";
        for transfer in ["DataCopy(ub, gm, 256)", "DataCopy(ub, ub[256], 256)", "Duplicate(ub, 1, 256)", copy_rows] {
            let source = format!(
                "using namespace AscendC; __global__ void K(__gm__ int* x, int rounds) {{
                    GlobalTensor<int> gm; gm.SetGlobalBuffer(x); LocalTensor<int> ub(TPosition::VECIN, 0, 512);
                    for (int i = 0; i < rounds; ++i) {transfer};
                }}"
            );
            for engine in Engine::available() {
                let kernel = Compiler::new().engine(engine).compile_text("k.asc", &source, "K").unwrap();
                let mut call = kernel.bind(Arguments::new().with("x", Array::of(&[0; 256])).with("rounds", 5)).unwrap();
                call.set_blocks(8).unwrap();
                call.launch.max_moved = 5 << 10;
                call.run().unwrap();
                call.set_scalar("rounds", i32::MAX).unwrap();
                let error = call.run().unwrap_err();
                assert_eq!((error.code, error.place.unwrap().line), (Code::StepLimit, 3));
                assert!(error.notes.iter().any(|note| note.ends_with("i = 5")), "{transfer}: {:?}", error.notes);
            }
        }
    }
}
