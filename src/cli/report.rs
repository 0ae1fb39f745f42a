//! Prints what a command has to say, and gives its exit status.

use std::io::{ErrorKind, IsTerminal, Write};

use crate::{Error, Place};
use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use serde_json::{Value, json};

use super::options::cannot_write;

/// A command's result, for scripts and for people.
pub struct Report {
    object: Value,
    is_begun: bool,
    text: String,
    error: Option<Error>,
    /// The sanitizer's, which the error may be one of.
    findings: Vec<Error>,
}

impl Report {
    pub fn new(object: Value, text: String) -> Report {
        Report { object, is_begun: false, text, error: None, findings: Vec::new() }
    }

    /// Says whether the JSON object's brace and first members have been printed already.
    pub fn continuing(self, is_begun: bool) -> Report {
        Report { is_begun, ..self }
    }

    pub fn failure(error: Error) -> Report {
        Report::new(json!({}), String::new()).with_error(Some(error))
    }

    pub fn with_error(self, error: Option<Error>) -> Report {
        Report { error, ..self }
    }

    pub fn with_findings(mut self, findings: Vec<Error>) -> Report {
        self.object["findings"] = findings.iter().map(error_object).collect();
        Report { findings, ..self }
    }

    pub fn print(mut self, as_json: bool) -> u8 {
        if as_json {
            self.object["ok"] = self.error.is_none().into();
            self.object["error"] = self.error.as_ref().map(error_object).into();
            self.text = format!("{}\n", self.object).split_off(self.is_begun.into());
        }
        let mut stdout = std::io::stdout().lock();
        let written = stdout.write_all(self.text.as_bytes()).and_then(|()| stdout.flush());
        // A reader such as `head` may stop early, which is no error of ours.
        let unwritten = written.err().filter(|cause| cause.kind() != ErrorKind::BrokenPipe);
        let error = self.error.or(unwritten.map(|cause| cannot_write("standard output", cause)));
        let shown = self.findings.iter().chain(error.iter().filter(|error| !self.findings.contains(error)));
        let colour =
            std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        for diagnostic in shown {
            // If standard error is closed too, the status still tells.
            let _ = writeln!(std::io::stderr(), "{}", render(diagnostic, colour));
        }
        error.map_or(0, |error| if error.code.is_fault() { 1 } else { 2 })
    }
}

/// The error as `--json` gives it.
pub fn error_object(error: &Error) -> Value {
    let place = |place: &Place| json!({ "file": place.path, "line": place.line, "column": place.column });
    json!({
        "code": error.code.to_string(),
        "message": error.message,
        "place": error.place.as_deref().map(place),
        "related": error.related.as_deref().map(|(at, message)| json!({ "place": place(at), "message": message })),
        "notes": error.notes,
    })
}

/// The error as rustc would show it.
pub fn render(error: &Error, colour: bool) -> String {
    let level = if error.code.is_warning() { Level::WARNING } else { Level::ERROR };
    let title = level.primary_title(&error.message).id(error.code.to_string());
    let related = error.related.as_deref().map(|(place, label)| excerpt(place, AnnotationKind::Context, Some(label)));
    let primary = error.place.as_deref().map(|place| excerpt(place, AnnotationKind::Primary, None));
    let group = Group::with_title(title).elements(primary).elements(related);
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&[group.elements(error.notes.iter().map(|note| Level::NOTE.message(note)))])
}

/// A place's line with its word marked, or only the place if the line is not at hand.
fn excerpt<'a>(place: &'a Place, kind: AnnotationKind, label: Option<&'a str>) -> Element<'a> {
    match place.text.as_deref().and_then(|text| Some((text, word_at(text, place.column)?))) {
        Some((text, word)) => {
            let snippet = Snippet::source(text).path(&place.path).line_start(place.line as usize);
            snippet.annotation(kind.span(word).label(label)).into()
        }
        None => Origin::path(&place.path).line(place.line as usize).char_column(place.column as usize).into(),
    }
}

/// The bytes of the name, or else the one character, that starts at a column.
fn word_at(line: &str, column: u32) -> Option<std::ops::Range<usize>> {
    let (start, first) = line.char_indices().chain([(line.len(), '\0')]).nth((column as usize).checked_sub(1)?)?;
    let length = line[start..].find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(line.len() - start);
    Some(start..(start + length.max(first.len_utf8())).min(line.len()))
}
