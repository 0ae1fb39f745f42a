//! What lies outside a block: global memory (GM), the block's place in its launch, and the output of `printf`.

use std::cell::{Cell, RefCell};
use std::num::NonZero;

use crate::{FaultKind, Function, Global, Op};

/// How many flags blocks can set for one another.
pub const FLAGS: usize = 32;

/// What a block runs in. An engine checks each range against its [`buffers`](Host::buffers) before it reads or writes.
pub trait Host {
    /// The block's index, and the number of blocks.
    fn block(&self) -> (i64, i64);
    /// The GM buffers, in the order of their addresses.
    fn buffers(&self) -> &[Global<'_>];
    /// Copies out of a GM buffer.
    fn read(&self, buffer: usize, offset: usize, into: &mut [u8]);
    /// Copies into a GM buffer.
    fn write(&self, buffer: usize, offset: usize, from: &[u8]);
    /// Takes a piece of what the kernel prints.
    fn print(&self, text: &[u8]);
    /// Further steps for a block that has used those it was given, or why it must end. By handing steps out in
    /// portions, a host can stop any loop.
    fn more_steps(&self) -> Result<NonZero<u64>, FaultKind> {
        Err(FaultKind::StepLimit)
    }
    /// Lets the block copy or fill so many rows of so many bytes, or says why it must end instead.
    fn admit_move(&self, _rows: u64, _bytes: u64) -> Result<(), FaultKind> {
        Ok(())
    }
    /// Sets a flag in the block's group, which has from one block to all.
    fn signal(&self, _flag: usize, _group_size: u32) {}
    /// Returns when a whole group has set the flag, or says why the block must end. A host that keeps no flags
    /// returns at once.
    fn wait(&self, _flag: usize) -> Result<(), FaultKind> {
        Ok(())
    }
    /// Returns in the next phase, or says why the block must end. One that is stuck has changed nothing in this phase,
    /// and will not until another block writes GM.
    fn pause(&self, _is_stuck: bool) -> Result<(), FaultKind> {
        Ok(())
    }
    /// A launch runs in phases, in each of which every block goes on to its next wait. This counts them from 0.
    fn phase(&self) -> u64 {
        0
    }
    /// Returns when the block may make atomic accesses, which no other block then does, or says why it must end.
    fn take_turn(&self) -> Result<(), FaultKind> {
        Ok(())
    }
}

/// A lone block with no GM, whose output is dropped.
#[derive(Clone, Copy, Debug)]
pub struct NoHost;

impl Host for NoHost {
    fn block(&self) -> (i64, i64) {
        (0, 1)
    }

    fn buffers(&self) -> &[Global<'_>] {
        &[]
    }

    fn read(&self, _: usize, _: usize, _: &mut [u8]) {
        unreachable!("there is no buffer");
    }

    fn write(&self, _: usize, _: usize, _: &[u8]) {
        unreachable!("there is no buffer");
    }

    fn print(&self, _: &[u8]) {}
}

/// One block of a launch, with one GM buffer, for running a whole kernel with no runtime.
pub struct LoneBlock<'a> {
    block: (i64, i64),
    gm: &'a [Cell<u8>],
    buffer: Global<'a>,
    output: RefCell<Vec<u8>>,
    /// The settings of each flag that it has not taken. The other blocks are taken to set what it does.
    flags: [Cell<u64>; FLAGS],
}

impl<'a> LoneBlock<'a> {
    /// `block` is its index, and the number of blocks.
    pub fn new(block: (i64, i64), gm: &'a mut [u8]) -> LoneBlock<'a> {
        let gm = Cell::from_mut(gm).as_slice_of_cells();
        LoneBlock { block, gm, buffer: Global::new(gm, false), output: RefCell::default(), flags: Default::default() }
    }

    /// What it has printed.
    pub fn into_output(self) -> Vec<u8> {
        self.output.into_inner()
    }
}

impl Host for LoneBlock<'_> {
    fn block(&self) -> (i64, i64) {
        self.block
    }

