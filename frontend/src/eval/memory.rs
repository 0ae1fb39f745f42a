//! Scalars and structs that lie in UB or GM, in C's layout.

use vfjit_ir::{Element, IntOp, Op, Width};

use super::objects::Node;
use super::{Evaluator, Expr, Form, Object, Result, Shape, Ty, Val};

impl Evaluator<'_> {
    /// Reads a scalar. One that is packed travels a byte at a time.
    pub(super) fn read_memory(&mut self, ty: Ty, address: Val, is_packed: bool) -> Result<Val> {
        let load = if ty.space() == Ty::GM { Op::LoadGlobal } else { Op::LoadScalar };
        let element = self.stored_as(ty)?;
        let bits = if is_packed {
            let joined = (0..element.bytes() as i64).try_fold(Val::Known(0), |low, byte| {
                let at = self.int(IntOp::Add, address, Val::Known(byte))?;
                let part = self.op(load(Element::U8), &[at])?;
                let high = self.int(IntOp::Shl, part, Val::Known(8 * byte))?;
                self.int(IntOp::Or, low, high)
            })?;
            self.wrap(joined, element)?
        } else {
            self.op(load(element), &[address])?
        };
        if ty.is_like(Ty::BOOL) { self.int(IntOp::Ne, bits, Val::Known(0)) } else { Ok(bits) }
    }

    pub(super) fn write_memory(&mut self, ty: Ty, address: Val, is_packed: bool, value: Val) -> Result<()> {
        let store = if ty.space() == Ty::GM { Op::StoreGlobal } else { Op::StoreScalar };
        let width = self.stored_as(ty)?.width();
        if !is_packed {
            return self.access(store(width), &[address, value], [None; 2]).map(drop);
        }
        (0..width.bytes() as i64).try_for_each(|byte| {
            let at = self.int(IntOp::Add, address, Val::Known(byte))?;
            let part = self.int(IntOp::ShrUnsigned, value, Val::Known(8 * byte))?;
            self.access(store(Width::B8), &[at, part], [None; 2]).map(drop)
        })
    }

    /// The integer that a scalar in memory travels as.
    fn stored_as(&self, ty: Ty) -> Result<Element> {
        match self.types.element(ty) {
            Some(element) if element.is_integer() => Ok(element),
            Some(element) => Ok(Element::integer(element.width(), false)),
            None => Err(self.unsupported(format!("a scalar access to a `{}`", self.show(ty)))),
        }
    }

    /// A member of the struct at an address, or an element of the array of `ty` there.
    pub(super) fn part_in_memory(
        &mut self,
        whole: Ty,
        address: Val,
        mut is_packed: bool,
        index: usize,
        ty: Ty,
    ) -> Result<Expr> {
        let (offset, ty) = match self.types[whole] {
            Shape::Class(class) => {
                let placement = self.placement(class)?;
                is_packed |= placement.is_packed;
                (placement.offsets[index], self.layout(class)?.members[index].ty.clone()?)
            }
            _ => (index * self.size_and_alignment(ty)?.0, ty),
        };
        let address = self.int(IntOp::Add, address, Val::Known(offset as i64))?;
        Ok(Expr { ty: ty.with(whole.qualifiers), form: Form::Memory { address, is_packed } })
    }

    /// Copies each leaf of an object, or of something in memory.
    pub(super) fn copy_from(&mut self, target: Object, source: Expr) -> Result<()> {
        let Form::Memory { address, is_packed } = source.form else {
            return self.copy(target, source.object().ok_or_else(|| self.unsupported("a copy of this struct"))?);
        };
        match self.objects.node(target).clone() {
            Node::Broken(failure) => Err(failure),
            Node::Parts(parts) => parts.iter().enumerate().try_for_each(|(index, &part)| {
                self.spend(1)?;
                let from = self.part_in_memory(source.ty, address, is_packed, index, self.objects.ty(part))?;
                self.nested(|this| this.copy_from(part, from))
            }),
            _ => {
                let value = self.read(source)?;
                self.store(target, value)
            }
        }
    }
}
