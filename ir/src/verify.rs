//! Checks the invariants that every engine relies on:
//!
//! - Every value, file, label and inlined call that is named exists.
//! - A computed value is defined once, and is used only between its definition and the end of that region.
//! - An op is allowed by its row, and has the operands and results that the row lists.
//! - A label is defined once, and an exit leaves only a construct that encloses it.
//! - A yield or an exit gives values of the types that its target takes.
//! - A loop with a counter carries a scalar first.
//! - Constructs nest at most [`MAX_NESTING`] deep.
//! - Local memory has at most [`LOCAL_BYTES`], and its data lie inside it.
//! - A callee takes and gives up to [`MAX_CALL_VALUES`] scalars, has no files or callees, and uses no local memory.
//! - A call is of an earlier callee, and fits it. Calls nest at most [`MAX_CALL_DEPTH`] deep.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashSet;

use crate::{
    Callee, Code, Construct, End, Error, Function, Inlined, Inst, Kind, LOCAL_BYTES, Label, Local, MAX_CALL_DEPTH,
    MAX_CALL_VALUES, MAX_NESTING, Param, ParamKind, Position, Region, Space, Type, Value, ValueData,
};

/// Checks that a function is well formed. An engine runs only a function that passes.
pub fn verify(function: &Function) -> Result<(), Error> {
    verify_locating(function).map_err(|flaw| {
        let place = flaw.position.filter(|position| function.files.is_valid(position.file));
        Error { place: place.map(|position| Box::new(function.place(position))), ..flaw.error }
    })
}

/// A broken invariant.
pub(crate) struct Flaw {
    pub error: Error,
    position: Option<Position>,
    /// How many instructions and region ends come before the guilty one, in the order of the text form.
    pub statement: usize,
}

pub(crate) fn verify_locating(kernel: &Function) -> Result<(), Flaw> {
    let (mut call_depths, mut statements) = (PrimaryMap::new(), 0);
    for function in kernel.with_callees() {
        let mut verifier = Verifier {
            kernel,
            function,
            call_depths: &call_depths,
            call_depth: 0,
            states: SecondaryMap::new(),
            labels: FxHashSet::default(),
            targets: Vec::new(),
            depth: 0,
            statements: 0,
            position: None,
        };
        verifier.function().map_err(|error| Flaw {
            error,
            position: verifier.position,
            statement: statements + verifier.statements.saturating_sub(1),
        })?;
        statements += verifier.statements;
        call_depths.push(verifier.call_depth);
    }
    Ok(())
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Undefined,
    Visible,
    OutOfScope,
}

struct Verifier<'a> {
    kernel: &'a Function,
    function: &'a Function,
    /// How deep the calls of each earlier callee nest, and those of this function so far.
    call_depths: &'a PrimaryMap<Callee, usize>,
    call_depth: usize,
    states: SecondaryMap<Value, State>,
    labels: FxHashSet<Label>,
    /// The enclosing loops and blocks, with their results.
    targets: Vec<(Label, &'a [Value])>,
    depth: usize,
    statements: usize,
    position: Option<Position>,
}

fn invalid<T>(message: String) -> Result<T, Error> {
    Err(Error::new(Code::Invalid, message))
}

pub(crate) fn verify_local_size(local: &Local) -> Result<(), Error> {
    if local.bytes > LOCAL_BYTES {
        return Err(Error::new(Code::Limit, format!("local memory is larger than {} MiB", LOCAL_BYTES >> 20)));
    }
    Ok(())
}

pub(crate) fn verify_local_data(local: &Local, offset: usize, data: &[u8]) -> Result<(), Error> {
    if !local.holds(offset, data.len()) {
        return invalid(format!("the data at {offset} reach past local memory, which ends at {}", local.bytes));
    }
    Ok(())
}

