//! Calls. Each is inlined, or [left to the IR](super::callees), or run now if it is constant, or expanded by a row of the API's table.

use std::rc::Rc;
use std::sync::Arc;

use smallvec::SmallVec;
use vfjit_ir::{Code, Variable};

use super::branches::Exported;
use super::callees::VectorFunction;
use super::captures::{Given, Input};
use super::constants::Demand;
use super::local::Site;
use super::{Machine, Mode};
use crate::api::Domain;
use crate::cxx::failure::{Result, defer};
use crate::cxx::tree::{self, Body, Call, Callee, FunctionId, Jumps, Local};
use crate::cxx::value::{Pointer, Val, Value};
use crate::lex::Kind;
use crate::limits;
use crate::unit::{self, Pos};

/// The function that is being walked.
#[derive(Default)]
pub struct Frame {
    pub function: Option<FunctionId>,
    body: Option<Rc<Body>>,
    /// Where each parameter and variable is.
    pub locals: Vec<Pointer>,
    pub this: Option<Pointer>,
    /// The object whose member is being initialized.
    pub under_construction: Option<Pointer>,
    /// Where a result that is a class is made.
    pub target: Option<Pointer>,
    result: Outcome,
    /// The index of the target of its `return`.
    pub first_target: usize,
    /// How many constructs are open around it.
    depth: usize,
    pub calls: usize,
    domain: Option<Domain>,
    /// Whether what it calls is a vector function, as in `VF_CALL`.
    pub launches: bool,
    /// Whether its unknown variables are the caller's, as for a `__VEC_SCOPE__` that is a callee.
    captures: bool,
}

/// What the `return`s so far have given.
#[derive(Default)]
enum Outcome {
    #[default]
    None,
    /// No run-time condition has come before it.
    Certain(Value),
    /// Scalars meet in a variable. They may all be one constant.
    Merged(Variable, Option<i64>),
    /// Pointers stay apart, so that it is still known where each leads. Each has a flag that says if it was given.
    Several(Vec<(Variable, Exported)>),
}

impl Frame {
    /// The one that a callee of this function starts in.
    pub fn for_callee(&self) -> Frame {
        let (body, locals) = (self.body.clone(), vec![Pointer::Unknown; self.locals.len()]);
        Frame { body, locals, calls: self.calls, domain: self.domain, captures: true, ..Frame::default() }
    }

    /// A variable, and where it is made if it is the result.
    pub fn local(&self, index: usize) -> (Local, Option<Pointer>) {
        let body = self.body.as_ref().expect("only a body declares");
        (body.locals[index], self.target.filter(|_| body.named_result == Some(index)))
    }

    pub fn has_named_result(&self) -> bool {
        self.body.as_ref().is_some_and(|body| body.named_result.is_some())
    }
}

impl Machine<'_, '_> {
    /// Where a parameter or a variable is.
    pub(super) fn variable_address(&mut self, index: usize) -> Result<Pointer> {
        if self.frame.captures && self.frame.locals[index] == Pointer::Unknown {
            self.frame.locals[index] = self.capture_pointer(Input::Variable(index))?;
        }
        Ok(self.frame.locals.get(index).copied().unwrap_or(Pointer::Unknown))
    }

    pub(super) fn is_built_in(&self, function: FunctionId) -> bool {
        self.sema.unit[self.sema.functions[function].of.decl].is_built_in
    }

    pub(super) fn name_of(&mut self, function: FunctionId) -> Arc<str> {
        self.names.entry(function).or_insert_with(|| self.sema.show_function(function).into()).clone()
    }

    pub(super) fn evaluate_call(&mut self, call: &Call, at: Pos, target: Option<Pointer>) -> Result<Value> {
        let callee = match call.callee {
            Callee::Function(function) => Pointer::Function(function),
            Callee::Pointer(pointer) => self.pointer(pointer)?,
        };
        let mut values: SmallVec<[Value; 6]> = std::iter::repeat_n(Value::Void, call.arguments.len()).collect();
        for index in 0..values.len() {
            let index = if call.is_reversed { values.len() - 1 - index } else { index };
            values[index] = self.evaluate(call.arguments[index], None)?;
        }
        self.mark(at);
        self.call_pointer(callee, &values, target)
    }

