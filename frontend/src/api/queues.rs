//! The checks behind the queues and buffers of the prelude.

use vfjit_ir::{Attribute, Code, Op, QueueRule};

use super::{Call, Expansion, Row};
use crate::cxx::{Result, Val};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::hidden("__lend", "template <TPosition from, TPosition to> void (bool is_lent)", lend),
    Row::hidden("__declare", "void (TPosition position, int64_t address, int64_t bytes)", declare),
    Row::hidden("__declare_reserved", "void (int64_t address, int64_t bytes)", |call| add(call, Op::DeclareAnywhere)),
    Row::hidden("__has_ub_inputs", "bool ()", |call| answer(call.machine.has_ub_inputs())),
    Row::hidden("__stack_input", "template <class T> T ()", |call| call.machine.stack_input(call.ty("T"))),
    Row::hidden("__has_reserved_ub", "bool ()", |call| answer(!call.machine.unit().no_reserved_ub)),
    Row::hidden("__has_shapes", "bool ()", |call| answer(call.machine.unit().has_shapes)),
    Row::hidden("__has_tags", "bool ()", |call| answer(call.machine.unit().has_tags)),
    Row::hidden("__check", "void (__Rule rule, bool is_broken)", check),
    Row::hidden("__check_depth", "template <int32_t depth> void ()", check_depth),
];

/// How many indices of six bits a queue's one scalar holds.
const DEPTH: i64 = 10;

fn answer(holds: bool) -> Expansion {
    Ok(Some(Val::Known(holds.into())))
}

fn refuse(call: &Call, what: &str) -> Expansion {
    Err(call.machine.fail_here(Code::Unsupported, format!("{what} is not modelled")))
}

/// Refuses a position that is not in UB. One end of a queue may be GM.
fn require_ub(call: &Call, name: &str) -> Result<()> {
    match call.enumerator(name)? {
        position if position.starts_with("VEC") || position == "GM" && name != "position" => Ok(()),
        position => refuse(call, &format!("a buffer of the cube unit, at {position},")).map(drop),
    }
}

/// Refuses to hand out a buffer that is not in UB, or that is in use.
fn lend(call: &mut Call) -> Expansion {
    ["from", "to"].into_iter().try_for_each(|name| require_ub(call, name))?;
    match call.value("is_lent")? {
        Val::Known(1) => refuse(call, "holding two tensors of a queue that is bound to one buffer"),
        is_lent => fault_if(call, QueueRule::NoFreeBuffer, is_lent),
    }
}

fn declare(call: &mut Call) -> Expansion {
    require_ub(call, "position")?;
    add(call, if call.machine.unit().no_reserved_ub { Op::DeclareAnywhere } else { Op::Declare })
}

/// Makes some bytes of UB a buffer.
fn add(call: &mut Call, op: Op) -> Expansion {
    if call.machine.has_ub_inputs() {
        return refuse(call, "allocating UB in a function that also takes buffers in UB as inputs");
    }
    let operands = [call.value("address")?, call.value("bytes")?];
    call.machine.access(op, &operands, [None; 2]).map(|_| None)
}

fn check(call: &mut Call) -> Expansion {
    // The prelude spells a rule as the IR does.
    let name = call.enumerator("rule")?;
    let rule = QueueRule::from_name(name).ok_or_else(|| call.invalid(format!("has no rule `{name}`")))?;
    let is_broken = call.value("is_broken")?;
    fault_if(call, rule, is_broken)
}

pub fn fault_if(call: &mut Call, rule: QueueRule, is_broken: Val) -> Expansion {
    if is_broken != Val::Known(0) {
        call.machine.access(Op::CheckQueue(rule), &[is_broken], [None; 2])?;
    }
    Ok(None)
}

fn check_depth(call: &mut Call) -> Expansion {
    match call.value("depth")? {
        Val::Known(0..=DEPTH) => Ok(None),
        _ => refuse(call, &format!("a queue deeper than {DEPTH}")),
    }
}
