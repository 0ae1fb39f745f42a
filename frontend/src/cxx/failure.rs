//! Errors while they are cheap. Many are caught by overload resolution, so places and advice wait until the end.

use vfjit_ir::{Code, Error};

use crate::lex::{Kind, Symbol};
use crate::prelude::Elsewhere;
use crate::unit::{Pos, Unit};

pub type Result<T> = std::result::Result<T, Box<Failure>>;

#[derive(Clone, Debug)]
pub struct Failure {
    pub code: Code,
    pub cause: Cause,
    /// Whether it is what C++ calls a substitution failure: the source is known to be ill-formed, and in the immediate
    /// context. No other failure may discard a candidate.
    pub is_soft: bool,
    pub message: String,
    pub at: Pos,
    /// The user's token that led there, if that is in one of the vendor's libraries.
    pub users_site: Option<Pos>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Other,
    /// A name is not known.
    Unknown(Symbol),
    /// It needs a template parameter that is still being deduced.
    Dependent,
    /// A pattern that is being tried out names a pack of this length, or with `None` one that is being deduced.
    Pack(Option<usize>),
    /// A `static_assert` fails, in the source or in the vendor's headers. It counts even in code that never runs.
    Assertion,
}

impl Failure {
    /// The place of a failure that belongs wherever the thing that fails is used.
    pub(super) const AT_USE: Pos = Pos::MAX;

    pub(super) fn new(code: Code, at: Pos, message: String) -> Box<Failure> {
        let is_soft = code == Code::Invalid;
        Box::new(Failure { code, cause: Cause::Other, is_soft, message, at, users_site: None, notes: Vec::new() })
    }

    pub(super) fn because(mut self: Box<Self>, cause: Cause) -> Box<Self> {
        self.cause = cause;
        self.hard()
    }

    /// Gives it the cause [`Cause::Assertion`].
    pub fn asserted(self: Box<Self>) -> Box<Self> {
        self.because(Cause::Assertion)
    }

    /// The same failure, outside the immediate context of a substitution.
    pub(super) fn hard(mut self: Box<Self>) -> Box<Self> {
        self.is_soft = false;
        self
    }

    /// Whether it counts even in code that never runs.
    pub(super) fn is_fatal(&self) -> bool {
        self.cause == Cause::Assertion || self.code == Code::Limit
    }

    /// Adds a link to the chain of calls and instantiations that led here.
    pub(super) fn within(mut self: Box<Self>, link: impl FnOnce() -> String) -> Box<Self> {
        const LONGEST_CHAIN: usize = 12;
        if self.notes.len() < LONGEST_CHAIN && self.cause != Cause::Dependent {
            self.notes.push(link());
        }
        self
    }

    /// The part of Ascend C that an unknown name shows the kernel to need, and what shows it.
    fn elsewhere(&self, unit: &Unit) -> Option<(String, Elsewhere)> {
        let Cause::Unknown(name) = self.cause else { return None };
        let (name, cann) = (unit.text(name), &unit.sources.cann);
        // A class's member is none of them, and nor is the name of a kernel.
        let before = unit.tokens.kind(self.at.max(1) - 1);
        let is_of_build = name.starts_with("TILING_") || crate::prelude::is_set_by_build(name);
        if matches!(before, Kind::Dot | Kind::Arrow) || self.code == Code::Argument || is_of_build {
            return None;
        }
        let may_be_vendors = match before {
            Kind::Scope => unit.text(unit.tokens[self.at.max(2) - 2].symbol) == "AscendC",
            // A call may find a function through its arguments.
            _ => {
                self.code == Code::Unsupported || matches!(unit.tokens.kind(self.at + 1), Kind::OpenParen | Kind::Less)
            }
        };
        let is_missing = |part: &Elsewhere| match part {
            Elsewhere::HighLevelApi => may_be_vendors && !cann.has_high_level_api(),
            _ => may_be_vendors || before != Kind::Scope,
        };
        let named = Elsewhere::of(name).filter(is_missing).map(|part| (format!("`{name}`"), part));
        named.or_else(|| {
            let header = unit.sources.lost.iter().find(|lost| Elsewhere::is_of_opbase(lost) && !cann.has_opbase())?;
            Some((format!("`{name}` is not declared, and {header}"), Elsewhere::Opbase))
        })
    }

    /// The error that the user sees.
    pub fn report(self, unit: &Unit) -> Error {
        let elsewhere = self.elsewhere(unit);
        let (code, message) = match &elsewhere {
            Some((subject, part)) => (Code::Unsupported, format!("{subject} {}", part.describe())),
            None => (self.code, self.message),
        };
        let mut error = unit.sources.error(code, unit.tokens[self.users_site.unwrap_or(self.at)], message);
        if let Some(place) = self.users_site.and_then(|_| unit.sources.place(unit.tokens[self.at])) {
            error = error.note(format!("in the vendor's library, at {}:{}:{}", place.path, place.line, place.column));
        }
        if let Some((_, part)) = elsewhere {
            error.notes.extend(part.advice());
        } else if let Cause::Unknown(name) = self.cause {
            error.notes.extend(match unit.text(name) {
                "TILING_KEY" => Some("the vendor's build sets the tiling key; give it as `-D TILING_KEY=N`".to_owned()),
                "TILING_STRUCT" => Some("name the tiling struct with `-D TILING_STRUCT=NAME`".to_owned()),
                name => nearest_name(unit, name).map(|near| format!("did you mean `{near}`?")),
            });
            let mut skipped: Vec<&str> = unit.sources.skipped.iter().map(String::as_str).collect();
            skipped.retain(|include| !crate::prelude::is_stood_for(include, unit.sources.cann.has_high_level_api()));
            skipped.sort_unstable();
            skipped.dedup();
            if !skipped.is_empty() {
                let more = if skipped.len() > 12 { " and more" } else { "" };
                skipped.truncate(12);
                error = error
                    .note(format!("these includes were not found, and were skipped: {}{more}", skipped.join(", ")));
            }
        }
        self.notes.into_iter().fold(error, Error::note)
    }
}

fn nearest_name<'a>(unit: &'a Unit, name: &str) -> Option<&'a str> {
    let written = unit.tokens.from(0).iter().filter(|token| token.kind == Kind::Name && token.origin.file().is_some());
    let mut symbols: Vec<Symbol> = written.map(|token| token.symbol).chain(unit.names()).collect();
    symbols.sort_unstable_by_key(|symbol| symbol.index());
    symbols.dedup();
    let farthest = (name.len() / 3).clamp(1, 3);
    let built_in = crate::prelude::names().map(|text| -> &'a str { text });
    built_in
        .chain(symbols.into_iter().map(|symbol| unit.text(symbol)))
        .filter(|&other| other != name && other.len().abs_diff(name.len()) <= farthest && other.len() < 200)
        .map(|other| (strsim::osa_distance(name, other), other))
        .filter(|&(distance, _)| distance <= farthest && distance < name.len())
        .min_by_key(|near| near.0)
        .map(|near| near.1)
}

/// Keeps a failure as a value, for a part of the source that may never be needed. A limit is never kept.
pub fn defer<T>(result: Result<T>) -> Result<Result<T>> {
    match result {
        Err(failure) if failure.code == Code::Limit => Err(failure),
        other => Ok(other),
    }
}

/// Gives `None` for a substitution failure.
pub fn unless_ill_formed<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(failure) if failure.is_soft => Ok(None),
        other => other.map(Some),
    }
}
