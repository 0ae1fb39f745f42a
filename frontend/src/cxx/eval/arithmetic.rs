//! Arithmetic on scalars. An integer is kept in 64 bits, extended as its type says.

use rustc_hash::{FxHashMap, FxHashSet};
use vfjit_ir::{DivideOp, Element, FloatOp, IntOp, Op, Width};

use super::{Demand, Machine, Mode};
use crate::cxx::failure::Result;
use crate::cxx::sema::compares;
use crate::cxx::types::complex_part;
use crate::cxx::value::Val;
use crate::lex::Kind::{self, *};

/// The op of the IR behind an operator on integers.
struct IntegerOp {
    pub op: Op,
    /// Whether the op takes the operands the other way round.
    pub swaps: bool,
    pub compares: bool,
}

/// The op of a binary operator, unless it is `&&` or `||`.
fn integer_op(operator: Kind, is_signed: bool) -> Option<IntegerOp> {
    let by_sign = |signed, unsigned| if is_signed { signed } else { unsigned };
    let op = match operator {
        Plus => Op::Int(IntOp::Add),
        Minus => Op::Int(IntOp::Sub),
        Star => Op::Int(IntOp::Mul),
        Slash => by_sign(Op::Divide(DivideOp::QuotientSigned), Op::Divide(DivideOp::QuotientUnsigned)),
        Percent => by_sign(Op::Divide(DivideOp::RemainderSigned), Op::Divide(DivideOp::RemainderUnsigned)),
        And => Op::Int(IntOp::And),
        Or => Op::Int(IntOp::Or),
        Caret => Op::Int(IntOp::Xor),
        ShiftLeft => Op::Int(IntOp::Shl),
        ShiftRight => by_sign(Op::Int(IntOp::ShrSigned), Op::Int(IntOp::ShrUnsigned)),
        Equal => Op::Int(IntOp::Eq),
        NotEqual => Op::Int(IntOp::Ne),
        Less | Greater => by_sign(Op::Int(IntOp::LtSigned), Op::Int(IntOp::LtUnsigned)),
        LessEqual | GreaterEqual => by_sign(Op::Int(IntOp::LeSigned), Op::Int(IntOp::LeUnsigned)),
        _ => return None,
    };
    Some(IntegerOp { op, swaps: matches!(operator, Greater | GreaterEqual), compares: compares(operator) })
}

fn is_computable(element: Element) -> bool {
    element == Element::Bool || element.is_integer() || element.is_float()
}

/// Whether an operation on integers is no constant expression.
fn is_undefined(operator: Kind, element: Element, a: i128, b: i128) -> bool {
    let exact = match operator {
        ShiftLeft | ShiftRight => return !(0..element.width().bits().into()).contains(&b),
        _ if !element.is_signed() => return false,
        Plus => a + b,
        Minus => a - b,
        Star => a * b,
        _ => return false,
    };
    !element.integer_range().contains(&exact)
}

/// How some values of the IR were made, so that later ops take the forms that the JIT reasons about.
#[derive(Default)]
pub struct Known {
    /// What each wrapped scalar was wrapped from, and to which width.
    wrapped: FxHashMap<Val, (Val, Width)>,
    /// The lesser and the greater operand of each signed comparison, if it holds.
    ordered: FxHashMap<Val, [Val; 2]>,
    /// Those that are 0 or 1 whatever their operands hold.
    truths: FxHashSet<Val>,
}

impl Known {
    pub(super) fn is_truth(&self, value: Val) -> bool {
        matches!(value, Val::Known(0 | 1)) || self.truths.contains(&value)
    }

    pub(super) fn note(&mut self, op: Op, operands: &[Val], result: Val) {
        use IntOp::{Eq, LeSigned, LeUnsigned, LtSigned, LtUnsigned, Ne};
        let is_truth = match op {
            _ if matches!(result, Val::Known(_)) => false,
            Op::Int(Eq | Ne | LtSigned | LeSigned | LtUnsigned | LeUnsigned) => true,
            Op::Int(IntOp::And) => operands.iter().any(|&operand| self.is_truth(operand)),
            Op::Int(IntOp::Or | IntOp::Xor) => operands.iter().all(|&operand| self.is_truth(operand)),
            _ => false,
        };
        if is_truth {
            self.truths.insert(result);
        }
    }
}

impl Machine<'_, '_> {
    /// The low bits of a scalar, extended as `element` says.
    pub fn wrap(&mut self, value: Val, element: Element) -> Result<Val> {
        let width = element.width();
        if width == Width::B64 {
            return Ok(value);
        }
        // `++i` wraps to `int` and then to the type of `i`. The JIT knows a counter by its single wrap.
        let value =
            self.known.wrapped.get(&value).filter(|earlier| earlier.1 >= width).map_or(value, |earlier| earlier.0);
        let result = self.op(Op::Wrap(Element::integer(width, element.is_signed())), &[value])?;
        if let Val::Run(_) = result {
            self.known.wrapped.insert(result, (value, width));
        }
        Ok(result)
    }

    pub(super) fn not(&mut self, truth: Val) -> Result<Val> {
        self.int(IntOp::Xor, truth, Val::Known(1))
    }

