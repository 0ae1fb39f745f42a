//! Which vector functions become callees of the IR, and the building and calling of those.
//!
//! A small kernel has none. Once its inlined vector functions pass a budget, it is evaluated again with calls. A vector
//! function may then have several bodies, each [specialised](super::captures) to what one use gave it.

use std::mem::swap;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use vfjit_ir::{Builder, Callee, MAX_CALL_VALUES};

use super::captures::{Captures, Given, Interface};
use super::{Inlining, Machine, Mode, arithmetic, call, emit, intrinsic, lifetimes, statement};
use crate::cxx::failure::{Failure, Result};
use crate::cxx::tree::FunctionId;
use crate::cxx::value::{Pointer, Val, Value};
use crate::prelude;
use crate::unit::Pos;

/// Beside a body of more ops than this, the cost of a call is lost.
const SHORT_BODY: usize = 160;
/// A call on whole tensors is a loop of few ops, whose proof and checked copy take most of the time to compile it.
const BUILT_IN_WEIGHT: usize = 8;
/// Each use is held against all bodies of its function, so further ones are inlined instead.
const MAX_BODIES: usize = 32;

/// An instance of a function, or the `__VEC_SCOPE__` at a token in one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct VectorFunction {
    pub function: FunctionId,
    pub scope: Option<Pos>,
}

struct Body {
    callee: Callee,
    interface: Interface,
    ops: usize,
}

#[derive(Default)]
pub struct Callees {
    bodies: FxHashMap<VectorFunction, Vec<Rc<Body>>>,
    /// Those that could not be built apart from their caller.
    refused: FxHashSet<VectorFunction>,
    /// The ops that inlining has taken of its budget.
    spent: usize,
    /// The values of all bodies.
    pub values: usize,
    /// Present while a body is being built.
    pub open: Option<Box<OpenCallee>>,
}

pub struct OpenCallee {
    pub caller: Context,
    pub captures: Captures,
    /// The first use of a built-in one. Other uses share the body, so it must not lie there.
    pub first_use: Option<Pos>,
}

/// The parts of a machine that belong to one function of the IR.
pub struct Context {
    pub builder: Builder,
    regions: emit::Regions,
    known: arithmetic::Known,
    frame: call::Frame,
    lives: lifetimes::Lives,
    targets: Vec<statement::Target>,
    choices: Vec<(Val, [Pointer; 2])>,
    door: intrinsic::Door,
    entered: FxHashSet<FunctionId>,
}

impl Machine<'_, '_> {
    pub(super) fn swap_context(&mut self, other: &mut Context) {
        let Context { builder, regions, known, frame, lives, targets, choices, door, entered } = other;
        swap(&mut self.builder, builder);
        swap(&mut self.regions, regions);
        swap(&mut self.known, known);
        swap(&mut self.frame, frame);
        swap(&mut self.lives, lives);
        swap(&mut self.targets, targets);
        swap(&mut self.choices, choices);
        swap(&mut self.door, door);
        swap(&mut self.entered, entered);
    }

    /// Fails inside a callee, for something that only inlined code can do. No user sees this: the use is inlined.
    pub(super) fn require_inlined(&self) -> Result<()> {
        if self.callees.open.is_some() { Err(self.needs_inlining()) } else { Ok(()) }
    }

    pub(super) fn needs_inlining(&self) -> Box<Failure> {
        self.unsupported("this, in a vector function that is not inlined,")
    }

    /// What inlining so many ops of a function takes of the budget.
    fn cost(&self, function: Option<FunctionId>, ops: usize) -> usize {
        let name = |function| self.text(self.sema.unit[self.sema.functions[function].of.decl].name);
        let is_on_tensors = function.is_some_and(|it| self.is_built_in(it) && !prelude::is_launcher(name(it)));
        if is_on_tensors { ops * BUILT_IN_WEIGHT } else { ops }
    }

