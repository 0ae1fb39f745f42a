//! Follows an element back from the store that last wrote it, through every move and cast, to where it was computed or given.
//!
//! A run on one thread is repeatable, so no history is kept: the search runs the call again, and records only the ops
//! shortly before the one that it has reached.

use vfjit_ir::{Op, Space, VECTOR_BYTES, Watched, split_global};

use super::describe::Describer;
use super::placement::{Placement, Source, is_shift, of_cast};
use super::record::{Grouper, Record};
use super::{Site, Span};
use crate::{Buffer, Call};

/// How many ops one more run records.
const RECORDED_OPS: u64 = 1 << 14;
/// A search gives up after so many runs, or so many hops.
const MAX_RUNS: usize = 8;
const MAX_HOPS: usize = 32;

/// Where the last value of an element came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The element, such as `dst[100]`.
    pub element: String,
    /// The store that last wrote it, and then each earlier call that handled its value.
    pub hops: Vec<Hop>,
    /// How the trail ends, unless its last hop makes the value.
    pub end: Option<String>,
}

/// One call that handled a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hop {
    /// Where and when it ran.
    pub site: Site,
    /// What it did.
    pub action: Action,
}

/// What a call did with a value. Memory is named as in `dst[100]` or `UB 0x40`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "a variant's line explains its fields")]
pub enum Action {
    /// It stored a register's `lane` at `to`. With no lane, a store stream had held the value back.
    Stores { to: String, lane: Option<usize> },
    /// It wrote a scalar, a mask or padding at `to`.
    Sets { to: String },
    /// It copied `from` one place in memory `to` another.
    Copies { to: String, from: String },
    /// It loaded a `lane` `from` memory.
    Loads { lane: usize, from: String },
    /// It left a register's `lane` in a store stream, for a later call to write.
    Holds { lane: usize },
    /// It moved a value `from` one lane `to` another, or to the same lane of another register.
    Moves { to: usize, from: usize },
    /// It converted a value `from` one lane, and put it in lane `to`.
    Converts { to: usize, from: usize },
    /// Its mask left out a `lane`, which so took its old value or that of the other operand.
    Skips { lane: usize },
    /// It put zero in a `lane`, by its mode or because its mask left the lane out.
    Zeroes { lane: usize },
    /// It computed a `lane`.
    Computes { lane: usize },
}

/// An op of a launch. Unless blocks wait, ops run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Time {
    pub block: u32,
    pub serial: u64,
}

/// A byte that an op has made.
#[derive(Clone, Copy)]
enum Byte {
    Memory(Space, i64),
    /// An offset into its results.
    Result(usize),
}

/// What comes before a hop.
enum Earlier {
    Memory(Space, i64),
    Operand { index: usize, byte: usize },
}

pub(super) struct Search<'a> {
    /// The call before it ran, and after.
    start: &'a Call,
    end: &'a Call,
    describer: &'a Describer,
    runs: usize,
    /// The ops of one block from `recorded_from` on.
    records: Vec<Record>,
    recorded_from: Time,
}

const GIVES_UP: &str = "the trail goes on, and is not followed further";

