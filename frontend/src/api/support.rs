//! What the built-in headers need of the compiler, apart from ops.

use vfjit_ir::Code;

use super::{Call, Expansion, Row};
use crate::cxx::{Operand, Result, Val};

/// The headers' `__UNSET`.
const UNSET: i64 = i64::MIN;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::hidden("__get", "template <class Variable, int64_t initial = Variable::__initial> int64_t ()", get),
    Row::hidden("__set", "template <class Variable, int64_t initial = Variable::__initial> void (int64_t value)", set),
    Row::hidden("__is_known", "bool (int64_t value)", is_known),
    Row::hidden("__unmodelled", "void (const char* what)", unmodelled),
];

/// The scalar of the block that a class derived from `__Variable` stands for.
fn variable(call: &mut Call) -> Result<Operand> {
    let (name, initial) = (call.machine.show(call.ty("Variable")), call.machine.known(call.expr("initial"))?);
    call.machine.state(&name, Some(initial).filter(|&initial| initial != UNSET))
}

fn get(call: &mut Call) -> Expansion {
    let variable = variable(call)?;
    call.machine.read(variable).map(Some)
}

fn set(call: &mut Call) -> Expansion {
    let (variable, value) = (variable(call)?, call.value("value")?);
    call.machine.write(variable, value).map(|()| None)
}

/// Whether a value is a constant here. It may choose only between ways to the same result.
fn is_known(call: &mut Call) -> Expansion {
    Ok(Some(Val::Known(matches!(call.value("value")?, Val::Known(_)).into())))
}

/// Refuses the kernel, unless a constant condition keeps this call from running.
fn unmodelled(call: &mut Call) -> Expansion {
    let what = call.machine.string(call.expr("what")).unwrap_or_default();
    Err(call.machine.fail_here(Code::Unsupported, format!("{} is not modelled", String::from_utf8_lossy(&what))))
}
