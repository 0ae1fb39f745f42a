//! Builds a function from ops and mutable variables. Callers never see a carried value or a construct's results.

mod callees;
mod fold;
mod pointees;
mod prune;
mod ssa;

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};

pub(crate) use self::fold::Pool;
use crate::{
    CallSite, Callee, Element, Error, File, Function, Inlined, InlinedCall, InlinedCalls, Inst, IntOp, Kind,
    LOCAL_BYTES, Label, Local, MAX_NESTING, Mask, Op, Param, ParamKind, Position, Register, SourceFile, Type, Value,
    ValueData, Values,
};

/// A mutable place that holds a value, and lives until the region that it belongs to ends.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Variable(u32);
entity_impl!(Variable, "var");

struct VariableData {
    ty: Type,
    /// The depth of the region that it belongs to.
    depth: usize,
    /// Its last value, with the depth and serial number of the region that set it.
    last: (Value, usize, u32),
}

/// One step of a function before its variables have become SSA values.
enum Step {
    /// An op or a call.
    Op(Inst),
    Get(Variable, Value),
    Set(Variable, Value),
    Exit(Label),
    Construct(Box<Draft>),
}

/// A construct before its variables have become SSA values.
struct Draft {
    shape: Shape,
    source: Source,
    steps: Vec<Step>,
    /// The variables from outside that it sets.
    assigned: Vec<Variable>,
}

/// Where an instruction comes from.
#[derive(Clone, Copy, Default)]
struct Source {
    position: Option<Position>,
    inlined: Option<Inlined>,
}

impl Source {
    fn inst(self, kind: Kind, operands: Values, results: Values) -> Inst {
        Inst { kind, operands, results, position: self.position, inlined: self.inlined, element: None }
    }
}

enum Shape {
    /// `steps[else_from..]` is the second branch.
    If {
        condition: Value,
        else_from: Option<usize>,
    },
    Block(Label),
    Loop(Label, Option<(String, Variable)>),
}

struct OpenRegion {
    draft: Draft,
    serial: u32,
    /// The depth of the innermost loop. What was set outside it may have changed in an earlier round.
    loop_depth: usize,
}

/// Builds a [`Function`]. Scalar constants fold as they are met, and [`finish`](Builder::finish) drops dead code.
///
/// Unbalanced constructs, and operands of the wrong number or type, are bugs in the caller and panic.
pub struct Builder {
    name: String,
    params: Vec<Param>,
    files: PrimaryMap<File, SourceFile>,
    pool: Pool,
    variables: PrimaryMap<Variable, VariableData>,
    local: Local,
    /// The function's own region, then each open construct.
    open: Vec<OpenRegion>,
    serials: u32,
    op_count: usize,
    source: Source,
    inlined: InlinedCalls,
    callees: PrimaryMap<Callee, Arc<Function>>,
}

impl Builder {
    /// Starts a function.
    pub fn new(name: impl Into<String>) -> Builder {
        let source = Source::default();
        let draft = Draft { shape: Shape::Block(Label::from_u32(0)), source, steps: vec![], assigned: vec![] };
        Builder {
            name: name.into(),
            params: Vec::new(),
            files: PrimaryMap::new(),
            pool: Pool::default(),
            variables: PrimaryMap::new(),
            local: Local::default(),
            open: vec![OpenRegion { draft, serial: 0, loop_depth: 0 }],
            serials: 0,
            op_count: 0,
            source,
            inlined: InlinedCalls::default(),
            callees: PrimaryMap::new(),
        }
    }

    /// Adds a file for positions to refer to.
    pub fn file(&mut self, file: SourceFile) -> File {
        self.files.push(file)
    }

    /// Sets the position of the ops and constructs that follow.
    pub fn at(&mut self, position: Position) {
        self.source.position = Some(position);
    }

    /// Says that what follows is the code of a function that is called at the current position, for faults to show.
    pub fn begin_inlined(&mut self, name: Arc<str>) {
        let Source { position, inlined: outer } = self.source;
        self.source.inlined = Some(self.inlined.0.push(InlinedCall { site: CallSite { name, position }, outer }));
    }

    /// Ends the innermost inlined call.
    pub fn end_inlined(&mut self) {
        self.source.inlined = self.inlined.0[self.source.inlined.expect("a call is open")].outer;
    }

