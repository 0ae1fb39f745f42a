//! What the vendor's build adds to an operator's kernel: macros for its types, and an instantiation for each tiling key.

mod data_types;
pub(crate) mod definition;
pub(crate) mod keys;
mod layout;

pub use self::data_types::{DataType, Port, macros_for};
pub(crate) use self::layout::{LEVELS, entries, neighbours};
pub use self::layout::{dependencies, kernel_file, operator_of};
