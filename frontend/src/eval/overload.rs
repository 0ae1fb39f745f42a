//! Overload resolution, and the search for a function's definition.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use vfjit_ir::Code;

use super::convert::Rank;
use super::failure::tolerate;
use super::lookup::{EnvKind, Found};
use super::templates::{Deduced, Param};
use super::{Entity, Env, Evaluator, Expr, Failure, Form, Result, Shape, Ty};
use crate::lex::{Kind, Symbol};
use crate::unit::{DeclId, DeclKind, FunctionDecl, Pos};

/// A declaration, and the environment that it is in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Candidate {
    pub decl: DeclId,
    pub env: Env,
}

/// The functions that a name may call.
#[derive(Clone)]
pub struct Overloads {
    pub name: Symbol,
    pub candidates: Found,
    /// The template arguments that are written.
    pub explicit: Option<Rc<[Entity]>>,
    /// The object before `.`.
    pub object: Option<Expr>,
    /// Where its name stands, if it has no qualifier, and so is also sought in the namespaces of the arguments.
    pub unqualified: Option<Pos>,
}

impl Overloads {
    pub fn new(name: Symbol, candidates: Found) -> Overloads {
        Overloads { name, candidates, explicit: None, object: None, unqualified: None }
    }
}

/// A function with its template arguments bound.
pub struct Instance {
    pub of: Candidate,
    /// Holds the template arguments.
    pub env: Env,
    pub arguments: Rc<[Entity]>,
    pub params: Vec<Parameter>,
    /// The return type that stands before the name.
    pub returns: Result<Ty>,
}

/// A parameter of an instance. A pack has one for each element.
pub struct Parameter {
    pub syntax: Param,
    pub name: Option<Symbol>,
    pub ty: Result<Ty>,
}

struct Viable {
    instance: Rc<Instance>,
    ranks: SmallVec<[Rank; 8]>,
}

