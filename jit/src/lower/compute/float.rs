//! Float arithmetic. A 16-bit float is computed in `f32`, which has enough bits that rounding twice does no harm.

use vfjit_ir::Element::F32;
use vfjit_ir::Relation::{self, Eq, Gt, Le, Lt, Ne};
use vfjit_ir::{BinaryOp, Element, Factors, MaskOp, Overflow, Rounding, Steps, UnaryOp};

use super::Nans;
use super::formats::{self, DOWN_AND_UP, Layout, canonical, in_chunks, odd_one, rerounded, to_whole};
use super::slices::{Input, Slices};
use crate::lir::{Builder, LaneOp, Node, Prim};
use crate::lower::bytes::Vector;

pub fn binary(lir: &mut Builder, op: BinaryOp, element: Element, a: &Vector, b: &Vector, nans: Nans) -> Vector {
    let op = match op {
        BinaryOp::Add => LaneOp::Add,
        BinaryOp::Sub => LaneOp::Sub,
        BinaryOp::Mul => LaneOp::Mul,
        BinaryOp::Div => LaneOp::Div,
        _ => {
            return Vector::map(lir, [a, b], |lir, _, [a, b]| extreme(lir, op == BinaryOp::Max, element, [a, b], nans));
        }
    };
    in_f32(lir, element, [a, b], nans, |s, [a, b]| s.binary(op, a, b))
}

pub fn unary(lir: &mut Builder, op: UnaryOp, element: Element, a: &Vector, nans: Nans) -> Vector {
    // A lone value, such as a row's sum, is what all that follows waits for. Testing it adds no latency.
    if (op, element) == (UnaryOp::Flush, F32) && nans.can_watch() {
        let slices = a.slices(lir);
        if slices.iter().all(|&slice| slice == slices[0]) && !lir.is_invariant(slices[0]) {
            nans.except(is_subnormal(lir, slices[0]));
            return Vector::from_slices(&slices);
        }
    }
    let infinity = Layout::of(element).infinity();
    let on_bits = |s: &mut Slices, a: Node| match op {
        UnaryOp::Abs => s.magnitude(a),
        UnaryOp::Neg => s.xor(a, s.sign_bit()),
        UnaryOp::Flush if element == F32 && !s.lir.traits.tuning.selects_freely => {
            let power = s.and(a, s.sign_bit() | infinity);
            Slices::of(s.lir, F32).choose((power, Eq, 0), power, a)
        }
        UnaryOp::Flush => {
            let (exponent, sign) = (s.and(a, infinity), s.and(a, s.sign_bit()));
            s.choose((exponent, Eq, 0), sign, a)
        }
        _ => formats::saturated(s, a, infinity),
    };
    match op {
        UnaryOp::Sqrt => in_f32(lir, element, [a], nans, |s, [a]| s.unary(LaneOp::Sqrt, a)),
        UnaryOp::Exp => in_f32(lir, element, [a], nans, |s, [a]| vfjit_ir::exp(s, a)),
        UnaryOp::ExpFlushing => in_f32(lir, element, [a], nans, |s, [a]| vfjit_ir::exp_flushing(s, a)),
        UnaryOp::Ln => in_f32(lir, element, [a], nans, |s, [a]| vfjit_ir::ln(s, a)),
        _ => Vector::map(lir, [a], |lir, _, [a]| on_bits(&mut Slices::of(lir, element).signed(), a)),
    }
}

fn is_subnormal(lir: &mut Builder, x: Node) -> Node {
    let prim = Prim::IsSubnormal { or_nan: false };
    if lir.traits.has(prim) {
        return lir.pure(prim, &[x]);
    }
    // The sum of a normal number overflows.
    let (mut s, infinity) = (Slices::of(lir, Element::S32), Layout::of(F32).infinity());
    let magnitude = s.magnitude(x);
    let raised = s.add(magnitude, infinity);
    s.compare(Gt, raised, infinity)
}

pub fn fma(lir: &mut Builder, element: Element, operands: [&Vector; 3], nans: Nans) -> Vector {
    in_f32(lir, element, operands, nans, |s, [a, b, c]| {
        if element == F32 {
            return s.fma(a, b, c);
        }
        // A sum that is rounded to odd can be rounded again.
        if s.lir.traits.has_lanes(LaneOp::FmaRounded(Rounding::Floor), F32) {
            let neighbours = DOWN_AND_UP.map(|way| s.lir.lanes(LaneOp::FmaRounded(way), F32, &[a, b, c]));
            return odd_one(&mut s.signed(), neighbours);
        }
        // The product is exact, unless it is one of `bf16`s that overflows or underflows. A finite sum is then exact
        // itself, or far from a tie.
        let sum = s.fma(a, b, c);
        let product = s.mul(a, b);
        let c_part = s.sub(sum, product);
        let product_part = s.sub(sum, c_part);
        let (product_lost, c_lost) = (s.sub(product, product_part), s.sub(c, c_part));
        let lost = s.add(product_lost, c_lost);
        rerounded(s, sum, lost, Rounding::Odd)
    })
}

