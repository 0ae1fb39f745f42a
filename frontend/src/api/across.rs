//! Calls that look across lanes: reductions, histograms and lane numbers.

use vfjit_ir::Element::{self, *};
use vfjit_ir::Group::{self, Block, Pair, Register};
use vfjit_ir::Reduction::{self, Max, Min, Sum};
use vfjit_ir::{BinaryOp, Half, IntOp, Op, Tally, UnaryOp, Width};

use super::ctrl::FLOATS_OVERFLOW;
use super::types::*;
use super::vectors::Vectors;
use super::{Call, Expansion, Row, Rule};
use crate::cxx::{Result, Val};

const fn reducing(types: &'static [Element]) -> [Rule; 4] {
    [TYPED, Rule::Types("a", types), Rule::OneOf("kind", &["SUM", "MAX", "MIN"]), ZEROING]
}

const WHOLE: &[Rule] = &reducing(&[S16, U16, S32, U32, S64, U64, F16, F32]);
const BLOCKS: &[Rule] = &reducing(&[S16, U16, S32, U32, F16, F32]);
const PAIRS: &[Rule] = &reducing(F16_OR_F32);
const HISTOGRAM: &[Rule] = &[
    Rule::ElementOf("T", "a"),
    Rule::ElementOf("U", "dst"),
    Rule::Types("a", &[U8]),
    Rule::Types("dst", &[U16]),
    Rule::OneOf("bin", &["BIN0", "BIN1"]),
];

// The vendor takes a reduction's source by value, which a reference to `const` matches without the copy.
const ONE_TYPE: &str = "template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class S>
    void (S& dst, const S& a, MaskReg mask)";
