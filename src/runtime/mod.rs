//! Compiles kernels, binds arguments, runs calls and explains what went wrong. It prints nothing.

mod argument;
mod array;
mod binding;
mod call;
mod compare;
mod compiler;
mod explain;
mod kernel;
mod npy;

use vfjit_ir::{Code, Error};

pub use self::argument::{Argument, Arguments};
pub use self::array::{Array, Dtype, Native, Pattern};
pub(crate) use self::binding::Binding;
pub use self::binding::Buffer;
pub use self::call::{Call, DEFAULT_MAX_STEPS};
pub use self::compare::Tolerance;
pub(crate) use self::compare::{Outcome, disagreement};
pub use self::compiler::Compiler;
pub use self::kernel::{Engine, Kernel};

fn argument_error(message: impl Into<String>) -> Error {
    Error::new(Code::Argument, message)
}

/// The error, with the name that is nearest to a misspelt one if any is near.
fn suggesting<'a>(error: Error, misspelt: &str, names: impl Iterator<Item = &'a str>) -> Error {
    let distance = |name: &str| strsim::osa_distance(&name.to_lowercase(), &misspelt.to_lowercase());
    match names.min_by_key(|name| distance(name)).filter(|name| distance(name) <= misspelt.len().div_ceil(3)) {
        Some(name) => error.note(format!("did you mean `{name}`?")),
        None => error,
    }
}

/// A file's bytes. One that has more than `limit` is refused without being read to its end.
fn read_file(path: &std::path::Path, limit: usize, why: &str) -> Result<Vec<u8>, Error> {
    use std::io::Read;
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| argument_error(format!("cannot read {}: {cause}", path.display())))?;
    if bytes.len() > limit {
        return Err(Error::new(Code::Limit, format!("{} is larger than {why}", path.display())));
    }
    Ok(bytes)
}
