//! What compiled code shares with Rust during a call, and the one routine through which it asks for help.

use std::mem::{MaybeUninit, offset_of};
use std::ops::Range;

use smallvec::SmallVec;
use vfjit_ir::{
    BLOCK_BYTES, Callee, Fault, FaultKind, Host, Inlined, InlinedCalls, MAX_CALL_VALUES, MAX_NESTING, Mask, Op,
    Operands, Piece, Position, Reach, Results, Role, Ub, VECTOR_BYTES, Violation, Width,
};

use crate::callees::Callees;
use crate::lir::MAX_SLICE_BYTES;

/// A place where compiled code calls the routine.
pub struct Site {
    pub task: Task,
    pub position: Option<Position>,
    pub inlined: Option<Inlined>,
    /// The names of the counters in [`Frame::COUNTERS`].
    pub counters: Vec<String>,
}

impl Site {
    /// A fault that is here, as yet with no loops or calls around it.
    #[cold]
    fn fault(&self, kind: FaultKind) -> Box<Fault> {
        Box::new(Fault { kind, position: self.position, counters: Vec::new(), calls: Vec::new() })
    }
}

/// Each task finds its operands in the frame's scratch memory.
pub enum Task {
    Raise(FaultKind),
    /// Asks the host for more steps. The first word is then how many are left once this round has taken one.
    MoreSteps,
    /// Makes the first words a pointer to the host's [buffers](Host::buffers), and their number.
    ListBuffers,
    /// The words are an index and the length of the array that it misses.
    RaiseIndex,
    /// Checks, lane by lane, an access that the inline test could not clear. The first words are the address, a stride
    /// and the mask, and any indices are at [`Frame::INDICES`].
    Check(Op, MaskForm),
    /// The same for a stream. The words are the address, and how far below and above it the stream writes.
    CheckStream(Op),
    /// The words are a host pointer into local memory, a count that has been checked, and a scalar to fill with.
    Fill,
    /// Has the interpreter run a pure op, one that uses the host, or an [`Op::Require`] that fails.
    Evaluate(Op, Packing),
    /// The words are the steps and the arguments, and become the steps that are left and the results.
    Call(Callee),
}

/// Where an op's values lie in the scratch memory: the operands side by side, and then the results.
pub struct Packing {
    pub operands: SmallVec<[u32; 8]>,
    pub results: Range<usize>,
}

impl Packing {
    pub fn of(op: Op) -> Packing {
        let mut end = 0;
        let operands = op.operands().iter().map(|role| {
            end += role.ty().bytes();
            (end - role.ty().bytes()) as u32
        });
        let operands = operands.collect();
        Packing { operands, results: end..end + op.results().iter().map(|ty| ty.bytes()).sum::<usize>() }
    }
}

/// How a [`Task::Check`] learns the mask.
#[derive(Clone, Copy)]
pub enum MaskForm {
    Constant(Mask),
    /// One word counts the active lanes.
    First(Width),
    Words,
}

/// The numbers of the active lanes among eight, and the numbers of their bytes if each has two.
#[repr(C, align(32))]
#[derive(Clone, Copy)]
pub struct SqueezeOrder {
    lanes: [u8; 16],
    pairs: [u8; 16],
}

impl SqueezeOrder {
    pub const PAIRS: usize = offset_of!(SqueezeOrder, pairs);
    /// By the bits of the active lanes.
    const ALL: [SqueezeOrder; 256] = {
        let mut all = [SqueezeOrder { lanes: [0; 16], pairs: [0; 16] }; 256];
        let mut index = 0;
        while index < 256 * 8 {
            let (bits, lane) = (index / 8, index as u8 % 8);
            let (order, rank) = (&mut all[bits], (bits & ((1 << lane) - 1)).count_ones() as usize);
            // An inactive lane gives way to the next active one, or is past the last.
            (order.lanes[rank], order.pairs[2 * rank], order.pairs[2 * rank + 1]) = (lane, 2 * lane, 2 * lane + 1);
            index += 1;
        }
        all
    };
}

/// What every call of one function shares. Setting up a frame is part of each call, so it has only a pointer to this.
#[repr(C, align(32))]
pub struct Services {
    /// An inactive block is loaded from here.
    zeros: [u8; BLOCK_BYTES],
    squeeze_orders: &'static [SqueezeOrder; 256],
    routine: unsafe extern "C" fn(*mut Frame),
    sites: Vec<Site>,
    inlined: InlinedCalls,
}

impl Services {
    pub const ZEROS: usize = offset_of!(Services, zeros);
    pub const SQUEEZE_ORDERS: usize = offset_of!(Services, squeeze_orders);
    pub const ROUTINE: usize = offset_of!(Services, routine);