    /// Counts the ops that an inlined vector function has made, and ends the pass if the kernel is then large.
    pub(super) fn spend_on_inlining(&mut self, function: Option<FunctionId>, ops: usize) -> Result<()> {
        // A search asks which vector functions a kernel reaches, and reads that from the calls that are walked.
        if self.local.needs.inlining != Inlining::WithinBudget || self.trail.is_some() {
            return Ok(());
        }
        self.callees.spent += self.cost(function, ops);
        if self.callees.spent <= self.sema.unit.inline_budget {
            return Ok(());
        }
        (self.local.needs.inlining, self.local.needs.have_grown) = (Inlining::Sparing, true);
        Err(self.unsupported("inlining past the budget"))
    }

    /// Adds a call of a vector function, and says whether it did. If not, the function is to be inlined.
    ///
    /// `walk` evaluates its body in the callee, on what stands there for `this` and the arguments.
    pub(super) fn try_call(
        &mut self,
        function: VectorFunction,
        given: Given,
        walk: impl FnOnce(&mut Self, Pointer, &[Value]) -> Result<()>,
    ) -> Result<bool> {
        if self.mode != Mode::Emit || self.local.needs.inlining != Inlining::Sparing || self.callees.open.is_some() {
            return Ok(false);
        }
        let bodies = self.callees.bodies.get(&function).cloned().unwrap_or_default();
        let fitting = bodies.iter().rev().find_map(|body| Some((body.clone(), self.fit(&body.interface, &given)?)));
        let may_build = bodies.len() < MAX_BODIES && !self.callees.refused.contains(&function);
        let Some((body, binding)) = fitting.or_else(|| {
            let captures = Captures::new(given.clone(), bodies.iter().map(|body| &body.interface));
            let body = may_build.then(|| self.build_body(function, captures, walk))??;
            let binding = self.fit(&body.interface, &given)?;
            Some((body, binding))
        }) else {
            return Ok(false);
        };
        let is_hot = self.regions.loop_inside(0).is_some() && body.ops <= SHORT_BODY;
        let spent = self.callees.spent + self.cost(Some(function.function), body.ops);
        if is_hot && spent <= self.sema.unit.inline_budget {
            self.callees.spent = spent;
            return Ok(false);
        }
        let arguments: Vec<_> = binding.arguments.iter().map(|&argument| self.ir(argument)).collect();
        let results = self.builder.call(body.callee, &arguments, body.interface.result_count());
        self.write_back(&body.interface, &binding, &results).map(|()| true)
    }

    /// Gives `None` after any failure. If that is the source's own, inlining meets it again.
    fn build_body(
        &mut self,
        function: VectorFunction,
        captures: Captures,
        walk: impl FnOnce(&mut Self, Pointer, &[Value]) -> Result<()>,
    ) -> Option<Rc<Body>> {
        let name = if function.scope.is_none() { self.name_of(function.function) } else { Arc::from("") };
        let (regions, known, lives, targets, choices, entered) = Default::default();
        let (builder, frame, door) = (Builder::new(&*name), self.frame.for_callee(), self.door.for_callee());
        let mut context = Context { builder, regions, known, frame, lives, targets, choices, door, entered };
        let site = self.site;
        let first_use = self.is_built_in(function.function).then_some(site);
        self.swap_context(&mut context);
        self.callees.open = Some(Box::new(OpenCallee { caller: context, captures, first_use }));

        let walked = self.capture_given().and_then(|(this, arguments)| walk(self, this, &arguments));
        let OpenCallee { caller: mut context, captures, .. } = *self.callees.open.take().expect("it was just opened");
        let closed = walked.ok().map(|()| self.close_captures(captures));
        self.swap_context(&mut context);
        self.site = site;

        let fits = |interface: &Interface| interface.param_count().max(interface.result_count()) <= MAX_CALL_VALUES;
        let Some((interface, results)) = closed.filter(|(interface, _)| fits(interface)) else {
            self.callees.refused.insert(function);
            return None;
        };
        let (values, ops) = (context.builder.size(), context.builder.op_count());
        let callee = self.builder.callee(context.builder.finish_callee(&results));
        let body = Rc::new(Body { callee, interface, ops });
        self.entered.extend(context.entered);
        self.callees.values += values;
        self.callees.bodies.entry(function).or_default().push(body.clone());
        Some(body)
    }
}
