//! Loads, stores and copies through any kind of pointer.

use vfjit_ir::{Code, IntOp, Op, Type};

use super::bytes::Memory;
use super::leaves::{Content, Leaf, padding};
use super::{Machine, Mode};
use crate::cxx::failure::Result;
use crate::cxx::sema::Slot;
use crate::cxx::types::Ty;
use crate::cxx::value::{Moving, Object, Pointer, Val, Value};

/// A run-time index among so few places is a chain of selects, which the JIT can reason about as it cannot about memory.
const MOST_CASES: usize = 8;

/// What a glvalue is.
#[derive(Clone, Copy)]
pub struct Place {
    pub pointer: Pointer,
    pub ty: Ty,
    /// For a bit field, its first bit there and its width.
    pub field: Option<(usize, u32)>,
}

impl Place {
    pub fn new(pointer: Pointer, ty: Ty) -> Place {
        Place { pointer, ty, field: None }
    }
}

/// Where one access goes.
enum Route {
    Cells(Object, Leaf),
    Bytes(Memory, Val),
    Either(Val, [Pointer; 2]),
    /// It has faulted.
    Nowhere,
}

impl Machine<'_, '_> {
    /// A base or a field of the object at an address.
    pub(super) fn member(&mut self, whole: Pointer, class: Ty, index: usize) -> Result<Place> {
        let (ty, Slot { bit, width, is_packed }) =
            self.analysed(|sema| Ok((sema.members(class)?[index].ty.clone()?, sema.layout(class)?.slots[index])))?;
        let array_size = self.sema.types.item(ty).map(|_| self.size_of(ty)).transpose()?;
        let pointer = self.member_address(whole, bit / 8, array_size, is_packed)?;
        Ok(Place { pointer, ty, field: width.map(|width| (bit % 8, width)) })
    }

    fn leaf_at(&mut self, place: Place) -> Result<Leaf> {
        let leaf = self.leaf(place.ty)?;
        Ok(place.field.map_or(leaf, |(bit, width)| Leaf { bit, bits: width as usize, is_packed: true, ..leaf }))
    }

    /// The value of a scalar. It is `Void` if it is unset, and held in no variable.
    pub(super) fn load(&mut self, place: Place) -> Result<Value> {
        let leaf = self.leaf_at(place)?;
        self.load_leaf(place.pointer, leaf)
    }

    pub(super) fn store(&mut self, place: Place, value: Value) -> Result<()> {
        let leaf = self.leaf_at(place)?;
        let value = match value {
            Value::Scalar(bits) if place.field.is_some() => Value::Scalar(self.extend(bits, leaf)?),
            _ => value,
        };
        self.store_leaf(place.pointer, leaf, value)
    }

    /// Copies each leaf of an object.
    pub(super) fn copy(&mut self, target: Pointer, source: Pointer, ty: Ty) -> Result<()> {
        self.leaves(ty)?.iter().try_for_each(|&leaf| {
            let value = self.load_leaf(source, Leaf { is_const: false, ..leaf })?;
            self.store_leaf(target, leaf, value)
        })
    }

    /// Zeroes so many objects that lie side by side, with their padding. The vendor gives a register no value of zero.
    pub(super) fn zero(&mut self, first: Pointer, ty: Ty, count: usize) -> Result<()> {
        let element = self.sema.types.innermost(ty);
        let (leaves, size, bytes) = (self.leaves(element)?, self.size_of(element)?, self.size_of(ty)? * count);
        if let Pointer::Object { object, offset, .. } = first
            && bytes > size
            && let Some(origin) = self.origin_if_placed(object, offset as usize..offset as usize + bytes)
        {
            return self.effect(Op::FillLocal, &[origin + offset, bytes as i64, 0].map(Val::Known));
        }
        let padding = padding(&leaves, size);
        for start in (0..bytes).step_by(size.max(1)) {
            for leaf in leaves.iter().chain(&padding).filter(|leaf| leaf.ty() == Type::Scalar) {
                let zero = if leaf.content == Content::Pointer {
                    Value::Pointer(Pointer::Null)
                } else {
                    Value::Scalar(Val::Known(0))
                };
                self.store_leaf(first, Leaf { bit: leaf.bit + 8 * start, ..*leaf }, zero)?;
            }
            self.tick()?;
        }
        Ok(())
    }

    pub(super) fn load_leaf(&mut self, pointer: Pointer, leaf: Leaf) -> Result<Value> {
        self.tick()?;
        match self.route(pointer, leaf)? {
            Route::Cells(object, leaf) => self.load_cells(object, leaf),
            Route::Bytes(memory, address) => self.load_bytes(memory, address, leaf).map(Value::Scalar),
            Route::Either(condition, sides) => self.select(condition, |this, holds| {
                this.nested(|this| {
                    this.load_leaf(sides[usize::from(!holds)], leaf).and_then(|value| this.typed(value, leaf))
                })
            }),
            Route::Nowhere => Ok(Value::Void),
        }
    }

    /// A leaf's value in the form that others of its kind have.
    fn typed(&mut self, value: Value, leaf: Leaf) -> Result<Value> {
        match leaf.content {
            Content::Pointer => self.pointer_of(value, Ty::VOID).map(Value::Pointer),
            _ => self.bits_of(value, leaf.ty()).map(Value::Scalar),
        }
    }

    pub(super) fn store_leaf(&mut self, pointer: Pointer, leaf: Leaf, value: Value) -> Result<()> {
        self.store_if(Val::Known(1), pointer, leaf, value)
    }

