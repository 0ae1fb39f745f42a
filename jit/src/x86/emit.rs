//! Lays out a function whose registers are allocated, and encodes it.
//!
//! The image is the constants, the entry, the common blocks, the exit, the rare blocks, the call stub, then detours.

use iced_x86::Code::*;
use iced_x86::Register::{AL, EAX, K0, RAX, RBP, RDI, RIP, RSP, XMM0, YMM0};
use iced_x86::{Code, Encoder, Instruction, OpKind, Register, RoundingControl};
use regalloc2::{Allocation, Block, Edit, InstOrEdit, Output, RegClass};
use smallvec::SmallVec;

use super::machine::{
    Action, Arg, CALLEE_SAVED, CALLER_SAVED, Function, Inst, Machine, PREDICATE, SCALAR, SLICE, SLOT_BYTES,
};
use crate::executable::Image;
use crate::frame::{Frame, Services};

const PAGE_BYTES: usize = 4096;
const LINE_BYTES: usize = 64;

/// An operand as it is encoded.
#[derive(Clone, Copy)]
enum Place {
    Register(Register),
    Memory(Register, i32),
    Immediate(OpKind, i64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Label {
    Block(Block),
    Exit,
    CallStub,
    Detour(usize),
}

/// The rare side of some [`Action::ReplaceNans`] in a row, which test the same scalar.
struct Detour {
    test: Allocation,
    /// Each register, and the offset of its constant.
    slices: Vec<(Register, u32)>,
    /// Where it goes back to.
    back: usize,
}

struct Emitter<'a> {
    function: &'a Function,
    allocation: &'a Output,
    encoder: Encoder,
    length: usize,
    /// Where each 32-bit branch offset ends, and what it leads to.
    branches: Vec<(usize, Label)>,
    detours: Vec<Detour>,
}

pub fn function(function: &Function, allocation: &Output) -> Image {
    let mut encoder = Encoder::new(64);
    encoder.set_buffer(function.pool.clone());
    let entry = function.pool.len();
    let mut emitter =
        Emitter { function, allocation, encoder, length: entry, branches: Vec::new(), detours: Vec::new() };

    let moved = allocation.edits.iter().map(|(_, Edit::Move { to, .. })| to);
    let used = allocation.allocs.iter().chain(moved).filter_map(|place| place.as_reg()).collect::<regalloc2::PRegSet>();
    let saved: Vec<usize> =
        CALLEE_SAVED.into_iter().filter(|&n| used.contains(regalloc2::PReg::new(n, SCALAR))).collect();
    emitter.enter(&saved);

    let blocks =
        (0..function.blocks.len()).map(Block::new).filter(|&block| emitter.resolve(block) == Label::Block(block));
    let (rare, common): (Vec<Block>, Vec<Block>) = blocks.partition(|block| function.blocks[block.index()].is_cold);
    let [common, rare] = [common, rare].map(|blocks| blocks.into_iter().map(Label::Block));
    let order: Vec<Label> = common.chain([Label::Exit]).chain(rare).chain([Label::CallStub]).collect();
    let index = |label| match label {
        Label::Block(block) => block.index(),
        Label::Exit => function.blocks.len(),
        Label::CallStub => function.blocks.len() + 1,
        Label::Detour(number) => function.blocks.len() + 2 + number,
    };
    let mut starts = vec![0; function.blocks.len() + 2];
    for (at, &label) in order.iter().enumerate() {
        if let Label::Block(block) = label
            && function.blocks[block.index()].is_loop_header
            && !function.blocks[block.index()].is_cold
        {
            emitter.align_loop(block, order[at + 1]);
        }
        starts[index(label)] = emitter.length;
        match label {
            Label::Block(block) => emitter.block(block, order[at + 1]),
            Label::Exit => emitter.exit(&saved),
            _ => emitter.call_stub(),
        }
    }
    for detour in std::mem::take(&mut emitter.detours) {
        starts.push(emitter.length);
        emitter.detour(&detour);
    }

    let mut bytes = emitter.encoder.take_buffer();
    for (end, label) in emitter.branches {
        bytes[end - 4..end].copy_from_slice(&(starts[index(label)] as i32 - end as i32).to_le_bytes());
    }
    Image { bytes, entry, stack_bytes: allocation.num_spillslots * SLOT_BYTES, library_calls: Vec::new() }
}

/// The register with this number, of the same size as `first`.
fn numbered(first: Register, number: usize) -> Register {
    // `ah` to `bh` lie between `bl` and `spl`.
    first + (number + if first == AL && number >= 4 { 4 } else { 0 }) as u32
}

fn immediate(value: usize) -> Place {
    Place::Immediate(OpKind::Immediate32to64, value as i64)
}

fn place(allocation: Allocation, size: Register) -> Place {
    match (allocation.as_reg(), allocation.as_stack()) {
        (Some(register), _) => Place::Register(numbered(size, register.hw_enc())),
        (_, slot) => Place::Memory(RSP, (slot.expect("it is allocated").index() * SLOT_BYTES) as i32),
    }
}

/// A class's whole register, and the moves from a register or memory, and to memory.
fn moves(machine: &Machine, class: RegClass) -> (Register, Code, Code) {
    match class {
        SCALAR => (RAX, Mov_r64_rm64, Mov_rm64_r64),
        SLICE => (machine.whole, machine.load, machine.store),
        PREDICATE => (K0, VEX_Kmovq_kr_km64, VEX_Kmovq_m64_kr),
    }
}

fn instruction(code: Code, places: &[Place]) -> Instruction {
    let mut instruction = Instruction::new();
    instruction.set_code(code);
    for (index, &place) in (0..).zip(places) {
        match place {
            Place::Register(register) => instruction.set_op_register(index, register),
            Place::Memory(base, offset) => {
                instruction.set_op_kind(index, OpKind::Memory);
                instruction.set_memory_base(base);
                instruction.set_memory_displacement64(i64::from(offset) as u64);
                instruction.set_memory_displ_size(if base == RIP { 8 } else { u32::from(offset != 0) });
            }
            Place::Immediate(kind, value) => {
                instruction.set_op_kind(index, kind);
                instruction.set_immediate_i64(index, value);
            }
        }
    }
    instruction
}

impl Emitter<'_> {
    fn encode(&mut self, instruction: &Instruction) {
        let encoded = self.encoder.encode(instruction, self.length as u64);
        self.length += encoded.unwrap_or_else(|why| panic!("{:?} was selected wrongly: {why}", instruction.code()));
    }

