//! The 512-bit target: 64-byte slices in AVX-512, with predicates in mask registers.

mod codes;
mod lanes;
mod shuffle;
mod vector;

use iced_x86::Code::*;
use iced_x86::Register::ZMM0;
use regalloc2::VReg;
use vfjit_ir::{Mask, Width};

use super::Isa;
use super::machine::{Flags, Machine, SCALAR};
use super::select::Selector;
use crate::lir::{LaneOp, Node, Prim, Traits, Tuning};

pub struct Avx512;

/// It does as well without these.
fn has(prim: Prim) -> bool {
    !matches!(prim, Prim::ReplaceRareNan | Prim::Permute(_) | Prim::Lanes(LaneOp::AndNot | LaneOp::Extend(_), _))
}

impl Isa for Avx512 {
    const MACHINE: Machine = Machine {
        slice_bytes: 64,
        slices: 32,
        has_mask_registers: true,
        whole: ZMM0,
        load: EVEX_Vmovdqa64_zmm_k1z_zmmm512,
        store: EVEX_Vmovdqa64_zmmm512_k1z_zmm,
        load_constant: EVEX_Vmovdqu64_zmm_k1z_zmmm512,
        first_word: EVEX_Vmovq_rm64_xmm,
    };

    fn missing_feature() -> Option<&'static str> {
        first_missing!("avx512f" "avx512bw" "avx512dq" "avx512vl" "avx512vbmi" "avx512vbmi2" "bmi2" "popcnt")
    }

    fn traits() -> Traits {
        Traits {
            slice_bytes: Self::MACHINE.slice_bytes,
            has: match first_missing!("avx512bf16") {
                None => has,
                Some(_) => |prim| has(prim) && !matches!(prim, Prim::Lanes(LaneOp::ToBf16, _)),
            },
            has_shuffle: None,
            tuning: Tuning {
                reorders_accesses: false,
                stages_stores: false,
                shares_loads: false,
                copies_freely: true,
                watches_for_nans: true,
                selects_freely: true,
                chains_in_flight: 1,
            },
        }
    }

    fn vector(selector: &mut Selector<Self>, node: Node, result: VReg) {
        selector.vector(node, result);
    }

    fn store_slice(selector: &mut Selector<Self>, prim: Prim, operands: &[Node]) {
        selector.store_slice(prim, operands);
    }

    fn lane_bits(selector: &mut Selector<Self>, predicate: Node, lane: Width, result: VReg) {
        selector.lane_bits(predicate, lane, result);
    }

    fn mask_bits(selector: &mut Selector<Self>, predicate: Node, lane: Width, result: VReg) {
        if lane == Width::B8 {
            return selector.lane_bits(predicate, lane, result);
        }
        let dense = selector.temporary(SCALAR);
        selector.lane_bits(predicate, lane, dense);
        selector.move_bits(VEX_Pdep_r64_r64_rm64, dense, Mask::lane_bits(lane), result);
    }

    fn test_lanes(selector: &mut Selector<Self>, predicate: Node) -> Flags {
        selector.test_lanes(predicate)
    }
}
