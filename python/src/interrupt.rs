//! Lets Ctrl-C end a run that has let go of the interpreter.

use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use vfjit::Stop;

/// To attach may mean waiting for other threads, so it is done no more often than this.
const PERIOD: Duration = Duration::from_millis(50);

struct Interrupt {
    /// Python runs signal handlers only on its main thread, which can only be the calling one.
    caller: ThreadId,
    last_check: Mutex<Instant>,
    raised: OnceLock<PyErr>,
}

/// Does `work` while other Python threads run. It must heed its [`Stop`], and what a signal's handler raises is then the
/// result.
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce(&Stop) -> T + Send) -> PyResult<T> {
    let (caller, last_check) = (thread::current().id(), Mutex::new(Instant::now()));
    let interrupt = Arc::new(Interrupt { caller, last_check, raised: OnceLock::new() });
    let asked = interrupt.clone();
    let stop: Stop = Arc::new(move || asked.is_raised());
    let result = py.detach(|| work(&stop));
    interrupt.raised.get().map_or(Ok(result), |raised| Err(raised.clone_ref(py)))
}

impl Interrupt {
    fn is_raised(&self) -> bool {
        if self.raised.get().is_none() && thread::current().id() == self.caller {
            let mut last_check = self.last_check.lock().expect("only the caller takes the lock");
            if last_check.elapsed() >= PERIOD {
                if let Err(raised) = Python::attach(|py| py.check_signals()) {
                    self.raised.get_or_init(|| raised);
                }
                *last_check = Instant::now();
            }
        }
        self.raised.get().is_some()
    }
}
