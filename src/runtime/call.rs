//! A kernel with its arguments and its memory.

use vfjit_ir::{Code, Error, Fault, Ub};

use super::binding::param_index;
use super::{Argument, Arguments, Array, Binding, Buffer, Engine, Kernel, argument_error, disagreement, explain};

/// How many rounds the loops of one run may take, unless [`Call::set_max_steps`] says otherwise.
pub const DEFAULT_MAX_STEPS: u64 = 1 << 28;

/// A kernel that is bound to its arguments. Its UB stays from one run to the next.
#[derive(Clone, Debug)]
pub struct Call {
    kernel: Kernel,
    binding: Binding,
    max_steps: u64,
}

impl Call {
    pub(super) fn new(kernel: Kernel, arguments: &Arguments) -> Result<Call, Error> {
        Ok(Call { binding: Binding::new(kernel.function(), arguments)?, kernel, max_steps: DEFAULT_MAX_STEPS })
    }

    /// Runs the kernel, with every check on. After a fault, memory holds what was stored before it.
    #[inline]
    pub fn run(&mut self) -> Result<(), Error> {
        let Binding { ub, values, .. } = &mut self.binding;
        self.kernel.execute(ub, values, self.max_steps).map_err(|fault| self.explain(&fault))
    }

    /// Runs the kernel on both the interpreter and a JIT, and compares all of UB and the fault.
    pub fn cross_check(&mut self) -> Result<(), Error> {
        let own = self.kernel.engine();
        let other = if own == Engine::Interp { Engine::fastest().max(Engine::Cranelift) } else { Engine::Interp };
        let Binding { ub, values, buffers } = &mut self.binding;
        let mut copy = ub.clone();
        let expected = Kernel::new(self.kernel.function().clone(), other)?.execute(&mut copy, values, self.max_steps);
        let outcome = self.kernel.execute(ub, values, self.max_steps);
        if let Some(difference) = disagreement((own, ub, &outcome), (other, &copy, &expected), buffers) {
            let error = Error::new(Code::Mismatch, format!("the engines disagree: {difference}"));
            return Err(error.note("this is a bug in vfjit, not in the kernel"));
        }
        outcome.map_err(|fault| self.explain(&fault))
    }

    /// Sets how many rounds the loops of one run may take.
    pub fn set_max_steps(&mut self, max_steps: u64) {
        self.max_steps = max_steps;
    }

    /// Gives a scalar parameter a new value for the runs that follow.
    pub fn set_scalar(&mut self, name: &str, value: impl Into<Argument>) -> Result<(), Error> {
        let index = param_index(self.kernel.function(), name)?;
        self.binding.values[index] = value.into().to_scalar(&self.kernel.function().params[index])?;
        Ok(())
    }

    /// The buffers that were laid out, in order of address. A pointer into another argument is not among them.
    pub fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        self.binding.buffers.iter().filter(|buffer| !buffer.is_alias)
    }

    /// A copy of a buffer, with the type and shape that it was given. For a pointer into another argument, it is the
    /// rest of that argument.
    pub fn array(&self, name: &str) -> Result<Array, Error> {
        let buffer = self.buffer(name)?;
        Array::new(buffer.dtype, buffer.shape.clone(), self.ub().bytes()[buffer.bytes.clone()].to_vec())
    }

    /// The bytes of a buffer where they lie in UB, to read or to change between runs.
    pub fn bytes_mut(&mut self, name: &str) -> Result<&mut [u8], Error> {
        let bytes = self.buffer(name)?.bytes.clone();
        Ok(&mut self.binding.ub.bytes_mut()[bytes])
    }

    /// All of UB.
    pub fn ub(&self) -> &Ub {
        &self.binding.ub
    }

    fn buffer(&self, name: &str) -> Result<&Buffer, Error> {
        self.kernel.param(name)?;
        let buffer = self.binding.buffers.iter().find(|buffer| buffer.name == name);
        buffer.ok_or_else(|| argument_error(format!("`{name}` is not bound to a buffer, or to a place inside one")))
    }

    #[cold]
    fn explain(&self, fault: &Fault) -> Error {
        explain::fault(fault, self.kernel.function(), &self.binding.buffers, self.max_steps)
    }
}