    fn call_pointer(&mut self, callee: Pointer, values: &[Value], target: Option<Pointer>) -> Result<Value> {
        match (callee, target) {
            (Pointer::Function(function), Some(object)) if self.sema.is_named(function, Kind::Constructor) => {
                self.call(function, object, values, None)
            }
            (Pointer::Function(function), _) => {
                match values.split_first().filter(|_| self.sema.object_type(function).is_some()) {
                    Some((&object, rest)) => self
                        .pointer_of(object, crate::cxx::Ty::VOID)
                        .and_then(|object| self.call(function, object, rest, target)),
                    None => self.call(function, Pointer::Null, values, target),
                }
            }
            (Pointer::Either(index), _) => {
                let (condition, sides) = self.choices[index as usize];
                self.select(condition, |this, holds| {
                    this.nested(|this| this.call_pointer(sides[usize::from(!holds)], values, target))
                })
            }
            _ => Err(self.unsupported("a call through a pointer that is null, or known only at run time,")),
        }
    }

    /// Calls a function on an object, which is null unless it is a method.
    pub(super) fn call(
        &mut self,
        function: FunctionId,
        this: Pointer,
        arguments: &[Value],
        target: Option<Pointer>,
    ) -> Result<Value> {
        let (site, decl) = (self.site, self.sema.functions[function].of.decl);
        if self.mode == Mode::Emit {
            self.entered.insert(function);
        }
        if let Some(row) = self.sema.row_of(function) {
            return self.expand(row, function, arguments);
        }
        let is_constexpr = self.sema.unit.is_marked(decl, Kind::Constexpr);
        let is_implicitly_so = || {
            self.sema.tokens().kind(self.sema.unit[decl].start) == Kind::OpenBracket
                || matches!(self.sema.syntax(decl).body, unit::Body::Defaulted)
        };
        if matches!(self.mode, Mode::Constant(Demand::Optional | Demand::Tested))
            && !is_constexpr
            && !is_implicitly_so()
        {
            return Err(self.not_constant());
        }
        let numbers = arguments
            .iter()
            .map(|argument| if let Value::Scalar(Val::Known(bits)) = argument { Some(*bits) } else { None });
        let key = (is_constexpr && this == Pointer::Null && target.is_none())
            .then(|| numbers.collect::<Option<_>>())
            .flatten();
        let result = match key {
            Some(numbers) => self.call_on_numbers(function, numbers, arguments),
            None => self.enter(function, this, arguments, target),
        };
        let result = result.map_err(|failure| self.sema.lead_back(failure, site));
        let result = result.map_err(|failure| match self.is_built_in(function) || failure.at == site {
            true => failure,
            false => failure.within(|| {
                format!("in `{}`{}", self.sema.show_function(function), self.sema.whereabouts(", called at", site))
            }),
        })?;
        self.mark(site);
        Ok(result)
    }

    /// Calls a `constexpr` function on constants. It is run now if it can be, loops included, and only once.
    fn call_on_numbers(
        &mut self,
        function: FunctionId,
        numbers: SmallVec<[i64; 4]>,
        arguments: &[Value],
    ) -> Result<Value> {
        // A constant that is required may come from calls that are not `constexpr`, so it is kept apart.
        let is_required = self.mode == Mode::Constant(Demand::Required);
        let key = (function, numbers.iter().copied().chain([is_required.into()]).collect());
        if let Some(&result) = self.sema.objects.results.get(&key) {
            return Ok(result);
        }
        if self.mode == Mode::Emit {
            let site = self.site;
            let tried = self.analysed(|sema| {
                let mut machine = Machine::new(sema, Mode::Constant(Demand::Optional), "");
                machine.site = site;
                machine.call_on_numbers(function, numbers.clone(), arguments)
            });
            return defer(tried)?.or_else(|_| self.enter(function, Pointer::Null, arguments, None));
        }
        let result = self.enter(function, Pointer::Null, arguments, None)?;
        self.sema.objects.results.insert(key, result);
        Ok(result)
    }

