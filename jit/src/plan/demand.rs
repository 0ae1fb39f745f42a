//! What the users of each vector can see of it, so that work on the rest is left out.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use vfjit_ir::{
    BinaryOp, CastPair, Construct, Element, End, Inst, Label, Mask, Op, Region, Rounding, Type, UnaryOp, VECTOR_BYTES,
    Value, Width,
};

use super::floats::absorbs_subnormals;
use super::{Origin, Outline};

/// What all users so far have in common.
#[derive(Clone, Copy, Default, PartialEq)]
enum Shared<T> {
    #[default]
    Unused,
    Only(T),
    Nothing,
}

impl<T: Copy + PartialEq> Shared<T> {
    /// Whether it changed.
    fn meet(&mut self, other: Shared<T>) -> bool {
        let before = *self;
        *self = match (before, other) {
            (known, Shared::Unused) | (Shared::Unused, known) => known,
            _ if before == other => before,
            _ => Shared::Nothing,
        };
        *self != before
    }
}

#[derive(Default)]
pub struct Demand {
    /// The mask and lane width outside whose active lanes no user looks.
    lanes: SecondaryMap<Value, Shared<(Value, Width)>>,
    /// The float type as which every user reads it, and so cannot tell one NaN from another.
    floats: SecondaryMap<Value, Shared<Element>>,
    /// The values whose NaNs each value takes on unchanged, and the width that it moves them in.
    passed_from: SecondaryMap<Value, Vec<(Value, Width)>>,
    /// The width of the lanes in which each such select has no choice to make.
    needless_selects: SecondaryMap<Value, Option<Width>>,
    /// How many bytes from the start its users look at.
    seen_bytes: SecondaryMap<Value, usize>,
    uses: SecondaryMap<Value, u32>,
    /// The values in which some user can tell a subnormal `f32` from the zero of its sign.
    seen_subnormals: EntitySet<Value>,
}

impl Demand {
    pub fn new(outline: &Outline) -> Demand {
        let (mut demand, function) = (Demand::default(), outline.function);
        demand.region(outline, &function.body, &[], &mut FxHashMap::default());
        let mut changed: Vec<Value> = function.values.keys().collect();
        while let Some(value) = changed.pop() {
            for &(source, width) in &demand.passed_from[value] {
                let reading = match demand.floats[value] {
                    Shared::Only(element) if element.width() > width => Shared::Nothing,
                    reading => reading,
                };
                changed.extend(demand.floats[source].meet(reading).then_some(source));
            }
        }
        demand
    }

    /// If nothing looks at the lanes that a select's mask leaves out, the mask that will do in its place.
    pub fn fixed_mask(&self, result: Value) -> Option<Mask> {
        self.needless_selects[result].map(|lane| Mask::first(lane, i64::MAX))
    }

    pub fn has_one_use(&self, result: Value) -> bool {
        self.uses[result] == 1
    }

    pub fn sees_only_first(&self, result: Value, lane: Width) -> bool {
        self.seen_bytes[result] <= lane.bytes()
    }

    /// Whether the NaNs of a result of this type must have the one encoding.
    pub fn sees_nan_bits(&self, result: Value, element: Element) -> bool {
        self.floats[result] != Shared::Only(element)
    }

    /// Whether it matters that the subnormals of an `f32` result are flushed.
    pub fn sees_subnormals(&self, result: Value) -> bool {
        self.seen_subnormals.contains(result)
    }

