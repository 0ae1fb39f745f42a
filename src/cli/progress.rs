//! Shows how far a long run has come.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

/// A run that is shorter than this shows nothing.
const TICK: Duration = Duration::from_millis(250);

/// Does `work`, which counts `done` up to `blocks`, with a bar if standard error is a terminal.
pub fn watching<T>(done: &AtomicU64, blocks: u64, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    std::thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{spinner} {wide_bar} {pos}/{len} blocks, {elapsed}");
            let bar = ProgressBar::new(blocks).with_style(style.expect("it is a template"));
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                bar.set_position(done.load(Ordering::Relaxed));
                bar.tick();
            }
            bar.finish_and_clear();
        });
        work()
    })
}
