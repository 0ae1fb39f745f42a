//! x86 instructions on virtual registers, as the register allocator sees them.

use std::ops::Range;

use iced_x86::{Code, Register, RoundingControl};
use regalloc2::{Block, InstRange, MachineEnv, Operand, PReg, PRegSet, RegClass, VReg};
use smallvec::SmallVec;
use vfjit_ir::{Relation, Rounding};

use crate::lir::Condition;

pub const SCALAR: RegClass = RegClass::Int;
pub const SLICE: RegClass = RegClass::Vector;
/// The allocator has three classes, and nothing else needs this one.
pub const PREDICATE: RegClass = RegClass::Float;

/// The unit of the allocator's spill slots.
pub const SLOT_BYTES: usize = 8;

/// The System V ABI's registers, by their numbers. `rsp` and `rbp` hold the stack frame.
pub const ARGUMENTS: [usize; 5] = [7, 6, 2, 1, 8];
pub const CALLER_SAVED: [usize; 9] = [0, 1, 2, 6, 7, 8, 9, 10, 11];
pub const CALLEE_SAVED: [usize; 5] = [3, 12, 13, 14, 15];

/// The vector registers of a target, and the instructions that move them.
#[derive(Clone, Copy)]
pub struct Machine {
    pub slice_bytes: usize,
    pub slices: usize,
    /// Without them, a predicate takes a slice's register.
    pub has_mask_registers: bool,
    /// The first register, at its full size.
    pub whole: Register,
    pub load: Code,
    pub store: Code,
    pub load_constant: Code,
    pub first_word: Code,
}

fn set(class: RegClass, numbers: impl IntoIterator<Item = usize>) -> PRegSet {
    numbers.into_iter().map(|number| PReg::new(number, class)).collect()
}

impl Machine {
    /// `k0` cannot mask an instruction.
    pub fn mask_registers(&self) -> Range<usize> {
        if self.has_mask_registers { 1..8 } else { 0..0 }
    }

    /// By class.
    fn caller_saved(&self) -> [PRegSet; 3] {
        [set(SCALAR, CALLER_SAVED), set(PREDICATE, self.mask_registers()), set(SLICE, 0..self.slices)]
    }

    pub fn environment(&self) -> MachineEnv {
        MachineEnv {
            preferred_regs_by_class: self.caller_saved(),
            non_preferred_regs_by_class: [set(SCALAR, CALLEE_SAVED), PRegSet::empty(), PRegSet::empty()],
            scratch_by_class: [None; 3],
            fixed_stack_slots: Vec::new(),
        }
    }
}

/// The register that holds so many bytes.
pub fn holding(bytes: usize) -> Register {
    match bytes {
        64 => Register::ZMM0,
        32 => Register::YMM0,
        _ => Register::XMM0,
    }
}

pub fn rounding_control(rounding: Rounding) -> Arg {
    Arg::Imm8(match rounding {
        Rounding::Even => 0,
        Rounding::Floor => 1,
        Rounding::Ceil => 2,
        Rounding::Trunc => 3,
        _ => unreachable!("x86 does not round to `{rounding}`"),
    })
}

/// The immediate of `vcmpps`.
pub fn float_relation(condition: Condition) -> u8 {
    match condition {
        Condition::Holds(Relation::Eq) => 0,
        Condition::Holds(Relation::Lt) => 1,
        Condition::Holds(Relation::Le) => 2,
        Condition::Unordered => 3,
        Condition::Holds(Relation::Ne) => 4,
        Condition::Ordered => 7,
        Condition::Holds(Relation::Ge) => 13,
        Condition::Holds(Relation::Gt) => 14,
    }
}

/// An operand. A [`Register`] in it is the first of its size, such as `EAX` or `YMM0`.
#[derive(Clone, Copy)]
pub enum Arg {
    Def(VReg, Register),
    Use(VReg, Register),
    /// May be read straight from its spill slot.
    UseAnywhere(VReg, Register),
    /// One register holds `from` before the instruction, and `to` after it.
    Modify {
        from: VReg,
        to: VReg,
        size: Register,
    },
    /// Touched without being named.
    Implicit(Operand),
    Memory(VReg, i32),
    /// At the sum of two registers and an offset.
    Indexed(VReg, VReg, i32),
    /// The constant at this offset in the pool.
    Pool(u32),
    Imm8(u8),
    Imm32(i32),
    Imm64(i64),
    /// In place of rounding to even. No operand may then be memory.
    Rounding(RoundingControl),
    /// The predicate of the lanes that are written. The others keep their contents, or are zeroed.
    Mask {
        predicate: VReg,
        zeroes: bool,
    },
}

pub type Args = SmallVec<[Arg; 5]>;

/// A condition on the flags, by its suffix in x86's mnemonics.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flags {
    E,
    Ne,
    L,
    Le,
    G,
    Ge,
    B,
    Be,
    A,
    Ae,
    S,
}

