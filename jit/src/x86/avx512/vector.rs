//! Slice and predicate primitives as AVX-512 instructions.

use iced_x86::Code::{self, *};
use iced_x86::Register::{EAX, K0, RAX, ZMM0};
use regalloc2::VReg;
use vfjit_ir::{Element, IntOp, Mask, MaskOp, Width};

use super::Avx512;
use crate::lir::{Condition, Node, Prim, Window};
use crate::x86::machine::Arg::{self, Def, Imm8, Modify, Use};
use crate::x86::machine::{Flags, PREDICATE, SCALAR, holding};
use crate::x86::select::Selector;

impl Selector<'_, Avx512> {
    pub(super) fn vector(&mut self, node: Node, result: VReg) {
        let operands = self.program.operands(node);
        match self.program.prim(node) {
            Prim::Splat(lane) => {
                let codes = [
                    EVEX_Vpbroadcastb_zmm_k1z_r32,
                    EVEX_Vpbroadcastw_zmm_k1z_r32,
                    EVEX_Vpbroadcastd_zmm_k1z_r32,
                    EVEX_Vpbroadcastq_zmm_k1z_r64,
                ];
                let scalar = Use(self.register(operands[0]), if lane == Width::B64 { RAX } else { EAX });
                self.emit(codes[lane as usize], [Def(result, ZMM0), scalar]);
            }
            Prim::Load(window) => {
                let codes = [
                    EVEX_Vpbroadcastb_xmm_k1z_xmmm8,
                    EVEX_Vpbroadcastw_xmm_k1z_xmmm16,
                    EVEX_Vmovd_xmm_rm32,
                    EVEX_Vmovq_xmm_rm64,
                    EVEX_Vmovdqu64_xmm_k1z_xmmm128,
                    EVEX_Vmovdqu64_ymm_k1z_ymmm256,
                    EVEX_Vmovdqu64_zmm_k1z_zmmm512,
                ];
                let memory = self.memory(operands[0], window.offset);
                self.emit(codes[window.bytes.ilog2() as usize], [Def(result, holding(window.bytes.into())), memory]);
            }
            Prim::Shuffle(id) => self.shuffle(&self.program.shuffles[id], operands, result),
            Prim::Lookup(lane) => {
                let first = Modify { from: self.register(operands[0]), to: result, size: ZMM0 };
                let args = [first, self.slice(operands[2]), self.slice_or_memory(operands[1], 64)];
                self.emit(super::shuffle::TWO_SOURCE_PERMUTES[lane as usize], args);
            }
            Prim::Compress(lane) => {
                let codes = [
                    EVEX_Vpcompressb_zmmm512_k1z_zmm,
                    EVEX_Vpcompressw_zmmm512_k1z_zmm,
                    EVEX_Vpcompressd_zmmm512_k1z_zmm,
                    EVEX_Vpcompressq_zmmm512_k1z_zmm,
                ];
                let args = [Def(result, ZMM0), self.slice(operands[1]), self.mask(operands[0], true)];
                self.emit(codes[lane as usize], args);
            }
            Prim::Lanes(op, element) => self.lanes(op, element, operands, result),
            Prim::Select(lane) => self.select(lane, operands, result),
            Prim::Compare(condition, element) => self.compare_lanes(condition, element, operands, result),
            Prim::IsSubnormal { or_nan } => {
                const SUBNORMAL: u8 = 0x20;
                const EITHER_NAN: u8 = 0x81;
                let args = [
                    Def(result, K0),
                    self.slice(operands[0]),
                    Imm8(if or_nan { SUBNORMAL | EITHER_NAN } else { SUBNORMAL }),
                ];
                self.emit(EVEX_Vfpclassps_kr_k1_zmmm512b32_imm8, args);
            }
            Prim::Logic(op) => {
                let code = match op {
                    MaskOp::And => VEX_Kandq_kr_kr_kr,
                    MaskOp::AndNot => VEX_Kandnq_kr_kr_kr,
                    MaskOp::Or => VEX_Korq_kr_kr_kr,
                    MaskOp::Xor => VEX_Kxorq_kr_kr_kr,
                };
                // `kandn` inverts its first source.
                let [b, a] = [1, 0].map(|index| Use(self.register(operands[index]), K0));
                self.emit(code, [Def(result, K0), b, a]);
            }
            Prim::PredicateFromBits(lane) => self.predicate_from_bits(lane, operands[0], result),
            prim => unreachable!("{prim:?} gives no slice or predicate"),
        }
    }

    /// Gives the flags' condition that then says that a predicate of 16 lanes has a true one.
    pub(super) fn test_lanes(&mut self, predicate: Node) -> Flags {
        let (mut parts, mut rest) = (Vec::new(), predicate);
        while let (Prim::Logic(MaskOp::Or), &[earlier, last]) = (self.program.prim(rest), self.program.operands(rest)) {
            parts.push(last);
            rest = earlier;
        }
        parts.push(rest);
        let finds_nans = |&part: &Node| self.program.prim(part) == Prim::Compare(Condition::Unordered, Element::F32);
        if parts.len() > 2 && parts.iter().all(finds_nans) {
            return self.test_for_nans(&parts);
        }
        let parts = if parts.len() > 1 { self.program.operands(predicate) } else { &[predicate; 2] };
        let args = [0, 1].map(|index| Use(self.register(parts[index]), K0));
        self.emit(VEX_Kortestw_kr_kr, args);
        Flags::Ne
    }

    /// Each comparison is masked by the last, so none needs an instruction to join it to the others.
    fn test_for_nans(&mut self, comparisons: &[Node]) -> Flags {
        const ORDERED: u8 = 7;
        let mut numbers = None;
        for &comparison in comparisons.iter().rev() {
            let [a, b] = [0, 1].map(|index| self.slice(self.program.operands(comparison)[index]));
            let (result, so_far) =
                (self.temporary(PREDICATE), numbers.map(|predicate| Arg::Mask { predicate, zeroes: false }));
            let args = [Def(result, K0), a, b, Imm8(ORDERED)];
            self.emit(EVEX_Vcmpps_kr_k1_zmm_zmmm512b32_imm8_sae, args.into_iter().chain(so_far));
            numbers = Some(result);
        }
        // It sets the carry if every lane is true.
        self.emit(VEX_Kortestw_kr_kr, [Use(numbers.expect("there are some"), K0); 2]);
        Flags::Ae
    }

    pub(super) fn store_slice(&mut self, prim: Prim, operands: &[Node]) {
        let (Prim::Store(window) | Prim::StoreMasked(_, window)) = prim else { unreachable!("{prim:?} is no store") };
        let slice = Use(self.register(operands[1]), holding(window.bytes.into()));
        let memory = self.memory(operands[0], window.offset);
        match (prim, window.bytes) {
            (Prim::StoreMasked(lane, _), _) => {
                let mask = self.mask(operands[2], false);
                self.emit(store_code(lane, window), [memory, slice, mask]);
            }
            (_, 1) => self.emit(EVEX_Vpextrb_r32m8_xmm_imm8, [memory, slice, Imm8(0)]),
            (_, 2) => self.emit(EVEX_Vpextrw_r32m16_xmm_imm8, [memory, slice, Imm8(0)]),
            (_, 4) => self.emit(EVEX_Vmovd_rm32_xmm, [memory, slice]),
            (_, 8) => self.emit(EVEX_Vmovq_rm64_xmm, [memory, slice]),
            _ => self.emit(store_code(Width::B64, window), [memory, slice]),
        }
    }

    /// One bit for each lane.
    pub(super) fn lane_bits(&mut self, predicate: Node, lane: Width, result: VReg) {
        let forms =
            [(VEX_Kmovq_r64_kr, RAX), (VEX_Kmovd_r32_kr, EAX), (VEX_Kmovw_r32_kr, EAX), (VEX_Kmovb_r32_kr, EAX)];
        let ((code, size), predicate) = (forms[lane as usize], self.register(predicate));
        self.emit(code, [Def(result, size), Use(predicate, K0)]);
    }

    pub(super) fn mask(&mut self, predicate: Node, zeroes: bool) -> Arg {
        Arg::Mask { predicate: self.register(predicate), zeroes }
    }

    /// The scalar with one bit for each lane, if these mask bits were spread from one, perhaps to fill each lane's group.
    fn before_spreading(&self, lane: Width, bits: Node) -> Option<Node> {
        let fills_group = |factor| self.program.constant(factor) == Some((1 << lane.bytes()) - 1);
        match (self.program.prim(bits), self.program.operands(bits)) {
            (Prim::Int(IntOp::Mul), &[spread, factor])
                if fills_group(factor) && self.program.prim(spread) == Prim::DepositBits(Mask::lane_bits(lane)) =>
            {
                self.before_spreading(lane, spread)
            }
            (Prim::DepositBits(places), &[dense]) if places == Mask::lane_bits(lane) => Some(dense),
            _ => None,
        }
    }

    fn predicate_from_bits(&mut self, lane: Width, bits: Node, result: VReg) {
        let dense = match self.program.constant(bits) {
            Some(bits) => {
                let lane_bit = |index: usize| (bits >> (index * lane.bytes()) & 1) << index;
                self.scalar_constant((0..64 / lane.bytes()).map(lane_bit).fold(0, |all, bit| all | bit))
            }
            None if let Some(dense) = self.before_spreading(lane, bits) => self.register(dense),
            None if lane == Width::B8 => self.register(bits),
            None => {
                let dense = self.temporary(SCALAR);
                self.extract_bits(bits, Mask::lane_bits(lane), dense);
                dense
            }
        };
        self.emit(VEX_Kmovq_kr_r64, [Def(result, K0), Use(dense, RAX)]);
    }
}

fn store_code(lane: Width, window: Window) -> Code {
    let codes = [
        [EVEX_Vmovdqu8_xmmm128_k1z_xmm, EVEX_Vmovdqu8_ymmm256_k1z_ymm, EVEX_Vmovdqu8_zmmm512_k1z_zmm],
        [EVEX_Vmovdqu16_xmmm128_k1z_xmm, EVEX_Vmovdqu16_ymmm256_k1z_ymm, EVEX_Vmovdqu16_zmmm512_k1z_zmm],
        [EVEX_Vmovdqu32_xmmm128_k1z_xmm, EVEX_Vmovdqu32_ymmm256_k1z_ymm, EVEX_Vmovdqu32_zmmm512_k1z_zmm],
        [EVEX_Vmovdqu64_xmmm128_k1z_xmm, EVEX_Vmovdqu64_ymmm256_k1z_ymm, EVEX_Vmovdqu64_zmmm512_k1z_zmm],
    ];
    codes[lane as usize][(window.bytes / 16).ilog2() as usize]
}
