//! Initialization: the expression that gives an object its first value, for each form of initializer.

use vfjit_ir::Code;

use super::overload::Overloads;
use super::sequence::{Users, Via};
use super::special::Defaulted;
use super::{Env, Purpose, Sema};
use crate::cxx::failure::Result;
use crate::cxx::tree::{Expr, FunctionId, Node};
use crate::cxx::types::{Length, Shape, Ty};
use crate::lex::Kind;
use crate::unit::{Body, DeclId};

pub enum Init {
    /// No initializer.
    Default,
    /// `= a` or `= {a, b}`, and also an argument or a result.
    Copy(Expr),
    /// `(a, b)`.
    Direct(Vec<Expr>),
    /// `{a, b}`.
    List(Expr),
}

impl Sema<'_> {
    /// Parses what follows a declarator.
    pub fn initializer(&mut self) -> Result<Init> {
        Ok(match self.kind() {
            Kind::OpenParen => Init::Direct(self.arguments()?),
            Kind::OpenBrace => Init::List(self.braced_list()?),
            _ if self.eat(Kind::Assign) => Init::Copy(self.assignment()?),
            _ => Init::Default,
        })
    }

    /// The expression of an initializer that has just one.
    pub(super) fn only_initializer(&self, init: &Init) -> Option<Expr> {
        match init {
            Init::Copy(only) => Some(*only),
            Init::Direct(arguments) if let [only] = arguments[..] => Some(only),
            Init::List(list)
                if let Node::List(items) = self.node(*list)
                    && let [only] = items[..] =>
            {
                Some(only.value)
            }
            _ => None,
        }
    }

    /// A declared type, with what its initializer adds: the type of `auto`, a class's arguments, or an array's length.
    pub(super) fn complete_type(&mut self, ty: Ty, template: Option<(DeclId, Env)>, init: &Init) -> Result<Ty> {
        if let Some((decl, env)) = template {
            return Ok(self.deduce_class(super::Candidate { decl, env }, init)?.with(ty.qualifiers));
        }
        let only = self.only_initializer(init);
        match (self.types[ty], init) {
            _ if self.has_auto(ty) => {
                if let Some(&Node::Functions(set)) = only.map(|only| self.node(only)) {
                    self.refuse_noexcept(set)?;
                }
                self.deduce_auto(ty, only.ok_or_else(|| self.invalid("`auto` needs one initializer"))?)
            }
            (Shape::Array(_, Length::Unstated), &(Init::Copy(from) | Init::List(from))) => {
                let from = self.string_for(ty, from).unwrap_or(from);
                let length = match (self.node(from).clone(), self.types[from.ty]) {
                    (Node::List(items), _) => self.unevaluated(|this| this.length_of_list(ty, &items))?,
                    (_, Shape::Array(_, Length::Of(length))) => length,
                    _ => return Err(self.mismatch(from, ty)),
                };
                let element = self.types.item(ty).expect("it is an array");
                Ok(self.types.array(element, Length::Of(length)))
            }
            _ => Ok(ty),
        }
    }

    /// What initializes an object of some type. For a reference, it is the glvalue that this is bound to.
    pub fn initialize(&mut self, ty: Ty, init: Init) -> Result<Expr> {
        if self.types.has_hole(ty) {
            return Err(self.dependent());
        }
        self.nested(|this| match (init, this.types[ty]) {
            (_, Shape::Void | Shape::Function { .. } | Shape::Array(_, Length::Unstated)) => {
                Err(this.invalid(format!("nothing can have the type `{}`", this.show(ty))))
            }
            (Init::Default, _) => this.default_initialize(ty),
            (Init::List(list), _) => this.list_initialize(ty, list, true),
            (Init::Copy(from), Shape::Array(..)) if let Some(text) = this.string_for(ty, from) => {
                this.characters(ty, text)
            }
            (Init::Direct(arguments), Shape::Array(..))
                if let [only] = arguments[..]
                    && let Some(text) = this.string_for(ty, only) =>
            {
                this.characters(ty, text)
            }
            (Init::Copy(from), _) => this.convert(from, ty, Users::Implicit),
            (Init::Direct(arguments), _) if arguments.is_empty() => this.value_initialize(ty),
            (Init::Direct(arguments), Shape::Class(_)) => this.construct(ty, &arguments, true, Users::ExplicitForCopy),
            (Init::Direct(arguments), _) => this.scalar_from(ty, &arguments, Users::Explicit),
        })
    }

    fn scalar_from(&mut self, ty: Ty, arguments: &[Expr], users: Users) -> Result<Expr> {
        match (arguments, self.types.complex_part(ty)) {
            (&[only], _) => self.convert(only, ty, users),
            (&[_, _], Some(part)) => {
                let parts = arguments.iter().map(|&given| self.convert(given, Ty::number(part), Users::Implicit));
                let parts = parts.collect::<Result<_>>()?;
                Ok(self.prvalue(ty, Node::Elements(parts, None)))
            }
            _ => Err(self.invalid(format!("a `{}` takes one initializer", self.show(ty)))),
        }
    }

    pub(super) fn default_initialize(&mut self, ty: Ty) -> Result<Expr> {
        match self.types[ty] {
            Shape::Class(_) => self.construct(ty, &[], true, Users::Implicit),
            Shape::Array(element, _) => {
                let each = self.nested(|this| this.default_initialize(element))?;
                let is_trivial = matches!(self.node(each), Node::Uninitialized);
                Ok(self
                    .prvalue(ty, if is_trivial { Node::Uninitialized } else { Node::Elements([].into(), Some(each)) }))
            }
            Shape::Reference { .. } => Err(self.invalid("a reference needs an initializer")),
            // To the vendor it is a class, whose constructor makes it 0.
            _ if self.types.complex_part(ty).is_some() => self.value_initialize(ty),
            _ => Ok(self.prvalue(ty, Node::Uninitialized)),
        }
    }

    pub(super) fn value_initialize(&mut self, ty: Ty) -> Result<Expr> {
        match self.types[ty] {
            Shape::Class(_) => {
                let constructors = self.constructors(ty)?;
                let function =
                    self.resolve(&constructors, &[], Users::Implicit)?.function?.expect("it is a constructor");
                let made = self.call_constructor(function, ty, &[], Users::Implicit)?;
                if !matches!(self.syntax(self.functions[function].of.decl).body, Body::Defaulted) {
                    return Ok(made);
                }
                let rest = (!matches!(self.node(made), Node::Uninitialized)).then_some(made);
                Ok(self.prvalue(ty, Node::Zeroed(rest)))
            }
            Shape::Array(element, _) => {
                let each = self.nested(|this| this.value_initialize(element))?;
                Ok(self.elements(ty, Vec::new(), Some(each)))
            }
            Shape::Reference { .. } => Err(self.invalid("a reference needs an initializer")),
            _ => Ok(self.prvalue(ty, Node::Zeroed(None))),
        }
    }

    /// An array from its first elements, and what each of the rest is.
    pub(super) fn elements(&mut self, ty: Ty, given: Vec<Expr>, rest: Option<Expr>) -> Expr {
        let is_zero = given.is_empty() && rest.is_some_and(|rest| matches!(self.node(rest), Node::Zeroed(None)));
        self.prvalue(ty, if is_zero { Node::Zeroed(None) } else { Node::Elements(given.into(), rest) })
    }

    pub(super) fn list_initialize(&mut self, ty: Ty, list: Expr, is_direct: bool) -> Result<Expr> {
        let Node::List(items) = self.node(list).clone() else { unreachable!("it is a list") };
        let values: Vec<_> = items.iter().map(|item| item.value).collect();
        let users = if is_direct { Users::Explicit } else { Users::Implicit };
        let is_designated = items.iter().any(|item| item.designator.is_some());
        let is_related = match values[..] {
            [only] if !is_designated => self.derives_from(only.ty, self.types.without_reference(ty))?,
            _ => false,
        };
        let shape = self.types[ty];
        self.nested(|this| match shape {
            Shape::Array(..) if let Some(text) = this.string_for(ty, list) => this.characters(ty, text),
            Shape::Array(..) => this.aggregate(ty, &items),
            Shape::Class(_) if is_related => this.construct(ty, &values, is_direct, Users::Implicit),
            _ if is_related => this.convert(values[0], ty, users),
            Shape::Reference { to, .. } => {
                let temporary = this.list_initialize(to, list, is_direct)?;
                let temporary = this.materialize(temporary);
                this.convert(temporary, ty, Users::None)
            }
            Shape::Class(_) if this.is_aggregate(ty)? => this.aggregate(ty, &items),
            _ if is_designated => Err(this.invalid(format!("a `{}` takes no designators", this.show(ty)))),
            Shape::Class(_) if items.is_empty() && !is_direct && this.purpose.is_substitution => {
                this.construct_from_list(ty, &[], false).and_then(|_| this.value_initialize(ty))
            }
            _ if items.is_empty() => this.value_initialize(ty),
            Shape::Class(_) => this.construct_from_list(ty, &values, is_direct),
            Shape::Enum(index) if is_direct && this.types.enums[index].is_fixed && values.len() == 1 => {
                let number = this.list_initialize(this.types.enums[index].underlying, list, true)?;
                this.convert_scalar(number, ty)
            }
            _ => {
                this.refuse_narrowing(values[0], ty)?;
                this.scalar_from(ty, &values, users)
            }
        })
    }

    /// The constructors that the items of a list may be the arguments of.
    pub(super) fn constructors_for_list(&mut self, ty: Ty, values: &[Expr]) -> Result<Overloads> {
        let constructors = self.constructors(ty)?;
        if !values.is_empty() {
            let list = self.prvalue(Ty::UNTYPED, Node::List([].into()));
            constructors.candidates.iter().try_for_each(|&of| self.refuse_initializer_list(of, &[list]))?;
        }
        Ok(constructors)
    }

    /// With braces, every constructor is a candidate, and an `explicit` one fails only if it is chosen.
    fn construct_from_list(&mut self, ty: Ty, values: &[Expr], is_direct: bool) -> Result<Expr> {
        let (constructors, users) = (self.constructors_for_list(ty, values)?, self.users_for_items(values));
        let function = self.resolve(&constructors, values, users)?.function?.expect("it is a constructor");
        if !is_direct && self.unit.is_marked(self.functions[function].of.decl, Kind::Explicit) {
            return Err(self.fail_here(Code::Invalid, format!("this constructor of `{}` is `explicit`", self.show(ty))));
        }
        for (&value, param) in values.iter().zip(self.functions[function].params.clone().iter()) {
            self.refuse_narrowing(value, self.types.without_reference(param.ty.clone()?))?;
        }
        self.call_constructor(function, ty, values, users)
    }

    /// Initializes a class by the best of its constructors.
    pub(super) fn construct(
        &mut self,
        ty: Ty,
        arguments: &[Expr],
        may_be_explicit: bool,
        users: Users,
    ) -> Result<Expr> {
        if let &[only] = arguments
            && !only.is_glvalue()
            && only.ty.is_like(ty)
        {
            return Ok(Expr { ty: ty.without(Ty::SPACES), ..only });
        }
        let mut constructors: Overloads = self.constructors(ty)?;
        constructors.candidates.retain(|of| may_be_explicit || !self.unit.is_marked(of.decl, Kind::Explicit));
        let best = self.resolve(&constructors, arguments, users)?;
        let function = best.function?.expect("it is a constructor");
        if let (&[only], Users::ExplicitForCopy, None) = (arguments, users, self.special_kind(function)?)
            && self.converts_itself(only.ty, ty)?
        {
            return Err(
                self.unsupported("direct initialization from a class that has a conversion function to the same type")
            );
        }
        // As compilers do, a conversion function makes its result in place, and not in a temporary to be moved.
        if let ([Some(first)], Some(_)) = (&best.sequences[..], self.special_kind(function)?)
            && let Via::Function(converter) = first.via
            && !self.is_named(converter, Kind::Constructor)
            && self.return_type(converter)?.is_like(ty)
        {
            return self.call_function(converter, Some(arguments[0]), &[], Default::default());
        }
        self.call_constructor(function, ty, arguments, users)
    }

    /// Whether a class has a conversion function that gives another. Compilers may prefer it to a constructor.
    fn converts_itself(&mut self, from: Ty, to: Ty) -> Result<bool> {
        for of in self.conversion_functions(from)? {
            if self.unit[of.decl].head.is_none() {
                let function = self.apart(|this| this.instance(of, &[]))?;
                if self.functions[function].returns.as_ref().is_ok_and(|returns| returns.is_like(to)) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// A call of a constructor of a class, or of one that it inherits. `users` holds for the first argument.
    pub(super) fn call_constructor(
        &mut self,
        function: FunctionId,
        ty: Ty,
        given: &[Expr],
        users: Users,
    ) -> Result<Expr> {
        if self.purpose.is_substitution && !self.purpose.makes_parts && self.is_abstract(ty)? {
            return Err(self.invalid(format!("`{}` is abstract", self.show(ty))));
        }
        let class = self.functions[function].class.expect("a constructor is a member");
        if !class.is_like(ty) {
            let (_, index) = self.path_to_base(ty, class)?[0];
            let base = self.member_at(ty, index)?.ty?;
            let purpose = Purpose { makes_parts: true, ..self.purpose };
            let made = self.with_purpose(purpose, |this| {
                this.nested(|this| this.call_constructor(function, base, given, users))
            })?;
            return self.inherited_construction(ty, index, made);
        }
        self.require_callable(function)?;
        let arguments = self.passed(function, given, users)?;
        Ok(match self.defaulted(function)? {
            Some(Defaulted::Initializer(made)) => Expr { ty: ty.without(Ty::SPACES), ..made },
            Some(Defaulted::Trivial) => self.prvalue(ty, Node::Copy(arguments[0])),
            _ => self.call_node(ty, function, arguments, false),
        })
    }

    /// Makes the temporaries that a variable's references are bound to live as long as the variable.
    pub(super) fn extend_temporaries(&mut self, expr: Expr) -> Expr {
        let mut waiting = vec![expr];
        while let Some(expr) = waiting.pop() {
            match &mut self.nodes[expr.node].0 {
                Node::Materialize { value, is_extended } => {
                    *is_extended = true;
                    waiting.push(*value);
                }
                Node::Member { object: inner, .. }
                | Node::Index { array: inner, .. }
                | Node::Relabel(inner)
                | Node::Comma(_, inner) => {
                    waiting.push(*inner);
                }
                // A cast to a derived class.
                &mut Node::Deref(pointer) => {
                    if let Node::Adjust { pointer, .. } = *self.node(pointer)
                        && let Node::Address(object) = *self.node(pointer)
                        && !object.is_lvalue()
                    {
                        waiting.push(object);
                    }
                }
                Node::Conditional { then, otherwise, .. } => waiting.extend([*then, *otherwise]),
                Node::Members(members) => waiting.extend(members.iter().map(|member| member.1)),
                Node::Elements(elements, _) => waiting.extend(elements.iter()),
                _ => {}
            }
        }
        expr
    }
}
