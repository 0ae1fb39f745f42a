//! Runs blocks that wait for one another. Each is a coroutine, which stays on one thread.
//!
//! The launch goes in phases. In each, every block that can runs on to its next wait or its end. Then the threads meet,
//! and the last to come works out which waits are over. So which block runs in which phase, and whether there is a
//! deadlock, does not depend on timing.
#![allow(unsafe_code, reason = "the coroutines borrow the launch")]

use std::ops::Range;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, MutexGuard, OnceLock};

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use rustc_hash::FxHashMap;
use vfjit_ir::{FLAGS, FaultKind};

use super::launch::{Job, NO_PANIC};
use super::shared::publish_writes;
use super::threads::on_counted_threads;

/// The most blocks in a launch whose blocks wait. Each holds 300 KiB and several mappings, of which Linux gives 65530.
pub const MAX_WAITING_BLOCKS: u32 = 4096;

/// A coroutine's own stack only carries it to one that `stacker` knows.
const ENTRY_STACK_BYTES: usize = 32 << 10;
/// No engine recurses, and compiled code that needs more gets it from `stacker`.
const STACK_BYTES: usize = 512 << 10;

/// Whether a block may go on.
type Verdict = Result<(), FaultKind>;

/// What the threads share.
pub(super) struct Meeting<'a> {
    job: &'a Job<'a>,
    seats: Vec<Mutex<Seat>>,
    phase: AtomicU64,
    /// How many threads have finished the phase.
    arrived: AtomicUsize,
    /// Whether a block has done more in this phase than poll in vain.
    has_moved: AtomicBool,
    is_over: AtomicBool,
}

/// What the others know of a block.
struct Seat {
    state: State,
    /// How often it has set each flag.
    signals: Vec<(Channel, u64)>,
    /// How many waits for each flag it has come through.
    taken: [u64; FLAGS],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Ready(Verdict),
    Waits { flag: usize },
    Paused { is_stuck: bool },
    Ended,
}

/// A flag of a group of blocks.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Channel {
    flag: usize,
    group: Range<u32>,
}

/// A running block's way to the others.
#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    meeting: &'a Meeting<'a>,
    index: u32,
    yielder: &'a Yielder<Verdict, State>,
}

impl Member<'_> {
    pub fn signal(self, flag: usize, group_size: u32) {
        let first = self.index - self.index % group_size;
        let channel = Channel { flag, group: first..(first + group_size).min(self.meeting.seats.len() as u32) };
        let signals = &mut self.meeting.seat(self.index).signals;
        match signals.iter_mut().find(|signal| signal.0 == channel) {
            Some((_, count)) => *count += 1,
            None => signals.push((channel, 1)),
        }
    }

    pub fn wait(self, flag: usize) -> Verdict {
        self.yielder.suspend(State::Waits { flag })
    }

    pub fn pause(self, is_stuck: bool) -> Verdict {
        self.yielder.suspend(State::Paused { is_stuck })
    }

    pub fn phase(self) -> u64 {
        self.meeting.phase.load(Relaxed)
    }
}

impl<'a> Meeting<'a> {
    /// Has `run` run each block, given its index.
    pub fn hold(job: &'a Job<'a>, blocks: u32, workers: usize, run: impl Fn(u32, Member<'_>) + Sync) {
        let seat = |_| Mutex::new(Seat { state: State::Ready(Ok(())), signals: Vec::new(), taken: [0; FLAGS] });
        let meeting = Meeting {
            job,
            seats: (0..blocks).map(seat).collect(),
            phase: AtomicU64::new(0),
            arrived: AtomicUsize::new(0),
            has_moved: AtomicBool::new(false),
            is_over: AtomicBool::new(false),
        };
        let (threads, ranks) = (OnceLock::new(), AtomicUsize::new(0));
        // `stacker` keeps the end of the current stack for each thread, and coroutines that end in any order leave that
        // wrong. It is put right when this outer stack is left.
        let work = |(): &mut ()| {
            stacker::grow(STACK_BYTES, || meeting.work(ranks.fetch_add(1, Relaxed), *threads.wait(), &run));
        };
        on_counted_threads(&mut vec![(); workers], |count| _ = threads.set(count), || job.poll(), work);
    }

    fn seat(&self, block: u32) -> MutexGuard<'_, Seat> {
        self.seats[block as usize].lock().expect(NO_PANIC)
    }

