//! Constant expressions.

use super::leaves::{Content, Leaf};
use super::local::Site;
use super::{Machine, Mode};
use crate::cxx::failure::Result;
use crate::cxx::sema::Sema;
use crate::cxx::tree::Expr;
use crate::cxx::types::Ty;
use crate::cxx::value::{Pointer, Val, Value};

/// How much work may go into finding that something is a constant where it need not be.
pub const OPTIONAL_TICKS: usize = 1_000_000;

/// Why a constant is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Demand {
    /// The source is ill-formed without it. So a function that is not `constexpr` may as well be run.
    Required,
    /// Whether it is one decides a substitution.
    Tested,
    /// It may also be computed at run time.
    Optional,
}

impl Machine<'_, '_> {
    /// Fails for a value that is unset, or that points at a variable of the function around the constant.
    fn require_constant(&self, value: Value) -> Result<Value> {
        if matches!(value, Value::Void | Value::Pointer(Pointer::Unknown)) {
            Err(self.not_constant())
        } else {
            Ok(value)
        }
    }
}

/// The value of a scalar prvalue, or the address of a glvalue.
pub fn constant(sema: &mut Sema, expr: Expr, demand: Demand) -> Result<Value> {
    let mut machine = Machine::new(sema, Mode::Constant(demand), "");
    let value = match expr.is_glvalue() {
        true => machine.evaluate(expr, None).inspect(|_| machine.freeze())?,
        false => machine.full(|machine| machine.evaluate(expr, None))?,
    };
    machine.require_constant(value)
}

/// A new constant of some type, or for a reference what it is bound to.
pub fn constant_object(sema: &mut Sema, ty: Ty, value: Expr, demand: Demand) -> Result<Pointer> {
    let mut machine = Machine::new(sema, Mode::Constant(demand), "");
    let site = Site { at: machine.site, ty };
    let pointer = machine.full(|machine| match machine.sema.types.referent(ty) {
        Some(_) => machine.address(value),
        None if machine.sema.types.leaf(ty).is_some() => {
            let value = machine.evaluate(value, None).and_then(|value| machine.require_constant(value))?;
            machine.make(site, true, |machine, place| machine.store(place, value))
        }
        None => machine.make(site, true, |machine, place| machine.initialize(place, value)),
    })?;
    machine.require_constant(Value::Pointer(pointer))?;
    machine.freeze();
    Ok(pointer)
}

/// The array of a string literal.
pub fn constant_text(sema: &mut Sema, ty: Ty, bytes: &[u8]) -> Pointer {
    let object = sema.objects.add(Site { at: sema.cursor.pos, ty }, bytes.len(), 0);
    for (index, &byte) in bytes.iter().enumerate() {
        let leaf = Leaf { content: Content::Signed, ..Leaf::raw(8 * index, 8) };
        sema.objects.preset(object, leaf, Value::Scalar(Val::Known((byte as i8).into())));
    }
    sema.objects.data(object).is_frozen = true;
    Pointer::to(object, bytes.len())
}
