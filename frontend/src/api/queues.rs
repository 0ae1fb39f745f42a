//! The checks behind the queues and buffers of the prelude.

use vfjit_ir::{Code, Op, QueueRule};

use super::{Call, Expansion, Row};
use crate::eval::Val;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::reg("__lend", "template <TPosition from, TPosition to> void (bool is_lent)", &[], lend).within("AscendC"),
];

/// Refuses to hand out a buffer that is not in UB, or that is in use.
fn lend(call: &mut Call) -> Expansion {
    let is_lent = call.value("is_lent")?;
    let positions = [call.enumerator("from")?, call.enumerator("to")?];
    let what = match positions.iter().find(|name| !name.starts_with("VEC") && **name != "GM") {
        Some(position) => format!("a buffer at {position}"),
        None if is_lent == Val::Known(1) => "holding two tensors of a queue that is bound to one buffer".to_owned(),
        None if is_lent == Val::Known(0) => return Ok(None),
        None => {
            return call.evaluator.access(Op::CheckQueue(QueueRule::NoFreeBuffer), &[is_lent], [None; 2]).map(|_| None);
        }
    };
    Err(call.evaluator.fail_here(Code::Unsupported, format!("{what} is not modelled")))
}
