//! The steps that computing calls are made of. No op has a mask: a call computes every lane, and then selects.

use vfjit_ir::{BinaryOp, Element, MaskOp, Op, Relation, UnaryOp, Width};

use super::vectors::Vectors;
use super::{Call, Expansion};
use crate::cxx::{Result, Val};

impl Call<'_, '_, '_> {
    pub fn binary(&mut self, op: BinaryOp, element: Element, a: Val, b: Val) -> Result<Val> {
        self.machine.op(Op::Binary(op, element), &[a, b])
    }

    pub fn unary(&mut self, op: UnaryOp, element: Element, a: Val) -> Result<Val> {
        self.machine.op(Op::Unary(op, element), &[a])
    }

    pub fn compare(&mut self, relation: Relation, element: Element, a: Val, b: Val) -> Result<Val> {
        self.machine.op(Op::Compare(relation, element), &[a, b])
    }

    pub fn select(&mut self, width: Width, mask: Val, active: Val, inactive: Val) -> Result<Val> {
        self.machine.op(Op::Select(width), &[mask, active, inactive])
    }

    pub fn logic(&mut self, op: MaskOp, a: Val, b: Val) -> Result<Val> {
        self.machine.op(Op::MaskLogic(op), &[a, b])
    }

    /// These bits in every lane.
    pub fn bits(&mut self, width: Width, bits: i64) -> Result<Val> {
        self.machine.op(Op::Splat(width), &[Val::Known(bits)])
    }

    /// This number in every lane.
    pub fn number(&mut self, element: Element, number: f64) -> Result<Val> {
        if element.is_integer() {
            return self.bits(element.width(), number as i64);
        }
        let bits = self.machine.op(Op::Convert(Element::F64, element), &[Val::Known(number.to_bits() as i64)])?;
        self.machine.op(Op::Splat(element.width()), &[bits])
    }

    /// A vector with zero in its inactive lanes.
    pub fn zeroing(&mut self, width: Width, mask: Val, vector: Val) -> Result<Val> {
        let zero = self.bits(width, 0)?;
        self.select(width, mask, vector, zero)
    }

    /// Each lane's bits, moved by a constant.
    pub fn shifted(&mut self, op: BinaryOp, width: Width, vector: Val, count: u32) -> Result<Val> {
        if count == 0 {
            return Ok(vector);
        }
        let count = self.bits(width, count.into())?;
        self.binary(op, Element::integer(width, false), vector, count)
    }

    /// Each bit inverted.
    pub fn inverted(&mut self, width: Width, vector: Val) -> Result<Val> {
        let ones = self.bits(width, -1)?;
        self.binary(BinaryOp::Xor, Element::integer(width, false), vector, ones)
    }

    /// The variant of a vector that a scalar picks. The builder drops the branch if the scalar turns out constant.
    pub fn either(&mut self, condition: Val, variant: impl Fn(&mut Self, bool) -> Result<Val>) -> Result<Val> {
        if let Val::Known(known) = condition {
            return variant(self, known != 0);
        }
        let result = self.machine.vector_variable()?;
        self.machine.begin_if(condition)?;
        variant(self, true).and_then(|vector| self.machine.write(result, vector))?;
        self.machine.begin_else();
        variant(self, false).and_then(|vector| self.machine.write(result, vector))?;
        self.machine.end();
        self.machine.read(result)
    }

    /// The elements of a register, by its name.
    pub fn source(&mut self, name: &str) -> Result<Vectors> {
        let register = self.register(name)?;
        self.read(register)
    }

    /// The elements of a register, as many as `a` has. In a row that has a `scalar`, that stands for `b`.
    pub fn operand(&mut self, name: &str) -> Result<Vectors> {
        if name != "b" || !self.has("scalar") {
            return self.source(name);
        }
        let a = self.register("a")?;
        Ok(Vectors::from_elem(self.splat("scalar", a.element)?, a.count()))
    }

    /// Sets the active lanes of `dst` to a function of the same lanes of the named operands.
    pub fn lanewise<const N: usize>(
        &mut self,
        names: [&str; N],
        function: impl Fn(&mut Self, Element, [Val; N]) -> Result<Val>,
    ) -> Expansion {
        let dst = self.register("dst")?;
        let operands: Vec<Vectors> = names.iter().map(|name| self.operand(name)).collect::<Result<_>>()?;
        let results = (0..dst.count()).map(|at| function(self, dst.element, std::array::from_fn(|n| operands[n][at])));
        let results: Vectors = results.collect::<Result<_>>()?;
        self.write_active(dst, &results).map(|()| None)
    }
}
