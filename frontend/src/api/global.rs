//! What the prelude builds whole kernels on: blocks, and copies between GM and UB.

use vfjit_ir::{Code, Filler, IntOp, Op, Width};

use super::ctrl::FLOATS_OVERFLOW;
use super::{Call, Expansion, Row};
use crate::cxx::{Result, Val};

const COPY: &str = "template <class T>
    void (__ubuf__ void* ub, __gm__ void* gm, int64_t rows, int64_t bytes, int64_t ub_pitch, int64_t gm_pitch)";
const COPY_OPERANDS: &[&str] = &["ub", "gm", "rows", "bytes", "ub_pitch", "gm_pitch"];

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::hidden("__block_index", "int64_t ()", |call| ask(call, Op::BlockIndex)),
    Row::hidden("__block_count", "int64_t ()", |call| ask(call, Op::BlockCount)),
    Row::hidden("__copy_in", COPY, |call| copy(call, Op::CopyIn)),
    Row::hidden("__copy_out", COPY, copy_out),
    Row::hidden("__copy_within", "void (__ubuf__ void* ub, __ubuf__ void* from, int64_t rows, int64_t bytes,
        int64_t ub_pitch, int64_t from_pitch)", copy_within),
    Row::hidden("__copy_grid", "template <class T, bool repeats_nearest, class... Numbers>
        void (__ubuf__ void* ub, __gm__ void* gm, Numbers... numbers)", copy_grid),
    Row::hidden("__pad", "template <class T, bool repeats_first = false> void (__ubuf__ void* ub, int64_t rows,
        int64_t pitch, int64_t length, int64_t data, int64_t margin, uint64_t bits)", pad),
    Row::hidden("__has_loop_mode", "bool ()", |call| Ok(Some(Val::Known(call.machine.unit().has_loop_mode.into())))),
    Row::hidden("__check_copy", "void (uint64_t value, uint64_t most)", check_copy),
    Row::hidden("__stay_home", "void (uint32_t home, __ubuf__ void* ub, int64_t rows, int64_t bytes, int64_t pitch)",
        stay_home),
    Row::hidden("__check_wide_padding", "void (uint64_t value)", check_wide_padding),
    Row::hidden("__check_strides", "void (bool goes_in, int64_t rows, int64_t bytes, int64_t src, int64_t dst)",
        check_strides),
    Row::hidden("__check_constants", "template <class T> void (int64_t rows, int64_t bytes, int64_t left, int64_t right)",
        check_constants),
];

fn ask(call: &mut Call, op: Op) -> Expansion {
    Ok(Some(call.machine.access(op, &[], [None; 2])?[0]))
}

/// Adds an op that has no result, on the arguments with these names.
pub(super) fn act(call: &mut Call, op: Op, names: &[&str]) -> Expansion {
    let operands = names.iter().map(|name| call.value(name)).collect::<Result<Vec<_>>>()?;
    call.results(op, &operands).map(|_| None)
}

fn copy(call: &mut Call, op: fn(Width) -> Op) -> Expansion {
    act(call, op(call.element("T")?.width()), COPY_OPERANDS)
}

/// A copy to GM, which is atomic if CTRL names a type for that.
fn copy_out(call: &mut Call) -> Expansion {
    let bits = call.atomic_bits()?;
    let atomic_type = call.machine.int(IntOp::And, bits, Val::Known(7))?;
    match atomic_type {
        Val::Known(0) => copy(call, Op::CopyOut),
        Val::Known(_) => copy_atomic(call, bits),
        Val::Run(_) => {
            call.machine.begin_if(atomic_type)?;
            copy_atomic(call, bits)?;
            call.machine.begin_else();
            copy(call, Op::CopyOut)?;
            call.machine.end();
            Ok(None)
        }
    }
}

fn copy_atomic(call: &mut Call, bits: Val) -> Expansion {
    let overflows = call.ctrl(FLOATS_OVERFLOW)?;
    let placed = call.machine.int(IntOp::Mul, overflows, Val::Known(1 << 5))?;
    let mut operands = COPY_OPERANDS.iter().map(|name| call.value(name)).collect::<Result<Vec<_>>>()?;
    operands.push(call.machine.int(IntOp::Add, bits, placed)?);
    call.results(Op::CopyAtomic(call.element("T")?.width()), &operands).map(|_| None)
}

fn copy_within(call: &mut Call) -> Expansion {
    act(call, Op::CopyWithin, &["ub", "from", "rows", "bytes", "ub_pitch", "from_pitch"])
}

