//! What the sanitizer finds, as data.

use crate::{CallSite, Code, Op, Position, Traffic};

attribute! {
    /// Something in the source that changes no value, and that the vendor's rules turn on.
    Landmark {
        /// A vector function starts or ends.
        Boundary = "boundary",
        /// A `Squeeze` under `STORE_REG`.
        StoringSqueeze = "storing_squeeze",
        /// The `StoreUnAlign` that takes what such a squeeze kept.
        SqueezedStore = "squeezed_store",
    }
}

/// A mistake that gives no fault on the card.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// What it is.
    pub kind: FindingKind,
    /// Where it shows.
    pub position: Option<Position>,
    /// The other line that is involved.
    pub other: Option<Position>,
    /// The name and value of each enclosing loop's counter, outermost first.
    pub counters: Vec<(String, i64)>,
    /// The calls that first led to its position, innermost first, unless it is in the text alone or is between blocks.
    pub calls: Vec<CallSite>,
    /// The block that it was first seen in, unless it is in the text alone or is between blocks.
    pub block: Option<u32>,
}

/// The kinds of findings. Each says what its other line is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FindingKind {
    /// Something unset is used. The other line is the first that read it.
    Uninitialized(Use, Source),
    /// Two accesses share this byte, and nothing orders them. The other line is the earlier one.
    MissingBarrier {
        /// The kinds of the earlier and the later access.
        order: [Traffic; 2],
        /// The byte.
        address: i64,
    },
    /// A store stream ends while it holds bytes back.
    Unflushed {
        /// Where they belong.
        address: i64,
        /// How many they are.
        length: usize,
    },
    /// A storing squeeze follows another, at the other line, with no store between.
    SqueezedTwice,
    /// The store of a squeezed register has no squeeze of its own. The other line is the store before it.
    NotSqueezed,
    /// Two lanes of one store write one byte.
    LaneConflict {
        /// The store.
        op: Op,
        /// The lanes.
        lanes: [usize; 2],
        /// The byte.
        address: i64,
    },
    /// Two blocks write one byte of GM. The other line is the lower block's.
    BlockConflict {
        /// The lower block and the higher one.
        blocks: [u32; 2],
        /// The byte.
        address: i64,
    },
    /// This store is given a mask that leaves out lanes which it writes.
    IgnoredMask(Op),
    /// A loop on a 16-bit counter runs up to that of the loop at the other line.
    ShortLoop,
}

/// What something unset reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// It is stored at this address in UB.
    Stored(i64),
    /// It is written to this address in GM.
    Exported(i64),
    /// The mask of a store.
    Mask,
    /// An address, or an index, a stride or a count that makes one.
    Address,
    /// The condition of a branch or a loop.
    Condition,
}

/// Why something is unset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// It is a register or a variable that was never set.
    Variable,
    /// It is a lane that a merging call kept of such a register.
    Merged,
    /// It is UB that nothing has written.
    Unwritten,
    /// It was loaded from past the end of a buffer.
    PastBuffer,
    /// It was loaded through a stream that was never prepared.
    Unprepared,
    /// It is AR, which was never cleared.
    Uncleared,
    /// There are too many sources to tell apart.
    Unknown,
}

impl FindingKind {
    /// The code that it is reported under.
    pub const fn code(self) -> Code {
        match self {
            FindingKind::Uninitialized(..) => Code::Uninitialized,
            FindingKind::MissingBarrier { .. } => Code::MissingBarrier,
            FindingKind::Unflushed { .. } => Code::Unflushed,
            FindingKind::SqueezedTwice | FindingKind::NotSqueezed => Code::SqueezeOrder,
            FindingKind::LaneConflict { .. } | FindingKind::BlockConflict { .. } => Code::WriteConflict,
            FindingKind::IgnoredMask(_) => Code::IgnoredMask,
            FindingKind::ShortLoop => Code::ShortLoop,
        }
    }
}

impl Finding {
    pub(super) fn new(kind: FindingKind, position: Option<Position>, other: Option<Position>) -> Finding {
        Finding { kind, position, other, counters: Vec::new(), calls: Vec::new(), block: None }
    }
}
