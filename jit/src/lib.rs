//! Compiles the IR of vfjit to host SIMD code.
//!
//! `plan` decides which checks move before a loop nest, `lower` turns each op into the primitives of `lir`, and a
//! target turns those into machine code. Nothing here knows C++.

mod callees;
mod cranelift;
mod executable;
mod frame;
mod lir;
mod lower;
mod plan;
mod size;
mod x86;

use smallvec::SmallVec;
use vfjit_ir::{Callee, Error, Fault, Function, Host, NoHost, Ub};

use self::callees::{CALL_STACK_BYTES, Callees};
use self::executable::Executable;
use self::frame::{Frame, Services, Site};
use self::lower::Role;
use self::x86::{Avx2, Avx512, Isa};

/// A kind of host code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// 16-byte slices through Cranelift, on x86-64 and AArch64.
    Cranelift,
    /// 32-byte slices in AVX2.
    Avx2,
    /// 64-byte slices in AVX-512.
    Wide,
}

impl Target {
    /// Every target, the slowest first.
    pub const ALL: [Target; 3] = [Target::Cranelift, Target::Avx2, Target::Wide];

    /// Whether this host can run it.
    pub fn is_available(self) -> bool {
        self.missing_feature().is_none()
    }

    fn missing_feature(self) -> Option<&'static str> {
        match self {
            Target::Cranelift => cranelift::missing_feature(),
            Target::Avx2 => Avx2::missing_feature(),
            Target::Wide => Avx512::missing_feature(),
        }
    }

    fn lower(self, function: &Function, role: Role) -> Result<(lir::Program, Vec<Site>), Error> {
        let traits = match self {
            Target::Cranelift => cranelift::TRAITS,
            Target::Avx2 => Avx2::traits(),
            Target::Wide => Avx512::traits(),
        };
        let (program, sites) = size::with_room(function, || lower::lower(function, role, traits))?;
        debug_assert_eq!(lir::verify(&program, &traits), Ok(()));
        Ok((program, sites))
    }
}

type Entry = unsafe extern "C" fn(*mut Frame, ub: *mut u8, arguments: *const i64, ends: *const u32, steps: i64);

/// A function as host code. Any number of threads may run it at once, each on its own UB.
pub struct Code {
    executable: Executable,
    services: Services,
    param_count: usize,
    /// What its own frame takes of the stack.
    stack_bytes: usize,
    /// Present if it parks values or has local memory.
    memory: Option<Memory>,
    /// Present if it is a kernel that has some.
    callees: Option<Box<Callees>>,
}

/// The memory that a call needs besides its frame and its stack.
struct Memory {
    parked_bytes: usize,
    /// Local memory, as each call finds it.
    local: Vec<u8>,
}

/// What any thread is taken to have left, for the code's own frame and again for the routine that it calls.
const SMALL_STACK_BYTES: usize = 64 << 10;

/// So much local memory is kept on the stack, since to allocate it would be much of a short call.
const INLINE_LOCAL_BYTES: usize = 1024;

impl Code {
    /// Verifies a kernel, and compiles it for this host. Each callee is compiled when it is first called.
    pub fn compile(kernel: &Function, target: Target) -> Result<Code, Error> {
        if let Some(feature) = target.missing_feature() {
            let message = format!("the engine needs {feature}, which this host lacks");
            return Err(Error::new(vfjit_ir::Code::Engine, message).note("every engine gives the same results"));
        }
        vfjit_ir::verify(kernel)?;
        let callees = (!kernel.callees.is_empty()).then(|| Box::new(Callees::new(kernel, target)));
        Ok(Code { callees, ..Code::of_verified(kernel, target, Role::Kernel)? })
    }

    fn of_verified(function: &Function, target: Target, role: Role) -> Result<Code, Error> {
        let isa = cranelift::isa(None)?;
        let (program, sites) = target.lower(function, role)?;
        let image = match target {
            Target::Cranelift => cranelift::compile(&program, &*isa)?,
            Target::Avx2 => x86::compile::<Avx2>(&program)?,
            Target::Wide => x86::compile::<Avx512>(&program)?,
        };
        let memory = Memory { parked_bytes: program.parked_bytes, local: function.local.image() };
        Ok(Code {
            executable: Executable::new(isa, &image)?,
            services: Services::new(sites, function.inlined.clone()),
            param_count: function.params.len(),
            stack_bytes: image.stack_bytes,
            memory: Some(memory).filter(|memory| memory.parked_bytes > 0 || !memory.local.is_empty()),
            callees: None,
        })
    }

