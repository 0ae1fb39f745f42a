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
mod size;
mod x86;

use smallvec::SmallVec;
use vfjit_ir::{Error, Fault, Function, Host, NoHost, Ub};

use self::executable::Executable;
use self::frame::{Frame, Services, Site};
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

    fn lower(self, function: &Function) -> Result<(lir::Program, Vec<Site>), Error> {
        vfjit_ir::verify(function)?;
        let traits = match self {
            Target::Cranelift => cranelift::TRAITS,
            Target::Avx2 => Avx2::traits(),
            Target::Wide => Avx512::traits(),
        };
        let (program, sites) = size::with_room(function, || lower::lower(function, traits))?;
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
    /// Unless the code is small enough for any thread's stack, and has no local memory.
    room: Option<Room>,
}

/// The memory that a call needs besides its frame.
struct Room {
    stack_bytes: usize,
    parked_bytes: usize,
    /// Local memory, as each call finds it.
    local: Vec<u8>,
}

/// What any thread is taken to have left, for the code's own frame and again for the routine that it calls.
const SMALL_STACK_BYTES: usize = 64 << 10;

/// So much local memory is kept on the stack, since to allocate it would be much of a short call.
const INLINE_LOCAL_BYTES: usize = 1024;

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
            Target::Avx2 => x86::compile::<Avx2>(&program)?,
            Target::Wide => x86::compile::<Avx512>(&program)?,
        };
        let local = function.local.image();
        let room = Some(Room { stack_bytes: image.stack_bytes, parked_bytes: program.parked_bytes, local })
            .filter(|room| room.stack_bytes > SMALL_STACK_BYTES || room.parked_bytes > 0 || !room.local.is_empty());
        Ok(Code {
            executable: Executable::new(isa, &image)?,
            services: Services::new(sites),
            param_count: function.params.len(),
            room,
        })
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
        assert_eq!(arguments.len(), self.param_count, "there is one argument for each parameter");
        let bytes = ub.with_margins_mut().as_mut_ptr().wrapping_add(Ub::MARGIN);
        let ends = ub.writable_ends().as_ptr();
        let mut frame = Frame::new(&self.services, ub, host);
        let steps = max_steps.try_into().unwrap_or(i64::MAX);
        // SAFETY: the code was compiled for this host, with this signature, from a verified function. It reads one
        // argument for each parameter, and proves or checks that each access is within UB's margins before making
        // it. The frame's reference to `ub` is used only while the code waits for the routine, and neither the
        // bytes nor the ends ever move. Code that parks values or has local memory has a `room`, and so is given
        // those bytes. It tests each access to local memory against the size that it is given.
        let enter = move |frame: &mut Frame| unsafe {
            let entry = std::mem::transmute::<*const u8, Entry>(self.executable.entry());
            entry(frame, bytes, arguments.as_ptr(), ends, steps);
        };
        match &self.room {
            None => enter(&mut frame),
            Some(room) => room.provide(&mut frame, enter),
        }
        frame.fault.map_or(Ok(()), Err)
    }
}

impl Room {
    #[cold]
    fn provide(&self, frame: &mut Frame, enter: impl FnOnce(&mut Frame)) {
        let mut parked = Vec::<u8>::with_capacity(self.parked_bytes);
        frame.parked.write(parked.as_mut_ptr());
        let mut local = SmallVec::<[u8; INLINE_LOCAL_BYTES]>::from_slice(&self.local);
        frame.local.write(local.as_mut_ptr());
        let stack_bytes = self.stack_bytes + SMALL_STACK_BYTES;
        stacker::maybe_grow(stack_bytes, stack_bytes + SMALL_STACK_BYTES, || enter(frame));
    }
}

/// A function's host code as text. With a `triple`, it is for that kind of host's baseline CPU.
pub fn assembly(function: &Function, target: Target, triple: Option<&str>) -> Result<String, Error> {
    let isa = cranelift::isa(triple)?;
    let (program, _) = target.lower(function)?;
    match (target, isa.triple().architecture) {
        (Target::Cranelift, _) => cranelift::assembly(&program, &*isa),
        (Target::Avx2, target_lexicon::Architecture::X86_64) => x86::assembly::<Avx2>(&program),
        (Target::Wide, target_lexicon::Architecture::X86_64) => x86::assembly::<Avx512>(&program),
        (_, other) => Err(Error::new(vfjit_ir::Code::Engine, format!("this engine has no code for {other}"))),
    }
}
