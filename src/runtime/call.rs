//! A kernel with its arguments and its memory.

use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

use vfjit_ir::sanitize::{self, Sanitizer};
use vfjit_ir::{Code, Error, Fault, Host, Interpreter, NoHost, Ub, Watched};

use super::binding::param_index;
use super::compare::difference;
use super::launch::{Launch, MAX_BLOCKS, NO_PANIC, Record, Runner};
use super::{
    Argument, Arguments, Array, Binding, Buffer, Engine, Kernel, Outcome, argument_error, disagreement, explain,
    findings,
};

/// How many rounds the loops of one block may take, unless [`Call::set_max_steps`] says otherwise.
pub const DEFAULT_MAX_STEPS: u64 = 1 << 28;

/// A kernel that is bound to its arguments. Its buffers keep their contents from one run to the next.
#[derive(Clone, Debug)]
pub struct Call {
    kernel: Kernel,
    binding: Binding,
    max_steps: u64,
    /// A vector function needs none.
    launch: Option<Box<Launch>>,
    /// Of the last launch.
    record: Record,
    findings: Vec<Error>,
}

impl Call {
    pub(super) fn new(kernel: Kernel, arguments: Arguments) -> Result<Call, Error> {
        let binding = Binding::new(kernel.function(), arguments)?;
        let launch = kernel.function().uses_host().then(|| Box::new(Launch::new()));
        Ok(Call {
            kernel,
            binding,
            max_steps: DEFAULT_MAX_STEPS,
            launch,
            record: Record::default(),
            findings: Vec::new(),
        })
    }

    /// Runs the kernel, with every check on. The fault is that of the lowest block that has one. Memory then holds what
    /// was stored before it, and perhaps what later blocks stored.
    #[inline]
    pub fn run(&mut self) -> Result<(), Error> {
        if self.launch.is_some() {
            return self.run_blocks();
        }
        let Binding { ub, values, .. } = &mut self.binding;
        self.kernel.execute(ub, values, self.max_steps).map_err(|fault| self.explain(&fault))
    }

    #[inline(never)]
    fn run_blocks(&mut self) -> Result<(), Error> {
        self.outcome().map_err(|fault| self.explain(&fault))
    }

    /// Runs the kernel on both the interpreter and a JIT, and compares the fault, the output, all of GM, and all of UB
    /// unless each block has its own. It holds a second copy of GM meanwhile.
    pub fn cross_check(&mut self) -> Result<(), Error> {
        let own = self.kernel.engine();
        let other = if own == Engine::Interp { Engine::fastest().max(Engine::Cranelift) } else { Engine::Interp };
        let mut twin = Call { kernel: Kernel::new(self.kernel.function().clone(), other)?, ..self.clone() };
        let (expected, outcome) = (twin.outcome(), self.outcome());
        let is_parallel = self.launch.as_ref().is_some_and(|launch| launch.workers() > 1);
        let difference = disagreement((own, self.ub(), &outcome), (other, twin.ub(), &expected), &self.binding.buffers);
        if let Some(difference) = difference.or_else(|| self.launch_difference(&twin, is_parallel)) {
            let error = Error::new(Code::Mismatch, format!("the engines disagree: {difference}"));
            return Err(error.note(if is_parallel {
                "blocks that race on GM can cause this; if it stays with `--threads 1`, it is a bug in vfjit"
            } else {
                "this is a bug in vfjit, not in the kernel"
            }));
        }
        outcome.map_err(|fault| self.explain(&fault))
    }

