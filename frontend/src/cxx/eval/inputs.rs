//! Turns the parameters and members of a kernel into the inputs of the IR, and runs it on them.

use vfjit_ir::{Element, Param, ParamKind, Space};

use super::access::Place;
use super::local::Site;
use super::{Machine, Mode};
use crate::cxx::failure::{Result, defer};
use crate::cxx::sema::{Env, Init, Sema};
use crate::cxx::tree::FunctionId;
use crate::cxx::types::{Length, Shape, Ty};
use crate::cxx::value::{Pointer, Val, Value};
use crate::lex::Kind;
use crate::prelude::{FieldRole, field_role};
use crate::unit::{Body, Pos};

/// The function that a kernel is, and the class that it is named through.
#[derive(Clone, Copy)]
pub struct Entry {
    pub function: FunctionId,
    pub class: Option<Ty>,
}

/// An input that is being declared.
#[derive(Clone, Copy)]
struct Input<'a> {
    name: &'a str,
    /// A constant that holds its default values.
    default: Option<Place>,
    /// The classes that it is inside of, so that a pointer back to one of them ends the walk.
    within: &'a [Ty],
}

impl<'s, 'u> Machine<'s, 'u> {
    /// A machine that makes the IR of a kernel.
    pub(in crate::cxx) fn for_kernel(sema: &'s mut Sema<'u>, name: &str) -> Machine<'s, 'u> {
        Machine::new(sema, Mode::Emit, name)
    }

    /// One that only checks calls of the API.
    pub(in crate::cxx) fn for_checks(sema: &'s mut Sema<'u>) -> Machine<'s, 'u> {
        Machine::new(sema, Mode::Dry, "")
    }

    pub(in crate::cxx) fn run_kernel(&mut self, Entry { function, class }: Entry) -> Result<()> {
        let defined = self.analysed(|sema| sema.definition(function))?;
        let (at, env) = (self.sema.unit[self.sema.functions[defined].of.decl].at, self.sema.functions[function].env);
        let (params, declared) =
            (self.sema.functions[defined].params.clone(), self.sema.functions[function].params.clone());
        let qualifiers: Vec<_> = self.sema.qualifiers_of([function, defined]).map(str::to_owned).collect();
        qualifiers.iter().for_each(|qualifier| self.sema.unit.launch.note_qualifier(qualifier));
        self.state_type(defined)?;
        let is_operator = self.sema.unit.tiling_key.is_some();
        let mut arguments = Vec::new();
        for (index, (param, declared)) in params.iter().zip(declared.iter()).enumerate() {
            let name = param.name.map_or(format!("_{index}"), |name| self.text(name).to_owned());
            self.mark(param.syntax.start);
            let argument = param.ty.clone().and_then(|ty| {
                let default = self.default_of(ty, declared.syntax.default, env, true)?;
                self.argument_input(ty, &Input { name: &name, default, within: &[] })
            });
            let argument = defer(argument)?.unwrap_or_else(|failure| self.unbound_value(*failure));
            let is_workspace = name.eq_ignore_ascii_case("workspace") || is_operator && index + 2 == params.len();
            if let (true, Ok(ty), Value::Scalar(address)) = (is_workspace, &param.ty, argument)
                && matches!(self.sema.types[*ty], Shape::Pointer(to) if to.space() == Ty::GM)
            {
                let workspace = self.workspace()?;
                self.write(workspace, address)?;
            }
            arguments.push(argument);
        }
        self.mark(at);
        let mut this = Pointer::Null;
        if let Some(owner) = self.sema.object_type(function) {
            let ty = class.unwrap_or(owner).unqualified();
            this = self.allocate(Site { at, ty }, 0)?;
            if !self.sema.is_named(function, Kind::Constructor) {
                self.input(Place::new(this, ty), &Input { name: "", default: None, within: &[] })?;
            }
            let offset = self.analysed(|sema| sema.base_offset(ty, owner))?;
            this = self.adjusted(this, offset)?;
        }
        let returns = self.analysed(|sema| sema.return_type(function))?;
        let target =
            self.sema.types.is_class(returns).then(|| self.allocate(Site { at, ty: returns }, 0)).transpose()?;
        self.entered.insert(function);
        self.enter(function, this, &arguments, target)?;
        self.mark(at);
        self.sema.unit.launch.refusal().map_or(Ok(()), |(code, message)| Err(self.fail_here(code, message)))
    }

