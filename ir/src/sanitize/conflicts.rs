//! Finds two lanes of one store, or two blocks, that write one place.

use rustc_hash::FxHashSet;

use super::{BlockReport, Finding, FindingKind, Log, first_byte};
use crate::{Executed, Op, Piece, Position, Space};

/// For each block of UB, a bit for each byte that the current store has written.
#[derive(Default)]
pub(super) struct LaneStamps(Vec<u32>);

impl LaneStamps {
    pub fn check(&mut self, store: &Executed<'_>, pieces: &[Piece], log: &mut Log) {
        self.0.resize(crate::UB_BYTES / crate::BLOCK_BYTES, 0);
        let blocks = || pieces.iter().flat_map(Piece::blocks);
        let conflict = blocks().find_map(|(block, bytes)| {
            let shared = self.0[block] & bytes;
            self.0[block] |= bytes;
            (shared != 0).then(|| first_byte(block, shared))
        });
        blocks().for_each(|(block, _)| self.0[block] = 0);
        let Some(address) = conflict else { return };
        let (Op::Scatter(width) | Op::StoreBlocks(width)) = store.op else {
            unreachable!("no other store has lanes apart")
        };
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
    step: usize,
    position: Option<Position>,
}

impl GlobalWrites {
    pub fn add(&mut self, executed: &Executed<'_>, pieces: &[Piece]) {
        for piece in pieces.iter().filter(|piece| piece.writes && piece.space == Space::Gm) {
            let (start, end) = (piece.address, piece.address + piece.length as i64);
            let span = Span { start, end, step: executed.step, position: executed.position() };
            if !self.spans.last_mut().is_some_and(|last| last.absorb(&span)) {
                self.spans.push(span);
            }
        }
        if self.spans.len() > 2 * self.joined + 1024 {
            self.spans.sort_by_key(|span| (span.step, span.start));
            self.spans.dedup_by(|next, span| span.absorb(next));
            self.joined = self.spans.len();
        }
    }
}

impl Span {
    /// Takes in a span of the same step that starts within it or at its end.
    fn absorb(&mut self, next: &Span) -> bool {
        let joins = self.step == next.step && (self.start..=self.end).contains(&next.start);
        if joins {
            self.end = self.end.max(next.end);
        }
        joins
    }
}

pub(super) fn between_blocks(reports: Vec<BlockReport>) -> Vec<Finding> {
    let of_block = |report: BlockReport| report.writes.spans.into_iter().map(move |span| (report.block, span));
    let mut spans: Vec<(u32, Span)> = reports.into_iter().flat_map(of_block).collect();
    spans.sort_by_key(|(_, span)| span.start);
    let (mut findings, mut places) = (Vec::new(), FxHashSet::default());
    // Of the spans so far, the two that reach furthest and are of different blocks.
    let mut furthest: Vec<(u32, Span)> = Vec::new();
    for (block, span) in spans {
        if let Some(&rival) = furthest.iter().find(|rival| rival.0 != block && rival.1.end > span.start) {
            let [lower, higher] = if rival.0 < block { [rival, (block, span)] } else { [(block, span), rival] };
            let kind = FindingKind::BlockConflict { blocks: [lower.0, higher.0], address: span.start };
            if places.insert(higher.1.step) {
                findings.push(Finding::new(kind, higher.1.position, lower.1.position));
            }
        }
        furthest.push((block, span));
        furthest.sort_by_key(|(_, span)| -span.end);
        furthest.dedup_by_key(|(block, _)| *block);
        furthest.truncate(2);
    }
    findings
}
