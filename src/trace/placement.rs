//! Finds where an op puts its data, by running the interpreter's own op on numbered bytes.

use std::ops::Range;

use vfjit_ir::{
    BinaryOp, Element, Mask, Op, Operands, Results, Role, Space, Type, UB_BYTES, Ub, VECTOR_BYTES, Width, evaluate,
    rehearse,
};

use super::Picture;
use super::record::Record;

/// Where a byte comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Ub(usize),
    Operand { index: usize, byte: usize },
}

/// The operands whose bytes an op passes on unchanged, or `None` if it computes or uses GM.
pub(super) fn moved_operands(op: Op) -> Option<&'static [usize]> {
    use Op::*;
    Some(match op {
        Load(_) | LoadTwo(_) | LoadBlocks | Gather(_) | GatherBlocks | CopyWithin | Pad(..) => &[],
        SplatFirst(_) | Pack(..) | Unpack(..) | Permute(_) | Squeeze(_) => &[0],
        Interleave(_) | Deinterleave(_) => &[0, 1],
        Store(_) | Flush => &[1],
        Select(_) | StoreTwo(_) => &[1, 2],
        StoreBlocks(_) | Scatter(_) => &[2],
        Append(_) => &[2, 3],
        _ => return None,
    })
}

/// The source of each byte of an op's results, and of some bytes of UB after it. Zeros and fillers have none.
pub(super) struct Placement {
    pub results: Vec<Option<Source>>,
    pub ub: Vec<Option<Source>>,
}

/// A byte's number takes several runs. With seven bits in each, a sign extends to zeros.
const DIGIT_BITS: usize = 7;
const DIGITS: usize = 3;

impl Placement {
    /// Of an op that [moves](moved_operands), under its own mask or with every lane active.
    pub fn of(record: &Record, all_active: bool, watched: Range<usize>) -> Option<Placement> {
        let (op, moved) = (record.op, moved_operands(record.op)?);
        let (mut frame, mut results) = (record.operand_bytes().to_vec(), record.results().to_vec());
        let (mut ub, mut numbers) = (Ub::new(), vec![0; results.len() + watched.len()]);
        ub.declare_buffer(0..UB_BYTES);
        if all_active {
            activate_all(record, &mut frame);
        }
        if let Op::Pad(..) = op {
            frame[record.offsets[6] as usize..].fill(0);
        }
        for shift in (0..DIGITS).map(|digit| digit * DIGIT_BITS) {
            let number = |bytes: &mut [u8], first: usize| {
                bytes.iter_mut().zip(first..).for_each(|(byte, at)| *byte = (at >> shift) as u8 % (1 << DIGIT_BITS));
            };
            record.pieces().iter().filter(|piece| piece.space == Space::Ub).for_each(|piece| {
                number(&mut ub.bytes_mut()[piece.address as usize..][..piece.length], 1 + piece.address as usize);
            });
            number(&mut ub.bytes_mut()[watched.clone()], 1 + watched.start);
            for &index in moved {
                number(
                    &mut frame[record.offsets[index] as usize..][..VECTOR_BYTES],
                    1 + UB_BYTES + index * VECTOR_BYTES,
                );
            }
            rehearse(op, Operands::new(&frame, &record.offsets), Results::new(&mut results), &mut ub).ok()?;
            let digits = results.iter().chain(&ub.bytes()[watched.clone()]);
            numbers.iter_mut().zip(digits).for_each(|(number, &digit)| *number |= usize::from(digit) << shift);
        }
        let source = |number: usize| {
            let at = number.checked_sub(1)?;
            let operand = |at: usize| Source::Operand { index: at / VECTOR_BYTES, byte: at % VECTOR_BYTES };
            Some(at.checked_sub(UB_BYTES).map_or(Source::Ub(at), operand))
        };
        let mut sources: Vec<_> = numbers.into_iter().map(source).collect();
        Some(Placement { ub: sources.split_off(results.len()), results: sources })
    }
}

fn activate_all(record: &Record, frame: &mut [u8]) {
    for (_, &offset) in record.op.operands().iter().zip(&record.offsets).filter(|(role, _)| **role == Role::Mask) {
        frame[offset as usize..][..size_of::<Mask>()].fill(u8::MAX);
    }
}

/// The picture of a step, if it has a fixed layout that is not one to one.
pub(super) fn picture(records: &[Record]) -> Option<Picture> {
    let picture = match records.iter().find(|record| matches!(record.op, Op::Cast(..))) {
        Some(_) => of_cast(records),
        None => of_move(records.iter().find(|record| record.element.is_some()).or(records.last())?),
    }?;
    let is_one_to_one = picture.rows.iter().flatten().enumerate().all(|(to, &from)| from == Some(to));
    (!is_one_to_one).then_some(picture)
}

