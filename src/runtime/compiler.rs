//! From a file or a text to a kernel.

use std::path::{Path, PathBuf};

use vfjit_frontend::Options;
use vfjit_ir::{Error, Function};

use super::{Engine, Kernel, argument_error};

/// The settings that kernels are compiled with.
///
/// A kernel is named as in C++: `Copy`, `Copy<half>` or `ns::Scale<float, true>`. A file whose name ends in `.vir`
/// holds the text form of the IR, and any other holds Ascend C.
#[derive(Clone, Default)]
pub struct Compiler {
    options: Options,
    engine: Option<Engine>,
}

impl Compiler {
    /// A compiler for the fastest engine on this host that takes the kernel.
    pub fn new() -> Compiler {
        Compiler::default()
    }

    /// Chooses the engine.
    #[must_use]
    pub fn engine(mut self, engine: Engine) -> Compiler {
        self.engine = Some(engine);
        self
    }

    /// Defines a macro, given as `NAME` or `NAME=VALUE`.
    #[must_use]
    pub fn define(mut self, definition: impl Into<String>) -> Compiler {
        self.options.defines.push(definition.into());
        self
    }

    /// Adds a folder in which includes are sought.
    #[must_use]
    pub fn include_dir(mut self, folder: impl Into<PathBuf>) -> Compiler {
        self.options.include_dirs.push(folder.into());
        self
    }

    /// Adds a place where the vendor's open libraries are: a CANN toolkit, a checkout of asc-devkit or opbase, or a
    /// folder that holds those. With none, `$ASCEND_HOME_PATH` is used if it has them.
    #[must_use]
    pub fn cann(mut self, path: impl Into<PathBuf>) -> Compiler {
        self.options.cann.push(path.into());
        self
    }

    /// Includes a file before the source.
    #[must_use]
    pub fn include(mut self, file: impl Into<PathBuf>) -> Compiler {
        self.options.forced_includes.push(file.into());
        self
    }

    /// Gives a bit of the CTRL register (48, 50, 53, 59 or 60) the value that kernels in Ascend C start with.
    #[must_use]
    pub fn ctrl(mut self, bit: u32, is_set: bool) -> Compiler {
        self.options.ctrl.push((bit, is_set));
        self
    }

    /// Says whether the last 8 KiB of UB are kept from a kernel's allocators, as they are by default.
    #[must_use]
    pub fn reserve_ub(mut self, reserves: bool) -> Compiler {
        self.options.no_reserved_ub = !reserves;
        self
    }

    /// Compiles a kernel in a file.
    pub fn compile_file(&self, path: impl AsRef<Path>, kernel: &str) -> Result<Kernel, Error> {
        self.compile(self.read_file(path, kernel)?)
    }

    /// Compiles a kernel in a text, which errors call `name`.
    pub fn compile_text(&self, name: &str, text: &str, kernel: &str) -> Result<Kernel, Error> {
        self.compile(self.read_text(name, text, kernel)?)
    }

    /// The IR of a kernel in a file.
    pub fn read_file(&self, path: impl AsRef<Path>, kernel: &str) -> Result<Function, Error> {
        let path = path.as_ref();
        if !holds_ir(path) {
            return vfjit_frontend::compile_file(path, kernel, &self.options);
        }
        self.read_text(&path.to_string_lossy(), &vfjit_ir::read_text(path)?, kernel)
    }

    /// The IR of a kernel in a text, which errors call `name`.
    pub fn read_text(&self, name: &str, text: &str, kernel: &str) -> Result<Function, Error> {
        if !holds_ir(Path::new(name)) {
            return vfjit_frontend::compile_text(name, text, kernel, &self.options);
        }
        let function = vfjit_ir::parse(name, text)?;
        let [held, wanted] = [&function.name, kernel].map(|name| name.replace(' ', ""));
        if held != wanted && !held.starts_with(&(wanted + "<")) {
            return Err(argument_error(format!("{name} holds `{}`, not `{kernel}`", function.name)));
        }
        Ok(function)
    }

    pub(crate) fn options(&self) -> &Options {
        &self.options
    }

    pub(crate) fn compile(&self, function: Function) -> Result<Kernel, Error> {
        Kernel::new(function, self.engine)
    }
}

/// The text of a file, read as source is: in UTF-8 or UTF-16, with any line ends, and up to the limit on size.
pub fn read_text_file(path: &Path) -> Result<String, Error> {
    Ok(vfjit_ir::plain_text(&path.to_string_lossy(), &vfjit_ir::read_text(path)?)?.into_owned())
}

fn holds_ir(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("vir"))
}
