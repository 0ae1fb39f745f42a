//! Steps and origins in words. `{:#}` shows every value of a step, and `{}` the first few.

use std::fmt::{self, Display, Formatter};

use vfjit_ir::Place;

use super::{Action, Effect, Hop, Lanes, Origin, Picture, Site, Step, Values};

/// How many values, runs of lanes, spans, calls and cells of a picture fit a line.
const VALUES: usize = 8;
const RUNS: usize = 6;
const SPANS: usize = 4;
const CALLS: usize = 3;
const CELLS: usize = 16;
/// How much of a source line is shown.
const SOURCE_CHARS: usize = 120;

/// The first items, and `...` if there are more.
fn list(items: impl Iterator<Item = String>, most: usize) -> String {
    let mut shown: Vec<String> = items.take(most.saturating_add(1)).collect();
    shown.iter_mut().skip(most).for_each(|item| *item = "...".to_owned());
    shown.join(", ")
}

fn file_and_line(place: &Place) -> String {
    format!("{}:{}", place.path.rsplit(['/', '\\']).next().unwrap_or_default(), place.line)
}

impl Site {
    /// The source from the call to the end of its line, or else the op.
    pub fn source(&self) -> String {
        let Some((text, column)) = self.place.as_ref().and_then(|it| Some((it.text.as_deref()?, it.column))) else {
            return self.op.to_string();
        };
        // A long line is shown from the call on.
        let start = if text.trim().chars().nth(SOURCE_CHARS).is_some() { column.saturating_sub(1) as usize } else { 0 };
        let shown = text.chars().skip(start).skip_while(|it| it.is_whitespace()).take(SOURCE_CHARS);
        shown.map(|it| if it.is_control() { ' ' } else { it }).collect::<String>().trim_end().to_owned()
    }
}

impl Display for Site {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{} ", file_and_line(place))?;
        }
        let block = self.block.map(|block| format!("block {block}"));
        let when =
            list(block.into_iter().chain(self.round.iter().map(|(name, it)| format!("{name}={it}"))), usize::MAX);
        if !when.is_empty() {
            write!(f, "[{when}] ")?;
        }
        f.write_str(&self.source())
    }
}

impl Display for Lanes {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (count, total) = (self.iter().count(), self.total);
        let run = |run: &std::ops::Range<usize>| match run.len() {
            1 => run.start.to_string(),
            _ => format!("{}..={}", run.start, run.end - 1),
        };
        let runs = list(self.runs.iter().map(run), if f.alternate() { usize::MAX } else { RUNS });
        match self.runs.len() {
            0 => write!(f, "none of {total}"),
            _ if count == total => write!(f, "all {total}"),
            1 if count > 1 => write!(f, "{runs} of {total}"),
            _ => write!(f, "{runs} ({count} of {total})"),
        }
    }
}

impl Values {
    fn write(&self, f: &mut Formatter<'_>, label: &str) -> fmt::Result {
        let shown = |bits: &[u64], most| list(bits.iter().map(|&bits| self.dtype.show(bits)), most);
        if !f.alternate() || self.bits.len() <= VALUES {
            return write!(f, "\n  {label:7}{} {}", self.dtype, shown(&self.bits, VALUES));
        }
        write!(f, "\n  {label:7}{}", self.dtype)?;
        let mut rows = self.bits.chunks(VALUES).zip((0..).step_by(VALUES));
        rows.try_for_each(|(bits, first)| write!(f, "\n    {first:3}: {}", shown(bits, VALUES)))
    }
}

impl Display for Picture {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let from = format!("from {}", self.from);
        let width = from.len().max(self.to.len());
        let line = |f: &mut Formatter<'_>, label: &str, cells: &[Option<usize>]| {
            let cell = |cell: &Option<usize>| format!("{:>4}", cell.map_or(".".to_owned(), |it| it.to_string()));
            write!(f, "{label:width$}{}", cells.iter().take(CELLS).map(cell).collect::<String>())?;
            cells[CELLS.min(cells.len())..].last().map_or(Ok(()), |last| write!(f, " ...{}", cell(last)))
        };
        f.write_str("  layout ")?;
        line(f, &self.to, &(0..self.rows[0].len()).map(Some).collect::<Vec<_>>())?;
        self.rows.iter().try_for_each(|row| f.write_str("\n         ").and_then(|()| line(f, &from, row)))
    }
}

impl Display for Step {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.site)?;
        if !self.site.calls.is_empty() {
            let calls = self.site.calls.iter().map(|(name, place)| match place {
                Some(place) => format!("{name} from {}", file_and_line(place)),
                None => name.clone(),
            });
            write!(f, "\n  in     {}", list(calls, if f.alternate() { usize::MAX } else { CALLS }))?;
        }
        if let Some(active) = &self.active {
            f.write_str("\n  lanes  ")?;
            active.fmt(f)?;
        }
        for effect in &self.effects {
            match effect {
                Effect::Access { writes, spans, more } => {
                    let most = if f.alternate() { usize::MAX } else { SPANS };
                    let names = list(spans.iter().map(|(_, name)| name.clone()), most);
                    let names = if names.is_empty() { "nothing" } else { &names };
                    write!(f, "\n  {} {names}", if *writes { "writes" } else { "reads " })?;
                    if spans.len() > most || *more > 0 {
                        write!(f, " ({} pieces)", spans.len() + more)?;
                    }
                }
                Effect::Register(values) => values.write(f, "gives")?,
                Effect::Data(values) => values.write(f, "data")?,
                Effect::Mask(width, lanes) => {
                    write!(f, "\n  gives  a {width} mask: ")?;
                    lanes.fmt(f)?;
                }
            }
        }
        self.picture.iter().try_for_each(|picture| write!(f, "\n{picture}"))
    }
}

impl Display for Hop {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.action {
            Action::Stores { to, lane: Some(lane) } => write!(f, "stores lane {lane} to {to}"),
            Action::Stores { to, lane: None } => write!(f, "stores what its stream held back to {to}"),
            Action::Sets { to } => write!(f, "sets {to}"),
            Action::Copies { to, from } => write!(f, "copies {from} to {to}"),
            Action::Loads { lane, from } => write!(f, "loads lane {lane} from {from}"),
            Action::Holds { lane } => write!(f, "holds lane {lane} back in its stream"),
            Action::Moves { to, from } if to == from => write!(f, "passes lane {to} on"),
            Action::Moves { to, from } => write!(f, "moves lane {from} to lane {to}"),
            Action::Converts { to, from } => write!(f, "converts lane {from} into lane {to}"),
            Action::Skips { lane } => write!(f, "has lane {lane} inactive, and passes the other value on"),
            Action::Zeroes { lane } => write!(f, "zeroes lane {lane}"),
            Action::Computes { lane } => write!(f, "computes lane {lane}"),
        }
    }
}

impl Display for Origin {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.hops.is_empty() {
            true => write!(f, "nothing wrote {}", self.element)?,
            false => write!(f, "the last write to {}, and where its value came from:", self.element)?,
        }
        self.hops.iter().try_for_each(|hop| write!(f, "\n  {}\n    {hop}", hop.site))?;
        self.end.iter().filter(|_| !self.hops.is_empty()).try_for_each(|end| write!(f, "\n  {end}"))
    }
}
