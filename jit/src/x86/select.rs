//! Drives instruction selection. It runs backwards, so a node that all its users absorbed is never emitted.

use std::marker::PhantomData;

use cranelift_entity::{EntitySet, SecondaryMap};
use iced_x86::{Code, Register};
use regalloc2::{Operand, PReg, RegClass, VReg};
use rustc_hash::FxHashMap;
use vfjit_ir::IntOp;

use super::Isa;
use super::machine::{ARGUMENTS, Action, Arg, Args, BlockData, Function, Inst, PREDICATE, SCALAR, SLICE};
use crate::lir::{Block, Class, Node, Prim, Program, Terminator};

/// A loop cannot keep more scalars than this in registers.
const MAX_COPIES: usize = 12;

pub struct Selector<'a, T> {
    isa: PhantomData<T>,
    pub program: &'a Program,
    /// A node has a register once something needs it in one.
    registers: SecondaryMap<Node, Option<VReg>>,
    register_count: usize,
    use_counts: SecondaryMap<Node, u32>,
    /// Nodes with one number are in one block, with no store or call between them.
    stretches: SecondaryMap<Node, u32>,
    pub blocks: SecondaryMap<Node, Option<Block>>,
    node: Node,
    pub block: Block,
    /// The instructions of the current node, in order.
    pending: Vec<Inst>,
    pub pool: Vec<u8>,
    pub pooled: FxHashMap<Box<[u8]>, u32>,
    /// The constants that a block loads, at its end, for the loops that follow it.
    pub preloads: SecondaryMap<Block, Vec<(u32, VReg)>>,
    /// How many of those there may be, where registers are few.
    pub spare_registers: SecondaryMap<Block, usize>,
    /// The literals that the nodes just selected share, each with its offset in the pool and its register.
    pub runs: Vec<(Node, u32, VReg)>,
    /// For a block in a loop that has its own copies of the scalars from outside, the block that makes them.
    ///
    /// The allocator gives a value one home, and would leave in memory what an inner loop shares with crowded code.
    copiers: SecondaryMap<Block, Option<Block>>,
    copies: SecondaryMap<Block, Vec<(Node, VReg)>>,
    /// Each block's place in the layout.
    numbers: SecondaryMap<Block, usize>,
    /// The block's last node, if its branch reads the flags that the node leaves.
    pub flag_setter: Option<Node>,
}

pub fn function<T: Isa>(program: &Program) -> Function {
    let (registers, use_counts, stretches, blocks, pending, pool, pooled, preloads) = Default::default();
    let (spare_registers, copiers, copies, numbers) = Default::default();
    let (block, node) = (program.layout[0], Node::from_u32(0));
    let mut selector = Selector::<T> {
        isa: PhantomData,
        spare_registers,
        program,
        registers,
        register_count: 0,
        use_counts,
        stretches,
        blocks,
        node,
        block,
        pending,
        pool,
        pooled,
        preloads,
        copiers,
        copies,
        numbers,
        runs: Vec::new(),
        flag_setter: None,
    };
    selector.survey();
    selector.choose_copiers();

    let selected: Vec<_> = program.layout.iter().rev().map(|&block| selector.block(block)).collect();
    let (mut insts, mut blocks) = (Vec::new(), Vec::new());
    for (&block, (mut data, reversed)) in program.layout.iter().zip(selected.into_iter().rev()) {
        data.insts = insts.len()..insts.len() + reversed.len();
        let successors = program.blocks[block].terminator.successors();
        data.successors = successors.iter().map(|&next| regalloc2::Block::new(selector.numbers[next])).collect();
        insts.extend(reversed.into_iter().rev());
        blocks.push(data);
    }
    for index in 0..blocks.len() {
        for successor in blocks[index].successors.clone() {
            blocks[successor.index()].predecessors.push(regalloc2::Block::new(index));
        }
    }
    Function { machine: T::MACHINE, insts, blocks, register_count: selector.register_count, pool: selector.pool }
}

