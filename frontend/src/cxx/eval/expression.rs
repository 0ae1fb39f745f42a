//! Evaluates expressions.

use vfjit_ir::{IntOp, Type};

use super::Machine;
use super::access::Place;
use crate::cxx::failure::Result;
use crate::cxx::tree::{Expr, Node};
use crate::cxx::types::{Length, Shape, Ty};
use crate::cxx::value::{Pointer, Val, Value};
use crate::lex::Kind;

impl Machine<'_, '_> {
    /// Gives an object its first value, or binds a member that is a reference.
    pub(super) fn initialize(&mut self, place: Place, value: Expr) -> Result<()> {
        if matches!(self.sema.types[place.ty], Shape::Class(_) | Shape::Array(..)) {
            return self.evaluate(value, Some(place.pointer)).map(drop);
        }
        match self.evaluate(value, None)? {
            Value::Void => Ok(()),
            value => self.store(place, value),
        }
    }

    /// Evaluates an expression for its effects.
    pub(super) fn discard(&mut self, expr: Expr) -> Result<()> {
        match self.sema.types[expr.ty] {
            _ if expr.is_glvalue() => self.place(expr).map(drop),
            Shape::Class(_) | Shape::Array(..) => self.materialize(expr, false).map(drop),
            _ => self.evaluate(expr, None).map(drop),
        }
    }

    /// The value of a number, a vector, a mask, or a pointer into UB or GM.
    pub(super) fn scalar(&mut self, expr: Expr) -> Result<Val> {
        let value = self.evaluate(expr, None)?;
        self.bits_of(value, self.sema.types.leaf(expr.ty).unwrap_or(Type::Scalar))
    }

    /// What a prvalue of a pointer type points at.
    pub(super) fn pointer(&mut self, expr: Expr) -> Result<Pointer> {
        let value = self.evaluate(expr, None)?;
        self.pointer_of(value, expr.ty)
    }

    /// The address of a glvalue.
    pub(super) fn address(&mut self, expr: Expr) -> Result<Pointer> {
        let value = self.evaluate(expr, None)?;
        self.pointer_of(value, Ty::VOID)
    }

    /// What a glvalue is, which may be a bit field.
    pub(super) fn place(&mut self, expr: Expr) -> Result<Place> {
        let at = self.sema.nodes[expr.node].1;
        let place = match *self.sema.node(expr) {
            Node::Member { object, index, .. } => {
                self.nested(|this| this.address(object).and_then(|whole| this.member(whole, object.ty, index)))?
            }
            Node::Comma(first, second) => self.nested(|this| this.discard(first).and_then(|()| this.place(second)))?,
            Node::Assign { source, target } => self.nested(|this| this.assign(source, target, at))?,
            Node::Update { operand, target, operator, through } => {
                self.nested(|this| this.update(operand, target, operator, through, at))?.0
            }
            _ => Place::new(self.address(expr)?, expr.ty),
        };
        Ok(Place { ty: expr.ty, ..place })
    }

    /// The address of a glvalue or the value of a scalar. A class or an array is made at `target`.
    pub(super) fn evaluate(&mut self, expr: Expr, target: Option<Pointer>) -> Result<Value> {
        self.nested(|this| {
            let (node, at) = this.sema.nodes[expr.node].clone();
            match node {
                Node::Literal(bits) => Ok(Value::Scalar(Val::Known(bits))),
                Node::Constant(value) => Ok(value),
                Node::Local(index) => this.variable_address(index).map(Value::Pointer),
                Node::Global(index) if this.mode == super::Mode::Constant(super::Demand::Tested) => {
                    this.analysed(|sema| sema.tested_global(index)).map(Value::Pointer)
                }
                Node::Global(index) => this.analysed(|sema| sema.global(index)).map(Value::Pointer),
                Node::This => Ok(Value::Pointer(this.frame.this.unwrap_or(Pointer::Unknown))),
                Node::Failed(failure) => Err(this.sema.relocate(failure, this.site)),
                Node::Load(glvalue) => {
                    let place = this.place(glvalue)?;
                    this.mark(at);
                    this.load(place)
                }
                Node::Address(glvalue) => {
                    this.address(glvalue).and_then(|pointer| this.pointer_value(pointer, expr.ty))
                }
                Node::Deref(pointer) => this.pointer(pointer).map(Value::Pointer),
                Node::Relabel(inner) => this.evaluate(inner, target),
                Node::Update { operand, target, operator, through } if !expr.is_glvalue() => {
                    Ok(this.update(operand, target, operator, through, at)?.1)
                }
                Node::Member { .. } | Node::Assign { .. } | Node::Update { .. } => match this.place(expr)? {
                    Place { field: Some(_), .. } => Err(this.unsupported("this use of a bit field")),
                    place => Ok(Value::Pointer(place.pointer)),
                },
                Node::Materialize { value, is_extended } => this.materialize(value, is_extended).map(Value::Pointer),
                Node::Conditional { .. } => this.conditional(expr, target),
                Node::Comma(first, second) => this.discard(first).and_then(|()| this.evaluate(second, target)),
                Node::Call(call) => this.evaluate_call(&call, at, target),
                Node::Full(inner) => this.full(|this| this.evaluate(inner, target)),
                Node::Uninitialized => Ok(Value::Void),
                Node::Functions(_) | Node::List(_) => Err(this.fail_here(vfjit_ir::Code::Invalid, "this has no value")),
                Node::Zeroed(_) | Node::Copy(_) | Node::Members(_) | Node::Elements(..) | Node::Default(_) => {
                    this.build(node, expr.ty, target)
                }
                _ => this.compute(node, expr.ty, at),
            }
        })
    }

