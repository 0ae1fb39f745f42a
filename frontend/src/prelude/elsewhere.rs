//! The names and headers of the vendor's that the prelude lacks on purpose, and what to tell a user who needs one.

/// A part of Ascend C.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Elsewhere {
    HighLevelApi,
    Opbase,
    Cube,
    Simt,
    CApi,
}

/// The public names of the high-level API. Those of its types are one of these with a suffix.
const HIGH_LEVEL: &str = "Acos Acosh AdjustSoftMaxRes AntiQuant AntiQuantize Arange ArithProgression AscendAntiQuant \
    AscendDeQuant AscendDequant AscendQuant Asin Asinh Atan Atanh BatchNorm BitwiseAnd BitwiseNot BitwiseOr BitwiseXor \
    BroadCast Broadcast Clamp ClampMax ClampMin ConfusionTranspose Cos Cosh CumSum DeepNorm Dequant Dequantize Digamma \
    DropOut Erf Erfc FasterGelu FasterGeluV2 Floor Fma Fmod Frac GeGLU Gelu GetBroadcastTilingInfo GroupNorm Hypot \
    IsFinite IsInf IsNan LayerNorm LayerNormGrad LayerNormGradBeta LayerNormSeparate Lgamma Log Log10 Log2 LogSoftMax \
    LogicalAnd LogicalAnds LogicalNot LogicalOr LogicalOrs LogicalXor Mean Normalize Pad Pattern Philox PhiloxRandom \
    Power Quantize ReGlu ReduceAll ReduceAny ReduceMean ReduceProd ReduceXorSum Rint RmsNorm Round SelectWithBytesMask \
    Sigmoid Sign Silu SimpleSoftMax Sin SinCos Sinh SoftMax Softmax SoftmaxFlash SoftmaxFlashV2 SoftmaxFlashV3 \
    SoftmaxGrad SoftmaxGradFront Sort Sum SwiGLU Swish Tan Tanh TopK Topk TransData Trunc UnPad WelfordFinalize \
    WelfordUpdate Where Xor";
const SUFFIXES: &str =
    " Algo Algorithm Config Counter Info Key Mode Order Para Param Params Policy ShapeInfo Tiling Type";
/// The names of the basic API that it adds forms to.
const OVERLOADED: &str = "Axpy Ceil Exp Fill ReduceMax ReduceMin ReduceSum Select Sort Transpose Xor";

/// How the names of the cube unit start.
const CUBE: &str = "Matmul matmul MatMul Mmad LoadData LoadImageToLocal LoadUnzipIndex Load2D Load3D Fixpipe \
    SetFixPipe SetFixpipe SetFmatrix SetLoadData SetHF32 SetMMColumnMajor SetMMRowMajor SetMMLayoutTransform \
    InitConstValue Gemm Conv2D Conv2d Conv3D Conv3d ConvApi ConvBackpropApi ConvCommonApi \
    CubeResGroupHandle TCubeTiling REGIST_MATMUL_OBJ KfcWorkspace Aipp SetAippFunctions CO2Layout CFG_MDL CFG_NORM GetMDLConfig GetNormalConfig GetMMConfig \
    GetBasicConfig GetIBShareNormConfig GetSpecialMDLConfig GetMatmulApiTiling \
    TSCM __cbuf__ __ca__ __cb__ __cc__";
const SIMT: &str = "Simt __simt_vf__ __simt_callee__ __maxnreg__ threadIdx blockIdx \
    blockDim gridDim warpSize dim3 Dim3 cce cooperative_groups asc_activemask asc_all asc_any asc_ballot asc_ldca \
    asc_ldcg asc_stcg asc_stwt";
const SIMT_STARTS: &str = "asc_atomic_ asc_shfl asc_syncthreads asc_threadfence";
const C_API: &str = "asc_ vector_float vector_half vector_bfloat vector_int vector_uint vector_fp vector_hifloat \
    vector_load_unalign vector_store_unalign";

fn has(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

impl Elsewhere {
    /// Where a name that is not declared belongs.
    pub fn of(name: &str) -> Option<Elsewhere> {
        let starts = |list: &str| list.split(' ').any(|start| name.starts_with(start));
        let mut stems = SUFFIXES.split(' ').filter_map(|suffix| name.strip_suffix(suffix));
        match () {
            _ if starts(CUBE) => Some(Elsewhere::Cube),
            _ if has(SIMT, name) || starts(SIMT_STARTS) => Some(Elsewhere::Simt),
            _ if starts(C_API) => Some(Elsewhere::CApi),
            _ => stems.any(|stem| has(HIGH_LEVEL, stem)).then_some(Elsewhere::HighLevelApi),
        }
    }

    /// Whether the high-level API has more forms of a built-in function.
    pub fn overloads(name: &str) -> bool {
        has(OVERLOADED, name)
    }

    /// Whether a header, written with its quotes, is one of opbase's that the prelude does not stand for.
    pub fn is_of_opbase(include: &str) -> bool {
        let path = include.trim_matches(['<', '>', '"']).trim_start_matches("op_common/");
        path.starts_with("atvoss/") || path == "op_kernel/load_store_utils.h"
    }

    /// Follows a name in a message.
    pub fn describe(self) -> &'static str {
        match self {
            Elsewhere::HighLevelApi => "is in the vendor's high-level API, which is not built in",
            Elsewhere::Opbase => "is in the vendor's library opbase, which is not built in",
            Elsewhere::Cube => "is for the cube unit, which is not modelled",
            Elsewhere::Simt => "is for SIMT, which is not modelled",
            Elsewhere::CApi => "is in the C API, which is not modelled",
        }
    }

    /// How to get it.
    pub fn advice(self) -> Option<String> {
        let checkout = match self {
            Elsewhere::HighLevelApi => "asc-devkit",
            Elsewhere::Opbase => "opbase",
            _ => return None,
        };
        Some(format!("give a CANN toolkit or a checkout of {checkout} as `--cann PATH`, `cann=` or $ASCEND_HOME_PATH"))
    }
}
