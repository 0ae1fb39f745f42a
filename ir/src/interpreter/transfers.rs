//! The meaning of the ops that use the host. They move memory in bulk, so every engine runs them from here.

use std::ops::Range;

use super::{Operands, Results};
use crate::{
    ALLOCATABLE_BYTES, BLOCK_BYTES, FaultKind, Host, Op, PrintStyle, Space, UB_BYTES, Ub, Violation, Width,
    split_global,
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
            .and_then(|()| in_buffer(host, address, width.bytes()))
            .map_err(in_space(Space::Gm))
    };
    match op {
        Op::BlockIndex => results.push_scalar(host.block().0),
        Op::BlockCount => results.push_scalar(host.block().1),
        Op::Declare | Op::DeclareAnywhere => {
            let limit = if op == Op::Declare { ALLOCATABLE_BYTES } else { UB_BYTES };
            ub.declare_buffer(allocatable(scalar(0), scalar(1), limit as i64).map_err(in_space(Space::Ub))?);
        }
        Op::CheckCopy if scalar(0) as u64 <= scalar(1) as u64 => {}
        Op::CheckCopy => return Err(in_space(Space::Ub)(Violation::OutOfBounds(scalar(0)))),
        Op::LoadGlobal(element) => {
            let ((buffer, offset), mut bytes) = (global(scalar(0), element.width())?, [0; 8]);
            host.read(buffer, offset, &mut bytes[..element.bytes()]);
            results.push_scalar(element.wrap(i64::from_le_bytes(bytes)));
        }
        Op::StoreGlobal(width) => {
            let (buffer, offset) = global(scalar(0), width)?;
            host.write(buffer, offset, &scalar(1).to_le_bytes()[..width.bytes()]);
        }
        Op::CopyIn(_) | Op::CopyOut(_) if scalar(2) <= 0 || scalar(3) <= 0 => {}
        Op::CopyIn(width) | Op::CopyOut(width) => {
            let (length, goes_in) = (scalar(3) as usize, matches!(op, Op::CopyIn(_)));
            aligned(scalar(0), BLOCK_BYTES).map_err(in_space(Space::Ub))?;
            aligned(scalar(1), width.bytes()).map_err(in_space(Space::Gm))?;
            let locate = |ub: &Ub, row: i64| {
                let [local, global] = [0, 1].map(|side| scalar(side).wrapping_add(row.wrapping_mul(scalar(4 + side))));
                let local = if goes_in { ub.writable(local, length) } else { ub.readable(local, length) };
                Ok((local.map_err(in_space(Space::Ub))?, in_buffer(host, global, length).map_err(in_space(Space::Gm))?))
            };
            let rows = 0..scalar(2).min(MAX_ROWS);
            if rows.end > 1 {
                rows.clone().try_for_each(|row| locate(ub, row).map(drop))?;
            }
            for row in rows {
                match locate(ub, row)? {
                    (local, (buffer, offset)) if goes_in => host.read(buffer, offset, &mut ub.bytes_mut()[local]),
                    (local, (buffer, offset)) => host.write(buffer, offset, &ub.bytes()[local]),
                }
            }
        }
        Op::Print(style) => host.print(&printed(style, scalar(0))),
        _ => panic!("`{op}` does not use the host"),
    }
    Ok(())
}

fn aligned(address: i64, align: usize) -> Result<(), Violation> {
    if address % align as i64 == 0 { Ok(()) } else { Err(Violation::Misaligned(address)) }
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

/// The buffer and the offset of some bytes of GM, if they are all inside it.
fn in_buffer(host: &dyn Host, address: i64, length: usize) -> Result<(usize, usize), Violation> {
    let (buffer, offset) = split_global(address);
    match (buffer.and_then(|buffer| Some((buffer, host.size(buffer)?))), usize::try_from(offset)) {
        (Some((buffer, size)), Ok(offset)) if offset < size && length <= size - offset => Ok((buffer, offset)),
        (Some((_, size)), Ok(offset)) if offset < size => Err(Violation::OutOfBounds(address + (size - offset) as i64)),
        _ => Err(Violation::OutOfBounds(address)),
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
