//! Single elements of GM. In a loop, a quick test clears most accesses in place. Elsewhere the routine's 15 ns are less
//! than the test would take to compile.

use vfjit_ir::{Element, Global, Inst, IntOp, Op, ParamKind, Space, Width};

use super::{Lowered, Lowering};
use crate::frame::{Frame, Services, Task};
use crate::lir::{Builder, Memory, Node, Prim};
use crate::plan::Scalars;

/// The host's buffers: a pointer to them, and their number.
pub type Buffers = [Node; 2];

/// The buffer that an address is expected to be in.
struct Guess {
    /// The pointer to its [`Global`].
    entry: Node,
    /// The address's offset in it.
    offset: Node,
}

impl Lowering<'_> {
    /// Asks for the buffers if a loop will want them.
    pub(super) fn list_buffers(&mut self) -> Option<Buffers> {
        let mut in_loops = self.outline.loops.values().flat_map(|looped| &looped.ops);
        let user = in_loops.find(|inst| matches!(inst.op(), Some(Op::LoadGlobal(_) | Op::StoreGlobal(_))))?;
        self.call(Task::ListBuffers, user);
        Some([0, 8].map(|at| self.lir.load_scalar(Element::U64, Memory::Frame, self.frame, Frame::SCRATCH + at)))
    }

    pub(super) fn load_global(&mut self, inst: &Inst, buffers: Buffers, element: Element) -> Node {
        let guess = self.guess(inst, buffers);
        let is_inside = guess.holds(&mut self.lir, Global::LENGTH, element.bytes());
        let load = |this: &mut Self| {
            let pointer = guess.pointer(&mut this.lir);
            vec![this.lir.load_scalar(element, Memory::Frame, pointer, 0)]
        };
        self.either(is_inside, load, |this| this.by_routine(inst))[0]
    }

    pub(super) fn store_global(&mut self, inst: &Inst, buffers: Buffers, width: Width, value: Node) {
        let (guess, bytes) = (self.guess(inst, buffers), width.bytes());
        let is_inside = guess.holds(&mut self.lir, Global::WRITABLE_LENGTH, bytes);
        let store = |this: &mut Self| {
            let lir = &mut this.lir;
            let [first, end] =
                [0, 8].map(|at| lir.load_scalar(Element::U64, Memory::Frame, guess.entry, Global::WRITTEN + at));
            let own_end = lir.add(guess.offset, bytes as i64);
            let (written, pointer) = ([lir.min(first, guess.offset), lir.max(end, own_end)], guess.pointer(lir));
            this.write_words_at(guess.entry, Global::WRITTEN, &written);
            this.lir.store_scalar(width, Memory::Frame, pointer, 0, value);
            Vec::new()
        };
        self.either(is_inside, store, |this| this.by_routine(inst));
    }

    fn by_routine(&mut self, inst: &Inst) -> Vec<Node> {
        let operands: Vec<Lowered> = inst.operands.iter().map(|&operand| self.value(operand)).collect();
        let results = self.evaluate(inst.op().expect("it is an op"), inst, &operands);
        self.define(&inst.results, results);
        self.flatten(&inst.results)
    }

    /// The buffer follows from the pointer that the address was made from, so that the look-up leaves the loop. A wrong
    /// guess only fails the test.
    fn guess(&mut self, inst: &Inst, [table, count]: Buffers) -> Guess {
        let address = self.scalar(inst.operands[0]);
        let (pointer, empty, lir) = (self.pointer_in(address), self.service(Services::ZEROS), &mut self.lir);
        let middle = lir.add(pointer, Global::PITCH / 2);
        let (first, number) = (lir.and(middle, -Global::PITCH), lir.shr(middle, Global::PITCH.ilog2() as i64));
        let index = lir.sub(number, 1);
        let (exists, place) = (lir.int(IntOp::LtUnsigned, index, count), lir.mul(index, size_of::<Global>() as i64));
        let entry = lir.add(table, place);
        Guess { entry: lir.choose(exists, entry, empty), offset: lir.sub(address, first) }
    }

    /// The term of a sum that is a parameter in GM, or else the first that is great enough to be a pointer.
    fn pointer_in(&self, address: Node) -> Node {
        /// Sums may share their terms, so to follow more of them could take very long.
        const MAX_TERMS: usize = 16;
        let (program, mut terms) = (self.lir.program(), vec![address]);
        while terms.len() < MAX_TERMS
            && let Some(at) = terms.iter().position(|&term| program.prim(term) == Prim::Int(IntOp::Add))
        {
            terms.splice(at..=at, program.operands(terms[at]).iter().copied());
        }
        let is_parameter = |&&term: &&Node| match program.prim(term) {
            Prim::ReadOnly(_, offset) => {
                let param = self.outline.function.params.get(offset as usize / size_of::<i64>());
                param.is_some_and(|param| matches!(param.kind, ParamKind::Pointer { space: Space::Gm, .. }))
            }
            _ => false,
        };
        let is_great = |&&term: &&Node| self.lir.facts(term).max >= Global::PITCH;
        terms.iter().find(is_parameter).or(terms.iter().find(is_great)).copied().unwrap_or(address)
    }
}

// The block of zeros stands for a buffer of no bytes, of which nothing but these fields is read.
const _: () = assert!(Global::WRITTEN <= vfjit_ir::BLOCK_BYTES && Global::WRITABLE_LENGTH < Global::WRITTEN);

impl Guess {
    fn field(&self, lir: &mut Builder, offset: usize) -> Node {
        lir.pure(Prim::ReadOnly(Element::U64, offset as i32), &[self.entry])
    }

    /// Whether an element is aligned, and ends within the length in this field.
    fn holds(&self, lir: &mut Builder, length: usize, bytes: usize) -> Node {
        let length = self.field(lir, length);
        let limit = lir.int(IntOp::SubFloor, length, bytes as i64 - 1);
        // The bits of a misaligned offset go to the top, where they make it too great.
        let skew = lir.mul(self.offset, 1_i64.unbounded_shl(64 - bytes.ilog2()));
        let key = lir.or(self.offset, skew);
        lir.int(IntOp::LtUnsigned, key, limit)
    }

    fn pointer(&self, lir: &mut Builder) -> Node {
        let start = self.field(lir, Global::START);
        lir.add(start, self.offset)
    }
}
