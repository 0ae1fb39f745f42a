//! Compiles kernels, binds arguments, runs calls and explains what went wrong. It prints nothing.

mod alignment;
mod argument;
mod array;
mod binding;
mod call;
mod checks;
mod compare;
mod compiler;
mod explain;
mod findings;
mod kernel;
mod launch;
mod loan;
mod mismatch;
mod npy;
mod shared;
mod signature;
mod threads;

use vfjit_ir::{Code, Error};

pub use self::argument::{Argument, Arguments};
pub(crate) use self::array::little_endian;
pub use self::array::{Array, Dtype, MAX_GM_BYTES, Native, Pattern};
pub(crate) use self::binding::Binding;
pub use self::binding::Buffer;
pub use self::call::{Call, DEFAULT_MAX_STEPS};
pub use self::checks::Checks;
pub use self::compare::Tolerance;
pub(crate) use self::compare::{Outcome, disagreement};
pub use self::compiler::Compiler;
pub use self::kernel::{Engine, Kernel};
pub use self::launch::{MAX_BLOCKS, Stop};
pub use self::loan::Loan;
pub(crate) use self::signature::Signature;
pub use self::threads::{cores, on_threads};

const MAX_STREAM_BYTES: usize = 1 << 30;

pub(crate) fn argument_error(message: impl Into<String>) -> Error {
    Error::new(Code::Argument, message)
}

/// The error, with the name that is nearest to a misspelt one if any is near.
fn suggesting<'a>(error: Error, misspelt: &str, names: impl Iterator<Item = &'a str>) -> Error {
    let distance = |name: &str| strsim::osa_distance(&name.to_lowercase(), &misspelt.to_lowercase());
    // The distance takes quadratic time.
    let names = names.filter(|name| name.len().max(misspelt.len()) < 200);
    match names.min_by_key(|name| distance(name)).filter(|name| distance(name) <= misspelt.len().div_ceil(3)) {
        Some(name) => error.note(format!("did you mean `{name}`?")),
        None => error,
    }
}

/// A file's bytes. One that has more than `limit` is refused without being read to its end.
fn read_file(path: &std::path::Path, limit: usize, why: &str) -> Result<Vec<u8>, Error> {
    use std::io::Read;
    let cannot_read = |cause| argument_error(format!("cannot read {}: {cause}", path.display()));
    let too_large = |why| Error::new(Code::Limit, format!("{} is larger than {why}", path.display()));
    let file = std::fs::File::open(path).map_err(cannot_read)?;
    let size = file.metadata().map_err(cannot_read)?.len();
    if size > limit as u64 {
        return Err(too_large(why));
    }
    // A pipe or a device tells no size, and may never end.
    let (limit, why) = match size {
        0 if limit > MAX_STREAM_BYTES => (MAX_STREAM_BYTES, "1 GiB, the most that is read from a pipe or a device"),
        _ => (limit, why),
    };
    let mut bytes = allocate(size as usize, &path.display().to_string())?;
    file.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(cannot_read)?;
    if bytes.len() > limit { Err(too_large(why)) } else { Ok(bytes) }
}

/// An empty vector with room for `size` bytes, unless the host refuses them.
fn allocate(size: usize, what: &str) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let refused = |_| Error::new(Code::Limit, format!("{what} needs {size} bytes, which this host cannot give"));
    bytes.try_reserve_exact(size).map_err(refused)?;
    shared::prefer_huge_pages(&mut bytes);
    Ok(bytes)
}
