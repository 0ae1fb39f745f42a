//! Lays a verified function out for the interpreter: values become offsets in a frame, and regions become jumps.

use cranelift_entity::SecondaryMap;

use super::{Results, frame};
use crate::{
    Construct, Element, End, Fault, FaultKind, Function, Inst, IntOp, Kind, Label, Op, Position, Region, Type,
    UNSET_BYTE, Value, ValueData,
};

/// The most operands that an op takes.
const MAX_OPERANDS: usize = 6;

#[derive(Debug)]
#[repr(u8)]
pub(super) enum Step {
    /// Most steps are arithmetic on addresses and counters, so these two ops are told apart in advance.
    Int {
        op: IntOp,
        a: usize,
        b: usize,
        result: usize,
    },
    Wrap {
        to: Element,
        from: usize,
        result: usize,
    },
    /// An op's results lie above its operands, so the frame splits into what it reads and what it writes.
    Op {
        op: Op,
        operands: [u32; MAX_OPERANDS],
        results: usize,
    },
    CopyScalar {
        from: usize,
        to: usize,
    },
    Copy {
        from: usize,
        to: usize,
        bytes: usize,
    },
    Jump {
        to: usize,
    },
    JumpIf {
        condition: usize,
        to: usize,
    },
    /// Takes one step from the limit.
    FinishRound,
}

/// What a fault at a step reports.
#[derive(Clone, Copy, Debug, Default)]
struct Site {
    position: Option<Position>,
    innermost_counter: Option<usize>,
}

#[derive(Debug)]
struct Counter {
    name: String,
    offset: usize,
    outer: Option<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Program {
    pub steps: Vec<Step>,
    sites: Vec<Site>,
    counters: Vec<Counter>,
    params: Vec<(Element, usize)>,
    /// The frame, with its constants in place.
    frame: Vec<u8>,
}

impl Program {
    pub fn new(function: &Function) -> Program {
        let (program, offsets) = (Program::default(), SecondaryMap::new());
        let mut layout = Layout { function, program, offsets, targets: Vec::new(), site: Site::default() };
        for (value, &data) in function.values.iter().filter(|(_, data)| !matches!(data, ValueData::Computed(_))) {
            let offset = layout.define(&[value]);
            let mut place = Results::new(&mut layout.program.frame[offset..]);
            match data {
                ValueData::Scalar(scalar) => place.push_scalar(scalar),
                ValueData::Mask(mask) => place.push_mask(mask),
                ValueData::Unset(_) | ValueData::Computed(_) => {}
            }
        }
        let params = function.params.iter().map(|param| (param.element(), layout.define(&[param.value]))).collect();
        layout.region(&function.body, &[]);
        Program { params, ..layout.program }
    }

    /// The frame that a run with these arguments starts with.
    pub fn start_frame(&self, arguments: &[i64]) -> Vec<u8> {
        assert_eq!(arguments.len(), self.params.len(), "there is one argument for each parameter");
        let mut frame = self.frame.clone();
        for (&(element, offset), &argument) in self.params.iter().zip(arguments) {
            frame::set_scalar(&mut frame, offset, element.wrap(argument));
        }
        frame
    }

    #[cold]
    pub fn fault(&self, kind: FaultKind, step: usize, frame: &[u8]) -> Box<Fault> {
        let Site { position, innermost_counter } = self.sites[step];
        let mut counters: Vec<_> = std::iter::successors(innermost_counter, |&index| self.counters[index].outer)
            .map(|index| &self.counters[index])
            .map(|counter| (counter.name.clone(), frame::scalar(frame, counter.offset)))
            .collect();
        counters.reverse();
        Box::new(Fault { kind, position, counters })
    }
}

struct Layout<'a> {
    function: &'a Function,
    program: Program,
    offsets: SecondaryMap<Value, usize>,
    targets: Vec<Target<'a>>,
    site: Site,
}

/// An open loop or block.
struct Target<'a> {
    label: Label,
    results: &'a [Value],
    /// The jumps that leave it.
    exits: Vec<usize>,
}

impl<'a> Layout<'a> {
    fn region(&mut self, region: &'a Region, yields_to: &[Value]) {
        region.insts.iter().for_each(|inst| self.inst(inst));
        match &region.end {
            End::Yield(values) => self.assign(yields_to, values),
            End::Exit(label, values) => {
                let target = self.targets.iter().position(|target| target.label == *label).expect("it is verified");
                self.assign(self.targets[target].results, values);
                let jump = self.push(Step::Jump { to: 0 });
                self.targets[target].exits.push(jump);
            }
        }
    }

