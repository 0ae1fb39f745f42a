//! Integer arithmetic. What a host lacks at one width is done at twice that width.

use vfjit_ir::Relation::{Eq, Lt};
use vfjit_ir::{BinaryOp, Element, Half, Rounding, Width};

use super::slices::Slices;
use crate::lir::{Builder, LaneOp, Node};
use crate::lower::bytes::{Byte, Vector, ZERO};

/// `None` for 64-bit division.
pub fn binary(lir: &mut Builder, op: BinaryOp, element: Element, a: &Vector, b: &Vector) -> Option<Vector> {
    let saturating = |lir: &mut Builder, op: LaneOp| {
        let (least, greatest) = element.integer_range().into_inner();
        // Only a product of two unsigned lanes needs the top bit.
        let is_signed = element.is_signed() || op != LaneOp::Mul;
        doubled(lir, element, [a, b], Half::Low, |wide, [a, b]| {
            let mut wide = Slices::of(wide.lir, Element::integer(wide.element.width(), is_signed));
            let exact = wide.binary(op, a, b);
            wide.clamp(exact, least as i64, greatest as i64)
        })
    };
    let op = match op {
        BinaryOp::Add => LaneOp::Add,
        BinaryOp::Sub => LaneOp::Sub,
        BinaryOp::Mul => LaneOp::Mul,
        BinaryOp::Min => LaneOp::Min,
        BinaryOp::Max => LaneOp::Max,
        BinaryOp::And => LaneOp::And,
        // This is how kernels join the even and the odd results of a cast.
        BinaryOp::Or if a.iter().zip(b.iter()).all(|(&a, &b)| a == ZERO || b == ZERO) => {
            return Some(Vector::from_fn(|at| if a[at] == ZERO { b[at] } else { a[at] }));
        }
        BinaryOp::Or => LaneOp::Or,
        BinaryOp::Xor => LaneOp::Xor,
        BinaryOp::Div => return (element.width() != Width::B64).then(|| divide(lir, element, a, b)),
        BinaryOp::Shl => return Some(shift_left(lir, element, a, b)),
        BinaryOp::Shr => return Some(shift(lir, LaneOp::Shr, element, a, b)),
        BinaryOp::AddSaturating if element.width() <= Width::B16 => LaneOp::AddSaturating,
        BinaryOp::SubSaturating if element.width() <= Width::B16 => LaneOp::SubSaturating,
        BinaryOp::AddSaturating => return Some(saturating(lir, LaneOp::Add)),
        BinaryOp::SubSaturating => return Some(saturating(lir, LaneOp::Sub)),
        BinaryOp::MulSaturating => return Some(saturating(lir, LaneOp::Mul)),
        BinaryOp::MulHigh => return Some(doubled(lir, element, [a, b], Half::High, |wide, [a, b]| wide.mul(a, b))),
    };
    Some(a.lanes(lir, op, element, [b]))
}

/// Each lane of width `lane` holds the integer that lies `offset` bytes into it, extended as its type says.
pub fn extended(lir: &mut Builder, element: Element, vector: &Vector, lane: Width, offset: usize) -> Vector {
    Vector::extending(lir, element, lane, |i, byte| vector.byte(lane, i, offset + byte))
}

/// Computes the even lanes and the odd ones at twice the width, and keeps one half of each result.
fn doubled<const N: usize>(
    lir: &mut Builder,
    element: Element,
    vectors: [&Vector; N],
    kept: Half,
    compute: impl Fn(&mut Slices, [Node; N]) -> Node,
) -> Vector {
    let (size, wide) = (element.bytes(), Element::integer(element.width().doubled(), element.is_signed()));
    let results = [0, size].map(|offset| {
        let operands = vectors.map(|vector| extended(lir, element, vector, wide.width(), offset));
        Vector::map(lir, operands.each_ref(), |lir, _, slices| compute(&mut Slices::of(lir, wide), slices))
    });
    Vector::from_lanes(element.width(), |i, byte| results[i % 2].byte(wide.width(), i / 2, kept as usize * size + byte))
}

