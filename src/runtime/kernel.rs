//! A function that is compiled for an engine.

use std::fmt;
use std::sync::Arc;

use vfjit_ir::{Code, Error, Function, Host, Interpreter, Param, Ub};
use vfjit_jit::Target;

use super::{Arguments, Call, Outcome, Signature};

/// What runs a kernel. All engines leave the same bytes and report the same fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Engine {
    /// The interpreter, which defines the results.
    Interp,
    /// The portable JIT, with 128-bit vectors.
    Cranelift,
    /// The JIT for hosts that have AVX-512.
    Wide,
}

impl Engine {
    /// Every engine, the slowest first.
    pub const ALL: [Engine; 3] = [Engine::Interp, Engine::Cranelift, Engine::Wide];

    /// The engines that this host can run, the slowest first.
    pub fn available() -> impl Iterator<Item = Engine> {
        Engine::ALL.into_iter().filter(|engine| engine.target().is_none_or(Target::is_available))
    }

    /// The fastest engine on this host.
    pub fn fastest() -> Engine {
        Engine::available().last().unwrap_or(Engine::Interp)
    }

    /// Its name on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Engine::Interp => "interp",
            Engine::Cranelift => "cranelift",
            Engine::Wide => "wide",
        }
    }

    /// The engine with this name, which for `auto` is the fastest.
    pub fn named(name: &str) -> Option<Engine> {
        Engine::ALL.into_iter().find(|engine| engine.name() == name).or_else(|| (name == "auto").then(Engine::fastest))
    }

    /// The code that it makes of a function, for this host or for a target triple.
    pub fn assembly(self, function: &Function, triple: Option<&str>) -> Result<String, Error> {
        let target = self.target().ok_or_else(|| Error::new(Code::Engine, "the interpreter makes no host code"))?;
        vfjit_jit::assembly(function, target, triple)
    }

    const fn target(self) -> Option<Target> {
        match self {
            Engine::Interp => None,
            Engine::Cranelift => Some(Target::Cranelift),
            Engine::Wide => Some(Target::Wide),
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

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
    /// Verifies a function, and compiles it.
    pub fn new(function: Function, engine: Engine) -> Result<Kernel, Error> {
        let executable = match engine.target() {
            None => Executable::Interpreted(Interpreter::new(&function)?),
            Some(target) => Executable::Jitted(vfjit_jit::Code::compile(&function, target)?),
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

    /// The parameter with this name.
    pub fn param(&self, name: &str) -> Result<&Param, Error> {
        Ok(&self.function().params[self.signature().index(self.function(), name)?])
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
