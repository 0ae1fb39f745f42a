//! Compiles the IR of vfjit to host SIMD code.
//!
//! `plan` decides which checks move before a loop nest, `lower` turns each op into the primitives of `lir`, and a
//! target turns those into machine code. Nothing here knows C++.

mod cranelift;
mod executable;
mod frame;
mod lir;
mod lower;
mod plan;
mod wide;

use vfjit_ir::{Error, Fault, Function, Host, NoHost, Ub};

use self::executable::Executable;
use self::frame::{Frame, Site};

/// A kind of host code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// 16-byte slices through Cranelift, on x86-64 and AArch64.
    Cranelift,
    /// 64-byte slices in AVX-512.
    Wide,
}

impl Target {
    /// Whether this host can run it.
    pub fn is_available(self) -> bool {
        self.missing_feature().is_none()
    }

    fn missing_feature(self) -> Option<&'static str> {
        match self {
            Target::Cranelift => cranelift::missing_feature(),
            Target::Wide => wide::missing_feature(),
        }
    }

    fn lower(self, function: &Function) -> Result<(lir::Program, Vec<Site>), Error> {
        vfjit_ir::verify(function)?;
        Ok(lower::lower(function, if self == Target::Wide { wide::traits() } else { cranelift::TRAITS }))
    }
}

type Entry = unsafe extern "C" fn(*mut Frame, ub: *mut u8, arguments: *const i64, ends: *const u32, steps: i64);

/// A function as host code. Any number of threads may run it at once, each on its own UB.
pub struct Code {
    executable: Executable,
    sites: Vec<Site>,
    param_count: usize,
}

impl Code {
    /// Verifies a function, and compiles it for this host.
    pub fn compile(function: &Function, target: Target) -> Result<Code, Error> {
        if let Some(feature) = target.missing_feature() {
            let message = format!("the engine needs {feature}, which this host lacks");
            return Err(Error::new(vfjit_ir::Code::Engine, message).note("every engine gives the same results"));
        }
        let isa = cranelift::isa(None)?;
        let (program, sites) = target.lower(function)?;
        let image = match target {
            Target::Cranelift => cranelift::compile(&program, &*isa)?,
            Target::Wide => wide::compile(&program)?,
        };
        Ok(Code { executable: Executable::new(isa, &image)?, sites, param_count: function.params.len() })
    }

    /// Runs it as [`vfjit_ir::interpret`] would.
    ///
    /// # Panics
    /// Unless there is one argument for each parameter.
    #[inline]
    pub fn run(&self, ub: &mut Ub, arguments: &[i64], max_steps: u64) -> Result<(), Box<Fault>> {
        self.run_on(ub, &NoHost, arguments, max_steps)
    }

    /// Runs it as a block of a launch.
    ///
    /// # Panics
    /// Unless there is one argument for each parameter.
    #[inline]
    pub fn run_on(&self, ub: &mut Ub, host: &dyn Host, arguments: &[i64], max_steps: u64) -> Result<(), Box<Fault>> {
        assert_eq!(arguments.len(), self.param_count, "there is one argument for each parameter");
        let bytes = ub.with_margins_mut().as_mut_ptr().wrapping_add(Ub::MARGIN);
        let ends = ub.writable_ends().as_ptr();
        let mut frame = Frame::new(&self.sites, ub, host);
        // SAFETY: the code was compiled for this host, with this signature, from a verified function. It reads one
        // argument for each parameter, and proves or checks that each access is within UB's margins before making
        // it. The frame's reference to `ub` is used only while the code waits for the routine, and neither the
        // bytes nor the ends ever move.
        unsafe {
            let entry = std::mem::transmute::<*const u8, Entry>(self.executable.entry());
            entry(&raw mut frame, bytes, arguments.as_ptr(), ends, max_steps.try_into().unwrap_or(i64::MAX));
        }
        frame.fault.map_or(Ok(()), Err)
    }
}

/// A function's host code as text. With a `triple`, it is for that kind of host's baseline CPU.
pub fn assembly(function: &Function, target: Target, triple: Option<&str>) -> Result<String, Error> {
    let isa = cranelift::isa(triple)?;
    let (program, _) = target.lower(function)?;
    match (target, isa.triple().architecture) {
        (Target::Cranelift, _) => cranelift::assembly(&program, &*isa),
        (Target::Wide, target_lexicon::Architecture::X86_64) => wide::assembly(&program),
        (Target::Wide, other) => {
            Err(Error::new(vfjit_ir::Code::Engine, format!("the wide engine has no code for {other}")))
        }
    }
}
