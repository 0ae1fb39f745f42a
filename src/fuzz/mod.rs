//! Compares every JIT with the interpreter on random kernels.
//!
//! A case is one kernel and several inputs: the one that it was made for, and others at the edge of a fault. It
//! depends only on the seed and its number. All memory and the fault must be equal, and a difference is shrunk.

mod arena;
mod awkward;
mod generate;
mod inputs;
mod memory;
mod shrink;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use vfjit_ir::{Code, Function, Op};

use self::arena::Arena;
use self::generate::Catalogue;
use self::inputs::Input;
use self::memory::Memory;
use crate::random::Random;
use crate::runtime::{Engine, Kernel, Outcome, disagreement, on_threads};

/// What the cases of a campaign came to.
#[derive(Debug, Default)]
pub struct Summary {
    /// How many kernels were compared.
    pub cases: u64,
    /// How many of them have calls.
    pub cases_with_calls: u64,
    /// How many of them faulted on the input that they were made for.
    pub faulted_cases: u64,
    /// How many inputs they were run on.
    pub runs: u64,
    /// How many runs ended in each kind of fault.
    pub faults: BTreeMap<Code, u64>,
    /// How often each op of the table appeared in a kernel.
    pub ops: BTreeMap<Op, u64>,
    /// The difference in the first case that has one. The campaign stopped there.
    pub difference: Option<Difference>,
}

/// A small kernel on which an engine departs from the interpreter.
#[derive(Debug)]
pub struct Difference {
    /// The case that it was shrunk from.
    pub case: u64,
    /// The engine.
    pub engine: Engine,
    /// What differs.
    pub description: String,
    /// The kernel.
    pub function: Function,
    /// Its arguments, as the `NAME=VALUE` words of the command line.
    pub arguments: Vec<String>,
    /// The name and contents of the file that the arguments read.
    pub file: (String, Vec<u8>),
    /// Its step limit.
    pub max_steps: u64,
}

/// Runs the numbered cases of a seed on `threads` threads, and calls `on_case` after each.
pub fn campaign(
    seed: u64,
    cases: impl Iterator<Item = u64> + Send,
    engines: &[Engine],
    threads: usize,
    on_case: impl Fn() + Sync,
) -> Summary {
    let catalogue = Catalogue::new();
    let summary = Summary { ops: Op::all().into_iter().map(|op| (op, 0)).collect(), ..Summary::default() };
    let shared = Mutex::new((cases, summary));
    let lock = || shared.lock().expect("no thread panics while it holds the lock");
    let next_case = || {
        let (cases, summary) = &mut *lock();
        cases.next().filter(|_| summary.difference.is_none())
    };
    let work = |(): &mut ()| {
        let (mut judge, mut arenas) = (Judge::default(), Arena::all());
        while let Some(number) = next_case() {
            let random = &mut Random::new([seed, number]);
            let arena = &mut arenas[usize::from(random.percent(20))];
            let (function, values) = generate::kernel(random, &catalogue, arena, catalogue.subject(number));
            let reference = Kernel::new(function, Engine::Interp).expect("a generated kernel is well formed");
            let inputs = inputs::around(random, &reference, arena, values, &mut judge.expected);
            let verdict = judge.compare(&reference, arena, &inputs, engines);
            let verdict =
                verdict.map_err(|finding| Box::new(judge.minimise(seed, number, reference.function(), arena, finding)));
            lock().1.record(reference.function(), verdict);
            on_case();
        }
    };
    on_threads(&mut vec![(); threads], || {}, work);
    std::mem::take(&mut lock().1)
}

impl Summary {
    fn record(&mut self, function: &Function, verdict: Result<Vec<Outcome>, Box<Difference>>) {
        self.cases += 1;
        self.cases_with_calls += u64::from(!function.callees.is_empty());
        function.for_each_inst(|_, inst| inst.op().into_iter().for_each(|op| *self.ops.entry(op).or_default() += 1));
        match verdict {
            Ok(outcomes) => {
                self.runs += outcomes.len() as u64;
                self.faulted_cases += u64::from(outcomes[0].is_err());
                for fault in outcomes.into_iter().filter_map(Result::err) {
                    *self.faults.entry(fault.kind.code()).or_default() += 1;
                }
            }
            Err(found) if self.difference.as_ref().is_some_and(|first| first.case < found.case) => {}
            Err(found) => self.difference = Some(*found),
        }
    }
}

/// A difference before it is shrunk.
struct Finding {
    engine: Engine,
    input: Input,
    description: String,
}

/// One thread's memory, which all of its cases reuse.
#[derive(Default)]
struct Judge {
    expected: Memory,
    actual: Memory,
}