    /// Goes backwards, so that all uses of a value come before its definition.
    fn region<'a>(
        &mut self,
        outline: &Outline,
        region: &'a Region,
        yields_to: &'a [Value],
        labels: &mut FxHashMap<Label, &'a [Value]>,
    ) {
        let targets = if let End::Exit(label, _) = region.end { labels[&label] } else { yields_to };
        self.pass(region.end.values(), targets);
        for inst in region.insts.iter().rev() {
            let mut yields_to = &inst.results[..];
            match inst.construct() {
                // A call takes only scalars.
                None => inst.op().into_iter().for_each(|op| self.op(outline, op, inst)),
                Some(Construct::If { .. }) => {}
                Some(Construct::Block { label, .. }) => _ = labels.insert(*label, yields_to),
                Some(Construct::Loop { label, carried, .. }) => {
                    labels.insert(*label, yields_to);
                    self.pass(&inst.operands, carried);
                    yields_to = carried;
                }
            }
            inst.regions().for_each(|region| self.region(outline, region, yields_to, labels));
        }
    }

    fn pass(&mut self, values: &[Value], targets: &[Value]) {
        for (&value, &target) in values.iter().zip(targets) {
            self.lanes[value] = Shared::Nothing;
            self.seen_bytes[value] = VECTOR_BYTES;
            self.uses[value] += 1;
            self.seen_subnormals.insert(value);
            self.passed_from[target].push((value, Width::B64));
        }
    }

    fn op(&mut self, outline: &Outline, op: Op, inst: &Inst) {
        let operands = &inst.operands;
        operands.iter().for_each(|&operand| self.uses[operand] += 1);
        let wanted = inst.results.first().map_or(Shared::Nothing, |&result| self.lanes[result]);
        let lane_wise = |width: Width| match wanted {
            Shared::Only((_, lane)) if lane < width => Shared::Nothing,
            _ => wanted,
        };
        // A mask that is made for wider lanes has no bits between them.
        let under = |mask: Value, lane: Width| match outline.definitions[mask].origin {
            Origin::Op(Op::MaskFirst(made_for), _) => (mask, lane.max(made_for)),
            _ => (mask, lane),
        };
        let lanes = match op {
            Op::Select(lane) => {
                let (mask, wider) = under(operands[0], lane);
                let is_needless = wanted == Shared::Only((mask, wider));
                self.needless_selects[inst.results[0]] = is_needless.then_some(wider);
                if !is_needless || wider > lane {
                    self.lanes[operands[2]].meet(lane_wise(lane));
                }
                self.lanes[operands[1]].meet(Shared::Only((mask, wider)));
                None
            }
            Op::Store(mode) if let Some(lane) = mode.masked_lane() => Some(Shared::Only(under(operands[2], lane))),
            Op::Reduce(_, _, element) => Some(Shared::Only(under(operands[1], element.width()))),
            _ if let Some(element) = op.lane_wise() => Some(lane_wise(element.width())),
            Op::Cast(from, to, ..) => CastPair::of(from, to).map(|pair| lane_wise(pair.lane)),
            _ => Some(Shared::Nothing),
        };
        if let Some(lanes) = lanes {
            operands.iter().for_each(|&operand| _ = self.lanes[operand].meet(lanes));
        }

        let in_lanes = |lane: Width| self.seen_bytes[inst.results[0]].next_multiple_of(lane.bytes());
        let seen_bytes = match op {
            Op::SplatFirst(lane) => lane.bytes(),
            Op::Store(mode) if mode.masked_lane().is_none() => mode.access().span,
            Op::Select(lane) => in_lanes(lane),
            _ if let Some(element) = op.lane_wise()
                && op.results() == [Type::Vector] =>
            {
                in_lanes(element.width())
            }
            _ => VECTOR_BYTES,
        };
        operands.iter().for_each(|&operand| self.seen_bytes[operand] = self.seen_bytes[operand].max(seen_bytes));

        let sees_subnormals = match op {
            Op::Select(Width::B32 | Width::B64) | Op::Unary(UnaryOp::Abs | UnaryOp::Neg, Element::F32) => {
                self.sees_subnormals(inst.results[0])
            }
            Op::Cast(Element::F32, to, Rounding::Even | Rounding::Away | Rounding::Trunc, _) => {
                !to.is_integer() && to != Element::F16
            }
            Op::Binary(BinaryOp::Add | BinaryOp::Sub, Element::F32) => {
                !operands.iter().any(|&operand| absorbs_subnormals(outline, operand))
            }
            Op::Unary(UnaryOp::Exp | UnaryOp::ExpFlushing, Element::F32) => false,
            _ => true,
        };
        self.seen_subnormals.extend(operands.iter().copied().filter(|_| sees_subnormals));

        let reading = match op {
            Op::Select(lane) | Op::SplatFirst(lane) => {
                return self.passed_from[inst.results[0]].extend(operands.iter().map(|&operand| (operand, lane)));
            }
            Op::Unary(UnaryOp::Abs | UnaryOp::Neg | UnaryOp::Flush, element) if element.is_float() => {
                self.passed_from[inst.results[0]].push((operands[0], element.width()));
                Shared::Only(element)
            }
            Op::Binary(
                BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div | BinaryOp::Min | BinaryOp::Max,
                element,
            )
            | Op::Unary(_, element)
            | Op::Fma(element)
            | Op::Round(element, _)
            | Op::Compare(_, element)
            | Op::Reduce(_, _, element)
            | Op::Cast(element, ..) => Shared::Only(element),
            _ => Shared::Nothing,
        };
        operands.iter().for_each(|&operand| _ = self.floats[operand].meet(reading));
    }
}
