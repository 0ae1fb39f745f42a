//! A kernel with its arguments and its memory.

use std::num::NonZero;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use vfjit_ir::{Code, Error, Fault, Host, Ub};

use super::launch::{Launch, MAX_BLOCKS, Record, Runner};
use super::lists::descriptor_name;
use super::signature::Part;
use super::{
    Argument, Array, Binding, Buffer, Engine, Kernel, Loan, MAX_WAITING_BLOCKS, Outcome, Stop, argument_error, explain,
    nulls,
};

/// How many rounds the loops of one block may take, unless [`Call::set_max_steps`] says otherwise.
pub const DEFAULT_MAX_STEPS: u64 = 1 << 28;

/// A kernel that is bound to its arguments. Its buffers keep their contents from one run to the next.
#[derive(Clone, Debug)]
pub struct Call {
    pub(super) kernel: Kernel,
    pub(super) binding: Binding,
    pub(super) launch: Launch,
    /// Whether a run needs nothing of the launch but its steps, as a vector function that nothing can stop does.
    is_direct: bool,
    /// Of the last launch.
    pub(super) record: Record,
    pub(super) findings: Vec<Error>,
    /// The sanitizer's memory for each UB of the launch, kept between runs.
    pub(super) shadows: Vec<Ub>,
}

impl Call {
    pub(super) fn new(kernel: Kernel) -> Call {
        let (mut launch, is_direct) = (Launch::new(kernel.signature()), !kernel.is_whole());
        launch.blocks = kernel.function().sub_blocks();
        let binding = Binding::empty(kernel.function());
        Call {
            kernel,
            binding,
            launch,
            is_direct,
            record: Record::default(),
            findings: Vec::new(),
            shadows: Vec::new(),
        }
    }

    /// Replaces all arguments, as if the kernel were [bound](Kernel::bind) anew, but far sooner. There is one block
    /// again, and other settings stay. After an error it has no buffers.
    pub fn rebind(&mut self, arguments: impl IntoIterator<Item = (impl AsRef<str>, Argument)>) -> Result<(), Error> {
        (self.launch.blocks, self.record) = (self.kernel.function().sub_blocks(), Record::default());
        self.findings.clear();
        self.binding.bind(self.kernel.function(), self.kernel.signature(), arguments)
    }

    /// Runs the kernel, with every check on. The fault is that of the lowest block that has one. Memory then holds what
    /// was stored before it, and perhaps what later blocks stored.
    // Beside a short kernel, one more prologue is a twentieth of the time.
    #[inline(always)]
    pub fn run(&mut self) -> Result<(), Error> {
        if !self.is_direct {
            return self.run_blocks();
        }
        let Binding { ub, values, .. } = &mut self.binding;
        self.kernel.execute(ub, values, self.launch.max_steps).map_err(|fault| self.explain(&fault))
    }

    #[inline(never)]
    fn run_blocks(&mut self) -> Result<(), Error> {
        self.outcome().map_err(|fault| self.explain(&fault))
    }

    pub(super) fn outcome(&mut self) -> Outcome {
        let kernel = &self.kernel.clone();
        self.outcome_on(kernel.engine(), || {
            |ub: &mut Ub, host: &dyn Host, values: &[i64], steps| kernel.execute_on(ub, host, values, steps)
        })
    }

    pub(super) fn outcome_on<R: Runner>(&mut self, engine: Engine, runner: impl Fn() -> R + Sync) -> Outcome {
        self.record = self.launch.run(&mut self.binding, engine, runner);
        self.record.fault.as_ref().map_or(Ok(()), |(_, fault)| Err(fault.clone()))
    }

    /// Sets how many rounds the loops of one block may take. It may also copy and fill 1 KiB for each, or 256 GiB if
    /// that is more.
    pub fn set_max_steps(&mut self, max_steps: u64) {
        self.launch.set_max_steps(max_steps);
    }

    /// Has runs ask `stop` whether to end early, with [`Code::Stopped`]. A nest of more than 2^24
    /// rounds is then slower.
    pub fn set_stop(&mut self, stop: Option<Stop>) {
        self.is_direct = stop.is_none() && !self.kernel.is_whole();
        self.launch.stop = stop;
    }

    /// Sets how many blocks run, from 1, the default, to [`MAX_BLOCKS`]. Each starts on a fresh UB, so a function that
    /// is bound to UB buffers has only one.
    pub fn set_blocks(&mut self, blocks: u32) -> Result<(), Error> {
        if !(1..=MAX_BLOCKS).contains(&blocks) {
            return Err(argument_error(format!("a launch has from 1 to {MAX_BLOCKS} blocks, not {blocks}")));
        }
        if blocks > 1 && self.binding.has_ub_buffers() {
            let name = &self.kernel.function().name;
            return Err(argument_error(format!("`{name}` takes buffers in UB, so it runs as one block, not {blocks}")));
        }
        let cores = blocks * self.kernel.function().sub_blocks();
        if cores > MAX_WAITING_BLOCKS && self.kernel.waits() {
            let message = format!("blocks that wait for one another run on {MAX_WAITING_BLOCKS} vector cores at most");
            return Err(Error::new(Code::Limit, format!("{message}, not {cores}")).note("each keeps a UB of its own"));
        }
        self.launch.blocks = cores;
        Ok(())
    }

