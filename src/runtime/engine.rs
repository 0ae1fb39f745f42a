//! The engines, and which of them this host can run.

use std::fmt;

use vfjit_ir::{Code, Error, Function};
use vfjit_jit::Target;

/// What runs a kernel. All engines leave the same bytes and report the same fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Engine {
    /// The interpreter, which defines the results.
    Interp,
    /// The portable JIT, with 128-bit vectors.
    Cranelift,
    /// The JIT for hosts that have AVX2.
    Avx2,
    /// The JIT for hosts that have AVX-512.
    Wide,
}

impl Engine {
    /// Every engine, the slowest first.
    pub const ALL: [Engine; 4] = [Engine::Interp, Engine::Cranelift, Engine::Avx2, Engine::Wide];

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
            Engine::Avx2 => "avx2",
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

    pub(super) const fn target(self) -> Option<Target> {
        match self {
            Engine::Interp => None,
            Engine::Cranelift => Some(Target::Cranelift),
            Engine::Avx2 => Some(Target::Avx2),
            Engine::Wide => Some(Target::Wide),
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
