//! Enumerations.

use vfjit_ir::Element;

use super::scopes::EnvKind;
use super::{Candidate, Env, Sema};
use crate::cxx::failure::Result;
use crate::cxx::types::{Entity, Shape, Ty};
use crate::cxx::value::{Val, Value};
use crate::lex::{Kind, Symbol};
use crate::unit::{DeclId, DeclKind};

pub struct Enum {
    pub decl: DeclId,
    /// Holds its enumerators.
    pub env: Env,
    /// How a value is held. With no fixed type, as the type that it is promoted to.
    pub element: Element,
    pub underlying: Ty,
    pub is_fixed: bool,
    pub is_scoped: bool,
    pub enumerators: Vec<(Symbol, i64)>,
}

/// The first of these types that holds all of some numbers.
fn first_to_hold(elements: &[Element], numbers: &[i128]) -> Option<Element> {
    elements.iter().copied().find(|element| numbers.iter().all(|number| element.integer_range().contains(number)))
}

const PROMOTED: [Element; 4] = [Element::S32, Element::U32, Element::S64, Element::U64];

fn constant(ty: Ty, number: i64) -> Entity {
    Entity::Constant(ty, Value::Scalar(Val::Known(number)))
}

impl Sema<'_> {
    /// Makes the enum that a declaration defines. The cursor is in its environment.
    pub(super) fn enumeration(&mut self, decl: DeclId) -> Result<Ty> {
        let DeclKind::Enum { underlying, body, is_scoped } = self.unit[decl].kind else {
            unreachable!("it is an enum")
        };
        let (outer, start) = (self.cursor.env, self.unit[decl].start);
        self.require_certain(start..self.tokens().after(body.unwrap_or(start)))?;
        let is_enum = |&other: &DeclId| matches!(self.unit[other].kind, DeclKind::Enum { .. });
        if body.is_none() && self.unit.redeclarations(self.unit[decl].name).iter().any(is_enum) {
            return Err(self.unsupported("an enum that is defined outside its scope"));
        }
        if self.tag_attributes(&self.unit[decl], body).chain(self.forward_attributes(decl, start)).next().is_some() {
            return Err(self.unsupported("an enum that is packed or aligned"));
        }
        let stated = underlying.map(|start| self.visit(start, outer, Self::type_id)).transpose()?;
        let fixed = stated.or(is_scoped.then_some(Ty::INT)).map(Ty::unqualified);
        if fixed.is_some_and(|ty| !self.types.is_integral(ty)) {
            return Err(self.invalid("an enum must be stored as an integer"));
        }
        let env = self.envs.add(EnvKind::Block(outer));
        let (index, mut named) = (self.types.enums.len(), Vec::new());
        let (underlying, is_fixed) = (fixed.unwrap_or(Ty::INT), fixed.is_some());
        let element = self.types.element(underlying).expect("it is an integer");
        self.types.enums.push(Enum { decl, env, element, underlying, is_fixed, is_scoped, enumerators: Vec::new() });
        let ty = self.types.intern(Shape::Enum(index));
        // So that `E::A` names an earlier enumerator.
        self.entities.insert(Candidate { decl, env: outer }, Entity::Type(ty));
        self.bind(env, self.unit[decl].name, Entity::Type(ty));
        if let Some(brace) = body {
            (self.cursor.pos, self.cursor.env) = (brace + 1, env);
            named =
                self.enumerators(fixed).inspect_err(|_| _ = self.entities.remove(&Candidate { decl, env: outer }))?;
        }
        let numbers: Vec<i128> = named.iter().map(|named| named.1).collect();
        if !is_fixed {
            let promoted = first_to_hold(&PROMOTED, &numbers);
            let promoted = promoted.ok_or_else(|| self.invalid("no integer type holds all of these enumerators"))?;
            let underlying = first_to_hold(&[Element::U32, Element::U64], &numbers).unwrap_or(promoted);
            (self.types.enums[index].element, self.types.enums[index].underlying) = (promoted, Ty::number(underlying));
        }
        for (name, number) in named {
            self.bind(env, name, constant(ty, number as i64));
            self.types.enums[index].enumerators.push((name, number as i64));
        }
        Ok(ty)
    }

    /// Parses the enumerators. Until the closing brace, each has the type of its value, which may be another enum.
    fn enumerators(&mut self, fixed: Option<Ty>) -> Result<Vec<(Symbol, i128)>> {
        let (mut named, mut ty, mut number) = (Vec::new(), Ty::INT, 0);
        while self.kind() == Kind::Name {
            let name = self.token().symbol;
            self.bump();
            if self.eat(Kind::Assign) {
                let given = self.conditional()?;
                let given = self.scalar_operand(given)?;
                let bits = self.integer_constant(given)?;
                ty = given.ty;
                number = if self.types.element(ty) == Some(Element::U64) { (bits as u64).into() } else { bits.into() };
            }
            ty = fixed.unwrap_or(ty);
            if first_to_hold(self.types.element(ty).as_slice(), &[number]).is_none() {
                let wider = first_to_hold(&PROMOTED, &[number]).filter(|_| fixed.is_none());
                ty = Ty::number(wider.ok_or_else(|| self.invalid("this enumerator does not fit its type"))?);
            }
            self.bind(self.cursor.env, name, constant(ty, number as i64));
            named.push((name, number));
            number += 1;
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect(Kind::CloseBrace).map(|()| named)
    }

    /// The enumerator of this name.
    pub(super) fn enumerator(&self, index: usize, name: Symbol) -> Option<Entity> {
        self.envs.bound(self.types.enums[index].env, name, 0).filter(|found| matches!(found, Entity::Constant(..)))
    }

    /// The names that a type declares in the scope around it, if it is an enum.
    pub(super) fn unscoped_enumerators(&self, ty: Ty) -> Vec<(Symbol, Entity)> {
        match self.types[ty] {
            Shape::Enum(index) if !self.types.enums[index].is_scoped => {
                self.types.enums[index].enumerators.iter().map(|&(name, number)| (name, constant(ty, number))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The first name that an enum has for a value.
    pub fn enumerator_name(&self, ty: Ty, value: i64) -> Option<&str> {
        let Shape::Enum(index) = self.types[ty] else { return None };
        self.types.enums[index].enumerators.iter().find(|named| named.1 == value).map(|named| self.text(named.0))
    }
}
