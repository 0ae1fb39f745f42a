//! Lays a verified function out for the interpreter: values become offsets in a frame, and regions become jumps.
//!
//! There is no recursion, so each callee has a fixed part of that one frame, with a link to the step that it returns to.

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap};

use super::{Results, frame};
use crate::{
    Access, CallSite, Callee, Construct, Element, End, Fault, FaultKind, Function, Inlined, InlinedCalls, Inst, IntOp,
    Kind, Label, Local, Op, Param, Position, Region, Register, Type, UNSET_BYTE, Value, ValueData, Values,
};

/// No two vectors or masks start within one stretch of so many bytes.
const REGISTER_PITCH: usize = Type::Mask.bytes();

/// Telling steps apart takes most of the time, so the ops that compute addresses have steps of their own.
#[derive(Debug)]
#[repr(u8)]
pub(super) enum Step {
    Add(Binary),
    Mul(Binary),
    Wrap {
        to: Element,
        from: usize,
        result: usize,
    },
    Int(IntOp, Binary),
    /// An op's results lie above its operands, so the frame splits into what it reads and what it writes.
    Op {
        op: Op,
        access: Option<Access>,
        operands: Box<[u32]>,
        results: usize,
    },
    /// Takes a step from the limit if it finishes a round, and then passes values on.
    Jump {
        finishes_round: bool,
        moves: Box<[Move]>,
        to: usize,
    },
    JumpIf {
        condition: usize,
        to: usize,
    },
    /// Sets a callee's link to the next step, and goes there. The jumps before and after it pass the values.
    Call {
        callee: Callee,
        link: usize,
        to: usize,
    },
    /// A link of 0 says that the callee runs by itself, and ends the run.
    Return {
        link: usize,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Binary {
    pub a: usize,
    pub b: usize,
    pub result: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Move {
    pub ty: Type,
    pub from: usize,
    pub to: usize,
}

/// What the source says of a step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Site {
    pub position: Option<Position>,
    pub registers: [Option<Register>; 2],
    pub element: Option<Element>,
    innermost_counter: Option<usize>,
    inlined: Option<Inlined>,
    /// The callee that it is in.
    callee: Option<Callee>,
}

/// Where a callee lies among the steps, and in the frame.
#[derive(Debug)]
pub(super) struct Linkage {
    function: Arc<Function>,
    pub entry: usize,
    link: usize,
    params: Vec<usize>,
    pub results: Vec<usize>,
}

#[derive(Debug)]
struct Counter {
    name: String,
    offset: usize,
    outer: Option<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct Program {
    pub(super) steps: Vec<Step>,
    pub sites: Vec<Site>,
    counters: Vec<Counter>,
    params: Vec<(Element, usize)>,
    /// The kernel's first step. Those of its callees come before it.
    pub(super) entry: usize,
    pub(super) callees: PrimaryMap<Callee, Linkage>,
    inlined: InlinedCalls,
    frame_bytes: usize,
    /// The constants of each function, and their offset. The rest of the frame is written before it is read, so the
    /// part of a callee that never runs is never touched.
    constants: Vec<(usize, Vec<u8>)>,
    pub local: Local,
    /// Where the constants that stand for unset variables lie.
    pub unset: Vec<(Type, usize)>,
    /// For each stretch of the frame in which a vector or a mask starts, how many others come before it.
    registers: Vec<u32>,
    register_count: u32,
}

impl Program {
    pub fn new(kernel: &Function) -> Program {
        let mut program =
            Program { local: kernel.local.clone(), inlined: kernel.inlined.clone(), ..Program::default() };
        for (id, function) in &kernel.callees {
            let entry = program.steps.len();
            let (mut layout, params) = Layout::of(function, Some(id), &mut program);
            let results = function.body.end.values().iter().map(|&result| layout.offsets[result]).collect();
            let link = layout.allocate(Type::Scalar);
            layout.push(Step::Return { link });
            program.callees.push(Linkage { function: function.clone(), entry, link, params, results });
        }
        program.entry = program.steps.len();
        let (_, params) = Layout::of(kernel, None, &mut program);
        program.params = kernel.params.iter().map(Param::element).zip(params).collect();
        program
    }

    /// The frame that a callee starts with when it runs by itself.
    pub fn callee_frame(&self, callee: Callee, arguments: &[i64]) -> Vec<u8> {
        let (params, mut frame) = (&self.callees[callee].params, self.new_frame());
        assert_eq!(arguments.len(), params.len(), "there is one argument for each parameter");
        params.iter().zip(arguments).for_each(|(&offset, &argument)| frame::set_scalar(&mut frame, offset, argument));
        frame
    }

    /// The frame that a run with these arguments starts with.
    pub fn start_frame(&self, arguments: &[i64]) -> Vec<u8> {
        assert_eq!(arguments.len(), self.params.len(), "there is one argument for each parameter");
        let mut frame = self.new_frame();
        for (&(element, offset), &argument) in self.params.iter().zip(arguments) {
            frame::set_scalar(&mut frame, offset, element.wrap(argument));
        }
        frame
    }

    fn new_frame(&self) -> Vec<u8> {
        let mut frame = vec![0; self.frame_bytes];
        self.constants.iter().for_each(|(offset, bytes)| frame[*offset..][..bytes.len()].copy_from_slice(bytes));
        frame
    }

    pub fn frame_words(&self) -> usize {
        self.frame_bytes / 8
    }

    /// How many vectors and masks the frame has.
    pub fn register_count(&self) -> usize {
        self.register_count as usize
    }

    /// The number among them of the one at an offset.
    #[inline(always)]
    pub fn register(&self, offset: usize) -> usize {
        self.registers[offset / REGISTER_PITCH] as usize
    }

    /// Each step's op, unless it is a jump or plain integer arithmetic.
    pub fn ops(&self) -> impl Iterator<Item = Option<Op>> {
        self.steps.iter().map(|step| if let &Step::Op { op, .. } = step { Some(op) } else { None })
    }

    #[cold]
    pub fn fault(&self, kind: FaultKind, step: usize, frame: &[u8]) -> Box<Fault> {
        let calls = self.calls(step, |callee| self.caller(callee, frame));
        Box::new(Fault { kind, position: self.sites[step].position, counters: self.round(step, frame), calls })
    }

    /// The step that last called a callee.
    pub fn caller(&self, callee: Callee, frame: &[u8]) -> Option<usize> {
        (frame::scalar(frame, self.callees[callee].link) as usize).checked_sub(1)
    }

    /// A step, and the calls that it runs inside of, innermost first.
    fn stack(&self, step: usize, caller: impl Fn(Callee) -> Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(step), move |&step| caller(self.sites[step].callee?))
    }

    /// The calls that lead to a step, innermost first.
    pub fn calls(&self, step: usize, caller: impl Fn(Callee) -> Option<usize>) -> Vec<CallSite> {
        let (mut calls, mut called) = (Vec::new(), None::<&Function>);
        for site in self.stack(step, caller).map(|step| &self.sites[step]) {
            calls.extend(called.and_then(|function| function.called_at(site.position)));
            called = site.callee.map(|callee| &*self.callees[callee].function);
            calls.extend(called.map_or(&self.inlined, |function| &function.inlined).chain(site.inlined).cloned());
        }
        calls
    }

    /// The counters of the loops around a step, outermost first.
    pub fn round(&self, step: usize, frame: &[u8]) -> Vec<(String, i64)> {
        let mut counters: Vec<_> = self.counters(step, frame).map(|(name, value)| (name.to_owned(), value)).collect();
        counters.reverse();
        counters
    }

    /// The same, innermost first.
    pub fn counters<'a>(&'a self, step: usize, frame: &'a [u8]) -> impl Iterator<Item = (&'a str, i64)> {
        let around = |step: usize| {
            std::iter::successors(self.sites[step].innermost_counter, |&index| self.counters[index].outer)
        };
        self.stack(step, |callee| self.caller(callee, frame))
            .flat_map(around)
            .map(|index| &self.counters[index])
            .map(|counter| (counter.name.as_str(), frame::scalar(frame, counter.offset)))
    }
}

struct Layout<'a> {
    function: &'a Function,
    program: &'a mut Program,
    offsets: SecondaryMap<Value, usize>,
    targets: Vec<Target<'a>>,
    depth: usize,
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
    /// Adds a function to a program, and gives the offsets of its parameters.
    fn of(function: &'a Function, callee: Option<Callee>, program: &'a mut Program) -> (Layout<'a>, Vec<usize>) {
        let (offsets, site) = (SecondaryMap::new(), Site { callee, ..Site::default() });
        let mut layout = Layout { function, program, offsets, targets: Vec::new(), depth: 0, site };
        let (start, mut constants) = (layout.program.frame_bytes, Vec::new());
        for (value, &data) in function.values.iter().filter(|(_, data)| !matches!(data, ValueData::Computed(_))) {
            let offset = layout.define(&[value]);
            constants.resize(layout.program.frame_bytes - start, UNSET_BYTE);
            let mut place = Results::new(&mut constants[offset - start..]);
            match data {
                ValueData::Scalar(scalar) => place.push_scalar(scalar),
                ValueData::Mask(mask) => place.push_mask(mask),
                ValueData::Unset(ty) => layout.program.unset.push((ty, offset)),
                ValueData::Computed(_) => {}
            }
        }
        layout.program.constants.push((start, constants));
        let params = function.params.iter().map(|param| layout.define(&[param.value])).collect();
        function.body.insts.iter().for_each(|inst| layout.inst(inst));
        (layout, params)
    }

