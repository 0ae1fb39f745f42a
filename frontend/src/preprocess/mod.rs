//! The preprocessor: reads files, obeys directives and expands macros.

mod cann;
mod condition;
mod directives;
mod doubts;
mod expand;
mod library;
mod macros;
mod missing;
mod packing;
mod predefined;
mod splices;
mod substitute;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use vfjit_ir::{Code, Error, Place, SourceFile, plain_text, read_text};

pub use self::cann::tilings::tiling_structs;
pub use self::cann::toolkit::cann_folders;
pub use self::condition::integer;
use self::directives::Conditional;
use self::expand::Context;
use self::macros::Macros;
pub use self::missing::Missing;
use self::packing::Packing;
use crate::lex::{Kind, Lexer, Origin, Symbol, Symbols, Token};
use crate::prelude::{self, Coverage};
use crate::{Options, limits};

/// What is known of the text besides its tokens.
#[derive(Clone, Default)]
pub struct Sources {
    pub symbols: Symbols,
    pub files: Vec<SourceFile>,
    /// The includes that were not found.
    pub skipped: Vec<String>,
    /// Those of them that are neither the vendor's nor standard.
    pub lost: Vec<String>,
    /// Whether a conditional asks which side of a mixed kernel is being built.
    pub tests_side: bool,
    /// Whether `ASCENDC_DUMP` ends as 0, so that the kernel prints nothing.
    pub is_silent: bool,
    /// Whether something that is not modelled changes the layout of structs.
    pub has_unknown_layout: bool,
    pub library: library::Library,
    pub cann: cann::Cann,
}

impl Sources {
    /// Where a token stands, if in a file.
    pub fn place(&self, token: Token) -> Option<Place> {
        Some(Place::new(&self.files[token.origin.file()?], token.line, token.column))
    }

    /// An error at a token.
    pub fn error(&self, code: Code, token: Token, message: impl Into<String>) -> Error {
        match self.place(token) {
            Some(place) => Error::new(code, message).at(place),
            None if token.origin == Origin::ARGUMENT && code != Code::Limit => Error::new(Code::Argument, message),
            None => Error::new(code, message),
        }
    }

    /// Whether a token can name a macro. A keyword can, but not a word that spells an operator.
    fn is_identifier(&self, token: Token) -> bool {
        const OPERATORS: &[&str] =
            &["and", "or", "not", "xor", "bitand", "bitor", "compl", "not_eq", "and_eq", "or_eq", "xor_eq"];
        token.is_word() && !OPERATORS.contains(&self.symbols.text(token.symbol))
    }
}

/// The tokens of a file and of all that it includes.
pub fn preprocess(path: &Path, text: &str, options: &Options) -> Result<(Vec<Token>, Sources), Error> {
    let mut sources = Sources { cann: cann::Cann::open(options)?, ..Sources::default() };
    let mut preprocessor = Preprocessor::new(options, &mut sources);
    preprocessor.define_all(&options.defines)?;
    for forced in &options.forced_includes {
        let found = if forced.exists() { None } else { preprocessor.search(forced, 0) };
        let (path, next_dir) = found.unwrap_or_else(|| (forced.clone(), 0));
        preprocessor.include(path, next_dir)?;
    }
    let (text, origin) = preprocessor.add_file(path, text)?;
    preprocessor.output.reserve(text.len() / 4 + 2048);
    preprocessor.run_text(&text, origin, File { path: path.to_owned(), ..File::default() })?;
    preprocessor.sources.is_silent = preprocessor.is_zero("ASCENDC_DUMP");
    Ok((preprocessor.output, sources))
}

/// The tokens of one more file, which sees none of the macros of the first.
fn preprocess_apart(path: &Path, sources: &mut Sources) -> Result<Vec<Token>, Error> {
    let (options, skipped, lost) = (Options::default(), sources.skipped.len(), std::mem::take(&mut sources.lost));
    let mut preprocessor = Preprocessor::new(&options, sources);
    let output = preprocessor.include(path.to_owned(), 0).map(|()| preprocessor.output);
    sources.skipped.truncate(skipped);
    sources.lost = lost;
    output
}