    /// The operators on numbers and pointers.
    fn compute(&mut self, node: Node, ty: Ty, at: crate::unit::Pos) -> Result<Value> {
        match node {
            Node::Index { array, index } => {
                let (first, index) = (self.address(array)?, self.scalar(index)?);
                let Shape::Array(_, Length::Of(length)) = self.sema.types[array.ty] else {
                    unreachable!("it has a length")
                };
                let size = self.size_of(ty)?;
                self.mark(at);
                // The last member of a struct in UB or GM may stand for a longer array.
                match array.ty.space() {
                    0 => self.element_address(first, index, length, size),
                    _ => self.moved(first, index, size as i64),
                }
                .map(Value::Pointer)
            }
            Node::Offset { pointer, count, scale } => {
                let (pointer, count) = (self.pointer(pointer)?, self.scalar(count)?);
                self.mark(at);
                self.stepped(pointer, count, scale).and_then(|moved| self.pointer_value(moved, ty))
            }
            Node::Adjust { pointer, bytes } => {
                let pointer = self.pointer(pointer)?;
                self.adjusted(pointer, bytes).and_then(|moved| self.pointer_value(moved, ty))
            }
            Node::Difference { pointers: [a, b], scale } => {
                let values = [self.evaluate(a, None)?, self.evaluate(b, None)?];
                self.difference(values, a.ty, scale).map(Value::Scalar)
            }
            Node::Convert(inner) if ty.is_like(Ty::VOID) => self.discard(inner).map(|()| Value::Void),
            Node::Convert(inner) => {
                let value = self.evaluate(inner, None)?;
                self.mark(at);
                self.convert_value(value, inner.ty, ty)
            }
            Node::Binary(operator, a, b) => {
                let values = [self.evaluate(a, None)?, self.evaluate(b, None)?];
                self.mark(at);
                self.binary(operator, values, a.ty).map(Value::Scalar)
            }
            Node::Negate(operand) => {
                let (bits, element) = (self.scalar(operand)?, self.sema.types.element(ty).expect("it is a float"));
                self.int(IntOp::Xor, bits, Val::Known(1 << (element.width().bits() - 1))).map(Value::Scalar)
            }
            _ => unreachable!("the other nodes are no operators"),
        }
    }

    /// A pointer that steps forward or back. In UB and GM, a step back is a subtraction, as the JIT expects it.
    fn stepped(&mut self, pointer: Pointer, count: Val, scale: i64) -> Result<Pointer> {
        match pointer {
            Pointer::Remote { space, address, is_packed } if scale < 0 => {
                let bytes = self.int(IntOp::Mul, count, Val::Known(-scale))?;
                Ok(Pointer::Remote { space, address: self.int(IntOp::Sub, address, bytes)?, is_packed })
            }
            _ => self.moved(pointer, count, scale),
        }
    }

    fn binary(&mut self, operator: Kind, values: [Value; 2], ty: Ty) -> Result<Val> {
        let Some(element) = self.sema.types.element(ty) else { return self.compare_pointers(operator, values, ty) };
        let (a, b) = (self.bits_of(values[0], Type::Scalar)?, self.bits_of(values[1], Type::Scalar)?);
        self.arithmetic(operator, element, a, b)
    }

    pub(super) fn convert_value(&mut self, value: Value, from: Ty, to: Ty) -> Result<Value> {
        match [from, to].map(|ty| self.sema.types.element(ty)) {
            [Some(from), Some(to)] => {
                let bits = self.bits_of(value, Type::Scalar)?;
                self.convert_number(bits, from, to).map(Value::Scalar)
            }
            _ => self.convert_pointer(value, from, to),
        }
    }

    fn assign(&mut self, source: Expr, target: Expr, at: crate::unit::Pos) -> Result<Place> {
        let (value, place) = (self.evaluate(source, None)?, self.place(target)?);
        self.mark(at);
        match value {
            Value::Pointer(from) if source.is_glvalue() => self.copy(place.pointer, from, target.ty)?,
            _ => self.store(place, value)?,
        }
        Ok(place)
    }

