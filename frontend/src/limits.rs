//! The limits on input. Each is far above what real source needs, and passing one is `error[limit]`.

/// Bytes in one source file.
pub const FILE_BYTES: usize = 32 << 20;
/// Includes inside includes.
pub const INCLUDE_DEPTH: usize = 100;
/// Includes that are read in all.
pub const INCLUDES: usize = 20_000;
/// Tokens that the preprocessor reads or makes.
pub const TOKENS: usize = 8_000_000;
/// Macro calls inside arguments, operators in an `#if`, and namespaces.
pub const TEXT_NESTING: usize = 200;
/// Expressions, statements, types, instantiations and calls inside one another, all counted together.
pub const NESTING: usize = 2_000;
/// Calls inside calls.
pub const CALL_DEPTH: usize = 256;
/// Statements and operands that are evaluated for one kernel, those of constant evaluation included.
pub const STEPS: usize = 4_000_000;
/// Variables, fields and array elements that are made for one kernel.
pub const OBJECTS: usize = 1_000_000;
/// IR values in one kernel.
pub const VALUES: usize = 500_000;

/// Runs one level of a recursion that is `depth` deep, on a new piece of stack if this one is running out.
pub fn with_stack<T>(depth: usize, run: impl FnOnce() -> T) -> T {
    // Finding the end of the main thread's stack takes longer than compiling a small kernel.
    if depth < 24 { run() } else { stacker::maybe_grow(256 << 10, 4 << 20, run) }
}
