//! How scalars change from round to round of a nest, as affine forms whose coefficients are known before it starts.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vfjit_ir::{DivideOp, Element, IntOp, Op, Value};

use super::outline::{Definition, Origin};
use super::{Conditions, LoopId, Outline};
use crate::lir::{Builder, Node};

/// Longer chains of arithmetic are not followed, which bounds the recursion.
const MAX_CHAIN: u32 = 48;
/// With these sizes, no sum over `MAX_NESTING` loops overflows 64 bits.
const ROUNDS_BITS: u32 = 18;
const STEP_BITS: u32 = 35;
const BASE_BITS: u32 = 58;

/// The scalars that have been lowered so far.
pub trait Scalars {
    /// The node of a constant, a parameter, or a value whose definition has been passed.
    fn scalar(&mut self, value: Value) -> Node;
    fn lir(&mut self) -> &mut Builder;
}

/// An op from scalars to a scalar that has primitives of its own. A zero divisor gives an unspecified result.
pub fn scalar_op(lir: &mut Builder, op: Op, operands: &[Node]) -> Option<Node> {
    Some(match (op, operands) {
        (Op::Int(op), &[a, b]) => lir.int(op, a, b),
        (Op::Divide(op), &[a, b]) => lir.divide(op, a, b),
        (Op::Wrap(element), &[value]) => lir.wrap(element, value),
        (Op::Choose, &[condition, a, b]) => lir.choose(condition, a, b),
        _ => return None,
    })
}

/// Computes, before a loop, values that are made in it.
struct Preview<'a> {
    outline: &'a Outline<'a>,
    root: LoopId,
    /// Whether what the loop carries counts as known, with the values that it starts with.
    is_first_round: bool,
    known: FxHashMap<Value, Option<Node>>,
}

impl Preview<'_> {
    fn value(&mut self, scalars: &mut impl Scalars, value: Value, fuel: u32) -> Option<Node> {
        if !self.outline.is_inside(value, self.root) {
            return Some(scalars.scalar(value));
        }
        if let Some(&known) = self.known.get(&value) {
            return known;
        }
        let fuel = fuel.checked_sub(1)?;
        let node = match self.outline.definitions[value].origin {
            Origin::Carried(id, index) if self.is_first_round => {
                Some(scalars.scalar(self.outline.loops[id].inst.operands[index]))
            }
            Origin::Op(op @ (Op::Int(_) | Op::Divide(_) | Op::Wrap(_) | Op::Choose), operands) => {
                let nodes: Option<SmallVec<[Node; 3]>> =
                    operands.iter().map(|&operand| self.value(scalars, operand, fuel)).collect();
                nodes.and_then(|nodes| scalar_op(scalars.lir(), op, &nodes))
            }
            _ => None,
        };
        self.known.insert(value, node);
        node
    }
}

/// What a value will be in the first round of an innermost loop that is about to start.
pub fn at_first_round(outline: &Outline, scalars: &mut impl Scalars, root: LoopId, value: Value) -> Option<Node> {
    Preview { outline, root, is_first_round: true, known: FxHashMap::default() }.value(scalars, value, 2 * MAX_CHAIN)
}

/// `base` plus, for each loop, its step times the number of rounds that it has finished.
#[derive(Clone)]
pub struct Affine {
    pub base: Node,
    pub steps: SmallVec<[(LoopId, Node); 2]>,
}

impl Affine {
    fn fixed(base: Node) -> Affine {
        Affine { base, steps: SmallVec::new() }
    }

    pub fn step(&self, id: LoopId) -> Option<Node> {
        self.steps.iter().find(|(of, _)| *of == id).map(|&(_, step)| step)
    }

    /// The steps and the base. If all are multiples of a number, so is the form in every round.
    pub fn terms(&self) -> impl Iterator<Item = Node> {
        self.steps.iter().map(|&(_, step)| step).chain([self.base])
    }

    pub fn scaled(mut self, lir: &mut Builder, factor: Node) -> Affine {
        self.base = lir.mul(self.base, factor);
        self.steps.iter_mut().for_each(|(_, step)| *step = lir.mul(*step, factor));
        self
    }

    /// The sum or the difference.
    pub fn combined(mut self, lir: &mut Builder, op: IntOp, other: &Affine) -> Affine {
        self.base = lir.int(op, self.base, other.base);
        for &(id, step) in &other.steps {
            match self.steps.iter_mut().find(|(of, _)| *of == id) {
                Some((_, own)) => *own = lir.int(op, *own, step),
                None => self.steps.push((id, lir.int(op, 0, step))),
            }
        }
        self.steps.retain(|(_, step)| lir.constant(*step) != Some(0));
        self
    }
}

