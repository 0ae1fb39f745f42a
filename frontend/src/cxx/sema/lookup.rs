//! Name lookup in blocks and namespaces. A name means what was declared before it.

use smallvec::SmallVec;

use super::Sema;
use super::functions::Candidate;
use super::overload::Overloads;
use super::scopes::EnvKind;
use crate::cxx::failure::{Result, defer};
use crate::cxx::types::{Entity, Ty};
use crate::lex::{Kind, Origin, Symbol};
use crate::unit::{Body, DeclId, DeclKind, Decls, Pos, Scope};

pub type Scopes = SmallVec<[Scope; 8]>;

/// Declarations of one name, each with the environment that it is in.
pub type Found = SmallVec<[Candidate; 4]>;

/// A name that is sought.
#[derive(Clone, Copy)]
pub struct Query {
    pub name: Symbol,
    /// Only what is declared before this token is seen.
    pub before: Pos,
    /// Before `::` and after `struct`, variables and functions hide nothing.
    pub wants_type: bool,
    /// The prelude does not see the user's declarations.
    pub is_in_prelude: bool,
}

impl Query {
    /// The same name, wherever it is declared.
    pub fn anywhere(self) -> Query {
        Query { before: Pos::MAX, ..self }
    }
}

impl Sema<'_> {
    /// A name as it is written at a token.
    pub(super) fn query(&self, name: Symbol, at: Pos) -> Query {
        let tokens = self.tokens();
        let wants_type = tokens.kind(at + 1) == Kind::Scope
            || matches!(tokens.kind(at.max(1) - 1), Kind::Struct | Kind::Class | Kind::Union | Kind::Enum);
        Query { name, before: at, wants_type, is_in_prelude: tokens[at].origin == Origin::BUILT_IN }
    }

    /// A name that the construct being analysed implies, such as that of an operator.
    pub(super) fn implied(&self, name: Symbol) -> Query {
        Query { wants_type: false, ..self.query(name, self.site) }
    }

    /// Looks up a name that has no qualifier. The name of an operator `skips_members`.
    pub(super) fn lookup(&mut self, query: Query, skips_members: bool) -> Result<Option<Entity>> {
        let (mut env, mut is_complete) = (self.cursor.env, false);
        // The classes that lack the name, as far as their bases are known.
        let mut passed = SmallVec::<[Ty; 2]>::new();
        let innermost = loop {
            let kind = self.envs.kind(env);
            env = match kind {
                EnvKind::Namespace(scope) => break scope,
                EnvKind::Class(_, outer) if skips_members => outer,
                // In a lambda, `operator()` is not its own. Only its implicit members name its class.
                EnvKind::Class(ty, outer) if self.is_closure(ty) && query.name != Kind::ThisClass.symbol() => outer,
                EnvKind::Class(ty, outer) => {
                    // Only an explicit specialization of a member stands outside the class and shares its environment.
                    let body = self.class_body(ty)?;
                    let sees_all_bases = body.env == env && !self.encloses(&body, self.cursor.pos);
                    if let Some(found) =
                        self.member(ty, if is_complete { query.anywhere() } else { query }, sees_all_bases)?
                    {
                        passed.iter().try_for_each(|&class| self.refuse_hiding_base(class, query.name))?;
                        let is_dependent = self.envs.is_templated(outer) && self.member_may_depend(ty, query.name)?;
                        self.dependent_uses += usize::from(is_dependent);
                        return Ok(Some(found));
                    }
                    passed.extend((!body.bases.is_empty()).then_some(ty));
                    outer
                }
                EnvKind::Template(outer) | EnvKind::Function(outer) | EnvKind::Block(outer) => {
                    is_complete |= matches!(kind, EnvKind::Function(_));
                    match self.envs.bound(env, query.name, query.before) {
                        Some(Entity::Variable(_) | Entity::Constant(..)) if query.wants_type => {
                            match self.envs.hidden_tag(env, query.name, query.before) {
                                None => outer,
                                tag => return Ok(tag),
                            }
                        }
                        None => outer,
                        found => {
                            let is_alias = matches!(found, Some(Entity::Type(_))) && self.envs.is_templated(outer);
                            let is_parameter = matches!(kind, EnvKind::Template(_));
                            // A local enumerator may have its value from a parameter.
                            self.value_uses += usize::from(
                                matches!(found, Some(Entity::Constant(..))) && self.envs.is_templated(outer),
                            );
                            if (is_alias || is_parameter) && self.envs.is_independent(env, query.name) {
                                self.value_uses += usize::from(is_parameter);
                            } else {
                                self.dependent_uses += usize::from(is_alias || is_parameter);
                            }
                            return Ok(found);
                        }
                    }
                }
            };
        };
        // A `using namespace` shows its names in the nearest namespace that holds both it and them.
        let mut nominated = self.nominated_by_blocks(query.before);
        let mut next = Some(innermost);
        while let Some(scope) = next {
            self.unit.nominate(scope, query.before, &mut nominated);
            let is_inside = |inner: &Scope| self.unit.outwards(*inner).any(|outer| outer == scope);
            let visible: Scopes = nominated.iter().copied().filter(is_inside).collect();
            self.spend(visible.len() / 8)?;
            if !query.is_in_prelude {
                visible.iter().try_for_each(|&scope| self.require_all_in(scope, query.name))?;
            }
            let found = self.declared_in(&visible, query)?;
            if let Some(entity) = self.entity_of(&found, query)? {
                // No base is taken to hide a namespace, or a type such as `half`.
                let is_type = matches!(entity, Entity::Type(_) | Entity::Template(..));
                if !(matches!(entity, Entity::Namespace(_)) || is_type && self.unit[found[0].decl].is_built_in) {
                    passed.iter().try_for_each(|&class| self.refuse_hiding_base(class, query.name))?;
                }
                return Ok(Some(entity));
            }
            next = self.unit[scope].parent;
        }
        // A call would go on to find it through its arguments.
        if self.unit.has_function(query.name) {
            passed.iter().try_for_each(|&class| self.refuse_hiding_base(class, query.name))?;
        }
        Ok(None)
    }

    /// Whether a member of a class template may depend on its parameters. An alias or a variable does not if it names
    /// none of them, and no other member.
    fn member_may_depend(&mut self, class: Ty, name: Symbol) -> Result<bool> {
        let (body, [member]) = (self.class_body(class)?, &self.own_members(class, name)?[..]) else { return Ok(true) };
        let decl = &self.unit[member.decl];
        let is_plain = matches!(decl.kind, DeclKind::Alias(_) | DeclKind::Variable { .. })
            && decl.head.is_none()
            && body.bases.is_empty();
        let is_inner = |at: Pos| {
            let symbol = self.tokens()[at].symbol;
            let is_member = |class| {
                self.types.class(class).is_some_and(|class| self.types.classes[class].declares(self.unit, symbol))
            };
            self.envs.nearest(body.env, symbol, at).is_some() || self.envs.classes(body.env).any(is_member)
        };
        Ok(!is_plain
            || (decl.start..self.tokens().find(decl.at, &[Kind::Semicolon])).any(|at| at != decl.at && is_inner(at)))
    }

    /// Looks for a name that the rules do not find. The vendor's compiler also looks in bases that depend on a template
    /// parameter, and a header that is read alone lacks what its includer would have declared first.
    pub(super) fn lookup_leniently(&mut self, query: Query) -> Result<Option<Entity>> {
        let classes: SmallVec<[Ty; 2]> = self.envs.classes(self.cursor.env).collect();
        for &class in &classes {
            if let Some(found) = self.member(class, query.anywhere(), true)? {
                return Ok(Some(found));
            }
        }
        let namespace = self.envs.enclosing_namespace(self.cursor.env);
        let namespace = self.envs.namespace(namespace);
        let later = self.visit(self.cursor.pos, namespace, |this| this.lookup(query.anywhere(), false))?;
        if later.is_some() {
            classes.iter().try_for_each(|&class| self.refuse_hiding_base(class, query.name))?;
        }
        match later.is_none().then(|| self.unit.seek_tiling(query.name)).flatten() {
            Some(scope) => self.lookup_in(scope, query.anywhere()),
            None => Ok(later),
        }
    }

    fn nominated_by_blocks(&self, before: Pos) -> Scopes {
        let mut nominated = Scopes::new();
        self.envs
            .directives(self.cursor.env, before)
            .for_each(|scope| self.unit.nominate(scope, before, &mut nominated));
        nominated
    }

    /// Looks up `scope::name`. The namespaces that one is `using` are searched only if it lacks the name.
    pub(super) fn lookup_in(&mut self, scope: Scope, query: Query) -> Result<Option<Entity>> {
        let (mut scopes, mut found, mut next) = (Scopes::from_slice(&[scope]), Found::new(), 0);
        while let Some(&scope) = scopes.get(next) {
            next += 1;
            if !query.is_in_prelude {
                self.require_all_in(scope, query.name)?;
            }
            let here = self.declared_in(&[scope], query)?;
            for &(target, at) in &self.unit[scope].directives {
                let is_searched =
                    self.unit[target].is_inline || here.is_empty() && self.unit.precedes(at, query.before);
                scopes.extend((is_searched && !scopes.contains(&target)).then_some(target));
            }
            found.extend(here);
        }
        self.entity_of(&found, query)
    }

    /// Whether a declaration's point of declaration comes before a token.
    pub(super) fn is_declared_before(&self, id: DeclId, before: Pos) -> bool {
        let (decl, tokens) = (&self.unit[id], self.tokens());
        let end = |start| tokens.find(start, &[Kind::Semicolon, Kind::OpenBrace]);
        let is_inside = |start| before != Pos::MAX && self.unit.precedes(before, end(start));
        self.unit.precedes(decl.at, before)
            && !match decl.kind {
                DeclKind::Alias(start) => is_inside(start),
                DeclKind::Using(_) => is_inside(decl.at),
                DeclKind::Function(function) => function.initializers.is_none() && is_inside(function.params),
                _ => false,
            }
    }

    /// The declarations in some namespaces that a query sees. The user's come first, and then the prelude's.
    pub(super) fn declared_in(&mut self, scopes: &[Scope], query: Query) -> Result<Found> {
        if !query.is_in_prelude {
            self.unit.seek_in_cann(query.name).map_err(|error| self.unreadable_library(&error))?;
        }
        self.unit.seek_built_in(query.name, scopes);
        let mut found = Found::new();
        for &scope in scopes {
            let unit = &*self.unit;
            let is_visible = |&id: &DeclId| match unit[id].kind {
                DeclKind::Namespace(inner) if unit[id].is_built_in => {
                    unit[inner].opened_at == 0 || unit.precedes(unit[inner].opened_at, query.before)
                }
                _ => unit[id].is_built_in || !query.is_in_prelude && self.is_declared_before(id, query.before),
            };
            let mut decls: Decls = unit.declared(scope, query.name).iter().copied().filter(is_visible).collect();
            // Outside its own namespaces, the prelude only stands in for headers that the user may have.
            let replaces = |&id: &DeclId| {
                let adds = matches!(unit[id].kind, DeclKind::Function(_)) && self.library_of(scope).is_some();
                unit[id].is_users() && self.is_definition(id) && !adds
            };
            if decls.iter().any(replaces) {
                decls.retain(|id| unit[*id].is_users());
            }
            if !decls.is_empty() {
                let env = self.envs.namespace(scope);
                found.extend(decls.iter().map(|&decl| Candidate { decl, env }));
            }
        }
        found.sort_by_key(|candidate| (self.unit[candidate.decl].is_high_level, self.unit[candidate.decl].is_built_in));
        Ok(found)
    }

    pub(super) fn is_definition(&self, decl: DeclId) -> bool {
        match self.unit[decl].kind {
            DeclKind::Class { body, .. } | DeclKind::Enum { body, .. } => body.is_some(),
            DeclKind::Function(function) => !matches!(function.body, Body::Missing),
            DeclKind::Using(_) | DeclKind::Unreadable => false,
            _ => true,
        }
    }

    /// What some declarations of one name come to: the first that is no function, or else all the functions.
    pub(super) fn entity_of(&mut self, found: &[Candidate], query: Query) -> Result<Option<Entity>> {
        let (mut functions, mut tag, mut failed) = (Found::new(), None::<Candidate>, None);
        for &candidate in found {
            let decl = self.unit[candidate.decl];
            // Only a variable or a function of the same scope hides a class or an enum.
            if tag.is_some_and(|tag| tag.env != candidate.env || self.unit[tag.decl].is_built_in != decl.is_built_in) {
                break;
            }
            let entity = match decl.kind {
                DeclKind::Unreadable => return Err(self.not_understood(candidate.decl)),
                DeclKind::Function(_) | DeclKind::Enumerator(_) if query.wants_type => continue,
                DeclKind::Variable { .. }
                    if query.wants_type && !self.unit.is_marked(candidate.decl, Kind::Typedef) =>
                {
                    continue;
                }
                DeclKind::Function(_) if !self.is_variable_after_all(candidate)? => {
                    functions.push(candidate);
                    continue;
                }
                DeclKind::Class { .. } | DeclKind::Enum { .. } => {
                    tag = tag.or(functions.is_empty().then_some(candidate));
                    continue;
                }
                DeclKind::Using(_) => match defer(self.declared_entity(candidate))? {
                    Ok(entity) => entity,
                    Err(failure) => {
                        failed = Some(failure);
                        continue;
                    }
                },
                _ if functions.is_empty() => self.declared_entity(candidate)?,
                _ => continue,
            };
            match entity {
                Entity::Functions(set) => functions.extend_from_slice(&self.overloads[set].candidates),
                _ if functions.is_empty() => return Ok(Some(entity)),
                _ => {}
            }
        }
        match (tag, failed) {
            // A `using` that is not understood may bring in a better overload.
            (_, Some(failure)) if !functions.is_empty() => Err(failure.hard()),
            _ if !functions.is_empty() => Ok(Some(self.add_overloads(Overloads::new(query.name, functions)))),
            (Some(tag), _) => self.declared_entity(tag).map(Some),
            (None, failed) => failed.map_or(Ok(None), Err),
        }
    }

    /// The library that a namespace belongs to, if the prelude models a part of it.
    pub(super) fn library_of(&self, scope: Scope) -> Option<crate::prelude::Library> {
        let outermost = self.unit.outwards(scope).take_while(|&scope| scope != Scope::GLOBAL).last()?;
        crate::prelude::Library::named(self.text(self.unit[outermost].name?))
    }

    /// Whether an unqualified name that is not found may be declared by something that is not modelled.
    pub(super) fn may_be_unmodelled(&self, name: Symbol) -> bool {
        let mut nominated = self.nominated_by_blocks(Pos::MAX);
        let innermost = self.envs.enclosing_namespace(self.cursor.env);
        self.unit.outwards(innermost).for_each(|scope| self.unit.nominate(scope, Pos::MAX, &mut nominated));
        self.text(name).starts_with("__")
            || self
                .unit
                .sources
                .skipped
                .iter()
                .any(|include| include.starts_with('<') && !self.unit.sources.lost.contains(include))
            || nominated.iter().any(|&scope| self.library_of(scope).is_some())
    }
}