    /// Gives the jump that the region yields with, which is yet to be landed.
    fn region(&mut self, region: &'a Region, yields_to: &[Value], is_round: bool) -> Option<usize> {
        region.insts.iter().for_each(|inst| self.inst(inst));
        let End::Exit(label, values) = &region.end else {
            return Some(self.jump(yields_to, region.end.values(), is_round));
        };
        let target = self.targets.iter().position(|target| target.label == *label).expect("it is verified");
        let jump = self.jump(self.targets[target].results, values, false);
        self.targets[target].exits.push(jump);
        None
    }

    fn inst(&mut self, inst: &'a Inst) {
        let outer = self.site;
        (self.site.position, self.site.inlined) = (inst.position, inst.inlined);
        let results = self.define(&inst.results);
        match &inst.kind {
            &Kind::Op(Op::Int(op), _) => {
                let [a, b] = [0, 1].map(|index| self.offsets[inst.operands[index]]);
                let binary = Binary { a, b, result: results };
                self.push(match op {
                    IntOp::Add => Step::Add(binary),
                    IntOp::Mul => Step::Mul(binary),
                    _ => Step::Int(op, binary),
                });
            }
            &Kind::Op(Op::Wrap(to), _) => {
                self.push(Step::Wrap { to, from: self.offsets[inst.operands[0]], result: results });
            }
            Kind::Op(op, registers) => {
                (self.site.registers, self.site.element) = (*registers, inst.element);
                let offset = |&operand: &Value| self.offsets[operand].try_into().expect("a frame is under 4 GiB");
                let operands = inst.operands.iter().map(offset).collect();
                self.push(Step::Op { op: *op, access: op.access(), operands, results });
            }
            &Kind::Call(callee) => self.call(callee, inst),
            Kind::Construct(construct) => {
                self.depth += 1;
                crate::with_stack(self.depth, || self.construct(construct, inst));
                self.depth -= 1;
            }
        }
        self.site = outer;
    }

