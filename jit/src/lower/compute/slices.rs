//! Shorthand for primitives on slices of one element type, with numbers as operands.

use vfjit_ir::{Element, MaskOp, Relation};

use crate::lir::{Builder, Condition, LaneOp, Node, Prim};
use crate::lower::bytes::literal;

/// A slice, or a constant in every lane: an integer gives its bits, and a float its value.
pub trait Input: Copy {
    fn slice(self, slices: &mut Slices) -> Node;
}

impl Input for Node {
    fn slice(self, _: &mut Slices) -> Node {
        self
    }
}

impl Input for i64 {
    fn slice(self, slices: &mut Slices) -> Node {
        literal(slices.lir, slices.element.width(), |_| self)
    }
}

impl Input for f64 {
    fn slice(self, slices: &mut Slices) -> Node {
        (slices.element.format().expect("the lanes are floats").nearest(self) as i64).slice(slices)
    }
}

pub struct Slices<'a> {
    pub lir: &'a mut Builder,
    pub element: Element,
}

macro_rules! binary {
    ($($name:ident $op:ident)*) => {
        $(pub fn $name(&mut self, a: impl Input, b: impl Input) -> Node {
            self.binary(LaneOp::$op, a, b)
        })*
    };
}

impl<'a> Slices<'a> {
    pub fn of(lir: &'a mut Builder, element: Element) -> Slices<'a> {
        Slices { lir, element }
    }

    /// The same lanes as signed integers.
    pub fn signed(&mut self) -> Slices<'_> {
        Slices::of(self.lir, Element::integer(self.element.width(), true))
    }

    pub fn unsigned(&mut self) -> Slices<'_> {
        Slices::of(self.lir, Element::integer(self.element.width(), false))
    }

    /// The sign bit of a lane, and so also the least signed integer.
    pub fn sign_bit(&self) -> i64 {
        -1 << (self.element.width().bits() - 1)
    }

    binary!(add Add sub Sub mul Mul div Div min Min max Max and And or Or xor Xor);

    pub fn binary(&mut self, op: LaneOp, a: impl Input, b: impl Input) -> Node {
        let operands = [a.slice(self), b.slice(self)];
        self.lir.lanes(op, self.element, &operands)
    }

    pub fn constant(&mut self, bits: i64) -> Node {
        bits.slice(self)
    }

    pub fn unary(&mut self, op: LaneOp, a: Node) -> Node {
        self.lir.lanes(op, self.element, &[a])
    }

    pub fn fma(&mut self, a: impl Input, b: impl Input, c: impl Input) -> Node {
        let operands = [a.slice(self), b.slice(self), c.slice(self)];
        self.lir.lanes(LaneOp::Fma, self.element, &operands)
    }

    pub fn shl(&mut self, a: Node, count: u32) -> Node {
        self.unsigned().unary(LaneOp::ShlBy(count as u8), a)
    }

    pub fn shr(&mut self, a: Node, count: u32) -> Node {
        self.unary(LaneOp::ShrBy(count as u8), a)
    }

    /// A float NaN stays.
    pub fn clamp(&mut self, a: Node, least: impl Input, greatest: impl Input) -> Node {
        let a = self.max(least, a);
        self.min(greatest, a)
    }

    /// Without the sign bit.
    pub fn magnitude(&mut self, a: Node) -> Node {
        self.and(a, !self.sign_bit())
    }

    pub fn compare(&mut self, relation: Relation, a: impl Input, b: impl Input) -> Node {
        let (a, b) = (a.slice(self), b.slice(self));
        self.lir.compare(Condition::Holds(relation), self.element, a, b)
    }

    /// The predicate of the lanes where neither float is NaN.
    pub fn are_numbers(&mut self, a: Node, b: Node) -> Node {
        self.lir.compare(Condition::Ordered, self.element, a, b)
    }

    pub fn has_nan(&mut self, a: Node, b: Node) -> Node {
        self.lir.compare(Condition::Unordered, self.element, a, b)
    }

    /// `x`, or `otherwise` where that is NaN.
    pub fn unless_nan(&mut self, x: Node, otherwise: impl Input) -> Node {
        if self.lir.traits.has_lanes(LaneOp::ReplaceNan, self.element) {
            return self.binary(LaneOp::ReplaceNan, otherwise, x);
        }
        let is_number = self.are_numbers(x, x);
        self.select(is_number, x, otherwise)
    }

    pub fn logic(&mut self, op: MaskOp, a: Node, b: Node) -> Node {
        self.lir.pure(Prim::Logic(op), &[a, b])
    }

    pub fn select(&mut self, predicate: Node, then: impl Input, otherwise: impl Input) -> Node {
        let operands = [predicate, then.slice(self), otherwise.slice(self)];
        self.lir.pure(Prim::Select(self.element.width()), &operands)
    }

    /// `then` where the relation holds between a pair, else `otherwise`.
    pub fn choose(
        &mut self,
        (a, relation, b): (impl Input, Relation, impl Input),
        then: impl Input,
        otherwise: impl Input,
    ) -> Node {
        let holds = self.compare(relation, a, b);
        self.select(holds, then, otherwise)
    }
}
