//! How a run ends when the kernel breaks a rule. Every engine gives the same fault, and leaves the same memory.

use crate::{CallSite, Code, Op, Position, QueueRule, Space};

/// The rule that an access broke.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Violation {
    /// This address is not a multiple of the op's alignment. It is checked first, whatever the mask.
    Misaligned(i64),
    /// This byte, the first bad one in lane order, is outside UB.
    OutOfBounds(i64),
    /// This byte, the first bad one in lane order, is inside UB and outside every buffer, or may only be read.
    Overrun(i64),
}

/// How many values the message of an [`Op::Require`] can show.
pub const MESSAGE_VALUES: usize = 4;

attribute! {
    /// The kind of rule that an [`Op::Require`] holds a kernel to. Its fault has the code of the same name.
    Breach {
        Invalid = "invalid",
        OutOfBounds = "out_of_bounds",
        Queue = "queue",
        Unsupported = "unsupported",
        Assert = "assert",
    }
}

/// What went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// An op touched memory wrongly, and so did nothing at all.
    Access {
        /// The op.
        op: Op,
        /// Its address operand.
        address: i64,
        /// The rule that it broke.
        violation: Violation,
    },
    /// An index was outside its local array.
    Index {
        /// The index.
        index: i64,
        /// The array's length.
        length: i64,
    },
    /// A pointer to a variable failed its check, or an op reached outside local memory and so did nothing at all.
    Pointer,
    /// An op that uses the host touched memory wrongly, and so did nothing at all.
    Transfer {
        /// The op.
        op: Op,
        /// The memory that the violation's address is in.
        space: Space,
        /// The rule that it broke.
        violation: Violation,
    },
    /// A queue or a pool was misused.
    Queue(QueueRule),
    /// The condition of an [`Op::Require`] was 0.
    Broken {
        /// The kind of rule.
        breach: Breach,
        /// The number of its message among [the kernel's](crate::Function::messages).
        message: u32,
        /// What the message shows.
        values: [i64; MESSAGE_VALUES],
    },
    /// A write to CTRL set a bit whose effect is not modelled.
    Ctrl,
    /// An atomic copy had a type or an op that is not modelled, or rows that are not whole elements of that type.
    AtomicCopy,
    /// A barrier on a workspace was used in a way that is not modelled.
    Workspace,
    /// Every block that has not ended waits, and none can go on.
    Deadlock {
        /// A block that has not set the flag.
        absent: u32,
        /// Whether that block has ended.
        has_ended: bool,
    },
    /// The block polls GM for a value that no block is left to write.
    Starved,
    /// A scalar was divided by zero.
    DivisionByZero,
    /// A loop finished a round, and no step was left for it.
    StepLimit,
    /// A block came to a copy or a fill, and had already moved as many bytes as its host allows.
    MoveLimit,
    /// The host stopped the block.
    Stopped,
}

/// The first rule that a run broke. Nothing after it has run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// What went wrong.
    pub kind: FaultKind,
    /// The op, or the loop that ran out of steps.
    pub position: Option<Position>,
    /// The name and value of each enclosing loop's counter, outermost first, as the current round began.
    pub counters: Vec<(String, i64)>,
    /// The calls that led there, innermost first.
    pub calls: Vec<CallSite>,
}

impl FaultKind {
    /// The code that it is reported under.
    pub const fn code(self) -> Code {
        match self {
            FaultKind::Transfer { space: Space::Gm, violation: Violation::OutOfBounds(address), .. }
                if crate::is_in_system_workspace(address) =>
            {
                Code::Unsupported
            }
            FaultKind::Access { violation, .. } | FaultKind::Transfer { violation, .. } => match violation {
                Violation::Misaligned(_) => Code::Misaligned,
                Violation::OutOfBounds(_) => Code::OutOfBounds,
                Violation::Overrun(_) => Code::Overrun,
            },
            FaultKind::Index { .. } | FaultKind::Pointer => Code::OutOfBounds,
            FaultKind::Queue(_) => Code::Queue,
            FaultKind::Ctrl | FaultKind::AtomicCopy | FaultKind::Workspace => Code::Unsupported,
            FaultKind::Broken { breach, .. } => match breach {
                Breach::Invalid => Code::Invalid,
                Breach::OutOfBounds => Code::OutOfBounds,
                Breach::Queue => Code::Queue,
                Breach::Unsupported => Code::Unsupported,
                Breach::Assert => Code::Assert,
            },
            FaultKind::Deadlock { .. } | FaultKind::Starved => Code::Deadlock,
            FaultKind::DivisionByZero => Code::DivisionByZero,
            FaultKind::StepLimit | FaultKind::MoveLimit => Code::StepLimit,
            FaultKind::Stopped => Code::Stopped,
        }
    }
}
