//! The SSA IR of vfjit: its types, op table, builder, verifier, text form and interpreter.
//!
//! A value is a 64-bit scalar, a 256-byte vector or a 256-bit mask. Control flow is structured. The interpreter
//! defines what every op means, and the JIT is tested against it.
#![forbid(unsafe_code)]

#[macro_use]
mod attribute;

mod approximation;
mod builder;
mod call;
mod compute;
mod conversion;
mod element;
mod error;
mod fault;
mod float;
mod footprint;
mod function;
mod global;
mod host;
mod interpreter;
mod layout;
mod local;
mod mask;
mod modes;
mod op;
pub mod sanitize;
mod saved;
mod scalar;
mod stack;
mod text;
mod ub;
mod verify;

pub use approximation::{Factors, Steps, exp, exp_flushing, factor_by_bits, ln, scale_from_by_select};
pub use attribute::Attribute;
pub use builder::{Builder, Variable};
pub use call::{CallSite, Callee, Inlined, InlinedCall, InlinedCalls, MAX_CALL_DEPTH, MAX_CALL_VALUES};
pub use compute::{BinaryOp, CastPair, Group, Overflow, Reduction, Relation, Rounding, Tally, UnaryOp};
pub use conversion::{Conversion, filled};
pub use element::{Element, Half, Width};
pub use error::{Code, Error, Place};
pub use fault::{Breach, Fault, FaultKind, MESSAGE_VALUES, Violation};
pub use float::Format;
pub use footprint::{Piece, Reach};
pub use function::{
    Construct, End, File, Function, Inst, Kind, Label, MAX_NESTING, Param, ParamKind, Position, Region, Register,
    SourceFile, Space, Type, Value, ValueData, Values,
};
pub use global::{Global, global_address, is_in_system_workspace, split_global};
pub use host::{AtomicOp, FLAGS, Filler, Host, LoneBlock, NoHost, PrintStyle, QueueRule};
pub use interpreter::{
    Executed, Interpreter, Maker, Operands, Results, Watched, evaluate, interpret, perform, rehearse,
};
pub use layout::{Field, Layout};
pub use local::{LOCAL_BYTES, Local};
pub use mask::{Mask, MaskOp};
pub use modes::{Access, LoadMode, MaskLoadMode, MaskStoreMode, StoreMode, StreamUnit, Traffic};
pub use op::{Op, Role};
pub use sanitize::Landmark;
pub use saved::{MAX_TEXT_BYTES, decode_text, plain_text, read_text};
pub use scalar::{DivideOp, FloatOp, IntOp};
pub use stack::with_stack;
pub use text::parse;
pub use ub::Ub;
pub use verify::verify;

/// The contents of a vector register.
pub type Vector = [u8; VECTOR_BYTES];

/// The size of a vector register.
pub const VECTOR_BYTES: usize = 256;
/// The size of a data block, which is also the alignment of most accesses.
pub const BLOCK_BYTES: usize = 32;
/// The size of the Unified Buffer.
pub const UB_BYTES: usize = 256 << 10;
/// How much of UB a kernel may allocate for itself.
pub const ALLOCATABLE_BYTES: usize = 248 << 10;
/// Every byte of an unset register and of unwritten UB, so that a kernel that counts on zeros fails.
pub const UNSET_BYTE: u8 = 0xCD;

/// Makes a property test repeatable.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