    /// Evaluates what the body of a kernel says about its type, before any of it runs.
    fn state_type(&mut self, kernel: FunctionId) -> Result<()> {
        let (decl, env) = (self.sema.functions[kernel].of.decl, self.sema.functions[kernel].env);
        let Body::Braces(brace) = self.sema.syntax(decl).body else { return Ok(()) };
        for at in crate::api::statements_of_type(self.sema.unit, brace..self.sema.tokens().after(brace)) {
            // One that names a variable of the body counts only when it is reached.
            if let Ok(call) = defer(self.sema.visit(at, env, Sema::assignment))? {
                self.full(|this| this.discard(call))?;
            }
        }
        Ok(())
    }

    fn unbound_value(&mut self, failure: crate::cxx::Failure) -> Value {
        self.unbound.push(failure);
        Value::Unbound(self.unbound.len() as u32 - 1)
    }

    /// The constant that a default argument or a member's initializer gives, if it gives one.
    fn default_of(&mut self, ty: Ty, start: Option<Pos>, env: Env, is_argument: bool) -> Result<Option<Place>> {
        let Some(start) = start else { return Ok(None) };
        let ty = self.sema.types.without_reference(ty);
        let made = self.sema.visit(start, env, |sema| {
            let init = if is_argument { Init::Copy(sema.assignment()?) } else { sema.initializer()? };
            let value = sema.initialize(ty, init)?;
            super::constant_object(sema, ty, value, super::Demand::Required)
        });
        Ok(defer(made)?.ok().map(|pointer| Place::new(pointer, ty)))
    }

    /// What is passed for a parameter, or held by a member that is a scalar or a reference.
    fn argument_input(&mut self, ty: Ty, input: &Input) -> Result<Value> {
        // Each input keeps a copy of its whole name, and of its type's enumerators.
        self.analysed(|sema| sema.spend(input.name.len() / 16))?;
        let types = &self.sema.types;
        let kind = match types[ty] {
            Shape::Offset => ParamKind::Scalar { element: Element::S32, enumerators: Vec::new() },
            Shape::Enum(index) => {
                let data = &types.enums[index];
                let enumerators = data.enumerators.iter().map(|&(name, value)| (self.text(name).to_owned(), value));
                let kind = ParamKind::Scalar { element: data.element, enumerators: enumerators.collect() };
                self.sema.steps += data.enumerators.len();
                kind
            }
            _ if let Some(element) = types.number(ty) => ParamKind::Scalar { element, enumerators: Vec::new() },
            Shape::Pointer(to) if to.space() == Ty::UB => {
                self.door.has_ub_inputs = true;
                ParamKind::Pointer { space: Space::Ub, element: types.element(to) }
            }
            // `GM_ADDR` is a pointer to bytes, and stands for a tensor of any type.
            Shape::Pointer(to) if to.space() == Ty::GM => {
                ParamKind::Pointer { space: Space::Gm, element: types.element(to).filter(|&it| it != Element::U8) }
            }
            Shape::Pointer(to) if types.is_class(to) => {
                return self.object_input(to, &Input { default: None, ..*input });
            }
            Shape::Reference { to, .. } => return self.object_input(to, input),
            Shape::Class(_) => return self.object_input(ty, input),
            _ => return Err(self.unbindable(ty, input)),
        };
        let default = match (input.default, &kind) {
            (Some(default), ParamKind::Scalar { .. })
                if let Value::Scalar(Val::Known(bits)) = self.load(default)? =>
            {
                Some(bits)
            }
            _ => None,
        };
        let value = Value::Scalar(Val::Run(self.builder.param(input.name, kind, default)));
        self.note_pointee(value, ty).map(|()| value)
    }

    /// The address of the input that `PopStackBuffer` gives if `ty` is a pointer, and else its size.
    pub fn stack_input(&mut self, ty: Ty) -> Result<Option<Val>> {
        const NAME: &str = "PopStackBuffer";
        let is_size = self.sema.types.number(ty).is_some();
        let name = if is_size { &Param::size_name(NAME) } else { NAME };
        if self.door.stack[usize::from(is_size)].is_none()
            && let Value::Scalar(value) = self.argument_input(ty, &Input { name, default: None, within: &[] })?
        {
            self.door.stack[usize::from(is_size)] = Some(value);
        }
        Ok(self.door.stack[usize::from(is_size)])
    }

