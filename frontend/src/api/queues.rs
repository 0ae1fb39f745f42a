//! The checks behind the queues and buffers of the prelude.

use super::{Call, Expansion, Row};
use crate::eval::Val;
use vfjit_ir::Code;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::reg("__lend", "template <TPosition from, TPosition to> void (bool is_lent)", &[], lend).within("AscendC"),
];

/// Refuses to hand out a buffer that is not in UB, or that is certain to be in use.
fn lend(call: &mut Call) -> Expansion {
    let is_lent = call.value("is_lent")? == Val::Known(1);
    let positions = [call.enumerator("from")?, call.enumerator("to")?];
    let what = match positions.iter().find(|name| !name.starts_with("VEC") && **name != "GM") {
        Some(position) => format!("a buffer at {position}"),
        None if is_lent => "holding two tensors of a queue that is bound to one buffer".to_owned(),
        None => return Ok(None),
    };
    Err(call.evaluator.fail_here(Code::Unsupported, format!("{what} is not modelled")))
}
