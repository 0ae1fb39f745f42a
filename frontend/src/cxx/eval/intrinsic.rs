//! The door to the vendor's API: what an expander is given of a call, and what it may do with that.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vfjit_ir::{Element, Op, Register, Type};

use super::access::Place;
use super::captures::Input;
use super::leaves::Content;
use super::local::Site;
use super::{Machine, Mode};
use crate::api::{Launch, Row};
use crate::cxx::failure::Result;
use crate::cxx::sema::Init;
use crate::cxx::tree::FunctionId;
use crate::cxx::types::{Entity, Ty};
use crate::cxx::value::{Bounds, Pointer, Val, Value};
use crate::lex::Symbol;
use crate::unit::{Pos, Unit};

/// A value or an object, with its type.
#[derive(Clone, Copy)]
pub struct Operand {
    pub ty: Ty,
    value: Value,
    /// Whether `value` is its address.
    is_object: bool,
}

/// A template argument or an argument of a call.
#[derive(Clone)]
pub enum Argument {
    Type(Ty),
    Value(Operand),
    Pack(Vec<Operand>),
}

#[derive(Default)]
pub struct Door {
    /// The scalars that belong to no function.
    state: FxHashMap<Symbol, Operand>,
    registers: FxHashMap<Value, Register>,
    pub has_ub_inputs: bool,
    /// The address and the size of the input that stands for the free part of UB, once they are asked for.
    pub(super) stack: [Option<Val>; 2],
    /// Inside a vector function, how many targets of jumps lie outside it.
    pub vector_function: Option<usize>,
    pub(super) loops: Vec<super::rounds::OpenLoop>,
}

impl Door {
    /// The one that a callee of this function starts with.
    pub(super) fn for_callee(&self) -> Door {
        Door { has_ub_inputs: self.has_ub_inputs, vector_function: Some(0), ..Door::default() }
    }
}

impl Operand {
    fn object(Place { pointer, ty, .. }: Place) -> Operand {
        Operand { ty, value: Value::Pointer(pointer), is_object: true }
    }

    /// Its value, if it is a constant that is passed by value.
    pub fn constant(self) -> Option<i64> {
        if let Value::Scalar(Val::Known(bits)) = self.value { Some(bits) } else { None }
    }

    pub(super) fn pointer(self) -> Pointer {
        if let (Value::Pointer(pointer), true) = (self.value, self.is_object) { pointer } else { Pointer::Unknown }
    }
}

impl Machine<'_, '_> {
    fn operand(&self, declared: Ty, value: Value) -> Operand {
        let ty = self.sema.types.without_reference(declared);
        Operand { ty, value, is_object: ty != declared || self.sema.types.is_class(ty) }
    }

    fn argument(&self, entity: Entity) -> Option<Argument> {
        match entity {
            Entity::Type(ty) => Some(Argument::Type(ty)),
            Entity::Constant(ty, value) => Some(Argument::Value(self.operand(ty, value))),
            _ => None,
        }
    }

    pub(super) fn expand(&mut self, row: &Row, function: FunctionId, values: &[Value]) -> Result<Value> {
        let decl = self.sema.functions[function].of.decl;
        let (template, data) = (self.sema.template_params(decl), &self.sema.functions[function]);
        let named = template.iter().zip(self.sema.types[data.arguments].iter());
        let mut arguments: Vec<_> =
            named.filter_map(|(param, &entity)| param.name.zip(self.argument(entity))).collect();
        for (param, &value) in data.params.iter().zip(values) {
            let operand = self.operand(param.ty.clone()?, value);
            match (param.name, arguments.last_mut()) {
                (Some(name), Some((last, Argument::Pack(pack)))) if *last == name => pack.push(operand),
                (Some(name), _) if param.syntax.is_pack => arguments.push((name, Argument::Pack(vec![operand]))),
                (name, _) => arguments.extend(name.map(|name| (name, Argument::Value(operand)))),
            }
        }
        if let Some(trail) = &mut self.trail {
            trail.note_call(self.site);
        }
        Ok(row.apply(self, self.sema.unit[decl].name, &arguments)?.map_or(Value::Void, Value::Scalar))
    }

    /// Expands a call that never runs, for the rules that it may break.
    pub(in crate::cxx) fn check_call(&mut self, row: &Row, function: FunctionId) -> Result<()> {
        let params = self.sema.functions[function].params.clone();
        let is_object = |ty| self.sema.types.leaf(ty).is_none();
        let value = |ty| if is_object(ty) { Value::Pointer(Pointer::Unknown) } else { Value::Scalar(Val::Known(0)) };
        let values: Vec<_> = params.iter().map(|param| param.ty.clone().map(value)).collect::<Result<_>>()?;
        self.expand(row, function, &values).map(drop)
    }

