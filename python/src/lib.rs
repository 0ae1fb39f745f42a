//! The Python binding. It turns Python's objects into the library's arguments, and the library's errors into
//! exceptions. All binding, checking and wording is the library's.

mod arguments;
mod batch;
mod compare;
mod dlpack;
mod errors;
mod float_mode;
mod interrupt;
mod kernel;
mod operator;
mod options;
mod trace;
mod view;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;
use vfjit::{Compiler, Engine};

use self::errors::compile_error;
use self::float_mode::in_default_mode;
use self::kernel::Kernel;

/// The keywords that say how source is read.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Reading {
    defines: Vec<String>,
    include_dirs: Vec<PathBuf>,
    includes: Vec<PathBuf>,
    cann: Vec<PathBuf>,
    ctrl: Vec<(u32, bool)>,
    reserve_ub: bool,
}

impl Reading {
    fn compiler(self) -> Compiler {
        let compiler = self.defines.into_iter().fold(Compiler::new().reserve_ub(self.reserve_ub), Compiler::define);
        let compiler = self.include_dirs.into_iter().fold(compiler, Compiler::include_dir);
        let compiler = self.includes.into_iter().fold(compiler, Compiler::include);
        let compiler = self.cann.into_iter().fold(compiler, Compiler::cann);
        self.ctrl.into_iter().fold(compiler, |compiler, (bit, is_set)| compiler.ctrl(bit, is_set))
    }
}

/// The native part of `vfjit.compile`.
#[pyfunction]
fn compile(
    py: Python<'_>,
    path: PathBuf,
    name: &str,
    source: Option<&str>,
    reading: Reading,
    engine: &str,
) -> PyResult<Kernel> {
    let compiler = reading.compiler();
    let read = || match source {
        Some(text) => compiler.read_text(&path.to_string_lossy(), text, name),
        None => compiler.read_file(&path, name),
    };
    let function = py.detach(|| in_default_mode(read));
    Kernel::new(py, function.map_err(|error| compile_error(py, &error))?, engine)
}

/// A kernel from what it was pickled as.
#[pyfunction]
fn restore(py: Python<'_>, ir: &str, sources: Vec<Option<String>>, engine: &str) -> PyResult<Kernel> {
    let mut function =
        in_default_mode(|| vfjit::ir::parse("a pickled kernel", ir)).map_err(|error| compile_error(py, &error))?;
    function.files.values_mut().zip(sources).for_each(|(file, text)| file.text = text.map(Into::into));
    Kernel::new(py, function, engine)
}

/// The engines that this host can run, the slowest first.
#[pyfunction]
fn engines() -> Vec<&'static str> {
    Engine::available().map(Engine::name).collect()
}

/// Runs a command line, and gives its exit status.
#[pyfunction]
fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| in_default_mode(|| vfjit::cli::main(&words)))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Kernel, compare::compare, compile, engines, main, operator::Operator, operator::Plan, restore};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