    /// Adds a parameter, at any time. Its value is visible everywhere.
    pub fn param(&mut self, name: impl Into<String>, kind: ParamKind, default: Option<i64>) -> Value {
        let value = self.pool.computed(Type::Scalar);
        self.params.push(Param { name: name.into(), kind, default, layout: None, value });
        value
    }

    /// The same for a function that is to be a callee.
    pub fn callee_param(&mut self) -> Value {
        let value = self.pool.computed(Type::Scalar);
        self.params.push(Param::of_callee(value));
        value
    }

    /// Adds a function that this kernel and its later callees may call, at any time.
    pub fn callee(&mut self, function: Function) -> Callee {
        self.callees.push(Arc::new(function))
    }

    /// Adds a call of a callee that gives so many results, and gives them.
    pub fn call(&mut self, callee: Callee, arguments: &[Value], results: usize) -> Values {
        let results: Values = (0..results).map(|_| self.pool.computed(Type::Scalar)).collect();
        self.push(Step::Op(self.source.inst(Kind::Call(callee), Values::from_slice(arguments), results.clone())));
        results
    }

    /// Reserves local memory, at any time, and gives its offset, a multiple of 8. Gives `None` if there would then be
    /// more than [`LOCAL_BYTES`].
    pub fn local(&mut self, bytes: usize) -> Option<usize> {
        let offset = self.local.bytes.next_multiple_of(8);
        self.local.bytes = offset.checked_add(bytes).filter(|&end| end <= LOCAL_BYTES)?;
        Some(offset)
    }

    /// Makes reserved bytes of local memory start each run with this data, and not unset.
    pub fn local_data(&mut self, offset: usize, data: &[u8]) {
        assert!(self.local.holds(offset, data.len()), "the bytes are not reserved");
        self.local.add_data(offset, data);
    }

    /// A constant scalar.
    pub fn scalar(&mut self, constant: i64) -> Value {
        self.pool.constant(ValueData::Scalar(constant))
    }

    /// A constant mask.
    pub fn mask(&mut self, mask: Mask) -> Value {
        self.pool.constant(ValueData::Mask(mask))
    }

    /// What a variable of this type holds before it is set.
    pub fn unset(&mut self, ty: Type) -> Value {
        self.pool.constant(ValueData::Unset(ty))
    }

    /// What is known of a value.
    pub fn data(&self, value: Value) -> ValueData {
        self.pool.values[value]
    }

    /// The value, if it is a constant scalar.
    pub fn constant(&self, value: Value) -> Option<i64> {
        self.pool.scalar(value)
    }

    /// How many values there are so far, as a measure of the function's size.
    pub fn size(&self) -> usize {
        self.pool.values.len()
    }

    /// How many ops have been added that did not fold, as a measure of the work to compile them.
    pub fn op_count(&self) -> usize {
        self.op_count
    }

    /// Adds an op, and gives its results.
    pub fn inst(&mut self, op: Op, operands: &[Value]) -> Values {
        self.inst_naming(op, operands, [None; 2])
    }

    /// Adds a load or a store that names these source registers, and gives its results.
    pub fn inst_naming(&mut self, op: Op, operands: &[Value], registers: [Option<Register>; 2]) -> Values {
        let types = operands.iter().map(|&operand| self.data(operand).ty());
        assert!(op.is_allowed() && types.eq(op.operands().iter().map(|role| role.ty())), "wrong use of `{op}`");
        if let Some(folded) = self.pool.fold(op, operands) {
            return Values::from_slice(&[folded]);
        }
        self.op_count += 1;
        let results: Values = op.results().iter().map(|&ty| self.pool.computed(ty)).collect();
        self.push(Step::Op(self.source.inst(Kind::Op(op, registers), Values::from_slice(operands), results.clone())));
        results
    }

    /// Gives an [element type](Inst::element) to the ops that `pick` takes, among those that were added at the current
    /// position since the last one that has a type.
    pub fn describe(&mut self, element: Element, pick: impl Fn(&Inst) -> bool) {
        let position = self.source.position;
        let ops = self.innermost().draft.steps.iter_mut().rev().filter_map(|step| match step {
            Step::Op(inst) => Some(inst),
            _ => None,
        });
        let recent = ops.take_while(|inst| inst.position == position && inst.element.is_none());
        recent.filter(|inst| pick(inst)).for_each(|inst| inst.element = Some(element));
    }

