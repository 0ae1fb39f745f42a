//! A conjunction that is tested at run time with no branch.

use smallvec::SmallVec;

use crate::lir::{Builder, Node};

/// Each condition becomes a number that must not be negative, so that one OR joins it to the rest.
#[derive(Default)]
pub struct Conditions {
    margins: SmallVec<[Node; 16]>,
    /// For each alignment, the values that must have it.
    aligned: SmallVec<[(usize, Vec<Node>); 2]>,
}

impl Conditions {
    pub fn not_negative(&mut self, lir: &Builder, value: Node) {
        if lir.facts(value).min >= 0 {
            return;
        }
        // Of two margins that differ by a constant and cannot wrap, the lesser decides.
        let (base, offset) = lir.split_offset(value);
        let is_bounded = |node| lir.facts(node).max < i64::MAX;
        let is_alike =
            |known| known == value || lir.split_offset(known).0 == base && is_bounded(known) && is_bounded(value);
        match self.margins.iter_mut().find(|known| is_alike(**known)) {
            Some(known) if offset < lir.split_offset(*known).1 => *known = value,
            Some(_) => {}
            None => self.margins.push(value),
        }
    }

    /// Other conditions or the operands' facts must rule out that their difference wraps.
    pub fn at_most(&mut self, lir: &mut Builder, value: Node, limit: Node) {
        let margin = lir.sub(limit, value);
        self.not_negative(lir, margin);
    }

    /// The value is within `±2^bits`, so that sums and products of such values can be shown not to wrap.
    pub fn small(&mut self, lir: &mut Builder, value: Node, bits: u32) {
        for margin in [lir.add(value, 1 << bits), lir.sub(1 << bits, value)] {
            self.not_negative(lir, margin);
        }
    }

    pub fn multiple_of(&mut self, lir: &mut Builder, value: Node, align: usize) {
        let (base, offset) = lir.split_offset(value);
        let value = if offset % align as i64 == 0 { base } else { value };
        if lir.facts(value).low_zeros >= align.ilog2() {
            return;
        }
        match self.aligned.iter_mut().find(|(known, _)| *known == align) {
            Some((_, values)) if values.contains(&value) => {}
            Some((_, values)) => values.push(value),
            None => self.aligned.push((align, vec![value])),
        }
    }

    /// A number that is negative unless all of the conditions hold.
    pub fn margin(mut self, lir: &mut Builder) -> Node {
        for (align, values) in self.aligned {
            let joined = any_bits(lir, &values);
            let low_bits = lir.and(joined, align as i64 - 1);
            self.margins.push(lir.sub(0, low_bits));
        }
        any_bits(lir, &self.margins)
    }
}

fn any_bits(lir: &mut Builder, values: &[Node]) -> Node {
    values.iter().fold(lir.scalar(0), |joined, &value| lir.or(joined, value))
}
