//! Optimises across calls: interprocedural constant propagation, and the removal of dead parameters and callees.

use std::collections::HashMap;
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap};

use super::Pool;
use crate::{Callee, Construct, End, Function, Inst, Kind, Position, Region, Value, ValueData};

/// For each callee that is called, the constant that all its calls pass for each parameter, where they agree on one.
type Agreed = SecondaryMap<Callee, Option<Vec<Option<ValueData>>>>;

impl Function {
    /// Folds into each callee the constants that all its calls pass, and drops the parameters that are not read and
    /// the callees that are not called. The function must be well formed.
    pub fn simplify_callees(&mut self) {
        let mut callees = std::mem::take(&mut self.callees);
        let mut agreed = Agreed::new();
        self.note_arguments(&mut agreed);
        // A callee comes before its callers, so constants flow backwards, and what is not read flows forwards.
        for (id, callee) in callees.iter_mut().rev() {
            if let Some(constants) = &agreed[id] {
                if constants.iter().any(Option::is_some) {
                    Arc::make_mut(callee).fold_arguments(constants);
                }
                callee.note_arguments(&mut agreed);
            }
        }
        let (mut kept, mut changes) = (PrimaryMap::new(), SecondaryMap::new());
        for (id, callee) in callees.into_iter().filter(|&(id, _)| agreed[id].is_some()) {
            let mut callee = Arc::unwrap_or_clone(callee);
            callee.update_calls(&changes);
            let is_read = callee.params_read();
            let mut keeps = is_read.iter();
            callee.params.retain(|_| keeps.next() == Some(&true));
            changes[id] = Some((kept.push(Arc::new(callee)), is_read));
        }
        self.update_calls(&changes);
        self.callees = kept;
    }

    /// Gives each place that calls a callee with no positions a copy of its own, all of which lies at that place. So
    /// faults and findings in a built-in call point at its use. The JIT compiles the copies once.
    pub fn place_callees(&mut self) {
        let is_unplaced = |callee: &Arc<Function>| callee.sole_position() == Some(None);
        let unplaced: SecondaryMap<Callee, bool> = self.callees.iter().map(|(id, it)| (id, is_unplaced(it))).collect();
        let (originals, callees, mut copies) = (self.callees.clone(), &mut self.callees, HashMap::new());
        let mut is_taken = SecondaryMap::<Callee, bool>::new();
        self.body.for_each_inst_mut(&mut |inst| {
            let (Kind::Call(callee), position) = (&mut inst.kind, inst.position) else { return };
            if unplaced[*callee] {
                *callee = *copies.entry((*callee, position)).or_insert_with(|| {
                    let copy = Arc::new(originals[*callee].placed_at(position));
                    match std::mem::replace(&mut is_taken[*callee], true) {
                        true => callees.push(copy),
                        false => {
                            callees[*callee] = copy;
                            *callee
                        }
                    }
                });
            }
        });
    }

    /// The position that all its instructions have, if they agree and no call lies among them.
    pub fn sole_position(&self) -> Option<Option<Position>> {
        let (first, mut agree) = (self.body.insts.first()?.position, true);
        self.body.for_each_inst(&mut |inst| {
            agree &= inst.position == first && inst.inlined.is_none() && inst.callee().is_none();
        });
        agree.then_some(first)
    }

    /// A copy with every instruction at one position.
    pub fn placed_at(&self, position: Option<Position>) -> Function {
        let mut copy = self.clone();
        copy.body.for_each_inst_mut(&mut |inst| inst.position = position);
        copy
    }

    fn note_arguments(&self, agreed: &mut Agreed) {
        let constant = |&value: &Value| Some(self.values[value]).filter(|data| !matches!(data, ValueData::Computed(_)));
        self.body.for_each_inst(&mut |inst| {
            let Some(callee) = inst.callee() else { return };
            let given = inst.operands.iter().map(constant);
            let earlier = agreed[callee].get_or_insert_with(|| given.clone().collect());
            earlier.iter_mut().zip(given).for_each(|(earlier, given)| *earlier = given.filter(|_| given == *earlier));
        });
    }

    fn fold_arguments(&mut self, constants: &[Option<ValueData>]) {
        let pool = Pool::of(std::mem::take(&mut self.values));
        let mut folder = Folder { pool, aliases: SecondaryMap::new(), depth: 0 };
        for (param, constant) in self.params.iter().zip(constants) {
            folder.aliases[param.value] = constant.map(|data| folder.pool.constant(data));
        }
        folder.region(&mut self.body);
        self.values = folder.pool.values;
        self.remove_dead_code();
    }

    /// `changes` has each callee's new number, and which of its parameters are left.
    fn update_calls(&mut self, changes: &SecondaryMap<Callee, Option<(Callee, Vec<bool>)>>) {
        let mut has_dropped = false;
        self.body.for_each_inst_mut(&mut |inst| {
            if let Kind::Call(callee) = &mut inst.kind {
                let (renumbered, is_left) = changes[*callee].as_ref().expect("a callee that is called is kept");
                let mut keeps = is_left.iter();
                inst.operands.retain(|_| keeps.next() == Some(&true));
                has_dropped |= inst.operands.len() < is_left.len();
                *callee = *renumbered;
            }
        });
        if has_dropped {
            self.remove_dead_code();
        }
    }
}

/// Folds the ops and the `if`s whose operands have become constants.
struct Folder {
    pool: Pool,
    aliases: SecondaryMap<Value, Option<Value>>,
    depth: usize,
}

impl Folder {
    fn region(&mut self, region: &mut Region) {
        let old = Region { insts: std::mem::take(&mut region.insts), end: region.end.clone() };
        region.end = self.append(old, &mut region.insts);
    }

    /// Gives the region's end, or that of a branch in it that is surely taken and exits.
    fn append(&mut self, mut region: Region, insts: &mut Vec<Inst>) -> End {
        self.depth += 1;
        let exit = crate::with_stack(self.depth, || region.insts.drain(..).find_map(|inst| self.inst(inst, insts)));
        self.depth -= 1;
        exit.unwrap_or_else(|| {
            self.resolve(region.end.values_mut());
            region.end
        })
    }

    fn inst(&mut self, mut inst: Inst, insts: &mut Vec<Inst>) -> Option<End> {
        self.resolve(&mut inst.operands);
        if let Some(folded) = inst.op().and_then(|op| self.pool.fold(op, &inst.operands)) {
            self.aliases[inst.results[0]] = Some(folded);
            return None;
        }
        if let Some(Construct::If { .. }) = inst.construct()
            && let Some(condition) = self.pool.scalar(inst.operands[0])
        {
            let taken = inst.regions().nth((condition == 0).into()).expect("an `if` has two regions").clone();
            let end = self.append(taken, insts);
            let End::Yield(values) = end else { return Some(end) };
            inst.results.iter().zip(values).for_each(|(&result, value)| self.aliases[result] = Some(value));
            return None;
        }
        inst.regions_mut().for_each(|region| self.region(region));
        insts.push(inst);
        None
    }

    fn resolve(&self, values: &mut [Value]) {
        values.iter_mut().for_each(|value| *value = self.aliases[*value].unwrap_or(*value));
    }
}
