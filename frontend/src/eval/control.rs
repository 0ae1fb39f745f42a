//! Control flow: branches, loops and jumps. Each is run now in a constant expression, and otherwise becomes IR.

use std::ops::Range;

use vfjit_ir::{IntOp, Label};

use super::types::Length;
use super::{Entity, Evaluator, Expr, Mode, Result, Shape, Ty, Val};
use crate::lex::Kind::*;
use crate::unit::Pos;

/// Where control is certain to go after a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Next,
    Break,
    Continue,
    Return,
}

/// What `break` and `continue` leave. The outer `Option` says whether they may be used; there is no label without IR.
#[derive(Clone, Copy, Default)]
pub struct Jumps {
    on_break: Option<Option<Label>>,
    on_continue: Option<Option<Label>>,
}

impl Jumps {
    /// Both may be used, and neither adds IR.
    pub const NOWHERE: Jumps = Jumps { on_break: Some(None), on_continue: Some(None) };
}

/// The parts of a loop, by their tokens.
struct Loop {
    test: Option<Pos>,
    tests_first: bool,
    body: Range<Pos>,
    step: Option<Pos>,
}

impl Evaluator<'_> {
    pub(super) fn jump(&mut self) -> Result<Flow> {
        let (flow, target) = match self.kind() {
            Break => (Flow::Break, self.frame.jumps.on_break),
            _ => (Flow::Continue, self.frame.jumps.on_continue),
        };
        self.bump();
        let label = target.ok_or_else(|| self.invalid("this jump is outside any loop"))?;
        label.into_iter().for_each(|label| self.exit(label));
        self.expect(Semicolon).map(|()| flow)
    }

    fn with_jumps<T>(&mut self, jumps: Jumps, walk: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.frame.jumps, jumps);
        let result = walk(self);
        self.frame.jumps = outer;
        result
    }

    /// Walks inside a block of the IR, if IR is being made and the block `is_needed`.
    fn in_block<T>(&mut self, is_needed: bool, walk: impl FnOnce(&mut Self, Option<Label>) -> Result<T>) -> Result<T> {
        let label = (is_needed && self.mode == Mode::Emit).then(|| self.begin_block()).transpose()?;
        let result = walk(self, label)?;
        label.into_iter().for_each(|_| self.end());
        Ok(result)
    }

    fn substatement(&mut self) -> Result<Flow> {
        if self.kind() == OpenBrace { self.statement() } else { self.scoped(Self::statement) }
    }

    /// Walks any statement that comes before the condition of an `if` or a `switch`.
    fn init_statement(&mut self) -> Result<()> {
        let end = self.tokens().find(self.cursor.pos, &[Semicolon, CloseParen]);
        let is_closed = self.tokens().after(self.cursor.pos - 1) > end;
        if is_closed && self.tokens().kind(end) == Semicolon { self.simple_statement() } else { Ok(()) }
    }

    fn condition(&mut self) -> Result<Val> {
        let condition = self.declaration_or_expression()?;
        self.truth(condition)
    }

    pub(super) fn if_statement(&mut self) -> Result<Flow> {
        self.bump();
        let is_constexpr = self.eat(Constexpr);
        let holds = self.parenthesized(|this| {
            this.init_statement()?;
            match is_constexpr {
                true => Ok(Val::Known(this.constant_condition(Self::declaration_or_expression)?.into())),
                false => this.condition(),
            }
        })?;
        if let Val::Known(holds) = holds {
            let flow = if holds != 0 { self.substatement()? } else { self.skip_branch(is_constexpr)? };
            return match self.eat(Else) {
                true if holds == 0 => self.substatement(),
                true => self.skip_branch(is_constexpr).map(|_| flow),
                false => Ok(flow),
            };
        }
        self.begin_if(holds)?;
        self.substatement()?;
        if self.eat(Else) {
            self.begin_else();
            self.substatement()?;
        }
        self.end();
        Ok(Flow::Next)
    }

    /// Passes the statement here, and gives its tokens.
    pub(super) fn body(&mut self) -> Result<Range<Pos>> {
        let start = self.cursor.pos;
        self.skip_statement().map(|_| start..self.cursor.pos)
    }

    /// Passes a part of a loop's head, up to and with `end`, and gives its start unless it is empty.
    fn clause(&mut self, end: crate::lex::Kind) -> Result<Option<Pos>> {
        let start = self.cursor.pos;
        self.cursor.pos = self.tokens().find(start, &[Semicolon, CloseParen]);
        let is_empty = self.cursor.pos == start;
        self.expect(end).map(|()| (!is_empty).then_some(start))
    }

    pub(super) fn for_statement(&mut self) -> Result<Flow> {
        self.bump();
        self.expect(OpenParen)?;
        let first = self.tokens().find(self.cursor.pos, &[Semicolon, Colon, Question]);
        if self.tokens().kind(first) == Colon {
            return self.range_for(first);
        }
        self.simple_statement()?;
        let (test, step) = (self.clause(Semicolon)?, self.clause(CloseParen)?);
        let body = self.body()?;
        self.run_loop(Loop { test, tests_first: true, body, step })
    }

    /// A loop over an array, which is unrolled.
    fn range_for(&mut self, colon: Pos) -> Result<Flow> {
        let declaration = std::mem::replace(&mut self.cursor.pos, colon + 1);
        let array = self.expression()?;
        self.expect(CloseParen)?;
        let Shape::Array(element, Length::Of(length)) = self.types[array.ty] else {
            return Err(self.unsupported("a range `for` over anything but an array"));
        };
        let body = self.body()?;
        self.in_block(true, |this, exit| {
            for index in 0..length {
                let (item, env) = (this.part(array, index, element)?, this.envs.local(this.cursor.env));
                let flow = this.visit(declaration, env, |this| {
                    let base = this.specifiers()?.ty;
                    let (ty, name) = this.declarator(base)?;
                    let name = this.tokens()[name.ok_or_else(|| this.expected("a name"))?].symbol;
                    let variable = this.create(ty, super::initialize::Init::Copy(item))?;
                    this.bind(env, name, Entity::Value(variable));
                    this.round(&body, exit)
                })?;
                if flow != Flow::Next {
                    return Ok(this.flow_after(flow));
                }
            }
            Ok(Flow::Next)
        })
    }

    pub(super) fn while_statement(&mut self) -> Result<Flow> {
        self.bump();
        self.expect(OpenParen)?;
        let test = Some(self.clause(CloseParen)?.ok_or_else(|| self.invalid("this loop has no condition"))?);
        let body = self.body()?;
        self.run_loop(Loop { test, tests_first: true, body, step: None })
    }

    pub(super) fn do_statement(&mut self) -> Result<Flow> {
        self.bump();
        let body = self.body()?;
        self.expect(While)?;
        self.expect(OpenParen)?;
        let runs_once = matches!(self.text(self.token().symbol), "0" | "false") && self.ahead(1) == CloseParen;
        let test = self.clause(CloseParen)?;
        self.expect(Semicolon)?;
        if runs_once {
            let breaks = self.tokens().contains(body.clone(), Break);
            let flow = self.in_block(breaks, |this, exit| this.round(&body, exit))?;
            return Ok(self.flow_after(flow));
        }
        self.run_loop(Loop { test, tests_first: false, body, step: None })
    }

    /// Where control goes after a construct that `break` leaves. In IR an earlier `break` may be taken instead.
    fn flow_after(&self, inner: Flow) -> Flow {
        if inner == Flow::Break || self.mode == Mode::Emit { Flow::Next } else { inner }
    }

    /// Walks a loop's body once. Gives `Next` if the loop may go on.
    fn round(&mut self, body: &Range<Pos>, exit: Option<Label>) -> Result<Flow> {
        let continues = self.mode == Mode::Emit && self.tokens().contains(body.clone(), Continue);
        let flow = self.in_block(continues, |this, next| {
            let jumps = Jumps { on_break: Some(exit), on_continue: Some(next) };
            this.with_jumps(jumps, |this| this.visit(body.start, this.cursor.env, Self::substatement))
        })?;
        Ok(if flow == Flow::Continue || continues { Flow::Next } else { flow })
    }

    /// Walks a clause of a loop's head.
    fn walk_clause<T>(&mut self, start: Pos, walk: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.visit(start, self.cursor.env, |this| {
            let result = walk(this)?;
            if matches!(this.kind(), Semicolon | CloseParen) { Ok(result) } else { Err(this.expected("`;` or `)`")) }
        })
    }

    fn test(&mut self, parts: &Loop, is_first: bool) -> Result<Val> {
        let test = parts.test.filter(|_| parts.tests_first == is_first);
        test.map_or(Ok(Val::Known(1)), |start| self.walk_clause(start, Self::condition))
    }

    fn step(&mut self, parts: &Loop) -> Result<()> {
        parts.step.map_or(Ok(()), |start| self.walk_clause(start, Self::expression).map(drop))
    }

    fn run_loop(&mut self, parts: Loop) -> Result<Flow> {
        match self.mode {
            Mode::Unevaluated => return Ok(Flow::Next),
            Mode::Dead => return self.check_dead(parts.body).map(|()| Flow::Next),
            Mode::Emit => return self.emit_loop(&parts).map(|()| Flow::Next),
            Mode::Constant => {}
        }
        while self.test(&parts, true)? != Val::Known(0) {
            let flow = self.round(&parts.body, None)?;
            if flow != Flow::Next {
                return Ok(self.flow_after(flow));
            }
            self.step(&parts)?;
            if self.test(&parts, false)? == Val::Known(0) {
                break;
            }
        }
        Ok(Flow::Next)
    }

    fn emit_loop(&mut self, parts: &Loop) -> Result<()> {
        // The counter is the first integer variable that the step names.
        let step = self.tokens().slice(parts.step.unwrap_or(parts.body.start)..parts.body.start);
        let written = step.iter().find_map(|token| {
            let variable = self.integer_variable(self.envs.nearest(self.cursor.env, token.symbol)?)?;
            Some((self.text(token.symbol).to_owned(), variable))
        });
        let (zero, is_synthetic) = (self.builder.scalar(0), written.is_none());
        let (name, counter) = written.unwrap_or_else(|| ("round".to_owned(), self.builder.variable(zero)));
        let exit = self.begin_loop(&name, counter)?;
        let goes_on = self.test(parts, true)?;
        self.exit_unless(goes_on, exit)?;
        self.round(&parts.body, Some(exit))?;
        self.step(parts)?;
        let goes_on = self.test(parts, false)?;
        self.exit_unless(goes_on, exit)?;
        if is_synthetic {
            let (round, one) = (self.builder.get(counter), self.builder.scalar(1));
            let next = self.builder.int(IntOp::Add, round, one);
            self.builder.set(counter, next);
        }
        self.end();
        Ok(())
    }

    /// Each case runs if it or an earlier one matched, inside a block that `break` leaves.
    pub(super) fn switch_statement(&mut self) -> Result<Flow> {
        self.bump();
        let selector = self.parenthesized(|this| {
            this.init_statement()?;
            let selector = this.declaration_or_expression()?;
            this.promote(selector)
        })?;
        let end = self.tokens().after(self.cursor.pos) - 1;
        self.expect(OpenBrace)?;
        let (cases, any) = self.cases(selector, end)?;
        let none = self.int(IntOp::Xor, any, Val::Known(1))?;
        let flow = self.in_block(true, |this, exit| {
            this.with_jumps(Jumps { on_break: Some(exit), ..this.frame.jumps }, |this| {
                let (mut is_entered, mut flow) = (Val::Known(0), Flow::Next);
                for (matches, statements) in cases {
                    is_entered = this.int(IntOp::Or, is_entered, matches.unwrap_or(none))?;
                    this.cursor.pos = statements.start;
                    if flow != Flow::Next || is_entered == Val::Known(0) {
                        this.check_dead(statements)?;
                    } else if let Val::Run(_) = is_entered {
                        this.begin_if(is_entered)?;
                        this.scoped(|this| this.statements_until(statements.end))?;
                        this.end();
                    } else {
                        flow = this.statements_until(statements.end)?;
                    }
                }
                Ok(flow)
            })
        })?;
        self.cursor.pos = end;
        self.expect(CloseBrace).map(|()| self.flow_after(flow))
    }

    /// Each label of a `switch`, and whether any but `default` matches.
    fn cases(&mut self, selector: Expr, end: Pos) -> Result<(Vec<SwitchCase>, Val)> {
        let (mut cases, mut any) = (Vec::new(), Val::Known(0));
        while self.cursor.pos < end {
            let mut matches = None;
            if !self.eat(Default) {
                self.expect(Case)?;
                let label = Expr::value(Ty::LONG, Val::Known(self.constant()?));
                let label = self.convert(label, selector.ty)?;
                let equal = self.binary(Equal, selector, label)?;
                let equal = self.read(equal)?;
                (matches, any) = (Some(equal), self.int(IntOp::Or, any, equal)?);
            }
            self.expect(Colon)?;
            let start = self.cursor.pos;
            while self.cursor.pos < end && !matches!(self.kind(), Case | Default) {
                self.skip_statement()?;
            }
            cases.push((matches, start..self.cursor.pos));
        }
        Ok((cases, any))
    }
}

/// Whether a label matches, or `None` for `default`, and its statements.
type SwitchCase = (Option<Val>, Range<Pos>);
