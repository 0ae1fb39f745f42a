//! What compiled code shares with Rust during a call, and the one routine through which it asks for help.

use std::mem::{MaybeUninit, offset_of};

use vfjit_ir::{BLOCK_BYTES, Fault, FaultKind, MAX_NESTING, Mask, Op, Position, Role, Ub, Violation, Width};

use crate::plan::Extent;

/// A place where compiled code calls the routine.
pub struct Site {
    pub task: Task,
    pub position: Option<Position>,
    /// The names of the counters in [`Frame::COUNTERS`].
    pub counters: Vec<String>,
}

/// Each task finds its operands in the first words of the frame.
pub enum Task {
    Raise(FaultKind),
    /// Checks, byte by byte, an access that the inline test could not clear. Takes the address, a stride, and the mask.
    Check(Op, MaskForm),
    /// Applies a scalar op that has no primitive, and leaves the result in the first word.
    Apply(Op),
}

/// How a [`Task::Check`] learns the mask.
#[derive(Clone, Copy)]
pub enum MaskForm {
    Constant(Mask),
    /// One word counts the active lanes.
    First(Width),
    Words,
}

#[repr(C)]
pub struct Frame<'a> {
    routine: unsafe extern "C" fn(*mut Frame),
    /// An inactive block is loaded from here.
    zeros: [u8; BLOCK_BYTES],
    site: MaybeUninit<usize>,
    /// The routine sets it to 1 if the code must return.
    has_faulted: MaybeUninit<u64>,
    words: [MaybeUninit<i64>; 6],
    counters: [MaybeUninit<i64>; MAX_NESTING],
    sites: &'a [Site],
    ub: &'a Ub,
    pub fault: Option<Box<Fault>>,
}

impl<'a> Frame<'a> {
    pub const ROUTINE: usize = offset_of!(Frame, routine);
    pub const ZEROS: usize = offset_of!(Frame, zeros);
    pub const SITE: usize = offset_of!(Frame, site);
    pub const HAS_FAULTED: usize = offset_of!(Frame, has_faulted);
    pub const WORDS: usize = offset_of!(Frame, words);
    pub const COUNTERS: usize = offset_of!(Frame, counters);

    #[inline]
    pub fn new(sites: &'a [Site], ub: &'a Ub) -> Frame<'a> {
        Frame {
            routine,
            zeros: [0; BLOCK_BYTES],
            site: MaybeUninit::uninit(),
            has_faulted: MaybeUninit::uninit(),
            words: [MaybeUninit::uninit(); _],
            counters: [MaybeUninit::uninit(); _],
            sites,
            ub,
            fault: None,
        }
    }
}

/// # Safety
/// `frame` is valid and not otherwise borrowed. Its `site` is set, as are the words and counters that the site takes.
unsafe extern "C" fn routine(frame: *mut Frame) {
    // SAFETY: the caller vouches for the frame and for its `site`.
    let (frame, site) = unsafe { (&mut *frame, (*frame).site.assume_init()) };
    let site = &frame.sites[site];
    // SAFETY: only the words and counters that the site takes are read, and the caller has set those.
    let read = |word: &MaybeUninit<i64>| unsafe { word.assume_init() };
    let word = |index: usize| read(&frame.words[index]);

    let kind = match site.task {
        Task::Raise(kind) => Some(kind),
        Task::Check(op, mask) => {
            let mask = match mask {
                MaskForm::Constant(mask) => mask,
                MaskForm::First(lane) => Mask::first(lane, word(2)),
                MaskForm::Words => Mask(std::array::from_fn(|index| word(2 + index) as u64)),
            };
            let address = word(0);
            let violation = check(frame.ub, op, address, word(1), mask).err();
            violation.map(|violation| FaultKind::Access { op, address, violation })
        }
        Task::Apply(op) => {
            let operands: smallvec::SmallVec<[i64; 2]> = (0..op.operands().len()).map(word).collect();
            frame.words[0].write(op.apply_to_scalars(&operands).expect("the op is total on scalars"));
            None
        }
    };
    frame.has_faulted.write(kind.is_some().into());
    frame.fault = kind.map(|kind| {
        let counters = site.counters.iter().cloned().zip(frame.counters.iter().map(read)).collect();
        Box::new(Fault { kind, position: site.position, counters })
    });
}

/// The first rule that an access breaks.
fn check(ub: &Ub, op: Op, address: i64, stride: i64, mask: Mask) -> Result<(), Violation> {
    let access = op.access().expect("the op touches memory");
    if address % access.align as i64 != 0 {
        return Err(Violation::Misaligned(address));
    }
    let touch = |offset: i64, length| {
        let start = address.wrapping_add(offset);
        if access.writes { ub.writable(start, length) } else { ub.readable(start, length) }.map(drop)
    };
    let (lane, size) = match (op, Extent::masked_lanes(op)) {
        (Op::StoreBlocks(lane), _) => (lane, lane.bytes()),
        (Op::LoadBlocks, _) => (Width::B8, 1),
        (_, Some(lanes)) => lanes,
        (_, None) => return touch(0, access.span),
    };
    let stride = if op.operands().contains(&Role::Stride) { stride } else { 1 };
    (0..lane.lanes()).filter(|&index| mask.is_active(lane, index)).try_for_each(|index| {
        let (block, within) = (index * size / BLOCK_BYTES, index * size % BLOCK_BYTES);
        let block = stride.wrapping_mul((block * BLOCK_BYTES) as i64);
        if access.writes { touch(block.wrapping_add(within as i64), size) } else { touch(block, BLOCK_BYTES) }
    })
}
