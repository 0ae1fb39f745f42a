//! Parses what stands before the declarators of a declaration.

use smallvec::SmallVec;
use vfjit_ir::{Element, Width};

use super::functions::Candidate;
use super::{Env, Sema};
use crate::cxx::failure::Result;
use crate::cxx::tree::{Category, Expr, Node};
use crate::cxx::types::{Entity, Ty};
use crate::lex::Kind::{self, *};
use crate::unit::{DeclId, DeclKind, Pos};

#[derive(Clone, Copy)]
pub struct Specifiers {
    pub start: Pos,
    pub ty: Ty,
    /// A class template whose arguments are to be deduced. The type is then `auto`.
    pub template: Option<(DeclId, Env)>,
    pub is_constexpr: bool,
    pub is_static: bool,
    pub is_extern: bool,
    pub is_typedef: bool,
}

/// The qualifier that a keyword stands for.
pub fn qualifier(kind: Kind) -> Option<u8> {
    match kind {
        Const => Some(Ty::CONST),
        Volatile => Some(Ty::VOLATILE),
        Ub => Some(Ty::UB),
        Gm => Some(Ty::GM),
        _ => None,
    }
}

fn is_type_word(kind: Kind) -> bool {
    matches!(kind, Void | Bool | Char | Short | Int | Long | Signed | Unsigned | Float | Double | Auto)
}

/// The type that some keywords spell, unless it is `long double`.
fn spelt_type(words: &[Kind]) -> Option<Ty> {
    let has = |word| words.contains(&word);
    let is_long_long = words.iter().filter(|&&word| word == Long).count() == 2;
    let integer = |width| Ty::number(Element::integer(width, !has(Unsigned)));
    Some(match () {
        _ if has(Void) => Ty::VOID,
        _ if has(Auto) => Ty::AUTO,
        _ if has(Bool) => Ty::BOOL,
        _ if has(Float) => Ty::number(Element::F32),
        _ if has(Double) => return (!has(Long)).then_some(Ty::number(Element::F64)),
        _ if words == [Char] => Ty::CHAR,
        _ if has(Char) => integer(Width::B8),
        _ if has(Short) => integer(Width::B16),
        _ if is_long_long && has(Unsigned) => Ty::UNSIGNED_LONG_LONG,
        _ if is_long_long => Ty::LONG_LONG,
        _ if has(Long) => integer(Width::B64),
        _ => integer(Width::B32),
    })
}

