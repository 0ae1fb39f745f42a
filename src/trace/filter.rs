//! Picks the steps to show.

use std::ops::Range;
use std::path::Path;
use std::str::FromStr;

use vfjit_ir::{Construct, Error, File, Function, Position, Space, Watched};

use super::Span;
use super::memory::range;
use crate::runtime::argument_error;

/// A step must pass each list that is not empty, and passes a list by matching one entry.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    /// Lines of the source.
    pub lines: Vec<Line>,
    /// Loop counters with a value. Those of different names must all hold.
    pub rounds: Vec<(String, i64)>,
    /// Blocks of the launch.
    pub blocks: Vec<u32>,
    /// Memory that the step reads or writes.
    pub spans: Vec<Span>,
}

/// Some lines of the source: `15`, `15..=20` or `rows.h:15`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// The end of the file's path, or `None` for any file.
    pub file: Option<String>,
    /// Their numbers.
    pub numbers: Range<usize>,
}

impl FromStr for Line {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Line, &'static str> {
        let (file, numbers) = text.rsplit_once(':').map_or((None, text), |(file, rest)| (Some(file.to_owned()), rest));
        let numbers = range(numbers).filter(|numbers| !numbers.is_empty());
        Ok(Line { file, numbers: numbers.ok_or("it needs a line or a range, as in 15, 15..=20 or rows.h:15")? })
    }
}

/// A filter whose files have been looked up.
pub(super) struct Matcher<'a> {
    filter: &'a Filter,
    lines: Vec<(File, Range<usize>)>,
}

impl Filter {
    pub(super) fn prepare(&self, function: &Function) -> Result<Matcher<'_>, Error> {
        let mut counters = Vec::new();
        function.for_each_inst(|_, inst| {
            if let Some(Construct::Loop { counter: Some(name), .. }) = inst.construct() {
                counters.push(format!("`{name}`"));
            }
        });
        if let Some((name, _)) = self.rounds.iter().find(|(name, _)| !counters.contains(&format!("`{name}`"))) {
            counters.sort();
            counters.dedup();
            let known =
                if counters.is_empty() { "it has no loop".into() } else { format!("it has {}", counters.join(", ")) };
            return Err(argument_error(format!("`{}` has no loop counter `{name}`", function.name)).note(known));
        }
        let mut lines = Vec::new();
        for Line { file, numbers } in &self.lines {
            let is_named = |path: &str| file.as_ref().is_none_or(|end| Path::new(path).ends_with(end));
            let before = lines.len();
            lines.extend(function.files.iter().filter(|it| is_named(&it.1.path)).map(|it| (it.0, numbers.clone())));
            if let Some(file) = file.as_ref().filter(|_| lines.len() == before) {
                return Err(argument_error(format!("`{}` has no code in a file `{file}`", function.name)));
            }
        }
        Ok(Matcher { filter: self, lines })
    }
}

impl Matcher<'_> {
    /// Whether the step that starts with this op passes all but the spans.
    pub fn takes_step(&self, block: u32, first: &Watched<'_>) -> bool {
        let Filter { lines, rounds, .. } = self.filter;
        let is_on_line =
            |at: Position| self.lines.iter().any(|it| it.0 == at.file && it.1.contains(&(at.line as usize)));
        let holds = |name: &str| {
            let values = || rounds.iter().filter(|round| round.0 == name).map(|round| round.1);
            first.counters().any(|counter| counter.0 == name && values().any(|value| value == counter.1))
        };
        self.takes_block(Space::Ub, block)
            && (lines.is_empty() || first.position().is_some_and(is_on_line))
            && rounds.iter().all(|(name, _)| holds(name))
    }

    pub fn takes_op(&self, watched: &Watched<'_>) -> bool {
        let spans = &self.filter.spans;
        let mut is_taken = spans.is_empty();
        if !is_taken {
            watched.for_each_piece(|piece| is_taken |= spans.iter().any(|span| span.overlaps(piece)));
        }
        is_taken
    }

    /// Whether a block's work on this memory counts. Each block has a UB of its own, and all share GM.
    pub fn takes_block(&self, space: Space, block: u32) -> bool {
        space == Space::Gm || self.filter.blocks.is_empty() || self.filter.blocks.contains(&block)
    }
}
