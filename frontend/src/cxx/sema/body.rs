//! The body of a function, and what it returns.

use std::rc::Rc;

use super::Sema;
use super::functions::Function;
use super::initialize::Init;
use super::scopes::EnvKind;
use super::special::Defaulted;
use super::variables::Owner;
use crate::cxx::failure::{Failure, Result, unless_ill_formed};
use crate::cxx::tree::{Body, Category, Expr, FunctionId, Local, Node, Stmt, StmtKind};
use crate::cxx::types::Ty;
use crate::lex::Kind;
use crate::unit;

#[derive(Clone, Default)]
pub enum Analysis {
    #[default]
    Waiting,
    /// With the type of the result, once a `return` has given it.
    Running(Option<Ty>),
    Done(Result<Rc<Body>>),
}

/// The body that is being analysed.
#[derive(Default)]
pub struct Context {
    pub function: Option<FunctionId>,
    pub serial: usize,
    closure: Option<Ty>,
    pub locals: Vec<Local>,
    /// It has `auto` in it until the first `return`.
    returns: Option<Ty>,
    /// What each `return` names, if that is a variable.
    returned: Vec<Option<usize>>,
    pub first_failure: Option<Box<Failure>>,
}

impl Context {
    pub fn may_use(&self, owner: Owner) -> bool {
        matches!(owner, Owner::Anyone | Owner::AnyoneOrCopy)
            || owner == Owner::Body(self.serial)
            || self.closure.map(Owner::Closure) == Some(owner)
    }
}

