//! Environments, and what a name means in one.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::overload::{Candidate, Overloads};
use super::{Evaluator, Expr, Form, Result, Ty};
use crate::lex::{Kind, Origin, Symbol};
use crate::unit::{DeclId, DeclKind, Decls, Pos, Scope};

/// What a name stands for. A template argument is one too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entity {
    Type(Ty),
    Value(Expr),
    Namespace(Scope),
    /// A class, alias or variable template.
    Template(DeclId, Env),
    /// A data member of a class, by its index among the parts.
    Field(Ty, usize),
    /// An index into the evaluator's packs.
    Pack(usize),
}

/// A scope with its template parameters and its variables bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Env(u32);

impl Env {
    pub const GLOBAL: Env = Env(0);
}

#[derive(Clone, Copy)]
pub enum EnvKind {
    /// Its parent is the enclosing namespace.
    Namespace(Scope),
    Class(Ty, Env),
    /// A block, or the parameters of a function or a template.
    Local(Env),
}

pub struct Envs {
    kinds: Vec<EnvKind>,
    bindings: FxHashMap<(Env, Symbol), Entity>,
    /// The namespaces that each block is `using`.
    directives: FxHashMap<Env, SmallVec<[Scope; 2]>>,
    namespaces: FxHashMap<Scope, Env>,
}

