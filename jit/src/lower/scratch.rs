//! The frame's scratch memory: how values reach the routine, and how bytes move by a distance known only at run time.

use smallvec::SmallVec;
use vfjit_ir::{DivideOp, Element, Inst, Op, Type, VECTOR_BYTES, Width};

use super::bytes::{Byte, Vector, for_each_part, gather};
use super::mask::Mask;
use super::{Lowered, Lowering};
use crate::frame::{Frame, Packing, Site, Task};
use crate::lir::{Access, Memory, Node, Operand, Prim, Window};

impl Lowering<'_> {
    /// Writes whole slices, or a power of two bytes.
    pub(super) fn write_scratch(&mut self, offset: impl Operand, bytes: &[Byte]) {
        let size = bytes.len().min(self.lir.traits.slice_bytes);
        let slices: Vec<Node> = bytes.chunks(size).map(|bytes| gather(&mut self.lir, bytes)).collect();
        self.write_slices(offset, &slices, size);
    }

    /// Writes each slice as soon as it is made, to a place where no vector stays. Gives its pointer.
    pub(super) fn stage(&mut self, bytes: &[Byte]) -> Node {
        let size = self.lir.traits.slice_bytes;
        let pointer = self.lir.add(self.frame, Frame::STAGE as i64);
        self.lir.fence();
        let access = self.lir.access(pointer, Memory::Frame);
        for_each_part(&mut self.lir, bytes.len() / size, |lir, index| {
            let slice = gather(lir, &bytes[index * size..][..size]);
            lir.store(Prim::Store(Window { access, offset: (index * size) as i32, bytes: size as u8 }), &[slice]);
        });
        self.lir.fence();
        pointer
    }

    pub(super) fn write_slices(&mut self, offset: impl Operand, slices: &[Node], size: usize) {
        self.lir.fence();
        let access = self.scratch(offset);
        for (&slice, offset) in slices.iter().zip((0..).step_by(size)) {
            self.lir.store(Prim::Store(Window { access, offset, bytes: size as u8 }), &[slice]);
        }
        self.lir.fence();
    }

    pub(super) fn read_scratch(&mut self, offset: impl Operand) -> Vector {
        let access = self.scratch(offset);
        Vector::from_fn(|at| Byte::Memory(access, at as u16))
    }

    /// Writes 64-bit words at an offset from the start of the frame.
    pub(super) fn write_words(&mut self, offset: usize, words: &[Node]) {
        self.write_words_at(self.frame, offset, words);
    }

    pub(super) fn write_words_at(&mut self, pointer: Node, offset: usize, words: &[Node]) {
        self.lir.fence();
        let access = self.lir.access(pointer, Memory::Frame);
        for (&word, offset) in words.iter().zip((offset as i32..).step_by(8)) {
            self.lir.store(Prim::StoreScalar(Window { access, offset, bytes: 8 }), &[word]);
        }
    }

    /// The pointer to a field of the [`Services`].
    pub(super) fn service(&mut self, offset: usize) -> Node {
        let services = self.lir.pure(Prim::ReadOnly(Element::U64, Frame::SERVICES as i32), &[self.frame]);
        self.lir.add(services, offset as i64)
    }

    /// Has the frame's routine do a task, whose operands are in place.
    pub(super) fn call(&mut self, task: Task, inst: &Inst) {
        let cannot_fault = matches!(task, Task::Fill) || matches!(task, Task::Evaluate(op, _) if op.is_pure());
        let counters = if cannot_fault { &[][..] } else { &self.counters };
        let (names, counters): (Vec<String>, Vec<Node>) = counters.iter().map(|&(name, n)| (name.into(), n)).unzip();
        let site = self.lir.scalar(self.sites.len() as i64);
        self.sites.push(Site { task, position: inst.position, inlined: inst.inlined, counters: names });
        self.write_words(Frame::COUNTERS, &counters);
        self.write_words(Frame::SITE, &[site]);
        self.lir.call(self.frame);
    }

    /// Has the interpreter run an op that uses the host, or a pure one that is too rare to have a lowering.
    pub(super) fn evaluate(&mut self, op: Op, inst: &Inst, operands: &[Lowered]) -> SmallVec<[Lowered; 2]> {
        let packing = Packing::of(op);
        for (operand, offset) in operands.iter().zip(packing.operands.iter().map(|&offset| offset as usize)) {
            match operand {
                Lowered::Scalar(scalar) => self.write_words(Frame::SCRATCH + offset, &[*scalar]),
                Lowered::Vector(vector) => self.write_scratch(offset as i64, &vector[..]),
                Lowered::Mask(mask) => {
                    let words = mask.words(&mut self.lir);
                    self.write_words(Frame::SCRATCH + offset, &words);
                }
            }
        }
        let mut offset = packing.results.start;
        if op.uses_host() {
            self.lir.forget(Memory::Ub(None));
            self.call_check(Task::Evaluate(op, packing), inst);
        } else {
            self.call(Task::Evaluate(op, packing), inst);
        }
        let results = op.results().iter().map(|ty| {
            let start = offset;
            offset += ty.bytes();
            let mut word = |index| {
                self.lir.load_scalar(Element::U64, Memory::Frame, self.frame, Frame::SCRATCH + start + 8 * index)
            };
            match ty {
                Type::Scalar => Lowered::Scalar(word(0)),
                Type::Mask => Lowered::Mask(Mask::Words(std::array::from_fn(word))),
                Type::Vector => Lowered::Vector(self.read_scratch(start as i64)),
            }
        });
        results.collect()
    }

    /// No host divides vectors of 64-bit integers, and no float holds them.
    pub(super) fn divide_lane_by_lane(&mut self, element: Element, a: &Vector, b: &Vector) -> Vector {
        let op = if element.is_signed() { DivideOp::QuotientSigned } else { DivideOp::QuotientUnsigned };
        self.write_scratch(0, &a[..]);
        self.write_scratch(VECTOR_BYTES as i64, &b[..]);
        let end = self.lir.add(self.frame, VECTOR_BYTES as i64);
        self.lir.sweep([self.frame; 2], [8; 2], end, |lir, cursors| {
            let [a, b] =
                [0, VECTOR_BYTES].map(|at| lir.load_scalar(element, Memory::Frame, cursors[1], Frame::SCRATCH + at));
            let quotient = lir.divide(op, a, b);
            let quotient = lir.choose(b, quotient, -1);
            lir.store_scalar(Width::B64, Memory::Frame, cursors[1], Frame::SCRATCH, quotient);
        });
        self.read_scratch(0)
    }

    fn scratch(&mut self, offset: impl Operand) -> Access {
        let start = self.lir.add(self.frame, Frame::SCRATCH as i64);
        let pointer = self.lir.add(start, offset);
        self.lir.access(pointer, Memory::Frame)
    }
}