    /// Runs the kernel on the interpreter, and looks for the mistakes that the card does not report. The error is the
    /// first of the [findings](Call::findings) that is no warning.
    pub fn sanitize(&mut self) -> Result<(), Error> {
        let (interpreter, max_steps) = (Interpreter::new(self.kernel.function())?, self.max_steps);
        let in_ub = Vec::from_iter(self.buffers().filter(|it| it.gm.is_none()).map(|buffer| buffer.bytes.clone()));
        let reports = &Mutex::new(Vec::new());
        let outcome = self.outcome_of(|| {
            let mut sanitizer = Sanitizer::new(&interpreter, &in_ub);
            move |ub: &mut Ub, host: &dyn Host, values: &[i64]| {
                let (outcome, report) = sanitizer.run(ub, host, values, max_steps);
                reports.lock().expect(NO_PANIC).push(report);
                outcome
            }
        });
        let mut reports = std::mem::take(&mut *reports.lock().expect(NO_PANIC));
        // Which blocks ran after a faulting one is a matter of timing.
        reports.retain(|report| self.record.fault.as_ref().is_none_or(|(block, _)| report.block <= *block));
        let (function, blocks) = (self.kernel.function(), self.launch.as_ref().map_or(1, |launch| launch.blocks));
        let found = sanitize::findings(function, reports);
        let explained = found.iter().map(|finding| findings::explain(finding, function, &self.binding.buffers, blocks));
        self.findings = explained.chain(outcome.err().map(|fault| self.explain(&fault))).collect();
        self.findings.iter().find(|finding| !finding.code.is_warning()).cloned().map_or(Ok(()), Err)
    }

    /// All that [`sanitize`](Call::sanitize) last found, once for each place, warnings too. A fault comes last.
    pub fn findings(&self) -> &[Error] {
        &self.findings
    }

    /// Runs the kernel on the interpreter, with its blocks one after another, and shows `watch` each op that runs with
    /// the index of its block. Plain integer arithmetic is left out.
    pub fn watch(&mut self, watch: impl FnMut(u32, &Watched<'_>) + Send) -> Result<(), Error> {
        let (interpreter, max_steps) = (Interpreter::new(self.kernel.function())?, self.max_steps);
        let watch = Mutex::new(watch);
        let runner = |ub: &mut Ub, host: &dyn Host, values: &[i64]| {
            let mut watch = watch.lock().expect(NO_PANIC);
            interpreter.trace(ub, host, values, max_steps, &mut |executed| watch(host.block().0 as u32, executed))
        };
        let threads = self.launch.as_mut().map(|launch| std::mem::replace(&mut launch.threads, 1));
        let outcome = self.outcome_of(|| runner);
        self.launch.iter_mut().zip(threads).for_each(|(launch, threads)| launch.threads = threads);
        outcome.map_err(|fault| self.explain(&fault))
    }

    fn outcome(&mut self) -> Outcome {
        let (kernel, max_steps) = (self.kernel.clone(), self.max_steps);
        self.outcome_of(|| {
            |ub: &mut Ub, host: &dyn Host, values: &[i64]| kernel.execute_on(ub, host, values, max_steps)
        })
    }

    fn outcome_of<R: Runner>(&mut self, runner: impl Fn() -> R + Sync) -> Outcome {
        let Some(launch) = &mut self.launch else {
            return runner()(&mut self.binding.ub, &NoHost, &self.binding.values);
        };
        self.record = launch.run(&mut self.binding, runner);
        self.record.fault.as_ref().map_or(Ok(()), |(_, fault)| Err(fault.clone()))
    }

    /// How two launches that end in the same fault, or in none, differ outside UB.
    fn launch_difference(&self, twin: &Call, is_parallel: bool) -> Option<String> {
        if self.record.fault != twin.record.fault {
            return Some("they fault in different blocks".to_owned());
        }
        if self.output() != twin.output() {
            return Some("they print different text".to_owned());
        }
        // How far the blocks after a faulting one came is a matter of timing.
        if is_parallel && self.record.fault.is_some() {
            return None;
        }
        self.buffers().find_map(|buffer| {
            let index = buffer.gm?;
            let [own, other] = [self, twin].map(|call| (call.kernel.engine(), &call.binding.gm[index][..]));
            Some(format!("in `{}`, {}", buffer.name, difference(own, other)?.1))
        })
    }

    /// Sets how many rounds the loops of one block may take.
    pub fn set_max_steps(&mut self, max_steps: u64) {
        self.max_steps = max_steps;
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
        self.launch.iter_mut().for_each(|launch| launch.blocks = blocks);
        Ok(())
    }

    /// How many blocks run.
    pub fn blocks(&self) -> u32 {
        self.launch.as_ref().map_or(1, |launch| launch.blocks)
    }

    /// Sets how many host threads may run blocks. The default is one for each core.
    pub fn set_threads(&mut self, threads: NonZero<usize>) {
        self.launch.iter_mut().for_each(|launch| launch.threads = threads.get());
    }

    /// Has each block of a whole kernel add 1 to `counter` when it ends, for another thread to watch.
    pub fn count_blocks_in(&mut self, counter: &Arc<AtomicU64>) {
        self.launch.iter_mut().for_each(|launch| launch.progress = Some(counter.clone()));
    }

    /// What the last run printed, in block order, up to its fault if it had one.
    pub fn output(&self) -> &[u8] {
        &self.record.output
    }

    /// The bytes of a GM buffer from the first to the last that the last run wrote, if it wrote any.
    pub fn written(&self, buffer: &Buffer) -> Option<Range<usize>> {
        self.record.written.get(buffer.gm?)?.clone()
    }

    /// Gives a scalar parameter a new value for the runs that follow.
    pub fn set_scalar(&mut self, name: &str, value: impl Into<Argument>) -> Result<(), Error> {
        let index = param_index(self.kernel.function(), name)?;
        self.binding.values[index] = value.into().to_scalar(&self.kernel.function().params[index])?;
        Ok(())
    }

    /// The buffers that were laid out, in the order of the parameters. A pointer into another argument is not among them.
    pub fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        self.binding.buffers.iter().filter(|buffer| !buffer.is_alias)
    }

