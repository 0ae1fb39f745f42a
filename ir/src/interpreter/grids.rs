//! The meaning of [`Op::CopyGrid`], which slices, broadcasts, transposes and pads.

use smallvec::SmallVec;

use super::Operands;
use super::transfers::{aligned, in_buffer};
use crate::{FaultKind, Filler, Host, Op, Piece, Space, UB_BYTES, Ub, Violation, Width};

const AXES: usize = 5;
/// The operands after the addresses and the axes.
const LEFT: usize = 2 + 3 * AXES;
const RIGHT: usize = LEFT + 1;
const VALUE: usize = RIGHT + 1;

/// A read of GM takes in gaps of up to so many bytes, which costs less than to start another.
const WIDEST_GAP: usize = 64;
/// Rows of at least so many bytes go straight to UB.
const LONG_ROW: usize = 256;
/// How many columns a transposition moves at once. Each is a stream of reads, and a cache has few ways.
const STRIP: usize = 8;
/// A longer step leaves any buffer, so it is cut to this, and no product or sum of steps overflows.
const FURTHEST: usize = 1 << 41;

/// Steps count elements.
#[derive(Clone, Copy)]
struct Axis {
    size: usize,
    to: usize,
    from: usize,
}

const SINGLE: Axis = Axis { size: 1, to: 0, from: 0 };

/// The fastest comes first.
type Axes = SmallVec<[Axis; AXES]>;

/// A part of the destination that is filled in one way: the data, or one side of the padding.
#[derive(Clone)]
struct Part {
    /// Where it starts, in elements from the op's addresses. It has no source if it is filled with the value.
    to: usize,
    from: Option<usize>,
    axes: Axes,
}

struct Grid {
    axes: [Axis; AXES],
    /// How many elements come before and after the data along each axis.
    margins: [[usize; 2]; AXES],
}

impl Grid {
    /// It is `None` if there is nothing to copy.
    fn of(operands: Operands<'_>) -> Option<Grid> {
        let step = |index| (operands.scalar(index) as u64).min(FURTHEST as u64) as usize;
        let size = |index| operands.scalar(index).clamp(0, 1 << 20) as usize;
        let axes: [_; AXES] =
            std::array::from_fn(|at| Axis { size: size(2 + 3 * at), to: step(3 + 3 * at), from: step(4 + 3 * at) });
        let margins =
            std::array::from_fn(|at| [LEFT, RIGHT].map(|side| (operands.scalar(side) >> (8 * at)) as u8 as _));
        axes.iter().all(|axis| axis.size > 0).then_some(Grid { axes, margins })
    }

    fn padded_sizes(&self) -> impl Iterator<Item = usize> {
        self.axes.iter().zip(self.margins).map(|(axis, [left, right])| left + axis.size + right)
    }

    /// How many elements it writes, with those at one place counted once.
    fn count(&self) -> usize {
        self.padded_sizes()
            .zip(self.axes)
            .filter(|(_, axis)| axis.to > 0)
            .fold(1, |n, (size, _)| n.saturating_mul(size))
    }

    /// How many elements lie from its first to its last, in UB and in GM.
    fn spans(&self) -> [usize; 2] {
        let in_ub: usize = self.padded_sizes().zip(self.axes).map(|(size, axis)| (size - 1) * axis.to).sum();
        let in_gm: usize = self.axes.iter().map(|axis| (axis.size - 1) * axis.from).sum();
        [in_ub, in_gm].map(|last| 1 + last.min(FURTHEST))
    }

    /// Visits the parts that complete one, from the axis `at` on. Along each axis there are three at most.
    fn for_each_part(&self, filler: Filler, part: Part, at: usize, visit: &mut impl FnMut(Part)) {
        let Some((&axis, [left, right])) = self.axes.get(at).map(|axis| (axis, self.margins[at])) else {
            return visit(part);
        };
        let edge = |index: usize| part.from.filter(|_| filler == Filler::First).map(|from| from + index * axis.from);
        let stretches = [
            (0, left, edge(0), 0),
            (left, axis.size, part.from, axis.from),
            (left + axis.size, right, edge(axis.size - 1), 0),
        ];
        for (start, size, from, step) in stretches.into_iter().filter(|stretch| stretch.1 > 0) {
            let mut next = Part { to: part.to + start * axis.to, from, axes: part.axes.clone() };
            match (size, axis.to) {
                (1, _) => {}
                // Of the elements that go to one place, the last stays.
                (_, 0) => next.from = from.map(|from| from + (size - 1) * step),
                _ => next.axes.push(Axis { size, to: axis.to, from: step }),
            }
            self.for_each_part(filler, next, at + 1, visit);
        }
    }

