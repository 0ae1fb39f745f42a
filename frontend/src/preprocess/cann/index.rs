//! Walks the headers of the high-level API as a compiler would include them, and notes where each name may be declared.

use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use vfjit_ir::{Code, Error, SourceFile, plain_text, read_text};

use super::outline::{Outline, after_opaque};
use super::tilings;
use super::toolkit::HIGH_LEVEL_API;
use crate::lex::{Origin, lex};
use crate::preprocess::{Preprocessor, Sources};
use crate::{Options, limits, prelude};

/// Where the vendor's build seeks includes, as far as they lead into the high-level API.
const INCLUDE_DIRS: [&str; 5] = ["", "include", "include/adv_api", "impl", "impl/adv_api"];
/// Its folders for the cube unit and for communication.
const LEFT_OUT: [&str; 7] = ["matmul", "conv", "conv_backprop", "cube_group", "kfc", "hccl", "hcomm"];

#[derive(Default)]
pub struct Index {
    /// In the order of inclusion. The first opens every namespace.
    pieces: Vec<Piece>,
    names: FxHashMap<String, Vec<usize>>,
    /// The pieces that every unit reads.
    pub(super) eager: Vec<usize>,
    /// What follows `#define`, for each macro that is left at the end.
    macros: FxHashMap<String, String>,
}

/// The text of a file between two includes.
struct Piece {
    file: SourceFile,
    /// Opens the namespaces that it starts in.
    head: String,
    /// What the conditionals keep, with the directives that matter to it.
    kept: Vec<Range<usize>>,
}

impl Index {
    /// The index of a devkit, which a process makes once. Only the vendor's own macros can change it.
    pub(super) fn shared(devkit: &Path, defines: &[String]) -> Result<Arc<Index>, Error> {
        type Key = (PathBuf, Vec<String>);
        static MADE: Mutex<Vec<(Key, Arc<Index>)>> = Mutex::new(Vec::new());
        let defines: Vec<_> = defines.iter().filter(|define| prelude::is_reserved(define)).cloned().collect();
        let key = (crate::preprocess::real_path(devkit), defines);
        let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = made.iter().find(|known| known.0 == key) {
            return Ok(known.1.clone());
        }
        let index = Arc::new(Index::new(&key.0, &key.1)?);
        made.push((key, index.clone()));
        Ok(index)
    }

    fn new(devkit: &Path, defines: &[String]) -> Result<Index, Error> {
        let (options, mut sources) = (Options::default(), Sources::default());
        let mut preprocessor = Preprocessor::new(&options, &mut sources);
        preprocessor.define_all(defines)?;
        let (mut index, outline, seen) =
            (Index { eager: vec![0], ..Index::default() }, Outline::default(), Default::default());
        let root = devkit.join(HIGH_LEVEL_API);
        let file = SourceFile { path: root.display().to_string(), text: None };
        index.pieces.push(Piece { file, head: String::new(), kept: Vec::new() });
        let mut walk = Walk { devkit, preprocessor, outline, index, seen, depth: 0 };
        let generated = root.with_file_name("kernel_tiling.h");
        if generated.is_file() {
            walk.file(generated, |text| text)?;
        } else {
            let mut files = tilings::files(&devkit.join("include/adv_api"), 3).into_iter();
            files.try_for_each(|path| walk.file(path, |text| tilings::structs_in(&text)))?;
        }
        walk.file(root, |text| text)?;
        let Walk { mut index, outline: Outline { mut namespaces, .. }, .. } = walk;
        namespaces.sort_unstable();
        namespaces.dedup();
        index.pieces[0].head = namespaces.concat();
        Ok(index)
    }

    /// The pieces that may declare a name.
    pub(super) fn declaring(&self, name: &str) -> &[usize] {
        self.names.get(name).map_or(&[], Vec::as_slice)
    }

    /// What follows `#define` on the line of a macro.
    pub fn definition(&self, name: &str) -> Option<&str> {
        self.macros.get(name).map(String::as_str)
    }

    /// The file of a piece, and its text with every line where it is in the file.
    pub(super) fn piece(&self, piece: usize) -> (&SourceFile, String) {
        let Piece { file, head, kept } = &self.pieces[piece];
        let (whole, mut text, mut end) = (file.text.as_deref().unwrap_or_default(), head.clone(), 0);
        for range in kept {
            text.extend(whole[end..range.start].matches('\n'));
            text += &whole[range.clone()];
            end = range.end;
        }
        (file, text)
    }
}

struct Walk<'a> {
    devkit: &'a Path,
    /// Obeys the conditionals.
    preprocessor: Preprocessor<'a>,
    outline: Outline,
    index: Index,
    /// Every header has a guard, so none is read twice.
    seen: FxHashSet<PathBuf>,
    depth: usize,
}