    /// Gives the target and its old value.
    fn update(
        &mut self,
        operand: Expr,
        target: Expr,
        operator: Kind,
        through: Ty,
        at: crate::unit::Pos,
    ) -> Result<(Place, Value)> {
        let (operand, place) = (self.evaluate(operand, None)?, self.place(target)?);
        self.mark(at);
        let old = self.load(place)?;
        let new = match self.sema.types.pointee(through) {
            Some(pointee) => {
                let (pointer, count) = (self.pointer_of(old, through)?, self.bits_of(operand, Type::Scalar)?);
                let size = if pointee.is_like(Ty::VOID) { 1 } else { self.size_of(pointee)? as i64 };
                let moved = self.stepped(pointer, count, if operator == Kind::Plus { size } else { -size })?;
                self.pointer_value(moved, through)?
            }
            None => {
                let widened = self.convert_value(old, target.ty, through)?;
                let result = self.binary(operator, [widened, operand], through)?;
                self.convert_value(Value::Scalar(result), through, target.ty)?
            }
        };
        self.store(place, new).map(|()| (place, old))
    }

    /// Evaluates a chain of `?:` side by side, each link under the condition that no earlier one was taken.
    fn conditional(&mut self, mut expr: Expr, target: Option<Pointer>) -> Result<Value> {
        let (is_bool, mut is_open, mut arms) = (expr.ty == Ty::BOOL && !expr.is_glvalue(), Val::Known(1), Vec::new());
        let arm = |this: &mut Self, expr: Expr| match this.evaluate(expr, target)? {
            value @ Value::Unbound(_) => this.bits_of(value, Type::Scalar).map(Value::Scalar),
            value => Ok(value),
        };
        while let (&Node::Conditional { condition, then, otherwise }, false) =
            (self.sema.node(expr), is_open == Val::Known(0))
        {
            let holds = self.guarded(is_open, |this| this.scalar(condition).map(Value::Scalar))?;
            let holds = self.bits_of(holds, Type::Scalar)?;
            let (is_taken, fails) = (self.both(is_open, holds)?, self.not(holds)?);
            arms.push((holds, self.guarded(is_taken, |this| arm(this, then))?));
            (is_open, expr) = (self.both(is_open, fails)?, otherwise);
        }
        let last = self.guarded(is_open, |this| arm(this, expr))?;
        // An arm that is not taken may hold any bits. A condition of 0 clears them, but one of 1 does not hide them.
        arms.into_iter().rev().try_fold(last, |later, (holds, value)| match (holds, value, later) {
            (Val::Run(_), Value::Scalar(a), Value::Scalar(Val::Known(0))) if is_bool => {
                self.both(holds, a).map(Value::Scalar)
            }
            (Val::Run(_), Value::Scalar(Val::Known(1)), Value::Scalar(b)) if is_bool && self.known.is_truth(b) => {
                self.int(IntOp::Or, holds, b).map(Value::Scalar)
            }
            _ => self.choose(holds, value, later),
        })
    }

    /// The initializers that make an object part by part.
    fn build(&mut self, node: Node, ty: Ty, target: Option<Pointer>) -> Result<Value> {
        match (node, target) {
            (Node::Default(value), _) => {
                let outer = std::mem::replace(&mut self.frame.this, self.frame.under_construction);
                let made = self.evaluate(value, target)?;
                self.frame.this = outer;
                return Ok(made);
            }
            (Node::Zeroed(_), None) if self.sema.types.holds_pointer(ty) => return Ok(Value::Pointer(Pointer::Null)),
            (Node::Zeroed(_), None) if self.sema.types.leaf(ty) == Some(Type::Scalar) => {
                return Ok(Value::Scalar(Val::Known(0)));
            }
            (Node::Elements(parts, _), None) => {
                let (real, imaginary) = (self.scalar(parts[0])?, self.scalar(parts[1])?);
                let bits = 8 * self.size_of(parts[0].ty)? as i64;
                let raised = self.int(IntOp::Shl, imaginary, Val::Known(bits))?;
                return self.int(IntOp::Or, real, raised).map(Value::Scalar);
            }
            (Node::Zeroed(rest), Some(object)) => {
                self.zero(object, ty, 1)?;
                rest.map(|rest| self.evaluate(rest, target)).transpose()?;
            }
            (Node::Copy(source), Some(object)) => {
                self.address(source).and_then(|source| self.copy(object, source, ty))?
            }
            (Node::Members(members), Some(object)) => {
                for &(index, value) in members.iter() {
                    let member = self.member(object, ty, index)?;
                    self.frame.under_construction = Some(object);
                    self.initialize(member, value)?;
                }
            }
            (Node::Elements(given, rest), Some(first)) => {
                let Shape::Array(element, Length::Of(length)) = self.sema.types[ty] else {
                    unreachable!("it has a length")
                };
                let (element, size) = (element.with(ty.qualifiers), self.size_of(element)? as i64);
                for index in 0..length {
                    let (item, value) =
                        (self.moved(first, Val::Known(index as i64), size)?, given.get(index).copied().or(rest));
                    match value {
                        Some(rest) if index >= given.len() && matches!(self.sema.node(rest), Node::Zeroed(None)) => {
                            self.zero(item, element, length - index)?;
                            break;
                        }
                        Some(value) => self.initialize(Place::new(item, element), value)?,
                        None => {}
                    }
                }
            }
            _ => {}
        }
        Ok(Value::Void)
    }
}
