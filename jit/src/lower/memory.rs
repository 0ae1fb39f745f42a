//! Loads and stores. A mode is a map between the bytes of a register and those of memory.

use smallvec::SmallVec;
use vfjit_ir::{BLOCK_BYTES, Element, Inst, LoadMode, MaskLoadMode, MaskStoreMode, StoreMode, VECTOR_BYTES, Width};

use super::bytes::{Byte, Vector, ZERO, for_each_part, gather};
use super::mask::{Active, Mask};
use super::{Lowering, mask_ops};
use crate::frame::Services;
use crate::lir::{Access, Builder, Likelihood, Memory, Node, Prim, Window};
use crate::plan::Extent;

/// In a register.
pub const BLOCKS: usize = VECTOR_BYTES / BLOCK_BYTES;

/// Bytes to write at a pointer.
struct Piece<'a> {
    pointer: Node,
    bytes: &'a [Byte],
}

/// The mask of a store, which picks register lanes of width `lane` that are `packed` wide in memory.
#[derive(Clone, Copy)]
struct Gate<'a> {
    mask: &'a Mask,
    lane: Width,
    packed: Width,
}

impl Lowering<'_> {
    pub(super) fn load(&mut self, inst: &Inst, mode: LoadMode) -> Vector {
        use LoadMode::*;
        use Width::*;
        let access = self.checked_access(inst);
        // The width of an element, and the element of memory that each lane holds, if it is not zero.
        let (lane, element): (Width, fn(usize) -> Option<usize>) = match mode {
            Norm | UnalignedB8 | UnalignedB16 | UnalignedB32 | UnalignedB64 => (B8, Some),
            BrcB8 => (B8, |_| Some(0)),
            BrcB16 => (B16, |_| Some(0)),
            BrcB32 => (B32, |_| Some(0)),
            UsB8 => (B8, |i| Some(i / 2)),
            UsB16 => (B16, |i| Some(i / 2)),
            DsB8 => (B8, |i| Some(2 * i)),
            DsB16 => (B16, |i| Some(2 * i)),
            UnpackB8 => (B8, |i| (i % 2 == 0).then_some(i / 2)),
            UnpackB16 => (B16, |i| (i % 2 == 0).then_some(i / 2)),
            UnpackB32 => (B32, |i| (i % 2 == 0).then_some(i / 2)),
            Unpack4B8 => (B8, |i| (i % 4 == 0).then_some(i / 4)),
            Blk => (B8, |i| Some(i % BLOCK_BYTES)),
            E2bB16 => (B16, |i| Some(i / 16)),
            E2bB32 => (B32, |i| Some(i / 8)),
        };
        let vector = elements(access, lane, element);
        let spreads = matches!(mode, E2bB32) && self.lir.traits.slice_bytes == BLOCK_BYTES;
        if spreads { from_shared_loads(&mut self.lir, access, &vector) } else { vector }
    }

    pub(super) fn load_two(&mut self, inst: &Inst, lane: Width) -> [Vector; 2] {
        let access = self.checked_access(inst);
        [0, 1].map(|parity| elements(access, lane, |i| Some(2 * i + parity)))
    }

    pub(super) fn load_blocks(&mut self, inst: &Inst, stride: Node, mask: &Mask) -> Vector {
        if let Some(pointer) = self.adjacent_blocks(inst, stride, mask) {
            let access = self.access(inst, pointer);
            return Vector::from_fn(|at| Byte::Memory(access, at as u16));
        }
        let zeros = self.service(Services::ZEROS);
        let blocks = self.block_pointers(inst, stride, mask, Some(zeros));
        let blocks = blocks.map(|pointer| pointer.map(|pointer| self.access(inst, pointer)));
        Vector::from_fn(|at| {
            blocks[at / BLOCK_BYTES].map_or(ZERO, |access| Byte::Memory(access, (at % BLOCK_BYTES) as u16))
        })
    }

    pub(super) fn load_scalar(&mut self, inst: &Inst, element: Element) -> Node {
        let window = Window { access: self.checked_access(inst), offset: 0, bytes: element.bytes() as u8 };
        self.lir.load(Prim::LoadScalar(element, window))
    }

    /// Writes the low bytes of each scalar, one after another.
    pub(super) fn store_scalars(&mut self, inst: &Inst, width: Width, scalars: &[Node]) {
        let pointer = self.checked_pointer(inst, None, None);
        self.lir.fence();
        let access = self.access(inst, pointer);
        for (&scalar, offset) in scalars.iter().zip((0..).step_by(width.bytes())) {
            self.lir.store(Prim::StoreScalar(Window { access, offset, bytes: width.bytes() as u8 }), &[scalar]);
        }
        self.lir.fence();
    }

    pub(super) fn load_mask(&mut self, inst: &Inst, mode: MaskLoadMode) -> Mask {
        let (access, lir) = (self.checked_access(inst), &mut self.lir);
        let word = |offset| lir.load(Prim::LoadScalar(Element::U64, Window { access, offset, bytes: 8 }));
        let mut words: Vec<Node> = (0..mode.access().span as i32).step_by(8).map(word).collect();
        match mode {
            MaskLoadMode::Us => return mask_ops::from_bits(lir, Width::B16, &words),
            MaskLoadMode::Ds => words = mask_ops::extracted(lir, &words, vfjit_ir::Mask::lane_bits(Width::B16)),
            MaskLoadMode::Norm => {}
        }
        Mask::Words(std::array::from_fn(|index| words[index]))
    }

    pub(super) fn store_mask(&mut self, inst: &Inst, mode: MaskStoreMode, mask: &Mask) {
        let (words, lane) =
            (mask.words(&mut self.lir), if mode == MaskStoreMode::Pack { Width::B16 } else { Width::B8 });
        let words = mask_ops::extracted(&mut self.lir, &words, vfjit_ir::Mask::lane_bits(lane));
        let bytes = match *mask {
            Mask::First { lane, count }
                if mode == MaskStoreMode::Norm && self.lir.traits.has_lanes(crate::lir::LaneOp::Shr, Element::U64) =>
            {
                Some(mask_ops::first_as_bytes(&mut self.lir, lane, count))
            }
            _ => mask_ops::as_bytes(&mut self.lir, &words),
        };
        let Some(bytes) = bytes else { return self.store_scalars(inst, Width::B64, &words) };
        let pointer = self.checked_pointer(inst, None, None);
        self.write(inst, &[Some(Piece { pointer, bytes: &bytes })], None);
    }

    pub(super) fn store(&mut self, inst: &Inst, mode: StoreMode, vector: &Vector, mask: &Mask) {
        let span = mode.access().span;
        let Some(lane) = mode.masked_lane() else {
            let pointer = self.checked_pointer(inst, None, None);
            return self.write(inst, &[Some(Piece { pointer, bytes: &vector[..span] })], None);
        };
        let packed = Width::of_bytes(span / lane.lanes()).expect("a mode keeps a whole width of each lane");
        let kept = Vector::from_lanes(packed, |i, byte| {
            let is_written = i < lane.lanes() && !matches!(mask, Mask::Constant(mask) if !mask.is_active(lane, i));
            if is_written { vector.byte(lane, i, byte) } else { Byte::Any }
        });
        let pointer = self.checked_pointer(inst, None, Some(mask));
        self.write_masked(inst, pointer, &kept[..span], mask, lane);
    }

    /// Writes the active lanes of a packed register, or of one block of a register.
    pub(super) fn write_masked(&mut self, inst: &Inst, pointer: Node, bytes: &[Byte], mask: &Mask, lane: Width) {
        let packed = Width::of_bytes(bytes.len() / lane.lanes()).unwrap_or(lane);
        // A short run of first lanes, such as a reduction's result, is a plain narrow store.
        if let Some(length) = mask.leading_lanes(&self.lir, lane).map(|count| count * packed.bytes())
            && length.is_power_of_two()
        {
            return self.write(inst, &[Some(Piece { pointer, bytes: &bytes[..length] })], None);
        }
        if let Mask::First { lane: made_for, .. } = *mask
            && made_for <= lane
            && (self.is_short_of_registers() || self.piles_stores(bytes))
        {
            let (_, count) = mask.coverage().units(&mut self.lir, lane.bytes());
            let length = self.lir.mul(count, packed.bytes() as i64);
            return match self.is_short_of_registers() {
                true => self.write_staged(pointer, bytes, length),
                false => self.write_piled(pointer, bytes, length),
            };
        }
        self.write(inst, &[Some(Piece { pointer, bytes })], Some(Gate { mask, lane, packed }));
    }

    pub(super) fn store_two(&mut self, inst: &Inst, lane: Width, vectors: [&Vector; 2]) {
        let lanes = vectors[0].chunks(lane.bytes()).zip(vectors[1].chunks(lane.bytes()));
        let bytes: Vec<Byte> = lanes.flat_map(|(even, odd)| even.iter().chain(odd)).copied().collect();
        let pointer = self.checked_pointer(inst, None, None);
        if self.is_short_of_registers() {
            let length = self.lir.scalar(bytes.len() as i64);
            return self.write_staged(pointer, &bytes, length);
        }
        self.write(inst, &[Some(Piece { pointer, bytes: &bytes })], None);
    }

    pub(super) fn store_blocks(&mut self, inst: &Inst, lane: Width, stride: Node, vector: &Vector, mask: &Mask) {
        if let Some(pointer) = self.adjacent_blocks(inst, stride, mask) {
            return self.write_masked(inst, pointer, &vector[..], mask, lane);
        }
        let mut blocks = vector.chunks(BLOCK_BYTES);
        let pieces = self.block_pointers(inst, stride, mask, None).map(|pointer| {
            let bytes = blocks.next()?;
            Some(Piece { pointer: pointer?, bytes })
        });
        self.write(inst, &pieces, Some(Gate { mask, lane, packed: lane }));
    }

    /// The pointer of blocks that are known to be all active and side by side, and so can move in whole slices.
    fn adjacent_blocks(&mut self, inst: &Inst, stride: Node, mask: &Mask) -> Option<Node> {
        let lir = &mut self.lir;
        let are_adjacent = lir.constant(stride) == Some(1)
            && (0..BLOCKS).all(|block| {
                let is_active = mask.has_block(lir, block);
                lir.constant(is_active).is_some_and(|bits| bits != 0)
            });
        are_adjacent.then(|| self.checked_pointer(inst, Some(stride), Some(mask)))
    }

    /// The pointer of each block that may be active. One that turns out not to be points at `idle`, or else anywhere in
    /// the slab.
    fn block_pointers(&mut self, inst: &Inst, stride: Node, mask: &Mask, idle: Option<Node>) -> [Option<Node>; BLOCKS] {
        let first = self.checked_pointer(inst, Some(stride), Some(mask));
        // A proof covers the first block even if it is inactive. To choose an offset then leaves the loop with its mask.
        let idle = idle.or((!self.is_proved(inst)).then_some(self.ub));
        let lir = &mut self.lir;
        std::array::from_fn(|block| {
            let (is_active, offset) = (mask.has_block(lir, block), lir.mul(stride, (block * BLOCK_BYTES) as i64));
            (lir.constant(is_active) != Some(0)).then(|| match idle {
                Some(idle) => {
                    let pointer = lir.add(first, offset);
                    lir.choose(is_active, pointer, idle)
                }
                None => {
                    let offset = lir.choose(is_active, offset, 0);
                    lir.add(first, offset)
                }
            })
        })
    }

    fn may_reorder(&self) -> bool {
        self.proved.as_ref().is_some_and(|round| round.may_reorder)
    }

    /// Whether all slices of a store must be made before the first is written, and would not fit in registers.
    fn is_short_of_registers(&self) -> bool {
        self.lir.traits.tuning.stages_stores && !self.may_reorder()
    }

    /// Writes the first `length` bytes by way of scratch memory. That costs what spilling them would, and takes a
    /// short loop in place of a predicate and a blend for each slice.
    fn write_staged(&mut self, pointer: Node, bytes: &[Byte], length: Node) {
        let size = self.lir.traits.slice_bytes;
        let staged = self.stage(bytes);
        let lir = &mut self.lir;
        let copy = |lir: &mut Builder, from, to, predicate: Option<Node>| {
            let [from, to] = [(from, Memory::Frame), (to, Memory::Ub(None))].map(|(pointer, memory)| Window {
                access: lir.access(pointer, memory),
                offset: 0,
                bytes: size as u8,
            });
            let slice = lir.load(Prim::Load(from));
            match predicate {
                Some(predicate) => lir.store(Prim::StoreMasked(Width::B8, to), &[slice, predicate]),
                None => lir.store(Prim::Store(to), &[slice]),
            }
        };
        let (whole, rest) = (lir.and(length, -(size as i64)), lir.and(length, size as i64 - 1));
        let (from, to) = (lir.add(staged, whole), lir.add(pointer, whole));
        lir.begin_if(whole, Likelihood::Common);
        lir.sweep([staged, pointer], [size as i64; 2], to, |lir, pointers| copy(lir, pointers[0], pointers[1], None));
        lir.end_if();
        if let Active::Some(predicate) = (Mask::First { lane: Width::B8, count: rest }).in_slice(lir, Width::B8, 0) {
            copy(lir, from, to, Some(predicate));
            lir.fence();
        }
    }

    fn piles_stores(&self, bytes: &[Byte]) -> bool {
        !self.lir.traits.tuning.selects_freely && !self.may_reorder() && bytes.len() >= 4 * self.lir.traits.slice_bytes
    }

    /// Writes the first `length` bytes with one blend. The slices go last first, and those past the end pile up where
    /// the last that counts then covers them. A blend of each would wait on the stores of a stream's previous round.
    fn write_piled(&mut self, pointer: Node, bytes: &[Byte], length: Node) {
        let (size, lir) = (self.lir.traits.slice_bytes, &mut self.lir);
        let window = |lir: &mut Builder, offset| {
            lir.fence();
            let pointer = lir.add(pointer, offset);
            Window { access: lir.access(pointer, Memory::Ub(None)), offset: 0, bytes: size as u8 }
        };
        let slices = for_each_part(lir, bytes.len() / size, |lir, index| gather(lir, &bytes[index * size..][..size]));
        let whole = lir.and(length, -(size as i64));
        let last = lir.min(whole, (bytes.len() - size) as i64);
        let old = Prim::Load(window(lir, last));
        let old = lir.load(old);
        for (index, &slice) in slices.iter().enumerate().rev() {
            let offset = lir.min(last, (index * size) as i64);
            let window = window(lir, offset);
            lir.store(Prim::Store(window), &[slice]);
        }
        let (window, count) = (window(lir, last), lir.sub(length, last));
        let new = lir.load(Prim::Load(window));
        let merged =
            Mask::First { lane: Width::B8, count }.in_slice(lir, Width::B8, 0).select(lir, Width::B8, new, old);
        lir.store(Prim::Store(window), &[merged]);
        lir.fence();
    }

    /// A load that no mask or stride shapes.
    fn checked_access(&mut self, inst: &Inst) -> Access {
        let pointer = self.checked_pointer(inst, None, None);
        self.access(inst, pointer)
    }

    fn access(&mut self, inst: &Inst, pointer: Node) -> Access {
        let twin = inst.op().and_then(Extent::twin).filter(|_| self.may_reorder());
        self.lir.access(pointer, Memory::Ub(twin))
    }

    /// Writes pieces of equal size, in order. One that is `None` has no active lane.
    fn write(&mut self, inst: &Inst, pieces: &[Option<Piece>], gate: Option<Gate>) {
        let Some(piece_bytes) = pieces.iter().flatten().map(|piece| piece.bytes.len()).next() else { return };
        let size = piece_bytes.min(self.lir.traits.slice_bytes);
        let per_piece = piece_bytes / size;
        let slices = for_each_part(&mut self.lir, pieces.len() * per_piece, |lir, index| {
            let bytes = &pieces[index / per_piece].as_ref()?.bytes[index % per_piece * size..][..size];
            let active = gate.map_or(Active::All, |Gate { mask, lane, packed }| {
                let count = size / packed.bytes();
                mask.active(lir, lane, index * count..(index + 1) * count, packed)
            });
            Some((gather(lir, bytes), active))
        });

        let keeps_order = !self.may_reorder();
        if keeps_order {
            self.lir.fence();
        }
        let accesses: SmallVec<[Option<Access>; BLOCKS]> =
            pieces.iter().map(|piece| Some(self.access(inst, piece.as_ref()?.pointer))).collect();
        for_each_part(&mut self.lir, slices.len(), |lir, index| {
            let Some(((slice, active), access)) = slices[index].zip(accesses[index / per_piece]) else { return };
            let window = Window { access, offset: (index % per_piece * size) as i32, bytes: size as u8 };
            match (active, gate) {
                (Active::None, _) => {}
                (Active::Some(predicate), Some(gate)) => {
                    lir.store(Prim::StoreMasked(gate.packed, window), &[slice, predicate]);
                }
                _ => lir.store(Prim::Store(window), &[slice]),
            }
        });
        if keeps_order {
            self.lir.fence();
        }
    }
}

/// The same bytes, taken from loads of 16 that fill a slice. A load for each element would compete with the stores.
fn from_shared_loads(lir: &mut Builder, access: Access, vector: &Vector) -> Vector {
    let halves =
        [0, 16].map(|first| gather(lir, &Vec::from_iter((0..32).map(|at| Byte::Memory(access, first + at % 16)))));
    Vector::from_fn(|at| match vector[at] {
        Byte::Memory(_, offset) => Byte::Slice(halves[usize::from(offset / 16)], (at & 16) as u8 + offset as u8 % 16),
        byte => byte,
    })
}

/// The vector whose lane `i` is element `element(i)` of memory, or zero.
fn elements(access: Access, lane: Width, element: impl Fn(usize) -> Option<usize>) -> Vector {
    Vector::from_lanes(lane, |i, byte| {
        element(i).map_or(ZERO, |at| Byte::Memory(access, (at * lane.bytes() + byte) as u16))
    })
}
