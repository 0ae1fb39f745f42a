//! The text form, `.vir`. A [`Function`](crate::Function) prints with `Display`, and [`parse`] reads it back.
//!
//! The form keeps everything but the text of source files and the numbers of values and labels. It grows only by new
//! words (ops, attributes, kinds of parameter), so a later version reads every earlier file.

mod cursor;
mod parse;
mod print;

pub use self::parse::parse;

/// The version that is written, and the newest that is read.
const VERSION: u32 = 1;
