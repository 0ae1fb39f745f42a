//! Which floats a vector cannot hold. Where none is subnormal, none needs flushing. Where none is negative, as in the
//! greatest magnitude that every quantiser seeks, a maximum is one of integers.

use vfjit_ir::{BinaryOp, Element, Op, UnaryOp, Value, Width};

use super::{Origin, Outline};

/// How many values one question may visit.
const FUEL: u32 = 64;

/// What no lane has.
#[derive(Clone, Copy, PartialEq)]
enum Lacking {
    SignBit,
    NegativeNan,
    Subnormal,
}

/// Whether the greater of two vectors' lanes as signed integers is their maximum as floats, but for a NaN's payload.
pub fn is_integer_max(outline: &Outline, element: Element, a: Value, b: Value) -> bool {
    element.is_float() && Search::new(outline, element).sort_as_integers(a, b)
}

pub fn lacks_subnormals(outline: &Outline, element: Element, vector: Value) -> bool {
    Search::new(outline, element).lacks(vector, Lacking::Subnormal)
}

/// Whether a vector is an `f32` constant so great that a subnormal leaves it as it is, and no sum with it is subnormal.
pub(super) fn absorbs_subnormals(outline: &Outline, vector: Value) -> bool {
    matches!(outline.definitions[vector].origin, Origin::Op(Op::Splat(Width::B32), &[scalar])
        if outline.function.constant(scalar).is_some_and(|bits| f32::from_bits(bits as u32).abs() >= 2f32.powi(-100)))
}

struct Search<'a> {
    outline: &'a Outline<'a>,
    element: Element,
    /// Carried values are shown by induction: these are the hypotheses that are open.
    assumed: Vec<(Value, Lacking)>,
    fuel: u32,
}

impl<'a> Search<'a> {
    fn new(outline: &'a Outline<'a>, element: Element) -> Search<'a> {
        Search { outline, element, assumed: Vec::new(), fuel: FUEL }
    }

    fn sort_as_integers(&mut self, a: Value, b: Value) -> bool {
        [(a, b), (b, a)]
            .into_iter()
            .any(|(a, b)| self.lacks(a, Lacking::SignBit) && self.lacks(b, Lacking::NegativeNan))
    }

    fn lacks(&mut self, value: Value, what: Lacking) -> bool {
        let Some(fuel) = self.fuel.checked_sub(1) else { return false };
        self.fuel = fuel;
        let (outline, own) = (self.outline, self.element);
        match outline.definitions[value].origin {
            Origin::Op(Op::Unary(UnaryOp::Abs, element), _) if what != Lacking::Subnormal => element == own,
            // Every lowering gives an operand's NaN, or one with no sign.
            Origin::Op(Op::Binary(BinaryOp::Max, element), &[a, b]) if element == own => match what {
                Lacking::SignBit => self.sort_as_integers(a, b),
                _ => self.lacks(a, what) && self.lacks(b, what),
            },
            Origin::Op(op, operands) if what == Lacking::Subnormal && self.gives_no_subnormal(op, operands) => true,
            Origin::Op(Op::SplatFirst(lane), &[a]) => lane >= own.width() && self.lacks(a, what),
            Origin::Op(Op::Select(lane), &[_, a, b]) => {
                lane >= own.width() && self.lacks(a, what) && self.lacks(b, what)
            }
            Origin::Op(Op::Splat(lane), &[scalar]) => match outline.function.constant(scalar) {
                Some(bits) if lane == own.width() => self.constant_lacks(bits, what),
                constant => constant == Some(0),
            },
            Origin::Carried(..) if self.assumed.contains(&(value, what)) => true,
            Origin::Carried(id, index) if let Some(test) = outline.loops[id].test => {
                self.assumed.push((value, what));
                let holds =
                    self.lacks(outline.loops[id].inst.operands[index], what) && self.lacks(test.next[index], what);
                self.assumed.pop();
                holds
            }
            Origin::Result(id, index) if let Some(test) = outline.loops[id].test => {
                self.lacks(test.results[index], what)
            }
            _ => false,
        }
    }

    fn gives_no_subnormal(&mut self, op: Op, operands: &[Value]) -> bool {
        use UnaryOp::*;
        let own = self.element;
        match op {
            Op::Cast(from, Element::F32, ..) => own == Element::F32 && from != Element::Bf16,
            _ if op.lane_wise() != Some(own) => false,
            Op::Unary(Flush | Sqrt | Ln, _) | Op::Round(..) | Op::Unary(ExpFlushing, Element::F32) => true,
            Op::Unary(Abs | Neg, _) | Op::Binary(BinaryOp::Min, _) => {
                operands.iter().all(|&operand| self.lacks(operand, Lacking::Subnormal))
            }
            Op::Binary(BinaryOp::Add | BinaryOp::Sub, Element::F32) => {
                operands.iter().any(|&operand| absorbs_subnormals(self.outline, operand))
            }
            _ => false,
        }
    }

    fn constant_lacks(&self, bits: i64, what: Lacking) -> bool {
        let (width, format) = (self.element.width(), self.element.format().expect("it is a float"));
        let [signed, unsigned] = [true, false].map(|is_signed| Element::integer(width, is_signed).wrap(bits));
        let value = format.to_f64(unsigned as u64);
        match what {
            Lacking::SignBit => signed >= 0,
            Lacking::NegativeNan => signed >= 0 || !value.is_nan(),
            Lacking::Subnormal => {
                value == 0.0 || self.element == Element::F32 && value.abs() >= f32::MIN_POSITIVE.into()
            }
        }
    }
}
