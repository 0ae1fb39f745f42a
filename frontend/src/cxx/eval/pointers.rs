//! Arithmetic on pointers, their comparison, and casts.

use vfjit_ir::{DivideOp, Element, IntOp, Op, Type};

use super::Machine;
use crate::cxx::failure::Result;
use crate::cxx::types::Ty;
use crate::cxx::value::{Bounds, Moving, Object, Pointer, Val, Value};
use crate::lex::Kind;

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

fn phase_of(offset: i64, stride: u32) -> u32 {
    offset.checked_rem_euclid(stride.into()).unwrap_or(0) as u32
}

impl Machine<'_, '_> {
    /// The pointer that a value of a pointer type is.
    pub(super) fn pointer_of(&mut self, value: Value, ty: Ty) -> Result<Pointer> {
        let space = self.sema.types.pointee(ty).map_or(0, Ty::space);
        Ok(match value {
            Value::Pointer(pointer) => pointer,
            _ if space != 0 => Pointer::Remote { space, address: self.bits_of(value, Type::Scalar)?, is_packed: false },
            Value::Void => Pointer::Unset,
            Value::Scalar(Val::Known(0)) => Pointer::Null,
            _ => Pointer::Escaped(self.bits_of(value, Type::Scalar)?),
        })
    }

    /// A pointer as a value of a pointer type.
    pub(super) fn pointer_value(&mut self, pointer: Pointer, ty: Ty) -> Result<Value> {
        match (self.sema.types.pointee(ty).map_or(0, Ty::space), pointer) {
            (0, _) => Ok(Value::Pointer(pointer)),
            (_, Pointer::Null) => Ok(Value::Scalar(Val::Known(0))),
            (wanted, Pointer::Remote { space, address, .. }) if space == wanted => Ok(Value::Scalar(address)),
            _ => Err(self.unsupported(format!("a cast from another address space to `{}`", self.sema.show(ty)))),
        }
    }

    /// One of two pointers.
    pub(super) fn either(&mut self, condition: Val, a: Pointer, b: Pointer) -> Result<Pointer> {
        Ok(match (a, b) {
            _ if a == b => a,
            (Pointer::Unset, other) | (other, Pointer::Unset) => other,
            (Pointer::Escaped(a), Pointer::Escaped(b)) => Pointer::Escaped(self.choose_scalar(condition, a, b)?),
            (
                Pointer::Remote { space, address: a, is_packed: x },
                Pointer::Remote { space: other, address: b, is_packed: y },
            ) if space == other => {
                Pointer::Remote { space, address: self.choose_scalar(condition, a, b)?, is_packed: x || y }
            }
            _ => {
                self.choices.push((condition, [a, b]));
                Pointer::Either(self.choices.len() as u32 - 1)
            }
        })
    }

    /// Changes a pointer, or each that it may be.
    pub(super) fn map_pointer(
        &mut self,
        pointer: Pointer,
        change: &mut impl FnMut(&mut Self, Pointer) -> Result<Pointer>,
    ) -> Result<Pointer> {
        let Pointer::Either(index) = pointer else { return change(self, pointer) };
        let (condition, [a, b]) = self.choices[index as usize];
        let (a, b) = self.nested(|this| Ok((this.map_pointer(a, change)?, this.map_pointer(b, change)?)))?;
        self.either(condition, a, b)
    }

    /// A pointer that is moved by `count` steps of `scale` bytes.
    pub(super) fn moved(&mut self, pointer: Pointer, count: Val, scale: i64) -> Result<Pointer> {
        let bytes = self.int(IntOp::Mul, count, Val::Known(scale))?;
        let step = scale.unsigned_abs() as u32;
        self.map_pointer(pointer, &mut |this, pointer| {
            Ok(match (pointer, bytes) {
                (_, Val::Known(0))
                | (Pointer::Unset | Pointer::Unknown | Pointer::Function(_) | Pointer::Either(_), _) => pointer,
                (Pointer::Null, _) => Pointer::Escaped(bytes),
                (Pointer::Escaped(bits), _) => Pointer::Escaped(this.int(IntOp::Add, bits, bytes)?),
                (Pointer::Remote { space, address, is_packed }, _) => {
                    Pointer::Remote { space, address: this.int(IntOp::Add, address, bytes)?, is_packed }
                }
                (Pointer::Object { object, bounds, offset }, Val::Known(bytes)) => {
                    Pointer::Object { object, bounds, offset: offset.wrapping_add(bytes) }
                }
                (Pointer::Object { object, bounds, offset }, _) => {
                    let (phase, offset) = (phase_of(offset, step), this.plus(bytes, offset)?);
                    Pointer::Moving(Moving {
                        object,
                        bounds,
                        offset,
                        stride: step,
                        phase,
                        is_member: false,
                        is_checked: false,
                        is_cast: false,
                    })
                }
                (Pointer::Moving(old), _) => {
                    let (stride, phase) = match bytes {
                        Val::Known(bytes) => (old.stride, bytes.wrapping_add(old.phase.into())),
                        _ if old.is_member || old.stride == 0 => (0, 0),
                        _ => (gcd(old.stride, step), old.phase.into()),
                    };
                    let offset = this.int(IntOp::Add, old.offset, bytes)?;
                    let bounds = if old.is_cast { this.bounds_of(old.object) } else { old.bounds };
                    let phase = phase_of(phase, stride);
                    Pointer::Moving(Moving { bounds, offset, stride, phase, is_checked: false, ..old })
                }
            })
        })
    }

