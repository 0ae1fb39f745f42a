//! Shows a run step by step, and finds where an element came from. It prints nothing.
//!
//! A [`Step`] is one call in the kernel's source. Steps and [`Origin`]s are data, and their `Display` is the text of
//! `vfjit trace`.
//!
//! ```
//! use vfjit::trace::{Event, Filter, Span, Window, trace};
//! use vfjit::{Arguments, Array, Compiler};
//!
//! let kernel = Compiler::new().compile_text("copy.asc", include_str!("../../examples/copy.asc"), "Copy<float>")?;
//! let arguments = Arguments::new().with("dst", Array::of(&[0f32; 100])).with("src", Array::of(&[2.5f32; 100]));
//! let mut call = kernel.bind(arguments.with("count", 100))?;
//! let filter = Filter { spans: vec![Span::parse("dst[70]", &call)?], ..Filter::default() };
//! let mut lines = Vec::new();
//! let summary = trace(&mut call, &filter, Window::ALL, |event| {
//!     if let Event::Step(step) = event {
//!         lines.extend(step.site.place.as_ref().map(|place| place.line));
//!     }
//! })?;
//! assert_eq!(lines, [15]);
//! assert_eq!(summary.origins[0].hops[1].to_string(), "loads lane 6 from src[70]");
//! # Ok::<(), vfjit::Error>(())
//! ```

mod describe;
mod filter;
mod memory;
mod origin;
mod placement;
mod record;
mod step;
mod text;

use std::collections::VecDeque;

use vfjit_ir::{Error, Watched};

use self::describe::Describer;
pub use self::filter::{Filter, Line};
pub use self::memory::Span;
pub use self::origin::{Action, Hop, Origin};
use self::origin::{Search, Time};
use self::record::{Grouper, Record};
pub use self::step::{Effect, Lanes, Picture, Site, Step, Values};
use crate::Call;
use crate::runtime::argument_error;

/// Which of the steps that pass the filter are shown. Memory grows only with `last`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// So many from the start, as they run.
    pub first: u64,
    /// So many from the end, when the run is over.
    pub last: usize,
}

impl Window {
    /// Every step, as it runs.
    pub const ALL: Window = Window { first: u64::MAX, last: 0 };

    /// So many steps from either end, or 20 from each if neither number is given.
    pub fn of(first: Option<u64>, last: Option<usize>) -> Window {
        match (first, last) {
            (None, None) => Window { first: 20, last: 20 },
            _ => Window { first: first.unwrap_or(0), last: last.unwrap_or(0) },
        }
    }
}

/// What a trace hands out, in order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event<'a> {
    /// A step.
    Step(&'a Step),
    /// So many steps passed the filter here, and lie outside the window.
    LeftOut(u64),
}

/// What is known when the run is over.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// How many steps passed the filter.
    pub matched: u64,
    /// For each span of the filter that is one element, where its last value came from.
    pub origins: Vec<Origin>,
    /// The fault that ended the run.
    pub fault: Option<Error>,
}

/// Runs a call on the interpreter, with its blocks one after another, and hands `show` its steps. To find an origin, it
/// runs a copy of the call again. It fails before it runs anything if the filter names what the kernel lacks.
pub fn trace(
    call: &mut Call,
    filter: &Filter,
    window: Window,
    show: impl FnMut(Event<'_>) + Send,
) -> Result<Summary, Error> {
    let kernel = call.kernel().clone();
    let matcher = filter.prepare(kernel.function())?;
    if let Some(block) = filter.blocks.iter().find(|&&block| block >= call.cores()) {
        return Err(argument_error(format!("there is no block {block} in a launch of {}", call.cores())));
    }
    let mut targets: Vec<(Span, Option<Time>)> =
        filter.spans.iter().filter(|span| span.is_element).map(|&span| (span, None)).collect();
    let start = (!targets.is_empty()).then(|| call.clone());

    let describer = Describer::new(call);
    let mut collector = Collector { describer, window, show, matched: 0, open: Vec::new(), last: VecDeque::new() };
    let (mut grouper, mut is_wanted) = (Grouper::default(), false);
    let outcome = call.watch(|block, watched: &Watched<'_>| {
        let Some(member) = grouper.place(block, watched) else { return };
        if member.starts_step {
            collector.close();
            is_wanted = matcher.takes_step(block, watched);
        }
        if is_wanted && matcher.takes_op(watched) {
            collector.open.push(Record::new(block, watched, member));
        }
        for (span, time) in &mut targets {
            if span.is_written_by(watched) && matcher.takes_block(span.space, block) {
                *time = Some(Time { block, serial: watched.serial });
            }
        }
    });
    let (matched, describer) = collector.finish();
    let origins = start
        .iter()
        .flat_map(|start| targets.iter().map(|&(span, time)| Search::new(start, call, &describer).origin(span, time)));
    Ok(Summary { matched, origins: origins.collect(), fault: outcome.err() })
}

/// Gathers ops into steps, and describes only those in the window.
struct Collector<F> {
    describer: Describer,
    window: Window,
    show: F,
    matched: u64,
    /// The ops of the step that is running.
    open: Vec<Record>,
    last: VecDeque<Vec<Record>>,
}

impl<F: FnMut(Event<'_>)> Collector<F> {
    fn close(&mut self) {
        if self.open.iter().any(Record::is_shown) {
            self.matched += 1;
            if self.matched <= self.window.first {
                (self.show)(Event::Step(&self.describer.step(&self.open)));
            } else {
                self.last.push_back(std::mem::take(&mut self.open));
                if self.last.len() > self.window.last {
                    self.open = self.last.pop_front().unwrap_or_default();
                }
            }
        }
        self.open.clear();
    }

    fn finish(mut self) -> (u64, Describer) {
        self.close();
        let left_out = self.matched.saturating_sub(self.window.first) - self.last.len() as u64;
        if left_out > 0 {
            (self.show)(Event::LeftOut(left_out));
        }
        self.last.iter().for_each(|records| (self.show)(Event::Step(&self.describer.step(records))));
        (self.matched, self.describer)
    }
}
