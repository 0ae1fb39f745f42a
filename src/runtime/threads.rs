//! Spreads work over host threads.

use std::num::NonZero;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

/// A kernel has as much stack on a worker as it would on the main thread.
const STACK_BYTES: usize = 8 << 20;
const WAIT_PER_POLL: Duration = Duration::from_millis(10);

/// How many threads work by default.
pub fn cores() -> NonZero<usize> {
    // To ask takes longer than a small kernel.
    static CORES: LazyLock<NonZero<usize>> =
        LazyLock::new(|| thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN));
    *CORES
}

/// Works on each state at once: the first on this thread, which then calls `poll` now and then until the others end.
///
/// The system may refuse a thread, so `work` must take its tasks from a common queue.
pub fn on_threads<T: Send>(states: &mut [T], poll: impl Fn(), work: impl Fn(&mut T) + Sync) {
    on_counted_threads(states, |_| {}, poll, work);
}

/// What `work` gives for each item, in their order.
pub(crate) fn map_on_threads<T: Sync, R: Send>(items: &[T], threads: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take = || {
        let index = next.fetch_add(1, Ordering::Relaxed);
        items.get(index).map(|item| (index, work(item)))
    };
    let mut shares = Vec::from_iter((0..threads.clamp(1, items.len().max(1))).map(|_| Vec::new()));
    on_threads(&mut shares, || {}, |share| share.extend(std::iter::from_fn(take)));
    let mut results = Vec::from_iter(shares.into_iter().flatten());
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}

/// As [`on_threads`], and tells `started` how many threads work, before this one joins them.
pub(super) fn on_counted_threads<T: Send>(
    states: &mut [T],
    started: impl FnOnce(usize),
    poll: impl Fn(),
    work: impl Fn(&mut T) + Sync,
) {
    let Some((own, others)) = states.split_first_mut() else { return };
    if others.is_empty() {
        started(1);
        return work(own);
    }
    thread::scope(|scope| {
        let (running, all_ended) = mpsc::channel::<()>();
        let mut count = 1;
        for state in others {
            let (running, work) = (running.clone(), &work);
            let spawned = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                work(state);
                drop(running);
            });
            count += usize::from(spawned.is_ok());
        }
        drop(running);
        started(count);
        work(own);
        while all_ended.recv_timeout(WAIT_PER_POLL) == Err(RecvTimeoutError::Timeout) {
            poll();
        }
    });
}

/// Waits for another thread, and calls `poll` now and then if that takes long. Most waits are shorter than it would take
/// to be woken.
pub(super) fn wait_until(poll: impl Fn(), mut is_over: impl FnMut() -> bool) {
    const SPINS: u64 = 200;
    const YIELDS: u64 = SPINS + 500;
    for tries in (0..).take_while(|_| !is_over()) {
        match tries {
            ..SPINS => std::hint::spin_loop(),
            SPINS..YIELDS => thread::yield_now(),
            _ => {
                thread::sleep(Duration::from_micros((tries - YIELDS + 1).min(100) * 10));
                poll();
            }
        }
    }
}
