//! Which AVX-512 instruction does each lane-wise primitive. An array goes by lane width.

use iced_x86::Code::{self, *};
use vfjit_ir::Element::{self, F32, F64, S8, S16, U8, U16};

use crate::lir::LaneOp::{self, *};

pub const MOVES: [Code; 4] = [
    EVEX_Vmovdqu8_zmm_k1z_zmmm512,
    EVEX_Vmovdqu16_zmm_k1z_zmmm512,
    EVEX_Vmovdqu32_zmm_k1z_zmmm512,
    EVEX_Vmovdqu64_zmm_k1z_zmmm512,
];
pub const BLENDS: [Code; 4] = [
    EVEX_Vpblendmb_zmm_k1z_zmm_zmmm512,
    EVEX_Vpblendmw_zmm_k1z_zmm_zmmm512,
    EVEX_Vpblendmd_zmm_k1z_zmm_zmmm512b32,
    EVEX_Vpblendmq_zmm_k1z_zmm_zmmm512b64,
];
pub const SIGNED_COMPARES: [Code; 4] = [
    EVEX_Vpcmpb_kr_k1_zmm_zmmm512_imm8,
    EVEX_Vpcmpw_kr_k1_zmm_zmmm512_imm8,
    EVEX_Vpcmpd_kr_k1_zmm_zmmm512b32_imm8,
    EVEX_Vpcmpq_kr_k1_zmm_zmmm512b64_imm8,
];
pub const UNSIGNED_COMPARES: [Code; 4] = [
    EVEX_Vpcmpub_kr_k1_zmm_zmmm512_imm8,
    EVEX_Vpcmpuw_kr_k1_zmm_zmmm512_imm8,
    EVEX_Vpcmpud_kr_k1_zmm_zmmm512b32_imm8,
    EVEX_Vpcmpuq_kr_k1_zmm_zmmm512b64_imm8,
];
pub const TESTS_FOR_NONE: [Code; 4] = [
    EVEX_Vptestnmb_kr_k1_zmm_zmmm512,
    EVEX_Vptestnmw_kr_k1_zmm_zmmm512,
    EVEX_Vptestnmd_kr_k1_zmm_zmmm512b32,
    EVEX_Vptestnmq_kr_k1_zmm_zmmm512b64,
];