impl<T: Isa> Selector<'_, T> {
    pub fn emit(&mut self, code: Code, args: impl IntoIterator<Item = Arg>) {
        self.act(Action::Encode(code), args);
    }

    pub fn act(&mut self, action: Action, args: impl IntoIterator<Item = Arg>) {
        self.pending.push(Inst::new(action, Args::from_iter(args)));
    }

    pub fn temporary(&mut self, class: RegClass) -> VReg {
        self.register_count += 1;
        VReg::new(self.register_count - 1, class)
    }

    pub fn register(&mut self, node: Node) -> VReg {
        match self.program.prim(node) {
            Prim::Const(constant) => return self.scalar_constant(constant),
            Prim::Literal(literal) => return self.constant_register(&self.program.literals[literal]),
            _ => {}
        }
        if let Some((copier, home)) = self.copiers[self.block].zip(self.blocks[node])
            && self.numbers[home] <= self.numbers[copier]
            && self.program.prim(node).class() == Some(Class::Scalar)
        {
            if let Some(&(_, copy)) = self.copies[copier].iter().find(|copy| copy.0 == node) {
                return copy;
            }
            if self.copies[copier].len() < MAX_COPIES {
                let copy = self.temporary(SCALAR);
                self.copies[copier].push((node, copy));
                return copy;
            }
        }
        self.registers[node].unwrap_or_else(|| {
            let register = self.temporary(match self.program.prim(node).class().expect("the node gives a value") {
                Class::Scalar => SCALAR,
                Class::Predicate if T::MACHINE.has_mask_registers => PREDICATE,
                _ => SLICE,
            });
            *self.registers[node].insert(register)
        })
    }

    /// Whether a later instruction needs the node in a register.
    pub fn has_register(&self, node: Node) -> bool {
        self.registers[node].is_some()
    }

    /// Whether the current node may overwrite this one's register.
    pub fn is_last_use(&self, node: Node) -> bool {
        let is_literal = matches!(self.program.prim(node), Prim::Literal(_));
        !is_literal && !self.has_register(node) && self.is_in_block(node)
    }

    pub fn is_in_block(&self, node: Node) -> bool {
        self.blocks[node] == Some(self.block)
    }

    /// Whether the current node is the only user of this one, and could do its work in its place.
    pub fn can_absorb(&self, node: Node) -> bool {
        self.use_counts[node] == 1 && self.stretches[node] == self.stretches[self.node]
    }

    pub fn memory(&mut self, pointer: Node, offset: i32) -> Arg {
        let (base, offset) = self.program.displaced(pointer, offset);
        match (self.program.prim(base), self.program.operands(base)) {
            (Prim::Int(IntOp::Add), &[base_part, index]) if self.is_cheap_sum(base) => {
                Arg::Indexed(self.register(base_part), self.register(index), offset)
            }
            _ => Arg::Memory(self.register(base), offset),
        }
    }

    /// The sum of a node and an offset, as an address that is never read.
    pub fn sum(&mut self, node: Node, offset: i32) -> Arg {
        match (self.program.prim(node), self.program.operands(node)) {
            (Prim::Int(IntOp::Add), &[a, b]) if node == self.node || self.can_absorb(node) => {
                Arg::Indexed(self.register(a), self.register(b), offset)
            }
            _ => Arg::Memory(self.register(node), offset),
        }
    }

    /// Whether an address had better add two registers than keep their sum in a third.
    fn is_cheap_sum(&self, sum: Node) -> bool {
        let [_, term] = *self.program.operands(sum) else { return false };
        let is_local = self.use_counts[sum] == 1 && self.blocks[sum] == Some(self.block);
        self.program.constant(term).is_none() && (is_local || matches!(self.program.prim(term), Prim::Param(_)))
    }

    fn survey(&mut self) {
        let mut stretch = 0;
        for (number, &id) in self.program.layout.iter().enumerate() {
            let block = &self.program.blocks[id];
            self.numbers[id] = number;
            block.params.iter().for_each(|&param| self.blocks[param] = Some(id));
            stretch += 1;
            for &node in &block.nodes {
                (self.stretches[node], self.blocks[node]) = (stretch, Some(id));
                stretch += u32::from(self.program.prim(node).class().is_none());
            }
            let operands = block.nodes.iter().flat_map(|&node| self.program.operands(node));
            operands.chain(block.terminator.operands()).for_each(|&operand| self.use_counts[operand] += 1);
        }
    }

    /// An innermost loop gets copies so that they are in registers, and a rare one so that it leaves the originals there.
    fn choose_copiers(&mut self) {
        let blocks = &self.program.blocks;
        let mut has_inner_loop = EntitySet::new();
        for header in self.program.layout.iter().map(|&block| &blocks[block]) {
            if let Some(entry) = header.loop_entry.filter(|_| header.is_loop_header && !header.is_cold) {
                has_inner_loop.extend(blocks[entry].loop_entry);
            }
        }
        if !T::MACHINE.has_mask_registers {
            self.count_spare_registers(&has_inner_loop);
        }
        for &block in &self.program.layout {
            let Some(entry) = blocks[block].loop_entry else { continue };
            if blocks[entry].is_cold {
                // The outermost rare loop makes the copies for all inside it.
                self.copiers[block] = self.copiers[entry].or(Some(entry));
            } else if !blocks[block].is_cold && !has_inner_loop.contains(entry) {
                self.copiers[block] = Some(entry);
            }
        }
    }

    /// Gives the block's instructions, last first.
    fn block(&mut self, block: Block) -> (BlockData, Vec<Inst>) {
        let source = &self.program.blocks[block];
        let mut data =
            BlockData { is_cold: source.is_cold, is_loop_header: source.is_loop_header, ..Default::default() };
        let mut reversed = Vec::new();
        self.block = block;

        for (offset, register) in std::mem::take(&mut self.preloads[block]) {
            self.load_constant(offset, register);
        }
        for (node, copy) in std::mem::take(&mut self.copies[block]) {
            let original = self.register(node);
            self.emit(Code::Mov_r64_rm64, [Arg::Def(copy, Register::RAX), Arg::UseAnywhere(original, Register::RAX)]);
        }
        self.flag_setter = None;
        let action = match source.terminator {
            Terminator::Jump(_, ref nodes) => {
                data.passed = nodes.iter().map(|&node| self.register(node)).collect();
                Action::Jump
            }
            Terminator::Branch { condition, .. } => Action::Branch(self.branch_flags(condition, &source.nodes)),
            Terminator::Return => Action::Return,
        };
        self.act(action, []);
        reversed.extend(self.pending.drain(..).rev());

        for (index, &node) in source.nodes.iter().enumerate().rev() {
            self.node = node;
            if !T::MACHINE.has_mask_registers {
                self.share_constants(Some(node), source.nodes[..index].last().copied());
                reversed.extend(self.pending.drain(..).rev());
            }
            match (self.program.prim(node).class(), self.registers[node]) {
                (None, _) => self.effect(node),
                (Some(_), None) => continue,
                (Some(Class::Scalar), Some(result)) => self.scalar(node, result),
                (Some(_), Some(result)) => T::vector(self, node, result),
            }
            reversed.extend(self.pending.drain(..).rev());
        }

        self.share_constants(None, None);
        reversed.extend(self.pending.drain(..).rev());

        data.params = source.params.iter().map(|&param| self.register(param)).collect();
        if block == self.program.layout[0] {
            let arrives = |(param, number)| Arg::Implicit(Operand::reg_fixed_def(param, PReg::new(number, SCALAR)));
            reversed.push(Inst::new(Action::Enter, data.params.drain(..).zip(ARGUMENTS).map(arrives).collect()));
        }
        (data, reversed)
    }

    fn effect(&mut self, node: Node) {
        let operands = self.program.operands(node);
        match self.program.prim(node) {
            Prim::Call => {
                let frame = self.register(operands[0]);
                match self.program.blocks[self.block].is_cold {
                    true => self.act(Action::RareCall, [Arg::Use(frame, Register::RAX)]),
                    false => {
                        let argument = Operand::reg_fixed_use(frame, PReg::new(ARGUMENTS[0], SCALAR));
                        self.act(Action::Call, [Arg::Implicit(argument)]);
                    }
                }
            }
            Prim::StoreScalar(window) => self.store_scalar(window, operands),
            Prim::Store(window)
                if let Prim::Splat(lane) = self.program.prim(operands[1])
                    && usize::from(window.bytes) <= lane.bytes() =>
            {
                self.store_scalar(window, &[operands[0], self.program.operands(operands[1])[0]]);
            }
            prim => T::store_slice(self, prim, operands),
        }
    }
}
