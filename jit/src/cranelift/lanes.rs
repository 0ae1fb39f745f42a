//! Lane-wise primitives as Cranelift IR.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32X4, F64X2, I8, I32X4};
use cranelift_codegen::ir::{InstBuilder, Type, Value};
use vfjit_ir::{Element, Relation, Rounding};

use super::translate::Translator;
use super::vector::lanes_type;
use crate::lir::{Condition, LaneOp, Node};

fn vector_type(element: Element) -> Type {
    match element {
        Element::F32 => F32X4,
        Element::F64 => F64X2,
        _ => lanes_type(element.width()),
    }
}

impl Translator<'_> {
    pub(super) fn lanes(&mut self, op: LaneOp, element: Element, operands: &[Node]) -> Value {
        let ty = match op {
            LaneOp::FromInt => I32X4,
            // Any type will do, so the first operand's saves a cast.
            LaneOp::And | LaneOp::Or | LaneOp::Xor | LaneOp::AndNot => {
                self.builder.func.dfg.value_type(self.values[operands[0]].expect("operands come first"))
            }
            _ => vector_type(element),
        };
        let a = self.slice(operands[0], ty);
        let b = match op {
            LaneOp::ShlBy(count) | LaneOp::ShrBy(count) => self.builder.ins().iconst(I8, i64::from(count)),
            _ => operands.get(1).map_or(a, |&b| self.slice(b, ty)),
        };
        let (is_float, is_signed) = (element.is_float(), element.is_signed());
        match op {
            LaneOp::Fma => {
                let c = self.slice(operands[2], ty);
                return self.builder.ins().fma(a, b, c);
            }
            // Cranelift knows this shape as x86's own minimum or maximum.
            LaneOp::Min | LaneOp::Max if is_float => {
                let (less, greater) = if op == LaneOp::Min { (a, b) } else { (b, a) };
                let picks_first = self.builder.ins().fcmp(FloatCC::LessThan, less, greater);
                let picks_first = self.retyped(picks_first, ty);
                return self.builder.ins().bitselect(picks_first, a, b);
            }
            _ => {}
        }
        let ins = self.builder.ins();
        match op {
            LaneOp::And => ins.band(a, b),
            LaneOp::Or => ins.bor(a, b),
            LaneOp::Xor => ins.bxor(a, b),
            LaneOp::AndNot => ins.band_not(a, b),
            LaneOp::Add if is_float => ins.fadd(a, b),
            LaneOp::Add => ins.iadd(a, b),
            LaneOp::Sub if is_float => ins.fsub(a, b),
            LaneOp::Sub => ins.isub(a, b),
            LaneOp::AddSaturating if is_signed => ins.sadd_sat(a, b),
            LaneOp::AddSaturating => ins.uadd_sat(a, b),
            LaneOp::SubSaturating if is_signed => ins.ssub_sat(a, b),
            LaneOp::SubSaturating => ins.usub_sat(a, b),
            LaneOp::Mul if is_float => ins.fmul(a, b),
            LaneOp::Mul => ins.imul(a, b),
            LaneOp::Min if is_signed => ins.smin(a, b),
            LaneOp::Min => ins.umin(a, b),
            LaneOp::Max if is_signed => ins.smax(a, b),
            LaneOp::Max => ins.umax(a, b),
            LaneOp::Abs => ins.iabs(a),
            LaneOp::ShlBy(_) => ins.ishl(a, b),
            LaneOp::ShrBy(_) if is_signed => ins.sshr(a, b),
            LaneOp::ShrBy(_) => ins.ushr(a, b),
            LaneOp::Div => ins.fdiv(a, b),
            LaneOp::Sqrt => ins.sqrt(a),
            LaneOp::Round(Rounding::Even) => ins.nearest(a),
            LaneOp::Round(Rounding::Floor) => ins.floor(a),
            LaneOp::Round(Rounding::Ceil) => ins.ceil(a),
            LaneOp::Round(Rounding::Trunc) => ins.trunc(a),
            LaneOp::FromInt => ins.fcvt_from_sint(F32X4, a),
            LaneOp::ToInt if self.is_x86 => ins.x86_cvtt2dq(I32X4, a),
            LaneOp::ToInt => ins.fcvt_to_sint_sat(I32X4, a),
            _ => unreachable!("this target has no {op:?}"),
        }
    }

    pub(super) fn compare(&mut self, condition: Condition, element: Element, operands: &[Node]) -> Value {
        let [a, b] = [0, 1].map(|index| self.slice(operands[index], vector_type(element)));
        let Condition::Holds(relation) = condition else {
            assert_eq!(condition, Condition::Ordered, "this target has no other");
            // Not every backend compares vectors for order.
            let [a, b] = [a, b].map(|x| self.builder.ins().fcmp(FloatCC::Equal, x, x));
            return if operands[0] == operands[1] { a } else { self.builder.ins().band(a, b) };
        };
        let (of_floats, of_integers) = match relation {
            Relation::Eq => (FloatCC::Equal, IntCC::Equal),
            Relation::Ne => (FloatCC::NotEqual, IntCC::NotEqual),
            Relation::Lt => (FloatCC::LessThan, IntCC::SignedLessThan),
            Relation::Le => (FloatCC::LessThanOrEqual, IntCC::SignedLessThanOrEqual),
            Relation::Gt => (FloatCC::GreaterThan, IntCC::SignedGreaterThan),
            Relation::Ge => (FloatCC::GreaterThanOrEqual, IntCC::SignedGreaterThanOrEqual),
        };
        match element {
            _ if element.is_float() => self.builder.ins().fcmp(of_floats, a, b),
            _ if element.is_signed() => self.builder.ins().icmp(of_integers, a, b),
            _ => self.builder.ins().icmp(of_integers.unsigned(), a, b),
        }
    }
}
