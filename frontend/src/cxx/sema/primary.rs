//! Parses primary expressions: literals, names, named casts and constructions.

use vfjit_ir::{Code, Element};

use super::Sema;
use super::initialize::Init;
use crate::cxx::eval;
use crate::cxx::failure::{Failure, Result};
use crate::cxx::tree::{Expr, Node};
use crate::cxx::types::{Entity, Length, Ty};
use crate::cxx::value::{Pointer, Value};
use crate::lex::Kind::*;
use crate::lex::{Literal, parse_literal, parse_string};

/// The type of a literal, which its spelling may tell from another of the same size.
fn literal_type(text: &str, element: Element) -> Ty {
    match text.split_once('\'').filter(|_| text.ends_with('\'')) {
        Some(("" | "u8", _)) => Ty::CHAR,
        Some(("u", _)) => Ty::CHAR16,
        Some(("U", _)) => Ty::CHAR32,
        Some(_) => Ty::WCHAR,
        None if !text.contains("ll") && !text.contains("LL") => Ty::number(element),
        None if element.is_signed() => Ty::LONG_LONG,
        None => Ty::UNSIGNED_LONG_LONG,
    }
}

impl Sema<'_> {
    pub(super) fn primary(&mut self) -> Result<Expr> {
        let (token, at) = (self.token(), self.cursor.pos);
        let literal = match token.kind {
            Number => self.literal()?,
            Character => self.refuse_suffix(at + 1).and_then(|()| self.literal())?,
            True | False => self.number(Ty::BOOL, (token.kind == True).into()),
            Nullptr => self.number(Ty::NULL, 0),
            Null => self.prvalue(Ty::LONG, Node::Literal(0)),
            This => self.this()?.ok_or_else(|| self.expected("a value outside a method"))?,
            String => return self.string(),
            OpenBracket => return self.lambda(),
            AndAnd if self.ahead(1) == Name => return Err(self.unsupported("the address of a label")),
            OpenParen if self.ahead(1) == OpenBrace => {
                return Err(Failure::new(
                    Code::Unsupported,
                    at,
                    "a statement inside an expression is not modelled".into(),
                ));
            }
            OpenParen => {
                let ellipsis = self.fold_ellipsis();
                let inner = self.parenthesized(|this| match ellipsis {
                    Some(ellipsis) => this.fold(ellipsis),
                    None => this.expression(),
                })?;
                self.named = None;
                // A name in parentheses is not sought through the arguments.
                if let &Node::Functions(set) = self.node(inner) {
                    self.overloads[set].unqualified = None;
                }
                return Ok(inner);
            }
            StaticCast | ReinterpretCast | ConstCast => {
                self.bump();
                self.expect(Less)?;
                let ty = self.in_angles(true, Self::type_id)?;
                self.expect(Greater)?;
                let operand = self.for_value(|this| this.parenthesized(Self::expression))?;
                self.site = at;
                return self.cast(token.kind, operand, ty);
            }
            _ if self.starts_type()? => return self.construction(),
            Name | Scope | Operator | Decltype => {
                let entity = self.name()?;
                return self.named_value(entity);
            }
            _ => return Err(self.expected("an expression")),
        };
        self.bump();
        Ok(literal)
    }

    fn literal(&mut self) -> Result<Expr> {
        let text = self.text(self.token().symbol);
        let unmodelled =
            || Failure::new(Code::Unsupported, self.cursor.pos, format!("the literal `{text:.40}` is not modelled"));
        match parse_literal(text) {
            Some(Literal(Element::F64, _)) if text.ends_with(['l', 'L']) => Err(unmodelled()),
            Some(Literal(element, bits)) => {
                let (ty, is_integer) = (literal_type(text, element), self.kind() == Number && element.is_integer());
                Ok(if is_integer { self.prvalue(ty, Node::Literal(bits)) } else { self.number(ty, bits) })
            }
            None if self.kind() == Character || text.contains('_') || text.ends_with(char::is_alphabetic) => {
                Err(unmodelled())
            }
            None => Err(self.expected("a well-formed number")),
        }
    }

    fn string(&mut self) -> Result<Expr> {
        let mut bytes = Vec::new();
        while self.kind() == String {
            let piece = parse_string(self.text(self.token().symbol));
            self.bump();
            bytes.extend(piece.ok_or_else(|| self.unsupported("this kind of string"))?);
        }
        bytes.push(0);
        self.spend(bytes.len() / 4)?;
        let ty = self.types.array(Ty::CHAR.with(Ty::CONST), Length::Of(bytes.len()));
        let address: Pointer = eval::constant_text(self, ty, &bytes);
        let literal = self.lvalue(ty, Node::Constant(Value::Pointer(address)));
        self.strings.insert(literal.node);
        self.refuse_suffix(self.cursor.pos).map(|()| literal)
    }

    /// Fails if the token after a literal is a name.
    fn refuse_suffix(&self, at: crate::unit::Pos) -> Result<()> {
        match self.tokens().kind(at) {
            Name => Err(Failure::new(Code::Unsupported, at, "a user-defined literal is not modelled".into())),
            _ => Ok(()),
        }
    }

    /// The expression that a name is.
    pub(super) fn named_value(&mut self, entity: Entity) -> Result<Expr> {
        let (expr, declared) = match entity {
            Entity::Variable(index) => self.variable(index)?,
            Entity::Constant(ty, value) => (self.constant_expr(ty, value), ty),
            Entity::Value(expr) => return Ok(expr),
            Entity::Functions(set) => return Ok(self.prvalue(Ty::UNTYPED, Node::Functions(set))),
            Entity::Field(class, index) => {
                // Only the member decides whether this is dependent.
                let (uses, object) = (self.dependent_uses, self.implicit_object(class)?);
                self.dependent_uses = uses;
                let object = match object {
                    Some(object) => object,
                    None if self.purpose.is_unevaluated => self.lvalue(class, Node::Uninitialized),
                    None => return Err(self.invalid("this member needs an object")),
                };
                return self.field(object, class, index);
            }
            _ if self.types.is_dependent(entity) => return Err(self.dependent()),
            Entity::Template(..) => return Err(self.invalid("this template needs arguments")),
            _ if self.purpose.is_substitution => return Err(self.invalid("this is a type, and no value")),
            _ => return Err(self.fail(Code::Syntax, "expected a value, found a type or a namespace")),
        };
        self.named = Some((expr.node, declared));
        Ok(expr)
    }

    /// `T(a, b)` or `T{a, b}`.
    fn construction(&mut self) -> Result<Expr> {
        let (start, specifiers) = (self.cursor.pos, self.specifiers()?);
        if self.types.has_hole(specifiers.ty) {
            return Err(self.dependent());
        }
        let init = match self.kind() {
            OpenBrace | OpenParen if specifiers.template.is_none() => self.for_value(Self::initializer)?,
            OpenBrace | OpenParen => self.initializer()?,
            // What is a type for these arguments is written as a value.
            _ if self.purpose.is_substitution => return Err(self.invalid("this is a type, and no value")),
            _ => return Err(self.expected("`(` or `{` after a type")),
        };
        self.site = start;
        let ty = self.complete_type(specifiers.ty, specifiers.template, &init)?;
        if self.purpose.is_substitution {
            self.require_destructible(ty)?;
        }
        match init {
            Init::Direct(arguments) if let [only] = arguments[..] => self.cast(OpenParen, only, ty),
            Init::Direct(_) if self.purpose.is_substitution && self.types.item(ty).is_some() => {
                Err(self.invalid("an array is not made with parentheses"))
            }
            Init::Direct(arguments) if ty.is_like(Ty::VOID) && arguments.is_empty() => {
                Ok(self.prvalue(ty, Node::Uninitialized))
            }
            Init::List(list)
                if ty.is_like(Ty::VOID) && matches!(self.node(list), Node::List(items) if items.is_empty()) =>
            {
                Ok(self.prvalue(ty, Node::Uninitialized))
            }
            _ => {
                let made = self.initialize(ty, init)?;
                Ok(self.result(ty, Node::Relabel(made)))
            }
        }
    }
}
