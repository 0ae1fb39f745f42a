//! The evaluator's use of the IR builder: ops that fold, source positions, and regions of control flow.

use smallvec::SmallVec;
use vfjit_ir::{
    Code, Element, Error, IntOp, Label, Landmark, Mask, Op, Position, Register, Value, Values, Variable, Width,
};

use super::{Evaluator, Failure, Mode, Object, Result, Val};
use crate::lex::Origin;
use crate::unit::Pos;

/// Tracks which code is certain to run together.
#[derive(Default)]
pub struct Regions {
    /// Equal at two points only if the second runs exactly once each time that the first does.
    pub current: u32,
    count: u32,
    open: Vec<Open>,
    /// Inside a vector function, how many constructs were open when it began.
    vector_function: Option<usize>,
}

struct Open {
    label: Option<Label>,
    outer: u32,
    /// Whether an exit inside it also skips what follows it.
    is_escaped: bool,
}

impl Regions {
    /// Starts a new region, and gives the one before.
    pub fn isolate(&mut self) -> u32 {
        self.count += 1;
        std::mem::replace(&mut self.current, self.count)
    }

    /// How many constructs are open.
    pub fn depth(&self) -> usize {
        self.open.len()
    }
}

impl Evaluator<'_> {
    /// Places the IR that follows at a token, unless it is in the prelude.
    pub(super) fn mark(&mut self, at: Pos) {
        let token = self.tokens()[at];
        if token.origin != Origin::BUILT_IN {
            self.site = at;
        }
        if let Some(index) = token.origin.file() {
            let file =
                *self.files.entry(index).or_insert_with(|| self.builder.file(self.unit.sources.files[index].clone()));
            self.builder.at(Position { file, line: token.line, column: token.column });
        }
    }

    pub(super) fn ir(&mut self, value: Val) -> Value {
        match value {
            Val::Known(constant) => self.builder.scalar(constant),
            Val::Run(value) => value,
        }
    }

    pub(super) fn val(&self, value: Value) -> Val {
        self.builder.constant(value).map_or(Val::Run(value), Val::Known)
    }

    /// Applies an op that has one result. It adds IR only if the result is not a constant.
    pub fn op(&mut self, op: Op, operands: &[Val]) -> Result<Val> {
        let known = operands.iter().map(|operand| if let Val::Known(bits) = operand { Some(*bits) } else { None });
        let known: Option<SmallVec<[i64; 3]>> = known.collect();
        if let Some(result) = known.as_ref().and_then(|known| op.apply_to_scalars(known)) {
            return Ok(Val::Known(result));
        }
        if self.mode == Mode::Constant && known.is_some() && matches!(op, Op::Divide(_)) {
            return Err(self.fail_here(Code::Invalid, "this constant is divided by zero"));
        }
        Ok(self.access(op, operands, [None; 2])?[0])
    }

    pub fn int(&mut self, op: IntOp, a: Val, b: Val) -> Result<Val> {
        self.op(Op::Int(op), &[a, b])
    }

    /// The low bits of a scalar, extended as `element` says.
    pub fn wrap(&mut self, value: Val, element: Element) -> Result<Val> {
        let width = element.width();
        if width == Width::B64 {
            return Ok(value);
        }
        // `++i` wraps to `int` and then to the type of `i`. The JIT knows a counter by its single wrap.
        let value = self.wrapped.get(&value).filter(|earlier| earlier.1 >= width).map_or(value, |earlier| earlier.0);
        let result = self.op(Op::Wrap(Element::integer(width, element.is_signed())), &[value])?;
        if let Val::Run(_) = result {
            self.wrapped.insert(result, (value, width));
        }
        Ok(result)
    }

    /// Adds an op that names these registers, and gives its results.
    pub fn access(&mut self, op: Op, operands: &[Val], named: [Option<Object>; 2]) -> Result<SmallVec<[Val; 2]>> {
        match self.mode {
            Mode::Constant => Err(self.not_constant()),
            Mode::Unevaluated | Mode::Dead => Ok(op.results().iter().map(|_| Val::Known(0)).collect()),
            Mode::Emit => {
                let operands: Values = operands.iter().map(|&operand| self.ir(operand)).collect();
                let registers = named.map(|object| {
                    let next = Register::from_u32(self.registers.len() as u32);
                    Some(*self.registers.entry(object?).or_insert(next))
                });
                Ok(self.builder.inst_naming(op, &operands, registers).iter().map(|&result| self.val(result)).collect())
            }
        }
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

    /// Walks a vector function, and marks its ends. Those of the kernel itself need no mark.
    pub(super) fn vector_function<T>(&mut self, walk: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.mode != Mode::Emit || self.regions.vector_function.is_some() {
            return walk(self);
        }
        let mark = |this: &mut Self| {
            if !this.frame.is_outermost() {
                this.builder.inst(Op::Mark(Landmark::Boundary), &[]);
            }
        };
        mark(self);
        self.regions.vector_function = Some(self.regions.depth());
        let result = walk(self);
        self.regions.vector_function = None;
        mark(self);
        result
    }

    fn too_deep(&self, error: Error) -> Box<Failure> {
        self.fail(error.code, error.message)
    }

    pub fn begin_if(&mut self, condition: Val) -> Result<()> {
        let condition = self.ir(condition);
        self.builder.begin_if(condition).map_err(|error| self.too_deep(error))?;
        let outer = self.regions.isolate();
        self.regions.open.push(Open { label: None, outer, is_escaped: false });
        Ok(())
    }

    pub fn begin_else(&mut self) {
        self.builder.begin_else();
        self.regions.isolate();
    }

    pub(super) fn begin_block(&mut self) -> Result<Label> {
        let label = self.builder.begin_block().map_err(|error| self.too_deep(error))?;
        self.regions.open.push(Open { label: Some(label), outer: self.regions.current, is_escaped: false });
        Ok(label)
    }

    pub(super) fn begin_loop(&mut self, name: &str, counter: Variable) -> Result<Label> {
        let label = self.builder.begin_loop(Some((name, counter))).map_err(|error| self.too_deep(error))?;
        let outer = self.regions.isolate();
        self.regions.open.push(Open { label: Some(label), outer, is_escaped: false });
        Ok(label)
    }

    pub(super) fn exit(&mut self, label: Label) {
        let is_left = |depth: usize| self.regions.open[..depth].iter().any(|open| open.label == Some(label));
        if self.regions.vector_function.is_some_and(is_left) {
            self.builder.inst(Op::Mark(Landmark::Boundary), &[]);
        }
        self.builder.exit(label);
        let inside = self.regions.open.iter_mut().rev().take_while(|open| open.label != Some(label));
        inside.for_each(|open| open.is_escaped = true);
    }

    pub(super) fn exit_unless(&mut self, condition: Val, label: Label) -> Result<()> {
        let condition = self.ir(condition);
        self.builder.exit_unless(condition, label).map_err(|error| self.too_deep(error))
    }

    pub fn end(&mut self) {
        self.builder.end();
        self.leave_region();
    }

    /// Closes the innermost `if` by running its code always, if that is harmless. Says whether it was.
    pub(super) fn end_by_speculating(&mut self) -> bool {
        let is_harmless = self.builder.speculate();
        if is_harmless {
            self.leave_region();
        }
        is_harmless
    }

    fn leave_region(&mut self) {
        let open = self.regions.open.pop().expect("a construct is open");
        self.regions.current = open.outer;
        if open.is_escaped {
            self.regions.isolate();
        }
    }
}
