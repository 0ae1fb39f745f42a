//! What the layout of an operator library implies. An operator is a folder that holds `op_kernel` and `op_host`.

use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{preprocess_apart, read, real_path};
use crate::lex::{Origin, Symbol};
use crate::unit::{DeclKind, Scope, Unit};

/// How many folders above an operator its library may start.
const LEVELS: usize = 3;
/// How many folders deep the headers of `op_host` may lie.
const HOST_DEPTH: usize = 3;
const TILING_MACRO: &str = "BEGIN_TILING_DATA_DEF";

/// What has been found out about the folders around the source.
#[derive(Clone, Default)]
pub struct Library {
    /// The `op_kernel` folder of a name, as an operator sees it.
    siblings: FxHashMap<(PathBuf, PathBuf), Option<PathBuf>>,
    /// The host file that defines each tiling struct that is not read yet. `None` until one is sought.
    tilings: Option<FxHashMap<String, PathBuf>>,
    /// The namespace of each struct in the host files that were read.
    structs: FxHashMap<Symbol, Scope>,
}

impl Library {
    /// The file that `../NAME/FILE` means once the library is installed, which is `NAME/op_kernel/FILE` in its source.
    pub(super) fn installed(&mut self, include: &str, from: &Path) -> Option<PathBuf> {
        let mut parts = Path::new(include.strip_prefix("../")?).components();
        let name = PathBuf::from(parts.find(|&part| part != Component::ParentDir)?.as_os_str());
        let folder = self.siblings.entry((operator_of(from)?, name)).or_insert_with_key(|(operator, name)| {
            let roots = operator.ancestors().skip(1).take(LEVELS);
            let parents = roots.flat_map(|root| std::iter::once(root.to_owned()).chain(entries(root)));
            parents.map(|parent| parent.join(name).join("op_kernel")).find(|folder| folder.is_dir())
        });
        Some(folder.as_ref()?.join(parts.as_path())).filter(|path| path.is_file())
    }
}

impl Unit {
    /// The namespace of a tiling struct that only an operator's host code defines. Its file is read on first use.
    pub(crate) fn seek_tiling(&mut self, name: Symbol) -> Option<Scope> {
        if let Some(&scope) = self.sources.library.structs.get(&name) {
            return Some(scope);
        }
        let sources = &mut self.sources;
        let tilings = sources.library.tilings.get_or_insert_with(|| {
            let mut operators: Vec<_> = sources.files.iter().filter_map(|it| operator_of(it.path.as_ref())).collect();
            operators.dedup();
            // The first operator, the kernel's own, has the last word.
            operators.iter().rev().flat_map(|operator| tilings_under(&operator.join("op_host"), HOST_DEPTH)).collect()
        });
        let path = tilings.remove(sources.symbols.text(name))?;
        let tokens = preprocess_apart(&path, sources).ok()?;
        let start = self.tokens.append(tokens, Origin(0), sources);
        // Host code has names of its own, which the kernel must not see.
        let host = self.sources.symbols.intern(&path.display().to_string());
        let (scope, known) = (self.open_namespace(Scope::GLOBAL, host), self.declarations().len());
        self.skim(scope, start).ok()?;
        let is_struct = |kind| matches!(kind, DeclKind::Class { body: Some(_), .. });
        let found = self.declarations()[known..].iter().find(|decl| decl.name == name && is_struct(decl.kind))?.scope;
        self.sources.library.structs.insert(name, found);
        Some(found)
    }
}

/// The operator whose kernel a file belongs to.
fn operator_of(file: &Path) -> Option<PathBuf> {
    Some(real_path(file).ancestors().find(|folder| folder.ends_with("op_kernel"))?.parent()?.to_owned())
}

/// What a folder holds, in order of name.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort_unstable();
    paths
}

/// The name and the file of each tiling struct under a folder. Those for other chips come first.
fn tilings_under(folder: &Path, depth: usize) -> Vec<(String, PathBuf)> {
    let mut found = Vec::new();
    for path in entries(folder) {
        if path.is_dir() && depth > 0 {
            found.extend(tilings_under(&path, depth - 1));
        } else if path.extension().is_some_and(|extension| extension == "h") && path.is_file() {
            let text = read(&path).unwrap_or_default();
            let names = text.split(TILING_MACRO).skip(1).filter_map(|rest| rest.split(['(', ')']).nth(1));
            found.extend(names.map(|name| (name.trim().to_owned(), path.clone())));
        }
    }
    found
        .sort_by_key(|(_, path)| path.strip_prefix(folder).is_ok_and(|rest| rest.to_string_lossy().contains("arch35")));
    found
}
