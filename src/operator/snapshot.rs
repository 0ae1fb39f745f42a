//! Notices an edit of an operator that is open. Its kernels are compiled as calls need them, and a kernel of the new
//! text may not read the data of the old tiling alike.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use vfjit_frontend::operator::entries_within;
use vfjit_ir::Error;

use super::build::hash;
use crate::runtime::argument_error;

const EXTENSIONS: &[&str] = &["asc", "cc", "cpp", "h", "hpp", "inc"];
/// How many folders deep it looks.
const DEPTH: usize = 5;

/// The hash of each source in an operator's folder.
pub struct Snapshot {
    folder: PathBuf,
    hashes: BTreeMap<PathBuf, String>,
}

impl Snapshot {
    pub fn of(folder: &Path) -> Snapshot {
        let files = ["op_host", "op_kernel"].iter().flat_map(|part| sources(&folder.join(part)));
        let hashes = files.filter_map(|path| std::fs::read(&path).ok().map(|bytes| (path, hash(&bytes)))).collect();
        Snapshot { folder: folder.to_owned(), hashes }
    }

    /// Fails if one of them has changed since, or is gone.
    pub fn check(&self) -> Result<(), Error> {
        let now = Snapshot::of(&self.folder).hashes;
        let Some((path, _)) = self.hashes.iter().find(|&(path, old)| now.get(path) != Some(old)) else { return Ok(()) };
        Err(argument_error(format!("`{}` has changed since the operator was opened", path.display()))
            .note("open its folder again"))
    }
}

fn sources(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_source = |path: &PathBuf| path.extension().is_some_and(|own| EXTENSIONS.iter().any(|it| own == *it));
    entries_within(folder, DEPTH).into_iter().filter(is_source)
}