pub fn lane_op(op: LaneOp, element: Element) -> Code {
    match (op, element) {
        (And, _) => EVEX_Vpandd_zmm_k1z_zmm_zmmm512b32,
        (Or, _) => EVEX_Vpord_zmm_k1z_zmm_zmmm512b32,
        (Xor, _) => EVEX_Vpxord_zmm_k1z_zmm_zmmm512b32,
        (Add, F32) => EVEX_Vaddps_zmm_k1z_zmm_zmmm512b32_er,
        (Add, F64) => EVEX_Vaddpd_zmm_k1z_zmm_zmmm512b64_er,
        (Sub, F32) => EVEX_Vsubps_zmm_k1z_zmm_zmmm512b32_er,
        (Sub, F64) => EVEX_Vsubpd_zmm_k1z_zmm_zmmm512b64_er,
        (Div, F32) => EVEX_Vdivps_zmm_k1z_zmm_zmmm512b32_er,
        (Div, F64) => EVEX_Vdivpd_zmm_k1z_zmm_zmmm512b64_er,
        (Mul, F32) => EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er,
        (Min, F32) => EVEX_Vminps_zmm_k1z_zmm_zmmm512b32_sae,
        (Max, F32) => EVEX_Vmaxps_zmm_k1z_zmm_zmmm512b32_sae,
        (Sqrt, F32) => EVEX_Vsqrtps_zmm_k1z_zmmm512b32_er,
        (Round(_), F32) => EVEX_Vrndscaleps_zmm_k1z_zmmm512b32_imm8_sae,
        (Round(_), F64) => EVEX_Vrndscalepd_zmm_k1z_zmmm512b64_imm8_sae,
        (FromInt | FromIntRounded(_), _) => EVEX_Vcvtdq2ps_zmm_k1z_zmmm512b32_er,
        (ToInt, _) => EVEX_Vcvttps2dq_zmm_k1z_zmmm512b32_sae,
        (ToIntRounded(_), _) => EVEX_Vcvtps2dq_zmm_k1z_zmmm512b32_er,
        (FromHalf, _) => EVEX_Vcvtph2ps_zmm_k1z_ymmm256_sae,
        (FromLong(_), _) => EVEX_Vcvtqq2ps_ymm_k1z_zmmm512b64_er,
        (ToLong(_), _) => EVEX_Vcvtps2qq_zmm_k1z_ymmm256b32_er,
        (ToBf16, _) => EVEX_Vcvtneps2bf16_ymm_k1z_zmmm512b32,
        (Scale, _) => EVEX_Vscalefps_zmm_k1z_zmm_zmmm512b32_er,
        (Exponent, _) => EVEX_Vgetexpps_zmm_k1z_zmmm512b32_sae,
        (Mantissa, _) => EVEX_Vgetmantps_zmm_k1z_zmmm512b32_imm8_sae,
        (ReplaceNan | ReplaceInfinity, _) => EVEX_Vfixupimmps_zmm_k1z_zmm_zmmm512b32_imm8_sae,
        (SignedZeroMin | SignedZeroMax, _) => EVEX_Vrangeps_zmm_k1z_zmm_zmmm512b32_imm8_sae,
        (AddSaturating, S8) => EVEX_Vpaddsb_zmm_k1z_zmm_zmmm512,
        (AddSaturating, U8) => EVEX_Vpaddusb_zmm_k1z_zmm_zmmm512,
        (AddSaturating, S16) => EVEX_Vpaddsw_zmm_k1z_zmm_zmmm512,
        (AddSaturating, U16) => EVEX_Vpaddusw_zmm_k1z_zmm_zmmm512,
        (SubSaturating, S8) => EVEX_Vpsubsb_zmm_k1z_zmm_zmmm512,
        (SubSaturating, U8) => EVEX_Vpsubusb_zmm_k1z_zmm_zmmm512,
        (SubSaturating, S16) => EVEX_Vpsubsw_zmm_k1z_zmm_zmmm512,
        (SubSaturating, U16) => EVEX_Vpsubusw_zmm_k1z_zmm_zmmm512,
        (Narrow, S8) => EVEX_Vpacksswb_zmm_k1z_zmm_zmmm512,
        (Narrow, U8) => EVEX_Vpackuswb_zmm_k1z_zmm_zmmm512,
        (Narrow, S16) => EVEX_Vpackssdw_zmm_k1z_zmm_zmmm512b32,
        _ => on_integers(op, element)[element.width() as usize],
    }
}

