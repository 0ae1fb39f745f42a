//! One op by itself, on many operands. Chance alone takes too long to bring each op the numbers that trip it.

use vfjit_ir::{
    Builder, Element, IntOp, LoadMode, Mask, MaskLoadMode, MaskStoreMode, Op, StoreMode, Type, Value, Width,
};

use super::Generator;
use super::catalogue::elements;
use crate::fuzz::arena::TABLE_BYTES;
use crate::fuzz::awkward;

/// More would only slow the ops on scalars and masks, which take little of the table.
const MAX_ROUNDS: usize = 64;
/// The same for ops on vectors.
const MAX_VECTOR_ROUNDS: usize = 10;

impl Generator<'_> {
    /// A loop that gives the op a row of the table in each round, and stores all that it gives.
    pub(super) fn alone(&mut self, op: Op) {
        let types: Vec<Type> = op.operands().iter().map(|role| role.ty()).collect();
        // Each value has a whole number of blocks, so that all are aligned.
        let room = |ty: &Type| ty.bytes().next_multiple_of(vfjit_ir::BLOCK_BYTES);
        let pitches = [&types[..], op.results()].map(|types| types.iter().map(room).sum::<usize>());
        let most =
            if types.iter().chain(op.results()).any(|&ty| ty == Type::Vector) { MAX_VECTOR_ROUNDS } else { MAX_ROUNDS };
        let rounds = most.min(TABLE_BYTES / pitches[0].max(1));
        (0..rounds).for_each(|_| self.add_row(op, &types));

        let (rounds, bases) = (self.b.scalar(rounds as i64), [self.table.address, self.pointers[2]]);
        let round = |b: &mut Builder, i: Value| {
            let mut places = [0, 1].map(|side| {
                let pitch = b.scalar(pitches[side] as i64);
                let offset = b.int(IntOp::Mul, i, pitch);
                b.int(IntOp::Add, bases[side], offset)
            });
            let mut next_place = |b: &mut Builder, side: usize, ty: &Type| {
                let size = b.scalar(room(ty) as i64);
                let next = b.int(IntOp::Add, places[side], size);
                std::mem::replace(&mut places[side], next)
            };
            let load = |ty: &Type| {
                let place = next_place(b, 0, ty);
                match ty {
                    Type::Scalar => b.op(Op::LoadScalar(Element::S64), &[place]),
                    Type::Vector => b.op(Op::Load(LoadMode::Norm), &[place]),
                    Type::Mask => b.op(Op::LoadMask(MaskLoadMode::Norm), &[place]),
                }
            };
            let operands: Vec<Value> = types.iter().map(load).collect();
            for (result, ty) in b.inst(op, &operands).into_iter().zip(op.results()) {
                let (place, all) = (next_place(b, 1, ty), b.mask(Mask::ALL));
                match ty {
                    Type::Scalar => b.inst(Op::StoreScalar(Width::B64), &[place, result]),
                    Type::Vector => b.inst(Op::Store(StoreMode::NormB8), &[place, result, all]),
                    Type::Mask => b.inst(Op::StoreMask(MaskStoreMode::Norm), &[place, result]),
                };
            }
            Ok(())
        };
        self.b.repeat("i", rounds, round).expect("one loop is within the limit");
    }

    /// Adds operands for one round to the table. Each at times equals the one before, or nearly.
    fn add_row(&mut self, op: Op, types: &[Type]) {
        let (random, mut earlier) = (&mut *self.random, Vec::new());
        let element = elements(op).map_or(Element::U32, |(from, _)| from);
        for ty in types {
            let (size, mut lanes) = match ty {
                Type::Vector => (element.bytes(), awkward::lanes(random, element, element.width().lanes(), &earlier)),
                Type::Scalar => match earlier.first().filter(|_| random.percent(25)) {
                    Some(other) => (8, vec![other.wrapping_add_signed(random.between(-1, 1)); 4]),
                    None => (8, vec![awkward::scalar(random).cast_unsigned(); 4]),
                },
                Type::Mask => (8, awkward::mask(random).0.to_vec()),
            };
            if *ty == Type::Vector {
                lanes.iter_mut().zip(&earlier).filter(|_| random.percent(5)).for_each(|(lane, other)| *lane = *other);
            }
            self.table.bytes.extend(lanes.iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(size)));
            earlier = lanes;
        }
    }
}
