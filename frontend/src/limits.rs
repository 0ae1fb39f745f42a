//! The limits on input. Each is far above what real source needs, and passing one is `error[limit]`.

/// Includes inside includes.
pub const INCLUDE_DEPTH: usize = 100;
/// Includes that are read in all.
pub const INCLUDES: usize = 20_000;
/// Tokens that the preprocessor reads or makes.
pub const TOKENS: usize = 8_000_000;
/// Parameters of one macro.
pub const MACRO_PARAMS: usize = 1024;
/// Macro calls inside arguments, operators in an `#if`, and namespaces.
pub const TEXT_NESTING: usize = 200;
/// Expressions, statements, types, instantiations and calls inside one another, all counted together.
pub const NESTING: usize = 10_000;
/// Calls inside calls.
pub const CALL_DEPTH: usize = 1024;
/// Statements and operands that are evaluated for one kernel, those of constant evaluation included.
pub const STEPS: usize = 4_000_000;
/// `atvoss` plans the buffers of a graph by template metaprograms, which for a large one take many more.
pub const STEPS_WITH_OPBASE: usize = 100_000_000;
/// The size of one variable.
pub const OBJECT_BYTES: usize = 16 << 20;
/// Evaluations of one kernel, each after the last has found more objects that need an address.
pub const PASSES: usize = 64;
/// IR ops that inlined vector functions may take. A kernel that passes this makes calls, and is no error.
pub const INLINE_BUDGET: usize = 2_000;
/// IR values in one kernel.
pub const VALUES: usize = 500_000;
