//! Parses expressions, down to their postfix operators.

use super::Sema;
use super::call::Manner;
use super::declarator::Parentheses;
use super::overload::Overloads;
use crate::cxx::failure::{Result, defer};
use crate::cxx::tree::{Expr, Item, Node};
use crate::cxx::types::{Entity, Shape, Ty};
use crate::cxx::value::{Pointer, Value};
use crate::lex::Kind::{self, *};
use crate::lex::binary_operator;

impl Sema<'_> {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        let (uses, mut expr) = (self.dependent_uses, self.assignment()?);
        while self.kind() == Comma {
            let (at, right) = (self.bump(), self.assignment()?);
            self.site = at;
            expr = self.binary(Comma, expr, right, self.dependent_uses != uses)?;
        }
        Ok(expr)
    }

    /// An argument or an initializer, which may be a braced list.
    pub fn assignment(&mut self) -> Result<Expr> {
        if self.kind() == OpenBrace {
            return self.nested(Self::braced_list);
        }
        let (uses, target) = (self.dependent_uses, self.conditional()?);
        let Some((operator, length, 0)) = self.operator() else { return Ok(target) };
        let at = self.cursor.pos;
        self.cursor.pos += length;
        let source = self.nested(Self::assignment)?;
        self.site = at;
        self.assign(operator, target, source, self.dependent_uses != uses)
    }

    pub(super) fn braced_list(&mut self) -> Result<Expr> {
        self.expect(OpenBrace)?;
        let items = self.list(CloseBrace, |this| {
            let designator = this.eat(Dot).then(|| this.bump());
            match this.kind() {
                Assign if designator.is_some() => drop(this.bump()),
                Dot | OpenBracket if designator.is_some() => return Err(this.unsupported("a nested designator")),
                OpenBracket if this.tokens().kind(this.tokens().after(this.cursor.pos)) == Assign => {
                    return Err(this.unsupported("a designator of an element"));
                }
                _ => {}
            }
            Ok(Item { designator, value: this.assignment()? })
        })?;
        Ok(self.prvalue(Ty::UNTYPED, Node::List(items.into())))
    }

    pub(super) fn arguments(&mut self) -> Result<Vec<Expr>> {
        self.expect(OpenParen)?;
        self.list(CloseParen, Self::assignment)
    }

    fn operator(&self) -> Option<(Kind, usize, u8)> {
        let found = binary_operator(self.tokens().from(self.cursor.pos))?;
        (!(self.kind() == Greater && self.cursor.in_angles) && self.ahead(found.1) != Ellipsis).then_some(found)
    }

    /// Parses `a ? b : c ? d : e` in a loop, since such a chain is no deep nesting.
    pub(super) fn conditional(&mut self) -> Result<Expr> {
        let (mut arms, mut last) = (Vec::new(), self.binary_expression(1)?);
        while self.kind() == Question {
            self.site = self.bump();
            if self.kind() == Colon {
                return Err(self.unsupported("`?:` with no middle operand"));
            }
            let (at, condition) = (self.site, self.condition(last)?);
            arms.push((at, condition, self.in_angles(false, |this| this.nested(Self::expression))?));
            self.expect(Colon)?;
            let start = self.cursor.pos;
            last = self.binary_expression(1)?;
            if let Some((operator, length, 0)) = self.operator() {
                self.cursor.pos += length;
                let source = self.nested(Self::assignment)?;
                self.site = start;
                last = self.assign(operator, last, source, true)?;
            }
        }
        arms.into_iter().rev().try_fold(last, |otherwise, (at, condition, then)| {
            self.site = at;
            self.choice(condition, then, otherwise)
        })
    }

    fn binary_expression(&mut self, least: u8) -> Result<Expr> {
        let (uses, mut left) = (self.dependent_uses, self.operand()?);
        while let Some((operator, length, precedence)) = self.operator().filter(|found| found.2 >= least) {
            let at = self.cursor.pos;
            self.cursor.pos += length;
            let right = self.binary_expression(precedence + 1)?;
            self.site = at;
            left = self.binary(operator, left, right, self.dependent_uses != uses)?;
        }
        Ok(left)
    }

    /// A unary expression, or a cast.
    pub(super) fn operand(&mut self) -> Result<Expr> {
        self.nested(|this| match this.kind() {
            And if let Some(pointer) = this.member_pointer()? => Ok(pointer),
            operator @ (Plus | Minus | Not | Tilde | Star | And | Increment | Decrement) => {
                let at = this.bump();
                let (operand, is_dependent) = this.noting_dependence(Self::operand)?;
                this.site = at;
                match operator {
                    Increment | Decrement => this.increment(operator, operand, false, is_dependent),
                    _ => this.unary(operator, operand, is_dependent),
                }
            }
            Sizeof | Alignof => this.size_of(),
            _ => match (this.cursor.pos, this.type_in_parentheses()?) {
                (start, Some(ty)) if this.kind() == OpenBrace => {
                    let list = this.braced_list()?;
                    let literal = this.initialize(ty, super::initialize::Init::List(list))?;
                    this.postfix(start, literal, this.dependent_uses)
                }
                (start, Some(ty)) => {
                    let operand = this.for_value(Self::operand)?;
                    this.site = start;
                    this.cast(OpenParen, operand, ty)
                }
                (start, None) => {
                    let (uses, primary) = (this.dependent_uses, this.primary()?);
                    this.postfix(start, primary, uses)
                }
            },
        })
    }

    /// Parses `&Class::member`, if it stands here. Its value is modelled for a method.
    fn member_pointer(&mut self) -> Result<Option<Expr>> {
        let is_qualified = self.tokens().kind(self.tokens().step(self.cursor.pos + 2).max(self.cursor.pos + 3) - 1)
            == Scope
            || self.ahead(2) == Less && self.tokens().kind(self.tokens().step(self.cursor.pos + 2)) == Scope;
        let is_of_decltype =
            self.ahead(1) == Decltype && self.tokens().kind(self.tokens().after(self.cursor.pos + 2)) == Scope;
        if !(self.ahead(1) == Name && is_qualified || is_of_decltype) {
            return Ok(None);
        }
        let start = self.bump();
        let entity = self.name()?;
        let mut method = None;
        let member = match entity {
            _ if matches!(self.kind(), OpenParen | OpenBracket | Dot | Arrow | Increment | Decrement) => None,
            Entity::Field(class, index) => Some((class, self.member_at(class, index)?.ty?)),
            Entity::Functions(set) if let Some(class) = self.overloads[set].class => {
                let is_static = |of: &super::Candidate| self.unit.is_marked(of.decl, Static);
                match self.overloads[set].candidates.iter().all(is_static) {
                    true => None,
                    false => {
                        let named = self.prvalue(Ty::UNTYPED, Node::Functions(set));
                        let function =
                            self.only_function(named).map_err(|failure| match self.purpose.is_substitution {
                                true => failure,
                                false => self.unsupported("a pointer to a member"),
                            })?;
                        self.check_access(class, self.unit[self.overloads[set].candidates[0].decl].access)?;
                        self.refuse_noexcept(set)?;
                        let syntax = self.syntax(self.overloads[set].candidates[0].decl);
                        if syntax.reference.is_some() {
                            return Err(self.unsupported("a pointer to a member"));
                        }
                        method = self.literal_value(function);
                        // A function type has no qualifiers here, so the class carries them.
                        Some((class.with(syntax.qualifiers), function.ty))
                    }
                }
            }
            _ => None,
        };
        let Some((class, ty)) = member else {
            self.cursor.pos = start;
            return Ok(None);
        };
        let pointer = self.types.intern(Shape::MemberPointer(class, ty));
        Ok(Some(match method {
            Some(method) => self.prvalue(pointer, Node::Constant(method)),
            None => self.unmodelled(pointer, "a pointer to a member"),
        }))
    }

    /// Parses the rest of `(object.*method)`, which starts at `start`. The pointer must be a constant.
    fn method_through_pointer(&mut self, start: crate::unit::Pos, object: Expr) -> Result<Expr> {
        let is_arrow = self.kind() == Arrow;
        self.bump();
        self.bump();
        let refusal = self.unsupported("this use of a pointer to a member");
        let pointer = self.operand()?;
        let is_called =
            [self.tokens().kind(start.max(1) - 1), self.kind(), self.ahead(1)] == [OpenParen, CloseParen, OpenParen];
        let (Some(Value::Pointer(Pointer::Function(method))), Shape::MemberPointer(class, _), true) =
            (self.literal_value(pointer), self.types[pointer.ty], is_called)
        else {
            return Err(refusal);
        };
        let of = self.functions[method].of;
        if self.unit[of.decl].head.is_some() || is_arrow && self.types.pointee(object.ty).is_none() {
            return Err(refusal);
        }
        let object = Some(if is_arrow { self.arrow(object)? } else { object });
        let set = Overloads::new(self.unit[of.decl].name, [of].into_iter().collect());
        self.overloads.push(Overloads { class: Some(class.unqualified()), object, ..set });
        Ok(self.prvalue(Ty::UNTYPED, Node::Functions(self.overloads.len() - 1)))
    }

    fn type_in_parentheses(&mut self) -> Result<Option<Ty>> {
        let start = self.cursor.pos;
        if self.kind() == OpenParen && self.fold_ellipsis().is_none() {
            self.bump();
            if let Some(ty) = self.in_angles(false, |this| this.type_if_any(Parentheses::Initializer))? {
                return self.expect(CloseParen).map(|()| Some(ty));
            }
        }
        self.cursor.pos = start;
        Ok(None)
    }

    fn size_of(&mut self) -> Result<Expr> {
        let is_size = self.kind() == Sizeof;
        self.bump();
        if self.eat(Ellipsis) {
            return self.pack_size();
        }
        let ty = match self.type_in_parentheses()? {
            Some(ty) => self.types.without_reference(ty),
            None if !is_size => return Err(self.unsupported("the alignment of an expression")),
            None => self.unevaluated(Self::operand)?.ty,
        };
        self.refuse_early_test(ty)?;
        self.refuse_open_class(ty)?;
        let extent = self.extent(if is_size { ty } else { self.types.innermost(ty) })?;
        match defer(self.require_true_layout(ty))? {
            Ok(()) => Ok(self.number(Ty::SIZE, if is_size { extent.size } else { extent.alignment } as i64)),
            Err(doubt) => {
                let unknown = self.prvalue(Ty::SIZE, Node::Failed(self.relocate(doubt, self.cursor.pos - 1)));
                self.unknown_sizes.extend(is_size.then_some((unknown.node, ty)));
                Ok(unknown)
            }
        }
    }

    /// Fails if a substitution may be asking whether a class is complete, before it is.
    pub(super) fn refuse_early_test(&self, ty: Ty) -> Result<()> {
        let decl = self.types.class(ty).map(|class| &self.unit[self.types.classes[class].decl]);
        let is_later =
            decl.is_some_and(|decl| decl.is_users() && self.unit.is_namespace(decl.scope) && decl.start > self.point);
        if is_later && self.purpose.is_substitution {
            Err(self.unsupported("a test of a class before its definition"))
        } else {
            Ok(())
        }
    }

    /// Applies the postfix operators here to what started at `start`, when there had been so many dependent `uses`.
    pub(super) fn postfix(&mut self, start: crate::unit::Pos, mut expr: Expr, uses: usize) -> Result<Expr> {
        loop {
            let (kind, at) = (self.kind(), self.cursor.pos);
            expr = match kind {
                OpenParen => {
                    let is_qualified = at >= 2 && self.tokens().kind(at - 2) == Scope;
                    let arguments = self.arguments()?;
                    self.site = start;
                    self.call(
                        expr,
                        &arguments,
                        self.dependent_uses != uses,
                        Manner { is_qualified, is_reversed: false },
                    )?
                }
                OpenBracket => {
                    self.bump();
                    let index = self.in_angles(false, Self::expression)?;
                    self.expect(CloseBracket)?;
                    self.site = at;
                    self.subscript(expr, index)?
                }
                Dot | Arrow if self.ahead(1) == Star => self.method_through_pointer(start, expr)?,
                Dot | Arrow => {
                    self.site = self.bump();
                    let object = if kind == Arrow { self.arrow(expr)? } else { expr };
                    self.member_access(object)?
                }
                Increment | Decrement => {
                    self.site = self.bump();
                    self.increment(kind, expr, true, self.dependent_uses != uses)?
                }
                _ => return Ok(expr),
            };
        }
    }

    pub(super) fn member_access(&mut self, object: Expr) -> Result<Expr> {
        if self.kind() == Tilde {
            return self.destructor_call(object);
        }
        if let Some(part) = self.types.complex_part(object.ty) {
            return self.complex_member(object, Ty::number(part));
        }
        let class = Entity::Type(object.ty.unqualified());
        let after_name =
            if self.ahead(1) == Less { self.tokens().step(self.cursor.pos + 1) } else { self.cursor.pos + 1 };
        let is_qualified = self.kind() == Scope || self.kind() == Name && self.tokens().kind(after_name) == Scope;
        let query = self.query(self.token().symbol, self.cursor.pos).anywhere();
        let is_template =
            self.ahead(1) == Less && is_qualified && matches!(self.lookup(query, false)?, Some(Entity::Template(..)));
        let is_own = !is_qualified
            || !is_template && self.types.is_class(object.ty) && self.member(object.ty, query, true)?.is_some();
        let mut member = if is_own { self.name_in(class)? } else { self.name()? };
        while matches!(member, Entity::Type(_)) && self.eat(Scope) {
            member = self.name_in(member)?;
        }
        match member {
            Entity::Functions(set) => {
                let Entity::Functions(set) =
                    self.add_overloads(Overloads { object: Some(object), ..self.overloads[set].clone() })
                else {
                    unreachable!("it is a set")
                };
                Ok(self.prvalue(Ty::UNTYPED, Node::Functions(set)))
            }
            Entity::Field(class, index) => self.field(object, class, index),
            _ => {
                let value = self.named_value(member)?;
                let both = self.make(value.ty, value.category, Node::Comma(object, value));
                self.named = self.named.map(|named| (both.node, named.1));
                Ok(both)
            }
        }
    }

    /// Parses `~T()`. Only whether it is well-formed is modelled.
    fn destructor_call(&mut self, object: Expr) -> Result<Expr> {
        self.cursor.pos = self.tokens().find(self.cursor.pos + 1, &[OpenParen]);
        self.parenthesized(|_| Ok(()))?;
        self.require_destructible(object.ty)?;
        Ok(self.unmodelled(Ty::VOID, "calling a destructor by name"))
    }

    fn complex_member(&mut self, number: Expr, part: Ty) -> Result<Expr> {
        let index = match self.text(self.token().symbol) {
            "real" => 0,
            "imag" => 1,
            _ => return Err(self.expected("`real` or `imag`")),
        };
        self.bump();
        let (object, part) = (self.materialize(number), part.with(number.ty.qualifiers));
        let (source, target) = (self.types.pointer(object.ty), self.types.pointer(part));
        let address = self.prvalue(source, Node::Address(object));
        let (first, index) = (self.prvalue(target, Node::Convert(address)), self.number(Ty::INT, index));
        let pointer = self.offset(first, index, 1)?;
        Ok(self.make(part, object.category, Node::Deref(pointer)))
    }
}
