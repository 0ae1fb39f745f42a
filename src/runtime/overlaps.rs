//! Loans that share memory, as views of one NumPy array do.

use std::ops::Range;

use vfjit_ir::{BLOCK_BYTES, Space};

use super::Loan;
use super::binding::Incoming;
use super::lists::Slots;

/// Whether two ranges of addresses have one in common.
pub fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}

/// Makes a loan that lies inside another a part of it, if that keeps its alignment. Loans that overlap in any other way
/// become read-only. Parts are moved after all other arrays.
pub(super) fn settle_overlaps(slots: &Slots, arrays: &mut [Incoming]) {
    let addresses = |incoming: &Incoming| incoming.array.memory().loan().map_or(0..0, Loan::addresses);
    let meets_earlier = |at: usize| arrays[..at].iter().any(|it| overlap(&addresses(it), &addresses(&arrays[at])));
    if !(0..arrays.len()).any(|at| arrays[at].array.memory().loan().is_some() && meets_earlier(at)) {
        return;
    }
    let mut longest_first = Vec::from_iter(0..arrays.len());
    longest_first.sort_by_key(|&at| std::cmp::Reverse(addresses(&arrays[at]).len()));
    for (rank, &at) in longest_first.iter().enumerate() {
        let (own, space) = (addresses(&arrays[at]), arrays[at].space);
        let others = longest_first[..rank].iter().copied().filter(|&other| arrays[other].within.is_none());
        let others: Vec<usize> = others.filter(|&other| overlap(&addresses(&arrays[other]), &own)).collect();
        let within = others.iter().find_map(|&other| {
            let (whole, owner) = (addresses(&arrays[other]), &arrays[other]);
            let offset = own.start.checked_sub(whole.start).filter(|_| own.end <= whole.end)?;
            let is_alike = owner.space == space && owner.refusal.is_none() && arrays[at].refusal.is_none();
            (is_alike && (space == Space::Gm || offset % BLOCK_BYTES == 0)).then_some((owner.slot, offset))
        });
        arrays[at].within = within;
        for (one, other) in others.iter().filter(|_| within.is_none()).flat_map(|&other| [(at, other), (other, at)]) {
            let why = format!("overlaps `{}`", slots.get(arrays[other].slot).name);
            arrays[one].refusal.get_or_insert(why.into());
        }
    }
    arrays.sort_by_key(|incoming| incoming.within.is_some());
}