    fn parts(&self, filler: Filler, mut visit: impl FnMut(Part)) {
        self.for_each_part(filler, Part { to: 0, from: Some(0), axes: Axes::new() }, 0, &mut |mut part| {
            part.axes.iter_mut().filter(|_| part.from.is_none()).for_each(|axis| axis.from = 0);
            visit(part);
        });
    }
}

/// Puts the axes in the order of the destination, and joins those that continue one another. If two elements may go
/// to one place, the order stays, and this gives false.
fn simplify(axes: &mut Axes) -> bool {
    let mut sorted = axes.clone();
    sorted.sort_unstable_by_key(|axis| axis.to);
    let apart = |span: usize, axis: &Axis| (axis.to >= span).then(|| span + (axis.size - 1) * axis.to);
    let is_disjoint = sorted.iter().try_fold(1, apart).is_some();
    if is_disjoint {
        *axes = sorted;
    }
    axes.dedup_by(|next, axis| {
        let continues = next.to == axis.size * axis.to && next.from == axis.size * axis.from;
        axis.size *= if continues { next.size } else { 1 };
        continues
    });
    is_disjoint
}

/// Visits each pair of places that some axes lead to.
#[inline(always)]
fn for_each_place(axes: &[Axis], mut visit: impl FnMut(usize, usize)) {
    let (first, others) = axes.split_first().unwrap_or((&SINGLE, &[]));
    let (mut indices, mut to, mut from) = ([0; AXES], 0, 0);
    'rounds: loop {
        (0..first.size).for_each(|index| visit(to + index * first.to, from + index * first.from));
        for (axis, index) in others.iter().zip(&mut indices) {
            if *index + 1 < axis.size {
                (*index, to, from) = (*index + 1, to + axis.to, from + axis.from);
                continue 'rounds;
            }
            (to, from, *index) = (to - *index * axis.to, from - *index * axis.from, 0);
        }
        return;
    }
}

/// Reads what some axes lead to in GM, in few long runs, and makes them lead into what was read.
fn fetch(axes: &mut Axes, size: usize, read: impl Fn(usize, &mut [u8])) -> Vec<u8> {
    let mut by_step: SmallVec<[&mut Axis; AXES]> = axes.iter_mut().collect();
    by_step.sort_unstable_by_key(|axis| axis.from);
    let (mut run, mut length, mut outer) = (1, 1, Axes::new());
    for axis in by_step {
        if outer.is_empty() && axis.from <= run + WIDEST_GAP / size {
            run += (axis.size - 1) * axis.from;
            length = run;
        } else {
            outer.push(Axis { to: length, ..*axis });
            (axis.from, length) = (length, length * axis.size);
        }
    }
    let mut fetched = vec![0; length * size];
    for_each_place(&outer, |to, from| read(from, &mut fetched[to * size..][..run * size]));
    fetched
}

/// Moves elements of `N` bytes.
fn spread<const N: usize>(into: &mut [u8], source: &[u8], axes: &mut Axes, is_disjoint: bool) {
    let (into, source) = (into.as_chunks_mut::<N>().0, source.as_chunks::<N>().0);
    // A short row is not worth a loop of its own.
    if let Some(longest) = (0..axes.len()).max_by_key(|&at| axes[at].size)
        && is_disjoint
        && axes[0].size < STRIP
    {
        axes.swap(0, longest);
    }
    let (&row, rest) = axes.split_first().unwrap_or((&SINGLE, &[]));
    let (mut rest, mut done) = (Axes::from_slice(rest), 0);
    if let Some(across) = rest.iter().position(|axis| axis.from == 1).filter(|_| is_disjoint && row.to == 1)
        && row.from > 1
        && row.size >= STRIP
    {
        let (column, strips) = (rest.remove(across), row.size / STRIP);
        rest.insert(0, Axis { size: strips, to: STRIP, from: STRIP * row.from });
        for_each_place(&rest, |to, from| {
            let columns: [_; STRIP] = std::array::from_fn(|at| &source[from + at * row.from..][..column.size]);
            for index in 0..column.size {
                into[to + index * column.to..][..STRIP].copy_from_slice(&columns.map(|column| column[index]));
            }
        });
        (rest[0], done) = (column, strips * STRIP);
    }
    let size = row.size - done;
    if size > 0 {
        let (into, source) = (&mut into[done * row.to..], &source[done * row.from..]);
        match (row.to, row.from) {
            (1, 1) => for_each_place(&rest, |to, from| into[to..][..size].copy_from_slice(&source[from..][..size])),
            (1, 0) => for_each_place(&rest, |to, from| into[to..][..size].fill(source[from])),
            _ => for_each_place(&rest, |to, from| {
                (0..size).for_each(|index| into[to + index * row.to] = source[from + index * row.from]);
            }),
        }
    }
}

