//! Parses and evaluates statements, and passes over those that are discarded.

use super::control::Flow;
use super::initialize::Init;
use super::objects::Node;
use super::type_syntax::Specifiers;
use super::{Entity, Evaluator, Expr, Mode, Result, Shape, Ty};
use crate::lex::Kind::{self, *};
use crate::unit::Pos;

impl Evaluator<'_> {
    pub(super) fn statement(&mut self) -> Result<Flow> {
        self.nested(|this| {
            let at = this.cursor.pos;
            this.mark(at);
            match this.kind() {
                VecScope => {
                    this.noting(|this| this.expect(VecScope).and_then(|()| this.vector_function(Self::statement)))
                }
                OpenBrace => this.scoped(|this| {
                    this.bump();
                    let flow = this.statements_until(this.tokens().after(at) - 1)?;
                    this.expect(CloseBrace).map(|()| flow)
                }),
                If => this.scoped(Self::if_statement),
                For => this.scoped(Self::for_statement),
                While => this.scoped(Self::while_statement),
                Do => this.scoped(Self::do_statement),
                Switch => this.scoped(Self::switch_statement),
                Break | Continue => this.jump(),
                Return => {
                    this.bump();
                    let value = if this.kind() == Semicolon { Expr::VOID } else { this.expression()? };
                    this.expect(Semicolon)?;
                    this.return_value(value).map(|()| Flow::Return)
                }
                StaticAssert => this.static_assert().map(|()| Flow::Next),
                Using | Namespace => this.using().map(|()| Flow::Next),
                _ => this.simple_statement().map(|()| Flow::Next),
            }
        })
    }

    /// Walks statements up to `end`, or until one jumps, and then goes to `end`.
    pub(super) fn statements_until(&mut self, end: Pos) -> Result<Flow> {
        while self.cursor.pos < end {
            let flow = self.statement()?;
            if flow != Flow::Next && self.mode != Mode::Dead {
                self.check_dead(self.cursor.pos..end)?;
                self.cursor.pos = end;
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    /// Walks on in a new block scope.
    pub(super) fn scoped<T>(&mut self, walk: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.cursor.env;
        self.cursor.env = self.envs.local(outer);
        let result = self.ending_lives(walk);
        self.cursor.env = outer;
        result
    }

    /// Walks code whose objects do not outlive it.
    fn ending_lives<T>(&mut self, walk: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let pipes = self.pipes_in_scope;
        let result = walk(self);
        self.pipes_in_scope = pipes;
        result
    }

    /// What follows the statement at `at`, found by its brackets alone.
    pub(super) fn statement_end(&mut self, mut at: Pos) -> Result<Pos> {
        // The `if` and `do` statements that wait for the end of the statement inside them.
        let mut open: Vec<Kind> = Vec::new();
        loop {
            self.spend(1)?;
            let tokens = self.tokens();
            match tokens.kind(at) {
                kind @ (If | For | While | Switch) => {
                    open.extend((kind == If).then_some(If));
                    at = tokens.after(at + 1 + usize::from(tokens.kind(at + 1) == Constexpr));
                    continue;
                }
                kind @ (Do | VecScope) => {
                    open.extend((kind == Do).then_some(Do));
                    at += 1;
                    continue;
                }
                OpenBrace => at = tokens.after(at),
                _ => {
                    at = tokens.find(at, &[Semicolon]);
                    at += usize::from(tokens.kind(at) == Semicolon);
                }
            }
            loop {
                match open.pop() {
                    None => return Ok(at),
                    Some(Do) => at = tokens.after(tokens.find(at, &[Semicolon])),
                    Some(_) if tokens.kind(at) == Else => break at += 1,
                    Some(_) => {}
                }
            }
        }
    }

    pub(super) fn skip_statement(&mut self) -> Result<Flow> {
        self.cursor.pos = self.statement_end(self.cursor.pos)?;
        Ok(Flow::Next)
    }

    /// A declaration or an expression, with its `;`.
    pub(super) fn simple_statement(&mut self) -> Result<()> {
        if self.kind() != Semicolon {
            self.declaration_or_expression()?;
        }
        self.expect(Semicolon)
    }

    /// Gives the expression, or the last variable that is declared.
    pub(super) fn declaration_or_expression(&mut self) -> Result<Expr> {
        let start = self.cursor.pos;
        if !self.starts_type()? {
            return self.ending_lives(Self::expression);
        }
        let peeked = self.peeked;
        let specifiers = self.specifiers()?;
        if self.kind() == OpenBrace || self.kind() == OpenParen && !matches!(self.ahead(1), And | Star) {
            (self.cursor.pos, self.peeked) = (start, peeked);
            return self.ending_lives(Self::expression);
        }
        self.bind_tag(start, specifiers.ty);
        let mut last = Expr::VOID;
        while self.kind() != Semicolon {
            let pipes = self.pipes_in_scope;
            last = self.local_variable(specifiers)?;
            if self.pipes_in_scope != pipes && !self.holds_pipe(last.ty) {
                // Any pipe that was made was in a temporary.
                self.pipes_in_scope = pipes;
            }
            if !self.eat(Comma) {
                break;
            }
        }
        Ok(last)
    }

    /// Declares the class or enum that the specifiers at `start` define, if they define one.
    fn bind_tag(&mut self, start: Pos, ty: Ty) {
        let (decl, names) = match self.types[ty] {
            Shape::Class(class) => (self.types.classes[class].decl, Vec::new()),
            Shape::Enum(index) => {
                let data = &self.types.enums[index];
                (data.decl, data.enumerators.iter().copied().filter(|_| !data.is_scoped).collect())
            }
            _ => return,
        };
        if (start..self.cursor.pos).contains(&self.unit[decl].start) {
            self.bind(self.cursor.env, self.unit[decl].name, Entity::Type(ty.unqualified()));
            for (name, value) in names {
                self.bind(self.cursor.env, name, Entity::Value(Expr::value(ty, super::Val::Known(value))));
            }
        }
    }

    fn local_variable(&mut self, specifiers: Specifiers) -> Result<Expr> {
        if self.kind() == OpenBracket {
            return Err(self.unsupported("a structured binding"));
        }
        let (ty, name) = self.declarator(specifiers.ty)?;
        let name = name.ok_or_else(|| self.expected("a name"))?;
        if self.has_auto(ty) && self.kind() == Assign && self.ahead(1) == OpenBracket {
            let cursor = self.cursor;
            self.bump();
            let lambda = self.lambda()?;
            if self.kind() == Semicolon {
                // The rest of the block gets a scope of its own, so that the lambda never sees what is declared later.
                self.cursor.env = self.envs.local(self.cursor.env);
                self.bind(self.cursor.env, self.tokens()[name].symbol, Entity::Value(lambda));
                return Ok(lambda);
            }
            self.cursor = cursor;
        }
        let make = |this: &mut Self, ty| {
            let init = this.initializer()?;
            if matches!(&init, Init::Direct(arguments) if arguments.is_empty()) {
                return Err(this.unsupported("declaring a function inside another"));
            }
            this.mark(name);
            this.create(ty, init)
        };
        let (entity, variable) = if specifiers.is_typedef {
            (Entity::Type(ty), Expr::VOID)
        } else {
            let variable = match (specifiers.is_constexpr, specifiers.is_static) {
                // Dead code computes no values, but a `const` may be a constant that a template is given.
                (false, false) if self.mode == Mode::Dead && ty.is_const() => {
                    let cursor = self.cursor;
                    super::failure::tolerate(self.in_mode(Mode::Constant, |this| make(this, ty)))?.or_else(|_| {
                        self.cursor = cursor;
                        make(self, ty)
                    })?
                }
                (false, false) => make(self, ty)?,
                (false, true) if !ty.is_const() => {
                    return Err(self.unsupported("a `static` variable that is not a constant"));
                }
                _ => self.in_mode(Mode::Constant, |this| make(this, ty.with(Ty::CONST)))?,
            };
            (Entity::Value(variable), variable)
        };
        self.bind(self.cursor.env, self.tokens()[name].symbol, entity);
        Ok(variable)
    }

    /// `using` in any of its forms, or a namespace alias.
    fn using(&mut self) -> Result<()> {
        let is_alias = self.kind() == Namespace;
        self.bump();
        let env = self.cursor.env;
        if self.eat(Namespace) {
            // A namespace from a missing header may hold nothing that the kernel needs.
            if let Ok(Entity::Namespace(scope)) = super::failure::tolerate(self.name())? {
                self.envs.add_directive(env, scope);
            }
            self.cursor.pos = self.tokens().find(self.cursor.pos, &[Semicolon]);
        } else if self.kind() == Name && self.ahead(1) == Assign {
            let name = self.token().symbol;
            self.cursor.pos += 2;
            let entity = if is_alias { self.name()? } else { Entity::Type(self.type_id()?) };
            self.bind(env, name, entity);
        } else {
            return self
                .list(Semicolon, |this| {
                    this.eat(Typename);
                    let entity = this.name()?;
                    this.bind(env, this.tokens()[this.cursor.pos - 1].symbol, entity);
                    Ok(())
                })
                .map(drop);
        }
        self.expect(Semicolon)
    }

    /// The variable of the builder behind an integer variable.
    pub(super) fn integer_variable(&self, entity: Entity) -> Option<vfjit_ir::Variable> {
        let Entity::Value(expr) = entity else { return None };
        match self.objects.node(expr.object()?) {
            &Node::Variable(variable) if self.types.element(expr.ty)?.is_integer() => Some(variable),
            _ => None,
        }
    }
}
