//! The headers and the runtime in `host/`, which the program carries with it.

use std::path::PathBuf;

use vfjit_ir::Error;

use super::cache::Cache;

/// The folder that holds them.
#[cfg(not(feature = "live-headers"))]
pub fn folder(cache: &Cache) -> Result<PathBuf, Error> {
    use include_dir::{Dir, DirEntry, include_dir};

    static HOST: Dir = include_dir!("$CARGO_MANIFEST_DIR/host");
    fn listing(folder: &Dir) -> String {
        let entry = |entry: &DirEntry| match entry {
            DirEntry::Dir(inner) => listing(inner),
            DirEntry::File(file) => format!("{} {}\n", file.path().display(), super::cache::hash(file.contents())),
        };
        folder.entries().iter().map(entry).collect()
    }
    let extracted = cache.product(&listing(&HOST), "host", |path| {
        std::fs::create_dir(path).and_then(|()| HOST.extract(path)).map_err(|cause| cache.failure(&cause))?;
        Ok(Vec::new())
    });
    extracted.map(|product| product.path)
}

/// The folder that holds them.
#[cfg(feature = "live-headers")]
pub fn folder(_: &Cache) -> Result<PathBuf, Error> {
    Ok(concat!(env!("CARGO_MANIFEST_DIR"), "/host").into())
}
