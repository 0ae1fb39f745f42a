//! What the layout of an operator library implies. An operator is a folder that holds `op_kernel` and `op_host`.

use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;
use vfjit_ir::read_text;

use super::{preprocess_apart, real_path};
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
            operators.iter().rev().flat_map(|operator| tilings_of(operator)).collect()
        });
        let path = tilings.remove(sources.symbols.text(name))?;
        let tokens = preprocess_apart(&path, sources).ok()?;
        let start = self.tokens.append(tokens, Origin(0), sources);
        // Host code has names of its own, which the kernel must not see.
        let host = self.sources.symbols.intern(&path.display().to_string());
        let (scope, known) = (self.open_namespace(Scope::GLOBAL, host), self.decls().len());
        self.skim(scope, start).ok()?;
        let is_struct = |kind| matches!(kind, DeclKind::Class { body: Some(_), .. });
        let found = self.decls().skip(known).find(|decl| decl.name == name && is_struct(decl.kind))?.scope;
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

/// The headers under a folder.
fn headers_under(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let within = |path: PathBuf| match path.is_dir() {
        true if depth > 0 => headers_under(&path, depth - 1),
        _ => Vec::from_iter(Some(path).filter(|path| path.extension().is_some_and(|it| it == "h") && path.is_file())),
    };
    entries(folder).into_iter().flat_map(within).collect()
}

/// The name and the file of each tiling struct that an operator's host code can use. The last of a name counts.
fn tilings_of(operator: &Path) -> Vec<(String, PathBuf)> {
    let mut headers = headers_under(&operator.join("op_host"), HOST_DEPTH);
    headers.sort_by_key(|path| path.strip_prefix(operator).is_ok_and(|it| it.to_string_lossy().contains("arch35")));
    let (mut borrowed, mut own) = (Vec::new(), Vec::new());
    for path in headers {
        let text = read_text(&path).unwrap_or_default();
        // Another operator's header is named from the including file, or from the top of the library.
        let includes = text.lines().filter_map(|line| line.strip_prefix("#include")?.split('"').nth(1));
        for include in includes.filter(|include| include.contains("/op_host/")) {
            let folders = path.parent().into_iter().chain(operator.ancestors().skip(1).take(LEVELS));
            if let Some(other) = folders.map(|folder| folder.join(include)).find(|other| other.is_file()) {
                borrowed.extend(tilings_in(&read_text(&other).unwrap_or_default(), &other));
            }
        }
        own.extend(tilings_in(&text, &path));
    }
    [borrowed, own].concat()
}

fn tilings_in(text: &str, path: &Path) -> impl Iterator<Item = (String, PathBuf)> {
    let names = text.split(TILING_MACRO).skip(1).filter_map(|rest| rest.split(['(', ')']).nth(1));
    names.map(|name| (name.trim().to_owned(), path.to_owned()))
}
