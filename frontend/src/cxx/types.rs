//! C++ types and template arguments, interned so that equal ones compare equal.

use std::ops::Index;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use vfjit_ir::{Attribute, Element, Type};

use super::sema::{Class, Enum, Env};
use super::tree::Expr;
use super::value::Value;
use crate::unit::{DeclId, Pos, Scope};

/// A type with its qualifiers. An address space is a qualifier, so `T*` can match `__ubuf__ float*`. An array carries
/// the qualifiers of its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    index: u32,
    pub qualifiers: u8,
}

/// A template parameter that is being deduced, by the token that starts its declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hole {
    pub at: u32,
    pub is_pack: bool,
}

/// An interned list of entities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct List(u32);

impl List {
    pub const EMPTY: List = List(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Void,
    Null,
    Auto,
    DecltypeAuto,
    /// The type of a braced list, and of a set of overloads.
    Untyped,
    Vector,
    Mask,
    /// An opaque offset.
    Offset,
    Number(Element),
    /// An integer type that is stored like another, and is not the same: an index into [`TWINS`].
    Twin(usize),
    Enum(usize),
    Class(usize),
    Pointer(Ty),
    Reference {
        to: Ty,
        is_rvalue: bool,
    },
    Array(Ty, Length),
    Function {
        returns: Ty,
        params: List,
        is_variadic: bool,
    },
    /// The type of `&Class::member`, which can only be asked about.
    MemberPointer(Ty, Ty),
    Hole(Hole),
    /// A template that is a hole, with arguments.
    Applied(Hole, List),
    /// A type that needs the value of a hole, such as `typename T::type`: a non-deduced context.
    Opaque(Pos),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Of(usize),
    Unstated,
    Hole(Hole),
    Opaque,
}

/// What a name stands for. A template argument is one too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entity {
    Type(Ty),
    /// An enumerator, or a template argument once it has its parameter's type.
    Constant(Ty, Value),
    /// A template argument as it is written.
    Value(Expr),
    /// An index into the table of variables.
    Variable(usize),
    /// An index into the table of overload sets.
    Functions(usize),
    Namespace(Scope),
    /// A class, alias or variable template.
    Template(DeclId, Env),
    /// A data member of a class, by its index among the bases and fields.
    Field(Ty, usize),
    Pack(List),
    /// A value or a template that is being deduced.
    Hole(Hole),
    /// A template argument that needs the value of a hole.
    Opaque(Pos),
    /// `pattern...`, where the one entity of the list has a pack that is being deduced.
    Expansion(List),
}

const FIRST_SHAPES: [Shape; 8] = {
    use Shape::*;
    [Void, Null, Auto, DecltypeAuto, Untyped, Vector, Mask, Offset]
};

/// As on the device, `char` is signed, and `long` is `int64_t`.
pub const TWINS: [(&str, Element); 6] = [
    ("char", Element::S8),
    ("long long", Element::S64),
    ("unsigned long long", Element::U64),
    ("wchar_t", Element::S32),
    ("char16_t", Element::U16),
    ("char32_t", Element::U32),
];

impl Ty {
    pub const VOID: Ty = Ty::at(0);
    pub const NULL: Ty = Ty::at(1);
    pub const AUTO: Ty = Ty::at(2);
    pub const DECLTYPE_AUTO: Ty = Ty::at(3);
    pub const UNTYPED: Ty = Ty::at(4);
    pub const VECTOR: Ty = Ty::at(5);
    pub const MASK: Ty = Ty::at(6);
    pub const OFFSET: Ty = Ty::at(7);
    pub const BOOL: Ty = Ty::number(Element::Bool);
    pub const INT: Ty = Ty::number(Element::S32);
    pub const UNSIGNED: Ty = Ty::number(Element::U32);
    pub const LONG: Ty = Ty::number(Element::S64);
    pub const SIZE: Ty = Ty::number(Element::U64);
    pub const CHAR: Ty = Ty::twin(0);
    pub const LONG_LONG: Ty = Ty::twin(1);
    pub const UNSIGNED_LONG_LONG: Ty = Ty::twin(2);
    pub const WCHAR: Ty = Ty::twin(3);
    pub const CHAR16: Ty = Ty::twin(4);
    pub const CHAR32: Ty = Ty::twin(5);

