//! Calls. Each is inlined, or run now if it is constant, or expanded by a row of the API's table.

use std::rc::Rc;

use vfjit_ir::{Code, Label};

use super::control::Jumps;
use super::failure::tolerate;
use super::initialize::Init;
use super::objects::Storage;
use super::overload::Instance;
use super::{Entity, Env, Evaluator, Expr, Form, Mode, Result, Ty, Val};
use crate::lex::Kind;
use crate::unit::{Body, Pos};
use crate::{api, limits};

/// The function that is being walked.
#[derive(Default)]
pub struct Frame {
    /// Its return type, which may have `auto` in it until the first `return`.
    returns: Option<Ty>,
    /// The block around its body, if it may return early.
    exit: Option<Label>,
    /// How many constructs are open at its first statement.
    depth: usize,
    /// Its result, if only one `return` can give it.
    result: Option<Expr>,
    /// Where the results of several meet.
    slot: Option<Expr>,
    pub jumps: Jumps,
    calls: usize,
}

impl Frame {
    /// Whether no function has been entered.
    pub fn is_outermost(&self) -> bool {
        self.calls == 0
    }

    /// The frame for dead code inside `depth` constructs, whose jumps and results must lead nowhere.
    pub fn detached(&self, depth: usize) -> Frame {
        Frame { returns: self.returns, depth, jumps: Jumps::NOWHERE, calls: self.calls, ..Frame::default() }
    }
}