    fn call(&mut self, callee: Callee, inst: &Inst) {
        let Linkage { entry, link, ref params, ref results, .. } = self.program.callees[callee];
        let (offset, ty) = (|&value: &Value| self.offsets[value], Type::Scalar);
        let arguments = inst.operands.iter().map(offset).zip(params).map(|(from, &to)| Move { ty, from, to }).collect();
        let results = results.iter().zip(inst.results.iter().map(offset)).map(|(&from, to)| Move { ty, from, to });
        let (results, first) = (results.collect(), self.program.steps.len());
        self.push(Step::Jump { finishes_round: false, moves: arguments, to: first + 1 });
        self.push(Step::Call { callee, link, to: entry });
        self.push(Step::Jump { finishes_round: false, moves: results, to: first + 3 });
    }

    fn construct(&mut self, construct: &'a Construct, inst: &'a Inst) {
        match construct {
            Construct::If { then, otherwise } => {
                // The second branch comes first, so that a loop's test is one jump while the loop goes on.
                let to_then = self.push(Step::JumpIf { condition: self.offsets[inst.operands[0]], to: 0 });
                let from_otherwise = self.region(otherwise, &inst.results, false);
                self.land_here([to_then]);
                let is_empty = then.insts.is_empty() && then.end == End::Yield(Values::new());
                let from_then = if is_empty { None } else { self.region(then, &inst.results, false) };
                self.land_here(from_otherwise.into_iter().chain(from_then));
            }
            Construct::Block { label, body } => self.labelled(*label, inst, |this| {
                let end = this.region(body, &inst.results, false);
                this.land_here(end);
            }),
            Construct::Loop { label, carried, counter, body } => self.labelled(*label, inst, |this| {
                let offset = this.define(carried);
                let entry = this.jump(carried, &inst.operands, false);
                if let Some(name) = counter {
                    let outer = this.site.innermost_counter.replace(this.program.counters.len());
                    this.program.counters.push(Counter { name: name.clone(), offset, outer });
                }
                let again = this.region(body, carried, true);
                this.land(again.into_iter().chain([entry]), entry + 1);
            }),
        }
    }

