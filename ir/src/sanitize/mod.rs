//! Finds the mistakes that give wrong numbers on the card, and no fault. It watches the interpreter, and changes
//! nothing that a run computes.

mod conflicts;
mod finding;
mod lines;
mod loops;
mod ordering;
mod origins;
mod propagate;
mod streams;
mod unset;

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use self::conflicts::{GlobalWrites, LaneStamps};
pub use self::finding::{Finding, FindingKind, Landmark, Source, Use};
use self::ordering::Ordering;
use self::streams::Streams;
use self::unset::Unset;
use crate::interpreter::{Move, Observer, Program};
use crate::{
    BLOCK_BYTES, Callee, Code, Executed, Fault, Function, Host, IntOp, Interpreter, Op, Piece, Position, UB_BYTES, Ub,
    Width,
};

/// Runs blocks of one function, one after another.
pub struct Sanitizer<'a> {
    interpreter: &'a Interpreter,
    arguments: &'a [Range<usize>],
    log: Log<'a>,
    buffers: Buffers,
    unset: Unset<'a>,
    ordering: Ordering<'a>,
    streams: Streams,
    lanes: LaneStamps,
    writes: GlobalWrites,
    /// What the current op touches.
    pieces: Vec<Piece>,
}

/// What the sanitizer saw in one block.
#[derive(Debug)]
pub struct BlockReport {
    /// The block's index.
    pub block: u32,
    findings: Vec<Finding>,
    writes: GlobalWrites,
}

impl<'a> Sanitizer<'a> {
    /// `arguments` are the bytes of UB that hold buffers when a block starts. The rest of it is unwritten. It keeps
    /// its notes in `shadow`, which may be an earlier sanitizer's: to get fresh pages takes longer than a small kernel.
    pub fn new(interpreter: &'a Interpreter, arguments: &'a [Range<usize>], shadow: &'a mut Ub) -> Sanitizer<'a> {
        let program = interpreter.program();
        Sanitizer {
            interpreter,
            arguments,
            log: Log { program, findings: Vec::new(), places: FxHashSet::default(), callers: SecondaryMap::new() },
            buffers: Buffers(vec![0; UB_BYTES / BLOCK_BYTES]),
            unset: Unset::new(program, shadow),
            ordering: Ordering::new(program),
            streams: Streams::default(),
            lanes: LaneStamps::default(),
            writes: GlobalWrites::default(),
            pieces: Vec::new(),
        }
    }

    /// Runs a block as [`Interpreter::run_on`] does.
    pub fn run(
        &mut self,
        ub: &mut Ub,
        host: &dyn Host,
        arguments: &[i64],
        max_steps: u64,
    ) -> (Result<(), Box<Fault>>, BlockReport) {
        self.buffers.0.fill(0);
        self.arguments.iter().for_each(|bytes| self.buffers.declare(bytes.clone()));
        self.unset.restart(self.arguments);
        self.ordering.restart();
        let outcome = self.interpreter.observe(ub, host, arguments, max_steps, self);
        let streams = std::mem::take(&mut self.streams);
        if outcome.is_ok() {
            streams.finish(&mut self.log);
        }
        self.log.places.clear();
        let (findings, writes) = (std::mem::take(&mut self.log.findings), std::mem::take(&mut self.writes));
        (outcome, BlockReport { block: host.block().0 as u32, findings, writes })
    }

    /// Follows an op that touches memory.
    fn access(&mut self, executed: &Executed<'_>) {
        let pieces = &mut self.pieces;
        pieces.clear();
        executed.for_each_piece(|piece| pieces.push(piece));
        let Some(access) = executed.access else {
            self.writes.add(executed, pieces);
            return self.unset.transfer(executed, pieces, &mut self.log);
        };
        if !access.writes {
            let (own, beyond) = self.buffers.split(executed.op, pieces).unzip();
            let stale = self.ordering.load(executed, own.as_ref().map_or(pieces, std::slice::from_ref));
            // Once it is reported, the tag of this load would only hide those of others.
            let is_news = !stale.is_empty() && !self.log.places.contains(&(Code::MissingBarrier, executed.step));
            let stale = if is_news { stale } else { &[] };
            return self.unset.load(executed, pieces, beyond.unwrap_or_default(), stale, &mut self.log);
        }
        self.unset.store(executed, pieces, &mut self.log);
        let before = if executed.op.is_stream() { self.streams.advance(executed, &mut self.log) } else { None };
        let step = before.filter(|_| executed.op == Op::Flush).unwrap_or(executed.step);
        self.ordering.store(executed, step, pieces, &mut self.log);
        match executed.op {
            Op::Scatter(_) | Op::StoreBlocks(_) => self.lanes.check(executed, pieces, &mut self.log),
            op if ignores_mask(executed) => self.log.add_at(executed, FindingKind::IgnoredMask(op), None),
            _ => {}
        }
    }
}

/// Whether a store has written a lane that its mask leaves out.
fn ignores_mask(store: &Executed<'_>) -> bool {
    match store.op {
        // A full mask for wider lanes means all of them too.
        Op::StoreTwo(lane) => {
            let mask = store.operands().mask(3);
            let mut wider = [Width::B16, Width::B32, Width::B64].into_iter();
            !mask.is_full(lane) && !wider.any(|width| mask == crate::Mask::first(width, i64::MAX))
        }
        Op::Store(mode) => mode.masked_lane().is_none() && !store.operands().mask(2).bit(0),
        _ => false,
    }
}

impl Observer for Sanitizer<'_> {
    fn executed(&mut self, executed: &Executed<'_>) {
        match executed.op {
            Op::Barrier(earlier, later) => self.ordering.barrier(earlier, later),
            Op::Mark(Landmark::Boundary) => {
                self.ordering.boundary();
                std::mem::take(&mut self.streams).finish(&mut self.log);
            }
            Op::Mark(landmark) => self.streams.alternate(landmark, executed, &mut self.log),
            Op::Declare | Op::DeclareAnywhere => {
                let [start, length] = [0, 1].map(|index| executed.operands().scalar(index) as usize);
                self.unset.check_addresses(executed, &mut self.log);
                self.buffers.declare(start..start + length);
            }
            Op::CheckIndex | Op::CheckPointer => self.unset.check_addresses(executed, &mut self.log),
            op if op.uses_local() => self.unset.access_local(executed, &mut self.log),
            op if executed.access.is_some() || op.uses_host() => self.access(executed),
            _ => {
                self.unset.compute(executed);
                self.ordering.derive(executed);
            }
        }
    }

