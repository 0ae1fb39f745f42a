//! Finds two lanes of one store, or two blocks, that write one place.
//!
//! A flag takes effect only between two [phases](crate::Host::phase), so nothing orders the writes within one.

use rustc_hash::FxHashSet;

use super::{BlockReport, Finding, FindingKind, Log};
use crate::{Executed, Op, Piece, Position, Space, UB_BYTES};

/// A bit for each byte of UB at which the current store has written an element.
#[derive(Default)]
pub(super) struct LaneStamps(Vec<u64>);

impl LaneStamps {
    pub fn check(&mut self, store: &Executed<'_>, pieces: &[Piece], log: &mut Log) {
        let width = match store.op {
            Op::StoreBlocks(_) if store.operands().scalar(1) != 0 => return,
            Op::Scatter(width) | Op::StoreBlocks(width) => width,
            _ => unreachable!("the lanes of no other store can meet"),
        };
        self.0.resize(UB_BYTES / 64, 0);
        let words = &mut self.0[..];
        let mut is_taken = |&at: &usize| {
            words[at / 64] ^= 1 << (at % 64);
            words[at / 64] >> (at % 64) & 1 == 0
        };
        let conflict = match store.op {
            Op::Scatter(_) => pieces.iter().map(|piece| piece.address as usize).find(is_taken),
            _ => pieces.iter().find_map(|piece| piece.bytes().find(&mut is_taken)),
        };
        pieces.iter().for_each(|piece| words[piece.address as usize / 64] = 0);
        let Some(address) = conflict.map(|address| address as i64) else { return };
        let writers = pieces.iter().filter(|piece| piece.bytes().contains(&(address as usize)));
        let mut lanes = writers.map(|piece| piece.lane + (address - piece.address) as usize / width.bytes());
        let lanes = [(); 2].map(|()| lanes.next().expect("two pieces have the byte"));
        log.add_at(store, FindingKind::LaneConflict { op: store.op, lanes, address }, None);
    }
}

/// The bytes of GM that a block writes.
#[derive(Debug, Default)]
pub(super) struct GlobalWrites {
    spans: Vec<Span>,
    /// How many spans there were when they were last joined.
    joined: usize,
}

#[derive(Clone, Copy, Debug)]
struct Span {
    start: i64,
    end: i64,
    phase: u64,
    is_atomic: bool,
    step: usize,
    position: Option<Position>,
}

impl GlobalWrites {
    pub fn add(&mut self, executed: &Executed<'_>, pieces: &[Piece]) {
        for piece in pieces.iter().filter(|piece| piece.writes && piece.space == Space::Gm) {
            let (start, end) = (piece.address, piece.address + piece.length as i64);
            let (phase, is_atomic) = (executed.host.phase(), executed.op.is_atomic());
            let span = Span { start, end, phase, is_atomic, step: executed.step, position: executed.position() };
            if !self.spans.last_mut().is_some_and(|last| last.absorb(&span)) {
                self.spans.push(span);
            }
        }
        if self.spans.len() > 2 * self.joined + 1024 {
            self.spans.sort_by_key(|span| (span.phase, span.step, span.start));
            self.spans.dedup_by(|next, span| span.absorb(next));
            self.joined = self.spans.len();
        }
    }
}

impl Span {
    /// Takes in a span of the same phase and step that starts within it or at its end.
    fn absorb(&mut self, next: &Span) -> bool {
        let joins = (self.phase, self.step) == (next.phase, next.step) && (self.start..=self.end).contains(&next.start);
        if joins {
            self.end = self.end.max(next.end);
        }
        joins
    }
}

pub(super) fn between_blocks(reports: Vec<BlockReport>) -> Vec<Finding> {
    let of_block = |report: BlockReport| report.writes.spans.into_iter().map(move |span| (report.block, span));
    let mut spans: Vec<(u32, Span)> = reports.into_iter().flat_map(of_block).collect();
    spans.sort_by_key(|(_, span)| (span.phase, span.start));
    let (mut findings, mut places) = (Vec::new(), FxHashSet::default());
    // Of the spans so far, the two that reach furthest and are of different blocks: plain ones, and atomic ones.
    let mut furthest: [Vec<(u32, Span)>; 2] = Default::default();
    for (block, span) in spans {
        furthest.iter_mut().for_each(|rivals| rivals.retain(|rival| rival.1.phase == span.phase));
        let mut rivals = furthest.iter().flatten().filter(|rival| !(rival.1.is_atomic && span.is_atomic));
        if let Some(&rival) = rivals.find(|rival| rival.0 != block && rival.1.end > span.start) {
            let [lower, higher] = if rival.0 < block { [rival, (block, span)] } else { [(block, span), rival] };
            let kind = FindingKind::BlockConflict { blocks: [lower.0, higher.0], address: span.start };
            if places.insert(higher.1.step) {
                findings.push(Finding::new(kind, higher.1.position, lower.1.position));
            }
        }
        let furthest = &mut furthest[usize::from(span.is_atomic)];
        furthest.push((block, span));
        furthest.sort_by_key(|(_, span)| -span.end);
        furthest.dedup_by_key(|(block, _)| *block);
        furthest.truncate(2);
    }
    findings
}