    /// Whether the call is written with the name of a template parameter, as `VF_CALL` calls its target.
    fn calls_template_argument(&mut self) -> bool {
        let (Some(caller), name) = (self.frame.function, self.sema.tokens()[self.site].symbol) else { return false };
        self.sema.template_params(self.sema.functions[caller].of.decl).iter().any(|param| param.name == Some(name))
    }

    /// Walks the body of a function.
    pub(super) fn enter(
        &mut self,
        function: FunctionId,
        this: Pointer,
        arguments: &[Value],
        target: Option<Pointer>,
    ) -> Result<Value> {
        if self.frame.calls == limits::CALL_DEPTH {
            let failure = self.fail_here(Code::Limit, format!("calls nest more than {} deep", limits::CALL_DEPTH));
            return Err(failure.within(|| "a recursion is inlined, so it must end on constants".to_owned()));
        }
        let (body, defined) = self.analysed(|sema| Ok((sema.body(function)?, sema.definition(function)?)))?;
        let (domain, decl) =
            (Domain::of(self.sema.qualifiers_of([function, defined])), self.sema.functions[function].of.decl);
        if matches!(self.frame.domain, Some(Domain::Vector | Domain::Callee))
            && domain == Domain::Core
            && !self.sema.unit.is_marked(decl, Kind::Constexpr)
            && !self.calls_template_argument()
            // The vendor's own libraries do, and its compiler takes them.
            && ![self.site, self.sema.unit[decl].at].iter().all(|&at| self.sema.unit.is_in_cann(at))
        {
            let name = self.sema.show_function(function);
            return Err(self
                .fail_here(Code::Invalid, format!("`{name}` is `__aicore__`, so a vector function cannot call it"))
                .hard());
        }
        let walk = |machine: &mut Self, this: Pointer, arguments: &[Value]| {
            let frame = Frame {
                function: Some(function),
                body: Some(body.clone()),
                locals: vec![Pointer::Unset; body.locals.len()],
                this: Some(this),
                target,
                first_target: machine.targets.len(),
                depth: machine.builder.depth(),
                calls: machine.frame.calls + 1,
                domain: Some(domain),
                ..Frame::default()
            };
            let outer = std::mem::replace(&mut machine.frame, frame);
            machine.walk_body(&body, arguments)?;
            let frame = std::mem::replace(&mut machine.frame, outer);
            target.into_iter().try_for_each(|result| machine.refuse_inner_pointers(result, body.returns))?;
            machine.result_of(frame.result, &body)
        };
        let is_users = self.mode == Mode::Emit && self.frame.calls > 0 && !self.is_built_in(function);
        let is_edge = self.frame.launches || domain == Domain::Vector && !self.is_in_vector_function();
        let call_or_inline = |machine: &mut Self| {
            if !is_users {
                return walk(machine, this, arguments);
            }
            if is_edge && body.returns.is_like(crate::cxx::Ty::VOID) {
                let (function, given) =
                    (VectorFunction { function, scope: None }, Given { this, arguments: arguments.into() });
                if machine
                    .try_call(function, given, |machine, this, arguments| walk(machine, this, arguments).map(drop))?
                {
                    return Ok(Value::Void);
                }
            }
            let name = machine.name_of(function);
            machine.builder.begin_inlined(name);
            walk(machine, this, arguments).inspect(|_| machine.builder.end_inlined())
        };
        if domain == Domain::Vector { self.vector_function(call_or_inline) } else { call_or_inline(self) }
    }