    fn store_if(&mut self, condition: Val, pointer: Pointer, leaf: Leaf, value: Value) -> Result<()> {
        self.tick()?;
        let is_harmless =
            matches!(pointer, Pointer::Either(_)) || leaf.ty() == Type::Scalar && self.is_in_cells(pointer, leaf);
        if condition != Val::Known(1) && !is_harmless {
            return self
                .guarded(condition, |this| this.store_leaf(pointer, leaf, value).map(|()| Value::Void))
                .map(drop);
        }
        match self.route(pointer, leaf)? {
            Route::Cells(object, leaf) if condition == Val::Known(1) => self.store_cells(object, leaf, value),
            Route::Cells(object, leaf) => {
                let (old, new) = (self.load_cells(object, leaf)?, self.typed(value, leaf)?);
                let old = self.typed(old, leaf)?;
                let chosen = self.choose(condition, new, old)?;
                self.store_cells(object, leaf, chosen)
            }
            Route::Bytes(memory, address) => {
                let bits = self.bits_of(value, Type::Scalar)?;
                self.store_bytes(memory, address, leaf, bits)
            }
            Route::Either(holds, [a, b]) => {
                let fails = self.not(holds)?;
                let (first, second) = (self.both(condition, holds)?, self.both(condition, fails)?);
                self.nested(|this| {
                    this.store_if(first, a, leaf, value).and_then(|()| this.store_if(second, b, leaf, value))
                })
            }
            Route::Nowhere => Ok(()),
        }
    }

    fn is_in_cells(&mut self, pointer: Pointer, leaf: Leaf) -> bool {
        let Pointer::Object { object, bounds, offset } = pointer else { return false };
        bounds.holds(offset, leaf.bytes().end)
            && self.sema.objects.get(object).is_some_and(|data| data.placement.is_none() && !data.is_frozen)
    }

    fn route(&mut self, pointer: Pointer, leaf: Leaf) -> Result<Route> {
        let (is_scalar, bytes) = (leaf.ty() == Type::Scalar, leaf.bytes());
        match pointer {
            Pointer::Unknown => Err(self.not_constant()),
            Pointer::Object { object, bounds, offset }
                if self.sema.objects.get(object).is_some() && bounds.holds(offset, bytes.end) =>
            {
                let start = offset as usize;
                Ok(
                    match is_scalar
                        .then(|| self.origin_if_placed(object, start + bytes.start..start + bytes.end))
                        .flatten()
                    {
                        Some(origin) => Route::Bytes(Memory::LOCAL, Val::Known(origin + offset)),
                        None => Route::Cells(object, Leaf { bit: 8 * start + leaf.bit, ..leaf }),
                    },
                )
            }
            Pointer::Moving(moving) if self.sema.objects.get(moving.object).is_some() => {
                self.moving_route(moving, leaf)
            }
            Pointer::Either(index) => Ok(Route::Either(self.choices[index as usize].0, self.choices[index as usize].1)),
            Pointer::Escaped(_) if !is_scalar => {
                Err(self.unsupported("a register behind a pointer that is known only at run time"))
            }
            Pointer::Escaped(bits) => Ok(Route::Bytes(Memory::LOCAL, self.checked_address(bits, leaf)?)),
            Pointer::Remote { .. } if !is_scalar || leaf.content == Content::Pointer => {
                Err(self.unsupported("a register, or a pointer to a variable, that lies in UB or GM"))
            }
            Pointer::Remote { space, address, is_packed } => {
                Ok(Route::Bytes(Memory::remote(space, is_packed || leaf.is_packed), address))
            }
            _ if self.mode != Mode::Emit => {
                Err(self.fail_here(Code::Invalid, "this pointer is null, dangling or outside its object"))
            }
            _ => self.effect(Op::CheckPointer, &[Val::Known(0); 2]).map(|()| Route::Nowhere),
        }
    }

    fn moving_route(&mut self, moving: Moving, leaf: Leaf) -> Result<Route> {
        let Moving { object, bounds, offset, stride, phase, .. } = moving;
        let (start, end) = (bounds.start as usize, (bounds.end as usize + 1).saturating_sub(leaf.bytes().end));
        if !moving.is_checked {
            let inside = self.plus(offset, -(start as i64))?;
            self.effect(Op::CheckPointer, &[inside, Val::Known(end.saturating_sub(start) as i64)])?;
        }
        let stride = stride as usize;
        let first = (stride > 0).then(|| start + (phase as usize + stride - start % stride) % stride);
        let cases = first.map(|first| (first..end).step_by(stride));
        // No memory holds a register.
        if let Some(cases) = cases.filter(|cases| cases.len() <= MOST_CASES || leaf.ty() != Type::Scalar) {
            let mut chosen = None;
            for case in cases.rev() {
                let (pointer, is_it) = (
                    Pointer::Object { object, bounds, offset: case as i64 },
                    self.int(IntOp::Eq, offset, Val::Known(case as i64))?,
                );
                chosen = Some(chosen.map_or(Ok(pointer), |later| self.either(is_it, pointer, later))?);
            }
            return chosen.map_or(Ok(Route::Nowhere), |pointer| self.route(pointer, leaf));
        }
        if leaf.ty() != Type::Scalar {
            return Err(self.unsupported("a register that two run-time indices choose"));
        }
        let origin = self.origin(object, start..bounds.end as usize)?;
        Ok(Route::Bytes(Memory::LOCAL, self.plus(offset, origin)?))
    }
}
