//! The interpreter, which defines what every op means.
//!
//! This file runs control flow. [`evaluate`] gives the meaning of the ops that compute, and `loads` and `stores` that
//! of the ops that touch memory. None of it is shared with the JIT's lowering, so that comparing the two proves
//! something.

mod atomics;
mod casts;
mod evaluate;
mod floats;
mod frame;
mod grids;
mod integers;
mod lanes;
mod loads;
mod local;
mod masks;
mod observer;
mod program;
mod reductions;
mod registers;
mod stores;
mod streams;
mod transfers;
mod watcher;

pub use self::evaluate::evaluate;
pub(crate) use self::frame::scalar;
use self::frame::set_scalar;
pub use self::frame::{Operands, Results};
pub use self::observer::Executed;
pub(crate) use self::observer::Observer;
use self::program::{Binary, Step};
pub(crate) use self::program::{Move, Program};
pub(crate) use self::streams::contents as stream_contents;
pub use self::transfers::perform;
use self::watcher::Watcher;
pub use self::watcher::{Maker, Watched};
use crate::{Access, Callee, Error, Fault, FaultKind, Function, Host, IntOp, NoHost, Op, Type, Ub, Violation, verify};

/// Runs a function once, with one argument for each parameter. Each round that a loop finishes takes one step.
///
/// # Panics
/// If the function does not [`verify`], or the number of arguments is wrong.
pub fn interpret(function: &Function, ub: &mut Ub, arguments: &[i64], max_steps: u64) -> Result<(), Box<Fault>> {
    Interpreter::new(function).expect("the function is well formed").run(ub, arguments, max_steps)
}

/// A function that is laid out to be interpreted many times.
#[derive(Debug)]
pub struct Interpreter(Program);

impl Interpreter {
    /// Verifies a function, and lays it out.
    pub fn new(function: &Function) -> Result<Interpreter, Error> {
        verify(function)?;
        Ok(Interpreter(Program::new(function)))
    }

    /// Runs the function, as [`interpret`] does.
    ///
    /// # Panics
    /// If the number of arguments is wrong.
    pub fn run(&self, ub: &mut Ub, arguments: &[i64], max_steps: u64) -> Result<(), Box<Fault>> {
        self.run_on(ub, &NoHost, arguments, max_steps)
    }

    /// Runs the function as a block of a launch.
    ///
    /// # Panics
    /// If the number of arguments is wrong.
    pub fn run_on(&self, ub: &mut Ub, host: &dyn Host, arguments: &[i64], max_steps: u64) -> Result<(), Box<Fault>> {
        self.observe(ub, host, arguments, max_steps, &mut ())
    }

