//! Finds the kernel, and turns its parameters and members into the inputs of the IR.

use std::rc::Rc;

use vfjit_ir::{Code, Element, Error, Function, Param, ParamKind, Space};

use super::failure::tolerate;
use super::initialize::Init;
use super::objects::{Node, Storage};
use super::overload::{Instance, Overloads, same_params};
use super::types::Length;
use super::{Entity, Env, Evaluator, Expr, Form, Mode, Object, Result, Shape, Ty, Val};
use crate::lex::{Kind, Origin};
use crate::limits;
use crate::unit::{Pos, Unit};

/// Compiles the function that `kernel` names.
pub fn compile(unit: &mut Unit, kernel: &str) -> std::result::Result<Function, Error> {
    let start = unit.append(kernel, Origin::ARGUMENT);
    let mut evaluator = Evaluator::new(unit, kernel, start);
    match evaluator.kernel() {
        Ok(()) => Ok(evaluator.builder.finish()),
        Err(failure) => Err(failure.report(evaluator.unit)),
    }
}

/// An input that is being declared.
struct Input<'a> {
    name: &'a str,
    /// A constant that holds its default values.
    default: Option<Object>,
    /// The classes that it is inside of, so that a pointer back to one of them ends the walk.
    within: &'a [Ty],
}

