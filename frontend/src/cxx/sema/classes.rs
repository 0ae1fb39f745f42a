//! Classes and their bases. One is instantiated only as far as it is used, so a base or a member that is not
//! understood is an error only where it could matter.

use std::rc::Rc;

use smallvec::SmallVec;
use vfjit_ir::Code;

use super::functions::Candidate;
use super::lambda::Closure;
use super::layout::Layout;
use super::members::Member;
use super::scopes::EnvKind;
use super::special::Specials;
use super::{Env, Sema};
use crate::cxx::failure::{Cause, Failure, Result, defer, unless_ill_formed};
use crate::cxx::types::{List, Shape, Ty};
use crate::lex::Kind;
use crate::lex::Symbol;
use crate::unit::{Access, Decl, DeclId, DeclKind, Pos, Scope, Unit};

/// The indices of the bases that lead from a class to one of its ancestors.
pub type Path = SmallVec<[u32; 4]>;

/// A class, or an instance of a class template. The rest is worked out when it is first needed.
pub struct Class {
    pub decl: DeclId,
    /// Where it is declared.
    pub parent: Env,
    pub arguments: List,
    pub closure: Option<Closure>,
    pub(super) body: Option<Result<Rc<ClassBody>>>,
    ancestry: Option<Rc<[(Ty, Path)]>>,
    pub(super) members: Option<Rc<[Member]>>,
    pub(super) layout: Option<Rc<Layout>>,
    pub(super) specials: Specials,
}

impl Class {
    /// Whether a name is its own, or that of a member. With bases, any may be.
    pub(super) fn declares(&self, unit: &Unit, name: Symbol) -> bool {
        let Some(Ok(body)) = &self.body else { return true };
        unit[self.decl].name == name || !body.bases.is_empty() || !unit.declared(body.scope, name).is_empty()
    }
}

/// A class once its specialization is chosen and its body skimmed.
pub struct ClassBody {
    /// The declaration that defines it.
    pub decl: DeclId,
    pub scope: Scope,
    pub env: Env,
    /// That of the friends that it defines, which see its names and are not members.
    pub friends_env: Env,
    pub bases: Vec<Base>,
    pub is_union: bool,
}

pub struct Base {
    pub ty: Result<Ty>,
    pub access: Access,
    pub is_dependent: bool,
}

