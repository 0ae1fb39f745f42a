//! Values that come from code that runs only under a condition.

use vfjit_ir::{Type, Variable};

use super::Machine;
use crate::cxx::failure::Result;
use crate::cxx::value::{Moving, Pointer, Val, Value};

/// A value of a region that is about to close. Each value of the IR in it waits in a variable from outside.
pub struct Exported {
    value: Value,
    variables: Vec<Variable>,
}

impl Machine<'_, '_> {
    /// Replaces each value of the IR in a value, always in the same order.
    fn map_values(
        &mut self,
        value: Value,
        change: &mut impl FnMut(&mut Self, vfjit_ir::Value) -> Val,
    ) -> Result<Value> {
        let mut one = |this: &mut Self, value| if let Val::Run(value) = value { change(this, value) } else { value };
        Ok(Value::Pointer(match value {
            Value::Scalar(value) => return Ok(Value::Scalar(one(self, value))),
            Value::Pointer(Pointer::Escaped(bits)) => Pointer::Escaped(one(self, bits)),
            Value::Pointer(Pointer::Remote { space, address, is_packed }) => {
                Pointer::Remote { space, address: one(self, address), is_packed }
            }
            Value::Pointer(Pointer::Moving(moving)) => {
                Pointer::Moving(Moving { offset: one(self, moving.offset), ..moving })
            }
            Value::Pointer(Pointer::Either(index)) => {
                let (condition, mut sides) = self.choices[index as usize];
                let condition = one(self, condition);
                for side in &mut sides {
                    if let Value::Pointer(mapped) =
                        self.nested(|this| this.map_values(Value::Pointer(*side), change))?
                    {
                        *side = mapped;
                    }
                }
                self.either(condition, sides[0], sides[1])?
            }
            _ => return Ok(value),
        }))
    }

    /// Carries a value out to the region at `depth`.
    pub(super) fn export(&mut self, value: Value, depth: usize) -> Result<Exported> {
        let mut variables = Vec::new();
        self.map_values(value, &mut |this, value| {
            let initial = match this.builder.data(value).ty() {
                Type::Scalar => this.builder.scalar(0),
                other => this.builder.unset(other),
            };
            variables.push(this.builder.variable_at(depth, initial));
            this.builder.set(variables[variables.len() - 1], value);
            Val::Run(value)
        })?;
        Ok(Exported { value, variables })
    }

    pub(super) fn import(&mut self, Exported { value, variables }: Exported) -> Result<Value> {
        let mut variables = variables.into_iter();
        self.map_values(value, &mut |this, _| this.get(variables.next().expect("each was exported")))
    }

    /// Runs code only if a condition holds. Where it does not, the result is of no use.
    pub(super) fn guarded(&mut self, condition: Val, run: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        if let Val::Known(holds) = condition {
            return if holds == 0 { Ok(Value::Void) } else { run(self) };
        }
        let depth = self.builder.depth();
        self.begin_if(condition)?;
        let value = run(self)?;
        if self.end_by_speculating() {
            return Ok(value);
        }
        let exported = self.export(value, depth)?;
        self.end();
        self.import(exported)
    }

    /// The result of one of two pieces of code. `run` is told whether the condition holds.
    pub(super) fn select(
        &mut self,
        condition: Val,
        mut run: impl FnMut(&mut Self, bool) -> Result<Value>,
    ) -> Result<Value> {
        let (a, fails) = (self.guarded(condition, |this| run(this, true))?, self.not(condition)?);
        let b = self.guarded(fails, |this| run(this, false))?;
        self.choose(condition, a, b)
    }

    /// One of two values that have both been computed.
    pub(super) fn choose(&mut self, condition: Val, a: Value, b: Value) -> Result<Value> {
        match (condition, a, b) {
            (Val::Known(holds), ..) => Ok(if holds != 0 { a } else { b }),
            _ if a == b => Ok(a),
            (_, Value::Void, other) | (_, other, Value::Void) => Ok(other),
            (_, Value::Scalar(Val::Run(x)), Value::Scalar(y)) if self.builder.data(x).ty() != Type::Scalar => {
                // No op chooses between vectors or masks, so a branch does.
                let y = self.ir(y);
                let chosen = self.builder.variable(y);
                self.begin_if(condition)?;
                self.builder.set(chosen, x);
                self.end();
                Ok(Value::Scalar(self.get(chosen)))
            }
            (_, Value::Scalar(x), Value::Scalar(y)) => self.choose_scalar(condition, x, y).map(Value::Scalar),
            _ => {
                let (x, y) = (self.pointer_of(a, crate::cxx::Ty::VOID)?, self.pointer_of(b, crate::cxx::Ty::VOID)?);
                self.either(condition, x, y).map(Value::Pointer)
            }
        }
    }
}
