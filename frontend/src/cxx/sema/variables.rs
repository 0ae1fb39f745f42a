//! Variables, and the declarations in a block.

use super::Sema;
use super::declarator::Parentheses;
use super::initialize::Init;
use super::scopes::Env;
use super::specifiers::Specifiers;
use crate::cxx::eval::{self, Demand};
use crate::cxx::failure::{Result, defer};
use crate::cxx::tree::{Category, Expr, Local, Node, Stmt, StmtKind};
use crate::cxx::types::{Entity, Length, Shape, Ty};
use crate::cxx::value::{Pointer, Value};
use crate::lex::Kind::*;
use crate::unit::Pos;

/// The code that may use a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Anyone,
    /// Any code too, since it is a constant. But it is no `static`, so a lambda may copy it.
    AnyoneOrCopy,
    /// Only its type may be asked for.
    Nobody,
    /// One body, by its serial number.
    Body(usize),
    /// The call operator of a lambda.
    Closure(Ty),
}

/// What a name in a block is: also a capture, a structured binding, or a member of an anonymous union.
#[derive(Clone, Copy)]
pub struct Variable {
    pub expr: Expr,
    pub declared: Ty,
    pub owner: Owner,
    pub is_dependent: bool,
}

impl Sema<'_> {
    pub(super) fn add_variable(&mut self, variable: Variable) -> Entity {
        self.variables.push(variable);
        Entity::Variable(self.variables.len() - 1)
    }

    /// A use of a variable, with its declared type.
    pub(super) fn variable(&mut self, index: usize) -> Result<(Expr, Ty)> {
        let Variable { expr, declared, owner, is_dependent } = self.variables[index];
        self.dependent_uses += usize::from(is_dependent);
        self.value_uses += usize::from(declared.is_const() && matches!(self.node(expr), Node::Constant(_)));
        match self.node(expr) {
            _ if self.types.has_hole(declared) => Err(self.dependent()),
            Node::Failed(failure) if declared == Ty::UNTYPED => Err(failure.clone()),
            _ if self.context.may_use(owner) => Ok((expr, declared)),
            _ => {
                let failure = self.invalid("this variable belongs to another function, and is not captured");
                Ok((self.make(expr.ty, expr.category, Node::Failed(failure)), declared))
            }
        }
    }

    pub(super) fn bind_this(&mut self, env: Env, object: Ty, owner: Owner) {
        let declared = self.types.pointer(object);
        let (expr, is_dependent) = (self.prvalue(declared, Node::This), self.envs.is_templated(env));
        let this = self.add_variable(Variable { expr, declared, owner, is_dependent });
        self.bind(env, This.symbol(), this);
    }

    pub(super) fn this(&mut self) -> Result<Option<Expr>> {
        match self.envs.nearest(self.cursor.env, This.symbol(), self.cursor.pos) {
            Some(Entity::Variable(index)) => Ok(Some(self.variable(index)?.0)),
            _ => Ok(None),
        }
    }

    /// `*this` of the function that is being analysed.
    pub(super) fn this_object(&mut self, ty: Ty) -> Expr {
        let pointer = self.types.pointer(ty);
        let this = self.prvalue(pointer, Node::This);
        self.lvalue(ty, Node::Deref(this))
    }

    /// `*this`, if a member of a class may be named through it.
    pub(super) fn implicit_object(&mut self, mut class: Ty) -> Result<Option<Expr>> {
        let Some(this) = self.this()? else { return Ok(None) };
        let object = self.types.pointee(this.ty).expect("it is a pointer");
        while !self.derives_from(object, class)? {
            let Some((outer, _)) = self.anonymous_home(class)? else { return Ok(None) };
            class = outer;
        }
        Ok(Some(self.lvalue(object, Node::Deref(this))))
    }

    /// A new variable of the body, and the lvalue that names it.
    pub(super) fn add_local(&mut self, ty: Ty, at: Pos) -> (usize, Expr) {
        self.context.locals.push(Local { ty, at });
        let index = self.context.locals.len() - 1;
        (index, self.lvalue(self.types.without_reference(ty), Node::Local(index)))
    }

    /// Declares a variable that has no name.
    pub(super) fn hidden_variable(&mut self, ty: Ty, init: Init, into: &mut Vec<Stmt>) -> Result<Expr> {
        let (at, ty) = (self.site, self.complete_type(ty, None, &init)?);
        let value = self.initialize(ty, init)?;
        let (index, variable) = self.add_local(ty, at);
        into.push(Stmt::new(at, StmtKind::Declare(index, self.extend_temporaries(value))));
        Ok(variable)
    }

    fn name_variable(&mut self, name: Pos, expr: Expr, declared: Ty, is_dependent: bool) {
        let is_constant = matches!(self.node(expr), Node::Constant(_));
        let owner = if is_constant { Owner::Anyone } else { Owner::Body(self.context.serial) };
        let variable = self.add_variable(Variable { expr, declared, owner, is_dependent });
        self.declare(self.tokens()[name].symbol, variable);
    }

    /// Parses the declarators after some specifiers, and gives the last variable.
    pub(super) fn declarators(
        &mut self,
        specifiers: Specifiers,
        uses: usize,
        into: &mut Vec<Stmt>,
    ) -> Result<Option<Expr>> {
        if self.kind() == Semicolon {
            return self.anonymous_union(specifiers.ty, into).map(|()| None);
        }
        loop {
            let last = self.init_declarator(specifiers, uses, None, into)?;
            if !self.eat(Comma) {
                return Ok(last);
            }
        }
    }

    /// Parses a declarator and its initializer, unless that is `given`.
    pub(super) fn init_declarator(
        &mut self,
        specifiers: Specifiers,
        uses: usize,
        given: Option<Expr>,
        into: &mut Vec<Stmt>,
    ) -> Result<Option<Expr>> {
        let start = self.cursor.pos;
        let base = self.pointers(specifiers.ty)?;
        if self.kind() == OpenBracket && self.has_auto(base) {
            return self.structured_binding(base, uses, given, into).map(|()| None);
        }
        let (ty, name) = self
            .declarator(base, if specifiers.is_typedef { Parentheses::Parameters } else { Parentheses::Initializer })?;
        let name = name.ok_or_else(|| self.expected("a name"))?;
        if specifiers.is_typedef {
            self.refuse_attributes(specifiers.start, name)?;
            if self.dependent_uses == uses {
                self.envs.note_independent(self.cursor.env, self.tokens()[name].symbol);
            }
            self.declare(self.tokens()[name].symbol, Entity::Type(ty));
            return Ok(None);
        }
        if specifiers.is_extern || self.types.is_function(ty) || self.kind() == OpenParen && self.starts_parameters()? {
            return Err(self.unsupported("declaring a function or an `extern` variable inside a function"));
        }
        if self
            .tokens()
            .attributes(start..=self.cursor.pos)
            .any(|attribute| attribute == crate::unit::Attribute::Unknown)
        {
            return Err(self.unsupported("an attribute of this variable"));
        }
        if ty.space() != 0 && self.types.item(ty).is_some() {
            return Err(self.unsupported("an array that is declared in UB or GM"));
        }
        let is_constant = specifiers.is_constexpr || specifiers.is_static && self.is_only_read(ty, name);
        let ty = self.types.qualified(ty.without(Ty::SPACES), if is_constant { Ty::CONST } else { 0 });
        let ty = self.pointer_to_text(ty).unwrap_or(ty);
        // A variable is declared before its initializer, unless its type comes from that.
        let waits = self.has_auto(ty) || matches!(self.types[ty], Shape::Array(_, Length::Unstated));
        let early = (!waits).then(|| self.add_local(ty, name));
        early.into_iter().for_each(|(_, variable)| self.name_variable(name, variable, ty, self.dependent_uses != uses));
        let is_dependent = self.dependent_uses != uses;
        let init = given.map_or_else(|| self.initializer(), |given| Ok(Init::Copy(given)))?;
        self.site = name;
        let ty = self.complete_type(ty, specifiers.template, &init)?.without(Ty::SPACES);
        let value = self.initialize(ty, init)?;
        let value = self.extend_temporaries(value);
        let variable = match self.constant_variable(specifiers, ty, value)? {
            Some(address) => self.lvalue(self.types.without_reference(ty), Node::Constant(Value::Pointer(address))),
            None => {
                let (index, variable) = early.unwrap_or_else(|| self.add_local(ty, name));
                into.push(Stmt::new(name, StmtKind::Declare(index, value)));
                variable
            }
        };
        self.name_variable(name, variable, ty, if waits { self.dependent_uses != uses } else { is_dependent });
        if let Some(Variable { owner: owner @ Owner::Anyone, .. }) = self.variables.last_mut()
            && !specifiers.is_static
            && self.types.referent(ty).is_none()
        {
            *owner = Owner::AnyoneOrCopy;
        }
        Ok(Some(variable))
    }

    /// Whether a variable is a table of numbers whose elements are only ever the right operand of an operator.
    fn is_only_read(&self, ty: Ty, name: Pos) -> bool {
        let tokens = self.tokens();
        let is_read = |at: Pos| {
            let end = std::iter::successors(Some(at + 1), |&next| Some(tokens.after(next)))
                .find(|&next| tokens.kind(next) != OpenBracket)
                .unwrap_or(at);
            let is_bound = tokens.kind(at - 1) == Assign && matches!(tokens.kind(at - 3), And | AndAnd);
            end > at + 1
                && !is_bound
                && matches!(tokens.kind(at - 1), Assign | Plus | Minus | Star | Slash | PlusAssign | StarAssign)
                && matches!(tokens.kind(end), Semicolon | CloseParen | Plus | Minus | Star | Slash)
        };
        self.types.item(ty).is_some_and(|item| self.types.element(item).is_some())
            && (name + 1..tokens.find(name, &[])).filter(|&at| tokens[at].symbol == tokens[name].symbol).all(is_read)
    }

    /// The type of a variable such as `const __gm__ char* format = "..."`. The card keeps a literal in whichever memory
    /// is asked for, and here it is in none.
    fn pointer_to_text(&mut self, declared: Ty) -> Option<Ty> {
        let character = self.types.pointee(declared).filter(|to| to.is_like(Ty::CHAR) && to.space() != 0)?;
        (self.kind() == Assign && self.tokens().kind(self.cursor.pos + 1) == crate::lex::Kind::String).then(|| {
            let pointer = self.types.pointer(character.without(Ty::SPACES));
            self.types.qualified(pointer, declared.cv())
        })
    }

    /// The object of a variable that must be a constant, or that is `const` and turns out to be one.
    fn constant_variable(&mut self, specifiers: Specifiers, ty: Ty, value: Expr) -> Result<Option<Pointer>> {
        if specifiers.is_static && !self.types.without_reference(ty).is_const() {
            return Err(self.unsupported("a `static` variable that is not a constant"));
        }
        if specifiers.is_constexpr || specifiers.is_static {
            let value = if specifiers.is_constexpr { value } else { self.on_zeros(ty, value) };
            let made = eval::constant_object(self, ty, value, Demand::Required);
            return made.map(Some).map_err(|failure| self.unless_constexpr(failure, specifiers.is_constexpr));
        }
        let may_be = ty.cv() == Ty::CONST
            && self.types.element(self.types.innermost(ty)).is_some()
            && !matches!(self.node(value), Node::Uninitialized);
        Ok(may_be
            .then(|| defer(eval::constant_object(self, ty, value, Demand::Optional)))
            .transpose()?
            .and_then(Result::ok))
    }

    /// If a type is an anonymous union, declares an object of it, and its members as variables.
    fn anonymous_union(&mut self, ty: Ty, into: &mut Vec<Stmt>) -> Result<()> {
        let Some(class) = self.types.class(ty) else { return Ok(()) };
        if self.unit[self.types.classes[class].decl].name != Union.symbol() {
            return Ok(());
        }
        let object = self.hidden_variable(ty, Init::Default, into)?;
        for (index, member) in self.members(ty)?.iter().enumerate() {
            let field = member.field.filter(|_| self.field_name(member).is_some());
            let field =
                field.ok_or_else(|| self.unsupported("an anonymous member of an anonymous union in a block"))?;
            let part = self.part(object, index)?;
            self.name_variable(self.unit[field].at, part, part.ty, false);
        }
        Ok(())
    }

    /// Parses `[a, b] = whole`, after `auto` and any `&`.
    fn structured_binding(
        &mut self,
        declared: Ty,
        uses: usize,
        given: Option<Expr>,
        into: &mut Vec<Stmt>,
    ) -> Result<()> {
        self.site = self.bump();
        let names = self.list(CloseBracket, |this| this.expect(Name).map(|()| this.cursor.pos - 1))?;
        let init = given.map_or_else(|| self.initializer(), |given| Ok(Init::Copy(given)))?;
        let is_dependent = self.dependent_uses != uses;
        let whole = match self.only_initializer(&init) {
            Some(array) if self.types.item(array.ty).is_some() && self.types.referent(declared).is_none() => {
                let (ty, source) = (array.ty.without(Ty::SPACES).with(declared.qualifiers), self.materialize(array));
                let (copy, (index, variable)) = (self.copy_part(ty, source)?, self.add_local(ty, self.site));
                into.push(Stmt::new(self.site, StmtKind::Declare(index, copy)));
                variable
            }
            _ => self.hidden_variable(declared, init, into)?,
        };
        let is_lvalue = matches!(
            self.types[self.context.locals.last().expect("it was just added").ty],
            Shape::Reference { is_rvalue: false, .. }
        );
        let parts = match self.tuple_parts(
            Expr { category: if is_lvalue { Category::Lvalue } else { Category::Xvalue }, ..whole },
            into,
        )? {
            Some(parts) => parts,
            None => self.parts_of(whole)?,
        };
        if parts.len() != names.len() {
            return Err(self.invalid(format!("a `{}` has {} parts", self.show(whole.ty), parts.len())));
        }
        names
            .into_iter()
            .zip(parts)
            .for_each(|(name, (part, declared))| self.name_variable(name, part, declared, is_dependent));
        Ok(())
    }

    /// The elements of an array, or the fields of a class, each with its declared type.
    fn parts_of(&mut self, whole: Expr) -> Result<Vec<(Expr, Ty)>> {
        if let Shape::Array(_, Length::Of(length)) = self.types[whole.ty] {
            let element = |index| {
                let index = self.number(Ty::LONG, index as i64);
                self.subscript(whole, index).map(|element| (element, element.ty))
            };
            return (0..length).map(element).collect();
        }
        let mut parts = Vec::new();
        for &(class, _) in self.ancestry(whole.ty)?.iter() {
            for (index, member) in self.members(class)?.iter().enumerate() {
                if self.field_name(member).is_some() {
                    let part = self.field(whole, class, index)?;
                    let declared = member.ty.clone()?;
                    parts.push((part, if self.types.referent(declared).is_some() { declared } else { part.ty }));
                }
            }
        }
        Ok(parts)
    }

    /// The parts of something that `std::tuple_size` knows, each bound to a reference of its own.
    fn tuple_parts(&mut self, whole: Expr, into: &mut Vec<Stmt>) -> Result<Option<Vec<(Expr, Ty)>>> {
        let ty = Entity::Type(whole.ty.without(Ty::SPACES));
        let Entity::Type(size) = self.standard_instance("tuple_size", &[Entity::Type(whole.ty.unqualified())])? else {
            return Ok(None);
        };
        if self.complete_class(size)?.is_none() {
            return Ok(None);
        }
        let count = self.standard_member(size, "value")?;
        let count = self.named_value(count)?;
        let mut parts = Vec::new();
        for index in 0..self.integer_constant(count)? {
            let index = Entity::Value(self.number(Ty::SIZE, index));
            let Entity::Type(element) = self.standard_instance("tuple_element", &[index, ty])? else { return Ok(None) };
            let Entity::Type(declared) = self.standard_member(element, "type")? else { return Ok(None) };
            let part = self.call_by_name("get", Some(&[index]), whole, true)?;
            let reference = self.types.reference(declared, !part.is_lvalue());
            parts.push((self.hidden_variable(reference, Init::Copy(part), into)?, declared));
        }
        Ok(Some(parts))
    }

    /// An instance of a template of the standard library.
    fn standard_instance(&mut self, name: &str, arguments: &[Entity]) -> Result<Entity> {
        let (scope, name) = (self.unit.built_in_namespace("std"), self.unit.sources.symbols.intern(name));
        match self.lookup_in(scope, self.implied(name))? {
            Some(Entity::Template(decl, env)) => self.instantiate(decl, env, arguments),
            _ => Err(self.unsupported(format!("another `std::{}`", self.text(name)))),
        }
    }

    fn standard_member(&mut self, class: Ty, name: &str) -> Result<Entity> {
        let symbol = self.unit.sources.symbols.intern(name);
        let found = self.member(class, self.implied(symbol).anywhere(), true)?;
        found.ok_or_else(|| self.invalid(format!("`{}` has no `{name}`", self.show(class))))
    }
}
