//! The preprocessor: reads files, obeys directives and expands macros.

mod condition;
mod library;
mod macros;
mod packing;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use vfjit_ir::{Code, Error, Place, SourceFile, plain_text, read_text};

use self::macros::Macros;
use self::packing::Packing;
use crate::lex::{Kind, Lexer, Origin, Symbols, Token, lex};
use crate::{Options, limits, prelude};

/// What is known of the text besides its tokens.
#[derive(Clone, Default)]
pub struct Sources {
    pub symbols: Symbols,
    pub files: Vec<SourceFile>,
    /// The includes that were not found.
    pub skipped: Vec<String>,
    /// Whether something that is not modelled changes the layout of structs.
    pub has_unknown_layout: bool,
    pub library: library::Library,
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
}

/// The tokens of a file and of all that it includes.
pub fn preprocess(path: &Path, text: &str, options: &Options) -> Result<(Vec<Token>, Sources), Error> {
    let mut sources = Sources::default();
    let mut preprocessor = Preprocessor::new(options, &mut sources)?;
    for define in &options.defines {
        let (name, value) = define.split_once('=').unwrap_or((define, "1"));
        let defined = preprocessor.predefine(&format!("#define {name} {}", value.replace('\n', " ")), Origin::ARGUMENT);
        defined.map_err(|error| error.note(format!("in `-D {define}`")))?;
    }
    for forced in &options.forced_includes {
        let found = options.include_dirs.iter().map(|dir| dir.join(forced)).find(|path| path.is_file());
        preprocessor.include(found.as_ref().filter(|_| !forced.exists()).unwrap_or(forced), 0)?;
    }
    let (text, origin) = preprocessor.add_file(path, text)?;
    let mut lexer = Lexer::new(&text, origin);
    preprocessor.output.reserve(text.len() / 4 + 2048);
    preprocessor.run(&mut |symbols| lexer.next(symbols), path, 0)?;
    Ok((preprocessor.output, sources))
}

/// The tokens of one more file, which sees none of the macros of the first.
fn preprocess_apart(path: &Path, sources: &mut Sources) -> Result<Vec<Token>, Error> {
    let (options, skipped) = (Options::default(), sources.skipped.len());
    let mut preprocessor = Preprocessor::new(&options, sources)?;
    let output = preprocessor.include(path, 0).map(|()| preprocessor.output);
    sources.skipped.truncate(skipped);
    output
}

struct Preprocessor<'a> {
    options: &'a Options,
    sources: &'a mut Sources,
    macros: Macros,
    packing: Packing,
    output: Vec<Token>,
    /// The tokens of each file that was included, by its real path. `#pragma once` leaves none.
    headers: FxHashMap<PathBuf, Rc<Vec<Token>>>,
    includes: usize,
    /// Tokens read or made so far.
    work: usize,
}

/// An open `#if`.
struct Conditional {
    opener: Token,
    is_active: bool,
    /// Whether no later branch can be taken.
    is_settled: bool,
}

impl<'a> Preprocessor<'a> {
    fn new(options: &'a Options, sources: &'a mut Sources) -> Result<Self, Error> {
        let (macros, packing, headers) = (Macros::default(), Packing::default(), FxHashMap::default());
        let mut preprocessor =
            Preprocessor { options, sources, macros, packing, output: Vec::new(), headers, includes: 0, work: 0 };
        preprocessor.predefine(prelude::MACROS, Origin::BUILT_IN)?;
        Ok(preprocessor)
    }

    fn predefine(&mut self, text: &str, origin: Origin) -> Result<(), Error> {
        let mut lexer = Lexer::new(text, origin);
        self.run(&mut |symbols| lexer.next(symbols), Path::new(""), 0)
    }

