//! Slices as operands: in a register, absorbed from a load, or from the pool of constants.

use cranelift_entity::EntitySet;
use iced_x86::Register;
use regalloc2::VReg;
use rustc_hash::FxHashSet;

use super::Isa;
use super::machine::Arg::{self, Use, UseAnywhere};
use super::machine::{Action, SLICE, holding};
use super::select::Selector;
use crate::lir::{Block, BlockData, Class, Node, Prim};

impl<T: Isa> Selector<'_, T> {
    pub(super) fn slice(&mut self, node: Node) -> Arg {
        Use(self.register(node), T::MACHINE.whole)
    }

    /// The first bytes of a slice, for an operand that may be memory.
    pub(super) fn slice_or_memory(&mut self, node: Node, bytes: usize) -> Arg {
        match self.program.prim(node) {
            Prim::Literal(literal) => self.constant_operand(&self.program.literals[literal], holding(bytes)),
            _ => self.absorbed_load(node, bytes).unwrap_or_else(|| UseAnywhere(self.register(node), holding(bytes))),
        }
    }

    /// The memory operand that stands for a load's first bytes, if the load need not be made by itself.
    pub(super) fn absorbed_load(&mut self, node: Node, bytes: usize) -> Option<Arg> {
        let Prim::Load(window) = self.program.prim(node) else { return None };
        (usize::from(window.bytes) >= bytes && self.can_absorb(node))
            .then(|| self.memory(self.program.operands(node)[0], window.offset))
    }

    pub(super) fn is_zero(&self, node: Node) -> bool {
        matches!(self.program.prim(node), Prim::Literal(id) if self.program.literals[id].iter().all(|&byte| byte == 0))
    }

    /// A constant slice as an operand that may be memory. In a loop it is given the chance of a register.
    pub(super) fn constant_operand(&mut self, bytes: &[u8], size: Register) -> Arg {
        let offset = self.pool_offset(bytes);
        self.preloaded(offset).or(self.in_run(offset)).map_or(Arg::Pool(offset), |register| UseAnywhere(register, size))
    }

    pub(super) fn constant_register(&mut self, bytes: &[u8]) -> VReg {
        let offset = self.pool_offset(bytes);
        self.preloaded(offset).or(self.in_run(offset)).unwrap_or_else(|| {
            let register = self.temporary(SLICE);
            self.load_constant(offset, register);
            register
        })
    }

    fn in_run(&self, offset: u32) -> Option<VReg> {
        self.runs.iter().find(|run| run.1 == offset).map(|run| run.2)
    }

    /// Loads a constant once for a run of nodes that read it, where loads would else set the pace. It is called before
    /// each node is selected, with the one that comes before that.
    pub(super) fn share_constants(&mut self, node: Option<Node>, earlier: Option<Node>) {
        let program = self.program;
        let node = node.filter(|&node| program.prim(node) != Prim::ReplaceRareNan);
        let operands = |node: Option<Node>| node.map_or(&[][..], |node| program.operands(node));
        for (_, offset, register) in Vec::from_iter(self.runs.extract_if(.., |run| !operands(node).contains(&run.0))) {
            self.load_constant(offset, register);
        }
        for &operand in operands(node).iter().filter(|operand| operands(earlier).contains(operand)) {
            let Prim::Literal(literal) = program.prim(operand) else { continue };
            let offset = self.pool_offset(&program.literals[literal]);
            if self.preloaded(offset).or(self.in_run(offset)).is_none() {
                let register = self.temporary(SLICE);
                self.runs.push((operand, offset, register));
            }
        }
    }

    /// The most slices that a block has made and still needs, at any point.
    fn working_registers(&self, block: &BlockData) -> usize {
        let (mut live, mut most) = (FxHashSet::default(), 0);
        for &node in block.nodes.iter().rev() {
            live.remove(&node);
            live.extend(self.program.operands(node).iter().copied().filter(|&operand| {
                let prim = self.program.prim(operand);
                self.blocks[operand] == self.blocks[node]
                    && !matches!(prim, Prim::Param(_) | Prim::Literal(_))
                    && prim.class() != Some(Class::Scalar)
            }));
            most = most.max(live.len());
        }
        most
    }

    /// The register that holds a constant from before the current loop, if there is room for one.
    fn preloaded(&mut self, offset: u32) -> Option<VReg> {
        let block = &self.program.blocks[self.block];
        // With registers to spare, a constant is loaded once for a whole nest.
        let loader =
            if T::MACHINE.has_mask_registers { block.preheader } else { block.preheader.and(block.loop_entry) }?;
        if let Some(&(_, register)) = self.preloads[loader].iter().find(|load| load.0 == offset) {
            return Some(register);
        }
        (T::MACHINE.has_mask_registers || self.preloads[loader].len() < self.spare_registers[loader]).then(|| {
            let register = self.temporary(SLICE);
            self.preloads[loader].push((offset, register));
            register
        })
    }

    /// Finds how many registers each innermost loop has left, beside the slices that it carries or reads from outside.
    pub(super) fn count_spare_registers(&mut self, has_inner_loop: &EntitySet<Block>) {
        let (program, mut held) = (self.program, FxHashSet::default());
        for block in program.layout.iter().map(|&block| &program.blocks[block]).filter(|block| !block.is_cold) {
            let Some(entry) = block.loop_entry.filter(|&entry| !has_inner_loop.contains(entry)) else { continue };
            if block.is_loop_header {
                // One more is for a constant that is loaded in the loop.
                self.spare_registers[entry] = T::MACHINE.slices.saturating_sub(self.working_registers(block) + 1);
            }
            for &node in block.nodes.iter().flat_map(|&node| program.operands(node)) {
                let (prim, home) = (program.prim(node), self.blocks[node].map(|home| program.blocks[home].loop_entry));
                let is_held =
                    matches!(prim, Prim::Param(_)) || home != Some(Some(entry)) && !matches!(prim, Prim::Literal(_));
                if is_held && prim.class() != Some(Class::Scalar) && held.insert((entry, node)) {
                    self.spare_registers[entry] = self.spare_registers[entry].saturating_sub(1);
                }
            }
        }
    }

    pub(super) fn pooled_word(&mut self, word: u64) -> Arg {
        self.pooled(&[word.to_le_bytes(); 8].as_flattened()[..T::MACHINE.slice_bytes])
    }

    pub(super) fn pooled(&mut self, bytes: &[u8]) -> Arg {
        Arg::Pool(self.pool_offset(bytes))
    }

    pub(super) fn load_constant(&mut self, offset: u32, register: VReg) {
        if self.pool[offset as usize..][..T::MACHINE.slice_bytes].iter().all(|&byte| byte == 0)
            && !T::MACHINE.has_mask_registers
        {
            return self.act(Action::Zero, [Arg::Def(register, T::MACHINE.whole)]);
        }
        self.emit(T::MACHINE.load_constant, [Arg::Def(register, T::MACHINE.whole), Arg::Pool(offset)]);
    }

    fn pool_offset(&mut self, bytes: &[u8]) -> u32 {
        self.pooled.get(bytes).copied().unwrap_or_else(|| {
            let offset = self.pool.len() as u32;
            self.pool.extend(bytes);
            self.pooled.insert(bytes.into(), offset);
            offset
        })
    }
}
