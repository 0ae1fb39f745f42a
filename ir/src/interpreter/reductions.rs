//! The meaning of the ops that combine lanes.

use super::lanes::{fill, lane};
use super::{floats, integers};
use crate::{BLOCK_BYTES, BinaryOp, Element, Group, Half, Mask, Reduction, Tally, Vector, Width};

pub(super) fn reduce(reduction: Reduction, group: Group, element: Element, x: &Vector, mask: Mask, to: &mut Vector) {
    let width = element.width();
    let (op, result) = match reduction {
        Reduction::Sum if element.is_integer() => {
            (BinaryOp::Add, Element::integer(width.max(Width::B32), element.is_signed()))
        }
        Reduction::Sum => (BinaryOp::Add, element),
        Reduction::Min => (BinaryOp::Min, element),
        Reduction::Max => (BinaryOp::Max, element),
    };
    let combine = |a, b| if element.is_float() { floats::binary } else { integers::binary }(op, result, a, b);
    let (input, neutral) = (|i| element.wrap(lane(x, width, i) as i64) as u64, neutral(reduction, element));

    let mut level = [0; Width::B16.lanes()];
    let mut count = width.lanes();
    (0..count).for_each(|i| level[i] = if mask.is_active(width, i) { input(i) } else { neutral });
    let results = match group {
        Group::Register => 1,
        Group::Block => count * width.bytes() / BLOCK_BYTES,
        Group::Pair => count / 2,
    };
    while count > results {
        count /= 2;
        (0..count).for_each(|i| level[i] = combine(level[2 * i], level[2 * i + 1]));
    }
    level[count..].fill(0);
    if group == Group::Register && reduction != Reduction::Sum {
        // Combining a lane with itself changes only a NaN, to the one that the result would be.
        let first = mask.active_lanes(width).find(|&i| combine(input(i), input(i)) == level[0]);
        level[1] = first.unwrap_or(0) as u64;
    }
    fill(to, result.width(), |i| level[i]);
}

/// What an inactive lane counts as.
fn neutral(reduction: Reduction, element: Element) -> u64 {
    match (reduction, element.format()) {
        (Reduction::Sum, _) => 0,
        (Reduction::Min, Some(format)) => format.nearest(f64::INFINITY),
        (Reduction::Max, Some(format)) => format.nearest(f64::NEG_INFINITY),
        (Reduction::Min, None) => *element.integer_range().end() as u64,
        (Reduction::Max, None) => *element.integer_range().start() as u64,
    }
}

pub(super) fn histogram(tally: Tally, half: Half, x: &Vector, mask: Mask, to: &mut Vector) {
    let mut counts = [0; 256];
    mask.active_lanes(Width::B8).for_each(|i| counts[usize::from(x[i])] += 1);
    if tally == Tally::AtMost {
        (1..counts.len()).for_each(|value| counts[value] += counts[value - 1]);
    }
    fill(to, Width::B16, |n| counts[half as usize * Width::B16.lanes() + n]);
}
