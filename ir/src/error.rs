//! The one error type of vfjit, from reading source to comparing results.

use std::fmt;

use crate::{MAX_NESTING, SourceFile};

/// The longest line of source that an error shows.
const MAX_LINE_BYTES: usize = 1000;
/// The longest message or note that is shown whole. A list of a kernel's arguments may need this much.
const MAX_MESSAGE_BYTES: usize = 8000;

attribute! {
    /// The kind of an error, as in `error[misaligned]`.
    Code {
        /// An address is not a multiple of what its access needs.
        Misaligned = "misaligned",
        /// An access leaves its memory.
        OutOfBounds = "out-of-bounds",
        /// A store is inside UB, but outside every buffer.
        Overrun = "overrun",
        /// A scalar integer is divided by zero.
        DivisionByZero = "division-by-zero",
        /// A queue or a pool is misused.
        Queue = "queue",
        /// An assertion of the kernel fails, or it traps.
        Assert = "assert",
        /// A block waits for others that never come.
        Deadlock = "deadlock",
        /// Loops ran more rounds, or moved more bytes, than were allowed.
        StepLimit = "step-limit",
        /// The caller stopped the run.
        Stopped = "stopped",
        /// A result is not the golden one, or two engines disagree.
        Mismatch = "mismatch",
        /// Something unset reaches memory, a store's mask, an address or a condition.
        Uninitialized = "uninitialized",
        /// Two accesses to the same bytes may change places on the card.
        MissingBarrier = "missing-barrier",
        /// A store stream ends with bytes that it has not written.
        Unflushed = "unflushed",
        /// Storing squeezes do not alternate with their stores.
        SqueezeOrder = "squeeze-order",
        /// Two lanes of one store, or two blocks, write one place.
        WriteConflict = "write-conflict",
        /// A warning: a store ignores the partial mask that it is given.
        IgnoredMask = "ignored-mask",
        /// A warning: the vendor's compiler is reported to cut this kind of loop short.
        ShortLoop = "short-loop",
        /// The source breaks the grammar.
        Syntax = "syntax",
        /// A name is unknown, and is not the vendor's.
        Undeclared = "undeclared",
        /// The rules of the language or of the vendor forbid it.
        Invalid = "invalid",
        /// It is legal, but not modelled.
        Unsupported = "unsupported",
        /// An argument, a file or the kernel's name is missing or wrong.
        Argument = "argument",
        /// The engine cannot run on this host.
        Engine = "engine",
        /// An operator's host code cannot be built.
        Build = "build",
        /// An operator's tiling refuses a call, crashes or hangs.
        Tiling = "tiling",
        /// The input is past a stated limit.
        Limit = "limit",
    }
}

impl Code {
    /// Whether the kernel ran and went wrong, as opposed to not being runnable.
    pub const fn is_fault(self) -> bool {
        use Code::*;
        !matches!(self, Syntax | Undeclared | Invalid | Unsupported | Argument | Engine | Build | Tiling | Limit)
    }

    /// Whether a run that finds it still succeeds.
    pub const fn is_warning(self) -> bool {
        matches!(self, Code::IgnoredMask | Code::ShortLoop)
    }
}

/// A place in a file, complete enough to show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file's path.
    pub path: String,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// The line's text, if the file was at hand and the line is short enough to show.
    pub text: Option<String>,
}

impl Place {
    /// The place at a line and column of a file.
    pub fn new(file: &SourceFile, line: u32, column: u32) -> Place {
        let text = file.text.as_deref().and_then(|text| text.lines().nth(line.checked_sub(1)? as usize));
        Place::on_line(&file.path, line, column, text)
    }

    pub(crate) fn on_line(path: &str, line: u32, column: u32, text: Option<&str>) -> Place {
        let text = text.filter(|text| text.len() <= MAX_LINE_BYTES).map(str::to_owned);
        Place { path: path.to_owned(), line, column, text }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.path, self.line, self.column)
    }
}

/// Why a kernel could not be run, or went wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// Its kind.
    pub code: Code,
    /// One line that names the cause.
    pub message: String,
    /// The source at fault, if any. Boxed, since results that may hold an error are passed up deep recursions.
    pub place: Option<Box<Place>>,
    /// Another place that is involved, and what it has to do with the error.
    pub related: Option<Box<(Place, String)>>,
    /// Context and advice, a line each.
    pub notes: Vec<String>,
}

impl Error {
    /// An error with no place and no notes.
    pub fn new(code: Code, message: impl Into<String>) -> Error {
        Error { code, message: shortened(message.into()), place: None, related: None, notes: Vec::new() }
    }

    pub(crate) fn nests_too_deep() -> Error {
        Error::new(Code::Limit, format!("control flow nests more than {MAX_NESTING} deep"))
    }

    /// The same error, at a place.
    #[must_use]
    pub fn at(mut self, place: Place) -> Error {
        self.place = Some(Box::new(place));
        self
    }

    /// The same error, with one more note.
    #[must_use]
    pub fn note(mut self, note: impl Into<String>) -> Error {
        self.notes.push(shortened(note.into()));
        self
    }
}

/// Only the two ends of a text that echoes a huge name.
fn shortened(mut text: String) -> String {
    const KEPT: usize = 150;
    if text.len() > MAX_MESSAGE_BYTES {
        text.replace_range(text.floor_char_boundary(KEPT)..text.floor_char_boundary(text.len() - KEPT), "...");
    }
    text
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]: {}", if self.code.is_warning() { "warning" } else { "error" }, self.code, self.message)?;
        if let Some(place) = &self.place {
            write!(f, "\n --> {place}")?;
        }
        if let Some((place, label)) = self.related.as_deref() {
            write!(f, "\n ::: {place}: {label}")?;
        }
        self.notes.iter().try_for_each(|note| write!(f, "\n  = note: {note}"))
    }
}

impl std::error::Error for Error {}
