//! What the prelude builds whole kernels on: blocks, copies between GM and UB, and the state of a block.

use vfjit_ir::{Code, Op, UNSET_BYTE, Width};

use super::{Call, Expansion, Row};
use crate::eval::{Object, Result, Val};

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
    Row::hidden("__has_loop_mode", "bool ()", |call| Ok(Some(Val::Known(call.evaluator.unit.has_loop_mode.into())))),
    Row::hidden("__check_copy", "void (uint64_t value, uint64_t most)", check_copy),
    Row::hidden("__check_constants", "template <class T> void (int64_t rows, int64_t bytes, int64_t left, int64_t right)",
        check_constants),
    Row::hidden("__get", "template <__State state> int64_t ()", get),
    Row::hidden("__set", "template <__State state> void (int64_t value)", set),
];

fn ask(call: &mut Call, op: Op) -> Expansion {
    Ok(Some(call.evaluator.access(op, &[], [None; 2])?[0]))
}

fn copy(call: &mut Call, op: fn(Width) -> Op) -> Expansion {
    let operands = ["ub", "gm", "rows", "bytes", "ub_pitch", "gm_pitch"].map(|name| call.value(name));
    let operands = operands.into_iter().collect::<Result<Vec<_>>>()?;
    call.evaluator.access(op(call.element("T")?.width()), &operands, [None; 2]).map(|_| None)
}

fn check_copy(call: &mut Call) -> Expansion {
    let operands = [call.value("value")?, call.value("most")?];
    call.evaluator.access(Op::CheckCopy, &operands, [None; 2]).map(|_| None)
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
        return Err(call.evaluator.fail_here(Code::Invalid, reason));
    }
    Ok(None)
}

fn state(call: &mut Call) -> Result<Object> {
    let (name, initial) = match call.enumerator("state")? {
        "PIPE_BYTES" => ("pipe bytes", 0),
        "PIPE_BUFFERS" => ("pipe buffers", 0),
        "IN_ROUNDS" => ("rounds of a copy in", ONE_ROUND),
        "IN_INNER" => ("inner pitches of a copy in", 0),
        "IN_OUTER" => ("outer pitches of a copy in", 0),
        "OUT_ROUNDS" => ("rounds of a copy out", ONE_ROUND),
        "OUT_INNER" => ("inner pitches of a copy out", 0),
        "OUT_OUTER" => ("outer pitches of a copy out", 0),
        _ => ("pad value", i64::from_le_bytes([UNSET_BYTE; 8])),
    };
    call.evaluator.machine_scalar(name, initial)
}

fn get(call: &mut Call) -> Expansion {
    let state = state(call)?;
    call.evaluator.load(state).map(Some)
}

fn set(call: &mut Call) -> Expansion {
    let (state, value) = (state(call)?, call.value("value")?);
    call.evaluator.store(state, value).map(|()| None)
}