impl Sema<'_> {
    /// The type of a function's result, for which its body may have to be analysed.
    pub fn return_type(&mut self, function: FunctionId) -> Result<Ty> {
        let declared = self.functions[function].returns.clone()?;
        if !self.has_auto(declared) {
            return Ok(declared);
        }
        match self.functions[function].analysis {
            Analysis::Running(deduced) => {
                deduced.ok_or_else(|| self.invalid("this function is used before its result's type is known"))
            }
            _ => {
                let link = |this: &Self| {
                    format!("in `{}`{}", this.show_function(function), this.whereabouts(", called at", this.site))
                };
                let is_built_in = self.unit[self.functions[function].of.decl].is_built_in;
                let body = self.body(function).map_err(|failure| self.relocate(failure, self.site));
                Ok(body.map_err(|failure| if is_built_in { failure } else { failure.within(|| link(self)) })?.returns)
            }
        }
    }

    /// The body of a function, as it is declared or wherever it is defined.
    pub fn body(&mut self, function: FunctionId) -> Result<Rc<Body>> {
        match &self.functions[function].analysis {
            Analysis::Done(body) => return body.clone(),
            Analysis::Running(_) => return Err(self.invalid("this function is needed for a constant inside itself")),
            Analysis::Waiting => self.functions[function].analysis = Analysis::Running(None),
        }
        let serial = self.nodes.len() + 1;
        let context = Context { function: Some(function), serial, ..Context::default() };
        let outer = std::mem::replace(&mut self.context, context);
        let open_members = std::mem::take(&mut self.open_members);
        let body = self.at_point(self.functions[function].of, |this| this.analyse(function));
        self.open_members = open_members;
        self.context = outer;
        self.functions[function].analysis = Analysis::Done(body.clone());
        body
    }

    fn analyse(&mut self, declared: FunctionId) -> Result<Rc<Body>> {
        // Each body makes a node, so that the next gets another serial number.
        self.number(Ty::INT, 0);
        let defined = self.definition(declared)?;
        let Function { of, env: outer, ref params, class, .. } = self.functions[defined];
        // A definition is analysed inside its class, whose members would hide the names in the type before it.
        let (params, returns, syntax) =
            (params.clone(), self.functions[declared].returns.clone()?, self.syntax(of.decl));
        let brace = match syntax.body {
            unit::Body::Braces(brace) => brace,
            _ => return self.defaulted_body(defined),
        };
        self.require_certain(self.unit[of.decl].start..self.tokens().after(brace))?;
        let (env, owner) = (self.envs.add(EnvKind::Function(outer)), Owner::Body(self.context.serial));
        let closure = class.and_then(|ty| self.types.classes[self.types.class(ty)?].closure);
        (self.context.returns, self.context.closure) = (Some(returns), class.filter(|_| closure.is_some()));
        if let (Some(object), None) = (self.object_type(declared), closure) {
            self.bind_this(env, object, owner);
        }
        for syntax in self.params(syntax.params).iter().filter(|syntax| syntax.takes != unit::Takes::Anything) {
            let first = params.partition_point(|param| param.syntax.start < syntax.start);
            let count = params[first..].partition_point(|param| param.syntax.start == syntax.start);
            self.bind_parameter(env, *syntax, &params[first..first + count], |this, ty| {
                (Node::Local(this.add_local(ty.clone().unwrap_or(Ty::VOID), syntax.start).0), owner)
            });
        }
        let (initializer, statement) = self.visit(brace, env, |this| {
            let initializer = match class.filter(|_| this.is_named(declared, Kind::Constructor)) {
                Some(class) => {
                    let class_env = this.envs.add(EnvKind::Function(outer));
                    Some(this.constructor_initializer(class, syntax.initializers, class_env)?)
                }
                None => None,
            };
            this.cursor.pos = brace;
            this.resume_expansion(class);
            Ok((initializer, this.substatement()?))
        })?;
        let returns = match (self.context.returns.expect("it was set"), self.context.first_failure.take()) {
            (returns, Some(failure)) if self.has_auto(returns) => return Err(failure),
            (returns, _) => {
                if self.has_auto(returns) {
                    Ty::VOID
                } else {
                    returns
                }
            }
        };
        let named_result = self.named_result(&statement, returns)?;
        let locals = std::mem::take(&mut self.context.locals);
        Ok(Rc::new(Body { locals, params: params.len(), initializer, statement, named_result, returns }))
    }

    /// The body of a function that says `= default`.
    fn defaulted_body(&mut self, function: FunctionId) -> Result<Rc<Body>> {
        let Function { of, ref params, class, ref returns, .. } = self.functions[function];
        let (at, returns) = (self.unit[of.decl].at, returns.clone()?);
        let locals: Vec<_> =
            params.iter().map(|param| Ok(Local { ty: param.ty.clone()?, at })).collect::<Result<_>>()?;
        let (mut initializer, mut statements) = (None, Vec::new());
        match (self.defaulted(function)?, class, locals.first()) {
            (Some(Defaulted::Memberwise(body)), ..) => return Ok(body),
            (Some(Defaulted::Initializer(made)), ..) => initializer = Some(made),
            (Some(Defaulted::Trivial), Some(class), Some(param)) => {
                let (source, target) = (self.result(param.ty, Node::Local(0)), self.this_object(class));
                match self.is_named(function, Kind::Constructor) {
                    true => initializer = Some(self.prvalue(class, Node::Copy(source))),
                    false => statements.push(Stmt::new(
                        at,
                        StmtKind::Return(Some(self.lvalue(class, Node::Assign { source, target }))),
                    )),
                }
            }
            (Some(Defaulted::Trivial), ..) => {}
            _ => return Err(self.invalid(format!("`{}` is deleted", self.show_function(function)))),
        }
        let statement = Stmt::new(at, StmtKind::Block(statements));
        Ok(Rc::new(Body { params: locals.len(), locals, initializer, statement, named_result: None, returns }))
    }

    /// The variable that is made in the caller's object, as compilers do where a copy would show.
    fn named_result(&mut self, statement: &Stmt, returns: Ty) -> Result<Option<usize>> {
        let (Some(&Some(first)), StmtKind::Block(outermost)) = (self.context.returned.first(), &statement.kind) else {
            return Ok(None);
        };
        let is_only = self.context.returned.iter().all(|&other| other == Some(first))
            && outermost
                .iter()
                .any(|statement| matches!(statement.kind, StmtKind::Declare(local, _) if local == first));
        let Local { ty, at } = self.context.locals[first];
        if !is_only || !ty.is_like(returns) || self.is_trivially_copyable(returns)? {
            return Ok(None);
        }
        let ends_statement = |&before: &usize| matches!(self.tokens().kind(before), Kind::Semicolon | Kind::OpenBrace);
        let start = (statement.at..at).rfind(ends_statement).unwrap_or(at);
        if self.tokens().attributes(start..=at + 1).next().is_some() {
            let message = "returning a variable with an alignment of its own, where its copy shows, is not modelled";
            return Err(Failure::new(vfjit_ir::Code::Unsupported, at, message.into()));
        }
        Ok(Some(first))
    }

    pub(super) fn return_statement(&mut self) -> Result<StmtKind> {
        let at = self.bump();
        let value = (self.kind() != Kind::Semicolon).then(|| self.expression()).transpose()?;
        self.site = at;
        let (Some(function), Some(declared)) = (self.context.function, self.context.returns) else {
            return Err(self.expected("a statement"));
        };
        let returns = match value {
            Some(value) => self.deduce_auto(declared, value)?.without(Ty::SPACES),
            None if self.has_auto(declared) => Ty::VOID,
            None => declared,
        };
        (self.context.returns, self.functions[function].analysis) = (Some(returns), Analysis::Running(Some(returns)));
        let value = match value {
            Some(value) if returns.is_like(Ty::VOID) && value.ty.is_like(Ty::VOID) => Some(value),
            Some(value) => Some(self.returned(value, returns)?),
            None if returns.is_like(Ty::VOID) => None,
            None => return Err(self.invalid("this `return` gives no value")),
        };
        self.expect(Kind::Semicolon).map(|()| StmtKind::Return(value))
    }

    /// A variable that is returned is moved, if it can be and is not `volatile`.
    fn returned(&mut self, value: Expr, returns: Ty) -> Result<Expr> {
        let local = match *self.node(value) {
            Node::Local(index)
                if self.types.is_class(self.context.locals[index].ty)
                    && self.types.is_class(returns)
                    && value.ty.qualifiers & Ty::VOLATILE == 0 =>
            {
                Some(index)
            }
            _ => None,
        };
        self.context.returned.push(local);
        if local.is_some() {
            let moved = self.relabel(value, value.ty, Category::Xvalue);
            if let Some(made) = unless_ill_formed(self.initialize(returns, Init::Copy(moved)))? {
                return Ok(made);
            }
        }
        self.initialize(returns, Init::Copy(value))
    }
}