impl Flags {
    /// Its `setcc`, `cmovcc` and `jcc`.
    pub fn codes(self) -> (Code, Code, Code) {
        use Code::*;
        match self {
            Flags::E => (Sete_rm8, Cmove_r64_rm64, Je_rel32_64),
            Flags::Ne => (Setne_rm8, Cmovne_r64_rm64, Jne_rel32_64),
            Flags::L => (Setl_rm8, Cmovl_r64_rm64, Jl_rel32_64),
            Flags::Le => (Setle_rm8, Cmovle_r64_rm64, Jle_rel32_64),
            Flags::G => (Setg_rm8, Cmovg_r64_rm64, Jg_rel32_64),
            Flags::Ge => (Setge_rm8, Cmovge_r64_rm64, Jge_rel32_64),
            Flags::B => (Setb_rm8, Cmovb_r64_rm64, Jb_rel32_64),
            Flags::Be => (Setbe_rm8, Cmovbe_r64_rm64, Jbe_rel32_64),
            Flags::A => (Seta_rm8, Cmova_r64_rm64, Ja_rel32_64),
            Flags::Ae => (Setae_rm8, Cmovae_r64_rm64, Jae_rel32_64),
            Flags::S => (Sets_rm8, Cmovs_r64_rm64, Js_rel32_64),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Encode(Code),
    /// Clears one of the first 16 slices.
    Zero,
    /// Defines the arguments in their registers.
    Enter,
    /// Calls the routine of the frame that it is given.
    Call,
    /// The same through a stub that keeps every register, so that it costs the code around it nothing.
    RareCall,
    /// Unless the scalar is 0, code out of line replaces the NaNs of a 32-byte slice with a constant from the pool.
    ReplaceNans,
    Jump,
    /// To the first successor if the flags say so, else to the second.
    Branch(Flags),
    Return,
}

pub struct Inst {
    pub action: Action,
    pub args: Args,
    /// The registers of `args`, in their order.
    operands: SmallVec<[Operand; 5]>,
}

impl Inst {
    pub fn new(action: Action, args: Args) -> Inst {
        let mut operands = SmallVec::new();
        for &arg in &args {
            match arg {
                Arg::Def(register, _) => operands.push(Operand::reg_def(register)),
                Arg::Use(register, _) | Arg::Memory(register, _) | Arg::Mask { predicate: register, .. } => {
                    operands.push(Operand::reg_use(register));
                }
                Arg::Indexed(base, index, _) => operands.extend([base, index].map(Operand::reg_use)),
                Arg::UseAnywhere(register, _) => operands.push(Operand::any_use(register)),
                Arg::Modify { from, to, .. } => {
                    operands.extend([Operand::reg_use(from), Operand::reg_reuse_def(to, operands.len())]);
                }
                Arg::Implicit(operand) => operands.push(operand),
                Arg::Pool(_) | Arg::Imm8(_) | Arg::Imm32(_) | Arg::Imm64(_) | Arg::Rounding(_) => {}
            }
        }
        Inst { action, args, operands }
    }
}

#[derive(Default)]
pub struct BlockData {
    pub insts: Range<usize>,
    pub params: Vec<VReg>,
    pub predecessors: SmallVec<[Block; 2]>,
    pub successors: SmallVec<[Block; 2]>,
    /// What its jump passes to its successor's parameters.
    pub passed: Vec<VReg>,
    pub is_cold: bool,
    pub is_loop_header: bool,
}

pub struct Function {
    pub machine: Machine,
    pub insts: Vec<Inst>,
    pub blocks: Vec<BlockData>,
    pub register_count: usize,
    /// Constant slices, which go before the code.
    pub pool: Vec<u8>,
}

impl regalloc2::Function for Function {
    fn num_insts(&self) -> usize {
        self.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let insts = &self.blocks[block.index()].insts;
        InstRange::new(regalloc2::Inst::new(insts.start), regalloc2::Inst::new(insts.end))
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.blocks[block.index()].params
    }

    fn is_ret(&self, inst: regalloc2::Inst) -> bool {
        self.insts[inst.index()].action == Action::Return
    }

    fn is_branch(&self, inst: regalloc2::Inst) -> bool {
        matches!(self.insts[inst.index()].action, Action::Jump | Action::Branch(_))
    }

    fn branch_blockparams(&self, block: Block, _: regalloc2::Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].passed
    }

    fn inst_operands(&self, inst: regalloc2::Inst) -> &[Operand] {
        &self.insts[inst.index()].operands
    }

    fn inst_clobbers(&self, inst: regalloc2::Inst) -> PRegSet {
        match self.insts[inst.index()].action {
            Action::Call => self.machine.caller_saved().into_iter().flatten().collect(),
            _ => PRegSet::empty(),
        }
    }

    fn num_vregs(&self) -> usize {
        self.register_count
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        if class == SLICE { self.machine.slice_bytes / SLOT_BYTES } else { 1 }
    }

    fn is_block_cold(&self, block: Block) -> bool {
        self.blocks[block.index()].is_cold
    }
}
