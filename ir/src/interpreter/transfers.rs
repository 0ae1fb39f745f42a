//! The meaning of the ops that use the host. They move memory in bulk, so every engine runs them from here.

use std::ops::Range;

use super::{Operands, Results, atomics, grids};
use crate::{
    ALLOCATABLE_BYTES, BLOCK_BYTES, Conversion, FLAGS, FaultKind, Filler, Global, Host, Op, Piece, PrintStyle, Space,
    UB_BYTES, Ub, Violation, Width, split_global,
};

/// The most rows in a copy that are followed. The vendor's count has 12 bits.
const MAX_ROWS: i64 = 0xFFFF;

/// Carries out an op that [uses the host](Op::uses_host). One that faults has changed nothing.
///
/// # Panics
/// If it is any other op.
pub fn perform(
    op: Op,
    operands: Operands<'_>,
    mut results: Results<'_>,
    ub: &mut Ub,
    host: &dyn Host,
) -> Result<(), FaultKind> {
    let scalar = |index| operands.scalar(index);
    let in_space = |space| move |violation| FaultKind::Transfer { op, space, violation };
    let global = |address, width: Width| {
        aligned(address, width.bytes())
            .and_then(|()| in_buffer(host.buffers(), !matches!(op, Op::LoadGlobal(_)), address, width.bytes()))
            .map_err(in_space(Space::Gm))
    };
    let admit = |rows: i64, bytes: i64| host.admit_move(rows.clamp(0, MAX_ROWS) as u64, bytes.max(0) as u64);
    match op {
        Op::CopyIn(_) | Op::CopyOut(_) | Op::CopyAtomic(_) | Op::CopyWithin => admit(scalar(2), scalar(3))?,
        Op::Pad(element, _) => admit(scalar(1), scalar(3).saturating_mul(element.bytes() as i64))?,
        _ => {}
    }
    match op {
        Op::BlockIndex => results.push_scalar(host.block().0),
        Op::BlockCount => results.push_scalar(host.block().1),
        Op::Declare | Op::DeclareAnywhere => {
            let limit = if op == Op::Declare { ALLOCATABLE_BYTES } else { UB_BYTES };
            ub.declare_buffer(allocatable(scalar(0), scalar(1), limit as i64).map_err(in_space(Space::Ub))?);
        }
        Op::CheckCopy if scalar(0) as u64 <= scalar(1) as u64 => {}
        Op::CheckCopy => return Err(in_space(Space::Ub)(Violation::OutOfBounds(scalar(0)))),
        Op::CheckReach
            if scalar(2) == 0 || scalar(0) as u64 <= scalar(1) as u64 || scalar(0) as u64 > UB_BYTES as u64 => {}
        Op::CheckReach => return Err(in_space(Space::Ub)(Violation::Overrun(scalar(1)))),
        Op::LoadGlobal(element) => {
            let ((buffer, offset), mut bytes) = (global(scalar(0), element.width())?, [0; 8]);
            host.read(buffer, offset, &mut bytes[..element.bytes()]);
            results.push_scalar(element.wrap(i64::from_le_bytes(bytes)));
        }
        Op::StoreGlobal(width) => {
            let (buffer, offset) = global(scalar(0), width)?;
            host.buffers()[buffer].note_write(offset, width.bytes());
            host.write(buffer, offset, &scalar(1).to_le_bytes()[..width.bytes()]);
        }
        Op::CopyIn(_) | Op::CopyOut(_) | Op::CopyAtomic(_) | Op::CopyWithin if scalar(2) <= 0 || scalar(3) <= 0 => {}
        Op::CopyIn(width) => copy::<true>(op, width, operands, ub, host, |buffer, at, row| host.read(buffer, at, row))?,
        Op::CopyOut(width) => {
            copy::<false>(op, width, operands, ub, host, |buffer, at, row| host.write(buffer, at, row))?
        }
        Op::CopyAtomic(width) => copy_atomic(width, operands, ub, host)?,
        Op::Atomic(_, element) | Op::CompareSwap(element) => {
            let (buffer, offset) = global(scalar(0), element.width())?;
            host.take_turn()?;
            host.buffers()[buffer].note_write(offset, element.bytes());
            results.push_scalar(atomics::update(op, element, operands, host, buffer, offset));
        }
        Op::Signal => host.signal(scalar(0) as usize % FLAGS, scalar(1).clamp(1, host.block().1) as u32),
        Op::Wait => host.wait(scalar(0) as usize % FLAGS)?,
        Op::Pause => {
            host.pause(scalar(0) != 0)?;
            if scalar(1) != 0 {
                host.take_turn()?;
            }
        }
        Op::CheckWorkspace if scalar(0) == 0 => {}
        Op::CheckWorkspace => return Err(FaultKind::Workspace),
        Op::CopyGrid(element, filler) => grids::copy(element, filler, operands, ub, host)?,
        Op::CopyWithin => copy_within(operands, ub).map_err(in_space(Space::Ub))?,
        Op::Pad(element, filler) => pad(element, filler, operands, ub).map_err(in_space(Space::Ub))?,
        Op::Print(style) => host.print(&printed(style, scalar(0))),
        Op::PrintAs => host.print(&Conversion::from_bits(scalar(0)).show(scalar(1))),
        _ => panic!("`{op}` does not use the host"),
    }
    Ok(())
}