    pub fn new(sites: Vec<Site>, inlined: InlinedCalls) -> Services {
        Services { zeros: [0; BLOCK_BYTES], squeeze_orders: &SqueezeOrder::ALL, routine, sites, inlined }
    }
}

#[repr(C, align(64))]
pub struct Frame<'a> {
    scratch: [MaybeUninit<u8>; Frame::COVERED + MAX_SLICE_BYTES],
    /// Two registers on their way to UB. The slice after them may be read and ignored.
    stage: [MaybeUninit<u8>; 2 * VECTOR_BYTES],
    site: MaybeUninit<usize>,
    /// The routine sets it to 1 if the code must return.
    has_faulted: MaybeUninit<u64>,
    counters: [MaybeUninit<i64>; MAX_NESTING],
    /// Set only for code that parks values.
    pub parked: MaybeUninit<*mut u8>,
    /// Set only for a function that has local memory.
    pub local: MaybeUninit<*mut u8>,
    services: &'a Services,
    /// Set for code that makes calls.
    pub callees: Option<&'a Callees>,
    pub ub: &'a mut Ub,
    host: &'a dyn Host,
    pub fault: Option<Box<Fault>>,
}

const _: () = assert!((1 + MAX_CALL_VALUES) * size_of::<i64>() <= Frame::COVERED && Frame::SCRATCH == 0);

impl<'a> Frame<'a> {
    pub const SERVICES: usize = offset_of!(Frame, services);
    pub const PARKED: usize = offset_of!(Frame, parked);
    pub const LOCAL: usize = offset_of!(Frame, local);
    pub const SITE: usize = offset_of!(Frame, site);
    pub const HAS_FAULTED: usize = offset_of!(Frame, has_faulted);
    pub const SCRATCH: usize = offset_of!(Frame, scratch);
    /// An offset in the scratch memory.
    pub const INDICES: usize = 64;
    /// An offset in the scratch memory, past all that an op uses. A stream that is written through keeps there the block
    /// that it must put back.
    pub const COVERED: usize = 8 * VECTOR_BYTES;
    pub const STAGE: usize = offset_of!(Frame, stage);
    pub const COUNTERS: usize = offset_of!(Frame, counters);

