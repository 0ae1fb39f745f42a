//! `vfjit trace`.

use std::io::{BufWriter, ErrorKind, IsTerminal, Stdout, Write};

use crate::Error;
use crate::ir::Place;
use crate::ir::{Space, split_global};
use crate::trace::{Action, Effect, Event, Filter, Hop, Lanes, Line, Origin, Site, Span, Step, Values, Window, trace};
use clap::Args;
use serde_json::{Value, json};

use super::options::{Invocation, cannot_write, named};
use super::report::Report;

/// The last steps are held in memory, at a few KiB each.
const MAX_LAST: i64 = 100_000;

#[derive(Args)]
pub struct Trace {
    #[command(flatten)]
    invocation: Invocation,
    /// Only steps on these lines: 15, 15..=20 or rows.h:15
    #[arg(long, value_name = "[FILE:]LINES")]
    line: Vec<Line>,
    /// Only steps in the rounds where a loop's counter has this value: i=3
    #[arg(long, value_name = "COUNTER=N", value_parser = round)]
    round: Vec<(String, i64)>,
    /// Only steps of this block
    #[arg(long, value_name = "N")]
    block: Vec<u32>,
    /// Only steps that touch dst, 'dst[100]', 'dst[64..128]' or the UB address 0x100; for one element, also say where
    /// its last value came from
    #[arg(long, value_name = "ADDRESS")]
    at: Vec<String>,
    /// Show the first N steps [default: 20, with the last 20]
    #[arg(long, value_name = "N")]
    first: Option<u64>,
    /// Show the last N steps
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=MAX_LAST))]
    last: Option<u32>,
    /// Show every step
    #[arg(long, conflicts_with_all = ["first", "last"])]
    all: bool,
    /// Show every lane's value, and not the first 8
    #[arg(long)]
    full: bool,
}

fn round(word: &str) -> Result<(String, i64), &'static str> {
    let (name, value) = named::<String>(word)?;
    Ok((name, value.parse().map_err(|_| "a counter's value is a whole number")?))
}

impl Trace {
    pub fn run(self, as_json: bool) -> Result<Report, Error> {
        let mut call = self.invocation.bind(self.invocation.interpret()?)?;
        let spans = self.at.iter().map(|text| Span::parse(text, &call)).collect::<Result<_, _>>()?;
        let filter = Filter { lines: self.line, rounds: self.round, blocks: self.block, spans };
        let window = if self.all { Window::ALL } else { Window::of(self.first, self.last.map(|last| last as usize)) };

        let (mut out, mut shown) = (Output { writer: BufWriter::new(std::io::stdout()), as_json }, 0);
        let is_prompt = !self.all || std::io::stdout().is_terminal();
        let summary = trace(&mut call, &filter, window, |event| {
            let text = match event {
                Event::Step(step) if as_json => {
                    format!("{}{}", if shown == 0 { "{\"steps\":[" } else { "," }, step_object(step))
                }
                Event::Step(step) if self.full => format!("{step:#}\n"),
                Event::Step(step) => format!("{step}\n"),
                Event::LeftOut(_) if as_json => return,
                Event::LeftOut(count) => format!("... {count} left out; {HOW_TO_SEE}\n"),
            };
            shown += u64::from(matches!(event, Event::Step(_)));
            out.write(&text, is_prompt);
        })?;
        out.write(if as_json && shown > 0 { "]," } else { "" }, true);

        let output = String::from_utf8_lossy(call.output());
        let mut object = json!({
            "kernel": call.kernel().function().name,
            "matched": summary.matched,
            "left_out": summary.matched - shown,
            "origins": summary.origins.iter().map(origin_object).collect::<Value>(),
            "output": output,
        });
        let mut parts: Vec<String> = summary.origins.iter().map(|origin| format!("\n{origin}\n")).collect();
        if summary.matched == 0 {
            parts.insert(0, format!("no step {}\n", if filter == Filter::default() { "ran" } else { "matches" }));
        }
        if !output.is_empty() {
            parts.push(format!("\nthe kernel printed:\n{}\n", output.trim_end_matches('\n')));
        }
        if shown == 0 {
            object["steps"] = json!([]);
        }
        Ok(Report::new(object, parts.concat()).with_error(summary.fault).continuing(shown > 0))
    }
}

