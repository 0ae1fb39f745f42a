//! Comparisons, selects and the bits of predicates as AVX2 instructions.

use iced_x86::Code::*;
use iced_x86::Register::{EAX, RAX, YMM0};
use regalloc2::VReg;
use vfjit_ir::{Element, Mask, MaskOp, Relation, Width};

use super::{Avx2, SLICE_BYTES, codes};
use crate::lir::{Condition, LaneOp, Node, Prim};
use crate::x86::machine::Arg::{Def, Imm8, Imm32, Modify, Use};
use crate::x86::machine::{Flags, SCALAR, SLICE, float_relation};
use crate::x86::select::Selector;

/// The opposite relation, if only that takes no inversion on this type.
fn cheaper_opposite(relation: Relation, element: Element) -> Option<Relation> {
    use Relation::*;
    // A narrow unsigned lane is compared through its minimum.
    match (relation, element.is_signed() || element.width() == Width::B64) {
        _ if element.is_float() => None,
        (Ne, _) => Some(Eq),
        (Le, true) => Some(Gt),
        (Ge, true) => Some(Lt),
        (Gt, false) => Some(Le),
        (Lt, false) => Some(Ge),
        _ => None,
    }
}

impl Selector<'_, Avx2> {
    pub(super) fn compare_lanes(&mut self, condition: Condition, element: Element, operands: &[Node], result: VReg) {
        let (a, b) = (operands[0], operands[1]);
        let (Condition::Holds(relation), false) = (condition, element.is_float()) else {
            let sources = [self.slice(a), self.last(b), Imm8(float_relation(condition))];
            return self.put(VEX_Vcmpps_ymm_ymm_ymmm256_imm8, result, sources);
        };
        let Some(opposite) = cheaper_opposite(relation, element) else {
            return self.compare_integers(relation, element, [a, b], result);
        };
        let (fails, ones) = (self.temporary(SLICE), self.constant_operand(&[0xFF; SLICE_BYTES], YMM0));
        self.compare_integers(opposite, element, [a, b], fails);
        self.put(VEX_Vpxor_ymm_ymm_ymmm256, result, [Use(fails, YMM0), ones]);
    }

    /// For a relation that has no cheaper opposite.
    pub(super) fn compare_integers(&mut self, relation: Relation, element: Element, [a, b]: [Node; 2], result: VReg) {
        let width = element.width() as usize;
        let (a, b) = if relation == Relation::Lt { (b, a) } else { (a, b) };
        let (code, sources) = match relation {
            Relation::Eq => (codes::EQUAL[width], [self.slice(a), self.last(b)]),
            Relation::Le | Relation::Ge => {
                let (a, b, op) =
                    (self.slice(a), self.last(b), if relation == Relation::Le { LaneOp::Min } else { LaneOp::Max });
                (codes::EQUAL[width], [a, Use(self.computed(codes::lane_op(op, element), [a, b]), YMM0)])
            }
            _ if element.is_signed() => (codes::GREATER[width], [self.slice(a), self.last(b)]),
            _ => {
                let sign = self.constant_operand([i64::MIN.to_le_bytes(); 4].as_flattened(), YMM0);
                let flipped = [a, b].map(|operand| {
                    let operand = self.slice(operand);
                    Use(self.computed(VEX_Vpxor_ymm_ymm_ymmm256, [operand, sign]), YMM0)
                });
                (codes::GREATER[width], flipped)
            }
        };
        self.put(code, result, sources);
    }

    pub(super) fn select(&mut self, operands: &[Node], to: VReg) {
        let &[predicate, mut active, mut inactive] = operands else { unreachable!("a select has three operands") };
        let has_zero = self.is_zero(active) || self.is_zero(inactive);
        let mut blend = VEX_Vpblendvb_ymm_ymm_ymmm256_ymm;
        let mask = match (self.program.prim(predicate), self.program.operands(predicate)) {
            // These blends read only the sign.
            (Prim::Compare(Condition::Holds(Relation::Lt), element @ (Element::S32 | Element::S64)), &[a, b])
                if self.is_zero(b) && !has_zero =>
            {
                blend = if element == Element::S32 {
                    VEX_Vblendvps_ymm_ymm_ymmm256_ymm
                } else {
                    VEX_Vblendvpd_ymm_ymm_ymmm256_ymm
                };
                self.register(a)
            }
            (Prim::Compare(Condition::Holds(relation), element), &[a, b])
                if let Some(opposite) = cheaper_opposite(relation, element).filter(|_| self.can_absorb(predicate)) =>
            {
                let fails = self.temporary(SLICE);
                self.compare_integers(opposite, element, [a, b], fails);
                (active, inactive) = (inactive, active);
                fails
            }
            _ => self.register(predicate),
        };
        let mask = Use(mask, YMM0);
        if has_zero {
            let (code, kept) = if self.is_zero(inactive) {
                (VEX_Vpand_ymm_ymm_ymmm256, active)
            } else {
                (VEX_Vpandn_ymm_ymm_ymmm256, inactive)
            };
            let kept = self.last(kept);
            return self.put(code, to, [mask, kept]);
        }
        let sources = [self.slice(inactive), self.last(active), mask];
        self.put(blend, to, sources);
    }

    pub(super) fn logic(&mut self, op: MaskOp, operands: &[Node], result: VReg) {
        let code = match op {
            MaskOp::And => VEX_Vpand_ymm_ymm_ymmm256,
            MaskOp::AndNot => VEX_Vpandn_ymm_ymm_ymmm256,
            MaskOp::Or => VEX_Vpor_ymm_ymm_ymmm256,
            MaskOp::Xor => VEX_Vpxor_ymm_ymm_ymmm256,
        };
        // `vpandn` inverts its first source.
        let sources = [self.slice(operands[1]), self.last(operands[0])];
        self.put(code, result, sources);
    }

    pub(super) fn predicate_from_bits(&mut self, lane: Width, bits: Node, result: VReg) {
        let bit_of = |at: usize| at & !(lane.bytes() - 1);
        if let Some(bits) = self.program.constant(bits) {
            let bytes: [u8; SLICE_BYTES] = std::array::from_fn(|at| if bits >> bit_of(at) & 1 != 0 { 0xFF } else { 0 });
            let constant = self.constant_operand(&bytes, YMM0);
            return self.put(VEX_Vmovdqu_ymm_ymmm256, result, [constant]);
        }
        let mut spread = self.temporary(SLICE);
        self.splat(Width::B32, bits, spread);
        let (equal, wanted): (_, [u8; SLICE_BYTES]) = if lane >= Width::B32 {
            (codes::EQUAL[Width::B32 as usize], std::array::from_fn(|at| (1u32 << bit_of(at)).to_le_bytes()[at % 4]))
        } else {
            let table = self.constant_operand(&std::array::from_fn::<_, SLICE_BYTES, _>(|at| at as u8 / 8), YMM0);
            spread = self.computed(VEX_Vpshufb_ymm_ymm_ymmm256, [Use(spread, YMM0), table]);
            (codes::EQUAL[Width::B8 as usize], std::array::from_fn(|at| 1 << (bit_of(at) % 8)))
        };
        let wanted = self.constant_operand(&wanted, YMM0);
        let found = self.computed(VEX_Vpand_ymm_ymm_ymmm256, [Use(spread, YMM0), wanted]);
        self.put(equal, result, [Use(found, YMM0), wanted]);
    }

    pub(super) fn lane_bits(&mut self, predicate: Node, lane: Width, result: VReg) {
        let code = match lane {
            Width::B8 => VEX_Vpmovmskb_r32_ymm,
            Width::B32 => VEX_Vmovmskps_r32_ymm,
            Width::B64 => VEX_Vmovmskpd_r32_ymm,
            Width::B16 => {
                let doubled = self.temporary(SCALAR);
                self.lane_bits(predicate, Width::B8, doubled);
                return self.move_bits(VEX_Pext_r64_r64_rm64, doubled, Mask::lane_bits(lane), result);
            }
        };
        let args = [Def(result, EAX), self.slice(predicate)];
        self.emit(code, args);
    }

    pub(super) fn mask_bits(&mut self, predicate: Node, lane: Width, result: VReg) {
        if lane == Width::B8 {
            return self.lane_bits(predicate, lane, result);
        }
        let filled = self.temporary(SCALAR);
        self.lane_bits(predicate, Width::B8, filled);
        self.emit(
            And_rm64_imm32,
            [Modify { from: filled, to: result, size: RAX }, Imm32(Mask::lane_bits(lane) as i32)],
        );
    }

    pub(super) fn test_lanes(&mut self, predicate: Node) -> Flags {
        let predicate = self.slice(predicate);
        self.emit(VEX_Vtestps_ymm_ymmm256, [predicate; 2]);
        Flags::Ne
    }
}