#[inline(never)]
pub(super) fn copy(
    element: Width,
    filler: Filler,
    operands: Operands<'_>,
    ub: &mut Ub,
    host: &dyn Host,
) -> Result<(), FaultKind> {
    let Some(grid) = Grid::of(operands) else { return Ok(()) };
    let in_space = |space| move |violation| FaultKind::Transfer { op: Op::CopyGrid(element, filler), space, violation };
    let (size, [local, global], [in_ub, in_gm]) = (element.bytes(), [0, 1].map(|at| operands.scalar(at)), grid.spans());
    host.admit_move(1, grid.count().min(UB_BYTES) as u64 * size as u64)?;
    let written = aligned(local, size).and_then(|()| ub.writable(local, in_ub * size)).map_err(in_space(Space::Ub))?;
    if grid.count() > UB_BYTES {
        return Err(in_space(Space::Ub)(Violation::OutOfBounds(UB_BYTES as i64)));
    }
    let located = aligned(global, size).and_then(|()| in_buffer(host.buffers(), false, global, in_gm * size));
    let (buffer, offset) = located.map_err(in_space(Space::Gm))?;
    let written = &mut ub.bytes_mut()[written];
    grid.parts(filler, |Part { to, from, mut axes }| {
        let (into, is_disjoint) = (&mut written[to * size..], simplify(&mut axes));
        let read = |at: usize, run: &mut [u8]| host.read(buffer, offset + (from.unwrap_or(0) + at) * size, run);
        let source = match axes.split_first() {
            _ if from.is_none() => operands.scalar(VALUE).to_le_bytes().to_vec(),
            Some((&Axis { size: count, to: 1, from: 1 }, rest)) if count * size >= LONG_ROW || rest.is_empty() => {
                return for_each_place(rest, |to, from| read(from, &mut into[to * size..][..count * size]));
            }
            _ => fetch(&mut axes, size, read),
        };
        match element {
            Width::B8 => spread::<1>(into, &source, &mut axes, is_disjoint),
            Width::B16 => spread::<2>(into, &source, &mut axes, is_disjoint),
            Width::B32 => spread::<4>(into, &source, &mut axes, is_disjoint),
            Width::B64 => spread::<8>(into, &source, &mut axes, is_disjoint),
        }
    });
    Ok(())
}

/// Each piece that is copied is followed by its source. Those that are filled come last.
pub(super) fn for_each_piece(element: Width, filler: Filler, operands: Operands<'_>, mut visit: impl FnMut(Piece)) {
    let fits = |grid: &Grid| grid.count() <= UB_BYTES && grid.spans().iter().all(|&span| span <= FURTHEST);
    let Some(grid) = Grid::of(operands).filter(fits) else { return };
    let (size, mut row) = (element.bytes(), 0);
    for is_copied in [true, false] {
        grid.parts(filler, |mut part| {
            if part.from.is_some() != is_copied {
                return;
            }
            simplify(&mut part.axes);
            let is_whole = part.axes.first().is_some_and(|axis| axis.to == 1 && axis.from == usize::from(is_copied));
            let length = size * if is_whole { part.axes.remove(0).size } else { 1 };
            let address = |side, index: usize| operands.scalar(side).wrapping_add((index * size) as i64);
            for_each_place(&part.axes, |to, from| {
                visit(Piece { space: Space::Ub, writes: true, address: address(0, part.to + to), length, lane: row });
                if let Some(start) = part.from {
                    let address = address(1, start + from);
                    visit(Piece { space: Space::Gm, writes: false, address, length, lane: row });
                }
                row += 1;
            });
        });
    }
}
