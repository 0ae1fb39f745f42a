//! Puts a fault in the words of the kernel's author: the vendor's names, buffers and loop counters.

use std::fmt;

use vfjit_ir::{
    ALLOCATABLE_BYTES, BLOCK_BYTES, CallSite, Error, Fault, FaultKind, Function, Kind, LoadMode, Op, QueueRule, Space,
    StoreMode, UB_BYTES, UNSET_BYTE, Violation, split_global,
};

use super::launch::{LEAST_ROW_BYTES, Launch};
use super::{Buffer, MAX_GM_BYTES, alignment, argument_error};

pub(super) fn fault(fault: &Fault, function: &Function, buffers: &[Buffer], launch: &Launch) -> Error {
    let error = |message| Error::new(fault.kind.code(), message);
    let too_long = |message| error(message).note("if this loop does end, raise the limit with `--max-steps`");
    let is_unset = matches!(
        fault.kind,
        FaultKind::Access { address, .. }
        | FaultKind::Transfer { violation: Violation::Misaligned(address) | Violation::OutOfBounds(address), .. }
            if is_near_unset(address)
    );
    let mut error = match fault.kind {
        _ if is_unset => error("an address comes from a pointer or a tensor that was never set".to_owned()),
        _ if let Some(Buffer { name, refusal: Some(why), .. }) = refused(fault.kind, buffers) => {
            argument_error(format!("`{name}` {why}, and the kernel writes it"))
        }
        FaultKind::Access { op, address, violation } => {
            let (message, byte, rule) = access(op, &vendor_name(op, fault, function), address, violation);
            nearest_buffer(byte, buffers).into_iter().chain([rule]).fold(error(message), Error::note)
        }
        FaultKind::Index { index, length } => error(format!("index {index} is outside an array of {length}")),
        FaultKind::Pointer => error("a pointer to a variable is null, dangling or outside its object".to_owned()),
        FaultKind::Queue(rule) => error(queue_misuse(rule).to_owned()),
        FaultKind::Broken { message, values, .. } => error(match function.messages.get(message as usize) {
            Some(message) => vfjit_ir::filled(message, &values),
            None => format!("the condition of rule {message} does not hold"),
        }),
        FaultKind::Ctrl => error("the value of `SetCtrlSpr` spills into higher bits, which is not modelled".to_owned()),
        FaultKind::AtomicCopy => error("this atomic copy is not modelled".to_owned()).note(
            "bits 6 to 10 of CTRL must name a type and an op, and each row must be whole, aligned elements of it",
        ),
        FaultKind::Workspace => error("this use of `SyncAll` with a workspace is not modelled".to_owned())
            .note("the workspace must start as zeros, and only the first `usedCores` cores of the launch may call it"),
        FaultKind::Deadlock { absent, has_ended } => error("a block waits here for ever".to_owned()).note(format!(
            "block {absent} has not come to this barrier or set this flag, and {}",
            if has_ended { "has ended" } else { "is waiting" }
        )),
        FaultKind::Starved => error("a block waits here for ever".to_owned())
            .note("it polls a workspace, and every other block has ended or is waiting"),
        FaultKind::Transfer { op, space, violation } => error(transfer(op, space, violation, buffers)),
        FaultKind::DivisionByZero => error("an integer is divided by zero".to_owned()),
        FaultKind::Stopped => error("the run was stopped".to_owned()),
        FaultKind::StepLimit => too_long(format!("loops ran more than {} rounds", launch.max_steps)),
        FaultKind::MoveLimit => {
            too_long(format!("a block has reached its limit on copies and fills, {} GiB", launch.max_moved >> 30))
                .note(format!("each row counts as {LEAST_ROW_BYTES} bytes at least"))
        }
    };
    error.notes.extend(alignment::advice(fault, function).filter(|_| !is_unset));
    error.notes.extend(round(&fault.counters));
    error.notes.extend(chain(&fault.calls, function));
    error.place = fault.position.map(|position| Box::new(function.place(position)));
    error
}

/// The read-only buffer that a fault is a write to.
fn refused(fault: FaultKind, buffers: &[Buffer]) -> Option<&Buffer> {
    let (gm, byte) = match fault {
        FaultKind::Transfer { op: Op::CheckReach, .. } => return None,
        FaultKind::Transfer { space: Space::Gm, violation: Violation::Overrun(address), .. } => split_global(address),
        FaultKind::Access { violation: Violation::Overrun(byte), .. }
        | FaultKind::Transfer { violation: Violation::Overrun(byte), .. } => (None, byte),
        _ => return None,
    };
    buffers.iter().find(|buffer| buffer.gm == gm && buffer.bytes.contains(&(byte as usize)))
}

/// The note that says which round of its loops a run was in.
pub(super) fn round(counters: &[(String, i64)]) -> Option<String> {
    let counters: Vec<_> = counters.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    (!counters.is_empty()).then(|| format!("in the round where {}", counters.join(", ")))
}