    /// Whether two conditions both hold.
    pub(super) fn both(&mut self, a: Val, b: Val) -> Result<Val> {
        match (a, b) {
            (Val::Known(known), other) | (other, Val::Known(known)) => {
                Ok(if known == 0 { Val::Known(0) } else { other })
            }
            _ => self.int(IntOp::And, a, b),
        }
    }

    /// One of two scalars.
    pub(super) fn choose_scalar(&mut self, condition: Val, a: Val, b: Val) -> Result<Val> {
        match self.known.ordered.get(&condition) {
            _ if a == b => Ok(a),
            Some(&ordered) if ordered == [a, b] => self.int(IntOp::Min, a, b),
            Some(&ordered) if ordered == [b, a] => self.int(IntOp::Max, a, b),
            _ => self.op(Op::Choose, &[condition, a, b]),
        }
    }

    /// An operator on two values of one type.
    pub(super) fn arithmetic(&mut self, operator: Kind, element: Element, a: Val, b: Val) -> Result<Val> {
        // A narrower unsigned value is never negative as a scalar, and the JIT reasons best about signed compares.
        let is_signed = element.is_signed() || compares(operator) && element != Element::U64;
        let IntegerOp { op, swaps, compares } = integer_op(operator, is_signed).expect("it is an arithmetic operator");
        let (a, b) = if swaps { (b, a) } else { (a, b) };
        if !is_computable(element) {
            return Err(self.unsupported(format!("scalar arithmetic on `{}`", element.c_name())));
        }
        if !element.is_float() {
            let result = self.op(op, &[a, b])?;
            if let (Mode::Constant(Demand::Tested), Val::Known(a), Val::Known(b)) = (self.mode, a, b)
                && is_undefined(operator, element, a.into(), b.into())
            {
                return Err(self.fail_here(vfjit_ir::Code::Invalid, "this constant overflows"));
            }
            if let (Op::Int(IntOp::LtSigned | IntOp::LeSigned), Val::Run(_)) = (op, result) {
                self.known.ordered.insert(result, [a, b]);
            }
            let may_overflow = matches!(operator, Plus | Minus | Star | ShiftLeft)
                || operator == Slash && is_signed && !matches!(b, Val::Known(0..));
            return if may_overflow && !compares { self.wrap(result, element) } else { Ok(result) };
        }
        let op = match operator {
            Plus => FloatOp::Add,
            Minus => FloatOp::Sub,
            Star => FloatOp::Mul,
            Slash => FloatOp::Div,
            Equal | NotEqual => FloatOp::Eq,
            Less | Greater => FloatOp::Lt,
            _ => FloatOp::Le,
        };
        let result = self.float(op, element, a, b)?;
        self.known.truths.extend(matches!(op, FloatOp::Eq | FloatOp::Lt | FloatOp::Le).then_some(result));
        if operator == NotEqual { self.not(result) } else { Ok(result) }
    }

    pub(super) fn convert_number(&mut self, value: Val, from: Element, to: Element) -> Result<Val> {
        let widest = |element| if element == Element::U64 { element } else { Element::S64 };
        match (from.is_float(), to.is_float()) {
            _ if from == to => Ok(value),
            // The bits of a real number are also those of the complex one that it converts to.
            _ if let Some(part) = complex_part(to).filter(|_| is_computable(from)) => {
                self.convert_number(value, from, part)
            }
            // As a scalar, `int4b_t` is one integer in the low bits of its byte.
            _ if to == Element::S4 && from.is_integer() => self.int(IntOp::And, value, Val::Known(15)),
            _ if from == Element::S4 && is_computable(to) => {
                let low = self.int(IntOp::And, value, Val::Known(15))?;
                let biased = self.int(IntOp::Xor, low, Val::Known(8))?;
                let signed = self.int(IntOp::Sub, biased, Val::Known(8))?;
                self.convert_number(signed, Element::S32, to)
            }
            _ if !is_computable(from) || !is_computable(to) => {
                Err(self.unsupported(format!("a scalar conversion from `{}` to `{}`", from.c_name(), to.c_name())))
            }
            (true, _) if to == Element::Bool => {
                let is_zero = self.float(FloatOp::Eq, from, value, Val::Known(0))?;
                self.int(IntOp::Xor, is_zero, Val::Known(1))
            }
            _ if to == Element::Bool => self.int(IntOp::Ne, value, Val::Known(0)),
            (true, true) => self.op(Op::Convert(from, to), &[value]),
            (false, true) => self.op(Op::Convert(widest(from), to), &[value]),
            (true, false) => {
                let whole = self.op(Op::Convert(from, widest(to)), &[value])?;
                self.wrap(whole, to)
            }
            _ if from == Element::Bool || from.width() < to.width() && (to.is_signed() || !from.is_signed()) => {
                Ok(value)
            }
            _ => self.wrap(value, to),
        }
    }

    /// Float arithmetic. The 16-bit types go through `float`, which is wide enough that rounding twice does no harm.
    fn float(&mut self, op: FloatOp, element: Element, a: Val, b: Val) -> Result<Val> {
        let wide = if element == Element::F64 { element } else { Element::F32 };
        let operands = [self.convert_number(a, element, wide)?, self.convert_number(b, element, wide)?];
        let result = self.op(Op::Float(op, wide), &operands)?;
        if matches!(op, FloatOp::Eq | FloatOp::Lt | FloatOp::Le) {
            Ok(result)
        } else {
            self.convert_number(result, wide, element)
        }
    }
}
