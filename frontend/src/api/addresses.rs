//! The three ways to address a contiguous access: a `pointer` alone, with an `offset`, or with a `step` after it.

use smallvec::smallvec;
use vfjit_ir::{Element, IntOp, VECTOR_BYTES};

use super::Call;
use super::vectors::{Register, Vectors};
use crate::cxx::{Result, Val};

impl Call<'_, '_, '_> {
    /// Moves the pointer.
    pub fn advance(&mut self, bytes: Val) -> Result<()> {
        let pointer = self.value("pointer")?;
        let moved = self.machine.int(IntOp::Add, pointer, bytes)?;
        self.set("pointer", moved)
    }

    /// The address of the access. A step moves the pointer, in units of `unit` bytes.
    pub fn address(&mut self, unit: usize) -> Result<Val> {
        let pointer = self.value("pointer")?;
        if self.has("offset") {
            let offset = self.value("offset")?;
            return self.machine.int(IntOp::Add, pointer, offset);
        }
        if self.has("step") {
            let bytes = self.scaled("step", unit)?;
            self.advance(bytes)?;
        }
        Ok(pointer)
    }

    /// The address of each vector of a register. Where the vendor `splits_step` between the two accesses of a pair,
    /// a step of less than one vector also brings the second that much nearer.
    pub fn addresses(&mut self, register: Register, splits_step: bool) -> Result<Vectors> {
        let mut distance = Val::Known(VECTOR_BYTES as i64);
        if register.high.is_none() {
            return Ok(smallvec![self.address(register.element.bytes())?]);
        }
        if splits_step && self.has("step") {
            let step = self.value("step")?;
            let step = self.machine.wrap(step, Element::U32)?;
            let bytes = self.machine.int(IntOp::Mul, step, Val::Known(register.element.bytes() as i64))?;
            distance = self.machine.int(IntOp::Min, bytes, distance)?;
        }
        let first = self.address(register.element.bytes())?;
        Ok(smallvec![first, self.machine.int(IntOp::Add, first, distance)?])
    }
}
