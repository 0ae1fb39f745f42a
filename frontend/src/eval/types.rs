//! C++ types, interned.

use std::ops::Index;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use vfjit_ir::{Attribute, Element, Type};

use super::classes::{Class, Enum};
use super::{Entity, Evaluator, Expr, Form, Val};

/// A type with its qualifiers. An address space is a qualifier, so `T*` can match `__ubuf__ float*`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    index: u32,
    pub qualifiers: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Void,
    Null,
    Auto,
    /// The type of a braced list, of a set of overloads, and of a string.
    Untyped,
    Vector,
    Mask,
    /// `AddrReg`.
    Offset,
    Number(Element),
    Enum(usize),
    Class(usize),
    Pointer(Ty),
    Reference {
        to: Ty,
        is_rvalue: bool,
    },
    Array(Ty, Length),
    /// A template parameter that is being deduced.
    Hole(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Of(usize),
    Unstated,
    Hole(u32),
}

const FIRST_SHAPES: [Shape; 7] =
    [Shape::Void, Shape::Null, Shape::Auto, Shape::Untyped, Shape::Vector, Shape::Mask, Shape::Offset];

impl Ty {
    pub const VOID: Ty = Ty::at(0);
    pub const NULL: Ty = Ty::at(1);
    pub const AUTO: Ty = Ty::at(2);
    pub const UNTYPED: Ty = Ty::at(3);
    pub const VECTOR: Ty = Ty::at(4);
    pub const MASK: Ty = Ty::at(5);
    pub const OFFSET: Ty = Ty::at(6);
    pub const BOOL: Ty = Ty::number(Element::Bool);
    pub const INT: Ty = Ty::number(Element::S32);
    pub const LONG: Ty = Ty::number(Element::S64);
    pub const SIZE: Ty = Ty::number(Element::U64);

    pub const CONST: u8 = 1;
    pub const UB: u8 = 2;
    pub const GM: u8 = 4;
    pub const SPACES: u8 = Ty::UB | Ty::GM;

    const fn at(index: usize) -> Ty {
        Ty { index: index as u32, qualifiers: 0 }
    }

    pub const fn number(element: Element) -> Ty {
        Ty::at(FIRST_SHAPES.len() + element as usize)
    }

    pub fn with(self, qualifiers: u8) -> Ty {
        Ty { qualifiers: self.qualifiers | qualifiers, ..self }
    }

    pub fn without(self, qualifiers: u8) -> Ty {
        Ty { qualifiers: self.qualifiers & !qualifiers, ..self }
    }

    pub fn unqualified(self) -> Ty {
        self.without(u8::MAX)
    }

    pub fn is_const(self) -> bool {
        self.qualifiers & Ty::CONST != 0
    }

    pub fn space(self) -> u8 {
        self.qualifiers & Ty::SPACES
    }

    /// Whether they differ at most in their qualifiers.
    pub fn is_like(self, other: Ty) -> bool {
        self.index == other.index
    }
}

pub struct Types {
    /// Each shape, and whether it has a hole in it.
    shapes: Vec<(Shape, bool)>,
    interned: FxHashMap<Shape, Ty>,
    pub classes: Vec<Class>,
    pub enums: Vec<Enum>,
}

impl Default for Types {
    fn default() -> Types {
        let shapes = FIRST_SHAPES.into_iter().chain(Element::ALL.iter().copied().map(Shape::Number));
        let shapes = shapes.map(|shape| (shape, false)).collect();
        Types { shapes, interned: FxHashMap::default(), classes: Vec::new(), enums: Vec::new() }
    }
}

impl Index<Ty> for Types {
    type Output = Shape;

    fn index(&self, ty: Ty) -> &Shape {
        &self.shapes[ty.index as usize].0
    }
}

impl Types {
    /// The type of a shape that no constant of [`Ty`] names.
    pub fn intern(&mut self, shape: Shape) -> Ty {
        let has_hole = match shape {
            Shape::Hole(_) | Shape::Array(_, Length::Hole(_)) => true,
            Shape::Pointer(to) | Shape::Reference { to, .. } | Shape::Array(to, _) => self.has_hole(to),
            Shape::Class(class) => self.classes[class].arguments.iter().any(|&argument| self.is_dependent(argument)),
            _ => false,
        };
        *self.interned.entry(shape).or_insert_with(|| {
            self.shapes.push((shape, has_hole));
            Ty::at(self.shapes.len() - 1)
        })
    }

    pub fn has_hole(&self, ty: Ty) -> bool {
        self.shapes[ty.index as usize].1
    }

    /// Whether a template argument has a hole in it.
    pub fn is_dependent(&self, argument: Entity) -> bool {
        match argument {
            Entity::Type(ty) => self.has_hole(ty),
            Entity::Value(Expr { form, .. }) => matches!(form, Form::Hole(_)),
            _ => false,
        }
    }

    pub fn pointer(&mut self, to: Ty) -> Ty {
        self.intern(Shape::Pointer(to))
    }

    /// A reference to a reference collapses.
    pub fn reference(&mut self, to: Ty, is_rvalue: bool) -> Ty {
        self.intern(match self[to] {
            Shape::Reference { to, is_rvalue: inner } => Shape::Reference { to, is_rvalue: is_rvalue && inner },
            _ => Shape::Reference { to, is_rvalue },
        })
    }

    pub fn referent(&self, ty: Ty) -> Option<Ty> {
        if let Shape::Reference { to, .. } = self[ty] { Some(to) } else { None }
    }

    pub fn pointee(&self, ty: Ty) -> Option<Ty> {
        if let Shape::Pointer(to) = self[ty] { Some(to) } else { None }
    }

