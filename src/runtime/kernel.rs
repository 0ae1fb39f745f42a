//! A function that is compiled for an engine.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use vfjit_ir::{Callee, Error, Function, Host, Interpreter, Param, Ub};

use super::{Arguments, Call, Engine, Outcome, Signature};

/// A compiled kernel. Its code does not depend on any argument. Clones share that code, also across threads.
#[derive(Clone)]
pub struct Kernel(Arc<Compiled>);

struct Compiled {
    function: Function,
    engine: Engine,
    executable: Executable,
    signature: Signature,
}

#[allow(clippy::large_enum_variant, reason = "it is already behind a pointer, and a second would slow each call")]
enum Executable {
    Interpreted(Interpreter),
    Jitted(vfjit_jit::Code),
}

impl Kernel {
    /// Verifies a function, and compiles it. With `None` for the engine, which is `auto`, that is the fastest on this
    /// host, or the interpreter if that one refuses.
    pub fn new(function: Function, engine: impl Into<Option<Engine>>) -> Result<Kernel, Error> {
        let compile = |engine: Engine| match engine.target() {
            None => Interpreter::new(&function).map(|interpreter| (engine, Executable::Interpreted(interpreter))),
            Some(target) => vfjit_jit::Code::compile(&function, target).map(|code| (engine, Executable::Jitted(code))),
        };
        let (engine, executable) = match engine.into() {
            Some(engine) => compile(engine)?,
            None => compile(Engine::fastest()).or_else(|_| compile(Engine::Interp))?,
        };
        let signature = Signature::new(&function);
        Ok(Kernel(Arc::new(Compiled { function, engine, executable, signature })))
    }

    /// Its IR.
    pub fn function(&self) -> &Function {
        &self.0.function
    }

    /// The engine that runs it.
    pub fn engine(&self) -> Engine {
        self.0.engine
    }

    /// Each callee that a run has had a JIT compile so far, and how that went. The interpreter runs one that failed.
    pub fn compiled_callees(&self) -> impl Iterator<Item = (Callee, Result<(), &Error>)> {
        let code = if let Executable::Jitted(code) = &self.0.executable { Some(code) } else { None };
        code.into_iter().flat_map(vfjit_jit::Code::compiled_callees)
    }

    /// The parameter with this name.
    pub fn param(&self, name: &str) -> Result<&Param, Error> {
        Ok(&self.function().params[self.signature().index(self.function(), name)?])
    }

    /// The same, or what stands for a part of a parameter in GM: a tensor of a list such as `x[1]`, or a field such as
    /// `tiling.rows`.
    #[inline]
    pub fn input(&self, name: &str) -> Result<Cow<'_, Param>, Error> {
        self.signature().input(self.function(), name)
    }

    /// Checks the arguments, and lays their buffers out in GM and in a new UB. Arrays that are passed by value become
    /// GM buffers with no copy.
    pub fn bind(&self, arguments: impl Into<Arguments>) -> Result<Call, Error> {
        let mut call = self.unbound();
        call.rebind(arguments.into()).map(|()| call)
    }

    /// A call that has no buffers, for [`Call::rebind`].
    pub fn unbound(&self) -> Call {
        Call::new(self.clone())
    }

    /// Whether it touches GM, asks for its block or prints, as a vector function does not.
    pub fn is_whole(&self) -> bool {
        self.signature().uses_host
    }

    /// Whether its blocks may wait for one another, and so run by turns.
    pub(crate) fn waits(&self) -> bool {
        self.signature().waits
    }

    pub(super) fn signature(&self) -> &Signature {
        &self.0.signature
    }

    pub(crate) fn execute_on(&self, ub: &mut Ub, host: &dyn Host, values: &[i64], max_steps: u64) -> Outcome {
        match &self.0.executable {
            Executable::Interpreted(interpreter) => interpreter.run_on(ub, host, values, max_steps),
            Executable::Jitted(code) => code.run_on(ub, host, values, max_steps),
        }
    }

    #[inline(always)]
    pub(crate) fn execute(&self, ub: &mut Ub, values: &[i64], max_steps: u64) -> Outcome {
        match &self.0.executable {
            Executable::Interpreted(interpreter) => interpreter.run(ub, values, max_steps),
            Executable::Jitted(code) => code.run(ub, values, max_steps),
        }
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kernel").field("name", &self.function().name).field("engine", &self.engine()).finish()
    }
}
