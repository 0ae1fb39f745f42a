//! `vfjit.Kernel`.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use vfjit::ir::{Function, ParamKind, Space};
use vfjit::{Call, Checks, Code, Engine, Error, Stop};

use crate::arguments::{Given, Names};
use crate::errors::{call_error, compile_error, tell};
use crate::float_mode::in_default_mode;
use crate::interrupt::detached;
use crate::options::RunOptions;
use crate::{batch, trace};

/// To let go of the interpreter can cost a short call milliseconds, if another thread takes it. So a vector function is
/// first given this many steps without, and is started again if it needs more.
const SHORT_STEPS: u64 = 4096;
/// After a call that took longer, the next is not tried in that way.
const SHORT_TIME: Duration = Duration::from_micros(20);

/// A compiled kernel, made by `vfjit.compile`. Call it with its arguments, by position or by name.
///
/// It writes its output arrays in place. These keywords are options, unless the kernel has a parameter of that name; an
/// option may then be written with a trailing underscore.
///
/// - `blocks`: how many blocks of a `__global__` kernel run; 1 by default.
/// - `threads`: how many host threads run them; one for each core by default.
/// - `cross_check`: also run the interpreter, and compare all memory.
/// - `sanitize`: look for unset values, missing barriers and other mistakes that the card does not report.
/// - `max_steps`: how many rounds the loops of one block may take.
///
/// A fault raises `vfjit.Fault`, and a vector function's arrays are then unchanged. A wrong argument raises
/// `vfjit.ArgumentError`. A kernel can be called from several threads, and can be pickled.
#[pyclass(frozen, module = "vfjit")]
pub struct Kernel {
    kernel: vfjit::Kernel,
    names: Names,
    /// As it was asked for, so that `auto` is chosen anew where a pickle is loaded.
    engine: String,
    /// Calls that no thread is using, each with its UB.
    #[allow(clippy::vec_box, reason = "a call is large, and moves in and out each time")]
    idle: Mutex<Vec<Box<Call>>>,
    was_long: AtomicBool,
}

#[pymethods]
impl Kernel {
    #[pyo3(signature = (*args, **kwargs))]
    fn __call__(&self, args: &Bound<'_, PyTuple>, kwargs: Option<&Bound<'_, PyDict>>) -> PyResult<()> {
        let (py, mut options) = (args.py(), RunOptions::default());
        let mut given = self.given();
        given.take(args, kwargs, &mut options)?;
        let may_be_short =
            !self.kernel.is_whole() && options.checks == Checks::default() && !self.was_long.load(Relaxed);
        if may_be_short {
            let brief = RunOptions { max_steps: options.max_steps.min(SHORT_STEPS), ..options };
            match self.run(&given, &brief, None) {
                Ended { error: Some(error), .. }
                    if error.code == Code::StepLimit && options.max_steps > SHORT_STEPS => {}
                ended => return ended.tell(py),
            }
        }
        let start = Instant::now();
        let ended = detached(py, |stop| self.run(&given, &options, Some(stop)))?;
        self.was_long.store(start.elapsed() > SHORT_TIME, Relaxed);
        ended.tell(py)
    }

    /// Runs a vector function once for each index on a leading axis, on all cores.
    ///
    /// An array of two or more dimensions gives each item a row, and a sequence gives each a scalar. Anything else, and a single row, is
    /// shared by all items, and only read. It takes the options of a call. If any item faults, no array changes, and the
    /// `Fault` is that of the first such item, with its `index`.
    #[pyo3(signature = (*args, **kwargs))]
    fn batch(&self, args: &Bound<'_, PyTuple>, kwargs: Option<&Bound<'_, PyDict>>) -> PyResult<()> {
        let (mut given, mut options) = (Given::new(&self.kernel, &self.names, true), RunOptions::default());
        given.take(args, kwargs, &mut options)?;
        batch::run(args.py(), self, given, &options)
    }