    /// Adds an op that has one result, and gives it.
    pub fn op(&mut self, op: Op, operands: &[Value]) -> Value {
        assert_eq!(op.results().len(), 1, "`{op}` does not have one result");
        self.inst(op, operands)[0]
    }

    /// Adds an integer op, and gives its result.
    pub fn int(&mut self, op: IntOp, a: Value, b: Value) -> Value {
        self.op(Op::Int(op), &[a, b])
    }

    /// Makes a variable in the current region.
    pub fn variable(&mut self, initial: Value) -> Variable {
        self.variable_at(self.depth(), initial)
    }

    /// Makes, at any time, a variable that has held a constant or a parameter since the function began.
    pub fn function_variable(&mut self, initial: Value) -> Variable {
        self.variable_at(0, initial)
    }

    /// Makes, at any time, a variable of the open region at a [depth](Builder::depth), as if it had been made there
    /// just before the construct that is now open inside it. `initial` is a constant or a parameter.
    pub fn variable_at(&mut self, depth: usize, initial: Value) -> Variable {
        let (ty, region) = (self.data(initial).ty(), &mut self.open[depth]);
        let variable = self.variables.push(VariableData { ty, depth, last: (initial, depth, region.serial) });
        // An open construct joins these steps only when it ends, and so comes after this one.
        region.draft.steps.push(Step::Set(variable, initial));
        variable
    }

    /// How many constructs are open. The function's own region is at depth 0.
    pub fn depth(&self) -> usize {
        self.open.len() - 1
    }

    /// Reads a variable. The result is the very value that was set, if no control flow lies between.
    pub fn get(&mut self, variable: Variable) -> Value {
        let VariableData { ty, last: (value, depth, serial), .. } = self.variables[variable];
        let still_open = self.open.get(depth).is_some_and(|region| region.serial == serial);
        if still_open && depth >= self.innermost().loop_depth {
            return value;
        }
        let value = self.pool.computed(ty);
        self.push(Step::Get(variable, value));
        self.remember(variable, value);
        value
    }

    /// Writes a variable.
    pub fn set(&mut self, variable: Variable, value: Value) {
        assert_eq!(self.variables[variable].ty, self.data(value).ty(), "a variable keeps its type");
        self.push(Step::Set(variable, value));
        self.remember(variable, value);
        self.innermost().draft.assigned.push(variable);
    }

    /// Opens a region that runs if `condition` is not 0.
    pub fn begin_if(&mut self, condition: Value) -> Result<(), Error> {
        self.begin(Shape::If { condition, else_from: None })
    }

    /// Ends the first branch of the innermost `if`, and opens the second.
    pub fn begin_else(&mut self) {
        let serial = self.next_serial();
        let region = self.innermost();
        let Shape::If { else_from: else_from @ None, .. } = &mut region.draft.shape else { panic!("no `if` is open") };
        *else_from = Some(region.draft.steps.len());
        region.serial = serial;
    }

    /// Opens a region that runs once, and that [`exit`](Builder::exit) can leave.
    pub fn begin_block(&mut self) -> Result<Label, Error> {
        let label = Label::from_u32(self.next_serial());
        self.begin(Shape::Block(label)).map(|()| label)
    }

    /// Opens a region that repeats until [`exit`](Builder::exit) leaves it. A fault inside it reports `counter`.
    ///
    /// The JIT is fastest on a loop that starts with its test, and has no other exit.
    pub fn begin_loop(&mut self, counter: Option<(&str, Variable)>) -> Result<Label, Error> {
        let label = Label::from_u32(self.next_serial());
        self.begin(Shape::Loop(label, counter.map(|(name, variable)| (name.to_owned(), variable))))?;
        let depth = self.depth();
        let region = self.innermost();
        region.loop_depth = depth;
        region.draft.assigned.extend(counter.map(|(_, variable)| variable));
        Ok(label)
    }

    /// Leaves an open loop or block. What follows in the current region is dropped.
    pub fn exit(&mut self, label: Label) {
        self.push(Step::Exit(label));
    }