    fn labelled(&mut self, label: Label, inst: &'a Inst, body: impl FnOnce(&mut Self)) {
        self.targets.push(Target { label, results: &inst.results, exits: Vec::new() });
        body(self);
        let exits = self.targets.pop().expect("it was pushed").exits;
        self.land_here(exits);
    }

    /// A jump that passes all values at once to targets that lie side by side. A value that is itself a target is set
    /// aside first.
    fn jump(&mut self, targets: &[Value], values: &[Value], finishes_round: bool) -> usize {
        let ends = targets.first().zip(targets.last());
        let overwritten = ends.map_or(0..0, |(&first, &last)| self.offsets[first]..self.offsets[last] + 1);
        let (mut asides, mut moves) = (Vec::new(), Vec::new());
        for (&target, &value) in targets.iter().zip(values).filter(|(target, value)| target != value) {
            let (ty, mut from) = (self.function.ty(value), self.offsets[value]);
            if overwritten.contains(&from) {
                let to = self.allocate(ty);
                asides.push(Move { ty, from, to });
                from = to;
            }
            moves.push(Move { ty, from, to: self.offsets[target] });
        }
        self.push(Step::Jump { finishes_round, moves: [asides, moves].concat().into(), to: 0 })
    }

    /// Gives the values places side by side, and says where they start.
    fn define(&mut self, values: &[Value]) -> usize {
        let start = self.program.frame_bytes.next_multiple_of(16);
        self.program.frame_bytes = start;
        values.iter().for_each(|&value| self.offsets[value] = self.allocate(self.function.ty(value)));
        start
    }

    fn allocate(&mut self, ty: Type) -> usize {
        let offset = self.program.frame_bytes;
        self.program.frame_bytes += ty.bytes();
        if ty != Type::Scalar {
            self.program.registers.resize(offset / REGISTER_PITCH + 1, self.program.register_count);
            self.program.register_count += 1;
        }
        offset
    }

    fn push(&mut self, step: Step) -> usize {
        self.program.steps.push(step);
        self.program.sites.push(self.site);
        self.program.steps.len() - 1
    }

    /// Makes earlier jumps lead to the next step.
    fn land_here(&mut self, jumps: impl IntoIterator<Item = usize>) {
        self.land(jumps, self.program.steps.len());
    }

    fn land(&mut self, jumps: impl IntoIterator<Item = usize>, step: usize) {
        for jump in jumps {
            if let Step::Jump { to, .. } | Step::JumpIf { to, .. } = &mut self.program.steps[jump] {
                *to = step;
            }
        }
    }
}
