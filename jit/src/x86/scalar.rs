//! Scalar primitives as x86 instructions.

use iced_x86::Code::*;
use iced_x86::Register::{AL, AX, EAX, RAX};
use iced_x86::{Code, Register};
use regalloc2::{Operand, PReg, VReg};
use vfjit_ir::{DivideOp, Element, IntOp, Mask, Width};

use super::Isa;
use super::machine::Arg::{Def, Imm8, Imm32, Imm64, Implicit, Modify, Use, UseAnywhere};
use super::machine::{Flags, SCALAR};
use super::select::Selector;
use crate::lir::{Node, Prim, Window};

impl<T: Isa> Selector<'_, T> {
    pub(super) fn scalar(&mut self, node: Node, result: VReg) {
        let operands = self.program.operands(node);
        match self.program.prim(node) {
            Prim::Int(op) if condition_code(op).is_none() => self.int(node, op, result),
            Prim::Int(_) => {
                let (code, byte) = (self.set_flags(node), self.temporary(SCALAR));
                self.emit(code.codes().0, [Def(byte, AL)]);
                self.emit(Movzx_r32_rm8, [Def(result, EAX), Use(byte, AL)]);
            }
            Prim::Divide(op) => self.divide(op, operands[0], operands[1], result),
            Prim::Wrap(element) => {
                let (code, to, from) = extension(element);
                let source = self.register(operands[0]);
                self.emit(code, [Def(result, to), UseAnywhere(source, from)]);
            }
            Prim::Choose => {
                let (a, b) = (self.register(operands[1]), self.register(operands[2]));
                let code = self.set_flags(operands[0]);
                self.move_if(code, a, b, result);
            }
            Prim::ReadOnly(element, offset) | Prim::LoadScalar(element, Window { offset, .. }) => {
                let ((code, to, _), memory) = (extension(element), self.memory(operands[0], offset));
                self.emit(code, [Def(result, to), memory]);
            }
            Prim::CountOnes => {
                let value = self.register(operands[0]);
                self.emit(Popcnt_r64_rm64, [Def(result, RAX), UseAnywhere(value, RAX)]);
            }
            Prim::ExtractBits(places) => self.extract_bits(operands[0], places, result),
            Prim::DepositBits(places) => {
                let value = self.register(operands[0]);
                self.move_bits(VEX_Pdep_r64_r64_rm64, value, places, result);
            }
            Prim::FirstWord => {
                let slice = self.register(operands[0]);
                self.emit(T::MACHINE.first_word, [Def(result, RAX), Use(slice, Register::XMM0)]);
            }
            Prim::PredicateToBits(lane) => T::mask_bits(self, operands[0], lane, result),
            prim => unreachable!("{prim:?} gives no scalar"),
        }
    }

    pub(super) fn extract_bits(&mut self, value: Node, places: u64, result: VReg) {
        match (self.program.prim(value), self.program.operands(value)) {
            (Prim::PredicateToBits(lane), &[predicate]) if places == Mask::lane_bits(lane) => {
                T::lane_bits(self, predicate, lane, result);
            }
            _ => {
                let value = self.register(value);
                self.move_bits(VEX_Pext_r64_r64_rm64, value, places, result);
            }
        }
    }

    pub(super) fn move_bits(&mut self, code: Code, value: VReg, places: u64, result: VReg) {
        let places = self.pooled_word(places);
        self.emit(code, [Def(result, RAX), Use(value, RAX), places]);
    }

    pub(super) fn store_scalar(&mut self, window: Window, operands: &[Node]) {
        let forms = [(Mov_rm8_r8, AL), (Mov_rm16_r16, AX), (Mov_rm32_r32, EAX), (Mov_rm64_r64, RAX)];
        let (code, size) = forms[window.bytes.ilog2() as usize];
        let args = [self.memory(operands[0], window.offset), Use(self.register(operands[1]), size)];
        self.emit(code, args);
    }

    /// Leaves the flags alone.
    pub(super) fn scalar_constant(&mut self, constant: i64) -> VReg {
        let register = self.temporary(SCALAR);
        match i32::try_from(constant) {
            Ok(small) => self.emit(Mov_rm64_imm32, [Def(register, RAX), Imm32(small)]),
            Err(_) => self.emit(Mov_r64_imm64, [Def(register, RAX), Imm64(constant)]),
        }
        register
    }

    /// As [`set_flags`](Self::set_flags), at the end of a block whose last arithmetic may have set them already.
    pub(super) fn branch_flags(&mut self, condition: Node, nodes: &[Node]) -> Flags {
        let (tested, flags) = match (self.program.prim(condition), self.program.operands(condition)) {
            (Prim::Int(IntOp::LtSigned), &[a, b]) if self.immediate(b) == Some(0) => (a, Flags::S),
            _ => (condition, Flags::Ne),
        };
        let is_spent = tested != condition && !self.has_register(condition);
        let nodes = nodes.strip_suffix(&[condition]).filter(|_| is_spent).unwrap_or(nodes);
        let sets_flags =
            matches!(self.program.prim(tested), Prim::Int(IntOp::Add | IntOp::Sub | IntOp::And | IntOp::Or));
        if !sets_flags || nodes.last() != Some(&tested) {
            return self.set_flags(condition);
        }
        self.register(tested);
        self.flag_setter = Some(tested);
        flags
    }

    /// Gives the flags' condition that then says that the scalar is not 0.
    pub(super) fn set_flags(&mut self, node: Node) -> Flags {
        if let (Prim::Int(op), &[a, b]) = (self.program.prim(node), self.program.operands(node))
            && let Some((code, swapped)) = condition_code(op)
        {
            let (a, b, code) = if self.immediate(a).is_some() { (b, a, swapped) } else { (a, b, code) };
            self.compare(a, b);
            return code;
        }
        if let (Prim::PredicateToBits(Width::B32), &[predicate]) =
            (self.program.prim(node), self.program.operands(node))
        {
            return T::test_lanes(self, predicate);
        }
        let value = self.register(node);
        self.emit(Cmp_rm64_imm32, [UseAnywhere(value, RAX), Imm32(0)]);
        Flags::Ne
    }

    fn compare(&mut self, a: Node, b: Node) {
        let a = self.register(a);
        match self.immediate(b) {
            Some(constant) => self.emit(Cmp_rm64_imm32, [UseAnywhere(a, RAX), Imm32(constant)]),
            None => {
                let b = self.register(b);
                self.emit(Cmp_r64_rm64, [Use(a, RAX), UseAnywhere(b, RAX)]);
            }
        }
    }

    fn immediate(&self, node: Node) -> Option<i32> {
        self.program.constant(node)?.try_into().ok()
    }

    fn move_if(&mut self, code: Flags, a: VReg, otherwise: VReg, to: VReg) {
        self.emit(code.codes().1, [Modify { from: otherwise, to, size: RAX }, UseAnywhere(a, RAX)]);
    }

    fn int(&mut self, node: Node, op: IntOp, to: VReg) {
        let &[a, b] = self.program.operands(node) else { unreachable!("`{op}` has two operands") };
        if op == IntOp::Add && self.flag_setter != Some(node) {
            let sum = self.immediate(b).map_or((node, 0), |term| (a, term));
            let sum = self.sum(sum.0, sum.1);
            return self.emit(Lea_r64_m, [Def(to, RAX), sum]);
        }
        if let (IntOp::Sub, Some(0)) = (op, self.immediate(a)) {
            let from = self.register(b);
            return self.emit(Neg_rm64, [Modify { from, to, size: RAX }]);
        }
        let from = self.register(a);
        let modified = Modify { from, to, size: RAX };
        match (op, self.immediate(b)) {
            (IntOp::Add, Some(term)) => return self.emit(Add_rm64_imm32, [modified, Imm32(term)]),
            (IntOp::Xor, Some(-1)) => return self.emit(Not_rm64, [modified]),
            (IntOp::Mul, _)
                if let Some(factor) = self.program.constant(b).filter(|factor| factor.count_ones() == 1) =>
            {
                return self.emit(Shl_rm64_imm8, [modified, Imm8(factor.trailing_zeros() as u8)]);
            }
            (IntOp::Mul, Some(factor)) => {
                return self.emit(Imul_r64_rm64_imm32, [Def(to, RAX), UseAnywhere(from, RAX), Imm32(factor)]);
            }
            (IntOp::And, Some(bits)) => return self.emit(And_rm64_imm32, [modified, Imm32(bits)]),
            (IntOp::ShrSigned, Some(count)) => return self.emit(Sar_rm64_imm8, [modified, Imm8(count as u8 & 63)]),
            (IntOp::ShrUnsigned, Some(count)) => return self.emit(Shr_rm64_imm8, [modified, Imm8(count as u8 & 63)]),
            _ => {}
        }
        let b = self.register(b);
        let (in_place, shift) = ([modified, UseAnywhere(b, RAX)], [Def(to, RAX), UseAnywhere(from, RAX), Use(b, RAX)]);
        match op {
            IntOp::Add => self.emit(Add_r64_rm64, in_place),
            IntOp::Sub => self.emit(Sub_r64_rm64, in_place),
            IntOp::Mul => self.emit(Imul_r64_rm64, in_place),
            IntOp::And => self.emit(And_r64_rm64, in_place),
            IntOp::Or => self.emit(Or_r64_rm64, in_place),
            IntOp::Xor => self.emit(Xor_r64_rm64, in_place),
            IntOp::Shl => self.emit(VEX_Shlx_r64_rm64_r64, shift),
            IntOp::ShrSigned => self.emit(VEX_Sarx_r64_rm64_r64, shift),
            IntOp::ShrUnsigned => self.emit(VEX_Shrx_r64_rm64_r64, shift),
            IntOp::Min | IntOp::Max => {
                self.emit(Cmp_r64_rm64, [Use(b, RAX), UseAnywhere(from, RAX)]);
                self.move_if(if op == IntOp::Min { Flags::G } else { Flags::L }, from, b, to);
            }
            _ => unreachable!("`{op}` is no primitive"),
        }
    }

    fn divide(&mut self, op: DivideOp, a: Node, b: Node, result: VReg) {
        let [rax, rdx] = [0, 2].map(|number| PReg::new(number, SCALAR));
        let (low, divisor, unused) = (self.register(a), self.register(b), self.temporary(SCALAR));
        let dividend = Implicit(Operand::reg_fixed_use(low, rax));
        let (code, high) = if matches!(op, DivideOp::QuotientSigned | DivideOp::RemainderSigned) {
            let high = self.temporary(SCALAR);
            self.emit(Cqo, [dividend, Implicit(Operand::reg_fixed_def(high, rdx))]);
            (Idiv_rm64, high)
        } else {
            (Div_rm64, self.scalar_constant(0))
        };
        let wants_quotient = matches!(op, DivideOp::QuotientSigned | DivideOp::QuotientUnsigned);
        let (quotient, remainder) = if wants_quotient { (result, unused) } else { (unused, result) };
        let fixed = [
            Operand::reg_fixed_use(high, rdx),
            Operand::reg_fixed_def(quotient, rax),
            Operand::reg_fixed_def(remainder, rdx),
        ];
        self.emit(code, [Use(divisor, RAX), dividend].into_iter().chain(fixed.map(Implicit)));
    }
}

/// The condition after comparing the operands in their order, and after comparing them the other way round.
fn condition_code(op: IntOp) -> Option<(Flags, Flags)> {
    use Flags::*;
    Some(match op {
        IntOp::Eq => (E, E),
        IntOp::Ne => (Ne, Ne),
        IntOp::LtSigned => (L, G),
        IntOp::LeSigned => (Le, Ge),
        IntOp::LtUnsigned => (B, A),
        IntOp::LeUnsigned => (Be, Ae),
        _ => return None,
    })
}

/// The move that extends a type to 64 bits, with the sizes of its destination and its source.
fn extension(element: Element) -> (Code, Register, Register) {
    match (element.width(), element.is_signed()) {
        (Width::B8, false) => (Movzx_r32_rm8, EAX, AL),
        (Width::B8, true) => (Movsx_r64_rm8, RAX, AL),
        (Width::B16, false) => (Movzx_r32_rm16, EAX, AX),
        (Width::B16, true) => (Movsx_r64_rm16, RAX, AX),
        (Width::B32, false) => (Mov_r32_rm32, EAX, EAX),
        (Width::B32, true) => (Movsxd_r64_rm32, RAX, EAX),
        (Width::B64, _) => (Mov_r64_rm64, RAX, RAX),
    }
}
