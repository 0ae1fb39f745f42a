//! A function's values, with constants shared and folded.

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{IntOp, Mask, Op, Type, Value, ValueData};

#[derive(Default)]
pub(crate) struct Pool {
    pub values: PrimaryMap<Value, ValueData>,
    constants: FxHashMap<ValueData, Value>,
}

impl Pool {
    /// The pool of a finished function.
    pub fn of(values: PrimaryMap<Value, ValueData>) -> Pool {
        let constants = values.iter().filter(|(_, data)| !matches!(data, ValueData::Computed(_)));
        Pool { constants: constants.map(|(value, &data)| (data, value)).collect(), values }
    }

    pub fn computed(&mut self, ty: Type) -> Value {
        self.values.push(ValueData::Computed(ty))
    }

    pub fn constant(&mut self, data: ValueData) -> Value {
        *self.constants.entry(data).or_insert_with(|| self.values.push(data))
    }

    pub fn scalar(&self, value: Value) -> Option<i64> {
        match self.values[value] {
            ValueData::Scalar(constant) => Some(constant),
            _ => None,
        }
    }

    /// The op's result, if it is a constant or one of the operands.
    pub fn fold(&mut self, op: Op, operands: &[Value]) -> Option<Value> {
        if op.uses_registers() && !matches!(op, Op::Unprepared | Op::MaskFirst(_)) {
            return None;
        }
        let known: SmallVec<[Option<i64>; 4]> = operands.iter().map(|&operand| self.scalar(operand)).collect();
        match (op, &known[..]) {
            (Op::Int(IntOp::Add | IntOp::Sub), [_, Some(0)]) | (Op::Int(IntOp::Mul), [_, Some(1)]) => Some(operands[0]),
            (Op::Int(IntOp::Add), [Some(0), _]) | (Op::Int(IntOp::Mul), [Some(1), _]) => Some(operands[1]),
            (Op::Unprepared | Op::Uncleared, [_, Some(0)]) => Some(operands[0]),
            (Op::Choose, &[Some(condition), ..]) => Some(operands[if condition != 0 { 1 } else { 2 }]),
            (Op::MaskFirst(lane), &[Some(count)]) => Some(self.constant(ValueData::Mask(Mask::first(lane, count)))),
            _ => {
                let constants: SmallVec<[i64; 4]> = known.into_iter().collect::<Option<_>>()?;
                Some(self.constant(ValueData::Scalar(op.apply_to_scalars(&constants)?)))
            }
        }
    }
}
