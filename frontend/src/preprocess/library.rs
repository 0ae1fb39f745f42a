//! What the layout of an operator library implies. An operator is a folder that holds `op_kernel` and `op_host`.

use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;
use vfjit_ir::read_text;

use super::{preprocess_apart, real_path};
use crate::lex::{Kind, Origin, Symbol};
use crate::operator::{LEVELS, dependencies, entries, neighbours, operator_of, plain_name};
use crate::unit::{DeclKind, Scope, Unit};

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
            neighbours(operator, name).map(|other| other.join("op_kernel")).find(|folder| folder.is_dir())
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
        if self.text(name) == "TILING_STRUCT" {
            return self.seek_default_tiling(name);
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

    /// Declares the struct of `GET_TILING_DATA`: the one that the source registers elsewhere, or else its host code.
    fn seek_default_tiling(&mut self, name: Symbol) -> Option<Scope> {
        let registered = self.positions_of("TILING_STRUCT").filter(|&at| self.tokens.kind(at + 1) == Kind::Assign);
        let mut types: Vec<_> =
            registered.map(|at| self.spell(at + 2..self.tokens.find(at, &[Kind::Semicolon]))).collect();
        types.dedup();
        if types.is_empty() {
            let entries: Vec<_> = self.decls().filter(|it| self.is_entry(it)).map(|it| self.text(it.name)).collect();
            types.extend(registered_tiling(&operator_of(self.sources.files.first()?.path.as_ref())?, &entries));
        }
        let [only] = &types[..] else { return None };
        let start = self.append(&format!("using TILING_STRUCT = {only};"), Origin::ARGUMENT);
        let hidden = self.sources.symbols.intern("the registered tiling");
        let scope = self.open_namespace(Scope::GLOBAL, hidden);
        self.skim(scope, start).ok()?;
        self.sources.library.structs.insert(name, scope);
        Some(scope)
    }
}

/// The source files under a folder.
fn sources_under(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let is_source = |path: &PathBuf| path.extension().is_some_and(|it| it == "h" || it == "cpp") && path.is_file();
    let within = |path: PathBuf| match path.is_dir() {
        true if depth > 0 => sources_under(&path, depth - 1),
        _ => Vec::from_iter(Some(path).filter(is_source)),
    };
    entries(folder).into_iter().flat_map(within).collect()
}

/// The path and the text of each file that may define an operator's tiling. Later ones count for more.
fn host_files(operator: &Path) -> Vec<(PathBuf, String)> {
    let mut own = sources_under(&operator.join("op_host"), HOST_DEPTH);
    own.sort_by_key(|path| path.strip_prefix(operator).is_ok_and(|it| it.to_string_lossy().contains("arch35")));
    let read = |path: PathBuf| (read_text(&path).map(|text| (path, text))).ok();
    let own: Vec<_> = own.into_iter().filter_map(read).collect();
    let mut borrowed = Vec::new();
    for (path, text) in &own {
        // Another operator's header is named from the including file, or from the top of the library.
        let includes = text.lines().filter_map(|line| line.strip_prefix("#include")?.split('"').nth(1));
        for include in includes.filter(|include| include.contains("/op_host/")) {
            let folders = path.parent().into_iter().chain(operator.ancestors().skip(1).take(LEVELS));
            borrowed
                .extend(folders.map(|folder| folder.join(include)).find(|it| it.is_file()).map(|it| real_path(&it)));
        }
    }
    let depended = dependencies(operator).into_iter();
    let mut others: Vec<_> = depended.flat_map(|other| sources_under(&other.join("op_host"), HOST_DEPTH)).collect();
    others.retain(|path| !borrowed.contains(path));
    borrowed.dedup();
    others.into_iter().chain(borrowed).filter_map(read).chain(own).collect()
}

/// The arguments of each use of a macro in a text.
fn uses_of<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(name).skip(1).filter_map(|rest| rest.split(['(', ')']).nth(1)).map(str::trim)
}

/// The name and the file of each tiling struct that an operator's host code can use. The last of a name counts.
fn tilings_of(operator: &Path) -> Vec<(String, PathBuf)> {
    let files = host_files(operator);
    let names = files.iter().flat_map(|(path, text)| uses_of(text, TILING_MACRO).map(move |name| (name, path)));
    names.map(|(name, path)| (name.to_owned(), path.clone())).collect()
}

/// The struct that host code registers for the operator that one of these entries belongs to.
fn registered_tiling(operator: &Path, entries: &[&str]) -> Option<String> {
    let files = host_files(operator);
    let pairs = files.iter().flat_map(|file| uses_of(&file.1, "REGISTER_TILING_DATA_CLASS"));
    let is_own = |pair: &(&str, &str)| entries.iter().any(|entry| plain_name(entry) == plain_name(pair.0));
    Some(pairs.filter_map(|pair| pair.split_once(',')).filter(is_own).last()?.1.trim().to_owned())
}