impl Evaluator<'_> {
    pub(super) fn call(&mut self, callee: Expr, arguments: &[Expr]) -> Result<Expr> {
        if let Form::Lambda(start, env) = callee.form {
            return self.call_lambda(start, env, arguments);
        }
        let Form::Functions(set) = callee.form else {
            let result = self.overloaded(Kind::OpenParen, &[&[callee], arguments].concat())?;
            return result.ok_or_else(|| {
                self.fail_here(Code::Invalid, format!("a `{}` cannot be called so", self.show(callee.ty)))
            });
        };
        if arguments.iter().any(|argument| matches!(argument.form, Form::Hole(_)))
            || self.overloads[set]
                .explicit
                .iter()
                .any(|written| written.iter().any(|&one| self.types.is_dependent(one)))
        {
            return Err(self.dependent());
        }
        let mut overloads = self.overloads[set].clone();
        let is_member = overloads.candidates.iter().any(|candidate| self.owner(candidate.env).is_some());
        if let Some(at) = overloads.unqualified.filter(|_| !is_member) {
            self.add_associated(&mut overloads, arguments, at)?;
        }
        let site = self.site;
        let resolved = self.resolve(&overloads, arguments)?;
        self.mark(site);
        let function = resolved.map_err(|reasons| self.no_match(&overloads, arguments, reasons))?;
        let object = if is_member { overloads.object.or_else(|| self.this()) } else { None };
        self.invoke(&function, object, arguments)
    }

    /// The object that a function runs on, if it is a method.
    fn receiver(&mut self, function: &Instance, object: Option<Expr>) -> Result<Option<Expr>> {
        let decl = function.of.decl;
        let Some(class) = self.owner(function.of.env).filter(|_| !self.unit.is_marked(decl, Kind::Static)) else {
            return Ok(None);
        };
        if self.unit.is_marked(decl, Kind::Virtual) {
            return Err(self.fail_here(Code::Unsupported, "a virtual call is not modelled"));
        }
        let object = object.map(|object| self.upcast(object, class)).transpose()?.flatten();
        let needs = || self.fail_here(Code::Invalid, format!("`{}` needs an object", self.show_function(function)));
        let object = object.and_then(|object| Some(Expr { ty: object.ty, form: Form::Object(object.object()?) }));
        object.ok_or_else(needs).map(Some)
    }

    pub(super) fn invoke(&mut self, declared: &Rc<Instance>, object: Option<Expr>, given: &[Expr]) -> Result<Expr> {
        let (site, decl) = (self.site, declared.of.decl);
        let this = self.receiver(declared, object)?;
        if self.mode == Mode::Unevaluated
            && let Ok(returns) = declared.returns
            && !self.has_auto(returns)
        {
            return self.placeholder(returns);
        }
        let mut arguments = given.to_vec();
        for param in &declared.params[given.len()..] {
            let start = param.syntax.default.ok_or_else(|| self.fail_here(Code::Invalid, "an argument is missing"))?;
            arguments.push(self.visit(start, declared.env, Self::assignment)?);
        }
        self.mark(site);
        if let Some(row) = self.row_of(decl) {
            return self.expand(row, declared, &arguments);
        }
        let function = self.definition(declared)?;
        let run = |evaluator: &mut Self, arguments: &[Expr]| {
            let passed = function
                .params
                .iter()
                .zip(arguments)
                .map(|(param, &argument)| evaluator.pass(argument, param.ty.clone()?, Storage::Local));
            let passed = passed.collect::<Result<Vec<_>>>()?;
            evaluator.enter(&function, this, &passed)
        };
        if self.mode == Mode::Emit
            && self.unit.is_marked(decl, Kind::Constexpr)
            && !matches!(function.returns, Ok(Ty::VOID))
            && let Some(known) = self.known_arguments(&function, &arguments)?
            && let Ok(result) = tolerate(self.in_mode(Mode::Constant, |evaluator| run(evaluator, &known)))?
            && !result.is_lvalue()
        {
            self.mark(site);
            return if result.object().is_some() { self.snapshot(result) } else { Ok(result) };
        }
        let result = match self.mode {
            Mode::Dead => self.dead_call(&function, |evaluator| run(evaluator, &arguments)),
            _ => run(self, &arguments),
        };
        let result = result.map_err(|failure| match self.unit[decl].is_built_in {
            true => failure,
            false => failure
                .within(|| format!("in `{}`{}", self.show_function(&function), self.whereabouts(", called at", site))),
        })?;
        self.mark(site);
        Ok(result)
    }

    /// The arguments as constants, unless one of them is a number that is known only at run time.
    fn known_arguments(&mut self, function: &Instance, arguments: &[Expr]) -> Result<Option<Vec<Expr>>> {
        let mut known = arguments.to_vec();
        for (argument, param) in known.iter_mut().zip(&function.params) {
            let is_changed = self.types.referent(param.ty.clone()?).is_some_and(|to| !to.is_const());
            if self.types.element(argument.ty).is_some() && !is_changed {
                *argument = self.snapshot(*argument)?;
            }
            if is_changed || matches!(argument.form, Form::Value(Val::Run(_))) {
                return Ok(None);
            }
        }
        Ok(Some(known))
    }

    fn expand(&mut self, row: &api::Row, function: &Instance, arguments: &[Expr]) -> Result<Expr> {
        let template = self.params(self.unit[function.of.decl].heads[0]);
        let named = template
            .iter()
            .zip(function.arguments.iter())
            .filter_map(|(param, &argument)| Some((param.name?, argument)));
        let mut bound: Vec<_> = named.collect();
        for (param, &argument) in function.params.iter().zip(arguments) {
            let ty = param.ty.clone()?;
            let passed = if self.types.referent(ty).is_some() {
                self.pass(argument, ty, Storage::Local)?
            } else {
                self.convert(argument, ty)?
            };
            bound.extend(param.name.map(|name| (name, Entity::Value(passed))));
        }
        let (name, returns) = (self.unit[function.of.decl].name, function.returns.clone()?);
        self.note_call();
        Ok(row.apply(self, name, &bound)?.map_or(Expr::VOID, |value| Expr::value(returns, value)))
    }

    /// Walks the body of a function, with its parameters bound to objects.
    pub(super) fn enter(&mut self, function: &Rc<Instance>, this: Option<Expr>, params: &[Expr]) -> Result<Expr> {
        let syntax = self.function(function.of.decl);
        let env = self.bind_arguments(function, params);
        this.into_iter().for_each(|this| self.bind(env, Kind::This.symbol(), Entity::Value(this)));
        let returns = match syntax.trailing_type {
            Some(start) => self.visit(start, env, Self::type_id)?,
            None => function.returns.clone()?,
        };
        let body = |evaluator: &mut Self| {
            if let Some(this) = this.filter(|_| evaluator.unit[function.of.decl].name == Kind::Constructor.symbol()) {
                evaluator.run_initializers(function, this, env)?;
            }
            match syntax.body {
                Body::Braces(brace) => evaluator.visit(brace, env, Self::function_body),
                _ => {
                    Err(evaluator
                        .fail_here(Code::Unsupported, "calling a function that is `= default` is not modelled"))
                }
            }
        };
        let decl = self.unit[function.of.decl];
        match self.tokens().slice(decl.start..decl.at).iter().any(|token| self.text(token.symbol) == "__simd_vf__") {
            true => self.vector_function(|this| this.in_frame(returns, body)),
            false => self.in_frame(returns, body),
        }
    }

    /// Walks the body of a function that gives a `returns`.
    pub(super) fn in_frame(&mut self, returns: Ty, walk: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        if self.frame.calls == limits::CALL_DEPTH {
            let failure = self.fail_here(Code::Limit, format!("calls nest more than {} deep", limits::CALL_DEPTH));
            return Err(failure.within(|| "every call is inlined, so a recursion must end on constants".to_owned()));
        }
        let frame = Frame { returns: Some(returns), calls: self.frame.calls + 1, ..Frame::default() };
        let outer = std::mem::replace(&mut self.frame, frame);
        let walked = self.nested(walk);
        self.frame = outer;
        walked
    }

    fn bind_arguments(&mut self, function: &Instance, arguments: &[Expr]) -> Env {
        let env = self.envs.local(function.env);
        for syntax in self.params(Some(self.function(function.of.decl).params)).iter() {
            let mut passed =
                function.params.iter().zip(arguments).filter(|(param, _)| param.syntax.start == syntax.start);
            let (name, entity) = match syntax.is_pack {
                true => (
                    syntax.name,
                    self.templates.add_pack(&passed.map(|(_, &one)| Entity::Value(one)).collect::<Vec<_>>()),
                ),
                false => passed
                    .next()
                    .map_or((None, Entity::Value(Expr::VOID)), |(param, &one)| (param.name, Entity::Value(one))),
            };
            name.into_iter().for_each(|name| self.bind(env, name, entity));
        }
        env
    }

    /// Whether the body at `brace` has a `return` other than as its last statement.
    fn returns_early(&mut self, brace: Pos) -> Result<bool> {
        let end = self.tokens().after(brace);
        self.spend((end - brace) / 64)?;
        let tokens = self.tokens();
        let Some(offset) = tokens.slice(brace..end).iter().position(|token| token.kind == Kind::Return) else {
            return Ok(false);
        };
        let starts_statement =
            matches!(tokens.kind(brace + offset - 1), Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace);
        Ok(!starts_statement || tokens.find(brace + offset, &[Kind::Semicolon]) + 2 != end)
    }

    pub(super) fn function_body(&mut self) -> Result<Expr> {
        if self.returns_early(self.cursor.pos)? && self.mode == Mode::Emit {
            self.frame.exit = Some(self.begin_block()?);
        }
        self.frame.depth = self.regions.depth();
        self.noting(Self::statement)?;
        if self.frame.exit.is_some() {
            self.end();
        }
        match (self.frame.slot, self.frame.result, self.frame.returns) {
            (Some(slot), ..) => self.snapshot(slot),
            (_, Some(result), _) => Ok(result),
            (.., Some(Ty::VOID | Ty::AUTO) | None) => Ok(Expr::VOID),
            _ => Err(self.invalid("this function ends without returning a value")),
        }
    }

    /// Gives the function's result, and leaves it.
    pub(super) fn return_value(&mut self, value: Expr) -> Result<()> {
        let returns = self.deduce_auto(self.frame.returns.unwrap_or(Ty::VOID), value)?;
        self.frame.returns = Some(returns);
        let is_certain = self.regions.depth() == self.frame.depth && self.frame.slot.is_none();
        match self.types.referent(returns) {
            _ if returns.is_like(Ty::VOID) && value.form == Form::Void => {}
            Some(_) if is_certain => self.frame.result = Some(self.pass(value, returns, Storage::Fixed)?),
            Some(to) if !to.is_const() => {
                return Err(self.unsupported("returning a reference under a run-time condition"));
            }
            referent => {
                let ty = referent.unwrap_or(returns).unqualified();
                let value = self.convert(value, ty)?;
                match self.frame.slot {
                    _ if is_certain => self.frame.result = Some(self.snapshot(value)?),
                    Some(Expr { form: Form::Object(slot), .. }) if !self.types.is_local_pointer(ty) => {
                        self.initialize(slot, ty, Init::Copy(value))?;
                    }
                    Some(_) => return Err(self.unsupported("returning one of several pointers to variables")),
                    None => self.frame.slot = Some(self.create_in(ty, Init::Copy(value), Storage::Lasting)?),
                }
            }
        }
        self.frame.exit.into_iter().for_each(|label| self.exit(label));
        Ok(())
    }
}
