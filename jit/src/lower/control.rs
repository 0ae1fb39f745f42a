//! Regions, `if`s, blocks and exits.

use vfjit_ir::{Construct, End, Inst, Kind, Region, Value};

use super::Lowering;
use crate::lir::{Block, Class, Likelihood, Node};
use crate::plan::Scalars;

impl<'a> Lowering<'a> {
    pub(super) fn insts(&mut self, insts: &'a [Inst]) {
        for inst in insts {
            match &inst.kind {
                Kind::Op(op, _) => self.op(*op, inst),
                Kind::Call(callee) => self.call_callee(*callee, inst),
                Kind::Construct(construct) => match &**construct {
                    Construct::If { then, otherwise } => self.if_(inst, then, otherwise),
                    Construct::Block { label, body } => self.merging(inst, |this, after| {
                        this.labels.insert(*label, after);
                        this.region(body, after);
                    }),
                    Construct::Loop { label, counter, .. } => self.loop_(*label, counter.as_deref()),
                },
            }
        }
    }

    /// Lowers a construct whose paths all end in a jump, and goes on with the results of those that reach its end.
    pub(super) fn merging(&mut self, inst: &Inst, paths: impl FnOnce(&mut Self, (Block, bool))) {
        let may_step =
            |inst: &Inst| matches!(inst.construct(), Some(Construct::Loop { .. })) || inst.callee().is_some();
        let mut takes_steps = may_step(inst);
        inst.regions().for_each(|region| region.for_each_inst(&mut |inner| takes_steps |= may_step(inner)));

        let after = self.lir.begin_block();
        paths(self, (after, takes_steps));
        let classes = inst.results.iter().flat_map(|&result| self.classes(result));
        let classes: Vec<Class> = classes.chain(takes_steps.then_some(Class::Scalar)).collect();
        let nodes = self.lir.end_block(after, classes);
        if let &[steps] = self.unflatten(&inst.results, &nodes) {
            self.steps = steps;
        }
    }

    pub(super) fn jump(&mut self, (target, takes_steps): (Block, bool), values: &[Value]) {
        let mut nodes = self.flatten(values);
        nodes.extend(takes_steps.then_some(self.steps));
        self.lir.jump(target, nodes);
    }

    /// Gives the nodes that `common` makes, or those that `rare` makes if the scalar is 0.
    pub(super) fn either(
        &mut self,
        scalar: Node,
        common: impl FnOnce(&mut Self) -> Vec<Node>,
        rare: impl FnOnce(&mut Self) -> Vec<Node>,
    ) -> Vec<Node> {
        match self.lir.constant(scalar) {
            Some(0) => return rare(self),
            Some(_) => return common(self),
            None => {}
        }
        let (after, is_zero) = (self.lir.begin_block(), self.lir.not(scalar));
        self.lir.begin_if(is_zero, Likelihood::Rare);
        let nodes = rare(self);
        let classes: Vec<Class> = nodes.iter().map(|&node| self.lir.class(node)).collect();
        self.lir.jump(after, nodes);
        self.lir.end_if();
        let nodes = common(self);
        self.lir.jump(after, nodes);
        self.lir.end_block(after, classes)
    }

    /// Gives what `change` makes of the nodes, or the nodes themselves if the scalar is 0.
    pub(super) fn unless_zero(
        &mut self,
        scalar: Node,
        nodes: Vec<Node>,
        change: impl FnOnce(&mut Self, &[Node]) -> Vec<Node>,
    ) -> Vec<Node> {
        self.either(scalar, |this| change(this, &nodes), |_| nodes.clone())
    }

    fn region(&mut self, region: &'a Region, yields_to: (Block, bool)) {
        self.insts(&region.insts);
        match &region.end {
            End::Yield(values) => self.jump(yields_to, values),
            End::Exit(label, values) => self.jump(self.labels[label], values),
        }
    }

    fn if_(&mut self, inst: &Inst, then: &'a Region, otherwise: &'a Region) {
        let condition = self.scalar(inst.operands[0]);
        match (&then.end, &otherwise.end) {
            // Where one branch leaves, the other needs no merge.
            (End::Exit(label, _), End::Yield(values)) | (End::Yield(values), End::Exit(label, _)) => {
                let (condition, leaving, staying) = match then.end {
                    End::Exit(..) => (condition, then, otherwise),
                    End::Yield(_) => (self.lir.not(condition), otherwise, then),
                };
                self.branch(condition, leaving, self.labels[label]);
                self.insts(&staying.insts);
                let results: Vec<_> = values.iter().map(|&value| self.value(value)).collect();
                self.define(&inst.results, results);
            }
            _ => self.merging(inst, |this, after| {
                this.branch(condition, then, after);
                this.region(otherwise, after);
            }),
        }
    }

    fn branch(&mut self, condition: Node, region: &'a Region, yields_to: (Block, bool)) {
        let steps = self.steps;
        self.lir.begin_if(condition, Likelihood::Common);
        self.region(region, yields_to);
        self.lir.end_if();
        self.steps = steps;
    }
}