    fn put(&mut self, code: Code, places: &[Place]) {
        self.encode(&instruction(code, places));
    }

    fn branch(&mut self, code: Code, label: Label) {
        self.encode(&Instruction::with_branch(code, 0).expect("the code is a branch"));
        self.branches.push((self.length, label));
    }

    /// Where a branch to a block really goes, once blocks that only jump on are skipped.
    fn resolve(&self, mut block: Block) -> Label {
        loop {
            let data = &self.function.blocks[block.index()];
            if data.is_loop_header || self.allocation.block_insts_and_edits(self.function, block).nth(1).is_some() {
                return Label::Block(block);
            }
            match data.successors[..] {
                [] => return Label::Exit,
                [next] => block = next,
                _ => return Label::Block(block),
            }
        }
    }

    fn block(&mut self, block: Block, next: Label) {
        let successors = self.function.blocks[block.index()].successors.iter();
        let targets: SmallVec<[Label; 2]> = successors.map(|&successor| self.resolve(successor)).collect();
        for item in self.allocation.block_insts_and_edits(self.function, block) {
            let (inst, places) = match item {
                InstOrEdit::Inst(inst) => (&self.function.insts[inst.index()], self.allocation.inst_allocs(inst)),
                InstOrEdit::Edit(&Edit::Move { from, to }) => {
                    let (size, load, store) = moves(
                        &self.function.machine,
                        from.as_reg().or(to.as_reg()).expect("one side is a register").class(),
                    );
                    self.put(if to.is_reg() { load } else { store }, &[place(to, size), place(from, size)]);
                    continue;
                }
            };
            match inst.action {
                Action::Encode(code) => self.inst(code, inst, places),
                Action::Zero => self.put(VEX_Vpxor_xmm_xmm_xmmm128, &[place(places[0], XMM0); 3]),
                Action::Enter => {}
                Action::Call => self.call(),
                Action::RareCall => {
                    self.inst(Push_r64, inst, places);
                    self.branch(Call_rel32_64, Label::CallStub);
                }
                Action::ReplaceNans => {
                    let (&[.., Arg::Pool(constant)], &[_, slice, any]) = (&inst.args[..], places) else {
                        unreachable!("it has a slice, a scalar and a constant")
                    };
                    let slice = numbered(YMM0, slice.as_reg().expect("it is in a register").hw_enc());
                    if self.detours.last().is_none_or(|last| (last.test, last.back) != (any, self.length)) {
                        self.put(Test_rm32_r32, &[place(any, EAX); 2]);
                        self.branch(Jne_rel32_64, Label::Detour(self.detours.len()));
                        self.detours.push(Detour { test: any, slices: Vec::new(), back: self.length });
                    }
                    self.detours.last_mut().expect("one is open").slices.push((slice, constant));
                }
                Action::Jump => self.jump(targets[0], next),
                Action::Branch(flags) if targets[0] == next => {
                    self.branch(flags.codes().2.negate_condition_code(), targets[1]);
                }
                Action::Branch(flags) => {
                    self.branch(flags.codes().2, targets[0]);
                    self.jump(targets[1], next);
                }
                Action::Return => self.jump(Label::Exit, next),
            }
        }
    }

