//! Turns the ops of one call into a step.

use std::collections::{HashMap, HashSet};

use vfjit_ir::{Element, Mask, Op, Place, Position, Type, VECTOR_BYTES, Width};

use super::memory::Names;
use super::placement::picture;
use super::record::{Record, touches_memory};
use super::{Effect, Lanes, Site, Span, Step, Values};
use crate::runtime::little_endian;
use crate::{Call, Dtype, Kernel};

/// A register has no more lanes, and so only a copy's rows are cut short.
const MAX_SPANS: usize = VECTOR_BYTES;

pub(super) struct Describer {
    pub names: Names,
    kernel: Kernel,
    has_blocks: bool,
    /// Finding a line's text takes a walk through its file.
    places: HashMap<Position, Place>,
    /// The instructions whose picture has been shown.
    pictured: HashSet<usize>,
}

impl Describer {
    pub fn new(call: &Call) -> Describer {
        let (names, kernel) = (Names(call.buffers().cloned().collect()), call.kernel().clone());
        Describer { names, kernel, has_blocks: call.cores() > 1, places: HashMap::new(), pictured: HashSet::new() }
    }

    pub fn site(&self, record: &Record) -> Site {
        let place = |at: Position| self.places.get(&at).cloned().unwrap_or_else(|| self.kernel.function().place(at));
        let round = record.counters.iter().rev().cloned().collect();
        let calls = record.calls.iter().map(|call| (call.name.to_string(), call.position.map(place))).collect();
        let block = self.has_blocks.then_some(record.block);
        Site { place: record.position.map(place), op: record.op, block, round, calls }
    }

    /// `records` is not empty.
    pub fn step(&mut self, records: &[Record]) -> Step {
        let is_work = |record: &&Record| !matches!(record.op, Op::Splat(_) | Op::Select(_));
        let last = &records[records.len() - 1];
        let main = records.iter().find(|it| touches_memory(it.op)).or(records.iter().rfind(is_work)).unwrap_or(last);
        for at in main.calls.iter().filter_map(|call| call.position).chain(main.position) {
            self.places.entry(at).or_insert_with(|| self.kernel.function().place(at));
        }
        let mut effects = Vec::new();
        records.iter().filter(|record| touches_memory(record.op)).for_each(|record| self.access(record, &mut effects));
        let mut setters: Vec<_> = records.iter().filter(|record| record.element.is_some()).collect();
        if setters.is_empty() {
            setters.push(last);
        }
        for record in setters.iter().filter(|record| !record.only_prepares && !record.op.is_stream()) {
            results(record, records, &mut effects);
        }
        let picture = self.pictured.insert(main.instruction).then(|| picture(records)).flatten();
        Step { site: self.site(main), active: active(records, &setters), effects, picture }
    }