impl Evaluator<'_> {
    pub(super) fn add_overloads(&mut self, overloads: Overloads) -> Expr {
        self.overloads.push(overloads);
        Expr { ty: Ty::UNTYPED, form: Form::Functions(self.overloads.len() - 1) }
    }

    pub(super) fn function(&self, decl: DeclId) -> FunctionDecl {
        let DeclKind::Function(function) = self.unit[decl].kind else { unreachable!("candidates are functions") };
        function
    }

    /// The class that a function is a member of.
    pub(super) fn owner(&self, env: Env) -> Option<Ty> {
        if let EnvKind::Class(class, _) = self.envs.kind(env) { Some(class) } else { None }
    }

    /// Adds the functions in the namespaces of the arguments' types.
    pub(super) fn add_associated(&mut self, overloads: &mut Overloads, arguments: &[Expr], at: Pos) -> Result<()> {
        let mut scopes = SmallVec::<[_; 4]>::new();
        for argument in arguments {
            let env = match self.types[self.types.pointee(argument.ty).unwrap_or(argument.ty)] {
                Shape::Class(class) => self.types.classes[class].parent,
                Shape::Enum(index) => self.types.enums[index].env,
                _ => continue,
            };
            let scope = self.envs.enclosing_namespace(env);
            scopes.extend((!scopes.contains(&scope)).then_some(scope));
        }
        let associated = self.declared_in(&scopes, overloads.name, at);
        let known: FxHashSet<Candidate> =
            if associated.is_empty() { FxHashSet::default() } else { overloads.candidates.iter().copied().collect() };
        for found in associated {
            let decl = &self.unit[found.decl];
            if matches!(decl.kind, DeclKind::Function(_)) && decl.pattern.is_none() && !known.contains(&found) {
                overloads.candidates.push(found);
            }
        }
        self.spend(overloads.candidates.len())
    }

    /// The best function for a call, or else why each one that takes so many arguments was passed over.
    pub(super) fn resolve(
        &mut self,
        overloads: &Overloads,
        arguments: &[Expr],
    ) -> Result<std::result::Result<Rc<Instance>, Vec<Failure>>> {
        let (mut viable, mut reasons) = (Vec::new(), Vec::new());
        for &candidate in &overloads.candidates {
            match tolerate(self.nested(|this| this.viable(candidate, overloads, arguments)))? {
                Ok(found) => viable.extend(found),
                Err(reason) => reasons.push(*reason),
            }
        }
        let Some(mut best) = viable.first() else { return Ok(Err(reasons)) };
        for other in &viable[1..] {
            if self.is_better(other, best)? {
                best = other;
            }
        }
        for other in &viable {
            let (a, b) = (&best.instance, &other.instance);
            if !same_params(a, b) && !self.is_better(best, other)? {
                let places = [a, b].map(|instance| self.whereabouts(" at", self.unit[instance.of.decl].at));
                let name = self.text(overloads.name);
                let message = format!("this call fits both `{name}`{} and `{name}`{}", places[0], places[1]);
                return Err(self.fail_here(Code::Invalid, message));
            }
        }
        Ok(Ok(best.instance.clone()))
    }

    /// The failure of a call that fits no function.
    pub(super) fn no_match(
        &self,
        overloads: &Overloads,
        arguments: &[Expr],
        mut reasons: Vec<Failure>,
    ) -> Box<Failure> {
        if let Some(index) = reasons.iter().position(|reason| reason.code != Code::Invalid) {
            return Box::new(reasons.swap_remove(index));
        }
        if let Some(at) = overloads.unqualified.filter(|_| overloads.candidates.is_empty()) {
            return self.unknown_here(at);
        }
        // The vendor has more overloads than those that are built in, but not for a register or a mask.
        let is_built_in = overloads.candidates.iter().any(|candidate| self.unit[candidate.decl].is_built_in)
            && !crate::api::has_every_form(self.text(overloads.name));
        let is_register =
            |argument: &Expr| argument.ty.is_like(Ty::MASK) || self.instance_of(argument.ty, "RegTensor").is_some();
        let has_register = arguments.iter().any(is_register);
        let (code, which) =
            if is_built_in && !has_register { (Code::Unsupported, "modelled form") } else { (Code::Invalid, "form") };
        let name = self.text(overloads.name).to_owned()
            + &self.show_arguments(overloads.explicit.as_deref().unwrap_or_default(), 4);
        let types: Vec<_> = arguments.iter().map(|argument| self.show(argument.ty)).collect();
        let mut failure = self.fail_here(code, format!("no {which} of `{name}` takes ({})", types.join(", ")));
        if let [reason] = &reasons[..] {
            failure.notes.push(reason.message.clone());
        }
        failure
    }

    fn viable(&mut self, candidate: Candidate, overloads: &Overloads, arguments: &[Expr]) -> Result<Option<Viable>> {
        let function = self.function(candidate.decl);
        let params = self.params(Some(function.params));
        let needed = params.iter().take_while(|param| param.default.is_none() && !param.is_pack).count();
        let is_variadic = params.iter().any(|param| param.is_pack);
        let template = self.params(self.unit[candidate.decl].heads[0]);
        if arguments.len() < needed
            || arguments.len() > params.len() && !is_variadic
            || overloads.explicit.is_some() && template.is_empty()
        {
            return Ok(None);
        }
        let Some(mut deduced) = self.spread(&template, overloads.explicit.as_deref().unwrap_or_default()) else {
            return Ok(None);
        };
        if deduced.contains(&None) && !self.deduce(candidate, arguments, &mut deduced)? {
            return Ok(None);
        }
        let instance = self.instance(candidate, &deduced)?;
        if let (Err(failure), false) = (&instance.returns, template.is_empty()) {
            return Err(failure.clone());
        }
        if arguments.len() > instance.params.len() {
            return Ok(None);
        }
        let mut ranks = SmallVec::new();
        for (&argument, param) in arguments.iter().zip(&instance.params) {
            let ty = param.ty.clone()?;
            ranks.push(self.rank(argument, ty, true)?.ok_or_else(|| self.mismatch(argument, ty))?);
        }
        let is_const = overloads.object.or_else(|| self.this()).is_some_and(|object| object.ty.is_const());
        ranks.push(if is_const == function.is_const || self.owner(candidate.env).is_none() {
            Rank::Exact
        } else {
            Rank::Qualified
        });
        Ok(Some(Viable { instance, ranks }))
    }

    /// The types of a function's parameters, with holes for its template parameters.
    fn patterns(&mut self, Candidate { decl, env }: Candidate) -> Result<Rc<[Option<Entity>]>> {
        if let Some(patterns) = self.templates.patterns.get(&(decl, env)) {
            return Ok(patterns.clone());
        }
        let template = self.params(self.unit[decl].heads[0]);
        let holes = self.bind_holes(&template, env);
        let params = self.params(Some(self.function(decl).params));
        let pattern = |param: &Param| {
            self.visit(param.start, holes, |this| {
                this.cursor.pack_index = Some(0);
                this.pattern(|this| Ok(Entity::Type(this.parameter()?.0)))
            })
        };
        let patterns: Rc<[_]> = params.iter().map(pattern).collect::<Result<_>>()?;
        self.templates.patterns.insert((decl, env), patterns.clone());
        Ok(patterns)
    }

    /// Deduces the template arguments that are not written. Says whether the arguments agree on them.
    fn deduce(&mut self, candidate: Candidate, arguments: &[Expr], deduced: &mut Deduced) -> Result<bool> {
        let (patterns, template) = (self.patterns(candidate)?, self.params(self.unit[candidate.decl].heads[0]));
        let params = self.params(Some(self.function(candidate.decl).params));
        let written = deduced.clone();
        let mut packs = vec![Vec::new(); template.len()];
        for (index, &argument) in arguments.iter().enumerate() {
            let index = index.min(params.len() - 1);
            let Some(Entity::Type(pattern)) = patterns[index].filter(|&pattern| self.types.is_dependent(pattern))
            else {
                continue;
            };
            // An argument that deduces nothing may still convert, if its parameter's type is settled otherwise.
            for (hole, found) in self.deduce_from(pattern, argument, &template)?.into_iter().enumerate() {
                match found.filter(|_| written[hole].is_none()) {
                    Some(found) if params[index].is_pack && template[hole].is_pack => packs[hole].push(found),
                    Some(found) if *deduced[hole].get_or_insert(found) != found => return Ok(false),
                    _ => {}
                }
            }
        }
        for (slot, pack) in deduced.iter_mut().zip(packs).filter(|(_, pack)| !pack.is_empty()) {
            *slot = Some(self.templates.add_pack(&pack));
        }
        Ok(true)
    }

    fn deduce_from(&mut self, pattern: Ty, argument: Expr, template: &[Param]) -> Result<Deduced> {
        let (pattern, actual) = match self.types[pattern] {
            _ if argument.ty == Ty::UNTYPED => return Ok(Vec::new()),
            Shape::Reference { to, is_rvalue: true } if argument.is_lvalue() && to.qualifiers == 0 => {
                (to, self.types.reference(argument.ty, false))
            }
            Shape::Reference { to, .. } => (to, argument.ty),
            _ => (pattern, self.types.decay(argument.ty)),
        };
        let mut deduced = Deduced::new();
        if self.match_type(pattern, actual, template, &mut deduced) {
            return Ok(deduced);
        }
        for (base, _) in self.ancestry(actual)? {
            deduced.clear();
            if self.match_type(pattern, base, template, &mut deduced) {
                return Ok(deduced);
            }
        }
        Ok(Vec::new())
    }

    /// Parses a parameter of a function.
    fn parameter(&mut self) -> Result<(Ty, Option<Pos>)> {
        let base = self.specifiers()?.ty;
        let (ty, name) = self.declarator(base)?;
        if self.has_auto(ty) {
            return Err(self.unsupported("a parameter of type `auto`"));
        }
        if !matches!(self.kind(), Kind::Comma | Kind::CloseParen | Kind::Assign) {
            return Err(self.expected("`,` or `)`"));
        }
        Ok((if matches!(self.types[ty], Shape::Array(..)) { self.types.decay(ty) } else { ty }, name))
    }

    pub(super) fn instance(&mut self, of: Candidate, deduced: &Deduced) -> Result<Rc<Instance>> {
        let decl = self.unit[of.decl];
        let template = self.params(decl.heads[0].filter(|_| !deduced.is_empty()));
        let (env, arguments) = self.bind_params(&template, deduced, of.env)?;
        let key = (of.decl, of.env, arguments.clone());
        if let Some(instance) = self.templates.functions.get(&key) {
            return Ok(instance.clone());
        }
        let mut params = Vec::new();
        for &syntax in self.params(Some(self.function(of.decl).params)).iter() {
            let mut add = |this: &mut Self| {
                let parsed = tolerate(this.parameter())?;
                let name = parsed.as_ref().map_or(syntax.name, |parsed| parsed.1.map(|at| this.tokens()[at].symbol));
                params.push(Parameter { syntax, name, ty: parsed.map(|parsed| parsed.0) });
                Ok(())
            };
            self.visit(syntax.start, env, |this| match syntax.is_pack {
                true => this.for_each_in_packs(syntax.start, syntax.end, add),
                false => add(this),
            })?;
        }
        let returns =
            match [Kind::Constructor, Kind::Operator].map(Kind::symbol).iter().position(|&name| name == decl.name) {
                Some(0) => Ok(Ty::VOID),
                conversion => tolerate(self.visit(conversion.map_or(decl.start, |_| decl.at + 1), env, Self::type_id))?,
            };
        let instance = Rc::new(Instance { of, env, arguments, params, returns });
        self.templates.functions.insert(key, instance.clone());
        Ok(instance)
    }

    fn is_better(&mut self, a: &Viable, b: &Viable) -> Result<bool> {
        let pairs = || a.ranks.iter().zip(&b.ranks);
        if a.ranks != b.ranks {
            return Ok(pairs().all(|(a, b)| a <= b));
        }
        let (a, b) = (a.instance.of, b.instance.of);
        let (first, second) = (self.unit[a.decl], self.unit[b.decl]);
        if first.is_built_in != second.is_built_in {
            return Ok(second.is_built_in);
        }
        if first.heads[0].is_none() || second.heads[0].is_none() {
            return Ok(first.heads[0].is_none() && second.heads[0].is_some());
        }
        let mut plain = |candidate| -> Result<(Vec<_>, bool)> {
            let patterns = self.patterns(candidate)?;
            let is_variadic = self.params(Some(self.function(candidate.decl).params)).iter().any(|param| param.is_pack);
            let bare = |pattern: &Option<Entity>| match *pattern {
                Some(Entity::Type(ty)) => Some(Entity::Type(self.types.referent(ty).unwrap_or(ty).unqualified())),
                other => other,
            };
            Ok((patterns.iter().map(bare).collect(), is_variadic))
        };
        let ((a, a_is_variadic), (b, b_is_variadic)) = (plain(a)?, plain(b)?);
        Ok(self.is_narrower(&a, &b) || !a_is_variadic && b_is_variadic && !self.is_narrower(&b, &a))
    }

    /// The instance that has the body: a specialization, the function itself, or a definition that stands elsewhere.
    pub(super) fn definition(&mut self, declared: &Rc<Instance>) -> Result<Rc<Instance>> {
        let decl = self.unit[declared.of.decl];
        if decl.is_built_in {
            return Ok(declared.clone());
        }
        let mut others = self.namesakes(declared.of.decl);
        others.extend(self.unit.qualified(decl.name));
        others.retain(|other| matches!(self.unit[*other].kind, DeclKind::Function(_)) && self.is_definition(*other));
        let mut general = self.is_definition(declared.of.decl).then(|| declared.clone());
        for other in others {
            let is_special =
                self.unit[other].heads[0].is_some_and(|open| self.tokens().kind(open + 1) == Kind::Greater);
            if (is_special || general.is_none())
                && let Ok(Some(found)) = tolerate(self.nested(|this| this.redeclaration(declared, other, is_special)))?
            {
                if is_special {
                    return Ok(found);
                }
                general = Some(found);
            }
        }
        let missing =
            || format!("`{}` is declared, but its definition is not in the source", self.show_function(declared));
        general.ok_or_else(|| self.fail_here(Code::Undeclared, missing()))
    }

    /// The instance of `other`, if that declares the same function.
    fn redeclaration(&mut self, declared: &Instance, other: DeclId, is_special: bool) -> Result<Option<Rc<Instance>>> {
        let (decl, is_template) = (self.unit[other], self.unit[declared.of.decl].heads[0].is_some());
        let own = self.params(decl.heads[0].filter(|_| is_template));
        if self.function(other).is_const != self.function(declared.of.decl).is_const
            || !is_special && own.len() != declared.arguments.len()
            || decl.qualifier.is_none() && is_template != decl.heads[0].is_some()
        {
            return Ok(None);
        }
        let Some(env) = self.env_of_definition(other, decl.heads[usize::from(is_template)], declared.of.env)? else {
            return Ok(None);
        };
        if let Some(open) = decl.pattern {
            let (written, template) =
                (self.visit(open, env, Self::template_arguments)?, self.params(self.unit[declared.of.decl].heads[0]));
            let Some(mut deduced) = self.spread(&template, &written) else { return Ok(None) };
            deduced
                .iter_mut()
                .zip(declared.arguments.iter())
                .for_each(|(slot, &argument)| *slot = slot.or(Some(argument)));
            if self.bind_params(&template, &deduced, declared.of.env)?.1 != declared.arguments {
                return Ok(None);
            }
        }
        let deduced = declared.arguments.iter().take(own.len()).copied().map(Some).collect();
        let instance = self.instance(Candidate { decl: other, env }, &deduced)?;
        Ok(same_params(declared, &instance).then_some(instance))
    }

    /// Where a definition is walked, if its qualifier names the class or the namespace `home`.
    fn env_of_definition(&mut self, definition: DeclId, class_head: Option<Pos>, home: Env) -> Result<Option<Env>> {
        let decl = self.unit[definition];
        let Some(qualifier) = decl.qualifier else { return Ok(Some(home)) };
        let (params, outer) = (self.params(class_head), self.envs.namespace(decl.scope));
        let named = |this: &mut Self, env| {
            this.visit(qualifier, env, |this| {
                let mut entity = this.first_name()?;
                while this.eat(Kind::Scope) && this.cursor.pos < decl.at {
                    entity = this.name_in(entity)?;
                }
                Ok(entity)
            })
        };
        let holes = self.bind_holes(&params, outer);
        match (named(self, holes)?, self.envs.kind(home)) {
            (Entity::Namespace(scope), EnvKind::Namespace(wanted)) => Ok((scope == wanted).then_some(home)),
            (Entity::Type(pattern), EnvKind::Class(class, _)) => {
                let mut deduced = vec![None; params.len()];
                if !self.match_type(pattern, class, &params, &mut deduced) {
                    return Ok(None);
                }
                let (bound, _) = self.bind_params(&params, &deduced, outer)?;
                if named(self, bound)? != Entity::Type(class) {
                    return Ok(None);
                }
                Ok(Some(self.envs.add(EnvKind::Class(class, bound))))
            }
            _ => Ok(None),
        }
    }

    /// A function with its class and its template arguments.
    pub(super) fn show_function(&self, instance: &Instance) -> String {
        let decl = &self.unit[instance.of.decl];
        let name = if decl.name == Kind::Constructor.symbol() { self.tokens()[decl.at].symbol } else { decl.name };
        let owner = self.owner(instance.of.env).map_or(String::new(), |class| self.show(class) + "::");
        format!("{owner}{}{}", self.text(name), self.show_arguments(&instance.arguments, 4))
    }
}

/// Whether two instances take the same types. Two types that are not understood are taken to be the same.
pub fn same_params(a: &Instance, b: &Instance) -> bool {
    let ty = |param: &Parameter| param.ty.as_ref().ok().map(|ty| ty.unqualified());
    a.params.iter().map(ty).eq(b.params.iter().map(ty))
}