struct Preprocessor<'a> {
    options: &'a Options,
    sources: &'a mut Sources,
    macros: Macros,
    /// Has the macros that a piece of the high-level API starts with.
    inherited: Option<Arc<cann::Index>>,
    packing: Packing,
    doubts: doubts::Doubts,
    file: File,
    output: Vec<Token>,
    /// The tokens of each file that was included, by its real path. `#pragma once` leaves none.
    headers: FxHashMap<PathBuf, Rc<Vec<Token>>>,
    includes: usize,
    /// The next value of `__COUNTER__`.
    counter: usize,
    /// Tokens read or made so far.
    work: usize,
}

/// The file that is being read.
#[derive(Default)]
struct File {
    path: PathBuf,
    /// How many includes it is inside.
    depth: usize,
    /// The first `-I` that `#include_next` searches.
    next_dir: usize,
    open: Vec<Conditional>,
    /// About the `#include` that reads it.
    doubt: Option<Token>,
    /// What `#line` has added to `__LINE__`, and made of `__FILE__`. Errors keep the true place.
    line_shift: i64,
    presumed_name: Option<Symbol>,
}

/// The tokens of a file that are yet to be read.
struct Reader<'a> {
    source: &'a mut dyn FnMut(&mut Symbols) -> Option<Token>,
    next: Option<Token>,
}

impl<'a> Preprocessor<'a> {
    fn new(options: &'a Options, sources: &'a mut Sources) -> Self {
        let (macros, packing, doubts, file, output, headers) = Default::default();
        Preprocessor {
            options,
            sources,
            macros,
            inherited: None,
            packing,
            doubts,
            file,
            output,
            headers,
            includes: 0,
            counter: 0,
            work: 0,
        }
    }

    /// Obeys each `-D`.
    fn define_all(&mut self, defines: &[String]) -> Result<(), Error> {
        defines.iter().try_for_each(|define| {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            let text = format!("#define {name} {}", value.replace('\n', " "));
            let defined = self.run_text(&text, Origin::ARGUMENT, File::default());
            defined.map_err(|error| error.note(format!("in `-D {define}`")))
        })
    }

    fn text(&self, token: Token) -> &str {
        self.sources.symbols.text(token.symbol)
    }

    fn syntax(&self, at: Token, message: impl Into<String>) -> Error {
        self.sources.error(Code::Syntax, at, message)
    }

