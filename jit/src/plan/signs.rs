//! What is known of the signs of floats. The greatest magnitude, which every quantiser seeks, is then an integer
//! maximum, with no care for NaNs or zeros.

use vfjit_ir::{BinaryOp, Element, Op, UnaryOp, Value};

use super::{Origin, Outline};

/// How many values one question may visit.
const FUEL: u32 = 32;

/// What no lane has.
#[derive(Clone, Copy, PartialEq)]
enum Lacking {
    SignBit,
    NegativeNan,
}

/// Whether the greater of two vectors' lanes as signed integers is their maximum as floats, but for a NaN's payload.
pub fn is_integer_max(outline: &Outline, element: Element, a: Value, b: Value) -> bool {
    let lacks = |value, what| Search { outline, element, assumed: Vec::new(), fuel: FUEL }.lacks(value, what);
    element.is_float()
        && [(a, b), (b, a)].into_iter().any(|(a, b)| lacks(a, Lacking::SignBit) && lacks(b, Lacking::NegativeNan))
}

struct Search<'a> {
    outline: &'a Outline<'a>,
    element: Element,
    /// Carried values are shown by induction: these are the hypotheses that are open.
    assumed: Vec<(Value, Lacking)>,
    fuel: u32,
}

impl Search<'_> {
    fn lacks(&mut self, value: Value, what: Lacking) -> bool {
        let Some(fuel) = self.fuel.checked_sub(1) else { return false };
        self.fuel = fuel;
        let (outline, own) = (self.outline, self.element);
        match outline.definitions[value].origin {
            Origin::Op(Op::Unary(UnaryOp::Abs, element), _) => element == own,
            // Its NaNs have no sign, in every lowering.
            Origin::Op(Op::Binary(BinaryOp::Max, element), &[a, b]) if element == own => {
                what == Lacking::NegativeNan || self.lacks(a, what) || self.lacks(b, what)
            }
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

    fn constant_lacks(&self, bits: i64, what: Lacking) -> bool {
        let (width, format) = (self.element.width(), self.element.format().expect("it is a float"));
        let [signed, unsigned] = [true, false].map(|is_signed| Element::integer(width, is_signed).wrap(bits));
        signed >= 0 || what == Lacking::NegativeNan && !format.to_f64(unsigned as u64).is_nan()
    }
}
