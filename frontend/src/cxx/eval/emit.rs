//! The evaluator's use of the IR builder: ops that fold, source positions, and regions of control flow.

use smallvec::SmallVec;
use vfjit_ir::{Code, Element, Error, IntOp, Label, Mask, Op, Position, Register, Values, Variable};

use super::{Machine, Mode};
use crate::cxx::failure::{Failure, Result};
use crate::cxx::value::Val;
use crate::lex::Origin;
use crate::unit::Pos;

/// A branch, a block or the body of a loop. Code in it may use what was computed in it, until it closes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Region {
    pub depth: usize,
    serial: u32,
}

/// The open constructs of the IR, outermost first.
#[derive(Default)]
pub struct Regions {
    /// The serial number of each, and whether it is a loop.
    open: Vec<(u32, bool)>,
    count: u32,
}

impl Regions {
    fn push(&mut self, is_loop: bool) {
        self.count += 1;
        self.open.push((self.count, is_loop));
    }

    fn at(&self, depth: usize) -> Region {
        Region { depth, serial: depth.checked_sub(1).map_or(0, |index| self.open[index].0) }
    }

    pub fn current(&self) -> Region {
        self.at(self.open.len())
    }

    pub fn is_open(&self, region: Region) -> bool {
        region.depth <= self.open.len() && self.at(region.depth) == region
    }

    /// The outermost open loop that is deeper than `depth`.
    pub fn loop_inside(&self, depth: usize) -> Option<Region> {
        (depth..self.open.len()).find(|&index| self.open[index].1).map(|index| self.at(index + 1))
    }
}

impl Machine<'_, '_> {
    /// Places the IR that follows at a token, unless it is in the prelude.
    pub(in crate::cxx) fn mark(&mut self, at: Pos) {
        let token = self.sema.tokens()[at];
        if token.origin != Origin::BUILT_IN {
            self.site = at;
        }
        if self.callees.open.as_ref().is_some_and(|open| open.first_use == Some(at)) {
            return;
        }
        if let (Some(index), Mode::Emit) = (token.origin.file(), self.mode) {
            let kernel = self.callees.open.as_mut().map_or(&mut self.builder, |open| &mut open.caller.builder);
            let file =
                *self.files.entry(index).or_insert_with(|| kernel.file(self.sema.unit.sources.files[index].clone()));
            self.builder.at(Position { file, line: token.line, column: token.column });
        }
    }

    pub(super) fn ir(&mut self, value: Val) -> vfjit_ir::Value {
        match value {
            Val::Known(constant) => self.builder.scalar(constant),
            Val::Run(value) => value,
        }
    }

    pub(super) fn val(&self, value: vfjit_ir::Value) -> Val {
        self.builder.constant(value).map_or(Val::Run(value), Val::Known)
    }

    pub(super) fn get(&mut self, variable: Variable) -> Val {
        let value = self.builder.get(variable);
        self.val(value)
    }

    pub(super) fn set(&mut self, variable: Variable, value: Val) {
        let value = self.ir(value);
        self.builder.set(variable, value);
    }

    /// A variable of an open region that starts as 0.
    pub(super) fn flag_at(&mut self, depth: usize) -> Variable {
        let zero = self.builder.scalar(0);
        self.builder.variable_at(depth, zero)
    }

    /// Applies an op that has one result. It adds IR only if the result is not a constant.
    pub fn op(&mut self, op: Op, operands: &[Val]) -> Result<Val> {
        let result = self.fold_or_emit(op, operands)?;
        self.known.note(op, operands, result);
        if let Some(open) = &mut self.callees.open {
            open.captures.ranges.note_op(op, operands, result);
        }
        Ok(result)
    }

