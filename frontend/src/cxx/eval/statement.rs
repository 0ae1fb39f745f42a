//! Evaluates statements. Control flow is followed now where its condition is known, and otherwise becomes IR.

use vfjit_ir::{Code, IntOp, Label, Landmark, Op};

use super::access::Place;
use super::callees::VectorFunction;
use super::captures::Given;
use super::local::Site;
use super::{Machine, Mode};
use crate::cxx::failure::Result;
use crate::cxx::tree::{Case, Expr, Jumps, Loop, Stmt, StmtKind};
use crate::cxx::value::{Pointer, Val, Value};
use crate::unit::Pos;

/// An `else if` chain that is longer is laid out flat, so that it does not nest.
const LONGEST_NESTED_CHAIN: usize = 8;

/// Whether the code after a statement may be reached.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Next,
    Away,
}

impl Flow {
    fn or(self, other: Flow) -> Flow {
        if self == Flow::Next { self } else { other }
    }
}

/// Where one kind of jump leads. It gets a block of the IR only when a run-time condition comes between. Until then a
/// jump to it is certain, and needs no code.
pub struct Target {
    jump: Jumps,
    is_used: bool,
    pub label: Option<Label>,
    is_taken: bool,
    /// The variables that outlive the jump.
    height: usize,
    /// Whether a run-time construct has been opened since, so that it is too late for a block.
    is_sealed: bool,
}

impl Machine<'_, '_> {
    pub(super) fn execute(&mut self, statement: &Stmt) -> Result<Flow> {
        self.nested(|this| {
            this.mark(statement.at);
            match &statement.kind {
                StmtKind::Block(statements) => this.scope(statements),
                StmtKind::Vector(inner, copied) => {
                    this.noting(statement.at, |this| this.vector_scope(statement.at, inner, copied))
                }
                &StmtKind::Discard(expr) => this.full(|this| this.discard(expr)).map(|()| Flow::Next),
                &StmtKind::Declare(index, value) => this.full(|this| this.declare(index, value)).map(|()| Flow::Next),
                StmtKind::If(arms, otherwise) => this.branches(arms, otherwise.as_deref(), statement.jumps),
                StmtKind::Loop(parts) if parts.is_unrolled || this.mode != Mode::Emit => this.run_loop(parts),
                StmtKind::Loop(parts) => this.at_run_time(statement.jumps, |this| this.emit_loop(parts)),
                StmtKind::Round(body) => this.continuable(body),
                StmtKind::BeforeLabel(inner) => this.with_target(Jumps::GOTO, true, |this| this.execute(inner)),
                StmtKind::Switch(selector, cases) => this.switch(*selector, cases),
                &StmtKind::Jump(jump) => this.jump(jump),
                &StmtKind::Return(value) => this.give_result(value).and_then(|()| this.jump(Jumps::RETURN)),
                StmtKind::Failed(failure) => Err(this.sema.relocate(failure.clone(), this.site).hard()),
            }
        })
    }

    fn scope(&mut self, statements: &[Stmt]) -> Result<Flow> {
        let (height, mut flow) = (self.lives.height(), Flow::Next);
        for statement in statements {
            flow = self.execute(statement)?;
            if flow == Flow::Away {
                break;
            }
        }
        if flow == Flow::Next {
            self.unwind(height)?;
        }
        self.close_scope(height);
        Ok(flow)
    }

    fn declare(&mut self, index: usize, value: Expr) -> Result<()> {
        let (local, named_result) = self.frame.local(index);
        self.frame.locals[index] = match named_result {
            _ if self.sema.types.referent(local.ty).is_some() => self.address(value)?,
            Some(result) => {
                self.frame.locals[index] = result;
                self.evaluate(value, Some(result)).map(|_| result)?
            }
            None => self.make(Site { at: local.at, ty: local.ty }, true, |this, place| {
                this.frame.locals[index] = place.pointer;
                this.initialize(place, value)
            })?,
        };
        Ok(())
    }