    fn access(&self, record: &Record, effects: &mut Vec<Effect>) {
        let pieces = record.pieces();
        for writes in [false, true] {
            let mut spans: Vec<Span> = Vec::new();
            for span in pieces.iter().filter(|piece| piece.writes == writes).map(|&piece| Span::of(piece)) {
                match spans.last_mut() {
                    Some(last) if last.end() == span.address => last.length += span.length,
                    _ => spans.push(span),
                }
            }
            let is_its_way = record.op.access().is_some_and(|access| access.writes == writes);
            if !spans.is_empty() || is_its_way {
                let more = spans.len().saturating_sub(MAX_SPANS);
                let spans = spans.into_iter().take(MAX_SPANS).map(|span| (span, self.names.name(span))).collect();
                effects.push(Effect::Access { writes, spans, more });
            }
        }
        let in_buffer = pieces.iter().take(2).find_map(|&piece| self.names.dtype(Span::of(piece)));
        let scalar = |width: Width, bits: &[u8]| {
            values(in_buffer.filter(|it| it.width() == width).unwrap_or(Dtype::Void(width)), &bits[..width.bytes()])
        };
        let data = match record.op {
            Op::LoadScalar(element) | Op::LoadGlobal(element) => scalar(element.width(), record.results()),
            Op::Atomic(_, element) => scalar(element.width(), &record.operands().scalar(1).to_le_bytes()),
            Op::CompareSwap(element) => scalar(element.width(), &record.operands().scalar(2).to_le_bytes()),
            Op::StoreScalar(width) | Op::StoreGlobal(width) => {
                scalar(width, &record.operands().scalar(1).to_le_bytes())
            }
            Op::StoreMask(_) => values(Dtype::Raw, record.moved()),
            op => {
                let width = match op {
                    Op::CopyIn(width) | Op::CopyOut(width) | Op::CopyAtomic(width) | Op::Pad(width, _) => width,
                    Op::CopyGrid(width, _) => width,
                    _ => Width::B8,
                };
                let typed = record.element.map(Dtype::Of).or(in_buffer.filter(|&it| it != Dtype::Raw));
                let is_whole = |dtype: &Dtype| pieces.iter().all(|piece| piece.length % dtype.width().bytes() == 0);
                values(
                    [typed, Some(Dtype::Void(width))].into_iter().flatten().find(is_whole).unwrap_or(Dtype::Raw),
                    record.moved(),
                )
            }
        };
        effects.extend((!data.bits.is_empty()).then_some(Effect::Data(data)));
    }
}

fn values(dtype: Dtype, bytes: &[u8]) -> Values {
    Values { dtype, bits: bytes.chunks_exact(dtype.width().bytes()).map(little_endian).collect() }
}

/// Adds the registers or masks that an op gives.
fn results(record: &Record, step: &[Record], effects: &mut Vec<Effect>) {
    match record.op.results() {
        [Type::Vector, ..] => {
            for vector in record.results().chunks(VECTOR_BYTES) {
                let elements =
                    values(record.element.or(computed_type(record.op)).map_or(Dtype::Raw, Dtype::Of), vector);
                let is_second_half = record.first_lane > 0 && record.op.results().len() == 1;
                match effects.last_mut() {
                    Some(Effect::Register(first_half)) if is_second_half => first_half.bits.extend(elements.bits),
                    _ => effects.push(Effect::Register(elements)),
                }
            }
        }
        [Type::Mask, ..] => {
            for bytes in record.results().chunks(size_of::<Mask>()) {
                let mask = Mask(std::array::from_fn(|word| little_endian(&bytes[8 * word..][..8])));
                let explains = |width: &Width| mask.0.iter().all(|word| word & !Mask::lane_bits(*width) == 0);
                let stated = step.iter().rev().filter_map(Record::lane_width);
                let width = stated.chain([Width::B32, Width::B16]).find(explains).unwrap_or(Width::B8);
                effects.push(Effect::Mask(width, Lanes::new(mask.active_lanes(width), width.lanes())));
            }
        }
        _ => {}
    }
}

/// The type of an op's result, for IR that does not state it.
fn computed_type(op: Op) -> Option<Element> {
    match op {
        Op::Iota(element) | Op::Reduce(.., element) => Some(element),
        Op::Cast(_, to, ..) => Some(to),
        _ => op.lane_wise(),
    }
}

/// The lanes that the call's mask picks. It is that of the ops that finish the call, or else the last before them.
fn active(records: &[Record], setters: &[&Record]) -> Option<Lanes> {
    let lanes = |record: &Record| {
        let (mask, width, first) = (record.governing_mask()?, record.lane_width()?, record.first_lane);
        Some((mask.active_lanes(width).map(move |lane| first + lane), first + width.lanes()))
    };
    let mut parts: Vec<_> = setters.iter().filter_map(|record| lanes(record)).collect();
    if parts.is_empty() && setters[0].element.is_some() {
        parts.extend(records.iter().rev().find_map(lanes));
    }
    let total = parts.last()?.1;
    Some(Lanes::new(parts.into_iter().flat_map(|part| part.0), total))
}