impl Sema<'_> {
    pub(super) fn add_class(&mut self, decl: DeclId, parent: Env, arguments: List) -> Ty {
        let (closure, body, ancestry, members, layout, specials) = Default::default();
        self.types.classes.push(Class { decl, parent, arguments, closure, body, ancestry, members, layout, specials });
        self.types.intern(Shape::Class(self.types.classes.len() - 1))
    }

    pub(super) fn class_index(&self, ty: Ty) -> Result<usize> {
        self.types.class(ty).ok_or_else(|| self.invalid(format!("`{}` is not a class", self.show(ty))))
    }

    pub(super) fn is_closure(&self, ty: Ty) -> bool {
        self.types.class(ty).is_some_and(|class| self.types.classes[class].closure.is_some())
    }

    /// Instantiates a class. The only soft failure is that it has no definition.
    pub fn class_body(&mut self, ty: Ty) -> Result<Rc<ClassBody>> {
        let (class, ty) = (self.class_index(ty)?, ty.unqualified());
        if let Some(body) = &self.types.classes[class].body {
            return body.clone();
        }
        if self.types.has_hole(ty) {
            return Err(self.dependent());
        }
        let Some(chosen) = self.nested(|this| this.apart(|this| this.class_definition(class)))? else {
            let mut failure = self.fail(Code::Undeclared, format!("`{}` is declared, but not defined", self.show(ty)));
            failure.is_soft = true;
            return Err(failure);
        };
        let made = self.apart(|this| this.instantiate_class(ty, chosen));
        let made = made.map_err(|failure| failure.within(|| format!("in `{}`", self.show(ty))));
        self.types.classes[class].body.insert(made).clone()
    }

    /// The body of a class that has a definition. `None` for any other type.
    pub(super) fn complete_class(&mut self, ty: Ty) -> Result<Option<Rc<ClassBody>>> {
        if self.types.is_class(ty) { unless_ill_formed(self.class_body(ty)) } else { Ok(None) }
    }

    fn class_definition(&mut self, class: usize) -> Result<Option<Candidate>> {
        let &Class { decl, parent, arguments, .. } = &self.types.classes[class];
        let primary = Candidate { decl, env: parent };
        let is_template = self.unit[decl].head.is_some();
        if is_template && let Some(chosen) = self.specialization(primary, arguments)? {
            return Ok(self.is_definition(chosen.decl).then_some(chosen));
        }
        let mut others = self.out_of_line(primary)?;
        others.retain(|other| {
            matches!(self.unit[other.decl], Decl { kind: DeclKind::Class { body: Some(_), .. }, pattern: None, .. })
        });
        let special = others.iter().find(|other| self.unit.is_explicit_specialization(other.decl));
        let Some(&chosen) = special.or(self.is_definition(decl).then_some(&primary)).or(others.first()) else {
            return Ok(None);
        };
        Ok(Some(Candidate { env: self.bind_flattened(chosen, arguments)?, ..chosen }))
    }

    pub(super) fn instantiate_class(&mut self, ty: Ty, chosen: Candidate) -> Result<Rc<ClassBody>> {
        let decl = self.unit[chosen.decl];
        let DeclKind::Class { bases, body: Some(brace) } = decl.kind else { unreachable!("it is a definition") };
        self.require_certain(decl.start..brace)?;
        let env = self.envs.add(EnvKind::Class(ty, chosen.env));
        self.open_members.push((ty, decl.at));
        let bases =
            bases.map_or(Ok(Vec::new()), |start| self.visit(start, chosen.env, |this| this.bases(&decl, brace)));
        self.open_members.pop();
        let body = Rc::new(ClassBody {
            decl: chosen.decl,
            bases: bases?,
            scope: self.unit.class_body(&decl, brace),
            env,
            friends_env: self.envs.add(EnvKind::Block(env)),
            is_union: self.tokens().kind(decl.start) == Kind::Union,
        });
        let class = self.class_index(ty)?;
        self.types.classes[class].body = Some(Ok(body.clone()));
        for at in self.unit[body.scope].assertions.clone() {
            // An assertion about something that is not modelled says nothing about the kernel.
            match self.visit(at, env, Self::static_assert) {
                Err(failure) if failure.is_fatal() => return Err(failure),
                _ => {}
            }
        }
        Ok(body)
    }

    /// Gives a class whose arguments are holes the members of its primary template, and no bases.
    pub(super) fn pattern_body(&mut self, ty: Ty, primary: Candidate, brace: Pos) -> Rc<ClassBody> {
        let (decl, env) = (self.unit[primary.decl], self.envs.add(EnvKind::Class(ty, primary.env)));
        let scope = self.unit.class_body(&decl, brace);
        let body =
            Rc::new(ClassBody { decl: primary.decl, scope, env, friends_env: env, bases: Vec::new(), is_union: false });
        let class = self.types.class(ty).expect("it is a class");
        self.types.classes[class].body = Some(Ok(body.clone()));
        body
    }

    fn bases(&mut self, class: &Decl, brace: Pos) -> Result<Vec<Base>> {
        let mut bases = Vec::new();
        while self.cursor.pos < brace {
            let (mut access, mut is_virtual) = (self.unit.default_access(class), false);
            while matches!(self.kind(), Kind::Access | Kind::Virtual) {
                is_virtual |= self.kind() == Kind::Virtual;
                access = self.unit.access_at(self.cursor.pos).unwrap_or(access);
                self.bump();
            }
            let end = self.tokens().item_end(self.cursor.pos, Kind::OpenBrace);
            let (start, uses) = (self.cursor.pos, self.dependent_uses);
            let named = match self.tokens().kind(end - 1) {
                Kind::Ellipsis => self.expand(end, Self::type_id).map(|expanded| expanded.0),
                _ => self.type_id().map(|ty| vec![ty]),
            };
            // A name that is not known ends the walk before its arguments.
            let is_dependent = self.dependent_uses != uses || named.is_err() && self.names_parameter(start..end);
            if is_virtual {
                return Err(self.unsupported("a virtual base"));
            }
            let named =
                defer(named)?.map_or_else(|failure| vec![Err(failure)], |all| all.into_iter().map(Ok).collect());
            for ty in named {
                let ty = match defer(ty.and_then(|ty| self.class_body(ty).map(|_| ty.unqualified())))? {
                    Err(failure) if failure.cause == Cause::Assertion => return Err(failure),
                    ty => ty.map_err(|failure| failure.hard()),
                };
                bases.push(Base { ty, access, is_dependent });
            }
            self.cursor.pos = end + 1;
        }
        Ok(bases)
    }

    fn names_parameter(&self, mut tokens: std::ops::Range<Pos>) -> bool {
        let env = self.cursor.env;
        self.envs.is_templated(env) && tokens.any(|at| self.envs.nearest(env, self.tokens()[at].symbol, at).is_some())
    }

    /// Fails if an ancestor of a class is not known, for a question that it could answer otherwise.
    pub(super) fn require_known_bases(&mut self, ty: Ty) -> Result<()> {
        self.unknown_base(ty)?.map_or(Ok(()), Err)
    }

    /// Fails if an unqualified name may be a member of a base that is not known.
    pub(super) fn refuse_hiding_base(&mut self, ty: Ty, name: Symbol) -> Result<()> {
        for base in self.class_body(ty)?.bases.iter().filter(|base| !base.is_dependent) {
            if let Err(failure) = base.ty.clone().and_then(|base| self.require_known_bases(base)) {
                return Err(failure
                    .within(|| format!("`{}` may be a member of a base of `{}`", self.text(name), self.show(ty))));
            }
        }
        Ok(())
    }

    /// Whether a token lies in the definition of a class.
    pub(super) fn encloses(&self, body: &ClassBody, at: Pos) -> bool {
        let decl = &self.unit[body.decl];
        matches!(decl.kind, DeclKind::Class { body: Some(brace), .. } if (decl.start..self.tokens().after(brace)).contains(&at))
    }

    /// Why an ancestor of this class is not known, if one is not.
    pub(super) fn unknown_base(&mut self, ty: Ty) -> Result<Option<Box<Failure>>> {
        for &(ancestor, _) in self.ancestry(ty)?.iter() {
            let body = self.complete_class(ancestor)?;
            if let Some(failure) = body.and_then(|body| body.bases.iter().find_map(|base| base.ty.clone().err())) {
                return Ok(Some(failure));
            }
        }
        Ok(None)
    }

    /// A class and each of its bases, nearest first. Nothing for any other type.
    pub(super) fn ancestry(&mut self, ty: Ty) -> Result<Rc<[(Ty, Path)]>> {
        let Some(class) = self.types.class(ty) else { return Ok(Rc::default()) };
        if let Some(ancestry) = &self.types.classes[class].ancestry {
            return Ok(ancestry.clone());
        }
        let (mut found, mut next) = (vec![(ty.unqualified(), Path::new())], 0);
        while let Some((ty, path)) = found.get(next).cloned() {
            next += 1;
            self.spend(1 + path.len())?;
            let Some(body) = self.complete_class(ty)? else { continue };
            for (index, base) in (0..).zip(&body.bases) {
                found.extend(base.ty.as_ref().ok().map(|&base| (base, path.iter().copied().chain([index]).collect())));
            }
        }
        Ok(self.types.classes[class].ancestry.insert(found.into()).clone())
    }

    /// Whether the types are the same but for qualifiers, or the first is a class that derives from the second.
    pub(super) fn derives_from(&mut self, derived: Ty, base: Ty) -> Result<bool> {
        if derived.is_like(base) || !self.types.is_class(base) {
            return Ok(derived.is_like(base));
        }
        if self.ancestry(derived)?.iter().any(|found| found.0.is_like(base)) {
            return Ok(true);
        }
        match self.unknown_base(derived)? {
            Some(unknown) if self.may_be_ancestor(base, derived)? => Err(unknown),
            _ => Ok(false),
        }
    }

    /// Whether a base of `derived` that is not known could derive from a class.
    fn may_be_ancestor(&mut self, class: Ty, derived: Ty) -> Result<bool> {
        Ok(!self.is_closure(class)
            && self.anonymous_home(class)?.is_none()
            && !self.ancestry(class)?.iter().any(|found| found.0.is_like(derived)))
    }

    /// Each class on the way from one to a base of it, with the index of the next among its bases.
    pub(super) fn path_to_base(&mut self, derived: Ty, base: Ty) -> Result<Vec<(Ty, usize)>> {
        let ancestry = self.ancestry(derived)?;
        let mut paths = ancestry.iter().filter(|found| found.0.is_like(base));
        let (Some((_, path)), None) = (paths.next(), paths.next()) else {
            let message = format!("a `{}` has no single `{}`", self.show(derived), self.show(base));
            // A qualifier may have picked one, which is not modelled.
            return Err(
                self.fail(if self.purpose.is_substitution { Code::Invalid } else { Code::Unsupported }, message)
            );
        };
        let (mut steps, mut class) = (Vec::new(), derived.unqualified());
        for &index in path {
            let body = self.class_body(class)?;
            self.check_access(class, body.bases[index as usize].access)?;
            steps.push((class, index as usize));
            class = body.bases[index as usize].ty.clone()?;
        }
        Ok(steps)
    }

    /// Fails if a member of a class with this access cannot be named here, and that decides a substitution.
    pub(super) fn check_access(&mut self, class: Ty, access: Access) -> Result<()> {
        if access == Access::Public || !self.purpose.is_substitution {
            return Ok(());
        }
        for around in self.envs.classes(self.cursor.env).collect::<Vec<_>>() {
            if around.is_like(class) || access == Access::Protected && self.derives_from(around, class)? {
                return Ok(());
            }
        }
        let scope = self.class_body(class)?.scope;
        let is_in_prelude = self.token().origin == crate::lex::Origin::BUILT_IN;
        Err(match self.unit[scope].has_friends && !is_in_prelude {
            true => self.unsupported("a substitution that turns on who is a friend of a class"),
            false => self.invalid(format!("this member of `{}` is not public", self.show(class))),
        })
    }
}