    fn faulted(&mut self, executed: &Executed<'_>) {
        self.unset.check_addresses(executed, &mut self.log);
    }

    #[inline(always)]
    fn computed(&mut self, step: usize, op: Option<IntOp>, operands: [usize; 2], result: usize, frame: &[u8]) {
        self.unset.compute_integer(step, op, operands, result, frame);
    }

    #[inline(always)]
    fn moved(&mut self, moved: Move) {
        self.unset.pass(moved);
        self.ordering.pass(moved);
    }

    #[inline(always)]
    fn branched(&mut self, step: usize, condition: usize, frame: &[u8]) {
        self.unset.check_condition(step, condition, frame, &mut self.log);
    }

    fn called(&mut self, step: usize, callee: Callee) {
        self.log.callers[callee] = Some(step);
    }
}

/// The findings of a launch, once for each place: those of its blocks in order, then those between blocks, then those
/// in the function's text.
pub fn findings(function: &Function, mut reports: Vec<BlockReport>) -> Vec<Finding> {
    reports.sort_by_key(|report| report.block);
    let mut findings = Vec::new();
    for report in &mut reports {
        findings.extend(report.findings.drain(..).map(|finding| Finding { block: Some(report.block), ..finding }));
    }
    findings.extend(conflicts::between_blocks(reports));
    findings.extend(loops::short_loops(function));
    let mut places = FxHashSet::default();
    findings.retain(|finding| places.insert((finding.kind.code(), finding.position)));
    findings
}

/// The findings of the current block.
struct Log<'a> {
    program: &'a Program,
    findings: Vec<Finding>,
    places: FxHashSet<(Code, usize)>,
    /// The step that last called each callee. Some findings are made after it has returned.
    callers: SecondaryMap<Callee, Option<usize>>,
}

impl Log<'_> {
    fn position(&self, step: usize) -> Option<Position> {
        self.program.sites[step].position
    }

    /// Adds a finding at a step, unless it has one of that code. `round` is a step that is running, and its frame.
    #[cold]
    fn add(&mut self, kind: FindingKind, step: usize, other: Option<usize>, round: Option<(usize, &[u8])>) {
        if self.places.insert((kind.code(), step)) {
            let finding = Finding::new(kind, self.position(step), other.and_then(|other| self.position(other)));
            let counters = round.map(|(step, frame)| self.program.round(step, frame)).unwrap_or_default();
            let calls = self.program.calls(step, |callee| self.callers[callee]);
            self.findings.push(Finding { counters, calls, ..finding });
        }
    }

    fn add_at(&mut self, executed: &Executed<'_>, kind: FindingKind, other: Option<usize>) {
        self.add(kind, executed.step, other, Some((executed.step, executed.frame)));
    }
}

/// For each block of UB, where the buffer that holds it ends, or 0. Unlike [`Ub`], it tells neighbours apart.
struct Buffers(Vec<u32>);

impl Buffers {
    fn declare(&mut self, bytes: Range<usize>) {
        if !bytes.is_empty() {
            let ends = &mut self.0[bytes.start / BLOCK_BYTES..bytes.end.div_ceil(BLOCK_BYTES)];
            ends.iter_mut().for_each(|end| *end = (*end).max(bytes.end.next_multiple_of(BLOCK_BYTES) as u32));
        }
    }

    /// For a contiguous load that leaves its buffer: the part inside it, and the bytes that are surely not meant to be
    /// read. An unaligned load may start just before the buffer that it is for, as may one that starts in none.
    #[inline]
    fn split(&self, op: Op, pieces: &[Piece]) -> Option<(Piece, Range<usize>)> {
        let (&[piece], Op::Load(_) | Op::LoadTwo(_) | Op::LoadMask(_)) = (pieces, op) else { return None };
        let Range { start, end } = piece.bytes();
        let own_end = start.max(self.0[start / BLOCK_BYTES] as usize);
        if own_end >= end {
            return None;
        }
        let mut next = (own_end..end).filter(|address| self.0[address / BLOCK_BYTES] != 0);
        let is_sure = own_end > start && start % BLOCK_BYTES == 0;
        let beyond = own_end..if is_sure { end } else { next.next().unwrap_or(end) };
        Some((Piece { length: own_end - start, ..piece }, beyond))
    }
}
