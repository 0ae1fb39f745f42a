//! What the prelude builds whole kernels on: blocks, copies between GM and UB, and the state of a block.

use vfjit_ir::{Code, Filler, Op, Width};

use super::{Call, Expansion, Row};
use crate::cxx::{Operand, Result, Val};

const COPY: &str = "template <class T>
    void (__ubuf__ void* ub, __gm__ void* gm, int64_t rows, int64_t bytes, int64_t ub_pitch, int64_t gm_pitch)";

/// The two counts of loop mode, as `__pair` packs them, when it is off.
const ONE_ROUND: i64 = 1 << 21 | 1;

/// Each enumerator of the prelude's `__State`, with what it holds when a kernel starts.
const STATES: &[(&str, Option<i64>)] = &[
    ("PIPES_MADE", Some(0)),
    ("CURRENT_PIPE", Some(0)),
    ("PIPES_USED", Some(0)),
    ("POOL_OWNER", Some(0)),
    ("POOL_IS_BUSY", Some(0)),
    ("POOL_BYTES", Some(0)),
    ("POOL_BUFFERS", Some(0)),
    ("MUTEXES", Some(0)),
    ("PAD_VALUE", None),
    ("IN_ROUNDS", Some(ONE_ROUND)),
    ("IN_INNER", Some(0)),
    ("IN_OUTER", Some(0)),
    ("OUT_ROUNDS", Some(ONE_ROUND)),
    ("OUT_INNER", Some(0)),
    ("OUT_OUTER", Some(0)),
];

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
    Row::hidden("__check_copy", "void (uint64_t value, uint64_t most)", check_copy),
    Row::hidden("__check_reach", "void (uint64_t reach, uint64_t end)", |call| act(call, Op::CheckReach, &["reach", "end"])),
    Row::hidden("__check_wide_padding", "void (uint64_t value)", check_wide_padding),
    Row::hidden("__check_constant_strides", "template <bool goes_in> void (int64_t src, int64_t dst, int64_t bytes)",
        check_constant_strides),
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

fn check_copy(call: &mut Call) -> Expansion {
    match (call.value("value")?, call.value("most")?) {
        (Val::Known(value), Val::Known(most)) if value as u64 > most as u64 => {
            let reason = format!("a count, length, padding or stride of a copy is {value}, which it may not be");
            Err(call.machine.fail_here(Code::Invalid, reason))
        }
        _ => act(call, Op::CheckCopy, &["value", "most"]),
    }
}

/// The card pads 32 bits at a time, so the vendor allows only 0 for wider elements.
fn check_wide_padding(call: &mut Call) -> Expansion {
    match call.value("value")? {
        Val::Known(0) => Ok(None),
        Val::Known(_) => Err(call.machine.fail_here(Code::Invalid, "`paddingValue` must be 0 for 64-bit elements")),
        value => call.results(Op::CheckCopy, &[value, Val::Known(0)]).map(|_| None),
    }
}

/// Holds those strides of a padded copy that are constants to the vendor's ranges.
fn check_constant_strides(call: &mut Call) -> Expansion {
    let (in_ub, most_in_gm) = (0..=0xFFFF, (1 << 40) - 1);
    // Rows that are read may overlap, as far as to coincide.
    let ranges = match (call.value("goes_in")?, call.value("bytes")?) {
        (Val::Known(0), _) => [in_ub, 0..=most_in_gm],
        (_, Val::Known(bytes)) => [-bytes..=most_in_gm, in_ub],
        (_, Val::Run(_)) => [1 - (1 << 21)..=most_in_gm, in_ub],
    };
    for (side, range) in ["src", "dst"].into_iter().zip(ranges) {
        if let Val::Known(stride) = call.value(side)?
            && !range.contains(&stride)
        {
            let reason = format!("`{side}Stride` is {stride}, and must be from {} to {}", range.start(), range.end());
            return Err(call.machine.fail_here(Code::Invalid, reason));
        }
    }
    Ok(None)
}

fn state(call: &mut Call) -> Result<Operand> {
    let sought = call.enumerator("state")?;
    match STATES.iter().find(|state| state.0 == sought) {
        Some(&(name, initial)) => call.machine.state(name, initial),
        None => Err(call.invalid(format!("has no state `{sought}`"))),
    }
}

fn get(call: &mut Call) -> Expansion {
    let state = state(call)?;
    call.machine.read(state).map(Some)
}

fn set(call: &mut Call) -> Expansion {
    let (state, value) = (state(call)?, call.value("value")?);
    call.machine.write(state, value).map(|()| None)
}
