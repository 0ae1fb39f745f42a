//! Drops pure ops, carried values and results that nothing observes.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use crate::{Construct, End, Function, Inlined, InlinedCall, Inst, Kind, Label, Region, Value, Values};

impl Function {
    /// Drops the pure ops, carried values and results that nothing observes. The function must be well formed.
    pub fn remove_dead_code(&mut self) {
        let mut graph = Dependencies::default();
        graph.region(&self.body, &Values::new());
        let results = self.body.end.values().clone();
        graph.observed.extend(&results);
        let mut live = EntitySet::with_capacity(self.values.len());
        while let Some(value) = graph.observed.pop() {
            if live.insert(value) {
                graph.observed.extend(&graph.needs[value]);
            }
        }
        Sweep { live, results: graph.results }.region(&mut self.body, &results);
        if !self.inlined.0.is_empty() {
            self.remove_empty_inlined_calls();
        }
    }

    fn remove_empty_inlined_calls(&mut self) {
        let (old, mut used) = (std::mem::take(&mut self.inlined.0), EntitySet::<Inlined>::new());
        self.body.for_each_inst(&mut |inst| {
            let mut next = inst.inlined;
            while let Some(call) = next.filter(|&call| used.insert(call)) {
                next = old[call].outer;
            }
        });
        let mut renumbered = SecondaryMap::<Inlined, Option<Inlined>>::new();
        for (id, call) in old.into_iter().filter(|&(id, _)| used.contains(id)) {
            let outer = call.outer.and_then(|outer| renumbered[outer]);
            renumbered[id] = Some(self.inlined.0.push(InlinedCall { outer, ..call }));
        }
        self.body.for_each_inst_mut(&mut |inst| inst.inlined = inst.inlined.and_then(|call| renumbered[call]));
    }
}

#[derive(Default)]
struct Dependencies {
    /// The values that each value is made from.
    needs: SecondaryMap<Value, Values>,
    observed: Vec<Value>,
    /// The results of each loop and block.
    results: FxHashMap<Label, Values>,
}

impl Dependencies {
    fn region(&mut self, region: &Region, yields_to: &Values) {
        region.insts.iter().for_each(|inst| self.inst(inst));
        let targets = match &region.end {
            End::Yield(_) => yields_to,
            End::Exit(label, _) => &self.results[label],
        };
        targets.iter().zip(region.end.values()).for_each(|(&target, &value)| self.needs[target].push(value));
    }

    fn inst(&mut self, inst: &Inst) {
        match inst.construct() {
            None if inst.op().is_some_and(|op| op.is_pure()) => {
                inst.results.iter().for_each(|&result| self.needs[result] = inst.operands.clone());
            }
            None | Some(Construct::If { .. }) => {
                self.observed.extend(&inst.operands);
                inst.regions().for_each(|region| self.region(region, &inst.results));
            }
            Some(Construct::Block { label, body }) => {
                self.results.insert(*label, inst.results.clone());
                self.region(body, &inst.results);
            }
            Some(Construct::Loop { label, carried, counter, body }) => {
                self.results.insert(*label, inst.results.clone());
                self.observed.extend(counter.as_ref().map(|_| carried[0]));
                carried.iter().zip(&inst.operands).for_each(|(&value, &initial)| self.needs[value].push(initial));
                self.region(body, carried);
            }
        }
    }
}

struct Sweep {
    live: EntitySet<Value>,
    results: FxHashMap<Label, Values>,
}

impl Sweep {
    fn region(&self, region: &mut Region, yields_to: &Values) {
        region.insts.retain_mut(|inst| self.inst(inst));
        match &mut region.end {
            End::Yield(values) => self.keep_live(values, yields_to),
            End::Exit(label, values) => self.keep_live(values, &self.results[label]),
        }
    }

    /// Whether the instruction stays.
    fn inst(&self, inst: &mut Inst) -> bool {
        let construct = match &mut inst.kind {
            Kind::Op(op, _) => return !op.is_pure() || inst.results.iter().any(|&result| self.live.contains(result)),
            Kind::Call(_) => return true,
            Kind::Construct(construct) => &mut **construct,
        };
        match construct {
            Construct::If { then, otherwise } => {
                self.region(then, &inst.results);
                self.region(otherwise, &inst.results);
            }
            Construct::Block { body, .. } => self.region(body, &inst.results),
            Construct::Loop { carried, body, .. } => {
                self.region(body, carried);
                self.keep_live(&mut inst.operands, carried);
                carried.retain(|value| self.live.contains(*value));
            }
        }
        inst.results.retain(|value| self.live.contains(*value));
        true
    }

    /// Keeps the values whose targets are live.
    fn keep_live(&self, values: &mut Values, targets: &Values) {
        let mut targets = targets.iter();
        values.retain(|_| targets.next().is_some_and(|&target| self.live.contains(target)));
    }
}
