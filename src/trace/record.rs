//! Ops that have run, kept with their values, and which of them make up one call of the source.

use vfjit_ir::{
    CallSite, Element, Maker, Mask, Op, Operands, Piece, Position, Role, Space, Type, VECTOR_BYTES, Watched, Width,
};

/// How many of the bytes that an op moves are kept: all of a store's, and the start of a copy's.
const MAX_MOVED_BYTES: usize = 2 * VECTOR_BYTES;

/// An op's place in its step.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub starts_step: bool,
    /// The number of its step in the run.
    pub step: u64,
    /// The source's number for its lane 0, which is not 0 in the second half of a register pair.
    pub first_lane: usize,
}

/// A step is a run of ops at one position. In a macro several calls share one, and each ends with the op that has a type.
#[derive(Default)]
pub(super) struct Grouper {
    /// The block, position and instruction of the last op.
    last: Option<(u32, Position, usize)>,
    steps: u64,
    typed_ops: usize,
    is_complete: bool,
}

impl Grouper {
    /// `None` for an op that computes scalars.
    pub fn place(&mut self, block: u32, watched: &Watched<'_>) -> Option<Member> {
        let op = watched.op;
        if !touches_memory(op) && !matches!(op, Op::Barrier(..)) && op.results().iter().all(|&ty| ty == Type::Scalar) {
            return None;
        }
        let here = watched.position().map(|position| (block, position, watched.instruction()));
        let before = std::mem::replace(&mut self.last, here);
        let follows = before.zip(here).is_some_and(|(old, new)| (old.0, old.1) == (new.0, new.1) && old.2 < new.2);
        let starts_step = !follows || self.is_complete;
        if starts_step {
            (self.steps, self.typed_ops, self.is_complete) = (self.steps + 1, 0, false);
        }
        let step = self.steps;
        let Some(element) = watched.element() else { return Some(Member { starts_step, step, first_lane: 0 }) };
        let first_lane = self.typed_ops % 2 * element.width().lanes();
        self.typed_ops += 1;
        self.is_complete = element.width() != Width::B64 && element != Element::C32;
        Some(Member { starts_step, step, first_lane })
    }
}

pub(super) fn touches_memory(op: Op) -> bool {
    use Op::*;
    op.access().is_some()
        || op.is_atomic()
        || matches!(op, CopyIn(_) | CopyOut(_) | CopyGrid(..) | CopyWithin | Pad(..) | LoadGlobal(_) | StoreGlobal(_))
}

/// An op that has run.
pub(super) struct Record {
    pub op: Op,
    pub block: u32,
    pub serial: u64,
    pub step: u64,
    pub position: Option<Position>,
    pub instruction: usize,
    pub element: Option<Element>,
    pub first_lane: usize,
    /// Innermost first.
    pub counters: Vec<(String, i64)>,
    /// Innermost first.
    pub calls: Vec<CallSite>,
    pub makers: Vec<Option<Maker>>,
    /// Whether it stands for `LoadUnAlignPre`, and so sets no register.
    pub only_prepares: bool,
    /// Where each operand starts in `bytes`.
    pub offsets: Vec<u32>,
    /// The operands, the results, and the first bytes that it moved to or from UB.
    bytes: Vec<u8>,
    results: usize,
    moved: usize,
}

impl Record {
    pub fn new(block: u32, watched: &Watched<'_>, member: Member) -> Record {
        let (op, mut offsets, mut makers) = (watched.op, Vec::new(), Vec::new());
        let mut bytes = Vec::with_capacity(3 * VECTOR_BYTES + size_of::<Mask>());
        for (index, operand) in watched.operand_bytes().enumerate() {
            offsets.push(bytes.len() as u32);
            makers.push(watched.maker(index));
            bytes.extend(operand);
        }
        let results = bytes.len();
        watched.results().for_each(|result| bytes.extend(result));
        let moved = bytes.len();
        if op.results().is_empty() || op.is_stream() {
            watched.for_each_piece(|piece| {
                if piece.space == Space::Ub && (piece.writes || matches!(op, Op::CopyOut(_) | Op::CopyAtomic(_))) {
                    let length = piece.length.min(moved + MAX_MOVED_BYTES - bytes.len());
                    bytes.extend(&watched.ub.bytes()[piece.address as usize..][..length]);
                }
            });
        }
        Record {
            op,
            block,
            serial: watched.serial,
            step: member.step,
            position: watched.position(),
            instruction: watched.instruction(),
            element: watched.element(),
            first_lane: member.first_lane,
            counters: watched.counters().map(|(name, value)| (name.to_owned(), value)).collect(),
            calls: watched.calls(),
            makers,
            only_prepares: matches!((op, watched.registers()), (Op::Load(_), [None, Some(_)])),
            offsets,
            bytes,
            results,
            moved,
        }
    }

    /// Whether it is more than the shuffle that ends a call on a register pair.
    pub fn is_shown(&self) -> bool {
        self.element.is_some() || self.position.is_none() || !matches!(self.op, Op::Deinterleave(_))
    }

    pub fn operands(&self) -> Operands<'_> {
        Operands::new(&self.bytes, &self.offsets)
    }

    pub fn operand_bytes(&self) -> &[u8] {
        &self.bytes[..self.results]
    }

    /// All its results, side by side.
    pub fn results(&self) -> &[u8] {
        &self.bytes[self.results..self.moved]
    }

    pub fn moved(&self) -> &[u8] {
        &self.bytes[self.moved..]
    }

    pub fn pieces(&self) -> Vec<Piece> {
        let mut pieces = Vec::new();
        self.op.for_each_piece(self.operands(), |piece| pieces.push(piece));
        pieces
    }

    /// The width of its lanes, if the op or the source tells.
    pub fn lane_width(&self) -> Option<Width> {
        use Op::*;
        match self.op {
            Store(mode) => mode.masked_lane().or(self.element.map(Element::width)),
            Gather(element) | Scatter(element) => Some(element.indexed_lane()),
            Select(lane) | Squeeze(lane) | Unsqueeze(lane) | StoreBlocks(lane) | StoreTwo(lane) | MaskFirst(lane) => {
                Some(lane)
            }
            MaskInterleave(lane) | MaskDeinterleave(lane) | MaskFromBits(lane) => Some(lane),
            Reduce(.., element) | Compare(_, element) => Some(element.width()),
            Histogram(..) => Some(Width::B8),
            GatherBlocks => Some(Width::B32),
            _ => self.element.map(Element::width),
        }
    }

    /// The mask that picks its lanes, unless it has none or ignores it.
    pub fn governing_mask(&self) -> Option<Mask> {
        let is_ignored = matches!(self.op, Op::StoreTwo(_) | Op::StoreMask(_) | Op::MaskToBits(_))
            || matches!(self.op, Op::Store(mode) if mode.masked_lane().is_none())
            || self.op.results().contains(&Type::Mask);
        let index = self.op.operands().iter().position(|&role| role == Role::Mask).filter(|_| !is_ignored)?;
        Some(self.operands().mask(index))
    }
}
