//! Scalar arithmetic, simplified as it is built. Constant terms move outward, where an address can absorb them.

use vfjit_ir::{DivideOp, Element, IntOp, Width};

use super::facts::Facts;
use super::{Builder, Node, Prim};

/// A node or a constant.
pub trait Operand: Copy {
    fn node(self, builder: &mut Builder) -> Node;
}

impl Operand for Node {
    fn node(self, _: &mut Builder) -> Node {
        self
    }
}

impl Operand for i64 {
    fn node(self, builder: &mut Builder) -> Node {
        builder.scalar(self)
    }
}

macro_rules! shorthands {
    ($($name:ident $op:ident)*) => {
        $(pub fn $name(&mut self, a: impl Operand, b: impl Operand) -> Node {
            self.int(IntOp::$op, a, b)
        })*
    };
}

impl Builder {
    shorthands!(add Add sub Sub mul Mul and And or Or shr ShrSigned min Min max Max lt LtSigned eq Eq);

    pub fn int(&mut self, op: IntOp, a: impl Operand, b: impl Operand) -> Node {
        use IntOp::*;
        let (mut a, mut b) = (a.node(self), b.node(self));
        if matches!(op, Add | Mul | And | Or | Xor | Min | Max | Eq | Ne) && self.constant(a).is_some() {
            (a, b) = (b, a);
        }
        let (a_facts, b_facts) = (self.facts(a), self.facts(b));
        let ((x, x_offset), (y, y_offset)) = (self.split_offset(a), self.split_offset(b));
        match (op, self.constant(a), self.constant(b)) {
            (_, Some(a), Some(b)) => self.scalar(op.apply(a, b)),
            (Add | Or | Xor | ShrSigned | ShrUnsigned, _, Some(0)) | (Mul, _, Some(1)) | (And, _, Some(-1)) => a,
            (Sub, _, Some(constant)) => self.add(a, constant.wrapping_neg()),
            (Shl, _, Some(count)) => self.mul(a, Shl.apply(1, count)),
            (SubFloor, ..) => {
                let difference = self.sub(a, b);
                self.max(difference, 0)
            }
            (Add | Sub, ..) if x_offset != 0 || y_offset != 0 => {
                let offset = op.apply(x_offset, y_offset);
                if let Some(constant) = self.constant(y) {
                    return self.add(x, offset.wrapping_add(constant));
                }
                let combined = self.int(op, x, y);
                self.add(combined, offset)
            }
            (Sub, ..) if self.program().prim(b) == Prim::Int(Add) && self.program().operands(b)[0] == a => {
                self.sub(0, self.program().operands(b)[1])
            }
            (Sub, ..) if a == b => self.scalar(0),
            (And | Or | Min | Max, ..) if a == b => a,
            (Mul, _, Some(factor)) if x_offset != 0 => {
                let product = self.mul(x, factor);
                self.add(product, x_offset.wrapping_mul(factor))
            }
            (Mul, _, Some(factor)) if let Some((x, inner)) = self.with_constant(Mul, a) => {
                self.mul(x, inner.wrapping_mul(factor))
            }
            (ShrSigned, _, Some(count @ 0..63))
                if let Some((x, factor)) = self.with_constant(Mul, a)
                    && factor == 1 << count
                    && a_facts.max < i64::MAX =>
            {
                x
            }
            (And, _, Some(bits))
                if (bits as u64).wrapping_add(1).is_power_of_two() && a_facts.min >= 0 && a_facts.max <= bits =>
            {
                a
            }
            (And, _, Some(bits)) if bits >= 0 && bits.unbounded_shr(a_facts.low_zeros) == 0 => self.scalar(0),
            (Min | Max, ..) if a_facts.max <= b_facts.min => [a, b][usize::from(op == Max)],
            (Min | Max, ..) if b_facts.max <= a_facts.min => [b, a][usize::from(op == Max)],
            (Ne, _, Some(0)) if a_facts.min >= 0 && a_facts.max <= 1 => a,
            (LtUnsigned, ..) if a_facts.min >= 0 && b_facts.min >= 0 => self.int(LtSigned, a, b),
            (LeUnsigned, ..) if a_facts.min >= 0 && b_facts.min >= 0 => self.int(LeSigned, a, b),
            _ => self.scalar_node(Prim::Int(op), &[a, b]),
        }
    }