fn on_integers(op: LaneOp, element: Element) -> [Code; 4] {
    assert!(element.is_integer(), "there is no {op:?} on {element}");
    match (op, element.is_signed()) {
        (Add, _) => [
            EVEX_Vpaddb_zmm_k1z_zmm_zmmm512,
            EVEX_Vpaddw_zmm_k1z_zmm_zmmm512,
            EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32,
            EVEX_Vpaddq_zmm_k1z_zmm_zmmm512b64,
        ],
        (Sub, _) => [
            EVEX_Vpsubb_zmm_k1z_zmm_zmmm512,
            EVEX_Vpsubw_zmm_k1z_zmm_zmmm512,
            EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32,
            EVEX_Vpsubq_zmm_k1z_zmm_zmmm512b64,
        ],
        (Min, true) => [
            EVEX_Vpminsb_zmm_k1z_zmm_zmmm512,
            EVEX_Vpminsw_zmm_k1z_zmm_zmmm512,
            EVEX_Vpminsd_zmm_k1z_zmm_zmmm512b32,
            EVEX_Vpminsq_zmm_k1z_zmm_zmmm512b64,
        ],
        (Min, false) => [
            EVEX_Vpminub_zmm_k1z_zmm_zmmm512,
            EVEX_Vpminuw_zmm_k1z_zmm_zmmm512,
            EVEX_Vpminud_zmm_k1z_zmm_zmmm512b32,
            EVEX_Vpminuq_zmm_k1z_zmm_zmmm512b64,
        ],
        (Max, true) => [
            EVEX_Vpmaxsb_zmm_k1z_zmm_zmmm512,
            EVEX_Vpmaxsw_zmm_k1z_zmm_zmmm512,
            EVEX_Vpmaxsd_zmm_k1z_zmm_zmmm512b32,
            EVEX_Vpmaxsq_zmm_k1z_zmm_zmmm512b64,
        ],
        (Max, false) => [
            EVEX_Vpmaxub_zmm_k1z_zmm_zmmm512,
            EVEX_Vpmaxuw_zmm_k1z_zmm_zmmm512,
            EVEX_Vpmaxud_zmm_k1z_zmm_zmmm512b32,
            EVEX_Vpmaxuq_zmm_k1z_zmm_zmmm512b64,
        ],
        (Mul, _) => [
            INVALID,
            EVEX_Vpmullw_zmm_k1z_zmm_zmmm512,
            EVEX_Vpmulld_zmm_k1z_zmm_zmmm512b32,
            EVEX_Vpmullq_zmm_k1z_zmm_zmmm512b64,
        ],
        (Shl, _) => [
            INVALID,
            EVEX_Vpsllvw_zmm_k1z_zmm_zmmm512,
            EVEX_Vpsllvd_zmm_k1z_zmm_zmmm512b32,
            EVEX_Vpsllvq_zmm_k1z_zmm_zmmm512b64,
        ],
        (Shr, true) => [
            INVALID,
            EVEX_Vpsravw_zmm_k1z_zmm_zmmm512,
            EVEX_Vpsravd_zmm_k1z_zmm_zmmm512b32,
            EVEX_Vpsravq_zmm_k1z_zmm_zmmm512b64,
        ],
        (Shr, false) => [
            INVALID,
            EVEX_Vpsrlvw_zmm_k1z_zmm_zmmm512,
            EVEX_Vpsrlvd_zmm_k1z_zmm_zmmm512b32,
            EVEX_Vpsrlvq_zmm_k1z_zmm_zmmm512b64,
        ],
        (ShlBy(_), _) => [
            INVALID,
            EVEX_Vpsllw_zmm_k1z_zmmm512_imm8,
            EVEX_Vpslld_zmm_k1z_zmmm512b32_imm8,
            EVEX_Vpsllq_zmm_k1z_zmmm512b64_imm8,
        ],
        (ShrBy(_), true) => [
            INVALID,
            EVEX_Vpsraw_zmm_k1z_zmmm512_imm8,
            EVEX_Vpsrad_zmm_k1z_zmmm512b32_imm8,
            EVEX_Vpsraq_zmm_k1z_zmmm512b64_imm8,
        ],
        (ShrBy(_), false) => [
            INVALID,
            EVEX_Vpsrlw_zmm_k1z_zmmm512_imm8,
            EVEX_Vpsrld_zmm_k1z_zmmm512b32_imm8,
            EVEX_Vpsrlq_zmm_k1z_zmmm512b64_imm8,
        ],
        (Abs, _) => [
            EVEX_Vpabsb_zmm_k1z_zmmm512,
            EVEX_Vpabsw_zmm_k1z_zmmm512,
            EVEX_Vpabsd_zmm_k1z_zmmm512b32,
            EVEX_Vpabsq_zmm_k1z_zmmm512b64,
        ],
        _ => unreachable!("there is no {op:?} on {element}"),
    }
}
