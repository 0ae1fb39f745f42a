//! Parses statements. One that fails becomes a node that says so, since it may never be reached.

use cranelift_entity::EntityRef;

use super::Sema;
use super::scopes::EnvKind;
use crate::cxx::failure::{Result, defer};
use crate::cxx::tree::{Case, Expr, Jumps, Node, NodeId, Stmt, StmtKind};
use crate::cxx::types::Entity;
use crate::lex::Kind::*;
use crate::unit::Pos;

impl Sema<'_> {
    /// Parses one statement, which may come to several or to none. Says whether it could be analysed.
    fn statement(&mut self, into: &mut Vec<Stmt>) -> Result<bool> {
        let cursor = self.cursor;
        self.site = cursor.pos;
        match self.nested(|this| this.statement_of_its_kind(into)) {
            Ok(()) => Ok(true),
            Err(failure) if failure.is_fatal() => Err(failure),
            Err(failure) => {
                self.cursor = super::Cursor { pos: self.tokens().statement_end(cursor.pos), ..cursor };
                self.spend((self.cursor.pos - cursor.pos) / 64)?;
                self.context.first_failure.get_or_insert_with(|| failure.clone());
                into.push(Stmt::new(cursor.pos, StmtKind::Failed(failure)));
                Ok(false)
            }
        }
    }

    pub(super) fn statement_of_its_kind(&mut self, into: &mut Vec<Stmt>) -> Result<()> {
        let at = self.cursor.pos;
        let kind = match self.kind() {
            VecScope => {
                self.bump();
                let first = self.nodes.next_key();
                let inner = self.substatement()?;
                StmtKind::Vector(inner.into(), self.lent_scalars(first))
            }
            OpenBrace => self.block(|this, into| {
                let open = this.bump();
                // In a text that is cut short, the block takes the last token too.
                let last = this.tokens().after(open) - 1;
                this.statements_until(last + usize::from(this.tokens().kind(last) != CloseBrace), into)?;
                this.expect(CloseBrace)
            })?,
            If => self.block(Self::if_statement)?,
            For => self.block(Self::for_statement)?,
            While => self.block(Self::while_statement)?,
            Do => self.do_statement()?,
            Switch => self.block(Self::switch_statement)?,
            kind @ (Break | Continue) => {
                self.bump();
                self.expect(Semicolon)?;
                StmtKind::Jump(if kind == Break { Jumps::BREAK } else { Jumps::CONTINUE })
            }
            Return => self.return_statement()?,
            StaticAssert => return self.static_assert(),
            Using | Namespace => return self.using(),
            Foreign if self.text(self.token().symbol) == "goto" && self.ahead(1) == Name => {
                self.cursor.pos += 2;
                self.expect(Semicolon)?;
                StmtKind::Jump(Jumps::GOTO)
            }
            Name if self.ahead(1) == Colon => return self.labelled_statement(into),
            _ => return self.simple_statement(into),
        };
        into.push(Stmt::new(at, kind));
        Ok(())
    }

    /// The integers and pointers from before a node that the calls since then take by reference, and so may step.
    fn lent_scalars(&self, first: NodeId) -> Box<[usize]> {
        let mut lent = Vec::new();
        for (node, _) in &self.nodes.as_values_slice()[first.index()..] {
            let Node::Call(call) = node else { continue };
            for mut argument in call.arguments.iter().copied().filter(|it| it.is_lvalue() && !it.ty.is_const()) {
                while let Node::Relabel(inner) = self.nodes[argument.node].0 {
                    argument = inner;
                }
                if let Node::Local(index) = self.nodes[argument.node].0
                    && argument.node.index() < first.index()
                    && let Some(local) = self.context.locals.get(index)
                    && (self.types.is_integral(local.ty) || self.types.pointee(local.ty).is_some())
                    && !lent.contains(&index)
                {
                    lent.push(index);
                }
            }
        }
        lent.into()
    }

    /// Parses statements up to `end`. None after one that fails can be reached, or could be understood.
    fn statements_until(&mut self, end: Pos, into: &mut Vec<Stmt>) -> Result<()> {
        while self.cursor.pos < end && self.statement(into)? {}
        self.fail_unresolved_gotos(end, into);
        self.cursor.pos = end;
        Ok(())
    }

    /// Parses on in a new scope.
    pub(super) fn block(&mut self, parse: impl FnOnce(&mut Self, &mut Vec<Stmt>) -> Result<()>) -> Result<StmtKind> {
        let (outer, mut statements) = (self.cursor.env, Vec::new());
        self.cursor.env = self.envs.add(EnvKind::Block(outer));
        let parsed = parse(self, &mut statements);
        self.cursor.env = outer;
        parsed.map(|()| StmtKind::Block(statements))
    }

    /// A statement that is a scope of its own.
    pub(super) fn substatement(&mut self) -> Result<Stmt> {
        let (at, mut statements) = (self.cursor.pos, Vec::new());
        if self.kind() == OpenBrace {
            return self.statement(&mut statements).map(|_| statements.remove(0));
        }
        Ok(Stmt::new(at, self.block(|this, into| this.statement(into).map(drop))?))
    }

    /// A declaration or an expression, with its `;`.
    pub(super) fn simple_statement(&mut self, into: &mut Vec<Stmt>) -> Result<()> {
        let at = self.cursor.pos;
        if self.kind() != Semicolon
            && let (Some(expr), false) = self.declaration_or_expression(into)?
        {
            if matches!(self.node(expr), Node::List(_)) {
                return Err(self.expected("a statement"));
            }
            into.push(Stmt::new(at, StmtKind::Discard(self.only_function(expr)?)));
        }
        self.expect(Semicolon)
    }

    /// Gives the expression, or the last variable that is declared, and whether it was a declaration.
    fn declaration_or_expression(&mut self, into: &mut Vec<Stmt>) -> Result<(Option<Expr>, bool)> {
        let (start, uses) = (self.cursor.pos, self.dependent_uses);
        if self.starts_type()? {
            let (peeked, specifiers) = (self.peeked, self.specifiers()?);
            let (tokens, open) = (self.tokens(), self.cursor.pos);
            let holds_declarator =
                self.is_nested_declarator(open, true) || self.ahead(1) == Name && self.ahead(2) == CloseParen;
            let goes_on = matches!(
                tokens.kind(tokens.after(open)),
                Semicolon | Comma | Assign | OpenBracket | OpenParen | OpenBrace
            );
            if self.kind() != OpenBrace && (self.kind() != OpenParen || holds_declarator && goes_on) {
                return Ok((self.declarators(specifiers, uses, into)?, true));
            }
            (self.cursor.pos, self.peeked) = (start, peeked);
        }
        Ok((Some(self.expression()?), false))
    }

    /// Parses a condition, which may declare a variable.
    pub(super) fn condition_operand(&mut self, into: &mut Vec<Stmt>) -> Result<Expr> {
        self.declaration_or_expression(into)?.0.ok_or_else(|| self.expected("a condition"))
    }

    /// Parses what stands in the parentheses of an `if` or a `switch`.
    fn head(&mut self, into: &mut Vec<Stmt>) -> Result<Expr> {
        let close = self.tokens().after(self.cursor.pos) - 1;
        self.parenthesized(|this| {
            let end = this.tokens().find(this.cursor.pos, &[Semicolon, CloseParen]);
            if end < close && this.tokens().kind(end) == Semicolon {
                this.simple_statement(into)?;
            }
            this.condition_operand(into)
        })
    }

    /// Parses an `if` and each `else if` after it in a loop, since such a chain is no deep nesting.
    fn if_statement(&mut self, into: &mut Vec<Stmt>) -> Result<()> {
        let (start, mut arms) = (self.cursor.pos, Vec::new());
        let otherwise = loop {
            let (at, cursor, mut declarations) = (self.bump(), self.cursor, Vec::new());
            let is_constexpr = self.eat(Constexpr);
            let is_first = at == start;
            self.cursor.env = if is_first { cursor.env } else { self.envs.add(EnvKind::Block(cursor.env)) };
            let tested = self.head(&mut declarations).and_then(|condition| {
                let condition = self.condition(condition)?;
                Ok((condition, is_constexpr.then(|| self.integer_constant(condition)).transpose()?))
            });
            // A link that declares or fails is a statement of its own.
            if !is_first && (!declarations.is_empty() || tested.is_err()) {
                self.cursor = super::Cursor { pos: at, ..cursor };
                break Some(self.substatement()?);
            }
            self.cursor.env = cursor.env;
            into.append(&mut declarations);
            match tested? {
                (condition, None) => arms.push((condition, self.substatement()?)),
                (_, Some(0)) => self.discard_statement()?,
                (_, Some(_)) => {
                    let taken = self.substatement()?;
                    if self.eat(Else) {
                        self.discard_statement()?;
                    }
                    break Some(taken);
                }
            }
            match (self.eat(Else), self.kind()) {
                (false, _) => break None,
                (true, If) => self.spend(1)?,
                (true, _) => break Some(self.substatement()?),
            }
        };
        match arms.is_empty() {
            true => into.extend(otherwise),
            false => into.push(Stmt::new(start, StmtKind::If(arms, otherwise.map(Box::new)))),
        }
        Ok(())
    }

    /// Passes a branch that `if constexpr` discards.
    fn discard_statement(&mut self) -> Result<()> {
        let start = self.cursor.pos;
        self.cursor.pos = self.tokens().statement_end(start);
        self.spend(1 + (self.cursor.pos - start) / 1024)
    }

    fn switch_statement(&mut self, into: &mut Vec<Stmt>) -> Result<()> {
        let at = self.bump();
        let selector = self.head(into)?;
        let selector = self.scalar_operand(selector)?;
        let ty = self.promoted(selector);
        if !self.types.is_integral(ty) {
            return Err(self.mismatch(selector, crate::cxx::Ty::INT));
        }
        let selector = self.convert_scalar(selector, ty)?;
        let is_braced = self.kind() == OpenBrace;
        let end = self.tokens().statement_end(self.cursor.pos) - usize::from(is_braced);
        self.eat(OpenBrace);
        self.cursor.env = self.envs.add(EnvKind::Block(self.cursor.env));
        // What stands before the first label never runs, but may declare.
        let mut segments = vec![Case { label: None, statements: Vec::new() }];
        while self.cursor.pos < end {
            if matches!(self.kind(), Case | Default) {
                segments.push(Case { label: self.label(ty)?, statements: Vec::new() });
                continue;
            }
            let (start, statements) = (self.cursor.pos, &mut segments.last_mut().expect("there is one").statements);
            self.refuse_inner_labels(start)?;
            if statements.last().is_some_and(|last| matches!(last.kind, StmtKind::Failed(_))) {
                self.cursor.pos = self.tokens().statement_end(start).max(start + 1);
            } else {
                self.statement(statements)?;
            }
            // A variable with no initializer may be used under a later label.
            let may_declare = self
                .tokens()
                .slice(start..self.cursor.pos)
                .iter()
                .all(|token| !matches!(token.kind, OpenParen | OpenBrace | Assign));
            if let Some(Stmt { kind: StmtKind::Failed(failure), .. }) = statements.last()
                && may_declare
                && matches!(self.tokens().kind(self.cursor.pos - 2), Name | CloseBracket)
            {
                return Err(failure.clone());
            }
        }
        for segment in &mut segments {
            let is_vacuous = |statement: &mut Stmt| matches!(statement.kind, StmtKind::Declare(_, value) if matches!(self.node(value), Node::Uninitialized));
            into.extend(segment.statements.extract_if(.., is_vacuous));
        }
        segments.remove(0);
        self.cursor.pos = end + usize::from(is_braced);
        into.push(Stmt::new(at, StmtKind::Switch(selector, segments)));
        Ok(())
    }

    /// Parses `case value:`, or `default:`.
    fn label(&mut self, ty: crate::cxx::Ty) -> Result<Option<i64>> {
        let is_default = self.kind() == Default;
        self.bump();
        let value =
            (!is_default).then(|| self.conditional().and_then(|value| self.integer_constant(value))).transpose()?;
        if self.kind() == Ellipsis {
            return Err(self.unsupported("a range of cases"));
        }
        self.expect(Colon)?;
        Ok(value.map(|value| self.types.element(ty).map_or(value, |element| element.wrap(value))))
    }

    fn refuse_inner_labels(&mut self, start: Pos) -> Result<()> {
        let (mut at, end) = (start, self.tokens().statement_end(start));
        self.spend((end - start) / 64)?;
        while at < end {
            at = match (self.tokens().kind(at), self.tokens().kind(at + 1)) {
                (Switch, _) => self.tokens().statement_end(at),
                (Case, _) | (Default, Colon) => {
                    self.cursor.pos = at + 1;
                    return Err(self.unsupported("a label of a `switch` inside another statement"));
                }
                _ => at + 1,
            };
        }
        Ok(())
    }

    /// `using` in any of its forms, or a namespace alias.
    fn using(&mut self) -> Result<()> {
        let (is_alias, at) = (self.kind() == Namespace, self.bump());
        if self.eat(Namespace) {
            // A namespace from a missing header may hold nothing that the kernel needs.
            if let Ok(Entity::Namespace(scope)) = defer(self.name())? {
                self.envs.add_directive(self.cursor.env, scope, at);
            }
            self.cursor.pos = self.tokens().find(self.cursor.pos, &[Semicolon]);
        } else if self.kind() == Name && self.ahead(1) == Assign {
            let name = self.token().symbol;
            self.cursor.pos += 2;
            let (entity, is_dependent) =
                self.noting_dependence(|this| if is_alias { this.name() } else { this.type_id().map(Entity::Type) })?;
            if !is_dependent {
                self.envs.note_independent(self.cursor.env, name);
            }
            self.refuse_attributes(at, at + 1)?;
            self.expect(Semicolon)?;
            self.declare(name, entity);
            return Ok(());
        } else {
            return self.list(Semicolon, Self::using_declaration).map(drop);
        }
        self.expect(Semicolon)
    }

    fn using_declaration(&mut self) -> Result<()> {
        self.eat(Typename);
        let mut entity = self.name()?;
        let mut name = self.tokens()[self.cursor.pos - 1].symbol;
        if let Entity::Functions(set) = entity {
            let mut all = self.overloads[set].clone();
            name = all.name;
            if let Some(Entity::Functions(earlier)) = self.envs.bound(self.cursor.env, name, self.cursor.pos) {
                all.candidates.extend_from_slice(&self.overloads[earlier].candidates);
            }
            entity = self.add_overloads(all);
        }
        self.declare(name, entity);
        Ok(())
    }
}
