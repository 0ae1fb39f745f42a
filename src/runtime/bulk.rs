//! The memory of large arrays, and the files that fill it. Too much is an error, and never an abort.

use std::io::Read;
use std::path::Path;

use vfjit_ir::{Code, Error};

use super::{argument_error, shared};

const MAX_STREAM_BYTES: usize = 1 << 30;

/// A file's bytes. One that has more than `limit` is refused without being read to its end.
pub(super) fn read_file(path: &Path, limit: usize, why: &str) -> Result<Vec<u8>, Error> {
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
pub(super) fn allocate(size: usize, what: &str) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let refused = |_| Error::new(Code::Limit, format!("{what} needs {size} bytes, which this host cannot give"));
    bytes.try_reserve_exact(size).map_err(refused)?;
    shared::prefer_huge_pages(&mut bytes);
    Ok(bytes)
}
