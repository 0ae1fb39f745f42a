//! The Python binding. It turns Python's objects into the library's arguments, and the library's errors into
//! exceptions. All binding, checking and wording is the library's.

mod arguments;
mod batch;
mod dlpack;
mod errors;
mod float_mode;
mod interrupt;
mod kernel;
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

/// The native part of `vfjit.compile`.
#[pyfunction]
#[allow(clippy::too_many_arguments, reason = "they are Python's keywords")]
fn compile(
    py: Python<'_>,
    path: PathBuf,
    name: &str,
    source: Option<&str>,
    defines: Vec<String>,
    include_dirs: Vec<PathBuf>,
    includes: Vec<PathBuf>,
    cann: Vec<PathBuf>,
    engine: &str,
    ctrl: Vec<(u32, bool)>,
    reserve_ub: bool,
) -> PyResult<Kernel> {
    let compiler = defines.into_iter().fold(Compiler::new().reserve_ub(reserve_ub), Compiler::define);
    let compiler = include_dirs.into_iter().fold(compiler, Compiler::include_dir);
    let compiler = includes.into_iter().fold(compiler, Compiler::include);
    let compiler = cann.into_iter().fold(compiler, Compiler::cann);
    let compiler = ctrl.into_iter().fold(compiler, |compiler, (bit, is_set)| compiler.ctrl(bit, is_set));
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
    use super::{Kernel, compile, engines, main, restore};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