    /// Runs the kernel on the interpreter as a call does, and gives a `vfjit.Trace`. A fault is in that, and not raised.
    ///
    /// Besides `blocks` and `max_steps`, it takes the filters of `vfjit trace`: `line`, `block` and `at`, each one value
    /// or a list; `round`, a dict of loop counters; and `first` and `last`, which count steps and are 20 by default.
    #[pyo3(signature = (*args, **kwargs))]
    fn trace<'py>(
        &self,
        args: &Bound<'py, PyTuple>,
        kwargs: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (mut given, mut options) = (self.given(), trace::TraceOptions::default());
        given.take(args, kwargs, &mut options)?;
        trace::run(args.py(), self, &given, &options)
    }

    /// Its name, as it was asked for.
    #[getter]
    pub fn name(&self) -> &str {
        &self.kernel.function().name
    }

    /// The engine that runs it: `interp`, `cranelift`, `avx2` or `wide`.
    #[getter]
    fn engine(&self) -> &'static str {
        self.kernel.engine().name()
    }

    /// The names of its parameters, and then of the members that it can be given, in the order of positional arguments.
    #[getter]
    fn parameters(&self) -> Vec<&str> {
        self.names.outermost.iter().map(String::as_str).collect()
    }

    /// Its IR, as `vfjit ir` prints it.
    #[getter]
    fn ir(&self) -> String {
        self.kernel.function().to_string()
    }

    fn __repr__(&self) -> String {
        format!("<vfjit.Kernel {}({}) on {}>", self.name(), self.names.outermost.join(", "), self.engine())
    }

    /// A pickle holds the IR, and the source for showing in errors, so it needs no files where it is loaded.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let sources = Vec::from_iter(self.kernel.function().files.values().map(|file| file.text.as_deref()));
        (py.import("vfjit._native")?.getattr("restore")?, (self.ir(), sources, &self.engine)).into_pyobject(py)
    }
}

impl Kernel {
    pub fn new(py: Python<'_>, function: Function, engine: &str) -> PyResult<Kernel> {
        let compiled = py.detach(|| in_default_mode(|| vfjit::Kernel::new(function, engine_named(engine)?)));
        compiled.map(|kernel| Kernel::of(kernel, engine)).map_err(|error| compile_error(py, &error))
    }

    pub fn of(kernel: vfjit::Kernel, engine: &str) -> Kernel {
        let names = Names::new(&kernel.function().params);
        Kernel { kernel, names, engine: engine.to_owned(), idle: Mutex::default(), was_long: AtomicBool::new(false) }
    }

    /// The arguments of one call, so far none.
    pub fn given(&self) -> Given<'_> {
        Given::new(&self.kernel, &self.names, false)
    }

    pub fn uses_gm(&self) -> bool {
        self.kernel
            .function()
            .params
            .iter()
            .any(|param| matches!(param.kind, ParamKind::Pointer { space: Space::Gm, .. }))
    }

    /// Hands `work` a call that no other thread has. It must bind the call before anything else.
    pub fn with_call<T>(&self, stop: Option<&Stop>, work: impl FnOnce(&mut Call) -> T) -> T {
        let idle = || self.idle.lock().expect("nothing panics under the lock");
        let mut call = { idle().pop() }.unwrap_or_else(|| Box::new(self.kernel.unbound()));
        call.set_stop(stop.cloned());
        let result = in_default_mode(|| work(&mut call));
        call.set_stop(None);
        idle().push(call);
        result
    }

    fn run(&self, given: &Given, options: &RunOptions, stop: Option<&Stop>) -> Ended {
        let run = |call: &mut Call| Ended::after(options.run(call).inspect(|()| write_back(call)), call);
        self.with_call(stop, |call| given.with_bound(call, 0, run)).unwrap_or_else(Ended::from)
    }
}

/// `auto` names none.
pub fn engine_named(name: &str) -> Result<Option<Engine>, Error> {
    let unknown = || {
        Error::new(
            Code::Engine,
            format!("`{name}` is not auto, or one of {}", Engine::ALL.map(Engine::name).join(", ")),
        )
    };
    (name != "auto").then(|| Engine::named(name).ok_or_else(unknown)).transpose()
}

pub fn write_back(call: &Call) {
    call.changes().for_each(|(loan, bytes)| loan.overwrite(bytes));
}

/// What a run has to tell.
#[derive(Default)]
pub struct Ended {
    pub error: Option<Error>,
    pub output: Vec<u8>,
    pub findings: Vec<Error>,
}

impl Ended {
    pub fn after(outcome: Result<(), Error>, call: &Call) -> Ended {
        Ended { error: outcome.err(), output: call.output().to_vec(), findings: call.findings().to_vec() }
    }

    pub fn tell(self, py: Python<'_>) -> PyResult<()> {
        tell(py, &self.output, if self.error.is_none() { &self.findings } else { &[] })?;
        self.error.map_or(Ok(()), |error| Err(call_error(py, &error, &self.findings)))
    }
}

impl From<Error> for Ended {
    fn from(error: Error) -> Ended {
        Ended { error: Some(error), ..Ended::default() }
    }
}
