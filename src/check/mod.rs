//! Finds every vector function and `__global__` entry under some paths, and says whether it compiles.

mod tree;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

pub use vfjit_frontend::survey::{Basis, Entry, Finding, Form, Headers, Instantiation, Reading, Verdict};
use vfjit_frontend::survey::{Keep, entries, survey_among};
use vfjit_ir::Error;

use self::tree::Tree;
use crate::Compiler;
use crate::runtime::map_on_threads;

/// The vector functions in these files and folders, in order of path and line.
///
/// `progress` is told how many files are done, and how many there are.
pub fn check(
    compiler: &Compiler,
    paths: &[PathBuf],
    threads: usize,
    progress: impl Fn(usize, usize) + Sync,
) -> Result<Vec<Finding>, Error> {
    let tree = Tree::scan(paths)?;
    let found = in_parallel(compiler, &tree.candidates, threads, progress, |file, keep| {
        survey_among(file, &tree.includers(file), &|include| tree.locate(include, file), compiler.options(), keep)
    });
    // A target that several files call, or a file that has two paths, counts once.
    let (mut findings, mut counted) = (found?, HashSet::new());
    findings.sort_by_key(|finding| !finding.is_compiled());
    findings.retain(|one| counted.insert((one.path.canonicalize().unwrap_or(one.path.clone()), one.line, one.column)));
    findings.sort_by(|a, b| (&a.path, a.line, a.column).cmp(&(&b.path, b.line, b.column)));
    Ok(findings)
}

/// The `__global__` entries in these files and folders, in order of path and line. `progress` is as for [`check`].
pub fn check_entries(
    compiler: &Compiler,
    paths: &[PathBuf],
    threads: usize,
    progress: impl Fn(usize, usize) + Sync,
) -> Result<Vec<Entry>, Error> {
    let sources = Tree::scan(paths)?.sources;
    let mut found =
        in_parallel(compiler, &sources, threads, progress, |it, keep| entries(it, compiler.options(), keep))?;
    found.sort_by(|a, b| (&a.path, a.line, &a.function).cmp(&(&b.path, b.line, &b.function)));
    Ok(found)
}

fn in_parallel<T: Clone + Send>(
    compiler: &Compiler,
    files: &[PathBuf],
    threads: usize,
    progress: impl Fn(usize, usize) + Sync,
    find: impl Fn(&Path, Keep) -> Result<Vec<T>, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let done = AtomicUsize::new(0);
    let found = map_on_threads(files, threads, |file| {
        let found = find(file, &|function| compiler.compile(function).map(drop));
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, files.len());
        found
    });
    Ok(found.into_iter().collect::<Result<Vec<_>, Error>>()?.concat())
}
