//! Gathering and spreading the bits of a scalar, in one instruction where the target has it.

use vfjit_ir::IntOp;

use super::{Builder, Node, Prim};

impl Builder {
    pub fn count_ones(&mut self, value: Node) -> Node {
        match self.constant(value) {
            Some(constant) => self.scalar(constant.count_ones().into()),
            None => self.pure(Prim::CountOnes, &[value]),
        }
    }

    /// The bits at `places`, side by side from bit 0.
    pub fn extract_bits(&mut self, value: Node, places: u64) -> Node {
        if self.has_instruction_for(value, places) {
            return self.pure(Prim::ExtractBits(places), &[value]);
        }
        moves(places).into_iter().fold(self.and(value, places as i64), |value, (moving, distance)| {
            let (moved, staying) = (self.and(value, moving as i64), self.and(value, !moving as i64));
            let moved = self.int(IntOp::ShrUnsigned, moved, distance);
            self.or(staying, moved)
        })
    }

    /// The low bits, in order, at `places`.
    pub fn deposit_bits(&mut self, value: Node, places: u64) -> Node {
        if self.has_instruction_for(value, places) {
            return self.pure(Prim::DepositBits(places), &[value]);
        }
        let spread = moves(places).into_iter().rev().fold(value, |value, (moving, distance)| {
            let shifted = self.int(IntOp::Shl, value, distance);
            let (moved, staying) = (self.and(shifted, moving as i64), self.and(value, !moving as i64));
            self.or(staying, moved)
        });
        self.and(spread, places as i64)
    }

    /// The portable steps also fold constants, and are empty if every place is taken.
    fn has_instruction_for(&self, value: Node, places: u64) -> bool {
        self.traits.has(Prim::ExtractBits(places)) && self.constant(value).is_none() && places != u64::MAX
    }
}

/// The steps that bring the bits at `places` down side by side: which bits move, and how far.
///
/// Each bit has as far to go as there are gaps below it, and takes the powers of two in that number from the least.
fn moves(places: u64) -> Vec<(u64, i64)> {
    let steps = (0..6).map(|power| {
        let set = (0..64).filter(|bit| places >> bit & 1 != 0);
        let moving = set.zip(0..).filter(|(bit, rank)| (bit - rank) >> power & 1 != 0);
        (moving.map(|(bit, rank): (u32, u32)| 1 << (bit - (bit - rank) % (1 << power))).sum(), 1 << power)
    });
    steps.filter(|&(moving, _)| moving != 0).collect()
}
