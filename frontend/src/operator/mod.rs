//! What the vendor's build adds to an operator's kernel: macros for its types, and an instantiation for each tiling key.

mod data_types;
pub(crate) mod definition;
pub(crate) mod keys;
mod layout;

pub use self::data_types::{DataType, Port, format_id, macros_for};
pub(crate) use self::layout::neighbours;
pub use self::layout::{
    LEVELS, dependencies, entries, entries_within, kernel_file, operator_of, plain_name, project_kernel_file,
    tiling_folder,
};
pub use crate::preprocess::{cann_folders, tiling_structs};
