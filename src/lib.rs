//! vfjit runs Ascend C vector functions on the host, from unmodified source and with no SDK.
//!
//! A [`Compiler`] turns source into a [`Kernel`]. [Binding](Kernel::bind) [`Arguments`] to it gives a [`Call`], which
//! holds their memory and can run any number of times.
//!
//! ```
//! use vfjit::{Arguments, Array, Compiler};
//!
//! let source = "
//!     using namespace AscendC::Reg;
//!     __simd_vf__ void Fill(__ubuf__ float* dst, __ubuf__ float* src, uint32_t count) {
//!         RegTensor<float> value;
//!         MaskReg mask = UpdateMask<float>(count);
//!         LoadAlign<float, LoadDist::DIST_BRC_B32>(value, src);
//!         StoreAlign(dst, value, mask);
//!     }";
//! let kernel = Compiler::new().compile_text("fill.asc", source, "Fill")?;
//! let arguments = Arguments::new().with("dst", Array::of(&[0f32; 4])).with("src", Array::of(&[2.5f32]));
//! let mut call = kernel.bind(arguments.with("count", 3))?;
//! call.run()?;
//! assert_eq!(call.array("dst")?.to_vec::<f32>()?, [2.5, 2.5, 2.5, 0.0]);
//! # Ok::<(), vfjit::Error>(())
//! ```
//!
//! A kernel can also be written with [`ir::Builder`], and compiled by [`Kernel::new`].
#![deny(unsafe_code)]

pub mod check;
#[doc(hidden)]
#[allow(rustdoc::invalid_html_tags, reason = "its comments are the text of `--help`")]
pub mod cli;
pub mod fuzz;
pub mod operator;
mod random;
mod runtime;
pub mod trace;

pub use runtime::{
    Argument, Arguments, Array, Buffer, Call, Checks, Compiler, DEFAULT_MAX_STEPS, Dtype, Engine, Kernel, Loan,
    MAX_BLOCKS, MAX_GM_BYTES, MAX_WAITING_BLOCKS, Native, Pattern, Stop, Tolerance, cores, read_text_file,
};
#[doc(hidden)] // For the Python package.
pub use runtime::{on_threads, overlap};
pub use vfjit_ir as ir;
pub use vfjit_ir::{Code, Element, Error, Place};