impl Sema<'_> {
    /// Whether a type, or a declaration, starts here.
    pub(super) fn starts_type(&mut self) -> Result<bool> {
        Ok(match self.kind() {
            Decltype if self.ahead(2) == Auto => true,
            Name | Scope | Decltype => match self.peek_name()? {
                Entity::Template(decl, _) => matches!(self.unit[decl].kind, DeclKind::Class { .. }),
                entity => matches!(entity, Entity::Type(_)),
            },
            Typename | Struct | Class | Union | Enum | Constexpr | Static | Typedef | Extern | Specifier => true,
            kind => is_type_word(kind) || qualifier(kind).is_some(),
        })
    }

    pub(super) fn specifiers(&mut self) -> Result<Specifiers> {
        let (is_constexpr, is_static, is_extern, is_typedef) = <_>::default();
        let mut specifiers = Specifiers {
            start: self.cursor.pos,
            ty: Ty::VOID,
            template: None,
            is_constexpr,
            is_static,
            is_extern,
            is_typedef,
        };
        let (mut named, mut words, mut qualifiers) = (None, SmallVec::<[Kind; 4]>::new(), 0);
        loop {
            match self.kind() {
                Constexpr => specifiers.is_constexpr = true,
                Static => specifiers.is_static = true,
                Typedef => specifiers.is_typedef = true,
                Extern => {
                    specifiers.is_extern = true;
                    self.cursor.pos += usize::from(self.ahead(1) == String);
                }
                Specifier | Explicit | Virtual | Typename | Mutable | Friend => {}
                Auto if let Some(invented) = self.invented_parameter()? => named = Some(invented),
                kind if is_type_word(kind) && named.is_none() => words.push(kind),
                Name | Scope | Decltype | Struct | Class | Union | Enum if named.is_none() && words.is_empty() => {
                    named = Some(self.nested(Self::named_type)?);
                    continue;
                }
                Name if self.text(self.token().symbol) == "__int128" => return Err(self.unsupported("`__int128`")),
                kind => match qualifier(kind) {
                    Some(bit) => qualifiers |= bit,
                    None => break,
                },
            }
            self.bump();
        }
        let ty = match named {
            Some(Entity::Type(ty)) => ty,
            Some(Entity::Template(decl, env)) if matches!(self.unit[decl].kind, DeclKind::Class { .. }) => {
                if self.purpose.is_substitution && !matches!(self.kind(), OpenParen | OpenBrace) {
                    return Err(self.invalid("this template needs arguments"));
                }
                specifiers.template = Some((decl, env));
                Ty::AUTO
            }
            Some(_) => return Err(self.invalid("this is not a type")),
            None if words.is_empty() => return Err(self.expected("a type")),
            None => spelt_type(&words).ok_or_else(|| self.unsupported("`long double`"))?,
        };
        specifiers.ty = self.types.qualified(ty, qualifiers);
        Ok(specifiers)
    }

    fn named_type(&mut self) -> Result<Entity> {
        if self.kind() == Decltype && self.ahead(2) == Auto {
            self.cursor.pos += 4;
            return Ok(Entity::Type(Ty::DECLTYPE_AUTO));
        }
        if matches!(self.kind(), Name | Scope | Decltype) {
            return self.name();
        }
        match self.unit.tag_at(self.cursor.pos).map(|decl| (decl, self.unit[decl].kind)) {
            Some((decl, DeclKind::Class { body: Some(brace), .. } | DeclKind::Enum { body: Some(brace), .. })) => {
                let entity = self.defined_tag(decl)?;
                self.cursor.pos = self.tokens().after(brace);
                Ok(entity)
            }
            Some(_) if self.ahead(2) == Semicolon => {
                Err(self.unsupported("declaring a local class before its definition"))
            }
            _ => {
                self.bump();
                self.name()
            }
        }
    }

    /// The class or enum that is defined here. In a block, this declares its names.
    fn defined_tag(&mut self, decl: DeclId) -> Result<Entity> {
        let scope = self.unit[decl].scope;
        let is_local = !self.unit.is_namespace(scope) && self.unit[scope].name.is_none();
        if is_local && self.unit[decl].qualifier.is_some() {
            return Err(self.unsupported("a member of a local class that is defined outside it"));
        }
        let env = match self.unit.is_namespace(scope) {
            true => self.envs.namespace(scope),
            false => self.cursor.env,
        };
        let entity = self.declared_entity(Candidate { decl, env })?;
        if let (true, Entity::Type(ty)) = (is_local, entity) {
            self.declare(self.unit[decl].name, entity);
            self.unscoped_enumerators(ty).into_iter().for_each(|(name, value)| self.declare(name, value));
        }
        Ok(entity)
    }

    /// Parses `decltype(expression)`.
    pub(super) fn decltype(&mut self) -> Result<Ty> {
        self.bump();
        let expr = self.parenthesized(|this| this.unevaluated(Self::expression))?;
        self.declared_type(expr)
    }

    /// Fails if a set of functions whose type is asked for has one that is `noexcept`, which is a part of that type.
    pub(super) fn refuse_noexcept(&self, set: usize) -> Result<()> {
        let tokens = self.tokens();
        let is_noexcept = |of: &Candidate| {
            let tail = tokens.from(tokens.after(self.syntax(of.decl).params)).iter().map(|token| token.kind);
            tail.take_while(|kind| matches!(kind, Const | Volatile | And | AndAnd | Noexcept))
                .any(|kind| kind == Noexcept)
        };
        if self.overloads[set].candidates.iter().any(is_noexcept) {
            Err(self.unsupported("the type of a `noexcept` function"))
        } else {
            Ok(())
        }
    }

    /// What `decltype` makes of the expression that was just parsed.
    pub(super) fn declared_type(&mut self, expr: Expr) -> Result<Ty> {
        Ok(match (self.named, expr.category) {
            _ if let &Node::Functions(set) = self.node(expr) => {
                self.refuse_noexcept(set)?;
                let is_method =
                    |of: &Candidate| self.envs.class(of.env).is_some() && !self.unit.is_marked(of.decl, Static);
                if self.overloads[set].candidates.iter().all(is_method) {
                    return Err(self.invalid("a method has a type only when it is called"));
                }
                self.only_function(expr)?.ty
            }
            (Some((node, declared)), _) if node == expr.node => declared,
            (_, Category::Prvalue) => expr.ty,
            (_, category) => self.types.reference(expr.ty, category == Category::Xvalue),
        })
    }
}