    /// Each callee that has been called so far, and how compiling it went. The interpreter runs one that failed.
    pub fn compiled_callees(&self) -> impl Iterator<Item = (Callee, Result<(), &Error>)> {
        self.callees.iter().flat_map(|callees| callees.outcomes())
    }

    /// Runs it as [`vfjit_ir::interpret`] would.
    ///
    /// # Panics
    /// Unless there is one argument for each parameter.
    #[inline(always)]
    pub fn run(&self, ub: &mut Ub, arguments: &[i64], max_steps: u64) -> Result<(), Box<Fault>> {
        self.run_on(ub, &NoHost, arguments, max_steps)
    }

    /// Runs it as a block of a launch.
    ///
    /// # Panics
    /// Unless there is one argument for each parameter.
    #[inline(always)]
    pub fn run_on(&self, ub: &mut Ub, host: &dyn Host, arguments: &[i64], max_steps: u64) -> Result<(), Box<Fault>> {
        let mut frame = Frame::new(&self.services, ub, host);
        let steps = max_steps.try_into().unwrap_or(i64::MAX);
        match self.stack_bytes > SMALL_STACK_BYTES || self.callees.is_some() {
            true => self.enter_with_stack(&mut frame, arguments, steps),
            false => self.enter(&mut frame, arguments, steps),
        }
        frame.fault.map_or(Ok(()), Err)
    }

    #[cold]
    fn enter_with_stack<'a>(&'a self, frame: &mut Frame<'a>, arguments: &[i64], steps: i64) {
        frame.callees = self.callees.as_deref();
        let stack_bytes = self.stack_bytes + frame.callees.map_or(0, |_| CALL_STACK_BYTES) + SMALL_STACK_BYTES;
        stacker::maybe_grow(stack_bytes, stack_bytes + SMALL_STACK_BYTES, || self.enter(frame, arguments, steps));
    }

    /// Runs the code in a frame that has its services.
    #[inline(always)]
    fn enter(&self, frame: &mut Frame, arguments: &[i64], steps: i64) {
        assert_eq!(arguments.len(), self.param_count, "there is one argument for each parameter");
        let bytes = frame.ub.with_margins_mut().as_mut_ptr().wrapping_add(Ub::MARGIN);
        let ends = frame.ub.writable_ends().as_ptr();
        // SAFETY: the code was compiled for this host, with this signature, from a verified function. It reads one
        // argument for each parameter, and proves or checks that each access is within UB's margins before making
        // it. The frame's reference to `ub` is used only while the code waits for the routine, and neither the
        // bytes nor the ends ever move. Code that parks values or has local memory has a `memory`, and so is given
        // those bytes. It tests each access to local memory against the size that it is given. Both callers
        // have made the frame from this code's services.
        let enter = move |frame: &mut Frame| unsafe {
            let entry = std::mem::transmute::<*const u8, Entry>(self.executable.entry());
            entry(frame, bytes, arguments.as_ptr(), ends, steps);
        };
        match &self.memory {
            None => enter(frame),
            Some(memory) => memory.provide(frame, enter),
        }
    }
}

impl Memory {
    #[cold]
    fn provide(&self, frame: &mut Frame, enter: impl FnOnce(&mut Frame)) {
        let mut parked = Vec::<u8>::with_capacity(self.parked_bytes);
        frame.parked.write(parked.as_mut_ptr());
        let mut local = SmallVec::<[u8; INLINE_LOCAL_BYTES]>::from_slice(&self.local);
        frame.local.write(local.as_mut_ptr());
        enter(frame);
    }
}

/// The host code of a kernel, and then of each callee, as text. With a `triple`, it is for that kind of host's baseline
/// CPU.
pub fn assembly(kernel: &Function, target: Target, triple: Option<&str>) -> Result<String, Error> {
    let isa = cranelift::isa(triple)?;
    vfjit_ir::verify(kernel)?;
    let listing = |function, role| {
        let (program, _) = target.lower(function, role)?;
        match (target, isa.triple().architecture) {
            (Target::Cranelift, _) => cranelift::assembly(&program, &*isa),
            (Target::Avx2, target_lexicon::Architecture::X86_64) => x86::assembly::<Avx2>(&program),
            (Target::Wide, target_lexicon::Architecture::X86_64) => x86::assembly::<Avx512>(&program),
            (_, other) => Err(Error::new(vfjit_ir::Code::Engine, format!("this engine has no code for {other}"))),
        }
    };
    kernel.callees.iter().try_fold(listing(kernel, Role::Kernel)?, |text, (id, callee)| {
        Ok(text + &format!("\n; callee {id} {:?}\n", callee.name) + &listing(callee, Role::Callee)?)
    })
}
