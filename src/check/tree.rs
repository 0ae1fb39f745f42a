//! The source files under some paths, and which of them include which.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use vfjit_frontend::survey::{may_hold_any, may_hold_entries, read};
use vfjit_ir::{Code, Error};

const EXTENSIONS: [&str; 9] = ["asc", "h", "hh", "hpp", "inc", "c", "cc", "cpp", "cce"];
/// Through how many other files a header may be read.
const INCLUDERS: usize = 4;

#[derive(Default)]
pub struct Tree {
    /// The files that may hold a vector function.
    pub candidates: Vec<PathBuf>,
    /// The files that may define a `__global__` function.
    pub sources: Vec<PathBuf>,
    /// The files that include a file of each name.
    includers: HashMap<OsString, Vec<PathBuf>>,
    /// The files of each name.
    namesakes: HashMap<OsString, Vec<PathBuf>>,
}

impl Tree {
    pub fn scan(paths: &[PathBuf]) -> Result<Tree, Error> {
        let mut files = BTreeSet::new();
        for path in paths {
            if path.is_dir() {
                walk(path, &mut files)?;
            } else {
                files.insert(path.clone());
            }
        }
        let mut tree = Tree::default();
        for file in files {
            let text = read(&file)?;
            for (at, directive) in text.match_indices("#include") {
                let written = text[at + directive.len()..].trim_start().strip_prefix(['"', '<']);
                let name = written.and_then(|rest| Path::new(rest.split(['"', '>', '\n']).next()?).file_name());
                name.into_iter().for_each(|name| tree.includers.entry(name.to_owned()).or_default().push(file.clone()));
            }
            if let Some(name) = file.file_name() {
                tree.namesakes.entry(name.to_owned()).or_default().push(file.clone());
            }
            if may_hold_entries(&file, &text) {
                tree.sources.push(file.clone());
            }
            if may_hold_any(&text) {
                tree.candidates.push(file);
            }
        }
        Ok(tree)
    }

    /// The folder, as near to a file as may be, in which an include is found.
    pub fn locate(&self, include: &Path, near: &Path) -> Option<PathBuf> {
        let ups = include.components().take_while(|&part| part == Component::ParentDir).count();
        let rest: PathBuf = include.components().skip(ups).collect();
        let fitting = self.namesakes.get(rest.file_name()?)?.iter().filter(|file| file.ends_with(&rest));
        let root = fitting.max_by_key(|file| shared_folders(file, near))?.ancestors().nth(rest.components().count())?;
        // One that starts with `..` is found from a folder that is so far below.
        let below = if ups == 0 { Path::new("") } else { near.parent()?.strip_prefix(root).ok()? };
        (below.components().count() >= ups).then(|| root.components().chain(below.components().take(ups)).collect())
    }

    /// The nearest files that include this one, at any remove. Those that nothing includes come first.
    pub fn includers<'a>(&'a self, header: &'a Path) -> Vec<&'a Path> {
        let direct = |file: &Path| file.file_name().and_then(|name| self.includers.get(name));
        let shared = |other: &Path| shared_folders(other, header);
        let (mut found, mut next) = (vec![header], 0);
        while let Some(&file) = found.get(next).filter(|_| found.len() <= 4 * INCLUDERS) {
            next += 1;
            let mut others: Vec<&Path> = direct(file).into_iter().flatten().map(PathBuf::as_path).collect();
            others.retain(|other| !found.contains(other));
            others.sort_by_key(|other| std::cmp::Reverse(shared(other)));
            others.dedup();
            found.extend(others.into_iter().take(INCLUDERS));
        }
        found.remove(0);
        let nearest = found.iter().map(|file| shared(file)).max().unwrap_or(0);
        found.sort_by_key(|file| (shared(file) + 1 < nearest, direct(file).is_some()));
        found.truncate(INCLUDERS);
        found
    }
}

fn shared_folders(a: &Path, b: &Path) -> usize {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).count()
}

/// Adds the source files under a folder. Hidden folders and links to folders are passed over.
fn walk(folder: &Path, files: &mut BTreeSet<PathBuf>) -> Result<(), Error> {
    let unreadable = |cause| Error::new(Code::Argument, format!("cannot read `{}`: {cause}", folder.display()));
    for entry in folder.read_dir().map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let path = entry.path();
        if entry.file_type().map_err(unreadable)?.is_dir() {
            if !entry.file_name().as_encoded_bytes().starts_with(b".") {
                walk(&path, files)?;
            }
        } else if path.extension().is_some_and(|end| EXTENSIONS.iter().any(|&known| end == known)) && path.is_file() {
            files.insert(path);
        }
    }
    Ok(())
}