    /// Gives the text as it is to be lexed.
    fn add_file<'t>(&mut self, path: &Path, text: &'t str) -> Result<(Cow<'t, str>, Origin), Error> {
        let path = path.display().to_string();
        let text = plain_text(&path, text)?;
        self.sources.files.push(SourceFile { path, text: Some((*text).into()) });
        Ok((text, Origin(self.sources.files.len() as u16 - 1)))
    }

    fn include(&mut self, path: &Path, depth: usize) -> Result<(), Error> {
        let real = real_path(path);
        let tokens = match self.headers.get(&real) {
            Some(tokens) => tokens.clone(),
            None => {
                let text = read_text(path)?;
                let (text, origin) = self.add_file(path, &text)?;
                let mut tokens = Vec::with_capacity(text.len() / 4);
                lex(&text, origin, &mut self.sources.symbols, &mut tokens);
                Rc::new(tokens)
            }
        };
        self.headers.insert(real, tokens.clone());
        let mut tokens = tokens.iter().copied();
        self.run(&mut |_| tokens.next(), path, depth + 1)
    }

    fn spend(&mut self, tokens: usize, at: Token) -> Result<(), Error> {
        self.work += tokens;
        if self.work > limits::TOKENS {
            let message = format!("includes and macros come to more than {} tokens", limits::TOKENS);
            return Err(self.sources.error(Code::Limit, at, message));
        }
        Ok(())
    }

    /// Reads a text, whose tokens `source` gives.
    fn run(
        &mut self,
        source: &mut dyn FnMut(&mut Symbols) -> Option<Token>,
        path: &Path,
        depth: usize,
    ) -> Result<(), Error> {
        let (mut open, mut line): (Vec<Conditional>, _) = (Vec::new(), Vec::new());
        // Text waits in the output from here on, across conditionals, which may stand among a macro's arguments.
        let mut waiting = self.output.len();
        let mut next = source(&mut self.sources.symbols);
        while let Some(token) = next {
            next = source(&mut self.sources.symbols);
            self.spend(1, token)?;
            let is_active = open.last().is_none_or(|conditional| conditional.is_active);
            if token.kind != Kind::Hash || !token.has(Token::STARTS_LINE) {
                if is_active {
                    self.output.push(token);
                }
                continue;
            }
            line.clear();
            while let Some(token) = next.filter(|token| !token.has(Token::STARTS_LINE)) {
                self.spend(1, token)?;
                line.push(token);
                next = source(&mut self.sources.symbols);
            }
            if let [name, operands @ ..] = &line[..]
                && !self.conditional(*name, operands, &mut open, path)?
                && is_active
            {
                self.expand_output(waiting)?;
                self.directive(*name, operands, path, depth)?;
                waiting = self.output.len();
            }
        }
        match open.last() {
            Some(conditional) => {
                Err(self.sources.error(Code::Syntax, conditional.opener, "this `#if` has no `#endif`"))
            }
            None => self.expand_output(waiting),
        }
    }

    /// Expands the macros in the output from `start` on. What comes before the first is not copied.
    fn expand_output(&mut self, start: usize) -> Result<(), Error> {
        if let Some(first) = self.output[start..].iter().position(|token| self.macros.contains(token.symbol)) {
            let mut output = std::mem::take(&mut self.output);
            let text = output.split_off(start + first);
            self.expand(&text, &mut output, 0)?;
            self.output = output;
        }
        if let Some(limit) = self.packing.limit {
            self.output[start..].iter_mut().for_each(|token| token.pack(limit));
        }
        Ok(())
    }

    /// Obeys the directive if it is a conditional, and says whether it was.
    fn conditional(
        &mut self,
        name: Token,
        operands: &[Token],
        open: &mut Vec<Conditional>,
        path: &Path,
    ) -> Result<bool, Error> {
        let word = self.sources.symbols.text(name.symbol);
        match word {
            "if" | "ifdef" | "ifndef" => {
                let is_settled = open.last().is_some_and(|outer| !outer.is_active);
                open.push(Conditional { opener: name, is_active: false, is_settled });
            }
            "elif" | "else" | "endif" => {}
            _ => return Ok(false),
        }
        let Some(innermost) = open.last_mut() else {
            return Err(self.sources.error(Code::Syntax, name, format!("this `#{word}` has no `#if`")));
        };
        innermost.is_active = match (word, operands.first()) {
            ("endif", _) => return Ok(open.pop().is_some()),
            _ if innermost.is_settled => false,
            ("else", _) => true,
            ("ifdef" | "ifndef", Some(&operand)) => self.is_defined(operand) == (word == "ifdef"),
            _ => self.condition(name, operands, path)?,
        };
        innermost.is_settled |= innermost.is_active;
        Ok(true)
    }

    /// The vendor's qualifiers are keywords here, but macros in its SDK, and source tests for them.
    fn is_defined(&self, name: Token) -> bool {
        self.macros.contains(name.symbol)
            || name.kind != Kind::Name && self.sources.symbols.text(name.symbol).starts_with("__")
    }

    fn directive(&mut self, name: Token, operands: &[Token], path: &Path, depth: usize) -> Result<(), Error> {
        let symbols = &self.sources.symbols;
        match (symbols.text(name.symbol), operands.first().map(|first| symbols.text(first.symbol))) {
            ("define", _) => self.define(name, operands)?,
            ("undef", Some(_)) => self.macros.remove(operands[0].symbol),
            ("include", _) => self.include_directive(name, operands, path, depth)?,
            ("error", _) => {
                return Err(self.sources.error(Code::Invalid, name, format!("#error {}", symbols.spell(operands))));
            }
            ("pragma", Some("once")) => drop(self.headers.insert(real_path(path), Rc::default())),
            ("pragma", Some("pack")) => {
                let words: Vec<&str> = operands[1..].iter().map(|word| symbols.text(word.symbol)).collect();
                self.sources.has_unknown_layout |= self.packing.obey(&words).is_none();
            }
            ("pragma" | "warning" | "line", _) => {}
            _ if name.kind == Kind::Number => {}
            (word, _) => return Err(self.sources.error(Code::Syntax, name, format!("`#{word}` is not a directive"))),
        }
        Ok(())
    }

    fn include_directive(&mut self, at: Token, operands: &[Token], from: &Path, depth: usize) -> Result<(), Error> {
        self.includes += 1;
        if depth == limits::INCLUDE_DEPTH || self.includes > limits::INCLUDES {
            let message =
                format!("includes nest more than {} deep, or number over {}", limits::INCLUDE_DEPTH, limits::INCLUDES);
            return Err(self.sources.error(Code::Limit, at, message));
        }
        match self.find_header(at, operands, from)? {
            (_, Some(path)) => self.include(&path, depth)?,
            (name, None) => self.sources.skipped.push(name),
        }
        Ok(())
    }

    /// The header that `operands` name, as it is written, and its path if it exists.
    fn find_header(&mut self, at: Token, operands: &[Token], from: &Path) -> Result<(String, Option<PathBuf>), Error> {
        let mut expanded = Vec::new();
        let is_computed = operands.first().is_some_and(|first| first.is_word());
        if is_computed {
            self.expand(operands, &mut expanded, 0)?;
        }
        let written = self.sources.symbols.spell(if is_computed { &expanded } else { operands });
        let between = |open, close| Some(written.strip_prefix(open)?.split_once(close)?.0);
        let (name, beside) = match (between('"', '"'), between('<', '>')) {
            (Some(name), _) => (name, from.parent()),
            (_, Some(name)) => (name, None),
            _ if is_computed => return Ok((written, None)),
            _ => return Err(self.sources.error(Code::Syntax, at, "expected `\"file\"` or `<file>`")),
        };
        let dirs = beside.into_iter().chain(self.options.include_dirs.iter().map(PathBuf::as_path));
        let found = dirs.map(|dir| dir.join(name)).find(|path| path.is_file());
        let found = found.or_else(|| self.sources.library.installed(name, from));
        let root = self.options.include_root.as_deref();
        Ok((written, found.filter(|path| root.is_none_or(|root| real_path(path).starts_with(real_path(root))))))
    }
}

fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
