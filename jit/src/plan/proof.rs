//! Builds the proof for a loop nest.

use rustc_hash::{FxHashMap, FxHashSet};
use vfjit_ir::{BLOCK_BYTES, Inst, IntOp, MaskOp, Op, Role, Type, Value, ValueData, Width};

use super::evolution::{Affine, Drift, Evolution, Sense};
use super::nest::{Countdown, FastLoop, Nest, Pace, Progress, Stream};
use super::outline::Origin;
use super::{Conditions, Coverage, Extent, LoopId, Outline, Scalars};
use crate::lir::Node;

/// Showing that accesses are apart takes a condition for each pair, so loops with more keep their order.
const MAX_REORDERED_ACCESSES: usize = 12;
/// A stream is shown to be apart from each other access of its loop. Beside more, its own cost is small.
const MAX_ACCESSES_BESIDE_STREAM: usize = 64;

/// An access whose address has a form.
struct Covered {
    op: Op,
    address: Affine,
    extent: Extent,
}

impl Nest {
    /// Builds the proof for the nest that is about to start, if it has one that its inner loops would not better.
    pub fn prove(outline: &Outline, scalars: &mut impl Scalars, root: LoopId, steps: Node, ends: Node) -> Option<Nest> {
        let mut prover = Prover { outline, evolution: Evolution::new(outline, scalars, root), ends };
        let needed = prover.steps(root)?;
        prover.evolution.conditions.at_most(prover.evolution.scalars.lir(), needed, steps);

        let (mut covered, mut fast_loops) = (FxHashSet::default(), FxHashMap::default());
        let (mut addresses, mut accesses) = (Vec::new(), Vec::new());
        // Inner loops go first, so that all accesses inside a loop are the last in the list.
        let mut firsts = FxHashMap::default();
        for id in outline.nest(root).rev() {
            let (mut conditions, own) = (Conditions::default(), accesses.len());
            let first = outline.loops[id].children.last().map_or(own, |child| firsts[child]);
            firsts.insert(id, first);
            for &inst in outline.loops[id].ops.iter().filter(|inst| inst.op().and_then(Op::access).is_some()) {
                let checks_itself = inst.op().is_some_and(|op| {
                    op.operands().contains(&Role::Indices) || matches!(op, Op::Append(_) | Op::Flush)
                });
                let access = if checks_itself { None } else { prover.cover(inst, &mut conditions) };
                if let Some(access) = &access {
                    covered.insert(std::ptr::from_ref(inst));
                    addresses.push((inst.operands[0], access.address.clone()));
                } else if id != root && !checks_itself {
                    return None;
                }
                accesses.push(access);
            }
            let mut plan = prover.fast_loop(id, &accesses[own..], &mut conditions)?;
            if let Some((stream, address)) = prover.stream(id, &accesses[first..]) {
                addresses.extend(address);
                plan.stream = Some(stream);
            }
            fast_loops.insert(id, plan);
            prover.require_if_entered(id, id == root, conditions)?;
        }
        for (value, address) in &addresses {
            for &(id, step) in &address.steps {
                fast_loops.get_mut(&id)?.addresses.push((*value, step));
            }
        }
        let starts = addresses.into_iter().map(|(value, address)| (value, address.base)).collect();
        let mut evolution = prover.evolution;
        evolution.require_assumptions();
        Some(Nest { margin: evolution.conditions.margin(evolution.scalars.lir()), starts, covered, fast_loops })
    }
}

struct Prover<'a, S> {
    outline: &'a Outline<'a>,
    evolution: Evolution<'a, S>,
    ends: Node,
}