    /// A buffer where it lies, with the type and shape that it was given. For a pointer into another argument, it is
    /// the rest of that argument.
    pub fn view(&self, name: &str) -> Result<Array<&[u8]>, Error> {
        let buffer = self.buffer(name)?;
        let memory = buffer.gm.map_or(&self.ub().bytes()[..], |index| &self.binding.gm[index]);
        Array::new(buffer.dtype, buffer.shape.clone(), &memory[buffer.bytes.clone()])
    }

    /// A copy of a buffer's [view](Call::view).
    pub fn array(&self, name: &str) -> Result<Array, Error> {
        Ok(self.view(name)?.copied())
    }

    /// The bytes of a buffer where they lie, to read or to change between runs.
    pub fn bytes_mut(&mut self, name: &str) -> Result<&mut [u8], Error> {
        let Buffer { gm, bytes, .. } = self.buffer(name)?;
        let bytes = bytes.clone();
        Ok(match *gm {
            Some(index) => &mut self.binding.gm[index][bytes],
            None => &mut self.binding.ub.bytes_mut()[bytes],
        })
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
        self.kernel.param(name)?;
        let buffer = self.binding.buffers.iter().find(|buffer| buffer.name == name);
        buffer.ok_or_else(|| argument_error(format!("`{name}` is not bound to a buffer, or to a place inside one")))
    }

    #[cold]
    fn explain(&self, fault: &Fault) -> Error {
        let error = explain::fault(fault, self.kernel.function(), &self.binding.buffers, self.max_steps);
        match (&self.record.fault, &self.launch) {
            (Some((block, _)), Some(launch)) if launch.blocks > 1 => {
                error.note(format!("in block {block} of {}", launch.blocks))
            }
            _ => error,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Compiler;

    #[test]
    fn a_cross_check_sees_one_byte_of_gm() {
        let text = "vir 1\nparam %0 \"y\": pointer gm void\nfunction \"one\" {\n  store_global.b8 %0, 1\n}";
        let kernel = Compiler::new().compile_text("one.vir", text, "one").unwrap();
        let call = kernel.bind(Arguments::new().with("y", Array::raw(vec![0; 99]))).unwrap();
        let mut twin = call.clone();
        assert_eq!(call.launch_difference(&twin, false), None);
        twin.bytes_mut("y").unwrap()[98] = 7;
        assert!(call.launch_difference(&twin, false).unwrap().starts_with("in `y`, 1 bytes differ; at 0x62"));
    }
}
