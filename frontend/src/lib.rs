//! Reads Ascend C source into the IR of vfjit, with no SDK.
//!
//! The front end is lazy. A file is lexed, preprocessed and skimmed into a [`Unit`]: a table from names to places
//! among its tokens. Compiling a kernel then analyses only what the kernel reaches, and evaluates that:
//! constants are computed, calls are inlined while the kernel is small, structs dissolve, and only run-time work becomes IR.
//!
//! ```
//! let source = "
//!     using namespace AscendC::Reg;
//!     template <typename T>
//!     __simd_vf__ void Copy(__ubuf__ T* dst, __ubuf__ T* src, uint32_t count) {
//!         RegTensor<T> value;
//!         MaskReg live = UpdateMask<T>(count);
//!         LoadAlign(value, src);
//!         StoreAlign(dst, value, live);
//!     }";
//! let function = vfjit_frontend::compile_text("copy.asc", source, "Copy<half>", &Default::default())?;
//! assert_eq!(function.params[2].name, "count");
//! # Ok::<(), vfjit_ir::Error>(())
//! ```
#![forbid(unsafe_code)]

mod api;
mod cxx;
mod lex;
mod limits;
pub mod operator;
mod prelude;
mod preprocess;
pub mod survey;
mod unit;

use std::path::{Path, PathBuf};

use vfjit_ir::{Error, Function};

pub use unit::Unit;

/// What a C compiler takes as `-D`, `-I` and `-include`, and the state that a kernel starts in.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Macros, each as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Where includes are sought, in order.
    pub include_dirs: Vec<PathBuf>,
    /// If given, `#include` finds nothing outside this folder.
    pub include_root: Option<PathBuf>,
    /// Where the vendor's open libraries are: a CANN toolkit, checkouts of asc-devkit and opbase, or a folder of those.
    /// With none, `$ASCEND_HOME_PATH` is used if it has them.
    pub cann: Vec<PathBuf>,
    /// Files that are read before the source.
    pub forced_includes: Vec<PathBuf>,
    /// Bits of the CTRL register, each with the value that it starts with in place of the usual one.
    pub ctrl: Vec<(u32, bool)>,
    /// Whether a kernel may allocate the last 8 KiB of UB too.
    pub no_reserved_ub: bool,
    /// How many ops of the IR a kernel's inlined vector functions may take, if not the usual number.
    pub inline_budget: Option<usize>,
}

/// Compiles one kernel of a file. `kernel` is written as in C++, such as `ns::Scale<float, 4>`.
pub fn compile_file(path: &Path, kernel: &str, options: &Options) -> Result<Function, Error> {
    Unit::from_file(path, options)?.compile(kernel)
}

/// Compiles one kernel of source text. `name` stands for its path, in errors and for the includes beside it.
pub fn compile_text(name: &str, text: &str, kernel: &str, options: &Options) -> Result<Function, Error> {
    Unit::from_text(name, text, options)?.compile(kernel)
}