impl Evaluator<'_> {
    pub(super) fn kernel(&mut self) -> Result<()> {
        let (overloads, named_class) = self.kernel_name()?;
        let line = self.kernel_line()?;
        let declared = self.pick_kernel(&overloads, line)?;
        let function = self.definition(&declared)?;
        let decl = self.unit[function.of.decl];
        self.mark(decl.at);
        let mut params = Vec::new();
        for (index, (param, declared_param)) in function.params.iter().zip(&declared.params).enumerate() {
            let name = param.name.map_or(format!("_{index}"), |name| self.text(name).to_owned());
            let default = self.default_of(&param.ty, declared_param.syntax.default, declared.env, true)?;
            let input = Input { name: &name, default, within: &[] };
            let object =
                self.visit(param.syntax.start + 1, function.env, |this| this.input_or_broken(&param.ty, &input))?;
            params.push(match *self.objects.node(object) {
                Node::Link(Some(target)) => target,
                _ => Expr { ty: param.ty.clone().unwrap_or(Ty::VOID), form: Form::Object(object) },
            });
        }
        let mut this = None;
        if let Some(owner) =
            self.owner(function.of.env).filter(|_| !self.unit.is_marked(declared.of.decl, Kind::Static))
        {
            let ty = named_class.unwrap_or(owner);
            let object = match decl.name == Kind::Constructor.symbol() {
                true => self.allocate(ty, Storage::Local)?,
                false => self.input(ty, &Input { name: "", default: None, within: &[] })?,
            };
            this = self.upcast(Expr { ty, form: Form::Object(object) }, owner)?;
        }
        self.enter(&function, this, &params).map(drop)
    }

    /// The functions that the kernel's name may mean, and the class that it names them through.
    fn kernel_name(&mut self) -> Result<(Overloads, Option<Ty>)> {
        let mut owner = None;
        let mut entity =
            if self.kind() == Kind::Scope { Entity::Namespace(crate::unit::Scope::GLOBAL) } else { self.first_name()? };
        while self.eat(Kind::Scope) {
            if let Entity::Template(..) = entity {
                return Err(
                    self.invalid("the kernel's class is a template, so it needs arguments, as in `Op<half>::Compute`")
                );
            }
            // Template arguments may be written as they would be inside the kernel's namespace.
            if let Entity::Namespace(scope) = entity {
                self.cursor.env = self.envs.namespace(scope);
            }
            owner = if let Entity::Type(class) = entity { Some(class) } else { None };
            entity = self.name_in(entity)?;
        }
        match entity {
            Entity::Value(Expr { form: Form::Functions(set), .. }) => Ok((self.overloads[set].clone(), owner)),
            Entity::Type(class) if owner == Some(class) => Ok((self.constructors(class)?, owner)),
            _ => Err(self.invalid("the kernel must be a function, a method or a constructor")),
        }
    }

    /// Parses `@LINE`, if it is there, and the end of the kernel's name.
    fn kernel_line(&mut self) -> Result<Option<u32>> {
        let mut line = None;
        if self.text(self.token().symbol) == "@" {
            self.bump();
            line = Some(self.text(self.token().symbol).parse().map_err(|_| self.expected("a line number"))?);
            self.bump();
        }
        if self.kind() == Kind::End { Ok(line) } else { Err(self.expected("the end of the kernel's name")) }
    }

    fn pick_kernel(&mut self, overloads: &Overloads, line: Option<u32>) -> Result<Rc<Instance>> {
        let name = self.text(overloads.name).to_owned();
        let mut reason = self.invalid(format!("the source defines no function `{name}` that fits"));
        let mut fitting: Vec<(Rc<Instance>, std::ops::RangeInclusive<u32>)> = Vec::new();
        for &candidate in
            overloads.candidates.iter().filter(|candidate| !self.unit[candidate.decl].is_built_in).collect::<Vec<_>>()
        {
            let template = self.params(self.unit[candidate.decl].heads[0]);
            let Some(deduced) = self.spread(&template, overloads.explicit.as_deref().unwrap_or_default()) else {
                reason = self.invalid(format!("`{name}` takes at most {} template arguments", template.len()));
                continue;
            };
            let found =
                self.instance(candidate, &deduced).and_then(|instance| Ok((self.definition(&instance)?, instance)));
            match tolerate(found)? {
                Ok((defined, instance))
                    if !fitting
                        .iter()
                        .any(|other| same_params(&other.0, &instance) && !self.is_distinct(&other.0, &instance)) =>
                {
                    fitting.push((instance, self.lines_of(&defined)));
                }
                Ok(_) => {}
                Err(failure) => reason = failure,
            }
        }
        let lines = fitting.iter().map(|found| format!("`@{}`", found.1.start())).collect::<Vec<_>>().join(", ");
        fitting.retain(|(instance, lines)| {
            line.is_none_or(|line| lines.contains(&line) || self.lines_of(instance).contains(&line))
        });
        match &fitting[..] {
            [(only, _)] => Ok(only.clone()),
            _ if lines.is_empty() => Err(reason),
            _ => Err(self.fail(Code::Argument, format!("pick one `{name}` by adding its line: {lines}"))),
        }
    }

    /// Whether two functions that take the same types are still not one function declared twice.
    fn is_distinct(&self, a: &Instance, b: &Instance) -> bool {
        a.of != b.of && self.is_definition(a.of.decl) && self.is_definition(b.of.decl)
    }

    fn lines_of(&self, function: &Instance) -> std::ops::RangeInclusive<u32> {
        let (decl, syntax) = (&self.unit[function.of.decl], self.function(function.of.decl));
        let last = if let crate::unit::Body::Braces(brace) = syntax.body { brace } else { syntax.params };
        self.tokens()[decl.heads[0].unwrap_or(decl.start)].line..=self.tokens()[self.tokens().after(last) - 1].line
    }

    /// The constant that a default argument or a member's initializer gives, if it gives one.
    fn default_of(
        &mut self,
        ty: &Result<Ty>,
        start: Option<Pos>,
        env: Env,
        is_argument: bool,
    ) -> Result<Option<Object>> {
        let (&Ok(ty), Some(start)) = (ty, start) else { return Ok(None) };
        let made = self.visit(start, env, |this| {
            this.in_mode(Mode::Constant, |this| {
                let init = if is_argument { Init::Copy(this.assignment()?) } else { this.initializer()? };
                this.create(ty, init)
            })
        });
        Ok(tolerate(made)?.ok().and_then(Expr::object))
    }

    /// An input of a type that cannot be bound fails only when it is used.
    fn input_or_broken(&mut self, ty: &Result<Ty>, input: &Input) -> Result<Object> {
        let made = ty.clone().and_then(|ty| self.nested(|this| this.input(ty, input)));
        tolerate(made)?.or_else(|failure| self.add_object(Ty::VOID, Node::Broken(failure)))
    }

    fn input(&mut self, ty: Ty, input: &Input) -> Result<Object> {
        // Each input keeps a copy of its whole name, and of its type's enumerators.
        self.spend(input.name.len() / 16)?;
        let default_part = |this: &Self, index: usize| this.parts(input.default?).ok()?.get(index).copied();
        let kind = match self.shape(ty) {
            Shape::Number(element) => ParamKind::Scalar { element, enumerators: Vec::new() },
            Shape::Offset => ParamKind::Scalar { element: Element::S32, enumerators: Vec::new() },
            Shape::Enum(index) => {
                self.spend(self.types.enums[index].enumerators.len())?;
                let data = &self.types.enums[index];
                let enumerators = data.enumerators.iter().map(|&(name, value)| (self.text(name).to_owned(), value));
                ParamKind::Scalar { element: data.element, enumerators: enumerators.collect() }
            }
            Shape::Pointer(to) if to.space() == Ty::UB => {
                self.has_ub_inputs = true;
                ParamKind::Pointer { space: Space::Ub, element: self.types.element(to) }
            }
            // `GM_ADDR` is a pointer to bytes, and stands for a tensor of any type.
            Shape::Pointer(to) if to.space() == Ty::GM => {
                ParamKind::Pointer { space: Space::Gm, element: self.types.element(to).filter(|&it| it != Element::U8) }
            }
            Shape::Pointer(to) if to.space() == 0 && self.types.class(to).is_some() => {
                let target = self.input(to, &Input { default: None, ..*input })?;
                return self.new_leaf(ty, Some(target.address()), Storage::Fixed);
            }
            Shape::Reference { to, .. } => {
                let target = Expr { ty: to, form: Form::Object(self.input(to, input)?) };
                return self.add_object(ty, Node::Link(Some(target)));
            }
            Shape::Array(_, Length::Of(length)) if length > limits::OBJECTS => return Err(self.too_many_objects()),
            Shape::Array(element, Length::Of(length)) => {
                let parts = (0..length).map(|index| {
                    let (name, default) = (format!("{}[{index}]", input.name), default_part(self, index));
                    self.nested(|this| {
                        this.input(element.with(ty.qualifiers), &Input { name: &name, default, ..*input })
                    })
                });
                let parts = parts.collect::<Result<_>>()?;
                return self.add_object(ty, Node::Parts(parts));
            }
            Shape::Class(class) if !input.within.contains(&ty.unqualified()) && !self.layout(class)?.is_union => {
                let (layout, env) = (self.layout(class)?, self.class_body(class)?.env);
                let within = [input.within, &[ty.unqualified()]].concat();
                let mut parts = Vec::new();
                for (index, member) in layout.members.iter().enumerate() {
                    let name = match member.field.map(|field| self.text(self.unit[field].name)) {
                        None | Some("__bound") => input.name.to_owned(),
                        Some("__bytes") => Param::size_name(input.name),
                        // The rest of a built-in's state is no input, and starts as zero.
                        Some(field)
                            if field.starts_with("__") && self.unit[self.types.classes[class].decl].is_built_in =>
                        {
                            let value = Val::Known((field == "__is_input").into());
                            parts.push(self.new_leaf(member.ty.clone()?, Some(value), Storage::Local)?);
                            continue;
                        }
                        Some(field) if input.name.is_empty() => field.to_owned(),
                        Some(field) => format!("{}.{field}", input.name),
                    };
                    let default = match default_part(self, index) {
                        None => self.default_of(&member.ty, member.initializer, env, false)?,
                        given => given,
                    };
                    parts.push(self.input_or_broken(&member.ty, &Input { name: &name, default, within: &within })?);
                }
                return self.add_object(ty, Node::Parts(parts.into()));
            }
            _ => {
                return Err(self.unsupported(format!("binding `{}`, a `{}`, from outside", input.name, self.show(ty))));
            }
        };
        let default = match (input.default.map(|default| self.objects.node(default)), &kind) {
            (Some(&Node::Fixed { value: Some(Val::Known(bits)), .. }), ParamKind::Scalar { .. }) => Some(bits),
            _ => None,
        };
        let value = self.builder.param(input.name, kind, default);
        self.new_leaf(ty, Some(Val::Run(value)), if ty.is_const() { Storage::Fixed } else { Storage::Local })
    }
}