impl<S: Scalars> Prover<'_, S> {
    /// The most steps that a loop takes, if it and all inside it are counted.
    fn steps(&mut self, id: LoopId) -> Option<Node> {
        let rounds = self.evolution.rounds(id)?;
        let mut per_round = self.evolution.scalars.lir().scalar(1);
        for &child in &self.outline.loops[id].children {
            let steps = self.steps(child)?;
            per_round = self.evolution.scalars.lir().add(per_round, steps);
            self.evolution.conditions.small(self.evolution.scalars.lir(), per_round, 40);
        }
        Some(self.evolution.scalars.lir().mul(rounds, per_round))
    }

    /// Kernels use a loop of no rounds as an `if`, and what it would have touched must not spoil the proof.
    fn require_if_entered(&mut self, id: LoopId, is_root: bool, conditions: Conditions) -> Option<()> {
        let rounds = self.evolution.rounds(id)?;
        let lir = self.evolution.scalars.lir();
        let mut margin = conditions.margin(lir);
        if !is_root {
            let negative_if_entered = lir.sub(0, rounds);
            margin = lir.and(margin, negative_if_entered);
        }
        self.evolution.conditions.not_negative(lir, margin);
        Some(())
    }

    /// Adds the conditions under which an access faults in no round.
    fn cover(&mut self, inst: &Inst, conditions: &mut Conditions) -> Option<Covered> {
        let op = inst.op()?;
        let access = op.access()?;
        let operand = |role| op.operands().iter().position(|&found| found == role).map(|at| inst.operands[at]);
        let address = self.evolution.form(inst.operands[0], Sense::EXACT)?;
        let stride = match operand(Role::Stride) {
            Some(stride) => Some(self.evolution.invariant(stride)?),
            None => None,
        };

        let mask = operand(Role::Mask).filter(|_| stride.is_some() || op.masked_lanes().is_some());
        let mut count = None;
        let coverage = match mask.map(|mask| (self.outline.function.values[mask], self.bounding_count(mask))) {
            Some((ValueData::Mask(mask), _)) => Coverage::Exactly(mask),
            Some((_, Some((lane, value)))) if let Some(form) = self.evolution.form(value, Sense::Floored) => {
                let (_, most) = self.evolution.range(&form, None);
                count = Some((lane, form));
                Coverage::First { lane, count: most }
            }
            // A count that jumps about may well keep the store short of the buffer's end, which would spoil the proof.
            Some((_, Some(_))) => return None,
            _ => Coverage::ANY,
        };

        let (first, last) = self.evolution.range(&address, None);
        let lir = self.evolution.scalars.lir();
        address.terms().for_each(|term| conditions.multiple_of(lir, term, access.align));
        let extent = Extent::of(lir, conditions, op, stride, coverage);
        let mut bytes = Extent { low: lir.add(first, extent.low), high: lir.add(last, extent.high) };

        // A buffer often ends with the last active lane. As the address climbs the count falls, so bound their sum.
        if let Some(((made_for, count), (lane, size))) = count.zip(op.masked_lanes())
            && count.steps.iter().any(|&(id, _)| address.step(id).is_some())
            && (made_for.bytes() * size).is_multiple_of(lane.bytes())
        {
            let size = lir.scalar((made_for.bytes() * size / lane.bytes()) as i64);
            let end = count.scaled(lir, size).combined(lir, IntOp::Add, &address);
            let (_, end) = self.evolution.range(&end, None);
            // Buffers are whole blocks, so a last lane that the count only half covers is inside one too.
            bytes.high = self.evolution.scalars.lir().min(bytes.high, end);
        }
        conditions.in_bounds(self.evolution.scalars.lir(), access, bytes, last, self.ends);
        Some(Covered { op, address, extent })
    }

    /// The lane width and the count, if the mask has no lanes active but the first so many.
    fn lane_count(&self, mask: Value) -> Option<(Width, Value)> {
        let Origin::Op(Op::MaskFirst(lane), &[count]) = self.outline.definitions[mask].origin else { return None };
        let whole = |value| self.outline.function.constant(value).is_some_and(|limit| limit >= lane.lanes() as i64);
        match self.outline.definitions[count].origin {
            Origin::Op(Op::Int(IntOp::Min), &[a, b]) if whole(b) => Some((lane, a)),
            Origin::Op(Op::Int(IntOp::Min), &[a, b]) if whole(a) => Some((lane, b)),
            _ => Some((lane, count)),
        }
    }

    /// The same for a mask that may have fewer lanes, such as that of a comparison under a count.
    fn bounding_count(&self, mut mask: Value) -> Option<(Width, Value)> {
        // The front end puts the governing mask last.
        while let Origin::Op(Op::MaskLogic(op @ (MaskOp::And | MaskOp::AndNot)), &[a, b]) =
            self.outline.definitions[mask].origin
        {
            mask = if op == MaskOp::And { b } else { a };
        }
        self.lane_count(mask)
    }

    fn fast_loop(&mut self, id: LoopId, accesses: &[Option<Covered>], conditions: &mut Conditions) -> Option<FastLoop> {
        let looped = &self.outline.loops[id];
        let rounds = self.evolution.rounds(id)?;
        let progress = (0..looped.carried.len()).map(|index| self.progress(id, index)).collect();
        let mut plan = FastLoop {
            rounds,
            addresses: Vec::new(),
            countdowns: Vec::new(),
            has_short_tail: true,
            stream: None,
            progress,
            may_reorder: false,
        };
        if !looped.children.is_empty() {
            return Some(plan);
        }

        let traits = self.evolution.scalars.lir().traits;
        for &mask in looped.ops.iter().flat_map(|inst| &inst.results) {
            let Some((lane, count)) = self.lane_count(mask) else { continue };
            let Some(form) = self.evolution.form(count, Sense::Floored) else { continue };
            let Some(step) = form.step(id) else { continue };
            self.evolution.range(&form, None);
            let (countdown, lir) = (Countdown { mask, lane, count, step }, self.evolution.scalars.lir());
            plan.countdowns.push(countdown);
            plan.has_short_tail &= traits.tuning.copies_freely && form.steps.len() == 1;
            if plan.has_short_tail {
                let full = countdown.full_rounds(lir, form.base);
                let most = lir.add(full, 1);
                conditions.at_most(lir, rounds, most);
            }
        }

        let covered: Option<Vec<&Covered>> = accesses.iter().map(Option::as_ref).collect();
        let reordered =
            covered.filter(|covered| traits.tuning.reorders_accesses && covered.len() <= MAX_REORDERED_ACCESSES);
        for (index, a) in reordered.iter().flatten().enumerate() {
            reordered.iter().flatten().take(index).for_each(|b| self.require_apart(a, b, conditions));
        }
        plan.may_reorder = reordered.is_some();
        Some(plan)
    }

    /// The loop's stream, if it has one that may be written straight through. A steady one's address has a form.
    ///
    /// `accesses` are those at any depth in the loop.
    fn stream(&mut self, id: LoopId, accesses: &[Option<Covered>]) -> Option<(Stream, Option<(Value, Affine)>)> {
        let (looped, (index, carried)) = (&self.outline.loops[id], self.private_stream(id)?);
        let (inst, others) = (&looped.body.insts[index], accesses.iter().flatten().count());
        let access = inst.op()?.access()?;
        // The append is to be the one op that may fault.
        let may_fault = |inst: &&Inst| {
            inst.op().is_some_and(|op| !op.is_pure() && op.access().is_none() && !op.is_inert())
                && !self.outline.function.stays_in_local(inst)
        };
        let mut ops = self.outline.nest(id).flat_map(|id| &self.outline.loops[id].ops);
        (others + 1 == accesses.len() && others <= MAX_ACCESSES_BESIDE_STREAM && !ops.any(may_fault)).then_some(())?;

        let mut touched = Vec::new();
        for other in accesses.iter().flatten() {
            let (first, last) = self.evolution.range(&other.address, None);
            let lir = self.evolution.scalars.lir();
            touched.push(Extent { low: lir.add(first, other.extent.low), high: lir.add(last, other.extent.high) });
        }
        let stream = |pace| Stream { inst: index, carried, pace };
        let Some(address) = self.evolution.form(inst.operands[0], Sense::EXACT) else {
            return looped.children.is_empty().then(|| (stream(Pace::Uneven(touched)), None));
        };

        let count = self.evolution.invariant(inst.operands[1])?;
        address.step(id)?;
        let (first, last) = self.evolution.range(&address, None);
        let lir = self.evolution.scalars.lir();
        let count = lir.clamp(count, 0, (access.span / access.align) as i64);
        let added = lir.mul(count, access.align as i64);
        let mut conditions = Conditions::default();
        let own = Extent { low: lir.and(first, -(BLOCK_BYTES as i64)), high: lir.add(last, added) };
        address.terms().for_each(|term| conditions.multiple_of(lir, term, access.align));
        conditions.in_bounds(lir, access, own, last, self.ends);
        for other in touched {
            let margin = own.gap_to(lir, other);
            conditions.not_negative(lir, margin);
        }
        Some((stream(Pace::Steady { added, margin: conditions.margin(lir) }), Some((inst.operands[0], address))))
    }

    /// The index of an append that every round makes, and those of the carried values that it holds its bytes in, if
    /// nothing else in the loop looks at them.
    fn private_stream(&self, id: LoopId) -> Option<(usize, [usize; 2])> {
        let (looped, test) = (&self.outline.loops[id], self.outline.loops[id].test?);
        let (index, inst) =
            looped.body.insts.iter().enumerate().find(|(_, inst)| matches!(inst.op(), Some(Op::Append(_))))?;
        let (before, after) = (&inst.operands[3..], &inst.results[..]);
        let [window, length] = [0, 1].map(|part| {
            (0..test.next.len()).find(|&at| (looped.carried[at], test.next[at]) == (before[part], after[part]))
        });
        let (state, mut uses) = ([before, after].concat(), 0);
        looped.body.for_each_use(&mut |value| uses += usize::from(state.contains(&value)));
        // Each is used once, by the append or the next round, and may also leave the loop.
        let exits = test.results.iter().filter(|value| state.contains(value)).count();
        (uses == state.len() + exits).then_some((index, [window?, length?]))
    }

    fn progress(&mut self, id: LoopId, index: usize) -> Option<Progress> {
        let value = self.outline.loops[id].carried[index];
        if self.outline.function.ty(value) != Type::Scalar {
            return None;
        }
        let (step, drift) = self.evolution.advance(id, index)?;
        match drift {
            // A wrap is ruled out only where the form was needed anyway. To ask for more could spoil the proof.
            Drift::Wrapped(_) if !self.evolution.has_form(value) => return None,
            // An inner loop of no rounds would leave a negative count as it is.
            Drift::Floored if !self.outline.loops[id].children.is_empty() => return None,
            Drift::Floored => {
                let form = self.evolution.form(value, Sense::Floored)?;
                self.evolution.range(&form, None);
            }
            _ => {}
        }
        Some(Progress { step, stops_at_zero: drift == Drift::Floored })
    }

    fn require_apart(&mut self, a: &Covered, b: &Covered, conditions: &mut Conditions) {
        if ![a, b].iter().any(|access| access.op.access().is_some_and(|access| access.writes)) {
            return;
        }
        let distance = a.address.clone().combined(self.evolution.scalars.lir(), IntOp::Sub, &b.address);
        let (least, greatest) = self.evolution.range(&distance, None);
        let lir = self.evolution.scalars.lir();
        let from_b = Extent { low: lir.add(least, a.extent.low), high: lir.add(greatest, a.extent.high) };
        let mut margin = from_b.gap_to(lir, b.extent);
        if Extent::twin(a.op).is_some() && Extent::twin(a.op) == Extent::twin(b.op) {
            let reversed = lir.sub(0, greatest);
            let coincide = lir.or(least, reversed);
            margin = lir.and(margin, coincide);
        }
        conditions.not_negative(lir, margin);
    }
}