pub fn round(lir: &mut Builder, element: Element, rounding: Rounding, a: &Vector, nans: Nans) -> Vector {
    in_f32(lir, element, [a], nans, |s, [a]| to_whole(s, a, rounding))
}

/// A comparison of floats that the host lacks. Without its sign, a float's bits sort as it does.
pub fn compare_by_bits(lir: &mut Builder, relation: Relation, element: Element, a: Node, b: Node) -> Node {
    let mut s = Slices::of(lir, Element::integer(element.width(), true));
    let magnitudes = [a, b].map(|x| s.magnitude(x));
    let [a, b] = [(a, magnitudes[0]), (b, magnitudes[1])].map(|(x, magnitude)| {
        let negated = s.sub(0, magnitude);
        s.choose((x, Lt, 0), negated, magnitude)
    });
    let (holds, greater) = (s.compare(relation, a, b), s.max(magnitudes[0], magnitudes[1]));
    let has_nan = s.compare(Gt, greater, Layout::of(element).infinity());
    s.logic(if relation == Ne { MaskOp::Or } else { MaskOp::AndNot }, holds, has_nan)
}

/// The maximum of floats that [sort as integers](crate::plan::is_integer_max).
pub fn integer_max(lir: &mut Builder, element: Element, operands: [&Vector; 2], sees_nan_bits: bool) -> Vector {
    Vector::map(lir, operands, |lir, _, [a, b]| {
        let mut s = Slices::of(lir, Element::integer(element.width(), true));
        let (greatest, nan) = (s.max(a, b), !s.sign_bit());
        if sees_nan_bits { s.choose((greatest, Le, Layout::of(element).infinity()), greatest, nan) } else { greatest }
    })
}

fn extreme(lir: &mut Builder, is_max: bool, element: Element, [a, b]: [Node; 2], nans: Nans) -> Node {
    let mut s = Slices::of(lir, element);
    let nan = !s.sign_bit();
    if s.lir.traits.has_lanes(LaneOp::SignedZeroMax, F32) && element == F32 {
        let op = if is_max { LaneOp::SignedZeroMax } else { LaneOp::SignedZeroMin };
        if nans.are_watched(&[a, b]) {
            return s.binary(op, a, b);
        }
        let (are_numbers, picked) = (s.are_numbers(a, b), s.binary(op, a, b));
        return s.select(are_numbers, picked, nan);
    }
    if element == F32 {
        return extreme_by_order(&mut s, is_max, [a, b], nans);
    }
    // As signed integers, floats sort rightly unless both are negative. As unsigned ones, those sort in reverse.
    let mut s = s.signed();
    let picked = if is_max {
        let (greatest, least, sign) = (s.max(a, b), s.unsigned().min(a, b), s.sign_bit());
        let unless_negative = s.unsigned().min(greatest, sign);
        s.max(least, unless_negative)
    } else {
        let (least, greatest) = (s.min(a, b), s.unsigned().max(a, b));
        s.choose((least, Lt, 0), greatest, least)
    };
    let [a, b] = [a, b].map(|x| s.magnitude(x));
    let greater = s.max(a, b);
    s.choose((greater, Le, Layout::of(element).infinity()), picked, nan)
}

/// From the host's minimum and maximum, which give the second operand if one is NaN or both are zeros.
fn extreme_by_order(s: &mut Slices, is_max: bool, [a, b]: [Node; 2], nans: Nans) -> Node {
    // Work on `b` alone may leave the loop.
    let is_fixed = |slice| s.lir.is_invariant(slice) || s.lir.literal_bytes(slice).is_some();
    let (has_fixed, [a, b]) = (is_fixed(a) || is_fixed(b), if is_fixed(a) { [b, a] } else { [a, b] });
    let is_plain = |lane: &[u8; 4]| f32::from_le_bytes(*lane).abs() > 0.0;
    if s.lir.literal_bytes(b).is_some_and(|bytes| bytes.as_chunks().0.iter().all(is_plain)) {
        let picked = if is_max { s.max(b, a) } else { s.min(b, a) };
        return canonical(s, picked, nans);
    }
    if !is_max {
        let (least, sign) = (s.min(b, a), s.and(b, s.sign_bit()));
        let is_number = s.are_numbers(b, b);
        let other = if has_fixed { s.select(is_number, sign, b) } else { s.min(a, b) };
        let least = s.or(least, other);
        return canonical(s, least, nans);
    }
    let greatest = s.max(b, a);
    if nans.are_watched(&[a, b]) {
        let other = s.max(a, b);
        return s.and(greatest, other);
    }
    // The term is too small to change a number. It is NaN where `b` is, and else -0 where `b` is negative.
    let term = s.max(-0.0, b);
    let greatest = s.fma(term, f64::from(f32::MIN_POSITIVE), greatest);
    canonical(s, greatest, nans)
}