/// In what sense a form stands for a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sense {
    /// They agree in this many low bits. Inner wraps to as many bits or more then need no condition.
    LowBits(u32),
    /// They are equal, or both 0 or less. That is all that matters of a lane count.
    Floored,
}

impl Sense {
    pub const EXACT: Sense = Sense::LowBits(64);
}

/// How a value comes from what a loop carried, besides the amount that is added.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Drift {
    Unchanged,
    Linear,
    Wrapped(Element),
    /// Something was added since the last wrap.
    PastWrap(Element),
    Floored,
}

/// A form that stands for its value only while it stays within bounds.
struct Assumption {
    form: Affine,
    min: i64,
    max: i64,
    /// The loop whose final, failing test also sees the value.
    tested_in: Option<LoopId>,
}

/// The forms of a nest's values. They hold if its [assumptions](Evolution::require_assumptions) do.
pub struct Evolution<'a, S> {
    pub scalars: &'a mut S,
    pub conditions: Conditions,
    outline: &'a Outline<'a>,
    invariants: Preview<'a>,
    forms: FxHashMap<(Value, Sense), Option<Affine>>,
    rounds: FxHashMap<LoopId, Option<Node>>,
    assumptions: Vec<Assumption>,
    fuel: u32,
}

impl<'a, S: Scalars> Evolution<'a, S> {
    pub fn new(outline: &'a Outline<'a>, scalars: &'a mut S, root: LoopId) -> Self {
        let invariants = Preview { outline, root, is_first_round: false, known: FxHashMap::default() };
        let (conditions, forms, rounds, assumptions) = Default::default();
        Evolution { scalars, conditions, outline, invariants, forms, rounds, assumptions, fuel: MAX_CHAIN }
    }

    /// Whether a form has been found for the value, whose assumptions are then part of the proof.
    pub fn has_form(&self, value: Value) -> bool {
        matches!(self.forms.get(&(value, Sense::EXACT)), Some(Some(_)))
    }

    /// The value, if it is the same throughout the nest.
    pub fn invariant(&mut self, value: Value) -> Option<Node> {
        self.invariants.value(self.scalars, value, MAX_CHAIN)
    }

    /// How many rounds a loop runs, if that is the same each time that it is entered.
    pub fn rounds(&mut self, id: LoopId) -> Option<Node> {
        if let Some(&known) = self.rounds.get(&id) {
            return known;
        }
        self.rounds.insert(id, None);
        let rounds = self.count_rounds(id)?;
        self.conditions.small(self.scalars.lir(), rounds, ROUNDS_BITS);
        self.rounds.insert(id, Some(rounds));
        Some(rounds)
    }

    pub fn form(&mut self, value: Value, sense: Sense) -> Option<Affine> {
        if let Some(node) = self.invariant(value) {
            return Some(Affine::fixed(node));
        }
        if let Some(known) = self.forms.get(&(value, sense)) {
            return known.clone();
        }
        let form = self.deeper(|this| this.derive(value, sense));
        self.forms.insert((value, sense), form.clone());
        form
    }

    /// What one round adds to a carried value, and how.
    pub fn advance(&mut self, id: LoopId, index: usize) -> Option<(Node, Drift)> {
        let looped = &self.outline.loops[id];
        let (step, drift) = self.distance(looped.carried[index], looped.test?.next[index])?;
        let lir = self.scalars.lir();
        match (drift, lir.constant(step)) {
            (Drift::PastWrap(_), _) => None,
            // Adding 0xFFFF to 16 bits counts down.
            (Drift::Wrapped(element), Some(_)) => {
                Some((lir.wrap(Element::integer(element.width(), true), step), drift))
            }
            _ => Some((step, drift)),
        }
    }

    /// The least and greatest that a form becomes. The rounds of all its loops must be known.
    pub fn range(&mut self, form: &Affine, tested_in: Option<LoopId>) -> (Node, Node) {
        let lir = self.scalars.lir();
        self.conditions.small(lir, form.base, BASE_BITS);
        let (mut least, mut greatest) = (form.base, form.base);
        for &(id, step) in &form.steps {
            self.conditions.small(lir, step, STEP_BITS);
            let rounds = self.rounds[&id].expect("the loop is counted");
            // The limits change nothing where the proof holds, and let the product's sign be known.
            let last = if id == self.invariants.root && tested_in != Some(id) {
                // With no round, any range is right, and a failed proof costs next to nothing.
                let most = lir.facts(rounds).max.clamp(1, 1 << ROUNDS_BITS) as u64;
                let last = lir.sub(rounds, 1);
                lir.and(last, most.next_power_of_two() as i64 - 1)
            } else {
                let last = lir.int(IntOp::SubFloor, rounds, i64::from(tested_in != Some(id)));
                lir.min(last, 1 << ROUNDS_BITS)
            };
            let reach = lir.mul(step, last);
            let (backward, forward) = (lir.min(reach, 0), lir.max(reach, 0));
            (least, greatest) = (lir.add(least, backward), lir.add(greatest, forward));
        }
        (least, greatest)
    }

