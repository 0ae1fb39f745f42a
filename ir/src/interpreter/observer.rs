//! What the sanitizer and a trace see of a run.

use std::convert::Infallible;

use super::program::{Move, Program};
use super::{Operands, streams, transfers};
use crate::{
    Access, CallSite, Callee, Element, Host, IntOp, Mask, Op, Piece, Position, Reach, Register, Role, Space, Type, Ub,
};

/// Follows every value through a run. Values are known by their offsets in the frame.
#[allow(unused_variables)]
pub(crate) trait Observer {
    /// An op has run. Plain integer arithmetic is not among them.
    fn executed(&mut self, executed: &Executed<'_>) {}
    /// An op has faulted, and has given no results.
    fn faulted(&mut self, executed: &Executed<'_>) {}
    /// Integer arithmetic has run. A wrap has no op, and its operand twice.
    fn computed(&mut self, step: usize, op: Option<IntOp>, operands: [usize; 2], result: usize, frame: &[u8]) {}
    /// A jump has passed a value on.
    fn moved(&mut self, moved: Move) {}
    /// A branch has read its condition.
    fn branched(&mut self, step: usize, condition: usize, frame: &[u8]) {}
    /// A call has begun.
    fn called(&mut self, step: usize, callee: Callee) {}
}

impl Observer for () {}

/// An op that has just run, with its values.
pub struct Executed<'a> {
    /// The op.
    pub op: Op,
    /// UB as the op left it.
    pub ub: &'a Ub,
    pub(crate) host: &'a dyn Host,
    pub(crate) program: &'a Program,
    pub(crate) step: usize,
    /// These three follow from the op, and are looked up once.
    pub(crate) access: Option<Access>,
    pub(crate) roles: &'static [Role],
    pub(crate) types: &'static [Type],
    pub(crate) frame: &'a [u8],
    pub(crate) offsets: &'a [u32],
    pub(crate) results: usize,
}

impl<'a> Executed<'a> {
    /// The source that it came from.
    pub fn position(&self) -> Option<Position> {
        self.program.sites[self.step].position
    }

    /// The source registers that it names.
    pub fn registers(&self) -> [Option<Register>; 2] {
        self.program.sites[self.step].registers
    }

    /// The element type of the source register that it sets or stores.
    pub fn element(&self) -> Option<Element> {
        self.program.sites[self.step].element
    }

    /// The name and value of each enclosing loop's counter, innermost first.
    pub fn counters(&self) -> impl Iterator<Item = (&'a str, i64)> + use<'a> {
        self.program.counters(self.step, self.frame)
    }

    /// The calls that led to it, innermost first.
    pub fn calls(&self) -> Vec<CallSite> {
        self.program.calls(self.step, |callee| self.program.caller(callee, self.frame))
    }

    /// Its operands.
    #[inline]
    pub fn operands(&self) -> Operands<'a> {
        Operands::new(self.frame, self.offsets)
    }

    /// The little-endian bytes of each result.
    pub fn results(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let frame = self.frame;
        self.result_offsets().map(move |(ty, offset)| &frame[offset..][..ty.bytes()])
    }

    #[inline]
    pub(crate) fn operand_offsets(&self) -> impl Iterator<Item = (Type, usize)> + use<'a> {
        self.roles.iter().zip(self.offsets).map(|(role, &offset)| (role.ty(), offset as usize))
    }

    #[inline]
    pub(crate) fn result_offsets(&self) -> impl Iterator<Item = (Type, usize)> + use<> {
        self.types.iter().scan(self.results, |end, &ty| Some((ty, std::mem::replace(end, *end + ty.bytes()))))
    }

    /// Visits the bytes of UB and GM that it touched.
    #[inline]
    pub fn for_each_piece(&self, visit: impl FnMut(Piece)) {
        self.op.for_each_piece(self.operands(), visit);
    }
}

impl Op {
    /// Visits the bytes of UB and GM that it touches with these operands, unless it faults.
    #[inline]
    pub fn for_each_piece(self, operands: Operands<'_>, mut visit: impl FnMut(Piece)) {
        let op = self;
        if op.is_stream() {
            let (address, length) = streams::written(op, operands);
            if length > 0 {
                visit(Piece { space: Space::Ub, writes: true, address, length, lane: 0 });
            }
        } else if let roles @ [Role::Address, ..] = op.operands()
            && !op.uses_host()
        {
            let mut reach = Reach { address: operands.scalar(0), stride: 0, indices: &[], mask: Mask::ALL };
            for (index, role) in roles.iter().enumerate().skip(1) {
                match role {
                    Role::Stride => reach.stride = operands.scalar(index),
                    Role::Indices => reach.indices = operands.vector(index),
                    Role::Mask => reach.mask = operands.mask(index),
                    _ => {}
                }
            }
            let Ok(()) = op.try_for_each_piece::<Infallible>(reach, |piece| {
                visit(piece);
                Ok(())
            });
        } else {
            transfers::for_each_piece(op, operands, visit);
        }
    }
}
