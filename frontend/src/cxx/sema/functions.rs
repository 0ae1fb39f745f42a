//! Functions: a declaration with its template arguments bound, and the types of its parameters and its result.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::body::Analysis;
use super::declarator::Parentheses;
use super::scopes::EnvKind;
use super::special::Defaulted;
use super::variables::{Owner, Variable};
use super::{Env, Sema};
use crate::api::Row;
use crate::cxx::failure::{Cause, Result, defer};
use crate::cxx::tree::{FunctionId, Node};
use crate::cxx::types::{Entity, Hole, List, Shape, Ty};
use crate::lex::{Kind, Symbol};
use crate::unit::{Body, DeclId, DeclKind, FunctionDecl, Param, Pos, Takes};

/// A declaration, and the environment that it is in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Candidate {
    pub decl: DeclId,
    pub env: Env,
}

pub struct Function {
    pub of: Candidate,
    /// Holds the template arguments.
    pub env: Env,
    pub arguments: List,
    pub params: Rc<[Parameter]>,
    /// Whether it ends in C's `...`.
    pub is_variadic: bool,
    /// As it is declared, which may be with `auto`.
    pub returns: Result<Ty>,
    /// The class that it is a member of.
    pub class: Option<Ty>,
    pub(super) definition: Option<FunctionId>,
    pub(super) analysis: Analysis,
    pub(super) defaulted: Option<Defaulted>,
}

/// A pack has one for each element.
pub struct Parameter {
    pub syntax: Param,
    pub name: Option<Symbol>,
    pub ty: Result<Ty>,
    pub is_dependent: bool,
    /// Whether it stands for a whole pack that is being deduced.
    is_unexpanded: bool,
}

/// A call that the source makes, whether or not it runs.
#[derive(Clone, Copy)]
pub struct CallSite {
    pub callee: FunctionId,
    pub at: Pos,
    pub caller: Option<FunctionId>,
}

type Deduced = Box<[Option<Entity>]>;

#[derive(Default)]
pub struct Functions {
    all: PrimaryMap<FunctionId, Function>,
    instances: FxHashMap<(Candidate, List), FunctionId>,
    /// The same by the arguments that a call gives or deduces, before defaults.
    built_in_instances: FxHashMap<(Candidate, Deduced), FunctionId>,
    patterns: FxHashMap<Candidate, Rc<[Result<Entity>]>>,
    given_patterns: FxHashMap<(Candidate, List), Rc<[Result<Entity>]>>,
    pub calls: Vec<CallSite>,
}

impl Index<FunctionId> for Functions {
    type Output = Function;

    fn index(&self, id: FunctionId) -> &Function {
        &self.all[id]
    }
}

impl IndexMut<FunctionId> for Functions {
    fn index_mut(&mut self, id: FunctionId) -> &mut Function {
        &mut self.all[id]
    }
}

impl Function {
    /// Whether two take the same types. Two types that are not understood are taken to be the same.
    pub fn takes_the_same(&self, other: &Function) -> bool {
        let ty = |param: &Parameter| param.ty.as_ref().ok().map(|ty| ty.unqualified());
        self.is_variadic == other.is_variadic && self.params.iter().map(ty).eq(other.params.iter().map(ty))
    }
}

