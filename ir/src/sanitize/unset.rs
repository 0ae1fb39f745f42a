//! Follows unset bytes through registers, UB and local memory, and reports those that are used.

use std::ops::Range;

use smallvec::SmallVec;

use super::ordering::Stale;
use super::origins::{NEVER_SET, Origin, Origins, SET, Tag, UNWRITTEN, worst};
use super::propagate::{self, ALL_SET, Tags};
use super::{Log, Source, Use};
use crate::interpreter::{Move, Program, scalar, stream_contents};
use crate::{
    BLOCK_BYTES, Executed, IntOp, MaskStoreMode, Op, Operands, Piece, Results, Role, Space, Type, UB_BYTES, Ub,
    VECTOR_BYTES, Width, rehearse,
};

pub(super) struct Unset<'a> {
    program: &'a Program,
    /// For each word of the frame at which a value starts, the worst of its tags. Most ops look no further.
    summaries: Vec<Tag>,
    /// The tags of each vector and mask whose summary is not [`SET`].
    registers: Vec<Tags>,
    /// A tag in the place of each byte.
    ub: &'a mut Ub,
    /// The same for local memory.
    local: Vec<Tag>,
    origins: Origins,
}

impl<'a> Unset<'a> {
    pub fn new(program: &'a Program, ub: &'a mut Ub) -> Unset<'a> {
        ub.declare_buffer(0..UB_BYTES);
        let (summaries, registers) = (vec![SET; program.frame_words()], vec![ALL_SET; program.register_count()]);
        Unset {
            program,
            summaries,
            registers,
            ub,
            local: vec![NEVER_SET; program.local.bytes],
            origins: Origins::new(),
        }
    }

    pub fn restart(&mut self, written: &[Range<usize>]) {
        self.ub.bytes_mut().fill(UNWRITTEN);
        written.iter().for_each(|bytes| self.ub.bytes_mut()[bytes.clone()].fill(SET));
        self.program.unset.iter().for_each(|&value| self.set_tags(value, &[NEVER_SET; _]));
        self.local.fill(NEVER_SET);
        self.program.local.data.iter().for_each(|(offset, data)| self.local[*offset..][..data.len()].fill(SET));
        self.origins = Origins::new();
    }

    #[inline(always)]
    pub fn pass(&mut self, Move { ty, from, to }: Move) {
        self.summaries[to / 8] = self.summaries[from / 8];
        if self.summaries[to / 8] != SET && ty != Type::Scalar {
            self.registers[self.program.register(to)] = self.registers[self.program.register(from)];
        }
    }

    #[inline(always)]
    pub fn compute_integer(
        &mut self,
        step: usize,
        op: Option<IntOp>,
        operands: [usize; 2],
        result: usize,
        frame: &[u8],
    ) {
        let mut tag = self.summaries[operands[0] / 8].max(self.summaries[operands[1] / 8]);
        if tag != SET {
            tag = self.unset_integer(step, op, operands, frame, tag);
        }
        self.summaries[result / 8] = tag;
    }

    /// `&&` and `||` may have become plain logic, in which an operand that is set can decide alone.
    #[cold]
    fn unset_integer(&mut self, step: usize, op: Option<IntOp>, operands: [usize; 2], frame: &[u8], tag: Tag) -> Tag {
        let known = operands.into_iter().find(|offset| self.summaries[offset / 8] == SET);
        match (op, known.map(|offset| scalar(frame, offset))) {
            (Some(IntOp::And | IntOp::Mul), Some(0)) | (Some(IntOp::Or), Some(1)) => SET,
            _ if tag == NEVER_SET => self.origins.unset(Source::Variable, step),
            _ => tag,
        }
    }

    #[inline(always)]
    pub fn check_condition(&self, step: usize, condition: usize, frame: &[u8], log: &mut Log) {
        if self.summaries[condition / 8] != SET {
            self.origins.report(self.summaries[condition / 8], Use::Condition, (step, frame), log);
        }
    }

    /// Follows an op that touches no memory.
    pub fn compute(&mut self, executed: &Executed<'_>) {
        let (op, operands) = (executed.op, executed.operands());
        let results = match op {
            Op::Unprepared if operands.scalar(1) != 0 => {
                [[self.origins.unset(Source::Unprepared, executed.step); _]; 2]
            }
            Op::Uncleared if operands.scalar(1) != 0 => [[self.origins.unset(Source::Uncleared, executed.step); _]; 2],
            _ if self.has_set_operands(executed) => return self.set_results(executed),
            _ => {
                let mut tags = self.operand_tags(executed);
                for (index, tags) in tags.iter_mut().enumerate() {
                    let is_kept = matches!(op, Op::Select(_)) && index == 2;
                    self.claim(tags, NEVER_SET, if is_kept { Source::Merged } else { Source::Variable }, executed.step);
                }
                propagate::results(op, operands, &tags, tags.len() > 1 && executed.offsets[0] == executed.offsets[1])
            }
        };
        self.give(executed, &results);
    }

    /// Reports an unset operand that decides which bytes an op touches.
    pub fn check_addresses(&self, executed: &Executed<'_>, log: &mut Log) {
        let (roles, operands) = (executed.op.operands(), executed.operands());
        for (role, value @ (_, offset)) in roles.iter().zip(executed.operand_offsets()) {
            let tag = match role {
                _ if self.summaries[offset / 8] == SET => SET,
                Role::Address | Role::Global | Role::Local | Role::Stride | Role::Count => self.summaries[offset / 8],
                Role::Indices => {
                    let (lane, count) = index_lanes(executed.op);
                    let (tags, mask) = (self.tags(value), operands.mask(roles.len() - 1));
                    let active = mask.active_lanes(lane).take_while(|&index| index < count);
                    active.map(|index| worst(&tags[index * lane.bytes()..][..lane.bytes().min(4)])).max().unwrap_or(SET)
                }
                Role::Scalar | Role::Vector | Role::Mask => SET,
            };
            self.report(tag, Use::Address, executed, log);
        }
    }

    /// `beyond` is what a load reads past the end of its buffer.
    pub fn load(
        &mut self,
        load: &Executed<'_>,
        pieces: &[Piece],
        beyond: Range<usize>,
        stale: &[Stale],
        log: &mut Log,
    ) {
        let ub = self.ub.bytes();
        let is_written = pieces.iter().all(|piece| are_set(&ub[piece.bytes()]));
        if is_written && beyond.is_empty() && stale.is_empty() && self.has_set_operands(load) {
            return self.set_results(load);
        }
        self.check_addresses(load, log);

        // What is unset only to this load is tagged in UB while it runs.
        let lines = stale.iter().map(|stale| stale.part.line * VECTOR_BYTES..(stale.part.line + 1) * VECTOR_BYTES);
        let changed: SmallVec<[Range<usize>; 4]> = lines.chain([beyond.clone()]).collect();
        let saved: Vec<Tag> = changed.iter().flat_map(|bytes| &self.ub.bytes()[bytes.clone()]).copied().collect();
        for &Stale { part, store, order } in stale.iter().rev() {
            if let Some(tag) = self.origins.tag(Origin::Stale { load: load.step, store, order }, part.first_address()) {
                part.addresses().for_each(|address| self.ub.bytes_mut()[address] = tag);
            }
        }
        if !beyond.is_empty() {
            let tag = self.origins.unset(Source::PastBuffer, load.step);
            self.ub.bytes_mut()[beyond].fill(tag);
        }
        let mut results = self.loaded(load);
        let mut saved = &saved[..];
        for bytes in changed {
            self.ub.bytes_mut()[bytes.clone()].copy_from_slice(saved.split_off(..bytes.len()).expect("they are saved"));
        }
        results.iter_mut().for_each(|tags| self.claim(tags, UNWRITTEN, Source::Unwritten, load.step));
        self.give(load, &results);
    }

    /// The tags of a load's results.
    fn loaded(&mut self, load: &Executed<'_>) -> [Tags; 2] {
        let (op, mut results) = (load.op, [ALL_SET; 2]);
        if let (Op::LoadScalar(_) | Op::LoadMask(_), Some(access)) = (op, op.access()) {
            let memory = &self.ub.bytes()[load.operands().scalar(0) as usize..][..access.span];
            return [std::array::from_fn(|bit| memory[bit * access.span / VECTOR_BYTES]); 2];
        }
        self.rerun(op, load.operands(), &mut results);
        if let Some(mask @ (Type::Mask, _)) = load.operand_offsets().last() {
            let mut mask = self.tags(mask);
            self.claim(&mut mask, NEVER_SET, Source::Variable, load.step);
            let deciding = match op {
                Op::Gather(element) => propagate::governing(element.indexed_lane(), &mask),
                Op::GatherBlocks => std::array::from_fn(|byte| mask[byte / BLOCK_BYTES * Width::B32.bytes()]),
                _ => std::array::from_fn(|byte| worst(&mask[byte / BLOCK_BYTES * BLOCK_BYTES..][..BLOCK_BYTES])),
            };
            results[0] = propagate::either(&results[0], &deciding);
        }
        results
    }

    /// What a store writes counts as set from then on, so that one mistake is one finding.
    pub fn store(&mut self, store: &Executed<'_>, pieces: &[Piece], log: &mut Log) {
        if !self.has_set_operands(store) {
            self.check_addresses(store, log);
            self.check_stored(store, pieces, log);
        }
        let ub = self.ub.bytes_mut();
        for piece in pieces {
            match &mut ub[piece.bytes()] {
                tags @ [_, _, _, _] => tags.copy_from_slice(&[SET; 4]),
                tags => tags.fill(SET),
            }
        }
        self.set_results(store);
    }

    fn check_stored(&mut self, store: &Executed<'_>, pieces: &[Piece], log: &mut Log) {
        let (op, operands, tags) = (store.op, store.operands(), self.operand_tags(store));
        let masked_lane = match op {
            Op::Store(mode) => mode.masked_lane(),
            Op::StoreBlocks(lane) => Some(lane),
            Op::Scatter(element) => Some(element.indexed_lane()),
            _ => None,
        };
        if let Some(lane) = masked_lane {
            self.report(worst(&propagate::governing(lane, &tags[tags.len() - 1])), Use::Mask, store, log);
        }
        let address = operands.scalar(0);
        let unset = match op {
            Op::Flush => None,
            Op::Append(_) => first_unset(&tags[2][..stream_contents(op, operands)[1].len()], address),
            Op::StoreMask(MaskStoreMode::Pack) => Some((worst(&propagate::governing(Width::B16, &tags[1])), address)),
            Op::StoreMask(_) | Op::StoreScalar(_) => Some((worst(&tags[1]), address)),
            _ => {
                self.rerun_on_tags(store, &tags, Role::Vector);
                pieces.iter().find_map(|piece| first_unset(&self.ub.bytes()[piece.bytes()], piece.address))
            }
        };
        unset.into_iter().for_each(|(tag, address)| self.report(tag, Use::Stored(address), store, log));
    }

    /// Local memory holds variables, so it only carries unset bytes along.
    pub fn access_local(&mut self, executed: &Executed<'_>, log: &mut Log) {
        self.check_addresses(executed, log);
        let operand = |index| Some(executed.operands().scalar(index));
        let bytes = executed.op.local_bytes(operand, self.local.len()).expect("it did not fault");
        if let Op::LoadLocal(_) = executed.op {
            self.summaries[executed.results / 8] = match worst(&self.local[bytes]) {
                NEVER_SET => self.origins.unset(Source::Variable, executed.step),
                tag => tag,
            };
        } else {
            let (_, value) = executed.operand_offsets().last().expect("it has operands");
            self.local[bytes].fill(self.summaries[value / 8]);
        }
    }

    /// Follows an op that uses the host. Within UB it only carries unset bytes along.
    pub fn transfer(&mut self, executed: &Executed<'_>, pieces: &[Piece], log: &mut Log) {
        self.check_addresses(executed, log);
        match executed.op {
            Op::CopyIn(_) | Op::CopyGrid(..) => {
                let rows = pieces.iter().filter(|piece| piece.space == Space::Ub);
                rows.for_each(|row| self.ub.bytes_mut()[row.bytes()].fill(SET));
            }
            Op::CopyOut(_) | Op::CopyAtomic(_) => {
                let mut rows = pieces.as_chunks().0.iter();
                let unset = rows.find_map(|[from, to]| first_unset(&self.ub.bytes()[from.bytes()], to.address));
                unset.into_iter().for_each(|(tag, address)| self.report(tag, Use::Exported(address), executed, log));
            }
            Op::StoreGlobal(_) | Op::Atomic(..) | Op::CompareSwap(_) => {
                for (_, value) in executed.operand_offsets().skip(1) {
                    self.report(self.summaries[value / 8], Use::Exported(pieces[0].address), executed, log);
                }
            }
            Op::CopyWithin | Op::Pad(..) => {
                let mut tags = self.operand_tags(executed);
                let value = tags.last_mut().expect("it has operands");
                self.claim(value, NEVER_SET, Source::Variable, executed.step);
                self.rerun_on_tags(executed, &tags, Role::Scalar);
            }
            _ => {}
        }
        self.set_results(executed);
    }

    /// Runs an op on the tags in UB, with tags in the place of its operands of one role.
    fn rerun_on_tags(&mut self, executed: &Executed<'_>, tags: &[Tags], data: Role) {
        let mut values = SmallVec::<[Tags; 7]>::from_slice(tags);
        for ((value, &role), (ty, offset)) in
            values.iter_mut().zip(executed.op.operands()).zip(executed.operand_offsets())
        {
            if role != data {
                value[..ty.bytes()].copy_from_slice(&executed.frame[offset..][..ty.bytes()]);
            }
        }
        let offsets: [u32; 7] = std::array::from_fn(|index| (index * VECTOR_BYTES) as u32);
        self.rerun(executed.op, Operands::new(values.as_flattened(), &offsets), &mut []);
    }

    fn rerun(&mut self, op: Op, operands: Operands<'_>, results: &mut [Tags]) {
        rehearse(op, operands, Results::new(results.as_flattened_mut()), self.ub)
            .expect("it did not fault on the real UB");
    }

    fn report(&self, tag: Tag, used: Use, executed: &Executed<'_>, log: &mut Log) {
        if tag != SET {
            self.origins.report(tag, used, (executed.step, executed.frame), log);
        }
    }

    /// Makes a step the origin of the bytes that it is the first to read.
    fn claim(&mut self, tags: &mut Tags, unclaimed: Tag, source: Source, step: usize) {
        if tags.contains(&unclaimed) {
            let claimed = self.origins.unset(source, step);
            tags.iter_mut().for_each(|tag| *tag = if *tag == unclaimed { claimed } else { *tag });
        }
    }

    #[inline]
    fn has_set_operands(&self, executed: &Executed<'_>) -> bool {
        executed.operand_offsets().all(|(_, offset)| self.summaries[offset / 8] == SET)
    }

    #[inline]
    fn set_results(&mut self, executed: &Executed<'_>) {
        executed.result_offsets().for_each(|(_, offset)| self.summaries[offset / 8] = SET);
    }

    fn give(&mut self, executed: &Executed<'_>, results: &[Tags; 2]) {
        executed.result_offsets().zip(results).for_each(|(value, tags)| self.set_tags(value, tags));
    }

    fn operand_tags(&self, executed: &Executed<'_>) -> SmallVec<[Tags; 4]> {
        executed.operand_offsets().map(|value| self.tags(value)).collect()
    }

    fn tags(&self, (ty, offset): (Type, usize)) -> Tags {
        match self.summaries[offset / 8] {
            tag if tag == SET || ty == Type::Scalar => [tag; _],
            _ => self.registers[self.program.register(offset)],
        }
    }

    fn set_tags(&mut self, (ty, offset): (Type, usize), tags: &Tags) {
        self.summaries[offset / 8] = worst(tags);
        if ty != Type::Scalar {
            self.registers[self.program.register(offset)] = *tags;
        }
    }
}

/// The width of the indices of an op that has them, and how many it uses.
fn index_lanes(op: Op) -> (Width, usize) {
    match op {
        Op::Gather(element) | Op::Scatter(element) => (element.indexed_lane(), element.indexed_lane().lanes()),
        _ => (Width::B32, VECTOR_BYTES / BLOCK_BYTES),
    }
}

#[inline]
fn are_set(tags: &[Tag]) -> bool {
    static SET_TAGS: [Tag; 2 * VECTOR_BYTES] = [SET; _];
    match *tags {
        [a, b] => a | b == SET,
        [a, b, c, d] => a | b | c | d == SET,
        _ => tags == &SET_TAGS[..tags.len()],
    }
}

/// The tag and the address of the first unset byte among some that start at an address.
fn first_unset(tags: &[Tag], address: i64) -> Option<(Tag, i64)> {
    let index = (worst(tags) != SET).then(|| tags.iter().position(|&tag| tag != SET))??;
    Some((tags[index], address + index as i64))
}
