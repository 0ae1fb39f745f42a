//! Division, roots, exponentials and logarithms: the calls that have a tolerance, and that flush subnormals.

use std::f64::consts::{LN_2, LOG2_E, LOG10_E};

use vfjit_ir::Element::{self, C64, F16, F32};
use vfjit_ir::{BinaryOp, Half, MaskOp, Op, Overflow, Relation, Rounding, UnaryOp, Width};

use super::types::*;
use super::{Call, Expansion, Row, Rule, complex};
use crate::cxx::{Operand, Result, Val, complex_part};

const FUNCTION: &str = "template <class T = DefaultType, auto precision = MaskMergeMode::ZEROING, class U>
    void (U& dst, U& a, MaskReg& mask)";
const REAL: &[Rule] = &zeroing(F16_OR_F32);
const EXP_SUB: &[Rule] = &[
    TYPED,
    SOURCE_TYPED,
    Rule::Types("dst", &[F32]),
    Rule::Types("a", F16_OR_F32),
    Rule::OneOf("layout", &["ZERO", "ONE"]),
    ZEROING,
];

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::reg("Div", "template <class T = DefaultType, auto precision = MaskMergeMode::ZEROING, class U>
        void (U& dst, U& a, U& b, MaskReg& mask)", &zeroing(SCALABLE), divide),
    Row::reg("Sqrt", FUNCTION, REAL, square_root),
    Row::reg("Exp", FUNCTION, REAL, exponential),
    Row::reg("Ln Log", FUNCTION, REAL, |call| logarithm(call, &["LnSpecificMode", "LogSpecificMode"], None)),
    Row::reg("Log2", FUNCTION, REAL, |call| logarithm(call, &["Log2SpecificMode"], Some(LOG2_E))),
    Row::reg("Log10", FUNCTION, REAL, |call| logarithm(call, &["Log10SpecificMode"], Some(LOG10_E))),
    Row::reg("ExpSub FusedExpSub", "template <class T = DefaultType, class U = DefaultType,
        RegLayout layout = RegLayout::ZERO, MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>
        void (S& dst, V& a, V& b, MaskReg& mask)", EXP_SUB, exponential_of_difference),
];

/// What a call's `precision` asks for.
#[derive(Clone, Copy, Default)]
pub struct Precision {
    keeps_subnormals: bool,
    /// The vendor's `precisionMode`, or an algorithm of `0ULP`.
    is_exact: bool,
}

impl Precision {
    /// Reads a `MaskMergeMode`, or the address of one of these structs.
    fn of(call: &mut Call, structs: &[&str]) -> Result<Precision> {
        let given = call.expr("precision");
        let target = call.machine.pointee(given);
        let is_listed = |mode: &Operand| structs.iter().any(|name| call.machine.instance_of(mode.ty, name).is_some());
        let fields = match target.filter(is_listed) {
            Some(mode) => call.machine.constant_fields(mode)?,
            None if call.machine.show(given.ty.unqualified()) == "MaskMergeMode" => vec![given],
            None => return Err(call.invalid(format!("takes a `MaskMergeMode` or the address of a `{}`", structs[0]))),
        };
        let (merge, algorithm) = (call.name_of(fields[0])?, call.name_of(fields[fields.len() - 1])?.to_owned());
        if merge != "ZEROING" {
            return Err(call.invalid(format!("takes ZEROING in this form, not {merge}")));
        }
        let is_precise = fields.len() == 3 && call.machine.known(fields[1])? != 0;
        let types: &'static [Element] = match &*algorithm {
            "PRECISION_0ULP_FTZ_FALSE" => &[F32],
            "PRECISION_1ULP_FTZ_FALSE" if is_precise => &[F32],
            "PRECISION_1ULP_FTZ_FALSE" => F16_OR_F32,
            _ if is_precise || algorithm == "PRECISION_0ULP_FTZ_TRUE" => &[F32, C64],
            _ => SCALABLE,
        };
        Rule::Types("dst", types).check(call)?;
        let is_exact = is_precise || algorithm.starts_with("PRECISION_0ULP");
        // A quotient under `precisionMode` heeds no algorithm but the exact one.
        let is_overruled = is_precise && algorithm == "PRECISION_1ULP_FTZ_FALSE";
        let keeps_subnormals = algorithm.ends_with("FTZ_FALSE") && !is_overruled;
        let uses_type = is_exact && call.element("dst")? == F32 || keeps_subnormals && structs[0] != "ExpSpecificMode";
        if uses_type && call.stated_element("T")?.is_none() {
            return Err(call.invalid("needs its element type, and not `DefaultType`, in this mode"));
        }
        Ok(Precision { keeps_subnormals, is_exact })
    }

    fn flush(self, call: &mut Call, element: Element, vector: Val) -> Result<Val> {
        if self.keeps_subnormals { Ok(vector) } else { call.unary(UnaryOp::Flush, element, vector) }
    }

    /// The quotient of two vectors of floats.
    pub fn quotient(self, call: &mut Call, element: Element, a: Val, b: Val) -> Result<Val> {
        let (a, b) = (self.flush(call, element, a)?, self.flush(call, element, b)?);
        let quotient = call.binary(BinaryOp::Div, element, a, b)?;
        let quotient = self.flush(call, element, quotient)?;
        call.saturated(element, quotient)
    }

    /// A root or a logarithm, neither of which is ever subnormal.
    pub fn of_flushed(self, call: &mut Call, op: UnaryOp, element: Element, a: Val) -> Result<Val> {
        let a = self.flush(call, element, a)?;
        let result = call.unary(op, element, a)?;
        call.saturated(element, result)
    }
}

