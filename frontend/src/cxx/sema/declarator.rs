//! Parses declarators, and tells them from expressions.

use vfjit_ir::Code;

use super::Sema;
use super::specifiers::qualifier;
use crate::cxx::failure::{Cause, Result};
use crate::cxx::types::{Entity, Length, Shape, Ty};
use crate::lex::Kind::*;
use crate::limits;
use crate::unit::Pos;

/// What a `(` after a declarator opens, where the declarator has no parentheses of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parentheses {
    Initializer,
    Parameters,
}

impl Sema<'_> {
    /// Parses a type if one stands here, and is not the start of an expression such as `T(1)`.
    pub(super) fn type_if_any(&mut self, parentheses: Parentheses) -> Result<Option<Ty>> {
        let start = self.cursor.pos;
        if !self.starts_type()? {
            return Ok(None);
        }
        let peeked = self.peeked;
        let base = self.specifiers()?.ty;
        let is_type = match self.kind() {
            OpenBrace => false,
            OpenParen if self.is_nested_declarator(self.cursor.pos, false) => true,
            OpenParen => parentheses == Parentheses::Parameters && self.starts_parameters()?,
            _ => true,
        };
        if !is_type {
            (self.cursor.pos, self.peeked) = (start, peeked);
            return Ok(None);
        }
        self.abstract_declarator(base).map(Some)
    }

    pub fn type_id(&mut self) -> Result<Ty> {
        let base = self.specifiers()?.ty;
        self.abstract_declarator(base)
    }

    fn abstract_declarator(&mut self, base: Ty) -> Result<Ty> {
        self.declarator_of(base, Parentheses::Parameters, false).map(|declared| declared.0)
    }

    /// Parses a declarator, and gives the type with the token of the name, if there is one.
    pub(super) fn declarator(&mut self, base: Ty, parentheses: Parentheses) -> Result<(Ty, Option<Pos>)> {
        self.declarator_of(base, parentheses, true)
    }

    fn declarator_of(&mut self, base: Ty, parentheses: Parentheses, is_named: bool) -> Result<(Ty, Option<Pos>)> {
        let ty = self.pointers(base)?;
        let is_lone_name = is_named && parentheses == Parentheses::Initializer && self.ahead(1) == Name;
        if self.kind() == OpenParen && (is_lone_name || self.is_nested_declarator(self.cursor.pos, is_named)) {
            let inner = self.cursor.pos + 1;
            self.cursor.pos = self.tokens().after(self.cursor.pos);
            let ty = self.suffixes(ty, if is_lone_name { parentheses } else { Parentheses::Parameters })?;
            let end = std::mem::replace(&mut self.cursor.pos, inner);
            let declared = self.nested(|this| this.declarator_of(ty, Parentheses::Parameters, is_named))?;
            self.cursor.pos = end;
            return Ok(declared);
        }
        if is_named {
            self.eat(Ellipsis);
        }
        let name = (is_named && self.kind() == Name).then(|| self.bump());
        Ok((self.suffixes(ty, parentheses)?, name))
    }

    /// Whether the parentheses at `open` hold a declarator that starts with `*` or `&`, and not an expression.
    pub(super) fn is_nested_declarator(&self, open: Pos, is_named: bool) -> bool {
        let (tokens, mut at) = (self.tokens(), open + 1);
        if tokens.kind(at) == Name && tokens.kind(tokens.step(at + 1).max(at + 2) - 1) != CloseParen {
            let after = if tokens.kind(at + 1) == Less { tokens.step(at + 1) } else { at + 1 };
            return tokens.kind(after) == Scope && tokens.kind(after + 1) == Star;
        }
        while matches!(tokens.kind(at), Star | And | AndAnd | Const | Volatile | Ellipsis) {
            at += 1;
        }
        let starts_well = matches!(tokens.kind(open + 1), Star | And | AndAnd);
        at += usize::from(is_named && tokens.kind(at) == Name);
        starts_well && matches!(tokens.kind(at), CloseParen | OpenBracket | OpenParen)
    }

    /// Whether the `(` here opens parameters, and not arguments.
    pub(super) fn starts_parameters(&mut self) -> Result<bool> {
        if matches!(self.ahead(1), CloseParen | Ellipsis) {
            return Ok(true);
        }
        let open = self.bump();
        let expansion = std::mem::replace(&mut self.cursor.expansion, super::packs::Expansion::Probing);
        let is_parameter = self.starts_type().and_then(|is_type| {
            let peeked = self.peeked;
            let is_parameter = is_type && {
                self.specifiers()?;
                self.kind() != OpenBrace
                    && (self.kind() != OpenParen || self.is_nested_declarator(self.cursor.pos, true))
            };
            self.peeked = peeked;
            Ok(is_parameter)
        });
        let at = self.cursor.pos - 1;
        (self.cursor.pos, self.cursor.expansion) = (open, expansion);
        match is_parameter {
            // A pack ends the walk at its name. Alone, a pack of types starts parameters.
            Err(failure) if matches!(failure.cause, Cause::Pack(_)) => {
                let is_type = |entity: &Entity| matches!(entity, Entity::Type(_));
                let holds_types = match self.envs.nearest(self.cursor.env, self.tokens()[at].symbol, at) {
                    Some(Entity::Pack(pack)) => self.types[pack].iter().all(is_type) && self.is_type_pack(at),
                    named => named.as_ref().is_some_and(is_type),
                };
                let is_direct = (open + 1..at).all(|before| qualifier(self.tokens().kind(before)).is_some());
                Ok(holds_types && is_direct && !matches!(self.tokens().kind(at + 1), Scope | OpenParen | OpenBrace))
            }
            other => other,
        }
    }

    /// Whether the pack that is named at a token belongs to a template. An empty one does not show what it holds.
    fn is_type_pack(&self, at: Pos) -> bool {
        let name = self.tokens()[at].symbol;
        let home = self.envs.chain(self.cursor.env).find(|&env| self.envs.bound(env, name, at).is_some());
        home.is_some_and(|env| matches!(self.envs.kind(env), super::scopes::EnvKind::Template(_)))
    }

    /// Parses any `*`, `&` and `&&` after a type.
    pub(super) fn pointers(&mut self, mut ty: Ty) -> Result<Ty> {
        for _ in 0..limits::TEXT_NESTING {
            ty = match self.kind() {
                Star if self.types.referent(ty).is_some() => return Err(self.invalid("nothing points at a reference")),
                Star => self.types.pointer(ty),
                And | AndAnd if ty.is_like(Ty::VOID) => return Err(self.invalid("nothing refers to `void`")),
                kind @ (And | AndAnd) => self.types.reference(ty, kind == AndAnd),
                kind if let Some(qualifier) = qualifier(kind) => ty.with(qualifier),
                Specifier => ty,
                Name if self.is_member_pointer() => self.method_pointer(ty)?,
                _ => return Ok(ty),
            };
            self.bump();
        }
        Err(self.limit(format!("this type nests more than {} deep", limits::TEXT_NESTING)))
    }

    /// Parses the `Class::` of `Class::*`, which is modelled for methods of a class that one word names.
    fn method_pointer(&mut self, member: Ty) -> Result<Ty> {
        if self.ahead(1) != Scope || !self.types.is_function(member) {
            return Err(self.unsupported("this pointer to a member"));
        }
        match self.first_name()? {
            Entity::Type(class) if self.types.has_hole(class) => Err(self.dependent()),
            Entity::Type(class) if self.types.is_class(class) => {
                self.bump();
                Ok(self.types.intern(Shape::MemberPointer(class.unqualified(), member)))
            }
            _ => Err(self.unsupported("this pointer to a member")),
        }
    }

    fn is_member_pointer(&self) -> bool {
        let (tokens, next) = (self.tokens(), self.cursor.pos + 1);
        let after = if tokens.kind(next) == Less { tokens.step(next) } else { next };
        tokens.kind(after) == Scope && tokens.kind(after + 1) == Star
    }

    /// Parses any `[length]` and `(parameters)` after the place of a name.
    pub(super) fn suffixes(&mut self, base: Ty, parentheses: Parentheses) -> Result<Ty> {
        if self.kind() == OpenParen && parentheses == Parentheses::Parameters {
            return self.nested(|this| this.function_suffix(base));
        }
        if !self.eat(OpenBracket) {
            return Ok(base);
        }
        let length = self.in_angles(false, |this| this.making_type(Self::array_length))?;
        self.expect(CloseBracket)?;
        let element = self.nested(|this| this.suffixes(base, parentheses))?;
        if matches!(self.types[element], Shape::Void | Shape::Reference { .. } | Shape::Function { .. }) {
            return Err(self.invalid(format!("there is no array of `{}`", self.show(element))));
        }
        Ok(self.types.array(element, length))
    }

    fn array_length(&mut self) -> Result<Length> {
        let close = self.tokens().after(self.cursor.pos - 1) - 1;
        if self.kind() == CloseBracket {
            return Ok(Length::Unstated);
        }
        if self.kind() == Name
            && self.ahead(1) == CloseBracket
            && let Entity::Hole(hole) = self.peek_name()?
        {
            self.bump();
            return Ok(Length::Hole(hole));
        }
        let length = match self.conditional() {
            Err(failure) if failure.cause == Cause::Dependent => {
                self.cursor.pos = close;
                return Ok(Length::Opaque);
            }
            length => length?,
        };
        match self.integer_constant(length) {
            Ok(length) if length > 0 || length == 0 && !self.purpose.is_substitution => Ok(Length::Of(length as usize)),
            Ok(_) => Err(self.invalid("the length of an array must be positive")),
            Err(failure) if failure.is_soft && !self.purpose.is_substitution && self.types.is_integral(length.ty) => {
                Err(self.fail(Code::Unsupported, "an array whose length is not a constant is not modelled"))
            }
            Err(failure) => Err(failure),
        }
    }

    fn function_suffix(&mut self, mut returns: Ty) -> Result<Ty> {
        let open = self.cursor.pos;
        let (params, is_variadic) = self.parameter_patterns(open)?;
        let params: Vec<Entity> = params.into_iter().collect::<Result<_>>()?;
        self.cursor.pos = self.tokens().after(open);
        if matches!(self.kind(), Const | Volatile | And | AndAnd | Noexcept) {
            return Err(self.unsupported("a function type with a qualifier or `noexcept`"));
        }
        if self.eat(Arrow) {
            returns = self.type_id()?;
        }
        if matches!(self.types[returns], Shape::Array(..) | Shape::Function { .. }) {
            return Err(self.invalid(format!("no function returns a `{}`", self.show(returns))));
        }
        let params = self.types.list(&params);
        Ok(self.types.intern(Shape::Function { returns, params, is_variadic }))
    }
}
