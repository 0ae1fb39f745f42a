//! Classes that a compiler would not yet have completed. Analysis is lazy, and so sees them whole.

use super::lookup::Query;
use super::scopes::EnvKind;
use super::{Candidate, Sema};
use crate::cxx::failure::Result;
use crate::cxx::types::Ty;

impl Sema<'_> {
    /// Analyses the type of a declaration. If it is a member, a compiler does so on its way through the class.
    pub(super) fn in_open_class<T>(&mut self, of: Candidate, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let height = self.open_members.len();
        self.open_members.extend(self.envs.class(of.env).map(|class| (class, self.unit[of.decl].at)));
        let result = run(self);
        self.open_members.truncate(height);
        result
    }

    /// What a qualified name sees of a class: only the earlier members, if it stands among their declarations.
    pub(super) fn member_query(&mut self, ty: Ty, query: Query) -> Result<Query> {
        let is_eager = |env: &_| !matches!(self.envs.kind(*env), EnvKind::Function(_) | EnvKind::Template(_));
        if self.envs.chain(self.cursor.env).take_while(is_eager).any(|env| self.envs.class(env) == Some(ty)) {
            let body = self.class_body(ty)?;
            if self.encloses(&body, query.before) && self.member(ty, query, true)?.is_some() {
                return Ok(query);
            }
        }
        if self.purpose.is_substitution {
            self.refuse_early_test(ty)?;
            self.refuse_early_member(ty, query)?;
        }
        Ok(query.anywhere())
    }

    /// Fails if a substitution asks for a member that a compiler would not have come to.
    fn refuse_early_member(&mut self, ty: Ty, query: Query) -> Result<()> {
        let has_body = self.types.classes[self.class_index(ty)?].body.is_some();
        let Some(&(_, at)) = self.open_members.iter().rfind(|open| open.0.is_like(ty) && has_body) else {
            return self.refuse_open_class(ty);
        };
        let members = self.own_members(ty, query.name)?;
        match members.first().is_some_and(|first| self.unit[first.decl].at > at) {
            true => self.refuse_open_class(ty),
            false => Ok(()),
        }
    }

    /// Fails if a substitution asks about a class from among its members, or from those of a base.
    pub(super) fn refuse_open_class(&mut self, ty: Ty) -> Result<()> {
        if !self.purpose.is_substitution || self.open_members.is_empty() {
            return Ok(());
        }
        let is_open = |this: &Self, class: Ty| this.open_members.iter().any(|open| open.0.is_like(class));
        if is_open(self, ty) || self.ancestry(ty)?.iter().any(|found| is_open(self, found.0)) {
            return Err(self.unsupported("a test of a class that is not yet complete"));
        }
        Ok(())
    }
}