    /// Makes a run do nothing, until the blocks are set again.
    pub(crate) fn set_no_blocks(&mut self) {
        self.launch.blocks = 0;
    }

    /// How many blocks run.
    pub fn blocks(&self) -> u32 {
        self.launch.blocks / self.kernel.function().sub_blocks()
    }

    /// How many vector cores run, which faults and traces number as blocks.
    pub(crate) fn cores(&self) -> u32 {
        self.launch.blocks
    }

    /// Sets how many host threads may run blocks. The default is one for each core.
    pub fn set_threads(&mut self, threads: NonZero<usize>) {
        self.launch.threads = threads.get();
    }

    /// Has each block of a whole kernel add 1 to `counter` when it ends, for another thread to watch.
    pub fn count_blocks_in(&mut self, counter: &Arc<AtomicU64>) {
        self.launch.progress = Some(counter.clone());
    }

    /// What the last run printed, in block order, up to its fault if it had one.
    pub fn output(&self) -> &[u8] {
        &self.record.output
    }

    /// The bytes of a GM buffer from the first to the last that the last run wrote, if it wrote any.
    pub fn written(&self, buffer: &Buffer) -> Option<Range<usize>> {
        self.record.written.get(buffer.gm?)?.clone()
    }

    /// Gives a scalar parameter, or a field of a struct in GM, a new value for the runs that follow.
    pub fn set_scalar(&mut self, name: &str, value: impl Into<Argument>) -> Result<(), Error> {
        let Some(index) = self.kernel.signature().find(name) else { return self.set_field(name, &value.into()) };
        self.binding.values[index] = value.into().to_scalar(&self.kernel.function().params[index])?;
        Ok(())
    }

    fn set_field(&mut self, name: &str, value: &Argument) -> Result<(), Error> {
        let kernel = self.kernel.clone();
        match kernel.signature().part(kernel.function(), name)? {
            (whole, Part::Field(fields)) => {
                fields.set(name, value, self.bytes_mut(&kernel.function().params[whole].name)?)
            }
            (_, Part::Tensor(_)) => Err(argument_error(format!("`{name}` is a pointer, and needs a buffer"))),
        }
    }

    /// The buffers that were laid out, in the order of the parameters, and then those of lists. A pointer into another
    /// argument is not among them.
    pub fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        self.binding.buffers.iter().filter(|buffer| !buffer.is_alias)
    }

    /// A buffer where it lies, with the type and shape that it was given. For a pointer into another argument, it is
    /// the rest of that argument.
    pub fn view(&self, name: &str) -> Result<Array<&[u8]>, Error> {
        let buffer = self.buffer(name)?;
        let memory = buffer.gm.map_or(&self.ub().bytes()[..], |index| self.binding.gm[index].as_ref());
        Array::new(buffer.dtype, buffer.shape.clone(), &memory[buffer.bytes.clone()])
    }

    /// A copy of a buffer's [view](Call::view).
    pub fn array(&self, name: &str) -> Result<Array, Error> {
        Ok(self.view(name)?.copied())
    }

    /// The bytes of a buffer where they lie, to read or to change between runs.
    pub fn bytes_mut(&mut self, name: &str) -> Result<&mut [u8], Error> {
        let Buffer { gm, bytes, .. } = self.buffer(name)?;
        let (bytes, read_only) = (bytes.clone(), || argument_error(format!("`{name}` is lent only to be read")));
        Ok(match *gm {
            Some(index) => &mut self.binding.gm[index].bytes_mut().ok_or_else(read_only)?[bytes],
            None => &mut self.binding.ub.bytes_mut()[bytes],
        })
    }

    /// Each [lent](Argument::Lent) buffer in UB that no longer holds what its loan does, with what it holds now.
    pub fn changes(&self) -> impl Iterator<Item = (&Loan, &[u8])> {
        let loans =
            self.binding.loans.iter().map(|(loan, start)| (loan, &self.ub().bytes()[*start..][..loan.as_ref().len()]));
        loans.filter(|(loan, bytes)| loan.as_ref() != *bytes)
    }

    /// All of the UB that the arguments are bound in.
    pub fn ub(&self) -> &Ub {
        &self.binding.ub
    }

    /// The kernel that it runs.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    pub(crate) fn buffer(&self, name: &str) -> Result<&Buffer, Error> {
        let find = |name: &str| self.binding.buffers.iter().find(|buffer| buffer.name == name);
        find(name).ok_or_else(|| match self.kernel.input(name) {
            Err(error) => error,
            Ok(_) if find(&descriptor_name(name)).is_some() => {
                argument_error(format!("`{name}` is a list, so name one of its tensors, such as `{name}[0]`"))
            }
            Ok(_) => argument_error(format!("`{name}` is not bound to a buffer, or to a place inside one")),
        })
    }

    #[cold]
    pub(super) fn explain(&self, fault: &Fault) -> Error {
        let mut error = explain::fault(fault, self.kernel.function(), &self.binding.buffers, &self.launch);
        error.message.extend(nulls::culprits(fault, self.kernel.function(), &self.binding));
        match self.record.fault {
            Some((block, _)) if self.launch.blocks > 1 => {
                error.note(format!("in block {block} of {}", self.launch.blocks))
            }
            _ => error,
        }
    }
}
