//! Errors while they are cheap. Most are caught by overload resolution, so places and advice wait until the end.

use vfjit_ir::{Code, Error};

use super::Evaluator;
use crate::lex::{Kind, Origin, Symbol};
use crate::unit::{Pos, Unit};

pub type Result<T> = std::result::Result<T, Box<Failure>>;

#[derive(Clone, Debug)]
pub struct Failure {
    pub code: Code,
    pub cause: Cause,
    pub message: String,
    pub at: Pos,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Other,
    /// A name is not known.
    Unknown(Symbol),
    /// It needs a template parameter that is still being deduced.
    Dependent,
    /// A `static_assert` fails, in the source or in the vendor's headers. It counts even in code that never runs.
    Assertion,
}

impl Failure {
    /// Gives it the cause [`Cause::Assertion`].
    pub fn asserted(mut self: Box<Self>) -> Box<Self> {
        self.cause = Cause::Assertion;
        self
    }

    /// Adds a link to the chain of calls and instantiations that led here.
    pub fn within(mut self: Box<Self>, link: impl FnOnce() -> String) -> Box<Self> {
        const LONGEST_CHAIN: usize = 12;
        if self.notes.len() < LONGEST_CHAIN && self.cause != Cause::Dependent {
            self.notes.push(link());
        }
        self
    }

    /// The error that the user sees.
    pub fn report(self, unit: &Unit) -> Error {
        let mut error = unit.sources.error(self.code, unit.tokens[self.at], self.message);
        if let Cause::Unknown(name) = self.cause {
            error.notes.extend(match unit.text(name) {
                "TILING_KEY" => Some("the vendor's build sets the tiling key; give it as `-D TILING_KEY=N`".to_owned()),
                "TILING_STRUCT" => Some("name the tiling struct with `-D TILING_STRUCT=NAME`".to_owned()),
                name => nearest_name(unit, name).map(|near| format!("did you mean `{near}`?")),
            });
            let mut skipped: Vec<&str> = unit.sources.skipped.iter().map(String::as_str).collect();
            // The prelude stands for this one.
            skipped.retain(|include| !include.contains("kernel_operator.h"));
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

impl Evaluator<'_> {
    /// A failure at a token or, if that is in the prelude, at the user's code that led there.
    pub(super) fn fail_at(&self, at: Pos, code: Code, message: impl Into<String>) -> Box<Failure> {
        let at = if self.tokens()[at].origin == Origin::BUILT_IN { self.site } else { at };
        Box::new(Failure { code, cause: Cause::Other, message: message.into(), at, notes: Vec::new() })
    }

    /// A failure at the token that was just passed.
    pub(super) fn fail(&self, code: Code, message: impl Into<String>) -> Box<Failure> {
        self.fail_at(self.cursor.pos.saturating_sub(1), code, message)
    }

    /// A failure at the call or operator that is being evaluated.
    pub fn fail_here(&self, code: Code, message: impl Into<String>) -> Box<Failure> {
        self.fail_at(self.site, code, message)
    }

    pub(super) fn invalid(&self, message: impl Into<String>) -> Box<Failure> {
        self.fail(Code::Invalid, message)
    }

    pub(super) fn unsupported(&self, what: impl std::fmt::Display) -> Box<Failure> {
        self.fail(Code::Unsupported, format!("{what} is not modelled"))
    }

    pub(super) fn limit(&self, message: String) -> Box<Failure> {
        self.fail(Code::Limit, message)
    }

    pub(super) fn not_constant(&self) -> Box<Failure> {
        self.invalid("this must be a constant, but is known only at run time")
    }

    pub(super) fn dependent(&self) -> Box<Failure> {
        let mut failure = self.invalid("a template parameter cannot be deduced here");
        failure.cause = Cause::Dependent;
        failure
    }

    pub(super) fn expected(&self, what: &str) -> Box<Failure> {
        let (at, text) = (self.cursor.pos, self.text(self.token().symbol));
        match self.kind() {
            Kind::Foreign => self.fail_at(at, Code::Unsupported, format!("`{text}` is not modelled")),
            Kind::End => self.fail_at(at, Code::Syntax, format!("expected {what}, but the text ends")),
            _ => self.fail_at(at, Code::Syntax, format!("expected {what}, found `{text:.40}`")),
        }
    }

    /// The failure of a name that is not known. `owner` is what it was sought in, if that was said.
    pub(super) fn unknown(&self, at: Pos, owner: Option<&str>, may_be_vendors: bool) -> Box<Failure> {
        let symbol = self.tokens()[at].symbol;
        let name = format!("{}{}", owner.map_or(String::new(), |owner| format!("{owner}::")), self.text(symbol));
        let mut failure = match (self.tokens()[at].origin, may_be_vendors) {
            (Origin::ARGUMENT, _) => self.fail_at(at, Code::Argument, format!("the source declares no `{name}`")),
            (_, true) => self.fail_at(at, Code::Unsupported, format!("`{name}` is not declared, or is not modelled")),
            (_, false) => self.fail_at(at, Code::Undeclared, format!("`{name}` is not declared")),
        };
        failure.cause = Cause::Unknown(symbol);
        failure
    }

    /// `file:line:column` of a token, after a preposition, if it is in a file.
    pub(super) fn whereabouts(&self, preposition: &str, at: Pos) -> String {
        let token = self.tokens()[at];
        let path = token.origin.file().map(|file| &self.unit.sources.files[file].path);
        path.map_or(String::new(), |path| format!("{preposition} {path}:{}:{}", token.line, token.column))
    }
}

/// Keeps a failure as a value, for a part of the source that may never be needed. A limit is never kept.
pub fn tolerate<T>(result: Result<T>) -> Result<Result<T>> {
    match result {
        Err(failure) if failure.code == Code::Limit => Err(failure),
        other => Ok(other),
    }
}