impl Walk<'_> {
    fn file(&mut self, path: PathBuf, rewrite: fn(String) -> String) -> Result<(), Error> {
        let name = path.display().to_string();
        let text: Arc<str> = rewrite(plain_text(&name, &read_text(&path)?)?.into_owned()).into();
        let file = SourceFile { path: name, text: Some(text.clone()) };
        self.seen.insert(path.clone());
        let outer = std::mem::take(&mut self.preprocessor.file);
        let (mut piece, mut at) = (self.start_piece(&file), 0);
        while at < text.len() {
            let is_active = self.preprocessor.is_active();
            let hash = self.outline.scan(&text, at, is_active);
            let end = end_of_directive(&text, hash);
            let line = text[hash..end].trim_start_matches(['#', ' ', '\t']);
            let (word, operands) = line.split_at(line.find(|it: char| !it.is_ascii_alphabetic()).unwrap_or(line.len()));
            let is_kept = matches!(word, "define" | "undef") || word == "pragma" && operands.contains("pack");
            piece.kept.extend(is_active.then_some(at..if is_kept { end } else { hash }));
            if word != "include" {
                self.directive(word, operands).map_err(|error| {
                    let error = Error::new(Code::Unsupported, error.message);
                    error.note(format!("in {}:{}", file.path, text[..hash].lines().count() + 1))
                })?;
            } else if is_active && let Some(included) = self.resolve(operands, &path) {
                if !self.outline.is_between() || self.depth == limits::INCLUDE_DEPTH {
                    let message = format!("an include in {} is inside a declaration, or nests too deep", file.path);
                    return Err(Error::new(Code::Unsupported, message));
                }
                self.end_piece(piece);
                self.depth += 1;
                self.file(included, |text| text)?;
                self.depth -= 1;
                piece = self.start_piece(&file);
            }
            at = end;
        }
        self.end_piece(piece);
        self.preprocessor.file = outer;
        Ok(())
    }

    fn start_piece(&self, file: &SourceFile) -> Piece {
        Piece { file: file.clone(), head: self.outline.open.concat(), kept: Vec::new() }
    }

    fn end_piece(&mut self, piece: Piece) {
        let (number, index) = (self.index.pieces.len(), &mut self.index);
        // A macro of the library's may make any declaration.
        let calls_macro = self.outline.names.iter().any(|name| index.macros.contains_key(name));
        index.eager.extend((std::mem::take(&mut self.outline.has_unnamed) || calls_macro).then_some(number));
        for name in self.outline.names.drain(..) {
            let pieces = index.names.entry(name).or_default();
            pieces.extend((pieces.last() != Some(&number)).then_some(number));
        }
        index.pieces.push(piece);
    }

    /// Obeys a conditional, a definition or an `#error`.
    fn directive(&mut self, word: &str, operands: &str) -> Result<(), Error> {
        let is_conditional = ["if", "el", "endif"].iter().any(|start| word.starts_with(start));
        if !(is_conditional || self.preprocessor.is_active() && matches!(word, "define" | "undef" | "error")) {
            return Ok(());
        }
        let (operands, mut line) = (operands.replace("\\\n", " "), Vec::new());
        for text in [word, &operands] {
            lex(text, Origin::ARGUMENT, &mut self.preprocessor.sources.symbols, &mut line);
        }
        if self.preprocessor.conditional(line[0], &line[1..], false)? {
            return Ok(());
        }
        self.preprocessor.directive(&line, false)?;
        let name = self.preprocessor.text(line[1]).to_owned();
        match word {
            "define" => self.index.macros.insert(name, operands),
            _ => self.index.macros.remove(&name),
        };
        Ok(())
    }

    /// The new header of the high-level API that an include names. The prelude stands for every other.
    fn resolve(&self, operands: &str, from: &Path) -> Option<PathBuf> {
        let name = operands.split(['"', '<', '>']).nth(1)?;
        let folders = from.parent().map(Path::to_owned).into_iter().chain(INCLUDE_DIRS.map(|it| self.devkit.join(it)));
        let is_wanted = |path: &PathBuf| {
            let Ok(inner) = path.strip_prefix(self.devkit) else { return false };
            inner.iter().nth(1).is_some_and(|api| api == "adv_api")
                && !inner.iter().any(|folder| LEFT_OUT.iter().any(|&name| folder == name))
        };
        let mut paths = folders.map(|folder| without_dots(&folder.join(name))).filter(is_wanted);
        paths.find(|path| self.seen.contains(path) || path.is_file()).filter(|path| !self.seen.contains(path))
    }
}

/// The line end of the directive that starts here.
fn end_of_directive(text: &str, mut at: usize) -> usize {
    loop {
        at = match text.as_bytes()[at..] {
            [] | [b'\n', ..] => return at,
            [b'\\', b'\n', ..] => at + 2,
            [b'/' | b'"', ..] => after_opaque(text, at).unwrap_or(at + 1),
            _ => at + 1,
        };
    }
}

/// Asking the file system would cost more than reading the files.
fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, part| {
        match part {
            Component::ParentDir => drop(plain.pop()),
            _ => plain.push(part),
        }
        plain
    })
}
