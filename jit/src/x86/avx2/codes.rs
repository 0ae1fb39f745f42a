//! Which AVX2 instruction does each lane-wise primitive. An array goes by lane width.

use iced_x86::Code::{self, *};
use vfjit_ir::Element::{self, F32, F64, S8, S16, U8, U16};
use vfjit_ir::Width;

use crate::lir::LaneOp::{self, *};

pub const EQUAL: [Code; 4] = [
    VEX_Vpcmpeqb_ymm_ymm_ymmm256,
    VEX_Vpcmpeqw_ymm_ymm_ymmm256,
    VEX_Vpcmpeqd_ymm_ymm_ymmm256,
    VEX_Vpcmpeqq_ymm_ymm_ymmm256,
];
pub const GREATER: [Code; 4] = [
    VEX_Vpcmpgtb_ymm_ymm_ymmm256,
    VEX_Vpcmpgtw_ymm_ymm_ymmm256,
    VEX_Vpcmpgtd_ymm_ymm_ymmm256,
    VEX_Vpcmpgtq_ymm_ymm_ymmm256,
];
pub const BROADCASTS: [Code; 4] =
    [VEX_Vpbroadcastb_ymm_xmmm8, VEX_Vpbroadcastw_ymm_xmmm16, VEX_Vpbroadcastd_ymm_xmmm32, VEX_Vpbroadcastq_ymm_xmmm64];
/// Of the low lanes of each half, and of the high ones.
pub const UNPACKS: [[Code; 4]; 2] = [
    [
        VEX_Vpunpcklbw_ymm_ymm_ymmm256,
        VEX_Vpunpcklwd_ymm_ymm_ymmm256,
        VEX_Vpunpckldq_ymm_ymm_ymmm256,
        VEX_Vpunpcklqdq_ymm_ymm_ymmm256,
    ],
    [
        VEX_Vpunpckhbw_ymm_ymm_ymmm256,
        VEX_Vpunpckhwd_ymm_ymm_ymmm256,
        VEX_Vpunpckhdq_ymm_ymm_ymmm256,
        VEX_Vpunpckhqdq_ymm_ymm_ymmm256,
    ],
];

pub fn sign_extension(from: Width, to: Width) -> Option<Code> {
    match (from, to) {
        (Width::B8, Width::B16) => Some(VEX_Vpmovsxbw_ymm_xmmm128),
        (Width::B8, Width::B32) => Some(VEX_Vpmovsxbd_ymm_xmmm64),
        (Width::B16, Width::B32) => Some(VEX_Vpmovsxwd_ymm_xmmm128),
        (Width::B32, Width::B64) => Some(VEX_Vpmovsxdq_ymm_xmmm128),
        _ => None,
    }
}

/// `INVALID` if it takes several instructions.
pub fn lane_op(op: LaneOp, element: Element) -> Code {
    match (op, element) {
        (And, _) => VEX_Vpand_ymm_ymm_ymmm256,
        (Or, _) => VEX_Vpor_ymm_ymm_ymmm256,
        (Xor, _) => VEX_Vpxor_ymm_ymm_ymmm256,
        (Add, F32) => VEX_Vaddps_ymm_ymm_ymmm256,
        (Add, F64) => VEX_Vaddpd_ymm_ymm_ymmm256,
        (Sub, F32) => VEX_Vsubps_ymm_ymm_ymmm256,
        (Sub, F64) => VEX_Vsubpd_ymm_ymm_ymmm256,
        (Div, F32) => VEX_Vdivps_ymm_ymm_ymmm256,
        (Div, F64) => VEX_Vdivpd_ymm_ymm_ymmm256,
        (Mul, F32) => VEX_Vmulps_ymm_ymm_ymmm256,
        (Min, F32) => VEX_Vminps_ymm_ymm_ymmm256,
        (Max, F32) => VEX_Vmaxps_ymm_ymm_ymmm256,
        (Sqrt, F32) => VEX_Vsqrtps_ymm_ymmm256,
        (Round(_), F32) => VEX_Vroundps_ymm_ymmm256_imm8,
        (Round(_), F64) => VEX_Vroundpd_ymm_ymmm256_imm8,
        (FromInt, _) => VEX_Vcvtdq2ps_ymm_ymmm256,
        (ToInt, _) => VEX_Vcvttps2dq_ymm_ymmm256,
        (ToIntRounded(_), _) => VEX_Vcvtps2dq_ymm_ymmm256,
        (AddSaturating, S8) => VEX_Vpaddsb_ymm_ymm_ymmm256,
        (AddSaturating, U8) => VEX_Vpaddusb_ymm_ymm_ymmm256,
        (AddSaturating, S16) => VEX_Vpaddsw_ymm_ymm_ymmm256,
        (AddSaturating, U16) => VEX_Vpaddusw_ymm_ymm_ymmm256,
        (SubSaturating, S8) => VEX_Vpsubsb_ymm_ymm_ymmm256,
        (SubSaturating, U8) => VEX_Vpsubusb_ymm_ymm_ymmm256,
        (SubSaturating, S16) => VEX_Vpsubsw_ymm_ymm_ymmm256,
        (SubSaturating, U16) => VEX_Vpsubusw_ymm_ymm_ymmm256,
        (Narrow, S8) => VEX_Vpacksswb_ymm_ymm_ymmm256,
        (Narrow, U8) => VEX_Vpackuswb_ymm_ymm_ymmm256,
        (Narrow, U16) => VEX_Vpackusdw_ymm_ymm_ymmm256,
        (Narrow, S16) => VEX_Vpackssdw_ymm_ymm_ymmm256,
        _ => on_integers(op, element)[element.width() as usize],
    }
}

