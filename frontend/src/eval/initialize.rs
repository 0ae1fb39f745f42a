//! Makes objects and gives them their first values: by copy, by a braced list, or by a constructor.

use std::iter::Peekable;
use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::classes::Member;
use super::objects::{Node, Storage};
use super::overload::{Instance, Overloads};
use super::types::Length;
use super::{Entity, Env, Evaluator, Expr, Form, Object, Result, Shape, Ty, Val};
use crate::lex::Kind;
use crate::unit::{Body, DeclKind, Pos};

/// An element of a braced list.
#[derive(Clone, Copy)]
pub struct Item {
    /// The name in `.name = value`.
    pub designator: Option<Pos>,
    pub value: Expr,
}

pub enum Init {
    /// No initializer, which leaves a number unset.
    Default,
    /// `= a`, or a braced list.
    Copy(Expr),
    /// `(a, b)`. With no arguments, it makes a number 0.
    Direct(Vec<Expr>),
}

type Items<'a> = Peekable<std::slice::Iter<'a, Item>>;

impl Evaluator<'_> {
    /// Parses what follows a declarator.
    pub(super) fn initializer(&mut self) -> Result<Init> {
        Ok(match self.kind() {
            Kind::OpenParen => Init::Direct(self.arguments()?),
            Kind::OpenBrace => Init::Copy(self.braced_list()?),
            _ if self.eat(Kind::Assign) => Init::Copy(self.assignment()?),
            _ => Init::Default,
        })
    }

    /// The one expression that an initializer holds, if it holds just one.
    fn sole(&self, init: &Init) -> Option<Expr> {
        match init {
            Init::Copy(Expr { form: Form::List(list), .. }) if let [only] = self.lists[*list][..] => Some(only.value),
            Init::Copy(Expr { form: Form::List(_), .. }) | Init::Default => None,
            Init::Copy(only) => Some(*only),
            Init::Direct(arguments) => (arguments.len() == 1).then(|| arguments[0]),
        }
    }

    /// A new variable, whose type may have `auto` in it or be a reference.
    pub(super) fn create(&mut self, mut ty: Ty, init: Init) -> Result<Expr> {
        let sole = self.sole(&init);
        if self.has_auto(ty) {
            ty = self.deduce_auto(ty, sole.ok_or_else(|| self.invalid("`auto` needs one initializer"))?)?;
        }
        match (self.types[ty], &init) {
            (Shape::Reference { .. }, Init::Copy(from)) => self.pass(sole.unwrap_or(*from), ty, Storage::Local),
            (Shape::Reference { .. }, _) => {
                self.pass(sole.ok_or_else(|| self.invalid("a reference needs one initializer"))?, ty, Storage::Local)
            }
            (Shape::Array(element, Length::Unstated), Init::Copy(Expr { form: Form::List(list), .. })) => {
                let array = self.types.intern(Shape::Array(element, Length::Of(self.lists[*list].len())));
                self.create_in(array.with(ty.qualifiers), init, Storage::Local)
            }
            _ => self.create_in(ty, init, Storage::Local),
        }
    }

    pub(super) fn create_in(&mut self, ty: Ty, init: Init, storage: Storage) -> Result<Expr> {
        let object = if self.types.leaf(ty).is_some() && storage != Storage::Lasting {
            let value = self.leaf_value(ty, &init)?;
            self.new_leaf(ty, value, if ty.is_const() { Storage::Fixed } else { storage })?
        } else {
            let object = self.allocate(ty, storage)?;
            self.initialize(object, ty, init)?;
            object
        };
        Ok(Expr { ty, form: Form::Object(object) })
    }

    /// A new rvalue.
    pub(super) fn temporary(&mut self, ty: Ty, init: Init) -> Result<Expr> {
        let made = self.create_in(ty, init, Storage::Local)?;
        match made.object() {
            Some(object) if self.types.leaf(ty).is_none() => Ok(Expr { ty, form: Form::Temporary(object) }),
            _ => self.snapshot(made),
        }
    }

    fn leaf_value(&mut self, ty: Ty, init: &Init) -> Result<Option<Val>> {
        let given: SmallVec<[Expr; 2]> = match init {
            Init::Default => return Ok(None),
            Init::Copy(Expr { form: Form::List(list), .. }) => {
                self.lists[*list].iter().map(|item| item.value).collect()
            }
            Init::Copy(only) => smallvec![*only],
            Init::Direct(arguments) => arguments[..].into(),
        };
        if let (Some(part), &[real, imaginary]) = (self.complex_part(ty), &given[..]) {
            return self.nested(|this| this.complex(part, real, imaginary)).map(Some);
        }
        match self.sole(init) {
            Some(only) => {
                let is_enum =
                    matches!(self.types[ty], Shape::Enum(_)) && !matches!(init, Init::Copy(from) if *from == only);
                let converted =
                    self.nested(|this| if is_enum { this.cast(only, ty, false) } else { this.convert(only, ty) })?;
                self.read(converted).map(Some)
            }
            None if !given.is_empty() => Err(self.invalid(format!("a `{}` takes one initializer", self.show(ty)))),
            // The vendor gives a register no value of zero.
            None => Ok((self.types.leaf(ty) == Some(vfjit_ir::Type::Scalar)).then_some(Val::Known(0))),
        }
    }

    pub(super) fn initialize(&mut self, object: Object, ty: Ty, init: Init) -> Result<()> {
        self.nested(|this| match (this.objects.node(object), this.types[ty]) {
            (Node::Broken(_), _) => Ok(()),
            (_, Shape::Class(_)) => this.initialize_class(object, ty, init),
            (_, Shape::Reference { .. }) if matches!(init, Init::Default) => Ok(()),
            (_, Shape::Reference { .. }) => {
                let target = this.create(ty, init)?;
                this.objects.replace(object, Node::Link(Some(target)));
                Ok(())
            }
            (_, Shape::Array(element, _)) => match init {
                Init::Default => {
                    this.parts(object)?.iter().try_for_each(|&part| this.initialize(part, element, Init::Default))
                }
                Init::Direct(arguments) if arguments.is_empty() => this.initialize_from_list(object, ty, &[]),
                Init::Copy(Expr { form: Form::List(list), .. }) => {
                    this.initialize_from_list(object, ty, &this.lists[list].clone())
                }
                _ => Err(this.invalid("an array takes a braced list")),
            },
            _ => match this.leaf_value(ty, &init)? {
                Some(value) => this.write(Expr { ty: ty.unqualified(), form: Form::Object(object) }, value),
                None => Ok(()),
            },
        })
    }

    /// The constructors of a class, with those that it inherits.
    pub(super) fn constructors(&mut self, ty: Ty) -> Result<Overloads> {
        let mut candidates = self.own_members(ty, Kind::Constructor.symbol())?;
        let inherits = candidates.iter().any(|candidate| matches!(self.unit[candidate.decl].kind, DeclKind::Using(_)));
        candidates.retain(|candidate| matches!(self.unit[candidate.decl].kind, DeclKind::Function(_)));
        if inherits && let Some((base, _)) = self.ancestry(ty)?.into_iter().nth(1) {
            candidates.extend(self.nested(|this| this.constructors(base))?.candidates);
        }
        let class = self.types.class(ty).map(|class| self.unit[self.types.classes[class].decl].name);
        Ok(Overloads::new(class.unwrap_or(Kind::Constructor.symbol()), candidates))
    }

    /// Whether a class is an aggregate, or has a constructor for the items of a braced list.
    pub(super) fn takes_list(&mut self, ty: Ty, list: usize) -> Result<bool> {
        let constructors = self.written_constructors(ty)?;
        let arguments: Vec<_> = self.lists[list].iter().map(|item| item.value).collect();
        Ok(constructors.candidates.is_empty() || self.nested(|this| this.resolve(&constructors, &arguments))?.is_ok())
    }

    fn written_constructors(&mut self, ty: Ty) -> Result<Overloads> {
        let mut constructors = self.constructors(ty)?;
        constructors.candidates.retain(|candidate| !matches!(self.function(candidate.decl).body, Body::Defaulted));
        Ok(constructors)
    }

    fn initialize_class(&mut self, object: Object, ty: Ty, init: Init) -> Result<()> {
        self.refuse_destructor(ty)?;
        let constructors = self.written_constructors(ty)?;
        let this = Expr { ty: ty.unqualified(), form: Form::Object(object) };
        if let Some(sole) = self.sole(&init)
            && let Some(source) = self.upcast(sole, ty)?
        {
            if source.is_lvalue()
                && let Ok(copier) = self.resolve(&constructors, &[source])?
                && copier.params[0]
                    .ty
                    .as_ref()
                    .is_ok_and(|&param| self.types.referent(param).is_some_and(|to| to.is_like(ty)))
            {
                return self.invoke(&copier, Some(this), &[source]).map(drop);
            }
            return self.copy_from(object, source);
        }
        let (is_default, is_aggregate) = (matches!(init, Init::Default), constructors.candidates.is_empty());
        let arguments = match init {
            Init::Copy(Expr { form: Form::List(list), .. }) if is_aggregate => {
                return self.initialize_from_list(object, ty, &self.lists[list].clone());
            }
            Init::Copy(Expr { form: Form::List(list), .. }) => self.lists[list].iter().map(|item| item.value).collect(),
            Init::Copy(from) => {
                let converted = self.convert(from, ty)?;
                return self.copy(object, converted.object().ok_or_else(|| self.mismatch(from, ty))?);
            }
            Init::Direct(arguments) => arguments,
            Init::Default => Vec::new(),
        };
        match self.resolve(&constructors, &arguments)? {
            Ok(constructor) => {
                let owner = self.owner(constructor.of.env).unwrap_or(ty);
                let inherited = self.path_to_base(ty, owner)?.and_then(|path| path.first().copied());
                self.invoke(&constructor, Some(this), &arguments)?;
                self.pipes_in_scope += i64::from(self.instance_of(ty, "TPipe").is_some());
                inherited.map_or(Ok(()), |base| self.initialize_members(this, |_, index, _| Ok(index == base)))
            }
            Err(_) if is_default => self.initialize_members(this, |_, _, _| Ok(false)),
            Err(_) if arguments.is_empty() => self.initialize_from_list(object, ty, &[]),
            Err(reasons) => Err(self.no_match(&constructors, &arguments, reasons)),
        }
    }

    /// Nothing runs when an object's life ends, so a destructor must be empty.
    fn refuse_destructor(&mut self, ty: Ty) -> Result<()> {
        let name = Kind::Destructor.symbol();
        let Some(declared) = self.own_members(ty, name)?.first().map(|found| found.decl) else { return Ok(()) };
        let class = self.tokens()[self.unit[declared].at + 1].symbol;
        let does_work = self.unit.qualified(name).into_iter().chain([declared]).any(|id| match self.unit[id].kind {
            DeclKind::Function(function) if let Body::Braces(brace) = function.body => {
                self.tokens()[self.unit[id].at + 1].symbol == class && self.tokens().kind(brace + 1) != Kind::CloseBrace
            }
            _ => false,
        });
        if does_work { Err(self.unsupported(format!("the destructor of `{}`", self.show(ty)))) } else { Ok(()) }
    }

    /// Initializes the members in order. One that `written` does not take has its own initializer, or none.
    fn initialize_members(
        &mut self,
        this: Expr,
        mut written: impl FnMut(&mut Self, usize, (&Member, Object)) -> Result<bool>,
    ) -> Result<()> {
        let (Some(class), Some(object)) = (self.types.class(this.ty), this.object()) else { return Ok(()) };
        let (layout, parts) = (self.layout(class)?, self.parts(object)?);
        for (index, (member, &part)) in layout.members.iter().zip(parts.iter()).enumerate() {
            if !written(self, index, (member, part))? {
                self.initialize_member(this, member, part, Init::Default)?;
            }
        }
        Ok(())
    }

    /// Gives a member its own initializer, or else `fallback`.
    pub(super) fn initialize_member(
        &mut self,
        this: Expr,
        member: &Member,
        part: Object,
        fallback: Init,
    ) -> Result<()> {
        let (Ok(ty), Some(class)) = (&member.ty, self.types.class(this.ty)) else { return Ok(()) };
        let Some(start) = member.initializer else { return self.initialize(part, *ty, fallback) };
        let body = self.class_body(class)?;
        let env = self.envs.local(body.env);
        self.bind(env, Kind::This.symbol(), Entity::Value(this));
        self.visit(start, env, |this| {
            let init = this.initializer()?;
            this.initialize(part, *ty, init)
        })
    }

    fn initialize_from_list(&mut self, object: Object, ty: Ty, items: &[Item]) -> Result<()> {
        let mut items = items.iter().peekable();
        self.fill(object, ty, &mut items)?;
        match items.next() {
            None => Ok(()),
            Some(_) => Err(self.invalid(format!("this list does not fit the members of `{}`", self.show(ty)))),
        }
    }

    /// Takes items for the parts of an aggregate. Parts that are left over become zero.
    fn fill(&mut self, object: Object, ty: Ty, items: &mut Items) -> Result<()> {
        let zero = || Init::Direct(Vec::new());
        if let Shape::Array(element, _) = self.types[ty] {
            return self.parts(object)?.iter().try_for_each(|&part| match items.peek() {
                Some(_) => self.fill_part(part, element, items),
                None => self.initialize(part, element, zero()),
            });
        }
        let this = Expr { ty: ty.unqualified(), form: Form::Object(object) };
        let (mut previous, mut is_given) = (None, false);
        self.initialize_members(this, |evaluator, _, (member, part)| {
            // The members of a union share one part, and only one of them is initialized.
            if previous.replace(part) == Some(part) && (is_given || items.peek().is_none()) {
                return Ok(true);
            }
            let name = member.field.map(|field| evaluator.unit[field].name);
            is_given = items
                .peek()
                .is_some_and(|item| item.designator.is_none_or(|at| Some(evaluator.tokens()[at].symbol) == name));
            match is_given {
                true => evaluator.fill_part(part, member.ty.clone()?, items)?,
                false => evaluator.initialize_member(this, member, part, zero())?,
            }
            Ok(true)
        })
    }

    /// A part that is itself an aggregate may leave out its braces.
    fn fill_part(&mut self, part: Object, ty: Ty, items: &mut Items) -> Result<()> {
        let value = items.peek().expect("an item is left").value;
        let has_parts = matches!(self.types[ty], Shape::Array(..) | Shape::Class(_));
        if has_parts && self.rank(value, ty, true)?.is_none() {
            return self.nested(|this| this.fill(part, ty, items));
        }
        items.next();
        self.initialize(part, ty, Init::Copy(value))
    }

    /// Runs the list after a constructor's `:`, in the order of the members.
    pub(super) fn run_initializers(&mut self, constructor: &Rc<Instance>, this: Expr, env: Env) -> Result<()> {
        // What each entry names, where its arguments start, and whether a member has taken it.
        let mut entries = Vec::new();
        let mut next = self.function(constructor.of.decl).initializers;
        while let Some(start) = next {
            let mut open = start;
            while !self.tokens().kind(open).opens() && !self.tokens().kind(open).closes() {
                open = self.tokens().step(open);
            }
            entries.push((super::failure::tolerate(self.visit(start, env, Self::name))?, open));
            next = Some(self.tokens().after(open))
                .filter(|&end| self.tokens().kind(end) == Kind::Comma)
                .map(|end| end + 1);
        }
        let mut run = |evaluator: &mut Self, named: Entity, ty: Ty, part| {
            let Some(index) = entries.iter().position(|entry| entry.0.as_ref().is_ok_and(|&entry| entry == named))
            else {
                return Ok(false);
            };
            evaluator.visit(entries.swap_remove(index).1, env, |evaluator| {
                let init = evaluator.initializer()?;
                evaluator.initialize(part, ty, init).map(|()| true)
            })
        };
        let class = this.ty.unqualified();
        if let Some(object) = this.object()
            && run(self, Entity::Type(class), class, object)?
        {
            return Ok(());
        }
        self.initialize_members(this, |evaluator, index, (member, part)| match member.ty {
            Ok(ty) => run(evaluator, member.field.map_or(Entity::Type(ty), |_| Entity::Field(class, index)), ty, part),
            Err(_) => Ok(true),
        })?;
        // An entry that is left names a base that is not known. Passing it nothing can be skipped, but no more.
        let unknown = entries.into_iter().find(|entry| entry.0.is_err() && self.tokens().after(entry.1) > entry.1 + 2);
        unknown.map_or(Ok(()), |entry| entry.0.map(drop))
    }
}
