//! A conjunction that is tested at run time with no branch.

use std::cmp::Ordering;

use smallvec::SmallVec;
use vfjit_ir::IntOp;

use crate::lir::{Builder, Node, Operand};

/// Each condition becomes the sign of a number, so that one OR or AND joins it to the rest.
#[derive(Default)]
pub struct Conditions {
    /// None may be negative.
    margins: Bounds,
    /// All must be negative. A constant limit is then a term of a sum, which costs no instruction.
    excesses: Bounds,
    /// For each alignment, the values that must have it.
    aligned: SmallVec<[(usize, Vec<Node>); 2]>,
}

type Bounds = SmallVec<[Node; 16]>;

/// Of two numbers that differ by a constant and cannot wrap, the one on the `tighter` side decides.
fn keep_tightest(bounds: &mut Bounds, lir: &Builder, value: Node, tighter: Ordering) {
    let (base, offset) = lir.split_offset(value);
    let is_bounded = |node| lir.facts(node).max < i64::MAX;
    let is_alike =
        |known| known == value || lir.split_offset(known).0 == base && is_bounded(known) && is_bounded(value);
    match bounds.iter_mut().find(|known| is_alike(**known)) {
        Some(known) if offset.cmp(&lir.split_offset(*known).1) == tighter => *known = value,
        Some(_) => {}
        None => bounds.push(value),
    }
}

impl Conditions {
    pub fn not_negative(&mut self, lir: &Builder, value: Node) {
        if lir.facts(value).min < 0 {
            keep_tightest(&mut self.margins, lir, value, Ordering::Less);
        }
    }

    /// Other conditions or the operands' facts must rule out that their difference wraps.
    pub fn at_most(&mut self, lir: &mut Builder, value: Node, limit: impl Operand) {
        let limit = limit.node(lir);
        let Some(limit) = lir.constant(limit) else {
            let margin = lir.sub(limit, value);
            return self.not_negative(lir, margin);
        };
        let excess = lir.add(value, !limit);
        if lir.facts(excess).max >= 0 {
            keep_tightest(&mut self.excesses, lir, excess, Ordering::Greater);
        }
    }

    /// The value is within `±2^bits`, so that sums and products of such values can be shown not to wrap.
    pub fn small(&mut self, lir: &mut Builder, value: Node, bits: u32) {
        let margin = lir.add(value, 1 << bits);
        self.not_negative(lir, margin);
        self.at_most(lir, value, 1 << bits);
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
        for (align, mut values) in self.aligned {
            // Addresses are in both lists. With them first, the two chains of ORs begin as one.
            values.sort_by_key(|value| !self.margins.contains(value));
            self.margins.sort_by_key(|margin| values.iter().position(|value| value == margin).unwrap_or(usize::MAX));
            let joined = any_bits(lir, &values);
            let low_bits = lir.and(joined, align as i64 - 1);
            self.margins.push(lir.sub(0, low_bits));
        }
        let excess = self.excesses.iter().fold(lir.scalar(-1), |joined, &excess| lir.and(joined, excess));
        self.margins.push(lir.int(IntOp::Xor, excess, -1));
        any_bits(lir, &self.margins)
    }
}

fn any_bits(lir: &mut Builder, values: &[Node]) -> Node {
    values.iter().fold(lir.scalar(0), |joined, &value| lir.or(joined, value))
}