    /// A `__VEC_SCOPE__`.
    fn vector_scope(&mut self, at: Pos, inner: &Stmt, copied: &[usize]) -> Result<Flow> {
        let is_edge = !self.is_in_vector_function();
        let is_users = self.frame.function.is_some_and(|function| !self.is_built_in(function));
        let copied = if is_edge && is_users { copied } else { &[] };
        self.vector_function(|this| {
            let Some(function) = this.frame.function.filter(|_| is_edge && inner.jumps == Jumps::NONE) else {
                return this.execute_on_copies(at, inner, copied);
            };
            let name = this.text(this.sema.unit[this.sema.functions[function].of.decl].name);
            if this.is_built_in(function) && crate::prelude::is_launcher(name) {
                this.frame.launches = true;
                return this.execute(inner);
            }
            let given = Given { this: this.frame.this.unwrap_or(Pointer::Null), arguments: Default::default() };
            let is_called = this.try_call(VectorFunction { function, scope: Some(at) }, given, |this, object, _| {
                this.frame.this = Some(object);
                this.execute_on_copies(at, inner, copied).map(drop)
            })?;
            if is_called { Ok(Flow::Next) } else { this.execute_on_copies(at, inner, copied) }
        })
    }

    /// The vector unit steps its own copy of a counter or a pointer, and operators go on to use the original.
    fn execute_on_copies(&mut self, at: Pos, statement: &Stmt, copied: &[usize]) -> Result<Flow> {
        let (height, mut originals) = (self.lives.height(), Vec::new());
        for &index in copied {
            let (ty, original) = (self.frame.local(index).0.ty, self.variable_address(index)?);
            let fill = |this: &mut Self, place: Place| this.copy(place.pointer, original, ty);
            self.frame.locals[index] = self.full(|this| this.make(Site { at, ty }, true, fill))?;
            originals.push((index, original));
        }
        let flow = self.execute(statement)?;
        originals.into_iter().for_each(|(index, original)| self.frame.locals[index] = original);
        self.close_scope(height);
        Ok(flow)
    }

    /// Walks a vector function, and marks its ends. Those of the kernel itself need no mark.
    pub(super) fn vector_function<T>(&mut self, walk: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.mode != Mode::Emit || self.door.vector_function.is_some() {
            return walk(self);
        }
        let is_inner = self.frame.calls > 0;
        let mark = |this: &mut Self| if is_inner { this.effect(Op::Mark(Landmark::Boundary), &[]) } else { Ok(()) };
        mark(self)?;
        self.door.vector_function = Some(self.targets.len());
        let before = self.builder.op_count();
        let result = walk(self)?;
        self.door.vector_function = None;
        if is_inner {
            self.spend_on_inlining(self.frame.function, self.builder.op_count() - before)?;
        }
        mark(self).map(|()| result)
    }

    /// Walks code that a kind of jump leaves, if it `is_used`.
    pub(super) fn with_target(
        &mut self,
        jump: Jumps,
        is_used: bool,
        walk: impl FnOnce(&mut Self) -> Result<Flow>,
    ) -> Result<Flow> {
        self.targets.push(Target {
            jump,
            is_used,
            label: None,
            is_taken: false,
            height: self.lives.height(),
            is_sealed: false,
        });
        let flow = walk(self)?;
        let target = self.targets.pop().expect("it was pushed");
        if target.label.is_some() {
            self.end();
        }
        Ok(if target.is_taken { Flow::Next } else { flow })
    }

    /// Walks a construct of the IR that some jumps may leave.
    fn at_run_time(&mut self, jumps: Jumps, walk: impl FnOnce(&mut Self) -> Result<Flow>) -> Result<Flow> {
        let own = self.frame.first_target..self.targets.len();
        let unsealed = own.start + self.targets[own.clone()].partition_point(|target| target.is_sealed)..own.end;
        for index in unsealed.clone() {
            if jumps != Jumps::NONE && self.targets[index].is_used && self.targets[index].label.is_none() {
                self.targets[index].label = Some(self.begin_block()?);
            }
            self.targets[index].is_sealed = true;
        }
        let flow = walk(self)?;
        self.targets[unsealed].iter_mut().for_each(|target| target.is_sealed = false);
        Ok(flow)
    }