impl Sema<'_> {
    pub fn syntax(&self, decl: DeclId) -> FunctionDecl {
        let DeclKind::Function(function) = self.unit[decl].kind else { unreachable!("candidates are functions") };
        function
    }

    /// The row of the API's table that a function is.
    pub fn row_of(&self, function: FunctionId) -> Option<&'static Row> {
        if let Body::Row(row) = self.syntax(self.functions[function].of.decl).body { Some(row) } else { None }
    }

    pub fn is_named(&self, function: FunctionId, special: Kind) -> bool {
        self.unit[self.functions[function].of.decl].name == special.symbol()
    }

    /// The words such as `inline` that stand before the names of some declarations.
    pub fn qualifiers_of(&self, functions: [FunctionId; 2]) -> impl Iterator<Item = &str> {
        let decls = functions.into_iter().map(|function| &self.unit[self.functions[function].of.decl]);
        let tokens = decls.flat_map(|decl| self.tokens().slice(decl.start..decl.at));
        tokens.filter(|token| token.kind == Kind::Specifier).map(|token| self.text(token.symbol))
    }

    /// Whether a declaration itself says `extern "C"`.
    pub(super) fn has_c_linkage(&self, decl: DeclId) -> bool {
        let words = self.tokens().slice(self.unit[decl].start..self.unit[decl].at);
        words.iter().any(|word| word.kind == Kind::String && self.text(word.symbol) == "\"C\"")
    }

    /// The type of `*this`, if a function as it is declared in its class has one.
    pub fn object_type(&self, function: FunctionId) -> Option<Ty> {
        let Function { of, class, .. } = self.functions[function];
        let class = class.filter(|_| !self.unit.is_marked(of.decl, Kind::Static))?;
        Some(class.with(self.syntax(of.decl).qualifiers))
    }

    /// The instance of a function for some template arguments. A parameter or a result whose type fails does not fail it.
    pub fn instance(&mut self, of: Candidate, deduced: &[Option<Entity>]) -> Result<FunctionId> {
        // The defaults of a built-in function are the same at every call, and to parse them again is much of one.
        if !self.unit[of.decl].is_built_in {
            return self.instance_with_defaults(of, deduced);
        }
        let (key, uses) = ((of, deduced.into()), self.dependent_uses);
        if let Some(&function) = self.functions.built_in_instances.get(&key) {
            return Ok(function);
        }
        let function = self.instance_with_defaults(of, deduced)?;
        self.functions.built_in_instances.extend((self.dependent_uses == uses).then_some((key, function)));
        Ok(function)
    }

    fn instance_with_defaults(&mut self, of: Candidate, deduced: &[Option<Entity>]) -> Result<FunctionId> {
        let (env, arguments) = self.bind_params(of, deduced)?;
        let key = (of, self.types.list(&arguments));
        if let Some(&function) = self.functions.instances.get(&key) {
            return Ok(function);
        }
        match arguments.is_empty() {
            true => self.in_open_class(of, |this| this.new_instance(key, env)),
            false => self.new_instance(key, env),
        }
    }

    fn new_instance(&mut self, key: (Candidate, List), env: Env) -> Result<FunctionId> {
        let of = key.0;
        let (decl, syntax, class) = (self.unit[of.decl], self.syntax(of.decl), self.envs.class(of.env));
        let (names, uses) = (self.envs.add(EnvKind::Block(env)), self.dependent_uses);
        let (params, is_variadic) = self.visit(syntax.params, names, |this| {
            this.resume_expansion(class);
            this.parameters(syntax.trailing_type.is_some())
        })?;
        let returns = match syntax.trailing_type {
            Some(start) => {
                class.into_iter().for_each(|class| self.bind_this(names, class.with(syntax.qualifiers), Owner::Anyone));
                self.visit(start, names, |this| {
                    this.resume_expansion(class);
                    this.type_id()
                })
            }
            None if [Kind::Constructor, Kind::Destructor].map(Kind::symbol).contains(&decl.name) => Ok(Ty::VOID),
            None if self.tokens().kind(decl.start) == Kind::OpenBracket => Ok(Ty::AUTO),
            None if decl.name == Kind::Operator.symbol() => self.visit(decl.at + 1, env, Self::plain_type),
            None if syntax.is_nested => self.visit(decl.start, env, Self::nested_result),
            None => self.visit(decl.start, env, Self::plain_type),
        };
        self.dependent_uses = uses;
        let returns = defer(returns.and_then(|ty| match self.types[ty] {
            Shape::Array(..) | Shape::Function { .. } => {
                Err(self.invalid(format!("no function returns a `{}`", self.show(ty))))
            }
            _ => Ok(ty),
        }))?;
        let (definition, analysis, defaulted) = Default::default();
        let (arguments, params) = (key.1, params.into());
        let function =
            Function { of, env, arguments, params, is_variadic, returns, class, definition, analysis, defaulted };
        let function = self.functions.all.push(function);
        self.functions.instances.insert(key, function);
        Ok(function)
    }

    /// Parses a type that ends before any `(`, as a function's result does.
    pub fn plain_type(&mut self) -> Result<Ty> {
        let base = self.specifiers()?.ty;
        self.pointers(base)
    }

    /// Parses the type of the result in a declaration such as `char (&name(int))[2]`.
    fn nested_result(&mut self) -> Result<Ty> {
        let (base, inner) = (self.plain_type()?, self.cursor.pos + 1);
        self.cursor.pos = self.tokens().after(inner - 1);
        let ty = self.suffixes(base, Parentheses::Parameters)?;
        self.cursor.pos = inner;
        self.pointers(ty)
    }

    /// Parses the parameters after the `(` here, and says whether `...` ends them. Their names are bound if a later
    /// type may use them, or if that `is_asked`.
    fn parameters(&mut self, is_asked: bool) -> Result<(Vec<Parameter>, bool)> {
        let (syntaxes, mut params) = (self.params(self.cursor.pos), Vec::new());
        let inside = self.tokens().slice(self.cursor.pos..self.tokens().after(self.cursor.pos));
        let binds = is_asked || inside.iter().any(|token| matches!(token.kind, Kind::Decltype | Kind::Sizeof));
        for &syntax in syntaxes.iter().filter(|syntax| syntax.takes != Takes::Anything) {
            let first = params.len();
            self.cursor.pos = syntax.start;
            if syntax.is_pack {
                let (expanded, is_unexpanded) = self.expand(syntax.end, |this| this.parameter(syntax))?;
                params.extend(expanded.into_iter().map(|param| Parameter { is_unexpanded, ..param }));
            } else {
                params.push(self.parameter(syntax)?);
            }
            if binds {
                self.bind_parameter(self.cursor.env, syntax, &params[first..], |_, _| {
                    (Node::Uninitialized, Owner::Nobody)
                });
            }
        }
        Ok((params, syntaxes.last().is_some_and(|syntax| syntax.takes == Takes::Anything)))
    }

    fn parameter(&mut self, syntax: Param) -> Result<Parameter> {
        let mut name = syntax.name;
        let parsed = self.noting_dependence(|this| {
            let base = this.specifiers()?.ty;
            let (ty, at) = this.declarator(base, Parentheses::Parameters)?;
            name = at.map(|at| this.tokens()[at].symbol);
            match this.types[ty] {
                _ if !matches!(this.kind(), Kind::Comma | Kind::CloseParen | Kind::Assign) => {
                    Err(this.expected("`,` or `)`"))
                }
                Shape::Array(..) | Shape::Function { .. } => Ok(this.types.decay(ty)),
                Shape::Void => Err(this.invalid("no parameter is `void`")),
                _ => Ok(ty.without(Ty::SPACES)),
            }
        });
        let (ty, is_dependent) = match defer(parsed)? {
            Ok((ty, is_dependent)) => (Ok(ty), is_dependent),
            Err(failure) if matches!(failure.cause, Cause::Pack(_)) && self.is_probing() => return Err(failure),
            Err(failure) if failure.cause == Cause::Dependent => {
                (Ok(self.types.intern(Shape::Opaque(syntax.start))), true)
            }
            Err(failure) => (Err(self.relocate(failure, self.site)), false),
        };
        Ok(Parameter { syntax, name, ty, is_dependent, is_unexpanded: false })
    }

    /// Binds the name of a parameter or of a pack of them. `place` says what each one is, by its type.
    pub(super) fn bind_parameter(
        &mut self,
        env: Env,
        syntax: Param,
        params: &[Parameter],
        mut place: impl FnMut(&mut Self, &Result<Ty>) -> (Node, Owner),
    ) {
        let mut variables = Vec::new();
        for param in params {
            let (node, owner) = place(self, &param.ty);
            let (declared, node) = match &param.ty {
                Ok(ty) => (*ty, node),
                Err(failure) => (Ty::UNTYPED, Node::Failed(failure.clone())),
            };
            let expr = self.lvalue(self.types.without_reference(declared), node);
            variables.push(self.add_variable(Variable { expr, declared, owner, is_dependent: param.is_dependent }));
        }
        let entity = match params.first() {
            Some(param) if param.is_unexpanded => Entity::Hole(Hole { at: syntax.start as u32, is_pack: true }),
            _ if syntax.is_pack => self.pack(&variables),
            _ => variables[0],
        };
        // A pack that has no element has parsed no name.
        let name = params.first().map_or(syntax.name, |param| param.name);
        name.into_iter().for_each(|name| self.bind(env, name, entity));
    }

    /// The types of the parameters after the `(` at `open`, as a function's type has them.
    pub(super) fn parameter_patterns(&mut self, open: Pos) -> Result<(Vec<Result<Entity>>, bool)> {
        let (names, expansion) = (self.envs.add(EnvKind::Block(self.cursor.env)), self.cursor.expansion);
        let (params, is_variadic) = self.visit(open, names, |this| {
            this.cursor.expansion = expansion;
            this.parameters(false)
        })?;
        let pattern = |param: Parameter| {
            let ty = Entity::Type(param.ty?.unqualified());
            Ok(if param.is_unexpanded { self.expansion(ty) } else { ty })
        };
        Ok((params.into_iter().map(pattern).collect(), is_variadic))
    }

    /// The types of a function template's parameters, with holes for its template parameters.
    pub(super) fn patterns(&mut self, of: Candidate) -> Result<Rc<[Result<Entity>]>> {
        if let Some(patterns) = self.functions.patterns.get(&of) {
            return Ok(patterns.clone());
        }
        let template = self.template_params(of.decl);
        let holes = self.bind_holes(&template, of.env);
        let patterns = self.patterns_in(of, holes)?;
        self.functions.patterns.insert(of, patterns.clone());
        Ok(patterns)
    }

    /// The same, once the template arguments that are written have been substituted.
    pub(super) fn patterns_given(&mut self, of: Candidate, written: &[Option<Entity>]) -> Result<Rc<[Result<Entity>]>> {
        let (env, arguments) = self.substituting(|this| this.bind_written(of, written))?;
        if let Some(patterns) = self.functions.given_patterns.get(&(of, arguments)) {
            return Ok(patterns.clone());
        }
        let patterns = self.patterns_in(of, env)?;
        self.functions.given_patterns.insert((of, arguments), patterns.clone());
        Ok(patterns)
    }

    fn patterns_in(&mut self, of: Candidate, env: Env) -> Result<Rc<[Result<Entity>]>> {
        let open = self.syntax(of.decl).params;
        self.apart(|this| {
            this.visit(open, env, |this| {
                this.resume_expansion(this.envs.class(of.env));
                Ok(this.parameter_patterns(open)?.0.into())
            })
        })
    }

    /// The type of a function template's result, with holes, unless nothing can be deduced from it.
    pub(super) fn result_pattern(&mut self, of: Candidate) -> Result<Option<Ty>> {
        let (decl, template) = (self.unit[of.decl], self.template_params(of.decl));
        if decl.name == Kind::Constructor.symbol() {
            return Ok(None);
        }
        let start = if decl.name == Kind::Operator.symbol() { decl.at + 1 } else { decl.start };
        let holes = self.bind_holes(&template, of.env);
        let (start, parse): (_, fn(&mut Self) -> Result<Ty>) = match self.syntax(of.decl) {
            // A type that names a parameter gives nothing to deduce.
            FunctionDecl { trailing_type: Some(start), params, .. } => {
                let (params, end) =
                    (self.params(params), self.tokens().find(start, &[Kind::Semicolon, Kind::OpenBrace]));
                let is_param = |token: &crate::lex::Token| {
                    token.kind == Kind::Decltype || params.iter().any(|param| param.name == Some(token.symbol))
                };
                if self.tokens().slice(start..end).iter().any(is_param) {
                    return Ok(None);
                }
                (start, Self::type_id)
            }
            FunctionDecl { is_nested: true, .. } => (start, Self::nested_result),
            _ => (start, Self::plain_type),
        };
        match self.apart(|this| this.visit(start, holes, parse)) {
            Err(failure) if failure.cause == Cause::Dependent => Ok(None),
            pattern => pattern.map(|ty| (!self.has_auto(ty)).then_some(ty)),
        }
    }

    /// The type of a function, with any `auto` left in it.
    pub(super) fn declared_signature(&mut self, function: FunctionId) -> Result<Ty> {
        let returns = self.functions[function].returns.clone()?;
        self.signature_with(function, returns)
    }

    pub(super) fn signature(&mut self, function: FunctionId) -> Result<Ty> {
        let returns = self.return_type(function)?;
        self.signature_with(function, returns)
    }

    fn signature_with(&mut self, function: FunctionId, returns: Ty) -> Result<Ty> {
        let Function { params, is_variadic, .. } = &self.functions[function];
        let params: Vec<_> =
            params.iter().map(|param| Ok(Entity::Type(param.ty.clone()?.unqualified()))).collect::<Result<_>>()?;
        let is_variadic = *is_variadic;
        let params = self.types.list(&params);
        Ok(self.types.intern(Shape::Function { returns, params, is_variadic }))
    }
}
