//! The meaning of C++17, in two stages that call each other.
//!
//! [`sema`] parses and analyses what a kernel reaches, once for each instance of a function, into a typed [`tree`] in
//! which every overload is chosen and every conversion written out. [`eval`] walks that tree: what is constant it
//! computes, and the rest becomes IR. The first stage asks the second for constants, and the second asks the first
//! for bodies.
//!
//! Neither stage knows the vendor's API. Its calls are declarations like any other, and are expanded through the
//! methods of [`Machine`] that are public.

mod eval;
mod failure;
mod kernel;
mod probe;
mod sema;
mod tree;
mod types;
mod value;

pub use self::eval::{Argument, Machine, Operand};
pub use self::failure::{Cause, Failure, Result};
pub use self::kernel::compile;
pub use self::probe::{Attempt, Domain, attempt, domain, names_type};
pub use self::types::{Ty, complex_part};
pub use self::value::Val;
