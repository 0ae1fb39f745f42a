//! Spreads work over host threads.

use std::num::NonZero;
use std::sync::LazyLock;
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
    let Some((own, others)) = states.split_first_mut() else { return };
    if others.is_empty() {
        return work(own);
    }
    thread::scope(|scope| {
        let (running, all_ended) = mpsc::channel::<()>();
        for state in others {
            let (running, work) = (running.clone(), &work);
            let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                work(state);
                drop(running);
            });
        }
        drop(running);
        work(own);
        while all_ended.recv_timeout(WAIT_PER_POLL) == Err(RecvTimeoutError::Timeout) {
            poll();
        }
    });
}
