//! Finds the vector functions of a file, and for each a kernel that compiles and reaches it.

mod census;
mod entries;
mod guess;
mod outline;
mod search;
mod supplies;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use vfjit_ir::{Code, Error, Function, plain_text, read_text};

use self::census::{Text, Uses};
pub use self::entries::{Entry, entries, may_hold_entries};
use self::guess::{Guesser, type_by_name};
use self::outline::Routine;
use self::search::Search;
pub use self::supplies::{Headers, Locate};
use crate::lex::{Kind, Token};
use crate::unit::Pos;
use crate::{Options, Unit};

/// What a `DTYPE_` macro is guessed to be.
const USUAL_TYPES: [&str; 4] = ["float", "half", "bfloat16_t", "int8_t"];

/// How a vector function is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A `__VEC_SCOPE__` block.
    Block,
    /// A `__simd_vf__` definition.
    Function,
    /// Any other function that is given to `VF_CALL` or `asc_vf_call`.
    Target,
}

/// A vector function, and what became of it.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The file that holds it.
    pub path: PathBuf,
    /// The line of its `__VEC_SCOPE__`, or of its opening brace.
    pub line: u32,
    /// The column there.
    pub column: u32,
    /// How it is written.
    pub form: Form,
    /// The function that it is, or is in, if the file could be read that far.
    pub function: Option<String>,
    /// What became of it.
    pub verdict: Verdict,
    /// If it compiled, the headers that had to be found for that.
    pub headers: Headers,
    /// The name that the try that the verdict tells of did not know.
    unknown: Option<String>,
    /// How far the try that the verdict tells of got.
    progress: Option<usize>,
    lacks: Lack,
}

/// What another reading of the source might supply to a vector function that has not compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Lack {
    /// A declaration from a file that includes its own.
    Context,
    /// Values for `DTYPE_` macros, or other values than those that were tried.
    Macros,
    Nothing,
}

/// What became of a vector function.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// This kernel compiles, and holds a vector op from inside it.
    Compiled(Instantiation),
    /// Template arguments or macros other than those that were tried may reach it.
    NeedsArguments(Error),
    /// It cannot be compiled.
    Refused(Error),
}

/// All that is needed to compile a kernel again.
#[derive(Clone, Debug)]
pub struct Instantiation {
    /// The kernel's name, with its template arguments.
    pub kernel: String,
    /// Where those come from.
    pub basis: Basis,
    /// How its source is read.
    pub reading: Reading,
}

/// Where a kernel's template arguments and macros come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// It needs none.
    Plain,
    /// The source writes them.
    Seen,
    /// At least one is a guess.
    Guessed,
}

/// One way to read a file.
#[derive(Clone, Debug)]
pub struct Reading {
    /// The file itself, or one that includes it.
    pub file: PathBuf,
    /// The macros that were guessed, each as `NAME=VALUE`.
    pub defines: Vec<String>,
}

/// Takes each kernel that reaches something new. Its error refuses what the kernel reached.
pub type Keep<'a> = &'a dyn Fn(Function) -> Result<(), Error>;

impl Finding {
    fn new(path: &Path, form: Form, mark: Token) -> Finding {
        let verdict = Verdict::NeedsArguments(Error::new(Code::Argument, "it is under an `#if` that is false"));
        let Token { line, column, .. } = mark;
        Finding {
            path: path.to_owned(),
            line,
            column,
            form,
            function: None,
            verdict,
            headers: Headers::default(),
            unknown: None,
            progress: None,
            lacks: Lack::Context,
        }
    }

    /// Whether its verdict is [`Verdict::Compiled`].
    pub fn is_compiled(&self) -> bool {
        matches!(self.verdict, Verdict::Compiled(_))
    }
}

/// The text of a file, to be searched. Without its NULs, UTF-16 shows its vector functions, so that they are refused.
pub fn read(path: &Path) -> Result<String, Error> {
    let text = read_text(path)?.replace('\0', "");
    Ok(plain_text(&path.to_string_lossy(), &text)?.into_owned())
}

/// Whether a text may hold or call a vector function. It is much quicker than a survey.
pub fn may_hold_any(text: &str) -> bool {
    ["__VEC_SCOPE__", "__simd_vf__", "VF_CALL", "asc_vf_call"].iter().any(|word| text.contains(word))
}

/// The vector functions that a file holds or calls. `includers` are files through which it may be read, the best first.
pub fn survey(path: &Path, includers: &[&Path], options: &Options, keep: Keep) -> Result<Vec<Finding>, Error> {
    survey_among(path, includers, &|_| None, options, keep)
}

