//! Finds the definitions that stand apart from their declarations.

use rustc_hash::FxHashMap;
use vfjit_ir::Code;

use super::deduce::{Bindings, Fit};
use super::functions::Candidate;
use super::scopes::EnvKind;
use super::specializations::Specializations;
use super::{Env, Sema};
use crate::cxx::failure::{Failure, Result, defer};
use crate::cxx::tree::FunctionId;
use crate::cxx::types::{Entity, Ty};
use crate::lex::{Kind, Symbol};
use crate::unit::{Decl, DeclId, DeclKind, Pos, Scope};

/// What a declaration that introduces no name is a member of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Home {
    Scope(Scope),
    Class(Ty),
    /// Any instance of a class template that its qualifier matches.
    Instances,
}

#[derive(Default)]
pub struct Definitions {
    /// How many redeclarations of each name have been given a home.
    sorted: FxHashMap<Symbol, usize>,
    /// By name, home, and whether they specialize a template.
    by_home: FxHashMap<(Symbol, Home, bool), Vec<DeclId>>,
    /// The explicit specializations whose qualifier is not understood, and why.
    homeless: Vec<(DeclId, Box<Failure>)>,
    pub specializations: FxHashMap<Candidate, Specializations>,
}

impl Sema<'_> {
    /// The definitions with a qualifier, of a name in the class or namespace of a declaration.
    pub(super) fn out_of_line(&mut self, of: Candidate) -> Result<Vec<Candidate>> {
        self.redeclared(of, false)
    }

    /// The specializations of any template of that name.
    pub(super) fn specializing(&mut self, of: Candidate) -> Result<Vec<Candidate>> {
        self.redeclared(of, true)
    }

    fn redeclared(&mut self, of: Candidate, specializes: bool) -> Result<Vec<Candidate>> {
        let decl = self.unit[of.decl];
        if self.unit.redeclarations(decl.name).is_empty() {
            return Ok(Vec::new());
        }
        self.sort_redeclarations(decl.name)?;
        self.refuse_homeless(of)?;
        let at_home = |this: &Self, home| this.definitions.by_home.get(&(decl.name, home, specializes)).cloned();
        // What is in an inline namespace is a member of the one around it too.
        let scopes = std::iter::successors(Some(decl.scope), |&scope| {
            self.unit[scope].parent.filter(|_| self.unit[scope].is_inline)
        });
        let homes = scopes.map(Home::Scope).chain(self.envs.class(of.env).map(Home::Class));
        let mut found: Vec<_> =
            homes.flat_map(|home| at_home(self, home)).flatten().map(|decl| Candidate { decl, ..of }).collect();
        for other in at_home(self, Home::Instances).into_iter().flatten() {
            match defer(self.apart(|this| this.env_of_definition(other, of.env)))? {
                Ok(env) => found.extend(env.map(|env| Candidate { decl: other, env })),
                // To miss a specialization would go unnoticed, unlike a missing definition.
                Err(failure) if specializes && failure.code != Code::Invalid => return Err(failure),
                Err(_) => {}
            }
        }
        self.spend(found.len()).map(|()| found)
    }

    /// Fails if a specialization whose qualifier is not understood may be one of this member.
    fn refuse_homeless(&self, of: Candidate) -> Result<()> {
        let Some(class) = self.envs.class(of.env).and_then(|ty| self.types.class(ty)) else { return Ok(()) };
        let class_name = self.unit[self.types.classes[class].decl].name;
        let may_be = |decl: &Decl| {
            decl.name == self.unit[of.decl].name
                && self
                    .tokens()
                    .slice(decl.qualifier.unwrap_or(decl.at)..decl.at)
                    .iter()
                    .any(|token| token.symbol == class_name)
        };
        let found = self.definitions.homeless.iter().find(|homeless| may_be(&self.unit[homeless.0]));
        found.map_or(Ok(()), |homeless| Err(homeless.1.clone()))
    }

    /// Whether a definition of a member specializes a template, if its one `template <>` could also be its class's.
    fn owns_only_head(&mut self, decl: &Decl, class: Ty) -> Result<Option<bool>> {
        let heads: Vec<_> = decl.outer_heads.into_iter().chain([decl.head]).flatten().collect();
        if decl.pattern.is_some() || !matches!(heads[..], [open] if self.tokens().kind(open + 1) == Kind::Greater) {
            return Ok(None);
        }
        Ok(defer(self.class_body(class))?.ok().map(|body| !self.envs.is_templated(body.env)))
    }

    fn sort_redeclarations(&mut self, name: Symbol) -> Result<()> {
        loop {
            let next = self.definitions.sorted.entry(name).or_default();
            let Some(&id) = self.unit.redeclarations(name).get(*next) else { return Ok(()) };
            *next += 1;
            let decl = self.unit[id];
            let is_empty = |open: Pos| self.tokens().kind(open + 1) == Kind::Greater;
            let mut specializes = decl.pattern.is_some() || decl.head.is_some_and(is_empty);
            let home = match decl.qualifier {
                None => Home::Scope(decl.scope),
                Some(_) if !decl.outer_heads.into_iter().flatten().all(is_empty) => Home::Instances,
                Some(_) if !self.unit.is_namespace(decl.scope) => continue,
                Some(start) => {
                    let env = self.envs.namespace(decl.scope);
                    match defer(self.apart(|this| this.visit(start, env, |this| this.qualifier(decl.at))))? {
                        Ok(Entity::Namespace(scope)) => Home::Scope(scope),
                        Ok(Entity::Type(class)) => {
                            specializes = self.owns_only_head(&decl, class)?.unwrap_or(specializes);
                            Home::Class(class.unqualified())
                        }
                        Err(failure) if self.unit.is_explicit_specialization(id) => {
                            self.definitions.homeless.push((id, failure));
                            continue;
                        }
                        _ => continue,
                    }
                }
            };
            self.definitions.by_home.entry((name, home, specializes)).or_default().push(id);
        }
    }

    /// Parses a qualifier up to the name at `end`, or up to a class that depends on a hole.
    pub(super) fn qualifier(&mut self, end: Pos) -> Result<Entity> {
        let first = self.first_name()?;
        self.rest_of_qualifier(first, end)
    }

    fn rest_of_qualifier(&mut self, mut entity: Entity, end: Pos) -> Result<Entity> {
        while !self.types.is_dependent(entity) && self.eat(Kind::Scope) && self.cursor.pos < end {
            entity = self.name_in(entity)?;
        }
        Ok(entity)
    }

    /// Where the arguments of a specialization are looked up. With a qualifier, that is not where its template is.
    pub(super) fn written_in(&self, special: Candidate) -> Env {
        let decl = &self.unit[special.decl];
        let is_elsewhere = decl.qualifier.is_some() && self.envs.class(special.env).is_none();
        is_elsewhere.then(|| self.envs.known_namespace(decl.scope)).flatten().unwrap_or(special.env)
    }

    /// Where a definition is analysed, if its qualifier matches the class whose environment is `home`.
    fn env_of_definition(&mut self, definition: DeclId, home: Env) -> Result<Option<Env>> {
        let (decl, classes) = (self.unit[definition], self.envs.classes(home).collect::<Vec<_>>());
        let (Some(start), Some(&innermost)) = (decl.qualifier, classes.first()) else { return Ok(None) };
        let name = self.unit[self.types.classes[self.class_index(innermost)?].decl].name;
        if !self.tokens().slice(start..decl.at).iter().any(|token| token.symbol == name) {
            return Ok(None);
        }
        let namespace = self.envs.namespace(decl.scope);
        self.visit(start, namespace, |this| {
            let (mut entity, mut env) = (None, None::<Env>);
            let heads: Vec<_> = decl.outer_heads.into_iter().flatten().map(|open| this.params(open)).collect();
            for params in heads.iter().filter(|params| !params.is_empty()) {
                this.cursor.env = this.bind_holes(params, env.unwrap_or(namespace));
                let from = this.cursor.pos;
                let named = entity.map_or_else(|| this.first_name(), Ok)?;
                let Entity::Type(pattern) = this.rest_of_qualifier(named, decl.at)? else { return Ok(None) };
                let mut bindings = Bindings::default();
                let mut matches = |class: &&Ty| {
                    bindings = Bindings::default();
                    this.match_type(pattern, **class, Fit::Exact, &mut bindings)
                };
                let Some(&class) = classes.iter().find(|class| matches(class)) else { return Ok(None) };
                if !this.is_defined_by(class, pattern, params.len())? {
                    return Ok(None);
                }
                let deduced = bindings.arguments(params).into_iter();
                let arguments: Vec<_> = deduced.map(|found| found.unwrap_or_else(|| this.pack(&[]))).collect();
                if this.is_from_partial(class)? {
                    // What was not deduced is checked by putting the arguments back in.
                    let (end, bound) = (this.cursor.pos, this.bind_each(params, &arguments, env.unwrap_or(namespace)));
                    let parse = |this: &mut Self| {
                        let named = entity.map_or_else(|| this.first_name(), Ok)?;
                        this.rest_of_qualifier(named, end)
                    };
                    if this.substituting(|this| this.visit(from, bound, parse))? != Entity::Type(class) {
                        return Ok(None);
                    }
                }
                let parent = this.types.classes[this.class_index(class)?].parent;
                let bound = this.bind_each(params, &arguments, env.unwrap_or(parent));
                (entity, env) = (Some(Entity::Type(class)), Some(this.envs.add(EnvKind::Class(class, bound))));
            }
            let (Some(entity), Some(env)) = (entity, env) else { return Ok(None) };
            Ok(match this.rest_of_qualifier(entity, decl.at)? {
                last if last != Entity::Type(innermost) => None,
                last if last == entity => Some(env),
                _ => Some(this.envs.add(EnvKind::Class(innermost, env))),
            })
        })
    }

    fn is_from_partial(&mut self, instance: Ty) -> Result<bool> {
        let chosen = self.class_body(instance)?.decl;
        Ok(self.unit[chosen].pattern.is_some())
    }

    /// Whether an instance comes from the template or the partial specialization that a pattern with so many holes names.
    fn is_defined_by(&mut self, instance: Ty, pattern: Ty, holes: usize) -> Result<bool> {
        let class = &self.types.classes[self.class_index(instance)?];
        let primary = Candidate { decl: class.decl, env: class.parent };
        let chosen = self.class_body(instance)?.decl;
        let own = self.pattern_of(primary, Candidate { decl: chosen, ..primary })?;
        let named = self.types.classes[self.class_index(pattern)?].arguments;
        let (own, named) = (self.types[own].clone(), self.types[named].clone());
        // An argument that is not deduced covers a hole, so only their number tells `<T, U>` from `<T, void_t<...>>`.
        Ok(self.template_params(chosen).len() == holes && self.covers(&own, &named) && self.covers(&named, &own))
    }

    /// The instance that has the body: a specialization, the function itself, or a definition that stands elsewhere.
    pub fn definition(&mut self, declared: FunctionId) -> Result<FunctionId> {
        if let Some(defined) = self.functions[declared].definition {
            return Ok(defined);
        }
        let defined = self.apart(|this| this.find_definition(declared))?;
        self.functions[declared].definition = Some(defined);
        Ok(defined)
    }

    fn find_definition(&mut self, declared: FunctionId) -> Result<FunctionId> {
        let of = self.functions[declared].of;
        let decl = self.unit[of.decl];
        if decl.head.is_some()
            && let Some(special) = self.function_specialization(declared)?
        {
            return Ok(special);
        }
        let mut others = self.out_of_line(of)?;
        others.sort_by_key(|other| !self.unit.is_explicit_specialization(other.decl));
        match self.is_definition(of.decl) {
            true => others.retain(|other| self.unit.is_explicit_specialization(other.decl)),
            false => {
                others.extend(self.unit.declared(decl.scope, decl.name).iter().map(|&decl| Candidate { decl, ..of }))
            }
        }
        for other in others {
            if matches!(self.unit[other.decl].kind, DeclKind::Function(_)) && self.is_definition(other.decl) {
                match defer(self.substituting(|this| this.redeclaration(declared, other)))? {
                    Ok(Some(found)) => return Ok(found),
                    Err(failure) if !failure.is_soft && self.unit.is_explicit_specialization(other.decl) => {
                        return Err(failure);
                    }
                    _ => {}
                }
            }
        }
        if self.is_definition(of.decl) {
            return Ok(declared);
        }
        if self.functions[declared].class.is_none()
            && let Some(found) = self.definition_across_friends(declared)?
        {
            return Ok(found);
        }
        if self.functions[declared].class.is_none() && self.unit.defines_friend(self.unit[of.decl].name) {
            let message = "a friend that a class unrelated to its parameters defines is not modelled";
            return Err(Failure::new(Code::Unsupported, Failure::AT_USE, message.into()));
        }
        let message =
            format!("`{}` is declared, but its definition is not in the source", self.show_function(declared));
        Err(Failure::new(Code::Undeclared, Failure::AT_USE, message))
    }

    /// The definition of a friend in the namespace around its class, or that of a function as a friend.
    fn definition_across_friends(&mut self, declared: FunctionId) -> Result<Option<FunctionId>> {
        let (of, params) = (self.functions[declared].of, self.functions[declared].params.clone());
        let (name, home) = (self.unit[of.decl].name, self.envs.enclosing_namespace(of.env));
        let types: Vec<_> = params.iter().filter_map(|param| param.ty.clone().ok()).collect();
        let mut others = self.associated_friends(&types, name)?;
        others.retain(|other| self.is_definition(other.decl) && self.envs.enclosing_namespace(other.env) == home);
        if self.unit[of.decl].scope != home {
            self.sort_redeclarations(name)?;
            let env = self.envs.namespace(home);
            let qualified = self.definitions.by_home.get(&(name, Home::Scope(home), false)).into_iter().flatten();
            others.extend(self.unit.declared(home, name).iter().chain(qualified).map(|&decl| Candidate { decl, env }));
        }
        for other in others {
            if matches!(self.unit[other.decl].kind, DeclKind::Function(_))
                && let Ok(Some(found)) = defer(self.substituting(|this| this.redeclaration(declared, other)))?
            {
                return self.definition(found).map(Some);
            }
        }
        Ok(None)
    }

    /// The instance of `other`, if that declares the same function.
    fn redeclaration(&mut self, declared: FunctionId, other: Candidate) -> Result<Option<FunctionId>> {
        let arguments: Vec<_> = self.types[self.functions[declared].arguments].iter().copied().map(Some).collect();
        if self.template_params(other.decl).len() != arguments.len() {
            return Ok(None);
        }
        let instance = self.instance(other, &arguments)?;
        if self.is_same_function(declared, instance)? {
            return Ok(Some(instance));
        }
        let [own, others] = [declared, instance].map(|function| &self.functions[function].params);
        let unknown =
            own.iter().zip(others.iter()).filter(|pair| pair.0.ty.is_ok()).find_map(|pair| pair.1.ty.clone().err());
        unknown.filter(|_| own.len() == others.len()).map_or(Ok(None), Err)
    }

    /// Whether two instances in one scope come from declarations of one function.
    pub(crate) fn is_same_function(&mut self, a: FunctionId, b: FunctionId) -> Result<bool> {
        let (first, second) = (&self.functions[a], &self.functions[b]);
        let (of, is_template) = ([first.of, second.of], !self.types[first.arguments].is_empty());
        let qualifiers = of.map(|of| (self.syntax(of.decl).qualifiers, self.syntax(of.decl).reference));
        let is_converter = self.unit[of[0].decl].name == Kind::Operator.symbol();
        let returns = [first, second].map(|function| function.returns.clone().map_err(|failure| failure.is_soft));
        if qualifiers[0] != qualifiers[1]
            || !first.takes_the_same(second)
            || first.arguments != second.arguments
            || (is_template || is_converter) && returns[0] != returns[1]
        {
            return Ok(false);
        }
        let mut patterns = |of| -> Result<Vec<Entity>> {
            let patterns = if is_template { self.patterns(of)? } else { Default::default() };
            Ok(patterns.iter().map(|pattern| pattern.clone().unwrap_or(Entity::Opaque(0))).collect())
        };
        let (first, second) = (patterns(of[0])?, patterns(of[1])?);
        Ok(self.covers(&first, &second) && self.covers(&second, &first))
    }
}
