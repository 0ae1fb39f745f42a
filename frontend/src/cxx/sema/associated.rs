//! Argument-dependent lookup.

use rustc_hash::FxHashSet;

use super::Sema;
use super::functions::Candidate;
use super::lookup::{Found, Query, Scopes};
use crate::cxx::failure::{Result, defer};
use crate::cxx::tree::Expr;
use crate::cxx::types::{Entity, Shape, Ty};
use crate::lex::Symbol;
use crate::unit::DeclKind;

#[derive(Default)]
struct Associated {
    namespaces: Scopes,
    classes: Vec<Ty>,
    seen: FxHashSet<Ty>,
}

impl Sema<'_> {
    /// Adds the functions in the namespaces of the arguments' types, and the friends of their classes. A call that
    /// `is_dependent` also sees what is declared after it.
    pub(super) fn add_associated(
        &mut self,
        candidates: &mut Found,
        query: Query,
        arguments: &[Expr],
        is_dependent: bool,
    ) -> Result<()> {
        let mut associated = Associated::default();
        for &argument in arguments {
            let named = defer(self.only_function(argument))?.unwrap_or(argument);
            self.associate(named.ty, &mut associated)?;
        }
        let query = Query { is_in_prelude: false, ..if is_dependent { query.anywhere() } else { query } };
        let mut found = Found::new();
        for candidate in self.declared_in(&associated.namespaces, query)? {
            if matches!(
                self.unit[candidate.decl].kind,
                DeclKind::Function(_) | DeclKind::Using(_) | DeclKind::Unreadable
            ) && let Some(Entity::Functions(set)) = self.entity_of(&[candidate], query)?
            {
                found.extend_from_slice(&self.overloads[set].candidates);
            }
        }

        let is_later = |of: &Candidate| {
            self.unit[of.decl].is_users() && self.unit[of.decl].start > self.point && !candidates.contains(of)
        };
        if self.purpose.is_substitution && found.iter().any(is_later) {
            return Err(self.unsupported("a test for a function before its declaration"));
        }
        found.extend(self.friends(&associated.classes, query.name)?);
        if !found.is_empty() {
            let mut known: FxHashSet<Candidate> = candidates.iter().copied().collect();
            candidates.extend(found.into_iter().filter(|&candidate| known.insert(candidate)));
        }
        self.spend(candidates.len())
    }

    /// The friends of this name that the classes associated with some types declare.
    pub(super) fn associated_friends(&mut self, types: &[Ty], name: Symbol) -> Result<Found> {
        let mut associated = Associated::default();
        types.iter().try_for_each(|&ty| self.associate(ty, &mut associated))?;
        self.friends(&associated.classes, name)
    }

    fn friends(&mut self, classes: &[Ty], name: Symbol) -> Result<Found> {
        let mut found = Found::new();
        for &class in classes {
            let Some(body) = self.complete_class(class)? else { continue };
            let friends = self.unit[body.scope].friends.iter().filter(|&&decl| self.unit[decl].name == name);
            found.extend(friends.map(|&decl| Candidate { decl, env: body.friends_env }));
        }
        Ok(found)
    }

    fn associate(&mut self, ty: Ty, associated: &mut Associated) -> Result<()> {
        let ty = ty.unqualified();
        match self.types[ty] {
            Shape::Pointer(to) | Shape::Reference { to, .. } | Shape::Array(to, _) => {
                self.nested(|this| this.associate(to, associated))
            }
            Shape::Function { returns, params, .. } => {
                let params = self.types[params].clone();
                let params =
                    params.iter().filter_map(|param| if let Entity::Type(ty) = *param { Some(ty) } else { None });
                params.chain([returns]).try_for_each(|ty| self.nested(|this| this.associate(ty, associated)))
            }
            Shape::Enum(index) => {
                self.associate_home(self.types.enums[index].env, associated);
                Ok(())
            }
            Shape::Class(class) if associated.seen.insert(ty) => {
                for (ancestor, _) in self.ancestry(ty)?.iter() {
                    let index = self.types.class(*ancestor).expect("a base is a class");
                    associated.classes.push(*ancestor);
                    self.associate_namespace(self.types.classes[index].parent, associated);
                }
                associated.classes.extend(self.envs.classes(self.types.classes[class].parent).next());
                for &argument in self.types[self.types.classes[class].arguments].clone().iter() {
                    match argument {
                        Entity::Type(ty) => self.nested(|this| this.associate(ty, associated))?,
                        Entity::Template(_, env) => self.associate_home(env, associated),
                        _ => {}
                    }
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Adds the class and the namespace that something is declared in.
    fn associate_home(&self, env: super::Env, associated: &mut Associated) {
        associated.classes.extend(self.envs.classes(env).next());
        self.associate_namespace(env, associated);
    }

    /// Adds the namespace that something is declared in, with the inline namespaces that are one with it.
    fn associate_namespace(&self, env: super::Env, associated: &mut Associated) {
        let mut next = associated.namespaces.len();
        let scopes = &mut associated.namespaces;
        let home = self.envs.enclosing_namespace(env);
        scopes.extend((!scopes.contains(&home)).then_some(home));
        while let Some(&scope) = scopes.get(next) {
            next += 1;
            let inner = self.unit[scope].directives.iter().map(|directive| directive.0);
            let inner = inner.filter(|&inner| self.unit[inner].is_inline && self.unit[inner].parent == Some(scope));
            for other in inner.chain(self.unit[scope].parent.filter(|_| self.unit[scope].is_inline)) {
                scopes.extend((!scopes.contains(&other)).then_some(other));
            }
        }
    }
}