fn in_f32<const N: usize>(
    lir: &mut Builder,
    element: Element,
    operands: [&Vector; N],
    nans: Nans,
    compute: impl Fn(&mut Slices, [Node; N]) -> Node,
) -> Vector {
    if element == F32 {
        return Vector::map(lir, operands, |lir, _, slices| {
            let mut s = Slices::of(lir, F32);
            let result = compute(&mut s, slices);
            canonical(&mut s, result, nans)
        });
    }
    in_chunks(lir, element, element.width(), operands[0], |s, chunk| {
        let slices = operands.map(|vector| formats::widen(s, element, vector, chunk));
        let result = compute(s, slices);
        formats::narrow(s, element, result, Rounding::Even, Overflow::Plain, nans)
    })
}

impl Steps for Slices<'_> {
    type Value = Node;

    fn bits(&mut self, bits: u32) -> Node {
        i64::from(bits).slice(self)
    }

    fn add(&mut self, a: Node, b: Node) -> Node {
        Slices::add(self, a, b)
    }

    fn mul(&mut self, a: Node, b: Node) -> Node {
        Slices::mul(self, a, b)
    }

    fn fma(&mut self, a: Node, b: Node, c: Node) -> Node {
        Slices::fma(self, a, b, c)
    }

    fn at_most(&mut self, x: Node, limit: f32) -> Node {
        self.min(f64::from(limit), x)
    }

    fn at_least(&mut self, x: Node, limit: f32) -> Node {
        self.max(f64::from(limit), x)
    }

    fn scale(&mut self, x: Node, n: Node) -> Node {
        if self.lir.traits.has_lanes(LaneOp::Scale, F32) {
            return self.binary(LaneOp::Scale, x, n);
        }
        // Each half of the power is a normal number, and only the second product can round.
        let n = self.unary(LaneOp::ToInt, n);
        let first = self.signed().shr(n, 1);
        [first, self.signed().sub(n, first)].into_iter().fold(x, |x, power| {
            let exponent = self.signed().add(power, 127);
            let factor = self.shl(exponent, 23);
            Slices::mul(self, x, factor)
        })
    }

    fn scale_from(&mut self, x: Node, least: f32, factors: Factors<Node>) -> Node {
        if self.lir.traits.has_lanes(LaneOp::Scale, F32) {
            return vfjit_ir::scale_from_by_select(self, x, least, factors);
        }
        let exponent = self.shl(factors.shifted, 23);
        let scaled = self.signed().add(factors.mantissa, exponent);
        // A line through the float below `least`, so steep that it overflows first. An overflow of `scaled` has the bits
        // of a NaN, and if either operand is NaN, a minimum or maximum is the second.
        let slope = 2f64.powi(121);
        let ceiling = Slices::fma(self, factors.bounded, slope, -slope * f64::from(least.next_down()));
        let below = self.min(scaled, ceiling);
        self.max(0.0, below)
    }

    fn factor(&mut self, x: Node) -> (Node, Node) {
        if !self.lir.traits.has_lanes(LaneOp::Mantissa, F32) {
            return vfjit_ir::factor_by_bits(self, x);
        }
        let (mantissa, n) = (self.unary(LaneOp::Mantissa, x), self.unary(LaneOp::Exponent, x));
        let is_high = self.compare(Relation::Ge, mantissa, 4.0 / 3.0);
        let (halved, next) = (Slices::mul(self, mantissa, 0.5), Slices::add(self, n, 1.0));
        (self.select(is_high, halved, mantissa), self.select(is_high, next, n))
    }

    fn if_less(&mut self, a: Node, b: Node, then: Node, otherwise: Node) -> Node {
        self.choose((a, Lt, b), then, otherwise)
    }

    fn sub_bits(&mut self, a: Node, b: Node) -> Node {
        self.signed().sub(a, b)
    }

    fn and_bits(&mut self, a: Node, b: Node) -> Node {
        self.and(a, b)
    }

    fn float_of_bits(&mut self, a: Node) -> Node {
        self.unary(LaneOp::FromInt, a)
    }
}
