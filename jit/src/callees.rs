//! A kernel's callees, each of which is compiled when it is first called.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use cranelift_entity::PrimaryMap;
use smallvec::SmallVec;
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

/// The steps that are left, and then the arguments of a call or its results.
pub type Words = SmallVec<[i64; 8]>;

pub struct Callees {
    /// A kernel that has these callees, and no code.
    holder: Function,
    target: Target,
    code: PrimaryMap<Callee, OnceLock<Result<Code, Error>>>,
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

    /// Runs a callee. The caller has left its share of [`CALL_STACK_BYTES`] for it.
    #[inline]
    pub fn call(
        &self,
        callee: Callee,
        ub: &mut Ub,
        host: &dyn Host,
        arguments: &[i64],
        steps: i64,
    ) -> Result<Words, Box<Fault>> {
        let Ok(code) = self.code[callee].get_or_init(|| self.compile(callee)) else {
            return self.interpret(callee, ub, host, arguments, steps);
        };
        let mut frame = Frame::new(&code.services, ub, host);
        frame.callees = Some(self);
        let stack_bytes = code.stack_bytes + CALL_STACK_BYTES + SMALL_STACK_BYTES;
        match code.stack_bytes > CALLEE_FRAME_BYTES {
            true => stacker::grow(stack_bytes, || code.enter(&mut frame, arguments, steps)),
            false => code.enter(&mut frame, arguments, steps),
        }
        if let Some(fault) = frame.fault {
            return Err(fault);
        }
        // SAFETY: a callee that does not fault writes these words before it returns.
        Ok(SmallVec::from_slice(unsafe { frame.words(1 + self.function(callee).result_count()) }))
    }

    /// A panic must not unwind into compiled code.
    #[cold]
    fn compile(&self, callee: Callee) -> Result<Code, Error> {
        let compile = AssertUnwindSafe(|| Code::of_verified(self.function(callee), self.target, Role::Callee));
        stacker::grow(COMPILER_STACK_BYTES, || catch_unwind(compile))
            .unwrap_or_else(|_| Err(Error::new(vfjit_ir::Code::Engine, "the JIT panics as it compiles a callee")))
    }

    #[cold]
    fn interpret(
        &self,
        callee: Callee,
        ub: &mut Ub,
        host: &dyn Host,
        arguments: &[i64],
        steps: i64,
    ) -> Result<Words, Box<Fault>> {
        let lay_out = || Interpreter::new(&self.holder).expect("the callees are verified");
        let interpreter = self.interpreter.get_or_init(|| stacker::grow(COMPILER_STACK_BYTES, lay_out));
        let (results, left) = interpreter.call(callee, ub, host, arguments, steps as u64)?;
        Ok([left.try_into().unwrap_or(i64::MAX)].into_iter().chain(results).collect())
    }
}