    /// The address of a member that lies so far into an object. An array of `size` bytes bounds the pointers into it.
    pub(super) fn member_address(
        &mut self,
        whole: Pointer,
        bytes: usize,
        array_size: Option<usize>,
        packs: bool,
    ) -> Result<Pointer> {
        self.map_pointer(whole, &mut |this, whole| {
            let whole = match whole {
                // A member that lies within one step is still in the array.
                Pointer::Moving(old) if (1..old.stride as usize).contains(&bytes) => {
                    Pointer::Moving(Moving { is_cast: false, ..old })
                }
                _ => whole,
            };
            Ok(match (whole, this.moved(whole, Val::Known(bytes as i64), 1)?, array_size) {
                (_, Pointer::Object { object, bounds, offset }, Some(size @ 1..)) if bounds.holds(offset, size) => {
                    Pointer::Object {
                        object,
                        bounds: Bounds { start: offset as u32, end: offset as u32 + size as u32 },
                        offset,
                    }
                }
                (Pointer::Moving(old), Pointer::Moving(new), _) => {
                    Pointer::Moving(Moving { is_member: true, is_checked: old.is_checked, ..new })
                }
                (_, Pointer::Remote { space, address, is_packed }, _) => {
                    Pointer::Remote { space, address, is_packed: is_packed || packs }
                }
                (_, member, _) => member,
            })
        })
    }

    /// The address of an element of an array, whose index is checked.
    pub(super) fn element_address(
        &mut self,
        array: Pointer,
        index: Val,
        length: usize,
        size: usize,
    ) -> Result<Pointer> {
        if !matches!(index, Val::Known(index) if (0..length as i64).contains(&index)) {
            if let (Val::Known(index), super::Mode::Constant(_)) = (index, self.mode) {
                return Err(self
                    .fail_here(vfjit_ir::Code::Invalid, format!("the index {index} is outside an array of {length}")));
            }
            self.effect(Op::CheckIndex, &[index, Val::Known(length as i64)])?;
        }
        self.map_pointer(array, &mut |this, array| {
            let is_checked = match array {
                Pointer::Object { bounds, offset, .. } => bounds.holds(offset, length * size),
                Pointer::Moving(moving) => moving.is_checked,
                _ => false,
            };
            Ok(match this.moved(array, index, size as i64)? {
                Pointer::Moving(moving) => Pointer::Moving(Moving { is_checked, ..moving }),
                element => element,
            })
        })
    }

    fn bounds_of(&self, object: Object) -> Bounds {
        Bounds { start: 0, end: self.sema.objects.get(object).map_or(0, |data| data.size as u32) }
    }

    /// A pointer that is cast to another type, and so may move over the whole of its object.
    fn unbounded(&mut self, pointer: Pointer) -> Result<Pointer> {
        self.map_pointer(pointer, &mut |this, pointer| {
            Ok(match pointer {
                Pointer::Object { object, offset, .. } => {
                    Pointer::Object { object, bounds: this.bounds_of(object), offset }
                }
                // Until it moves, the elements of its array are still the only places that it may be at.
                Pointer::Moving(moving) => {
                    Pointer::Moving(Moving { is_member: true, is_checked: false, is_cast: true, ..moving })
                }
                _ => pointer,
            })
        })
    }

    /// A pointer to a base or to a derived class.
    pub(super) fn adjusted(&mut self, pointer: Pointer, bytes: i64) -> Result<Pointer> {
        self.map_pointer(pointer, &mut |this, pointer| {
            let moved = this.moved(pointer, Val::Known(bytes), 1)?;
            match pointer {
                Pointer::Null => Ok(pointer),
                // Address 0 of UB is as good as any.
                Pointer::Escaped(bits) | Pointer::Remote { space: Ty::GM, address: bits, .. } if bytes != 0 => {
                    let is_null = this.int(IntOp::Eq, bits, Val::Known(0))?;
                    this.either(is_null, pointer, moved)
                }
                _ => Ok(moved),
            }
        })
    }

