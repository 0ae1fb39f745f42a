//! The lvalue that `?:` chooses at run time, as in `LocalTensor<T>& now = i & 1 ? pong : ping`.

use vfjit_ir::{Op, Type};

use super::objects::Node;
use super::{Evaluator, Expr, Form, Object, Result, Shape, Val};

impl Evaluator<'_> {
    /// An lvalue that stands for one of two, if they are of one type and made of scalars. Both must be older than
    /// `first_new`, since what an operand makes does not outlive its branch.
    pub(super) fn either(&mut self, holds: Val, [a, b]: [Expr; 2], first_new: Object) -> Result<Option<Expr>> {
        let (Form::Object(x), Form::Object(y)) = (a.form, b.form) else { return Ok(None) };
        let decays = matches!(self.types[a.ty], Shape::Array(..));
        if decays || !a.ty.is_like(b.ty) || x >= first_new || y >= first_new {
            return Ok(None);
        }
        let ty = a.ty.with(b.ty.qualifiers);
        Ok(self.stand_in(holds, x, y)?.map(|object| Expr { ty, form: Form::Object(object) }))
    }

    fn stand_in(&mut self, holds: Val, a: Object, b: Object) -> Result<Option<Object>> {
        let ty = self.objects.ty(a);
        let node = match (self.objects.node(a).clone(), self.objects.node(b).clone()) {
            _ if !ty.is_like(self.objects.ty(b)) => None,
            (Node::Parts(a), Node::Parts(b)) => {
                let pairs = a.iter().zip(b.iter());
                let parts: Option<_> =
                    self.nested(|this| pairs.map(|(&a, &b)| this.stand_in(holds, a, b)).collect())?;
                parts.map(Node::Parts)
            }
            _ if self.types.leaf(ty) != Some(Type::Scalar) || self.types.is_local_pointer(ty) => None,
            _ => Some(Node::Either(holds, [a, b])),
        };
        node.map(|node| self.add_object(ty, node)).transpose()
    }

    /// Whether an object only stands for others, and so has no address of its own.
    pub(super) fn is_stand_in(&self, object: Object) -> bool {
        match self.objects.node(object) {
            Node::Parts(parts) => parts.iter().any(|&part| self.is_stand_in(part)),
            node => matches!(node, Node::Either(..)),
        }
    }

    pub(super) fn load_either(&mut self, holds: Val, [a, b]: [Object; 2]) -> Result<Val> {
        self.spend(1)?;
        let (a, b) = (self.load(a)?, self.load(b)?);
        self.op(Op::Choose, &[holds, a, b])
    }

    pub(super) fn store_either(&mut self, holds: Val, [a, b]: [Object; 2], value: Val) -> Result<()> {
        self.spend(1)?;
        let old = self.load(a)?;
        let new = self.op(Op::Choose, &[holds, value, old])?;
        self.store(a, new)?;
        let old = self.load(b)?;
        let new = self.op(Op::Choose, &[holds, old, value])?;
        self.store(b, new)
    }
}
