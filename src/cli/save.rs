//! Writes files so that none is left half written, and none changes unless all could be written.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::Error;
use tempfile::NamedTempFile;

use super::options::cannot_write;

enum Staged {
    /// Written beside its destination, to be renamed over it.
    Beside(NamedTempFile, PathBuf),
    /// A device or a pipe, which is open and must not be replaced.
    Stream(File),
}

/// Each file is a path, and the pieces of its contents.
pub fn save_all<const PIECES: usize>(files: &[(&Path, [&[u8]; PIECES])]) -> Result<(), Error> {
    let mut staged = Vec::new();
    for (path, bytes) in files {
        staged.push((stage(path, bytes).map_err(|cause| cannot_write(path.display(), cause))?, path, bytes));
    }
    // Streams go first, since writing to one may still fail.
    staged.sort_by_key(|(staged, ..)| matches!(staged, Staged::Beside(..)));
    staged.into_iter().try_for_each(|(staged, path, bytes)| {
        let written = match staged {
            Staged::Beside(temporary, destination) => temporary.persist(destination).map(drop).map_err(io::Error::from),
            Staged::Stream(mut stream) => bytes.iter().try_for_each(|piece| stream.write_all(piece)),
        };
        written.map_err(|cause| cannot_write(path.display(), cause))
    })
}

fn stage(path: &Path, bytes: &[&[u8]]) -> io::Result<Staged> {
    let permissions = match File::options().write(true).open(path) {
        Ok(existing) if !existing.metadata()?.is_file() => return Ok(Staged::Stream(existing)),
        Ok(existing) => Some(existing.metadata()?.permissions()),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
        Err(cause) => return Err(cause),
    };
    // Through a symbolic link, the file that it names is the one to replace.
    let destination = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = destination.parent().unwrap_or(&destination);
    let mut temporary = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    bytes.iter().try_for_each(|piece| temporary.write_all(piece))?;
    permissions.map_or(Ok(()), |permissions| temporary.as_file().set_permissions(permissions))?;
    Ok(Staged::Beside(temporary, destination))
}