    fn fold_or_emit(&mut self, op: Op, operands: &[Val]) -> Result<Val> {
        let known = operands.iter().map(|operand| if let Val::Known(bits) = operand { Some(*bits) } else { None });
        let known: Option<SmallVec<[i64; 3]>> = known.collect();
        if let Some(result) = known.as_ref().and_then(|known| op.apply_to_scalars(known)) {
            return Ok(Val::Known(result));
        }
        if matches!((self.mode, op), (Mode::Constant(_), Op::Divide(_))) {
            return Err(self.fail_here(Code::Invalid, "this constant is divided by zero"));
        }
        Ok(self.inst(op, operands, [None; 2])?[0])
    }

    pub fn int(&mut self, op: IntOp, a: Val, b: Val) -> Result<Val> {
        self.op(Op::Int(op), &[a, b])
    }

    pub(super) fn inst(
        &mut self,
        op: Op,
        operands: &[Val],
        named: [Option<Register>; 2],
    ) -> Result<SmallVec<[Val; 2]>> {
        match self.mode {
            Mode::Constant(_) => Err(self.not_constant()),
            Mode::Dry => Ok(op.results().iter().map(|_| Val::Known(0)).collect()),
            Mode::Emit => {
                if op.uses_local() {
                    self.require_inlined()?;
                }
                let operands: Values = operands.iter().map(|&operand| self.ir(operand)).collect();
                Ok(self.builder.inst_naming(op, &operands, named).iter().map(|&result| self.val(result)).collect())
            }
        }
    }

    /// Adds an op for its effect.
    pub(super) fn effect(&mut self, op: Op, operands: &[Val]) -> Result<()> {
        self.inst(op, operands, [None; 2]).map(drop)
    }

    /// Notes the element type of the vectors that the current call gives a register.
    pub fn describe_results(&mut self, vectors: &[Val], element: Element) {
        if self.mode == Mode::Emit {
            self.builder.describe(element, |inst| inst.results.iter().any(|&it| vectors.contains(&Val::Run(it))));
        }
    }

    /// Notes the element type of the register that the current call has stored.
    pub fn describe_stores(&mut self, element: Element) {
        if self.mode == Mode::Emit {
            self.builder.describe(element, |inst| inst.op().and_then(Op::access).is_some_and(|access| access.writes));
        }
    }

    pub fn mask(&mut self, mask: Mask) -> Val {
        Val::Run(self.builder.mask(mask))
    }

    fn too_deep(&self, error: Error) -> Box<Failure> {
        self.fail_here(error.code, error.message)
    }

    pub fn begin_if(&mut self, condition: Val) -> Result<()> {
        if self.mode != Mode::Emit {
            return Err(self.not_constant());
        }
        let condition = self.ir(condition);
        self.builder.begin_if(condition).map_err(|error| self.too_deep(error))?;
        self.regions.push(false);
        Ok(())
    }

    pub fn begin_else(&mut self) {
        self.builder.begin_else();
        self.regions.open.pop();
        self.regions.push(false);
    }

    pub(super) fn begin_block(&mut self) -> Result<Label> {
        let label = self.builder.begin_block().map_err(|error| self.too_deep(error))?;
        self.regions.push(false);
        Ok(label)
    }

    pub(super) fn begin_loop(&mut self, name: &str, counter: Variable) -> Result<Label> {
        let label = self.builder.begin_loop(Some((name, counter))).map_err(|error| self.too_deep(error))?;
        self.regions.push(true);
        Ok(label)
    }

    pub(super) fn exit_unless(&mut self, condition: Val, label: Label) -> Result<()> {
        let condition = self.ir(condition);
        self.builder.exit_unless(condition, label).map_err(|error| self.too_deep(error))
    }

    pub fn end(&mut self) {
        self.builder.end();
        self.regions.open.pop();
    }

    /// Closes the innermost `if` by running its code always, if that is harmless. Says whether it was.
    pub(super) fn end_by_speculating(&mut self) -> bool {
        let is_harmless = self.builder.speculate();
        if is_harmless {
            self.regions.open.pop();
        }
        is_harmless
    }
}
