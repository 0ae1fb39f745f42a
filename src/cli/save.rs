//! Writes files so that none is left half written, and none changes unless all could be written.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use std::sync::{Arc, Mutex, PoisonError};

use crate::{Code, Error};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;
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
    if files.is_empty() {
        return Ok(());
    }
    let (mut staged, temporaries) = (Vec::new(), removed_on_signal());
    for (path, bytes) in files {
        staged.push((
            stage(path, bytes, &temporaries).map_err(|cause| cannot_write(path.display(), cause))?,
            path,
            bytes,
        ));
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

/// Fails if two files would be saved as one, or one over a source of the kernel.
pub fn refuse_clashes<'a>(
    paths: impl Iterator<Item = &'a Path>,
    sources: impl Iterator<Item = &'a Path>,
) -> Result<(), Error> {
    let mut taken: Vec<_> = sources.flat_map(destination).map(|source| (source, "the kernel's source")).collect();
    // A device such as `/dev/null` takes any number.
    for path in paths.filter(|path| path.is_file() || !path.exists()) {
        let Ok(destination) = destination(path) else { continue };
        // Neither a header that holds no code nor an operator's host code is among the sources.
        let kept = match path.extension().and_then(|extension| extension.to_str()).filter(|_| path.exists()) {
            Some("h" | "hpp") => Some("a header"),
            Some("cpp" | "cc") => Some("a C++ source"),
            _ => None,
        };
        if let Some(what) = taken.iter().find(|taken| taken.0 == destination).map(|taken| taken.1).or(kept) {
            return Err(Error::new(Code::Argument, format!("saving to {} would overwrite {what}", path.display())));
        }
        taken.push((destination, "another buffer that is saved there"));
    }
    Ok(())
}

/// The file that a path leads to through any symbolic links, whether or not it exists.
fn destination(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| {
        let path = std::path::absolute(path)?;
        let folder = path.parent().and_then(|folder| fs::canonicalize(folder).ok());
        Ok(folder.zip(path.file_name()).map_or_else(|| path.clone(), |(folder, name)| folder.join(name)))
    })
}

/// A list of files that are removed if the process is interrupted.
fn removed_on_signal() -> Arc<Mutex<Vec<PathBuf>>> {
    let files = Arc::<Mutex<Vec<PathBuf>>>::default();
    if let Ok(mut signals) = Signals::new([SIGINT, SIGTERM]) {
        let files = files.clone();
        std::thread::spawn(move || {
            for signal in signals.forever() {
                let files = files.lock().unwrap_or_else(PoisonError::into_inner);
                files.iter().for_each(|file| drop(fs::remove_file(file)));
                drop(emulate_default_handler(signal));
            }
        });
    }
    files
}

fn stage(path: &Path, bytes: &[&[u8]], temporaries: &Mutex<Vec<PathBuf>>) -> io::Result<Staged> {
    let permissions = match File::options().write(true).open(path) {
        Ok(existing) if !existing.metadata()?.is_file() => return Ok(Staged::Stream(existing)),
        Ok(existing) => Some(existing.metadata()?.permissions()),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
        Err(cause) => return Err(cause),
    };
    let destination = destination(path)?;
    let folder = destination.parent().unwrap_or(&destination);
    let mut temporary = tempfile::Builder::new().make_in(folder, |path| {
        let mut listed = temporaries.lock().unwrap_or_else(PoisonError::into_inner);
        File::create_new(path).inspect(|_| listed.push(path.to_owned()))
    })?;
    bytes.iter().try_for_each(|piece| temporary.write_all(piece))?;
    permissions.map_or(Ok(()), |permissions| temporary.as_file().set_permissions(permissions))?;
    Ok(Staged::Beside(temporary, destination))
}