impl Judge {
    /// The interpreter's outcome on each input, if every engine agrees with it.
    fn compare(
        &mut self,
        reference: &Kernel,
        arena: &Arena,
        inputs: &[Input],
        engines: &[Engine],
    ) -> Result<Vec<Outcome>, Finding> {
        let compile = |&engine: &Engine| {
            compile(reference.function(), engine).map_err(|description| Finding {
                engine,
                input: inputs[0].clone(),
                description,
            })
        };
        let kernels = engines.iter().map(compile).collect::<Result<Vec<_>, _>>()?;
        let run = |kernel: &Kernel, input: &Input, memory: &mut Memory| {
            memory.reset(arena);
            memory.run(kernel, input)
        };
        let mut outcomes = Vec::new();
        for input in inputs {
            let expected = run(reference, input, &mut self.expected);
            for kernel in &kernels {
                let (engine, outcome) = (kernel.engine(), run(kernel, input, &mut self.actual));
                let (actual, expected) =
                    ((engine, &self.actual.ub, &outcome), (Engine::Interp, &self.expected.ub, &expected));
                let outside =
                    || (self.actual.outside != self.expected.outside).then(|| "GM or the output differs".into());
                let refusal = || {
                    let error = kernel.compiled_callees().find_map(|(_, outcome)| outcome.err())?;
                    Some(format!("{engine} refuses a callee: {}", error.message))
                };
                let difference = disagreement(actual, expected, &arena.binding.buffers);
                if let Some(description) = difference.or_else(outside).or_else(refusal) {
                    return Err(Finding { engine, input: input.clone(), description });
                }
            }
            outcomes.push(expected);
        }
        Ok(outcomes)
    }

    fn minimise(&mut self, seed: u64, case: u64, function: &Function, arena: &Arena, finding: Finding) -> Difference {
        let Finding { engine, input, mut description } = finding;
        let (function, input) = shrink::shrink(function.clone(), input, |function, input| {
            let Ok(reference) = Kernel::new(function.clone(), Engine::Interp) else { return false };
            let verdict = self.compare(&reference, arena, std::slice::from_ref(input), &[engine]);
            verdict.map_err(|finding| description = finding.description).is_err()
        });
        let file = (format!("fuzz-{seed}-{case}.bin"), arena.first_buffer().to_vec());
        let arguments = arena.words(&function, &input.values, &file.0);
        Difference { case, engine, description, function, arguments, file, max_steps: input.max_steps }
    }
}