impl Default for Envs {
    fn default() -> Envs {
        Envs {
            kinds: vec![EnvKind::Namespace(Scope::GLOBAL)],
            bindings: FxHashMap::with_capacity_and_hasher(100, Default::default()),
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

    pub fn local(&mut self, parent: Env) -> Env {
        self.add(EnvKind::Local(parent))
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

    pub fn bound(&self, env: Env, name: Symbol) -> Option<Entity> {
        self.bindings.get(&(env, name)).copied()
    }

    pub fn add_directive(&mut self, env: Env, scope: Scope) {
        self.directives.entry(env).or_default().push(scope);
    }

    /// An environment and those around it, up to the first namespace.
    pub fn chain(&self, env: Env) -> impl Iterator<Item = Env> {
        std::iter::successors(Some(env), |&env| match self.kind(env) {
            EnvKind::Class(_, parent) | EnvKind::Local(parent) => Some(parent),
            EnvKind::Namespace(_) => None,
        })
    }

    pub fn enclosing_namespace(&self, env: Env) -> Scope {
        match self.chain(env).last().map(|env| self.kind(env)) {
            Some(EnvKind::Namespace(scope)) => scope,
            _ => unreachable!("every chain ends in a namespace"),
        }
    }

    /// The parameter or variable of this name in the function or template around `env`.
    pub fn nearest(&self, env: Env, name: Symbol) -> Option<Entity> {
        self.chain(env).find_map(|env| self.bound(env, name))
    }
}

type Scopes = SmallVec<[Scope; 8]>;

/// Declarations of one name, each with the environment that it is in.
pub type Found = SmallVec<[Candidate; 4]>;

impl Evaluator<'_> {
    pub(super) fn bind(&mut self, env: Env, name: Symbol, entity: Entity) {
        self.peeked = None;
        self.envs.bindings.insert((env, name), entity);
    }

    /// Looks up a name that has no qualifier, as written at `at`.
    pub(super) fn lookup(&mut self, name: Symbol, at: Pos) -> Result<Option<Entity>> {
        let (mut env, mut classes) = (self.cursor.env, SmallVec::<[Ty; 2]>::new());
        let innermost = loop {
            env = match self.envs.kind(env) {
                EnvKind::Namespace(scope) => break scope,
                EnvKind::Local(parent) => match self.envs.bound(env, name) {
                    // Before `::`, a variable hides no namespace or class.
                    Some(Entity::Value(_)) if self.tokens().kind(at + 1) == Kind::Scope => parent,
                    None => parent,
                    found => return Ok(found),
                },
                EnvKind::Class(ty, parent) => {
                    if let Some(found) = self.member(ty, name, false)? {
                        return Ok(Some(found));
                    }
                    classes.push(ty);
                    parent
                }
            };
        };
        // A `using namespace` shows its names in the nearest namespace that holds both it and them.
        let mut nominated = self.nominated_by_blocks();
        let mut next = Some(innermost);
        while let Some(scope) = next {
            self.unit.nominate(scope, &mut nominated);
            let is_inside = |inner: &Scope| self.unit.outwards(*inner).any(|outer| outer == scope);
            let visible: Scopes = nominated.iter().copied().filter(is_inside).collect();
            self.spend(visible.len() / 8)?;
            let found = self.declared_in(&visible, name, at);
            if let Some(entity) = self.entity_of(&found, name)? {
                return Ok(Some(entity));
            }
            next = self.unit[scope].parent;
        }
        // C++ does not look in a base that depends on a template parameter, but the vendor's compiler is lenient.
        let inherited = classes.into_iter().find_map(|ty| self.member(ty, name, true).transpose()).transpose()?;
        match inherited.is_none().then(|| self.unit.seek_tiling(name)).flatten() {
            Some(scope) => self.lookup_in(scope, name, at),
            None => Ok(inherited),
        }
    }

    fn nominated_by_blocks(&self) -> Scopes {
        let mut nominated = Scopes::new();
        let directives = self.envs.chain(self.cursor.env).filter_map(|env| self.envs.directives.get(&env));
        directives.flatten().for_each(|&scope| self.unit.nominate(scope, &mut nominated));
        nominated
    }

    /// Looks up `scope::name`.
    pub(super) fn lookup_in(&mut self, scope: Scope, name: Symbol, at: Pos) -> Result<Option<Entity>> {
        let mut found = self.declared_in(&[scope], name, at);
        if found.is_empty() {
            let mut nominated = Scopes::new();
            self.unit.nominate(scope, &mut nominated);
            found = self.declared_in(&nominated, name, at);
        }
        self.entity_of(&found, name)
    }

    /// The declarations in some namespaces that are visible at `at`. The user's come first.
    pub(super) fn declared_in(&mut self, scopes: &[Scope], name: Symbol, at: Pos) -> Found {
        self.unit.seek_built_in(name);
        let is_in_prelude = self.tokens()[at].origin == Origin::BUILT_IN;
        let mut found = Found::new();
        for &scope in scopes {
            let unit = &*self.unit;
            let is_visible = |&id: &DeclId| match unit[id].kind {
                _ if unit[id].is_built_in => true,
                DeclKind::Function(_) | DeclKind::Class { .. } => !is_in_prelude,
                _ => !is_in_prelude && unit[id].at < at,
            };
            let mut decls: Decls = unit.declared(scope, name).iter().copied().filter(is_visible).collect();
            if decls.iter().any(|&id| !unit[id].is_built_in && self.is_definition(id)) {
                decls.retain(|id| !unit[*id].is_built_in || self.row_of(*id).is_some());
            }
            if !decls.is_empty() {
                let env = self.envs.namespace(scope);
                found.extend(decls.iter().map(|&decl| Candidate { decl, env }));
            }
        }
        found.sort_by_key(|candidate| self.unit[candidate.decl].is_built_in);
        found
    }

    /// What some declarations of one name come to: the first that is no function, or else all the functions.
    pub(super) fn entity_of(&mut self, found: &[Candidate], name: Symbol) -> Result<Option<Entity>> {
        let (mut functions, mut failed) = (Found::new(), None);
        for &candidate in found {
            let decl = self.unit[candidate.decl];
            let entity = match decl.kind {
                _ if decl.pattern.is_some() => continue,
                DeclKind::Function(_) => {
                    functions.push(candidate);
                    continue;
                }
                DeclKind::Using(_) => match super::failure::tolerate(self.declared_entity(candidate))? {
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
                Entity::Value(Expr { form: Form::Functions(set), .. }) => {
                    functions.extend_from_slice(&self.overloads[set].candidates)
                }
                _ if functions.is_empty() => return Ok(Some(entity)),
                _ => {}
            }
        }
        match failed {
            Some(failure) if functions.is_empty() => Err(failure),
            _ => {
                Ok((!functions.is_empty()).then(|| Entity::Value(self.add_overloads(Overloads::new(name, functions)))))
            }
        }
    }

    /// Whether a namespace is `AscendC`, or inside it.
    pub(super) fn is_vendors(&self, scope: Scope) -> bool {
        let outermost = self.unit.outwards(scope).take_while(|&scope| scope != Scope::GLOBAL).last();
        outermost.and_then(|scope| self.unit[scope].name).is_some_and(|name| self.text(name) == "AscendC")
    }

    /// Whether the vendor's names need no qualifier here.
    pub(super) fn sees_vendor(&self) -> bool {
        let mut nominated = self.nominated_by_blocks();
        let innermost = self.envs.enclosing_namespace(self.cursor.env);
        self.unit.outwards(innermost).for_each(|scope| self.unit.nominate(scope, &mut nominated));
        nominated.iter().any(|&scope| self.is_vendors(scope))
    }
}
