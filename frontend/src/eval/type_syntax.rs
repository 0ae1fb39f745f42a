//! Parses types: specifiers and declarators.

use std::rc::Rc;

use smallvec::SmallVec;
use vfjit_ir::{Element, Width};

use super::overload::Candidate;
use super::types::Length;
use super::{Entity, Evaluator, Expr, Form, Mode, Result, Shape, Ty};
use crate::lex::Kind::{self, *};
use crate::limits;
use crate::unit::{DeclKind, Pos};

/// What stands before the declarators of a declaration.
#[derive(Clone, Copy)]
pub struct Specifiers {
    pub ty: Ty,
    pub is_constexpr: bool,
    pub is_static: bool,
    pub is_typedef: bool,
}

/// The qualifier that a keyword stands for.
fn qualifier(kind: Kind) -> Option<u8> {
    match kind {
        Const => Some(Ty::CONST),
        Ub => Some(Ty::UB),
        Gm => Some(Ty::GM),
        _ => None,
    }
}

fn is_type_word(kind: Kind) -> bool {
    matches!(kind, Void | Bool | Char | Short | Int | Long | Signed | Unsigned | Float | Double | Auto)
}

/// The type that some keywords spell. As on the device, `long` has 64 bits.
fn spelt_type(words: &[Kind]) -> Ty {
    let has = |word| words.contains(&word);
    let width = match () {
        _ if has(Void) => return Ty::VOID,
        _ if has(Auto) => return Ty::AUTO,
        _ if has(Bool) => return Ty::BOOL,
        _ if has(Float) => return Ty::number(Element::F32),
        _ if has(Double) => return Ty::number(Element::F64),
        _ if has(Char) => Width::B8,
        _ if has(Short) => Width::B16,
        _ if has(Long) => Width::B64,
        _ => Width::B32,
    };
    Ty::number(Element::integer(width, !has(Unsigned)))
}

/// How a class lies in memory.
pub(super) struct Placement {
    size: usize,
    alignment: usize,
    /// Where its last member ends.
    data_end: usize,
    /// Where each base and field starts.
    pub offsets: Vec<usize>,
    /// Whether packing has lowered the alignment of any of them.
    pub is_packed: bool,
}

