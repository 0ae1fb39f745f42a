//! Division, roots, exponentials and logarithms: the calls that have a tolerance, and that flush subnormals.

use std::f64::consts::{LOG2_E, LOG10_E};

use vfjit_ir::Element::{self, C64, F16, F32};
use vfjit_ir::{BinaryOp, Half, Op, Overflow, Rounding, UnaryOp, Width};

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
    /// The vendor's `precisionMode`.
    is_precise: bool,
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
        Ok(Precision { keeps_subnormals: algorithm.ends_with("FTZ_FALSE"), is_precise })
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

    /// A subnormal gives 1 whether or not it is flushed.
    fn exponential(self, call: &mut Call, element: Element, a: Val) -> Result<Val> {
        if element == F32 && !self.keeps_subnormals {
            return call.unary(UnaryOp::ExpFlushing, element, a);
        }
        let result = call.unary(UnaryOp::Exp, element, a)?;
        let result = self.flush(call, element, result)?;
        call.saturated(element, result)
    }
}

fn divide(call: &mut Call) -> Expansion {
    let precision = Precision::of(call, &["DivSpecificMode"])?;
    call.lanewise(["a", "b"], |call, element, [a, b]| match complex_part(element) {
        Some(part) => complex::quotient(call, part, a, b),
        None if element.is_integer() => call.binary(BinaryOp::Div, element, a, b),
        None => precision.quotient(call, element, a, b),
    })
}

fn square_root(call: &mut Call) -> Expansion {
    let mut precision = Precision::of(call, &["SqrtSpecificMode"])?;
    precision.keeps_subnormals |= precision.is_precise;
    call.lanewise(["a"], |call, element, [a]| precision.of_flushed(call, UnaryOp::Sqrt, element, a))
}

fn exponential(call: &mut Call) -> Expansion {
    let precision = Precision::of(call, &["ExpSpecificMode"])?;
    call.lanewise(["a"], |call, element, [a]| precision.exponential(call, element, a))
}

/// The natural logarithm, times any factor.
fn logarithm(call: &mut Call, structs: &[&str], factor: Option<f64>) -> Expansion {
    let precision = Precision::of(call, structs)?;
    call.lanewise(["a"], |call, element, [a]| {
        let Some(factor) = factor else { return precision.of_flushed(call, UnaryOp::Ln, element, a) };
        let (a, factor) = (precision.flush(call, element, a)?, call.number(F32, factor)?);
        let scaled = |call: &mut Call, a| {
            let natural = call.unary(UnaryOp::Ln, F32, a)?;
            call.binary(BinaryOp::Mul, F32, natural, factor)
        };
        if element == F32 {
            return scaled(call, a);
        }
        let mut in_slot = |slot| {
            let wide = widened(call, a, slot).and_then(|wide| scaled(call, wide))?;
            let narrow = call.machine.op(Op::Cast(F32, F16, Rounding::Even, Overflow::Plain), &[wide])?;
            call.shifted(BinaryOp::Shl, Width::B32, narrow, 16 * slot)
        };
        let (even, odd) = (in_slot(0)?, in_slot(1)?);
        let result = call.binary(BinaryOp::Or, Element::U32, even, odd)?;
        call.saturated(F16, result)
    })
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
    let result = Precision::default().exponential(call, F32, difference)?;
    let result = call.zeroing(Width::B32, mask, result)?;
    call.write(dst, &[result]).map(|()| None)
}
