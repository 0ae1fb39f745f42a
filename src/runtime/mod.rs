//! Compiles kernels, binds arguments, runs calls and explains what went wrong. It prints nothing.

mod alignment;
mod argument;
mod array;
mod binding;
mod bulk;
mod call;
mod checks;
mod compare;
mod compiler;
mod engine;
mod explain;
mod fields;
mod findings;
mod flow;
mod kernel;
mod launch;
mod lists;
mod loan;
mod meeting;
mod mismatch;
mod npy;
mod nulls;
mod overlaps;
mod shared;
mod signature;
mod threads;
mod turns;

use vfjit_ir::{Code, Error};

pub use self::argument::{Argument, Arguments};
pub(crate) use self::array::little_endian;
pub use self::array::{Array, Dtype, MAX_GM_BYTES, Native, Pattern};
pub use self::binding::Buffer;
pub(crate) use self::binding::{Binding, generated};
pub use self::call::{Call, DEFAULT_MAX_STEPS};
pub use self::checks::Checks;
pub use self::compare::Tolerance;
pub(crate) use self::compare::{Outcome, disagreement};
pub use self::compiler::{Compiler, read_text_file};
pub use self::engine::Engine;
pub use self::kernel::Kernel;
pub use self::launch::{MAX_BLOCKS, Stop};
pub use self::loan::Loan;
pub use self::meeting::MAX_WAITING_BLOCKS;
pub use self::overlaps::overlap;
pub(crate) use self::signature::Signature;
pub(crate) use self::threads::map_on_threads;
pub use self::threads::{cores, on_threads};

pub(crate) fn argument_error(message: impl Into<String>) -> Error {
    Error::new(Code::Argument, message)
}

/// The error, with the name that is nearest to a misspelt one if any is near.
pub(crate) fn suggesting<'a>(error: Error, misspelt: &str, names: impl Iterator<Item = &'a str>) -> Error {
    let distance = |name: &str| strsim::osa_distance(&name.to_lowercase(), &misspelt.to_lowercase());
    // The distance takes quadratic time.
    let names = names.filter(|name| name.len().max(misspelt.len()) < 200);
    match names.min_by_key(|name| distance(name)).filter(|name| distance(name) <= misspelt.len().div_ceil(3)) {
        Some(name) => error.note(format!("did you mean `{name}`?")),
        None => error,
    }
}