    /// It borrows a register, which waits in the red zone below the stack.
    fn detour(&mut self, detour: &Detour) {
        let (saved, unordered) = (Place::Memory(RSP, -32), Place::Immediate(OpKind::Immediate8, 3));
        let spare =
            (0..).map(|number| numbered(YMM0, number)).find(|&spare| detour.slices.iter().all(|own| own.0 != spare));
        let spare = Place::Register(spare.expect("a group is small"));
        self.put(VEX_Vmovdqu_ymmm256_ymm, &[saved, spare]);
        for &(slice, constant) in &detour.slices {
            let (slice, constant) = (Place::Register(slice), Place::Memory(RIP, constant as i32));
            self.put(VEX_Vcmpps_ymm_ymm_ymmm256_imm8, &[spare, slice, slice, unordered]);
            self.put(VEX_Vblendvps_ymm_ymm_ymmm256_ymm, &[slice, slice, constant, spare]);
        }
        self.put(VEX_Vmovdqu_ymm_ymmm256, &[spare, saved]);
        self.encode(&Instruction::with_branch(Jmp_rel32_64, detour.back as u64).expect("the code is a branch"));
    }

    fn jump(&mut self, target: Label, next: Label) {
        if target != next {
            self.branch(Jmp_rel32_64, target);
        }
    }

    fn inst(&mut self, code: Code, inst: &Inst, allocations: &[Allocation]) {
        let mut allocations = allocations.iter().copied();
        let mut next = |size| place(allocations.next().expect("each register is allocated"), size);
        let register =
            |place| if let Place::Register(register) = place { register } else { unreachable!("it is spilled") };
        let (mut places, mut mask) = (SmallVec::<[Place; 4]>::new(), (Register::None, false));
        let (mut index, mut rounding) = (Register::None, RoundingControl::None);
        for &arg in &inst.args {
            match arg {
                Arg::Def(_, size) | Arg::Use(_, size) | Arg::UseAnywhere(_, size) => places.push(next(size)),
                Arg::Modify { size, .. } => places.push([next(size), next(size)][1]),
                Arg::Implicit(_) => _ = next(RAX),
                Arg::Memory(_, offset) => places.push(Place::Memory(register(next(RAX)), offset)),
                Arg::Indexed(.., offset) => {
                    places.push(Place::Memory(register(next(RAX)), offset));
                    index = register(next(RAX));
                }
                Arg::Pool(offset) => places.push(Place::Memory(RIP, offset as i32)),
                Arg::Imm8(value) => places.push(Place::Immediate(OpKind::Immediate8, value.into())),
                Arg::Imm32(value) => places.push(Place::Immediate(OpKind::Immediate32to64, value.into())),
                Arg::Imm64(value) => places.push(Place::Immediate(OpKind::Immediate64, value)),
                Arg::Rounding(control) => rounding = control,
                Arg::Mask { zeroes, .. } => mask = (register(next(K0)), zeroes),
            }
        }
        let mut instruction = instruction(code, &places);
        instruction.set_memory_index(index);
        instruction.set_rounding_control(rounding);
        instruction.set_op_mask(mask.0);
        instruction.set_zeroing_masking(mask.1);
        self.encode(&instruction);
    }

    fn align_loop(&mut self, header: Block, next: Label) {
        const NOPS: [&[u8]; 4] = [&[0x90], &[0x66, 0x90], &[0x0F, 0x1F, 0x40, 0], &[0x0F, 0x1F, 0x84, 0, 0, 0, 0, 0]];
        let to_line = self.length.wrapping_neg() % LINE_BYTES;
        let mut padding = match self.tiny_loop_bytes(header, next) {
            // Across two lines it would take a fifth longer.
            Some(bytes) => {
                if bytes > to_line {
                    to_line
                } else {
                    0
                }
            }
            // A short inner loop is entered often, and would spend more on long padding than it gains.
            None => Some(to_line % (LINE_BYTES / 2)).filter(|&padding| padding <= 16).unwrap_or(0),
        };
        while padding > 0 {
            let nop = NOPS[padding.ilog2().min(3) as usize];
            nop.iter().for_each(|&byte| self.encoder.write_u8(byte));
            (self.length, padding) = (self.length + nop.len(), padding - nop.len());
        }
    }

