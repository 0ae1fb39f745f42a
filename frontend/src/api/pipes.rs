//! The pool behind `TPipe`.
//!
//! Every pipe allocates from address 0, so only one may have buffers at a time, and the block keeps one pool for it.

use vfjit_ir::{Code, IntOp, Op, QueueRule};

use super::queues::fault_if;
use super::{Call, Expansion, Row};
use crate::cxx::{Result, Val};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::hidden("__make_pipe", "int64_t ()", make),
    Row::hidden("__init_pipe", "void (int64_t pipe)", init),
    Row::hidden("__reset_pipe", "void (int64_t pipe)", |call| named_pipe(call).and_then(|pipe| reset(call, pipe))),
    Row::hidden("__destroy_pipe", "void (int64_t pipe)", |call| named_pipe(call).and_then(|pipe| destroy(call, pipe))),
    Row::hidden("__end_pipe", "void (int64_t pipe)", end),
    Row::hidden("__number_pipe", "int64_t ()", |call| MADE.update(call, IntOp::Add, ONE).map(Some)),
    Row::hidden("__has_buffers", "bool (int64_t pipe)", |call| {
        named_pipe(call).and_then(|pipe| has_allocated(call, pipe)).map(Some)
    }),
    Row::hidden("__take_mutexes", "uint32_t (int64_t count)", take_mutexes),
    Row::hidden("__count_mutexes", "uint32_t (int64_t more)", count_mutexes),
    Row::hidden("__pool_end", "uint64_t ()", pool_end),
    Row::hidden("__allocate", "uint64_t (int64_t pipe, int64_t count, int64_t each)", |call| {
        let (count, each) = (call.value("count")?, call.value("each")?);
        let bytes = call.machine.int(IntOp::Mul, count, each)?;
        allocate(call, count, bytes)
    }),
    Row::hidden("__take_bytes", "uint64_t (int64_t pipe, int64_t bytes)", |call| {
        call.value("bytes").and_then(|bytes| allocate(call, ZERO, bytes))
    }),
];

/// How many buffers a pipe has.
const MOST_BUFFERS: i64 = 64;
/// How many mutex ids a core has for queues. Each buffer takes one.
const MOST_MUTEXES: i64 = 28;

const ZERO: Val = Val::Known(0);
const ONE: Val = Val::Known(1);