    /// Gives the text as it is to be lexed.
    fn add_file<'t>(&mut self, path: &Path, text: &'t str) -> Result<(Cow<'t, str>, Origin), Error> {
        let path = path.display().to_string();
        let text = plain_text(&path, text)?;
        self.sources.files.push(SourceFile { path, text: Some((*text).into()) });
        Ok((splices::moved_to_blanks(&text).map_or(text, Cow::Owned), Origin(self.sources.files.len() as u16 - 1)))
    }

    fn include(&mut self, path: PathBuf, next_dir: usize) -> Result<(), Error> {
        let real = real_path(&path);
        let tokens = match self.headers.get(&real) {
            Some(tokens) => tokens.clone(),
            None => {
                let text = read_text(&path)?;
                let (text, origin) = self.add_file(&path, &text)?;
                let mut tokens = Vec::with_capacity(text.len() / 4);
                let mut lexer = Lexer::new(&text, origin);
                tokens.extend(std::iter::from_fn(|| splices::next_token(&mut lexer, &mut self.sources.symbols)));
                Rc::new(tokens)
            }
        };
        self.headers.insert(real, tokens.clone());
        let mut tokens = tokens.iter().copied();
        self.run(
            &mut |_| tokens.next(),
            File { path, next_dir, depth: self.file.depth + 1, doubt: self.doubt(), ..File::default() },
        )
    }

    fn spend(&mut self, tokens: usize, at: Token) -> Result<(), Error> {
        self.work += tokens;
        if self.work > limits::TOKENS {
            let message = format!("includes and macros come to more than {} tokens", limits::TOKENS);
            return Err(self.sources.error(Code::Limit, at, message));
        }
        Ok(())
    }

    fn run_text(&mut self, text: &str, origin: Origin, file: File) -> Result<(), Error> {
        let mut lexer = Lexer::new(text, origin);
        self.run(&mut |symbols| splices::next_token(&mut lexer, symbols), file)
    }

    /// Reads a file, whose tokens `source` gives.
    fn run(&mut self, source: &mut dyn FnMut(&mut Symbols) -> Option<Token>, file: File) -> Result<(), Error> {
        let outer = std::mem::replace(&mut self.file, file);
        let mut reader = Reader { next: source(&mut self.sources.symbols), source };
        while reader.next.is_some() {
            let mut output = std::mem::take(&mut self.output);
            let start = output.len();
            self.read_lines(&mut reader, &mut output)?;
            // What comes before the first macro is not copied.
            let first = (start..output.len())
                .find(|&at| self.may_expand(output[at].symbol) || self.doubts.may_define(output[at].symbol))
                .unwrap_or(output.len());
            let rest = output.split_off(first);
            self.packing.mark(&mut output[start..]);
            self.expand(&rest, Context::File(&mut reader), &mut output, 0)?;
            self.output = output;
            self.read_directive(&mut reader, false)?;
        }
        match std::mem::replace(&mut self.file, outer).open.last() {
            Some(conditional) => Err(self.syntax(conditional.opener, "this `#if` has no `#endif`")),
            None => Ok(()),
        }
    }

    fn advance(&mut self, reader: &mut Reader, token: Token) -> Result<Token, Error> {
        self.spend(1, token)?;
        reader.next = (reader.source)(&mut self.sources.symbols);
        match (token.kind, reader.next) {
            (Kind::Percent | Kind::Less, Some(next @ Token { kind: Kind::Percent | Kind::Colon, .. }))
                if token.kind != next.kind
                    && !next.has(Token::SPACED)
                    && (self.is_active() || token.has(Token::STARTS_LINE)) =>
            {
                let message = format!("the digraph `{}{}` is not supported", self.text(token), self.text(next));
                return Err(self.sources.error(Code::Unsupported, token, message));
            }
            (Kind::Stray, Some(next)) if self.is_active() && self.is_universal_name(token, next) => {
                let message = "a `\\u` or `\\U` in a name is not supported".to_owned();
                return Err(self.sources.error(Code::Unsupported, token, message));
            }
            (Kind::Stray, None) if self.text(token) == "/*" => {
                return Err(self.syntax(token, "this comment has no end"));
            }
            _ => {}
        }
        Ok(token)
    }

    /// Whether two tokens spell a character by its number, as in `\u00e9`.
    fn is_universal_name(&self, first: Token, second: Token) -> bool {
        let digits = self.text(second).strip_prefix(['u', 'U']).and_then(|rest| rest.get(..4));
        self.text(first) == "\\"
            && !second.has(Token::SPACED)
            && digits.is_some_and(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))
    }

    /// Appends the text up to the next directive, unless a conditional leaves it out.
    fn read_lines(&mut self, reader: &mut Reader, text: &mut Vec<Token>) -> Result<(), Error> {
        let (is_active, start) = (self.is_active(), text.len());
        let keeps = is_active || self.doubt().is_some();
        while let Some(token) = reader.next.filter(|token| token.kind != Kind::Hash || !token.has(Token::STARTS_LINE)) {
            let token = self.advance(reader, token)?;
            if keeps {
                text.push(token);
            }
        }
        if !is_active {
            self.doubts.left_out.extend(text.drain(start..));
        }
        Ok(())
    }

    /// Obeys the directive that `read_lines` stopped at, if any.
    fn read_directive(&mut self, reader: &mut Reader, is_in_call: bool) -> Result<(), Error> {
        let mut line = Vec::new();
        while let Some(token) = reader.next.filter(|token| line.is_empty() || !token.has(Token::STARTS_LINE)) {
            line.push(self.advance(reader, token)?);
        }
        if line.len() > 1 && matches!(self.text(line[1]), "define" | "undef") {
            self.note_definition(&line[2..]);
        }
        if line.len() > 2 && self.doubt().is_some() && [self.text(line[1]), self.text(line[2])] == ["pragma", "pack"] {
            self.sources.has_unknown_layout = true;
        }
        if line.len() > 1 && !self.conditional(line[1], &line[2..], is_in_call)? && self.is_active() {
            self.directive(&line[1..], is_in_call)?;
        }
        Ok(())
    }

    fn include_directive(&mut self, at: Token, operands: &[Token]) -> Result<(), Error> {
        self.includes += 1;
        if self.file.depth == limits::INCLUDE_DEPTH || self.includes > limits::INCLUDES {
            let message =
                format!("includes nest more than {} deep, or number over {}", limits::INCLUDE_DEPTH, limits::INCLUDES);
            return Err(self.sources.error(Code::Limit, at, message));
        }
        match self.find_header(at, operands, 0)? {
            (_, Some((path, next_dir))) => self.include(path, next_dir)?,
            (name, None) => match prelude::coverage(&name) {
                Coverage::Whole => {}
                Coverage::Part => {
                    self.define_those_of(&name);
                    self.sources.skipped.push(name);
                }
                Coverage::None => {
                    self.sources.lost.push(name.clone());
                    self.sources.skipped.push(name);
                }
            },
        }
        Ok(())
    }

    /// The header that `operands` name, as it is written, and where it is if it exists. `at` is the word that asks.
    fn find_header(&mut self, at: Token, operands: &[Token], depth: usize) -> Result<(String, Option<Found>), Error> {
        let is_computed = operands.first().is_some_and(|first| first.is_word());
        let expanded = if is_computed { &self.expanded(operands, depth)? } else { operands };
        let written = self.sources.symbols.spell(expanded);
        let between = |open, close| Some(written.strip_prefix(open)?.split_once(close)?.0);
        let (name, is_quoted) = match (between('"', '"'), between('<', '>')) {
            (Some(name), _) => (name, true),
            (_, Some(name)) => (name, false),
            _ if is_computed => return Ok((written, None)),
            _ => return Err(self.syntax(at, "expected `\"file\"` or `<file>`")),
        };
        let found = if self.text(at).ends_with("_next") && self.file.depth > 0 {
            self.search(name.as_ref(), self.file.next_dir)
        } else {
            let beside = self.file.path.parent().filter(|_| is_quoted).map(|dir| (dir.join(name), 0));
            let found = beside.filter(|found| found.0.is_file()).or_else(|| self.search(name.as_ref(), 0));
            found.or_else(|| Some((self.sources.library.installed(name, &self.file.path)?, 0)))
        };
        let root = self.options.include_root.as_deref();
        let toolkit = &self.sources.cann.toolkit;
        let is_allowed = |path: &Path| {
            let is_in = |folder: &Path| real_path(path).starts_with(real_path(folder));
            root.is_none_or(is_in) || toolkit.opbase.iter().any(|folder| is_in(folder))
        };
        let found = found.or_else(|| Some((toolkit.header(name)?, 0))).filter(|found| is_allowed(&found.0));
        Ok((written, found))
    }

    /// Seeks a file along `-I`, from the folder `first` on. A folder that is given again does not count.
    fn search(&self, name: &Path, first: usize) -> Option<Found> {
        let dirs = &self.options.include_dirs;
        let untried = (first..dirs.len()).filter(|&index| !dirs[..first].contains(&dirs[index]));
        untried.map(|index| (dirs[index].join(name), index + 1)).find(|found| found.0.is_file())
    }
}

/// A header's path, and its [`File::next_dir`].
type Found = (PathBuf, usize);

fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