    fn jump(&mut self, jump: Jumps) -> Result<Flow> {
        let found = (self.frame.first_target..self.targets.len()).rfind(|&index| self.targets[index].jump == jump);
        let index = found.ok_or_else(|| match jump {
            Jumps::GOTO => self.unsupported("a `goto` that is not to a later label of a block around it"),
            _ => self.fail_here(Code::Invalid, "this jump is outside any loop"),
        })?;
        self.unwind(self.targets[index].height)?;
        self.targets[index].is_taken = true;
        if let Some(label) = self.targets[index].label {
            if self.door.vector_function.is_some_and(|first_inside| index < first_inside) {
                self.effect(Op::Mark(Landmark::Boundary), &[])?;
            }
            self.builder.exit(label);
        }
        Ok(Flow::Away)
    }

    fn test(&mut self, condition: Expr) -> Result<Val> {
        self.full(|this| this.scalar(condition))
    }

    fn branches(&mut self, arms: &[(Expr, Stmt)], otherwise: Option<&Stmt>, jumps: Jumps) -> Result<Flow> {
        for (index, (condition, body)) in arms.iter().enumerate() {
            let (holds, rest) = (self.test(*condition)?, &arms[index + 1..]);
            match holds {
                Val::Known(0) => {}
                Val::Known(_) => return self.execute(body),
                _ if rest.len() > LONGEST_NESTED_CHAIN => {
                    return self.at_run_time(jumps, |this| this.flat_chain(holds, &arms[index..], otherwise));
                }
                _ => {
                    return self.at_run_time(jumps, |this| {
                        this.begin_if(holds)?;
                        let mut flow = Flow::Next;
                        let taken = this.execute(body)?;
                        if !rest.is_empty() || otherwise.is_some() {
                            this.begin_else();
                            flow = this.branches(rest, otherwise, jumps)?;
                        }
                        this.end();
                        Ok(flow.or(taken))
                    });
                }
            }
        }
        otherwise.map_or(Ok(Flow::Next), |body| self.execute(body))
    }

    /// A block that each arm leaves when it is done. The first condition has been evaluated.
    fn flat_chain(&mut self, first: Val, arms: &[(Expr, Stmt)], otherwise: Option<&Stmt>) -> Result<Flow> {
        let (label, mut flow, mut last) = (self.begin_block()?, Flow::Away, otherwise);
        for (index, (condition, body)) in arms.iter().enumerate() {
            match if index == 0 { first } else { self.test(*condition)? } {
                Val::Known(0) => {}
                Val::Known(_) => {
                    last = Some(body);
                    break;
                }
                holds => {
                    self.begin_if(holds)?;
                    flow = flow.or(self.execute(body)?);
                    self.builder.exit(label);
                    self.end();
                }
            }
        }
        flow = flow.or(last.map_or(Ok(Flow::Next), |body| self.execute(body))?);
        self.end();
        Ok(flow)
    }

    fn continuable(&mut self, body: &Stmt) -> Result<Flow> {
        self.with_target(Jumps::CONTINUE, body.jumps.has(Jumps::CONTINUE), |this| this.execute(body))
    }

    /// Walks a loop's body and its step once.
    fn round(&mut self, parts: &Loop) -> Result<Flow> {
        let flow = self.continuable(&parts.body)?;
        if let (Some(step), Flow::Next) = (parts.step, flow) {
            self.full(|this| this.discard(step))?;
        }
        Ok(flow)
    }

    /// The test of a loop, if it stands before the round or else after it.
    fn loop_test(&mut self, parts: &Loop, is_before: bool) -> Result<Val> {
        parts.test.filter(|_| parts.tests_first == is_before).map_or(Ok(Val::Known(1)), |test| self.test(test))
    }

    /// Follows a loop whose test is known in each round.
    fn run_loop(&mut self, parts: &Loop) -> Result<Flow> {
        self.with_target(Jumps::BREAK, parts.body.jumps.has(Jumps::BREAK), |this| {
            let ends = |this: &mut Self, is_before| match this.loop_test(parts, is_before)? {
                Val::Known(holds) => Ok(holds == 0),
                Val::Run(_) => Err(this.not_constant()),
            };
            while !ends(this, true)? {
                if this.round(parts)? == Flow::Away {
                    return Ok(Flow::Away);
                }
                if ends(this, false)? {
                    break;
                }
            }
            Ok(Flow::Next)
        })
    }