/// The notes that say which calls led to a place, innermost first.
pub(super) fn chain(calls: &[CallSite], function: &Function) -> impl Iterator<Item = String> {
    const LONGEST_CHAIN: usize = 12;
    let link = |CallSite { name, position }: &CallSite| match position {
        Some(position) => format!("in `{name}`, called at {}", function.place(*position)),
        None => format!("in `{name}`"),
    };
    let left_out = (calls.len() > LONGEST_CHAIN).then(|| format!("in {} more calls", calls.len() - LONGEST_CHAIN));
    calls.iter().take(LONGEST_CHAIN).map(link).chain(left_out)
}

fn is_near_unset(address: i64) -> bool {
    address.abs_diff(i64::from_ne_bytes([UNSET_BYTE; 8])) < MAX_GM_BYTES as u64
}

fn queue_misuse(rule: QueueRule) -> &'static str {
    match rule {
        QueueRule::NoFreeBuffer => "a queue is asked for a tensor while all its buffers are in use",
        QueueRule::Empty => "`DeQue` finds nothing queued",
        QueueRule::Full => "`EnQue` goes past the queue's depth",
        QueueRule::Foreign => "the kernel does not hold this tensor: it is freed, still queued, or from another queue",
        QueueRule::NotInitialized => "the queue or buffer is used before `InitBuffer`",
        QueueRule::TooManyBuffers => "the pipe is asked for more buffers than it has",
        QueueRule::SecondPipe => {
            "a `TPipe` is made or given buffers while another still has some, and they would overlap; \
            call `Destroy` on that one first"
        }
        QueueRule::TooManyMutexes => "the queues have more than 28 buffers in all, and each needs a mutex id",
        QueueRule::NoPipe => "this needs a `TPipe`, and `GetTPipePtr` points at none, or at one whose life has ended",
        QueueRule::TooLong => "a `TBuf` is asked for a tensor that ends past the size that `InitBuffer` gave it",
    }
}

fn transfer(op: Op, space: Space, violation: Violation, buffers: &[Buffer]) -> String {
    let (Violation::Misaligned(address) | Violation::OutOfBounds(address) | Violation::Overrun(address)) = violation;
    let (index, offset) = split_global(address);
    let byte = match (space, buffers.iter().find(|buffer| index.is_some() && buffer.gm == index)) {
        (Space::Ub, _) => format!("byte {} of UB", Address(address)),
        (Space::Gm, Some(buffer)) => {
            format!("byte {offset} of `{}` ({})", buffer.name, Bytes(buffer.bytes.len() as i128))
        }
        (Space::Gm, None) if address.unsigned_abs() < MAX_GM_BYTES as u64 => {
            format!("byte {address} of a null pointer")
        }
        (Space::Gm, None) if vfjit_ir::is_in_system_workspace(address) => {
            return "the memory behind `GetSysWorkSpacePtr` is not modelled: a kernel has only its own workspace"
                .into();
        }
        (Space::Gm, None) => format!("GM address {}", Address(address)),
    };
    let (name, align) = match op {
        Op::Declare => {
            let most = ALLOCATABLE_BYTES >> 10;
            return format!("a buffer reaches {byte}, and a kernel may allocate {most} KiB without `--no-reserved-ub`");
        }
        Op::DeclareAnywhere => ("a buffer", 1),
        Op::CheckCopy => {
            return format!("a count, length, padding or stride of a copy is {address}, which it may not be");
        }
        Op::CheckReach => {
            return format!("a copy runs past the end of its tensor's buffer, at {byte}; `InitBuffer` counts in bytes");
        }
        Op::CopyIn(width) | Op::CopyGrid(width, _) => ("a copy to UB", width.bytes()),
        Op::CopyOut(width) => ("a copy to GM", width.bytes()),
        Op::CopyAtomic(width) => ("an atomic copy to GM", width.bytes()),
        Op::Atomic(_, element) | Op::CompareSwap(element) => ("an atomic access", element.bytes()),
        Op::CopyWithin => ("a copy within UB", BLOCK_BYTES),
        Op::Pad(..) => ("filling or padding a tensor", BLOCK_BYTES),
        Op::LoadGlobal(element) => ("a scalar read", element.bytes()),
        Op::StoreGlobal(width) => ("a scalar write", width.bytes()),
        _ => unreachable!("`{op}` cannot fault"),
    };
    match (violation, space) {
        (Violation::Misaligned(_), Space::Ub) if !matches!(op, Op::CopyGrid(..)) => {
            format!("{name} starts at {byte}, which is not aligned to {BLOCK_BYTES} bytes")
        }
        (Violation::Misaligned(_), _) => {
            format!("{name} starts at {byte}, which is not aligned to {align} bytes")
        }
        (Violation::Overrun(_), _) => format!("{name} writes {byte}, which is outside every buffer"),
        (Violation::OutOfBounds(_), _) => format!("{name} touches {byte}, which is out of bounds"),
    }
}