    /// The size of a loop of one block, if it fits in a line.
    fn tiny_loop_bytes(&self, header: Block, next: Label) -> Option<usize> {
        const MOST_INSTS: usize = 12;
        let data = &self.function.blocks[header.index()];
        let repeats = data.successors.iter().any(|&successor| self.resolve(successor) == Label::Block(header));
        (repeats && data.insts.len() <= MOST_INSTS).then_some(())?;
        let mut trial =
            Emitter { encoder: Encoder::new(64), length: 0, branches: Vec::new(), detours: Vec::new(), ..*self };
        trial.block(header, next);
        Some(trial.length).filter(|&bytes| bytes <= LINE_BYTES)
    }

    fn enter(&mut self, saved: &[usize]) {
        // Making room also aligns the stack, as a call needs.
        let makes_calls = self.function.insts.iter().any(|inst| inst.action == Action::Call);
        self.open_frame(saved, self.allocation.num_spillslots.max(makes_calls.into()) * SLOT_BYTES);
    }

    fn exit(&mut self, saved: &[usize]) {
        self.put(VEX_Vzeroupper, &[]);
        self.close_frame(saved);
        self.put(Retnq, &[]);
    }

    /// Pushes registers, then makes room on a cache line, touching each page so that none jumps the stack's guard.
    fn open_frame(&mut self, saved: &[usize], bytes: usize) {
        let (rsp, rbp) = (Place::Register(RSP), Place::Register(RBP));
        self.put(Push_r64, &[rbp]);
        self.put(Mov_r64_rm64, &[rbp, rsp]);
        saved.iter().for_each(|&number| self.put(Push_r64, &[Place::Register(numbered(RAX, number))]));
        if bytes == 0 {
            return;
        }
        let step = PAGE_BYTES - LINE_BYTES;
        for _ in 0..bytes / step {
            self.put(Sub_rm64_imm32, &[rsp, immediate(step)]);
            self.put(Mov_rm64_r64, &[Place::Memory(RSP, 0), rsp]);
        }
        self.put(Sub_rm64_imm32, &[rsp, immediate(bytes % step)]);
        self.put(And_rm64_imm32, &[rsp, immediate(LINE_BYTES.wrapping_neg())]);
    }

    fn close_frame(&mut self, saved: &[usize]) {
        for (&number, offset) in saved.iter().zip(1..) {
            self.put(Mov_r64_rm64, &[Place::Register(numbered(RAX, number)), Place::Memory(RBP, -8 * offset)]);
        }
        self.put(Leaveq, &[]);
    }

    /// Calls the routine of the frame in `rdi`.
    fn call(&mut self) {
        self.put(VEX_Vzeroupper, &[]);
        self.put(Mov_r64_rm64, &[Place::Register(RAX), Place::Memory(RDI, Frame::SERVICES as i32)]);
        self.put(Call_rm64, &[Place::Memory(RAX, Services::ROUTINE as i32)]);
    }

    /// Calls the routine of the frame that was pushed, and keeps every register.
    fn call_stub(&mut self) {
        if self.branches.iter().all(|&(_, label)| label != Label::CallStub) {
            return;
        }
        let machine = &self.function.machine;
        let registers = (0..machine.slices)
            .map(|number| (SLICE, number))
            .chain(machine.mask_registers().map(|number| (PREDICATE, number)));
        let slots = registers.zip((0..).step_by(LINE_BYTES)).map(|((class, number), offset)| {
            let (size, load, store) = moves(machine, class);
            (Place::Register(numbered(size, number)), Place::Memory(RSP, offset), load, store)
        });
        let slots: Vec<_> = slots.collect();
        self.open_frame(&CALLER_SAVED, slots.len() * LINE_BYTES);
        slots.iter().for_each(|&(register, slot, _, store)| self.put(store, &[slot, register]));
        self.put(Mov_r64_rm64, &[Place::Register(RDI), Place::Memory(RBP, 16)]);
        self.call();
        slots.iter().for_each(|&(register, slot, load, _)| self.put(load, &[register, slot]));
        self.close_frame(&CALLER_SAVED);
        self.put(Retnq_imm16, &[Place::Immediate(OpKind::Immediate16, 8)]);
    }
}
