//! Finds every vector function under some paths, and says whether it compiles.

mod tree;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use vfjit_frontend::survey::survey;
pub use vfjit_frontend::survey::{Basis, Finding, Form, Instantiation, Reading, Verdict};
use vfjit_ir::Error;

use self::tree::Tree;
use crate::{Compiler, on_threads};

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
    let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || {
        let mut findings = Vec::new();
        while let Some(file) = tree.candidates.get(next.fetch_add(1, Ordering::Relaxed)) {
            let keep = |function| compiler.compile(function).map(drop);
            findings.extend(survey(file, &tree.includers(file), compiler.options(), &keep)?);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, tree.candidates.len());
        }
        Ok(findings)
    };
    let mut shares = vec![Ok(Vec::new()); threads.clamp(1, tree.candidates.len().max(1))];
    on_threads(&mut shares, || {}, |share| *share = work());
    // A target that several files call, or a file that has two paths, counts once.
    let (mut findings, mut counted) = (shares.into_iter().collect::<Result<Vec<_>, Error>>()?.concat(), HashSet::new());
    findings.sort_by_key(|finding| !finding.is_compiled());
    findings.retain(|one| counted.insert((one.path.canonicalize().unwrap_or(one.path.clone()), one.line, one.column)));
    findings.sort_by(|a, b| (&a.path, a.line, a.column).cmp(&(&b.path, b.line, b.column)));
    Ok(findings)
}