    fn inst(&mut self, inst: &'a Inst) {
        let outer = self.site;
        self.site.position = inst.position;
        let results = self.define(&inst.results);
        match &inst.kind {
            &Kind::Op(Op::Int(op), _) => {
                let [a, b] = [0, 1].map(|index| self.offsets[inst.operands[index]]);
                self.push(Step::Int { op, a, b, result: results });
            }
            &Kind::Op(Op::Wrap(to), _) => {
                self.push(Step::Wrap { to, from: self.offsets[inst.operands[0]], result: results });
            }
            Kind::Op(op, _) => {
                let mut operands = [0; MAX_OPERANDS];
                for (index, &operand) in inst.operands.iter().enumerate() {
                    operands[index] = self.offsets[operand].try_into().expect("a frame is under 4 GiB");
                }
                self.push(Step::Op { op: *op, operands, results });
            }
            Kind::Construct(construct) => self.construct(construct, inst),
        }
        self.site = outer;
    }

    fn construct(&mut self, construct: &'a Construct, inst: &'a Inst) {
        match construct {
            Construct::If { then, otherwise } => {
                // The second branch comes first, so that a loop's test is one jump while the loop goes on.
                let to_then = self.push(Step::JumpIf { condition: self.offsets[inst.operands[0]], to: 0 });
                self.region(otherwise, &inst.results);
                let to_end = self.push(Step::Jump { to: 0 });
                self.land(to_then);
                self.region(then, &inst.results);
                self.land(to_end);
            }
            Construct::Block { label, body } => self.labelled(*label, inst, |this| this.region(body, &inst.results)),
            Construct::Loop { label, carried, counter, body } => self.labelled(*label, inst, |this| {
                let offset = this.define(carried);
                this.assign(carried, &inst.operands);
                if let Some(name) = counter {
                    let outer = this.site.innermost_counter.replace(this.program.counters.len());
                    this.program.counters.push(Counter { name: name.clone(), offset, outer });
                }
                let start = this.program.steps.len();
                let End::Yield(values) = &body.end else { return this.region(body, carried) };
                body.insts.iter().for_each(|inst| this.inst(inst));
                this.push(Step::FinishRound);
                this.assign(carried, values);
                this.push(Step::Jump { to: start });
            }),
        }
    }

    fn labelled(&mut self, label: Label, inst: &'a Inst, body: impl FnOnce(&mut Self)) {
        self.targets.push(Target { label, results: &inst.results, exits: Vec::new() });
        body(self);
        self.targets.pop().expect("it was pushed").exits.into_iter().for_each(|jump| self.land(jump));
    }

    /// Copies all values at once to targets that lie side by side: one that is itself a target is set aside first.
    fn assign(&mut self, targets: &[Value], values: &[Value]) {
        let (Some(&first), Some(&last)) = (targets.first(), targets.last()) else { return };
        let overwritten = self.offsets[first]..=self.offsets[last];
        let mut copies = Vec::new();
        for (&target, &value) in targets.iter().zip(values).filter(|(target, value)| target != value) {
            let (ty, mut from) = (self.function.ty(value), self.offsets[value]);
            if overwritten.contains(&from) {
                let aside = self.allocate(ty);
                self.copy(ty, std::mem::replace(&mut from, aside), aside);
            }
            copies.push((ty, from, self.offsets[target]));
        }
        copies.into_iter().for_each(|(ty, from, to)| self.copy(ty, from, to));
    }

    fn copy(&mut self, ty: Type, from: usize, to: usize) {
        self.push(match ty {
            Type::Scalar => Step::CopyScalar { from, to },
            _ => Step::Copy { from, to, bytes: ty.bytes() },
        });
    }

    /// Gives the values places side by side, and says where they start.
    fn define(&mut self, values: &[Value]) -> usize {
        let frame = &mut self.program.frame;
        frame.resize(frame.len().next_multiple_of(16), UNSET_BYTE);
        let start = frame.len();
        values.iter().for_each(|&value| self.offsets[value] = self.allocate(self.function.ty(value)));
        start
    }

    fn allocate(&mut self, ty: Type) -> usize {
        let offset = self.program.frame.len();
        self.program.frame.resize(offset + ty.bytes(), UNSET_BYTE);
        offset
    }

    fn push(&mut self, step: Step) -> usize {
        self.program.steps.push(step);
        self.program.sites.push(self.site);
        self.program.steps.len() - 1
    }

    /// Makes an earlier jump lead to the next step.
    fn land(&mut self, jump: usize) {
        let here = self.program.steps.len();
        if let Step::Jump { to } | Step::JumpIf { to, .. } = &mut self.program.steps[jump] {
            *to = here;
        }
    }
}