    #[inline]
    pub fn new(services: &'a Services, ub: &'a mut Ub, host: &'a dyn Host) -> Frame<'a> {
        Frame {
            stage: [MaybeUninit::uninit(); _],
            site: MaybeUninit::uninit(),
            has_faulted: MaybeUninit::uninit(),
            scratch: [MaybeUninit::uninit(); _],
            counters: [MaybeUninit::uninit(); _],
            parked: MaybeUninit::uninit(),
            local: MaybeUninit::uninit(),
            services,
            callees: None,
            ub,
            host,
            fault: None,
        }
    }

    /// What a callee has handed back: the steps that are left, and its results.
    #[inline]
    pub fn returned(&mut self) -> &[MaybeUninit<i64>] {
        self.scratch_and_ub().0
    }

    #[inline]
    fn scratch_and_ub(&mut self) -> (&mut [MaybeUninit<i64>], &mut Ub) {
        // SAFETY: any bytes may stand for words that may be unset. The scratch memory starts the frame, and so is
        // aligned, which leaves no bytes before the words.
        (unsafe { self.scratch.align_to_mut() }.1, self.ub)
    }

    /// # Safety
    /// The words of a [`Task::Call`] are set.
    #[inline(never)]
    unsafe fn call(&mut self, callee: Callee, position: Option<Position>) -> Result<(), Box<Fault>> {
        let (callees, host) = (self.callees.expect("code that makes calls is given its callees"), self.host);
        let (words, ub) = self.scratch_and_ub();
        // SAFETY: the caller has set the steps, and the verifier has seen one argument for each parameter.
        unsafe { callees.call(callee, ub, host, words) }.map_err(|mut fault| {
            fault.calls.extend(callees.function(callee).called_at(position));
            fault
        })
    }

    /// Ends the run with a fault that is at a site or in its callee, and adds the loops and calls around the site.
    ///
    /// # Safety
    /// As many counters are set as the site has names.
    #[cold]
    unsafe fn raise(&mut self, mut fault: Box<Fault>, site: &Site) {
        // SAFETY: the caller vouches for them.
        let values = unsafe { self.counters[..site.counters.len()].assume_init_ref() };
        fault.counters.splice(..0, site.counters.iter().cloned().zip(values.iter().copied()));
        fault.calls.extend(self.services.inlined.chain(site.inlined).cloned());
        self.fault = Some(fault);
    }

    /// Tells the code whether it may go on.
    ///
    /// # Safety
    /// As for [`raise`](Frame::raise).
    #[inline]
    unsafe fn finish(&mut self, fault: Option<Box<Fault>>, site: &Site) {
        self.has_faulted.write(fault.is_some().into());
        if let Some(fault) = fault {
            // SAFETY: the caller vouches for the counters.
            unsafe { self.raise(fault, site) }
        }
    }
}

/// # Safety
/// `frame` is valid and not otherwise borrowed. Its `site` is set, as are the operands and counters that the site takes.
unsafe extern "C" fn routine(frame: *mut Frame) {
    // SAFETY: the caller vouches for the frame and for its `site`.
    let (frame, site) = unsafe { (&mut *frame, (*frame).site.assume_init()) };
    let site = &frame.services.sites[site];
    // SAFETY: only the site's operands are read, and the caller has set those.
    let read = |start: usize, length: usize| unsafe { frame.scratch[start..][..length].assume_init_ref() };
    let word = |index: usize| i64::from_le_bytes(read(8 * index, 8).try_into().expect("it has eight bytes"));

    let kind = match site.task {
        // SAFETY: the caller has set the site's operands and counters.
        Task::Call(callee) => unsafe {
            let fault = frame.call(callee, site.position).err();
            return frame.finish(fault, site);
        },
        Task::Raise(kind) => Some(kind),
        Task::MoreSteps => frame.host.more_steps().map_or_else(Some, |steps| {
            let left = i64::try_from(steps.get() - 1).unwrap_or(i64::MAX);
            frame.scratch[..size_of::<i64>()].write_copy_of_slice(&left.to_le_bytes());
            None
        }),
        Task::ListBuffers => {
            let buffers = frame.host.buffers();
            let words = [buffers.as_ptr().expose_provenance(), buffers.len()].map(usize::to_le_bytes);
            frame.scratch[..size_of_val(&words)].write_copy_of_slice(words.as_flattened());
            None
        }
        Task::RaiseIndex => Some(FaultKind::Index { index: word(0), length: word(1) }),
        Task::Fill => {
            let start = std::ptr::with_exposed_provenance_mut::<u8>(word(0) as usize);
            // SAFETY: the code has tested that these bytes are inside the call's local memory, which nothing borrows.
            unsafe { start.write_bytes(word(2) as u8, word(1) as usize) };
            None
        }
        Task::Check(op, mask) => {
            let mask = match mask {
                MaskForm::Constant(mask) => mask,
                MaskForm::First(lane) => Mask::first(lane, word(2)),
                MaskForm::Words => Mask(std::array::from_fn(|index| word(2 + index) as u64)),
            };
            let indices = if op.operands().contains(&Role::Indices) { read(Frame::INDICES, VECTOR_BYTES) } else { &[] };
            let address = word(0);
            let violation = check(frame.ub, op, Reach { address, stride: word(1), indices, mask }).err();
            violation.map(|violation| FaultKind::Access { op, address, violation })
        }
        Task::CheckStream(op) => {
            let (address, below, above) = (word(0), word(1), word(2));
            let writable = |length| frame.ub.writable(address.wrapping_sub(below), length).err();
            let violation = aligned(op, address)
                .err()
                .or_else(|| (below + above > 0).then(|| writable((below + above) as usize))?);
            violation.map(|violation| FaultKind::Access { op, address, violation })
        }
        Task::Evaluate(op, ref packing) => {
            let (operands, results) = frame.scratch.split_at_mut(packing.results.start);
            // A copy of a length that is not constant is a call, which would be much of a scalar op's time.
            let results = match packing.results.len() {
                0..=8 => results[..8].write_copy_of_slice(&[0; 8]),
                length => results[..length].write_copy_of_slice(&[0; 2 * VECTOR_BYTES][..length]),
            };
            // SAFETY: these are the site's operands, which the caller has set.
            let operands = Operands::new(unsafe { operands.assume_init_ref() }, &packing.operands);
            match op.uses_host() {
                true => vfjit_ir::perform(op, operands, Results::new(results), frame.ub, frame.host).err(),
                false => vfjit_ir::evaluate(op, operands, Results::new(results)).err(),
            }
        }
    };
    // SAFETY: the caller has set as many counters as the site has names.
    unsafe { frame.finish(kind.map(|kind| site.fault(kind)), site) }
}

/// The first rule that an access breaks.
#[inline(never)]
fn check(ub: &Ub, op: Op, reach: Reach) -> Result<(), Violation> {
    aligned(op, reach.address)?;
    op.try_for_each_piece(reach, |Piece { writes, address, length, .. }| {
        if op == Op::GatherBlocks {
            aligned(op, address)?;
        }
        if writes { ub.writable(address, length) } else { ub.readable(address, length) }.map(drop)
    })
}

fn aligned(op: Op, address: i64) -> Result<(), Violation> {
    let align = op.access().expect("the op touches memory").align;
    if address % align as i64 == 0 { Ok(()) } else { Err(Violation::Misaligned(address)) }
}
