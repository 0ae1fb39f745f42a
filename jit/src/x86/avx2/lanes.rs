//! Lane-wise primitives as AVX2 instructions. Those on 64-bit lanes that it lacks take a few.

use iced_x86::Code::*;
use iced_x86::Register::{EAX, XMM0, YMM0};
use regalloc2::VReg;
use vfjit_ir::{Element, Relation};

use super::{Avx2, codes};
use crate::lir::{Condition, LaneOp, Node, Prim};
use crate::x86::machine::Arg::{Def, Imm8, Modify, Use};
use crate::x86::machine::{Action, float_relation, rounding_control};
use crate::x86::select::Selector;

impl Selector<'_, Avx2> {
    pub(super) fn lanes(&mut self, op: LaneOp, element: Element, operands: &[Node], to: VReg) {
        match (op, operands) {
            (LaneOp::Fma, &[a, b, c]) => return self.fma([a, b, c], to),
            (LaneOp::FromHalf, &[a]) => {
                let halves = self.slice_or_memory(a, 16);
                return self.put(VEX_Vcvtph2ps_ymm_xmmm128, to, [halves]);
            }
            (LaneOp::Extend(from), &[a]) if let Some(code) = codes::sign_extension(from, element.width()) => {
                let narrow = self.slice_or_memory(a, super::SLICE_BYTES / element.bytes() * from.bytes());
                return self.put(code, to, [narrow]);
            }
            (LaneOp::ToHalf(rounding), &[a]) => {
                let args = [Def(to, XMM0), self.slice(a), rounding_control(rounding)];
                return self.emit(VEX_Vcvtps2ph_xmmm128_ymm_imm8, args);
            }
            (LaneOp::AndNot, &[a, b]) => {
                let sources = [self.slice(b), self.last(a)];
                return self.put(VEX_Vpandn_ymm_ymm_ymmm256, to, sources);
            }
            (LaneOp::ReplaceNan, &[other, a]) => {
                let a = self.slice(a);
                let unordered = Imm8(float_relation(Condition::Unordered));
                let is_nan = self.computed(VEX_Vcmpps_ymm_ymm_ymmm256_imm8, [a, a, unordered]);
                let sources = [a, self.last(other), Use(is_nan, YMM0)];
                return self.put(VEX_Vblendvps_ymm_ymm_ymmm256_ymm, to, sources);
            }
            _ => {}
        }
        match (codes::lane_op(op, element), op, operands) {
            (INVALID, ..) => self.on_long_lanes(op, element, operands, to),
            (code, LaneOp::ShlBy(count) | LaneOp::ShrBy(count), &[a]) => {
                let sources = [self.slice(a), Imm8(count)];
                self.put(code, to, sources);
            }
            (code, LaneOp::Round(rounding), &[a]) => {
                let sources = [self.last(a), rounding_control(rounding)];
                self.put(code, to, sources);
            }
            (code, _, &[a]) => {
                let sources = [self.last(a)];
                self.put(code, to, sources);
            }
            (code, _, &[a, b]) => {
                let commutes = matches!(op, LaneOp::And | LaneOp::Or | LaneOp::Xor | LaneOp::Add | LaneOp::Mul)
                    || matches!(op, LaneOp::Min | LaneOp::Max) && element.is_integer();
                let (a, b) = if commutes && self.pull_to_memory(a) > self.pull_to_memory(b) { (b, a) } else { (a, b) };
                let sources = [self.slice(a), self.last(b)];
                self.put(code, to, sources);
            }
            _ => unreachable!("{op:?} takes other operands"),
        }
    }

    /// How much an operand gains by being the one that may be memory.
    pub(super) fn pull_to_memory(&self, node: Node) -> u8 {
        match self.program.prim(node) {
            Prim::Load(_) if self.can_absorb(node) => 3,
            Prim::Literal(_) => 2,
            _ => u8::from(!self.is_in_block(node)),
        }
    }

    /// Overwrites an operand that nothing else needs, if there is one.
    fn fma(&mut self, operands: [Node; 3], to: VReg) {
        let memory = (0..3).rev().max_by_key(|&index| self.pull_to_memory(operands[index])).expect("there are three");
        // A constant can be loaded into the destination, and an accumulator had best stay in its own.
        let is_spare =
            |&index: &usize| (self.is_last_use(operands[index]), self.pull_to_memory(operands[index]), index);
        let overwritten = (0..3).filter(|&index| index != memory).max_by_key(is_spare).expect("there are two");
        let code = match (overwritten, memory) {
            (2, _) => VEX_Vfmadd231ps_ymm_ymm_ymmm256,
            (_, 2) => VEX_Vfmadd213ps_ymm_ymm_ymmm256,
            _ => VEX_Vfmadd132ps_ymm_ymm_ymmm256,
        };
        let destination = Modify { from: self.register(operands[overwritten]), to, size: YMM0 };
        let args = [destination, self.slice(operands[3 - overwritten - memory]), self.last(operands[memory])];
        self.emit(code, args);
    }

    pub(super) fn replace_rare_nan(&mut self, operands: &[Node], to: VReg) {
        let &[other, slice, any] = operands else { unreachable!("it has three operands") };
        let Prim::Literal(other) = self.program.prim(other) else { unreachable!("the replacement is a literal") };
        let args = [
            Modify { from: self.register(slice), to, size: YMM0 },
            Use(self.register(any), EAX),
            self.pooled(&self.program.literals[other]),
        ];
        self.act(Action::ReplaceNans, args);
    }

    fn on_long_lanes(&mut self, op: LaneOp, element: Element, operands: &[Node], to: VReg) {
        let held = |register| Use(register, YMM0);
        let a = self.slice(operands[0]);
        match op {
            LaneOp::Mul => {
                let b = self.slice(operands[1]);
                let [high_a, high_b] = [a, b].map(|x| held(self.computed(VEX_Vpsrlq_ymm_ymm_imm8, [x, Imm8(32)])));
                let [low, first, second] = [[a, b], [high_a, b], [a, high_b]]
                    .map(|factors| held(self.computed(VEX_Vpmuludq_ymm_ymm_ymmm256, factors)));
                let cross = held(self.computed(VEX_Vpaddq_ymm_ymm_ymmm256, [first, second]));
                let raised = held(self.computed(VEX_Vpsllq_ymm_ymm_imm8, [cross, Imm8(32)]));
                self.put(VEX_Vpaddq_ymm_ymm_ymmm256, to, [low, raised]);
            }
            LaneOp::Min | LaneOp::Max => {
                let (b, relation) =
                    (self.slice(operands[1]), if op == LaneOp::Max { Relation::Gt } else { Relation::Lt });
                let takes_a = self.temporary(crate::x86::machine::SLICE);
                self.compare_integers(relation, element, [operands[0], operands[1]], takes_a);
                self.put(VEX_Vpblendvb_ymm_ymm_ymmm256_ymm, to, [b, a, held(takes_a)]);
            }
            LaneOp::Abs => {
                let zero = held(self.constant_register(&[0; super::SLICE_BYTES]));
                let negated = held(self.computed(VEX_Vpsubq_ymm_ymm_ymmm256, [zero, a]));
                self.put(VEX_Vblendvpd_ymm_ymm_ymmm256_ymm, to, [a, negated, a]);
            }
            // The sign bit, once it has moved, is flipped and taken away, which spreads it.
            LaneOp::ShrBy(count) => {
                let sign = self.constant_operand([(1u64 << 63 >> count).to_le_bytes(); 4].as_flattened(), YMM0);
                let shifted = held(self.computed(VEX_Vpsrlq_ymm_ymm_imm8, [a, Imm8(count)]));
                let flipped = held(self.computed(VEX_Vpxor_ymm_ymm_ymmm256, [shifted, sign]));
                self.put(VEX_Vpsubq_ymm_ymm_ymmm256, to, [flipped, sign]);
            }
            _ => unreachable!("there is no {op:?} on {element}"),
        }
    }
}