/// A JIT that refuses a well-formed kernel, or panics on it, differs from the interpreter too.
fn compile(function: &Function, engine: Engine) -> Result<Kernel, String> {
    match catch_unwind(AssertUnwindSafe(|| Kernel::new(function.clone(), engine))) {
        Ok(compiled) => compiled.map_err(|error| format!("{engine} refuses the kernel: {}", error.message)),
        Err(_) => Err(format!("{engine} panics as it compiles the kernel")),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use vfjit_ir::sanitize::{Sanitizer, findings};
    use vfjit_ir::{Interpreter, parse};

    use super::*;
    use crate::trace::{Effect, Event, Filter, Span, Window, trace};
    use crate::{Argument, Arguments, Call};

    fn generated(number: u64, catalogue: &Catalogue, arena: &mut Arena) -> (Function, Input) {
        let (function, values) = generate::kernel(&mut Random::new([number]), catalogue, arena, None);
        (function, Input { values, max_steps: 100 })
    }

    /// Puts every step in words, and the origin of some bytes that they write. Gives the fault's code.
    fn trace_all(mut call: Call) -> Option<Code> {
        let (mut again, mut written) = (call.clone(), Vec::new());
        let summary = trace(&mut call, &Filter::default(), Window::ALL, |event| {
            let Event::Step(step) = event else { panic!("no step is left out") };
            assert!(format!("{step:#}").len() >= step.site.to_string().len());
            for effect in &step.effects {
                if let Effect::Access { writes: true, spans, .. } = effect {
                    written.extend(spans.last().map(|&(span, _)| Span { length: 1, is_element: true, ..span }));
                }
            }
        });
        let filter = Filter { spans: written.into_iter().rev().take(4).collect(), ..Filter::default() };
        let origins = trace(&mut again, &filter, Window::ALL, |_| {}).unwrap().origins;
        assert!(origins.len() == filter.spans.len() && origins.iter().all(|it| it.to_string().contains(&it.element)));
        summary.unwrap().fault.map(|error| error.code)
    }

    #[test]
    fn a_saved_case_replays_on_the_same_memory_with_the_same_outcome() {
        let (catalogue, folder) = (Catalogue::new(), tempfile::tempdir().unwrap());
        let file = folder.path().join("case.bin");
        for arena in &mut Arena::all() {
            for number in 0..60 {
                let (function, input) = generated(number, &catalogue, arena);
                std::fs::write(&file, arena.first_buffer()).unwrap();
                let text = function.to_string();
                let saved = Kernel::new(parse("case.vir", &text).unwrap(), Engine::Interp).unwrap();
                assert_eq!(saved.function().to_string(), text);
                let arguments = arena.words(&function, &input.values, file.to_str().unwrap()).iter().fold(
                    Arguments::new(),
                    |arguments, word| {
                        let (name, text) = word.split_once('=').unwrap();
                        arguments.with(name, Argument::parse(saved.param(name).unwrap(), text).unwrap())
                    },
                );
                let mut call = saved.bind(&arguments).unwrap();
                call.set_max_steps(input.max_steps);
                let mut memory = Memory::default();
                memory.reset(arena);
                let outcome = memory.run(&Kernel::new(function, Engine::Interp).unwrap(), &input);
                assert_eq!(trace_all(call.clone()), outcome.clone().err().map(|fault| fault.kind.code()));
                assert_eq!(call.run().map_err(|error| error.code), outcome.map_err(|fault| fault.kind.code()));
                assert!(call.ub().bytes() == memory.ub.bytes());
            }
        }
    }

    #[test]
    fn the_sanitizer_changes_nothing_that_a_kernel_does() {
        let (catalogue, [mut arena, _]) = (Catalogue::new(), Arena::all());
        let (mut plain, mut watched, mut codes) = (Memory::default(), Memory::default(), BTreeSet::new());
        for number in 0..600 {
            let (function, input) = generated(number, &catalogue, &mut arena);
            let interpreter = Interpreter::new(&function).unwrap();
            let written = Vec::from_iter(arena.binding.buffers[..2].iter().map(|buffer| buffer.bytes.clone()));
            [&mut plain, &mut watched].into_iter().for_each(|memory| memory.reset(&arena));
            let shadow = &mut vfjit_ir::Ub::new();
            let mut sanitizer = Sanitizer::new(&interpreter, &written, shadow);
            let (outcome, report) =
                watched.with_host(|ub, host| sanitizer.run(ub, host, &input.values, input.max_steps));
            assert_eq!(
                outcome,
                plain.with_host(|ub, host| interpreter.run_on(ub, host, &input.values, input.max_steps))
            );
            assert!(watched.ub.bytes() == plain.ub.bytes());
            codes.extend(findings(&function, vec![report]).iter().map(|finding| finding.kind.code()));
        }
        assert!([Code::Uninitialized, Code::MissingBarrier, Code::Unflushed].iter().all(|code| codes.contains(code)));
    }

    #[test]
    fn simplifying_callees_changes_nothing_that_a_kernel_does() {
        let (catalogue, [mut arena, _]) = (Catalogue::new(), Arena::all());
        let (mut memories, mut changed) = ([Memory::default(), Memory::default()], 0);
        for number in 0..1500 {
            let (mut function, mut input) = generated(number, &catalogue, &mut arena);
            for index in Arena::own_params(&function).rev() {
                shrink::fix_param(&mut function, &mut input, index);
            }
            let mut simple = function.clone();
            simple.simplify_callees();
            changed += usize::from(simple.callees != function.callees);
            let [before, after] = [(0, function), (1, simple)].map(|(side, function)| {
                memories[side].reset(&arena);
                memories[side].run(&Kernel::new(function, Engine::Interp).unwrap(), &input)
            });
            assert_eq!(before, after, "case {number}");
            assert!(memories[0].ub.bytes() == memories[1].ub.bytes(), "case {number}");
        }
        assert!(changed > 200, "{changed}");
    }

    #[test]
    fn a_kernel_shrinks_to_the_op_that_matters() {
        let insts = |function: &Function| {
            let mut ops = Vec::new();
            function.for_each_inst(|_, inst| ops.extend(inst.callee().is_none().then(|| inst.op())));
            ops
        };
        let guilty =
            |function: &Function| vfjit_ir::verify(function).is_ok() && insts(function).contains(&Some(Op::LoadBlocks));
        let (catalogue, [mut arena, _]) = (Catalogue::new(), Arena::all());
        let all = (0..2000).map(|number| generated(number, &catalogue, &mut arena));
        let cases: Vec<_> = all.filter(|(function, _)| guilty(function)).take(10).collect();
        assert_eq!(cases.len(), 10);
        for (function, input) in cases {
            let (small, _) = shrink::shrink(function, input, |function, _| guilty(function));
            assert_eq!(insts(&small), [Some(Op::LoadBlocks)], "{small}");
        }
    }
}