/// Visits the memory that an op has touched, if it uses the host.
pub(super) fn for_each_piece(op: Op, operands: Operands<'_>, mut visit: impl FnMut(Piece)) {
    let scalar = |index| operands.scalar(index);
    let mut touch = |(space, writes), address, length: i64, row: i64| {
        if length > 0 {
            visit(Piece { space, writes, address, length: length as usize, lane: row as usize });
        }
    };
    let sides = match op {
        Op::CopyIn(_) => [(Space::Ub, true), (Space::Gm, false)],
        Op::CopyOut(_) | Op::CopyAtomic(_) => [(Space::Ub, false), (Space::Gm, true)],
        Op::CopyWithin => [(Space::Ub, true), (Space::Ub, false)],
        Op::CopyGrid(element, filler) => return grids::for_each_piece(element, filler, operands, visit),
        Op::LoadGlobal(element) => return touch((Space::Gm, false), scalar(0), element.bytes() as i64, 0),
        Op::StoreGlobal(width) => return touch((Space::Gm, true), scalar(0), width.bytes() as i64, 0),
        Op::Atomic(_, element) | Op::CompareSwap(element) => {
            return touch((Space::Gm, true), scalar(0), element.bytes() as i64, 0);
        }
        Op::Pad(element, _) => {
            let length = scalar(3).saturating_mul(element.bytes() as i64);
            let start = |row: i64| scalar(0).wrapping_add(row.wrapping_mul(scalar(2)));
            return (0..scalar(1).min(MAX_ROWS)).for_each(|row| touch((Space::Ub, true), start(row), length, row));
        }
        _ => return,
    };
    for row in 0..scalar(2).min(MAX_ROWS) {
        sides.into_iter().zip(row_starts(operands, row)).for_each(|(side, start)| touch(side, start, scalar(3), row));
    }
}

/// Where a row of a copy starts on each side.
#[inline(always)]
fn row_starts(copy: Operands<'_>, row: i64) -> [i64; 2] {
    let start = |side| copy.scalar(side).wrapping_add(row.wrapping_mul(copy.scalar(4 + side)));
    [start(0), start(1)]
}

/// Does `work` on each row in turn, if every one can be located.
#[inline(always)]
fn all_rows_or_none<Row, E>(
    ub: &mut Ub,
    count: i64,
    locate: impl Fn(&Ub, i64) -> Result<Row, E>,
    mut work: impl FnMut(&mut Ub, Row),
) -> Result<(), E> {
    let count = count.min(MAX_ROWS);
    // One loop makes both passes, so that `locate` has one caller and is inlined.
    for turn in if count > 1 { -count } else { 0 }..count {
        let row = locate(ub, if turn < 0 { turn + count } else { turn })?;
        if turn >= 0 {
            work(ub, row);
        }
    }
    Ok(())
}

/// `move_row` takes a row's buffer and offset in GM, and its bytes in UB.
#[inline(always)]
fn copy<const GOES_IN: bool>(
    op: Op,
    width: Width,
    operands: Operands<'_>,
    ub: &mut Ub,
    host: &dyn Host,
    move_row: impl Fn(usize, usize, &mut [u8]),
) -> Result<(), FaultKind> {
    let in_space = |space| move |violation| FaultKind::Transfer { op, space, violation };
    let (length, buffers) = (operands.scalar(3) as usize, host.buffers());
    aligned(operands.scalar(0), BLOCK_BYTES).map_err(in_space(Space::Ub))?;
    aligned(operands.scalar(1), width.bytes()).map_err(in_space(Space::Gm))?;
    let locate = |ub: &Ub, row: i64| {
        let [local, global] = row_starts(operands, row);
        let local = if GOES_IN { ub.writable(local, length) } else { ub.readable(local, length) };
        Ok((
            local.map_err(in_space(Space::Ub))?,
            in_buffer(buffers, !GOES_IN, global, length).map_err(in_space(Space::Gm))?,
        ))
    };
    all_rows_or_none(ub, operands.scalar(2), locate, |ub, (local, (buffer, offset))| {
        if !GOES_IN {
            buffers[buffer].note_write(offset, length);
        }
        move_row(buffer, offset, &mut ub.bytes_mut()[local]);
    })
}

