//! The runs that look closer than a plain one: the cross-check, the sanitizer and a watch.

use std::sync::Mutex;

use vfjit_ir::sanitize::{self, Sanitizer};
use vfjit_ir::{Code, Error, FaultKind, Host, Interpreter, Ub, Watched};

use super::compare::difference;
use super::launch::NO_PANIC;
use super::{Call, Engine, Kernel, Outcome, disagreement, findings};

/// What a run checks besides each access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checks {
    /// As [`Call::sanitize`].
    pub sanitize: bool,
    /// As [`Call::cross_check`].
    pub cross_check: bool,
}

impl Call {
    /// Runs the kernel with these checks. With both, a cross-check follows if the sanitizer finds no error.
    pub fn run_with(&mut self, checks: Checks) -> Result<(), Error> {
        match (checks.sanitize, checks.cross_check) {
            (false, false) => self.run(),
            (true, false) => self.sanitize(),
            (false, true) => self.cross_check(),
            (true, true) => {
                // The cross-check must start from the same memory.
                let outcome = {
                    let mut copy = self.clone();
                    let outcome = copy.sanitize();
                    (self.record, self.findings) = (copy.record, copy.findings);
                    outcome
                };
                outcome.and_then(|()| self.cross_check())
            }
        }
    }

    /// Runs the kernel on both the interpreter and a JIT, and compares the fault, the output, all of GM, and all of UB
    /// unless each block has its own. It holds a second copy of GM meanwhile.
    pub fn cross_check(&mut self) -> Result<(), Error> {
        let own = self.kernel.engine();
        let other = if own == Engine::Interp { Engine::fastest().max(Engine::Cranelift) } else { Engine::Interp };
        let (kernel, mut twin) = (Kernel::new(self.kernel.function().clone(), other)?, self.clone());
        twin.kernel = kernel;
        let (expected, outcome) = (twin.outcome(), self.outcome());
        let is_stopped = |outcome: &&Outcome| outcome.as_ref().is_err_and(|fault| fault.kind == FaultKind::Stopped);
        if let Some(Err(stopped)) = [&expected, &outcome].into_iter().find(is_stopped) {
            return Err(self.explain(stopped));
        }
        let is_parallel = self.launch.workers() > 1;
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
        let interpreter = Interpreter::new(self.kernel.function())?;
        let in_ub = Vec::from_iter(self.buffers().filter(|it| it.gm.is_none()).map(|buffer| buffer.bytes.clone()));
        let reports = &Mutex::new(Vec::new());
        let mut shadows = std::mem::take(&mut self.shadows);
        shadows.resize_with(self.launch.runners(), Ub::new);
        let unused = Mutex::new(shadows.iter_mut());
        let outcome = self.outcome_on(Engine::Interp, || {
            let shadow = unused.lock().expect(NO_PANIC).next().expect("each runner has one");
            let mut sanitizer = Sanitizer::new(&interpreter, &in_ub, shadow);
            move |ub: &mut Ub, host: &dyn Host, values: &[i64], max_steps| {
                let (outcome, report) = sanitizer.run(ub, host, values, max_steps);
                reports.lock().expect(NO_PANIC).push(report);
                outcome
            }
        });
        self.shadows = shadows;
        let mut reports = std::mem::take(&mut *reports.lock().expect(NO_PANIC));
        // Which blocks ran after a faulting one is a matter of timing.
        reports.retain(|report| self.record.fault.as_ref().is_none_or(|(block, _)| report.block <= *block));
        let (function, blocks) = (self.kernel.function(), self.launch.blocks);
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
    pub(crate) fn watch(&mut self, watch: impl FnMut(u32, &Watched<'_>) + Send) -> Result<(), Error> {
        let interpreter = Interpreter::new(self.kernel.function())?;
        let watch = Mutex::new(watch);
        let runner = |ub: &mut Ub, host: &dyn Host, values: &[i64], max_steps| {
            // The lock is not held from one op to the next, since another block runs while this one waits.
            let show = &mut |executed: &Watched<'_>| watch.lock().expect(NO_PANIC)(host.block().0 as u32, executed);
            interpreter.trace(ub, host, values, max_steps, show)
        };
        let threads = std::mem::replace(&mut self.launch.threads, 1);
        let outcome = self.outcome_on(Engine::Interp, || runner);
        self.launch.threads = threads;
        outcome.map_err(|fault| self.explain(&fault))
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
            let [own, other] = [self, twin].map(|call| (call.kernel.engine(), call.binding.gm[index].as_ref()));
            Some(format!("in `{}`, {}", buffer.name, difference(own, other)?.1))
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::{Arguments, Array, Compiler};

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