    /// Runs one thread's share of the blocks, in rising order in each phase.
    fn work(&self, rank: usize, threads: usize, run: &impl Fn(u32, Member<'_>)) {
        let _alarm = self.job.panic_alarm();
        let start = |index| {
            let stack = DefaultStack::new(ENTRY_STACK_BYTES).expect("the host has room for a small stack");
            // An engine asks `stacker` for room before its first wait, while the end of this stack is the one on record.
            let body = move |yielder: &Yielder<Verdict, State>, _| {
                stacker::grow(STACK_BYTES, || run(index, Member { meeting: self, index, yielder }));
            };
            // SAFETY: the coroutine is a local of this function, so it is dropped while `self` and `run` still live.
            (index, unsafe { Coroutine::with_stack_unchecked(stack, body) })
        };
        let mut own: Vec<_> = (rank as u32..self.seats.len() as u32).step_by(threads).map(start).collect();
        // Every block runs to its end, if need be with a fault, since nothing can unwind through compiled code.
        for phase in (0..).take_while(|_| !self.is_over.load(Relaxed)) {
            let mut has_moved = false;
            for (index, coroutine) in &mut own {
                let state = self.seat(*index).state;
                if let State::Ready(verdict) = state {
                    let state = match coroutine.resume(verdict) {
                        CoroutineResult::Yield(state) => state,
                        CoroutineResult::Return(()) => State::Ended,
                    };
                    self.seat(*index).state = state;
                    has_moved |= state != (State::Paused { is_stuck: true });
                }
                self.job.turns.pass(*index, phase);
            }
            // Once in a phase, as the other threads spin on this cache line.
            self.has_moved.fetch_or(has_moved, Relaxed);
            publish_writes();
            if self.arrived.fetch_add(1, AcqRel) + 1 == threads {
                self.arrived.store(0, Relaxed);
                self.is_over.store(!self.settle(), Relaxed);
                self.phase.store(phase + 1, Release);
            } else {
                self.job.wait_until(|| self.phase.load(Acquire) > phase);
            }
        }
    }

    /// Ends the waits that can end, or else all of them with a fault. Gives whether any block was waiting.
    fn settle(&self) -> bool {
        let mut seats: Vec<_> = (0..self.seats.len() as u32).map(|block| self.seat(block)).collect();
        let waiting = seats.iter().enumerate().filter_map(|(block, seat)| match seat.state {
            State::Waits { flag } => Some((block, flag)),
            _ => None,
        });
        let waiting: Vec<_> = waiting.collect();
        let mut completions = FxHashMap::default();
        let mut is_released = |&&(block, flag): &&(usize, usize)| {
            let completed =
                |channel: &Channel| *completions.entry(channel.clone()).or_insert_with(|| slowest(&seats, channel).0);
            seats[block].channels(flag).map(completed).sum::<u64>() > seats[block].taken[flag]
        };
        let released: Vec<_> = waiting.iter().filter(&mut is_released).collect();
        let paused: Vec<_> = (0..seats.len()).filter(|&at| matches!(seats[at].state, State::Paused { .. })).collect();
        let may_poll_on = self.has_moved.swap(false, Relaxed) && !paused.is_empty();
        let held = || waiting.iter().map(|&(block, _)| block).chain(paused.iter().copied());
        let stop_all = |seats: &mut [MutexGuard<'_, Seat>]| {
            held().for_each(|block| seats[block].state = State::Ready(Err(FaultKind::Stopped)));
        };
        if self.job.is_cut_short() {
            stop_all(&mut seats);
        } else if may_poll_on || !released.is_empty() {
            released.iter().for_each(|&&(block, flag)| seats[block].taken[flag] += 1);
            for block in released.iter().map(|wait| wait.0).chain(paused.iter().copied()) {
                seats[block].state = State::Ready(Ok(()));
            }
        } else if let Some(&lowest) = paused.first() {
            stop_all(&mut seats);
            seats[lowest].state = State::Ready(Err(FaultKind::Starved));
        } else if let Some(&(lowest, flag)) = waiting.first() {
            let absent = seats[lowest].channels(flag).last().map_or(lowest as u32, |it| slowest(&seats, it).1);
            let has_ended = seats[absent as usize].state == State::Ended;
            stop_all(&mut seats);
            seats[lowest].state = State::Ready(Err(FaultKind::Deadlock { absent, has_ended }));
        }
        held().next().is_some()
    }
}

impl Seat {
    fn channels(&self, flag: usize) -> impl Iterator<Item = &Channel> {
        self.signals.iter().map(|(channel, _)| channel).filter(move |channel| channel.flag == flag)
    }
}

/// How often the whole group has set the flag, and the first block that has set it no more often.
fn slowest(seats: &[MutexGuard<'_, Seat>], channel: &Channel) -> (u64, u32) {
    let count = |seat: &Seat| seat.signals.iter().find(|signal| signal.0 == *channel).map_or(0, |signal| signal.1);
    channel.group.clone().map(|block| (count(&seats[block as usize]), block)).min().expect("a group has a block")
}