const HOW_TO_SEE: &str = "see them with --all, or pick with --line, --round, --block or --at";

/// Standard output, which gets steps while the kernel still runs.
struct Output {
    writer: BufWriter<Stdout>,
    as_json: bool,
}

impl Output {
    /// Ends the process if nobody reads any more, since the run may be far from its end.
    fn write(&mut self, text: &str, flush: bool) {
        match self.writer.write_all(text.as_bytes()).and_then(|()| if flush { self.writer.flush() } else { Ok(()) }) {
            Ok(()) => {}
            Err(cause) if cause.kind() == ErrorKind::BrokenPipe => std::process::exit(0),
            Err(cause) => {
                Report::failure(cannot_write("standard output", cause)).print(self.as_json);
                std::process::exit(2);
            }
        }
    }
}

fn site_object(site: &Site) -> Value {
    let object = |place: &Option<Place>| {
        place.as_ref().map(|it| json!({ "file": it.path, "line": it.line, "column": it.column }))
    };
    let place = object(&site.place);
    let calls: Value = site.calls.iter().map(|(name, place)| json!({ "name": name, "place": object(place) })).collect();
    let round: Value = site.round.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
    json!({ "place": place, "source": site.source(), "block": site.block.unwrap_or(0), "round": round, "calls": calls })
}

/// The step as `--json` gives it.
pub fn step_object(step: &Step) -> Value {
    let mut object = site_object(&step.site);
    object["active"] = step.active.as_ref().map(lanes_object).into();
    object["effects"] = step.effects.iter().map(effect_object).collect();
    object["layout"] = step.picture.as_ref().map(|it| json!({ "to": it.to, "from": it.from, "rows": it.rows })).into();
    object
}

fn lanes_object(lanes: &Lanes) -> Value {
    json!({ "runs": lanes.runs.iter().map(|run| json!([run.start, run.end])).collect::<Value>(), "total": lanes.total })
}

fn effect_object(effect: &Effect) -> Value {
    let values = |kind, Values { dtype, bits }: &Values| {
        // What JSON has no number for, such as a NaN or bare bits, stays text.
        let value = |text: String| text.parse().map_or(Value::String(text), Value::Number);
        let values: Value = bits.iter().map(|&bits| value(dtype.show(bits))).collect();
        json!({ "kind": kind, "type": dtype.to_string(), "values": values })
    };
    match effect {
        Effect::Access { writes, spans, more } => {
            let span = |(span, name): &(Span, String)| {
                let offset = if span.space == Space::Gm { split_global(span.address).1 } else { span.address };
                json!({ "name": name, "space": span.space.to_string(), "offset": offset, "bytes": span.length })
            };
            let spans: Value = spans.iter().map(span).collect();
            json!({ "kind": if *writes { "write" } else { "read" }, "spans": spans, "more": more })
        }
        Effect::Register(elements) => values("register", elements),
        Effect::Data(elements) => values("data", elements),
        Effect::Mask(width, lanes) => json!({ "kind": "mask", "bits": width.bits(), "lanes": lanes_object(lanes) }),
    }
}

/// The origin as `--json` gives it.
pub fn origin_object(origin: &Origin) -> Value {
    let hop = |hop: &Hop| {
        let (action, to, from): (_, Value, Value) = match hop.action.clone() {
            Action::Stores { to, lane } => ("store", to.into(), lane.into()),
            Action::Sets { to } => ("set", to.into(), Value::Null),
            Action::Copies { to, from } => ("copy", to.into(), from.into()),
            Action::Loads { lane, from } => ("load", lane.into(), from.into()),
            Action::Holds { lane } => ("hold", Value::Null, lane.into()),
            Action::Moves { to, from } => ("move", to.into(), from.into()),
            Action::Converts { to, from } => ("convert", to.into(), from.into()),
            Action::Skips { lane } => ("skip", lane.into(), lane.into()),
            Action::Zeroes { lane } => ("zero", lane.into(), Value::Null),
            Action::Computes { lane } => ("compute", lane.into(), Value::Null),
        };
        let mut object = site_object(&hop.site);
        (object["action"], object["to"], object["from"]) = (action.into(), to, from);
        object
    };
    json!({ "element": origin.element, "hops": origin.hops.iter().map(hop).collect::<Value>(), "end": origin.end })
}