    fn unbindable(&self, ty: Ty, input: &Input) -> Box<crate::cxx::Failure> {
        self.unsupported(format!("binding `{}`, a `{}`, from outside", input.name, self.show(ty)))
    }

    /// A new object that is an input.
    fn object_input(&mut self, ty: Ty, input: &Input) -> Result<Value> {
        if input.within.contains(&ty.unqualified()) {
            return Err(self.unbindable(ty, input));
        }
        let pointer = self.allocate(Site { at: self.site, ty }, 0)?;
        self.nested(|this| this.input(Place::new(pointer, ty), input)).map(|()| Value::Pointer(pointer))
    }

    /// Fills an object with inputs. A part that cannot be bound fails only when it is used.
    fn input(&mut self, place: Place, input: &Input) -> Result<()> {
        match self.sema.types[place.ty] {
            Shape::Array(element, Length::Of(length)) => {
                let (element, size) = (element.with(place.ty.qualifiers), self.size_of(element)? as i64);
                (0..length as i64).try_for_each(|index| {
                    let mut item =
                        |whole: Place| Ok(Place::new(self.moved(whole.pointer, Val::Known(index), size)?, element));
                    let (item, default): (Result<_>, Option<Result<_>>) = (item(place), input.default.map(item));
                    let input =
                        Input { name: &format!("{}[{index}]", input.name), default: default.transpose()?, ..*input };
                    self.nested(|this| this.input(item?, &input))
                })
            }
            Shape::Class(_) => self.member_inputs(place, input),
            _ => {
                let value =
                    defer(self.argument_input(place.ty, input))?.unwrap_or_else(|failure| self.unbound_value(*failure));
                self.store(place, value)
            }
        }
    }

    fn member_inputs(&mut self, Place { pointer, ty, .. }: Place, input: &Input) -> Result<()> {
        let (members, body) = self.analysed(|sema| Ok((sema.members(ty)?, sema.class_body(ty)?)))?;
        let (within, is_built_in) =
            ([input.within, &[ty.unqualified()]].concat(), self.sema.unit[body.decl].is_built_in);
        // A union is bound by its first member, if that is all of it.
        if body.is_union
            && members.first().and_then(|first| self.size_of(first.ty.clone().ok()?).ok()) != Some(self.size_of(ty)?)
        {
            let value = self.unbound_value(*self.unbindable(ty, input));
            return self.leaves(ty)?.iter().try_for_each(|&leaf| self.store_leaf(pointer, leaf, value));
        }
        for (index, member) in members.iter().enumerate().take(if body.is_union { 1 } else { usize::MAX }) {
            let (&Ok(declared), field) = (&member.ty, self.sema.field_name(member)) else { continue };
            if member.width.is_some() && field.is_none() {
                continue;
            }
            let place = self.member(pointer, ty, index)?;
            let place = Place { ty: self.sema.types.qualified(declared, ty.qualifiers), ..place };
            let name = match field.map(|field| (self.text(field), field_role(self.text(field)).filter(|_| is_built_in)))
            {
                None | Some((_, Some(FieldRole::Buffer))) => input.name.to_owned(),
                Some((_, Some(FieldRole::Size))) => Param::size_name(input.name),
                Some((_, Some(FieldRole::IsInput))) => {
                    self.store(place, Value::Pointer(pointer))?;
                    continue;
                }
                Some((_, Some(FieldRole::State))) => {
                    self.zero(place.pointer, declared, 1)?;
                    continue;
                }
                Some((field, None)) if input.name.is_empty() => field.to_owned(),
                Some((field, None)) => format!("{}.{field}", input.name),
            };
            let default = match input.default {
                Some(whole) if self.sema.types.referent(declared).is_none() => {
                    Some(self.member(whole.pointer, ty, index)?)
                }
                _ => self.default_of(declared, member.initializer, body.env, false)?,
            };
            self.nested(|this| this.input(place, &Input { name: &name, default, within: &within }))?;
        }
        Ok(())
    }
}
