//! Guesses what a build supplies to a header that does not stand alone: include folders, a macro, other headers.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::read;
use crate::{Options, Unit};

/// The vendor's compiler defines it while it builds the device's side of an `.asc` file.
const DEVICE: &str = "__NPU_DEVICE__";
/// How many times the headers that are found may lead to more.
const ROUNDS: usize = 8;

/// Gives the folder in which an include, as it is written between its quotes, is found.
pub type Locate<'a> = &'a dyn Fn(&Path) -> Option<PathBuf>;

/// What is added to the options so that a source finds its declarations.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Headers {
    /// Folders, as for `-I`.
    pub include_dirs: Vec<PathBuf>,
    /// Files, as for `--include`.
    pub forced_includes: Vec<PathBuf>,
}

impl Headers {
    pub(super) fn added_to(&self, options: &Options, defines: &[String]) -> Options {
        let mut options = options.clone();
        options.defines.extend_from_slice(defines);
        options.include_dirs.extend_from_slice(&self.include_dirs);
        options.forced_includes.extend_from_slice(&self.forced_includes);
        options
    }
}

/// The headers and macros with which to read `path` through `file`, if any might help.
pub fn guess(
    path: &Path,
    file: &Path,
    unknown: BTreeSet<&str>,
    locate: Locate,
    options: &Options,
) -> Option<(Headers, Vec<String>)> {
    let forced_includes = if file == path { declaring(path, &unknown) } else { Vec::new() };
    let (mut headers, mut defines) = (Headers { forced_includes, ..Headers::default() }, Vec::new());
    for _ in 0..ROUNDS {
        let Ok(unit) = Unit::from_file(file, &headers.added_to(options, &defines)) else { break };
        let before = (headers.include_dirs.len(), defines.len());
        for folder in unit.sources.lost.iter().filter_map(|name| locate(Path::new(name.trim_matches(['"', '<', '>']))))
        {
            if !headers.include_dirs.contains(&folder) {
                headers.include_dirs.push(folder);
            }
        }
        let test = format!("#ifdef {DEVICE}");
        if defines.is_empty()
            && unit.sources.files.iter().any(|it| it.text.as_ref().is_some_and(|it| it.contains(&test)))
        {
            defines.push(DEVICE.to_owned());
        }
        if before == (headers.include_dirs.len(), defines.len()) {
            break;
        }
    }
    (headers != Headers::default() || !defines.is_empty()).then_some((headers, defines))
}

/// For each name, the first other header in a file's folder that defines a namespace or a class of that name.
fn declaring(path: &Path, names: &BTreeSet<&str>) -> Vec<PathBuf> {
    let folder = path.parent().filter(|_| !names.is_empty()).and_then(|folder| folder.join(".").read_dir().ok());
    let siblings = folder.into_iter().flatten().flatten().map(|entry| path.with_file_name(entry.file_name()));
    let headers = siblings.filter(|other| other != path && other.extension().is_some_and(|end| end == "h"));
    let (mut left, mut found) = (names.clone(), Vec::new());
    for header in headers.filter(|header| header.is_file()).collect::<BTreeSet<_>>() {
        let (text, count) = (read(&header).unwrap_or_default(), left.len());
        let words: Vec<&str> = text.split_whitespace().collect();
        for run in words.windows(3).filter(|run| matches!(run[0], "namespace" | "struct" | "class") && run[2] == "{") {
            left.remove(run[1]);
        }
        found.extend((left.len() < count).then_some(header));
    }
    found
}