const TWO_TYPES: &str = "template <ReduceType kind = ReduceType::SUM, class T = DefaultType, class U = DefaultType,
    MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V> void (S& dst, const V& a, MaskReg mask)";

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::reg("Reduce", TWO_TYPES, WHOLE, |call| reduce_by_kind(call, Register)),
    Row::reg("ReduceSum", "template <class T = DefaultType, class U = DefaultType,
        MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>
        void (S& dst, const V& a, MaskReg mask)", WHOLE, |call| reduce(call, Sum, Register)),
    Row::reg("ReduceMax", ONE_TYPE, WHOLE, |call| reduce(call, Max, Register)),
    Row::reg("ReduceMin", ONE_TYPE, WHOLE, |call| reduce(call, Min, Register)),

    Row::reg("ReduceDataBlock", TWO_TYPES, BLOCKS, |call| reduce_by_kind(call, Block)),
    Row::reg("ReduceDataBlock", "template <ReduceType kind = ReduceType::SUM, class T = DefaultType,
        MaskMergeMode mode = MaskMergeMode::ZEROING, class S>
        void (S& dst, const S& a, MaskReg mask)", BLOCKS, |call| reduce_by_kind(call, Block)),
    Row::reg("ReduceSumWithDataBlock", ONE_TYPE, BLOCKS, |call| reduce(call, Sum, Block)),
    Row::reg("ReduceMaxWithDataBlock", ONE_TYPE, BLOCKS, |call| reduce(call, Max, Block)),
    Row::reg("ReduceMinWithDataBlock", ONE_TYPE, BLOCKS, |call| reduce(call, Min, Block)),

    Row::reg("PairReduceElem", "template <PairReduce kind = PairReduce::SUM, class T = DefaultType,
        MaskMergeMode mode = MaskMergeMode::ZEROING, class S>
        void (S& dst, const S& a, MaskReg mask)", PAIRS, |call| reduce(call, Sum, Pair)),
    Row::reg("PairReduceSum", ONE_TYPE, PAIRS, |call| reduce(call, Sum, Pair)),

    Row::reg("Arange", "template <class T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, class U, class S>
        void (S& dst, U scalar)", &zeroing(SIGNED), arange),
    Row::reg("Histograms", "template <class T = DefaultType, class U = DefaultType, HistogramsBinType bin,
        HistogramsType tally, class S, class V> void (V& dst, S& a, MaskReg& mask)", HISTOGRAM, histogram),
];

fn reduce_by_kind(call: &mut Call, group: Group) -> Expansion {
    let reduction = match call.enumerator("kind")? {
        "SUM" => Sum,
        "MAX" => Max,
        _ => Min,
    };
    reduce(call, reduction, group)
}

fn reduce(call: &mut Call, reduction: Reduction, group: Group) -> Expansion {
    let (dst, source) = (call.register("dst")?, call.register("a")?);
    let element = source.element;
    // Only the forms with two types tell a sum's type from its terms'.
    let is_typed_sum = reduction == Sum && call.has("U");
    if is_typed_sum {
        SOURCE_TYPED.check(call)?;
    }
    let widens = is_typed_sum && matches!(element, S16 | U16);
    if dst.element != if widens { Element::integer(Width::B32, element.is_signed()) } else { element } {
        return Err(call.cannot_turn(element, dst.element).asserted());
    }
    if dst.count() != source.count() {
        return Err(call.unsupported("on a pair and a single register"));
    }
    let (vectors, masks) = (call.read(source)?, call.masks(source)?);
    if (reduction, element) == (Sum, F16) {
        let overflows = call.ctrl(FLOATS_OVERFLOW)?;
        let sums = call.either(overflows, |call, overflows| match overflows {
            true => call.machine.op(Op::Reduce(Sum, group, F16), &[vectors[0], masks[0]]),
            false => saturated_sums(call, group, vectors[0], masks[0]),
        })?;
        return call.write(dst, &[sums]).map(|()| None);
    }
    let op = Op::Reduce(reduction, group, element);
    let results = vectors.iter().zip(&masks).map(|(&vector, &mask)| call.machine.op(op, &[vector, mask]));
    let results: Vectors = results.collect::<Result<_>>()?;
    let whole = match results[..] {
        [first, rest] if reduction == Sum => call.binary(BinaryOp::Add, element, first, rest)?,
        [first, rest] => better_extreme(call, reduction, element, [first, rest], &masks)?,
        _ => call.saturated(element, results[0])?,
    };
    // The vendor joins the parts of a 64-bit sum under the mask, in lane 0.
    let is_joined = reduction == Sum && element.width() == Width::B64;
    let whole = if is_joined { call.zeroing(Width::B64, masks[0], whole)? } else { whole };
    let zero = call.bits(dst.width(), 0)?;
    call.write(dst, &[whole, zero]).map(|()| None)
}

/// Sums of `half` in which each addition saturates, so that a later term can bring a sum back down.
fn saturated_sums(call: &mut Call, group: Group, mut sums: Val, mut mask: Val) -> Result<Val> {
    let levels = match group {
        Pair => 1,
        Block => 4,
        Register => 7,
    };
    let all = call.machine.op(Op::MaskFirst(Width::B16), &[Val::Known(Width::B16.lanes() as i64)])?;
    for _ in 0..levels {
        sums = call.machine.op(Op::Reduce(Sum, Pair, F16), &[sums, mask])?;
        sums = call.unary(UnaryOp::Saturate, F16, sums)?;
        mask = all;
    }
    Ok(sums)
}

/// Joins the extremes of the two halves of a pair, each with its lane number. The first wins a tie, if it has a lane.
fn better_extreme(call: &mut Call, kind: Reduction, element: Element, halves: [Val; 2], masks: &[Val]) -> Result<Val> {
    let machine = &mut *call.machine;
    let mut summary = |half: usize| -> Result<(Val, Val)> {
        let active = machine.op(Op::CountActive(Width::B64), &[masks[half]])?;
        Ok((machine.op(Op::Word, &[halves[half], Val::Known(0)])?, active))
    };
    let ((first, first_active), (rest, rest_active)) = (summary(0)?, summary(1)?);
    let less = if element.is_signed() { IntOp::LtSigned } else { IntOp::LtUnsigned };
    let is_better = if kind == Max { machine.int(less, first, rest)? } else { machine.int(less, rest, first)? };
    let takes_rest = machine.op(Op::Choose, &[first_active, is_better, rest_active])?;
    let lanes = machine.op(Op::Choose, &[takes_rest, Val::Known(2), Val::Known(0)])?;
    let (taken, numbers) = (machine.op(Op::MaskFirst(Width::B64), &[lanes])?, machine.op(Op::Iota(U64), &[])?);
    // This is 0 in the value's lane, and the lanes of a half in the number's.
    let offsets = call.shifted(BinaryOp::Shl, Width::B64, numbers, Width::B64.lanes().ilog2())?;
    let renumbered = call.binary(BinaryOp::Add, U64, halves[1], offsets)?;
    call.select(Width::B64, taken, renumbered, halves[0])
}

fn arange(call: &mut Call) -> Expansion {
    let dst = call.register("dst")?;
    let (element, lanes) = (dst.element, dst.width().lanes());
    // The vendor's header drops the order for a single register of `int64_t`.
    let descends = call.enumerator("order")? == "DECREASE_ORDER" && (element != S64 || dst.high.is_some());
    let (start, numbers) = (call.splat("scalar", element)?, call.machine.op(Op::Iota(element), &[])?);
    let run = |half: usize| {
        let (op, base) = match descends {
            true => (BinaryOp::Sub, (dst.count() - half) * lanes - 1),
            false => (BinaryOp::Add, half * lanes),
        };
        let steps = match base {
            0 => numbers,
            _ => call.number(element, base as f64).and_then(|base| call.binary(op, element, base, numbers))?,
        };
        let run = call.binary(BinaryOp::Add, element, steps, start)?;
        call.saturated(element, run)
    };
    let runs: Vectors = (0..dst.count()).map(run).collect::<Result<_>>()?;
    call.write(dst, &runs).map(|()| None)
}

fn histogram(call: &mut Call) -> Expansion {
    let half = if call.enumerator("bin")? == "BIN0" { Half::Low } else { Half::High };
    let tally = if call.enumerator("tally")? == "FREQUENCY" { Tally::Equal } else { Tally::AtMost };
    let (dst, operands) = (call.register("dst")?, [call.source("a")?[0], call.value("mask")?]);
    let (before, counts) = (call.read(dst)?[0], call.machine.op(Op::Histogram(tally, half), &operands)?);
    let after = call.binary(BinaryOp::Add, U16, before, counts)?;
    call.write(dst, &[after]).map(|()| None)
}
