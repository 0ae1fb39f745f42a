//! Environments: scopes with their template parameters and variables bound.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Sema;
use crate::cxx::types::{Entity, Ty};
use crate::lex::Symbol;
use crate::unit::{Pos, Scope};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Env(u32);

impl Env {
    pub const GLOBAL: Env = Env(0);
}

/// Each but a namespace holds the environment around it.
#[derive(Clone, Copy)]
pub enum EnvKind {
    Namespace(Scope),
    Class(Ty, Env),
    /// The parameters of a template.
    Template(Env),
    /// The parameters of a function, and whatever else sees the whole of the classes around it.
    Function(Env),
    Block(Env),
}

pub struct Envs {
    kinds: Vec<EnvKind>,
    /// Each with the token from which it is visible. The body of a lambda is analysed after later names are bound.
    bindings: FxHashMap<(Env, Symbol), (Entity, Pos)>,
    /// The local classes and enums that a variable of the same block hides.
    hidden: FxHashMap<(Env, Symbol), (Entity, Pos)>,
    /// The value parameters of a type that depends on no other, and the local aliases that depend on none.
    independent: FxHashSet<(Env, Symbol)>,
    /// The namespaces that each block is `using`.
    directives: FxHashMap<Env, SmallVec<[(Scope, Pos); 2]>>,
    namespaces: FxHashMap<Scope, Env>,
}

impl Default for Envs {
    fn default() -> Envs {
        Envs {
            kinds: vec![EnvKind::Namespace(Scope::GLOBAL)],
            bindings: FxHashMap::with_capacity_and_hasher(100, Default::default()),
            hidden: FxHashMap::default(),
            independent: FxHashSet::default(),
            directives: FxHashMap::default(),
            namespaces: [(Scope::GLOBAL, Env::GLOBAL)].into_iter().collect(),
        }
    }
}

impl Envs {
    pub fn add(&mut self, kind: EnvKind) -> Env {
        self.kinds.push(kind);
        Env(self.kinds.len() as u32 - 1)
    }

    pub fn kind(&self, env: Env) -> EnvKind {
        self.kinds[env.0 as usize]
    }

    pub fn namespace(&mut self, scope: Scope) -> Env {
        self.namespaces.get(&scope).copied().unwrap_or_else(|| {
            let env = self.add(EnvKind::Namespace(scope));
            self.namespaces.insert(scope, env);
            env
        })
    }

    /// The environment of a namespace, if it has been asked for.
    pub fn known_namespace(&self, scope: Scope) -> Option<Env> {
        self.namespaces.get(&scope).copied()
    }

    /// What a name is bound to in one environment, as seen from a token.
    pub fn bound(&self, env: Env, name: Symbol, at: Pos) -> Option<Entity> {
        let bound = self.bindings.get(&(env, name))?;
        if bound.1 <= at { Some(bound.0) } else { self.hidden_tag(env, name, at) }
    }

    /// The class or enum of a block whose name a variable has too.
    pub fn hidden_tag(&self, env: Env, name: Symbol, at: Pos) -> Option<Entity> {
        self.hidden.get(&(env, name)).filter(|bound| bound.1 <= at).map(|bound| bound.0)
    }

    pub fn note_independent(&mut self, env: Env, name: Symbol) {
        self.independent.insert((env, name));
    }

    pub fn is_independent(&self, env: Env, name: Symbol) -> bool {
        self.independent.contains(&(env, name))
    }

    pub fn add_directive(&mut self, env: Env, scope: Scope, at: Pos) {
        self.directives.entry(env).or_default().push((scope, at));
    }

    /// The namespaces that the blocks around a token are `using`.
    pub fn directives(&self, env: Env, at: Pos) -> impl Iterator<Item = Scope> {
        let all = self.chain(env).filter_map(|env| self.directives.get(&env)).flatten();
        all.filter(move |directive| directive.1 < at).map(|directive| directive.0)
    }

    /// An environment and those around it, up to the first namespace.
    pub fn chain(&self, env: Env) -> impl Iterator<Item = Env> {
        std::iter::successors(Some(env), |&env| match self.kind(env) {
            EnvKind::Class(_, outer) | EnvKind::Template(outer) | EnvKind::Function(outer) | EnvKind::Block(outer) => {
                Some(outer)
            }
            EnvKind::Namespace(_) => None,
        })
    }

    /// The class whose environment this is.
    pub fn class(&self, env: Env) -> Option<Ty> {
        if let EnvKind::Class(class, _) = self.kind(env) { Some(class) } else { None }
    }

    /// The classes around an environment, innermost first.
    pub fn classes(&self, env: Env) -> impl Iterator<Item = Ty> {
        self.chain(env).filter_map(|env| self.class(env))
    }

    pub fn is_templated(&self, env: Env) -> bool {
        self.chain(env).any(|env| matches!(self.kind(env), EnvKind::Template(_)))
    }

    pub fn enclosing_namespace(&self, env: Env) -> Scope {
        match self.chain(env).last().map(|env| self.kind(env)) {
            Some(EnvKind::Namespace(scope)) => scope,
            _ => unreachable!("every chain ends in a namespace"),
        }
    }

    /// The parameter or variable of this name in the functions and templates around `env`.
    pub fn nearest(&self, env: Env, name: Symbol, at: Pos) -> Option<Entity> {
        self.chain(env).find_map(|env| self.bound(env, name, at))
    }
}

impl Sema<'_> {
    /// Binds a name throughout an environment.
    pub(super) fn bind(&mut self, env: Env, name: Symbol, entity: Entity) {
        self.peeked = None;
        self.envs.bindings.insert((env, name), (entity, 0));
    }

    /// Binds a name in the current block, from the last token on.
    pub(super) fn declare(&mut self, name: Symbol, entity: Entity) {
        self.peeked = None;
        let (key, new) = ((self.cursor.env, name), (entity, self.cursor.pos.saturating_sub(1)));
        let (variable, tag) = match (self.envs.bindings.insert(key, new), entity) {
            (Some(old @ (Entity::Type(_), _)), Entity::Variable(_) | Entity::Constant(..)) => (new, old),
            (Some(old @ (Entity::Variable(_) | Entity::Constant(..), _)), Entity::Type(_)) => (old, new),
            _ => return,
        };
        self.envs.bindings.insert(key, variable);
        self.envs.hidden.insert(key, tag);
    }

    /// Goes on as inside a namespace.
    pub fn enter_namespace(&mut self, scope: Scope) {
        self.cursor.env = self.envs.namespace(scope);
    }
}