fn on_integers(op: LaneOp, element: Element) -> [Code; 4] {
    assert!(element.is_integer(), "there is no {op:?} on {element}");
    match (op, element.is_signed()) {
        (Add, _) => [
            VEX_Vpaddb_ymm_ymm_ymmm256,
            VEX_Vpaddw_ymm_ymm_ymmm256,
            VEX_Vpaddd_ymm_ymm_ymmm256,
            VEX_Vpaddq_ymm_ymm_ymmm256,
        ],
        (Sub, _) => [
            VEX_Vpsubb_ymm_ymm_ymmm256,
            VEX_Vpsubw_ymm_ymm_ymmm256,
            VEX_Vpsubd_ymm_ymm_ymmm256,
            VEX_Vpsubq_ymm_ymm_ymmm256,
        ],
        (Min, true) => [VEX_Vpminsb_ymm_ymm_ymmm256, VEX_Vpminsw_ymm_ymm_ymmm256, VEX_Vpminsd_ymm_ymm_ymmm256, INVALID],
        (Min, false) => {
            [VEX_Vpminub_ymm_ymm_ymmm256, VEX_Vpminuw_ymm_ymm_ymmm256, VEX_Vpminud_ymm_ymm_ymmm256, INVALID]
        }
        (Max, true) => [VEX_Vpmaxsb_ymm_ymm_ymmm256, VEX_Vpmaxsw_ymm_ymm_ymmm256, VEX_Vpmaxsd_ymm_ymm_ymmm256, INVALID],
        (Max, false) => {
            [VEX_Vpmaxub_ymm_ymm_ymmm256, VEX_Vpmaxuw_ymm_ymm_ymmm256, VEX_Vpmaxud_ymm_ymm_ymmm256, INVALID]
        }
        (Mul, _) => [INVALID, VEX_Vpmullw_ymm_ymm_ymmm256, VEX_Vpmulld_ymm_ymm_ymmm256, INVALID],
        (Shl, _) => [INVALID, INVALID, VEX_Vpsllvd_ymm_ymm_ymmm256, VEX_Vpsllvq_ymm_ymm_ymmm256],
        (Shr, true) => [INVALID, INVALID, VEX_Vpsravd_ymm_ymm_ymmm256, INVALID],
        (Shr, false) => [INVALID, INVALID, VEX_Vpsrlvd_ymm_ymm_ymmm256, VEX_Vpsrlvq_ymm_ymm_ymmm256],
        (ShlBy(_), _) => [INVALID, VEX_Vpsllw_ymm_ymm_imm8, VEX_Vpslld_ymm_ymm_imm8, VEX_Vpsllq_ymm_ymm_imm8],
        (ShrBy(_), true) => [INVALID, VEX_Vpsraw_ymm_ymm_imm8, VEX_Vpsrad_ymm_ymm_imm8, INVALID],
        (ShrBy(_), false) => [INVALID, VEX_Vpsrlw_ymm_ymm_imm8, VEX_Vpsrld_ymm_ymm_imm8, VEX_Vpsrlq_ymm_ymm_imm8],
        (Abs, _) => [VEX_Vpabsb_ymm_ymmm256, VEX_Vpabsw_ymm_ymmm256, VEX_Vpabsd_ymm_ymmm256, INVALID],
        _ => unreachable!("there is no {op:?} on {element}"),
    }
}
