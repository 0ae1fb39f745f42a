//! Calls.

use std::rc::Rc;

use vfjit_ir::Code;

use super::Sema;
use super::functions::CallSite;
use super::initialize::Init;
use super::overload::Overloads;
use super::scopes::EnvKind;
use super::sequence::Users;
use super::special::Defaulted;
use crate::cxx::failure::Result;
use crate::cxx::tree::{Call, Callee, Expr, FunctionId, Node};
use crate::cxx::types::{Entity, Shape, Ty};
use crate::cxx::value::{Pointer, Value};
use crate::lex::Kind;
use crate::unit::{Body, DeclKind, Pos, Scope};

/// How a call is written.
#[derive(Clone, Copy, Default)]
pub struct Manner {
    /// As an assignment, whose right side is evaluated first.
    pub is_reversed: bool,
    /// With a qualifier, so that it is not virtual.
    pub is_qualified: bool,
}

impl Sema<'_> {
    pub(super) fn call(
        &mut self,
        callee: Expr,
        arguments: &[Expr],
        is_dependent: bool,
        manner: Manner,
    ) -> Result<Expr> {
        if let &Node::Functions(set) = self.node(callee) {
            return self.call_overloaded(self.overloads[set].clone(), arguments, is_dependent, manner);
        }
        if self.types.is_class(callee.ty) {
            let name = self.unit.sources.symbols.operator(Kind::OpenParen);
            return match self.member(callee.ty, self.implied(name).anywhere(), true)? {
                Some(Entity::Functions(set)) => self.call_overloaded(
                    Overloads { object: Some(callee), ..self.overloads[set].clone() },
                    arguments,
                    false,
                    manner,
                ),
                _ if self.scalar_target(callee.ty)?.is_some_and(|ty| self.types.pointee(ty).is_some()) => {
                    Err(self.unsupported("calling a class through its conversion to a pointer"))
                }
                _ => Err(self.fail_here(Code::Invalid, format!("a `{}` cannot be called", self.show(callee.ty)))),
            };
        }
        if let Some(Value::Pointer(Pointer::Function(function))) = self.literal_value(callee) {
            return self.call_function(function, None, arguments, manner);
        }
        let pointer = self.rvalue(callee)?;
        let Some(Shape::Function { returns, params, is_variadic }) =
            self.types.pointee(pointer.ty).map(|to| self.types[to])
        else {
            return Err(self.fail_here(Code::Invalid, format!("a `{}` cannot be called", self.show(callee.ty))));
        };
        let params = self.types[params].clone();
        if arguments.len() < params.len() || arguments.len() > params.len() && !is_variadic {
            return Err(self.fail_here(Code::Invalid, format!("this function takes {} arguments", params.len())));
        }
        let passed = arguments.iter().enumerate().map(|(index, &argument)| match params.get(index) {
            Some(&Entity::Type(ty)) => self.pass(argument, ty, Users::Implicit),
            _ => self.pass_extra(argument),
        });
        let arguments = passed.collect::<Result<_>>()?;
        Ok(self.result(
            returns,
            Node::Call(Rc::new(Call { callee: Callee::Pointer(pointer), arguments, is_reversed: false })),
        ))
    }

    pub(super) fn call_overloaded(
        &mut self,
        mut set: Overloads,
        arguments: &[Expr],
        is_dependent: bool,
        manner: Manner,
    ) -> Result<Expr> {
        if set.explicit.iter().any(|written| written.iter().any(|&one| self.types.is_dependent(one))) {
            return Err(self.dependent());
        }
        if let (Some(at), None) = (set.unqualified, set.class) {
            let query = self.query(set.name, at);
            self.add_associated(&mut set.candidates, query, arguments, is_dependent)?;
            if set.candidates.is_empty() {
                self.find_leniently(&mut set, arguments, at)?;
            }
        }
        let has_written_object = set.object.is_some();
        if let (Some(class), None) = (set.class, set.object) {
            set.object = self.implicit_object(class)?;
        }
        let function = self.resolve(&set, arguments, Users::Implicit)?.function?.expect("no call is built in");
        self.refuse_library_rival(&set, function, arguments)?;
        // A static method does not use `this`, which a lambda need not have captured.
        let object = self
            .accessed_object(&set, function)?
            .filter(|_| has_written_object || self.object_type(function).is_some());
        self.call_function(function, object, arguments, manner)
    }

    /// Fails if a standard header declares an overload that is not modelled, and that may fit some numbers better.
    fn refuse_library_rival(&self, set: &Overloads, function: FunctionId, arguments: &[Expr]) -> Result<()> {
        let (chosen, name) = (&self.functions[function], self.text(set.name));
        let decl = &self.unit[chosen.of.decl];
        if decl.is_built_in
            || set.class.is_some()
            || !crate::prelude::is_overloaded_by(name, &self.unit.sources.skipped)
        {
            return Ok(());
        }
        let mut around = self.unit.outwards(self.envs.enclosing_namespace(self.cursor.env));
        let hides =
            decl.scope != Scope::GLOBAL && (set.unqualified.is_none() || around.any(|scope| scope == decl.scope));
        let is_standard = |argument: &Expr| {
            self.types.arithmetic(argument.ty).is_some_and(|element| !element.is_float() || element.bytes() >= 4)
        };
        let is_exact = decl.head.is_none()
            && chosen
                .params
                .iter()
                .zip(arguments)
                .all(|(param, argument)| param.ty.as_ref().is_ok_and(|ty| ty.is_like(argument.ty)));
        if hides || is_exact || !arguments.iter().all(is_standard) {
            return Ok(());
        }
        Err(self.fail_here(
            Code::Unsupported,
            format!("the standard library's `{name}` may fit better, and is not modelled"),
        ))
    }

    /// Checks that a function of a set is accessible, and gives its object. One that a `using` brings in has its access.
    pub(super) fn accessed_object(&mut self, set: &Overloads, function: FunctionId) -> Result<Option<Expr>> {
        let (Some(class), Some(home)) = (set.class, self.functions[function].class) else { return Ok(set.object) };
        let used = set.used.filter(|_| home != class);
        self.check_access(class, used.unwrap_or(self.unit[self.functions[function].of.decl].access))?;
        match set.object.filter(|_| used.is_some()) {
            Some(object) => self.apart(|this| this.upcast(object, home)).map(Some),
            None => Ok(set.object),
        }
    }

    /// Fills a set of which the rules find no function.
    fn find_leniently(&mut self, set: &mut Overloads, arguments: &[Expr], at: Pos) -> Result<()> {
        let query = self.query(set.name, at);
        if self.purpose.is_substitution {
            let mut failure = self.unknown_here(at);
            failure.is_soft = failure.code == Code::Undeclared && self.unit.sources.lost.is_empty();
            return Err(failure);
        }
        if let Some(Entity::Functions(later)) = self.lookup_leniently(query)? {
            (set.candidates, set.class) = (self.overloads[later].candidates.clone(), self.overloads[later].class);
        }
        if set.class.is_none() {
            self.add_associated(&mut set.candidates, query, arguments, true)?;
        }
        if set.candidates.is_empty() { Err(self.unknown_here(at)) } else { Ok(()) }
    }

    /// Fails for a function that is deleted, or for a constructor that is not accessible.
    pub(super) fn require_callable(&mut self, function: FunctionId) -> Result<()> {
        let decl = self.functions[function].of.decl;
        if matches!(self.syntax(decl).body, Body::Deleted)
            || matches!(self.defaulted(function)?, Some(Defaulted::Deleted))
        {
            return Err(self.fail_here(Code::Invalid, format!("`{}` is deleted", self.show_function(function))));
        }
        match self.functions[function].class {
            Some(class) if self.is_named(function, Kind::Constructor) || self.is_named(function, Kind::Operator) => {
                self.check_access(class, self.unit[decl].access)
            }
            _ => Ok(()),
        }
    }

    /// A call of a function that has been chosen, and that is no constructor.
    pub(super) fn call_function(
        &mut self,
        function: FunctionId,
        object: Option<Expr>,
        given: &[Expr],
        manner: Manner,
    ) -> Result<Expr> {
        self.require_callable(function)?;
        let (mut arguments, mut discarded) = (Vec::new(), None);
        match (self.object_type(function), object) {
            (Some(class), Some(object)) => arguments.push(self.upcast(object, class)?),
            (Some(_), None) => {
                return Err(
                    self.fail_here(Code::Invalid, format!("`{}` needs an object", self.show_function(function)))
                );
            }
            (None, object) => discarded = object,
        }
        let is_virtual = !arguments.is_empty() && !manner.is_qualified && self.is_virtual(function)?;
        arguments.extend(self.passed(function, given, Users::Implicit)?);
        let returns = self.return_type(function)?;
        let call = match (self.defaulted(function)?, &arguments[..]) {
            _ if is_virtual => self.unmodelled(returns, "a virtual call"),
            (Some(Defaulted::Trivial), &[target, source]) => self.result(returns, Node::Assign { source, target }),
            _ => self.call_node(returns, function, arguments, manner.is_reversed),
        };
        Ok(discarded.map_or(call, |object| self.make(call.ty, call.category, Node::Comma(object, call))))
    }

    pub(super) fn call_node(
        &mut self,
        returns: Ty,
        function: FunctionId,
        arguments: Vec<Expr>,
        is_reversed: bool,
    ) -> Expr {
        if !self.purpose.is_unevaluated {
            self.functions.calls.push(CallSite { callee: function, at: self.site, caller: self.context.function });
        }
        self.result(returns, Node::Call(Rc::new(Call { callee: Callee::Function(function), arguments, is_reversed })))
    }

    /// What each parameter of a function is given. `users` holds for the first.
    pub(super) fn passed(&mut self, function: FunctionId, given: &[Expr], users: Users) -> Result<Vec<Expr>> {
        let (params, env) = (self.functions[function].params.clone(), self.functions[function].env);
        if given.len() > params.len() && !self.functions[function].is_variadic {
            return Err(self.fail_here(
                Code::Invalid,
                format!("`{}` takes {} arguments", self.show_function(function), params.len()),
            ));
        }
        let mut arguments = Vec::with_capacity(params.len());
        for (index, param) in params.iter().enumerate() {
            let ty = param.ty.clone()?;
            arguments.push(match (given.get(index), param.syntax.default) {
                (Some(&argument), _) => self.pass(
                    argument,
                    ty,
                    if index == 0 { users.for_parameter(self, function, ty) } else { Users::Implicit },
                )?,
                (None, Some(start)) => {
                    let env = self.envs.add(EnvKind::Function(env));
                    let value = self.visit(start, env, Self::assignment).map_err(|failure| failure.hard())?;
                    self.pass(value, ty, Users::Implicit)?
                }
                (None, None) => return Err(self.fail_here(Code::Invalid, "an argument is missing")),
            });
        }
        for &extra in given.iter().skip(params.len()) {
            arguments.push(self.pass_extra(extra)?);
        }
        Ok(arguments)
    }

    fn pass(&mut self, argument: Expr, ty: Ty, users: Users) -> Result<Expr> {
        let passed = self.convert(argument, ty, users)?;
        Ok(if self.types.is_class(ty) { self.materialize(passed) } else { passed })
    }

    /// An argument for C's `...`, which nothing can read.
    fn pass_extra(&mut self, argument: Expr) -> Result<Expr> {
        if argument.ty.is_like(Ty::VOID) || matches!(self.node(argument), Node::List(_)) {
            return Err(self.invalid("this cannot be passed to `...`"));
        }
        let value = self.rvalue(argument)?;
        let value = if self.types.is_class(value.ty) && !self.purpose.is_unevaluated {
            self.initialize(value.ty, Init::Copy(value))?
        } else {
            value
        };
        Ok(self.materialize(value))
    }

    /// Whether a method is virtual, by its own word or by that of a base.
    pub(super) fn is_virtual(&mut self, function: FunctionId) -> Result<bool> {
        let (name, class) = (self.unit[self.functions[function].of.decl].name, self.functions[function].class);
        for &(ancestor, _) in self.ancestry(class.unwrap_or(Ty::VOID))?.iter() {
            let scope = self.class_body(ancestor)?.scope;
            let is_marked = |&decl: &crate::unit::DeclId| {
                matches!(self.unit[decl].kind, DeclKind::Function(_)) && self.unit.is_marked(decl, Kind::Virtual)
            };
            if self.unit[scope].is_polymorphic && self.unit.declared(scope, name).iter().any(is_marked) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Of some conversion functions, those to the type that is written after the `operator` at a token.
    pub(super) fn named_conversion(&mut self, set: usize, at: Pos) -> Result<Entity> {
        let (wanted, mut set) = (self.visit(at + 1, self.cursor.env, Self::plain_type)?, self.overloads[set].clone());
        let mut kept = super::lookup::Found::new();
        for of in self.conversion_functions(set.class.unwrap_or(Ty::VOID))? {
            if self.unit[of.decl].head.is_some() {
                return Err(self.unsupported("naming a conversion function where one is a template"));
            }
            let function = self.instance(of, &[])?;
            kept.extend((self.return_type(function)? == wanted).then_some(of));
        }
        set.candidates = kept;
        Ok(self.add_overloads(set))
    }
}
