//! Loads, stores and splats as AVX2 instructions.

use iced_x86::Code::{self, *};
use iced_x86::Register::{RAX, XMM0, YMM0};
use regalloc2::VReg;
use vfjit_ir::Width;

use super::{Avx2, SLICE_BYTES, codes};
use crate::lir::{LaneOp, Node, Prim, Window};
use crate::x86::machine::Arg::{self, Def, Imm8, Use};
use crate::x86::machine::{SLICE, holding, rounding_control};
use crate::x86::select::Selector;

impl Selector<'_, Avx2> {
    pub(super) fn vector(&mut self, node: Node, result: VReg) {
        let operands = self.program.operands(node);
        match self.program.prim(node) {
            Prim::Splat(lane) => self.splat(lane, operands[0], result),
            Prim::Load(window) => {
                let memory = self.memory(operands[0], window.offset);
                self.load(memory, window, result);
            }
            Prim::Shuffle(id) => self.shuffle(&self.program.shuffles[id], operands, result),
            Prim::Permute(lane) => {
                let (code, [first, last]) = match lane {
                    Width::B8 => (VEX_Vpshufb_ymm_ymm_ymmm256, [0, 1]),
                    _ => (VEX_Vpermd_ymm_ymm_ymmm256, [1, 0]),
                };
                let sources = [self.slice(operands[first]), self.last(operands[last])];
                self.put(code, result, sources);
            }
            Prim::Lanes(op, element) => self.lanes(op, element, operands, result),
            Prim::ReplaceRareNan => self.replace_rare_nan(operands, result),
            Prim::Select(_) => self.select(operands, result),
            Prim::Compare(condition, element) => self.compare_lanes(condition, element, operands, result),
            Prim::Logic(op) => self.logic(op, operands, result),
            Prim::PredicateFromBits(lane) => self.predicate_from_bits(lane, operands[0], result),
            prim => unreachable!("{prim:?} gives no slice or predicate"),
        }
    }

    /// Emits an instruction into a new register.
    pub(super) fn computed<const N: usize>(&mut self, code: Code, sources: [Arg; N]) -> VReg {
        let result = self.temporary(SLICE);
        self.put(code, result, sources);
        result
    }

    pub(super) fn put<const N: usize>(&mut self, code: Code, result: VReg, sources: [Arg; N]) {
        self.emit(code, [Def(result, YMM0)].into_iter().chain(sources));
    }

    /// A slice as the operand that may be memory.
    pub(super) fn last(&mut self, node: Node) -> Arg {
        self.slice_or_memory(node, SLICE_BYTES)
    }

    pub(super) fn splat(&mut self, lane: Width, scalar: Node, result: VReg) {
        let (word, scalar) = (self.temporary(SLICE), self.register(scalar));
        self.emit(VEX_Vmovq_xmm_rm64, [Def(word, XMM0), Use(scalar, RAX)]);
        self.put(codes::BROADCASTS[lane as usize], result, [Use(word, XMM0)]);
    }

    fn load(&mut self, memory: Arg, window: Window, result: VReg) {
        let codes = [
            VEX_Vpbroadcastb_xmm_xmmm8,
            VEX_Vpbroadcastw_xmm_xmmm16,
            VEX_Vmovd_xmm_rm32,
            VEX_Vmovq_xmm_rm64,
            VEX_Vmovdqu_xmm_xmmm128,
            VEX_Vmovdqu_ymm_ymmm256,
        ];
        self.emit(codes[window.bytes.ilog2() as usize], [Def(result, holding(window.bytes.into())), memory]);
    }

    pub(super) fn store_slice(&mut self, prim: Prim, operands: &[Node]) {
        let (Prim::Store(window) | Prim::StoreMasked(_, window)) = prim else { unreachable!("{prim:?} is no store") };
        let (pointer, value) = (operands[0], operands[1]);
        let slice = match prim {
            // There is no masked store of bytes, and AMD's of words is slow.
            Prim::StoreMasked(..) => {
                let (old, memory) = (self.temporary(SLICE), self.memory(pointer, window.offset));
                self.load(memory, window, old);
                let sources = [Use(old, YMM0), self.last(value), self.slice(operands[2])];
                self.computed(VEX_Vpblendvb_ymm_ymm_ymmm256_ymm, sources)
            }
            _ if self.store_halves(pointer, window, value).is_some() => return,
            _ => self.register(value),
        };
        let args = [self.memory(pointer, window.offset), Use(slice, holding(window.bytes.into()))];
        match window.bytes {
            1 => self.emit(VEX_Vpextrb_r32m8_xmm_imm8, args.into_iter().chain([Imm8(0)])),
            2 => self.emit(VEX_Vpextrw_r32m16_xmm_imm8, args.into_iter().chain([Imm8(0)])),
            4 => self.emit(VEX_Vmovd_rm32_xmm, args),
            8 => self.emit(VEX_Vmovq_rm64_xmm, args),
            16 => self.emit(VEX_Vmovdqu_xmmm128_xmm, args),
            _ => self.emit(VEX_Vmovdqu_ymmm256_ymm, args),
        }
    }

    /// Two roundings to `f16` go straight to memory, with no shuffle to join them.
    fn store_halves(&mut self, pointer: Node, window: Window, value: Node) -> Option<()> {
        let Prim::Shuffle(id) = self.program.prim(value) else { return None };
        let &[low, high] = self.program.operands(value) else { return None };
        let rounding = |node| match self.program.prim(node) {
            Prim::Lanes(LaneOp::ToHalf(rounding), _) if self.can_absorb(node) => Some((node, rounding)),
            _ => None,
        };
        let halves = [rounding(low)?, rounding(high)?];
        let is_whole = usize::from(window.bytes) == SLICE_BYTES && self.program.shuffles[id].joins_halves();
        (is_whole && self.can_absorb(value)).then_some(())?;
        for ((half, rounding), offset) in halves.into_iter().zip([0, 16]) {
            let floats = self.slice(self.program.operands(half)[0]);
            let args = [self.memory(pointer, window.offset + offset), floats, rounding_control(rounding)];
            self.emit(VEX_Vcvtps2ph_xmmm128_ymm_imm8, args);
        }
        Some(())
    }
}