    fn buffers(&self) -> &[Global<'_>] {
        std::slice::from_ref(&self.buffer)
    }

    fn read(&self, _: usize, offset: usize, into: &mut [u8]) {
        into.iter_mut().zip(&self.gm[offset..]).for_each(|(to, from)| *to = from.get());
    }

    fn write(&self, _: usize, offset: usize, from: &[u8]) {
        self.gm[offset..].iter().zip(from).for_each(|(to, &from)| to.set(from));
    }

    fn print(&self, text: &[u8]) {
        self.output.borrow_mut().extend(text);
    }

    fn signal(&self, flag: usize, _: u32) {
        self.flags[flag].update(|count| count + 1);
    }

    fn wait(&self, flag: usize) -> Result<(), FaultKind> {
        let deadlock = FaultKind::Deadlock { absent: self.block.0 as u32, has_ended: false };
        self.flags[flag].get().checked_sub(1).map(|left| self.flags[flag].set(left)).ok_or(deadlock)
    }
}

attribute! {
    /// A rule of queues and pools that a kernel can break.
    QueueRule {
        /// A tensor is allocated, and every buffer is in use.
        NoFreeBuffer = "no_free_buffer",
        /// A tensor is dequeued, and none is queued.
        Empty = "empty",
        /// A tensor is queued past the queue's depth.
        Full = "full",
        /// A tensor is queued or freed that was not taken from the queue.
        Foreign = "foreign",
        /// It is used before `InitBuffer`.
        NotInitialized = "not_initialized",
        /// A pipe is asked for more buffers than it has.
        TooManyBuffers = "too_many_buffers",
        /// A pipe is made, or asked for a buffer, while another still has buffers.
        SecondPipe = "second_pipe",
        /// A tensor is asked for that ends past its buffer.
        TooLong = "too_long",
        /// The queues have more buffers in all than the core has mutex ids.
        TooManyMutexes = "too_many_mutexes",
        /// The current pipe is asked for a buffer after its life has ended.
        NoPipe = "no_pipe",
    }
}

attribute! {
    /// What an atomic access makes of the element in GM and its own.
    AtomicOp {
        Add = "add",
        Max = "max",
        Min = "min",
        /// Its own.
        Exchange = "exchange",
    }
}

attribute! {
    /// What a row is padded with.
    Filler {
        /// The last operand.
        Value = "value",
        /// The element that the row starts with.
        First = "first",
    }
}

attribute! {
    /// How a scalar is printed.
    PrintStyle {
        /// Its bytes, from the lowest up to the first zero.
        Text = "text",
        Signed = "signed",
        Unsigned = "unsigned",
        Hex = "hex",
        /// An `f64`, with six decimals.
        Float = "float",
    }
}

impl Op {
    /// Whether it acts on a block as a whole, or beyond it. All its operands and results are scalars.
    #[inline]
    pub const fn uses_host(self) -> bool {
        use Op::*;
        matches!(self, BlockIndex | BlockCount | Declare | DeclareAnywhere | Print(_) | PrintAs | CheckReach)
            || matches!(
                self,
                CheckCopy | CopyIn(_) | CopyOut(_) | CopyWithin | Pad(..) | LoadGlobal(_) | StoreGlobal(_)
            )
            || matches!(self, CopyGrid(..) | Signal | Wait | Pause | CheckWorkspace)
            || self.is_atomic()
    }

    /// Whether it reads and writes GM with no other such op in between.
    #[inline]
    pub const fn is_atomic(self) -> bool {
        matches!(self, Op::CopyAtomic(_) | Op::Atomic(..) | Op::CompareSwap(_))
    }
}

impl Function {
    /// Whether any of its ops [does](Op::uses_host).
    pub fn uses_host(&self) -> bool {
        self.has_op(Op::uses_host)
    }

    /// Whether any op of it or of its callees passes a test.
    pub fn has_op(&self, test: impl Fn(Op) -> bool) -> bool {
        let mut found = false;
        self.for_each_inst(|_, inst| found |= inst.op().is_some_and(&test));
        found
    }
}