/// The numbers are the op's further operands.
fn copy_grid(call: &mut Call) -> Expansion {
    let filler = if call.value("repeats_nearest")? == Val::Known(0) { Filler::Value } else { Filler::First };
    let mut operands = vec![call.value("ub")?, call.value("gm")?];
    for number in call.pack("numbers") {
        operands.push(call.machine.read(number)?);
    }
    call.results(Op::CopyGrid(call.element("T")?.width(), filler), &operands).map(|_| None)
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

/// Faults if rows run past the end of the buffer that their tensor came from, as `LocalTensor::__home` gives it.
fn stay_home(call: &mut Call) -> Expansion {
    let (home, rows, bytes) = (call.value("home")?, call.value("rows")?, call.value("bytes")?);
    if home == Val::Known(0) {
        return Ok(None);
    }
    let (ub, pitch, machine) = (call.value("ub")?, call.value("pitch")?, &mut *call.machine);
    let past_end = machine.int(IntOp::And, home, Val::Known(0xF_FFFF))?;
    let end = machine.int(IntOp::Sub, past_end, Val::Known(1))?;
    let steps = machine.int(IntOp::Sub, rows, Val::Known(1))?;
    let skipped = machine.int(IntOp::Mul, steps, pitch)?;
    let span = machine.int(IntOp::Add, skipped, bytes)?;
    let reach = machine.int(IntOp::Add, ub, span)?;
    let is_past = machine.int(IntOp::LtUnsigned, end, reach)?;
    rarely(call, is_past, |call| {
        let moved = call.machine.int(IntOp::Mul, rows, bytes)?;
        call.results(Op::CheckReach, &[reach, end, moved]).map(drop)
    })
}

/// Puts a check behind a branch, which keeps it out of a kernel's way until it may fault.
pub(super) fn rarely(call: &mut Call, condition: Val, check: impl FnOnce(&mut Call) -> Result<()>) -> Expansion {
    match condition {
        Val::Known(0) => {}
        Val::Known(_) => check(call)?,
        Val::Run(_) => {
            call.machine.begin_if(condition)?;
            check(call)?;
            call.machine.begin_else();
            call.machine.end();
        }
    }
    Ok(None)
}

/// The card pads 32 bits at a time, so the vendor allows only 0 for wider elements.
fn check_wide_padding(call: &mut Call) -> Expansion {
    match call.value("value")? {
        Val::Known(0) => Ok(None),
        Val::Known(_) => Err(call.machine.fail_here(Code::Invalid, "`paddingValue` must be 0 for 64-bit elements")),
        value => call.results(Op::CheckCopy, &[value, Val::Known(0)]).map(|_| None),
    }
}

/// Holds the strides of a padded copy to the vendor's ranges. None counts for a single row, so only a constant one is
/// refused there.
fn check_strides(call: &mut Call) -> Expansion {
    let (in_ub, in_gm, zero) = (0xFFFF, (1 << 40) - 1, Val::Known(0));
    // Rows that are read may overlap, as far as to coincide.
    let sides = match call.value("goes_in")? {
        Val::Known(0) => [("src", zero, in_ub), ("dst", zero, in_gm)],
        _ => [("src", call.value("bytes")?, in_gm), ("dst", zero, in_ub)],
    };
    for (side, overlap, most) in sides {
        let stride = call.value(side)?;
        match (stride, overlap) {
            (Val::Known(stride), _) if (0..=most).contains(&stride) => continue,
            (Val::Known(stride), Val::Known(overlap)) if !(-overlap..=most).contains(&stride) => {
                let reason = format!("`{side}Stride` is {stride}, and must be from {} to {most}", -overlap);
                return Err(call.machine.fail_here(Code::Invalid, reason));
            }
            _ => {}
        }
        let (rows, machine) = (call.value("rows")?, &mut *call.machine);
        let counts = machine.int(IntOp::LtSigned, Val::Known(1), rows)?;
        if counts != zero {
            let span = machine.int(IntOp::Add, overlap, Val::Known(most))?;
            let above_least = machine.int(IntOp::Add, stride, overlap)?;
            let is_outside = machine.int(IntOp::LtUnsigned, span, above_least)?;
            let is_wrong = machine.int(IntOp::And, is_outside, counts)?;
            rarely(call, is_wrong, |call| call.results(Op::CheckCopy, &[stride, zero]).map(drop))?;
        }
    }
    Ok(None)
}