/// A float of twice the width holds the operands, and enough of the quotient to truncate it rightly.
fn divide(lir: &mut Builder, element: Element, a: &Vector, b: &Vector) -> Vector {
    let unsigned = Element::integer(element.width(), false);
    let magnitudes =
        [a, b].map(|x| if element.is_signed() { x.lanes(lir, LaneOp::Abs, element, []) } else { x.clone() });
    let quotients = doubled(lir, unsigned, magnitudes.each_ref(), Half::Low, |wide, operands| {
        // The low bits of this float count in ones.
        let (float, shifter) =
            if unsigned == Element::U16 { (Element::F32, 2f64.powi(23)) } else { (Element::F64, 2f64.powi(52)) };
        let mut floats = Slices::of(wide.lir, float);
        let [a, b] = operands.map(|x| {
            let shifted = floats.or(x, shifter);
            floats.sub(shifted, shifter)
        });
        let quotient = floats.div(a, b);
        let whole = floats.unary(LaneOp::Round(Rounding::Trunc), quotient);
        floats.add(whole, shifter)
    });
    Vector::map(lir, [a, b, &quotients], |lir, _, [a, b, mut quotient]| {
        let mut s = Slices::of(lir, element);
        if element.is_signed() {
            let (signs, negated) = (s.xor(a, b), s.sub(0, quotient));
            quotient = s.choose((signs, Lt, 0), negated, quotient);
        }
        s.choose((b, Eq, 0), -1, quotient)
    })
}

fn shift_left(lir: &mut Builder, element: Element, values: &Vector, counts: &Vector) -> Vector {
    let shifted = shift(lir, LaneOp::Shl, Element::integer(element.width(), false), values, counts);
    if !element.is_signed() {
        return shifted;
    }
    Vector::map(lir, [values, counts, &shifted], |lir, _, [value, count, shifted]| {
        let mut s = Slices::of(lir, element);
        let (sign_bit, bits) = (s.sign_bit(), i64::from(element.width().bits()));
        let kept = s.unsigned().choose((count, Lt, bits), sign_bit, 0);
        let (sign, rest) = (s.and(value, kept), s.magnitude(shifted));
        s.or(sign, rest)
    })
}

fn shift(lir: &mut Builder, op: LaneOp, element: Element, values: &Vector, counts: &Vector) -> Vector {
    let (lane, size) = (element.width(), element.bytes());
    if let Some(count) = counts.uniform(lane).filter(|count| count % 8 == 0 && !element.is_signed()) {
        let bytes = (count / 8).min(8) as usize;
        let source = |byte: usize| if op == LaneOp::Shl { byte.checked_sub(bytes) } else { Some(byte + bytes) };
        let moved = |i, byte| source(byte).filter(|&byte| byte < size).map_or(ZERO, |byte| values.byte(lane, i, byte));
        return Vector::from_lanes(lane, moved);
    }
    let uniform = counts.uniform(lane);
    let shifted = |s: &mut Slices, [value, count]: [Node; 2]| {
        let last = s.element.width().bits() - 1;
        let by = |count: u32| if op == LaneOp::Shl { LaneOp::ShlBy(count as u8) } else { LaneOp::ShrBy(count as u8) };
        let all_out = |s: &mut Slices| if element.is_signed() { s.unary(by(last), value) } else { s.xor(value, value) };
        match uniform {
            Some(count) if count <= last.into() => s.unary(by(count as u32), value),
            Some(_) => all_out(s),
            None if s.lir.traits.has_lanes(op, s.element) => s.binary(op, value, count),
            None => {
                let stepped = (0..=last.ilog2()).fold(value, |value, power| {
                    let (bit, moved) = (s.and(count, 1 << power), s.unary(by(1 << power), value));
                    s.choose((bit, Eq, 0), value, moved)
                });
                let (excess, all_out) = (s.and(count, !i64::from(last)), all_out(s));
                s.choose((excess, Eq, 0), stepped, all_out)
            }
        }
    };
    match lane {
        // A count that is extended with ones is past the width, as it was.
        Width::B8 => doubled(lir, element, [values, counts], Half::Low, shifted),
        _ => Vector::map(lir, [values, counts], |lir, _, slices| shifted(&mut Slices::of(lir, element), slices)),
    }
}

impl Vector {
    /// The bits of every lane, if they are one constant.
    fn uniform(&self, lane: Width) -> Option<u64> {
        let first = &self[..lane.bytes()];
        let bits = first.iter().rev().try_fold(0, |bits, byte| match *byte {
            Byte::Constant(byte) => Some(bits << 8 | u64::from(byte)),
            _ => None,
        });
        bits.filter(|_| self.chunks(lane.bytes()).all(|other| other == first))
    }
}