    /// Walks the block or the body that starts at a token, and notes the calls that it makes.
    pub(super) fn noting<T>(&mut self, at: Pos, walk: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let first = self.trail.as_ref().map(|trail| trail.calls());
        let result = walk(self);
        self.trail.iter_mut().zip(first).for_each(|(trail, first)| trail.note_span(at, first));
        result
    }

    /// The source, with the options that it is compiled under.
    pub fn unit(&self) -> &Unit {
        self.sema.unit
    }

    pub fn launch(&mut self) -> &mut Launch {
        &mut self.sema.unit.launch
    }

    /// Whether the call is evaluated, and not just checked.
    pub fn runs(&self) -> bool {
        self.mode != Mode::Dry
    }

    /// Whether the call is part of the kernel's code, and not of a constant.
    pub fn emits(&self) -> bool {
        self.mode == Mode::Emit
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        self.sema.text(symbol)
    }

    /// Whether any input is a buffer in UB, which the caller places.
    pub fn has_ub_inputs(&self) -> bool {
        self.door.has_ub_inputs
    }

    /// A type as an error shows it.
    pub fn show(&self, ty: Ty) -> String {
        self.sema.show(ty)
    }

    /// How a type is stored, if it is a number.
    pub fn number(&self, ty: Ty) -> Option<Element> {
        self.sema.types.number(ty)
    }

    /// The first name that an enum has for a value.
    pub fn enumerator_name(&self, ty: Ty, value: i64) -> Option<&str> {
        self.sema.enumerator_name(ty, value)
    }

    /// The template arguments of an instance of the built-in class of this name.
    pub fn instance_of(&self, ty: Ty, name: &str) -> Option<SmallVec<[Argument; 2]>> {
        let class = &self.sema.types.classes[self.sema.types.class(ty)?];
        let decl = &self.sema.unit[class.decl];
        let arguments = self.sema.types[class.arguments].iter().filter_map(|&entity| self.argument(entity));
        (decl.is_built_in && self.text(decl.name) == name).then(|| arguments.collect())
    }

    /// The value of a scalar, a pointer into UB or GM, a vector or a mask.
    pub fn read(&mut self, operand: Operand) -> Result<Val> {
        let value = match operand.pointer() {
            _ if !operand.is_object => operand.value,
            Pointer::Unknown if self.mode == Mode::Dry => return Ok(Val::Known(0)),
            pointer => self.load(Place::new(pointer, operand.ty))?,
        };
        self.bits_of(value, self.sema.types.leaf(operand.ty).unwrap_or(Type::Scalar))
    }

    pub fn write(&mut self, object: Operand, value: Val) -> Result<()> {
        if self.mode == Mode::Dry {
            Ok(())
        } else {
            self.store(Place::new(object.pointer(), object.ty), Value::Scalar(value))
        }
    }

    /// The value of something that must be a constant.
    pub fn known(&mut self, operand: Operand) -> Result<i64> {
        if let Val::Known(constant) = self.read(operand)? { Ok(constant) } else { Err(self.not_constant()) }
    }

    /// An operand's value, converted implicitly.
    pub fn convert(&mut self, operand: Operand, to: Element) -> Result<Val> {
        if let Some(from) = self.sema.types.arithmetic(operand.ty) {
            return self.read(operand).and_then(|value| self.convert_number(value, from, to));
        }
        let converted = self.analysed(|sema| {
            let from = sema.constant_expr(operand.ty, operand.value);
            sema.initialize(Ty::number(to), Init::Copy(from))
        })?;
        self.scalar(converted)
    }

    /// How an operand is stored once it is promoted, as for C's `...`.
    pub fn promoted(&mut self, operand: Operand) -> Result<Option<Element>> {
        let ty = self.analysed(|sema| Ok(sema.scalar_target(operand.ty)?.unwrap_or(operand.ty)))?;
        Ok(self.sema.types.arithmetic(self.sema.promoted_type(ty)))
    }

    pub fn is_pointer(&self, operand: Operand) -> bool {
        self.sema.types.pointee(operand.ty).is_some()
    }

    /// What a pointer to an object points at.
    pub fn pointee(&self, pointer: Operand) -> Option<Operand> {
        let ty = self.sema.types.pointee(pointer.ty).filter(|to| to.space() == 0 && !pointer.is_object)?;
        Some(Operand { ty, is_object: true, ..pointer })
    }