    /// Leaves an open loop or block if `condition` is 0.
    pub fn exit_unless(&mut self, condition: Value, label: Label) -> Result<(), Error> {
        self.begin_if(condition)?;
        self.begin_else();
        self.exit(label);
        self.end();
        Ok(())
    }

    /// Closes the innermost construct.
    pub fn end(&mut self) {
        assert!(self.depth() > 0, "no construct is open");
        let mut draft = self.open.pop().expect("a construct is open").draft;
        let depth = self.depth();
        draft.assigned.retain(|&variable| self.variables[variable].depth <= depth);
        draft.assigned.sort_unstable();
        draft.assigned.dedup();
        self.innermost().draft.assigned.extend(&draft.assigned);
        self.push(Step::Construct(Box::new(draft)));
    }

    /// Closes the innermost `if`, which has no second branch, by running its code whatever the condition. That is
    /// done only if the code has no effect and cannot fault. Says whether it was; its values then stay visible.
    pub fn speculate(&mut self) -> bool {
        let depth = self.depth();
        let is_harmless = self.open[depth].draft.steps.iter().all(|step| match step {
            Step::Op(inst) => match inst.op() {
                Some(Op::Divide(_)) => self.constant(inst.operands[1]).is_some_and(|divisor| divisor != 0),
                op => op.is_some_and(Op::is_pure),
            },
            Step::Get(..) => true,
            Step::Set(variable, _) => self.variables[*variable].depth >= depth,
            Step::Exit(_) | Step::Construct(_) => false,
        });
        if is_harmless {
            let Draft { shape, mut steps, .. } = self.open.pop().expect("a construct is open").draft;
            assert!(matches!(shape, Shape::If { else_from: None, .. }), "no `if` is open");
            self.innermost().draft.steps.append(&mut steps);
        }
        is_harmless
    }

    /// Adds the loop `for (name = 0; name < count; ++name)` around what `body` builds from the counter.
    pub fn repeat(
        &mut self,
        name: &str,
        count: Value,
        body: impl FnOnce(&mut Builder, Value) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (zero, one) = (self.scalar(0), self.scalar(1));
        let counter = self.variable(zero);
        let label = self.begin_loop(Some((name, counter)))?;
        let round = self.get(counter);
        let goes_on = self.int(IntOp::LtSigned, round, count);
        self.exit_unless(goes_on, label)?;
        body(self, round)?;
        let next = self.int(IntOp::Add, round, one);
        self.set(counter, next);
        self.end();
        Ok(())
    }

    /// The finished kernel. Its callees are [simplified](Function::simplify_callees), and so may get other numbers.
    pub fn finish(self) -> Function {
        self.finish_callee(&[])
    }

    /// The finished function, which gives these scalars.
    pub fn finish_callee(mut self, results: &[Value]) -> Function {
        assert_eq!(self.depth(), 0, "a construct is still open");
        let results: Vec<Variable> = results.iter().map(|&result| self.variable(result)).collect();
        let body = ssa::convert(std::mem::take(&mut self.open[0].draft.steps), &results, &mut self.pool);
        let Builder { name, params, files, local, pool: Pool { values, .. }, inlined, callees, .. } = self;
        let mut function = Function {
            name,
            params,
            files,
            is_mixed: false,
            messages: Vec::new(),
            local,
            values,
            body,
            inlined,
            callees,
        };
        function.remove_dead_code();
        if !function.callees.is_empty() {
            function.simplify_callees();
        }
        function
    }

    fn innermost(&mut self) -> &mut OpenRegion {
        self.open.last_mut().expect("the function's region is always open")
    }

    fn next_serial(&mut self) -> u32 {
        self.serials += 1;
        self.serials
    }

    fn push(&mut self, step: Step) {
        self.innermost().draft.steps.push(step);
    }

    fn remember(&mut self, variable: Variable, value: Value) {
        self.variables[variable].last = (value, self.depth(), self.innermost().serial);
    }

    fn begin(&mut self, shape: Shape) -> Result<(), Error> {
        if self.depth() == MAX_NESTING {
            return Err(Error::nests_too_deep());
        }
        let draft = Draft { shape, source: self.source, steps: Vec::new(), assigned: Vec::new() };
        let (serial, loop_depth) = (self.next_serial(), self.innermost().loop_depth);
        self.open.push(OpenRegion { draft, serial, loop_depth });
        Ok(())
    }
}
