//! Parses and evaluates expressions.

use vfjit_ir::{Code, IntOp};

use super::initialize::{Init, Item};
use super::objects::Storage;
use super::overload::Overloads;
use super::{Entity, Evaluator, Expr, Form, Mode, Result, Ty, Val};
use crate::lex::Kind::{self, *};
use crate::lex::{Literal, binary_operator, parse_literal};
use crate::unit::Pos;

impl Evaluator<'_> {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        let mut expr = self.assignment()?;
        while self.eat(Comma) {
            expr = self.assignment()?;
        }
        Ok(expr)
    }

    /// An argument or an initializer, which may be a braced list.
    pub(super) fn assignment(&mut self) -> Result<Expr> {
        if self.kind() == OpenBrace {
            return self.nested(Self::braced_list);
        }
        let target = self.conditional()?;
        let Some((operator, length, 0)) = self.operator() else { return Ok(target) };
        let at = self.cursor.pos;
        self.cursor.pos += length;
        let source = self.nested(Self::assignment)?;
        self.mark(at);
        self.assign(operator, target, source)
    }

    pub(super) fn braced_list(&mut self) -> Result<Expr> {
        self.expect(OpenBrace)?;
        let items = self.list(CloseBrace, |this| {
            let designator = this.eat(Dot).then(|| this.bump());
            if designator.is_some() {
                this.eat(Assign);
            }
            Ok(Item { designator, value: this.assignment()? })
        })?;
        self.lists.push(items.into());
        Ok(Expr { ty: Ty::UNTYPED, form: Form::List(self.lists.len() - 1) })
    }

    fn operator(&self) -> Option<(Kind, usize, u8)> {
        let ends_here = self.kind() == Greater && self.cursor.in_angles || self.ahead(1) == Ellipsis;
        binary_operator(self.tokens().from(self.cursor.pos)).filter(|_| !ends_here)
    }

    pub(super) fn conditional(&mut self) -> Result<Expr> {
        let condition = self.binary_expression(1)?;
        if self.kind() != Question {
            return Ok(condition);
        }
        let at = self.bump();
        let holds = self.truth(condition)?;
        let (first_new, mut written) = (self.objects.next(), [Expr::VOID; 2]);
        let then =
            self.guarded(holds, |this| this.in_angles(false, Self::expression).inspect(|&one| written[0] = one))?;
        self.expect(Colon)?;
        let fails = self.int(IntOp::Xor, holds, Val::Known(1))?;
        let otherwise = self.guarded(fails, |this| this.assignment().inspect(|&one| written[1] = one))?;
        self.mark(at);
        let ty = self.unify(then, otherwise)?;
        let converted =
            |this: &mut Self, result: Expr| if result.ty.is_like(ty) { Ok(result) } else { this.convert(result, ty) };
        match holds {
            Val::Known(0) => converted(self, otherwise),
            Val::Known(_) => converted(self, then),
            Val::Run(_) if let Some(lvalue) = self.either(holds, written, first_new)? => Ok(lvalue),
            Val::Run(_) => {
                let (then, otherwise) = (converted(self, then)?, converted(self, otherwise)?);
                self.choose(holds, then, otherwise)
            }
        }
    }

    /// Parses an operand that is evaluated only if a condition holds. Where it does not, the result is of no use.
    fn guarded(&mut self, condition: Val, parse: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        match condition {
            Val::Known(0) => return self.in_mode(Mode::Unevaluated, |this| this.nested(parse)),
            Val::Known(_) => return self.nested(parse),
            Val::Run(_) => {}
        }
        let zero = self.builder.scalar(0);
        let slot = self.builder.variable(zero);
        self.begin_if(condition)?;
        let result = self.nested(parse)?;
        let result = self.snapshot(result)?;
        if self.end_by_speculating() {
            return Ok(result);
        }
        let kept = match result.form {
            Form::Value(value @ Val::Run(_)) if self.types.leaf(result.ty) == Some(vfjit_ir::Type::Scalar) => {
                let value = self.ir(value);
                self.builder.set(slot, value);
                self.end();
                return Ok(Expr::value(result.ty, Val::Run(self.builder.get(slot))));
            }
            Form::Void | Form::Value(Val::Known(_)) => result,
            _ => self.create_in(result.ty, Init::Copy(result), Storage::Lasting)?,
        };
        self.end();
        self.snapshot(kept)
    }

    fn binary_expression(&mut self, least: u8) -> Result<Expr> {
        let mut left = self.operand()?;
        while let Some((operator, length, precedence)) = self.operator().filter(|found| found.2 >= least) {
            let at = self.cursor.pos;
            self.cursor.pos += length;
            left = self.combine(operator, at, left, |this| this.binary_expression(precedence + 1))?;
        }
        Ok(left)
    }

    /// Applies a binary operator to `left` and to the operand that `right` parses.
    fn combine(
        &mut self,
        operator: Kind,
        at: Pos,
        left: Expr,
        right: impl FnOnce(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        if !matches!(operator, AndAnd | OrOr) {
            let left = if self.types.leaf(left.ty).is_some() { self.snapshot(left)? } else { left };
            let right = right(self)?;
            self.mark(at);
            return self.binary(operator, left, right);
        }
        let left = self.truth(left)?;
        let goes_on = if operator == AndAnd { left } else { self.int(IntOp::Xor, left, Val::Known(1))? };
        let right = self.guarded(goes_on, |this| {
            let right = right(this)?;
            Ok(Expr::value(Ty::BOOL, this.truth(right)?))
        })?;
        let right = self.read(right)?;
        let result = match goes_on {
            Val::Known(0) => left,
            Val::Known(_) => right,
            Val::Run(_) => self.int(if operator == AndAnd { IntOp::And } else { IntOp::Or }, left, right)?,
        };
        Ok(Expr::value(Ty::BOOL, result))
    }

    /// A unary expression, or a cast.
    fn operand(&mut self) -> Result<Expr> {
        self.nested(|this| match this.kind() {
            operator @ (Plus | Minus | Not | Tilde | Star | And | Increment | Decrement) => {
                let at = this.bump();
                let operand = this.operand()?;
                this.mark(at);
                if matches!(operator, Increment | Decrement) {
                    this.increment(operator, operand, false)
                } else {
                    this.unary(operator, operand)
                }
            }
            Sizeof | Alignof => this.size_of(),
            _ => match this.type_in_parentheses()? {
                Some(ty) => {
                    let operand = if this.kind() == OpenBrace { this.braced_list()? } else { this.operand()? };
                    this.cast(operand, ty, false)
                }
                None => this.postfix(),
            },
        })
    }

    fn type_in_parentheses(&mut self) -> Result<Option<Ty>> {
        let start = self.cursor.pos;
        if self.kind() == OpenParen && self.fold_ellipsis().is_none() {
            self.bump();
            if let Some(ty) = self.in_angles(false, Self::type_if_any)? {
                return self.expect(CloseParen).map(|()| Some(ty));
            }
        }
        self.cursor.pos = start;
        Ok(None)
    }

    fn size_of(&mut self) -> Result<Expr> {
        let is_size = self.kind() == Sizeof;
        self.bump();
        let size = if self.eat(Ellipsis) {
            let name = self.parenthesized(|this| Ok(this.bump()))?;
            self.pack_length(name, name + 1).ok_or_else(|| self.invalid("this is not a parameter pack"))?
        } else {
            let ty = match self.type_in_parentheses()? {
                Some(ty) => self.types.referent(ty).unwrap_or(ty),
                None => self.in_mode(Mode::Unevaluated, Self::operand)?.ty,
            };
            let (size, alignment) = self.size_and_alignment(ty)?;
            if is_size { size } else { alignment }
        };
        Ok(Expr::value(Ty::SIZE, Val::Known(size as i64)))
    }

    fn postfix(&mut self) -> Result<Expr> {
        let start = self.cursor.pos;
        let mut expr = self.primary()?;
        loop {
            let (kind, at) = (self.kind(), self.cursor.pos);
            expr = match kind {
                OpenParen if self.is_printf(expr) => self.printf(start)?,
                OpenParen => {
                    let arguments = self.arguments()?;
                    self.mark(start);
                    self.call(expr, &arguments)?
                }
                OpenBracket => {
                    self.bump();
                    let index = self.in_angles(false, Self::expression)?;
                    self.expect(CloseBracket)?;
                    self.mark(at);
                    self.subscript(expr, index)?
                }
                Dot | Arrow => {
                    self.mark(at);
                    self.bump();
                    let object = if kind == Arrow { self.dereference(expr)? } else { expr };
                    self.member_access(object)?
                }
                Increment | Decrement => {
                    self.mark(at);
                    self.bump();
                    self.increment(kind, expr, true)?
                }
                _ => return Ok(expr),
            };
        }
    }

    pub(super) fn arguments(&mut self) -> Result<Vec<Expr>> {
        self.expect(OpenParen)?;
        self.list(CloseParen, Self::assignment)
    }

    fn member_access(&mut self, object: Expr) -> Result<Expr> {
        if matches!(object.form, Form::Hole(_)) {
            return Err(self.dependent());
        }
        if let Some(part) = self.complex_part(object.ty) {
            return self.complex_member(object, part);
        }
        let is_qualified =
            self.kind() == Name && self.tokens().kind(self.tokens().step(self.cursor.pos + 1) - 1) == Scope;
        let mut member = if is_qualified { self.name()? } else { self.name_in(Entity::Type(object.ty))? };
        while matches!(member, Entity::Type(_)) && self.eat(Scope) {
            member = self.name_in(member)?;
        }
        match member {
            Entity::Value(Expr { form: Form::Functions(set), .. }) => {
                Ok(self.add_overloads(Overloads { object: Some(object), ..self.overloads[set].clone() }))
            }
            _ => self.named_value(member, Some(object)),
        }
    }

    fn named_value(&mut self, entity: Entity, object: Option<Expr>) -> Result<Expr> {
        match (entity, object) {
            (Entity::Value(value), _) => match value.object().map(|object| self.objects.node(object)) {
                Some(super::objects::Node::Broken(failure)) => Err(failure.clone()),
                _ => Ok(value),
            },
            (Entity::Field(class, index), Some(object)) => self.field(object, class, index),
            (Entity::Field(class, index), None) if self.mode.is_unevaluated() => {
                let object = self.placeholder(class)?;
                self.field(object, class, index)
            }
            (Entity::Field(..), None) => Err(self.invalid("this member needs an object")),
            (Entity::Template(..), _) => Err(self.invalid("this template needs arguments")),
            _ => Err(self.fail(Code::Syntax, "expected a value, found a type or a namespace")),
        }
    }

    fn primary(&mut self) -> Result<Expr> {
        let token = self.token();
        let literal = match token.kind {
            Number | Character => {
                let text = self.text(token.symbol);
                let Literal(element, bits) =
                    parse_literal(text).ok_or_else(|| self.expected("a well-formed number"))?;
                Expr::value(Ty::number(element), Val::Known(bits))
            }
            True | False => Expr::value(Ty::BOOL, Val::Known((token.kind == True).into())),
            Nullptr => Expr::value(Ty::NULL, Val::Known(0)),
            This => {
                let this = self.this().ok_or_else(|| self.expected("a value outside a method"))?;
                self.unary(And, this)?
            }
            String => return Err(self.fail_at(self.cursor.pos, Code::Unsupported, "a string is not modelled")),
            OpenBracket => return self.lambda(),
            OpenParen if let Some(ellipsis) = self.fold_ellipsis() => {
                return self.parenthesized(|this| this.fold(ellipsis));
            }
            OpenParen => return self.parenthesized(Self::expression),
            StaticCast | ReinterpretCast | ConstCast => {
                self.bump();
                self.expect(Less)?;
                let ty = self.in_angles(true, Self::type_id)?;
                self.expect(Greater)?;
                let operand = self.parenthesized(Self::expression)?;
                return self.cast(operand, ty, token.kind == ReinterpretCast);
            }
            _ if self.starts_type()? => return self.construction(),
            Name | Scope | Operator => {
                let entity = self.name()?;
                let this = if matches!(entity, Entity::Field(..)) { self.this() } else { None };
                return self.named_value(entity, this);
            }
            _ => return Err(self.expected("an expression")),
        };
        self.bump();
        Ok(literal)
    }

    /// `T(a, b)` or `T{a, b}`.
    fn construction(&mut self) -> Result<Expr> {
        let start = self.cursor.pos;
        let ty = self.specifiers()?.ty;
        let init = match self.kind() {
            OpenBrace => Init::Copy(self.braced_list()?),
            OpenParen => Init::Direct(self.arguments()?),
            _ => return Err(self.expected("`(` or `{` after a type")),
        };
        self.mark(start);
        match init {
            Init::Direct(arguments) if let [only] = arguments[..] => self.cast(only, ty, false),
            _ if ty.is_like(Ty::VOID) => Ok(Expr::VOID),
            _ => self.temporary(ty, init),
        }
    }

    /// The `...` of the fold expression that the `(` here opens, if it opens one.
    fn fold_ellipsis(&self) -> Option<Pos> {
        let tokens = self.tokens();
        let found =
            self.templates.has_packs.then(|| tokens.find(self.cursor.pos + 1, &[Ellipsis, CloseParen, Semicolon]))?;
        (tokens.kind(found) == Ellipsis && tokens.kind(found - 1) != Sizeof).then_some(found)
    }

    /// `(a op ...)`, `(... op a)` or `(a op ... op b)`.
    fn fold(&mut self, ellipsis: Pos) -> Result<Expr> {
        let (start, close) = (self.cursor.pos, self.tokens().after(self.cursor.pos - 1) - 1);
        let at = if start == ellipsis { ellipsis + 1 } else { ellipsis - 1 };
        let operator = self.tokens().kind(at);
        // Each operand, by its start and its element of the packs.
        let mut operands = Vec::new();
        let from_right = self.pack_length(start, ellipsis).is_some();
        for (first, end) in [(start, ellipsis - 1), (ellipsis + 2, close)].into_iter().filter(|side| side.0 < side.1) {
            match self.pack_length(first, end) {
                Some(length) => operands.extend((0..length).map(|index| (first, Some(index)))),
                None => operands.push((first, None)),
            }
        }
        let result =
            self.fold_operands(operator, at, &operands, from_right && !matches!(operator, AndAnd | OrOr | Comma))?;
        self.cursor.pos = close;
        Ok(result)
    }

    fn fold_operands(
        &mut self,
        operator: Kind,
        at: Pos,
        operands: &[(Pos, Option<usize>)],
        from_right: bool,
    ) -> Result<Expr> {
        let evaluate = |this: &mut Self, (start, pack_index)| {
            this.visit(start, this.cursor.env, |this| {
                this.cursor.pack_index = pack_index;
                this.operand()
            })
        };
        let Some((&first, rest)) = operands.split_first() else {
            return match operator {
                AndAnd | OrOr => Ok(Expr::value(Ty::BOOL, Val::Known((operator == AndAnd).into()))),
                Comma => Ok(Expr::VOID),
                _ => Err(self.invalid("this folds an empty pack")),
            };
        };
        let first = evaluate(self, first)?;
        if from_right && !rest.is_empty() {
            return self
                .combine(operator, at, first, |this| this.nested(|this| this.fold_operands(operator, at, rest, true)));
        }
        rest.iter().try_fold(first, |left, &operand| match operator {
            Comma => evaluate(self, operand),
            _ => self.combine(operator, at, left, |this| evaluate(this, operand)),
        })
    }
}