    /// 1 if the scalar is 0, else 0.
    pub fn not(&mut self, condition: Node) -> Node {
        use IntOp::*;
        let opposite = match self.program().prim(condition) {
            Prim::Int(Eq) => Ne,
            Prim::Int(Ne) => Eq,
            Prim::Int(LtSigned) => LeSigned,
            Prim::Int(LeSigned) => LtSigned,
            Prim::Int(LtUnsigned) => LeUnsigned,
            Prim::Int(LeUnsigned) => LtUnsigned,
            _ => return self.eq(condition, 0),
        };
        let operands = self.program().operands(condition);
        self.int(opposite, operands[1], operands[0])
    }

    pub fn clamp(&mut self, value: Node, least: i64, greatest: i64) -> Node {
        let value = self.max(value, least);
        self.min(value, greatest)
    }

    pub fn wrap(&mut self, element: Element, value: Node) -> Node {
        if element.width() == Width::B64 || self.facts(value).is_within(Facts::of_type(element)) {
            return value;
        }
        match self.constant(value) {
            Some(constant) => self.scalar(element.wrap(constant)),
            None => self.scalar_node(Prim::Wrap(element), &[value]),
        }
    }

    pub fn choose(&mut self, condition: Node, a: impl Operand, b: impl Operand) -> Node {
        let (a, b) = (a.node(self), b.node(self));
        match self.constant(condition) {
            Some(0) => b,
            None if a != b => self.scalar_node(Prim::Choose, &[condition, a, b]),
            _ => a,
        }
    }

    /// A division that cannot trap on the host. The result for a zero divisor is unspecified.
    pub fn divide(&mut self, op: DivideOp, a: Node, b: impl Operand) -> Node {
        use DivideOp::*;
        let b = b.node(self);
        let naturals = self.facts(a).min >= 0 && self.facts(b).min >= 0;
        let is_zero = self.eq(b, 0);
        let b = self.choose(is_zero, 1, b);
        match (op, self.constant(b)) {
            (_, Some(b)) if let Some(result) = self.constant(a).and_then(|a| op.apply(a, b)) => self.scalar(result),
            (QuotientSigned, _) if naturals => self.divide(QuotientUnsigned, a, b),
            (RemainderSigned, _) if naturals => self.divide(RemainderUnsigned, a, b),
            (QuotientUnsigned, Some(b)) if b.count_ones() == 1 => {
                self.int(IntOp::ShrUnsigned, a, i64::from(b.trailing_zeros()))
            }
            (RemainderUnsigned, Some(b)) if b.count_ones() == 1 => self.and(a, b.wrapping_sub(1)),
            (QuotientUnsigned | RemainderUnsigned, _) => self.scalar_node(Prim::Divide(op), &[a, b]),
            (QuotientSigned, Some(b @ 1..)) if b.count_ones() == 1 => {
                let sign = self.shr(a, 63);
                let toward_zero = self.and(sign, b - 1);
                let biased = self.add(a, toward_zero);
                self.shr(biased, i64::from(b.trailing_zeros()))
            }
            (QuotientSigned | RemainderSigned, _) => {
                let negates = self.eq(b, -1);
                let b = self.choose(negates, 1, b);
                let result = self.scalar_node(Prim::Divide(op), &[a, b]);
                let negated = self.sub(0, result);
                self.choose(negates, negated, result)
            }
        }
    }

    /// The node as the sum of another and a constant.
    pub fn split_offset(&self, node: Node) -> (Node, i64) {
        self.with_constant(IntOp::Add, node).unwrap_or((node, 0))
    }

    fn with_constant(&self, op: IntOp, node: Node) -> Option<(Node, i64)> {
        match (self.program().prim(node), self.program().operands(node)) {
            (Prim::Int(found), &[a, b]) if found == op => Some((a, self.constant(b)?)),
            _ => None,
        }
    }

    fn scalar_node(&mut self, prim: Prim, operands: &[Node]) -> Node {
        let node = self.pure(prim, operands);
        let facts = self.facts(node);
        if facts.min == facts.max { self.scalar(facts.min) } else { node }
    }
}
