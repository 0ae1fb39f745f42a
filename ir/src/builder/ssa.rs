//! Turns variables into SSA values. A construct carries, or gives as results, just the variables that it sets.

use cranelift_entity::SecondaryMap;

use super::fold::Pool;
use super::{Draft, Shape, Source, Step, Variable};
use crate::{Construct, End, Inst, Kind, Label, Region, Value, Values};

pub(super) fn convert(steps: Vec<Step>, results: &[Variable], pool: &mut Pool) -> Region {
    Converter { pool, current: SecondaryMap::new(), aliases: SecondaryMap::new(), targets: Vec::new(), depth: 0 }
        .region(steps, results)
}

struct Converter<'a> {
    pool: &'a mut Pool,
    current: SecondaryMap<Variable, Option<Value>>,
    /// What a read of a variable, or an op that folded, turned out to be.
    aliases: SecondaryMap<Value, Option<Value>>,
    targets: Vec<Target>,
    depth: usize,
}

/// An open loop or block.
struct Target {
    label: Label,
    assigned: Vec<Variable>,
    is_left: bool,
}

impl Converter<'_> {
    fn region(&mut self, steps: Vec<Step>, yielded: &[Variable]) -> Region {
        let mut insts = Vec::new();
        let end = self.append(steps, &mut insts).unwrap_or_else(|| End::Yield(self.read(yielded)));
        Region { insts, end }
    }

    /// Converts steps up to the first exit, and gives that exit.
    fn append(&mut self, steps: Vec<Step>, insts: &mut Vec<Inst>) -> Option<End> {
        steps.into_iter().find_map(|step| {
            match step {
                Step::Op(inst) => insts.extend(self.op(inst)),
                Step::Get(variable, value) => self.aliases[value] = Some(self.read(&[variable])[0]),
                Step::Set(variable, value) => self.current[variable] = Some(self.resolve(value)),
                Step::Exit(label) => return Some(self.exit(label)),
                Step::Construct(draft) => {
                    self.depth += 1;
                    let end = crate::with_stack(self.depth, || self.construct(*draft, insts));
                    self.depth -= 1;
                    return end;
                }
            }
            None
        })
    }

    fn op(&mut self, mut inst: Inst) -> Option<Inst> {
        inst.operands.iter_mut().for_each(|operand| *operand = self.resolve(*operand));
        let Some(folded) = inst.op().and_then(|op| self.pool.fold(op, &inst.operands)) else { return Some(inst) };
        self.aliases[inst.results[0]] = Some(folded);
        None
    }

    fn exit(&mut self, label: Label) -> End {
        let index = self.targets.iter().rposition(|target| target.label == label).expect("the label is open");
        self.targets[index].is_left = true;
        End::Exit(label, self.read(&self.targets[index].assigned))
    }

    /// Gives the exit that ends the enclosing region, if the construct dissolved into it and holds one.
    fn construct(&mut self, draft: Draft, insts: &mut Vec<Inst>) -> Option<End> {
        let Draft { shape, source, mut steps, mut assigned } = draft;
        let (construct, operands) = match shape {
            Shape::If { condition, else_from } => {
                let else_steps = steps.split_off(else_from.unwrap_or(steps.len()));
                let condition = self.resolve(condition);
                if let Some(constant) = self.pool.scalar(condition) {
                    return self.append(if constant != 0 { steps } else { else_steps }, insts);
                }
                let before = self.read(&assigned);
                let then = self.region(steps, &assigned);
                self.write(&assigned, &before);
                let otherwise = self.region(else_steps, &assigned);
                (Construct::If { then, otherwise }, Values::from_slice(&[condition]))
            }
            Shape::Block(label) => return self.block(label, steps, assigned, source, insts),
            Shape::Loop(label, counter) => {
                assigned.sort_by_key(|&variable| counter.as_ref().is_none_or(|counter| counter.1 != variable));
                let initial = self.read(&assigned);
                let carried = self.redefine(&assigned);
                self.targets.push(Target { label, assigned: assigned.clone(), is_left: false });
                let body = self.region(steps, &assigned);
                self.targets.pop();
                (Construct::Loop { label, carried, counter: counter.map(|(name, _)| name), body }, initial)
            }
        };
        let results = self.redefine(&assigned);
        insts.push(source.inst(Kind::Construct(Box::new(construct)), operands, results));
        None
    }

    /// A block that nothing leaves early, such as most inlined calls, dissolves into the region around it.
    fn block(
        &mut self,
        label: Label,
        steps: Vec<Step>,
        assigned: Vec<Variable>,
        source: Source,
        insts: &mut Vec<Inst>,
    ) -> Option<End> {
        self.targets.push(Target { label, assigned, is_left: false });
        let first = insts.len();
        let exit = self.append(steps, insts);
        let Target { assigned, is_left, .. } = self.targets.pop().expect("the block's target is on top");
        let exit = exit.filter(|exit| !matches!(exit, End::Exit(target, _) if *target == label));
        if !is_left || !insts[first..].iter().flat_map(Inst::regions).any(|region| leaves(region, label)) {
            return exit;
        }
        let body = Region { insts: insts.split_off(first), end: exit.unwrap_or(End::Yield(self.read(&assigned))) };
        let kind = Kind::Construct(Box::new(Construct::Block { label, body }));
        insts.push(source.inst(kind, Values::new(), self.redefine(&assigned)));
        None
    }

    fn resolve(&self, value: Value) -> Value {
        self.aliases[value].unwrap_or(value)
    }

    fn read(&self, variables: &[Variable]) -> Values {
        variables.iter().map(|&variable| self.current[variable].expect("the variable is in scope")).collect()
    }

    fn write(&mut self, variables: &[Variable], values: &[Value]) {
        variables.iter().zip(values).for_each(|(&variable, &value)| self.current[variable] = Some(value));
    }

    /// Gives each variable a new value.
    fn redefine(&mut self, variables: &[Variable]) -> Values {
        let mut values = self.read(variables);
        values.iter_mut().for_each(|value| *value = self.pool.computed(self.pool.values[*value].ty()));
        self.write(variables, &values);
        values
    }
}

fn leaves(region: &Region, label: Label) -> bool {
    matches!(region.end, End::Exit(target, _) if target == label)
        || region.insts.iter().flat_map(Inst::regions).any(|inner| leaves(inner, label))
}