    /// Adds the conditions under which every form so far is right.
    pub fn require_assumptions(&mut self) {
        for Assumption { form, min, max, tested_in } in std::mem::take(&mut self.assumptions) {
            let (least, greatest) = self.range(&form, tested_in);
            let lir = self.scalars.lir();
            let min = lir.scalar(min);
            self.conditions.at_most(lir, min, least);
            self.conditions.at_most(lir, greatest, max);
        }
    }

    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.fuel = self.fuel.checked_sub(1)?;
        let result = work(self);
        self.fuel += 1;
        result
    }

    fn count_rounds(&mut self, id: LoopId) -> Option<Node> {
        use IntOp::*;
        let Origin::Op(Op::Int(op), &[a, b]) = self.outline.definitions[self.outline.loops[id].test?.goes_on].origin
        else {
            return None;
        };
        let (a, b) = (self.form(a, Sense::EXACT)?, self.form(b, Sense::EXACT)?);
        let lir = self.scalars.lir();
        let gap = b.clone().combined(lir, Sub, &a);
        let &[(of, step)] = &gap.steps[..] else { return None };
        let (gap, closing) = match (op, lir.constant(step).filter(|_| of == id)?) {
            (LtSigned | LtUnsigned, step @ -0xFFFF_FFFF..0) => (gap.base, -step),
            (LeSigned | LeUnsigned, step @ -0xFFFF_FFFF..0) => (lir.add(gap.base, 1), -step),
            (Ne, step @ (-1 | 1)) => {
                let distance = lir.mul(gap.base, -step);
                self.conditions.not_negative(lir, distance);
                (distance, 1)
            }
            _ => return None,
        };
        let rounded_up = lir.add(gap, closing - 1);
        let rounded_up = lir.max(rounded_up, 0);
        let rounds = lir.divide(DivideOp::QuotientUnsigned, rounded_up, closing);
        // Small operands compare as their difference says.
        let max = 1 << 61;
        let min = if matches!(op, LtUnsigned | LeUnsigned) { 0 } else { -max };
        self.assumptions.extend([a, b].map(|form| Assumption { form, min, max, tested_in: Some(id) }));
        Some(rounds)
    }

    fn derive(&mut self, value: Value, sense: Sense) -> Option<Affine> {
        let definition = self.outline.definitions[value];
        match (definition.origin, sense) {
            (Origin::Carried(id, index), _) => {
                let (step, drift) = self.advance(id, index)?;
                let initial = self.outline.loops[id].inst.operands[index];
                let mut form = match (drift, sense) {
                    (Drift::Floored | Drift::Unchanged, Sense::Floored) => self.form(initial, sense)?,
                    (Drift::Floored, _) => return None,
                    _ => self.form(initial, Sense::EXACT)?,
                };
                form.steps.push((id, step));
                if let Drift::Wrapped(element) = drift {
                    self.assume_within(&form, element, definition);
                }
                Some(form)
            }
            (Origin::Result(id, index), _) => {
                let rounds = self.rounds(id)?;
                let mut form = self.form(self.outline.loops[id].test?.results[index], sense)?;
                if let Some(step) = form.step(id) {
                    let lir = self.scalars.lir();
                    let total = lir.mul(step, rounds);
                    form.base = lir.add(form.base, total);
                    form.steps.retain(|(of, _)| *of != id);
                }
                Some(form)
            }
            (Origin::Op(Op::Int(IntOp::SubFloor), &[a, b]), Sense::Floored) => {
                let taken = Affine::fixed(self.natural(b)?);
                let left = self.form(a, sense)?;
                self.conditions.small(self.scalars.lir(), left.base, BASE_BITS);
                Some(left.combined(self.scalars.lir(), IntOp::Sub, &taken))
            }
            (_, Sense::Floored) => self.form(value, Sense::EXACT),
            (Origin::Op(Op::Int(op @ (IntOp::Add | IntOp::Sub)), &[a, b]), _) => {
                let (a, b) = (self.form(a, sense)?, self.form(b, sense)?);
                Some(a.combined(self.scalars.lir(), op, &b))
            }
            (Origin::Op(Op::Int(IntOp::Mul), &[a, b]), _) => {
                let (varying, factor) = self.invariant(b).map(|b| (a, b)).or_else(|| Some((b, self.invariant(a)?)))?;
                Some(self.form(varying, sense)?.scaled(self.scalars.lir(), factor))
            }
            (Origin::Op(Op::Int(IntOp::Shl), &[a, count]), _) => {
                let count = self.invariant(count)?;
                let factor = self.scalars.lir().int(IntOp::Shl, 1, count);
                Some(self.form(a, sense)?.scaled(self.scalars.lir(), factor))
            }
            (Origin::Op(Op::Wrap(element), &[a]), Sense::LowBits(bits)) if bits <= element.width().bits() => {
                self.form(a, sense)
            }
            (Origin::Op(Op::Wrap(element), &[a]), _) => {
                let mut form = self.form(a, Sense::LowBits(element.width().bits()))?;
                let lir = self.scalars.lir();
                form.base = lir.wrap(element, form.base);
                for (_, step) in &mut form.steps {
                    // Any step with the same low bits would be right. A small one is likeliest to stay in range.
                    if lir.constant(*step).is_some() || lir.facts(*step).max > 1 << STEP_BITS {
                        *step = lir.wrap(Element::integer(element.width(), true), *step);
                    }
                }
                self.assume_within(&form, element, definition);
                Some(form)
            }
            _ => None,
        }
    }

    fn assume_within(&mut self, form: &Affine, element: Element, definition: Definition) {
        let min = if element.is_signed() { -1 << (element.width().bits() - 1) } else { 0 };
        let max = min + (1 << element.width().bits()) - 1;
        let tested_in = definition.home.filter(|_| definition.precedes_test);
        self.assumptions.push(Assumption { form: form.clone(), min, max, tested_in });
    }

    /// An invariant that is surely a small natural number.
    fn natural(&mut self, value: Value) -> Option<Node> {
        let node = self.invariant(value)?;
        let facts = self.scalars.lir().facts(node);
        (facts.min >= 0 && facts.max <= u32::MAX.into()).then_some(node)
    }

    /// The invariant amount that is added on the way from one value to another.
    fn distance(&mut self, from: Value, to: Value) -> Option<(Node, Drift)> {
        use Drift::*;
        if from == to {
            return Some((self.scalars.lir().scalar(0), Unchanged));
        }
        let (earlier, op, amount, change) = match self.outline.definitions[to].origin {
            Origin::Op(Op::Int(op @ (IntOp::Add | IntOp::Sub)), &[a, b]) if let Some(b) = self.invariant(b) => {
                (a, op, b, Linear)
            }
            Origin::Op(Op::Int(IntOp::Add), &[a, b]) => (b, IntOp::Add, self.invariant(a)?, Linear),
            Origin::Op(Op::Int(IntOp::SubFloor), &[a, b]) => (a, IntOp::Sub, self.natural(b)?, Floored),
            Origin::Op(Op::Wrap(element), &[a]) => (a, IntOp::Add, self.scalars.lir().scalar(0), Wrapped(element)),
            Origin::Result(id, index) if self.outline.is_inside(to, self.invariants.root) => {
                let inner = &self.outline.loops[id];
                let index =
                    inner.carried.iter().position(|&value| Some(value) == inner.test.map(|t| t.results[index]))?;
                let (step, change) = self.deeper(|this| this.advance(id, index))?;
                let rounds = self.rounds(id)?;
                let total = self.scalars.lir().mul(step, rounds);
                let (before, drift) = self.deeper(|this| this.distance(from, inner.inst.operands[index]))?;
                let drift = if drift == Unchanged { change } else { (change == drift).then_some(drift)? };
                return Some((self.scalars.lir().add(before, total), drift));
            }
            _ => return None,
        };
        let (before, drift) = self.deeper(|this| this.distance(from, earlier))?;
        let drift = match (drift, change) {
            (Unchanged, _) | (Linear, Linear | Wrapped(_)) | (Floored, Floored) => change,
            (Wrapped(element) | PastWrap(element), Linear) => PastWrap(element),
            (Wrapped(earlier) | PastWrap(earlier), Wrapped(later)) if earlier == later => change,
            _ => return None,
        };
        Some((self.scalars.lir().int(op, before, amount), drift))
    }
}