    fn emit_loop(&mut self, parts: &Loop) -> Result<Flow> {
        let mut written = None;
        if let Some((name, counter)) = parts.counter {
            let (place, leaf) = (self.place(counter)?, self.leaf(counter.ty)?);
            if let Pointer::Object { object, offset: 0, .. } = place.pointer
                && self.sema.objects.get(object).is_some_and(|data| data.placement.is_none() && !data.is_frozen)
            {
                written = self.variable_of(object, leaf)?.map(|variable| (self.sema.text(name).to_owned(), variable));
            }
        }
        let is_synthetic = written.is_none();
        let (name, counter) = written.unwrap_or_else(|| ("round".to_owned(), self.flag_at(self.builder.depth())));
        // The user knows nothing of the variables in a built-in call.
        let is_built_in = self.sema.tokens()[parts.body.at].origin == crate::lex::Origin::BUILT_IN;
        let name = if is_built_in { "repeat".to_owned() } else { name };
        self.open_loop(parts, (!is_synthetic).then_some(counter));
        let label = self.begin_loop(&name, counter)?;
        let flow = self.with_target(Jumps::BREAK, true, |this| {
            *this.targets.last_mut().expect("it was pushed") =
                Target { label: Some(label), is_sealed: true, ..this.targets[this.targets.len() - 1] };
            let goes_on = this.loop_test(parts, true)?;
            this.exit_unless(goes_on, label)?;
            if goes_on != Val::Known(0) && this.round(parts)? == Flow::Next {
                let goes_on = this.loop_test(parts, false)?;
                this.exit_unless(goes_on, label)?;
                if is_synthetic {
                    let round = this.get(counter);
                    let next = this.plus(round, 1)?;
                    this.set(counter, next);
                }
                this.count_round()?;
            }
            Ok(Flow::Next)
        });
        self.door.loops.pop();
        flow
    }

    /// Each case runs if it matches, or if the one before has run and falls through.
    fn switch(&mut self, selector: Expr, cases: &[Case]) -> Result<Flow> {
        let (selector, mut any) = (self.test(selector)?, Val::Known(0));
        let mut matches = Vec::with_capacity(cases.len());
        for case in cases {
            let equal = case.label.map(|label| self.int(IntOp::Eq, selector, Val::Known(label))).transpose()?;
            any = self.either_holds(any, equal.unwrap_or(Val::Known(0)))?;
            matches.push(equal);
        }
        let jumps = |case: &Case| case.statements.iter().fold(Jumps::NONE, |jumps, statement| jumps | statement.jumps);
        let (none, breaks) = (self.not(any)?, cases.iter().any(|case| jumps(case).has(Jumps::BREAK)));
        self.with_target(Jumps::BREAK, breaks, |this| {
            let mut is_entered = Val::Known(0);
            for (case, matches) in cases.iter().zip(matches) {
                is_entered = this.either_holds(is_entered, matches.unwrap_or(none))?;
                match is_entered {
                    _ if case.statements.is_empty() => {}
                    Val::Known(0) => {}
                    Val::Known(_) if this.scope(&case.statements)? == Flow::Away => return Ok(Flow::Away),
                    Val::Known(_) => {}
                    Val::Run(_) => {
                        let flow = this.at_run_time(jumps(case), |this| {
                            this.begin_if(is_entered)?;
                            this.scope(&case.statements).inspect(|_| this.end())
                        })?;
                        is_entered = if flow == Flow::Away { Val::Known(0) } else { is_entered };
                    }
                }
            }
            Ok(Flow::Next)
        })
    }

    fn either_holds(&mut self, a: Val, b: Val) -> Result<Val> {
        match (a, b) {
            (Val::Known(0), other) | (other, Val::Known(0)) => Ok(other),
            _ => self.int(IntOp::Or, a, b),
        }
    }

    /// Evaluates what a `return` gives.
    fn give_result(&mut self, value: Option<Expr>) -> Result<()> {
        let target = self.frame.target;
        let result = match value.filter(|_| !self.frame.has_named_result()) {
            Some(value) => self.full(|this| this.evaluate(value, target))?,
            None => Value::Void,
        };
        self.arrive(result)
    }
}