impl<'a> Verifier<'a> {
    fn function(&mut self) -> Result<(), Error> {
        let local = &self.function.local;
        verify_local_size(local)?;
        local.data.iter().try_for_each(|(offset, data)| verify_local_data(local, *offset, data))?;
        for param in &self.function.params {
            self.expect(format_args!("the parameter `{}`", param.name), &[param.value], [Type::Scalar])?;
            self.define(&[param.value])?;
            let is_in_gm = matches!(param.kind, ParamKind::Pointer { space: Space::Gm, .. });
            if param.layout.as_ref().is_some_and(|layout| !is_in_gm || !layout.is_well_formed()) {
                let rule = "must be in GM, take at most 1 MiB, and hold all its fields";
                return invalid(format!("the struct of `{}` {rule}", param.name));
            }
        }
        for (id, call) in &self.function.inlined.0 {
            self.source(call.site.position, call.outer, id)?;
        }
        if self.is_in_callee() { self.callee() } else { self.region(&self.function.body, &[]) }
    }

    fn is_in_callee(&self) -> bool {
        !std::ptr::eq(self.function, self.kernel)
    }

    fn callee(&mut self) -> Result<(), Error> {
        let Function { params, files, is_mixed, local, callees, body, .. } = self.function;
        if !files.is_empty() || *is_mixed || local.bytes > 0 || !callees.is_empty() {
            return invalid("only a kernel has files, local memory or callees, or is mixed".to_owned());
        }
        if params.iter().any(|param| *param != Param::of_callee(param.value)) {
            return invalid("the parameters of a callee are plain scalars".to_owned());
        }
        let results = body.end.values();
        if params.len().max(results.len()) > MAX_CALL_VALUES {
            let message = format!("a callee has more than {MAX_CALL_VALUES} parameters or results");
            return Err(Error::new(Code::Limit, message));
        }
        self.region(body, results)?;
        self.expect(format_args!("the `yield` of a callee"), results, scalars(results.len()))
    }

    /// Checks a position, and an inlined call that must come before `end`.
    fn source(&self, position: Option<Position>, inlined: Option<Inlined>, end: Inlined) -> Result<(), Error> {
        if let Some(position) = position.filter(|position| !self.kernel.files.is_valid(position.file)) {
            return invalid(format!("there is no file {}", position.file));
        }
        inlined.filter(|&call| call >= end).map_or(Ok(()), |call| invalid(format!("there is no earlier call {call}")))
    }

    fn call(&mut self, callee: Callee, inst: &Inst) -> Result<(), Error> {
        let Some(&depth) = self.call_depths.get(callee) else {
            return invalid(format!("there is no earlier callee {callee}"));
        };
        if depth == MAX_CALL_DEPTH {
            return Err(Error::new(Code::Limit, format!("calls nest more than {MAX_CALL_DEPTH} deep")));
        }
        self.call_depth = self.call_depth.max(depth + 1);
        let function = &self.kernel.callees[callee];
        self.expect(format_args!("`call {callee}`"), &inst.operands, scalars(function.params.len()))?;
        self.expect(format_args!("the result of `call {callee}`"), &inst.results, scalars(function.result_count()))
    }

    fn region(&mut self, region: &'a Region, yields_to: &[Value]) -> Result<(), Error> {
        let position = self.position;
        region.insts.iter().try_for_each(|inst| self.inst(inst))?;
        self.statements += 1;
        self.position = position;
        self.read(region.end.values())?;
        match &region.end {
            End::Yield(values) => self.expect(format_args!("`yield`"), values, self.types(yields_to))?,
            End::Exit(label, values) => match self.targets.iter().find(|target| target.0 == *label) {
                Some((_, results)) => self.expect(format_args!("`exit`"), values, self.types(results))?,
                None => return invalid(format!("`exit` is not inside {label}")),
            },
        }
        region.insts.iter().for_each(|inst| self.hide(&inst.results));
        Ok(())
    }