/// The same, in a tree of files in which `locate` finds the includes that the options do not.
pub fn survey_among(
    path: &Path,
    includers: &[&Path],
    locate: Locate,
    options: &Options,
    keep: Keep,
) -> Result<Vec<Finding>, Error> {
    let written = read(path)?;
    let text = Text::new(&written);
    let (found, targets) = text.vector_functions();
    if found.is_empty() && targets.is_empty() && !written.contains("__VEC_SCOPE__") {
        return Ok(Vec::new());
    }
    let mut uses = Uses::default();
    includers.iter().filter_map(|path| read(path).ok()).for_each(|other| Text::new(&other).add_uses(&mut uses));
    text.add_uses(&mut uses);
    let findings = found.into_iter().map(|(form, mark)| Finding::new(path, form, mark)).collect();
    let mut survey = Survey { path, options, keep, uses, targets, findings, headers: Headers::default() };
    let files = || std::iter::once(path).chain(includers.iter().copied());
    for (index, file) in files().enumerate() {
        if index == 0 || survey.lacks(Lack::Context) {
            survey.read_with_types(file, &[]);
        }
    }
    // What is left may lack what its build would supply.
    for file in files() {
        let unknown = survey.findings.iter().filter(|one| !one.is_compiled()).filter_map(|one| one.unknown.as_deref());
        if survey.lacks(Lack::Context)
            && let Some((headers, defines)) = supplies::guess(path, file, unknown.collect(), locate, options)
        {
            survey.headers = headers;
            survey.read_with_types(file, &defines);
        }
    }
    Ok(survey.findings)
}

/// The `DTYPE_` macros that a unit lacks.
fn type_macros(unit: &Unit) -> BTreeSet<String> {
    let words = unit.tokens.from(0).iter().map(|token| unit.text(token.symbol));
    words.filter(|word| word.starts_with("DTYPE_")).map(str::to_owned).collect()
}

struct Survey<'a> {
    path: &'a Path,
    options: &'a Options,
    keep: Keep<'a>,
    uses: Uses,
    /// The `VF_CALL` targets that the file does not define.
    targets: Vec<String>,
    findings: Vec<Finding>,
    headers: Headers,
}

impl Survey<'_> {
    fn lacks(&self, lack: Lack) -> bool {
        self.findings.iter().any(|finding| !finding.is_compiled() && finding.lacks == lack)
    }

    /// Searches a file as it is, and then with guesses for the `DTYPE_` macros that it lacks.
    fn read_with_types(&mut self, file: &Path, defines: &[String]) {
        let macros = self.read(Reading { file: file.to_owned(), defines: defines.to_vec() }, Lack::Context);
        for ty in USUAL_TYPES.iter().filter(|_| !macros.is_empty()) {
            if self.lacks(Lack::Macros) {
                let types = macros.iter().map(|name| format!("{name}={}", type_by_name(name).unwrap_or(ty)));
                let defines = defines.iter().cloned().chain(types).collect();
                self.read(Reading { file: file.to_owned(), defines }, Lack::Macros);
            }
        }
    }

    /// Searches the source as it is read one way, and gives the `DTYPE_` macros that it lacks.
    fn read(&mut self, reading: Reading, supplies: Lack) -> BTreeSet<String> {
        let mut unit = match Unit::from_file(&reading.file, &self.headers.added_to(self.options, &reading.defines)) {
            Ok(unit) => unit,
            Err(error) => {
                let unexplained = self.findings.iter_mut().filter(|one| one.progress.is_none() && !one.is_compiled());
                unexplained.for_each(|one| (one.verdict, one.progress) = (Verdict::Refused(error.clone()), Some(0)));
                return BTreeSet::new();
            }
        };
        let routines = outline::routines(&mut unit);
        let marks = self.marks(&unit, &routines);
        let macros = if marks.is_empty() { BTreeSet::new() } else { type_macros(&unit) };
        let (guesser, findings) = (Guesser::new(&unit, &self.uses), &mut self.findings[..]);
        let (unit, routines, reading, proven) = (&mut unit, &routines[..], &reading, FxHashMap::default());
        let (keep, headers) = (self.keep, &self.headers);
        Search { unit, routines, guesser, reading, headers, findings, marks, keep, proven, supplies }.run();
        macros
    }

    /// The finding that each token of a unit marks. Blocks that macros make, and targets in other files, are added.
    fn marks(&mut self, unit: &Unit, routines: &[Routine]) -> FxHashMap<Pos, usize> {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let own = real(self.path);
        let paths = unit.sources.files.iter().map(|file| real(Path::new(&file.path)));
        let paths: Vec<PathBuf> = paths.map(|path| if path == own { self.path.to_owned() } else { path }).collect();
        let mut marks = FxHashMap::default();
        for routine in routines {
            let (name, head) = (unit.text(unit.tokens[routine.decl.at].symbol), routine.decl.start..routine.decl.at);
            let is_special = |token: &Token| matches!(unit.text(token.symbol), "__simd_vf__" | "__simt_vf__");
            let is_target =
                self.targets.iter().any(|target| target == name) && !unit.tokens.slice(head).iter().any(is_special);
            let blocks = routine.body.clone().filter(|&at| unit.tokens.kind(at) == Kind::VecScope);
            for at in std::iter::once(routine.body.start).chain(blocks) {
                let token = unit.tokens[at];
                let Some(path) = token.origin.file().map(|file| &paths[file]) else { continue };
                let is_here = |one: &Finding| (one.line, one.column) == (token.line, token.column) && one.path == *path;
                let index = self.findings.iter().position(is_here).unwrap_or(self.findings.len());
                if index == self.findings.len() {
                    match token.kind {
                        Kind::VecScope if path == self.path => {
                            self.findings.push(Finding::new(path, Form::Block, token))
                        }
                        Kind::OpenBrace if is_target => self.findings.push(Finding::new(path, Form::Target, token)),
                        _ => continue,
                    }
                }
                self.findings[index].function = Some(name.to_owned());
                marks.insert(at, index);
            }
        }
        marks
    }
}
