//! Lane-wise primitives as AVX-512 instructions, with a select merged into the one that feeds it.

use iced_x86::Code::{self, *};
use iced_x86::Register::{K0, ZMM0};
use regalloc2::VReg;
use vfjit_ir::{Element, Width};

use super::machine::Arg::{Def, Imm8, Modify};
use super::machine::Args;
use super::select::Selector;
use crate::lir::{Condition, LaneOp, Node, Prim};

/// An instruction, less its destination.
struct Form {
    code: Code,
    sources: Args,
}

impl Selector<'_> {
    pub(super) fn lanes(&mut self, op: LaneOp, element: Element, operands: &[Node], result: VReg) {
        let Form { code, sources } = self.form(op, element, operands);
        self.emit(code, [Def(result, ZMM0)].into_iter().chain(sources));
    }

    pub(super) fn select(&mut self, lane: Width, operands: &[Node], to: VReg) {
        let &[predicate, active, inactive] = operands else { unreachable!("a select has three operands") };
        let zeroes = matches!(self.program.prim(inactive), Prim::Literal(id) if self.program.literals[id].iter().all(|&byte| byte == 0));
        let form = match self.program.prim(active) {
            Prim::Lanes(op, element) if masked_width(op, element) == lane && self.can_absorb(active) => {
                Some(self.form(op, element, self.program.operands(active)))
            }
            _ => None,
        };
        let (Form { code, sources }, destination) = match (form, zeroes) {
            (Some(form), true) => (form, Def(to, ZMM0)),
            (Some(form), false) => (form, Modify { from: self.register(inactive), to, size: ZMM0 }),
            (None, true) => {
                let sources = Args::from_iter([self.slice_or_memory(active, 64)]);
                (Form { code: MOVES[lane as usize], sources }, Def(to, ZMM0))
            }
            (None, false) => {
                let sources = Args::from_iter([self.slice(inactive), self.slice_or_memory(active, 64)]);
                (Form { code: BLENDS[lane as usize], sources }, Def(to, ZMM0))
            }
        };
        let mask = self.mask(predicate, zeroes);
        self.emit(code, [destination].into_iter().chain(sources).chain([mask]));
    }

    pub(super) fn compare_lanes(&mut self, condition: Condition, element: Element, operands: &[Node], result: VReg) {
        let codes = if element.is_signed() { SIGNED_COMPARES } else { UNSIGNED_COMPARES };
        let relation = match condition {
            Condition::Eq => 0,
            Condition::Gt => 6,
        };
        let args = [Def(result, K0), self.slice(operands[0]), self.slice_or_memory(operands[1], 64), Imm8(relation)];
        self.emit(codes[element.width() as usize], args);
    }

    fn form(&mut self, op: LaneOp, element: Element, operands: &[Node]) -> Form {
        let sources = match (op, operands) {
            (LaneOp::ShlBy(count) | LaneOp::ShrBy(count), &[a]) => {
                Args::from_iter([self.slice_or_memory(a, 64), Imm8(count)])
            }
            (_, &[a, b]) => Args::from_iter([self.slice(a), self.slice_or_memory(b, 64)]),
            _ => unreachable!("{op:?} takes other operands"),
        };
        Form { code: code(op, element), sources }
    }
}

/// The width of the lanes that a mask on the op's instruction picks.
fn masked_width(op: LaneOp, element: Element) -> Width {
    if op == LaneOp::And { Width::B32 } else { element.width() }
}

#[rustfmt::skip]
fn code(op: LaneOp, element: Element) -> Code {
    let by_width = match (op, element.is_signed()) {
        (LaneOp::And, _) => return EVEX_Vpandd_zmm_k1z_zmm_zmmm512b32,
        (LaneOp::Add, _) => [EVEX_Vpaddb_zmm_k1z_zmm_zmmm512, EVEX_Vpaddw_zmm_k1z_zmm_zmmm512, EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32, EVEX_Vpaddq_zmm_k1z_zmm_zmmm512b64],
        (LaneOp::Max, true) => [EVEX_Vpmaxsb_zmm_k1z_zmm_zmmm512, EVEX_Vpmaxsw_zmm_k1z_zmm_zmmm512, EVEX_Vpmaxsd_zmm_k1z_zmm_zmmm512b32, EVEX_Vpmaxsq_zmm_k1z_zmm_zmmm512b64],
        (LaneOp::Max, false) => [EVEX_Vpmaxub_zmm_k1z_zmm_zmmm512, EVEX_Vpmaxuw_zmm_k1z_zmm_zmmm512, EVEX_Vpmaxud_zmm_k1z_zmm_zmmm512b32, EVEX_Vpmaxuq_zmm_k1z_zmm_zmmm512b64],
        (LaneOp::ShlBy(_), _) => [INVALID, EVEX_Vpsllw_zmm_k1z_zmmm512_imm8, EVEX_Vpslld_zmm_k1z_zmmm512b32_imm8, EVEX_Vpsllq_zmm_k1z_zmmm512b64_imm8],
        (LaneOp::ShrBy(_), true) => [INVALID, EVEX_Vpsraw_zmm_k1z_zmmm512_imm8, EVEX_Vpsrad_zmm_k1z_zmmm512b32_imm8, EVEX_Vpsraq_zmm_k1z_zmmm512b64_imm8],
        (LaneOp::ShrBy(_), false) => [INVALID, EVEX_Vpsrlw_zmm_k1z_zmmm512_imm8, EVEX_Vpsrld_zmm_k1z_zmmm512b32_imm8, EVEX_Vpsrlq_zmm_k1z_zmmm512b64_imm8],
    };
    by_width[element.width() as usize]
}

const MOVES: [Code; 4] = [
    EVEX_Vmovdqu8_zmm_k1z_zmmm512,
    EVEX_Vmovdqu16_zmm_k1z_zmmm512,
    EVEX_Vmovdqu32_zmm_k1z_zmmm512,
    EVEX_Vmovdqu64_zmm_k1z_zmmm512,
];
const BLENDS: [Code; 4] = [
    EVEX_Vpblendmb_zmm_k1z_zmm_zmmm512,
    EVEX_Vpblendmw_zmm_k1z_zmm_zmmm512,
    EVEX_Vpblendmd_zmm_k1z_zmm_zmmm512b32,
    EVEX_Vpblendmq_zmm_k1z_zmm_zmmm512b64,
];
const SIGNED_COMPARES: [Code; 4] = [
    EVEX_Vpcmpb_kr_k1_zmm_zmmm512_imm8,
    EVEX_Vpcmpw_kr_k1_zmm_zmmm512_imm8,
    EVEX_Vpcmpd_kr_k1_zmm_zmmm512b32_imm8,
    EVEX_Vpcmpq_kr_k1_zmm_zmmm512b64_imm8,
];
const UNSIGNED_COMPARES: [Code; 4] = [
    EVEX_Vpcmpub_kr_k1_zmm_zmmm512_imm8,
    EVEX_Vpcmpuw_kr_k1_zmm_zmmm512_imm8,
    EVEX_Vpcmpud_kr_k1_zmm_zmmm512b32_imm8,
    EVEX_Vpcmpuq_kr_k1_zmm_zmmm512b64_imm8,
];
