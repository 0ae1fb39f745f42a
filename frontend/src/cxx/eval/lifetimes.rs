//! When objects are made and destroyed.

use vfjit_ir::Variable;

use super::Machine;
use super::access::Place;
use super::local::Site;
use crate::cxx::failure::Result;
use crate::cxx::tree::Expr;
use crate::cxx::types::{Length, Shape, Ty};
use crate::cxx::value::{Pointer, Val, Value};

#[derive(Clone, Copy)]
struct Life {
    place: Place,
    /// For one that is made under a condition, whether it was.
    is_made: Option<Variable>,
}

#[derive(Default)]
pub struct Lives {
    /// The variables of all open scopes, in the order that they were made.
    scoped: Vec<Life>,
    /// Those of all full expressions that are being evaluated.
    temporaries: Vec<Life>,
    /// How many constructs are open around the innermost of those expressions.
    depth: usize,
}

impl Lives {
    /// A mark for the start of a scope.
    pub fn height(&self) -> usize {
        self.scoped.len()
    }
}

impl Machine<'_, '_> {
    /// Makes an object by `initialize`. It lives until its scope ends, or else its full expression.
    pub(super) fn make(
        &mut self,
        site: Site,
        is_scoped: bool,
        initialize: impl FnOnce(&mut Self, Place) -> Result<()>,
    ) -> Result<Pointer> {
        let place = Place::new(self.allocate(site, self.lives.depth)?, site.ty);
        initialize(self, place)?;
        let is_conditional =
            self.builder.depth() != self.lives.depth && self.analysed(|sema| sema.destruction(site.ty))?.is_some();
        let is_made = is_conditional.then(|| self.flag_at(self.lives.depth));
        is_made.into_iter().for_each(|flag| self.set(flag, Val::Known(1)));
        if is_scoped { &mut self.lives.scoped } else { &mut self.lives.temporaries }.push(Life { place, is_made });
        Ok(place.pointer)
    }

    pub(super) fn materialize(&mut self, value: Expr, is_extended: bool) -> Result<Pointer> {
        let site = Site { at: self.sema.nodes[value.node].1, ty: value.ty };
        self.make(site, is_extended, |this, place| this.initialize(place, value))
    }

    /// Evaluates a full expression, and then destroys its temporaries.
    pub(super) fn full<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (height, outer) =
            (self.lives.temporaries.len(), std::mem::replace(&mut self.lives.depth, self.builder.depth()));
        let result = run(self)?;
        while let Some(life) = (self.lives.temporaries.len() > height).then(|| self.lives.temporaries.pop()).flatten() {
            self.end_life(life)?;
            self.forget(life);
        }
        self.lives.depth = outer;
        Ok(result)
    }

    /// Runs the destructors of the variables above a mark, the last first, as a jump or the end of their scope does.
    pub(super) fn unwind(&mut self, height: usize) -> Result<()> {
        (height..self.lives.scoped.len()).rev().try_for_each(|index| self.end_life(self.lives.scoped[index]))
    }

    /// Closes a scope whose destructors have run on each way out.
    pub(super) fn close_scope(&mut self, height: usize) {
        self.lives.scoped.split_off(height).into_iter().for_each(|life| self.forget(life));
    }

    /// Makes constants of all objects that are alive.
    pub(super) fn freeze(&mut self) {
        for life in self.lives.scoped.drain(..).chain(self.lives.temporaries.drain(..)) {
            if let Pointer::Object { object, .. } = life.place.pointer {
                self.sema.objects.data(object).is_frozen = true;
            }
        }
    }

    fn forget(&mut self, life: Life) {
        if let Pointer::Object { object, .. } = life.place.pointer {
            self.release(object);
        }
    }

    fn end_life(&mut self, Life { place, is_made }: Life) -> Result<()> {
        let is_made = is_made.map_or(Val::Known(1), |flag| self.get(flag));
        self.guarded(is_made, |this| this.destroy(place.pointer, place.ty).map(|()| Value::Void)).map(drop)
    }

    fn destroy(&mut self, pointer: Pointer, ty: Ty) -> Result<()> {
        if self.sema.types.leaf(ty).is_some() {
            return Ok(());
        }
        let Some(destruction) = self.analysed(|sema| sema.destruction(ty))? else { return Ok(()) };
        if let Shape::Array(element, Length::Of(length)) = self.sema.types[ty] {
            let size = self.size_of(element)? as i64;
            return (0..length as i64).rev().try_for_each(|index| {
                let item = self.moved(pointer, Val::Known(index), size)?;
                self.nested(|this| this.destroy(item, element))
            });
        }
        if let Some(function) = destruction.function {
            self.call(function, pointer, &[], None)?;
        }
        destruction.members.iter().try_for_each(|&index| {
            let member = self.member(pointer, ty, index)?;
            self.nested(|this| this.destroy(member.pointer, member.ty))
        })
    }
}