    fn has_escaped(&self, pointer: Pointer) -> bool {
        let mut waiting = vec![pointer];
        std::iter::from_fn(|| {
            let pointer = waiting.pop()?;
            if let Pointer::Either(index) = pointer {
                waiting.extend(self.choices[index as usize].1);
            }
            Some(pointer)
        })
        .any(|pointer| matches!(pointer, Pointer::Escaped(_)))
    }

    /// A number for a pointer that has not escaped. It is 0 for null, and differs between objects.
    fn ordinal(&mut self, pointer: Pointer) -> Result<Val> {
        let start = |object: Object| (i64::from(object.index) + 1) << 34;
        // A callee may know a constant both as itself and through a proxy.
        if let Pointer::Object { object, .. } | Pointer::Moving(Moving { object, .. }) = pointer
            && self.sema.objects.get(object).is_some_and(|data| data.is_frozen)
        {
            self.require_inlined()?;
        }
        match pointer {
            Pointer::Object { object, offset, .. } => Ok(Val::Known(start(object).wrapping_add(offset))),
            Pointer::Moving(moving) => self.plus(moving.offset, start(moving.object)),
            Pointer::Function(function) => Ok(Val::Known(1 + i64::from(function.as_u32()))),
            Pointer::Remote { space, address, .. } => self.plus(address, i64::from(space) << 58),
            Pointer::Either(index) => {
                let (condition, [a, b]) = self.choices[index as usize];
                let (a, b) = self.nested(|this| Ok((this.ordinal(a)?, this.ordinal(b)?)))?;
                self.choose_scalar(condition, a, b)
            }
            _ => self.escape(pointer),
        }
    }

    /// Two pointers as numbers that compare and subtract as they do.
    fn numbers(&mut self, values: [Value; 2], ty: Ty) -> Result<[Val; 2]> {
        if !self.sema.types.holds_pointer(ty) {
            return Ok([self.bits_of(values[0], Type::Scalar)?, self.bits_of(values[1], Type::Scalar)?]);
        }
        let (a, b) = (self.pointer_of(values[0], ty)?, self.pointer_of(values[1], ty)?);
        let number = if self.has_escaped(a) || self.has_escaped(b) { Self::escape } else { Self::ordinal };
        Ok([number(self, a)?, number(self, b)?])
    }

    pub(super) fn compare_pointers(&mut self, operator: Kind, values: [Value; 2], ty: Ty) -> Result<Val> {
        let [a, b] = self.numbers(values, ty)?;
        self.arithmetic(operator, Element::S64, a, b)
    }

    pub(super) fn difference(&mut self, values: [Value; 2], ty: Ty, scale: i64) -> Result<Val> {
        let [a, b] = self.numbers(values, ty)?;
        let bytes = self.int(IntOp::Sub, a, b)?;
        if scale == 1 { Ok(bytes) } else { self.op(Op::Divide(DivideOp::QuotientSigned), &[bytes, Val::Known(scale)]) }
    }

    /// A conversion with a pointer, or `nullptr`, on at least one side.
    pub(super) fn convert_pointer(&mut self, value: Value, from: Ty, to: Ty) -> Result<Value> {
        let (types, value) =
            (&self.sema.types, if from.is_like(Ty::NULL) { Value::Scalar(Val::Known(0)) } else { value });
        let (is_local, element) = ([from, to].map(|ty| types.holds_pointer(ty)), types.element(to));
        let are_pointers = [from, to].map(|ty| types.pointee(ty).is_some());
        let refusal = |this: &Self| {
            this.unsupported(format!("a cast from `{}` to `{}`", this.sema.show(from), this.sema.show(to)))
        };
        match (value, element) {
            (_, Some(Element::Bool)) => {
                self.compare_pointers(Kind::NotEqual, [value, Value::Scalar(Val::Known(0))], from).map(Value::Scalar)
            }
            _ if are_pointers == [true; 2] => {
                let pointer = self.pointer_of(value, from)?;
                let pointer = self.unbounded(pointer)?;
                let value = self.pointer_value(pointer, to).map_err(|_| refusal(self))?;
                self.note_pointee(value, to).map(|()| value)
            }
            (Value::Scalar(Val::Known(0)), None) if is_local[1] => Ok(Value::Pointer(Pointer::Null)),
            (_, None) if !is_local[1] => Ok(value),
            // As in the usual `offsetof`, a null pointer that has been moved.
            (
                Value::Pointer(pointer @ (Pointer::Null | Pointer::Escaped(Val::Known(..0x1000_0000)))),
                Some(element),
            ) => self.escape(pointer).and_then(|bits| self.wrap(bits, element)).map(Value::Scalar),
            (_, Some(element)) if !is_local[0] => {
                self.bits_of(value, Type::Scalar).and_then(|bits| self.wrap(bits, element)).map(Value::Scalar)
            }
            _ => Err(refusal(self)),
        }
    }
}