fn of_move(record: &Record) -> Option<Picture> {
    let address = || record.operands().scalar(0) as usize;
    let (to, from, written) = match record.op {
        Op::Load(_) | Op::LoadTwo(_) if !record.only_prepares => ("lane", "element", 0..0),
        Op::Store(_) | Op::StoreTwo(_) => {
            // With no lane active, a store may be anywhere.
            let end = address().checked_add(record.op.access()?.span).filter(|&end| end <= UB_BYTES)?;
            ("element", "lane", address()..end)
        }
        Op::Interleave(_) | Op::Deinterleave(_) | Op::Pack(..) | Op::Unpack(..) => ("lane", "lane", 0..0),
        _ => return None,
    };
    let (Placement { results, ub }, first) =
        (Placement::of(record, true, written)?, moved_operands(record.op)?.first());
    let offset = |source: Source| match source {
        Source::Ub(at) => at - address(),
        Source::Operand { index, byte } => (index - first.unwrap_or(&0)) * VECTOR_BYTES + byte,
    };
    let row_bytes = if ub.is_empty() { VECTOR_BYTES } else { ub.len() };
    let bytes: Vec<Option<usize>> = results.into_iter().chain(ub).map(|source| source.map(offset)).collect();
    // The widest unit that is moved whole.
    let is_whole = |cell: &[Option<usize>], size: usize| {
        cell.len() == size
            && cell[0].is_none_or(|at| at % size == 0)
            && cell.iter().zip(0..).all(|(&byte, index)| byte == cell[0].map(|at| at + index))
    };
    let widest = record.element.map_or(Width::B64, Element::width);
    let mut widths = [Width::B64, Width::B32, Width::B16, Width::B8].into_iter().filter(|&width| width <= widest);
    let width = widths.find(|width| bytes.chunks(width.bytes()).all(|cell| is_whole(cell, width.bytes())))?;
    let unit = record.element.filter(|it| it.width() == width).map_or(width.to_string(), |it| it.c_name().to_owned());
    let row =
        |row: &[Option<usize>]| row.iter().step_by(width.bytes()).map(|at| Some((*at)? / width.bytes())).collect();
    let rows = bytes.chunks(row_bytes).map(row).collect();
    Some(Picture { to: format!("{unit} {to}"), from: format!("{unit} {from}"), rows })
}

/// Numbers would not survive every cast, so the call's ops run once for each lane, with a 1 in that lane alone.
pub(super) fn of_cast(records: &[Record]) -> Option<Picture> {
    // Other calls have a cast among their ops, and a pair has two.
    let is_layout = |op: Op| matches!(op, Op::Splat(_) | Op::Select(_)) || is_shift(op);
    let mut others = records.iter().map(|record| record.op).filter(|&op| !is_layout(op));
    let (Some(Op::Cast(from, to, ..)), None) = (others.next(), others.next()) else { return None };
    let one = from.lane_format().map_or(1, |format| format.nearest(1.0)).to_le_bytes();
    let (blank, mut row) = (run_on(records, &[0; VECTOR_BYTES])?, vec![None; to.width().lanes()]);
    for lane in 0..from.width().lanes() {
        let mut input = [0; VECTOR_BYTES];
        input[lane * from.bytes()..][..from.bytes()].copy_from_slice(&one[..from.bytes()]);
        let output = run_on(records, &input)?;
        let cells = output.chunks(to.bytes()).zip(blank.chunks(to.bytes())).zip(&mut row);
        cells.filter(|((cell, blank), _)| cell != blank).for_each(|(_, source)| *source = Some(lane));
    }
    Some(Picture { to: format!("{} lane", to.c_name()), from: format!("{} lane", from.c_name()), rows: vec![row] })
}

pub(super) fn is_shift(op: Op) -> bool {
    matches!(op, Op::Binary(BinaryOp::Shl | BinaryOp::Shr, _))
}

/// The last result of a step's ops, with every lane active and `input` for each vector from outside.
fn run_on(records: &[Record], input: &[u8]) -> Option<Vec<u8>> {
    let mut outputs: Vec<Vec<u8>> = Vec::new();
    for record in records {
        let (mut frame, mut results) = (record.operand_bytes().to_vec(), record.results().to_vec());
        activate_all(record, &mut frame);
        for (index, _) in record.op.operands().iter().enumerate().filter(|(_, role)| role.ty() == Type::Vector) {
            let maker =
                records.iter().position(|it| record.makers[index].is_some_and(|maker| maker.serial == it.serial));
            let vector = maker.map_or(input, |maker| &outputs[maker]);
            frame[record.offsets[index] as usize..][..VECTOR_BYTES].copy_from_slice(vector);
        }
        evaluate(record.op, Operands::new(&frame, &record.offsets), Results::new(&mut results)).ok()?;
        outputs.push(results);
    }
    outputs.pop()
}