    fn walk_body(&mut self, body: &Body, arguments: &[Value]) -> Result<()> {
        let height = self.lives.height();
        for (index, (&Local { ty, at }, &argument)) in body.locals[..body.params].iter().zip(arguments).enumerate() {
            self.frame.locals[index] = match argument {
                _ if self.sema.types.leaf(ty).is_some() => {
                    self.full(|this| this.make(Site { at, ty }, true, |this, place| this.store(place, argument)))?
                }
                Value::Pointer(pointer) => pointer,
                _ => Pointer::Unset,
            };
        }
        if let Some(initializer) = body.initializer {
            self.full(|this| this.evaluate(initializer, this.frame.this))?;
        }
        let is_used = body.statement.jumps.has(Jumps::RETURN);
        self.with_target(Jumps::RETURN, is_used, |this| {
            this.noting(body.statement.at, |this| this.execute(&body.statement))
        })?;
        self.close_scope(height);
        Ok(())
    }

    /// A compiler may copy a result whose copy is trivial. Where a pointer into it then leads is up to the ABI.
    fn refuse_inner_pointers(&mut self, result: Pointer, ty: crate::cxx::Ty) -> Result<()> {
        let (Pointer::Object { object, offset, .. }, Mode::Emit) = (result, self.mode) else { return Ok(()) };
        let bytes = offset as usize..offset as usize + self.size_of(ty)?;
        if self.sema.objects.points_into_itself(object, bytes)
            && self.analysed(|sema| sema.is_trivially_copyable(ty))?
        {
            return Err(self.unsupported("returning an object that points into itself, and that is copied trivially,"));
        }
        Ok(())
    }

    /// Takes what a `return` gives.
    pub(super) fn arrive(&mut self, value: Value) -> Result<()> {
        let (depth, outcome) = (self.frame.depth, std::mem::take(&mut self.frame.result));
        let returns = self.frame.body.as_ref().expect("only a body returns").returns;
        let leaf = self.sema.types.leaf(returns).filter(|_| !self.sema.types.holds_pointer(returns));
        self.frame.result = match (leaf, outcome) {
            _ if self.targets[self.frame.first_target].label.is_none() => Outcome::Certain(value),
            (Some(ty), outcome) => {
                let bits = self.bits_of(value, ty)?;
                let known = if let Val::Known(known) = bits { Some(known) } else { None };
                let (variable, known) = match outcome {
                    Outcome::Merged(variable, earlier) => (variable, known.filter(|_| known == earlier)),
                    _ => {
                        let unset = self.builder.unset(ty);
                        (self.builder.variable_at(depth, unset), known)
                    }
                };
                self.set(variable, bits);
                Outcome::Merged(variable, known)
            }
            (None, _) if value == Value::Void => Outcome::Certain(value),
            (None, outcome) => {
                let mut all = if let Outcome::Several(all) = outcome { all } else { Vec::new() };
                let flag = self.flag_at(depth);
                self.set(flag, Val::Known(1));
                all.push((flag, self.export(value, depth)?));
                Outcome::Several(all)
            }
        };
        Ok(())
    }

    fn result_of(&mut self, outcome: Outcome, body: &tree::Body) -> Result<Value> {
        match outcome {
            Outcome::None if body.returns.is_like(crate::cxx::Ty::VOID) || body.statement.jumps.has(Jumps::RETURN) => {
                Ok(Value::Void)
            }
            Outcome::None => {
                self.mark(self.sema.tokens().after(body.statement.at) - 1);
                Err(self.fail_here(Code::Invalid, "this function ends without returning a value").hard())
            }
            Outcome::Certain(value) => Ok(value),
            Outcome::Merged(variable, known) => Ok(Value::Scalar(known.map_or_else(|| self.get(variable), Val::Known))),
            Outcome::Several(all) => all.into_iter().rev().try_fold(Value::Void, |later, (flag, exported)| {
                let (is_given, value) = (self.get(flag), self.import(exported)?);
                self.choose(is_given, value, later)
            }),
        }
    }
}