impl Evaluator<'_> {
    /// Whether a type, or a declaration, starts here.
    pub(super) fn starts_type(&mut self) -> Result<bool> {
        Ok(match self.kind() {
            Name | Scope => matches!(self.peek_name()?, Entity::Type(_)),
            Typename | Decltype | Struct | Class | Union | Enum | Constexpr | Static | Typedef | Extern => true,
            kind => is_type_word(kind) || qualifier(kind).is_some(),
        })
    }

    /// Parses a type if one stands here, and is not the start of an expression such as `T(1)`.
    pub(super) fn type_if_any(&mut self) -> Result<Option<Ty>> {
        let start = self.cursor.pos;
        if !self.starts_type()? {
            return Ok(None);
        }
        let peeked = self.peeked;
        let ty = self.type_id()?;
        if matches!(self.kind(), OpenParen | OpenBrace) {
            (self.cursor.pos, self.peeked) = (start, peeked);
            return Ok(None);
        }
        Ok(Some(ty))
    }

    pub(super) fn type_id(&mut self) -> Result<Ty> {
        let base = self.specifiers()?.ty;
        let ty = self.pointers(base)?;
        self.arrays(ty)
    }

    pub(super) fn specifiers(&mut self) -> Result<Specifiers> {
        let mut specifiers = Specifiers { ty: Ty::VOID, is_constexpr: false, is_static: false, is_typedef: false };
        let (mut named, mut words, mut qualifiers) = (None, SmallVec::<[Kind; 4]>::new(), 0);
        loop {
            match self.kind() {
                Constexpr => specifiers.is_constexpr = true,
                Static => specifiers.is_static = true,
                Typedef => specifiers.is_typedef = true,
                Extern if self.ahead(1) == String => drop(self.bump()),
                Specifier | Extern | Explicit | Virtual | Typename => {}
                kind if is_type_word(kind) && named.is_none() => words.push(kind),
                Name | Scope | Decltype | Struct | Class | Union | Enum if named.is_none() && words.is_empty() => {
                    named = Some(self.nested(Self::named_type)?);
                    continue;
                }
                kind => match qualifier(kind) {
                    Some(bit) => qualifiers |= bit,
                    None => break,
                },
            }
            self.bump();
        }
        let ty = named.or((!words.is_empty()).then(|| spelt_type(&words))).ok_or_else(|| self.expected("a type"))?;
        specifiers.ty = if self.types.referent(ty).is_some() { ty } else { ty.with(qualifiers) };
        Ok(specifiers)
    }

    fn named_type(&mut self) -> Result<Ty> {
        let entity = match self.kind() {
            Decltype => {
                self.bump();
                let mut entity = Entity::Type(self.parenthesized(Self::declared_type)?);
                while self.eat(Scope) {
                    entity = self.name_in(entity)?;
                }
                entity
            }
            Name | Scope => self.name()?,
            _ => match self.unit.tag_at(self.cursor.pos).map(|decl| (decl, self.unit[decl].kind)) {
                Some((decl, DeclKind::Class { body: Some(brace), .. } | DeclKind::Enum { body: Some(brace), .. })) => {
                    self.cursor.pos = self.tokens().after(brace);
                    self.declared_entity(Candidate { decl, env: self.cursor.env })?
                }
                _ => {
                    self.bump();
                    self.name()?
                }
            },
        };
        match entity {
            Entity::Type(ty) => Ok(ty),
            Entity::Template(..) => Err(self.unsupported("deducing the arguments of a class template")),
            _ => Err(self.invalid("this is not a type")),
        }
    }

    /// The operand of `decltype`. A name gives the type of what it names, without any reference.
    fn declared_type(&mut self) -> Result<Ty> {
        if self.eat(Auto) {
            return Err(self.unsupported("`decltype(auto)`"));
        }
        let expr = self.in_mode(Mode::Unevaluated, Self::expression)?;
        let is_name = self.tokens().kind(self.cursor.pos - 1) == Name;
        match expr.form {
            Form::Hole(_) => Err(self.dependent()),
            _ if expr.is_lvalue() && !is_name => Ok(self.types.reference(expr.ty, false)),
            _ => Ok(expr.ty),
        }
    }

    /// Parses any `*`, `&` and `&&` after a type.
    pub(super) fn pointers(&mut self, mut ty: Ty) -> Result<Ty> {
        for _ in 0..limits::TEXT_NESTING {
            ty = match self.kind() {
                Star => self.types.pointer(ty),
                kind @ (And | AndAnd) => self.types.reference(ty, kind == AndAnd),
                Const => ty.with(Ty::CONST),
                Specifier => ty,
                _ => return Ok(ty),
            };
            self.bump();
        }
        Err(self.limit(format!("this type nests more than {} deep", limits::TEXT_NESTING)))
    }

    fn arrays(&mut self, element: Ty) -> Result<Ty> {
        if !self.eat(OpenBracket) {
            return Ok(element);
        }
        let length = match self.kind() {
            CloseBracket => Length::Unstated,
            Name if self.ahead(1) == CloseBracket
                && let Entity::Value(Expr { form: Form::Hole(hole), .. }) = self.peek_name()? =>
            {
                self.bump();
                Length::Hole(hole)
            }
            _ => {
                let length = self.in_angles(false, Self::constant)?;
                Length::Of(length.try_into().map_err(|_| self.invalid("this array has a negative length"))?)
            }
        };
        self.expect(CloseBracket)?;
        let element = self.nested(|this| this.arrays(element))?;
        Ok(self.types.intern(Shape::Array(element.without(Ty::CONST), length)).with(element.qualifiers & Ty::CONST))
    }

    /// Parses a declarator, and gives the type with the token of the name, if there is one.
    pub(super) fn declarator(&mut self, base: Ty) -> Result<(Ty, Option<Pos>)> {
        let ty = self.pointers(base)?;
        if self.kind() == OpenParen && matches!(self.ahead(1), And | Star) {
            let inner = self.cursor.pos + 1;
            self.cursor.pos = self.tokens().after(self.cursor.pos);
            if self.kind() == OpenParen {
                return Err(self.unsupported("a pointer to a function"));
            }
            let array = self.arrays(ty)?;
            return self.visit(inner, self.cursor.env, |this| this.declarator(array));
        }
        self.eat(Ellipsis);
        let name = (self.kind() == Name).then(|| self.bump());
        Ok((self.arrays(ty)?, name))
    }

    /// The size and the alignment of a type, in C's layout.
    pub fn size_and_alignment(&mut self, ty: Ty) -> Result<(usize, usize)> {
        let size = match self.types[ty] {
            _ if self.types.has_hole(ty) => return Err(self.dependent()),
            Shape::Number(_) | Shape::Enum(_) => self.types.element(ty).map_or(0, Element::bytes),
            Shape::Pointer(_) | Shape::Null | Shape::Reference { .. } => 8,
            Shape::Vector => return Ok((vfjit_ir::VECTOR_BYTES, vfjit_ir::BLOCK_BYTES)),
            Shape::Array(element, Length::Of(length)) => {
                let (size, alignment) = self.nested(|this| this.size_and_alignment(element))?;
                let size = size.checked_mul(length).filter(|&size| size <= u32::MAX as usize);
                return Ok((size.ok_or_else(|| self.too_many_objects())?, alignment));
            }
            Shape::Class(class) => return self.nested(|this| this.placement(class)).map(|it| (it.size, it.alignment)),
            _ => return Err(self.invalid(format!("`{}` has no size", self.show(ty)))),
        };
        Ok((size, size))
    }

    pub(super) fn placement(&mut self, class: usize) -> Result<Rc<Placement>> {
        if let Some(placement) = &self.types.classes[class].placement {
            return Ok(placement.clone());
        }
        if self.unit.sources.has_unknown_layout {
            return Err(self.unsupported(
                "the layout of a struct in source that packs or aligns other than by a plain `#pragma pack`",
            ));
        }
        let layout = self.layout(class)?;
        let limit = self.class_body(class)?.packing.unwrap_or(usize::MAX);
        let (mut end, mut widest, mut offsets) = (0usize, 1, Vec::new());
        let mut data_end = 0usize;
        for member in &layout.members {
            let ty = member.ty.clone()?;
            let base = self.types.class(ty).filter(|_| member.field.is_none());
            let is_empty_base = base.map(|base| self.layout(base)).transpose()?.is_some_and(|it| it.members.is_empty());
            let (size, alignment) = if is_empty_base { (0, 1) } else { self.size_and_alignment(ty)? };
            let offset = if layout.is_union { 0 } else { end.next_multiple_of(alignment.min(limit)) };
            // Whether a compiler puts it there turns on fine points of the base's declaration.
            if !layout.is_union && size > 0 && data_end.next_multiple_of(alignment.min(limit)) < offset {
                return Err(self.unsupported("the layout of a struct with a field that fits in its base's padding"));
            }
            offsets.push(offset);
            end = end.max(offset + size);
            data_end = match base {
                Some(base) => offset + self.nested(|this| this.placement(base))?.data_end,
                None => end,
            };
            widest = widest.max(alignment);
        }
        let alignment = widest.min(limit);
        let size = end.max(1).next_multiple_of(alignment);
        let placement = Placement { size, alignment, data_end, offsets, is_packed: widest > limit };
        Ok(self.types.classes[class].placement.insert(Rc::new(placement)).clone())
    }
}
