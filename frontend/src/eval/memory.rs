//! Scalars and structs that lie in UB or GM, in C's layout.

use vfjit_ir::{Element, IntOp, Op};

use super::objects::Node;
use super::{Evaluator, Expr, Form, Object, Result, Shape, Ty, Val};

impl Evaluator<'_> {
    pub(super) fn read_memory(&mut self, ty: Ty, address: Val) -> Result<Val> {
        let load = if ty.space() == Ty::GM { Op::LoadGlobal } else { Op::LoadScalar };
        let bits = self.op(load(self.stored_as(ty)?), &[address])?;
        if ty.is_like(Ty::BOOL) { self.int(IntOp::Ne, bits, Val::Known(0)) } else { Ok(bits) }
    }

    pub(super) fn write_memory(&mut self, ty: Ty, address: Val, value: Val) -> Result<()> {
        let store = if ty.space() == Ty::GM { Op::StoreGlobal } else { Op::StoreScalar };
        self.access(store(self.stored_as(ty)?.width()), &[address, value], [None; 2]).map(drop)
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
    pub(super) fn part_in_memory(&mut self, whole: Ty, address: Val, index: usize, ty: Ty) -> Result<Expr> {
        let (offset, ty) = match self.types[whole] {
            Shape::Class(class) => {
                (self.placement(class)?.offsets[index], self.layout(class)?.members[index].ty.clone()?)
            }
            _ => (index * self.size_and_alignment(ty)?.0, ty),
        };
        let address = self.int(IntOp::Add, address, Val::Known(offset as i64))?;
        Ok(Expr { ty: ty.with(whole.qualifiers), form: Form::Memory(address) })
    }

    /// Copies each leaf of an object, or of something in memory.
    pub(super) fn copy_from(&mut self, target: Object, source: Expr) -> Result<()> {
        let Form::Memory(address) = source.form else {
            return self.copy(target, source.object().ok_or_else(|| self.unsupported("a copy of this struct"))?);
        };
        match self.objects.node(target).clone() {
            Node::Broken(failure) => Err(failure),
            Node::Parts(parts) => parts.iter().enumerate().try_for_each(|(index, &part)| {
                self.spend(1)?;
                let from = self.part_in_memory(source.ty, address, index, self.objects.ty(part))?;
                self.nested(|this| this.copy_from(part, from))
            }),
            _ => {
                let value = self.read(source)?;
                self.store(target, value)
            }
        }
    }
}
