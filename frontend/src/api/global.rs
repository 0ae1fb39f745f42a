//! What the prelude builds whole kernels on: blocks, copies between GM and UB, and the state of a block.

use vfjit_ir::{Code, Filler, Op, Width};

use super::{Call, Expansion, Row};
use crate::cxx::{Operand, Result, Val};

const COPY: &str = "template <class T>
    void (__ubuf__ void* ub, __gm__ void* gm, int64_t rows, int64_t bytes, int64_t ub_pitch, int64_t gm_pitch)";

/// The two counts of loop mode, as `__pair` packs them, when it is off.
const ONE_ROUND: i64 = 1 << 21 | 1;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::hidden("__block_index", "int64_t ()", |call| ask(call, Op::BlockIndex)),
    Row::hidden("__block_count", "int64_t ()", |call| ask(call, Op::BlockCount)),
    Row::hidden("__copy_in", COPY, |call| copy(call, Op::CopyIn)),
    Row::hidden("__copy_out", COPY, |call| copy(call, Op::CopyOut)),
    Row::hidden("__copy_within", "void (__ubuf__ void* ub, __ubuf__ void* from, int64_t rows, int64_t bytes,
        int64_t ub_pitch, int64_t from_pitch)", copy_within),
    Row::hidden("__pad", "template <class T, bool repeats_first = false> void (__ubuf__ void* ub, int64_t rows,
        int64_t pitch, int64_t length, int64_t data, int64_t margin, uint64_t bits)", pad),
    Row::hidden("__has_loop_mode", "bool ()", |call| Ok(Some(Val::Known(call.machine.unit().has_loop_mode.into())))),
    Row::hidden("__check_copy", "void (uint64_t value, uint64_t most)", |call| act(call, Op::CheckCopy, &["value", "most"])),
    Row::hidden("__check_constants", "template <class T> void (int64_t rows, int64_t bytes, int64_t left, int64_t right)",
        check_constants),
    Row::hidden("__get", "template <__State state> int64_t ()", get),
    Row::hidden("__set", "template <__State state> void (int64_t value)", set),
];

fn ask(call: &mut Call, op: Op) -> Expansion {
    Ok(Some(call.machine.access(op, &[], [None; 2])?[0]))
}

/// Adds an op that has no result, on the arguments with these names.
fn act(call: &mut Call, op: Op, names: &[&str]) -> Expansion {
    let operands = names.iter().map(|name| call.value(name)).collect::<Result<Vec<_>>>()?;
    call.results(op, &operands).map(|_| None)
}

fn copy(call: &mut Call, op: fn(Width) -> Op) -> Expansion {
    act(call, op(call.element("T")?.width()), &["ub", "gm", "rows", "bytes", "ub_pitch", "gm_pitch"])
}

fn copy_within(call: &mut Call) -> Expansion {
    act(call, Op::CopyWithin, &["ub", "from", "rows", "bytes", "ub_pitch", "from_pitch"])
}

fn pad(call: &mut Call) -> Expansion {
    let filler = if call.value("repeats_first")? == Val::Known(0) { Filler::Value } else { Filler::First };
    act(call, Op::Pad(call.element("T")?.width(), filler), &["ub", "rows", "pitch", "length", "data", "margin", "bits"])
}

/// Holds those parameters of a padded copy that are constants to the vendor's ranges.
fn check_constants(call: &mut Call) -> Expansion {
    let size = call.element("T")?.bytes() as i64;
    let ranges = [
        ("rows", "blockCount", 4095),
        ("bytes", "blockLen", (1 << 21) - 1),
        ("left", "leftPadding", 32 / size),
        ("right", "rightPadding", 32 / size),
    ];
    for (name, field, most) in ranges {
        let reason = match call.value(name)? {
            Val::Known(value) if value > most => format!("`{field}` is {value}, and may be {most} at most"),
            Val::Known(value) if name == "bytes" && value % size != 0 => {
                format!("`{field}` is {value}, which is not a multiple of the element's {size} bytes")
            }
            _ => continue,
        };
        return Err(call.machine.fail_here(Code::Invalid, reason));
    }
    Ok(None)
}

fn state(call: &mut Call) -> Result<Operand> {
    let (name, initial) = match call.enumerator("state")? {
        "PIPES" => ("pipes", 0),
        "PIPE_BYTES" => ("pipe bytes", 0),
        "PIPE_BUFFERS" => ("pipe buffers", 0),
        "PIPE_OWNER" => ("pipe owner", i32::MAX.into()),
        "IN_ROUNDS" => ("rounds of a copy in", ONE_ROUND),
        "IN_INNER" => ("inner pitches of a copy in", 0),
        "IN_OUTER" => ("outer pitches of a copy in", 0),
        "OUT_ROUNDS" => ("rounds of a copy out", ONE_ROUND),
        "OUT_INNER" => ("inner pitches of a copy out", 0),
        "OUT_OUTER" => ("outer pitches of a copy out", 0),
        _ => return call.machine.state("pad value", None),
    };
    call.machine.state(name, Some(initial))
}

fn get(call: &mut Call) -> Expansion {
    let state = state(call)?;
    call.machine.read(state).map(Some)
}

fn set(call: &mut Call) -> Expansion {
    let (state, value) = (state(call)?, call.value("value")?);
    call.machine.write(state, value).map(|()| None)
}