#[inline(never)]
fn copy_atomic(width: Width, operands: Operands<'_>, ub: &mut Ub, host: &dyn Host) -> Result<(), FaultKind> {
    let scalar = |index| operands.scalar(index);
    let mode = atomics::Mode::of_copy(scalar(6)).ok_or(FaultKind::AtomicCopy)?;
    // An address that is wrong for the copy itself is reported as that.
    let start = if aligned(scalar(1), width.bytes()).is_ok() { scalar(1) } else { 0 };
    let pitch = if scalar(2) > 1 { scalar(5) } else { 0 };
    aligned(start | pitch | scalar(3), mode.element.bytes()).map_err(|_| FaultKind::AtomicCopy)?;
    host.take_turn()?;
    copy::<false>(Op::CopyAtomic(width), width, operands, ub, host, |buffer, at, row| mode.merge(host, buffer, at, row))
}

fn copy_within(operands: Operands<'_>, ub: &mut Ub) -> Result<(), Violation> {
    (0..2).try_for_each(|side| aligned(operands.scalar(side), BLOCK_BYTES))?;
    let length = operands.scalar(3) as usize;
    let locate = |ub: &Ub, row| {
        let [to, from] = row_starts(operands, row);
        Ok((ub.readable(from, length)?, ub.writable(to, length)?))
    };
    all_rows_or_none(ub, operands.scalar(2), locate, |ub, (from, to)| ub.bytes_mut().copy_within(from, to.start))
}

fn pad(element: Width, filler: Filler, operands: Operands<'_>, ub: &mut Ub) -> Result<(), Violation> {
    let (address, rows, pitch, size) = (operands.scalar(0), operands.scalar(1), operands.scalar(2), element.bytes());
    let bytes = |index| operands.scalar(index).clamp(0, i32::MAX.into()) as usize * size;
    let (length, data, margin) = (bytes(3), bytes(4), bytes(5));
    if rows <= 0 || length == 0 {
        return Ok(());
    }
    aligned(address, BLOCK_BYTES)?;
    let margin = margin.min(length);
    let data = data.min(length - margin);
    let locate = |ub: &Ub, row: i64| ub.writable(address.wrapping_add(row.wrapping_mul(pitch)), length);
    all_rows_or_none(ub, rows, locate, |ub, row| {
        let row = &mut ub.bytes_mut()[row];
        let value = match filler {
            Filler::Value => operands.scalar(6) as u64,
            Filler::First => row[..size].iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)),
        };
        if margin > 0 {
            row.copy_within(..data, margin);
        }
        let ones = u64::MAX >> (64 - element.bits());
        let word = ((value & ones) * (u64::MAX / ones)).to_le_bytes();
        for side in [0..margin, margin + data..length] {
            let (words, rest) = row[side].as_chunks_mut();
            words.fill(word);
            rest.iter_mut().zip(word).for_each(|(to, byte)| *to = byte);
        }
    })
}

/// `align` is a power of two.
pub(super) fn aligned(address: i64, align: usize) -> Result<(), Violation> {
    if address & (align as i64 - 1) == 0 { Ok(()) } else { Err(Violation::Misaligned(address)) }
}

fn allocatable(address: i64, length: i64, limit: i64) -> Result<Range<usize>, Violation> {
    match address {
        _ if length == 0 => Ok(0..0),
        0.. if address <= limit && (0..=limit - address).contains(&length) => {
            Ok(address as usize..(address + length) as usize)
        }
        0.. => Err(Violation::OutOfBounds(address.max(limit))),
        _ => Err(Violation::OutOfBounds(address)),
    }
}

/// The buffer and the offset of some bytes of GM, if they are all inside it and the op may touch them.
#[inline(always)]
pub(super) fn in_buffer(
    buffers: &[Global<'_>],
    writes: bool,
    address: i64,
    length: usize,
) -> Result<(usize, usize), Violation> {
    let (Some(index), offset @ 0..) = split_global(address) else { return Err(Violation::OutOfBounds(address)) };
    let Some(buffer) = buffers.get(index) else { return Err(Violation::OutOfBounds(address)) };
    match buffer.length().saturating_sub(offset as usize) {
        room if room < length => Err(Violation::OutOfBounds(address + room as i64)),
        _ if writes && buffer.is_read_only() => Err(Violation::Overrun(address)),
        _ => Ok((index, offset as usize)),
    }
}

fn printed(style: PrintStyle, value: i64) -> Vec<u8> {
    match style {
        PrintStyle::Text => return value.to_le_bytes().into_iter().take_while(|&byte| byte != 0).collect(),
        PrintStyle::Signed => value.to_string(),
        PrintStyle::Unsigned => (value as u64).to_string(),
        PrintStyle::Hex => format!("{value:x}"),
        PrintStyle::Float => format!("{:.6}", f64::from_bits(value as u64)).to_lowercase(),
    }
    .into_bytes()
}