    /// The text of a string literal that a pointer leads into.
    pub fn string(&mut self, pointer: Operand) -> Option<Vec<u8>> {
        let character = self.sema.types.pointee(pointer.ty).filter(|to| to.is_like(Ty::CHAR))?;
        let first = match character.space() {
            Ty::GM => self.sema.text_in_gm(pointer.constant()?)?,
            _ => self.pointee(pointer)?.pointer(),
        };
        let Pointer::Object { object, offset, .. } = first else { return None };
        self.sema.objects.get(object).filter(|data| data.is_frozen)?;
        let bytes = self.sema.objects.constants(object).skip_while(|(leaf, _)| (leaf.bit as i64) < 8 * offset);
        let bytes = bytes
            .map_while(|(_, value)| if let Value::Scalar(Val::Known(byte)) = value { Some(byte as u8) } else { None });
        Some(bytes.take_while(|&byte| byte != 0).collect())
    }

    /// The bases and fields of an object.
    pub fn fields(&mut self, object: Operand) -> Result<Vec<Operand>> {
        let count = self.analysed(|sema| sema.members(object.ty))?.len();
        (0..count).map(|index| self.member(object.pointer(), object.ty, index).map(Operand::object)).collect()
    }

    /// The value of each field of a constant struct.
    pub fn constant_fields(&mut self, object: Operand) -> Result<Vec<Operand>> {
        let fields = self.fields(object)?.into_iter();
        fields
            .map(|field| {
                Ok(Operand { value: Value::Scalar(Val::Known(self.known(field)?)), is_object: false, ..field })
            })
            .collect()
    }

    /// The vector registers that an object is made of.
    pub fn vectors(&mut self, object: Operand) -> Result<SmallVec<[Operand; 2]>> {
        let leaves = self.leaves(object.ty)?;
        let vector = |this: &mut Self, bit| {
            Ok(Operand::object(Place::new(this.member_address(object.pointer(), bit / 8, None, false)?, Ty::VECTOR)))
        };
        leaves.iter().filter(|leaf| leaf.content == Content::Vector).map(|leaf| vector(self, leaf.bit)).collect()
    }

    /// A new variable for a vector, which lives until the full expression ends.
    pub fn vector_variable(&mut self) -> Result<Operand> {
        let pointer = self.make(Site { at: self.site, ty: Ty::VECTOR }, false, |_, _| Ok(()))?;
        Ok(Operand::object(Place::new(pointer, Ty::VECTOR)))
    }

    /// A scalar that belongs to no function, and that holds `initial`, or is unset, when the kernel starts.
    pub fn state(&mut self, name: &str, initial: Option<i64>) -> Result<Operand> {
        let name = self.sema.unit.sources.symbols.intern(name);
        self.state_of(name, initial)
    }

    /// The scalar that holds the address of the kernel's workspace, or 0 if it takes none.
    pub fn workspace(&mut self) -> Result<Operand> {
        self.state("the workspace", Some(0))
    }

    pub(super) fn state_of(&mut self, name: Symbol, initial: Option<i64>) -> Result<Operand> {
        match (self.door.state.get(&name), self.mode) {
            (Some(&state), _) => return Ok(state),
            (None, Mode::Emit) => {}
            (None, _) => return Ok(Operand::object(Place::new(Pointer::Unknown, Ty::LONG))),
        }
        let pointer = match self.callees.open {
            Some(_) => self.capture_pointer(Input::State(name, initial))?,
            None => self.new_state(initial)?,
        };
        Ok(*self.door.state.entry(name).or_insert(Operand::object(Place::new(pointer, Ty::LONG))))
    }

    fn new_state(&mut self, initial: Option<i64>) -> Result<Pointer> {
        let object = self.sema.objects.add(Site { at: Pos::MAX, ty: Ty::LONG }, 8, 0);
        let (initial, leaf) = (
            match initial {
                Some(bits) => self.builder.scalar(bits),
                None => self.builder.unset(Type::Scalar),
            },
            self.leaf(Ty::LONG)?,
        );
        self.sema.objects.hold_in(object, leaf, self.builder.function_variable(initial));
        Ok(Pointer::to(object, 8))
    }

    /// Adds an op that names these registers, and gives its results.
    pub fn access(&mut self, op: Op, operands: &[Val], named: [Option<Operand>; 2]) -> Result<SmallVec<[Val; 2]>> {
        let registers = named.map(|register| {
            // A cast changes the bounds, and not the register.
            let key = match register?.value {
                Value::Pointer(Pointer::Object { object, offset, .. }) => {
                    Value::Pointer(Pointer::Object { object, offset, bounds: Bounds { start: 0, end: 0 } })
                }
                other => other,
            };
            let next = Register::from_u32(self.door.registers.len() as u32);
            Some(*self.door.registers.entry(key).or_insert(next))
        });
        self.inst(op, operands, registers)
    }
}