    pub const CONST: u8 = 1;
    pub const VOLATILE: u8 = 2;
    pub const UB: u8 = 4;
    pub const GM: u8 = 8;
    pub const CV: u8 = Ty::CONST | Ty::VOLATILE;
    pub const SPACES: u8 = Ty::UB | Ty::GM;

    const fn at(index: usize) -> Ty {
        Ty { index: index as u32, qualifiers: 0 }
    }

    pub const fn number(element: Element) -> Ty {
        Ty::at(FIRST_SHAPES.len() + element as usize)
    }

    const fn twin(index: usize) -> Ty {
        Ty::at(FIRST_SHAPES.len() + Element::ALL.len() + index)
    }

    pub const fn with(self, qualifiers: u8) -> Ty {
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

    pub fn cv(self) -> u8 {
        self.qualifiers & Ty::CV
    }

    /// Whether it has each of `const` and `volatile` that the other has.
    pub fn covers(self, other: Ty) -> bool {
        other.cv() & !self.cv() == 0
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
    /// Each shape, and whether it depends on a hole.
    shapes: Vec<(Shape, bool)>,
    interned: FxHashMap<Shape, Ty>,
    lists: Vec<(Rc<[Entity]>, bool)>,
    interned_lists: FxHashMap<Rc<[Entity]>, List>,
    pub classes: Vec<Class>,
    pub enums: Vec<Enum>,
}

impl Default for Types {
    fn default() -> Types {
        let numbers = Element::ALL.iter().copied().map(Shape::Number).chain((0..TWINS.len()).map(Shape::Twin));
        Types {
            shapes: FIRST_SHAPES.into_iter().chain(numbers).map(|shape| (shape, false)).collect(),
            interned: FxHashMap::default(),
            lists: vec![(Rc::default(), false)],
            interned_lists: FxHashMap::default(),
            classes: Vec::new(),
            enums: Vec::new(),
        }
    }
}

impl Index<Ty> for Types {
    type Output = Shape;

    fn index(&self, ty: Ty) -> &Shape {
        &self.shapes[ty.index as usize].0
    }
}

impl Index<List> for Types {
    type Output = Rc<[Entity]>;

    fn index(&self, list: List) -> &Rc<[Entity]> {
        &self.lists[list.0 as usize].0
    }
}

impl Types {
    /// The type of a shape that no constant of [`Ty`] names.
    pub fn intern(&mut self, shape: Shape) -> Ty {
        let has_hole = match shape {
            Shape::Hole(_) | Shape::Applied(..) | Shape::Opaque(_) => true,
            Shape::Array(_, Length::Hole(_) | Length::Opaque) => true,
            Shape::Pointer(to) | Shape::Reference { to, .. } | Shape::Array(to, _) => self.has_hole(to),
            Shape::Function { returns, params, .. } => self.has_hole(returns) || self.lists[params.0 as usize].1,
            Shape::Class(class) => self.lists[self.classes[class].arguments.0 as usize].1,
            _ => false,
        };
        *self.interned.entry(shape).or_insert_with(|| {
            self.shapes.push((shape, has_hole));
            Ty::at(self.shapes.len() - 1)
        })
    }

    pub fn list(&mut self, entities: &[Entity]) -> List {
        if entities.is_empty() {
            return List::EMPTY;
        }
        self.interned_lists.get(entities).copied().unwrap_or_else(|| {
            let (list, shared) = (List(self.lists.len() as u32), Rc::<[Entity]>::from(entities));
            self.lists.push((shared.clone(), entities.iter().any(|&entity| self.is_dependent(entity))));
            self.interned_lists.insert(shared, list);
            list
        })
    }

    pub fn has_hole(&self, ty: Ty) -> bool {
        self.shapes[ty.index as usize].1
    }

    /// Whether a template argument depends on a hole.
    pub fn is_dependent(&self, argument: Entity) -> bool {
        match argument {
            Entity::Type(ty) => self.has_hole(ty),
            Entity::Pack(list) => self.lists[list.0 as usize].1,
            Entity::Hole(_) | Entity::Opaque(_) | Entity::Expansion(_) => true,
            _ => false,
        }
    }

    /// Qualifiers do nothing to a reference or a function.
    pub fn qualified(&self, ty: Ty, qualifiers: u8) -> Ty {
        if matches!(self[ty], Shape::Reference { .. } | Shape::Function { .. }) { ty } else { ty.with(qualifiers) }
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

    pub fn array(&mut self, element: Ty, length: Length) -> Ty {
        self.intern(Shape::Array(element.unqualified(), length)).with(element.qualifiers)
    }

    pub fn referent(&self, ty: Ty) -> Option<Ty> {
        if let Shape::Reference { to, .. } = self[ty] { Some(to) } else { None }
    }

    pub fn without_reference(&self, ty: Ty) -> Ty {
        self.referent(ty).unwrap_or(ty)
    }

    pub fn pointee(&self, ty: Ty) -> Option<Ty> {
        if let Shape::Pointer(to) = self[ty] { Some(to) } else { None }
    }

    /// The type of an array's elements.
    pub fn item(&self, ty: Ty) -> Option<Ty> {
        if let Shape::Array(element, _) = self[ty] { Some(element.with(ty.qualifiers)) } else { None }
    }

    /// The type of the elements of an array of any rank, or else the type itself.
    pub fn innermost(&self, mut ty: Ty) -> Ty {
        while let Some(element) = self.item(ty) {
            ty = element;
        }
        ty
    }

    pub fn class(&self, ty: Ty) -> Option<usize> {
        if let Shape::Class(class) = self[ty] { Some(class) } else { None }
    }

    pub fn is_class(&self, ty: Ty) -> bool {
        self.class(ty).is_some()
    }

    pub fn is_function(&self, ty: Ty) -> bool {
        matches!(self[ty], Shape::Function { .. })
    }

    /// The type of a copy: no qualifiers, and a pointer for an array or a function.
    pub fn decay(&mut self, ty: Ty) -> Ty {
        match self.item(ty) {
            Some(element) => self.pointer(element),
            None if self.is_function(ty) => self.pointer(ty),
            None => ty.unqualified(),
        }
    }

    /// How a number is stored.
    pub fn number(&self, ty: Ty) -> Option<Element> {
        match self[ty] {
            Shape::Number(element) => Some(element),
            Shape::Twin(index) => Some(TWINS[index].1),
            _ => None,
        }
    }

    /// How a number or an enum is stored.
    pub fn element(&self, ty: Ty) -> Option<Element> {
        if let Shape::Enum(index) = self[ty] { Some(self.enums[index].element) } else { self.number(ty) }
    }

    /// Like [`element`](Types::element), but only for what converts to a number without a cast.
    pub fn arithmetic(&self, ty: Ty) -> Option<Element> {
        self.element(ty).filter(|_| !matches!(self[ty], Shape::Enum(index) if self.enums[index].is_scoped))
    }

    /// Whether it is an integer, `bool` or an enum that converts to one.
    pub fn is_integral(&self, ty: Ty) -> bool {
        self.arithmetic(ty).is_some_and(|element| element.is_integer() || element == Element::Bool)
    }

    /// The type of each part, if this type is complex.
    pub fn complex_part(&self, ty: Ty) -> Option<Element> {
        self.number(ty).and_then(complex_part)
    }

    /// The IR type that holds it, unless it has parts or no values.
    pub fn leaf(&self, ty: Ty) -> Option<Type> {
        use Shape::*;
        match self[ty] {
            Vector => Some(Type::Vector),
            Mask => Some(Type::Mask),
            Null | Offset | Number(_) | Twin(_) | Enum(_) | Pointer(_) | MemberPointer(..) => Some(Type::Scalar),
            _ => None,
        }
    }

    /// Whether it is a reference, or a pointer whose type names no address space.
    pub fn holds_pointer(&self, ty: Ty) -> bool {
        self.referent(ty).is_some() || self.pointee(ty).is_some_and(|to| to.space() == 0)
    }
}

/// The type of each part, if the element is complex. The real part's bits lie below the imaginary part's.
pub fn complex_part(element: Element) -> Option<Element> {
    match element {
        Element::C32 => Some(Element::F16),
        Element::C64 => Some(Element::F32),
        _ => None,
    }
}
