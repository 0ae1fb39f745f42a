//! A kernel's callees, each of which is compiled when it is first called.

use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use cranelift_entity::PrimaryMap;
use vfjit_ir::{Builder, Callee, Error, Fault, Function, Host, Interpreter, MAX_CALL_DEPTH, Ub};

use crate::frame::Frame;
use crate::lower::Role;
use crate::{Code, SMALL_STACK_BYTES, Target};

/// A callee whose own frame is larger than this gets a new stack.
const CALLEE_FRAME_BYTES: usize = 24 << 10;
/// What the deepest chain of calls takes, with as much again at each level for the Rust between two functions.
pub const CALL_STACK_BYTES: usize = MAX_CALL_DEPTH * 2 * CALLEE_FRAME_BYTES;
/// The compiler's stack. A block that waits runs on a small one, whose end `stacker` no longer knows.
const COMPILER_STACK_BYTES: usize = 4 << 20;

/// Each callee is compared with all that are shared, so there is a limit to those.
const MAX_SHARED: usize = 1024;

pub struct Callees {
    /// A kernel that has these callees, and no code.
    holder: Function,
    target: Target,
    code: PrimaryMap<Callee, OnceLock<Result<Arc<Code>, Error>>>,
    /// The code of each callee that lies at one position, for those that differ from it only in that.
    shared: Mutex<Vec<(Function, Arc<Code>)>>,
    /// Runs those that could not be compiled, since the run is under way by then.
    interpreter: OnceLock<Interpreter>,
}

impl Callees {
    /// Those of a verified kernel.
    pub fn new(kernel: &Function, target: Target) -> Callees {
        let (files, callees) = (kernel.files.clone(), kernel.callees.clone());
        Callees {
            code: callees.values().map(|_| OnceLock::new()).collect(),
            holder: Function { files, callees, ..Builder::new("").finish() },
            target,
            shared: Mutex::default(),
            interpreter: OnceLock::new(),
        }
    }

    pub fn function(&self, callee: Callee) -> &Function {
        &self.holder.callees[callee]
    }

    /// How compiling went, for each that has been called.
    pub fn outcomes(&self) -> impl Iterator<Item = (Callee, Result<(), &Error>)> {
        self.code.iter().filter_map(|(callee, code)| Some((callee, code.get()?.as_ref().map(drop))))
    }

    /// Runs a callee on the steps and the arguments in `words`, and leaves there the steps that are left and the
    /// results. The caller has kept its share of [`CALL_STACK_BYTES`] for it.
    ///
    /// # Safety
    /// The first word is set, and one more for each parameter.
    #[inline]
    pub unsafe fn call(
        &self,
        callee: Callee,
        ub: &mut Ub,
        host: &dyn Host,
        words: &mut [MaybeUninit<i64>],
    ) -> Result<(), Box<Fault>> {
        let function = self.function(callee);
        // SAFETY: the caller vouches for these words.
        let given = unsafe { words[..=function.params.len()].assume_init_ref() };
        let (steps, arguments) = (given[0], &given[1..]);
        let Ok(code) = self.code[callee].get_or_init(|| self.code_of(function)) else {
            let (results, left) = self.interpreter().call(callee, ub, host, arguments, steps as u64)?;
            words[0].write(left.try_into().unwrap_or(i64::MAX));
            words[1..][..results.len()].write_copy_of_slice(&results);
            return Ok(());
        };
        let mut frame = Frame::new(&code.services, ub, host);
        frame.callees = Some(self);
        let stack_bytes = code.stack_bytes + CALL_STACK_BYTES + SMALL_STACK_BYTES;
        match code.stack_bytes > CALLEE_FRAME_BYTES {
            true => stacker::grow(stack_bytes, || code.enter(&mut frame, arguments, steps)),
            false => code.enter(&mut frame, arguments, steps),
        }
        if let Some(mut fault) = frame.fault {
            fault.position = function.sole_position().unwrap_or(fault.position);
            return Err(fault);
        }
        // Most callees have no results, and a copy of a length that is not constant is a call.
        match function.result_count() {
            0 => words[0] = frame.returned()[0],
            count => words[..=count].copy_from_slice(&frame.returned()[..=count]),
        }
        Ok(())
    }

    #[cold]
    fn code_of(&self, function: &Function) -> Result<Arc<Code>, Error> {
        if function.sole_position().is_none() {
            return self.compile(function).map(Arc::new);
        }
        let (unplaced, mut shared) =
            (function.placed_at(None), self.shared.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some((_, code)) = shared.iter().find(|known| known.0 == unplaced) {
            return Ok(code.clone());
        }
        let code = Arc::new(self.compile(&unplaced)?);
        if shared.len() < MAX_SHARED {
            shared.push((unplaced, code.clone()));
        }
        Ok(code)
    }

    /// A panic must not unwind into compiled code.
    fn compile(&self, function: &Function) -> Result<Code, Error> {
        let compile = AssertUnwindSafe(|| Code::of_verified(function, self.target, Role::Callee));
        stacker::grow(COMPILER_STACK_BYTES, || catch_unwind(compile))
            .unwrap_or_else(|_| Err(Error::new(vfjit_ir::Code::Engine, "the JIT panics as it compiles a callee")))
    }

    #[cold]
    fn interpreter(&self) -> &Interpreter {
        let lay_out = || Interpreter::new(&self.holder).expect("the callees are verified");
        self.interpreter.get_or_init(|| stacker::grow(COMPILER_STACK_BYTES, lay_out))
    }
}