    pub fn class(&self, ty: Ty) -> Option<usize> {
        if let Shape::Class(class) = self[ty] { Some(class) } else { None }
    }

    /// The type of a copy: no qualifiers, and a pointer for an array.
    pub fn decay(&mut self, ty: Ty) -> Ty {
        match self[ty] {
            Shape::Array(element, _) => self.pointer(element.with(ty.qualifiers)),
            _ => ty.unqualified(),
        }
    }

    /// How a number or an enum is stored.
    pub fn element(&self, ty: Ty) -> Option<Element> {
        match self[ty] {
            Shape::Number(element) => Some(element),
            Shape::Enum(index) => Some(self.enums[index].element),
            _ => None,
        }
    }

    /// Like [`element`](Types::element), but only for what converts to a number without a cast.
    pub fn arithmetic(&self, ty: Ty) -> Option<Element> {
        self.element(ty).filter(|_| !matches!(self[ty], Shape::Enum(index) if self.enums[index].is_scoped))
    }

    /// The IR type that holds it, unless it has parts or no values.
    pub fn leaf(&self, ty: Ty) -> Option<Type> {
        match self[ty] {
            Shape::Vector => Some(Type::Vector),
            Shape::Mask => Some(Type::Mask),
            Shape::Null | Shape::Offset | Shape::Number(_) | Shape::Enum(_) | Shape::Pointer(_) => Some(Type::Scalar),
            _ => None,
        }
    }

    /// Whether it points at an object that the front end has dissolved, and not into UB or GM.
    pub fn is_local_pointer(&self, ty: Ty) -> bool {
        self.pointee(ty).is_some_and(|to| to.space() == 0)
    }
}

impl Evaluator<'_> {
    pub fn shape(&self, ty: Ty) -> Shape {
        self.types[ty]
    }

    /// The template arguments of an instance of the built-in class template of this name.
    pub fn instance_of(&self, ty: Ty, name: &str) -> Option<Rc<[Entity]>> {
        let class = &self.types.classes[self.types.class(ty)?];
        let decl = &self.unit[class.decl];
        (decl.is_built_in && self.text(decl.name) == name).then(|| class.arguments.clone())
    }

    /// The first name that an enum has for a value.
    pub fn enumerator_name(&self, ty: Ty, value: i64) -> Option<&str> {
        let Shape::Enum(index) = self.types[ty] else { return None };
        self.types.enums[index].enumerators.iter().find(|named| named.1 == value).map(|named| self.text(named.0))
    }

    /// A type as an error shows it.
    pub fn show(&self, ty: Ty) -> String {
        self.show_to_depth(Entity::Type(ty), 4)
    }

    /// `<a, b>`, or nothing for no arguments.
    pub(super) fn show_arguments(&self, arguments: &[Entity], depth: usize) -> String {
        if arguments.is_empty() { String::new() } else { format!("<{}>", self.show_list(arguments, depth)) }
    }

    fn show_list(&self, entities: &[Entity], depth: usize) -> String {
        entities.iter().take(12).map(|&entity| self.show_to_depth(entity, depth)).collect::<Vec<_>>().join(", ")
    }

    fn show_to_depth(&self, entity: Entity, depth: usize) -> String {
        let ty = match entity {
            Entity::Type(ty) if depth > 0 => ty,
            Entity::Pack(pack) => return self.show_list(&self.templates.pack(pack), depth),
            Entity::Value(Expr { ty, form: Form::Value(Val::Known(value)) }) => {
                return match self.enumerator_name(ty, value) {
                    Some(name) => name.to_owned(),
                    None if ty.is_like(Ty::BOOL) => (value != 0).to_string(),
                    None => value.to_string(),
                };
            }
            _ => return "...".to_owned(),
        };
        let inner = |ty| self.show_to_depth(Entity::Type(ty), depth - 1);
        let name = match self.types[ty] {
            Shape::Void => "void".to_owned(),
            Shape::Null => "nullptr_t".to_owned(),
            Shape::Auto | Shape::Hole(_) => "auto".to_owned(),
            Shape::Untyped => "{...}".to_owned(),
            Shape::Vector => "RegType".to_owned(),
            Shape::Mask => "MaskReg".to_owned(),
            Shape::Offset => "AddrReg".to_owned(),
            Shape::Number(element) => element.c_name().to_owned(),
            Shape::Enum(index) => self.text(self.unit[self.types.enums[index].decl].name).to_owned(),
            Shape::Class(index) => {
                let class = &self.types.classes[index];
                let is_trait =
                    |argument: &&Entity| matches!(argument, Entity::Value(value) if value.object().is_some());
                let shown = class.arguments.len() - class.arguments.iter().rev().take_while(is_trait).count();
                self.text(self.unit[class.decl].name).to_owned()
                    + &self.show_arguments(&class.arguments[..shown], depth - 1)
            }
            Shape::Pointer(to) => return inner(to) + if ty.is_const() { "* const" } else { "*" },
            Shape::Reference { to, is_rvalue } => return inner(to) + if is_rvalue { "&&" } else { "&" },
            Shape::Array(element, Length::Of(length)) => format!("{}[{length}]", inner(element)),
            Shape::Array(element, _) => inner(element) + "[]",
        };
        let qualifiers = [(Ty::CONST, "const "), (Ty::UB, "__ubuf__ "), (Ty::GM, "__gm__ ")];
        qualifiers.iter().filter(|(bit, _)| ty.qualifiers & bit != 0).map(|(_, text)| *text).collect::<String>() + &name
    }
}