/// Flushes the result. A subnormal gives 1 whether or not it is flushed.
fn flushed_exponential(call: &mut Call, element: Element, a: Val) -> Result<Val> {
    if element == F32 {
        return call.unary(UnaryOp::ExpFlushing, element, a);
    }
    let result = call.unary(UnaryOp::Exp, element, a)?;
    let result = call.unary(UnaryOp::Flush, element, result)?;
    call.saturated(element, result)
}

fn fraction_bits(element: Element) -> i32 {
    if element == F16 { 10 } else { 23 }
}

/// How the vendor keeps subnormals from a `function` that flushes them: those below the greatest are multiplied by
/// two to a `power`, and their results are corrected by an op with a constant. The greatest is still flushed.
fn rescaling(
    call: &mut Call,
    (element, a): (Element, Val),
    power: i32,
    (op, constant): (BinaryOp, f64),
    function: impl Fn(&mut Call, Val) -> Result<Val>,
) -> Result<Val> {
    let width = element.width();
    let (greatest, factor) =
        (call.bits(width, (1 << fraction_bits(element)) - 1)?, call.number(element, 2f64.powi(power))?);
    let (is_small, raised) =
        (call.compare(Relation::Lt, element, a, greatest)?, call.binary(BinaryOp::Mul, element, a, factor)?);
    let operand = call.select(width, is_small, raised, a)?;
    let (result, constant) = (function(call, operand)?, call.number(element, constant)?);
    let corrected = call.arithmetic(op, element, result, constant)?;
    call.select(width, is_small, corrected, result)
}

fn divide(call: &mut Call) -> Expansion {
    let precision = Precision::of(call, &["DivSpecificMode"])?;
    if let Some(part) = complex_part(call.element("dst")?) {
        return complex::divide(call, part);
    }
    call.lanewise(["a", "b"], |call, element, [a, b]| {
        if element.is_integer() {
            return call.binary(BinaryOp::Div, element, a, b);
        }
        let quotient = precision.quotient(call, element, a, b)?;
        if !precision.keeps_subnormals {
            return Ok(quotient);
        }
        // The vendor's sequence ends by putting its own NaN where an operand is one.
        let nans = (call.compare(Relation::Ne, element, a, a)?, call.compare(Relation::Ne, element, b, b)?);
        let has_nan = call.logic(MaskOp::Or, nans.0, nans.1)?;
        let nan = call.bits(element.width(), if element == F16 { 0x7E00 } else { 0x7FC0_0000 })?;
        call.select(element.width(), has_nan, nan, quotient)
    })
}

fn square_root(call: &mut Call) -> Expansion {
    let precision = Precision::of(call, &["SqrtSpecificMode"])?;
    call.lanewise(["a"], |call, element, [a]| {
        let root = |call: &mut Call, a| Precision::default().of_flushed(call, UnaryOp::Sqrt, element, a);
        let power = if element == F16 { 12 } else { 24 };
        match precision {
            Precision { is_exact: true, .. } => call.unary(UnaryOp::Sqrt, element, a),
            Precision { keeps_subnormals: false, .. } => root(call, a),
            _ => rescaling(call, (element, a), power, (BinaryOp::Mul, 2f64.powi(-power / 2)), root),
        }
    })
}