    fn inst(&mut self, inst: &'a Inst) -> Result<(), Error> {
        self.statements += 1;
        self.position = inst.position;
        self.source(inst.position, inst.inlined, self.function.inlined.0.next_key())?;
        self.read(&inst.operands)?;
        // Defined before the regions, which need their types, but not visible in them.
        self.define(&inst.results)?;
        match &inst.kind {
            Kind::Op(op, _) if !op.is_allowed() => invalid(format!("`{op}` is not an op")),
            Kind::Op(op, _) if op.uses_local() && self.is_in_callee() => invalid(format!("`{op}` is in a callee")),
            Kind::Op(op, _) => {
                self.expect(format_args!("`{op}`"), &inst.operands, op.operands().iter().map(|role| role.ty()))?;
                self.expect(format_args!("the result of `{op}`"), &inst.results, op.results().iter().copied())
            }
            &Kind::Call(callee) => self.call(callee, inst),
            Kind::Construct(_) if self.depth == MAX_NESTING => Err(Error::nests_too_deep()),
            Kind::Construct(construct) => {
                self.hide(&inst.results);
                self.depth += 1;
                crate::with_stack(self.depth, || self.construct(construct, inst))?;
                self.depth -= 1;
                inst.results.iter().for_each(|&result| self.states[result] = State::Visible);
                Ok(())
            }
        }
    }

    fn construct(&mut self, construct: &'a Construct, inst: &'a Inst) -> Result<(), Error> {
        match construct {
            Construct::If { then, otherwise } => {
                self.expect(format_args!("`if`"), &inst.operands, [Type::Scalar])?;
                self.region(then, &inst.results)?;
                self.region(otherwise, &inst.results)
            }
            Construct::Block { label, body } => {
                self.expect(format_args!("`block`"), &inst.operands, [])?;
                self.labelled(*label, body, &inst.results, &inst.results)
            }
            Construct::Loop { label, carried, counter, body } => {
                self.define(carried)?;
                self.expect(format_args!("`loop`"), &inst.operands, self.types(carried))?;
                if counter.is_some() && self.types(carried).next() != Some(Type::Scalar) {
                    return invalid("a loop with a counter must carry a scalar first".to_owned());
                }
                self.labelled(*label, body, &inst.results, carried)?;
                self.hide(carried);
                Ok(())
            }
        }
    }

    fn labelled(
        &mut self,
        label: Label,
        body: &'a Region,
        results: &'a [Value],
        yields_to: &[Value],
    ) -> Result<(), Error> {
        if !self.labels.insert(label) {
            return invalid(format!("{label} is defined twice"));
        }
        self.targets.push((label, results));
        self.region(body, yields_to)?;
        self.targets.pop();
        Ok(())
    }

    fn data(&self, value: Value) -> Result<ValueData, Error> {
        self.function.values.get(value).map_or_else(|| invalid(format!("there is no value {value}")), |&data| Ok(data))
    }

    fn define(&mut self, values: &[Value]) -> Result<(), Error> {
        for &value in values {
            if !matches!(self.data(value)?, ValueData::Computed(_)) || self.states[value] != State::Undefined {
                return invalid(format!("{value} is defined twice"));
            }
            self.states[value] = State::Visible;
        }
        Ok(())
    }

    fn hide(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.states[value] = State::OutOfScope);
    }

    fn read(&self, values: &[Value]) -> Result<(), Error> {
        for &value in values {
            if matches!(self.data(value)?, ValueData::Computed(_)) && self.states[value] != State::Visible {
                return invalid(format!("{value} is used where its definition is not in scope"));
            }
        }
        Ok(())
    }

    /// The types of values that are known to exist.
    fn types(&self, values: &[Value]) -> impl Iterator<Item = Type> + Clone {
        values.iter().map(|&value| self.function.ty(value))
    }

    fn expect(
        &self,
        user: std::fmt::Arguments<'_>,
        values: &[Value],
        types: impl IntoIterator<Item = Type, IntoIter: Clone>,
    ) -> Result<(), Error> {
        values.iter().try_for_each(|&value| self.data(value).map(drop))?;
        let types = types.into_iter();
        if self.types(values).eq(types.clone()) {
            return Ok(());
        }
        invalid(format!("{user} needs ({}), and has ({})", list(types), list(self.types(values))))
    }
}

fn scalars(count: usize) -> std::iter::RepeatN<Type> {
    std::iter::repeat_n(Type::Scalar, count)
}

fn list(types: impl Iterator<Item = Type>) -> String {
    types.map(|ty| ty.to_string()).collect::<Vec<_>>().join(", ")
}