/// The message, the byte that it is about, and the rule.
fn access(op: Op, name: &str, address: i64, violation: Violation) -> (String, i64, String) {
    let access = op.access().expect("only an op that touches memory breaks its rules");
    let start = Address(address);
    let touches =
        |byte| format!("{name} at {start} {} byte {}", if access.writes { "writes" } else { "reads" }, Address(byte));
    match violation {
        Violation::Misaligned(byte) => (
            format!("{name} at {} is not aligned to {} bytes", Address(byte), access.align),
            byte,
            format!(
                "the address is {} past a multiple of {}",
                Bytes(byte.rem_euclid(access.align as i64).into()),
                access.align
            ),
        ),
        Violation::OutOfBounds(byte) => (
            format!("{}, which is outside UB", touches(byte)),
            byte,
            format!("UB is the {} KiB from 0x0 to {:#x}", UB_BYTES >> 10, UB_BYTES - 1),
        ),
        Violation::Overrun(byte) => (
            format!("{}, which is outside every buffer", touches(byte)),
            byte,
            "a store may write only inside a buffer, whose size is rounded up to 32 bytes".to_owned(),
        ),
    }
}

/// The call that an access comes from.
fn vendor_name(op: Op, fault: &Fault, function: &Function) -> String {
    // Only the load that stands for `LoadUnAlignPre` names a second register and no first.
    let mut prepares = false;
    function.for_each_inst(|_, inst| {
        prepares |= inst.position == fault.position && matches!(inst.kind, Kind::Op(it, [None, Some(_)]) if it == op);
    });
    let (call, mode) = match op {
        Op::Load(_) if prepares => return "LoadUnAlignPre".to_owned(),
        Op::Load(LoadMode::UnalignedB8 | LoadMode::UnalignedB16 | LoadMode::UnalignedB32 | LoadMode::UnalignedB64) => {
            return "Load or LoadUnAlign".to_owned();
        }
        Op::Store(
            StoreMode::UnalignedB8 | StoreMode::UnalignedB16 | StoreMode::UnalignedB32 | StoreMode::UnalignedB64,
        ) => {
            return "Store".to_owned();
        }
        Op::Append(_) => return "StoreUnAlign".to_owned(),
        Op::Flush => return "StoreUnAlignPost".to_owned(),
        Op::LoadScalar(_) => return "a scalar read".to_owned(),
        Op::StoreScalar(_) => return "a scalar write".to_owned(),
        Op::Gather(_) => return "Gather".to_owned(),
        Op::GatherBlocks => return "GatherB".to_owned(),
        Op::Scatter(_) => return "Scatter".to_owned(),
        Op::LoadMask(mode) => ("LoadAlign of a mask", format!("dist_{mode}")),
        Op::StoreMask(mode) => ("StoreAlign of a mask", format!("dist_{mode}")),
        Op::Load(mode) => ("LoadAlign", format!("dist_{mode}")),
        Op::LoadTwo(lane) => ("LoadAlign", format!("dist_dintlv_{lane}")),
        Op::LoadBlocks => ("LoadAlign", "data_block_copy".to_owned()),
        Op::Store(mode) => ("StoreAlign", format!("dist_{mode}")),
        Op::StoreTwo(lane) => ("StoreAlign", format!("dist_intlv_{lane}")),
        Op::StoreBlocks(_) => ("StoreAlign", "data_block_copy".to_owned()),
        _ => return format!("`{op}`"),
    };
    format!("{call} ({})", mode.to_uppercase())
}

/// Where a byte lies, from the start of the nearest buffer.
pub(super) fn nearest_buffer(byte: i64, buffers: &[Buffer]) -> Option<String> {
    let offset = |buffer: &Buffer| i128::from(byte) - buffer.bytes.start as i128;
    let distance = |buffer: &&Buffer| (-offset(buffer)).max(offset(buffer) + 1 - buffer.bytes.len() as i128);
    let buffer = buffers.iter().filter(|buffer| !buffer.is_alias && buffer.gm.is_none()).min_by_key(distance)?;
    let (side, size) = (if offset(buffer) < 0 { "before" } else { "from" }, Bytes(buffer.bytes.len() as i128));
    Some(format!(
        "{} is {} {side} the start of `{}`, which has {size}",
        Address(byte),
        Bytes(offset(buffer).abs()),
        buffer.name
    ))
}

struct Address(i64);

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:#x}", if self.0 < 0 { "-" } else { "" }, self.0.unsigned_abs())
    }
}

struct Bytes(i128);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} byte{}", self.0, if self.0 == 1 { "" } else { "s" })
    }
}
