//! A conjunction that is tested at run time with no branch.

use smallvec::SmallVec;
use vfjit_ir::IntOp;

use crate::lir::{Builder, Node};

/// Each condition becomes a number that must not be negative, so that one OR joins it to the rest.
#[derive(Default)]
pub struct Conditions {
    margins: SmallVec<[Node; 16]>,
    /// For each alignment, the OR of the values that must have it.
    aligned: SmallVec<[(usize, Node); 2]>,
}

impl Conditions {
    pub fn not_negative(&mut self, lir: &Builder, value: Node) {
        if lir.facts(value).min < 0 && !self.margins.contains(&value) {
            self.margins.push(value);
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
            Some((_, joined)) => *joined = lir.or(*joined, value),
            None => self.aligned.push((align, value)),
        }
    }

    /// A number that is negative unless all of the conditions hold.
    pub fn margin(mut self, lir: &mut Builder) -> Node {
        for (align, value) in self.aligned {
            let low_bits = lir.and(value, align as i64 - 1);
            self.margins.push(lir.sub(0, low_bits));
        }
        self.margins.into_iter().fold(lir.scalar(0), |joined, margin| lir.int(IntOp::Or, joined, margin))
    }
}