fn exponential(call: &mut Call) -> Expansion {
    let precision = Precision::of(call, &["ExpSpecificMode"])?;
    call.lanewise(["a"], |call, element, [a]| flushed_exponential(call, element, a))?;
    if !precision.keeps_subnormals {
        return Ok(None);
    }
    // Where that gave 0, the vendor squares the exponential of half the source. It reads the source again, so a call
    // in place sees the 0.
    call.lanewise(["a", "dst"], |call, element, [a, flushed]| {
        let (zero, half) = (call.bits(element.width(), 0)?, call.number(element, 0.5)?);
        let halved = call.binary(BinaryOp::Mul, element, a, half)?;
        let root = flushed_exponential(call, element, halved)?;
        let square = call.binary(BinaryOp::Mul, element, root, root)?;
        let is_lost = call.compare(Relation::Eq, element, flushed, zero)?;
        call.select(element.width(), is_lost, square, flushed)
    })
}

/// The natural logarithm, times any factor.
fn logarithm(call: &mut Call, structs: &[&str], factor: Option<f64>) -> Expansion {
    let precision = Precision::of(call, structs)?;
    let has_struct = call.machine.pointee(call.expr("precision")).is_some();
    if factor.is_some() && has_struct && !precision.keeps_subnormals && call.element("dst")? == F16 {
        return Err(call.invalid(format!("on `half` takes a `{}` only for PRECISION_1ULP_FTZ_FALSE", structs[0])));
    }
    call.lanewise(["a"], |call, element, [a]| {
        let function = |call: &mut Call, a| match factor {
            Some(factor) => scaled_logarithm(call, element, a, factor),
            None => Precision::default().of_flushed(call, UnaryOp::Ln, element, a),
        };
        if !precision.keeps_subnormals {
            return function(call, a);
        }
        let power = fraction_bits(element);
        rescaling(
            call,
            (element, a),
            power,
            (BinaryOp::Add, -f64::from(power) * LN_2 * factor.unwrap_or(1.0)),
            function,
        )
    })
}

/// Computes in `float`, where no `half` is subnormal.
fn scaled_logarithm(call: &mut Call, element: Element, a: Val, factor: f64) -> Result<Val> {
    let factor = call.number(F32, factor)?;
    let scaled = |call: &mut Call, a| {
        let natural = call.unary(UnaryOp::Ln, F32, a)?;
        call.binary(BinaryOp::Mul, F32, natural, factor)
    };
    if element == F32 {
        return call.unary(UnaryOp::Flush, F32, a).and_then(|a| scaled(call, a));
    }
    let mut in_slot = |slot| {
        let wide = widened(call, a, slot).and_then(|wide| scaled(call, wide))?;
        let narrow = call.machine.op(Op::Cast(F32, F16, Rounding::Even, Overflow::Plain), &[wide])?;
        call.shifted(BinaryOp::Shl, Width::B32, narrow, 16 * slot)
    };
    let (even, odd) = (in_slot(0)?, in_slot(1)?);
    let result = call.binary(BinaryOp::Or, Element::U32, even, odd)?;
    call.saturated(F16, result)
}

/// The even or the odd lanes of `half`, as `float`.
fn widened(call: &mut Call, vector: Val, slot: u32) -> Result<Val> {
    let lowered = call.shifted(BinaryOp::Shr, Width::B32, vector, 16 * slot)?;
    call.machine.op(Op::Cast(F16, F32, Rounding::Even, Overflow::Plain), &[lowered])
}

fn exponential_of_difference(call: &mut Call) -> Expansion {
    let (dst, mut mask) = (call.register("dst")?, call.value("mask")?);
    let (mut a, mut b) = (call.source("a")?[0], call.source("b")?[0]);
    if call.element("a")? == F16 {
        let slot = u32::from(call.enumerator("layout")? == "ONE");
        (a, b) = (widened(call, a, slot)?, widened(call, b, slot)?);
        if slot == 1 {
            let odd = call.results(Op::MaskDeinterleave(Width::B16), &[mask, mask])?[1];
            mask = call.machine.op(Op::MaskUnpack(Half::Low), &[odd])?;
        }
    }
    let difference = call.binary(BinaryOp::Sub, F32, a, b)?;
    let result = flushed_exponential(call, F32, difference)?;
    let result = call.zeroing(Width::B32, mask, result)?;
    call.write(dst, &[result]).map(|()| None)
}