    /// Runs it as [`run_on`](Interpreter::run_on) does, and shows `watch` each op but plain integer arithmetic.
    pub fn trace(
        &self,
        ub: &mut Ub,
        host: &dyn Host,
        arguments: &[i64],
        max_steps: u64,
        watch: &mut dyn FnMut(&Watched<'_>),
    ) -> Result<(), Box<Fault>> {
        self.observe(ub, host, arguments, max_steps, &mut Watcher::new(watch))
    }

    /// Runs one callee by itself, and gives its results and the steps that are left.
    ///
    /// # Panics
    /// If there is no such callee, or the number of arguments is wrong.
    pub fn call(
        &self,
        callee: Callee,
        ub: &mut Ub,
        host: &dyn Host,
        arguments: &[i64],
        max_steps: u64,
    ) -> Result<(Vec<i64>, u64), Box<Fault>> {
        let (linkage, frame) = (&self.0.callees[callee], &mut self.0.callee_frame(callee, arguments));
        let steps_left = self.run_from(linkage.entry, frame, ub, host, max_steps, &mut ())?;
        Ok((linkage.results.iter().map(|&offset| scalar(frame, offset)).collect(), steps_left))
    }

    pub(crate) fn program(&self) -> &Program {
        &self.0
    }

    pub(crate) fn observe(
        &self,
        ub: &mut Ub,
        host: &dyn Host,
        arguments: &[i64],
        max_steps: u64,
        observer: &mut impl Observer,
    ) -> Result<(), Box<Fault>> {
        self.run_from(self.0.entry, &mut self.0.start_frame(arguments), ub, host, max_steps, observer).map(drop)
    }

    /// Gives the steps that are left.
    fn run_from(
        &self,
        mut next: usize,
        frame: &mut [u8],
        ub: &mut Ub,
        host: &dyn Host,
        mut steps_left: u64,
        observer: &mut impl Observer,
    ) -> Result<u64, Box<Fault>> {
        let program = &self.0;
        let local = &mut program.local.image()[..];
        while let Some(step) = program.steps.get(next) {
            let here = next;
            next += 1;
            match *step {
                Step::Add(binary) => apply(here, IntOp::Add, binary, frame, observer),
                Step::Mul(binary) => apply(here, IntOp::Mul, binary, frame, observer),
                Step::Int(op, binary) => apply(here, op, binary, frame, observer),
                Step::Wrap { to, from, result } => {
                    set_scalar(frame, result, to.wrap(scalar(frame, from)));
                    observer.computed(here, None, [from; 2], result, frame);
                }
                Step::Op { op, access, operands: ref offsets, results } => {
                    let (earlier, later) = frame.split_at_mut(results);
                    let operands = Operands::new(earlier, offsets);
                    let outcome = execute(op, access, operands, Results::new(later), ub, local, host);
                    let (roles, types) = (op.operands(), op.results());
                    let executed =
                        Executed { op, ub, host, program, step: here, access, roles, types, frame, offsets, results };
                    if let Err(kind) = outcome {
                        observer.faulted(&executed);
                        return Err(program.fault(kind, here, frame));
                    }
                    observer.executed(&executed);
                }
                Step::Jump { finishes_round, ref moves, to } => {
                    steps_left = match steps_left.checked_sub(finishes_round.into()) {
                        Some(fewer) => fewer,
                        None => host.more_steps().map_err(|kind| program.fault(kind, here, frame))?.get() - 1,
                    };
                    for &moved @ Move { ty, from, to } in moves {
                        match ty {
                            Type::Scalar => set_scalar(frame, to, scalar(frame, from)),
                            _ => frame.copy_within(from..from + ty.bytes(), to),
                        }
                        observer.moved(moved);
                    }
                    next = to;
                }
                Step::JumpIf { condition, to } => {
                    observer.branched(here, condition, frame);
                    if scalar(frame, condition) != 0 {
                        next = to;
                    }
                }
                Step::Call { callee, link, to } => {
                    set_scalar(frame, link, next as i64);
                    observer.called(here, callee);
                    next = to;
                }
                Step::Return { link } => match scalar(frame, link) {
                    0 => break,
                    after_call => next = after_call as usize,
                },
            }
        }
        Ok(steps_left)
    }
}

#[inline(always)]
fn apply(step: usize, op: IntOp, Binary { a, b, result }: Binary, frame: &mut [u8], observer: &mut impl Observer) {
    set_scalar(frame, result, op.apply(scalar(frame, a), scalar(frame, b)));
    observer.computed(step, Some(op), [a, b], result, frame);
}

/// Carries out one op by itself, in a lone block with no GM and no local memory.
///
/// # Panics
/// If an operand or a result lies outside its bytes.
pub fn rehearse(op: Op, operands: Operands<'_>, results: Results<'_>, ub: &mut Ub) -> Result<(), FaultKind> {
    execute(op, op.access(), operands, results, ub, &mut [], &NoHost)
}

#[inline(always)]
fn execute(
    op: Op,
    access: Option<Access>,
    operands: Operands<'_>,
    results: Results<'_>,
    ub: &mut Ub,
    local: &mut [u8],
    host: &dyn Host,
) -> Result<(), FaultKind> {
    if op.uses_host() {
        return perform(op, operands, results, ub, host);
    }
    if op.uses_local() {
        return local::access(op, operands, results, local);
    }
    let Some(access) = access else { return evaluate(op, operands, results) };
    let address = operands.scalar(0);
    let outcome = if address & (access.align as i64 - 1) != 0 {
        Err(Violation::Misaligned(address))
    } else if op.is_stream() {
        streams::stream(op, operands, results, ub)
    } else if access.writes {
        stores::store(op, operands, ub)
    } else {
        loads::load(op, operands, results, ub)
    };
    outcome.map_err(|violation| FaultKind::Access { op, address, violation })
}

/// Where a register's block lies in memory, for an op on blocks.
fn block_address(base: i64, stride: i64, block: usize) -> i64 {
    base.wrapping_add(stride.wrapping_mul((block * crate::BLOCK_BYTES) as i64))
}

/// Where the element of a gathered or scattered lane lies in memory.
fn element_address(base: i64, element: crate::Width, indices: &crate::Vector, lane: usize) -> i64 {
    let index = lanes::lane(indices, element.indexed_lane(), lane) as u32;
    base.wrapping_add(i64::from(index) * element.bytes() as i64)
}
