//! The 256-bit target: 32-byte slices in x86-64-v3. A predicate is a slice with all bits of each true lane set.

mod codes;
mod lanes;
mod predicates;
mod shuffle;
mod vector;

use iced_x86::Code::*;
use iced_x86::Register::YMM0;
use regalloc2::VReg;
use vfjit_ir::{Element, Rounding, Width};

use super::Isa;
use super::machine::{Flags, Machine};
use super::select::Selector;
use crate::lir::{LaneOp, Node, Prim, Traits, Tuning};

const SLICE_BYTES: usize = 32;

pub struct Avx2;

fn has(prim: Prim) -> bool {
    use LaneOp::*;
    match prim {
        Prim::Lanes(Shl | Shr, element) => element.width() >= Width::B32 && element != Element::S64,
        Prim::Lanes(ToIntRounded(Rounding::Even) | Narrow | FromHalf | ToHalf(_) | AndNot | ReplaceNan, _) => true,
        Prim::Lanes(Extend(from), to) => codes::sign_extension(from, to.width()).is_some(),
        Prim::Permute(lane) => matches!(lane, Width::B8 | Width::B32),
        Prim::Compare(..) | Prim::ReplaceRareNan | Prim::ExtractBits(_) | Prim::DepositBits(_) => true,
        _ => !prim.is_optional(),
    }
}

/// Before Zen 3, AMD's `pext` and `pdep` take a step for each bit.
fn moves_bits_slowly() -> bool {
    #[cfg(target_arch = "x86_64")]
    {
        // A hypervisor may take many microseconds to answer.
        static IS_SLOW: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
            const ZEN_3: u32 = 0x19;
            let signature = std::arch::x86_64::__cpuid(1).eax;
            // Only AMD's families of this age extend the base family 15.
            signature >> 8 & 0xF == 0xF && 0xF + (signature >> 20 & 0xFF) < ZEN_3
        });
        *IS_SLOW
    }
    #[cfg(not(target_arch = "x86_64"))]
    false
}

impl Isa for Avx2 {
    const MACHINE: Machine = Machine {
        slice_bytes: SLICE_BYTES,
        slices: 16,
        has_mask_registers: false,
        whole: YMM0,
        load: VEX_Vmovdqa_ymm_ymmm256,
        store: VEX_Vmovdqa_ymmm256_ymm,
        load_constant: VEX_Vmovdqu_ymm_ymmm256,
        first_word: VEX_Vmovq_rm64_xmm,
    };

    fn missing_feature() -> Option<&'static str> {
        first_missing!("avx2" "fma" "f16c" "bmi2" "popcnt")
    }

    fn traits() -> Traits {
        Traits {
            slice_bytes: SLICE_BYTES,
            has: match moves_bits_slowly() {
                true => |prim| has(prim) && !matches!(prim, Prim::ExtractBits(_) | Prim::DepositBits(_)),
                false => has,
            },
            has_shuffle: Some(|shuffle, sources| shuffle::Form::of(shuffle, sources).is_some()),
            tuning: Tuning {
                reorders_accesses: true,
                stages_stores: false,
                shares_loads: false,
                copies_freely: true,
                // The rare code would keep an op's operands alive, and those alone fill the registers.
                watches_for_nans: false,
                selects_freely: false,
                chains_in_flight: 4,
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
        selector.mask_bits(predicate, lane, result);
    }

    fn test_lanes(selector: &mut Selector<Self>, predicate: Node) -> Flags {
        selector.test_lanes(predicate)
    }
}