/// A scalar of the block that starts at 0, by its name.
#[derive(Clone, Copy)]
struct State(&'static str);

const MADE: State = State("pipes made");
/// The pipe behind `GetTPipePtr`, or -1 once its life has ended.
const CURRENT: State = State("current pipe");
/// A bit for each pipe that has allocated since it was last reset.
const USED: State = State("pipes used");
/// The pipe that allocated last.
const OWNER: State = State("pool owner");
/// Whether that pipe has been neither reset nor destroyed since.
const IS_BUSY: State = State("pool is busy");
const BYTES: State = State("pool bytes");
const BUFFERS: State = State("pool buffers");
const MUTEXES: State = State("mutexes");

impl State {
    fn get(self, call: &mut Call) -> Result<Val> {
        let state = call.machine.state(self.0, Some(0))?;
        call.machine.read(state)
    }

    fn set(self, call: &mut Call, value: Val) -> Expansion {
        let state = call.machine.state(self.0, Some(0))?;
        call.machine.write(state, value).map(|()| None)
    }

    /// The result of an op on it and a value.
    fn with(self, call: &mut Call, op: IntOp, value: Val) -> Result<Val> {
        let own = self.get(call)?;
        call.machine.int(op, own, value)
    }

    /// Makes that its new value, and gives it.
    fn update(self, call: &mut Call, op: IntOp, value: Val) -> Result<Val> {
        let result = self.with(call, op, value)?;
        self.set(call, result).map(|_| result)
    }
}

/// The number of the pipe that a call is on, where -1 stands for the current one.
fn named_pipe(call: &mut Call) -> Result<Val> {
    let pipe = call.value("pipe")?;
    let is_current = call.machine.int(IntOp::LtSigned, pipe, ZERO)?;
    let distance = CURRENT.with(call, IntOp::Sub, pipe)?;
    let step = call.machine.int(IntOp::Mul, distance, is_current)?;
    call.machine.int(IntOp::Add, pipe, step)
}

/// A pipe's bit in [`USED`].
fn bit(call: &mut Call, pipe: Val) -> Result<Val> {
    let place = call.machine.int(IntOp::And, pipe, Val::Known(63))?;
    call.machine.int(IntOp::Shl, ONE, place)
}

/// Whether a pipe has, since it was last reset.
fn has_allocated(call: &mut Call, pipe: Val) -> Result<Val> {
    let own = bit(call, pipe)?;
    let used = USED.with(call, IntOp::And, own)?;
    call.machine.int(IntOp::Ne, used, ZERO)
}

fn make(call: &mut Call) -> Expansion {
    let is_busy = IS_BUSY.get(call)?;
    fault_if(call, QueueRule::SecondPipe, is_busy)?;
    let pipe = MADE.update(call, IntOp::Add, ONE)?;
    CURRENT.set(call, pipe)?;
    reset(call, pipe).map(|_| Some(pipe))
}

fn init(call: &mut Call) -> Expansion {
    let pipe = named_pipe(call)?;
    CURRENT.set(call, pipe)?;
    reset(call, pipe)
}

fn reset(call: &mut Call, pipe: Val) -> Expansion {
    let own = bit(call, pipe)?;
    let others = call.machine.int(IntOp::Xor, own, Val::Known(-1))?;
    USED.update(call, IntOp::And, others)?;
    destroy(call, pipe)
}

/// Lets another pipe have buffers. This one's next buffer would still follow its last.
fn destroy(call: &mut Call, pipe: Val) -> Expansion {
    let is_other = OWNER.with(call, IntOp::Ne, pipe)?;
    IS_BUSY.update(call, IntOp::And, is_other)?;
    MUTEXES.set(call, ZERO)
}

fn end(call: &mut Call) -> Expansion {
    let pipe = call.value("pipe")?;
    let is_other = CURRENT.with(call, IntOp::Ne, pipe)?;
    let ones_if_current = call.machine.int(IntOp::Sub, is_other, ONE)?;
    CURRENT.update(call, IntOp::Or, ones_if_current)?;
    destroy(call, pipe)
}

/// Gives the first, counted from 1.
fn take_mutexes(call: &mut Call) -> Expansion {
    let (first, count) = (MUTEXES.with(call, IntOp::Add, ONE)?, call.value("count")?);
    match MUTEXES.update(call, IntOp::Add, count)? {
        Val::Known(taken) if taken > MOST_MUTEXES => {
            let reason = format!("the queues have {taken} buffers in all, and there are mutex ids for {MOST_MUTEXES}");
            Err(call.machine.fail_here(Code::Invalid, reason))
        }
        taken => {
            let is_broken = call.machine.int(IntOp::LtSigned, Val::Known(MOST_MUTEXES), taken)?;
            fault_if(call, QueueRule::TooManyMutexes, is_broken).map(|_| Some(first))
        }
    }
}

/// Changes how many are in use, with no check, and gives how many were.
fn count_mutexes(call: &mut Call) -> Expansion {
    let (before, more) = (MUTEXES.get(call)?, call.value("more")?);
    MUTEXES.update(call, IntOp::Add, more).map(|_| Some(before))
}

/// Where the buffers of the current pipe end, or -1 if there is none.
fn pool_end(call: &mut Call) -> Expansion {
    let (pipe, used) = (CURRENT.get(call)?, USED.get(call)?);
    // A pipe that is an input has the number 0, and shows only once it has allocated.
    let (has_ended, any) = (call.machine.int(IntOp::LtSigned, pipe, ZERO)?, call.machine.int(IntOp::Or, pipe, used)?);
    let is_absent = call.machine.int(IntOp::Eq, any, ZERO)?;
    let is_broken = call.machine.int(IntOp::Or, has_ended, is_absent)?;
    let goes_on = has_allocated(call, pipe)?;
    let end = BYTES.with(call, IntOp::Mul, goes_on)?;
    call.machine.op(Op::Choose, &[is_broken, Val::Known(-1), end]).map(Some)
}

/// Gives the address of the first buffer.
fn allocate(call: &mut Call, count: Val, bytes: Val) -> Expansion {
    let pipe = named_pipe(call)?;
    let has_ended = call.machine.int(IntOp::LtSigned, pipe, ZERO)?;
    fault_if(call, QueueRule::NoPipe, has_ended)?;

    let (own, goes_on) = (bit(call, pipe)?, has_allocated(call, pipe)?);
    // The pool cannot change hands while it is busy, nor go back to a pipe that would go on where it stopped.
    let (changes_hands, may_not) = (OWNER.with(call, IntOp::Ne, pipe)?, IS_BUSY.with(call, IntOp::Or, goes_on)?);
    let is_second = call.machine.int(IntOp::And, changes_hands, may_not)?;
    fault_if(call, QueueRule::SecondPipe, is_second)?;
    USED.update(call, IntOp::Or, own)?;
    OWNER.set(call, pipe)?;
    IS_BUSY.set(call, ONE)?;

    BUFFERS.update(call, IntOp::Mul, goes_on)?;
    let buffers = BUFFERS.update(call, IntOp::Add, count)?;
    let are_too_many = call.machine.int(IntOp::LtSigned, Val::Known(MOST_BUFFERS), buffers)?;
    fault_if(call, QueueRule::TooManyBuffers, are_too_many)?;
    let start = BYTES.update(call, IntOp::Mul, goes_on)?;
    BYTES.update(call, IntOp::Add, bytes).map(|_| Some(start))
}