impl<'a> Search<'a> {
    pub fn new(start: &'a Call, end: &'a Call, describer: &'a Describer) -> Search<'a> {
        Search { start, end, describer, runs: 0, records: Vec::new(), recorded_from: Time { block: 0, serial: 0 } }
    }

    /// `written` is the last op that wrote any of the span.
    pub fn origin(mut self, span: Span, written: Option<Time>) -> Origin {
        let (element, mut hops) = (self.describer.names.element(span.space, span.address), Vec::new());
        let end = match written {
            Some(time) => self.follow(span, time, &mut hops).err(),
            None => Some(self.untouched(span.space, span.address)),
        };
        Origin { element, hops, end }
    }

    /// Fails with the end of a trail that leads to no op.
    fn follow(&mut self, span: Span, mut time: Time, hops: &mut Vec<Hop>) -> Result<(), String> {
        let index = self.record(time)?;
        let pieces = self.records[index].pieces();
        let first = pieces.iter().filter(|&&piece| piece.writes && span.overlaps(piece)).map(|it| it.address).min();
        let mut byte = Byte::Memory(span.space, first.unwrap_or(0).max(span.address));
        let (describer, mut last_step) = (self.describer, None);
        while hops.len() < MAX_HOPS {
            let index = self.record(time)?;
            let mut record = &self.records[index];
            let (mut action, mut earlier) = undo(record, byte, describer);
            if let (Some(Action::Computes { .. }), Byte::Result(at)) = (&action, byte)
                && let Some(undone) = self.undo_cast(index, at)
            {
                (record, action, earlier) = undone;
            }
            if let Some(action) = action {
                let is_same_step = last_step.replace(record.step) == Some(record.step);
                add(hops, Hop { site: describer.site(record), action }, is_same_step);
            }
            (time, byte) = match earlier {
                None => return Ok(()),
                Some(Earlier::Operand { index, byte }) => {
                    let maker = record.makers[index].ok_or("that register was never set")?;
                    (Time { serial: maker.serial, ..time }, Byte::Result(maker.result * VECTOR_BYTES + byte))
                }
                Some(Earlier::Memory(space, address)) => {
                    (self.last_write(space, address, time)?, Byte::Memory(space, address))
                }
            };
        }
        Err(GIVES_UP.to_owned())
    }

    /// Steps over a `Cast` whose last op but the masking is at `index`, to the op that takes its source.
    fn undo_cast(&self, index: usize, at: usize) -> Option<(&Record, Option<Action>, Option<Earlier>)> {
        let last = &self.records[index];
        let before = self.records[..index].iter().rposition(|record| record.step != last.step);
        let step = &self.records[before.map(|it| it + 1).or((self.recorded_from.serial == 0).then_some(0))?..=index];
        let (cast, from, to) = step.iter().find_map(|record| match record.op {
            Op::Cast(from, to, ..) if !matches!(last.op, Op::Splat(_)) => Some((record, from, to)),
            _ => None,
        })?;
        let lane = at / to.bytes();
        let Some(source) = of_cast(step)?.rows[0][lane] else {
            return Some((cast, Some(Action::Zeroes { lane }), None));
        };
        let taker = step.iter().find(|record| is_shift(record.op) && record.serial < cast.serial).unwrap_or(cast);
        let earlier = Earlier::Operand { index: 0, byte: source * from.bytes() };
        Some((taker, Some(Action::Converts { to: lane, from: source }), Some(earlier)))
    }

    fn untouched(&self, space: Space, address: i64) -> String {
        let (names, byte) = (&self.describer.names, Span::byte(space, address));
        let state = if names.dtype(byte).is_some() { "holds the value that it was given" } else { "was never written" };
        format!("{} {state}", names.element(space, address))
    }

    fn run_again(&mut self, watch: impl FnMut(u32, &Watched<'_>) + Send) -> Result<(), String> {
        self.runs += 1;
        if self.runs > MAX_RUNS {
            return Err(GIVES_UP.to_owned());
        }
        // It ends in the fault of the first run, if in any.
        let _ = self.start.clone().watch(watch);
        Ok(())
    }

    /// The index of an op among the records.
    fn record(&mut self, time: Time) -> Result<usize, String> {
        let find =
            |records: &[Record]| records.binary_search_by_key(&time, |it| Time { block: it.block, serial: it.serial });
        if find(&self.records).is_err() {
            let from = Time { serial: time.serial.saturating_sub(RECORDED_OPS), ..time };
            let (mut grouper, mut records) = (Grouper::default(), Vec::new());
            self.run_again(|block, watched| {
                let member = grouper.place(block, watched);
                if (from..=time).contains(&Time { block, serial: watched.serial }) {
                    records.extend(member.map(|member| Record::new(block, watched, member)));
                }
            })?;
            (self.records, self.recorded_from) = (records, from);
        }
        Ok(find(&self.records).expect("each run is like the first"))
    }

    /// The last op that wrote a byte before one that is recorded.
    fn last_write(&mut self, space: Space, address: i64, before: Time) -> Result<Time, String> {
        let span = Span::byte(space, address);
        let writes = |record: &&Record| record.pieces().into_iter().any(|piece| piece.writes && span.overlaps(piece));
        let recent = self.records.iter().rev().skip_while(|record| record.serial >= before.serial).find(writes);
        // While this block waited, any other may have written GM.
        let is_shared = space == Space::Gm && self.start.kernel().waits();
        let mut found = recent.filter(|_| !is_shared).map(|record| Time { serial: record.serial, ..before });
        let earliest = Time { block: if space == Space::Ub { before.block } else { 0 }, serial: 0 };
        let is_unwritten = |buffer: &Buffer| buffer.gm == split_global(address).0 && self.end.written(buffer).is_none();
        let is_an_input = space == Space::Gm && self.end.buffers().any(is_unwritten);
        if found.is_none() && (is_shared || earliest < self.recorded_from) && !is_an_input {
            let mut is_earlier = true;
            self.run_again(|block, watched| {
                let time = Time { block, serial: watched.serial };
                is_earlier &= time != before;
                if is_earlier && (space == Space::Gm || block == before.block) && span.is_written_by(watched) {
                    found = Some(time);
                }
            })?;
        }
        found.ok_or_else(|| self.untouched(space, address))
    }
}

/// Adds a hop. The ops of one call make one, which keeps the lane that the call's result has.
fn add(hops: &mut Vec<Hop>, hop: Hop, is_same_step: bool) {
    let Some(last) = hops.last_mut().filter(|_| is_same_step) else { return hops.push(hop) };
    last.action = match (&last.action, hop.action) {
        (&Action::Skips { lane }, Action::Computes { .. }) => Action::Zeroes { lane },
        (&Action::Moves { to, .. }, Action::Computes { .. }) => Action::Computes { lane: to },
        (&Action::Moves { to, .. }, Action::Moves { from, .. }) => Action::Moves { to, from },
        (&Action::Converts { to, .. }, Action::Skips { .. }) => Action::Zeroes { lane: to },
        (Action::Moves { .. }, earlier) => earlier,
        (later, _) => later.clone(),
    };
}

/// What an op did to make a byte, unless that is not worth a hop, and where it took the byte from.
fn undo(record: &Record, byte: Byte, describer: &Describer) -> (Option<Action>, Option<Earlier>) {
    let name = |space, address| describer.names.element(space, address);
    let size = record.element.map(|element| element.width()).or(record.lane_width()).map_or(1, |width| width.bytes());
    let lane = |byte: usize| record.first_lane + byte % VECTOR_BYTES / size;
    let is_held = |index: usize| matches!((record.op, index), (Op::Flush, _) | (Op::Append(_), 3));
    match byte {
        Byte::Memory(space, address) => {
            let (to, at) = (name(space, address), address as usize);
            if let Some((other, from)) = copied_from(record, space, address) {
                return (Some(Action::Copies { to, from: name(other, from) }), Some(Earlier::Memory(other, from)));
            }
            match (space == Space::Ub).then(|| Placement::of(record, false, at..at + 1)?.ub[0]).flatten() {
                None => (Some(Action::Sets { to }), None),
                Some(Source::Ub(from)) => {
                    let action = (from != at).then(|| Action::Copies { to, from: name(space, from as i64) });
                    (action, Some(Earlier::Memory(space, from as i64)))
                }
                Some(Source::Operand { index, byte }) => {
                    let lane = (!is_held(index)).then(|| lane(byte));
                    (Some(Action::Stores { to, lane }), Some(Earlier::Operand { index, byte }))
                }
            }
        }
        Byte::Result(at) => match Placement::of(record, false, 0..0).map(|placement| placement.results[at]) {
            None => (Some(Action::Computes { lane: lane(at) }), None),
            Some(None) => (Some(Action::Zeroes { lane: lane(at) }), None),
            Some(Some(Source::Ub(from))) => {
                let action = Action::Loads { lane: lane(at), from: name(Space::Ub, from as i64) };
                (Some(action), Some(Earlier::Memory(Space::Ub, from as i64)))
            }
            Some(Some(Source::Operand { index, byte })) => {
                let action = match record.op {
                    Op::Append(_) => (!is_held(index)).then(|| Action::Holds { lane: lane(byte) }),
                    Op::Select(_) if index == 2 => Some(Action::Skips { lane: lane(at) }),
                    // These only take a register pair apart, or put it together.
                    Op::Interleave(_) | Op::Deinterleave(_)
                        if record.element.is_none() && record.position.is_some() =>
                    {
                        None
                    }
                    Op::Pack(from, _) => Some(Action::Moves { to: lane(at), from: byte / from.bytes() }),
                    Op::Unpack(from, _) => Some(Action::Moves { to: lane(at), from: byte / from.bytes() }),
                    _ => Some(Action::Moves { to: lane(at), from: lane(byte) }),
                };
                (action, Some(Earlier::Operand { index, byte }))
            }
        },
    }
}

/// The byte that a copy between UB and GM put at an address. Where rows overlap, the last wins.
fn copied_from(record: &Record, space: Space, address: i64) -> Option<(Space, i64)> {
    let side = match record.op {
        Op::CopyIn(_) | Op::CopyGrid(..) => 0,
        Op::CopyOut(_) => 1,
        _ => return None,
    };
    let (byte, pieces) = (Span::byte(space, address), record.pieces());
    let row = pieces.chunks_exact(2).rfind(|row| row[0].space != row[1].space && byte.overlaps(row[side]))?;
    Some((row[1 - side].space, row[1 - side].address + (address - row[side].address)))
}
